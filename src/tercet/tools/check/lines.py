"""Lines of source. An op's span is often only near what it does, but it is on the right line."""

from bisect import bisect_right
from typing import TypeAlias

from tercet.source.text import Source, Span

Line: TypeAlias = tuple[Source, int]


def line_of(span: Span) -> Line:
    return span.source, bisect_right(span.source.line_starts, span.start)


def whole_line(line: Line) -> Span:
    """Return the line without the blanks around it."""
    source, number = line
    text, start = source.line(number), source.line_starts[number - 1]
    return Span(source, start + len(text) - len(text.lstrip()), start + len(text.rstrip()))


def holds(outer: Span | None, inner: Span) -> bool:
    """Whether `inner` starts within `outer`."""
    if outer is None or outer.source is not inner.source:
        return False
    return outer.start <= inner.start < outer.end
