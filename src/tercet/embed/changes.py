"""What a reload has changed, and which edits it could not carry out."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Constant, Function, Module, Op
from tercet.languages.contract import Language
from tercet.source.scanner import END, Token
from tercet.source.text import Source, Span, clip, printable


class Changes(NamedTuple):
    updated: list[str]
    """The functions that are different."""
    added: list[str]
    """The functions and globals that are new."""
    ignored: list[str]
    """A sentence for each edit that has not taken effect."""


class _Reading:
    """One version of a program, without its comments and blanks."""

    def __init__(self, language: Language, module: Module) -> None:
        self.module = module
        self.tokens = cache(lambda source: [t for t in language.tokens(source) if t.kind != END])
        self.functions: dict[str, list[Function]] = {}
        for entry in language.entry_points(module):
            self.functions.setdefault(entry.name, []).append(entry.function)
        self.top_levels = [*language.top_levels(module)]

    def places(self, spans: Iterable[Span]) -> Iterator[tuple[Source, int]]:
        """Yield the index of each token that one of `spans` covers, once."""
        reached: dict[Source, int] = {}
        for span in sorted(spans, key=lambda span: span.start):
            tokens = self.tokens(span.source)
            at = bisect_right(tokens, span.start, key=lambda token: token.end)
            at = max(at, reached.get(span.source, 0))
            while at < len(tokens) and tokens[at].start < span.end:
                yield span.source, at
                at += 1
            reached[span.source] = at

    def meaning(self, name: str) -> list[object]:
        """Its text, and the constants that may have come from elsewhere."""
        spans = [_extent(function) for function in self.functions[name]]
        args = (arg for each in self.functions[name] for op in _ops(each) for arg in op.args)
        constants = (arg.value for arg in args if isinstance(arg, Constant))
        words = [self.tokens(source)[at].text for source, at in self.places(spans)]
        return [*words, *(repr(each) for each in constants if isinstance(each, int | float | str))]

    def top_lines(self, new_globals: Collection[int] = ()) -> Iterator[tuple[str, Token]]:
        """Yield each line of top-level code, but those that first store one of `new_globals`."""
        work = [op for function in self.top_levels for op in _ops(function)]
        first: dict[int, Span] = {}
        for op in sorted(work, key=lambda op: op.span.start):
            if isinstance(op, ops.StoreGlobal | ops.GlobalCell) and op.index in new_globals:
                first.setdefault(op.index, op.span)
        functions = [_extent(each) for versions in self.functions.values() for each in versions]
        elsewhere = {*self.places([*functions, *map(_whole_lines, first.values())])}
        lines: dict[tuple[Source, int], list[Token]] = {}
        for source, at in self.places(_whole_lines(op.span) for op in work if op.span.end):
            if (source, at) not in elsewhere:
                token = self.tokens(source)[at]
                lines.setdefault((source, token.line), []).append(token)
        return ((" ".join(token.text for token in line), line[0]) for line in lines.values())


def _ops(function: Function) -> Iterator[Op]:
    return (op for block in function.blocks for op in block.ops)


def _extent(function: Function) -> Span:
    extent = function.span
    for op in _ops(function):
        extent = extent.to(op.span)
    return extent


def _whole_lines(span: Span) -> Span:
    source = span.source
    last = source.position(max(span.end - 1, span.start))[0]
    end = source.line_starts[last - 1] + len(source.line(last))
    return Span(source, source.line_starts[span.line - 1], end)


def compare(
    language: Language,
    versions: tuple[Module, Module],
    variables: tuple[Collection[str], dict[str, str]],
    running: Collection[str],
    *,
    keeps_globals: bool,
) -> Changes:
    """`variables` are the old keys, and the new names by key. `running` are keys of functions."""
    old, new = (_Reading(language, module) for module in versions)
    kept = [name for name in new.functions if name in old.functions]
    updated = [name for name in kept if old.meaning(name) != new.meaning(name)]
    added = [name for name in new.functions if name not in old.functions]
    added += (n for key, n in variables[1].items() if key not in variables[0] and n not in added)
    ignored = [
        f"`{name}` is running, and that call keeps its old code until it returns"
        for name in updated
        if any(function.key in running for function in old.functions[name])
    ]
    known = {*old.module.globals}
    fresh = {at for at, key in enumerate(new.module.globals) if key not in known}
    before = Counter(text for text, _ in old.top_lines())
    for text, token in new.top_lines(fresh) if keeps_globals else ():
        before[text] -= 1
        if before[text] < 0 and any(map(str.isalnum, text)):
            shown = clip(token.source.line(token.line).strip(), 60)
            ignored.append(
                f"{token.source.name}:{token.line}: `{shown}` has not run, as a reload keeps the"
                " globals and runs only new declarations"
            )
    return Changes(updated, added, [*map(printable, ignored)])
