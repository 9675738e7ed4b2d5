"""Diagnostics and run-time errors for a terminal. A script's text is shown, never obeyed."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TextIO, TypeAlias

from tercet.errors import Frame, LimitError, RunError, clip
from tercet.source.diagnostics import Diagnostic, printable
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.machine.profiling import Place

Line: TypeAlias = list[tuple[str, str]]
"""Pieces of text, each with its style."""

_MAX_MESSAGE = 2000
_MAX_PROFILED = 10
_MAX_NAME = 80
# How much of a long source line is shown, before the caret and in all.
_BEFORE = 80
_WIDTH = 160
_MAX_CYCLE = 4
_STACK_ENDS = 8
_STYLES = {"error": "bold red", "warning": "bold yellow"}


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    _show(line for found in diagnostics for line in diagnostic_lines(found))


def show_error(error: RunError, file: str) -> None:
    _show(error_lines(error, file))


def show_profile(
    rows: Sequence[tuple[str, Span, float, str]], places: Mapping["Place", float]
) -> None:
    total = sum(seconds for _, _, seconds, _ in rows)
    if not total and not places:
        _show([[("The script ended too soon to be profiled", "")]])
        return
    lines = [[(f"{'seconds':>9} {'share':>6}  {'ran as':<12}  function", "bold")]]
    for name, span, seconds, how in rows:
        text = f"{seconds:9.3f} {seconds / total:6.1%}  {how:<12}  {clip(name, _MAX_NAME)}"
        lines.append([(text, ""), (f"  {span}", "dim")])
    by_line: dict[str, float] = defaultdict(float)
    by_built_in: dict[str, float] = defaultdict(float)
    for (span, name), seconds in places.items():
        by_line[f"{span.source.name}:{span.line}  {clip(span.text.strip(), _MAX_NAME)}"] += seconds
        if name:
            by_built_in[name] += seconds
    for title, table in (("line", by_line), ("built-in", by_built_in)):
        lines += _busiest(title, table, sum(places.values()))
    _show(lines)


def _busiest(title: str, table: Mapping[str, float], total: float) -> Iterator[Line]:
    if table:
        yield from ([], [(f"{'seconds':>9} {'share':>6}  {title}", "bold")])
    for name in sorted(table, key=table.__getitem__, reverse=True)[:_MAX_PROFILED]:
        yield [(f"{table[name]:9.3f} {table[name] / total:6.1%}  {name}", "")]


def diagnostic_lines(found: Diagnostic) -> Iterator[Line]:
    style = _STYLES[found.severity]
    heading = _heading(str(found.span), found.severity, style, found.message)
    yield [*heading, (f" [{found.code}]", "dim")]
    yield from _excerpt(found.span, style)
    if found.fix is not None:
        yield _advice(found.fix.message)


def error_lines(error: RunError, file: str) -> Iterator[Line]:
    style, frames = _STYLES["error"], error.frames
    title = "limit" if isinstance(error, LimitError) else "error"
    yield _heading(str(frames[0].span) if frames else file, title, style, error.message)
    if frames:
        yield from _excerpt(frames[0].span, style)
    if error.hint:
        yield _advice(error.hint)
    stack = [[(f"  {text}", "dim")] for text in _fold(frames)]
    if len(stack) > 2 * _STACK_ENDS + 1:
        stack[_STACK_ENDS:-_STACK_ENDS] = [[(f"  ... {len(frames):,} calls in all", "dim")]]
    yield from stack


def _heading(place: str, title: str, style: str, message: str) -> Line:
    return [(f"{place}: ", "bold"), (f"{title}: ", style), (clip(message, _MAX_MESSAGE), "bold")]


def _advice(text: str) -> Line:
    return [("  fix: ", "bold green"), (clip(text, _MAX_MESSAGE), "")]


def _excerpt(span: Span, style: str) -> Iterator[Line]:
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


def _fold(frames: Sequence[Frame]) -> Iterator[str]:
    """Word the stack, innermost call first, with each run of recursion shown once."""
    places = [(frame.function, frame.span.source, frame.span.start) for frame in frames]
    position = 0
    while position < len(frames):
        size, repeats = 1, 0
        for cycle in range(1, _MAX_CYCLE + 1):
            end = position + cycle
            while end < len(places) and places[end] == places[end - cycle]:
                end += 1
            if (end - position) // cycle > 3:
                size, repeats = cycle, (end - position) // cycle - 1
                break
        for frame in frames[position : position + size]:
            yield f"in {clip(frame.function, _MAX_NAME)} at {frame.span}"
        if repeats:
            calls = "that call" if size == 1 else f"those {size} calls"
            yield f"... {calls} {repeats:,} more times"
        position += size * (repeats + 1)


def _show(lines: Iterable[Line]) -> None:
    show_lines(lines, sys.stderr)


def show_lines(lines: Iterable[Line], stream: TextIO) -> None:
    safe = ([(printable(text), style) for text, style in line] for line in lines)
    if not stream.isatty():
        stream.writelines("".join(text for text, _ in line) + "\n" for line in safe)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True)
    for line in safe:
        console.print(Text.assemble(*line))
