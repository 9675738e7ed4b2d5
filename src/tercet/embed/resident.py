"""One loaded script: its jobs, its meter, and what its code may ask of the engine."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from sys import getrefcount
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from tercet.embed.jobs import (
    AWAITING_FRAME,
    BLOCKED,
    DONE,
    NEVER,
    PREEMPTED,
    SLEEPING,
    UNBOUNDED,
    Budget,
    Job,
)
from tercet.embed.scheduler import Scheduler
from tercet.errors import (
    Fatal,
    FatalError,
    HostFault,
    LimitError,
    ScriptError,
    UsageError,
    public,
)
from tercet.languages.contract import Driver, Invoker, Language
from tercet.runtime.code import Code, Env, Site
from tercet.runtime.errors import Cancelled, Fault, LimitReached, Unwind
from tercet.runtime.host import Folder
from tercet.runtime.instance import Instance
from tercet.runtime.legs import current_task
from tercet.runtime.task import Task
from tercet.scheduler import cycles, memory
from tercet.scheduler.clock import TICKS, to_ticks
from tercet.scheduler.limits import Limits
from tercet.scheduler.output import Output

if TYPE_CHECKING:
    from weakref import ref

    from tercet.embed.script import Script
    from tercet.interop.marshal import Border

_SLICE_SECONDS = 0.00025
_FIRST_SLICE = 1000
# A switch, a new task or a line of output takes microseconds, and is priced to match.
_SWITCH_STEPS = 100
# A shorter wait gives the host no rest, so it renews no limit.
_LEAST_REST = TICKS // 1000


class Resident(Instance):
    border: "Border"
    driver: Driver
    script: "ref[Script]"
    """Weak, so that a waiting job does not keep the engine from being dropped."""

    def __init__(
        self,
        scheduler: Scheduler,
        language: Language,
        code: Code,
        *,
        limits: Limits,
        seed: int | None,
        files: Folder,
        output: Output,
    ) -> None:
        self.scheduler = scheduler
        self.language = language
        self.clock = scheduler.clock
        self.started = self.clock.now()
        self.seed = seed
        self.files = files
        self.output = output
        self.variables = {}
        self.env = Env(code)
        self.state = None
        self.retired: list[Env] = []
        """Globals from before a reload that frames or closures still use."""
        self.invokers: dict[str, Invoker] = {}

        self.jobs: dict[Job, None] = {}
        self.ready: deque[Job] = deque()
        self.enlisted = self.paused = self.stopping = self.closed = False
        self.exited = self.exiting = self.closing = False

        self.limits = limits
        self.room = min(limits.depth or UNBOUNDED, language.depth_limit or UNBOUNDED)
        self.max_seconds = limits.seconds or NEVER
        self.max_steps = limits.steps or UNBOUNDED
        self.max_tasks = limits.tasks or UNBOUNDED
        self.steps = 0
        self.charged = 0
        """The bytes found alive by the last walk, and all that was allocated since."""
        self.walk_at = limits.memory or UNBOUNDED
        self.tally = cycles.Tally(self.walk_at)

        least, most = scheduler.slice_bounds
        self.slice = max(least, min(_FIRST_SLICE, most))
        self.slice_seconds = 0.0
        self.spare_fuel = self.slice
        """A slice runs on from job to job, so that many short calls are metered as one long one."""
        scheduler.residents[self] = None

    # Jobs

    def new_job(
        self, body: Callable[..., Any], args: Sequence[Any], budget: Budget | None = None
    ) -> Job:
        """Make a job, in no queue yet, that will run `body(job, *args)`."""
        if len(self.jobs) >= self.max_tasks:
            raise LimitReached(
                "tasks", f"The script has more than its limit of {self.max_tasks:,} tasks"
            )
        scheduler = self.scheduler
        scheduler.jobs_started += 1
        job = Job(self, budget or Budget(), scheduler.jobs_started)
        job.fuel = job.granted = self.spare_fuel
        self.spare_fuel = 0
        job.begin(partial(body, job, *args))
        self.jobs[job] = None
        return job

    def release(self, job: Job) -> None:
        """Forget a job that has ended."""
        del self.jobs[job]
        self.spare_fuel = job.fuel if job.fuel > 0 else 0
        self.charged += job.allocated
        job.state = job.alarm = None
        job.adopted = ()
        if self.output.unfinished and not self.jobs:
            self.output.flush()

    def discard(self) -> None:
        """End every job, and let go of all that the script holds."""
        self.closed = True
        self.scheduler.stop(self)
        self.scheduler.residents.pop(self, None)
        self.invokers.clear()
        if not self.jobs:
            for cell in self.env.cells:
                cell.value = None
            self.state = None
            self.variables = {}
            self.retired.clear()
            self.border.forget()
            charged, self.charged = self.charged, 0
            self.tally.note(charged, 0)

    def check_usable(self) -> None:
        self.scheduler.check_thread()
        if self.closed:
            raise UsageError("The script is closed")
        self.scheduler.obey_stops()

    @contextmanager
    def replacing(self, code: Code) -> Iterator[Env]:
        """Carry the globals over to `code`, and give the old ones, which a failure puts back."""
        old = self.env
        values = [cell.value for cell in old.cells]
        self.env = old.carry_over(code)
        self.invokers.clear()
        try:
            yield old
        except BaseException:
            self.env = old
            for cell, value in zip(old.cells, values, strict=True):
                cell.value = value
            raise
        finally:
            self.invokers.clear()

    def succeed(self, old: Env) -> None:
        """Send the calls of all older code to `self.env`, which has replaced `old`."""
        # Each leads straight to the newest, so that one old frame keeps no version in between.
        self.retired.append(old)
        for env in self.retired:
            env.retire(self.env)
        held = map(getrefcount, self.retired)
        self.retired = [
            env for count, env in zip(list(held), self.retired, strict=True) if count > 2
        ]
        for job in self.jobs:
            for env in job.adopted:
                latest = env.latest
                if latest.code is not self.env.code:
                    successor = latest.carry_over(self.env.code)
                    latest.retire(successor)
                    env.retire(successor)

    # Waiting

    def wait(self, job: Job, status: int) -> None:
        """Suspend `job`, the running one, which something has been told to make ready."""
        scheduler, budget = self.scheduler, job.budget
        began, really_began = scheduler.clock.ticks(), perf_counter()
        job.status = status
        job.suspend()
        if status == BLOCKED and (perf_counter() - really_began) * TICKS >= _LEAST_REST:
            rested = True
        elif budget.hurried or scheduler.hurried:
            rested = False
        else:
            rested = status == AWAITING_FRAME or scheduler.clock.ticks() - began >= _LEAST_REST
        if rested and budget.renewed != scheduler.round:
            budget.renewed = scheduler.round
            budget.seconds = 0.0
            budget.output = 0

    def before_waiting(self, job: Job) -> None:
        job.fuel -= _SWITCH_STEPS
        if job.cancelled or len(job.coroutines) > job.legs_paid:
            self.account(job, 0)

    def preempt(self, job: Job) -> None:
        job.status = PREEMPTED
        job.suspend()

    def sleep(self, task: Task, seconds: float) -> None:
        job = cast(Job, task)
        self.before_waiting(job)
        scheduler = self.scheduler
        scheduler.timetable.add_sleeper(job, scheduler.clock.ticks() + to_ticks(seconds))
        self.wait(job, SLEEPING)

    def next_frame(self, task: Task) -> None:
        job = cast(Job, task)
        self.before_waiting(job)
        self.scheduler.timetable.frame_waiters[job] = None
        self.wait(job, AWAITING_FRAME)

    def wake(self, task: Task) -> None:
        job = cast(Job, task)
        if job.status == SLEEPING:
            self.scheduler.timetable.remove(job)
            self.scheduler.make_ready(job)

    def spawn(self, body: Callable[[Task], object]) -> Task:
        parent = current_task()
        budget = None
        if isinstance(parent, Job) and parent.instance is self:
            budget = parent.budget
            parent.fuel -= _SWITCH_STEPS
            parent.allocated += memory.LEG_BYTES
            self.account(parent, memory.LEG_BYTES)
        job = self.new_job(body, (), budget)
        self.scheduler.make_ready(job)
        return job

    def cancel(self, task: Task) -> None:
        self.scheduler.cancel(cast(Job, task))
        if task is current_task():
            raise Cancelled

    def running(self, task: Task) -> bool:
        return cast(Job, task).status != DONE

    def computing_seconds(self, task: Task) -> float:
        job = cast(Job, task)
        return job.budget.seconds + perf_counter() - job.since

    def adopt(self, task: Task, env: Env) -> None:
        job = cast(Job, task)
        # A job that calls its script through the host again and again is done with most of these.
        held = list(map(getrefcount, job.adopted))
        job.adopted = (*(e for n, e in zip(held, job.adopted, strict=True) if n > 2), env)

    # Output and errors

    def write(self, task: Task, text: str) -> None:
        job = cast(Job, task)
        if job.cancelled:
            raise Cancelled
        job.fuel -= _SWITCH_STEPS
        job.bulk(len(text))
        job.budget.output += len(text)
        limit = self.limits.output
        if limit is not None and job.budget.output > limit:
            message = f"The script printed more than its limit of {limit:,} characters"
            raise LimitReached("output", message)
        try:
            self.output.write(job, text)
        except Exception as error:
            raise self.host_failure(error, "output") from error

    def report(self, fault: Fault) -> None:
        self.scheduler.report(self, public(fault), True)

    def too_deep(self) -> Unwind:
        hint = "Check that the recursion has a case that ends it"
        message = f"Calls are nested more than {self.room:,} deep"
        if self.room == self.language.depth_limit:
            return Fault(message, hint)
        return LimitReached("depth", f"{message}, which is the depth limit", hint)

    def host_failure(self, error: Exception, function: str) -> BaseException:
        failure: Unwind
        if isinstance(error, FatalError):
            failure = Fatal(error.message, error.hint)
        elif isinstance(error, ScriptError):
            if error.fault is not None:
                return error.fault
            failure = Fault(error.discreet or error.message, error.hint)
        elif isinstance(error, LimitError):
            failure = LimitReached(error.limit, error.message, error.hint)
        else:
            failure = HostFault(f"The host's `{function}` failed with {type(error).__name__}")
        failure.__cause__ = error
        return failure

    # The meter

    def checkpoint(self, task: Task, site: Site | None) -> tuple[int, float]:
        job: Job = task  # type: ignore[assignment]  # `cast` would cost a call
        now = perf_counter()
        budget = job.budget
        seconds = now - job.since
        job.since = now
        budget.seconds += seconds
        seconds += self.slice_seconds
        self.slice_seconds = 0.0
        self.charged += job.allocated
        job.allocated = 0
        steps = job.granted - job.fuel

        if seconds < _SLICE_SECONDS / 2:
            # A slice that was cut short to meet a mark says nothing of a longer one.
            if steps <= job.mark:
                self.slice = min(self.slice * 2, self.scheduler.slice_bounds[1])
        elif seconds > _SLICE_SECONDS * 2:
            shrunk = int(self.slice * _SLICE_SECONDS / seconds)
            self.slice = max(shrunk, self.scheduler.slice_bounds[0])

        if (
            steps > job.mark
            or now >= job.until
            or budget.seconds > self.max_seconds
            or self.charged > self.walk_at
            or job.cancelled
            or self.stopping
            or self.paused
            or len(job.coroutines) > job.legs_paid
        ):
            if steps > job.limit_mark:
                message = f"The script took more than its limit of {self.max_steps:,} steps"
                raise LimitReached("steps", message)
            self.account(job, 0)
            if steps > job.turn_mark or job.since >= job.until or self.paused:
                self.preempt(job)
            # Time that this job spent before a pause is not the next slice's.
            self.slice_seconds = 0.0
        left = job.mark - steps
        return (self.slice if self.slice < left else left), seconds

    def account(self, task: Task, size: int) -> None:
        job = cast(Job, task)
        self.charged += job.allocated
        job.allocated = 0
        if len(job.coroutines) > job.legs_paid:
            self.charged += (len(job.coroutines) - job.legs_paid) * memory.FULL_LEG_BYTES
            job.legs_paid = len(job.coroutines)
        self._check_time(job)
        if self.charged > self.walk_at:
            self._weigh(job, size)

    def excuse(self, task: Task, seconds: float) -> None:
        job = cast(Job, task)
        job.since += seconds
        self.scheduler.excused += seconds

    def _check_time(self, job: Job) -> None:
        now = perf_counter()
        job.budget.seconds += now - job.since
        self.slice_seconds += now - job.since
        job.since = now
        if job.cancelled or self.stopping:
            raise Cancelled
        if job.budget.seconds > self.max_seconds:
            raise LimitReached(
                "seconds",
                f"The script ran past its time limit of {self.max_seconds:g} s",
                "Check that every loop ends, or waits",
            )

    def _weigh(self, job: Job, size: int) -> None:
        """Find what is alive, and fail unless `size` more bytes fit beside it."""
        limit = self.limits.memory or UNBOUNDED
        self.charged -= size
        before, alive = self.charged, 0
        if size <= limit:
            for alive in memory.weigh(self):
                if alive + size > limit:
                    break
                self._check_time(job)
                if job.since >= job.until:
                    self.preempt(job)
            else:
                self.tally.note(before, alive)
                self._check_time(job)
            self.slice_seconds = 0.0
        if alive + size > limit:
            self.walk_at = limit
            # The next call then polls at once, and so cannot add to data that is past the limit.
            job.limit_fuel(0)
            amount = f"{limit / (1 << 20):,g} MiB" if limit >= 1 << 20 else f"{limit:,} bytes"
            raise LimitReached("memory", f"The script needs more than its memory limit of {amount}")
        self.charged = alive + size + max(self.charged - before, 0)
        self.walk_at = max(limit, alive + size + limit // 4)
