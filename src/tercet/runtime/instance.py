"""What a running script may ask of the engine around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TextIO, TypeAlias, TypeVar

from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault, Unwind
from tercet.runtime.host import Folder
from tercet.runtime.requests import Outcome, Request, Resumable
from tercet.runtime.tape import Tape
from tercet.runtime.task import Task

T = TypeVar("T")
ClockKind: TypeAlias = Literal["stepped", "virtual", "real"]
LONGEST_WAIT = 1e12
"""In seconds: some 30,000 years."""


class Clock(ABC):
    """The time that all the scripts of an engine share."""

    __slots__ = (
        "cooperative",
        "frame",
        "frame_rate",
        "frame_seconds",
        "host_frame_rate",
        "kind",
        "real",
        "virtual",
    )

    def __init__(self, kind: ClockKind) -> None:
        self.kind = kind
        self.real: bool = kind == "real"
        """Whether time always follows the wall. If not, it stands still while scripts compute."""
        self.virtual: bool = kind == "virtual"
        """Whether time jumps over a wait, if the host is blocked on that."""
        self.frame = 0
        self.frame_seconds: float = 1 / 60
        """How long the last frame took."""
        self.frame_rate = 60.0
        self.host_frame_rate = 60.0
        """What `frame_rate` goes back to, from one that a script asked for, when another comes."""
        self.cooperative = False
        """Whether a script may set the rate for others too."""

    def frame_state(self) -> tuple[int, float, float]:
        return self.frame, self.frame_seconds, self.frame_rate

    @abstractmethod
    def now(self, shift: Any = 0) -> float:
        """Return the seconds since the engine started, with `shift` ticks added."""


class Console(NamedTuple):
    """What the host gives a script that is run as a command."""

    arguments: Sequence[str] = ()
    input: TextIO | None = None


class Machine(ABC):
    """What runs a script's functions."""

    __slots__ = ()
    pace: Any
    """How soon scripts move up a tier."""

    @abstractmethod
    def poll_python(self, task: Task, stack: Any) -> Outcome:
        """Poll in the Python loop. Return `None` to go on, or else what the stack is to give."""

    @abstractmethod
    def enter(self, task: Task, env: Env, routine: Routine, args: Sequence[Any]) -> Resumable:
        """Return a stack that holds one call, about to begin."""


class Instance(ABC):
    """One loaded script."""

    __slots__ = (
        "clock",
        "console",
        "cursors",
        "env",
        "files",
        "machine",
        "seed",
        "shift",
        "started",
        "state",
        "tape",
        "variables",
    )
    machine: Machine
    clock: Clock
    shift: Any
    """The ticks by which its time is ahead of the clock's. Only a restored script has any."""
    started: float
    """Its time when it was first loaded."""
    seed: int | None
    """The host's seed for random numbers."""
    files: Folder
    """What the host granted. With no grant it refuses everything."""
    console: "Console"
    variables: Mapping[str, Any]
    """The script's values for what the host declared, by the host's spelling."""
    cursors: tuple[Any, ...]
    """Where `library.fields` has got to in the long texts that it last read."""
    env: Env
    """The script's globals. A reload replaces it."""
    state: Any
    """The language's own, for this script. A `Value` here counts as the script's memory."""

    tape: Tape | None
    """It is there while the script is recorded or replayed."""

    # For primitives and drivers

    @compiled
    def read(self, work: Callable[..., T], *args: Any) -> T:
        """Do what may give another result each time. A replay gives the recorded one instead."""
        return work(*args) if self.tape is None else self.tape.read(work, *args)

    @compiled
    def now(self) -> float:
        seconds = self.clock.now(self.shift)
        return seconds if self.tape is None else self.tape.time(seconds)

    @compiled
    def frames(self) -> Clock:
        """Return the clock, to read its `frame`, `frame_seconds` or `frame_rate` at once."""
        clock = self.clock
        if self.tape is not None:
            clock.frame, clock.frame_seconds, clock.frame_rate = self.tape.read(clock.frame_state)
        return clock

    @abstractmethod
    def write(self, task: Task, text: str) -> None:
        """Add `text` to the script's output. A line ends with a newline."""

    @abstractmethod
    def sleep(self, task: Task, seconds: float) -> Request:
        """Return the request to wait until the clock has moved on by `seconds`, or a `wake`.

        More than `LONGEST_WAIT` is a `Fault`.
        """

    @abstractmethod
    def doze(self, task: Task) -> Request:
        """Return the request to wait for a `wake`, however long that takes."""

    @abstractmethod
    def watch_clock(self, task: Task) -> None:
        """Tell that `task` computes while it waits for a time, so that a call lets time pass."""

    @abstractmethod
    def next_frame(self, task: Task) -> Request:
        """Return the request to wait for the next frame. Tasks go on in the order they began."""

    @abstractmethod
    def ask_frame_rate(self, rate: float) -> None:
        """Set the clock's `frame_rate`, unless that would change it for a stranger."""

    @abstractmethod
    def wake(self, task: Task) -> None:
        """End the `sleep` of `task`, if it is in one."""

    @abstractmethod
    def spawn(self, parent: Task, function: Callable[..., Outcome], *args: Any) -> Task:
        """Start a task that does `function(task, *args)`. It first runs later in this frame."""

    @abstractmethod
    def cancel(self, task: Task) -> None:
        """End `task`, which may be the running one, without running its handlers."""

    @abstractmethod
    def join(self, waiter: Task, task: Task) -> Request | None:
        """Return the request to wait until another task has ended, unless it has."""

    @abstractmethod
    def running(self, task: Task) -> bool:
        """Return whether `task` has yet to end."""

    @abstractmethod
    def computing_seconds(self, task: Task) -> float:
        """Return a count of the real time that the running `task` has computed, pauses left out.

        Only a difference between two readings with no wait between them means anything.
        """

    @abstractmethod
    def report(self, task: Task, fault: Fault) -> None:
        """Tell the host of an error that the script survives."""

    # For the task's meter

    @abstractmethod
    def checkpoint(self, task: Task, *, in_primitive: bool) -> tuple[float, bool]:
        """A slice of steps is spent: check the limits, and refuel.

        Return the seconds that the slice took, and whether the task must now suspend. A primitive
        cannot, so one that outlasts its turn by much is paused in here.
        """

    @abstractmethod
    def overdue(self, task: Task) -> bool:
        """Its deadline has passed between two ops: check the limits on time and memory.

        Return whether it must now suspend. Steps are left to the polls, where all tiers agree.
        """

    @abstractmethod
    def account(self, task: Task, size: int) -> None:
        """Take over `task.allocated`, the last `size` bytes of which do not exist yet.

        Raise `LimitReached` if they do not fit, or if the time is up. This costs no steps.
        """

    @abstractmethod
    def before_host_call(self, task: Task) -> None:
        """The task has passed its `call_mark`. Raise, or else the call is made."""

    @abstractmethod
    def excuse(self, task: Task, seconds: float) -> None:
        """Leave out of the task's computing time `seconds` just spent waiting for the compiler."""

    @abstractmethod
    def may_block(self, task: Task) -> bool:
        """Return whether the host would rather wait for the compiler than have control back."""

    @abstractmethod
    def foresee(self, task: Task, error: Unwind, floor: int) -> None:
        """Look at a new error, before it leaves any of the task's frames above `floor`."""

    @abstractmethod
    def too_deep(self) -> Unwind:
        """Return the error for a call that is nested too deeply."""

    @abstractmethod
    def host_failure(self, error: Exception, function: str) -> Unwind:
        """Return the error for an exception out of the host's `function`."""
