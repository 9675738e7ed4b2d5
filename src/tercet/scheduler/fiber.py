"""A fiber: a task as the scheduler sees it."""

from collections.abc import Callable
from contextvars import Context
from typing import TYPE_CHECKING, Any, Final

from tercet.errors import RunError
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Exit, Fault, LimitReached, Unwind
from tercet.runtime.requests import SUSPEND
from tercet.runtime.task import Task

if TYPE_CHECKING:
    from tercet.scheduler.instance import ScriptInstance

UNBOUNDED: Final = 1 << 59
NEVER: Final = float("inf")
# Each level holds a greenlet, which no limit on one script's depth or memory sees.
_MAX_NESTING = 16
_OWN_DOING = (Fault, Exit)

# What a fiber is doing. Plain numbers, because reading an enum's member takes as long as a call.
READY: Final = 0
RUNNING: Final = 1
PREEMPTED: Final = 2
SLEEPING: Final = 3
AWAITING_FRAME: Final = 4
BLOCKED: Final = 5
"""Waiting for something other than the clock: another fiber, or the host's coroutine."""
DONE: Final = 6


class Budget:
    """What a fiber that the host started has used, together with all that it spawned."""

    __slots__ = (
        "blocks_host", "claimed", "deadline", "error", "host_calls", "hurried", "meters", "output",
        "renewed", "seconds", "shared", "steps",
    )  # fmt: skip

    @compiled
    def __init__(self) -> None:
        self.seconds = 0.0
        self.steps = self.output = self.host_calls = 0
        self.renewed: int = -1
        """The scheduler's round in which a wait last renewed it."""
        self.claimed = False
        """Whether the host is waiting for the outcome, and so needs no report of a failure."""
        self.blocks_host = False
        """Whether the host is in a `call` for it."""
        self.hurried = False
        """Whether its waits give the host no rest, and so renew nothing."""
        self.shared = False
        """Whether anything but its first fiber has come to refer to it."""
        self.deadline: float | None = None
        """When a blocking call that is hurried must give up."""
        self.error: RunError | None = None
        self.meters: dict[ScriptInstance, Budget] | None = None
        """If a host function started it: the `meter` of each script that led to that."""


class Fiber(Task):
    """Its `status`, and what it waits for, are the truth. The queues can be rebuilt from them."""

    __slots__ = (
        "active", "blocker", "budget", "cancelled", "context", "error", "excused", "failure",
        "hosts", "inline", "limit_mark", "mark", "meter", "nesting", "number", "pending",
        "result", "since", "start", "status", "timer", "turn_mark", "until",
        "waited", "waiting_since", "watchers",
    )  # fmt: skip
    instance: "ScriptInstance"

    # Set for each turn.
    start: int
    """The steps that it had taken when the turn began."""
    since: float
    """When its computing time was last added to its budget."""
    excused: float
    """What the scheduler had excused by then."""
    until: float
    """When its turn ends."""
    turn_mark: int
    """Past this many of its steps, its turn ends."""
    limit_mark: int
    """Past this many, its limit is spent."""
    mark: int
    """The lesser of the two."""
    # Set for each wait.
    waiting_since: Any
    """In ticks, or by the wall if it is `BLOCKED`."""
    blocker: Any
    """While it is `BLOCKED`, what has a `done()` that it waits for."""

    @compiled
    def __init__(self, instance: "ScriptInstance", budget: Budget, number: int) -> None:
        Task.__init__(self, instance, instance.room)
        self.budget = self.meter = budget
        """`meter` has its seconds and output. A task that its own script brought about through the
        host shares those of the cause, or else a chain of such tasks would never spend a limit."""
        self.number = number
        self.status: int = RUNNING
        """Until it is queued, so that one that an interruption leaves in no queue is ended."""
        self.waited: int = READY
        """The status that it had in the wait from which it has yet to go on."""
        self.active = self.cancelled = self.inline = False
        """Whether it is in a turn; has been told to end; runs on the stack of its caller."""
        self.context: Context | None = None
        """The context variables of whoever started it, which its host functions see."""
        self.hosts: tuple[Any, ...] = ()
        """The greenlets on which it has Python frames, outermost first."""
        self.nesting = 0
        """How many other fibers are inside host functions that wait for this one."""
        self.pending: BaseException | None = None
        """What to raise in it when it goes on."""
        self.result: Any = None
        """What it has given. Until then, what its topmost frame is to get when it goes on."""
        self.failure: BaseException | None = None
        self.error: RunError | None = None
        """Its failure, as the host sees it."""
        self.watchers: tuple[Callable[[], object], ...] = ()
        """Called when it ends."""
        self.timer: list[Any] | None = None

    @compiled
    def proceed(self) -> None:
        """Go on until it suspends or ends. It has ended when it has no frames."""
        error, value, self.pending, self.result = self.pending, self.result, None, None
        try:
            result = self.advance(value, error)
            if result is not SUSPEND:
                self.result = result
                self.instance.write_back(self, True)
        except BaseException as failure:
            self.failure = failure
            if self.instance.copies is not None and isinstance(failure, _OWN_DOING):
                self._write_back_after_failure()

    def _write_back_after_failure(self) -> None:
        """What was changed before an error stays changed, as in any other attribute."""
        try:
            self.instance.write_back(self, True)
        except Unwind as failure:
            self.failure = failure if isinstance(self.failure, Exit) else self.failure

    @compiled
    def renew(self, instance: "ScriptInstance", number: int) -> None:
        """Make it as new. It must have ended well in its first turn, with its budget not shared."""
        budget = self.budget
        self.instance, self.room, self.number, self.status = (
            instance,
            instance.room,
            number,
            RUNNING,
        )
        self.allocated = budget.steps = budget.output = budget.host_calls = 0
        budget.seconds = 0.0

    def check_nesting(self) -> None:
        if self.nesting > _MAX_NESTING:
            raise LimitReached("depth", "Calls between scripts are nested too deeply")

    def done(self) -> bool:
        return self.status == DONE

    def outcome(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.result
