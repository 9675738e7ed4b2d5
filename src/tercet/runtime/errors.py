"""How a run ends early. The embedding layer turns these into the public errors."""

from typing import Any

from tercet.errors import Frame
from tercet.runtime.compiled import compiled


class Unwind(BaseException):
    """Leaves script frames, each of which adds itself to `frames`, innermost first.

    It is no `Exception`, so a host function's `except Exception` cannot swallow a spent limit.
    """

    __slots__ = ("foreseen", "frames", "hint", "message", "scene")

    @compiled
    def __init__(self, message: str, hint: str = "") -> None:
        self.message = message
        self.hint = hint
        self.frames: list[Frame] = []
        self.foreseen = False
        """Whether its task has looked ahead to see if it will be caught."""
        self.scene: Any = None
        """If not, a `scheduler.inspection.Scene`."""

    def __str__(self) -> str:
        return self.message


class Fault(Unwind):
    """A run-time error: the only thing that a script can catch. `hint` tells how to fix it."""


class LimitReached(Unwind):
    """A limit is spent. `limit` is its name in `Limits`."""

    def __init__(self, limit: str, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.limit = limit


class Cancelled(Unwind):
    """The task was stopped, or its script closed."""

    def __init__(self) -> None:
        super().__init__("The script was stopped")


class Exit(Unwind):
    """The script ends itself, normally, with all its tasks."""

    def __init__(self) -> None:
        super().__init__("The script ended")
