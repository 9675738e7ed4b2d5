"""The journal's lines, and the one that a macro has last found or read."""

from collections import deque
from collections.abc import Callable, Iterable

import tercet
from tercet.hosts.ultima.plan import MAX_LINE

MAX_JOURNAL = 1000
MAX_ALTERNATIVES = 64
BEFORE = -1
"""The time of the lines that are there when the world starts."""


class Line(str):
    """As text it is what a search sees: the `words`, after the name of whoever spoke them."""

    words: str
    name: str
    serial: int
    hue: int
    time: int
    """In milliseconds."""
    spoken: bool
    identity: object
    """It passes to a line that is this one with other words."""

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
        line.hue, line.time, line.spoken, line.identity = hue, time, spoken, object()
        return line

    @property
    def author(self) -> str:
        return self.name if self.serial else "System"

    def reworded(self, words: str) -> "Line":
        line = Line(words, self.name, self.serial, self.hue, self.time)
        line.spoken, line.identity = self.spoken, self.identity
        return line


class Selection:
    """What a sub has last found or read."""

    def __init__(self) -> None:
        self.line: Line | None = None
        self.alternative = 0
        """Which of the last search's alternatives the line holds."""
        self.matches = 0
        self.skipped = 0
        """How many of the oldest lines a search leaves out."""

    def select(self, line: Line | None, alternative: int = 0) -> None:
        self.line, self.alternative = line, alternative


class Journal(deque[Line]):
    """The oldest line comes first, though a script's index counts from the newest."""

    def __init__(self, lines: Iterable[str]) -> None:
        super().__init__((Line(words, time=BEFORE) for words in lines), MAX_JOURNAL)
        self.ignored: set[str] = set()
        """A new line that holds any of these, which are case-folded, is left out."""

    def ignores(self, words: str) -> bool:
        return bool(self.ignored) and any(map(words.casefold().__contains__, self.ignored))

    def delete(self, unwanted: Callable[[Line], object]) -> None:
        kept = [line for line in self if not unwanted(line)]
        self.clear()
        self.extend(kept)

    def searched(self, skipped: int) -> list[Line]:
        """Return all but so many of the oldest lines, the newest first."""
        return list(self)[skipped:][::-1]

    def at(self, index: int) -> Line | None:
        return self[-1 - index] if 0 <= index < len(self) else None

    def index_of(self, line: Line | None) -> int:
        """Return -1 for a line that is no longer there."""
        if line is None:
            return -1
        found = (k for k, each in enumerate(reversed(self)) if each.identity is line.identity)
        return next(found, -1)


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


def equals(lines: Iterable[Line], wanted: list[str], *, any_case: bool) -> list[tuple[Line, int]]:
    """Return each line whose words are just one of `wanted`, and which they are."""
    change = str.casefold if any_case else str
    texts = [change(words) for words in wanted]
    return [(line, texts.index(text)) for line in lines if (text := change(line.words)) in texts]
