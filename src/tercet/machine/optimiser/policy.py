"""Decides what to optimise, and sees it through LLVM while the script goes on.

Polls sample where the native loop spends its time. Where that adds up, the function is compiled:
from its start if it is called again and again, and else from the start of the hot loop. Code that
keeps leaving for something new is compiled anew, once leaving has cost as much as that will. While
LLVM has one unit, the next is written.
"""

import warnings
from collections.abc import Generator, Iterator
from time import perf_counter
from weakref import ref

from tercet.errors import is_interruption
from tercet.machine import compiler, llvm
from tercet.machine.native.encoding import NativeBody
from tercet.machine.native.stack import NativeStack
from tercet.machine.optimiser.function import given_at, write_unit
from tercet.machine.optimiser.profile import Profile
from tercet.machine.optimiser.unit import (
    TooCostlyError,
    Unit,
    UnitContext,
    Version,
    entrances,
    widened,
    worth_including,
)
from tercet.machine.pace import Pace
from tercet.runtime.kinds import Kind, kind_of, within
from tercet.source.recursion import with_frames

_MAX_PROGRAM_LINES = 1_000_000
"""Optimised code is charged to no script, so what one program can have LLVM do is bounded."""
_CALLED_OFTEN = 4
# Writing for LLVM may take this share of the time that scripts run, and this long at a stretch.
_WRITING_SHARE = 2.0
# Code arrives too late for a program that ends sooner than this, so until then the share is less.
_YOUNG_SECONDS = 0.2
_YOUNG_WRITING_SHARE = 0.1
_EXIT_SECONDS = 0.00001
_LEAST_EXITS = 8
_MAX_WRITING_SECONDS = 0.0005
_ELSEWHERE: Iterator[None] = iter(())


class _Target:
    """A place where optimised code can take over: the start of a function or of a loop."""

    def __init__(self, native: NativeBody, index: int) -> None:
        self.native = native
        self.index = index
        """That of its charge."""
        self.block = entrances(native.body).get(native.body.instructions[index].op, -1)
        self.eligible = self.block >= 0
        self.kinds: tuple[Kind, ...] | None = None
        self.seconds = 0.0
        """What the native loop has spent here since anything was last compiled."""
        self.samples = self.tries = 0
        self.installed: _Compiled | None = None
        self.outdated = False
        """Whether the installed code often leaves for what is now known."""

    def see(self, stack: NativeStack) -> None:
        """Note the kinds of the values with which the topmost frame has come here."""
        body = self.native.body
        slots = [body.slots[variable] for variable in given_at(body, self.block)]
        kinds = [*map(kind_of, stack.read(self.native, slots))]
        known = self.kinds or kinds
        self.kinds = tuple(widened(old | new) for old, new in zip(known, kinds, strict=True))

    def price(self, pace: Pace) -> float:
        """Return what must be spent here for compiling to be worth it."""
        due = pace.hot_seconds + len(self.native.caches) * pace.hot_seconds_per_op
        return due * (1 << self.tries)

    @property
    def served(self) -> bool:
        code = self.installed
        return (
            code is not None
            and not self.outdated
            and all(map(within, self.kinds or (), code.unit.root.kinds))
        )


class _Compiled:
    """It outlives every script of the program, since a paused host function may stand on it."""

    def __init__(self, target: _Target, unit: Unit) -> None:
        self.target = target
        self.unit = unit
        self.exits = 0
        self.coming = True


class _Lease:
    """Compiled code stays in memory, and a compilation goes on, only while this lives."""


class Optimiser:
    def __init__(self, program: UnitContext) -> None:
        self._program = program
        self._targets: dict[tuple[int, int], _Target] = {}
        self.compiled: list[_Compiled] = []
        self._work: dict[None, Iterator[None] | None] = {None: None}
        """The compilation under way, if any. The thread that takes this entry out is alone."""
        self._building: list[tuple[_Compiled, compiler.Job[int]]] = []
        """What LLVM has been given, oldest first."""
        self._due: _Target | None = None
        """One that has come to need compiling between two polls."""
        self._age = 0.0
        """How long its scripts have run on machine code."""
        self._allowed = 0.0
        """The seconds that writing may take now. One step can put it below zero."""
        self._able = True
        self._lines = 0
        self._lease = _Lease()

    def _target(self, native: NativeBody, index: int) -> _Target:
        key = native.body.routine.index, index
        return self._targets.get(key) or self._targets.setdefault(key, _Target(native, index))

    # Sampling

    def sample(
        self, stack: NativeStack, native: NativeBody, index: int, seconds: float, pace: Pace
    ) -> None:
        """Note that the native loop has polled at the charge at `index`, after `seconds`."""
        self._count(stack, native, index, seconds, pace)
        self.advance(seconds, pace)

    def _count(
        self, stack: NativeStack, native: NativeBody, index: int, seconds: float, pace: Pace
    ) -> None:
        target = self._target(native, index)
        if not target.eligible or self._is_coming(target):
            return
        target.see(stack)
        whole = self._target(native, 0)
        # A function that is called again and again gains little from a way into its loops.
        if index and whole.installed is None and native.calls() >= _CALLED_OFTEN:
            if whole.kinds is not None:
                target = whole
            else:
                native.stop_at_entry()
        if target.served:
            return
        target.seconds += seconds
        target.samples += 1
        if target.samples >= pace.samples and target.seconds >= target.price(pace):
            self._due = target

    def _is_coming(self, target: _Target) -> bool:
        """Whether a compilation under way may take this place's time away."""
        index = target.native.body.routine.index
        return any(index in code.unit.profiles for code in self.compiled if code.coming)

    def watch(self, stack: NativeStack, native: NativeBody) -> None:
        """Note the arguments of a call at which the native loop was told to stop."""
        whole = self._target(native, 0)
        whole.see(stack)
        native.enter_at(0, None)
        whole.installed = None

    def _best_root(self, hot: _Target) -> _Target:
        """Choose `hot`, or else a caller that is nearly as hot and would take it along."""
        bodies, profiles = self._program.bodies, dict[int, Profile]()

        def profile(index: int) -> Profile:
            return profiles.get(index) or profiles.setdefault(index, Profile(bodies[index]))

        def gain(root: _Target) -> float:
            reached = [root.native.body.routine.index]
            for index in reached:
                callees = {routine.index for routine in profile(index).callees()} & bodies.keys()
                reached += (i for i in callees - {*reached} if worth_including(profile(i)))
            shares = (t.seconds for key, t in [*self._targets.items()] if key[0] in reached[1:])
            return root.seconds + sum(shares)

        warm = [
            t
            for t in [*self._targets.values()]
            if t.seconds > hot.seconds / 8 and not t.served and not self._is_coming(t)
        ]
        return max([hot, *warm], key=gain)

    def note_exit(self, number: int, pace: Pace) -> None:
        """Have code that leaves too often compiled anew, if more is known than when it was made."""
        code = self.compiled[number]
        code.exits += 1
        target = code.target
        if code.exits & (code.exits - 1) or target.installed is not code or target.outdated:
            return
        costly = code.exits >= _LEAST_EXITS and code.exits * _EXIT_SECONDS >= target.price(pace)
        if costly and any(
            Profile(old.native).seen != old.seen for old in code.unit.profiles.values()
        ):
            target.outdated, self._due = True, target

    def withdraw(self) -> None:
        """Have nothing enter the code that there is, or that is on its way."""
        for target in self._targets.values():
            if target.installed is not None:
                target.native.enter_at(target.index, None)
                target.installed = None
        for code in self.compiled:
            code.coming = False
        self._targets, self._work, self._building, self._due = {}, {None: None}, [], None

    def discard(self) -> None:
        """Free all compiled code. No script may be running any of the program."""
        self.withdraw()
        self.compiled, self._lines, self._lease = [], 0, _Lease()

    # Compiling

    def advance(self, seconds: float, pace: Pace) -> None:
        """Do a little of the compiling that is due. Scripts have run for `seconds`."""
        self._age += seconds
        if self._due is None and not self._building and not self._work.get(None):
            return
        share = _WRITING_SHARE if self._age > _YOUNG_SECONDS else _YOUNG_WRITING_SHARE
        self._allowed = min(self._allowed + seconds * share, _MAX_WRITING_SECONDS)
        deadline = perf_counter() + self._allowed
        steps: Iterator[None] | None = None
        unfinished = False

        def work() -> bool:
            if self._allowed <= 0 and not pace.waits:
                return steps is not None
            late = (perf_counter() >= deadline and not pace.waits for _ in steps or ())
            return any(late)

        try:
            steps = self._work.pop(None, _ELSEWHERE)
            if steps is _ELSEWHERE:
                return
            if steps is None and self._due is not None:
                hot, self._due = self._due, None
                spent = len(self.compiled) >= pace.compilations or self._lines > _MAX_PROGRAM_LINES
                if self._able and not spent and not hot.served and not self._is_coming(hot):
                    steps = self._write(hot)
            unfinished = with_frames(work)
            self._allowed = min(deadline - perf_counter(), self._allowed)
            self._install_what_is_built(pace)
        except Exception as error:
            # The native loop can always go on, so a fault in optimising need not end a script.
            if is_interruption(error) or (
                pace.waits and type(error) is not compiler.UnavailableError
            ):
                raise
            self._able = False
            warnings.warn(f"Tercet runs on its slower native loop alone: {error}", stacklevel=1)
        finally:
            if steps is not _ELSEWHERE:
                self._work[None] = steps if unfinished else None

    def _write(self, hot: _Target) -> Iterator[None]:
        """Take the small steps of writing one unit, and give it to LLVM."""
        target = self._best_root(hot)
        target.tries += 1
        if target.kinds is None:
            return
        root = Version(target.native.body.routine.index, target.block, target.kinds)
        unit = Unit(self._program, root, len(self.compiled))
        code = _Compiled(target, unit)
        self.compiled.append(code)
        try:
            yield from write_unit(unit)
            self._building.append((code, compiler.Job(_build(unit.take_text(), ref(self._lease)))))
        except BaseException as error:
            code.coming, unit.definitions = False, []
            if not isinstance(error, TooCostlyError):
                raise
            target.eligible = False
        finally:
            self._lines += unit.cost

    def _install_what_is_built(self, pace: Pace) -> None:
        while self._building:
            code, job = self._building[0]
            if pace.waits:
                job.wait()
            if not job.done():
                job.offer_the_gil()
                return
            del self._building[0]
            code.coming = False
            if job.failure is not None:
                raise job.failure
            target = code.target
            target.installed, target.outdated = code, False
            target.native.enter_at(target.index, job.result)
            for each in [*self._targets.values()]:
                if each.native.body.routine.index in code.unit.profiles:
                    each.seconds, each.samples = 0.0, 0


def _build(text: str, lease: "ref[_Lease]") -> Generator[None, None, int]:
    code = llvm.compile_object(text, portable=False) if lease() else b""
    yield
    if (holder := lease()) is None:
        return 0
    owner, address = llvm.load_object(code, {})
    compiler.close_after(holder, owner)
    return address
