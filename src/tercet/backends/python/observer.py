"""Runs a short stretch of a function op by op, and notes what it sees.

It is many times slower than bytecode, but it can start at any op and needs no compiling. So it
gathers the profile of a function that is getting hot, and takes over wherever machine code meets
something that it did not expect, as far as the start of the next loop.
"""

import ast
from collections.abc import Callable, Sequence
from sys import getrefcount
from time import perf_counter
from typing import Any, Protocol, cast
from weakref import WeakKeyDictionary

from tercet.backends.python import syntax as py
from tercet.backends.python.cases import CaseWriter
from tercet.backends.python.handover import Handover
from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Op, Variable
from tercet.passes.forecast import OTHER_ENV, SLOW, Point, Profile, Seen
from tercet.passes.liveness import Live, in_order, last_uses
from tercet.passes.selection import Choice
from tercet.runtime.code import Entry, Env, Routine, Site
from tercet.runtime.kinds import ANY, kind_of
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Closure, closure_class
from tercet.source.recursion import with_frames

_NOTHING_SEEN = Seen()
# Anything longer is likely to be a wait, or a first use.
_LONGEST_COUNTED = 0.00002


class Program(Protocol):
    routines: Sequence[Routine]
    news: int
    """Goes up whenever a profile changes."""

    def live(self, function: Function) -> Live | None: ...

    def profile_of(self, function: Function) -> Profile: ...

    def entry_for_observer(self, routine: Routine) -> Entry:
        """Return how to call `routine`: as usual, or so that it is observed too."""


def loop_start(function: Function, block: Block, live: Live) -> Point:
    variables = in_order(live[block.index]) if block.index else function.parameters
    return Point(function, block, 0, tuple(variables))


class Observer:
    """One stretch of one call."""

    def __init__(self, program: Program, task: Task, env: Env, room: int, start: Handover) -> None:
        self.program = program
        self.task = task
        self.env = env
        self.room = room
        self.start = start
        function = start.point.function
        self.routine = program.routines[function.index]
        self.profile = program.profile_of(function)
        self.live = cast(Live, program.live(function))
        self.count = 0

    def run(self) -> Any:
        """Return the call's result, or a `Handover` at the start of a loop."""
        start, task = self.start, self.task
        function, block, position, variables = start.point
        held = dict(zip(variables, start.values, strict=True))
        start.values.clear()
        if position:
            last = block.ops[position - 1]
            self._note(last, cls=type(held[last.target]) if last.target in held else None)
        while True:
            op = block.ops[position]
            try:
                deaths = last_uses(block, self.live)
                for op, dead in zip(block.ops[position:], deaths[position:], strict=False):
                    self._step(op, held)
                    for variable in dead:
                        held.pop(variable, None)
                op = block.terminator
                self._note(op)
                args = _values(op, held)
                if isinstance(op, ops.Return):
                    return args[0]
                if isinstance(op, ops.Reraise):
                    raise args[0]
                passed = not isinstance(op, ops.Branch) or kind_of(args[0]) & op.kind
                block, caught = op.successors[0 if passed else 1], None
            except BaseException as error:
                if block.handler is None:
                    raise task.locate(error, self._site(op))  # noqa: B904
                block, caught = block.handler, task.catch(error, self._site(op))
            held = {v: held.get(v, MISSING) for v in self.live[block.index]}
            position, first = 0, block.ops[0]
            if caught is not None and first.target is not None:
                self._note(first)
                position, held[first.target] = 1, caught
            elif isinstance(first, ops.Charge) and self.count >= start.watch:
                point = loop_start(function, block, self.live)
                return Handover(point, [held[v] for v in point.variables], start.finish)

    def _site(self, op: Op) -> Site | None:
        if isinstance(op, ops.Reraise):
            return None
        foreign = op.primitive.name if isinstance(op, ops.Apply) and op.primitive.foreign else ""
        return Site(self.routine, op.span, foreign=foreign)

    def _note(self, op: Op, way: int | Routine | None = None, cls: type | None = None) -> None:
        old = self.profile.ops.get(op)
        ways, types = old or _NOTHING_SEEN
        if way is not None and way not in ways:
            ways |= {way}
        if cls is not None and cls not in types:
            types |= {cls}
        if (ways, types) != old:
            self.profile.ops[op] = Seen(ways, types)
            self.program.news += 1

    def _step(self, op: Op, held: dict[Variable, Any]) -> None:
        self.count += 1
        self.profile.ops_run += 1
        self._note(op)
        if isinstance(op, ops.Append):
            assert op.target is not None
            tail = _values(op, held)[1]
            text = held.pop(op.target)
            self.task.count_append(getrefcount(text), text, tail)
            text += tail
            held[op.target] = text
            return
        result = self._result(op, _values(op, held))
        if op.target is not None:
            held[op.target] = result
            self._note(op, cls=type(result))

    def _result(self, op: Op, args: list[Any]) -> Any:
        task, env = self.task, self.env
        match op:
            case ops.Apply():
                task.fuel -= op.primitive.steps
                way = _first_case(op.primitive, len(args))(task, *args)
                self._note(op, way)
                began = perf_counter()
                result = self._apply(op.primitive, args)
                if way == SLOW:
                    self.profile.python_seconds += min(perf_counter() - began, _LONGEST_COUNTED)
                return result
            case ops.Move():
                return args[0]
            case ops.LoadGlobal():
                return env.cells[op.index].value
            case ops.StoreGlobal():
                env.cells[op.index].value = args[0]
            case ops.GlobalCell():
                return env.cells[op.index]
            case ops.LoadCaptured():
                return getattr(args[0], args[0].slots[op.index])
            case ops.MakeClosure():
                return self._closure(op, args)
            case ops.Call() if env.successor is not None:
                self._note(op, SLOW)
                return env.calls[op.function.index](task, env, self.room - 1, *args)
            case ops.Call():
                return self._call(self.program.routines[op.function.index], env, args)
            case ops.CallValue() if (
                isinstance(args[0], Closure) and args[0].routine.shape == op.shape
            ):
                self._note(op, args[0].routine if args[0].env is env else OTHER_ENV)
                return self._call(args[0].routine, args[0].env, args)
            case ops.CallValue():
                self._note(op, SLOW)
                return self._apply(op.adapter, args)
            case ops.Charge():
                task.fuel -= op.steps
                if task.fuel < 0:
                    task.poll(Site(self.routine, op.span), env, self.room)
        return None

    def _apply(self, primitive: AnyPrimitive, args: list[Any]) -> Any:
        self.task.room = self.room
        supplied = [self.task] * primitive.takes_task + [self.env] * primitive.takes_env
        return primitive.function(*supplied, *args)

    def _call(self, routine: Routine, env: Env, args: list[Any]) -> Any:
        own = env.code is self.env.code
        entry = self.program.entry_for_observer(routine) if own else routine.entry
        return entry(self.task, env, self.room - 1, *args)

    def _closure(self, op: ops.MakeClosure, captured: list[Any]) -> Closure:
        closure = closure_class(len(captured))()
        closure.env, closure.routine = self.env, self.program.routines[op.function.index]
        for slot, value in zip(closure.slots, captured, strict=True):
            setattr(closure, slot, value)
        self.task.allocated += OBJECT_BYTES * (1 + len(captured))
        return closure


def _values(op: Op, held: dict[Variable, Any]) -> list[Any]:
    return [arg.value if isinstance(arg, Constant) else held.get(arg, MISSING) for arg in op.args]


_probes: WeakKeyDictionary[AnyPrimitive, dict[int, Callable[..., int]]] = WeakKeyDictionary()


def _first_case(primitive: AnyPrimitive, count: int) -> Callable[..., int]:
    """Return a function of the task and `count` arguments that tells which case would take them."""
    probes = _probes.setdefault(primitive, {})
    if count not in probes:
        probes[count] = with_frames(_make_probe, primitive, count)
    return probes[count]


def _make_probe(primitive: AnyPrimitive, count: int) -> Callable[..., int]:
    names = py.Namespace()
    parameters = [f"v{position}" for position in range(count)]
    body: list[ast.stmt] = []
    for index, case in enumerate(primitive.cases(count)):
        choice = Choice(index, case, (ANY,) * count, ANY)
        conditions = CaseWriter(choice, [*map(py.name, parameters)], names).conditions()
        body.append(
            py.when(py.every(conditions or [py.literal(True)]), [py.give(py.literal(index))])
        )
    return names.define(["task", *parameters], [*body, py.give(py.literal(SLOW))])
