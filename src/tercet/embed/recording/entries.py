"""The entries of a log, and what the recorder and the player both keep track of."""

from collections.abc import Callable
from typing import Any, Final, Protocol

from tercet.embed.saving import envelope
from tercet.runtime.errors import Unwind
from tercet.runtime.host import Folder
from tercet.runtime.requests import Request
from tercet.runtime.tape import Tape
from tercet.runtime.task import Task
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.instance import ScriptInstance

# How a crossing ended. Steps are always counted from the task's start, or from the chapter's.
VALUE: Final = 0
"""A scalar, at no cost in steps."""
RESULT: Final = 1
"""The steps, and a value."""
FAILED: Final = 2
"""The steps, and an error."""
MARK: Final = 3
"""A key: the next crossing with it has an end. Those that most often have none need this."""
# What the host did.
TURN: Final = 4
"""The number of a task that goes on. One that was only pre-empted needs none, if no other ran."""
NEW: Final = 5
"""The errand of a task that takes the next number, and its first turn."""
ENTER: Final = 6
"""The steps, and an errand for the task that is in a crossing."""
PAUSE: Final = 7
"""The steps at the poll where the task was pre-empted."""
PARK: Final = 8
"""It was pre-empted in a crossing."""
STRIKE: Final = 9
"""The steps, a `Timing`, the error and the frames of a limit or a stop."""
LINE: Final = 10
"""An unfinished line was ended."""
CUT: Final = 11
"""What came next is lost."""

# When a strike came.
ON_WAKING: Final = 0
AT_POLL: Final = 1
BETWEEN_POLLS: Final = 2


class Chapter:
    def __init__(self, save: bytes) -> None:
        self.save = save
        """It is empty for a script that has yet to be loaded."""
        self.parts: list[bytes] = []
        self.size = 0
        """That of its log."""
        self.end: Any = None
        """Where a debugger has broken it off, if one has."""

    def add(self, tokens: list[Any]) -> None:
        self.parts.append(bytes(envelope.packed(tokens)))
        self.size += len(self.parts[-1])


class Track:
    """A task, as a log knows it."""

    __slots__ = ("base", "error", "fiber", "floors", "number", "open")

    def __init__(self, fiber: Fiber, number: int) -> None:
        self.fiber = fiber
        self.number = number
        self.base = fiber.steps
        self.open: list[Any] = []
        """Its crossings, innermost last, with `None` for each errand within one."""
        self.floors = [0]
        """How many of its frames lay below each such errand."""
        self.error: BaseException | None = None
        """What the last one raised."""

    @property
    def steps(self) -> int:
        return self.fiber.steps - self.base

    @property
    def crossing(self) -> bool:
        """Whether it is in the host's code, and not in an errand that this has given it."""
        return bool(self.open) and self.open[-1] is not None


class Watcher(Protocol):
    """A debugger."""

    def poll(self, task: Fiber) -> Request | None: ...

    def thrown(self, task: Fiber, error: Unwind, caught: bool) -> None: ...


class Follower(Tape):
    """What knows a script's tasks by number."""

    chapter: Chapter
    _instance: ScriptInstance

    def __init__(self) -> None:
        self.tracks: dict[Fiber, Track] = {}
        self.running: list[Track] = []
        """Those that are in a turn, innermost last."""
        self.count = 0
        self.watcher: Watcher | None = None
        self._before = 0

    @property
    def progress(self) -> int:
        """The steps that all its tasks have taken in this chapter."""
        in_turns = sum(each.fiber.steps - each.fiber.start for each in self.running)
        return self._instance.steps + in_turns - self._before

    def add_track(self, fiber: Fiber) -> Track:
        self.count += 1
        track = self.tracks[fiber] = Track(fiber, self.count)
        return track

    def spawned(self, task: Any) -> None:
        self.add_track(task)

    def enter(self, task: Any, errand: Callable[..., Any], args: Any) -> None:
        track = self.tracks[task]
        track.open.append(None)
        track.floors.append(len(task.frames))

    def leave(self, task: Any, error: BaseException | None) -> None:
        track = self.tracks[task]
        track.open.pop()
        track.floors.pop()
        track.error = error


class TapedFolder(Folder):
    def __init__(self, tape: Tape, folder: Folder) -> None:
        self._tape = tape
        self.folder = folder

    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        return self._tape.read(self.folder.read, task, path, limit)

    def read_source(self, path: str, limit: int) -> tuple[str, bytes]:
        return self._tape.read(self.folder.read_source, path, limit)

    def write(self, task: Task, path: str, data: bytes, *, parents: bool = False) -> None:
        self._tape.read(lambda: self.folder.write(task, path, data, parents=parents))

    def prepare_write(self, task: Task, path: str) -> None:
        self._tape.read(self.folder.prepare_write, task, path)

    def write_if_new(self, path: str, data: bytes) -> None:
        self._tape.read(self.folder.write_if_new, path, data)
