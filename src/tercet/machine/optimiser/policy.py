"""Decides what to optimise, and sees it through LLVM while the script goes on.

Polls sample where the native loop spends its time. Where that adds up, the function is compiled:
from its start if it is called again and again, and else from the start of the hot loop. Code that
keeps leaving for something new is given up, and compiled anew if its place is still hot.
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
_MAX_WRITING_SECONDS = 0.0005
_ELSEWHERE: Iterator[bool] = iter(())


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

    def see(self, stack: NativeStack) -> None:
        """Note the kinds of the values with which the topmost frame has come here."""
        body = self.native.body
        slots = [body.slots[variable] for variable in given_at(body, self.block)]
        kinds = [*map(kind_of, stack.read(self.native, slots))]
        known = self.kinds or kinds
        self.kinds = tuple(widened(old | new) for old, new in zip(known, kinds, strict=True))

    @property
    def served(self) -> bool:
        code = self.installed
        return code is not None and all(map(within, self.kinds or (), code.unit.root.kinds))


class _Compiled:
    """It outlives every script of the program, since a paused host function may stand on it."""

    def __init__(self, target: _Target, unit: Unit) -> None:
        self.target = target
        self.unit = unit
        self.exits = 0


class _Lease:
    """Compiled code stays in memory, and a compilation goes on, only while this lives."""


class Optimiser:
    def __init__(self, program: UnitContext) -> None:
        self._program = program
        self._targets: dict[tuple[int, int], _Target] = {}
        self.compiled: list[_Compiled] = []
        self._work: dict[None, Iterator[bool] | None] = {None: None}
        """The compilation under way, if any. The thread that takes this entry out is alone."""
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
        if self._work.get(None, True):
            self.advance(seconds, pace)
            return
        target = self._target(native, index)
        spent = len(self.compiled) >= pace.compilations or self._lines > _MAX_PROGRAM_LINES
        if not self._able or not target.eligible or spent:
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
        due = pace.hot_seconds + len(native.caches) * pace.hot_seconds_per_op
        if target.seconds >= due * 2**target.tries and target.samples >= pace.samples:
            self.advance(0.0, pace, target)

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
            t for t in [*self._targets.values()] if t.seconds > hot.seconds / 8 and not t.served
        ]
        return max([hot, *warm], key=gain)

    def note_exit(self, number: int) -> None:
        """Give up code that has left once too often, if more is known now than when it was made."""
        code = self.compiled[number]
        code.exits += 1
        if code.exits & (code.exits - 1) or code.exits < 8 or code.target.installed is not code:
            return
        if any(Profile(old.native).seen != old.seen for old in code.unit.profiles.values()):
            code.target.native.enter_at(code.target.index, None)
            code.target.installed = None

    def discard(self) -> None:
        """Free all compiled code. No script may be running any of the program."""
        for target in self._targets.values():
            if target.installed is not None:
                target.native.enter_at(target.index, None)
        self._targets, self.compiled, self._work = {}, [], {None: None}
        self._lines, self._lease = 0, _Lease()

    # Compiling

    def advance(self, seconds: float, pace: Pace, hot: _Target | None = None) -> None:
        """Do a little of the compilation under way, or of one for `hot`. Scripts ran `seconds`."""
        if hot is None and not self._work.get(None):
            return
        deadline = perf_counter() + min(seconds * _WRITING_SHARE, _MAX_WRITING_SECONDS)
        steps: Iterator[bool] | None = None
        unfinished = False

        def work() -> bool:
            return any(
                waits or (perf_counter() >= deadline and not pace.waits) for waits in steps or ()
            )

        try:
            steps = self._work.pop(None, _ELSEWHERE)
            if steps is None and hot is not None:
                steps = self._compile(self._best_root(hot), pace)
            unfinished = with_frames(work)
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

    def _compile(self, target: _Target, pace: Pace) -> Iterator[bool]:
        """Take the small steps of one compilation. `True` means that the next is LLVM's."""
        target.tries += 1
        if target.kinds is None:
            return
        root = Version(target.native.body.routine.index, target.block, target.kinds)
        unit = Unit(self._program, root, len(self.compiled))
        code = _Compiled(target, unit)
        self.compiled.append(code)
        try:
            for _ in write_unit(unit):
                yield False
        except TooCostlyError:
            target.eligible, unit.definitions = False, []
            return
        finally:
            self._lines += unit.cost
        job = compiler.Job(_build(unit.take_text(), ref(self._lease)))
        if pace.waits:
            job.wait()
        while not job.done():
            job.offer_the_gil()
            yield True
        if job.failure is not None:
            raise job.failure
        target.installed = code
        target.native.enter_at(target.index, job.result)
        for each in [*self._targets.values()]:
            each.seconds, each.samples = 0.0, 0


def _build(text: str, lease: "ref[_Lease]") -> Generator[None, None, int]:
    code = llvm.compile_object(text, portable=False) if lease() else b""
    yield
    if (holder := lease()) is None:
        return 0
    owner, address = llvm.load_object(code, {})
    compiler.close_after(holder, owner)
    return address
