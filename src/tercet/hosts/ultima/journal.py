"""The journal's lines, and the one that a macro has last found or read."""

from collections import deque
from collections.abc import Iterable

import tercet
from tercet.hosts.ultima.plan import MAX_LINE

MAX_JOURNAL = 1000
MAX_ALTERNATIVES = 64


class Line(str):
    """As text it is what a search sees: the `words`, after the name of whoever spoke them."""

    words: str
    name: str
    serial: int
    hue: int
    time: int
    """In milliseconds."""

    def __new__(
        cls,
        words: str,
        name: str = "",
        serial: int = 0,
        hue: int = 0,
        time: int = 0,
        *,
        spoken: bool = False,
    ) -> "Line":
        line = super().__new__(cls, (f"{name}: {words}" if name and spoken else words)[:MAX_LINE])
        line.words, line.name, line.serial = words[:MAX_LINE], name, serial
        line.hue, line.time = hue, time
        return line


class Journal(deque[Line]):
    """The oldest line comes first, though a script's index counts from the newest."""

    def __init__(self, lines: Iterable[str]) -> None:
        super().__init__(map(Line, lines), MAX_JOURNAL)
        self.selected: Line | None = None
        self.alternative = 0
        """Which of the last search's alternatives the selected line holds."""
        self.matches = 0
        self.skipped = 0
        """How many of the oldest lines a search leaves out."""

    def searched(self) -> list[Line]:
        """Return the lines that a search may look at, the newest first."""
        return list(self)[self.skipped :][::-1]

    def at(self, index: int) -> Line | None:
        return self[-1 - index] if 0 <= index < len(self) else None

    def select(self, line: Line | None, alternative: int = 0) -> None:
        self.selected, self.alternative = line, alternative

    def selected_index(self) -> int:
        return next((k for k, line in enumerate(reversed(self)) if line is self.selected), -1)


def alternatives(pattern: str, *, old: bool) -> list[str]:
    """Split a pattern at `|`. Except in Injection, an empty one matches every line."""
    found = [words for part in pattern.split("|") if (words := part if old else part.strip())]
    if len(found) > MAX_ALTERNATIVES:
        raise tercet.ScriptError(f"a search may have at most {MAX_ALTERNATIVES} alternatives")
    return found if found or old else [""]


def matches(lines: Iterable[Line], wanted: list[str], *, any_case: bool) -> list[tuple[Line, int]]:
    """Return each line that holds any of `wanted`, and which it holds."""
    numbered = list(enumerate(map(str.casefold, wanted) if any_case else wanted))
    found = []
    for line in lines:
        text = line.casefold() if any_case else line
        for number, words in numbered:
            if words in text:
                found.append((line, number))
                break
    return found
