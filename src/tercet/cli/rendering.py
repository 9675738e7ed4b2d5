"""Diagnostics and run-time errors for a terminal. A script's text is shown, never obeyed."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TextIO

from tercet.errors import Frame, LimitError, RunError
from tercet.source.diagnostics import Diagnostic
from tercet.source.rendering import Line
from tercet.source.text import Span, clip, printable

if TYPE_CHECKING:
    from tercet.machine.profiling import Place

_MAX_PROFILED = 10
_MAX_NAME = 80
_MAX_LOCALS = 6
_MAX_VALUE = 40
_MAX_PLACES = 20


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    _show(line for found in diagnostics for line in found.lines())


def show_error(error: RunError, file: str) -> None:
    _show(error.lines(file))
    if error.frames and (values := error.frames[0].locals):
        shown = [f"{name} = {clip(_brief(it), _MAX_VALUE)}" for name, it in values.items()]
        more = [f"and {len(shown) - _MAX_LOCALS} more"] * (len(shown) > _MAX_LOCALS)
        _show([[(f"  where {', '.join([*shown[:_MAX_LOCALS], *more])}", "dim")]])
    if isinstance(error, LimitError):
        show_tasks("Meanwhile", error.others)


def _brief(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_brief(each)}' for key, each in value.items())}}}"
    return f'"{value}"' if type(value) is str else "nothing" if value is None else str(value)


def show_tasks(heading: str, frames: Iterable[Frame]) -> None:
    """Tell where some tasks stand, given the innermost frame of each."""
    places = Counter((frame.function, frame.span.source, frame.line) for frame in frames)
    lines = [[("note", "bold"), (f": {heading}", "")]] if places else []
    for (function, source, line), tasks in [*places.items()][:_MAX_PLACES]:
        who = "a task" if tasks == 1 else f"{tasks:,} tasks"
        place = f"{clip(function, _MAX_NAME)} at {source.name}:{line}"
        text = clip(source.line(line).strip(), _MAX_NAME)
        lines.append([(f"  {who} stood in {place}", ""), (f"  {text}", "dim")])
    if len(places) > _MAX_PLACES:
        lines.append([(f"  and others in {len(places) - _MAX_PLACES:,} more places", "")])
    _show(lines)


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
