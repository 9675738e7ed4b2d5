"""The errors that a host sees."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from tercet.source.diagnostics import Diagnostic, printable
from tercet.source.text import Span

_MAX_SHOWN = 2000
_OWN_PACKAGES = ("tercet", "chardet", "llvmlite", "platformdirs")


class Frame(NamedTuple):
    """One call on a script's stack, and where it had got to."""

    function: str
    span: Span

    @property
    def file(self) -> str:
        return self.span.source.name

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column


class Error(Exception):
    """The base of every error that Tercet raises."""


class UsageError(Error):
    """The host asked for something that cannot be done. No script is at fault."""


class LoadError(Error):
    """A program cannot be compiled. `diagnostics` holds its errors and warnings."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(
            f"{found}. {printable(found.fix.message)}" if found.fix else str(found)
            for found in self.diagnostics
            if found.severity == "error"
        )


class RunError(Error):
    """A script's run ended early. `frames` is its stack, innermost call first."""

    def __init__(self, message: str, hint: str = "", frames: Sequence[Frame] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.frames = list(frames)

    def __str__(self) -> str:
        place = f"{self.frames[0].span}: " if self.frames else ""
        return printable(place + clip(self.message, _MAX_SHOWN))


class ScriptError(RunError):
    """A run-time error that the script did not catch. A host's exception is its `__cause__`.

    A host function raises it to fail with a message that the script may read.
    """

    fault: BaseException | None = None
    """While it passes through a host function, what the calling script will see."""
    discreet: str | None = None
    """What any script may be told, if `message` holds the text of an exception."""


class InternalError(ScriptError):
    """A fault in Tercet itself ended the script. The exception is its `__cause__`."""

    discreet = "Tercet itself failed"


class FatalError(ScriptError):
    """A host function raises it to end the task, with an error that no script can catch."""


class LimitError(RunError):
    """A limit was spent. `limit` is its name in `Limits`."""

    limit = ""


class StoppedError(RunError):
    """The task was cancelled, or its script stopped or closed, before it ended."""


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def is_interruption(error: BaseException) -> bool:
    """Whether `error` came from outside, as from a signal handler, and is no fault of Tercet's.

    A handler runs on top of whatever frame it interrupts. So an exception that has passed through
    no frame but those of Tercet and of the libraries that it uses is Tercet's own.
    """
    if not isinstance(error, Exception):
        return True
    frames = []
    traceback = error.__traceback__
    while traceback is not None:
        frames.append(traceback.tb_frame.f_globals.get("__name__", "").partition(".")[0])
        traceback = traceback.tb_next
    return any(name not in _OWN_PACKAGES and name not in sys.stdlib_module_names for name in frames)
