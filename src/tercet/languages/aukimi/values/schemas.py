"""Makes the record types that a program, or a save, describes."""

from collections.abc import Callable
from typing import TypeAlias

from tercet.languages.aukimi.values.types import (
    BUILT_IN,
    ArrayType,
    Field,
    RecordType,
    Schema,
    Type,
    untyped,
)
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES
from tercet.runtime.weak import WeakValues

FieldShape: TypeAlias = tuple[str, str, int, tuple[int, ...]]
"""A field's name, the key of its type, its dimensions and their sizes."""
Description: TypeAlias = tuple[tuple[str, tuple[FieldShape, ...]], ...]
OnCycle: TypeAlias = Callable[[RecordType, Field], object]

# Types that hold one another many times over can describe more than any machine has.
_COUNTLESS = 1 << 60

_schemas: WeakValues[Schema] = WeakValues()
"""So that the records of a running script have the very types of its edited program."""


def schema_for(description: Description, on_cycle: OnCycle) -> Schema:
    """`on_cycle` hears of each field through which a record would hold itself."""
    if (schema := _schemas.get(description)) is not None:
        return schema
    schema = Schema(description)
    for name, shape in description:
        schema.records[name.lower()] = RecordType(name, len(shape), schema)
    for record, (_, shape) in zip(schema.records.values(), description, strict=True):
        for slot, (name, key, dimensions, sizes) in zip(record.layout.slots, shape, strict=True):
            kind = named_type(schema, key, untyped(name))
            for _ in range(dimensions):
                kind = kind.array
            record.fields[name.lower()] = Field(name, slot, kind, sizes)
            if not kind.scalar:
                record.nested.append(slot)
    if all([_measure(record, on_cycle) for record in schema.records.values()]):  # noqa: C419
        _schemas[description] = schema
    return schema


def named_type(schema: Schema, key: str, plain: Type) -> Type:
    return schema.records.get(key) or BUILT_IN.get(key, plain)


def _measure(first: RecordType, on_cycle: OnCycle) -> bool:
    """Weigh `first` after all the types that its default holds. Return whether none is itself."""
    path, sound = {} if first.weight else {first: iter(first.fields.values())}, True
    while path:
        record = next(reversed(path))
        for field in path[record]:
            inner = _held(field)
            if inner in path:
                on_cycle(record, field)
                record.parts, sound = _COUNTLESS, False
            elif inner is not None and not inner.weight:
                path[inner] = iter(inner.fields.values())
                break
        else:
            path.popitem()
            _weigh(record)
    return sound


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
