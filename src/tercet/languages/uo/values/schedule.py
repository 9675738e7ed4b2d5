"""When timers fire, game events are handled and Async tasks go on.

All three are served during waits, and otherwise after fixed numbers of steps. So where they
interrupt a script depends on neither the tier nor the size of a slice.
"""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.instance import LONGEST_WAIT
from tercet.runtime.requests import Continuation, Deferred, Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Value

if TYPE_CHECKING:
    from tercet.languages.uo.values.tasks import ScriptTask, Tasks

STEPS_PER_CHECKPOINT = 20_000
VIRTUAL_SECONDS_PER_CHECKPOINT = 0.001
TOLERANCE = 1e-6
"""Sums of seconds are rounded, so a time this near counts as reached."""


class Service(Protocol):
    """One kind of work. It is never served again while it is being served."""

    rank: ClassVar[int]
    """Lower ranks are served first."""

    def __init__(self, schedule: "Schedule") -> None: ...

    def due(self) -> float | None:
        """Return when there is next something to do: infinity if unknown, `None` if never."""

    def serve(self, task: Task) -> Outcome: ...

    def close(self) -> None: ...


S = TypeVar("S", bound=Service)


class Schedule(Value):
    __slots__ = ("ahead", "busy", "current", "env", "services", "task", "tasks")

    def __init__(self, task: Task, env: Env) -> None:
        self.task = task
        self.env = env
        """The globals of the entry procedure."""
        self.current: ScriptTask | None = None
        """The Async task that is running."""
        self.tasks: Tasks | None = None
        """The one of its services that runs those."""
        self.services: list[Service] = []
        self.busy: list[Service] = []
        self.ahead = 0.0
        """How far computing has taken this run on a virtual clock. Its next wait catches up."""

    def find(self, kind: type[S]) -> S | None:
        for service in self.services:
            if isinstance(service, kind):
                return service
        return None

    def service(self, kind: type[S]) -> S:
        service = self.find(kind)
        if service is None:
            service = kind(self)
            self.services = sorted([*self.services, service], key=lambda each: each.rank)
        return service

    @compiled
    def now(self) -> float:
        now: float = self.task.instance.now()
        return max(now, self.ahead)

    def interrupted(self) -> Env:
        """Return the globals of the code that is running, which a handler starts from."""
        return self.current.env if self.current and self.current.env else self.env

    @compiled
    def changed(self) -> None:
        """Take note of new work, which may come from the host or from another run."""
        if self.task.state is not None and self.task.state.schedule is self:
            if self.task.alarm is None:
                self.arm()
            self.task.instance.wake(self.task)

    @compiled
    def arm(self) -> None:
        alarm: Any = None
        for service in self.services:
            if service.due() is not None:
                alarm = self._ring
        self.task.set_alarm(STEPS_PER_CHECKPOINT, alarm)

    def _ring(self, task: Task, _: None) -> Outcome:
        # Sleeping here would count as a wait, and free an endless loop from the time limit.
        if self._next_due() < math.inf:
            if task.instance.clock.virtual:
                self.ahead = self.now() + VIRTUAL_SECONDS_PER_CHECKPOINT
            task.instance.watch_clock(task)
        return self.serve(task)

    @compiled
    def _due(self, service: Service) -> float:
        due = None if service in self.busy else service.due()
        return math.inf if due is None else due

    @compiled
    def _next_due(self) -> float:
        first = math.inf
        for service in self.services:
            first = min(first, self._due(service))
        return first

    @compiled
    def serve(self, task: Task, _: None = None) -> Outcome:
        self.arm()
        return self._serve_each(task, None, self.services, 0)

    @compiled
    def _serve_each(self, task: Task, _: None, services: list[Service], done: int) -> Outcome:
        while done < len(services):
            service, done = services[done], done + 1
            if self._due(service) <= self.now() + TOLERANCE:
                self.busy.append(service)
                serving = Continuation(Deferred(service.serve), (service,), cleanup=self._served)
                return then(serving, self._serve_each, services, done)
        return None

    @compiled
    def _served(self, task: Task, service: Service) -> None:
        if service in self.busy:
            self.busy.remove(service)
        self.arm()

    @compiled
    def sleep(self, task: Task, deadline: float) -> Outcome:
        """Sleep until `deadline` or the next work, whichever is first, and then serve."""
        until = max(min(deadline, self._next_due()), self.now())
        seconds = min(max(until - task.instance.now(), 0.0), LONGEST_WAIT)
        return then(task.instance.sleep(task, seconds), self.serve)

    def nap(self, task: Task, seconds: float) -> Outcome:
        if seconds == math.inf == self._next_due():
            return then(task.instance.doze(task), self.serve)
        return self.sleep(task, self.now() + seconds)

    @compiled
    def wait(self, seconds: float) -> Outcome:
        deadline = self.now() + seconds
        return then(self.serve(self.task), self._wait_until, deadline, True)

    @compiled
    def _wait_until(self, task: Task, _: None, deadline: float, first: bool) -> Outcome:
        if not first and self.now() + TOLERANCE >= deadline:
            return None
        return then(self.sleep(task, deadline), self._wait_until, deadline, False)

    def close(self) -> None:
        self.task.set_alarm(0, None)
        for service in self.services:
            service.close()
        self.services, self.tasks = [], None
