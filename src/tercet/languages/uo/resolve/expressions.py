"""Resolves expressions, and above all decides what each call reaches."""

from collections.abc import Callable, Sequence

from tercet.languages.uo.library import BUILTINS, Builtin, lenient
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import External, Procedure, Record, visible
from tercet.languages.uo.resolve.names import NameResolver, Path
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.languages.uo.values.arguments import Mismatch, looseness, match
from tercet.languages.uo.values.program import Parameter, Shape
from tercet.runtime.host import HostFunction
from tercet.source.diagnostics import Fix
from tercet.source.recursion import recursive
from tercet.source.text import Span

_MOST_KEPT = 257
"""Nothing takes so many arguments, and then refuses more."""


class _Site:
    """A call whose arguments are resolved, and whose target is being looked for."""

    def __init__(self, call: tree.Call | tree.New, values: list[Expr], effectful: bool) -> None:
        self.span = call.span
        self.name = call.name
        self.written = call.arguments
        self.values = values
        self.effectful = effectful
        names = tuple(argument.name.value for argument in call.arguments if argument.name)
        self.shape = Shape(len(values), names)


class ExpressionResolver(NameResolver):
    runs_script = False
    """Whether what has been resolved may lead to any of the script's procedures."""

    def expression(self, expression: Expr) -> Expr:
        if type(expression) is tree.Name:
            path = self.path(expression.span)
            return self.read(path, len(path.parts)) if path else tree.Failure(expression.span)
        return expression if type(expression) is tree.Constant else self._compound(expression)

    @recursive
    def _compound(self, expression: Expr) -> Expr:
        match expression:
            case tree.Binary():
                expression.left = self.expression(expression.left)
                expression.right = self.expression(expression.right)
            case tree.Index():
                expression.container = self.expression(expression.container)
                expression.index = self.expression(expression.index)
            case tree.Call() | tree.New():
                before = self.effects
                values = [self.expression(argument.value) for argument in expression.arguments]
                site = _Site(expression, values, self.effects != before)
                self.effects += 1
                return self._call(site) if type(expression) is tree.Call else self._new(site)
            case tree.Unary():
                expression.operand = self.expression(expression.operand)
            case tree.Group():
                expression.inner = self.expression(expression.inner)
            case tree.AddressOf():
                procedure = self.address_of(expression)
                span = expression.span
                return bound.Callback(span, procedure.info) if procedure else tree.Failure(span)
            case tree.Await():
                self.expression(expression.task)
                message = "`Await` cannot stand here"
                fix = "In an Async Function, write `Dim value = Await ...` on a line of its own"
                return self.session.error("bad-async", message, expression.span, fix)
            case tree.Failure(hint=hint) if expression.message != tree.Failure.message:
                self.session.warn("bad-number", expression.message, expression.span, hint or None)
        return expression

    def address_of(self, expression: tree.AddressOf) -> Procedure | None:
        session, path = self.session, self.path(expression.name)
        if path is None:
            return None
        folded = path.text.lower()
        overloads = visible(self.model.procedures, folded, self.module)
        if overloads and len(overloads) == 1:
            self._reach(overloads[0], path)
            self.model.addressed[overloads[0]] = None
            self.model.callbacks[overloads[0].info] = overloads[0]
            return overloads[0]
        if overloads:
            message = f"`{path.text}` is overloaded, so `AddressOf` cannot tell which is meant"
            session.error("bad-callback", message, path.span, "Give each a name of its own")
        else:
            message = f"`{path.text}` is no Sub or Function of this script"
            known = self.model.procedures.values()
            fix = session.respell(path.span, lambda: (each[0].name for each in known))
            session.error("bad-callback", message, path.span, fix or "Write a Sub that calls it")
        return None

    def _reach(self, procedure: Procedure, path: Path) -> None:
        self.session.check_access(procedure, self.module, path.span)
        self.session.refer_path(path.span, procedure)
        procedure.called = self.runs_script = True

    # Calls

    def _call(self, site: _Site) -> Expr:
        path = self.path(site.name)
        if path is None:
            return tree.Failure(site.span)
        count = len(path.parts)
        if path.parts[0] or not self.receivers:
            found = self._named_call(site, path)
            if found is not None:
                return found
        old = self.session.dialect.old_spelling
        if count == 1 or (old and not all(path.parts[1:])) or self._holds_value(path):
            return self._dynamic(site, self.read(path, count, called=True), "")
        receiver = self.read(path, count - 1, called=True)
        self.refer_member(receiver, path.part(count - 1))
        own = self.owner.members.get(path.parts[-1].lower()) if self.owner else None
        if isinstance(receiver, bound.Me) and isinstance(own, Procedure):
            return self._script_call(site, [own])
        return self._dynamic(site, receiver, path.parts[-1])

    def _holds_value(self, path: Path) -> bool:
        """Whether a dotted name is a variable as a whole, as a module's field is."""
        folded = path.text.lower()
        return folded in self.locals or bool(visible(self.model.variables, folded, self.module))

    def _named_call(self, site: _Site, path: Path) -> Expr | None:
        folded, host = path.text.lower(), self.session.host.functions
        method = self.owner.members.get(folded) if self.owner else None
        if isinstance(method, Procedure):
            self.session.refer(path.span, method.symbol)
            return self._script_call(site, [method])
        builtin = BUILTINS.get(folded)
        overloads = visible(self.model.procedures, folded, self.module)
        if overloads:
            shape = site.shape
            hidden = builtin and builtin.match(shape.size - len(shape.names), shape.names)
            if builtin and hidden and not overloads[0].module:
                return self._library_call(site, builtin)
            return self._procedure_call(site, path, overloads)
        if external := visible(self.model.externals, folded, self.module):
            return self._external_call(site, external)
        function = host.get(folded)
        if function is None and builtin and builtin.replaced_by:
            function = host.get(builtin.replaced_by)
            if function is not None and site.shape.names:
                function = None
        if function is not None and (builtin is None or function.accepts(site.shape.size)):
            return self._host_call(site, function)
        return self._library_call(site, builtin) if builtin else None

    def _procedure_call(self, site: _Site, path: Path, overloads: list[Procedure]) -> Expr:
        self._drop_surplus(site, lambda shape: isinstance(_choose(overloads, shape), Procedure))
        local = self.locals.get(path.text.lower())
        if self.procedure is not None and local is self.procedure.result:
            local = None
        chosen = _choose(overloads, site.shape)
        if isinstance(chosen, Procedure):
            self._reach(chosen, path)
        if local is None or not local.bindings:
            return self._script_call(site, overloads)
        # A local of the same name wins whenever it holds a callback.
        if isinstance(chosen, Procedure):
            return self._dynamic(site, bound.Use(path.span, local, local.sure), "", chosen)
        return self._dynamic(site, self.use(path.span), "")

    def _script_call(self, site: _Site, overloads: list[Procedure]) -> Expr:
        chosen = _choose(overloads, site.shape)
        if isinstance(chosen, Mismatch):
            return self._mismatch(site, chosen, [_form(each) for each in overloads])
        self._refer_names(site, chosen)
        chosen.called = self.runs_script = True
        call = bound.ScriptCall(site.span, chosen, site.values, site.shape)
        self.stores.call(self.procedure, call)
        return call

    def _refer_names(self, site: _Site, procedure: Procedure) -> None:
        if self.session.index is not None and site.shape.names:
            symbols = {p.info.name.lower(): p.local.symbol for p in procedure.parameters}
            for argument in site.written:
                if argument.name:
                    self.session.refer(argument.name, symbols[argument.name.value.lower()])

    def _drop_surplus(self, site: _Site, fits: Callable[[Shape], object]) -> None:
        """In a lenient dialect, pass only as many arguments as fit. All are still evaluated."""
        if not self.session.dialect.lenient or site.shape.names or fits(site.shape):
            return
        for size in reversed(range(min(site.shape.size, _MOST_KEPT))):
            if fits(Shape(size, ())):
                message = f"`{site.name.value}` is given more arguments than it takes"
                span = site.written[size].value.span
                self.session.warn("argument-count", message, span, "Remove those from here on")
                site.shape = Shape(size, ())
                return

    def _mismatch(
        self, site: _Site, mismatch: Mismatch, spelt: Sequence[str], *, loads: bool = False
    ) -> tree.Failure:
        """It `loads` where the game may have a form of the command that this host lacks."""
        named = None if mismatch.argument is None else site.written[mismatch.argument].name
        code = "bad-argument-name" if site.shape.names else "argument-count"
        fix = Fix("It is " + " or ".join(f"`{signature}`" for signature in spelt[:4]))
        message = f"`{site.name.value}` {mismatch.reason}"
        report = self.session.doomed if loads else self.session.unresolved
        return report(code, message, named or site.name, fix)

    def _library_call(self, site: _Site, builtin: Builtin) -> Expr:
        self._drop_surplus(site, lambda shape: builtin.match(shape.size))
        shape = site.shape
        if self.session.index is not None:
            self.session.refer(site.name, self.session.builtin_symbol(builtin))
        found = builtin.match(shape.size - len(shape.names), shape.names)
        if found is None:
            listed = (", ".join(each.name for each in form.parameters) for form in builtin.forms)
            spelt = [f"{builtin.name}({names})" for names in listed]
            return self._mismatch(site, Mismatch("cannot take these arguments"), spelt)
        form, order = found
        self.model.collections |= builtin.collections
        primitive = form.primitive
        if self.session.dialect.lenient:
            primitive = lenient.REPLACEMENTS.get(primitive, primitive)
        return bound.LibraryCall(site.span, primitive, form.random, site.values, list(order))

    def _host_call(self, site: _Site, function: HostFunction) -> Expr:
        self.session.refer(site.name, function.symbol)
        whole = function
        self._drop_surplus(site, lambda shape: whole.form_for(shape.size).accepts(shape.size))
        function = whole.form_for(site.shape.size)
        parameters = [
            Parameter(parameter.name, optional=position >= function.required)
            for position, parameter in enumerate(function.parameters)
        ]
        if function.rest is not None:
            parameters.append(Parameter(function.rest.name, rest=True))
        shape = self._in_own_names(site.shape, function) if site.shape.names else site.shape
        order = match(parameters, shape)
        if isinstance(order, Mismatch):
            spelt = [form.symbol.signature for form in whole.forms or [whole]]
            lacking = self.session.host.incomplete and site.name.value.lower().startswith(
                ("uo.", ".")
            )
            return self._mismatch(site, order, spelt, loads=lacking)
        return bound.HostCall(
            site.span, function, site.values, [*order, *range(len(order), site.shape.size)]
        )

    def _in_own_names(self, shape: Shape, function: HostFunction) -> Shape:
        """Spell a call's named arguments as the host's function spells its parameters."""
        if self.session.host.incomplete and function.rest and not function.parameters:
            # It stands in for a command whose parameters this host does not know.
            return Shape(shape.size, ())
        meant = {k.lower(): each.name for each in function.parameters for k in each.aliases}
        return Shape(shape.size, tuple(meant.get(name.lower(), name) for name in shape.names))

    def _external_call(self, site: _Site, external: External) -> Expr:
        self.session.check_access(external, self.module, site.name)
        self.session.refer_path(site.name, external)
        order = match(external.parameters, site.shape)
        if isinstance(order, Mismatch):
            return self._mismatch(site, order, [external.symbol.signature])
        if isinstance(external.function, tree.Failure):
            return tree.Failure(site.span, external.function.message, external.function.hint)
        types = [*(parameter.type for parameter in external.parameters), external.type or ""]
        return bound.HostCall(site.span, external.function, site.values, order, types)

    def _dynamic(
        self, site: _Site, receiver: Expr, method: str, otherwise: Procedure | None = None
    ) -> Expr:
        if isinstance(receiver, tree.Failure):
            return receiver
        self.runs_script = True
        call = bound.DynamicCall(
            site.span, receiver, method, site.values, site.shape, site.effectful
        )
        call.otherwise = otherwise
        self.stores.dynamic_call(self.procedure, call)
        return call

    def _new(self, site: _Site) -> Expr:
        session, name = self.session, site.name
        record = visible(self.model.types, name.value.lower(), self.module)
        if not isinstance(record, Record):
            fix = session.respell(name, lambda: (each.name for each in self.model.records))
            if fix is None and name.value.lower() in BUILTINS:
                keyword = Span(name.source, site.span.start, name.start)
                fix = Fix("Call it without `New`", keyword, "", safe=True)
            return session.error("bad-type", f"`{name.value}` is no Class or Structure", name, fix)
        session.check_access(record, self.module, name)
        session.refer_path(name, record)
        if record.constructor is not None:
            call = self._script_call(site, [record.constructor])
            return (
                bound.Construct(site.span, record, call)
                if isinstance(call, bound.ScriptCall)
                else call
            )
        if site.values:
            message = f"`New {name.value}()` takes no arguments"
            return session.error("argument-count", message, name, "Assign its fields afterwards")
        if record.syntax.structure:
            return bound.Default(site.span, record.name)
        return bound.Construct(site.span, record, None)


def _form(procedure: Procedure) -> str:
    """Spell its header without the source's own spacing, which must not reach the IR."""
    listed = (
        "Optional " * each.optional + "ParamArray " * each.rest + each.name
        for each in procedure.info.parameters
    )
    return f"{procedure.syntax.kind} {procedure.syntax.name.value}({', '.join(listed)})"


def _choose(overloads: list[Procedure], shape: Shape) -> Procedure | Mismatch:
    ranked: dict[int, list[Procedure]] = {}
    for procedure in overloads:
        order = match(procedure.info.parameters, shape)
        if not isinstance(order, Mismatch):
            ranked.setdefault(looseness(procedure.info.parameters, shape), []).append(procedure)
        elif len(overloads) == 1:
            return order
    if not ranked:
        return Mismatch("has no form for these arguments")
    best = ranked[min(ranked)]
    return best[0] if len(best) == 1 else Mismatch("has several forms for these arguments")
