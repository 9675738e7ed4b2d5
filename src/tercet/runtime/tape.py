"""What passes between a script and all that is outside it, while it is recorded or replayed.

A **crossing** is a stretch of the host's work within a task. While recording, the tape does the
work and notes what came of it. In a replay it does none, and gives what was noted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Tape(ABC):
    replaying: bool

    # Crossings

    @abstractmethod
    def call(self, task: Any, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        """Call a function of the host's for the script."""

    @abstractmethod
    def answer(self, task: Any, work: Callable[..., Any], args: Sequence[Any]) -> Any:
        """Give what such a function has returned, before any conversion."""

    @abstractmethod
    def give(self, task: Any, work: Callable[..., T], *args: Any, plain: bool = False) -> T:
        """Give a script's value that `work` makes. If it is `plain`, a replay can do that too."""

    @abstractmethod
    def take(self, task: Any, key: str, value: Any, work: Callable[..., T], *args: Any) -> T:
        """Hand `value` to the host by `work`. A replay gives `None`.

        Most often nothing is noted, so `key` must tell it from others since the last entry.
        """

    @abstractmethod
    def tell(self, task: Any, work: Callable[..., object], *args: Any) -> None:
        """Print or report, which a replay does too."""

    @abstractmethod
    def read(self, work: Callable[..., T], *args: Any) -> T:
        """Read a clock, a file or the like: scalars and bytes, or a tuple of those."""

    @abstractmethod
    def time(self, seconds: float) -> float:
        """Do as `read` does for a reading of the clock, of which a script may take very many."""

    # What the host does to the script

    @abstractmethod
    def before_turn(self, task: Any) -> None:
        """It may run another task first, which may end this one."""

    @abstractmethod
    def begin_turn(self, task: Any) -> None: ...

    @abstractmethod
    def end_turn(self, task: Any) -> None: ...

    @abstractmethod
    def enter(self, task: Any, errand: Callable[..., Any], args: Sequence[Any]) -> None:
        """The host has the task do something in the middle of a crossing."""

    @abstractmethod
    def leave(self, task: Any, error: BaseException | None) -> None: ...

    @abstractmethod
    def end_line(self) -> None:
        """The script's last task has ended in the middle of a line."""

    # What the script does

    @abstractmethod
    def spawned(self, task: Any) -> None: ...

    @abstractmethod
    def lent(self, task: Any, callback: Any) -> None: ...

    @abstractmethod
    def poll(self, task: Any, request: Any) -> Any:
        """Take what the task would do at a poll, and return what it is to do."""

    @abstractmethod
    def thrown(self, task: Any, error: Any, floor: int, *, caught: bool) -> None:
        """An error is about to leave the task's frames above `floor`, which are still whole."""
