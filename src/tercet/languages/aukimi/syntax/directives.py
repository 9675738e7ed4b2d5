"""Directives: constants, inserted and included files, and options.

A constant holds everywhere, even above its line, so every file's directives are read before any
file is parsed. That also tells the size of each expansion before it is made.
"""

from collections.abc import Iterable, Iterator

from tercet.languages.aukimi.syntax import lexer
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE
from tercet.languages.contract import Context
from tercet.runtime.host import FileRefused
from tercet.source.diagnostics import Fix, respelling
from tercet.source.limits import MAX_INCLUDE_DEPTH
from tercet.source.scanner import END, Token
from tercet.source.size import CHARACTERS_PER_UNIT, NO_LIMIT, TOKEN
from tercet.source.symbols import Symbol
from tercet.source.text import Source, Span

DIRECTIVES = (
    "#constant", "#include", "#insert", "#option_explicit", "#company_name", "#renderer",
)  # fmt: skip


class Expanded(Token):
    """A token that stands where a constant was used. It is written at `origin`."""

    __slots__ = ("origin",)

    def __init__(self, use: Span, origin: Token) -> None:
        super().__init__(use.source, use.start, use.end, origin.kind, origin.value)
        self.origin = origin


class Macro:
    __slots__ = ("body", "name", "size", "symbol")

    def __init__(self, name: Token, body: list[Token], symbol: Symbol) -> None:
        self.name = name
        self.body = body
        self.symbol = symbol
        self.size = -1
        """What expanding it adds to the size of the program, once that has been counted."""


class Directives:
    def __init__(self, context: Context, earlier: Iterable[Macro] = ()) -> None:
        """The `earlier` constants hold unless the text defines them again."""
        self._context = context
        self._report = context.report
        self.explicit = False
        self.files = [context.source]
        """The main file, then each included one."""
        self._macros: dict[str, Macro] = {}
        self._inserts: dict[tuple[Source, int], Source] = {}
        self._sizes: dict[Source, int] = {}
        self._own_sizes: dict[Source, int] = {}
        self._depths = {context.source: 0}
        for source in self.files:
            context.size.add(self._read(source, [], self._depths[source]), Span(source, 0, 0))
        for old in earlier:
            self._macros.setdefault(old.name.value.lower(), Macro(old.name, old.body, old.symbol))
        self._measure_macros()

    @property
    def macros(self) -> list[Macro]:
        return list(self._macros.values())

    def tokens(self, source: Source) -> Iterator[Token]:
        """Yield the tokens of one of `files`, with all that its directives put in."""
        macros = self._macros
        streams = [lexer.tokens(source)]
        while streams:
            stream = streams[-1]
            for token in stream:
                kind = token.kind
                if kind == "directive":
                    inserted = self._inserts.get((token.source, token.start))
                    token = next(t for t in stream if t.kind == NEWLINE or lexer.ends_directive(t))
                    kind = token.kind
                    if inserted is not None:
                        streams.append(lexer.tokens(inserted))
                        break
                if kind == END and len(streams) > 1:
                    token.kind = NEWLINE
                if macros and kind in NAMES and token.value.lower() in macros:
                    yield from self._expand(token)
                else:
                    yield token
            else:
                streams.pop()
        # The last line may have been an `#insert`, which took the file's own end with it.
        yield Token(source, len(source.text), len(source.text), END, "")

    # Reading

    def _read(self, source: Source, inserting: list[Source], depth: int) -> int:
        """Take in the directives of `source`, and return the size of all that it inserts."""
        if source in self._sizes:
            return self._sizes[source]
        size = 0
        inserting = [*inserting, source]
        for head, *rest in lexer.directive_lines(source):
            match head.value.lower():
                case "#constant":
                    self._define(head, rest)
                case "#option_explicit":
                    self.explicit = True
                case "#include":
                    other = self._open(head, rest, depth)
                    if other is not None and other not in self._depths:
                        self._depths[other] = depth + 1
                        self.files.append(other)
                case "#insert":
                    other = self._open(head, rest, depth)
                    if other in inserting:
                        fix = Fix("Use `#include`, which takes each file once")
                        self._report.error("insert-cycle", "This file inserts itself", rest[0], fix)
                    elif other is not None:
                        self._inserts[source, head.start] = other
                        size += self._read(other, inserting, depth + 1)
                        size = min(size + self._size_of(other), NO_LIMIT)
                case word if word not in DIRECTIVES:
                    message = f"`{head.value}` is not a directive"
                    self._report.error(
                        "unknown-directive", message, head, respelling(word, head, DIRECTIVES)
                    )
        self._sizes[source] = size
        return size

    def _size_of(self, source: Source) -> int:
        if source not in self._own_sizes:
            tokens = lexer.scanner_for(source).count(source.text, NO_LIMIT)
            self._own_sizes[source] = tokens * TOKEN + len(source.text) // CHARACTERS_PER_UNIT
        return self._own_sizes[source]

    def _open(self, head: Token, rest: list[Token], depth: int) -> Source | None:
        if len(rest) != 1 or rest[0].kind != "text" or rest[0].value.count('"') != 2:
            fix = Fix(f'Write `{head.value} "name.agc"`')
            self._report.error("syntax", "Expected one file name in quotes", head, fix)
            return None
        if depth >= MAX_INCLUDE_DEPTH:
            message = f"Files name one another more than {MAX_INCLUDE_DEPTH} levels deep"
            raise self._report.abandon("too-deep", message, rest[0])
        refusals = []
        for beside in dict.fromkeys((head.source, self._context.source)):
            try:
                return self._context.includes.open(rest[0].value[1:-1], beside)
            except FileRefused as refusal:
                refusals.append(refusal)
                if not refusal.missing:
                    break
        hint = refusals[-1].hint
        # Without the file, every name that it declares would be reported as well.
        raise self._report.abandon(
            "include", refusals[-1].message, rest[0], Fix(hint) if hint else None
        )

    def _define(self, head: Token, rest: list[Token]) -> None:
        if not rest or rest[0].kind not in NAMES:
            fix = Fix("Write `#constant NAME value`, with a name that is not reserved")
            self._report.error("syntax", "Expected the name of the constant", head, fix)
            return
        name, *body = rest
        if body and body[0].kind == "=":
            del body[0]
        if earlier := self._macros.get(name.value.lower()):
            message = f"The constant `{name.value}` is already defined, at {earlier.name}"
            self._report.error("duplicate", message, name, Fix("Remove or rename one of them"))
            return
        extent = head.to(rest[-1])
        symbol = Symbol(name.value, "constant", name, extent, signature=extent.text)
        if self._context.symbols is not None:
            self._context.symbols.declare(symbol)
        self._macros[name.value.lower()] = Macro(name, body, symbol)

    # Expanding

    def _macro(self, token: Token) -> Macro | None:
        return self._macros.get(token.value.lower()) if token.kind in NAMES else None

    def _measure_macros(self) -> None:
        for first in self._macros.values():
            path = {} if first.size >= 0 else {first: iter(first.body)}
            while path:
                macro = next(reversed(path))
                for token in path[macro]:
                    inner = self._macro(token)
                    if inner is None:
                        continue
                    if self._context.symbols is not None:
                        self._context.symbols.refer(token, inner.symbol)
                    if inner in path:
                        message = f"The constant `{inner.name.value}` expands to itself"
                        raise self._report.abandon("constant-cycle", message, token)
                    if inner.size < 0:
                        path[inner] = iter(inner.body)
                        break
                else:
                    path.popitem()
                    size = sum(TOKEN + len(t.value) // CHARACTERS_PER_UNIT for t in macro.body)
                    size += sum(inner.size for inner in map(self._macro, macro.body) if inner)
                    macro.size = min(size, NO_LIMIT)

    def _expand(self, use: Token) -> Iterator[Token]:
        macro = self._macros[use.value.lower()]
        self._context.size.add(macro.size, use)
        if self._context.symbols is not None:
            self._context.symbols.refer(use, macro.symbol)
        bodies = [iter(macro.body)]
        while bodies:
            for token in bodies[-1]:
                if inner := self._macro(token):
                    bodies.append(iter(inner.body))
                    break
                yield Expanded(use, token)
            else:
                bodies.pop()
