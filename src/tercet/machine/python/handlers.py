"""The instructions of one function as Python closures, each made when it is first reached.

A handler gives the index of the next instruction. It gives `~index` of its own to have the loop do
something: call, return, poll, or pass on what it has left in the spare slot. That is a request,
or a result that came after the task's deadline.
"""

from collections.abc import Sequence
from sys import getrefcount
from time import perf_counter
from typing import Any

from tercet.ir import ops
from tercet.machine.instructions import NOWHERE, Body, Drop, Instruction
from tercet.machine.python.cases import Handler, case_handler
from tercet.runtime.code import Env, Routine
from tercet.runtime.fast import Case
from tercet.runtime.kinds import BOOL, STR, TRUE, kind_of, within
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.requests import Request
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import closure_class

ENV = -1
"""The index, in a frame's slots, of its globals. The constants lie before it."""
RUNS_BEFORE_FAST_PATH = 12
"""Putting one in costs about as much as it saves in so many runs."""
_LONG_BODY = 5000
"""Most of such a function runs once, so it keeps a handler only when that is needed again."""


class PythonBody:
    def __init__(self, body: Body, routines: Sequence[Routine], *, fast: bool) -> None:
        """Without `fast` it takes no fast path, and so can be used to test them."""
        self.body = body
        self.handlers: list[Handler | None] = [None] * len(body.instructions)
        self.blank = [None] * (body.size - len(body.function.parameters)) + body.constants
        """What follows the arguments in the slots of a new frame."""
        self.frame_bytes = 2 * OBJECT_BYTES + 8 * len(body.constants) + ELEMENT_BYTES * body.size
        self._routines = routines
        self._fast = fast
        self._kept = bytearray([len(self.handlers) < _LONG_BODY]) * len(self.handlers)

    def make_handler(self, index: int) -> Handler:
        handler = self._make(self.body.instructions[index])
        if self._kept[index]:
            self.handlers[index] = handler
        self._kept[index] = True
        return handler

    def _make(self, instruction: Instruction) -> Handler:
        op = instruction.op
        if type(op) is ops.Apply:
            return _SlowPath(self, instruction, op.primitive, self._fast).run
        if type(op) is ops.Branch:
            return _branch(instruction.args[0], op.kind, *instruction.successors)
        target, onward = instruction.target, instruction.index + 1
        stop, first = ~instruction.index, instruction.args[0] if instruction.args else NOWHERE
        emptied = [instruction.args[at] for at in instruction.consumed]
        match op:
            case ops.Jump():
                return self._jump(instruction.successors[0])
            case ops.Charge():
                return _charge(op.steps, instruction.index)
            case ops.Keep():
                return lambda slots, task: onward
            case ops.Move() | Drop():
                return _move(first, target, bool(emptied), onward)
            case ops.LoadGlobal() | ops.GlobalCell():
                return _load_global(op.index, target, isinstance(op, ops.GlobalCell), onward)
            case ops.StoreGlobal():
                return _store_global(op.index, first, bool(emptied), onward)
            case ops.LoadCaptured():
                return _load_captured(f"f{op.index}", first, bool(emptied), target, onward)
            case ops.MakeClosure():
                routine = self._routines[op.function.index]
                return _closure(routine, instruction.args, emptied, target, onward)
            case ops.Append():
                return _append(target, instruction.args[1], emptied, onward)
        return lambda slots, task: stop

    def _jump(self, index: int) -> Handler:
        op = self.body.instructions[index].op
        return _charge(op.steps, index) if isinstance(op, ops.Charge) else lambda slots, task: index

    def install(self, instruction: Instruction, case: Case) -> None:
        index, steps = instruction.index, instruction.primitive.steps
        onward: Sequence[int] = (index + 1,)
        if within(case.result.kind, BOOL) and self.body.fuses(instruction):
            onward = self.body.instructions[index + 1].successors
        miss = self.handlers[index]
        assert miss is not None
        self.handlers[index] = case_handler(
            case, instruction.args, instruction.consumed, instruction.target, onward, steps, miss
        )


class _SlowPath:
    """The end of an instruction's inline cache, which puts fast paths before itself.

    A closure would need a cell for each thing that it knows, all of which the collector visits.
    """

    __slots__ = ("instruction", "next_look", "owner", "primitive", "runs", "tried")

    def __init__(
        self, owner: PythonBody, instruction: Instruction, primitive: AnyPrimitive, fast: bool
    ) -> None:
        self.owner = owner
        self.instruction = instruction
        self.primitive = primitive
        self.tried: tuple[Case, ...] = ()
        self.runs = 0
        self.next_look = RUNS_BEFORE_FAST_PATH if fast else 0

    def run(self, slots: list[Any], task: Task) -> int:
        instruction, primitive = self.instruction, self.primitive
        values, function = [], primitive.function
        for arg in instruction.args:
            values.append(value := slots[arg])
            if value is None or type(value) is bool:
                function = primitive.lenient
        self.runs += 1
        if self.runs == self.next_look:
            self._look(values)
        task.fuel -= primitive.steps
        if primitive.takes_env:
            values.insert(0, slots[ENV])
        takes_task = primitive.takes_task
        if primitive.foreign:
            result = task.call_foreign(primitive.name, function, *values)
        else:
            result = function(task, *values) if takes_task else function(*values)
        if (takes_task and isinstance(result, Request)) or (
            perf_counter() > task.deadline and instruction.watched
        ):
            slots[self.owner.body.size - 1] = result
            return ~instruction.index
        for at in instruction.consumed:
            slots[instruction.args[at]] = None
        slots[instruction.target] = result
        return instruction.index + 1

    def _look(self, values: Sequence[Any]) -> None:
        case = self.instruction.untried_case(values, self.tried)
        self.next_look += 1 if case else min(self.runs, 1024)
        if case is not None:
            self.tried += (case,)
            self.owner.install(self.instruction, case)


def _branch(source: int, kind: int, then: int, otherwise: int) -> Handler:
    if kind == TRUE:
        return lambda slots, task: then if slots[source] is True else otherwise
    if kind == STR:
        return lambda slots, task: then if type(slots[source]) is str else otherwise
    return lambda slots, task: then if kind_of(slots[source]) & kind else otherwise


def _charge(steps: int, index: int) -> Handler:
    onward, stop = index + 1, ~index

    def charge(slots: list[Any], task: Task) -> int:
        fuel = task.fuel = task.fuel - steps
        return stop if fuel < 0 else onward

    return charge


def _move(source: int, target: int, empties: bool, onward: int) -> Handler:
    def move(slots: list[Any], task: Task) -> int:
        if target != NOWHERE:
            slots[target] = slots[source]
        if empties and source != target:
            slots[source] = None
        return onward

    return move


def _load_global(index: int, target: int, whole: bool, onward: int) -> Handler:
    def load(slots: list[Any], task: Task) -> int:
        cell = slots[ENV].cells[index]
        slots[target] = cell if whole else cell.value
        return onward

    return load


def _store_global(index: int, source: int, empties: bool, onward: int) -> Handler:
    def store(slots: list[Any], task: Task) -> int:
        slots[ENV].cells[index].value = slots[source]
        if empties:
            slots[source] = None
        return onward

    return store


def _load_captured(name: str, closure: int, empties: bool, target: int, onward: int) -> Handler:
    def load(slots: list[Any], task: Task) -> int:
        value = getattr(slots[closure], name)
        if empties:
            slots[closure] = None
        slots[target] = value
        return onward

    return load


def _closure(
    routine: Routine, args: Sequence[int], emptied: Sequence[int], target: int, onward: int
) -> Handler:
    cls = closure_class(len(args))

    def make(slots: list[Any], task: Task) -> int:
        closure = cls()
        env: Env = slots[ENV]
        closure.env, closure.routine = env, routine
        for name, arg in zip(cls.slots, args, strict=True):
            setattr(closure, name, slots[arg])
        task.allocated += OBJECT_BYTES + ELEMENT_BYTES * (2 + len(args))
        for slot in emptied:
            slots[slot] = None
        slots[target] = closure
        return onward

    return make


def _append(target: int, source: int, emptied: Sequence[int], onward: int) -> Handler:
    def append(slots: list[Any], task: Task) -> int:
        text, tail = slots[target], slots[source]
        for slot in emptied:
            slots[slot] = None
        task.count_append(getrefcount(text), text, tail)
        text += tail
        slots[target] = text
        return onward

    return append
