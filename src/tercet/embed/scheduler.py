"""Shares one thread out among the jobs of many scripts.

Scripts take turns. Within a script a job keeps its place until it waits or ends, so pre-emption
never changes the order in which one script's jobs run.
"""

import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

from tercet.embed.jobs import BLOCKED, DONE, NEVER, PREEMPTED, READY, RUNNING, UNBOUNDED, Job
from tercet.errors import InternalError, RunError, UsageError, public
from tercet.runtime.errors import Cancelled, Exit, Unwind
from tercet.scheduler.clock import EngineClock
from tercet.scheduler.timetable import Timetable

if TYPE_CHECKING:
    from tercet.embed.porter import Porter
    from tercet.embed.resident import Resident
    from tercet.scheduler.awaiting import Bridge

_TURN_SECONDS = 0.00025
_MIN_TURN_STEPS = 100


class Scheduler:
    def __init__(
        self, clock: EngineClock, report: Callable[["Resident", RunError, bool], object]
    ) -> None:
        self.clock = clock
        self.report = report
        """Takes an error that no caller waits for, and whether the script survived it."""
        self.timetable = Timetable()
        self.thread = threading.get_ident()
        self.residents: dict[Resident, None] = {}
        self.ring: deque[Resident] = deque()
        """The scripts that have a job ready, in the order of their turns."""
        self.stops: deque[Resident] = deque()
        """The scripts that other threads have asked to stop."""
        self.doorbell = threading.Event()
        self.bridge: Bridge | None = None
        self.porter: Porter | None = None
        self.jobs_started = 0
        self.steps = 0
        self.excused = 0.0
        """The seconds that jobs have waited for the compiler, which count against no limit."""
        self.round = 0
        """How many times the clock has been looked at."""
        self.hurried = False
        """Whether every wait passes at once, with no end set."""
        self.stepped = False
        """Whether the host moves the clock itself."""
        self.slice_bounds = (16, 200_000)

    def check_thread(self) -> None:
        if threading.get_ident() != self.thread:
            raise UsageError(
                "An engine belongs to the thread that made it, and only Script.stop may be called"
                " from another. Make an engine for each thread"
            )

    def own_time(self) -> float:
        """Read a real clock that stands still while the compiler is waited for."""
        return perf_counter() - self.excused

    # Queueing

    def make_ready(self, job: Job) -> None:
        job.status = READY
        job.instance.ready.append(job)
        self.enlist(job.instance)

    def enlist(self, resident: "Resident") -> None:
        if resident.ready and not resident.enlisted and not resident.paused:
            resident.enlisted = True
            self.ring.append(resident)
            if self.bridge is not None:
                self.bridge.nudge()

    def unblock(self, job: Job) -> None:
        if job.status == BLOCKED:
            self.make_ready(job)

    def wake_due(self, *, new_frame: bool) -> None:
        self.round += 1
        if self.timetable.calls:
            self.timetable.make_due_calls(self.clock.ticks())
        for job in self.timetable.take_due(self.clock.ticks(), new_frame=new_frame):
            self.make_ready(job)

    # Running

    def serve(self, deadline: float = NEVER, steps: int = UNBOUNDED) -> None:
        """Give out turns until every job waits, or `deadline` passes, or `steps` are taken."""
        ring = self.ring
        last_step = self.steps + steps
        share = steps if steps == UNBOUNDED else max(steps // (len(ring) or 1), _MIN_TURN_STEPS)
        self.obey_stops()
        while ring:
            resident = ring.popleft()
            resident.enlisted = False
            until = NEVER if deadline == NEVER else min(deadline, perf_counter() + _TURN_SECONDS)
            self.serve_script(resident, until, min(share, last_step - self.steps))
            self.obey_stops()
            if self.steps >= last_step or perf_counter() >= deadline:
                break

    def serve_script(self, resident: "Resident", until: float, steps: int) -> None:
        ready = resident.ready
        last_step = self.steps + steps
        try:
            while ready and not resident.paused:
                job = ready.popleft()
                if job.status == DONE:
                    continue
                self.turn(job, until, last_step - self.steps)
                if job.status == PREEMPTED:
                    ready.appendleft(job)
                    break
                if self.steps >= last_step or perf_counter() >= until:
                    break
        finally:
            self.enlist(resident)

    def turn(self, job: Job, until: float, steps: int, error: Unwind | None = None) -> None:
        """Run `job`, which is in no queue, until it waits, ends or has had its turn."""
        resident, budget = job.instance, job.budget
        allowed = resident.max_steps - budget.steps
        least = steps if steps < allowed else allowed
        start = job.granted - job.fuel
        job.turn_mark, job.limit_mark, job.mark = start + steps, start + allowed, start + least
        if job.fuel > least:
            job.limit_fuel(least)
        job.status = RUNNING
        job.until = until
        job.since = perf_counter()
        try:
            ended = job.resume(error)
        except BaseException:
            self.abort(job)
            raise
        self.end_turn(job, start, ended)

    def end_turn(self, job: Job, start: int, ended: bool) -> None:
        """Settle up for a turn at whose start `job` had taken `start` steps."""
        resident, budget = job.instance, job.budget
        seconds = perf_counter() - job.since
        budget.seconds += seconds
        resident.slice_seconds += seconds
        taken = job.granted - job.fuel - start
        budget.steps += taken
        resident.steps += taken
        self.steps += taken
        if ended:
            self._finish(job)

    # Ending

    def _finish(self, job: Job) -> None:
        resident, budget = job.instance, job.budget
        exited = failed = False
        try:
            job.result = job.finish()
        except Exit:
            exited = resident.exited = True
        except Cancelled as stop:
            if not resident.exiting:
                job.error = budget.error or public(stop)
        except Unwind as error:
            job.error, failed = public(error), True
        except Exception as error:
            job.error, failed = InternalError(f"Tercet itself failed: {error!r}"), True
            job.error.__cause__ = error
        except BaseException:
            job.error = public(Cancelled())
            raise
        finally:
            job.status = DONE
            for watcher in job.watchers:
                watcher()
            resident.release(job)
        if exited:
            resident.exiting = True
            self.stop(resident)
            resident.exiting = False
        elif failed and budget.error is None:
            assert job.error is not None
            budget.error = job.error
            for other in [other for other in resident.jobs if other.budget is budget]:
                self.cancel(other)
            if not budget.claimed:
                self.report(resident, job.error, False)

    def cancel(self, job: Job, error: Unwind | None = None) -> None:
        """Unwind `job` now or, if it is inside a host function, at its next poll."""
        if job.status == DONE:
            return
        job.cancelled = True
        if job.status == RUNNING:
            job.limit_fuel(-1)
            return
        while job.status != DONE:
            self.timetable.remove(job)
            self.turn(job, NEVER, UNBOUNDED, error or Cancelled())

    def abort(self, job: Job) -> None:
        """End a job whose resumer was hit by Ctrl-C between two switches."""
        job.status = BLOCKED
        if job.leg.dead:
            # It struck the leg itself, outside its body. With no frames, it is not pooled again.
            job.leg.body, job.leg.frames = None, 0
        if job.leg.body is None:
            if job.leg.caller is None:
                self._finish(job)
                return
            job.leg = job.leg.caller
        self.cancel(job)

    def stop(self, resident: "Resident") -> None:
        resident.stopping = False
        for job in list(resident.jobs):
            self.cancel(job)
        resident.ready.clear()

    def ask_to_stop(self, resident: "Resident") -> None:
        """The one thing that another thread may do."""
        resident.stopping = True
        self.stops.append(resident)
        self.doorbell.set()
        if self.bridge is not None:
            self.bridge.nudge_from_afar()

    def obey_stops(self) -> None:
        while self.stops:
            resident = self.stops.popleft()
            if resident.stopping:
                self.stop(resident)

    def shut_down(self) -> None:
        """Unwind every job, since a waiting greenlet is never collected. No script code runs."""
        for resident in list(self.residents):
            resident.discard()
        self.ring.clear()
        self.timetable.calls.clear()
        porter, self.porter = self.porter, None
        if porter is not None:
            porter.dismiss()
        if self.bridge is not None:
            self.bridge.close()
