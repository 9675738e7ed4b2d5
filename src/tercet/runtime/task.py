"""A task: one thread of a script's execution. It is its frames, and a meter of what it uses."""

from collections.abc import Callable
from sys import getrefcount
from time import perf_counter
from typing import TYPE_CHECKING, Any

from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault, LimitReached, Unwind
from tercet.runtime.fast import SMALL
from tercet.runtime.requests import RUN, SUSPEND, Deferred, Outcome, Request, then
from tercet.runtime.values import Cell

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

GRACE_SECONDS = 0.00075
"""A poll is wanted this long before a task's `deadline`, so that few tasks ever get there."""
RETURNS_PER_LOOK = 16
"""Returning polls nowhere, so the deadline is looked at whenever `room` is a multiple of this."""


def _sole_holder() -> int:
    text = " ".join(["not", "shared"])
    return getrefcount(text)


_SOLE_HOLDER = _sole_holder()


class Task:
    """Passed to each primitive that asks for it.

    The machine takes its steps from `fuel`, and calls `poll` when that is below zero. Steps may
    turn slow, so after each op that could be it also compares the clock with `deadline`.
    """

    __slots__ = (
        "alarm",
        "alarm_at",
        "allocated",
        "call_mark",
        "ceiling",
        "crossed",
        "deadline",
        "entries",
        "frames",
        "fuel",
        "granted",
        "host_calls",
        "instance",
        "room",
        "state",
        "unfinished",
    )  # fmt: skip

    @compiled
    def __init__(self, instance: "Instance", room: int) -> None:
        self.instance = instance
        self.frames: list[Any] = []
        """All that it is in the middle of, innermost last. Each is a `Resumable`."""
        self.fuel = 0
        self.granted = 0
        """All the steps that have been put into `fuel`."""
        self.ceiling = 0
        """Up to this many steps, machine code may add to `fuel` by itself while time is left."""
        self.deadline = 0.0
        """The reading of `perf_counter` past which the scheduler must be heard before any op."""
        self.crossed = False
        """Set by whatever runs the host's code for it, as that may block."""
        self.host_calls = 0
        """How many it has made in this turn."""
        self.call_mark = 0
        """Past so many, the instance must hear of each first."""
        self.allocated = 0
        """Bytes that the instance has not yet been told of."""
        self.room = room
        """How many more calls may nest. The machine stores it before anything that may call."""
        self.entries = 0
        """How many times the machine has been entered already on the C stack that it is on."""
        self.alarm: Callable[[Task, None], Outcome] | None = None
        self.alarm_at = 0
        self.state: Any = None
        """The language's own, for this task. A `Value` here counts as the script's memory."""
        self.unfinished: Any = None
        """Data that a compiled function is building, as the memory walk cannot see its locals: the
        data, what this held before, and how deep in other data it is."""

    # Paying

    @property
    def steps(self) -> int:
        return self.granted - self.fuel

    @compiled
    def charge(self, steps: int) -> None:
        """Pay for work about to be done: about a step for each turn of a Python loop.

        The task may be paused or stopped here, so a long job pays as it goes. No script code of
        this task runs meanwhile, but the host may call into the script during a pause.
        """
        self.fuel -= steps
        if self.fuel < 0:
            self.instance.checkpoint(self, in_primitive=True)

    @compiled
    def pay(self, steps: int) -> None:
        """Pay a few steps without pausing, as a fast path's `charge` does."""
        self.fuel -= steps

    @compiled
    def bulk(self, size: int) -> None:
        """Pay for copying, comparing or searching `size` characters or elements in C."""
        if size > SMALL:
            self.charge(size >> 4)

    @compiled
    def allocate(self, size: int) -> None:
        """Pay for `size` bytes about to be allocated. It costs no steps."""
        self.allocated += size
        if self.allocated > ALLOWANCE:
            self.instance.account(self, size)

    @compiled
    def allocate_text(self, length: int, *parts: str) -> None:
        """Pay, in memory and in steps, for a string of `length` to be made out of `parts`."""
        width = 1
        for part in parts:
            if not part.isascii():
                width = 4
        self.allocate(OBJECT_BYTES + length * width)
        self.bulk(length)

    @compiled
    def allocate_elements(self, count: int) -> None:
        """Pay, in memory and in steps, for a list of `count` elements."""
        self.allocate(OBJECT_BYTES + count * ELEMENT_BYTES)
        self.bulk(count)

    def count_append(self, holders: int, text: str, tail: str) -> None:
        """Count what `text += tail` allocates. `holders` is the reference count of a local."""
        length = len(tail) + (len(text) if holders > _SOLE_HOLDER else 0)
        self.allocated += length if text.isascii() and tail.isascii() else 4 * length

    def claim(self, cell: Cell) -> list[Any]:
        """Take the list out of `cell`, to change it. If anything else holds it, give a copy.

        That costs no steps, as what holds a list can depend on when garbage is collected.
        """
        items: list[Any] = cell.value
        cell.value = None
        if getrefcount(items) <= _SOLE_HOLDER:
            return items
        self.allocated += OBJECT_BYTES + len(items) * ELEMENT_BYTES
        return items.copy()

    # Polling

    @compiled
    def set_alarm(self, steps: int, alarm: "Callable[[Task, None], Outcome] | None") -> None:
        """Have `alarm` called once, at the first call or backward jump after `steps` more steps.

        That place depends on neither tier nor slice size. The alarm may make requests.
        """
        self.alarm = alarm
        self.alarm_at = self.granted - self.fuel + steps
        if alarm is not None:
            self.limit_fuel(steps)

    @compiled
    def limit_fuel(self, most: int) -> None:
        """Bring the next poll forward, without changing the count of steps."""
        self.ceiling = min(self.ceiling, self.granted - self.fuel + most)
        if self.fuel > most:
            self.granted -= self.fuel - most
            self.fuel = most

    @compiled
    def refuel(self, fuel: int, ceiling: int) -> None:
        """Begin a slice of `fuel` steps, or a shorter one that ends at the alarm."""
        steps = self.granted - self.fuel
        self.granted, self.fuel, self.ceiling = steps + fuel, fuel, ceiling
        if self.alarm is not None:
            self.limit_fuel(self.alarm_at - steps)

    def poll(self) -> tuple[float, Request | None]:
        """Called between statements when the fuel is spent.

        Return the seconds that the slice took, and what to do before going on.
        """
        seconds, preempted = self.instance.checkpoint(self, in_primitive=False)
        request = SUSPEND if preempted else None
        if self.instance.tape is not None:
            request = self.instance.tape.poll(self, request)
        if self.alarm is not None and self.steps > self.alarm_at:
            alarm, self.alarm = self.alarm, None
            request = then(request, alarm)
        return seconds, request

    # Running

    @compiled
    def advance(self, outcome: Outcome, error: BaseException | None = None, floor: int = 0) -> Any:
        """Hand `outcome` or `error` to the topmost frame, and go on until only `floor` are left.

        Return or raise what the last one gave, or return `SUSPEND`. After that, hand it `None`.
        """
        # A turn begins with time left. A call back from the host may not.
        frames, has_run = self.frames, floor > 0
        while True:
            try:
                while True:
                    if error is not None:
                        if isinstance(error, Unwind) and not error.foreseen:
                            self.instance.foresee(self, error, floor)
                        if len(frames) == floor:
                            break
                        outcome = frames.pop().throw(self, error)
                        error = None
                    elif outcome is RUN:
                        if (
                            has_run
                            and perf_counter() > self.deadline
                            and self.instance.overdue(self)
                        ):
                            frames.append(Deferred(run_on))
                            return SUSPEND
                        has_run = True
                        outcome = frames[-1].run(self)
                    elif isinstance(outcome, Request):
                        if outcome is SUSPEND:
                            return outcome
                        outcome = outcome.start(self)
                    elif len(frames) == floor:
                        return outcome
                    else:
                        outcome = frames[-1].resume(self, outcome)
            except BaseException as raised:
                outcome, error = None, as_limit(raised)
                continue
            try:
                raise error
            finally:
                error = None

    @compiled
    def call_host(self, name: str, function: Callable[..., Any], *args: Any) -> Any:
        """Call the host's own code, which may block, and may raise anything."""
        self.crossed = True
        try:
            return function(*args)
        except Exception as error:
            failure = self.instance.host_failure(error, name)
        raise failure

    def call_foreign(self, name: str, function: Callable[..., Any], *args: Any) -> Any:
        """Do as `call_host` does, for a function that the script itself has called."""
        self.host_calls += 1
        if self.host_calls > self.call_mark:
            return self.call_host(name, call_watched, self, function, *args)
        return self.call_host(name, function, *args)

    @compiled
    def caught(self, fault: Fault) -> Fault:
        """Pay for an error that a handler takes. It costs far more than the op that raised it."""
        self.fuel -= 50
        fault.foreseen = False
        self.allocated += 8 * OBJECT_BYTES
        return fault


def run_on(task: Task) -> Request:
    return RUN


@compiled
def as_limit(error: BaseException) -> BaseException:
    """Return the spent limit that one of Python's own errors stands for, or else `error`."""
    if isinstance(error, Unwind):
        # A traceback would keep the frames of Python alive, and all the data in them.
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        limit = LimitReached("memory", "The machine has no more memory for this script")
    elif isinstance(error, RecursionError):
        limit = LimitReached("depth", "Calls through the host are nested too deeply")
    else:
        return error
    # Looking at it would need what has just run out, and so raise another, for ever.
    limit.foreseen = True
    return limit


def call_watched(task: Task, function: Callable[..., Any], *args: Any) -> Any:
    """Call a function of the host's for a task that is past its `call_mark`."""
    instance = task.instance
    if instance.tape is not None:
        return instance.tape.call(task, function, args)
    instance.before_host_call(task)
    return function(*args)


def report_fault(task: Task, fault: Fault) -> None:
    """As a continuation's `on_fault`, tell the host of an error and go on."""
    task.instance.report(task, fault)
