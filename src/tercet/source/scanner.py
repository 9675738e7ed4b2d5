"""Tokens, and the loop that cuts text into them."""

import re
from collections.abc import Iterator, Mapping

from tercet.source.text import Source, Span

END = "end of file"
STRAY = "stray"


class Token(Span):
    """A span with a kind. A keyword's or an operator's kind is its own usual spelling."""

    __slots__ = ("kind", "value")

    def __init__(self, source: Source, start: int, end: int, kind: str, value: str) -> None:
        self.source = source
        self.start = start
        self.end = end
        self.kind = kind
        self.value = value


class Scanner:
    """Cuts text by a table of kinds and patterns. The first pattern that matches wins.

    No pattern may hold a capturing group, match nothing, or take more than linear time.
    """

    def __init__(self, patterns: Mapping[str, str], *, skip: str) -> None:
        table = {**patterns, STRAY: r"[\s\S]", END: r"\Z"}
        self._kinds = ["", *table]
        choices = "|".join(f"({pattern})" for pattern in table.values())
        self._pattern = re.compile(f"(?:{skip})*+(?:{choices})")

    def tokens(self, source: Source) -> Iterator[Token]:
        """Yield each token, with `STRAY` for a character that fits no pattern and `END` last."""
        kinds, text = self._kinds, source.text
        for match in self._pattern.finditer(text):
            group = match.lastindex or 0
            kind = kinds[group]
            start, end = match.span(group)
            yield Token(source, start, end, kind, text[start:end])
            if kind is END:
                return

    def count(self, text: str, most: int) -> int:
        """Return how many tokens `text` has, but stop after `most`."""
        # This makes no object for each match.
        return self._pattern.subn("", text, most + 1)[1]
