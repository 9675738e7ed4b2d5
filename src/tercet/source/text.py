"""Source files and positions in them."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate


class Source:
    """The text of one file, with no byte order mark and with LF for every line end."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of `offset`, both counted from 1, in code points."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]


class Span:
    """The text from offset `start` up to, but not including, `end`."""

    __slots__ = ("end", "source", "start")

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source = source
        self.start = start
        self.end = end

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    def to(self, last: "Span") -> "Span":
        """Stretch to the end of `last`, unless a macro or an include put it elsewhere."""
        if last.source is not self.source or last.end < self.end:
            return self
        return Span(self.source, self.start, last.end)

    def __repr__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


def printable(text: str) -> str:
    """Spell out every character that a terminal would act on rather than show."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."
