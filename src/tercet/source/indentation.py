"""What indentation tells of a mistake. It never changes what a correct program means."""

from tercet.source.text import Span


def margin(span: Span) -> int:
    """Return how far the line of `span` is indented."""
    source = span.source
    start = span.start - span.column + 1
    blanks = source.text[start : min(span.start, start + 200)]
    return len(blanks[: len(blanks) - len(blanks.lstrip())].expandtabs(4))


class Closers:
    """Finds the block whose end is missing. The parser gave it the end of one further out."""

    def __init__(self) -> None:
        self._closed: list[tuple[str, Span, Span]] = []

    def note(self, kind: str, opener: Span, closer: Span) -> None:
        self._closed.append((kind, opener, closer))

    def blame(self, kind: str, opener: Span) -> Span:
        """Return the opener to report, now that the block from `opener` has found no end."""
        blamed, inside = opener, len(self._closed)
        while inside and self._closed[inside - 1][1].start > opener.start:
            inside -= 1
        for other, inner, closer in self._closed[inside:]:
            if other == kind and margin(closer) < margin(inner):
                blamed = inner
                break
        del self._closed[inside:]
        return blamed
