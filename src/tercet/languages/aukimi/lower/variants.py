"""Primitives with fast paths for the types of one program."""

from collections.abc import Callable, Collection, Iterable
from functools import partial, wraps
from typing import Any, TypeVar, cast

from tercet.languages.aukimi.library import arrays
from tercet.languages.aukimi.values import access, chains, places, storing
from tercet.languages.aukimi.values.numbers import fast_text
from tercet.languages.aukimi.values.objects import Array, Handle, Map
from tercet.languages.aukimi.values.places import ElementLink, FieldLink
from tercet.languages.aukimi.values.types import (
    STRING,
    UNTYPED,
    ArrayType,
    ChainType,
    Field,
    RecordType,
    Type,
)
from tercet.library import fast_host, fast_lists
from tercet.library.fast_text import shortest
from tercet.runtime import fast
from tercet.runtime.fast import Node, Pattern
from tercet.runtime.kinds import ANY, FLOAT, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import Cell

M = TypeVar("M", bound=Callable[..., AnyPrimitive])

# Each guess is a case, which takes time to make, and to try where its patterns do not rule it out.
_MAX_GUESSES = 3
_MAX_OWNERS = 12
_MAX_GUESSED_PARTS = 12
_MAX_PARTS = 32


def _once(method: M) -> M:
    @wraps(method)
    def cached(self: "Variants", *args: Any) -> AnyPrimitive:
        key = (method, *args)
        if key not in self.made:
            self.made[key] = method(self, *args)
        return self.made[key]

    return cast(M, cached)


class Variants:
    """Where a method takes the type of an owner, that may be unknown, or only likely."""

    def __init__(
        self, records: Iterable[RecordType], declared: Iterable[Type], host_members: Collection[str]
    ) -> None:
        self._host_members = host_members
        self.made: dict[tuple[Any, ...], AnyPrimitive] = {}
        self.owners: dict[str, list[RecordType]] = {}
        """The record types that have a field of each name."""
        self._small = []
        field_types: dict[str, dict[Type, None]] = {}
        kinds = dict.fromkeys(declared)
        for record in records:
            if record.parts <= _MAX_GUESSED_PARTS:
                self._small.append(record)
            for key, field in record.fields.items():
                self.owners.setdefault(key, []).append(record)
                field_types.setdefault(key, {})[field.type] = kinds[field.type] = None
        self._field_types = {key: list(found) for key, found in field_types.items()}
        self._has_maps = any(isinstance(kind, ChainType) and kind.layout is Map for kind in kinds)
        found: dict[ArrayType, None] = {}
        for kind in kinds:
            while isinstance(kind, ArrayType):
                found[kind] = None
                kind = kind.element
        # A program that declares only typed arrays seldom has any others.
        self._arrays = list(found)[:_MAX_GUESSES]
        if UNTYPED.array not in self._arrays:
            self._arrays.append(UNTYPED.array)
        self.read, self.write = places.read.variant(), places.write.variant()
        self.read.case(Cell)(places.read_cell)
        self.write.case(Cell, VALUE)(places.write_cell)
        self._links: dict[object, None] = {}

    # Values

    @_once
    def fit(self, wanted: Type) -> AnyPrimitive:
        made = storing.fit.variant(storing.fit_kind(wanted))
        made.case(wanted.pattern, ANY)(lambda value, _: wanted.fitted(value))
        if wanted is STRING:
            made.case(FLOAT, ANY)(lambda value, _: fast_text(value))
            made.case(FLOAT, ANY)(lambda value, _: shortest(value))
        return made

    @_once
    def default(self, wanted: Type) -> AnyPrimitive:
        made = storing.default.variant(OBJECT)
        if isinstance(wanted, RecordType) and wanted.parts <= _MAX_PARTS:
            made.case(ANY)(lambda _: storing.fast_default(wanted))
        elif wanted is UNTYPED.array:
            made.case(ANY)(lambda _: fast.new_list())
        if wanted is not UNTYPED.array and wanted.prototype is not None:
            made.case(ANY)(lambda _: storing.copy_tree(fast.constant(wanted.prototype)))
        return made

    @_once
    def copy(self, likely: Type) -> AnyPrimitive:
        made = storing.copy.variant()
        records = [likely] if isinstance(likely, RecordType) else []
        if not records:
            made.case(storing.PLAIN)(storing.copy_plain)
        if likely.untyped or likely.pattern is Handle:
            made.case(Handle)(storing.copy_plain)
        for record in self._small[:_MAX_GUESSES] if likely.untyped else records:
            if record.parts <= _MAX_PARTS:
                made.case(record.layout)(partial(_copy_record, record))
        if not likely.scalar:
            made.case(OBJECT)(storing.copy_tree)
        return made

    # Elements

    def _likely_arrays(self, owner: Type) -> list[ArrayType]:
        return [owner] if isinstance(owner, ArrayType) else self._arrays

    def _array_layouts(self, owner: Type, sure: bool) -> Iterable[Pattern]:
        kinds = self._likely_arrays(owner) + ([] if sure else self._arrays)
        return dict.fromkeys(kind.pattern for kind in kinds)

    def _stores(self, owner: Type, sure: bool) -> list[ArrayType]:
        kinds = self._likely_arrays(owner)
        return kinds if sure or UNTYPED.array in kinds else [*kinds, UNTYPED.array]

    @_once
    def get_element(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = access.get_element.variant()
        for layout in self._array_layouts(owner, sure):
            made.case(layout, FLOAT)(_get_item)
        if self._has_maps and owner.untyped:
            made.case(Map, STR)(_get_entry)
        return made

    @_once
    def set_element(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = access.set_element.variant()
        for kind in self._stores(owner, sure):
            made.case(kind.pattern, FLOAT, kind.element.pattern)(partial(_set_item, kind))
        if self._has_maps and owner.untyped:
            made.case(Map, STR, VALUE)(_set_entry)
        return made

    @_once
    def append(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = arrays.append.variant()
        for kind in self._stores(owner, sure):
            made.case(kind.pattern, kind.element.pattern)(partial(_append, kind))
        return made

    @_once
    def insert(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = arrays.insert.variant()
        for kind in self._stores(owner, sure):
            made.case(kind.pattern, kind.element.pattern, FLOAT)(partial(_insert, kind))
        return made

    @_once
    def insert_sorted(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = arrays.insert_sorted.variant()
        for kind in self._stores(owner, sure):
            element = first = kind.element
            if isinstance(element, RecordType) and element.fields:
                first = next(iter(element.fields.values())).type
            for key in (FLOAT, STR):
                if first.pattern in (key, VALUE):
                    pattern = element.pattern if first is not element else key
                    made.case(kind.pattern, pattern)(partial(_insert_sorted, kind, key))
        return made

    # Fields

    def field_types(self, key: str) -> list[Type]:
        return self._field_types.get(key, [])

    def _fields(self, owner: Type, key: str) -> list[tuple[RecordType, Field]]:
        records = [owner] if isinstance(owner, RecordType) else self.owners.get(key, [])
        return [(record, record.fields[key]) for record in records[:_MAX_OWNERS]]

    @_once
    def get_field(self, owner: Type, sure: bool, key: str) -> AnyPrimitive:
        made = access.get_field.variant()
        if key == "length" and not isinstance(owner, RecordType):
            for layout in self._array_layouts(owner, sure):
                made.case(layout, STR)(access.fast_last_index)
        if not isinstance(owner, ArrayType):
            for record, field in self._fields(owner, key):
                made.case(record.layout, STR)(partial(_get_slot, field))
        if key in self._host_members:
            fast_host.add_reading(made, None)
        return made

    @_once
    def set_field(self, owner: Type, key: str) -> AnyPrimitive:
        made = access.set_field.variant()
        if key == "length" and not isinstance(owner, RecordType):
            for layout in (Array, list):
                made.case(layout, STR, FLOAT)(access.fast_shorten)
            for kind in self._likely_arrays(owner):
                if kind.element.pattern in (FLOAT, STR, VALUE):
                    made.case(kind.pattern, STR, FLOAT)(partial(access.fast_lengthen, kind))
        if not isinstance(owner, ArrayType):
            for record, field in self._fields(owner, key):
                made.case(record.layout, STR, field.type.pattern)(partial(_set_slot, field))
        if key in self._host_members:
            fast_host.add_writing(made, None)
        return made

    # Places

    @_once
    def element_place(self, owner: Type, sure: bool) -> AnyPrimitive:
        made = places.element_place.variant()
        for layout in self._array_layouts(owner, sure):
            made.case(layout, OBJECT, FLOAT)(places.fast_element_place)
        return made

    @_once
    def field_place(self, owner: Type, key: str) -> AnyPrimitive:
        made = places.field_place.variant()
        if not isinstance(owner, ArrayType):
            for record, _ in self._fields(owner, key):
                made.case(record.layout, OBJECT, STR)(places.fast_field_place)
        return made

    def passes_element(self, owner: Type) -> None:
        """Make `read` and `write` quick for elements, which the program passes by `REF`."""
        for kind in self._likely_arrays(owner):
            if self._admit(kind):
                self.read.case(ElementLink)(partial(_read_element, kind))
                self.write.case(ElementLink, kind.element.pattern)(partial(_write_element, kind))

    def passes_field(self, owner: Type, key: str) -> None:
        for record, field in [] if isinstance(owner, ArrayType) else self._fields(owner, key):
            if self._admit((record, key)):
                self.read.case(FieldLink)(partial(_read_field, record, key))
                self.write.case(FieldLink, field.type.pattern)(partial(_write_field, record, key))

    def _admit(self, link: object) -> bool:
        if link in self._links or len(self._links) >= _MAX_OWNERS:
            return False
        self._links[link] = None
        return True


def _copy_record(kind: RecordType, record: Node) -> Node:
    return storing.fast_copy(record, kind)()


def _get_item(array: Node, position: Node) -> Node:
    return fast.item(array, fast.truncate(position))


def _set_item(kind: ArrayType, array: Node, position: Node, value: Node) -> None:
    fast.set_item(kind.fitted(array), fast.truncate(position), kind.element.fitted(value))


def _append(kind: ArrayType, array: Node, value: Node) -> None:
    fast.append(kind.fitted(array), kind.element.fitted(value))


def _insert(kind: ArrayType, array: Node, value: Node, position: Node) -> None:
    fast_lists.insert(kind.fitted(array), fast.truncate(position), kind.element.fitted(value))


def _insert_sorted(kind: ArrayType, key_kind: Kind, array: Node, value: Node) -> None:
    value = kind.element.fitted(value)
    key = fast.expect(fast.field(value, "f0"), key_kind) if value.cls else value
    fast_lists.insert(kind.fitted(array), fast_lists.sorted_place(array, key), value)


def _get_entry(table: Node, key: Node) -> Node:
    slot, cell = chains.fast_entry(table, key)
    value = fast.field(cell, "value")
    fast.set_field(table, "at", slot)
    return value


def _set_entry(table: Node, key: Node, value: Node) -> None:
    fast.require(fast.same(fast.field(table, "element"), fast.constant(UNTYPED)))
    slot, cell = chains.fast_entry(table, key)
    fast.set_field(table, "at", slot)
    fast.set_field(cell, "value", value)


def _get_slot(field: Field, record: Node, name: Node) -> Node:
    return fast.field(record, field.slot)


def _set_slot(field: Field, record: Node, name: Node, value: Node) -> None:
    fast.set_field(record, field.slot, field.type.fitted(value))


def _linked_array(kind: ArrayType, link: Node) -> tuple[Node, Node]:
    return fast.expect(fast.field(link, "owner"), kind.pattern), chains.fast_int(link, "key")


def _read_element(kind: ArrayType, link: Node) -> Node:
    return fast.item(*_linked_array(kind, link))


def _write_element(kind: ArrayType, link: Node, value: Node) -> None:
    array, index = _linked_array(kind, link)
    fast.set_item(kind.fitted(array), index, kind.element.fitted(value))


def _linked_record(kind: RecordType, key: str, link: Node) -> Node:
    record = fast.expect(fast.field(link, "owner"), kind.layout)
    fast.require(fast.expect(fast.field(link, "key"), STR).eq(key))
    return record


def _read_field(kind: RecordType, key: str, link: Node) -> Node:
    return fast.field(_linked_record(kind, key, link), kind.fields[key].slot)


def _write_field(kind: RecordType, key: str, link: Node, value: Node) -> None:
    field = kind.fields[key]
    fast.set_field(_linked_record(kind, key, link), field.slot, field.type.fitted(value))
