"""Follows members and indexes from a name whose type is known, and warns of those that must fail.

A type is known if it is declared, or if every value that a variable is given has it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tercet.languages.contract import Language
from tercet.source.diagnostics import Diagnostic, Fix, respelling
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Source, Span
from tercet.tools.check.classes import result_name

# The three languages spell these alike.
_MEMBER = re.compile(r"\.([A-Za-z_]\w*+[$#%]?)")
_BRACKETS = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[()\[\]]""")
_GIVEN = re.compile(r"(?i)(?: +as +\w+)? *= *(?:new +)?([\w.]++[$#%]?)")
_END = re.compile(r"(?i)(?: +as +\w+)? *(?:[;,:#']|//|\Z|\n(?!\s*[-+*/.?(\[&|]))")
_STORE = re.compile(r" *(?:(?P<plain>=)(?!=)|(?:[-+*/%&|^]|<<|>>)=|\+\+|--)")
_STATEMENT_START = re.compile(r"(?i)(?:^|[;{}:)]|\b(?:then|else|let|set))\s*\Z")
_STEPPING = re.compile(r"(?i)(?:\b(?:inc|dec) +|\+\+|--)\Z")
_MAX_REACH = 2000
_MAX_INFERENCES = 4
_MAX_HINTS = 100


class Type(NamedTuple):
    symbol: Symbol | None
    dimensions: int = 0


class Step(NamedTuple):
    """What is known of the expression that ends at `end`."""

    end: int
    type: Type | None
    owner: Type | None = None
    name: Span | None = None
    member: Symbol | None = None


@cache
def built_in(language: Language) -> tuple[Symbol, ...]:
    return (*language.library(), *language.types())


class Members:
    def __init__(self, index: Index, language: Language, hosts: Iterable[Symbol]) -> None:
        self._index = index
        self._fold = language.fold
        self._hosts = {member.parent.name: member.parent for member in hosts if member.parent}
        self._members: defaultdict[object, dict[str, Symbol]] = defaultdict(dict)
        for member in (*index.symbols, *hosts, *built_in(language)):
            if member.kind in ("field", "method"):
                self._members[_key(member.parent)].setdefault(self._fold(member.name), member)
        self._inferred: dict[Symbol, Type | None] = {}

    def of(self, kind: Type) -> dict[str, Symbol]:
        """Return its members by their folded names. Those of an array belong to no type."""
        return self._members[None if kind.dimensions else _key(kind.symbol)]

    def steps(self, source: Source, end: int, symbol: Symbol, depth: int = 0) -> Iterator[Step]:
        """Yield a step for the name that ends at `end`, and for each that follows it."""
        text = source.text
        step, member = Step(end, None), symbol
        while True:
            kind = self._type(member, depth)
            if member.kind in ("function", "method", "type"):
                yield step
                if not text.startswith("(", end) or not (end := _closing(text, end)):
                    return
                step = Step(end, None)
            yield step._replace(type=kind)
            while kind and kind.dimensions and text.startswith(("[", "("), end):
                if not (stop := _closing(text, end)):
                    return
                indexes = 1 + re.sub(r"\([^()]*\)|\[[^][]*\]", "", text[end + 1 : stop - 1]).count(
                    ","
                )
                kind, end = Type(kind.symbol, max(kind.dimensions - indexes, 0)), stop
                kind = kind if kind.symbol or kind.dimensions else None
                yield Step(end, kind)
            if kind is None or not (match := _MEMBER.match(text, end)):
                return
            end, found = match.end(), self.of(kind).get(self._fold(match[1]))
            step = Step(end, None, kind, Span(source, *match.span(1)), found)
            if found is None:
                yield step
                return
            member = found

    def _type(self, symbol: Symbol, depth: int) -> Type | None:
        if symbol.kind == "type":
            return Type(symbol)
        if symbol.type is not None or symbol.dimensions:
            return Type(symbol.type, symbol.dimensions)
        if symbol.span is None:
            result = self._hosts.get(result_name(symbol)) if self._hosts else None
            return Type(result) if result else None
        if symbol.kind not in ("variable", "constant") or depth >= _MAX_INFERENCES:
            return None
        if symbol not in self._inferred:
            self._inferred[symbol] = None
            self._inferred[symbol] = self._infer(symbol, symbol.span, depth + 1)
        return self._inferred[symbol]

    def _infer(self, variable: Symbol, declared: Span, depth: int) -> Type | None:
        kinds = {}
        for span in (declared, *self._stores.get(variable, ())):
            source, text = span.source, span.source.text
            if text.startswith((".", "["), span.end) and span is not declared:
                continue
            if not (given := _GIVEN.match(text, span.end)):
                if span is declared and _END.match(text, span.end):
                    continue
                return None
            ends = (match.end() for match in re.compile(r"[^.]+").finditer(text, *given.span(1)))
            roots = [
                (end, self._symbols[source, end]) for end in ends if (source, end) in self._symbols
            ]
            if not roots:
                return None
            *_, last = self.steps(source, *roots[-1], depth)
            kind = last.type
            if kind is None or not self._is_object(kind) or not _END.match(text, last.end):
                return None
            kinds[_key(kind.symbol), kind.dimensions] = kind
        if len(kinds) != 1 or self._may_be_replaced(variable):
            return None
        return kinds.popitem()[1]

    def _is_object(self, kind: Type) -> bool:
        """Whether the value itself has the members, as a sprite's number does not."""
        if (
            kind.dimensions
            or kind.symbol is None
            or kind.symbol.span
            or kind.symbol.name in self._hosts
        ):
            return True
        return any(member.kind == "method" for member in self.of(kind).values())

    def _may_be_replaced(self, variable: Symbol) -> bool:
        """Whether it is an argument on a line that calls something which assigns a parameter."""
        return any(
            (span.source, span.line) in self._lending for span in self._reads.get(variable, ())
        )

    @cached_property
    def _lending(self) -> set[tuple[Source, int]]:
        callees = {
            symbol.parent
            for span, symbol, writes in self._index.references
            if writes and symbol.kind == "parameter" and _GIVEN.match(span.source.text, span.end)
        }
        return {(s.source, s.line) for s, symbol, _ in self._index.references if symbol in callees}

    @cached_property
    def _symbols(self) -> dict[tuple[Source, int], Symbol]:
        return {(span.source, span.end): symbol for span, symbol, _ in self._index.references}

    @cached_property
    def _stores(self) -> dict[Symbol, list[Span]]:
        return self._places(writes=True)

    @cached_property
    def _reads(self) -> dict[Symbol, list[Span]]:
        return self._places(writes=False)

    def _places(self, *, writes: bool) -> dict[Symbol, list[Span]]:
        places: dict[Symbol, list[Span]] = {}
        for reference in self._index.references:
            if reference.writes == writes:
                places.setdefault(reference.symbol, []).append(reference.span)
        return places

    # Warnings

    @cached_property
    def _built_in_calls(self) -> set[tuple[Source, int]]:
        """Where the compiler found a method that every type has."""
        return {
            (span.source, span.start)
            for span, symbol, _ in self._index.references
            if symbol.kind == "method" and symbol.span is None and symbol.parent is None
        }

    def findings(self) -> Iterator[Diagnostic]:
        count = 0
        for span, symbol, _ in self._index.references:
            # A member's owner is followed from its own name, and may be a guess from this one.
            named = symbol.kind not in ("field", "method", "module")
            if named and span.source.text.startswith((".", "(", "["), span.end):
                for step in self.steps(span.source, span.end, symbol):
                    if count < _MAX_HINTS and (found := self._judge(span, step)):
                        count += 1
                        yield found

    def _judge(self, root: Span, step: Step) -> Diagnostic | None:
        owner, name, member = step.owner, step.name, step.member
        if owner is None or owner.symbol is None or owner.dimensions or name is None:
            return None
        members = self.of(owner)
        if member is None and members and (name.source, name.start) not in self._built_in_calls:
            names = [each.name for each in members.values()]
            fix = respelling(name.text, name, names) or Fix(f"It has: {', '.join(names[:20])}")
            message = f"`{owner.symbol.name}` has no member `{name.text}`, so this will fail"
            return Diagnostic("unknown-member", message, name, fix, "warning")
        if member is not None and member.read_only and _is_stored(root, name):
            message = f"`{member.name}` of `{owner.symbol.name}` is read-only, so this will fail"
            fix = Fix("The host does not let scripts assign it")
            return Diagnostic("read-only", message, name, fix, "warning")
        return None


def _key(kind: Symbol | None) -> object:
    """A built-in type is described anew for each who asks."""
    return kind if kind is None or kind.span else kind.name


def _closing(text: str, opening: int) -> int:
    """Return where the bracket's partner ends, or 0."""
    depth = 0
    for match in _BRACKETS.finditer(text, opening, opening + _MAX_REACH):
        depth += (match[0] in ("(", "[")) - (match[0] in (")", "]"))
        if not depth:
            return match.end()
    return 0


def _is_stored(root: Span, member: Span) -> bool:
    text = root.source.text
    before = text[max(root.start - root.column + 1, root.start - 80) : root.start]
    if store := _STORE.match(text, member.end):
        return not store["plain"] or bool(_STATEMENT_START.search(before))
    return bool(_STEPPING.search(before)) and not text.startswith((".", "["), member.end)
