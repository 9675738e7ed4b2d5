"""Async functions. Each call is a coroutine of the run's one task, with globals of its own."""

import heapq
import math
from collections.abc import Sequence
from typing import Any, ClassVar, Final, Literal, TypeAlias, cast

from tercet.errors import Frame
from tercet.languages.uo.values.objects import Object, describe
from tercet.languages.uo.values.program import Procedure, routine_of
from tercet.languages.uo.values.run import Run, fork, run_of
from tercet.languages.uo.values.schedule import TOLERANCE, Schedule
from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NEVER, OBJECT, VALUE
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.requests import (
    Deferred,
    Outcome,
    Request,
    Resumable,
    begin_call,
    ignoring,
    then,
)
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import Value

MAX_TASKS = 1024
_MAX_PER_CHECKPOINT = 64
_COROUTINE_BYTES = 1024
_TICKS = 10_000_000
"""In a second. Delays that end in the same tick end in the order in which they began."""
_TOO_MANY = f"There are {MAX_TASKS} unfinished tasks already"

Status: TypeAlias = Literal["pending", "done", "failed", "cancelled"]
PENDING: Final = "pending"
DONE: Final = "done"


class ScriptTask(Object):
    __slots__ = (
        "awaited",
        "base",
        "earlier",
        "env",
        "failure",
        "frames",
        "owner",
        "room",
        "status",
        "value",
        "waiter",
    )
    type_name = "ScriptTask"

    @compiled
    def __init__(self, owner: "Tasks") -> None:
        self.owner = owner
        self.status: Status = PENDING
        self.value: Any = None
        self.failure: tuple[str, str, tuple[Frame, ...], BaseException | None] | None = None
        self.waiter: ScriptTask | None = None
        """The last that began to await it."""
        self.earlier: ScriptTask | None = None
        """The one that began before it to await the same task."""
        self.awaited: ScriptTask | None = None
        self.base: Turn | None = None
        """While it runs, the entry of the task's frames that its own lie on."""
        self.frames: list[Resumable] | None = None
        """While it awaits, its own, topmost first."""
        self.env: Env | None = None
        self.room = 0
        """How many calls could nest where it was started. Its frames go on counting from that."""

    def result(self) -> Any:
        """Give its value, or raise its error, which then counts as observed."""
        if self.failure is not None:
            self.owner.live.pop(self, None)
            message, hint, frames, cause = self.failure
            error = Fault(message, hint)
            error.frames += frames
            raise error from cause
        if self.status == "pending":
            raise Fault(
                "This task has not finished, and `Result()` never waits",
                "Use `Await`, or `Wait Until job.IsCompleted() Timeout 5000`.",
            )
        if self.status == "cancelled":
            raise Fault("This task was cancelled when its run ended")
        return self.value


class Tasks(Value):
    """The Async tasks and delays of one run."""

    __slots__ = ("delays", "ends", "live", "ready", "regained", "schedule")
    rank: ClassVar[int] = 2
    schedule: Schedule

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, schedule.tasks = schedule, self
        self.live: dict[ScriptTask, None] = {}
        """Those that are pending, or failed and not yet observed."""
        self.delays: dict[int, list[ScriptTask]] = {}
        """By the tick at which they end."""
        self.ends: list[int] = []
        """A heap of those ticks."""
        self.ready: list[ScriptTask] = []
        self.regained = 0
        """How many more frames are free than the running task believes."""

    @compiled
    def make(self) -> ScriptTask:
        if len(self.live) >= MAX_TASKS:
            raise Fault(
                _TOO_MANY,
                "Await tasks before starting more. A failed one counts until its result is read.",
            )
        self.schedule.task.allocate(4 * OBJECT_BYTES)
        job = ScriptTask(self)
        self.live[job] = None
        return job

    @compiled
    def delay(self, milliseconds: int) -> ScriptTask:
        job = self.make()
        if milliseconds == 0:
            self.finish(job)
        else:
            end = round((self.schedule.now() + milliseconds * 0.001) * _TICKS)
            ending: list[ScriptTask] | None = self.delays.get(end)
            if ending is None:
                self.delays[end] = [job]
                heapq.heappush(self.ends, end)
            else:
                ending.append(job)
            self._changed()
        return job

    @compiled
    def finish(self, job: ScriptTask) -> None:
        job.env = None
        if job.failure is None:
            job.status = DONE
            del self.live[job]
        else:
            job.status = "failed"
        waiter, job.waiter = job.waiter, None
        place = len(self.ready)
        while waiter is not None:
            if place == len(self.ready):
                self.ready.append(waiter)
            else:
                self.ready.insert(place, waiter)
            earlier, waiter.earlier = waiter.earlier, None
            waiter = earlier
        if place < len(self.ready):
            self._changed()

    @compiled
    def _changed(self) -> None:
        # The schedule looks for itself once it has served these tasks.
        if self.schedule.task.alarm is None or self not in self.schedule.busy:
            self.schedule.changed()

    @compiled
    def due(self) -> float | None:
        return -math.inf if self.ready else self.ends[0] / _TICKS if self.ends else None

    @compiled
    def serve(self, task: Task) -> Outcome:
        now = (self.schedule.now() + TOLERANCE) * _TICKS
        while self.ends and self.ends[0] <= now:
            for job in self.delays.pop(heapq.heappop(self.ends)):
                task.fuel -= 20
                self.finish(job)
        return self.next_turn(task, _MAX_PER_CHECKPOINT)

    @compiled
    def next_turn(self, task: Task, most: int) -> "Turn | None":
        if not self.ready or not most:
            return None
        task.charge(50)
        return Turn(self.ready.pop(0), None, most - 1)

    def raise_unobserved(self) -> None:
        for job in self.live:
            if job.failure is not None:
                job.result()

    def close(self) -> None:
        for job in self.live:
            if job.status == "pending":
                job.status = "cancelled"
                job.env = job.awaited = job.frames = job.waiter = job.earlier = None
        self.live, self.delays, self.ends, self.ready = {}, {}, [], []


class Turn(Request):
    """Run `job` until it awaits something unfinished, or ends, and then up to `more` ready ones.

    It lies among the task's frames, below those of `job`. With no `first` request, `job` goes on
    from its `Await`.
    """

    __slots__ = ("first", "job", "more", "outer", "regained", "room")
    job: ScriptTask
    more: int

    @compiled
    def __init__(self, job: ScriptTask, first: Request | None, more: int) -> None:
        self.job, self.first, self.more = job, first, more
        self.outer: ScriptTask | None = None
        self.regained = self.room = 0

    @compiled
    def start(self, task: Task) -> Outcome:
        job, first, self.first = self.job, self.first, None
        tasks = job.owner
        self.outer, self.regained, self.room = tasks.schedule.current, tasks.regained, task.room
        task.frames.append(self)
        tasks.schedule.current, job.base = job, self
        tasks.regained += task.room - job.room
        awaited, frames, job.awaited = job.awaited, job.frames, None
        if awaited is None or frames is None:
            return first
        while frames:
            task.frames.append(frames.pop())
        return awaited.value if awaited.status is DONE else awaited.result()

    @compiled
    def _leave(self, task: Task) -> Tasks:
        tasks = self.job.owner
        task.room = self.room
        tasks.schedule.current, tasks.regained, self.job.base = self.outer, self.regained, None
        return tasks

    @compiled
    def resume(self, task: Task, value: Any) -> Outcome:
        tasks, job = self._leave(task), self.job
        del task.frames[-1]
        if job.awaited is None:
            job.value = value
            tasks.finish(job)
        return tasks.next_turn(task, self.more)

    def throw(self, task: Task, error: BaseException) -> Outcome:
        tasks = self._leave(task)
        if not isinstance(error, Fault):
            raise error
        self.job.awaited = None
        self.job.failure = error.message, error.hint, tuple(error.frames), error.__cause__
        tasks.finish(self.job)
        return tasks.next_turn(task, self.more)


class _Suspend(Request):
    """Put the frames of the running Async task aside, which ends its `Turn`."""

    __slots__ = ()

    @compiled
    def start(self, task: Task) -> None:
        job = cast(ScriptTask, cast(Schedule, run_of(task).schedule).current)
        if job.frames is None:
            job.frames = []
        while task.frames[-1] is not job.base:
            job.frames.append(task.frames.pop())


_SUSPEND = _Suspend()


@compiled
def tasks_of(task: Task) -> Tasks:
    run: Run = task.state
    if run.schedule is not None and run.schedule.current is not None:
        return run.schedule.current.owner
    if run.initialising:
        raise Fault(
            "A task cannot be started while the globals are being initialised",
            "Start it in `Main`.",
        )
    return run.scheduled().tasks or run.scheduled().service(Tasks)


@compiled
def start(task: Task, env: Env, routine: Routine, args: Sequence[Any]) -> Outcome:
    tasks = tasks_of(task)
    task.allocate(_COROUTINE_BYTES)
    own = fork(task, env)
    job = tasks.make()
    # Or else a chain of tasks, each started by the last after an `Await`, would run out of frames.
    job.env, job.room = own, task.room + tasks.regained
    return ignoring(Turn(job, Deferred(_begin, job.room, own, routine, args), 0), job)


@compiled
def _begin(task: Task, room: int, env: Env, routine: Routine, args: Sequence[Any]) -> Outcome:
    task.room = room
    return begin_call(task, env, routine, args)


def complete(task: Task, job: ScriptTask) -> Outcome:
    """Serve the run until `job`, its entry, has ended."""
    if job.status != "pending":
        return job.result()
    return then(ignoring(job.owner.schedule.sleep(task, math.inf), job), complete)


@primitive("uo.start_task", returns=OBJECT, steps=50)
@compiled
def start_task(task: Task, env: Env, procedure: Procedure, *args: Held) -> Outcome:
    routine = routine_of(env, procedure.key, procedure.name)
    return start(task, env, routine, args)


@primitive("uo.await", returns=lambda job: VALUE if job & OBJECT else NEVER, steps=10)
@compiled
def await_task(task: Task, awaited: Any) -> Outcome:
    if type(awaited) is not ScriptTask:
        raise _not_a_task(awaited)
    job: ScriptTask = awaited
    schedule = job.owner.schedule
    if schedule is not run_of(task).schedule:
        raise Fault("This task belongs to another run, so it cannot be awaited here")
    if job.status is not PENDING:
        return job.result()
    me = cast(ScriptTask, schedule.current)
    link: ScriptTask | None = job
    while link is not None:
        if link is me:
            raise Fault("This task would wait for itself, through the tasks that it awaits")
        task.fuel -= 1
        link = link.awaited
    me.awaited, me.earlier, job.waiter = job, job.waiter, me
    return _SUSPEND


def _not_a_task(value: Any) -> Fault:
    return Fault(
        f"`Await` needs a task, not {describe(value)}",
        "`Delay(ms)` and a call of an Async Function give one.",
    )
