"""A task: one thread of a script's execution, with its meter of steps, memory and depth."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from sys import getrefcount
from typing import TYPE_CHECKING, Any

from greenlet import getcurrent, greenlet

from tercet.runtime.code import Entry, Env, Routine, Site
from tercet.runtime.errors import Cancelled, Fault, Frame, LimitReached, Unwind
from tercet.runtime.fast import SMALL
from tercet.runtime.legs import Leg, finish_leg, take_leg

if TYPE_CHECKING:
    from tercet.runtime.instance import Instance

# What memory is charged at. An element is a pointer and a share of the number that it may come to
# hold, since boxing a number is not charged.
ELEMENT_BYTES = 24
ENTRY_BYTES = 72
OBJECT_BYTES = 64
BUILTIN_BYTES = 256

# Allocations smaller than this are added up, and looked at together.
ALLOWANCE = 64 * 1024
# A call that passes through a primitive takes several Python frames, and some C stack.
FRAMES_PER_REENTRY = 10
_BYTECODE_SLICE = 5000


def _sole_holder() -> int:
    text = " ".join(["not", "shared"])
    return getrefcount(text)


_SOLE_HOLDER = _sole_holder()


class Task:
    """Passed to all compiled code, and to each primitive that asks for it.

    Compiled code takes its steps from `fuel`, and calls `poll` when that is below zero. It counts
    depth in an argument, `room`, which it stores here before anything that may call back.
    """

    __slots__ = (
        "alarm",
        "alarm_at",
        "allocated",
        "context",
        "coroutines",
        "floor",
        "fuel",
        "granted",
        "instance",
        "leg",
        "pending",
        "resumer",
        "room",
        "state",
    )

    def __init__(self, instance: "Instance", room: int) -> None:
        self.instance = instance
        self.fuel = 0
        self.granted = 0
        """All the steps that have been put into `fuel`."""
        self.allocated = 0
        """Bytes that the instance has not yet been told of."""
        self.room = room
        self.floor = 0
        """The least `room` that the Python frames of this leg can serve."""
        self.alarm: Callable[[], None] | None = None
        self.alarm_at = 0
        self.state: Any = None
        """The language's own, for this task. A `Value` here counts as the script's memory."""
        self.context: Context | None = copy_context()
        """The context variables of whoever started it, which its host functions see."""
        self.leg: Leg
        self.coroutines: dict[Coroutine, None] = {}
        self.resumer: greenlet
        self.pending: BaseException | None = None

    # Paying

    @property
    def steps(self) -> int:
        return self.granted - self.fuel

    def charge(self, steps: int) -> None:
        """Pay for work about to be done: about a step for each turn of a Python loop.

        The task may be paused or stopped here, so a long job pays as it goes. No script code of
        this task runs meanwhile, but the host may call into the script during a pause.
        """
        self.fuel -= steps
        if self.fuel < 0:
            self._refuel(None)

    def pay(self, steps: int) -> None:
        """Pay a few steps without pausing, as a fast path's `charge` does."""
        self.fuel -= steps

    def bulk(self, size: int) -> None:
        """Pay for copying, comparing or searching `size` characters or elements in C."""
        if size > SMALL:
            self.charge(size >> 4)

    def allocate(self, size: int) -> None:
        """Pay for `size` bytes about to be allocated. It costs no steps."""
        self.allocated += size
        if self.allocated > ALLOWANCE:
            self.instance.account(self, size)

    def allocate_text(self, length: int, *parts: str) -> None:
        """Pay, in memory and in steps, for a string of `length` to be made out of `parts`."""
        self.allocate(OBJECT_BYTES + length * (1 if all(map(str.isascii, parts)) else 4))
        self.bulk(length)

    def allocate_elements(self, count: int) -> None:
        """Pay, in memory and in steps, for a list of `count` elements."""
        self.allocate(OBJECT_BYTES + count * ELEMENT_BYTES)
        self.bulk(count)

    def count_append(self, holders: int, text: str, tail: str) -> None:
        """Count what `text += tail` allocates. `holders` is the reference count of a local."""
        length = len(tail) + (len(text) if holders > _SOLE_HOLDER else 0)
        self.allocated += length if text.isascii() and tail.isascii() else 4 * length

    # Polling

    def set_alarm(self, steps: int, alarm: Callable[[], None] | None) -> None:
        """Have `alarm` called once, at the first call or backward jump after `steps` more steps.

        That place depends on neither back end nor slice size. The alarm may run script code.
        """
        self.alarm = alarm
        self.alarm_at = self.steps + steps
        if alarm is not None:
            self.limit_fuel(steps)

    def limit_fuel(self, most: int) -> None:
        """Bring the next poll forward, without changing the count of steps."""
        if self.fuel > most:
            self.granted -= self.fuel - most
            self.fuel = most

    def expect_bytecode(self) -> None:
        """Cut short a slice that was sized for machine code, which is a hundred times as fast."""
        self.limit_fuel(_BYTECODE_SLICE)

    def poll(self, site: Site, env: Env, room: int) -> None:
        """Called by compiled code, between statements, when the fuel is spent."""
        self.room = room
        seconds = self._refuel(site)
        if self.alarm is not None and self.steps > self.alarm_at:
            alarm, self.alarm = self.alarm, None
            alarm()
        env.code.sample(site, seconds)

    def _refuel(self, site: Site | None) -> float:
        fuel, seconds = self.instance.checkpoint(self, site)
        steps = self.granted - self.fuel
        if self.alarm is not None:
            fuel = min(fuel, self.alarm_at - steps)
        self.granted = steps + fuel
        self.fuel = fuel
        return seconds

    # Calling

    def call(self, env: Env, routine: Routine, *args: Any) -> Any:
        """Call a script function from a driver, a primitive or a host function."""
        return self.enter(routine.entry, env, *args)

    def enter(self, entry: Entry, env: Env, *args: Any) -> Any:
        room, floor = self.room, self.floor
        self.floor = floor + FRAMES_PER_REENTRY
        try:
            return entry(self, env, room - 1, *args)
        finally:
            self.room, self.floor = room, floor

    def deeper(self, routine: Routine, env: Env, room: int, *args: Any) -> Any:
        """Called by a function that finds no room for itself on this leg."""
        if room < 0:
            raise self.instance.too_deep()
        return self.on_new_leg(routine.entry, env, room, *args)

    def on_new_leg(self, entry: Entry, env: Env, room: int, *args: Any) -> Any:
        self.room = room
        further = Coroutine(self, lambda: entry(self, env, room, *args))
        further.resume()
        return further.result

    def locate(self, error: BaseException, site: Site | None) -> BaseException:
        """Add the frame at `site` to an error that has reached it, and return what to raise."""
        if isinstance(error, MemoryError):
            error = LimitReached("memory", "The machine has no more memory for this script")
        elif isinstance(error, RecursionError):
            error = LimitReached("depth", "Calls through the host are nested too deeply")
        elif isinstance(error, Exception) and site is not None and site.foreign:
            error = self.instance.host_failure(error, site.foreign)
        if not isinstance(error, Unwind):
            return error
        if site is not None and not site.routine.hidden:
            error.frames.append(Frame(site.routine.name, site.span))
        return error.with_traceback(None)

    def catch(self, error: BaseException, site: Site | None) -> Fault:
        """Locate an error at a handler. Return it if a script may catch it, or else raise it."""
        error = self.locate(error, site)
        if not isinstance(error, Fault):
            raise error
        # An error costs far more than the one step of the op that raised it.
        self.fuel -= 50
        self.allocated += 8 * OBJECT_BYTES
        return error

    # Switching

    def begin(self, body: Callable[[], Any]) -> None:
        """Prepare to run `body` at the first `resume`."""
        self.leg = take_leg(self, body)

    def resume(self, error: BaseException | None = None) -> bool:
        """Run until the task suspends itself or ends, and return whether it has ended.

        `error` is raised in it where it was suspended. Once it has ended, call `finish`.
        """
        self.resumer = getcurrent()
        self.pending = error
        while True:
            leg = self.leg
            leg.gr_context = self.context
            leg.switch()
            if self.leg is not leg:
                continue
            if leg.body is not None:
                return False
            if leg.caller is None:
                return True
            self.leg = leg.caller

    def finish(self) -> Any:
        """Return or raise what the body did."""
        last = self.leg
        while self.coroutines:
            self.begin(next(reversed(self.coroutines)).cancel)
            ended = self.resume()
            while not ended:
                ended = self.resume(Cancelled())
            finish_leg(self.leg)
        return finish_leg(last)

    def suspend(self) -> None:
        """Return from `resume`, and go on here at the next one."""
        self.resumer.switch()
        self.raise_pending()

    def raise_pending(self) -> None:
        if self.pending is not None:
            try:
                raise self.pending
            finally:
                self.pending = None

    def legs(self) -> set[Leg]:
        """Return every leg that holds frames of this task."""
        found = set()
        leg: Leg | None
        for leg in (self.leg, *(coroutine.innermost for coroutine in self.coroutines)):
            while leg is not None and leg not in found:
                found.add(leg)
                leg = leg.caller
        return found


class Coroutine:
    """Part of a task that can be put aside and taken up again, all within that task.

    If it waits, or is pre-empted, the whole task is. One that is left over when the task ends is
    cancelled.
    """

    __slots__ = ("done", "innermost", "leg", "result", "task")

    def __init__(self, task: Task, body: Callable[[], Any]) -> None:
        self.task = task
        self.leg = self.innermost = take_leg(task, body)
        self.done = False
        self.result: Any = None
        task.coroutines[self] = None

    def resume(self, error: BaseException | None = None) -> None:
        """Run it until it suspends itself or ends. What its body raises comes out of here."""
        task = self.task
        self.leg.caller = task.leg
        task.pending = error
        self._go_to(self.innermost)
        if self.leg.body is None:
            self.done = True
            del task.coroutines[self]
            self.result = finish_leg(self.leg)

    def suspend(self) -> None:
        """From inside: return from `resume`, and go on here at the next one."""
        caller, self.leg.caller = self.leg.caller, None
        assert caller is not None
        self.innermost = self.task.leg
        self._go_to(caller)
        self.task.raise_pending()

    def cancel(self) -> None:
        """Unwind it where it is suspended. None of the script's handlers run."""
        while not self.done:
            with suppress(Cancelled):
                self.resume(Cancelled())

    def _go_to(self, leg: Leg) -> None:
        task = self.task
        room, floor = task.room, task.floor
        task.leg = leg
        task.resumer.switch()
        task.room, task.floor = room, floor
