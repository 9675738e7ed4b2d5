"""Gives the names of types their meaning."""

from collections.abc import Iterator

from tercet.languages.aukimi.resolve.folding import constant_number
from tercet.languages.aukimi.resolve.indexing import Referrer
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values.access import MAX_ELEMENTS
from tercet.languages.aukimi.values.schemas import FieldShape, named_type, schema_for
from tercet.languages.aukimi.values.types import (
    BUILT_IN,
    SPRITE,
    UNTYPED,
    ArrayType,
    ChainType,
    Field,
    RecordType,
    Type,
)
from tercet.languages.contract import Context
from tercet.source.diagnostics import Fix, respelling
from tercet.source.symbols import Symbol

TYPE_SYMBOLS = {name: Symbol(name, "type", signature=name) for name in (*BUILT_IN, SPRITE.name)}


class Types:
    def __init__(
        self, context: Context, declarations: list[tree.Record], referrer: Referrer
    ) -> None:
        self._referrer = referrer
        self._report = context.report
        self._index = context.symbols
        self._declared: dict[str, tree.Record] = {}
        self._symbols: dict[str, Symbol] = {}
        self._field_symbols: dict[tuple[str, str], Symbol] = {}
        for record in declarations:
            self._declare(record)
        shapes = {key: tuple(self._shapes(record)) for key, record in self._declared.items()}
        description = tuple((self._declared[key].name.text, shape) for key, shape in shapes.items())
        self.schema = schema_for(description, self._report_cycle)

    def resolve(self, written: tree.TypeName | None, role: str, plain: Type = UNTYPED) -> Type:
        """Return the type that is `written` for a `role`, with `plain` where it names none."""
        if written is None:
            return plain
        if written.name is not None:
            key = self._known(written.name, role if not written.dimensions else f"{role} element")
            plain = SPRITE if key is None else named_type(self.schema, key, plain)
        for _ in range(written.dimensions):
            plain = plain.array
        return plain

    def symbol(self, kind: Type) -> Symbol | None:
        if isinstance(kind, RecordType):
            return self._symbols.get(kind.name.lower())
        return TYPE_SYMBOLS.get(kind.name)

    def describe(self, symbol: Symbol, kind: Type) -> Symbol:
        """Tell `symbol` that it holds, or gives, a value of this kind."""
        while isinstance(kind, ArrayType | ChainType):
            kind, symbol.dimensions = kind.element, symbol.dimensions + 1
        symbol.type = self.symbol(kind)
        return symbol

    def field_symbol(self, record: RecordType, key: str) -> Symbol | None:
        return self._field_symbols.get((record.name.lower(), key))

    def _declare(self, record: tree.Record) -> None:
        name = record.name
        built_in = name.key in BUILT_IN and not is_appgamekit(name.span.source)
        if name.key in self._declared or built_in:
            message = f"There is already a type called `{name.text}`"
            self._report.error("duplicate", message, name.span, Fix("Rename this one"))
            return
        self._declared[name.key] = record
        if self._index is not None:
            symbol = Symbol(name.text, "type", name.span, record.span)
            symbol.signature = f"TYPE {name.text}"
            self._symbols[name.key] = self._index.declare(symbol)

    def _known(self, name: tree.Name, role: str) -> str | None:
        """Return the key of a type: `None` for a sprite, and "" once it is reported unknown."""
        if name.key in self._declared or name.key in BUILT_IN:
            self._referrer.refer(name.span, self._symbols.get(name.key))
            return name.key
        fix: Fix | None
        if name.key != "sprite":
            known = [*(record.name.text for record in self._declared.values()), *BUILT_IN]
            fix = respelling(name.text, name.span, known)
        elif role == "variable":
            return None
        else:
            fix = Fix("Only a variable can be a `Sprite`: use `integer`, and the full commands")
        message = f"Unknown BASIC {role.partition(' ')[0]} type `{name.text}`"
        self._report.error("unknown-type", message, name.span, fix)
        return ""

    def _shapes(self, record: tree.Record) -> Iterator[FieldShape]:
        seen = set()
        for name, written in record.fields:
            if name.key in seen:
                message = f"`{record.name.text}` already has a field `{name.text}`"
                self._report.error("duplicate", message, name.span, Fix("Rename one of them"))
                continue
            seen.add(name.key)
            key = self._known(written.name, "field") or "" if written and written.name else ""
            if self._index is not None:
                symbol = Symbol(name.text, "field", name.span, name.span, record.span)
                symbol.parent, symbol.type = self._symbols[record.name.key], self._symbols.get(key)
                symbol.type = symbol.type or TYPE_SYMBOLS.get(key)
                symbol.dimensions = written.dimensions if written else 0
                symbol.signature = name.text
                if written and written.name:
                    symbol.signature += f" AS {written.name.text}{'[]' * written.dimensions}"
                self._field_symbols[record.name.key, name.key] = self._index.declare(symbol)
            sizes = tuple(map(self._size, written.bounds)) if written else ()
            yield name.text, key, written.dimensions if written else 0, sizes

    def _size(self, bound: tree.Expression) -> int:
        last = constant_number(bound)
        if last is not None and -2 < last < MAX_ELEMENTS:
            return int(last) + 1
        if not isinstance(bound, tree.Invalid):
            message = f"A field's bound must be a constant from -1 to {MAX_ELEMENTS - 1:,}"
            fix = Fix("Use a `#constant`, or write `[]` and set `.length` later")
            self._report.error("field-bound", message, bound.span, fix)
        return 0

    def _report_cycle(self, record: RecordType, field: Field) -> None:
        fields = self._declared[record.name.lower()].fields
        span = next(name.span for name, _ in fields if name.text == field.name)
        message = f"`{record.name}` would contain itself for ever"
        fix = Fix("Make this field an array that starts empty (`[]`), or a `HANDLE`")
        self._report.error("recursive-type", message, span, fix)
