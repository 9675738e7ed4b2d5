"""A module made runnable. Each function starts as bytecode, compiled when it is first called."""

from contextlib import suppress
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from tercet.backends.python import compile_to_bytecode
from tercet.ir.ops import Function, Module
from tercet.passes import prepare
from tercet.passes.liveness import Live, find_live
from tercet.runtime.code import Code, Entry, Env, Routine, Site
from tercet.runtime.kinds import Kind, kind_of
from tercet.runtime.task import Task
from tercet.source.recursion import with_frames
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.embed.promotion import Promoter

# The first calls of a function show what it is given, and whether it is called more than once.
WATCHED_CALLS = 3
# Importing the native back end all at once would cost a game a frame, so each poll takes a part.
_unimported = [
    "ctypes",
    *(f"tercet.backends.native.{part}" for part in ("heap", "support", "cases", "operations")),
    "tercet.backends.native.loading",
]


class Pace(NamedTuple):
    """How soon code moves to machine code. Times are those spent in bytecode."""

    first_seconds: float = 0.1
    """Starting LLVM costs about this much, so a program that computes for less does without it."""
    warm_seconds: float = 0.001
    """When a function is worth observing."""
    hot_seconds: float = 0.002
    hot_seconds_per_op: float = 0.00005
    """Together about what it takes to write a function out for LLVM."""
    stretch_ops: int = 200
    """How much is observed at a time: about half a millisecond's worth."""
    stretches: int = 12
    observed_calls: int = 6
    """How often at most one loop, or the start of one function, is observed."""
    waits: bool = False
    """Whether the script waits for LLVM."""


AT_ONCE = Pace(0.0, 0.0, 0.0, 0.0, stretch_ops=5, stretches=1, observed_calls=1, waits=True)
"""Makes every kind of handover happen in a script of a few lines, as tests need."""


class Usage:
    """How one function has been used."""

    __slots__ = ("bytecode", "bytecode_seconds", "calls", "kinds", "native_seconds")

    def __init__(self, parameters: int) -> None:
        self.calls = 0
        """Counted up to `WATCHED_CALLS`."""
        self.kinds: tuple[Kind, ...] = (0,) * parameters
        self.bytecode: Entry | None = None
        self.bytecode_seconds = 0.0
        self.native_seconds = 0.0

    def see(self, args: tuple[Any, ...]) -> None:
        self.kinds = tuple(kind | kind_of(arg) for kind, arg in zip(self.kinds, args, strict=True))


class ProfileRow(NamedTuple):
    function: str
    span: Span
    seconds: float
    native: bool


class Executable(Code):
    pace = Pace()
    fast = True
    """Without it bytecode has no fast paths, and so can be used to test them."""

    def __init__(self, module: Module, backend: str, *, verify: bool = False) -> None:
        routines = [
            Routine(
                f.index,
                f.key,
                f.name,
                places=tuple(f.places),
                shape=f.shape,
                hidden=f.hidden,
                info=f.info,
            )
            for f in module.functions
        ]
        super().__init__(routines, module.globals, module.info)
        self.module = module
        self.backend = backend
        self.usage = [Usage(len(function.parameters)) for function in module.functions]
        self.verify = verify
        self._live: dict[Function, Live | None] = {}
        self._seconds = 0.0
        self._promoter: Promoter | None = None
        for routine in routines:
            routine.entry = partial(self._watched_call, routine)
            self.entries.append(routine.entry)

    def sample(self, site: Site, seconds: float) -> None:
        usage = self.usage[site.routine.index]
        if site.native:
            usage.native_seconds += seconds
        else:
            usage.bytecode_seconds += seconds
        self._seconds += seconds
        if self.backend != "auto" or self._seconds < self.pace.first_seconds:
            return
        if self._promoter is None and _unimported and not self.pace.waits:
            with suppress(IndexError):  # Another thread may have taken the last.
                with_frames(import_module, _unimported.pop(0))
        else:
            (self._promoter or with_frames(self._new_promoter)).sample(site, seconds)

    def profile(self) -> list[ProfileRow]:
        """Return where the time has gone, most first, as the polls have sampled it."""
        rows = [
            ProfileRow(function.name, function.span, seconds, usage.native_seconds > 0)
            for function, usage in zip(self.module.functions, self.usage, strict=True)
            if (seconds := usage.bytecode_seconds + usage.native_seconds)
        ]
        return sorted(rows, key=lambda row: -row.seconds)

    def live(self, function: Function) -> Live | None:
        if function not in self._live:
            prepare(function, self.module if self.verify else None)
            self._live[function] = find_live(function)
        return self._live[function]

    def bytecode(self, routine: Routine) -> Entry:
        usage = self.usage[routine.index]
        if usage.bytecode is None:
            function = self.module.functions[routine.index]
            usage.bytecode = with_frames(
                compile_to_bytecode, function, self.live(function), self.routines, fast=self.fast
            )
        return usage.bytecode

    def install(self, routine: Routine, entry: Entry) -> None:
        routine.entry = self.entries[routine.index] = entry

    def _new_promoter(self) -> "Promoter":
        from tercet.embed.promotion import Promoter

        self._promoter = Promoter(self)
        return self._promoter

    def _watched_call(self, routine: Routine, task: Task, env: Env, room: int, *args: Any) -> Any:
        usage = self.usage[routine.index]
        usage.calls += 1
        usage.see(args)
        began, entry = perf_counter(), None
        if self.backend == "native":
            entry = (self._promoter or with_frames(self._new_promoter)).compile_now(routine)
        if entry is None:
            entry = self.bytecode(routine)
            if usage.calls >= WATCHED_CALLS:
                self.install(routine, entry)
            task.expect_bytecode()
        # Compiling is done once and bounded by the source, so its time is not the script's.
        task.instance.excuse(task, perf_counter() - began)
        task.room = room + 1
        return task.enter(entry, env, *args)
