"""The engine: it compiles programs, loads scripts, and shares its thread out among them."""

import os
import weakref
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import call
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeAlias

from tercet.embed.callback import Callback
from tercet.embed.handlers import handlers_for
from tercet.embed.program import Origin, Program
from tercet.embed.script import Script
from tercet.errors import Frame, LoadError, RunError, UsageError
from tercet.interop.api import Api
from tercet.interop.marshal import Marshaller, describe
from tercet.ir.ops import Function, Module
from tercet.languages import language_named
from tercet.languages.contract import Language
from tercet.loading import compiling
from tercet.loading.folders import Folder, NoFolder
from tercet.machine.executable import Executable
from tercet.machine.pace import Pace
from tercet.machine.tiers import Backend, TieredMachine, free_unused_code
from tercet.passes.noting import note_places
from tercet.runtime.host import Host
from tercet.runtime.instance import LONGEST_WAIT, ClockKind, Console
from tercet.runtime.values import MISSING, Cell
from tercet.runtime.weak import WeakValues
from tercet.scheduler.blocking import run_out
from tercet.scheduler.clock import EngineClock, to_ticks
from tercet.scheduler.fiber import NEVER, UNBOUNDED
from tercet.scheduler.greenlets import current_fiber
from tercet.scheduler.instance import ScriptInstance
from tercet.scheduler.limits import Limits
from tercet.scheduler.loop import Scheduler
from tercet.scheduler.output import Destination, Output, print_safely
from tercet.source.size import NO_LIMIT
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.interop.binding import Binding
    from tercet.machine.profiling import Sampler

BACKENDS = ("auto", "python", "native")
CLOCKS = ("stepped", "virtual", "real")
# For each script, between two reports: one that fails on every frame must not fill the memory.
_MAX_FAILURES = 100
# Nor may closed scripts, in a host that never asks for a report.
_MAX_FAILED_SCRIPTS = 1000
_KEPT_PROGRAMS = 32
_NO_FILES = NoFolder()
_NO_CLASSES: Mapping[type, Any] = {}

_Versions: TypeAlias = dict[tuple[bool, bool], Executable]
_code_for_no_api: dict[object, _Versions] = {}
_programs: WeakValues[Program] = WeakValues()
"""By origin, so that restoring a script finds the code that is there already."""


class Failure(NamedTuple):
    """An error that no caller was waiting for: it ended a task, or the script survived it."""

    script: Script
    error: RunError
    survived: bool = False
    """Whether the task goes on, as after an error in aukimi's `update`."""


class Report(NamedTuple):
    """What happened in a `step` or a `run`."""

    failures: list[Failure]
    """All since the last report."""
    steps: int
    seconds: float
    busy: bool
    """Whether the budget ran out while some script still had work to do."""


class Engine:
    """Runs any number of scripts, on one thread at a time.

    `output` takes each printed line, or is a stream. `files` is the one folder that scripts may
    use. A stepped `clock` moves by `step`, and follows the wall while a call waits on it. A virtual
    one jumps over those waits. `on_failure` hears of each `Failure` as it happens. `arguments` and
    `input` are for scripts that are commands. `verify`, `slice_steps` and `pace` are for testing
    Tercet.
    """

    def __init__(
        self,
        api: Api | None = None,
        *,
        limits: Limits | None = None,
        seed: int | None = None,
        output: Destination = print_safely,
        backend: Backend = "auto",
        files: Folder | str | os.PathLike[str] | None = None,
        clock: ClockKind = "stepped",
        on_failure: Callable[[Failure], object] | None = None,
        arguments: Sequence[str] = (),
        input: TextIO | None = None,
        verify: bool = False,
        slice_steps: int | None = None,
        pace: Pace | None = None,
    ) -> None:
        if backend not in BACKENDS:
            raise UsageError(f"`backend` must be one of {', '.join(BACKENDS)}, not {backend!r}")
        if clock not in CLOCKS:
            raise UsageError(f"`clock` must be one of {', '.join(CLOCKS)}, not {clock!r}")
        if not callable(output) and not hasattr(output, "write"):
            raise UsageError(f"`output` must be a function or a stream, not {output!r}")
        self.api = api or Api()
        self.limits = limits or Limits()
        self.limits.check()
        self.seed = seed
        self.backend = backend
        self.files = files if files is None or isinstance(files, Folder) else Folder(files)
        self.output = output
        """Where the scripts that are loaded from now on print."""
        self._console = Console(tuple(map(str, arguments)), input)
        self._on_failure = on_failure
        self._verify = verify
        self._closed = False
        self._scripts: dict[ScriptInstance, Script] = {}
        self._failures: list[Failure] = []
        self._failure_counts: Counter[Script] = Counter()
        self._used: WeakValues[Executable] = WeakValues()
        self._made: WeakValues[Executable] = WeakValues()
        self._restored: dict[Program, None] = {}
        """The programs of the last saves, which may have no script from one restore to the next."""
        self._pace = pace or Pace()
        self._machines: dict[Language, TieredMachine] = {}
        self._own_code: dict[object, dict[object, _Versions]] | None = None
        """By `Api`, if its code is made in a way that other engines must not share."""
        self._on_code: Callable[[Executable], object] | None = None
        self.cursor: Cell | None = None
        """With `track_calls`, holds the `Frame` of the op that a script is at."""
        self.on_load: Callable[[Script], object] | None = None
        """Hears of each script before its top level runs. It is for tools."""

        # A parked greenlet is never collected, so nothing that it can reach may hold the engine.
        note = weakref.WeakMethod(self._note_failure)
        self._scheduler = Scheduler(
            weakref.ref(self),
            EngineClock(clock),
            lambda *failure: (note() or _ignore)(*failure),
        )
        if slice_steps is not None:
            self._scheduler.slice_steps, self._scheduler.refuels = slice_steps, False

    @property
    def now(self) -> float:
        """The seconds on the engine's clock."""
        return self._scheduler.clock.now()

    @property
    def clock(self) -> ClockKind:
        return self._scheduler.clock.kind

    @property
    def virtual(self) -> bool:
        """Whether the clock is the virtual one."""
        return self._scheduler.clock.virtual

    @property
    def frame(self) -> int:
        return self._scheduler.clock.frame

    @property
    def frame_rate(self) -> float:
        """The frames a second that `run` keeps to. A script may set it while it is alone."""
        return self._scheduler.clock.frame_rate

    @frame_rate.setter
    def frame_rate(self, rate: float) -> None:
        self._scheduler.clock.frame_rate = self._scheduler.clock.host_frame_rate = rate

    def share_frame_rate(self) -> None:
        """Let any script set `frame_rate` for all, as the scripts of one game may."""
        self._scheduler.clock.cooperative = True

    def track_calls(self) -> None:
        """Let `current_frame` answer for the scripts that are loaded from now on."""
        if self.cursor is None:
            self.cursor, self._own_code = Cell(None), {}

    def debug(self, on_code: Callable[[Executable], object]) -> None:
        """Compile with traps from now on, and tell `on_code` of the code. It is for tools."""
        self._on_code, self._own_code = on_code, {}

    @property
    def steps(self) -> int:
        """All the steps that its scripts have taken."""
        return self._scheduler.steps

    @property
    def scripts(self) -> list[Script]:
        """The scripts that are not closed, in the order they were loaded."""
        return list(self._scripts.values())

    @property
    def running(self) -> bool:
        """Whether some script has a task that has not ended."""
        return any(instance.fibers for instance in self._scripts)

    # Compiling and loading

    def compile(
        self,
        text: str,
        lang: str | None = None,
        name: str = "<script>",
        *,
        modules: Mapping[str, str] | None = None,
    ) -> Program:
        """Check `text` and make a program of it, or raise `LoadError`. Nothing is run.

        `modules` are texts that it may include or import by name, before those in any folder.
        """
        source = Source(name, compiling.checked_text(text))
        language = compiling.choose_language(lang, name)
        return self._compile(source, language, self.files, None, None, modules)

    def compile_file(
        self,
        path: str | os.PathLike[str],
        lang: str | None = None,
        *,
        encoding: str | None = None,
        includes: Folder | str | os.PathLike[str] | None = None,
        modules: Mapping[str, str] | None = None,
    ) -> Program:
        """Compile a file. What it includes must be in `includes`, or else in the granted folder."""
        path = os.fspath(path)
        language = compiling.choose_language(lang, path)
        if includes is not None and not isinstance(includes, Folder):
            includes = Folder(includes, writable=False)
        folder, place = includes or self.files, None
        if folder is not None:
            real, inside = os.path.realpath(path), os.path.join(folder.path, "")
            if real.startswith(inside):
                place = real.removeprefix(inside).replace(os.sep, "/")
        source = compiling.read_source(path, encoding, self.limits.source or NO_LIMIT)
        return self._compile(source, language, folder, place, encoding, modules)

    def _compile(
        self,
        source: Source,
        language: Language,
        folder: Folder | None,
        place: str | None,
        encoding: str | None,
        modules: Mapping[str, str] | None,
    ) -> Program:
        self._check_usable()
        limit = self.limits.source or NO_LIMIT
        reader = compiling.folder_reader(folder or NoFolder(), encoding, limit)
        reader = compiling.with_modules(modules, reader, place)
        done = compiling.compile_source(
            source,
            language,
            self.host(language),
            reader,
            place=place,
            debugging=self._on_code is not None,
            limit=limit,
        )
        program = Program(source, language.name, place, done.included, done.diagnostics)
        self._versions(program)[False, self._verify] = self._code_for(
            program, done, reloading=False
        )
        return program

    def program_from(self, origin: Origin, limit: int | None, *, reloading: bool) -> Program:
        """Return the program of a save, compiled."""
        program = _programs.get(origin)
        if program is None:
            source = Source(origin.name, origin.text)
            program = Program(source, origin.language, origin.place, dict(origin.included))
        self.code_of(program, reloading=reloading, limit=limit)
        self._restored.pop(program, None)
        self._restored[program] = None
        if len(self._restored) > _KEPT_PROGRAMS:
            del self._restored[next(iter(self._restored))]
        return program

    def code_of(
        self, program: Program, *, reloading: bool = False, limit: int | None = None
    ) -> Executable:
        """Return the code that engines with this `Api` share for `program`. It is for tools."""
        if not isinstance(program, Program):
            raise UsageError(
                "A `Program` is needed here: make one with `compile` or `compile_file`"
            )
        versions, key = self._versions(program), (reloading, self._verify)
        if key not in versions:
            language = language_named(program.language)
            done = compiling.compile_source(
                program.source,
                language,
                self.host(language),
                program.read_included,
                place=program.place,
                reloading=reloading,
                debugging=self._on_code is not None,
                limit=limit or NO_LIMIT,
            )
            versions[key] = self._code_for(program, done, reloading=reloading)
        return versions[key]

    def use(self, program: Program, *, reloading: bool = False) -> Executable:
        """Return the code for `program`, ready for one of this engine's scripts to run."""
        code = self.code_of(program, reloading=reloading)
        if self._used.get(id(code)) is None:
            code.add_user(self._scheduler)
            self._used[id(code)] = code
            code.prepare_long_functions()
        return code

    def sampler_for(self, program: Program) -> "Sampler":
        """Begin to profile the lines of a program that has yet to run. It is for tools."""
        from tercet.machine.profiling import Sampler

        handlers = handlers_for(language_named(program.language))
        if self.backend != "python":
            handlers.obtain(wait=True)
        sampler = Sampler(handlers.loop)
        self.code_of(program).instruments.append(sampler.instrument)
        self._scheduler.cursor = sampler.cursor
        return sampler

    def _versions(self, program: Program) -> _Versions:
        binding = self.binding(language_named(program.language))
        table: dict[object, _Versions] = binding.code if binding else _code_for_no_api
        if self._own_code is not None:
            table = self._own_code.setdefault(self.api if binding else None, {})
        # The callback is written in C, so no signal can be lost in it.
        return table.setdefault(weakref.ref(program, table.pop), {})

    def executable(self, done: compiling.Compilation) -> Executable:
        if done.failed:
            raise LoadError(done.diagnostics)
        assert isinstance(done.module, Module)
        if self._verify:
            from tercet.ir.verifier import verify_module

            verify_module(done.module)
        code = Executable(done.module, verify=self._verify)
        self._made[id(code)] = code
        return code

    def _code_for(
        self, program: Program, done: compiling.Compilation, *, reloading: bool
    ) -> Executable:
        code = self.executable(done)
        code.origin, code.reloading = program.origin, reloading
        _programs[code.origin] = program
        if self.cursor is not None:
            code.instruments.append(partial(_track, self.cursor))
        if self._on_code is not None:
            self._on_code(code)
        return code

    def check_event(self, language: Language, name: str, args: Sequence[Any]) -> None:
        binding = self.binding(language) if self.api.events else None
        if binding and (event := binding.events.get(language.fold(name))):
            event.check_raised(args)

    def binding(self, language: Language) -> "Binding | None":
        api = self.api
        if not (api.functions or api.classes or api.variables or api.events):
            return None
        from tercet.interop.binding import bind

        return bind(api, language)

    def host(self, language: Language) -> Host:
        binding = self.binding(language)
        return binding.host if binding else Host({}, {})

    def load(self, program: Program, limits: Limits | None = None, /, **variables: Any) -> Script:
        """Make a script of `program`, and run its top level up to its first wait.

        `variables` gives a value for each that the `Api` declared. `limits` take the place of the
        engine's, whole.
        """
        return self._scheduler.enter(
            self._load, program, limits or self.limits, variables, blocking=current_fiber() is None
        )

    def _load(self, program: Program, limits: Limits, variables: dict[str, Any]) -> Script:
        self._check_limits(limits, "After the program come its `Limits`")
        script = self.new_script(limits, variables, program, self.use(program))
        try:
            script._load()
        except BaseException:
            self.forget(script._instance)
            raise
        return script

    def restore(
        self, data: bytes, elapsed: float = 0, limits: Limits | None = None, /, **variables: Any
    ) -> Script:
        """Make a script of what `Script.save` gave, or raise `SaveError`. None of it runs yet.

        For that script, `elapsed` seconds have passed. `limits` and `variables` are as for `load`.
        """
        from tercet.embed.saving.script import restore

        limits = limits or self.limits
        self._check_limits(limits, "After the elapsed seconds come the script's `Limits`")
        if not isinstance(data, bytes | bytearray | memoryview):
            raise UsageError(f"`restore` needs the bytes of a save, not {describe(data)}")
        if not isinstance(elapsed, int | float) or not 0 <= elapsed <= LONGEST_WAIT:
            raise UsageError(f"`elapsed` must be from 0 to {LONGEST_WAIT:g} s, not {elapsed!r}")
        new_script = partial(self.new_script, limits, variables)
        return self._scheduler.enter(restore, self, bytes(data), elapsed, limits, new_script)

    def _check_limits(self, limits: Limits, where: str) -> None:
        self._check_usable()
        if not isinstance(limits, Limits):
            raise UsageError(f"{where}, not {describe(limits)}")
        if limits is not self.limits:
            limits.check()

    def new_script(
        self, limits: Limits, variables: dict[str, Any], program: Program, code: Executable
    ) -> Script:
        language = language_named(program.language)
        binding = self.binding(language)
        values = self._fill(variables, binding)
        if language not in self._machines:
            self._machines[language] = TieredMachine(
                self.backend, handlers_for(language), self._pace
            )
        instance = ScriptInstance(
            self._scheduler,
            language,
            code,
            machine=self._machines[language],
            limits=limits,
            console=self._console,
            seed=self.seed,
            files=self.files or _NO_FILES,
            output=Output(self.output),
        )
        instance.marshaller = Marshaller(
            instance, self.api, binding.classes if binding else _NO_CLASSES, Callback
        )
        script = Script(self, program, instance, values)
        if not (clock := instance.clock).cooperative:
            clock.frame_rate = clock.host_frame_rate
        instance.driver = language.driver(instance)
        self._scripts[instance], self._scheduler.instances[instance] = script, None
        return script

    def _fill(self, given: dict[str, Any], binding: "Binding | None") -> dict[str, Any]:
        for name in given:
            if name not in self.api.variables:
                raise UsageError(f'`{name}` is not declared. Add `api.declare("{name}", ...)`')
        values = {}
        for name, shape in binding.variables.items() if binding else ():
            value = values[name] = given.get(name, self.api.variables[name].default)
            if value is MISSING:
                raise UsageError(
                    f"`{name}` is declared, so it needs a value: load(..., {name}=...)"
                )
            if name in given and not shape.holds(value):
                raise UsageError(f"`{name}` must be {shape.wanted}, but it is {describe(value)}")
        return values

    def forget(self, instance: ScriptInstance) -> None:
        instance.discard()
        script = self._scripts.pop(instance, None)
        if script in self._failure_counts and len(self._failure_counts) > _MAX_FAILED_SCRIPTS:
            del self._failure_counts[script]
            self._failures = [each for each in self._failures if each.script is not script]

    # Running

    def step(
        self,
        dt: float = 1 / 60,
        *,
        budget_ms: float | None = None,
        budget_steps: int | None = None,
    ) -> Report:
        """Begin a frame, `dt` seconds on, and give turns until all scripts wait or a budget ends.

        A real clock ignores `dt`. With `budget_steps` alone, a run repeats exactly.
        """
        return self._scheduler.enter(self._step, dt, budget_ms, budget_steps)

    def _step(self, dt: float, budget_ms: float | None, budget_steps: int | None) -> Report:
        began = perf_counter()
        scheduler, clock = self._scheduler, self._scheduler.clock
        self._check_outside("step")
        if not 0 <= dt < NEVER:
            raise UsageError(f"`dt` must be 0 seconds or more, not {dt!r}")
        if any(budget is not None and not budget > 0 for budget in (budget_ms, budget_steps)):
            raise UsageError("A budget must be above 0, or None")
        steps = scheduler.steps
        scheduler.stepped_at = began
        clock.step(to_ticks(dt))
        clock.begin_frame()
        if scheduler.bridge is not None:
            scheduler.bridge.wait(0)
        call(scheduler.wake_due, True)
        deadline = NEVER if budget_ms is None else began + budget_ms / 1000
        call(scheduler.serve, deadline, int(min(budget_steps or UNBOUNDED, UNBOUNDED)))
        if scheduler.bridge is not None:
            scheduler.bridge.nudge()
        return self._report(began, steps)

    def run(
        self,
        *,
        frames: int | None = None,
        seconds: float | None = None,
        on_frame: Callable[[], object] | None = None,
    ) -> Report:
        """Run until no task is left, or for `frames` more frames, or for `seconds` of the clock.

        `on_frame` is called when every script has done its part of a frame.
        """
        return self._scheduler.enter(
            self._run, frames, seconds, on_frame, blocking=on_frame is None
        )

    def _run(
        self, frames: int | None, seconds: float | None, on_frame: Callable[[], object] | None
    ) -> Report:
        began, steps = perf_counter(), self._scheduler.steps
        self._check_outside("run")
        run_out(self._scheduler, frames, seconds, self.limits.seconds, on_frame)
        return self._report(began, steps)

    async def serve(self) -> None:
        """Run the tasks that are started, under asyncio, until this is cancelled or it closes."""
        from tercet.scheduler.awaiting import bridge_of

        self._check_usable()
        await self._scheduler.enter(bridge_of, self._scheduler).serve()

    def call_later(self, seconds: float, function: Callable[[], object]) -> None:
        """Call `function` once the clock has moved on by `seconds`, before any task due then.

        It keeps no `run` going. What it raises comes out of the call that is moving the clock.
        """
        self._check_usable()
        if not 0 <= seconds <= LONGEST_WAIT:
            raise UsageError(f"`seconds` must be from 0 to {LONGEST_WAIT:g}, not {seconds!r}")
        scheduler = self._scheduler
        scheduler.enter(
            scheduler.timetable.add_call, function, scheduler.clock.ticks() + to_ticks(seconds)
        )
        if scheduler.bridge is not None:
            scheduler.bridge.nudge()

    def _report(self, began: float, steps: int) -> Report:
        failures, self._failures = self._failures, []
        self._failure_counts.clear()
        scheduler = self._scheduler
        busy = any(instance.ready and not instance.paused for instance in scheduler.ring)
        return Report(failures, scheduler.steps - steps, perf_counter() - began, busy)

    def _note_failure(self, instance: ScriptInstance, error: RunError, survived: bool) -> None:
        script = instance.script()
        if script is None:
            return
        failure = Failure(script, error, survived)
        self._failure_counts[script] += 1
        if self._failure_counts[script] <= _MAX_FAILURES:
            self._failures.append(failure)
        if self._on_failure is not None:
            self._on_failure(failure)

    # Ending

    def close(self) -> None:
        """Close every script, and free its programs' machine code. It cannot be used again."""
        self._scheduler.enter(self._close)

    def _close(self) -> None:
        try:
            for script in self.scripts:
                script.close()
        finally:
            self._shut_down()
            self._scripts.clear()
        # A host function of one of its scripts may be what is closing it.
        if not self._scheduler.turns:
            for code in self._used:
                code.remove_user(self._scheduler, owner=self._made.get(id(code)) is code)
            free_unused_code()

    def _shut_down(self) -> None:
        self._closed = True
        self._scheduler.shut_down()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None and not issubclass(kind, Exception):
            # After Ctrl-C no more script code runs, not even a closing function.
            self._scheduler.enter(self._shut_down)
        self.close()

    def _check_usable(self) -> None:
        if self._closed:
            raise UsageError("The engine is closed")

    def _check_outside(self, method: str) -> None:
        self._check_usable()
        fiber = current_fiber()
        if fiber is not None and fiber.instance.scheduler is self._scheduler:
            raise UsageError(f"A host function cannot call `{method}` on the engine that called it")


def _track(cursor: Cell, function: Function) -> None:
    note_places(function, cursor, lambda op: Frame(function.name, op.span))


def _ignore(*_: object) -> None:
    pass


def run(
    text: str,
    lang: str | None = None,
    *,
    name: str = "<script>",
    entry: str | None = None,
    api: Api | None = None,
    variables: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """Run a script to its end, as the command does, and return its result or raise its error.

    `options` are those of `Engine`, so waits count against the time limit unless `clock` is given.
    """
    errors: list[RunError] = []

    def fail(failure: Failure) -> None:
        errors.append(failure.error)
        failure.script.stop()

    with Engine(api, on_failure=fail, **options) as engine:
        script = engine.load(engine.compile(text, lang, name), **variables or {})
        main = None if errors else script.start_main(entry)
        engine.run()
    if errors:
        raise errors[0]
    return main.result if main else None
