"""A loaded script, as the host holds it."""

from collections.abc import Mapping, Sequence
from threading import get_ident
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, cast
from weakref import ref

from tercet.embed import calling, porter
from tercet.embed.driving import join
from tercet.embed.jobs import DONE, NEVER, PREEMPTED, RUNNING, UNBOUNDED, Job
from tercet.embed.program import Program
from tercet.embed.resident import Resident
from tercet.embed.task import Task
from tercet.errors import LimitError, UsageError
from tercet.runtime.code import Code
from tercet.runtime.errors import Fault
from tercet.runtime.legs import current_task

if TYPE_CHECKING:
    from tercet.embed.engine import Engine
    from tercet.embed.executable import Executable, ProfileRow

# An event's handler runs at once, but a host in the middle of a tick must soon have control back.
_EVENT_STEPS = 20_000


class Script:
    """One loaded program, with globals, tasks and limits of its own. `Engine.load` makes it."""

    def __init__(
        self, engine: "Engine", program: Program, resident: Resident, variables: Mapping[str, Any]
    ) -> None:
        self.engine = engine
        self.program = program
        self.variables: Mapping[str, Any] = MappingProxyType(variables)
        """The host's values for what its `Api` declared."""
        self._resident = resident
        self._loading: Job
        resident.script = ref(self)

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def functions(self) -> list[str]:
        """The functions that can be called, in the order of the source."""
        return self._resident.driver.functions()

    @property
    def running(self) -> bool:
        """Whether it has a task that has not ended."""
        return bool(self._resident.jobs)

    @property
    def exited(self) -> bool:
        """Whether it has ended itself, as aukimi's `END` does. It can still be called."""
        return self._resident.exited

    @property
    def paused(self) -> bool:
        return self._resident.paused

    @property
    def closed(self) -> bool:
        return self._resident.closed

    @property
    def steps(self) -> int:
        """All the steps that it has taken."""
        return self._resident.steps

    def profile(self) -> list["ProfileRow"]:
        """List the `function`, `span`, `seconds` and `native` of each busy function, most first.

        The times are sampled, and are those of all the engine's scripts of this program.
        """
        return cast("Executable", self._resident.env.code).profile()

    # Calling

    def call(self, name: str, /, *args: Any) -> Any:
        """Run a function to its end and return its result. If it waits, the engine runs on."""
        resident = self._resident
        invoker = resident.invokers.get(name) or calling.find(resident, name)
        return porter.call(resident, invoker, args)

    async def call_async(self, name: str, /, *args: Any) -> Any:
        """Do as `call` does, while the event loop goes on. Cancelling one cancels the other."""
        return await self.start(name, *args)

    def start(self, name: str, /, *args: Any) -> Task:
        """Queue a call. It begins when the engine is next stepped, run or awaited."""
        invoker = calling.find(self._resident, name)
        return Task(self, calling.start(self._resident, calling.invoke, invoker, args))

    def start_main(self, entry: str | None = None, *, echo: bool = False) -> Task:
        """Queue what running the file means, such as `Main`, for when the top level has ended.

        With `echo` the result is printed, if its language does so, instead of being returned.
        """
        if entry is not None:
            calling.find(self._resident, entry)
        return Task(self, calling.start(self._resident, _main, self._loading, entry, echo))

    def raise_event(self, name: str, /, *args: Any) -> Task:
        """Tell the script of an event, which it may ignore. A failure is reported, not raised.

        The handler begins at once if the script is free. If it waits, or is long, it goes on as
        the engine is stepped.
        """
        resident, scheduler = self._resident, self._resident.scheduler
        resident.check_usable()
        caller = current_task()
        if isinstance(caller, Job) and caller.instance is resident and _post(caller, name, args):
            taken = Job(resident, caller.budget, 0)
            taken.status = DONE
            return Task(self, taken)
        free = not resident.paused and caller is None
        free = free and not (resident.ready and resident.ready[0].status == PREEMPTED)
        job = calling.new_job(resident, _event, (name, args))
        if not free:
            scheduler.make_ready(job)
        else:
            scheduler.turn(job, NEVER, _EVENT_STEPS)
            if job.status == PREEMPTED:
                resident.ready.appendleft(job)
                scheduler.enlist(resident)
        return Task(self, job)

    # Control

    def pause(self) -> None:
        """Give it no more turns until `resume`. The clock goes on."""
        self._resident.check_usable()
        self._resident.paused = True
        for job in self._resident.jobs:
            if job.status == RUNNING:
                job.limit_fuel(-1)

    def resume(self) -> None:
        self._resident.check_usable()
        self._resident.paused = False
        self._resident.scheduler.enlist(self._resident)

    def stop(self) -> None:
        """Cancel all its tasks, and keep its globals. Any thread may call this."""
        scheduler = self._resident.scheduler
        if get_ident() == scheduler.thread:
            scheduler.stop(self._resident)
        else:
            scheduler.ask_to_stop(self._resident)

    def reload(self, program: Program) -> None:
        """Rebind the functions to those of `program`, and keep the other globals.

        Only new declarations run. If they fail, the script is left as it was.
        """
        resident = self._resident
        resident.check_usable()
        if program.language != self.program.language:
            raise UsageError(
                f"A script in {self.program.language} cannot become one in {program.language}"
            )
        code = self.engine.code_of(program, reloading=True)
        paused, resident.paused = resident.paused, False
        try:
            calling.complete(resident, _reload, code)
        finally:
            resident.paused = paused
        self.program = program

    def close(self) -> None:
        """Cancel its tasks, run its closing function if it has one, and free what it holds."""
        resident, scheduler = self._resident, self._resident.scheduler
        scheduler.check_thread()
        if resident.closed:
            return
        try:
            scheduler.stop(resident)
            closing = resident.driver.closing() if self._loading.status != RUNNING else None
            if closing is not None and not resident.closing:
                resident.closing, resident.paused = True, False
                job = calling.new_job(resident, calling.invoke_for_effect, (closing, ()))
                scheduler.turn(job, NEVER, UNBOUNDED)
        except LimitError as error:
            scheduler.report(resident, error, False)
        finally:
            self.engine.forget(resident)

    def __enter__(self) -> "Script":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Script {self.name!r}>"

    def _load(self) -> None:
        resident, scheduler = self._resident, self._resident.scheduler
        job = self._loading = calling.new_job(resident, _load, (self.variables,))
        outer = current_task()
        job.nesting = outer.nesting + 1 if isinstance(outer, Job) else 0
        job.budget.claimed = True
        scheduler.turn(job, NEVER, UNBOUNDED)
        scheduler.serve_script(resident, NEVER, UNBOUNDED)
        job.budget.claimed = False
        if job.budget.error is not None:
            raise job.budget.error
        if job.status == DONE:
            job.outcome()


def _load(job: Job, variables: Mapping[str, Any]) -> None:
    resident = job.instance
    job.check_nesting()
    for name, value in variables.items():
        resident.variables[name] = resident.border.give(job, value)
    resident.driver.load(job)


def _main(job: Job, loading: Job, entry: str | None, echo: bool) -> Any:
    resident = job.instance
    join(job, loading)
    if loading.error is not None or (resident.exited and entry is None):
        return None
    result = resident.driver.main(job, entry)
    if not echo:
        return None if result is None else resident.border.take(job, result)
    line = resident.driver.result_line(job, result)
    if line is not None:
        resident.write(job, f"{line}\n")
    return None


def _event(job: Job, name: str, args: Sequence[Any]) -> None:
    resident = job.instance
    values = resident.border.give_all(job, args)
    invoker = resident.driver.event(name, values)
    if invoker is not None:
        invoker(job, values)


def _post(job: Job, name: str, args: Sequence[Any]) -> bool:
    """Hand an event over in the script's own task, and return whether nothing is left to do.

    So one that needs no handler called takes no task, and keeps its order with what follows.
    """
    resident = job.instance
    try:
        return resident.driver.event(name, resident.border.give_all(job, args)) is None
    except Fault:
        return False


def _reload(job: Job, code: Code) -> None:
    resident = job.instance
    with resident.replacing(code) as old:
        resident.driver.reload(job, old)
    resident.succeed(old)
