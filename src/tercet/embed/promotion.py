"""Moves hot functions, and hot loops in the middle of a call, to machine code."""

import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from tercet.backends.native.layout import obstacle
from tercet.backends.native.loading import Compilation, NativeUnavailableError
from tercet.backends.native.unit import Version, can_compile, size_of, widened
from tercet.embed.executable import WATCHED_CALLS, Executable
from tercet.ir.ops import Function
from tercet.runtime.code import DECLINED, Entry, Env, Routine, Site
from tercet.runtime.kinds import ANY, Kind, kind_of, within
from tercet.runtime.task import Task
from tercet.source.recursion import with_frames

# A function is hot once its bytecode has run for about as long as writing it out for LLVM takes.
_HOT_SECONDS = 0.002
_HOT_SECONDS_PER_OP = 0.00005
# Beyond these many ops LLVM takes seconds, which only `backend="native"` has asked to wait for.
_MAX_OPS = 5000
_MAX_OPS_IF_ASKED = 100_000
# Writing for LLVM may take this share of the time that scripts run, and this long at a stretch.
_WRITING_SHARE = 0.5
_MAX_WRITING_SECONDS = 0.0004


class _Target:
    """A place where bytecode can hand over: the start of a function or of a loop."""

    __slots__ = ("compiled", "entry", "seconds", "seen")

    def __init__(self) -> None:
        self.seconds = 0.0
        """Spent in bytecode since it was last compiled."""
        self.seen: tuple[Kind, ...] | None = None
        self.compiled: tuple[Kind, ...] | None = None
        self.entry: Entry | None = None

    def see(self, kinds: tuple[Kind, ...]) -> None:
        known = self.seen or kinds
        self.seen = tuple(widened(old | new) for old, new in zip(known, kinds, strict=True))

    @property
    def outdated(self) -> bool:
        if self.seen is None:
            return False
        return self.compiled is None or not all(map(within, self.seen, self.compiled))


class Promoter:
    def __init__(self, executable: Executable) -> None:
        self.executable = executable
        self.routines = executable.routines
        self.live = executable.live
        self.strings: dict[str, str] = {}
        self._targets: dict[tuple[int, int], _Target] = {}
        self._compilations: list[Compilation] = []
        """Kept as long as the program, since a paused frame may be in any of them."""
        self._pending: Iterator[bool] | None = None
        self._able = True
        if reason := obstacle():
            self._give_up(reason)

    def worth_including(self, function: Function) -> bool:
        return (
            self.executable.backend == "native" or self.executable.usage[function.index].calls > 0
        )

    def compile_now(self, routine: Routine) -> Entry | None:
        """Compile a function for the arguments that it has been given, if it can be."""
        function = self.executable.module.functions[routine.index]
        target = self._target(routine.index, 0)
        target.see(self.executable.usage[routine.index].kinds)
        if self._able and target.outdated and self._fits(function, _MAX_OPS_IF_ASKED):
            for _ in self._compile(function, 0, target, wait=True):
                pass
        return None if target.outdated else target.entry

    def sample(self, site: Site, seconds: float) -> Entry | None:
        if self._pending is not None:
            self._advance(seconds)
        if site.native or not self._able:
            return None
        index = site.routine.index
        usage = self.executable.usage[index]
        whole = self._target(index, 0)
        # A function that is called again and again gains nothing from a way into its loops.
        if usage.calls >= WATCHED_CALLS and (whole.compiled is None or whole.outdated):
            whole.see(usage.kinds)
            self._consider(index, 0, whole, seconds)
            return None
        if not site.block:
            return None
        loop = self._target(index, site.block)
        if loop.outdated:
            self._consider(index, site.block, loop, seconds)
        return loop.entry or partial(_see_loop, loop)

    def _target(self, index: int, block: int) -> _Target:
        target = self._targets.get((index, block))
        if target is None:
            target = self._targets[index, block] = _Target()
        return target

    def _fits(self, function: Function, most: int) -> bool:
        return size_of(function) <= most and can_compile(function, self.live(function))

    def _consider(self, index: int, block: int, target: _Target, seconds: float) -> None:
        target.seconds += seconds
        if self._pending is not None or target.seconds < _HOT_SECONDS:
            return
        function = self.executable.module.functions[index]
        if not self._fits(function, _MAX_OPS):
            target.seconds = -float("inf")
        elif target.seconds >= _HOT_SECONDS_PER_OP * size_of(function):
            self._pending = self._compile(function, block, target, wait=False)

    def _advance(self, seconds: float) -> None:
        assert self._pending is not None
        deadline = time.perf_counter() + min(seconds * _WRITING_SHARE, _MAX_WRITING_SECONDS)
        pending, self._pending = self._pending, None
        for waiting in pending:
            if waiting or time.perf_counter() >= deadline:
                self._pending = pending
                return

    def _compile(
        self, function: Function, block: int, target: _Target, *, wait: bool
    ) -> Iterator[bool]:
        """Take the small steps of one compilation. `True` means that the next is LLVM's."""
        kinds, routine = target.seen, self.routines[function.index]
        assert kinds is not None
        declined = partial(_decline_loop, target) if block else partial(self._decline, routine)
        compilation = Compilation(self, Version(function, block, kinds), declined)
        try:
            yield from compilation.steps(wait=wait)
        except NativeUnavailableError as error:
            self._give_up(str(error))
            return
        self._compilations.append(compilation)
        target.compiled, target.entry, target.seconds = kinds, compilation.entry, 0.0
        if not block:
            compilation.publish(routine)
            self.executable.install(routine, compilation.entry)

    def _decline(self, routine: Routine, task: Task, env: Env, *args: Any) -> Any:
        """Make a call for which the function's machine code was not specialised."""
        usage = self.executable.usage[routine.index]
        usage.see(args)
        self._target(routine.index, 0).see(usage.kinds)
        entry = None
        if self.executable.backend == "native":
            usage.kinds = (ANY,) * len(args)
            entry = with_frames(self.compile_now, routine)
        task.room += 1
        return task.enter(entry or self.executable.bytecode(routine), env, *args)

    def _give_up(self, reason: str) -> None:
        self._able = False
        warnings.warn(f"Tercet runs on its slower Python back end: {reason}", stacklevel=1)


def _see_loop(target: _Target, task: Task, env: Env, room: int, *values: Any) -> object:
    return _decline_loop(target, task, env, *values)


def _decline_loop(target: _Target, task: Task, env: Env, *values: Any) -> object:
    target.see(tuple(map(kind_of, values)))
    return DECLINED
