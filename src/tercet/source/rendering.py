"""The parts of a message about a script, as styled lines. Its text is shown, never obeyed."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from tercet.source.text import Span, clip, printable

Line: TypeAlias = list[tuple[str, str]]
"""Pieces of text, each with its style."""

_MAX_MESSAGE = 2000
# How much of a long source line is shown, before the caret and in all.
_BEFORE = 80
_WIDTH = 160
STYLES = {"error": "bold red", "warning": "bold yellow"}


def plain(lines: Iterable[Line]) -> str:
    return "\n".join("".join(printable(text) for text, _ in line) for line in lines)


def heading(place: str, title: str, style: str, message: str) -> Line:
    return [(f"{place}: ", "bold"), (f"{title}: ", style), (clip(message, _MAX_MESSAGE), "bold")]


def advice(text: str) -> Line:
    return [("  fix: ", "bold green"), (clip(text, _MAX_MESSAGE), "")]


def excerpt(span: Span, style: str) -> Iterator[Line]:
    number, column = span.source.position(span.start)
    line, start = span.source.line(number), column - 1
    first = max(start - _BEFORE, 0)
    last = first + _WIDTH
    end = min(start + max(span.end - span.start, 0), last)
    before = "..." * (first > 0) + _visible(line[first:start])
    marked = _visible(line[start:end])
    after = _visible(line[end:last]) + "..." * (last < len(line))
    yield [(f"  {number} | ", "dim"), (before + marked + after, "")]
    carets = " " * _width(before) + "^" * max(_width(marked), 1)
    yield [(f"  {' ' * len(str(number))} | ", "dim"), (carets, style)]


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
