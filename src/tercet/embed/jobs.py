"""A job: a task as the scheduler sees it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from tercet.errors import RunError
from tercet.runtime.code import Env
from tercet.runtime.errors import LimitReached
from tercet.runtime.task import Task

if TYPE_CHECKING:
    from tercet.embed.resident import Resident

UNBOUNDED: Final = 1 << 60
NEVER: Final = float("inf")
# Each level holds its part of the C stack, which no limit on one script's depth sees.
_MAX_NESTING = 16

# What a job is doing. Plain numbers, because reading an enum's member takes as long as a call.
READY: Final = 0
RUNNING: Final = 1
PREEMPTED: Final = 2
SLEEPING: Final = 3
AWAITING_FRAME: Final = 4
BLOCKED: Final = 5
"""Waiting for something other than the clock: another job, or the host's coroutine."""
DONE: Final = 6


class Budget:
    """What a job that the host started has used, together with all the jobs that it spawned."""

    # Defaults on the class make a new budget cheap.
    seconds = 0.0
    steps = 0
    output = 0
    renewed = -1
    """The scheduler's round in which a wait last renewed it."""
    claimed = False
    """Whether the host is waiting for the outcome, and so needs no report of a failure."""
    hurried = False
    """Whether its waits pass at once, so that they give the host no rest and renew nothing."""
    error: RunError | None = None


class Job(Task):
    __slots__ = (
        "adopted",
        "alarm_entry",
        "budget",
        "cancelled",
        "error",
        "legs_paid",
        "limit_mark",
        "mark",
        "nesting",
        "number",
        "result",
        "since",
        "status",
        "turn_mark",
        "until",
        "watchers",
    )
    instance: "Resident"

    # Set for each turn.
    since: float
    """When its computing time was last added to its budget."""
    until: float
    """When its turn ends."""
    turn_mark: int
    """Past this many of its steps, its turn ends."""
    limit_mark: int
    """Past this many, its limit is spent."""
    mark: int
    """The lesser of the two."""

    def __init__(self, instance: "Resident", budget: Budget, number: int) -> None:
        Task.__init__(self, instance, instance.room)
        self.budget = budget
        self.number = number
        self.status: int = READY
        self.cancelled = False
        self.result: Any = None
        self.error: RunError | None = None
        self.nesting = 0
        """How many jobs are inside host functions that wait for this one."""
        self.legs_paid = 0
        self.adopted: tuple[Env, ...] = ()
        self.watchers: tuple[Callable[[], object], ...] = ()
        """Called when it ends."""
        self.alarm_entry: list[Any] | None = None

    def check_nesting(self) -> None:
        if self.nesting > _MAX_NESTING:
            raise LimitReached("depth", "Calls between scripts are nested too deeply")

    def outcome(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.result
