"""Resolving for a tool: it also fills the index of symbols, and warns of the language's traps."""

from tercet.languages.contract import Context
from tercet.languages.scscript import library
from tercet.languages.scscript.resolve.outside import is_get_args
from tercet.languages.scscript.resolve.resolver import Resolver
from tercet.languages.scscript.resolve.traps import Traps
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Binding, Expression, Statement
from tercet.languages.scscript.values.objects import Builtin, Namespace
from tercet.source.diagnostics import Fix, respelling
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Span

_OUT_ARGUMENTS = (tree.Name, tree.Member, tree.Index, tree.Null)


class Inspector(Resolver):
    def __init__(self, context: Context, index: Index) -> None:
        super().__init__(context)
        self._index = index
        self._outside_symbols: set[Symbol] = set()
        self._ahead: list[Binding] = []
        self._calls: list[tree.Call] = []
        self._get_args: dict[Expression, None] = {}
        self._traps = Traps(self.report)

    def script(self, body: list[Statement]) -> list[Binding]:
        bindings = super().script(body)
        # What follows depends on all that the script does with a variable.
        for call in self._calls:
            self._check_call(call)
        for binding in self._ahead:
            if binding.function is None and not (binding.assigned or binding.placed):
                message = f"`{binding.name}` is declared ahead, but never defined in its scope"
                fix = Fix(f"Add `Function {binding.name}(...)(...)` below, in the same block")
                self.report.warn("never-defined", message, binding.span, fix)
        for use in self._get_args:
            message = "`Sys.GetArgs` fails when it is called through a value"
            self.report.warn("indirect-getargs", message, use.span, Fix("Call it by this name"))
        self._traps.finish()
        self._doubt_out_lists()
        return bindings

    def _doubt_out_lists(self) -> None:
        """A missing list may have held a name that is now unknown, or be the in list."""
        found = self.report.diagnostics
        callees = (tree.binding_of(call.callee) for call in self._calls if call.outs)
        lacking = any(each and each.function and not each.function.outs for each in callees)
        if lacking or any(each.code == "unknown-name" for each in found):
            for position, each in enumerate(found):
                if each.code == "missing-out-list" and each.fix is not None:
                    found[position] = each._replace(fix=each.fix._replace(safe=False))

    def dropped(self, node: Expression) -> None:
        self._traps.dropped(node)

    def declared(self, binding: Binding, declaration: tree.Declare | None) -> None:
        name, scope = binding.span, self.scope_span
        symbol = Symbol(binding.name, "variable" if declaration else "parameter", name, name)
        symbol.scope = Span(name.source, name.start, scope.end)
        symbol.parent = self._enclosing()
        binding.symbol = self._index.declare(symbol)
        if declaration is None:
            return
        symbol.extent = declaration.span
        symbol.signature = f"{declaration.keyword} {binding.name}"
        symbol.doc = _comment_above(declaration.span)
        if declaration.keyword == "Function" or isinstance(declaration.value, tree.Function):
            symbol.kind = "function"
            symbol.exported = binding.is_global

    def _enclosing(self) -> Symbol | None:
        frame = self.frame
        while frame.function is not None and frame.outer is not None:
            if frame.function.holder is not None:
                return frame.function.holder.symbol
            frame = frame.outer
        return None

    def used(self, node: Expression, *, writes: bool) -> None:
        span = node.name_span if isinstance(node, tree.Member) else node.span
        binding, provided = tree.binding_of(node), tree.provided(node)
        if binding is not None and binding.symbol is not None:
            self._index.refer(span, binding.symbol, writes=writes)
        elif provided is not None:
            symbol = self.outside.symbol(provided)
            if symbol not in self._outside_symbols:
                self._outside_symbols.add(self._index.declare(symbol))
            self._index.refer(span, symbol, writes=writes)
            if is_get_args(provided):
                self._get_args[node] = None
        if isinstance(node, tree.Member):
            self._check_member(node, writes)

    def _check_member(self, node: tree.Member, writes: bool) -> None:
        owner = tree.provided(node.owner)
        if owner is None or type(owner.value) is not Namespace:
            return
        if writes:
            fix = Fix(f"Change a copy: `Dict.Copy({owner.path})`")
            self.report.warn("read-only", f"`{owner.path}` is read-only", node.span, fix)
        elif node.provided is None and owner.path in library.GROUPS:
            spelling = respelling(node.name, node.name_span, self.outside.members(owner.path))
            message = f"`{owner.path}` has no `{node.name}`, so this will fail"
            self.report.warn("unknown-member", message, node.name_span, spelling)

    def resolved(self, node: Statement) -> None:
        self._traps.note(node)
        match node:
            case tree.Call():
                self._calls.append(node)
                self._get_args.pop(node.callee, None)
            case tree.Declare(name=tree.Name(binding=Binding() as binding)):
                self._finish_symbol(binding, node)
            case tree.Container(keys=list() as keys):
                seen: dict[tree.Scalar, tree.Constant] = {}
                for key in keys:
                    if seen.setdefault(key.value, key) is not key:
                        message = "This key is given twice, and its first value is lost"
                        self.report.warn("repeated-key", message, key.span, Fix("Remove one"))
            case tree.If():
                for condition, _ in node.arms:
                    self._check_condition(condition)
            case tree.Loop(condition=[*_, condition]):
                self._check_condition(condition)

    def _finish_symbol(self, binding: Binding, node: tree.Declare) -> None:
        symbol, function = binding.symbol, node.value
        if binding.ahead and function is None:
            self._ahead.append(binding)
        if symbol is None or not isinstance(function, tree.Function):
            return
        ins, outs = _spelt(function.ins), _spelt(function.outs)
        symbol.parameters = (*ins, *outs)
        symbol.signature = f"{symbol.name}({', '.join(ins)})({', '.join(outs)})"
        symbol.doc = _comment_above(node.span) or symbol.doc

    def _check_condition(self, node: Expression) -> None:
        match node:
            case tree.Assign(operator="", value=tree.Constant()):
                message = "This assigns a constant, so the condition never changes"
                self.report.warn("assignment-as-test", message, node.span, Fix("Compare with `==`"))

    def _check_call(self, node: tree.Call) -> None:
        binding, provided = tree.binding_of(node.callee), tree.provided(node.callee)
        if binding is not None and (function := binding.only_function) and not function.gets_args:
            name, (ins, outs) = binding.name, function.listed
        elif provided is not None and type(provided.value) is Builtin:
            count = provided.value.count
            name, ins = provided.path, len(node.ins) if count is None else count
            outs = 4 if is_get_args(provided) else 0
        else:
            return
        if len(node.ins) > ins:
            message = f"`{name}` never reads this argument"
            extra, fix = node.ins[ins:], Fix("Remove it")
            places = all(isinstance(each, _OUT_ARGUMENTS) for each in extra)
            if places and not node.outs and len(extra) <= outs:
                lists = (
                    ", ".join(each.span.text for each in part) for part in (node.ins[:ins], extra)
                )
                call = "{}({})({})".format(node.callee.span.text, *lists)
                fix = Fix(f"An out argument goes in the second list: `{call}`", node.span, call)
            self.report.warn("extra-argument", message, extra[0].span, fix)
        if len(node.outs) > outs and isinstance(node.outs[outs], _OUT_ARGUMENTS):
            message = f"This is an out argument, and `{name}` never touches it"
            fix = Fix(f"To call what `{name}` returns, write `{name}(...)()(...)`")
            self.report.warn("extra-argument", message, node.outs[outs].span, fix)


def _spelt(parameters: list[tree.Name | None]) -> list[str]:
    return [name.name if name else "Null" for name in parameters]


def _comment_above(span: Span) -> str:
    """Return the `//` lines just above a declaration that starts its line."""
    source = span.source
    number, column = source.position(span.start)
    if column > 80 or source.text[span.start - column + 1 : span.start].strip() not in ("", "Var"):
        return ""
    lines = []
    while number > 1 and (line := source.line(number - 1).strip()).startswith("//"):
        lines.append(line.lstrip("/").strip())
        number -= 1
    return " ".join(reversed(lines))
