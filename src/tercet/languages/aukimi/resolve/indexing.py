"""Tells tools where each name stands."""

from tercet.languages.aukimi.syntax.directives import Expanded
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Source, Span


class Referrer:
    """Notes each place once, though lowering may read and store a name that is written once."""

    def __init__(self, index: Index | None) -> None:
        self._index = index
        self._seen: set[tuple[Source, int, Symbol]] = set()

    def refer(self, span: Span, symbol: Symbol | None, *, writes: bool = False) -> None:
        # A variable may be declared by a read, which is a use all the same.
        if self._index is None or symbol is None or (writes and symbol.span is span):
            return
        if isinstance(span, Expanded):
            span = span.origin
        if (span.source, span.start, symbol) not in self._seen:
            self._seen.add((span.source, span.start, symbol))
            self._index.refer(span, symbol, writes=writes)
