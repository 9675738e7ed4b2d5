"""A function as a row of instructions over numbered slots. All three tiers use these numbers.

A slot holds a reference only while its variable is live. So no garbage lingers, a string that is
appended to has one holder, and a store never has to release anything. An instruction empties the
slots that it is the last to read, and a `Drop` empties those that die in any other way.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappush, heapreplace
from typing import Any

from tercet.errors import Frame
from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Op, Operand, Variable
from tercet.passes.liveness import (
    Live,
    find_live,
    in_order,
    last_uses,
    live_after,
    read_before_stored,
)
from tercet.passes.simplify import MAX_OPS
from tercet.runtime.code import Routine
from tercet.runtime.errors import Fault, Unwind
from tercet.runtime.fast import Case
from tercet.runtime.kinds import ANY, BOOL, NONE, NUMBER, STR, UNSET, Kind, within
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING

NOWHERE = -1
_NOT_SCALAR = ANY & ~(NUMBER | BOOL)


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
        if isinstance(op, ops.Apply):
            return op.primitive
        assert isinstance(op, ops.CallValue)
        return op.adapter

    @property
    def watched(self) -> bool:
        """Whether the task's deadline is looked at after Python has done its work."""
        return not (isinstance(self.op, ops.Apply) and self.op.unbroken)

    def untried_case(self, values: Sequence[Any], tried: Sequence[Case]) -> Case | None:
        """Choose the next fast path for its inline cache, now that `values` have missed."""
        if isinstance(self.op, ops.Apply):
            for case in self.op.primitive.cases(len(values)):
                if case not in tried and case.fits(values):
                    return case
        return None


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
        self.places: Any = None
        """Where saves keep the names of its places."""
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

    def catches(self, index: int) -> bool:
        """Whether a `Fault` at that instruction meets a handler that does more than clean up."""
        while (index := self.instructions[index].handler) != NOWHERE:
            op = self.instructions[index].op
            if isinstance(op, ops.Catch) and not op.passes_on:
                return True
        return False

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
        self.scalars = find_scalars(function, self.live[0])
        self.starts: dict[Block, int] = {}
        self.first = dict.fromkeys(in_order(self.live[0]), 0)
        """The index from which each variable needs its slot, in that order."""
        self.last: dict[Operand, int] = dict.fromkeys((*function.parameters, *self.first), 0)
        """The index up to which it does. The constants are here too, in order of first use."""
        self.discarding: set[Op] = set()
        self.handler: Block | None = None
        self.rows: dict[tuple[int, ...], tuple[int, ...]] = {}
        """Equal rows of numbers are shared, as they are most of a long function's memory."""

    def run(self) -> None:
        blocks, instructions = self.function.blocks, self.body.instructions
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            self._block(block, following)
        self.last.update(dict.fromkeys(self.everywhere, len(instructions)))
        self._allocate_slots()
        self._number_operands()

    def _op(self, op: Op, dead: list[Variable], kept: set[Variable]) -> None:
        target = op.target
        if type(op) is ops.Keep:
            self._emit(op)
            self._drop(dead, op)
            return
        if target is None:
            self._emit(op, dead)
            return
        unused = target in dead
        if target in op.args:
            dead = dead if unused else [*dead, target]
        elif unused:
            dead = dead[:-1]
        elif target in kept and type(op) is not ops.Catch:
            self._drop([target], op)
        self._emit(op, dead)
        if unused and isinstance(op, ops.Call | ops.CallValue):
            self.discarding.add(op)
        elif unused and not _gives_no_reference(op):
            self._drop([target], op)

    def _emit(self, op: Op, dead: Sequence[Operand] = ()) -> Instruction:
        instructions, last = self.body.instructions, self.last
        index = len(instructions)
        consumed: tuple[int, ...] = ()
        if dead and len(op.args) == 1:
            consumed = (0,)
        elif dead:
            # Of an argument that is given twice, the last is the one to empty.
            positions = {arg: at for at, arg in enumerate(op.args)}
            consumed = tuple(map(positions.__getitem__, dead))
            consumed = self.rows.setdefault(consumed, consumed)
        instruction = Instruction(op, index, consumed, self.handler)
        instructions.append(instruction)
        for arg in op.args:
            last[arg] = index
        if op.target is not None:
            self.first.setdefault(op.target, index)
            last[op.target] = index
        return instruction

    def _drop(self, variables: Iterable[Variable], near: Op) -> None:
        for variable in variables:
            if variable not in self.scalars:
                self._emit(Drop(None, (variable,), near.span), (variable,))

    def _block(self, block: Block, following: Block | None) -> None:
        live, position, instructions = self.live, self.body.position, self.body.instructions
        self.starts[block], self.handler = len(instructions), block.handler
        kept = live[block.handler.index] if block.handler else self.everywhere
        if kept:
            self._store_only_after_success(block, kept)
        for at, dead in enumerate(last_uses(block, live, kept)):
            op = block.ops[at]
            position[op] = len(instructions)
            self._op(op, dead, kept)
            if at == block.index == 0:
                self._prologue(op)
        op = block.ops[-1]
        position[op] = len(instructions)
        for target in block.exits:
            # What a later block needs is held by its use there, or by a way back such as this.
            if target.index <= block.index and live[target.index] is not self.everywhere:
                self.last.update(dict.fromkeys(live[target.index], len(instructions)))
        if type(op) is ops.Branch:
            self._branch(op, live_after(block, live))
        elif type(op) is ops.Jump:
            self._jump(op, kept, following)
        else:
            self._leave(op, kept)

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

    def _leave(self, op: Op, kept: set[Variable]) -> None:
        read = [arg for arg in op.args if type(arg) is Variable]
        instruction = self._emit(op, read)
        if kept and (kept is self.everywhere or kept.difference(read, self.scalars)):
            self.body.sweeps.add(instruction.index)

    def _jump(self, op: Op, kept: set[Variable], following: Block | None) -> None:
        successor = op.successors[0]
        if kept and kept is not self.everywhere:
            self._drop(in_order(kept - self.live[successor.index]), op)
        if successor is not following or type(successor.ops[0]) is ops.Charge:
            self._emit(op).successors = op.successors

    def _branch(self, op: Op, after: set[Variable]) -> None:
        tested = op.args[0]
        dead = (tested,) if type(tested) is Variable and tested not in after else ()
        # A branch empties nothing itself, but `consumed` tells that its operand dies there.
        targets: list[Any] = list(op.successors)
        self._emit(op, dead).successors = targets
        for at, successor in enumerate(op.successors):
            needed = self.live[successor.index]
            if len(needed) == len(after) and (not dead or tested in self.scalars):
                continue
            dropped = {*dead} if needed is after else (after - needed).union(dead)
            if dropped := dropped - self.scalars:
                targets[at] = len(self.body.instructions)
                self._drop(in_order(dropped), op)
                self._emit(ops.Jump((), (successor,), op.span)).successors = (successor,)

    def _allocate_slots(self) -> None:
        """Give variables whose spans do not overlap the same slot, by linear scan."""
        body, last, parameters = self.body, self.last, self.function.parameters
        body.slots = slots = {variable: slot for slot, variable in enumerate(parameters)}
        busy = sorted([(last[variable], slot) for variable, slot in slots.items()])
        for variable, first in self.first.items():
            if variable in slots:
                continue
            if busy and busy[0][0] < first:
                slot = slots[variable] = busy[0][1]
                heapreplace(busy, (last[variable], slot))
            else:
                slot = slots[variable] = len(busy)
                heappush(busy, (last[variable], slot))
        body.size = len(busy) + 1

    def _number_constants(self) -> None:
        """Number equal constants alike, and leave in `last` the number of every operand."""
        body, last = self.body, self.last
        numbers: dict[object, int] = {}
        for operand in last:
            if type(operand) is Constant:
                value = self.share(operand.value) if operand.kind == STR else operand.value
                key = repr(value) if operand.kind & NUMBER else id(value)
                if key not in numbers:
                    numbers[key] = body.size + len(body.constants)
                    body.constants.append(value)
                last[operand] = numbers[key]
        last.update(body.slots.items())

    def _number_operands(self) -> None:
        body, slots, starts = self.body, self.body.slots, self.starts
        self._number_constants()
        number_of = self.last.__getitem__
        for instruction in body.instructions:
            op, handler = instruction.op, instruction.handler
            args = tuple(map(number_of, op.args))
            instruction.args = self.rows.setdefault(args, args)
            if op.target is not None and op not in self.discarding:
                instruction.target = slots[op.target]
            elif targets := instruction.successors:
                instruction.successors = tuple(map(starts.get, targets, targets))
            instruction.handler = starts.get(handler, NOWHERE)  # type: ignore[call-overload]
        kept: dict[int, frozenset[int]] = {}
        for handler_block in {block.handler for block in self.function.blocks if block.handler}:
            needed = self.live[handler_block.index]
            if id(needed) not in kept:
                kept[id(needed)] = frozenset(slots[variable] for variable in needed)
            body.kept[starts[handler_block]] = kept[id(needed)]


def find_scalars(function: Function, unset: set[Variable]) -> set[Variable]:
    """Return variables that only ever hold numbers and conditions, and so need no dropping."""
    kinds = function.kinds
    if kinds is None:
        kinds = dict.fromkeys(unset, UNSET) | dict.fromkeys(function.parameters, ANY)
        for op in (op for block in function.blocks for op in block.ops if op.target):
            gives = declared_result(op.primitive, len(op.args)) if type(op) is ops.Apply else ANY
            kinds[op.target] = kinds.get(op.target, 0) | gives  # type: ignore[index, arg-type]
    return {variable for variable, kind in kinds.items() if not kind & _NOT_SCALAR}


def _gives_no_reference(op: Op) -> bool:
    return isinstance(op, ops.Apply) and within(
        declared_result(op.primitive, len(op.args)), NUMBER | BOOL | NONE
    )
