"""Writes a function's ops in order, as a front end walks its tree."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Op, Operand, Variable
from tercet.ir.statements import Statement
from tercet.runtime import basics
from tercet.runtime.host import HostFunction
from tercet.runtime.kinds import ANY, STR, TRUE, UNSET, Kind, within
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING
from tercet.source.size import BLOCK, FAST_PATH, OP, PRIMITIVE
from tercet.source.text import Span

_OPEN = 1 << 40
_LARGE_PROGRAM = 200_000
"""In one of this size, `x += 1` gets no way to append in place, which would triple its cost."""


class Builder:
    """Each op is located at `span`, which the front end keeps up to date.

    Blocks should be placed in the order of the source. Code after a terminator may be written as
    usual: it goes into a block that nothing reaches.
    """

    def __init__(self, function: Function) -> None:
        self.function = function
        self.span = function.span
        self._handler: Block | None = None
        self._block: Block | None = None
        self._unbroken = False
        self._statements = function.statements
        self.place(Block())

    # For a debugger

    def statement(self, span: Span) -> None:
        """Tell that the next op begins a statement, or a loop's next turn. It moves no `span`."""
        if (statements := self._statements) is not None:
            statements.pending = Statement(self.function, len(statements.all), span)
            statements.all.append(statements.pending)

    def open_scope(self) -> int:
        return len(self.function.variables)

    def close_scope(self, opened: int) -> None:
        """Hide from later statements the variables that were made since `open_scope`."""
        if (statements := self._statements) is not None:
            for variable in self.function.variables[opened:]:
                if (seen := statements.scopes.get(variable)) and seen.stop == _OPEN:
                    statements.scopes[variable] = range(seen.start, len(statements.all))

    def scoped_variable(self, name: str) -> Variable:
        """Make one that only the statements after this one can name."""
        variable = self.variable(name)
        if (statements := self._statements) is not None:
            statements.scopes[variable] = range(len(statements.all), _OPEN)
        return variable

    # Variables

    def variable(self, name: str = "") -> Variable:
        variables = self.function.variables
        variables.append(Variable(len(variables), name))
        return variables[-1]

    def parameter(self, name: str, *, place: bool = False) -> Variable:
        variable = self.variable(name)
        self.function.parameters.append(variable)
        self.function.places.append(place)
        return variable

    def move(self, target: Variable, source: Operand) -> None:
        self._emit(ops.Move(target, (source,), self.span))

    def copy(self, source: Operand) -> Operand:
        """Keep the present value of `source`, for when it may be stored to before it is used."""
        if isinstance(source, Constant):
            return source
        return self._give(ops.Move(self.variable(), (source,), self.span))

    def load_global(self, index: int) -> Variable:
        return self._give(ops.LoadGlobal(self.variable(), index, (), self.span))

    def store_global(self, index: int, value: Operand) -> None:
        self._emit(ops.StoreGlobal(None, index, (value,), self.span))

    def global_cell(self, index: int) -> Variable:
        return self._give(ops.GlobalCell(self.variable(), index, (), self.span))

    def captured(self, index: int) -> Variable:
        """Read a capture. The function's first parameter must be its closure."""
        closure = self.function.parameters[0]
        return self._give(ops.LoadCaptured(self.variable(), index, (closure,), self.span))

    # Work

    def apply(self, primitive: AnyPrimitive, *args: Operand) -> Variable:
        op = ops.Apply(target := self.variable(), primitive, args, self.span)
        size = self.function.size
        size.left -= PRIMITIVE
        if primitive.temporary and primitive not in size.met:
            size.met.add(primitive)
            size.left -= FAST_PATH * primitive.count_fast_paths()
        op.unbroken = self._unbroken
        self._emit(op)
        return target

    def call(self, function: Function, args: Sequence[Operand]) -> Variable:
        return self._give(ops.Call(self.variable(), function, args, self.span))

    def closure(self, function: Function, captures: Sequence[Operand]) -> Variable:
        return self._give(ops.MakeClosure(self.variable(), function, captures, self.span))

    def call_value(
        self,
        callee: Operand,
        args: Sequence[Operand],
        shape: int,
        adapter: AnyPrimitive,
    ) -> Variable:
        target = self.variable()
        return self._give(ops.CallValue(target, (callee, *args), self.span, shape, adapter))

    def call_host(self, function: HostFunction, args: Sequence[Operand | None]) -> Variable:
        """Call the host with arguments that it `accepts`. `None` skips an optional one."""
        parameters = list(function.parameters)
        if function.rest is not None:
            parameters += [function.rest] * (len(args) - len(parameters))
        given = [*args, *[None] * (len(parameters) - len(args))]
        converted = [
            self.apply(parameter.convert, arg or Constant(MISSING))
            for parameter, arg in zip(parameters, given, strict=True)
        ]
        if function.weigh is not None and len(rest := converted[len(function.parameters) :]) > 1:
            self.apply(function.weigh, *rest)
        return self.apply(function.result, self.apply(function.invoke, *converted))

    def accumulate(
        self,
        add: AnyPrimitive,
        old: Operand,
        more: Operand,
        store: Callable[[Operand], None],
        as_text: AnyPrimitive | None = None,
    ) -> None:
        """Emit `store(add(old, more))`, where `old` was read from the place that `store` writes.

        A string grows in place, so building one by appending takes linear time. For that, the place
        is emptied first, so `store` must be free of other effects, and nothing may use `old` later.
        `as_text` is how `add` turns `more` into a string when `old` is one, if it does.
        """
        size = self.function.size
        counts = isinstance(more, Constant) and type(more.value) is not str
        if counts and size.limit - size.left > _LARGE_PROGRAM:
            store(self.apply(add, old, more))
            return
        text, plain, done = Block(), Block(), Block()
        self.test(old, STR, text, plain)
        self.place(text)
        tail = self.apply(as_text, more) if as_text else self.copy(more)
        if not within(as_text.result(ANY) if as_text else more.kind, STR):
            self.test(tail, STR, both := Block(), plain)
            self.place(both)
        self.apply(basics.reserve_text, old, tail)
        grown = self.variable()
        self.move(grown, old)
        with self.unbroken():
            store(Constant(""))
            self._emit(ops.Append(grown, (grown, tail), self.span))
            store(grown)
        self.jump(done)
        self.place(plain)
        store(self.apply(add, old, more))
        self.place(done)

    @contextmanager
    def unbroken(self) -> Iterator[None]:
        """Emit ops between which the task is never stopped."""
        self._unbroken = True
        yield
        self._unbroken = False

    # Control

    @property
    def open(self) -> bool:
        """Whether control can fall out of what was last written."""
        return self._block is not None

    def place(self, block: Block) -> None:
        """Go on in `block`, a new one. An open block falls into it."""
        self.jump(block)
        if self._statements is not None:
            self._statements.pending = None
        self.function.size.add(BLOCK, self.span)
        block.index = len(self.function.blocks)
        block.handler = self._handler
        self.function.blocks.append(block)
        self._block = block

    def jump(self, target: Block) -> None:
        if self._block is not None:
            self._end(ops.Jump((), (target,), self.span))

    def branch(self, condition: Operand, then: Block, otherwise: Block) -> None:
        """Branch on the result of a primitive that returns `BOOL`."""
        self.test(condition, TRUE, then, otherwise)

    def test(self, value: Operand, kind: Kind, then: Block, otherwise: Block) -> None:
        self._end(ops.Branch(value, kind, then, otherwise, self.span))

    def when_unset(self, variable: Variable, compute: Callable[[], Operand]) -> None:
        """Store what `compute` emits to `variable`, if that holds `MISSING`."""
        unset, done = Block(), Block()
        self.test(variable, UNSET, unset, done)
        self.place(unset)
        self.move(variable, compute())
        self.place(done)

    def dispatch(self, number: Operand, targets: Sequence[Block], first: int = 0) -> None:
        """Go to `targets[number - first]` by a binary search. `number` must be an int in range."""
        if len(targets) == 1:
            self.jump(targets[0])
            return
        half = len(targets) // 2
        low, high = Block(), Block()
        self.branch(self.apply(basics.int_less, number, Constant(first + half)), low, high)
        self.place(low)
        self.dispatch(number, targets[:half], first)
        self.place(high)
        self.dispatch(number, targets[half:], first + half)

    def leave(self, result: Operand) -> None:
        self._end(ops.Return((result,), (), self.span))

    # Errors

    @property
    def handler(self) -> Block | None:
        """Where a `Fault` in the ops written from now on leads; `None` is out of the function."""
        return self._handler

    @handler.setter
    def handler(self, handler: Block | None) -> None:
        if handler is not self._handler:
            self._handler = handler
            if self._block is not None:
                self.place(Block())

    def catch(self, handler: Block, *, passes_on: bool = False) -> Variable:
        """Place `handler`, which nothing may jump or fall into, and give the error it caught."""
        self.place(handler)
        return self._give(ops.Catch(self.variable(), self.span, passes_on=passes_on))

    def reraise(self, error: Operand) -> None:
        self._end(ops.Reraise((error,), (), self.span))

    def fail(self, message: str, hint: str = "") -> None:
        self.leave(self.apply(basics.fail, Constant(message), Constant(hint)))

    def require_set(self, value: Operand, message: str, hint: str = "") -> Variable:
        return self.apply(basics.require_set, value, Constant(message), Constant(hint))

    def _emit(self, op: Op) -> None:
        if self._block is None:
            self.place(Block())
            assert self._block is not None
        self.function.size.add(OP + 2 * len(op.args) // 3, op.span)
        if self._statements is not None:
            op.span = self._statements.locate(op.span)
        self._block.ops.append(op)

    def _give(self, op: Op) -> Variable:
        self._emit(op)
        assert op.target is not None
        return op.target

    def _end(self, terminator: ops.Terminator) -> None:
        self._emit(terminator)
        self._block = None
