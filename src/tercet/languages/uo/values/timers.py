"""Timers. The methods that a script sees are in the library."""

from typing import ClassVar

from tercet.languages.uo.values.calls import call
from tercet.languages.uo.values.program import Procedure, Shape
from tercet.languages.uo.values.resources import Resource
from tercet.languages.uo.values.schedule import TOLERANCE, Schedule
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Continuation, Deferred, Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Value

MAX_TIMERS = 1024
_MAX_PER_CHECKPOINT = 64


class Timers(Value):
    """The timers of one run."""

    __slots__ = ("schedule", "soonest", "timers")
    rank: ClassVar[int] = 0

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.timers: dict[ScriptTimer, None] = {}
        """Those not yet disposed, oldest first."""
        self.soonest: float | None = None
        """No timer is due before this."""

    def due(self) -> float | None:
        return self.soonest

    def serve(self, task: Task) -> Outcome:
        now = self.schedule.now() + TOLERANCE
        task.charge(len(self.timers))
        ready = [(timer, timer.deadline) for timer in self.timers if timer.running_by(now)]
        ready.sort(key=lambda pair: round(pair[1], 6))
        firing = then(None, self._fire_next, ready[:_MAX_PER_CHECKPOINT])
        return Continuation(firing, (), cleanup=self._find_soonest)

    def _fire_next(self, task: Task, _: None, ready: list[tuple["ScriptTimer", float]]) -> Outcome:
        while ready:
            timer, deadline = ready.pop(0)
            # An earlier handler may have stopped it, or started it afresh.
            if timer.enabled and timer.deadline == deadline:
                timer.enabled, state = timer.repeating, (timer, timer.starts)
                task.charge(50)
                handler = Deferred(call, self.schedule.interrupted(), timer.handler, Shape(0))
                fired = Continuation(handler, state, self._fired, _failed)
                return then(fired, self._fire_next, ready)
        return None

    def _fired(self, task: Task, _: object, timer: "ScriptTimer", starts: int) -> None:
        if timer.enabled and timer.starts == starts:
            timer.deadline = self.schedule.now() + timer.interval / 1000

    def _find_soonest(self, task: Task) -> None:
        self.soonest = min((t.deadline for t in self.timers if t.enabled), default=None)

    def close(self) -> None:
        for timer in list(self.timers):
            timer.release()


def _failed(task: Task, fault: Fault, timer: "ScriptTimer", starts: int) -> None:
    timer.enabled = False
    raise fault


class ScriptTimer(Resource):
    __slots__ = ("deadline", "enabled", "handler", "interval", "owner", "repeating", "starts")
    type_name = "ScriptTimer"

    def __init__(self, owner: Timers, interval: int, handler: Procedure, repeating: bool) -> None:
        if len(owner.timers) >= MAX_TIMERS:
            raise Fault(
                f"There are {MAX_TIMERS} timers already",
                "Call `Dispose()` on a timer that is no longer needed.",
            )
        owner.timers[self] = None
        self.owner: Timers | None = owner
        self.interval = interval
        self.handler = handler
        self.repeating = repeating
        self.enabled = False
        self.deadline = 0.0
        self.starts = 0

    def running_by(self, time: float) -> bool:
        return self.enabled and self.deadline <= time

    def undisposed(self) -> Timers:
        if self.owner is None:
            raise Fault(
                "This timer has been disposed",
                "`Dispose()`, `End Using` and the end of its run are final. `Stop()` is not.",
            )
        return self.owner

    def restart(self) -> None:
        owner = self.undisposed()
        self.enabled = True
        self.starts += 1
        self.deadline = owner.schedule.now() + self.interval / 1000
        if owner.soonest is None or self.deadline < owner.soonest:
            owner.soonest = self.deadline
        owner.schedule.changed()

    def release(self) -> None:
        self.enabled = False
        if self.owner is not None:
            del self.owner.timers[self]
            self.owner = None
