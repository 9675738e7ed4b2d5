"""A loaded script, as the host holds it."""

import os
from collections.abc import Mapping, MutableMapping, Sequence
from functools import partial
from operator import call
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from weakref import ref

from tercet.embed import errands
from tercet.embed.program import Program
from tercet.embed.task import Task
from tercet.errors import LimitError, UsageError
from tercet.interop import waits
from tercet.interop.invoking import call_by_name, find, invoke_by_name
from tercet.interop.shapes import Shape
from tercet.machine.executable import Executable, ProfileRow
from tercet.runtime.values import MISSING
from tercet.scheduler import calling
from tercet.scheduler.fiber import DONE, NEVER, PREEMPTED, RUNNING, UNBOUNDED, Fiber
from tercet.scheduler.greenlets import current_fiber
from tercet.scheduler.instance import NO_VARIABLES, ScriptInstance
from tercet.scheduler.loop import EngineBusyError

if TYPE_CHECKING:
    from tercet.embed.callback import Callback
    from tercet.embed.changes import Changes
    from tercet.embed.engine import Engine
    from tercet.embed.recording.files import Recording

# An event's handler runs at once, but a host in the middle of a tick must soon have control back.
_EVENT_STEPS = 20_000


class Usage(NamedTuple):
    """What a script has used since it was loaded."""

    seconds: float
    """Of computing, host functions included."""
    memory: int
    """The bytes that it holds now, as `Limits.memory` counts them."""
    steps: int
    host_calls: int


class Script:
    """One loaded program, with globals, tasks and limits of its own. `Engine.load` makes it."""

    def __init__(
        self,
        engine: "Engine",
        program: Program,
        instance: ScriptInstance,
        variables: Mapping[str, Any],
    ) -> None:
        self.engine = engine
        self.program = program
        self.variables = MappingProxyType(variables) if variables else NO_VARIABLES
        """The host's values for what its `Api` declared."""
        self._instance = instance
        self._loading: Fiber | None = None
        """The top level, unless it has ended well."""
        self._begun = True
        """False only while `Engine.on_load` hears of it."""
        instance.script = ref(self)

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def functions(self) -> list[str]:
        """The functions that can be called, in the order of the source."""
        return self._instance.driver.functions()

    @property
    def running(self) -> bool:
        """Whether it has a task that has not ended."""
        return bool(self._instance.fibers)

    @property
    def exited(self) -> bool:
        """Whether it has ended itself, as aukimi's `END` does. It can still be called."""
        return self._instance.exited

    @property
    def paused(self) -> bool:
        return self._instance.paused

    @property
    def closed(self) -> bool:
        return self._instance.closed

    @property
    def steps(self) -> int:
        """All the steps that it has taken."""
        return self._instance.steps

    @property
    def usage(self) -> Usage:
        """Finding its memory takes time in proportion to its data."""
        instance = self._instance
        memory = 0 if instance.closed else instance.scheduler.enter(instance.weigh)
        return Usage(max(instance.seconds, 0.0), memory, instance.steps, instance.host_calls)

    @property
    def globals(self) -> MutableMapping[str, Any]:
        """Its global variables, which can be read and written also after a limit has struck."""
        from tercet.embed.globals import Globals

        return Globals(self._instance)

    @property
    def tasks(self) -> list[Task]:
        """Those that have not ended, oldest first."""
        for fiber in self._instance.fibers:
            fiber.budget.shared = True
        return [Task(self, fiber) for fiber in self._instance.fibers]

    @property
    def callbacks(self) -> "dict[int, Callback]":
        """Those that the host holds, or held when the script was saved, by their `id`."""
        return {each.id: cast("Callback", each) for each in self._instance.marshaller.callbacks()}

    @property
    def signals(self) -> list[str]:
        """The signals that it is waiting for."""
        return [*dict.fromkeys(name for _, name, _, _ in waits.listeners(self._instance))]

    @property
    def due(self) -> float | None:
        """The seconds until it has work to do, or `None` if only the host can give it any."""
        return waits.next_timeout(self._instance)

    def profile(self) -> list[ProfileRow]:
        """List the `function`, `span`, `seconds` and `tier` of each busy function, most first.

        The times are sampled, and are those of all the scripts that share this program's code.
        """
        return cast(Executable, self._instance.env.code).profile()

    # Calling

    def call(self, name: str, /, *args: Any, returns: Any = MISSING) -> Any:
        """Run a function to its end and return its result. If it waits, the engine runs on.

        `returns` is an annotation, by which the result is checked and converted.
        """
        if returns is MISSING:
            return call(call_by_name, self._instance, name, args)
        find(self._instance, name)
        return calling.complete(self._instance, invoke_by_name, name, args, self._shape(returns))

    async def call_async(self, name: str, /, *args: Any, returns: Any = MISSING) -> Any:
        """Do as `call` does, while the event loop goes on. Cancelling one cancels the other.

        If the top level is waiting for a coroutine, the call first waits for that to go on.
        """
        if self._loading is None:
            find(self._instance, name)
        work = (self._loading, name, args, self._shape(returns))
        return await self._start(errands.call_once_loaded, *work, claimed=True)

    def start(self, name: str, /, *args: Any, returns: Any = MISSING) -> Task:
        """Queue a call. It begins when the engine is next stepped, run or awaited."""
        find(self._instance, name)
        return self._start(invoke_by_name, name, args, self._shape(returns))

    def _shape(self, returns: Any) -> Shape | None:
        return None if returns is MISSING else self.engine.api.types.result_shape(returns)

    def _start(self, *work: Any, claimed: bool = False) -> Task:
        start = partial(calling.start, self._instance, *work, claimed=claimed)
        return Task(self, self._instance.scheduler.enter(start))

    def start_main(self, entry: str | None = None, *, echo: bool = False) -> Task:
        """Queue what running the file means, such as `Main`, for when the top level has ended.

        With `echo` the result is printed, if its language does so, instead of being returned.
        """
        if entry is not None:
            find(self._instance, entry)
        return self._start(errands.main, self._loading, entry, echo)

    def raise_event(self, name: str, /, *args: Any) -> Task:
        """Tell the script of an event, which it may ignore. A failure is reported, not raised.

        The handler begins at once if the script is free. If it waits, or is long, it goes on as
        the engine is stepped.
        """
        self.engine.check_event(self._instance.language, name, args)
        return Task(self, self._instance.scheduler.enter(_raise_event, self._instance, name, args))

    def signal(self, name: str, value: Any = None) -> int:
        """End each `Wait` for this signal, with `value` as its result. Return how many there were.

        Their tasks go on when the engine is next stepped, run or awaited.
        """
        return self._instance.scheduler.enter(waits.signal, self._instance, name, value)

    # Control

    def save(self) -> bytes:
        """Return all that `Engine.restore` needs to go on from here, or raise `SaveError`."""
        from tercet.embed.saving.script import save

        return self._instance.scheduler.enter(save, self)

    def record(self, path: "str | os.PathLike[str]", *, size: int = 16 << 20) -> "Recording":
        """Begin to record all that comes to it from outside. Closing the result writes `path`.

        Of a long run it keeps the end: at most `size` bytes, beside two saves.
        """
        from tercet.embed.recording.files import Recording

        return self._instance.scheduler.enter(Recording, self, os.fspath(path), size)

    def pause(self) -> None:
        """Give it no more turns until `resume`. The clock goes on."""
        self._instance.scheduler.enter(_set_paused, self._instance, True)

    def resume(self) -> None:
        self._instance.scheduler.enter(_set_paused, self._instance, False)

    def stop(self) -> None:
        """Cancel all its tasks, and keep its globals. Any thread may call this at any time."""
        scheduler = self._instance.scheduler
        try:
            scheduler.enter(scheduler.stop, self._instance)
        except EngineBusyError:
            scheduler.ask_to_stop(self._instance)

    def reload(self, program: Program) -> "Changes":
        """Rebind the functions to those of `program`, and keep the other globals.

        Only new declarations run. If they fail, the script is left as it was.
        """
        return self._instance.scheduler.enter(self._reload, program)

    def _reload(self, program: Program) -> "Changes":
        from tercet.embed.changes import compare

        instance = self._instance
        if program.language != self.program.language:
            raise UsageError(
                f"A script in {self.program.language} cannot become one in {program.language}"
            )
        code = self.engine.use(program, reloading=True)
        old, driver = cast(Executable, instance.env.code), instance.driver
        variables = () if instance.closed else driver.variables()
        paused, instance.paused = instance.paused, False
        try:
            calling.complete(instance, errands.reload, code)
        finally:
            instance.paused = paused
        self.program = program
        return compare(
            instance.language,
            (old.module, code.module),
            (variables, driver.variables()),
            instance.running_functions(),
            keeps_globals=driver.keeps_globals(),
        )

    def close(self) -> None:
        """Cancel its tasks, run its closing function if it has one, and free what it holds."""
        self._instance.scheduler.enter(self._close, blocking=True)

    def _close(self) -> None:
        instance, scheduler = self._instance, self._instance.scheduler
        if instance.closed:
            return
        try:
            scheduler.stop(instance)
            loading = self._loading is not None and self._loading.status == RUNNING
            closing = None if loading or instance.closing else instance.driver.closing()
            if closing is not None:
                instance.closing, instance.paused = True, False
                scheduler.turn(calling.new_fiber(instance, errands.close, ()))
        except LimitError as error:
            scheduler.report(instance, error, False)
        finally:
            self.engine.forget(instance)

    def __enter__(self) -> "Script":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Script {self.name!r}>"

    def _load(self) -> None:
        instance, scheduler = self._instance, self._instance.scheduler
        if self.engine.on_load is not None:
            self._begun = False
            self.engine.on_load(self)
            self._begun = True
        fiber = self._loading = calling.new_fiber(instance, errands.load, (self.variables,))
        outer = current_fiber()
        fiber.nesting = 0 if outer is None else outer.nesting + 1
        fiber.budget.claimed = True
        scheduler.turn(fiber)
        scheduler.serve_script(instance, NEVER, UNBOUNDED)
        fiber.budget.claimed = False
        if fiber.budget.error is not None:
            raise fiber.budget.error
        if fiber.status == DONE:
            fiber.outcome()
            self._loading = None


def _set_paused(instance: ScriptInstance, paused: bool) -> None:
    if instance.closed:
        raise UsageError("The script is closed")
    instance.paused = paused
    for fiber in instance.fibers:
        if paused and fiber.active:
            fiber.limit_fuel(-1)
    instance.scheduler.enlist(instance)


def _raise_event(instance: ScriptInstance, name: str, args: Sequence[Any]) -> Fiber:
    scheduler, caller = instance.scheduler, current_fiber()
    if not instance.closed and not instance.driver.may_handle(name):
        return calling.ended_fiber(instance)
    if caller is not None and caller.instance is instance and _post(caller, name, args):
        return calling.ended_fiber(instance)
    free = not instance.paused and caller is None
    free = free and not (instance.ready and instance.ready[0].status == PREEMPTED)
    fiber = calling.new_or_refused(instance, errands.event, (name, args))
    if fiber.status == DONE:
        return fiber
    if free:
        scheduler.turn(fiber, NEVER, _EVENT_STEPS)
        scheduler.put_back(fiber)
    else:
        scheduler.make_ready(fiber)
    return fiber


def _post(fiber: Fiber, name: str, args: Sequence[Any]) -> bool:
    if fiber.instance.tape is None:
        return errands.post(fiber, name, args)
    return bool(calling.reenter(fiber, errands.post, name, args))
