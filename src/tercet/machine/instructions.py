"""A function as a row of instructions over numbered slots. All three tiers use these numbers.

A slot holds a reference only while its variable is live. So no garbage lingers, a string that is
appended to has one holder, and a store never has to release anything. An instruction empties the
slots that it is the last to read, and a `Drop` empties those that die in any other way.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import Any

from tercet.errors import Frame
from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Op, Operand, Variable
from tercet.passes.liveness import Live, find_live, in_order, last_uses, read_before_stored
from tercet.passes.simplify import MAX_OPS
from tercet.runtime.code import Routine
from tercet.runtime.errors import Fault, Unwind
from tercet.runtime.fast import Case
from tercet.runtime.kinds import ANY, BOOL, NONE, NUMBER, UNSET, Kind, within
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING

NOWHERE = -1


class Drop(Op):
    """Empty the slot of `args[0]`, which nothing will read again."""

    __slots__ = ()


class Instruction:
    __slots__ = ("args", "consumed", "handler", "index", "op", "successors", "target")

    def __init__(self, op: Op, index: int, consumed: Sequence[Any], handler: Any) -> None:
        self.op = op
        self.index = index
        self.args: Sequence[int] = ()
        """Slots. The constants of its body are numbered after those."""
        self.consumed: Sequence[int] = consumed
        """The positions in `args` of the slots that it empties, if it succeeds."""
        self.target = NOWHERE
        """A call has none if its result is not needed."""
        self.successors: Sequence[Any] = ()
        """Indexes. Until all is laid out, a block may stand for the index of its start."""
        self.handler: int = handler
        """The index of the `Catch` to which a `Fault` leads."""

    @property
    def primitive(self) -> AnyPrimitive:
        """What it calls in Python, if it is an `Apply` or a `CallValue`."""
        op = self.op
        assert isinstance(op, ops.Apply | ops.CallValue)
        return op.primitive if isinstance(op, ops.Apply) else op.adapter

    @property
    def watched(self) -> bool:
        """Whether the task's deadline is looked at after Python has done its work."""
        return not (isinstance(self.op, ops.Apply) and self.op.unbroken)

    def untried_case(self, values: Sequence[Any], tried: Sequence[Case]) -> Case | None:
        """Choose the next fast path for its inline cache, now that `values` have missed."""
        cases = self.primitive.cases(len(values)) if isinstance(self.op, ops.Apply) else ()
        return next((case for case in cases if case not in tried and case.fits(values)), None)


def declared_result(primitive: AnyPrimitive, count: int) -> Kind:
    return primitive.result(*(ANY,) * count)


class Body:
    """The instructions of one prepared function. The first is the charge for entering it."""

    def __init__(self, routine: Routine, function: Function, share: Callable[[Any], Any]) -> None:
        """`share` gives the one object that stands for all equal constants of the program."""
        self.routine = routine
        self.function = function
        self.live = find_live(function)
        """`None` if the function is too large to optimise."""
        self.entrances: dict[Op, int] | None = None
        """Where the optimiser keeps the places at which its code could take over."""
        self.instructions: list[Instruction] = []
        self.position: dict[Op, int] = {}
        """Where a loop takes over, to run each op of the function."""
        self.constants: list[Any] = []
        self.slots: dict[Variable, int] = {}
        self.size = 0
        """How many slots a frame has. The parameters come first, and the last is spare."""
        self.kept: dict[int, frozenset[int]] = {}
        """For each `Catch`, the slots that stay filled on the way there."""
        self.sweeps: set[int] = set()
        """Each `Return` at which other slots than that of the result may be filled."""
        _Linearizer(self, share).run()
        if function.count_ops() > MAX_OPS:
            self.live, self.position, self.slots = None, {}, {}

    def instruction_of(self, op: Op) -> Instruction:
        index = self.position[op]
        while self.instructions[index].op is not op:
            index += 1
        return self.instructions[index]

    def fuses(self, instruction: Instruction) -> bool:
        """Whether the next instruction is a branch that is alone in reading this one's result."""
        following = self.instructions[instruction.index + 1]
        return (
            isinstance(following.op, ops.Branch)
            and following.args[0] == instruction.target
            and bool(following.consumed)
            and following.op.kind & BOOL != 0
        )

    def blame(self, error: BaseException, index: int) -> int:
        """Add this frame to an error that has reached the instruction at `index`.

        Return the index of the `Catch` that takes it or else `NOWHERE`.
        """
        instruction = self.instructions[index]
        op = instruction.op
        if isinstance(error, Unwind) and not self.routine.hidden and type(op) is not ops.Reraise:
            error.frames.append(Frame(self.routine.name, op.span))
        return instruction.handler if isinstance(error, Fault) else NOWHERE


class _Linearizer:
    def __init__(self, body: Body, share: Callable[[Any], Any]) -> None:
        self.body = body
        self.share = share
        self.function = function = body.function
        self.everywhere: set[Variable] = set()
        """Without liveness, all that any block passes on counts as live throughout."""
        if body.live is None:
            self.everywhere.update(*map(read_before_stored, function.blocks))
        self.live: Live = body.live or [self.everywhere] * len(function.blocks)
        self.scalars = _scalars(function, self.live[0])
        self.starts: dict[Block, int] = {}
        self.spans: dict[Variable, list[int]] = {v: [0, 0] for v in function.parameters}
        """The first and last index at which each variable needs its slot."""
        self.discarding: set[Op] = set()
        self.handler: Block | None = None
        self.rows: dict[tuple[int, ...], tuple[int, ...]] = {}
        """Equal rows of numbers are shared, as they are most of a long function's memory."""

    def run(self) -> None:
        blocks, instructions = self.function.blocks, self.body.instructions
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            self._block(block, following)
        for variable in self.everywhere:
            self.spans[variable] = [0, len(instructions)]
        self._allocate_slots()
        self.spans.clear()
        for instruction in instructions:
            if targets := instruction.successors:
                instruction.successors = tuple([self.starts.get(to, to) for to in targets])
        self._number_operands()

    def _op(self, op: Op, dead: list[Variable], kept: set[Variable]) -> None:
        target = op.target
        if target is None:
            self._emit(op, dead)
            return
        if target in kept and target not in op.args and not isinstance(op, ops.Catch):
            self._drop([target], op)
        self._emit(op, [v for v in dead if v is not target] + [target] * (target in op.args))
        if target in dead and isinstance(op, ops.Call | ops.CallValue):
            self.discarding.add(op)
        elif target in dead and not _gives_no_reference(op):
            self._drop([target], op)

    def _emit(self, op: Op, dead: Iterable[Operand] = ()) -> Instruction:
        instructions, spans = self.body.instructions, self.spans
        index = len(instructions)
        consumed: tuple[int, ...] = ()
        if dead:
            # Of an argument that is given twice, the last is the one to empty.
            last = {arg: at for at, arg in enumerate(op.args)}
            consumed = tuple([last[arg] for arg in dead])
        instruction = Instruction(op, index, self.rows.setdefault(consumed, consumed), self.handler)
        instructions.append(instruction)
        for operand in (*op.args, op.target):
            if isinstance(operand, Variable):
                spans.setdefault(operand, [index, index])[1] = index
        return instruction

    def _drop(self, variables: Iterable[Variable], near: Op) -> None:
        for variable in variables:
            if variable not in self.scalars:
                self._emit(Drop(None, (variable,), near.span), (variable,))

    def _hold(self, variables: set[Variable]) -> None:
        if variables is not self.everywhere:
            index = len(self.body.instructions)
            for variable in variables:
                self.spans.setdefault(variable, [index, index])[1] = index

    def _block(self, block: Block, following: Block | None) -> None:
        body, live = self.body, self.live
        self.starts[block], self.handler = len(body.instructions), block.handler
        kept = live[block.handler.index] if block.handler else self.everywhere
        if kept:
            self._store_only_after_success(block, kept)
        leaving = [live[target.index] for target in block.exits] or [kept]
        self._hold(live[block.index])
        deaths = last_uses(block, live, kept)
        for op, dead in zip(block.ops[:-1], deaths, strict=False):
            body.position[op] = len(body.instructions)
            self._op(op, dead, kept)
            if op is self.function.blocks[0].ops[0]:
                self._prologue(op)
        for variables in leaving:
            self._hold(variables)
        self._terminator(block, leaving, following)

    def _store_only_after_success(self, block: Block, kept: set[Variable]) -> None:
        """An op that fails must leave the old value of its target, if a handler reads that."""
        variables = self.function.variables
        split: list[Op] = []
        for op in block.ops:
            if op.can_fail and op.target in kept and not isinstance(op, ops.Append):
                variables.append(Variable(len(variables), ""))
                split.append(op.with_operands(variables[-1], op.args))
                op = ops.Move(op.target, variables[-1:], op.span)
            split.append(op)
        block.ops = split

    def _prologue(self, charge: Op) -> None:
        parameters, live = self.function.parameters, self.live[0]
        self._drop([v for v in parameters if v not in live], charge)
        for variable in in_order(live.difference(parameters)):
            self._emit(ops.Move(variable, (Constant(MISSING),), charge.span))

    def _terminator(
        self, block: Block, leaving: list[set[Variable]], following: Block | None
    ) -> None:
        body, op = self.body, block.terminator
        body.position[op] = len(body.instructions)
        read = [arg for arg in op.args if isinstance(arg, Variable)]
        if not op.successors:
            instruction = self._emit(op, read)
            if (leaving[0] is self.everywhere and leaving[0]) or leaving[0].difference(
                read, self.scalars
            ):
                body.sweeps.add(instruction.index)
            return
        dead = [v for v in read if not any(v in variables for variables in leaving)]
        dropped = []
        for successor in op.successors:
            needed = self.live[successor.index]
            others = [variables - needed for variables in leaving if variables is not needed]
            dropped.append(in_order(set(dead).union(*others) - self.scalars))
        if isinstance(op, ops.Jump):
            self._drop(dropped[0], op)
            if op.successors[0] is not following or isinstance(following.ops[0], ops.Charge):
                self._emit(op).successors = op.successors
            return
        # A branch empties nothing itself, but `consumed` tells that its operand dies there.
        targets: list[Any] = list(op.successors)
        self._emit(op, dead).successors = targets
        for at, variables in enumerate(dropped):
            if variables:
                successor, targets[at] = targets[at], len(body.instructions)
                self._drop(variables, op)
                self._emit(ops.Jump((), (successor,), op.span)).successors = (successor,)

    def _allocate_slots(self) -> None:
        """Give variables whose spans do not overlap the same slot, by linear scan."""
        body, spans, parameters = self.body, self.spans, self.function.parameters
        body.slots = slots = {variable: slot for slot, variable in enumerate(parameters)}
        busy = sorted((spans[variable][1], slot) for variable, slot in slots.items())
        size = len(parameters)
        for variable in sorted(spans, key=lambda v: (spans[v][0], v.index)):
            if variable not in slots:
                first, last = spans[variable]
                if busy and busy[0][0] < first:
                    slots[variable] = heappop(busy)[1]
                else:
                    slots[variable], size = size, size + 1
                heappush(busy, (last, slots[variable]))
        body.size = size + 1

    def _number_operands(self) -> None:
        body, slots, starts = self.body, self.body.slots, self.starts
        numbers: dict[object, int] = {}

        def constant(value: Any) -> int:
            value = self.share(value)
            key = repr(value) if type(value) in (int, float) else id(value)
            if key not in numbers:
                numbers[key] = body.size + len(body.constants)
                body.constants.append(value)
            return numbers[key]

        for instruction in body.instructions:
            op, handler = instruction.op, instruction.handler
            args = tuple(
                [slots[a] if isinstance(a, Variable) else constant(a.value) for a in op.args]
            )
            instruction.args = self.rows.setdefault(args, args)
            if op.target is not None and op not in self.discarding:
                instruction.target = slots[op.target]
            instruction.handler = starts.get(handler, NOWHERE)  # type: ignore[call-overload]
        kept: dict[int, frozenset[int]] = {}
        for handler_block in {block.handler for block in self.function.blocks if block.handler}:
            needed = self.live[handler_block.index]
            if id(needed) not in kept:
                kept[id(needed)] = frozenset(slots[variable] for variable in needed)
            body.kept[starts[handler_block]] = kept[id(needed)]


def _scalars(function: Function, unset: set[Variable]) -> set[Variable]:
    """Return variables that only ever hold numbers and conditions, and so need no dropping."""
    kinds = function.kinds
    if kinds is None:
        kinds = dict.fromkeys(unset, UNSET) | dict.fromkeys(function.parameters, ANY)
        for op in (op for block in function.blocks for op in block.ops if op.target):
            gives = declared_result(op.primitive, len(op.args)) if type(op) is ops.Apply else ANY
            kinds[op.target] = kinds.get(op.target, 0) | gives  # type: ignore[index, arg-type]
    return {variable for variable, kind in kinds.items() if within(kind, NUMBER | BOOL)}


def _gives_no_reference(op: Op) -> bool:
    return isinstance(op, ops.Apply) and within(
        declared_result(op.primitive, len(op.args)), NUMBER | BOOL | NONE
    )
