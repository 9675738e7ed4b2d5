"""Findings for an edited file, at the cost of the function that was edited.

The bodies of the functions that an edit leaves alone are cut out of the text, and what remains is
checked as it was and as it is. The difference is applied to the findings of the last full check.
If the edit may matter to what was cut out, there is no short way. That is judged from the index of
symbols, which does not show everything, so a full check should follow when there is time.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tercet.source.diagnostics import Diagnostic
from tercet.source.limits import MAX_ERRORS
from tercet.source.symbols import Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.fixing import Edit, edited
from tercet.tools.check.program import Checked, arranged
from tercet.tools.check.unused import is_local

# The rest of a header's line, and then any lines without a word, such as an opening brace.
_HEADER_END = re.compile(r".*+\n(?:[^\w\n]*+\n)*+")


class _Body(NamedTuple):
    start: int
    end: int
    function: Span


class Rechecker:
    def __init__(self, base: Checked) -> None:
        self.base = base
        self._before: _Excerpt | None = None

    def findings(self, source: Source) -> list[Diagnostic] | None:
        """Return the findings for this new text of the main file, if there is a short way."""
        base, old = self.base, self.base.source
        start, old_end, new_end = _difference(old.text, source.text)
        growth = new_end - old_end
        cuts = [b for b in self._bodies if b.function.end < start or old_end < b.function.start]
        if not cuts:
            return None
        if self._before is None or self._before.cuts != cuts:
            self._before = _Excerpt(base, old, cuts)
        before = self._before
        moved = [
            cut if cut.start < start else _Body(cut.start + growth, cut.end + growth, cut.function)
            for cut in cuts
        ]
        after = _Excerpt(base, source, moved)
        if before.program.failed != base.failed or (base.failed and not after.program.failed):
            return None

        def carried(span: Span) -> Span:
            if span.source is not old:
                return span
            first = span.start + growth * (span.start >= old_end)
            return Span(source, first, span.end + growth * (span.end > start))

        def touched(span: Span) -> bool:
            return span.source is old and span.start <= old_end and start <= span.end

        shared = self._read_within(cuts)
        if before.interface(shared) != after.interface(shared):
            return None
        # With errors, only the compiler speaks.
        failed = after.program.failed
        whole = base.compilation.diagnostics if failed else base.unfiltered
        was = {_key(found): found for found in before.findings(compiler_only=failed)}
        now = {_key(found): found for found in after.findings(compiler_only=failed)}
        if any(touched(found.span) and _key(found) not in was for found in whole):
            return None
        real = {_key(found) for found in whole}
        # What the excerpt said only because it is an excerpt, it will have said again.
        spurious = [found for key, found in was.items() if key not in real]
        if any(touched(found.span) for found in spurious):
            return None
        for found in spurious:
            now.pop(_key(found._replace(span=carried(found.span))), None)
        for found in whole:
            if _key(found) not in was:
                fix = found.fix
                if fix is not None and fix.span is not None:
                    fix = fix._replace(span=carried(fix.span))
                found = found._replace(span=carried(found.span), fix=fix)
                now[_key(found)] = found
        if sum(found.severity == "error" for found in now.values()) >= MAX_ERRORS:
            return None
        return arranged(list(now.values()), source, base.setup.language)

    @cached_property
    def _bodies(self) -> list[_Body]:
        """Return the whole lines inside each function that declares nothing for others to use."""
        source, symbols = self.base.source, self.base.index.symbols
        outer = sorted(s.span.start for s in symbols if s.span and _is_outer(s, source))
        headers = {
            s.parent: s.span.end for s in symbols if s.kind == "parameter" and s.span and s.parent
        }
        bodies = []
        for symbol in symbols:
            name, extent = symbol.span, symbol.extent
            if symbol.kind not in ("function", "method") or not _is_outer(symbol, source):
                continue
            assert name is not None
            header = _HEADER_END.match(source.text, headers.get(symbol, name.end))
            if extent is None or header is None:
                continue
            start, end = header.end(), source.text.rfind("\n", 0, extent.end - 1) + 1
            if start < end and bisect_right(outer, start - 1) == bisect_right(outer, end):
                bodies.append(_Body(start, end, extent))
        return sorted(bodies, key=lambda body: body.start)

    @cached_property
    def _reads(self) -> dict[_Body, set[str]]:
        bodies, source = self._bodies, self.base.source
        starts = [body.start for body in bodies]
        reads: dict[_Body, set[str]] = {body: set() for body in bodies}
        for span, symbol, writes in self.base.index.references:
            if span.source is source and not writes and symbol.span and not is_local(symbol):
                body = bodies[bisect_right(starts, span.start) - 1]
                if body.start <= span.start < body.end:
                    reads[body].add(symbol.name)
        return reads

    def _read_within(self, cuts: Sequence[_Body]) -> set[str]:
        return {name for cut in cuts for name in self._reads[cut]}


class _Excerpt:
    """A program without some bodies, checked, with its findings placed in the whole text."""

    def __init__(self, base: Checked, whole: Source, cuts: Sequence[_Body]) -> None:
        self.cuts = cuts
        self._whole = whole
        text = edited(whole.text, (Edit(cut.start, cut.end, "") for cut in cuts))
        self._removed = [0, *accumulate(cut.end - cut.start for cut in cuts)]
        self._seams = [cut.start - gone for cut, gone in zip(cuts, self._removed, strict=False)]
        self.program = Checked(Source(whole.name, text), base.setup, base.reader)

    def interface(self, shared: set[str]) -> set[Hashable]:
        """Return what the other functions can tell of it. They read the `shared` names anyway."""
        index = self.program.index
        outer = (s for s in index.symbols if s.span and not is_local(s))
        declared = Counter((s.name, s.kind, s.signature, s.exported) for s in outer)
        used = {
            (s.name, writes)
            for _, s, writes in index.references
            if s.span and not is_local(s) and (writes or s.name not in shared)
        }
        return {*declared.items(), *used}

    def findings(self, *, compiler_only: bool) -> Iterator[Diagnostic]:
        program = self.program
        outer = {s.span for s in program.index.symbols if not is_local(s)}
        for found in program.compilation.diagnostics if compiler_only else program.unfiltered:
            # Whether a shared name is used, only the whole program shows.
            if found.code == "unused-name" and found.span in outer:
                continue
            fix = found.fix
            if fix is not None and fix.span is not None:
                fix = fix._replace(span=self._placed(fix.span))
            yield found._replace(span=self._placed(found.span), fix=fix)

    def _placed(self, span: Span) -> Span:
        if span.source is not self.program.source:
            return span
        start = span.start + self._removed[bisect_right(self._seams, span.start)]
        end = span.end + self._removed[bisect_right(self._seams, max(span.end - 1, span.start))]
        return Span(self._whole, start, end)


def _is_outer(symbol: Symbol, source: Source) -> bool:
    return symbol.span is not None and symbol.span.source is source and not is_local(symbol)


def _key(found: Diagnostic) -> Hashable:
    return found.code, found.span.source.name, found.span.start


def _difference(old: str, new: str) -> tuple[int, int, int]:
    """Return where the texts first differ, and where in each the differences end."""
    start = _common_length(old, new)
    tail = _common_length(old[start:][::-1], new[start:][::-1])
    return start, len(old) - tail, len(new) - tail


def _common_length(one: str, other: str) -> int:
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_right(lengths, False, key=lambda length: one[:length] != other[:length])
