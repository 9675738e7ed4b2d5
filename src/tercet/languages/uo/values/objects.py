"""The values of `uo`, and how a message names them.

An Integer is an `int` of 32 bits, a Decimal a `float`, a String a `str` of UTF-16 code units, an
Array exactly a `list`, and Unit `None`. Every other value is an `Object` or a `HostObject`.
"""

from typing import Any, ClassVar, NamedTuple

from tercet.languages.uo.values.display import decimal_text, displayed
from tercet.runtime.values import Cell, Record, Value

LEAST = -(2**31)
GREATEST = 2**31 - 1


def wrapped(number: int) -> int:
    return ((number - LEAST) & 0xFFFFFFFF) + LEAST


def saturated(number: float) -> int:
    """Cut toward zero. What does not fit becomes the nearest Integer, and NaN becomes 0."""
    if LEAST < number < GREATEST:
        return int(number)
    return GREATEST if number > 0 else LEAST if number < 0 else 0


class Object(Value):
    __slots__ = ()
    type_name: ClassVar[str]


class List(Object):
    """A `For Each` leaves a token in `stamp`, and any change takes it away. So too `Dictionary`."""

    __slots__ = ("head", "items", "stamp")
    type_name = "List"

    def __init__(self, items: list[Any]) -> None:
        self.items = items
        self.head = 0
        """How many unused slots come first in `items`, so that a queue moves no elements."""
        self.stamp: Cell | None = None


class Dictionary(Object):
    __slots__ = ("stamp", "table")
    type_name = "Dictionary"

    def __init__(self, table: dict[Any, Any]) -> None:
        self.table = table
        self.stamp: Cell | None = None


class Entry(Object):
    __slots__ = ("key", "value")
    type_name = "DictionaryEntry"

    def __init__(self, key: Any, value: Any) -> None:
        self.key = key
        self.value = value


class JsonBoolean(Object):
    __slots__ = ("flag",)
    type_name = "JsonBoolean"

    def __init__(self, flag: int) -> None:
        self.flag = flag


class JsonNull(Object):
    __slots__ = ()
    type_name = "JsonNull"


JSON_FALSE, JSON_TRUE, JSON_NULL = JsonBoolean(0), JsonBoolean(1), JsonNull()
HOST_NULL = JsonNull()
"""A host's `None`. It counts as Unit and as JSON's null, but unlike those it is false."""


class Field(NamedTuple):
    """A stored member. An automatic property is one too."""

    name: str
    type: str
    """One of `conversions.DEFAULTS`, or the full name of a Structure or Class."""
    private: bool = False
    read_only: bool = False


class Composite(Record, Object):
    """A value of a type that the script declares."""

    __slots__ = ()
    fields: ClassVar[tuple[Field, ...]]
    positions: ClassVar[dict[str, int]]
    """The place of each field, by its folded name."""


class Structure(Composite):
    """It never changes, so sharing it is copying it. A write to a field makes another."""

    __slots__ = ()


class ClassInstance(Composite):
    __slots__ = ()


_KINDS = {
    int: "Integer",
    bool: "Integer",
    float: "Decimal",
    str: "String",
    list: "Array",
    type(None): "Unit",
}
_SHOWN = 40


def type_name(value: Any) -> str:
    return _KINDS.get(type(value)) or getattr(value, "type_name", "Object")


def describe(value: Any) -> str:
    """Name a value in a message: `the String "oak"`, `a List`."""
    if value is None or value is HOST_NULL:
        return "Unit (no value)" if value is None else "null"
    if type(value) is str:
        return f'the String "{displayed(value[:_SHOWN])}{"..." if len(value) > _SHOWN else ""}"'
    if isinstance(value, int):
        return f"the Integer {value:d}"
    if type(value) is float:
        return f"the Decimal {decimal_text(value)}"
    return with_article(type_name(value))


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'AEIOUaeiou' else 'a'} {name}"
