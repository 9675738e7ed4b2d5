"""Code that loads, and does not do what it seems to."""

from collections import defaultdict

from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Binding, Expression, Statement
from tercet.languages.scscript.values.objects import Builtin
from tercet.runtime.kinds import ANY, NUMBER, STR, VALUE, Kind, within
from tercet.source.diagnostics import Fix, Report
from tercet.source.indentation import margin
from tercet.source.text import Span

_ORDERINGS = ("<", "<=", ">", ">=")
_WITH_EFFECT = ("Math.Rand", "Math.Seed")


class Traps:
    """It is shown each resolved node. What depends on other uses waits for `finish`."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._stored: defaultdict[Binding, list[Expression]] = defaultdict(list)
        self._texts: set[Binding] = set()
        """The variables that are given to a function of `Str` as its text."""
        self._compared: list[tuple[Expression, Expression]] = []
        self._dropped: list[Expression] = []

    def dropped(self, node: Expression) -> None:
        self._dropped.append(node)

    def note(self, node: Statement) -> None:
        match node:
            case tree.Declare(
                name=tree.Name(binding=Binding() as binding), value=Expression() as v
            ):
                self._stored[binding].append(v)
            case tree.Assign(target=tree.Name(binding=Binding() as binding)):
                self._stored[binding].append(node.value)
            case tree.Call(ins=[tree.Name(binding=Binding() as binding), *_]):
                path = _library_path(node.callee)
                if path.startswith("Str.") and path not in ("Str.Join", "Str.Chr"):
                    self._texts.add(binding)
            case tree.Binary(operator="==" | "!="):
                self._compared += [(node.left, node.right), (node.right, node.left)]
            case tree.Binary(left=tree.Binary() as left) if node.operator in _ORDERINGS:
                between = node.span.source.text[left.span.end : node.right.span.start]
                if left.operator in _ORDERINGS and ")" not in between:
                    message = "This compares the 1 or 0 of the first comparison"
                    fix = Fix("Write two comparisons, joined by `&&`")
                    self._report.warn("chained-comparison", message, node.span, fix)
            case tree.Switch():
                for label in node.body:
                    if isinstance(label, tree.Label) and isinstance(label.value, str):
                        self._compared.append((node.subject, _literal_of(label, label.value)))
            case tree.If():
                self._check_body(node, node.otherwise or node.arms[-1][1], "`If`")
            case tree.Loop(tests_first=True):
                self._check_body(node, node.body, "loop")

    def _check_body(self, node: tree.If | tree.Loop, body: tree.Block, what: str) -> None:
        span = body.span
        if span.text.startswith("{"):
            return
        source = span.source
        ahead = source.text[span.end : span.end + 200]
        start = span.end + len(ahead) - len(ahead.lstrip())
        following = Span(source, start, start + 1)
        indented = following.line > node.span.line and margin(following) > margin(node.span)
        if span.text == ";":
            if isinstance(node, tree.If) or following.text == "{" or indented:
                message = f"This `;` is the whole body of the {what}"
                self._report.warn("no-effect", message, span, Fix("Remove it", span))
        elif indented and following.text.isalpha() and following.line > span.line > node.span.line:
            outer_else = ahead.lstrip().startswith("Else")
            if margin(following) == margin(span) and not outer_else:
                message = f"This is indented as a part of the {what} above, but is outside it"
                fix = Fix("Put braces round the statements that belong to it")
                self._report.warn("misleading-indentation", message, following, fix)

    def finish(self) -> None:
        # A statement that seems idle may be the rest of the one above, or a misspelt keyword.
        split = any(found.code == "missing-semicolon" for found in self._report.diagnostics)
        for node in () if split else self._dropped:
            unknown = isinstance(node, tree.Name) and not (node.binding or node.provided)
            if not unknown and _only_gives_a_value(node):
                self._report.warn("no-effect", "This does nothing", node.span, _advice(node))
        for value, literal in self._compared:
            if isinstance(literal, tree.Constant) and not isinstance(literal, tree.Null):
                self._check_comparison(value, literal)

    def _check_comparison(self, value: Expression, literal: tree.Constant) -> None:
        kind, span = self._kind(value), literal.span
        if isinstance(literal.value, str) and within(kind, NUMBER):
            message, fix = "A number never equals a Str", Fix("Convert one of them first")
            if len(literal.value) == 1:
                inner = "\\'" if literal.value == "'" else span.text[1:-1]
                message = "A character is an Int, which never equals a Str"
                fix = Fix(f"Write `'{inner}'`", span, f"'{inner}'")
            self._report.warn("never-equal", message, span, fix)
        elif span.text.startswith("'") and kind == STR:
            text = '"\\""' if literal.value == ord('"') else f'"{span.text[1:-1]}"'
            message = "A character is an Int, which never equals a Str"
            self._report.warn("never-equal", message, span, Fix(f"Write `{text}`", span, text))

    def _kind(self, node: Expression, depth: int = 3) -> Kind:
        """Return what its form tells, through a few variables."""
        if isinstance(node, tree.Index) and depth:
            return NUMBER if self._kind(node.owner, depth - 1) == STR else VALUE
        if isinstance(node, tree.Call):
            callee = tree.provided(node.callee)
            if callee is not None and type(callee.value) is Builtin:
                declaration = callee.value.declaration
                if callee.value.count is not None and not declaration.random:
                    return declaration.primitive.result(*[ANY] * callee.value.count) or VALUE
        if (binding := tree.binding_of(node)) is None or not depth:
            return tree.plain_kind(node)
        stored = self._stored.get(binding, [])
        if binding in self._texts and not binding.assigned:
            return STR
        # A parameter's first value is not among those that are stored.
        given = binding.symbol is None or binding.symbol.kind == "parameter"
        if given or binding.placed or not 0 < len(stored) < 5:
            return VALUE
        kinds = {self._kind(value, depth - 1) for value in stored}
        return kinds.pop() if len(kinds) == 1 else VALUE


def _literal_of(label: tree.Label, value: str) -> tree.Constant:
    span = label.span
    start = span.end - len(span.text[len("Case") :].lstrip())
    return tree.Constant(Span(span.source, start, span.end), value)


def _library_path(node: Expression) -> str:
    found = tree.provided(node)
    return found.path if found is not None and type(found.value) is Builtin else ""


def _only_gives_a_value(root: Expression) -> bool:
    """Whether its outermost step is idle. Those of its operands may not be."""
    pending, budget = [root], 100
    while pending and (budget := budget - 1):
        match node := pending.pop():
            case tree.Assign() | tree.Step():
                return False
            case tree.Binary(operator="&&" | "||"):
                pending.append(node.right)
            case tree.Choice():
                pending += (node.then, node.otherwise)
            case tree.Call():
                path, binding = _library_path(node.callee), tree.binding_of(node.callee)
                function = binding.only_function if binding else None
                match function:
                    case tree.Function(body=[tree.Leave(value=tree.Binary() as result)]):
                        pending += (result.left, result.right)
                    case _ if not path.startswith(("Str.", "Math.")) or path in _WITH_EFFECT:
                        return False
            case tree.Binary() if node is not root:
                pending += (node.left, node.right)
    return not pending


def _advice(node: Expression) -> Fix:
    span = node.span
    if isinstance(node, tree.Binary) and node.operator == "==":
        sign = span.source.text.find("==", node.left.span.end)
        return Fix("To assign, write `=`", Span(span.source, sign, sign + 2), "=")
    binding = tree.binding_of(node)
    if (binding is not None and binding.function is not None) or tree.provided(node):
        return Fix("To call it, add `()`", span, f"{span.text}()")
    return Fix("Store its value in a variable, or remove it")
