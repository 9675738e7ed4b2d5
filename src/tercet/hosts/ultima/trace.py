"""The timed record of what a macro did, and what came of it."""

from collections.abc import Callable, Sequence

_MAX_LINE = 400


class Trace:
    """Writes lines that are safe for a terminal. A line that repeats is counted instead."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self._last = ""
        self._repeats = 0
        self._repeated_at = 0.0

    def command(self, now: float, name: str, args: Sequence[object], result: object = None) -> None:
        call = f"{name}({', '.join(map(_literal, args))})"
        self._add(now, call if result is None else f"{call} = {_literal(result)}")

    def note(self, now: float, text: str) -> None:
        self._add(now, f"  {text}")

    def flush(self) -> None:
        if self._repeats:
            times = "once more" if self._repeats == 1 else f"{self._repeats:,} more times"
            self._write(f"{_clock(self._repeated_at)}    ... {times}")
        self._last, self._repeats = "", 0

    def _add(self, now: float, text: str) -> None:
        if text == self._last:
            self._repeats += 1
            self._repeated_at = now
            return
        self.flush()
        self._last = text
        if len(text) > _MAX_LINE:
            text = f"{text[:_MAX_LINE]}..."
        if not text.isprintable():
            text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        self._write(f"{_clock(now)}  {text}")


def _clock(now: float) -> str:
    seconds, thousandths = divmod(round(now * 1000), 1000)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{thousandths:03}"


def _literal(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else "" if value is None else str(value)
