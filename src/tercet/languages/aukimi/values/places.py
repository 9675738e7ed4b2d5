"""Places: what a `REF` parameter receives, and what a handle points at.

The place of a variable, a list's element or a map's entry is its `Cell`. Other places are links.
"""

from typing import Any

from tercet.languages.aukimi.values import access
from tercet.languages.aukimi.values.chains import current, entry
from tercet.languages.aukimi.values.objects import Handle, Map, Struct
from tercet.languages.aukimi.values.storing import fit
from tercet.languages.aukimi.values.types import STRING, Type
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import ANY, NONE, OBJECT, VALUE
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Cell, Value

# As many links as this cost no steps, so that a fast path need not count them.
_FREE_LINKS = 4


class Link(Value):
    """A place that is reached through `owner`.

    For a `REF` argument that is the array or record itself. For a handle it is the place that holds
    the array or record, so the handle follows when that is assigned.
    """

    __slots__ = ("key", "owner")

    def __init__(self, owner: Any, key: Any) -> None:
        self.owner = owner
        self.key = key


class ElementLink(Link):
    """`key` is an `int`."""

    __slots__ = ()


class FieldLink(Link):
    """`key` is the field's name."""

    __slots__ = ()


class TypedLink(Link):
    """The same place as `owner`, whose stores are converted to the type `key`."""

    __slots__ = ()


def _gone() -> Fault:
    return Fault("This REF parameter's element no longer exists", "It was removed during the call")


def peek(task: Task, place: Any) -> Any:
    """Return what `place` holds, or `MISSING` if it no longer exists."""
    links = []
    while isinstance(place, Link):
        links.append(place)
        place = place.owner
    if len(links) > _FREE_LINKS:
        task.charge(2 * len(links))
    value = place.value if type(place) is Cell else place
    for link in reversed(links):
        if type(link) is ElementLink:
            there = isinstance(value, list) and link.key < len(value)
            value = value[link.key] if there else MISSING
        elif type(link) is FieldLink:
            if isinstance(value, Struct):
                field = value.type.fields.get(link.key.lower())
                value = getattr(value, field.slot) if field else MISSING
            else:
                try:
                    value = access.get_field(task, value, link.key)
                except Fault:
                    return MISSING
    return value


@primitive("aukimi.read")
def read(task: Task, place: Any) -> Any:
    value = peek(task, place)
    if value is MISSING:
        raise _gone()
    return value


@read.case(Cell)
def read_cell(cell: Node) -> Node:
    return fast.expect(fast.field(cell, "value"), VALUE)


@primitive("aukimi.write", returns=NONE)
def write(task: Task, place: Any, value: Held) -> None:
    read(task, place)
    while type(place) is TypedLink:
        value = fit(task, value, place.key)
        place = place.owner
    if type(place) is ElementLink:
        access.set_element(task, peek(task, place.owner), float(place.key), value)
    elif type(place) is FieldLink:
        access.set_field(task, peek(task, place.owner), place.key, value)
    elif place.value is not MISSING:
        place.value = value


@write.case(Cell, VALUE)
def write_cell(cell: Node, value: Node) -> None:
    read_cell(cell)
    fast.set_field(cell, "value", value)


@primitive("aukimi.typed_place", returns=OBJECT)
def typed_place(task: Task, place: Any, kind: Type) -> TypedLink:
    task.allocate(OBJECT_BYTES)
    return TypedLink(place, kind)


typed_place.case(OBJECT, ANY)(lambda place, kind: fast.new(TypedLink, owner=place, key=kind))


@primitive("aukimi.current_place", returns=OBJECT)
def current_place(task: Task, chain: Any) -> TypedLink:
    return typed_place(task, current(chain), chain.element)


@primitive("aukimi.element_place", returns=OBJECT)
def element_place(task: Task, owner: Any, anchor: Any, position: Any) -> Link:
    """`anchor` is `owner` again, or the place that holds it."""
    task.allocate(OBJECT_BYTES)
    if type(owner) is Map:
        return TypedLink(entry(task, owner, fit(task, position, STRING)), owner.element)
    if type(owner) is dict:
        return field_place(task, owner, anchor, fit(task, position, STRING))
    return ElementLink(anchor, access.index_in(access.checked_array(owner), position))


def fast_element_place(owner: Node, anchor: Node, position: Node) -> Node:
    index = fast.truncate(position)
    fast.require((index >= 0) & (index < fast.length(owner)))
    return fast.new(ElementLink, owner=anchor, key=index)


@primitive("aukimi.field_place", returns=OBJECT)
def field_place(task: Task, owner: Any, anchor: Any, name: str) -> Link:
    access.get_field(task, owner, name)
    task.allocate(OBJECT_BYTES)
    return FieldLink(anchor, name)


def fast_field_place(owner: Node, anchor: Node, name: Node) -> Node:
    return fast.new(FieldLink, owner=anchor, key=name)


@primitive("aukimi.handle", returns=OBJECT)
def new_handle(task: Task, place: Any, kind: Type) -> Handle:
    task.allocate(OBJECT_BYTES)
    return Handle(place, kind)


new_handle.case(OBJECT, ANY)(lambda place, kind: fast.new(Handle, place=place, type=kind))


def same_place(task: Task, left: Handle, right: Handle) -> bool:
    first, second = (_bare(task, handle.place) for handle in (left, right))
    if not isinstance(first, Link) or type(first) is not type(second):
        return first is second
    return bool(
        str(first.key).lower() == str(second.key).lower()
        and peek(task, first.owner) is peek(task, second.owner)
    )


def _bare(task: Task, place: Any) -> Any:
    while type(place) is TypedLink:
        task.charge(1)
        place = place.owner
    return place
