"""The short way for `Script.call`: one job, kept between calls, that does each in turn.

Starting and ending a job costs several times as much as a trivial call. So an engine keeps one
parked, and hands it call after call. The moment a call does anything but return, by waiting or
failing or going deep, the job becomes an ordinary one and the scheduler takes over.
"""

from collections.abc import Sequence
from time import perf_counter
from typing import Any

from greenlet import getcurrent

from tercet.embed import calling
from tercet.embed.driving import wait_for
from tercet.embed.formulas import Formula
from tercet.embed.jobs import DONE, NEVER, RUNNING, UNBOUNDED, Budget, Job
from tercet.embed.resident import Resident
from tercet.languages.contract import Invoker
from tercet.runtime.legs import Leg, current_task
from tercet.runtime.values import MISSING


class _Awaited(Budget):
    claimed = True


class Porter(Job):
    __slots__ = ("parked",)

    def __init__(self, resident: Resident) -> None:
        super().__init__(resident, Budget(), 0)
        self.parked = True
        """False once it has become an ordinary job."""
        self.status = RUNNING
        self.until = NEVER
        self.mark = self.turn_mark = self.limit_mark = UNBOUNDED
        self.begin(self._serve)
        self.resume()

    def _serve(self) -> Any:
        hand_back = self.resumer.switch
        # The answer leaves in a list, so that this frame does not keep it alive.
        answer: list[Any] = []
        order = hand_back(answer)
        while order:
            invoker, args = order
            border = self.instance.border
            for arg in args:
                if type(arg) is not int or not border.least <= arg <= border.greatest:
                    args = border.give_all(self, args)
                    break
            result = invoker(self, args)
            if type(result) not in border.unchanged:
                result = border.take(self, result)
            if not self.parked or self.cancelled or self.coroutines or self.adopted or self.alarm:
                return result
            answer.append(result)
            order = invoker = args = arg = result = None
            order = hand_back(answer)
        return None

    def move_to(self, resident: Resident) -> None:
        self.instance.charged += self.allocated
        self.allocated = 0
        self.instance = resident
        self.room = resident.room
        self.floor = max(resident.room - self.leg.frames, 0)

    def dismiss(self) -> None:
        self.resume()
        self.finish()


def call(resident: Resident, invoker: Invoker, args: Sequence[Any]) -> Any:
    """Do as `calling.complete` does with `calling.invoke`."""
    scheduler, jobs, caller = resident.scheduler, resident.jobs, getcurrent()
    job = scheduler.porter
    # That it was parked by this very greenlet shows that the thread is right, and in no task.
    if job is None or job.resumer is not caller or scheduler.stops or resident.paused:
        return _call_slowly(resident, invoker, args)
    if jobs and len(jobs) >= resident.max_tasks:
        return _call_slowly(resident, invoker, args)
    if job.instance is not resident:
        job.move_to(resident)
    if type(invoker) is Formula and (result := invoker.attempt(job, args)) is not MISSING:
        return result
    budget = job.budget = _Awaited()
    job.number = scheduler.jobs_started
    start, leg = job.granted - job.fuel, job.leg
    leg.gr_context = job.context = caller.gr_context
    scheduler.porter = jobs[job] = None
    try:
        job.since = perf_counter()
        answer = leg.switch(invoker, args)
        now = perf_counter()
    except BaseException:
        job.parked = False
        scheduler.abort(job)
        raise
    if not answer:
        return _hand_over(job, start, leg)
    resident.slice_seconds += now - job.since
    taken = job.granted - job.fuel - start
    resident.steps += taken
    scheduler.steps += taken
    del jobs[job]
    scheduler.porter = job
    if jobs:
        budget.claimed = False
    elif resident.output.unfinished:
        resident.output.flush()
    return answer.pop()


def _hand_over(job: Porter, start: int, leg: Leg) -> Any:
    scheduler = job.instance.scheduler
    job.parked = False
    scheduler.end_turn(job, start, leg.body is None if job.leg is leg else job.resume())
    if job.status != DONE:
        wait_for(scheduler, job)
    job.budget.claimed = False
    return job.outcome()


def _call_slowly(resident: Resident, invoker: Invoker, args: Sequence[Any]) -> Any:
    result = calling.complete(resident, calling.invoke, invoker, args)
    scheduler = resident.scheduler
    # A limit of steps needs marks of its own for each call.
    wanted = scheduler.porter is None and resident.limits.steps is None and not resident.closed
    if wanted and current_task() is None:
        scheduler.porter = Porter(resident)
    return result
