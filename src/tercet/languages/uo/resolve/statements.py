"""Resolves the statements of one procedure, and checks where each may stand and jump to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.conditions import Conditions
from tercet.languages.uo.resolve.expressions import ExpressionResolver
from tercet.languages.uo.resolve.model import (
    PLAIN,
    VARIANT,
    Binding,
    Event,
    Procedure,
    Record,
    visible,
)
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.resolve.stores import Stores
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Body, Expr, Statement
from tercet.languages.uo.values import events
from tercet.source.diagnostics import Fix
from tercet.source.recursion import recursive
from tercet.source.scanner import Token
from tercet.source.symbols import Symbol, SymbolKind


class _Region:
    """A block that no jump may enter."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


class _Label(NamedTuple):
    symbol: Symbol
    regions: tuple[_Region, ...]


def initial_value(resolver: ExpressionResolver, declaration: tree.Declare, type_: str) -> Expr:
    span = declaration.span
    if declaration.bounds:
        return bound.NewArray(span, [resolver.expression(each) for each in declaration.bounds])
    if declaration.value is not None:
        return resolver.expression(declaration.value)
    if type_ == VARIANT and declaration.keyword == "Dim":
        return tree.Constant(span, 0)
    return bound.Default(span, type_)


class BodyResolver(ExpressionResolver):
    def __init__(self, session: Session, stores: Stores, procedure: Procedure) -> None:
        super().__init__(session, stores, procedure, procedure.module)
        self._own = procedure
        self._regions: tuple[_Region, ...] = ()
        self._exits: list[str] = []
        """The kind of each open loop and `Select`."""
        self._for_marks: list[int] = []
        self._labels: dict[str, _Label] = {}
        self._jumps: list[tuple[Token, tuple[_Region, ...], bool]] = []
        self._jumped = False
        self._depth = 0
        self._conditions = Conditions(session)

    def resolve(self) -> None:
        procedure = self._own
        for parameter in procedure.parameters:
            if parameter.syntax.default is not None:
                parameter.syntax.default = self.expression(parameter.syntax.default)
            self.locals[parameter.info.name.lower()] = parameter.local
            self.assure(parameter.local)
            self._conditions.stored(parameter.local, None)
        if procedure.result is not None:
            self.locals[procedure.result.name.lower()] = procedure.result
            self.assure(procedure.result)
            self._conditions.stored(procedure.result, None)
        self._statements(procedure.syntax.body)
        self._check_jumps()
        self.finish()
        self._conditions.finish()

    def _statements(self, body: Body) -> None:
        irregular = self._own.syntax.irregular
        for position, statement in enumerate(body):
            if irregular:
                self.orderly = not (self._jumped or self._depth or self._for_marks)
            body[position] = self._statement(statement)

    @recursive
    def _block(self, body: Body) -> None:
        mark = self.mark()
        self._depth += 1
        self._statements(body)
        self._depth -= 1
        self.forget(mark)

    @contextmanager
    def _region(self, kind: str) -> Iterator[None]:
        outer = self._regions
        self._regions = (*outer, _Region(kind))
        yield
        self._regions = outer

    def _within(self, *kinds: str) -> bool:
        return any(region.kind in kinds for region in self._regions)

    def _statement(self, statement: Statement) -> Statement:
        match statement:
            case tree.Assign():
                self._assign(statement)
            case tree.Evaluate():
                statement.value = self._awaitable(statement.value)
            case tree.If():
                for arm in statement.arms:
                    arm.condition = self._conditions.tested(self.expression(arm.condition))
                    self._block(arm.body)
                self._block(statement.otherwise)
            case tree.Declarations():
                alone = len(statement.names) == 1
                statement.names = [self._declare(each, alone) for each in statement.names]
            case tree.Return():
                if statement.value is not None:
                    statement.value = self._awaitable(statement.value)
            case tree.ForHeader():
                self._for(statement)
            case tree.Next():
                self._next(statement)
            case tree.Loop():
                self._loop(statement)
            case tree.Select():
                self._select(statement)
            case tree.Leave():
                self._leave(statement)
            case tree.ReDim():
                return self._redim(statement)
            case tree.With():
                self._with(statement)
            case tree.WaitUntil():
                statement.condition = self._conditions.tested(self.expression(statement.condition))
                statement.timeout = self.expression(statement.timeout)
            case tree.Subscribe():
                return self._subscribe(statement)
            case tree.RaiseEvent():
                return self._raise(statement)
            case _:
                self._transfer(statement)
        return statement

    # Variables

    def _awaitable(self, value: Expr) -> Expr:
        """Resolve an expression in one of the places where it may be an `Await`."""
        if not isinstance(value, tree.Await) or not self._own.syntax.asynchronous:
            return self.expression(value)
        if self._within("Catch", "Finally"):
            message = "`Await` cannot stand in a `Catch` or a `Finally`"
            self.session.error("bad-async", message, value.span, "Move it behind `End Try`")
        value.task = self.expression(value.task)
        return value

    def _assign(self, statement: tree.Assign) -> None:
        target, plain = statement.target, not statement.operator
        if isinstance(target, tree.Name):
            value, awaits = statement.value, plain and isinstance(statement.value, tree.Await)
            statement.value = self._awaitable(value) if awaits else self.expression(value)
            statement.target = self.target(target.span, creates=plain)
            if isinstance(statement.target, bound.Use):
                typed = statement.target.local.bindings - {PLAIN, Binding("string")}
                self._conditions.stored(statement.target.local, None if typed else statement.value)
            if isinstance(statement.value, tree.Await) and isinstance(
                statement.target, bound.Member
            ):
                message = "The result of `Await` cannot go straight into a member"
                self.session.error("bad-async", message, value.span, "Put it in a variable first")
        else:
            statement.target = self.expression(target)
            statement.value = self.expression(statement.value)

    def _declare(self, declaration: Statement, alone: bool) -> Statement:
        assert isinstance(declaration, tree.Declare)
        name, constant = declaration.name, declaration.keyword == "Const"
        self.session.check_name(name)
        kind: SymbolKind = "constant" if constant else "variable"
        symbol = self.symbol(name, kind, f"{declaration.keyword} {declaration.span.text[:200]}")
        found = self.session.variable_type(declaration.type, self.module, symbol)
        type_ = found if isinstance(found, str) else VARIANT
        if alone and isinstance(declaration.value, tree.Await):
            value = self._awaitable(declaration.value)
        else:
            value = initial_value(self, declaration, type_)
        binding = Binding(type_, constant)
        local = self.declare(name, symbol, binding)
        if declaration.value is not None:
            self._conditions.stored(local, value if type_ in (VARIANT, "string") else None)
        value = value if isinstance(found, str) else found
        return bound.Bind(declaration.span, local, binding, value)

    def _redim(self, statement: tree.ReDim) -> Statement:
        bounds = [self.expression(each) for each in statement.bounds]
        target = self.target(statement.target.span, creates=True)
        array = bound.NewArray(statement.span, bounds, target if statement.preserve else None)
        return tree.Assign(statement.span, target, "", array)

    def _introduce(self, name: Expr, type_: Token | None, usual: Binding | None) -> Expr:
        """Resolve the variable of `For Each`, or of `Catch`, which has a `usual` binding."""
        span = name.span
        assert isinstance(span, Token)
        self.session.check_name(span)
        local = self.local(span.value, span)
        outer = local.outer if isinstance(local.outer, bound.GlobalUse | bound.Member) else None
        if type_ is None and (local.sure or (outer and usual is None)):
            return self.target(span, creates=False)
        symbol = self.symbol(span, "variable", span.value)
        found = self.session.variable_type(type_, self.module, symbol)
        binding = usual or Binding(found if isinstance(found, str) else VARIANT)
        self.declare(span, symbol, binding)
        use = bound.Use(span, local, sure=True)
        return bound.Introduce(span, use, binding, bool(type_)) if isinstance(found, str) else found

    # Loops and branches

    def _for(self, header: tree.ForHeader) -> None:
        if isinstance(header, tree.For):
            header.start = self.expression(header.start)
            if header.declares:
                self.session.check_name(header.name)
                symbol = self.symbol(header.name, "variable", f"Var {header.name.value}")
                local = self.declare(header.name, symbol, PLAIN)
                header.counter = bound.Use(header.name, local, sure=True)
            else:
                header.counter = self.target(header.name, creates=True)
            header.limit = self.expression(header.limit)
            header.step = header.step and self.expression(header.step)
        elif isinstance(header, tree.ForEach):
            header.collection = self.expression(header.collection)
            header.counter = self._introduce(header.counter, header.type, None)
        counter = (
            header.counter.use if isinstance(header.counter, bound.Introduce) else header.counter
        )
        if isinstance(counter, bound.Use):
            self._conditions.stored(counter.local, None)
        self._exits.append("For")
        self._for_marks.append(self.mark())

    def _next(self, statement: tree.Next) -> None:
        self._exits.pop()
        self.forget(self._for_marks.pop())
        counter = statement.header.counter
        counter = counter.use if isinstance(counter, bound.Introduce) else counter
        if isinstance(counter, bound.Use):
            self.refer_local(counter.local, statement.name)

    def _loop(self, loop: tree.Loop) -> None:
        if loop.top is not None:
            loop.top.value = self._conditions.tested(self.expression(loop.top.value))
        self._exits.append(loop.kind)
        self._block(loop.body)
        self._exits.pop()
        if loop.bottom is not None:
            loop.bottom.value = self._conditions.tested(self.expression(loop.bottom.value))

    def _select(self, select: tree.Select) -> None:
        select.selector = self.expression(select.selector)
        self._exits.append("Select")
        for case in select.cases:
            for test in case.tests:
                test.value = self.expression(test.value)
                test.upper = test.upper and self.expression(test.upper)
            self._block(case.body)
        self._block(select.otherwise)
        self._exits.pop()

    def _leave(self, statement: tree.Leave) -> None:
        kind, span = statement.kind, statement.span
        if kind in ("Sub", "Function", "Property"):
            own = self._own.syntax.kind
            wanted = own if own in ("Sub", "Function") else "Property"
            if kind != wanted:
                fix = Fix(f"Write `Exit {wanted}`", span, f"Exit {wanted}", safe=True)
                self.session.error("misplaced-statement", f"This is not in a {kind}", span, fix)
            return
        loops = [each for each in self._exits if each != "Select"]
        if kind not in self._exits and (kind or not loops):
            message = f"This is not in a {f'`{kind}`' if kind else 'loop'}"
            text = f"{'Continue' if statement.again else 'Exit'} {loops[-1]}" if loops else ""
            advice = Fix(f"Write `{text}`", span, text) if text else Fix("To leave, write `Return`")
            self.session.error("misplaced-statement", message, span, advice)

    def _with(self, statement: tree.With) -> None:
        prefix = self._prefix(statement.receiver)
        if prefix is None:
            statement.receiver = self.expression(statement.receiver)
        self.receivers.append(prefix)
        with self._region("With"):
            self._block(statement.body)
        self.receivers.pop()

    def _prefix(self, receiver: Expr) -> str | None:
        """Return the name, if it is `UO`, a module or an Enum. It is left in the tree as it is."""
        path = self.path(receiver.span) if isinstance(receiver, tree.Name) else None
        if path is None:
            return None
        folded = path.text.lower()
        local = self.locals.get(folded)
        found = self.model.modules.get(folded) or visible(self.model.types, folded, self.module)
        if (local and local.bindings) or (found is None and folded != "uo"):
            return None
        if found is not None:
            if isinstance(found, Record):
                return None
            self.session.check_access(found, self.module, path.span)
            self.session.refer_path(path.span, found)
        return path.text

    # Errors and jumps

    def _transfer(self, statement: Statement) -> None:
        match statement:
            case tree.Try():
                self._try(statement)
            case tree.Using():
                statement.resource = self.expression(statement.resource)
                with self._region("Using"):
                    self._block(statement.body)
            case tree.Throw() if statement.message is not None:
                statement.message = self.expression(statement.message)
            case tree.Throw() if not self._within("Catch"):
                message = "`Throw` with no message can stand only inside a `Catch`"
                self.session.error("misplaced-statement", message, statement.span, "Add a message")
            case tree.Label():
                self._label(statement.name)
            case tree.GoTo():
                self._jumped = True
                self._jumps.append((statement.name, self._regions, False))
            case tree.Jump():
                if statement.unless is not None:
                    statement.unless = self._conditions.tested(self.expression(statement.unless))
                self._jumped = True
            case tree.OnError():
                self._jumped = self._own.resumes = True
                if statement.label is not None:
                    self._jumps.append((statement.label, self._regions, True))
            case tree.Resume():
                self._own.resumes = True

    def _try(self, statement: tree.Try) -> None:
        with self._region("Try"):
            self._block(statement.body)
        if (catch := statement.catch) is not None:
            mark = self.mark()
            self.orderly = not self._own.syntax.irregular
            catch.variable = catch.variable and self._introduce(
                catch.variable, None, Binding("string")
            )
            with self._region("Catch"):
                self._block(catch.body)
            self.forget(mark)
        if statement.cleanup is not None:
            with self._region("Finally"):
                self._block(statement.cleanup)

    def _label(self, name: Token) -> None:
        label = _Label(self.symbol(name, "label", f"{name.value}:"), self._regions)
        if self._labels.setdefault(name.value.lower(), label) is label:
            self.session.declare(label.symbol)
            self._own.labels[name.value.lower()] = len(self._regions)
        else:
            message = f"The label `{name.value}` stands twice in this procedure"
            self.session.error("duplicate-name", message, name, "Rename one")

    def _check_jumps(self) -> None:
        session = self.session
        for name, regions, on_error in self._jumps:
            label = self._labels.get(name.value.lower())
            if label is None:
                fix = session.respell(
                    name, lambda: (each.symbol.name for each in self._labels.values())
                )
                message = f"This procedure has no label `{name.value}`"
                session.error("unknown-label", message, name, fix or f"Add a line `{name.value}:`")
                continue
            session.refer(name, label.symbol)
            for depth, region in enumerate(label.regions):
                # An error has left every Try and Using by the time that `On Error` sees it.
                if regions[depth : depth + 1] != (region,) or (on_error and region.kind != "With"):
                    message = f"This would jump into a `{region.kind}` block"
                    session.error("bad-jump", message, name, "Put the label before the block")
                    break

    # Events

    def _event(self, name: Token) -> tuple[events.Event, Event | None] | None:
        session, path = self.session, self.path(name)
        if path is None:
            return None
        folded = path.text.lower()
        if found := visible(self.model.events, folded, self.module):
            session.check_access(found, self.module, name)
            session.refer_path(name, found)
            return found.info, found
        if folded in events.GAME_EVENTS:
            return events.GAME_EVENTS[folded], None
        known = (self.model.events.values(), events.GAME_EVENTS.values())
        fix = session.respell(name, lambda: (each.name for some in known for each in some))
        session.error("unknown-name", f"There is no event `{path.text}`", name, fix)
        return None

    def _subscribe(self, statement: tree.Subscribe) -> Statement:
        found, written = self._event(statement.name), statement.handler
        handler = self.expression(written)
        if found is None:
            return statement
        event = found[0]
        known = handler.procedure if isinstance(handler, bound.Callback) else None
        if known is not None and not event.accepts(known):
            message = f"`{known.name}` cannot handle `{event.name}`"
            fix = f"Its header must be like `{event.handler_header}`"
            self.session.error("bad-event", message, written.span, fix)
        elif known in self.model.callbacks:
            self.model.handlers.setdefault(event, {})[self.model.callbacks[known]] = None
        return bound.Subscription(statement.span, event, handler, statement.adds)

    def _raise(self, statement: tree.RaiseEvent) -> Statement:
        session, name, found = self.session, statement.name, self._event(statement.name)
        values = [self.expression(argument.value) for argument in statement.arguments]
        if found is None:
            return statement
        event, declared = found
        if declared is None or declared.module != self.module:
            message = f"Only the code that declares `{event.name}` may raise it"
            session.error("bad-event", message, name, "Call a Sub there" if declared else None)
        elif len(values) != len(event.parameters) or any(a.name for a in statement.arguments):
            message = f"`{event.name}` takes each of its arguments, by position"
            session.error("bad-event", message, name, f"It is `{declared.symbol.signature}`")
        by_ref = frozenset(
            k for k, each in enumerate(event.parameters[: len(values)]) if each.by_ref
        )
        for position in by_ref:
            self.stores.store(self.procedure, values[position], lent=True)
        return bound.Raise(statement.span, event, values, by_ref)
