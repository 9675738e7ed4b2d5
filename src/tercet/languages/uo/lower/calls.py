"""Lowers calls. `ByRef` is copy-in and copy-out, which the caller does, on an error too.

The callee is handed a `Cell` only for a parameter that it can change. For the others the caller
stores back the value that it passed, and only where a script could tell.
"""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import NamedTuple

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.uo.library import METHODS
from tercet.languages.uo.lower import appending
from tercet.languages.uo.lower.expressions import ExpressionLowerer
from tercet.languages.uo.lower.places import MemberPlace, Place
from tercet.languages.uo.lower.support import callback_or, pack_one
from tercet.languages.uo.lower.variables import OMITTED, UNIT
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import Parameter, Procedure
from tercet.languages.uo.resolve.stores import PLACES, by_ref
from tercet.languages.uo.syntax.tree import Expr
from tercet.languages.uo.values import calls, events, operators, tasks
from tercet.languages.uo.values.arguments import Mismatch, match
from tercet.languages.uo.values.program import GENERATOR, Shape
from tercet.runtime import basics
from tercet.runtime.kinds import NEVER, NONE, OBJECT, STR, UNSET

_MAX_HANDED_OVER = 8


class _Argument(NamedTuple):
    value: Operand
    place: Place | None


class _CopyBack(NamedTuple):
    place: Place
    source: Operand
    in_cell: bool
    whole: Operand | None = None
    """The argument, if the callee may be given only the head of it."""
    head: Operand = UNIT


class CallLowerer(ExpressionLowerer):
    def call(self, expression: Expr) -> Operand:
        b = self.b
        match expression:
            case bound.ScriptCall():
                return self._script_call(expression, self.me)
            case bound.LibraryCall():
                values = [self.value(each) for each in expression.arguments]
                args = [values[position] for position in expression.order]
                b.span = expression.span
                if expression.random:
                    args.insert(0, b.load_global(self.unit.module.global_index(GENERATOR)))
                return b.apply(expression.primitive, *args)
            case bound.DynamicCall():
                return self._dynamic_call(expression)
            case bound.HostCall():
                return self._host_call(expression)
        assert isinstance(expression, bound.Construct)
        b.span = expression.span
        instance = b.apply(self.unit.types.allocator(expression.record.name))
        if expression.call is not None:
            self._script_call(expression.call, instance)
        return instance

    def _host_call(self, call: bound.HostCall) -> Operand:
        values = [self.value(each) for each in call.arguments]
        self.b.span = call.span
        self.calls += 1
        if call.types is None:
            args = [None if position is None else values[position] for position in call.order]
            return self.b.call_host(call.function, args)
        *types, result_type = call.types
        typed = zip(call.order, types, strict=True)
        args = [self.convert(values[position or 0], type_) for position, type_ in typed]
        result = self.b.call_host(call.function, args)
        return self.convert(result, result_type) if result_type else UNIT

    def _arguments(self, written: Sequence[Expr], lent: Container[int]) -> list[_Argument]:
        arguments = []
        for position, expression in enumerate(written):
            if position in lent and isinstance(expression, PLACES):
                place = self.place(expression)
                arguments.append(_Argument(place.read(), place))
            else:
                arguments.append(_Argument(self.value(expression), None))
        return arguments

    def _script_call(self, call: bound.ScriptCall, receiver: Operand) -> Operand:
        lent = {position for position, _ in by_ref(call.procedure, call.shape)}
        arguments = self._arguments(call.arguments, lent)
        self.b.span = call.span
        return self._invoke(call.procedure, receiver, arguments, call.shape)

    def _invoke(
        self, callee: Procedure, receiver: Operand, arguments: list[_Argument], shape: Shape
    ) -> Operand:
        b, order = self.b, match(callee.info.parameters, shape)
        assert not isinstance(order, Mismatch)
        args = [receiver] if callee.owner else []
        copies = []
        cells = 0
        for position, parameter in zip(order, callee.parameters, strict=False):
            value, place = (OMITTED, None) if position is None else arguments[position]
            whole = value if place and self._takes_head(callee, parameter, place) else None
            if parameter.place:
                value, cells = self.filled_cell(cells, value), cells + 1
            if place is not None and parameter.info.by_ref:
                copies.append(_CopyBack(place, value, parameter.place, whole))
            args.append(value)
        if len(order) < len(callee.parameters):
            rest = [] if shape.names else [each.value for each in arguments[len(order) :]]
            args.append(b.apply(pack_one if len(rest) == 1 else basics.new_list, *rest))
        if callee.info.is_async:
            emit = partial(b.apply, tasks.start_task, Constant(callee.info), *args)
        else:
            self._hand_over(copies, args)
            with b.unbroken():
                copies = [*map(self._give_head, copies)]
            emit = partial(b.call, self.unit.functions[callee], args)
        return self._copying_back(emit, copies)

    def _hand_over(self, copies: list[_CopyBack], args: list[Operand]) -> None:
        """Empty a local whose String or Array has gone into a cell, so that it can grow there."""
        if len(copies) > _MAX_HANDED_OVER:
            return
        names = [copy.place.span.text.lower() for copy in copies]
        # Copying back to a field of a Structure reads the variable that holds the Structure.
        objects = NEVER if any(type(copy.place) is MemberPlace for copy in copies) else OBJECT
        for (place, _, in_cell, *_), name in zip(copies, names, strict=True):
            grows = STR | objects if place.untyped else STR if place.holds_text else NEVER
            alone = in_cell and names.count(name) == 1 and place.private and grows
            if alone and (value := place.read()) not in args:
                emptied, done = Block(), Block()
                self.b.test(value, grows, emptied, done)
                self.b.place(emptied)
                place.write(Constant(""), quiet=True)
                self.b.place(done)

    def _takes_head(self, callee: Procedure, parameter: Parameter, place: Place) -> bool:
        if not parameter.place or place.private or not place.holds_text or callee.info.is_async:
            return False
        found = self.unit.appended_to
        if callee not in found:
            found[callee] = appending.only_appended_to(callee)
        return parameter.local in found[callee]

    def _give_head(self, copy: _CopyBack) -> _CopyBack:
        if copy.whole is None:
            return copy
        b, long, done = self.b, Block(), Block()
        head = b.apply(appending.head, copy.whole)
        b.test(head, NONE, done, long)
        b.place(long)
        b.apply(basics.write_cell, copy.source, head)
        b.place(done)
        return copy._replace(head=head)

    def _copying_back(
        self, emit: Callable[[], Operand], copies: list[_CopyBack], *, blanks: bool = False
    ) -> Operand:
        """With `blanks`, a cell may come back empty, to say that it was not passed `ByRef`."""
        b, span = self.b, self.b.span
        self.calls += 1
        if not any(each.in_cell or each.place.disturbed() for each in copies):
            return emit()
        outer = b.handler
        if outer is None and all(each.place.private for each in copies):
            result = emit()
            self._copy_back(copies, blanks)
        else:
            failed, done = Block(), Block()
            b.handler = failed
            result = emit()
            b.handler = outer
            self._copy_back(copies, blanks)
            b.jump(done)
            error = b.catch(failed, passes_on=True)
            self._copy_back(copies, blanks)
            b.reraise(error)
            b.place(done)
        b.span = span
        return result

    def _copy_back(self, copies: list[_CopyBack], blanks: bool) -> None:
        b = self.b
        values = [b.apply(basics.read_cell, c.source) if c.in_cell else c.source for c in copies]
        for copy, value in zip(copies, values, strict=True):
            if blanks:
                filled, done = Block(), Block()
                b.test(value, UNSET, done, filled)
                b.place(filled)
                copy.place.write(value, quiet=True)
                b.place(done)
            elif copy.whole is not None:
                self._append_back(copy, copy.whole, value)
            elif copy.in_cell or copy.place.disturbed():
                copy.place.write(value, quiet=True)

    def _append_back(self, copy: _CopyBack, whole: Operand, value: Operand) -> None:
        b, store = self.b, partial(copy.place.write, quiet=True)
        all_of_it, part, done = Block(), Block(), Block()
        b.test(copy.head, NONE, all_of_it, part)
        b.place(part)
        b.accumulate(operators.add, whole, b.apply(appending.after_head, value), store)
        b.jump(done)
        b.place(all_of_it)
        store(value)
        b.place(done)

    def _in_cells(
        self, arguments: list[_Argument], positions: Container[int]
    ) -> tuple[list[Operand], list[_CopyBack]]:
        args, copies, cells = [], [], 0
        for position, (value, place) in enumerate(arguments):
            if position in positions:
                value, cells = self.filled_cell(cells, value), cells + 1
                if place is not None:
                    copies.append(_CopyBack(place, value, in_cell=True))
            args.append(value)
        return args, copies

    def _dynamic_call(self, call: bound.DynamicCall) -> Operand:
        b, method, shape, members = self.b, call.method, call.shape, self.unit.members
        if call.otherwise is None:
            receiver = self.value(call.receiver)
        elif not self.unit.model.addressed:
            direct = bound.ScriptCall(call.span, call.otherwise, call.arguments, shape)
            return self._script_call(direct, UNIT)
        else:
            assert isinstance(call.receiver, bound.Use)
            variable = self.variable(call.receiver.local)
            receiver = b.apply(callback_or, variable, Constant(call.otherwise.info))
        b.span = call.span
        targets = self.reachable(call.targets)
        if method:
            check, target = members.checker(method, shape, self.inside), [receiver]
            generic = members.method(method, shape, self.inside)
        else:
            check, generic, target = calls.check_call, calls.call, [receiver, Constant(shape)]
        if call.checked:
            self.choose(receiver, targets, lambda _: UNIT, partial(b.apply, check, *target))
        arguments = self._arguments(call.arguments, call.by_ref)
        b.span = call.span
        # Made once here, the cells need no making in each branch.
        for number in range(max((sum(p.place for p in t.parameters) for t in targets), default=0)):
            self.cell(number)

        def by_name() -> Operand:
            lent = {position for position in _cells_for(call) if arguments[position].place}
            args, copies = self._in_cells(arguments, lent)
            return self._copying_back(
                partial(b.apply, generic, *target, *args), copies, blanks=True
            )

        return self.choose(
            receiver, targets, lambda each: self._invoke(each, receiver, arguments, shape), by_name
        )

    def raise_event(self, statement: bound.Raise) -> None:
        arguments = self._arguments(statement.arguments, statement.by_ref)
        self.b.span = statement.span
        args, copies = self._in_cells(arguments, statement.by_ref)
        self._copying_back(partial(self._call_handlers, statement, args), copies)

    def _call_handlers(self, statement: bound.Raise, args: list[Operand]) -> Operand:
        """The argument for each `ByRef` parameter is a `Cell`, which the handlers share."""
        b, event, shape = self.b, statement.event, Shape(len(args))
        outer, failed, top, more, done = b.handler, Block(), Block(), Block(), Block()
        handlers, position = b.apply(events.begin_raise, Constant(event)), b.variable()
        b.handler = failed
        b.move(position, Constant(0))
        b.place(top)
        handler = b.apply(events.handler_at, handlers, position)
        b.test(handler, NONE, done, more)
        b.place(more)
        plain = [_Argument(arg, None) for arg in args]
        self.choose(
            handler,
            [] if statement.by_ref else self.reachable(self.unit.model.handlers.get(event, ())),
            lambda each: self._invoke(each, handler, plain, shape),
            partial(b.apply, calls.call, handler, Constant(shape), *args),
        )
        b.move(position, b.apply(basics.int_next, position))
        b.jump(top)
        b.handler = outer
        error = b.catch(failed, passes_on=True)
        b.apply(events.end_raise)
        b.reraise(error)
        b.place(done)
        return b.apply(events.end_raise)


def _cells_for(call: bound.DynamicCall) -> frozenset[int]:
    """Return which arguments need a cell when the run-time finds the target."""
    if not call.exhaustive:
        return call.by_ref
    # Each target has been tested for, so only an object from before a reload can lead to one. That
    # is not worth the fast paths of a built-in method, which take no cells.
    if any(call.method.lower() in methods for methods in METHODS.values()):
        return frozenset()
    lent = (pair for target in call.targets for pair in by_ref(target, call.shape))
    return frozenset(position for position, parameter in lent if parameter.place)
