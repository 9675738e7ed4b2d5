"""Decides what becomes machine code, and passes calls in progress to and from it.

Polls sample where bytecode spends its time. Where that adds up, the observer watches a few short
stretches, and the function is then compiled for what was seen: from its start if it is called again
and again, and else from the start of the hot loop. Code that keeps leaving is compiled anew.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tercet.backends.native.layout import obstacle
from tercet.backends.native.loading import Compilation, NativeUnavailableError, start_up
from tercet.backends.native.unit import Version, can_compile, size_of, widened
from tercet.backends.python.handover import Handover
from tercet.backends.python.observer import Observer, loop_start
from tercet.embed.executable import WATCHED_CALLS, Executable
from tercet.ir.ops import Charge, Function
from tercet.passes.forecast import EVERYTHING, Forecast, Point, Profile
from tercet.passes.liveness import Live
from tercet.runtime.code import Entry, Env, Routine, Site
from tercet.runtime.kinds import ANY, Kind, kind_of, within
from tercet.runtime.task import FRAMES_PER_REENTRY, Task
from tercet.source.recursion import with_frames

# Watching a place ends when this many stretches in a row show nothing new.
_QUIET_STRETCHES = 3
_SECONDS_PER_OBSERVED_OP = 0.000003
_SECONDS_PER_EXIT = 0.00002
# After this many tries, code that does something new each time is compiled to expect anything.
_MAX_GUESSES = 8
# Machine code is not charged to any script, so what one program can have made is bounded.
_MAX_COMPILATIONS = 1000
# Beyond these many ops LLVM takes seconds, which only `backend="native"` has asked to wait for.
_MAX_OPS = 5000
_MAX_OPS_IF_ASKED = 100_000
# Writing for LLVM may take this share of the time that scripts run, and this long at a stretch.
_WRITING_SHARE = 0.5
_MAX_WRITING_SECONDS = 0.0004


class Target:
    """A place where machine code can take over: the start of a function or of a loop."""

    def __init__(self, function: Function, routine: Routine, block: int) -> None:
        self.function = function
        self.block = block
        self.routine = routine
        self.stretches = self.quiet = self.guesses = 0
        self.debt = 0.0
        """The seconds lost, since it was last compiled, for want of better code."""
        self.seen: tuple[Kind, ...] | None = None
        self.code: Compilation | None = None
        self.outdated = True

    def see(self, kinds: tuple[Kind, ...]) -> bool:
        """Note the kinds of the values that come here, and return whether its code takes them."""
        if self.code is not None and all(map(within, kinds, self.code.version.kinds)):
            return True
        known = self.seen or kinds
        self.seen = tuple(widened(old | new) for old, new in zip(known, kinds, strict=True))
        self.outdated = True
        return False


class Owner:
    """What one compilation of a target calls when it cannot go on by itself."""

    def __init__(self, promoter: "Promoter", target: Target) -> None:
        self.promoter = promoter
        self.target = target

    def declined(self, task: Task, env: Env, *args: Any) -> Any:
        executable, target = self.promoter.executable, self.target
        entry = None
        if executable.backend == "native":
            target.see((ANY,) * len(args))
            began = time.perf_counter()
            entry = self.promoter.compile_now(target.routine)
            task.instance.excuse(task, time.perf_counter() - began)
        else:
            target.see(tuple(map(kind_of, args)))
        task.room += 1
        task.expect_bytecode()
        return task.enter(entry or executable.bytecode(target.routine), env, *args)

    def packer(self, point: Point) -> Callable[..., Handover]:
        return lambda *values: Exit(self, point, [*values])

    def finish(self, task: Task, env: Env, handover: Handover) -> Any:
        return self.promoter.finish(task, env, task.room, handover)


class Exit(Handover):
    """Comes out of machine code that met something unexpected, or that has been replaced."""

    def __init__(self, owner: Owner, point: Point, values: list[Any]) -> None:
        super().__init__(point, values, owner.promoter.finish)
        self.owner = owner


class Promoter:
    def __init__(self, executable: Executable) -> None:
        self.executable = executable
        self.routines = executable.routines
        self.functions = executable.module.functions
        self.live = executable.live
        self.pace = executable.pace
        self.strings: dict[str, str] = {}
        self.news = 0
        self._profiles: dict[Function, Profile] = {}
        self._warm: set[Function] = set()
        self._targets: dict[tuple[int, int], Target] = {}
        self._compilations: list[Compilation] = []
        """Kept as long as the program, since a paused frame may be in any of them."""
        self._pending: Iterator[bool] | None = None
        self._hot: set[Target] = set()
        self._gathering = 0.0
        self._started = self.pace.waits
        """Whether loading LLVM has been found worth its while."""
        self._able = True
        if reason := obstacle():
            self._give_up(reason)

    def compile_now(self, routine: Routine) -> Entry | None:
        """Compile a function, to expect anything but other kinds of argument, if it can be."""
        target = self._target(routine.index, 0)
        target.see(self.executable.usage[routine.index].kinds)
        function = target.function
        if self._able and size_of(function) <= _MAX_OPS_IF_ASKED and self._can_compile(function):
            with_frames(list, self._guarded(self._compile(target, False, True)))
        return target.code.entry if target.code and not target.outdated else None

    # Sampling

    def sample(self, site: Site, seconds: float) -> None:
        if self._pending is not None:
            self._advance(seconds)
        elif self._hot:
            self._choose(seconds)
        if site.block is None or not self._able:
            return
        index = site.routine.index
        usage = self.executable.usage[index]
        if usage.bytecode_seconds < self.pace.warm_seconds:
            return
        here, whole = self._target(index, site.block), self._target(index, 0)
        function = here.function
        if function not in self._warm:
            self._warm.add(function)
            self.executable.install(site.routine, self.entry_for_observer(site.routine))
        gain = seconds * self.profile_of(function).payoff
        settled = here.quiet >= _QUIET_STRETCHES or here.stretches >= self.pace.stretches
        # A function that is called again and again gains little from a way into its loops.
        if usage.calls >= WATCHED_CALLS and self.profile_of(function).calls and whole.outdated:
            whole.see(usage.kinds)
            self._owe(whole, gain, ready=settled)
        elif site.block and here.outdated:
            self._owe(here, gain, ready=settled)
        if not settled or (site.block and here.code is not None):
            block = function.blocks[site.block]
            point = loop_start(function, block, self._live(function))._replace(position=1)
            raise Handover(point, [], self.finish, watch=0 if settled else self.pace.stretch_ops)

    def _owe(self, target: Target, seconds: float, *, ready: bool = True) -> None:
        target.debt += seconds
        due = self.pace.hot_seconds + self._size(target) * self.pace.hot_seconds_per_op
        if ready and self._pending is None and target.seen is not None and target.debt >= due:
            self._hot.add(target)
            if self.pace.waits:
                self._choose(0.0)

    def _choose(self, seconds: float) -> None:
        """Start to compile one of the hot targets, once the others have had time to show."""
        self._gathering += seconds
        if self._gathering < self.pace.hot_seconds:
            return
        # A loop takes the functions that it calls along, which then need no turn of their own.
        target = max(
            self._hot, key=lambda t: (t.block > 0, self._size(t), t.routine.index, t.block)
        )
        self._hot.clear()
        self._gathering = 0.0
        if not self._able or len(self._compilations) >= _MAX_COMPILATIONS:
            return
        if not self._started:
            self._started = self._total_gain() >= self.pace.first_seconds / 2
            self._pending = self._guarded(start_up(self.pace.waits)) if self._started else None
        elif self._size(target) > _MAX_OPS or not self._can_compile(target.function):
            target.debt = -float("inf")
        else:
            guessing = target.guesses < _MAX_GUESSES
            target.guesses += 1
            self._pending = self._guarded(self._compile(target, guessing, self.pace.waits))
        if self._pending is not None and self.pace.waits:
            self._advance(0.0)

    def _size(self, target: Target) -> int:
        if target.guesses < _MAX_GUESSES:
            return len(self.profile_of(target.function).ops)
        return size_of(target.function)

    def _total_gain(self) -> float:
        """Return what machine code would have saved so far, to set against loading LLVM."""
        usage = self.executable.usage
        return sum(usage[f.index].bytecode_seconds * self._profiles[f].payoff for f in self._warm)

    def _target(self, index: int, block: int) -> Target:
        target = self._targets.get((index, block))
        if target is None:
            target = self._targets[index, block] = Target(
                self.functions[index], self.routines[index], block
            )
        return target

    def _live(self, function: Function) -> Live:
        live = self.live(function)
        assert live is not None
        return live

    def _can_compile(self, function: Function) -> bool:
        return can_compile(function, self.live(function))

    # Observing

    def profile_of(self, function: Function) -> Profile:
        if function not in self._profiles:
            self._profiles[function] = Profile()
        return self._profiles[function]

    def forecast(self, function: Function, *, guessing: bool) -> Forecast | None:
        if not guessing:
            called = (
                self.executable.backend == "native" or self.executable.usage[function.index].calls
            )
            return EVERYTHING if called else None
        profile = self._profiles.get(function)
        return Forecast(profile) if profile and profile.ops else None

    def entry_for_observer(self, routine: Routine) -> Entry:
        function = self.functions[routine.index]
        if (
            self.profile_of(function).calls >= self.pace.observed_calls
            or self.live(function) is None
        ):
            return routine.entry
        return partial(self._observed_call, routine)

    def _observed_call(self, routine: Routine, task: Task, env: Env, room: int, *args: Any) -> Any:
        if room < 0:
            raise task.instance.too_deep()
        executable, function = self.executable, self.functions[routine.index]
        usage, profile = executable.usage[routine.index], self.profile_of(function)
        usage.calls += 1
        usage.see(args)
        profile.calls += 1
        if (
            profile.calls >= self.pace.observed_calls
            and self._target(routine.index, 0).code is None
        ):
            executable.install(routine, executable.bytecode(routine))
        point = Point(function, function.blocks[0], 0, tuple(function.parameters))
        return self.finish(
            task, env, room, Handover(point, [*args], self.finish, watch=self.pace.stretch_ops)
        )

    # Handing over

    def finish(self, task: Task, env: Env, room: int, handover: Handover) -> Any:
        """Run the rest of a call, on whatever is best at each loop, and return its result."""
        floor = task.floor
        if room < floor:
            return task.on_new_leg(self.finish, env, room, handover)
        task.floor = floor + FRAMES_PER_REENTRY
        try:
            result: Any = handover
            while isinstance(result, Handover):
                result = self._go_on(task, env, room, result)
            return result
        finally:
            task.floor = floor

    def _go_on(self, task: Task, env: Env, room: int, handover: Handover) -> Any:
        function, block, position, _ = handover.point
        values = handover.values
        if isinstance(handover, Exit):
            return self._observe_exit(task, env, room, handover)
        target = self._target(function.index, block.index)
        fits = block.index > 0 and target.see(tuple(map(kind_of, values)))
        if handover.watch:
            news = self.news
            target.stretches += 1
            result = Observer(self, task, env, room, handover).run()
            target.quiet = target.quiet + 1 if self.news == news else 0
            return result
        if position:
            # Whatever goes on pays again for this turn of the loop.
            charge = block.ops[0]
            assert isinstance(charge, Charge)
            task.fuel += charge.steps
        if fits and target.code is not None:
            return target.code.entry(task, env, room, values)
        values.append(block.index)
        task.expect_bytecode()
        unused = [None] * len(function.parameters)
        return self.executable.bytecode(target.routine)(task, env, room, *unused, values)

    def _observe_exit(self, task: Task, env: Env, room: int, exit_: Exit) -> Any:
        observer = Observer(self, task, env, room, exit_)
        try:
            return observer.run()
        finally:
            target = exit_.owner.target
            if target.code is not None and target.code.owner is exit_.owner:
                target.outdated = True
                self._owe(target, _SECONDS_PER_EXIT + observer.count * _SECONDS_PER_OBSERVED_OP)

    # Compiling

    def _advance(self, seconds: float) -> None:
        assert self._pending is not None
        deadline = time.perf_counter() + min(seconds * _WRITING_SHARE, _MAX_WRITING_SECONDS)
        pending, self._pending = self._pending, None

        def is_unfinished() -> bool:
            for waiting in pending:
                if waiting or (time.perf_counter() >= deadline and not self.pace.waits):
                    return True
            return False

        if with_frames(is_unfinished):
            self._pending = pending

    def _compile(self, target: Target, guessing: bool, wait: bool) -> Iterator[bool]:
        """Take the small steps of one compilation. `True` means that the next is LLVM's."""
        assert target.seen is not None
        version = Version(target.function, target.block, target.seen)
        code = Compilation(self, Owner(self, target), version, guessing=guessing)
        yield from code.steps(wait=wait)
        self._compilations.append(code)
        if target.code is not None:
            target.code.retire()
        target.code, target.debt = code, 0.0
        target.outdated = target.seen != version.kinds
        if not target.block:
            code.publish(target.routine)
            self.executable.install(target.routine, code.entry)

    def _guarded(self, steps: Iterator[bool]) -> Iterator[bool]:
        try:
            yield from steps
        except NativeUnavailableError as error:
            self._give_up(str(error))
        except Exception as error:
            # Bytecode can always go on, so a fault in making machine code need not end a script.
            if self.executable.verify:
                raise
            self._give_up(f"making machine code failed with {error!r}")

    def _give_up(self, reason: str) -> None:
        self._able = False
        warnings.warn(f"Tercet runs on its slower Python back end: {reason}", stacklevel=1)
