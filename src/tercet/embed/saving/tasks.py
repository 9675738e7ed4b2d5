"""How tasks are stored: what each waits for, its meter, and the engine's own continuations."""

from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tercet.embed import errands
from tercet.embed.saving import hosts
from tercet.errors import SaveError, ScriptError
from tercet.interop import invoking, waits
from tercet.interop.callbacks import Lent
from tercet.runtime import requests, stored
from tercet.runtime.requests import Continuation, Deferred
from tercet.runtime.stored import (
    COUNT,
    FLAG,
    FRAMES,
    INT,
    REAL,
    TEXT,
    VALUE,
    VALUES,
    Form,
    Step,
    checked,
    constant,
    optional,
    ref,
    require,
    row,
    via,
)
from tercet.runtime.task import run_on
from tercet.runtime.values import Cell
from tercet.scheduler.clock import TICKS
from tercet.scheduler.fiber import (
    AWAITING_FRAME,
    BLOCKED,
    DONE,
    NEVER,
    PREEMPTED,
    READY,
    SLEEPING,
    Budget,
    Fiber,
)
from tercet.scheduler.greenlets import python_frames
from tercet.scheduler.instance import ScriptInstance
from tercet.scheduler.memory import FIBER_BYTES

if TYPE_CHECKING:
    from tercet.embed.saving.graph import GraphReader, GraphWriter

TASK = ref(Fiber)
TIME = via(row(COUNT, COUNT), lambda ticks: divmod(ticks, TICKS), lambda it: it[0] * TICKS + it[1])
"""Ticks, which may not fit 64 bits."""
SECONDS = via(checked(REAL, lambda seconds: 0 <= seconds < NEVER), lambda it: max(it, 0.0), float)
_BUDGET = ref(Budget)
_STATES = {
    READY: "ready", PREEMPTED: "pre-empted", SLEEPING: "sleeping", AWAITING_FRAME: "frame",
    BLOCKED: "joining",
}  # fmt: skip
_STATUSES = {word: status for status, word in _STATES.items()}
_STATUS = via(TEXT, _STATES.__getitem__, _STATUSES.__getitem__)
_NO_SHAPE = constant(None)
"""What the host gave as `returns=` is a class of its process."""


def settle(instance: ScriptInstance) -> None:
    """Let a task that was paused inside a library call, or between two ops, reach its next poll."""
    paused = instance.paused
    try:
        instance.paused = False
        while fiber := next(filter(is_unsettled, instance.fibers), None):
            give_least_turn(fiber)
    finally:
        instance.paused = paused


def give_least_turn(fiber: Fiber) -> None:
    """Run a pre-empted task only until it can next be paused, and keep it first in its queue."""
    instance = fiber.instance
    instance.ready[:] = [each for each in instance.ready if each is not fiber]
    instance.scheduler.turn(fiber, NEVER, 0)
    instance.scheduler.put_back(fiber)


def is_unsettled(fiber: Fiber) -> bool:
    if not (fiber.active or fiber.inline or fiber.hosts):
        return type(top := fiber.frames[-1]) is Deferred and top.function is run_on
    modules = ((each.f_globals.get("__name__", ""), each.f_code) for each in python_frames(fiber))
    names = [code.co_name for module, code in modules if not _is_the_engines(module)]
    if names or fiber.active or fiber.inline or fiber.status != PREEMPTED:
        place = f"the host's `{names[-1]}`" if names and not fiber.active else "a host function"
        raise SaveError(
            f"A task is in the middle of {place}, whose Python frame cannot be saved. Save between"
            " steps, and have that function return a `tercet.Wait` where it would wait"
        )
    return True


def _is_the_engines(module: str) -> bool:
    own = module.startswith("tercet.") and not module.startswith("tercet.hosts")
    return own or module.partition(".")[0] in ("contextlib", "functools", "json", "re")


def write(writer: "GraphWriter", fiber: Fiber) -> None:
    status, frames = PREEMPTED if fiber.active else fiber.status, [*fiber.frames]
    bridge = writer.instance.scheduler.bridge
    if bridge is not None and fiber in bridge.awaiting:
        frames[-2:] = [hosts.in_place_of_call(frames[-2], bridge.awaiting[fiber], writer.recorded)]
    if status == BLOCKED and not isinstance(fiber.blocker, Fiber):
        status = READY
    if frames[0] is invoking.RETURN:
        frames[0] = _as_step(invoking.take_result, writer.instance)
    writer.node(fiber)
    _STATUS.write(writer, status)
    now = writer.instance.scheduler.clock.ticks()
    optional(TIME).write(writer, fiber.timer and max(fiber.timer[0] - now, 0))
    optional(TASK).write(writer, fiber.blocker if status == BLOCKED else None)
    writer.token(fiber.waited != READY)
    writer.node(fiber.budget)
    writer.node(fiber.meter)
    writer.value(fiber.result)
    writer.catalogue.stored.task_state.write(writer, fiber.state)
    FRAMES.write(writer, [] if fiber.alarm is None else [_as_step(fiber.alarm, writer.instance)])
    writer.token(0 if fiber.alarm is None else fiber.alarm_at - fiber.steps)
    FRAMES.write(writer, frames)


def _as_step(function: Any, instance: ScriptInstance) -> Continuation:
    step = Continuation(None, (), function)
    step.room = instance.room
    return step


class Waiting(NamedTuple):
    """A task that has been read, and is in no queue yet."""

    fiber: Fiber
    status: int
    left: int | None
    joined: Fiber | None
    waited: bool


def read(reader: "GraphReader") -> Waiting:
    fiber, status = TASK.read(reader), _STATUS.read(reader)
    left, joined = optional(TIME).read(reader), optional(TASK).read(reader)
    waiting = Waiting(fiber, status, left, joined, FLAG.read(reader))
    require(not fiber.frames and (joined is not None) == (status == BLOCKED))
    fiber.budget, fiber.meter = _BUDGET.read(reader), _BUDGET.read(reader)
    fiber.result = reader.value()
    fiber.state = reader.catalogue.stored.task_state.read(reader)
    alarms, fiber.alarm_at = reader.frames(), checked(INT, lambda it: abs(it) < 2**40).read(reader)
    fiber.alarm = alarms[0].on_value if alarms else None
    fiber.frames += reader.frames()
    require(fiber.frames)
    return waiting


def enqueue(instance: ScriptInstance, tasks: list[Waiting], ready: list[Fiber], past: int) -> None:
    """Put them where they were, `past` ticks later."""
    scheduler = instance.scheduler
    now = scheduler.clock.ticks()
    for fiber, status, left, _, waited in tasks:
        scheduler.fibers_started += 1
        fiber.number, fiber.context, fiber.error = scheduler.fibers_started, copy_context(), None
        fiber.status = status
        if waited or status >= SLEEPING:
            fiber.waited, fiber.waiting_since = SLEEPING, now - TICKS
        instance.fibers[fiber] = None
        if status == AWAITING_FRAME:
            scheduler.timetable.frame_waiters[fiber] = None
        elif status == SLEEPING and left is not None:
            scheduler.timetable.add_sleeper(fiber, now + max(left - past, 0))
    runnable = (each for each in (*ready, *instance.fibers) if each.status in (READY, PREEMPTED))
    instance.ready += dict.fromkeys(runnable)
    for fiber, _, _, joined, _ in tasks:
        if joined is not None:
            fiber.blocker = joined
            joined.watchers += (partial(scheduler.unblock, fiber),)
            scheduler.unblock(fiber)
    scheduler.enlist(instance)


class _Tasks(Form):
    """Each has ended, unless the script's list of tasks then says what it is doing."""

    def make(self, reader: Any) -> Any:
        reader.pay(FIBER_BYTES // 4)
        fiber = Fiber(reader.instance, Budget(), 0)
        fiber.status = DONE
        return fiber


class _Meters(Form):
    def make(self, reader: Any) -> Any:
        budget = Budget()
        budget.shared = True
        return budget


_FAILURE = optional(via(TEXT, lambda error: error.message, ScriptError))
_LOADING = optional(TASK)
_ANSWER = via(stored.OR_UNSET, lambda cell: cell.value, Cell)

FORMS = [
    _Tasks("task", Fiber, inner=True, error=_FAILURE),
    _Meters(
        "meter", Budget, inner=True, seconds=SECONDS, steps=COUNT, output=COUNT, host_calls=COUNT
    ),
]
STEPS = [
    Step("instead", requests._instead, (VALUE,)),
    Step("result", invoking.take_result, (_NO_SHAPE,)),
    Step("call", None, (TEXT, VALUES, _NO_SHAPE), first=invoking.invoke_by_name),
    Step("callback", None, (ref(Lent), VALUES), first=invoking.invoke_callback),
    Step("event", None, (TEXT, VALUES), first=errands.event),
    Step("main", None, (_LOADING, optional(TEXT), FLAG), first=errands.main),
    Step("main, loaded", errands.main_once_loaded, (_LOADING, optional(TEXT), FLAG)),
    Step("main's result", errands.give_result),
    Step("echo", errands.echo_result),
    Step("later call", None, (_LOADING, TEXT, VALUES, _NO_SHAPE), first=errands.call_once_loaded),
    Step("call, loaded", errands.again_once_loaded, (_LOADING, TEXT, VALUES, _NO_SHAPE)),
    Step("seconds", waits._sleep_on, (TIME, VALUE)),
    Step("frames", waits._pass_frames, (checked(COUNT, bool), VALUE)),
    Step("signal", waits._listen, (TEXT, hosts.SIGNATURE, _ANSWER, optional(TIME), VALUE)),
]
