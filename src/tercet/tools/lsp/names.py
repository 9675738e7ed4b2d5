"""What the names in one file of a program mean, finished or not."""

import re
from collections.abc import Iterator
from functools import cached_property

from tercet.source.scanner import Token
from tercet.source.symbols import Reference, Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.lines import holds
from tercet.tools.check.members import Type, built_in
from tercet.tools.check.pieces import pieces
from tercet.tools.check.program import Checked

WORD = re.compile(r"\w+[$#%&]?")
MEMBER_KINDS = ("field", "method")
# Matched backwards, on reversed text: the word being typed, and the dotted names before it.
_PATH = re.compile(r"([$#%&]?\w+|)((?:\.(?:[$#%&]?\w+)?)*)")
_MAX_PATH = 256
_ROOT = re.compile(r"(?<![\w.])[A-Za-z_]\w*[$#%]?")
_WITH = re.compile(r"(?im)^[ \t]*(end[ \t]+)?with\b[ \t]*([\w.]*)")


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
            *built_in(self.language),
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
        symbol = self.named(self.candidates(owners, word.start), word.text)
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
        if owners:
            dot = offset - 1
            if not owners[0] and not self.source.text.endswith((")", "]"), 0, dot):
                owners, dot = self._with_receiver(owners, dot)
            if kind := self._type_ending_at(dot, found):
                return self._table(iter(self.program.members.of(kind).values()))
        for depth, name in enumerate(owners):
            owner = self.named(found, name)
            found = self._members(owner) if owner else {}
            found = {**self._dotted(owners[: depth + 1]), **found}
            found = found or self._keys(owner)
            if not found and not (owner and owner.kind in ("module", "type")):
                found = self._table(s for s in self._symbols() if s.kind in MEMBER_KINDS)
        return found

    def types(self, offset: int, keyword: str) -> dict[str, Symbol]:
        """Return the types that may follow `As` or `New`, and the modules that may hold more."""
        own = (s for s in self._visible(offset).values() if s.kind in ("type", "module") and s.span)
        plain = (s for s in self.language.types() if s.kind == "type" and keyword.lower() == "as")
        return self._table([*own, *plain])

    def _with_receiver(self, owners: list[str], dot: int) -> tuple[list[str], int]:
        """Put the subject of the open `With`, and its end, in place of nothing before a dot."""
        open_: list[re.Match[str]] = []
        for match in _WITH.finditer(self.source.text, 0, dot):
            open_ = open_[:-1] if match[1] else [*open_, match]
        if not open_ or len(owners) > 1:
            return owners, dot
        return open_[-1][2].split("."), open_[-1].end()

    def _type_ending_at(self, end: int, visible: dict[str, Symbol]) -> Type | None:
        """The line may be too unfinished for the index, so its names are taken by spelling."""
        text = self.source.text
        start = max(text.rfind("\n", 0, end) + 1, end - _MAX_PATH)
        for word in _ROOT.finditer(text, start, end):
            symbol = self.named(visible, word[0])
            if symbol is None and word[0].lower() == "me":
                symbol = self._instance(Span(self.source, *word.span()))
            stop = word.end()
            path = [word[0]]
            while symbol and symbol.kind == "module" and (part := WORD.match(text, stop + 1, end)):
                inner = {**self._dotted(path), **self._members(symbol)}
                symbol, stop = self.named(inner, part[0]), part.end()
                path.append(part[0])
            if symbol is None or (symbol.kind == "type" and not text.startswith("(", stop)):
                continue
            for step in self.program.members.steps(self.source, stop, symbol):
                if step.end == end and step.type:
                    return step.type
        return None

    def _instance(self, place: Span) -> Symbol | None:
        """Return what `Me` is here."""
        kinds = (
            s for s in self.program.index.symbols if s.kind == "type" and holds(s.extent, place)
        )
        return next((Symbol(place.text, "variable", type=kind) for kind in kinds), None)

    def _keys(self, owner: Symbol | None) -> dict[str, Symbol]:
        """Return the keys of the dict that a variable is declared with."""
        span = owner.span if owner else None
        if span is None or span.source is not self.source:
            return {}
        rest = [p for p in self.pieces if p.start >= span.end and p.kind != "comment"]
        if [piece.text for piece in rest[:2]] != ["=", "{"]:
            return {}
        keys, depth = {}, 0
        for before, piece, after in zip(rest, rest[1:], rest[2:], strict=False):
            depth += (piece.text in ("{", "(", "[")) - (piece.text in ("}", ")", "]"))
            if not depth:
                break
            if (
                depth == 1
                and before.text in ("{", ",")
                and after.text == ":"
                and piece.kind == "name"
            ):
                keys[piece.text] = Symbol(piece.text, "field", piece, signature=piece.text)
        return keys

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
            if symbol.span or ("." not in symbol.name and symbol.kind != "type")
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
