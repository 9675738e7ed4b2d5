"""Async functions. Each call is a coroutine of the run's one task, with globals of its own."""

import heapq
import math
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from tercet.errors import Frame
from tercet.languages.uo.values.objects import Object, describe
from tercet.languages.uo.values.program import Procedure, routine_of
from tercet.languages.uo.values.run import Run, fork
from tercet.languages.uo.values.schedule import TOLERANCE, Schedule
from tercet.runtime.code import Env, Routine
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NEVER, OBJECT, VALUE
from tercet.runtime.primitive import primitive
from tercet.runtime.requests import (
    Call,
    Deferred,
    Outcome,
    Request,
    Resumable,
    ignoring,
    then,
)
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import Value

MAX_TASKS = 1024
_MAX_PER_CHECKPOINT = 64
_COROUTINE_BYTES = 1024


class ScriptTask(Object):
    __slots__ = (
        "awaited",
        "base",
        "env",
        "failure",
        "frames",
        "owner",
        "room",
        "status",
        "value",
        "waiters",
    )
    type_name = "ScriptTask"

    def __init__(self, owner: "Tasks") -> None:
        self.owner = owner
        self.status: Literal["pending", "done", "failed", "cancelled"] = "pending"
        self.value: Any = None
        self.failure: tuple[str, str, tuple[Frame, ...], BaseException | None] | None = None
        self.waiters: list[ScriptTask] = []
        self.awaited: ScriptTask | None = None
        self.base: Turn | None = None
        """While it runs, the entry of the task's frames that its own lie on."""
        self.frames: list[Resumable] = []
        """While it awaits, its own."""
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

    __slots__ = ("delays", "live", "made", "ready", "regained", "schedule")
    rank: ClassVar[int] = 2

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.live: dict[ScriptTask, None] = {}
        """Those that are pending, or failed and not yet observed."""
        self.delays: list[tuple[float, int, ScriptTask]] = []
        self.ready: list[ScriptTask] = []
        self.made = 0
        self.regained = 0
        """How many more frames are free than the running task believes."""

    def make(self) -> ScriptTask:
        if len(self.live) >= MAX_TASKS:
            raise Fault(
                f"There are {MAX_TASKS} unfinished tasks already",
                "Await tasks before starting more. A failed one counts until its result is read.",
            )
        self.schedule.task.allocate(4 * OBJECT_BYTES)
        job = ScriptTask(self)
        self.live[job] = None
        self.made += 1
        return job

    def delay(self, milliseconds: int) -> ScriptTask:
        job = self.make()
        if milliseconds == 0:
            self.finish(job)
        else:
            deadline = round(self.schedule.now() + milliseconds / 1000, 7)
            heapq.heappush(self.delays, (deadline, self.made, job))
            self._changed()
        return job

    def finish(self, job: ScriptTask) -> None:
        job.env = None
        if job.failure is None:
            job.status = "done"
            del self.live[job]
        else:
            job.status = "failed"
        if job.waiters:
            self.ready += job.waiters
            job.waiters = []
            self._changed()

    def _changed(self) -> None:
        # The schedule looks for itself once it has served these tasks.
        if self not in self.schedule.busy or self.schedule.task.alarm is None:
            self.schedule.changed()

    def due(self) -> float | None:
        return -math.inf if self.ready else self.delays[0][0] if self.delays else None

    def serve(self, task: Task) -> Outcome:
        now, delays = self.schedule.now() + TOLERANCE, self.delays
        while delays and delays[0][0] <= now:
            task.fuel -= 20
            self.finish(heapq.heappop(delays)[2])
        return self.next_turn(task, _MAX_PER_CHECKPOINT)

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
                job.env = job.awaited = None
                job.frames, job.waiters = [], []
        self.live, self.delays, self.ready = {}, [], []


class Turn(Request):
    """Run `job` until it awaits something unfinished, or ends, and then up to `more` ready ones.

    It lies among the task's frames, below those of `job`. With no `first` request, `job` goes on
    from its `Await`.
    """

    __slots__ = ("first", "job", "more", "outer", "regained", "room")

    def __init__(self, job: ScriptTask, first: Request | None, more: int) -> None:
        self.job, self.first, self.more = job, first, more
        self.outer: ScriptTask | None = None
        self.regained = self.room = 0

    def start(self, task: Task) -> Outcome:
        job, first, self.first = self.job, self.first, None
        tasks = job.owner
        self.outer, self.regained, self.room = tasks.schedule.current, tasks.regained, task.room
        task.frames.append(self)
        tasks.schedule.current, job.base = job, self
        tasks.regained += task.room - job.room
        if (awaited := job.awaited) is None:
            return first
        task.frames += job.frames
        job.frames, job.awaited = [], None
        return awaited.value if awaited.status == "done" else awaited.result()

    def _leave(self, task: Task) -> Tasks:
        tasks = self.job.owner
        task.room = self.room
        tasks.schedule.current, tasks.regained, self.job.base = self.outer, self.regained, None
        return tasks

    def resume(self, task: Task, value: Any) -> Outcome:
        tasks, job = self._leave(task), self.job
        del task.frames[-1]
        if not job.frames:
            job.value = value
            tasks.finish(job)
        return tasks.next_turn(task, self.more)

    def throw(self, task: Task, error: BaseException) -> Outcome:
        tasks = self._leave(task)
        if not isinstance(error, Fault):
            raise error
        self.job.failure = error.message, error.hint, tuple(error.frames), error.__cause__
        tasks.finish(self.job)
        return tasks.next_turn(task, self.more)


class _Suspend(Request):
    """Put the frames of the running Async task aside, which ends its `Turn`."""

    __slots__ = ()

    def start(self, task: Task) -> None:
        job, frames = task.state.schedule.current, task.frames
        while frames[-1] is not job.base:
            job.frames.insert(0, frames.pop())


_SUSPEND = _Suspend()


def tasks_of(task: Task) -> Tasks:
    run: Run = task.state
    if run.schedule is not None and run.schedule.current is not None:
        return run.schedule.current.owner
    if run.initialising:
        raise Fault(
            "A task cannot be started while the globals are being initialised",
            "Start it in `Main`.",
        )
    return run.scheduled().service(Tasks)


def start(task: Task, env: Env, routine: Routine, args: Sequence[Any]) -> Outcome:
    tasks = tasks_of(task)
    task.allocate(_COROUTINE_BYTES)
    own = fork(task, env)
    job = tasks.make()
    # Or else a chain of tasks, each started by the last after an `Await`, would run out of frames.
    job.env, job.room = own, task.room + tasks.regained
    return ignoring(Turn(job, Deferred(_begin, job.room, own, routine, args), 0), job)


def _begin(task: Task, room: int, env: Env, routine: Routine, args: Sequence[Any]) -> Call:
    task.room = room
    return Call(env, routine, args)


def complete(task: Task, job: ScriptTask) -> Outcome:
    """Serve the run until `job`, its entry, has ended."""
    if job.status != "pending":
        return job.result()
    return then(ignoring(job.owner.schedule.sleep(task, math.inf), job), complete)


@primitive("uo.start_task", returns=OBJECT, steps=50)
def start_task(task: Task, env: Env, procedure: Procedure, *args: Any) -> Outcome:
    routine = routine_of(env, procedure.key, procedure.name)
    return start(task, env, routine, args)


@primitive("uo.await", returns=lambda job: VALUE if job & OBJECT else NEVER, steps=10)
def await_task(task: Task, job: Any) -> Outcome:
    if type(job) is not ScriptTask:
        raise Fault(
            f"`Await` needs a task, not {describe(job)}",
            "`Delay(ms)` and a call of an Async Function give one.",
        )
    schedule = task.state.schedule
    if job.owner.schedule is not schedule:
        raise Fault("This task belongs to another run, so it cannot be awaited here")
    if job.status == "pending":
        me = schedule.current
        assert me is not None
        assert me.base is not None
        link: ScriptTask | None = job
        while link is not None:
            if link is me:
                raise Fault("This task would wait for itself, through the tasks that it awaits")
            task.fuel -= 1
            link = link.awaited
        me.awaited = job
        job.waiters.append(me)
        return _SUSPEND
    return job.result()
