"""Where a script has stopped, and how it is to go on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tercet.embed.recording.entries import Chapter, Follower
from tercet.ir.statements import Statement
from tercet.runtime.errors import Unwind
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.inspection import Call, calls_in
from tercet.scheduler.instance import ScriptInstance

BACKWARD = ("stepBack", "reverseContinue")


class Moment(NamedTuple):
    """One coming to a statement, or one error. It is the same in a run and in all its replays.

    Steps are paid on entry and at each turn of a loop, so no task comes to a statement twice with
    the same steps at the same depth.
    """

    chapter: Chapter
    task: int
    steps: int
    room: int
    statement: Any
    """Its key, or `None` for an error."""
    progress: int

    @classmethod
    def of(cls, task: Fiber, statement: Statement | None) -> "Moment":
        tape = tape_of(task.instance)
        track = tape.tracks[task]
        room, key = (0, None) if statement is None else (task.room, statement.key)
        return cls(tape.chapter, track.number, track.steps, room, key, tape.progress)

    def is_at(self, other: "Moment | None") -> bool:
        return other is not None and self[:-1] == other[:-1]


def tape_of(instance: ScriptInstance) -> Follower:
    assert isinstance(instance.tape, Follower)
    return instance.tape


def calls_of(fiber: Fiber) -> list[Call]:
    """Return those that can be read, innermost first.

    A stack that is in the middle of a host function has not written down where it is.
    """
    track = tape_of(fiber.instance).tracks.get(fiber)
    busy = {floor - 1 for floor in track.floors} if track else set()
    resting = fiber.active and track is not None and not (track.open and track.open[-1])
    if fiber.hosts and not resting and not (track and track.open and track.open[-1] is None):
        busy.add(len(fiber.frames) - 1)
    return [*calls_in([each for at, each in enumerate(fiber.frames) if at not in busy])]


@dataclass
class Stop:
    reason: str
    instance: ScriptInstance
    fiber: Fiber | None = None
    moment: Moment | None = None
    statement: Statement | None = None
    error: Unwind | None = None
    caught: bool = False
    breakpoint: int | None = None
    changed: bool = False
    """Whether anything has been run here, after which the script may not be as its history says."""

    @property
    def past(self) -> bool:
        return tape_of(self.instance).replaying


class Move(NamedTuple):
    command: str
    """The name of the protocol's request."""
    fiber: Fiber | None = None
    """The task to step, if it is not the one that has stopped."""


class Stepping:
    """A step that is under way. With no `fiber`, any statement ends it."""

    def __init__(self, command: str, fiber: Fiber | None, reason: str = "step") -> None:
        self.command, self.reason = command, reason
        self.passed: set[Statement] = set()
        """Those that cannot end it, and so need no trap."""
        self._instance = fiber and fiber.instance
        self._number = fiber and tape_of(fiber.instance).tracks[fiber].number
        keys = [call.activation.body.routine.key for call in calls_of(fiber)] if fiber else []
        self._room = fiber.room if fiber else 0
        self._own, self._callers = keys[:1], set(keys[command == "stepOut" :])

    def ends_at(self, task: Fiber, statement: Statement) -> bool:
        if self._instance is None or not self._own:
            return True
        tape = tape_of(task.instance)
        if not tape.replaying and task.instance is not self._instance:
            return not any(each.number == self._number for each in self._tracks())
        if tape.tracks[task].number != self._number:
            return all(each.number != self._number for each in tape.tracks.values())
        if self.command == "stepIn" or task.room > self._room:
            return True
        key = statement.function.key
        if task.room == self._room:
            # An outermost call is followed by another, as one `update` is by the next.
            anew = [key] != self._own or (not self._callers and not statement.number)
            if self.command == "next" or anew:
                return True
        if key not in self._callers and (task.room < self._room or statement.number):
            self.passed.add(statement)
        return False

    def _tracks(self) -> list[Any]:
        tape = self._instance and self._instance.tape
        return [*tape.tracks.values()] if isinstance(tape, Follower) else []
