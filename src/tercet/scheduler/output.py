"""Where a script's printing goes."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from tercet.runtime.task import Task


class Stream(Protocol):
    def write(self, text: str, /) -> object: ...


Destination: TypeAlias = Callable[[str], object] | Stream
"""A function that takes each line, without its newline, or a stream that takes the exact text."""

_MAX_UNFINISHED = 64 * 1024
_LINE_STEPS = 50
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(9), *range(10, 32), *range(127, 160))}


def print_safely(line: str) -> None:
    """Print a line, and spell out the control characters that a terminal would obey."""
    print(line if line.isprintable() else line.translate(_CONTROLS))


class Output:
    __slots__ = ("_destination", "unfinished")

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self.unfinished = ""
        """The start of a line, kept until its end comes or the script has no task left."""

    def write(self, task: Task, text: str) -> None:
        if not text.isascii():
            # A lone surrogate would make the host's own printing or logging fail.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        destination = self._destination
        if not callable(destination):
            destination.write(text)
        start = 0
        while (end := text.find("\n", start)) >= 0:
            if start:
                task.charge(_LINE_STEPS)
            if callable(destination):
                line, self.unfinished = self.unfinished + text[start:end], ""
                destination(line)
            start = end + 1
        if callable(destination):
            self.unfinished += text[start:]
            if len(self.unfinished) > _MAX_UNFINISHED:
                self.flush()

    def flush(self) -> None:
        line, self.unfinished = self.unfinished, ""
        if line and callable(self._destination):
            self._destination(line)
