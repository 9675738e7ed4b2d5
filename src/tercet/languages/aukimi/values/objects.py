"""The layout of values.

A number is a `float`, a string a `str` and nothing `None`. An untyped array is a plain `list`. A
`dict` is a record that came from the host.
"""

from typing import TYPE_CHECKING, Any, ClassVar

from tercet.runtime.errors import Fault
from tercet.runtime.host import HostObject
from tercet.runtime.values import MISSING, Cell, Record, Value

if TYPE_CHECKING:
    from tercet.languages.aukimi.values.types import RecordType, Type


class Array(list[Any]):
    """An array that knows the type of its elements, so that no store can bypass it."""

    __slots__ = ("element",)
    element: "Type"


class Struct(Record):
    """A value of a type that the program declares."""

    __slots__ = ()
    type: ClassVar["RecordType"]


class Handle(Value):
    """All the copies of a handle are this one object, so releasing one releases them all."""

    __slots__ = ("place", "type")

    def __init__(self, place: Any, type_: "Type | None") -> None:
        self.place = place
        self.type = type_
        """What a store converts to, where the place does not know that itself."""


NOWHERE = Handle(None, None)


class Chain(Value):
    """A list or a map: cells in a doubly linked order, one of which may be current.

    The links are slot numbers, so there is no cycle to collect and no long chain to free. Slot 0
    is both ends of the order. A cell that has been deleted holds `MISSING`.
    """

    __slots__ = (
        "after", "at", "before", "cells", "element", "free", "initial", "position", "prototype",
        "removed", "size",
    )  # fmt: skip
    noun: ClassVar[str]

    def __init__(self, element: "Type") -> None:
        self.element = element
        self.initial = element.initial
        self.prototype = element.prototype
        self.cells = [Cell(MISSING)]
        self.after = [0]
        self.before = [0]
        self.at = 0
        """The slot of the current cell."""
        self.position = -1
        """How many cells come before the current one. Only a list keeps it true."""
        self.size = 0
        self.removed = 0
        """How many deletions there have been."""
        self.free = 0
        """The first unused slot. The rest follow it through `after`."""


class List(Chain):
    __slots__ = ("saved",)
    noun = "list"

    def __init__(self, element: "Type") -> None:
        super().__init__(element)
        self.saved: list[Any] = []
        """For each saved position: the current cell, `at`, `position`, `size` and `removed`."""


class Map(Chain):
    __slots__ = ("keys", "slots")
    noun = "map"

    def __init__(self, element: "Type") -> None:
        super().__init__(element)
        self.slots: dict[str, int] = {}
        self.keys = [""]


def describe(value: Any) -> str:
    """Name the kind of `value`, for a message."""
    if isinstance(value, Struct):
        return f"a `{value.type.name}` record"
    if isinstance(value, Chain):
        return f"a {value.noun}"
    if isinstance(value, HostObject):
        return f"a `{value.type_name}` object"
    return _NOUNS.get(type(value), "nothing")


_NOUNS: dict[type, str] = {
    float: "a number", str: "a string", list: "an array", Array: "an array", dict: "a record",
    Handle: "a handle", bool: "a number",
}  # fmt: skip


def mismatch(wanted: str, value: Any, hint: str = "") -> Fault:
    if value is None and not hint:
        hint = "A function that ends without a value gives nothing"
    return Fault(f"Expected {wanted}, found {describe(value)}", hint)
