"""The errors that a host sees."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tercet.source.diagnostics import Diagnostic
from tercet.source.rendering import STYLES, Line, advice, excerpt, heading, plain
from tercet.source.text import Span, clip, printable

_MAX_SHOWN = 2000
_MAX_NAME = 80
_MAX_CYCLE = 4
_STACK_ENDS = 8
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

    @property
    def locals(self) -> Mapping[str, Any]:
        """Copies of the variables that the call still had a use for, with long values cut short."""
        values: Mapping[str, Any] = getattr(self, "_values", {})
        return values


class FrameWithLocals(Frame):
    _values: Mapping[str, Any]

    @classmethod
    def of(cls, frame: Frame, values: Mapping[str, Any]) -> "FrameWithLocals":
        known = cls(*frame)
        known._values = values
        return known


class Shown(str):
    """Stands among `Frame.locals` for what is not copied, such as a function."""

    def __repr__(self) -> str:
        return str(self)


class Error(Exception):
    """The base of every error that Tercet raises."""

    def render(self) -> str:
        """Word it as the command does, with the script's own lines. It is safe for a terminal."""
        return printable(str(self))


class UsageError(Error):
    """The host asked for something that cannot be done. No script is at fault."""


class SaveError(Error):
    """A script cannot be saved, or bytes cannot be restored."""

    def __str__(self) -> str:
        return printable(super().__str__())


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

    def render(self) -> str:
        return "\n".join(found.render() for found in self.diagnostics)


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

    @cached_property
    def __notes__(self) -> list[str]:  # type: ignore[override]
        """Python prints these with a traceback, so a log has the script's whole stack."""
        return [plain(self._stack())] if self.frames else []

    def render(self) -> str:
        return plain(self.lines())

    def lines(self, file: str = "<script>") -> Iterator[Line]:
        """`file` is named if there is no frame."""
        style, frames = STYLES["error"], self.frames
        title = "limit" if isinstance(self, LimitError) else "error"
        yield heading(str(frames[0].span) if frames else file, title, style, self.message)
        if frames:
            yield from excerpt(frames[0].span, style)
        if self.hint:
            yield advice(self.hint)
        yield from self._stack()

    def _stack(self) -> list[Line]:
        stack = [[(f"  {text}", "dim")] for text in _fold(self.frames)]
        if len(stack) > 2 * _STACK_ENDS + 1:
            stack[_STACK_ENDS:-_STACK_ENDS] = [
                [(f"  ... {len(self.frames):,} calls in all", "dim")]
            ]
        return stack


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
    others: Sequence[Frame] = ()
    """If time ran out, where each of the script's other tasks stood."""


class StoppedError(RunError):
    """The task was cancelled, or its script stopped or closed, before it ended."""


def _fold(frames: Sequence[Frame]) -> Iterator[str]:
    """Word the stack, innermost call first, with each run of recursion shown once."""
    places = [(frame.function, frame.span.source, frame.span.start) for frame in frames]
    position = 0
    while position < len(frames):
        size, repeats = 1, 0
        for cycle in range(1, _MAX_CYCLE + 1):
            end = position + cycle
            while end < len(places) and places[end] == places[end - cycle]:
                end += 1
            if (end - position) // cycle > 3:
                size, repeats = cycle, (end - position) // cycle - 1
                break
        for frame in frames[position : position + size]:
            yield f"in {clip(frame.function, _MAX_NAME)} at {frame.span}"
        if repeats:
            calls = "that call" if size == 1 else f"those {size} calls"
            yield f"... {calls} {repeats:,} more times"
        position += size * (repeats + 1)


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
