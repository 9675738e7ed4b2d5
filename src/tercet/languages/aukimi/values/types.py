"""Types. Each is a conversion, applied on every store into a place of that type."""

from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from tercet.languages.aukimi.values.objects import NOWHERE, Array, Handle, List, Map, Struct
from tercet.runtime import fast
from tercet.runtime.fast import Node, Pattern
from tercet.runtime.kinds import FLOAT, STR, VALUE
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES
from tercet.runtime.values import MISSING, record_class

BATCH = 1 << 16
"""How many elements one call of C code is given, so that the script can be stopped between."""
_MAX_PROTOTYPE_BYTES = 2048


class Type:
    """Equal types are one object."""

    weight = 0
    """The bytes that a default value takes."""

    def __init__(self, name: str, pattern: Pattern, initial: Any = MISSING) -> None:
        self.name = name
        self.pattern = pattern
        """What a value of this type is, to a fast path."""
        self.initial = initial
        """The default, if all places can share one."""

    @property
    def untyped(self) -> bool:
        return self.pattern == VALUE

    @property
    def scalar(self) -> bool:
        """Whether its values never need copying."""
        return self.pattern in (FLOAT, STR, Handle)

    def fitted(self, value: Node) -> Node:
        """In a fast path, convert a value that matches `pattern`."""
        return value

    @cached_property
    def prototype(self) -> Any:
        """A default for fast paths to copy, if it is an array or a record and small."""
        small = 0 < self.weight <= _MAX_PROTOTYPE_BYTES
        return self.blank() if small and not isinstance(self, ChainType) else None

    def blank(self) -> Any:
        """Make the default of a small array or record, which no script pays for."""
        holder: list[Any] = []
        for _ in add_defaults(holder, self, (1,)):
            pass
        return holder[0]

    @cached_property
    def array(self) -> "ArrayType":
        return ArrayType(self)

    @cached_property
    def list_of(self) -> "ChainType":
        return ChainType(self, List)

    @cached_property
    def map_of(self) -> "ChainType":
        return ChainType(self, Map)


class IntegerType(Type):
    def __init__(self, name: str, bits: int | None, *, signed: bool = True) -> None:
        super().__init__(name, FLOAT, 0.0)
        self.bits = bits
        self.signed = signed

    def fitted(self, value: Node) -> Node:
        whole = fast.truncate(value)
        if self.bits is not None:
            whole = fast.wrap(whole, self.bits, signed=self.signed)
        return fast.to_float(whole)


class ArrayType(Type):
    weight = 2 * OBJECT_BYTES

    def __init__(self, element: Type) -> None:
        super().__init__(f"{element.name}[]", list if element is UNTYPED else Array)
        self.element = element

    def fitted(self, value: Node) -> Node:
        if self.pattern is Array:
            fast.require(fast.same(fast.field(value, "element"), fast.constant(self.element)))
        return value

    def holding(self, items: Any = ()) -> list[Any]:
        """Make an array of `items`, which fit already."""
        if self.pattern is list:
            return list(items)
        array = Array(items)
        array.element = self.element
        return array

    def weight_with(self, sizes: tuple[int, ...]) -> int:
        """Return the bytes of a default value whose first dimensions have these sizes."""
        total, inner = self.weight, self.element
        for depth in range(len(sizes)):
            total += prod(sizes[: depth + 1]) * (ELEMENT_BYTES + inner.weight)
            inner = inner.element if isinstance(inner, ArrayType) else inner
        return total


class ChainType(Type):
    weight = 10 * OBJECT_BYTES

    def __init__(self, element: Type, layout: type[List] | type[Map]) -> None:
        super().__init__(f"{layout.noun} of {element.name}", layout)
        self.element = element
        self.layout = layout


class Field(NamedTuple):
    name: str
    slot: str
    type: Type
    sizes: tuple[int, ...]
    """For an array, how many elements its first dimensions start with."""


class RecordType(Type):
    def __init__(self, name: str, size: int, schema: "Schema") -> None:
        self.layout = record_class(Struct, size, type=self)
        super().__init__(name, self.layout)
        self.schema = schema
        self.fields: dict[str, Field] = {}
        self.nested: list[str] = []
        """The slots that may hold something to copy."""
        self.parts = 0
        """How many fields it has at all depths; past any limit if one of them is an array."""


def add_defaults(array: list[Any], element: Type, sizes: tuple[int, ...]) -> Iterator[int]:
    """Add `sizes[0]` defaults, whose own sizes are the rest. Yield the steps of each part first."""
    rows = [(array, element, sizes)]
    while rows:
        array, element, sizes = rows.pop()
        if element.initial is not MISSING:
            for start in range(0, sizes[0], BATCH):
                count = min(sizes[0] - start, BATCH)
                yield 2 + count // 16
                array += [element.initial] * count
            continue
        for _ in range(sizes[0]):
            if isinstance(element, ArrayType):
                yield 4
                array.append(element.holding())
                if len(sizes) > 1:
                    rows.append((array[-1], element.element, sizes[1:]))
                continue
            assert isinstance(element, RecordType)
            records = [element.layout()]
            made = records[0]
            while records:
                record = records.pop()
                yield 4 + len(record.slots)
                for _, slot, kind, field_sizes in record.type.fields.values():
                    value = kind.initial
                    if isinstance(kind, RecordType):
                        value = kind.layout()
                        records.append(value)
                    elif isinstance(kind, ArrayType):
                        value = kind.holding()
                        if field_sizes:
                            rows.append((value, kind.element, field_sizes))
                    setattr(record, slot, value)
            array.append(made)


class Schema:
    """The record types of a program. Programs that declare the same ones share it."""

    def __init__(self, description: Any) -> None:
        self.description = description
        self.records: dict[str, RecordType] = {}

    def counterpart(self, old: Type) -> Type:
        """Return the type that has the place of `old`, which another program declared."""
        if isinstance(old, ArrayType):
            return self.counterpart(old.element).array
        if isinstance(old, RecordType):
            return self.records.get(old.name.lower(), old)
        return old


UNTYPED = Type("any", VALUE, 0.0)
UNTYPED_TEXT = Type("any$", VALUE, "")
"""That of a name that ends in `$`. It differs only in its default."""
NUMBER = Type("float", FLOAT, 0.0)
INTEGER = IntegerType("integer", 32)
STRING = Type("string", STR, "")
HANDLE = Type("HANDLE", Handle, NOWHERE)
SPRITE = IntegerType("Sprite", 32)

_INT8, _UINT8 = IntegerType("int8", 8), IntegerType("uint8", 8, signed=False)
_INT16, _UINT16 = IntegerType("int16", 16), IntegerType("uint16", 16, signed=False)
_INT64 = IntegerType("int64", None)
BUILT_IN = {
    "integer": INTEGER, "int32": INTEGER, "long": INTEGER,
    "int8": _INT8, "byte": _INT8, "uint8": _UINT8, "ascii": _UINT8,
    "int16": _INT16, "word": _INT16, "uint16": _UINT16, "unicode": _UINT16,
    "uint32": IntegerType("uint32", 32, signed=False), "int64": _INT64, "quad": _INT64,
    "float": NUMBER, "double": NUMBER, "string": STRING, "handle": HANDLE, "pointer": HANDLE,
}  # fmt: skip


def untyped(name: str) -> Type:
    return UNTYPED_TEXT if name.endswith("$") else UNTYPED


def element_type(array: list[Any]) -> Type:
    return array.element if type(array) is Array else UNTYPED
