"""What the names in one file of a program mean, finished or not."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from tercet.languages.contract import Language
from tercet.source.scanner import Token
from tercet.source.symbols import Reference, Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.pieces import pieces
from tercet.tools.check.program import Checked

WORD = re.compile(r"\w+[$#%&]?")
MEMBER_KINDS = ("field", "method")
# Matched backwards, on reversed text: the word being typed, and the dotted names before it.
_PATH = re.compile(r"([$#%&]?\w+|)((?:\.(?:[$#%&]?\w+)?)*)")
_MAX_PATH = 256


@cache
def _library(language: Language) -> tuple[Symbol, ...]:
    return tuple(language.library())


def occurrences(program: Checked) -> Iterator[Reference]:
    """Yield each declaration, and then each other place where a name stands."""
    for symbol in program.index.symbols:
        if symbol.span is not None:
            yield Reference(symbol.span, symbol, writes=True)
    yield from program.index.references


class Names:
    def __init__(self, program: Checked, source: Source) -> None:
        """`source` is the program's own copy of the file."""
        self.program = program
        self.source = source
        self.language = program.setup.language
        host = program.setup.host
        self._outside = [
            *(function.symbol for function in host.functions.values()),
            *host.variables.values(),
            *program.setup.members,
            *_library(self.language),
        ]

    @cached_property
    def here(self) -> list[Reference]:
        return [each for each in occurrences(self.program) if each.span.source is self.source]

    @cached_property
    def pieces(self) -> list[Token]:
        return list(pieces(self.source, self.language))

    def at(self, offset: int) -> Reference | None:
        """Return the indexed name under the cursor, or just before it."""
        near = (each for each in self.here if each.span.start <= offset <= each.span.end)
        return min(near, key=lambda e: (e.span.end == offset, len(e.span.text)), default=None)

    def meaning(self, offset: int) -> tuple[Span, Symbol] | None:
        """Like `at`, but where the compiler has not said, go by the spelling."""
        if reference := self.at(offset):
            return reference.span, reference.symbol
        if self.in_prose(offset):
            return None
        rest = WORD.match(self.source.text, offset)
        owners, word = self.path(rest.end() if rest else offset)
        symbol = self.named(self.candidates(owners, offset), word.text)
        return (word, symbol) if symbol else None

    def in_prose(self, offset: int) -> bool:
        """Whether what is typed here goes into a comment or a string."""
        for piece in self.pieces:
            if piece.start < offset <= piece.end and piece.kind in ("comment", "string"):
                text = piece.text
                closed = piece.kind == "string" and len(text) > 1 and text[-1] in (text[0], "”")
                return offset < piece.end or not closed
        return False

    def path(self, end: int) -> tuple[list[str], Span]:
        """Return the names before the word that ends here, and that word. "" is any other owner."""
        match = _PATH.match(self.source.text[max(end - _MAX_PATH, 0) : end][::-1])
        assert match is not None
        return match[2][::-1].split(".")[:-1], Span(self.source, end - len(match[1]), end)

    def named(self, candidates: dict[str, Symbol], name: str) -> Symbol | None:
        folded = self.language.fold(name)
        alike = (each for key, each in candidates.items() if self.language.fold(key) == folded)
        return candidates.get(name) or next(alike, None)

    def candidates(self, owners: list[str], offset: int) -> dict[str, Symbol]:
        """Return what may be written after `owners` and their dots, the nearest meaning first."""
        found = self._visible(offset)
        for depth, name in enumerate(owners):
            owner = self.named(found, name)
            found = self._members(owner) if owner else {}
            found = {**self._dotted(owners[: depth + 1]), **found}
            if not found and not (owner and owner.kind in ("module", "type")):
                found = self._table(s for s in self._symbols() if s.kind in MEMBER_KINDS)
        return found

    def _symbols(self) -> Iterator[Symbol]:
        yield from (symbol for symbol in self.program.index.symbols if symbol.span)
        yield from self._outside

    def _table(self, symbols: Iterator[Symbol] | list[Symbol]) -> dict[str, Symbol]:
        table: dict[str, Symbol] = {}
        for symbol in symbols:
            table.setdefault(symbol.name, symbol)
        return table

    def _visible(self, offset: int) -> dict[str, Symbol]:
        # A body that was never closed ends at its last token that made sense.
        before = self.source.text.rfind("\n", 0, offset) + 1
        reached = len(self.source.text[:before].rstrip()) if self.program.failed else offset
        scoped = [
            (scope.end - scope.start, symbol)
            for symbol in self.program.index.symbols
            if (scope := symbol.scope) and scope.source is self.source
            if scope.start <= offset and reached <= scope.end
        ]
        inner = [symbol for _, symbol in sorted(scoped, key=lambda pair: pair[0])]
        outer = [
            symbol
            for symbol in self._symbols()
            if not (symbol.scope or symbol.parent or symbol.kind in MEMBER_KINDS)
            if symbol.span or "." not in symbol.name
        ]
        table = self._table([*inner, *outer])
        return table | {name: s for name, s in self._dotted([]).items() if name not in table}

    def _members(self, owner: Symbol) -> dict[str, Symbol]:
        holder = owner if owner.kind in ("module", "type") else owner.type
        return self._table(s for s in self._symbols() if holder and s.parent is holder)

    def _dotted(self, owners: list[str]) -> dict[str, Symbol]:
        """Return the next part of each name, such as `UO.Print`, that starts with `owners`."""
        fold, found = self.language.fold, {}
        wanted = [fold(name) for name in owners]
        for symbol in reversed(self._outside):
            parts = symbol.name.split(".")
            if len(parts) > max(len(owners), 1) and [*map(fold, parts[: len(owners)])] == wanted:
                name, *deeper = parts[len(owners) :]
                found[name] = Symbol(name, "module", signature=name) if deeper else symbol
        return found
