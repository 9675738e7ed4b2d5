"""Binds each name to its declaration, and finds how each variable and function is used."""

import os
from collections.abc import Iterator
from itertools import chain

from tercet.languages.contract import Context
from tercet.languages.scscript import library
from tercet.languages.scscript.resolve.outside import Outside, is_get_args
from tercet.languages.scscript.syntax import lexer, tree
from tercet.languages.scscript.syntax.parser import parse
from tercet.languages.scscript.syntax.tree import Binding, Expression, Statement
from tercet.languages.scscript.values.calls import wrong_count
from tercet.languages.scscript.values.objects import Builtin, Granted, Namespace
from tercet.runtime.host import FileRefused
from tercet.source.diagnostics import Fix, respelling
from tercet.source.recursion import recursive
from tercet.source.text import Source, Span

# The home engine addresses a function's variables with one byte, and keeps nine values for itself.
MAX_LOCALS = 247

_LONE_KEYWORDS = (*lexer.VALUE_WORDS, "Break", "Continue", "Return")


class Enclosing:
    """A function that is being resolved, or the top level."""

    __slots__ = ("function", "locals", "loops", "outer", "switches")

    def __init__(self, function: tree.Function | None, outer: "Enclosing | None") -> None:
        self.function = function
        self.outer = outer
        self.locals = 0
        self.loops = 0
        self.switches = 0


class Resolver:
    """The hooks `declared`, `used` and `resolved` are for a subclass that serves tools."""

    def __init__(self, context: Context) -> None:
        self.report = context.report
        self._includes = context.includes
        self._main = context.source
        self.imports: dict[Source, tree.Imported] = {}
        self._prefix = ""
        self.outside = Outside(context.host)
        self.frame = Enclosing(None, None)
        self.scope_span = Span(context.source, 0, len(context.source.text))
        self._scopes: list[dict[str, Binding]] = [{}]
        self._visible: dict[str, list[Binding]] = {}
        self._awaited: set[Binding] = set()
        self._unknown: dict[str, tree.Name] = {}

    def declared(self, binding: Binding, declaration: tree.Declare | None) -> None:
        """A variable has been declared; a parameter has no `declaration`."""

    def used(self, node: Expression, *, writes: bool) -> None:
        """A name or a member has been resolved."""

    def resolved(self, node: Statement) -> None:
        """A statement, or an expression that is not a mere name or constant, has been resolved."""

    def dropped(self, node: Expression) -> None:
        """An expression stands as a statement."""

    def script(self, body: list[Statement]) -> list[Binding]:
        """Resolve a whole script, and return its globals in order."""
        self._statements(body)
        return list(self._scopes[0].values())

    # Scopes

    def _open(self, span: Span) -> Span:
        outer, self.scope_span = self.scope_span, span
        self._scopes.append({})
        return outer

    def _close(self, outer: Span) -> None:
        self.scope_span = outer
        for name in self._scopes.pop():
            self._visible[name].pop()

    def _declare(self, name: tree.Name, declaration: tree.Declare | None) -> Binding:
        scope = self._scopes[-1]
        binding = Binding(name.name, name.span, self.frame.function, len(self._scopes) == 1)
        name.binding, binding.prefix = binding, self._prefix
        if earlier := scope.get(name.name):
            message = f"`{name.name}` is already declared, on line {earlier.span.line}"
            self.report.error("redeclared", message, name.span, _redeclaration_fix(declaration))
        else:
            scope[name.name] = binding
            self._visible.setdefault(name.name, []).append(binding)
        self._count(self.frame, name.span)
        if name.name in self._unknown:
            self._blame_order(self._unknown.pop(name.name), name, declaration)
        self.declared(binding, declaration)
        return binding

    def _count(self, frame: Enclosing, span: Span) -> None:
        frame.locals += 1
        if frame.locals == MAX_LOCALS + 1 and frame.function is not None:
            message = (
                f"`{frame.function.name}` has more than {MAX_LOCALS} parameters, locals and "
                "captured locals"
            )
            fix = Fix("Split the function, or keep related values in a dict")
            self.report.error("too-many-locals", message, span, fix)

    def _name(self, node: tree.Name) -> None:
        bindings = self._visible.get(node.name)
        if not bindings:
            node.provided = self.outside.find(node.name)
            if node.provided is not None:
                return
            if node.name.capitalize() in _LONE_KEYWORDS:
                self.report.error("keyword-case", *lexer.miscased(node.span))
            elif node.name not in self._unknown:
                self._unknown[node.name] = node
                fix = respelling(node.name, node.span, self._names())
                fix = fix or Fix(f"Declare it above with `Var {node.name};`")
                self.report.error("unknown-name", f"`{node.name}` is not declared", node.span, fix)
            return
        binding = node.binding = bindings[-1]
        binding.used_early |= binding.initialising
        if binding.is_global:
            return
        frame = self.frame
        while frame.function is not binding.owner:
            assert frame.function is not None and frame.outer is not None
            if binding in frame.function.captures:
                break
            binding.captured = True
            frame.function.captures[binding] = None
            self._count(frame, node.span)
            frame = frame.outer

    def _names(self) -> Iterator[str]:
        return chain(_LONE_KEYWORDS, self.outside.members(), *reversed(self._scopes))

    def _blame_order(self, use: tree.Name, name: tree.Name, by: tree.Declare | None) -> None:
        """Mend the advice for an unknown name, now that it turns out to be declared below."""
        if by is None or use.span.start < self.scope_span.start:
            return
        advice = f"It is declared below, on line {name.span.line}: move that above this use"
        if by.keyword == "Function":
            advice += f", or declare it ahead with `Function {name.name};`"
        found = self.report.diagnostics
        for position, diagnostic in enumerate(found):
            if diagnostic.span is use.span and diagnostic.code == "unknown-name":
                found[position] = diagnostic._replace(fix=Fix(advice))

    # Statements

    def _statements(self, body: list[Statement]) -> None:
        for statement in body:
            self._statement(statement)

    @recursive
    def _block(self, block: tree.Block) -> None:
        outer = self._open(block.span)
        self._statements(block.body)
        self._close(outer)

    def _statement(self, node: Statement) -> None:
        match node:
            case Expression():
                self._expression(node, midway=False)
                self.dropped(node)
            case tree.Declare():
                self._declaration(node)
            case tree.If():
                for condition, block in node.arms:
                    self._expression(condition)
                    self._block(block)
                if node.otherwise is not None:
                    self._block(node.otherwise)
                self.resolved(node)
            case tree.Leave():
                self._leave(node)
            case tree.Loop():
                self._loop(node)
            case tree.Block():
                self._block(node)
            case tree.Switch():
                self._switch(node)
            case tree.Label():
                message = "A `Case` or `Default` must stand directly in the braces of a `Switch`"
                self.report.error("misplaced", message, node.span)

    def _declaration(self, node: tree.Declare) -> None:
        value = node.value
        binding = self._scopes[-1].get(node.name.name)
        if binding in self._awaited and node.keyword == "Function" and value is not None:
            assert binding is not None
            self._awaited.remove(binding)
            node.name.binding = binding
            node.completes = True
            self.used(node.name, writes=True)
        else:
            binding = self._declare(node.name, node)
        if value is not None:
            _name_function(node.name, value)
            binding.initialising = True
            self._expression(value)
            binding.initialising = False
        elif node.keyword == "Function":
            binding.ahead = True
            self._awaited.add(binding)
        self.resolved(node)

    def _loop(self, node: tree.Loop) -> None:
        outer = self._open(node.span)
        self._statements(node.start)
        for expression in node.condition:
            self._expression(expression)
        for expression in node.step:
            self._expression(expression, midway=False)
            self.dropped(expression)
        self.frame.loops += 1
        self._block(node.body)
        self.frame.loops -= 1
        self._close(outer)
        self.resolved(node)

    @recursive
    def _switch(self, node: tree.Switch) -> None:
        self._expression(node.subject)
        outer = self._open(node.span)
        self.frame.switches += 1
        labels: dict[tree.Scalar | None, tree.Label] = {}
        for statement in node.body:
            if not isinstance(statement, tree.Label):
                self._statement(statement)
            elif (first := labels.setdefault(statement.value, statement)) is not statement:
                message = f"This `Switch` already has this label, on line {first.span.line}"
                self.report.error("repeated-case", message, statement.span, Fix("Remove one"))
        self.frame.switches -= 1
        self._close(outer)
        self.resolved(node)

    def _leave(self, node: tree.Leave) -> None:
        if node.value is not None:
            self._expression(node.value)
        frame = self.frame
        if node.keyword == "Return" or frame.loops or (node.keyword == "Break" and frame.switches):
            return
        around = "a loop or a `Switch`" if node.keyword == "Break" else "a loop"
        fix = Fix("`Return` leaves a function", node.span, "Return") if frame.function else None
        self.report.error("misplaced", f"`{node.keyword}` must be inside {around}", node.span, fix)

    # Expressions

    def _expression(self, node: Expression, *, midway: bool = True) -> None:
        if isinstance(node, tree.Name):
            self._name(node)
            self.used(node, writes=False)
        elif not isinstance(node, tree.Constant):
            self._compound(node, midway)
            self.resolved(node)

    @recursive
    def _compound(self, node: Expression, midway: bool) -> None:
        match node:
            case tree.Binary():
                self._expression(node.left)
                self._expression(node.right)
            case tree.Member():
                self._member(node)
                self.used(node, writes=False)
            case tree.Call():
                self._call(node)
            case tree.Index():
                self._expression(node.owner)
                self._expression(node.key)
            case tree.Assign():
                self._assigned(node.target, midway)
                if not node.operator:
                    _name_function(node.target, node.value)
                self._expression(node.value)
            case tree.Step():
                self._assigned(node.target, midway)
            case tree.Unary():
                self._expression(node.operand)
            case tree.Choice():
                for part in (node.condition, node.then, node.otherwise):
                    self._expression(part)
            case tree.Container():
                for key, value in zip(node.keys or (), node.values, strict=False):
                    if isinstance(value, tree.Function) and isinstance(key.value, str):
                        value.name = key.value
                for value in node.values:
                    self._expression(value)
            case tree.Function():
                self._function(node)

    def _member(self, node: tree.Member) -> None:
        self._expression(node.owner)
        owner = tree.provided(node.owner)
        if owner is None or type(owner.value) is not Namespace:
            return
        node.provided = self.outside.find(f"{owner.path}.{node.name}")
        if node.provided is None and owner.path not in library.GROUPS:
            fix = respelling(node.name, node.name_span, self.outside.members(owner.path))
            message = f"The host has no `{owner.path}.{node.name}`"
            self.report.error("unknown-name", message, node.name_span, fix)

    def _place(self, node: Expression) -> bool:
        """Resolve something that is written to, and return whether it has the form of a place."""
        if isinstance(node, tree.Name):
            self._name(node)
            if node.provided is not None:
                fix = Fix(f"Declare a variable of your own with `Var {node.name}`")
                self.report.error("read-only", f"`{node.name}` is read-only", node.span, fix)
        elif isinstance(node, tree.Member):
            self._member(node)
        else:
            self._expression(node)
            return isinstance(node, tree.Index)
        self.used(node, writes=True)
        return True

    def _assigned(self, target: Expression, midway: bool) -> None:
        if not self._place(target):
            message = "Only a variable, an element or an entry can be assigned to"
            self.report.error("not-a-place", message, target.span, Fix("To compare, write `==`"))
        elif binding := tree.binding_of(target):
            binding.assigned = True
            binding.assigned_midway |= midway
        if midway and isinstance(target, tree.Name):
            # The expression around it takes the value, as in `Return Count++`.
            self.used(target, writes=False)

    def _call(self, node: tree.Call) -> None:
        self._expression(node.callee)
        for argument in node.ins:
            self._expression(argument)
        for out in node.outs:
            if not isinstance(out, tree.Null) and not self._place(out):
                message = "An out argument must be a variable, an element, an entry or `Null`"
                fix = Fix("`F(a)(b)` is one call. To call what `F` returns, write `F(a)()(b)`")
                self.report.error("not-a-place", message, out.span, fix)
            elif binding := tree.binding_of(out):
                binding.placed = True
                # The callee may read it as well.
                self.used(out, writes=False)
        callee = tree.provided(node.callee)
        if is_get_args(callee) and self.frame.function is not None:
            self.frame.function.gets_args = True
        elif callee is not None and callee.path == "Sys.Import" and type(callee.value) is Builtin:
            self._import(node)
        elif callee is not None and type(callee.value) is Granted:
            function = callee.value.function
            fix = Fix(f"Call it as `{function.symbol.signature}`")
            if not function.accepts(len(node.ins)):
                message = wrong_count(function, len(node.ins))
                self.report.error("argument-count", message, node.span, fix)
            elif node.outs:
                message = "The host's functions take no out arguments"
                self.report.error("argument-count", message, node.outs[0].span, fix)

    def _import(self, node: tree.Call) -> None:
        match node.ins:
            case [tree.Constant(value=str(name))]:
                path = name if "." in name.replace("\\", "/").rpartition("/")[2] else f"{name}.scs"
            case _:
                message = "`Sys.Import` needs one name, written in quotes"
                self.report.error(
                    "bad-import", message, node.span, Fix('Write `Sys.Import("name")`')
                )
                return
        try:
            source = self._includes.open(path, node.span.source)
        except FileRefused as refusal:
            fix = Fix(refusal.hint) if refusal.hint else None
            self.report.error("bad-import", refusal.message, node.ins[0].span, fix)
            return
        found = self.imports.get(source)
        if source is self._main or (found is not None and found.names is None):
            message = f"`{name}` is being imported already, so these files import each other"
            self.report.error(
                "bad-import", message, node.span, Fix("Move what both need to a third")
            )
        else:
            node.imported = found or self._module(source)

    @recursive
    def _module(self, source: Source) -> tree.Imported:
        """Resolve another file, which sees none of this one's names."""
        prefix = f"{os.path.relpath(source.name, os.path.dirname(self._main.name) or '.')}:"
        body = parse(source, self.report)
        module = self.imports[source] = tree.Imported(
            prefix.replace(os.sep, "/"), Span(source, 0, 0), body
        )
        outer = (
            self.frame,
            self.scope_span,
            self._scopes,
            self._visible,
            self._unknown,
            self._prefix,
        )
        self.frame, self.scope_span = Enclosing(None, None), Span(source, 0, len(source.text))
        self._scopes, self._visible, self._unknown, self._prefix = [{}], {}, {}, module.prefix
        self._statements(body)
        module.names = [*self._scopes[0].values()]
        for binding in module.names:
            binding.placed = True
        self.frame, self.scope_span, self._scopes, self._visible, self._unknown, self._prefix = (
            outer
        )
        return module

    def _function(self, node: tree.Function) -> None:
        outer_frame = self.frame
        self.frame = Enclosing(node, outer_frame)
        outer = self._open(node.span)
        for parameters in (node.ins, node.outs):
            for name in parameters:
                if name is None:
                    self._count(self.frame, node.span)
                else:
                    self._declare(name, None).is_out = parameters is node.outs
        self._statements(node.body)
        if node.gets_args:
            for name in node.ins:
                if name is not None and name.binding is not None:
                    name.binding.placed = True
        self._close(outer)
        self.frame = outer_frame


def _name_function(target: Expression, value: Expression) -> None:
    """If `value` is a function literal, let it go by the name that it is given to."""
    if isinstance(value, tree.Function) and isinstance(target, tree.Name | tree.Member):
        value.name = target.name
        binding = value.holder = tree.binding_of(target)
        if binding is not None and binding.function is None:
            binding.function = value


def _redeclaration_fix(declaration: tree.Declare | None) -> Fix:
    if declaration is None or declaration.keyword == "Var" or declaration.value is None:
        return Fix("Choose another name, or assign to the one that exists")
    name = declaration.name
    head = Span(name.span.source, declaration.span.start, name.span.end)
    assignment = f"{name.name} = Function"
    return Fix(f"To give it this function, write `{assignment}(...)(...)`", head, assignment)
