"""The timed record of what a macro did, and what came of it."""

import os
from collections.abc import Callable, Sequence

import tercet

_MAX_LINE = 400
_MAX_CYCLE = 64


class Trace:
    """Writes lines that are safe for a terminal. Lines that repeat are counted instead."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        # The second finds a loop that has another, such as a wait for the journal, inside it.
        self._outer = _Folder(self._put)
        self._inner = _Folder(self._outer.add)

    def command(
        self,
        now: float,
        frame: tercet.Frame | None,
        name: str,
        args: Sequence[object],
        result: object = None,
    ) -> None:
        call = f"{name}({', '.join(map(_literal, args))})"
        text = _clipped(call if result is None else f"{call} = {_literal(result)}")
        place = "" if frame is None else f"  [{os.path.basename(frame.file)}:{frame.line}]"
        self._inner.add(now, text + place)

    def note(self, now: float, text: str) -> None:
        self._inner.add(now, _clipped(f"  {text}"))

    def flush(self) -> None:
        self._inner.flush()
        self._outer.flush()

    def _put(self, now: float, text: str) -> None:
        if not text.isprintable():
            text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        self._write(f"{_clock(now)}  {text}")


class _Folder:
    """Passes lines on, and counts each further round of the last few."""

    def __init__(self, put: Callable[[float, str], None]) -> None:
        self._pass_on = put
        self._recent: list[str] = []
        """The last lines that were passed on, since any were counted."""
        self._held: list[tuple[float, str]] = []
        """The start of what may be one more round of those."""
        self._lengths: list[int] = []
        """How many lines that round may have."""
        self._repeats = 0
        self._repeated_at = 0.0

    def add(self, now: float, text: str) -> None:
        pending = [(now, text)]
        while pending:
            line = pending.pop()
            if not self._holds(*line):
                first, *rest = *self._end_repeats(), line
                self._put(*first)
                pending += reversed(rest)

    def flush(self) -> None:
        for line in self._end_repeats():
            self._put(*line)

    def _holds(self, now: float, text: str) -> bool:
        """Hold a line back, if it goes on with a round."""
        recent, at = self._recent, len(self._held)
        lengths = self._lengths if at or self._repeats else range(1, len(recent) + 1)
        if not (fitting := [length for length in lengths if recent[at - length] == text]):
            return False
        self._held.append((now, text))
        self._lengths = fitting
        if fitting[0] == at + 1:
            self._held, self._lengths = [], fitting[:1]
            self._repeats, self._repeated_at = self._repeats + 1, now
        return True

    def _end_repeats(self) -> list[tuple[float, str]]:
        """Pass on their count, and return the lines of a round that was not finished."""
        if self._repeats:
            times = "once more" if self._repeats == 1 else f"{self._repeats:,} more times"
            lines = "" if self._lengths == [1] else f"those {self._lengths[0]} lines "
            self._pass_on(self._repeated_at, f"  ... {lines}{times}")
            self._recent = []
        held, self._held, self._repeats = self._held, [], 0
        return held

    def _put(self, now: float, text: str) -> None:
        self._recent = [*self._recent[1 - _MAX_CYCLE :], text]
        self._pass_on(now, text)


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_LINE else f"{text[:_MAX_LINE]}..."


def _clock(now: float) -> str:
    seconds, thousandths = divmod(round(now * 1000), 1000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{thousandths:03}"


def _literal(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else "" if value is None else str(value)
