"""Gives the names of types their meaning."""

from collections.abc import Iterator
from typing import TypeAlias

from tercet.languages.aukimi.resolve.folding import constant_number
from tercet.languages.aukimi.resolve.indexing import Referrer
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.values.access import MAX_ELEMENTS
from tercet.languages.aukimi.values.types import (
    BUILT_IN,
    SPRITE,
    UNTYPED,
    ArrayType,
    ChainType,
    Field,
    RecordType,
    Schema,
    Type,
    untyped,
)
from tercet.languages.contract import Context
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES
from tercet.runtime.weak import WeakValues
from tercet.source.diagnostics import Fix, respelling
from tercet.source.symbols import Symbol

_Shape: TypeAlias = tuple[str, str, int, tuple[int, ...]]
"""A field's name, the key of its type, its dimensions and their sizes."""

# Types that hold one another many times over can describe more than any machine has.
_COUNTLESS = 1 << 60

TYPE_SYMBOLS = {name: Symbol(name, "type", signature=name) for name in (*BUILT_IN, SPRITE.name)}

_schemas: WeakValues[Schema] = WeakValues()
"""So that the records of a running script have the very types of its edited program."""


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
        self.schema = _schemas.get(description) or self._build(shapes)
        if not self._report.errors:
            _schemas[description] = self.schema

    def resolve(self, written: tree.TypeName | None, role: str, plain: Type = UNTYPED) -> Type:
        """Return the type that is `written` for a `role`, with `plain` where it names none."""
        if written is None:
            return plain
        if written.name is not None:
            key = self._known(written.name, role if not written.dimensions else f"{role} element")
            plain = SPRITE if key is None else self._named(self.schema, key, plain)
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
        if name.key in self._declared or name.key in BUILT_IN:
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

    @staticmethod
    def _named(schema: Schema, key: str, plain: Type) -> Type:
        return schema.records.get(key) or BUILT_IN.get(key, plain)

    def _shapes(self, record: tree.Record) -> Iterator[_Shape]:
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

    def _build(self, shapes: dict[str, tuple[_Shape, ...]]) -> Schema:
        schema = Schema()
        for key, shape in shapes.items():
            schema.records[key] = RecordType(self._declared[key].name.text, len(shape), schema)
        for record, shape in zip(schema.records.values(), shapes.values(), strict=True):
            for slot, (name, key, dimensions, sizes) in zip(
                record.layout.slots, shape, strict=True
            ):
                kind = self._named(schema, key, untyped(name))
                for _ in range(dimensions):
                    kind = kind.array
                record.fields[name.lower()] = Field(name, slot, kind, sizes)
                if not kind.scalar:
                    record.nested.append(slot)
        for record in schema.records.values():
            self._measure(record)
        return schema

    def _measure(self, first: RecordType) -> None:
        """Weigh `first` after all the types that its default holds, none of which may be itself."""
        path = {} if first.weight else {first: iter(first.fields.values())}
        while path:
            record = next(reversed(path))
            for field in path[record]:
                inner = _held(field)
                if inner in path:
                    self._report_cycle(record, field)
                    record.parts = _COUNTLESS
                elif inner is not None and not inner.weight:
                    path[inner] = iter(inner.fields.values())
                    break
            else:
                path.popitem()
                _weigh(record)

    def _report_cycle(self, record: RecordType, field: Field) -> None:
        fields = self._declared[record.name.lower()].fields
        span = next(name.span for name, _ in fields if name.text == field.name)
        message = f"`{record.name}` would contain itself for ever"
        fix = Fix("Make this field an array that starts empty (`[]`), or a `HANDLE`")
        self._report.error("recursive-type", message, span, fix)


def _held(field: Field) -> RecordType | None:
    kind = field.type
    for size in field.sizes:
        if size and isinstance(kind, ArrayType):
            kind = kind.element
        else:
            break
    return kind if isinstance(kind, RecordType) else None


def _weigh(record: RecordType) -> None:
    weight, parts = OBJECT_BYTES, record.parts
    for _, _, kind, sizes in record.fields.values():
        if isinstance(kind, ArrayType):
            weight, parts = weight + kind.weight_with(sizes), _COUNTLESS
        elif isinstance(kind, RecordType):
            weight, parts = weight + kind.weight, parts + kind.parts
        weight, parts = weight + ELEMENT_BYTES, parts + 1
    record.weight, record.parts = min(weight, _COUNTLESS), min(parts, _COUNTLESS)
