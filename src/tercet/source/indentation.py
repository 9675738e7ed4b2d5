"""What indentation tells of a mistake. It never changes what a correct program means."""

from tercet.source.diagnostics import Report
from tercet.source.text import Span

_HARMLESS = ("missing-semicolon", "keyword-case", "split-keyword", "unclosed-block")


def margin(span: Span) -> int:
    """Return how far the line of `span` is indented."""
    source = span.source
    start = span.start - span.column + 1
    blanks = source.text[start : min(span.start, start + 200)]
    return len(blanks[: len(blanks) - len(blanks.lstrip())].expandtabs(4))


def lost_opener(closer: Span, previous: Span, report: Report) -> bool:
    """Whether the line of the latest error, by its margin, was meant to open the block."""
    last = _latest_error(report, closer)
    return last is not None and margin(last) == margin(closer) < margin(previous)


def lost_closer(opener: Span, report: Report) -> bool:
    """Whether a line with an error, by its margin, was meant to close the block or open none."""
    last = _latest_error(report, opener)
    return last is not None and last.start >= opener.start and margin(last) == margin(opener)


def _latest_error(report: Report, near: Span) -> Span | None:
    last = report.diagnostics[-1] if report.diagnostics else None
    if last is None or last.severity != "error" or last.span.source is not near.source:
        return None
    # These are mended where they stand, and lose no line.
    return None if last.code in _HARMLESS else last.span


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
