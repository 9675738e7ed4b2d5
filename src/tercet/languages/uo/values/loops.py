"""The steps of `For` and `For Each`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from tercet.languages.uo.values import lists
from tercet.languages.uo.values.objects import (
    GREATEST,
    LEAST,
    Dictionary,
    Entry,
    List,
    describe,
)
from tercet.languages.uo.values.operators import NUMBERS
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node, to_float
from tercet.runtime.kinds import BOOL, FLOAT, INT, NEVER, NONE, NUMBER, OBJECT, VALUE, Kind
from tercet.runtime.primitive import primitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import Cell, Value

STORED: Kind = VALUE & ~NONE
"""What an element can be when it is read."""


@primitive("uo.for_number", returns=lambda value: value & NUMBER)
def for_number(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise Fault(f"`For` counts with numbers, not with {describe(value)}")
    return value


for_number.case(NUMBER)(lambda value: value)


@primitive("uo.for_step", returns=lambda value: value & NUMBER)
def for_step(value: Any) -> Any:
    if for_number(value) == 0:
        raise Fault("The `Step` of a `For` cannot be 0", "Use `While` for a loop with no counter.")
    return value


@for_step.case(INT)
def _(value: Node) -> Node:
    fast.require(value.ne(0))
    return value


def _sum_kind(counter: Kind, step: Kind) -> Kind:
    return counter & step & INT | ((counter | step) & FLOAT if counter & NUMBER else NEVER)


@primitive("uo.for_advance", returns=_sum_kind)
def for_advance(counter: Any, step: Any) -> Any:
    """Add without wrapping. A sum that is no Integer fails the test, so it is never stored."""
    return for_number(counter) + for_number(step)


for_advance.case(INT, INT)(lambda counter, step: counter + step)
for_advance.case(NUMBER, NUMBER)(lambda counter, step: to_float(counter) + to_float(step))


@primitive("uo.for_up", returns=BOOL)
def for_up(counter: Any, limit: Any) -> bool:
    within = for_number(counter) <= for_number(limit)
    return bool(within and (type(counter) is float or counter <= GREATEST))


for_up.case(INT, INT)(lambda counter, limit: counter <= limit)
for_up.case(INT, FLOAT)(lambda counter, limit: (to_float(counter) <= limit) & (counter <= GREATEST))
for_up.case(FLOAT, NUMBER)(lambda counter, limit: counter <= to_float(limit))


@primitive("uo.for_down", returns=BOOL)
def for_down(counter: Any, limit: Any) -> bool:
    within = for_number(counter) >= for_number(limit)
    return bool(within and (type(counter) is float or counter >= LEAST))


for_down.case(INT, INT)(lambda counter, limit: counter >= limit)
for_down.case(INT, FLOAT)(lambda counter, limit: (to_float(counter) >= limit) & (counter >= LEAST))
for_down.case(FLOAT, NUMBER)(lambda counter, limit: counter >= to_float(limit))


@primitive("uo.for_within", returns=BOOL)
def for_within(counter: Any, limit: Any, step: Any) -> bool:
    return for_down(counter, limit) if for_number(step) < 0 else for_up(counter, limit)


@for_within.case(INT, INT, INT)
def _(counter: Node, limit: Node, step: Node) -> Node:
    return fast.select(step < 0, counter >= limit, counter <= limit)


@for_within.case(NUMBER, NUMBER, NUMBER)
def _(counter: Node, limit: Node, step: Node) -> Node:
    at, end = to_float(counter), to_float(limit)
    fast.require(fast.absolute(at) <= float(GREATEST))
    return fast.select(to_float(step) < 0.0, at >= end, at <= end)


# An Array is its own cursor. The position is a variable of the loop.


class _ListWalk(Value):
    __slots__ = ("owner", "stamp")

    def __init__(self, owner: List) -> None:
        self.owner = owner
        self.stamp = owner.stamp


class _DictionaryWalk(Value):
    __slots__ = ("keys", "owner", "stamp", "values")

    def __init__(self, owner: Dictionary) -> None:
        self.owner = owner
        self.stamp = owner.stamp
        self.keys: Iterator[Any] = iter(owner.table)
        self.values: Iterator[Any] = iter(owner.table.values())


@primitive("uo.each_start", returns=lambda collection: collection & OBJECT)
def each_start(task: Task, collection: Any) -> Any:
    if type(collection) is list:
        return collection
    if not isinstance(collection, List | Dictionary):
        raise Fault(
            f"`For Each` needs an Array, a List or a Dictionary, not {describe(collection)}",
            "To go through text, count with `For` and take `Mid(text, i, 1)`."
            if type(collection) is str
            else "",
        )
    task.allocate(4 * OBJECT_BYTES)
    if collection.stamp is None:
        collection.stamp = Cell(None)
    return _ListWalk(collection) if isinstance(collection, List) else _DictionaryWalk(collection)


each_start.case(list)(lambda array: array)


@each_start.case(List)
def _(owner: Node) -> Node:
    return fast.new(_ListWalk, owner=owner, stamp=fast.expect(fast.field(owner, "stamp"), OBJECT))


@each_start.case(List)
def _(owner: Node) -> Node:
    fast.require(fast.same(fast.field(owner, "stamp"), None))
    walk = fast.new(_ListWalk, owner=owner, stamp=(stamp := fast.new(Cell, value=None)))
    fast.set_field(owner, "stamp", stamp)
    return walk


def _fast_dictionary_walk(owner: Node, *, stamped: bool) -> Node:
    table = fast.expect(fast.field(owner, "table"), dict)
    stamp = fast.expect(fast.field(owner, "stamp"), OBJECT if stamped else NONE)
    if not stamped:
        fast.set_field(owner, "stamp", stamp := fast.new(Cell, value=None))
    view = fast.builtin(dict.values, table, returns=OBJECT)
    keys, values = (fast.builtin(iter, each, returns=OBJECT) for each in (table, view))
    return fast.new(_DictionaryWalk, owner=owner, stamp=stamp, keys=keys, values=values)


for _stamped in (True, False):
    each_start.case(Dictionary)(partial(_fast_dictionary_walk, stamped=_stamped))


def _walked(cursor: Any) -> Any:
    """Return the `list` or `dict` under a cursor."""
    if type(cursor) is list:
        return cursor
    if not isinstance(cursor, _ListWalk | _DictionaryWalk):
        raise Fault("This `Next` was reached without its `For Each`")
    owner = cursor.owner
    if owner.stamp is not cursor.stamp:
        snapshot = "ToArray" if type(owner) is List else "Keys"
        raise Fault(
            f"The {owner.type_name} was changed while `For Each` was going through it",
            f"Go through a copy: `For Each x In items.{snapshot}()`.",
        )
    return owner.items if isinstance(owner, List) else owner.table


def _unchanged(cursor: Node, cls: type) -> Node:
    owner = fast.expect(fast.field(cursor, "owner"), cls)
    stamp = fast.expect(fast.field(cursor, "stamp"), OBJECT)
    fast.require(fast.same(stamp, fast.field(owner, "stamp")))
    return owner


def _fast_entries(cursor: Node) -> Node:
    return fast.length(fast.expect(fast.field(_unchanged(cursor, Dictionary), "table"), dict))


@primitive("uo.each_more", returns=BOOL)
def each_more(cursor: Any, position: int) -> bool:
    size = len(_walked(cursor))
    return position < (lists.count(cursor.owner) if type(cursor) is _ListWalk else size)


each_more.case(list, INT)(lambda array, position: position < fast.length(array))


@each_more.case(_ListWalk, INT)
def _(cursor: Node, position: Node) -> Node:
    return position < lists.fast_count(_unchanged(cursor, List))


@each_more.case(_DictionaryWalk, INT)
def _(cursor: Node, position: Node) -> Node:
    return position < _fast_entries(cursor)


@primitive("uo.each_item", returns=STORED)
def each_item(task: Task, cursor: Any, position: int) -> Any:
    """Give the element that `each_more` has just found. Ask only once for each position."""
    items = _walked(cursor)
    if type(cursor) is _DictionaryWalk:
        task.allocate(OBJECT_BYTES)
        return Entry(next(cursor.keys), next(cursor.values))
    if type(cursor) is _ListWalk:
        position += cursor.owner.head
    if items[position] is None:
        raise unset_slot(position)
    return items[position]


each_item.case(list, INT)(lambda array, position: fast.expect(fast.item(array, position), STORED))


@each_item.case(_ListWalk, INT)
def _(cursor: Node, position: Node) -> Node:
    return fast.expect(fast.item(*lists.fast_slot(_unchanged(cursor, List), position)), STORED)


@each_item.case(_DictionaryWalk, INT)
def _(cursor: Node, position: Node) -> Node:
    fast.require(position < _fast_entries(cursor))
    keys, values = fast.field(cursor, "keys"), fast.field(cursor, "values")
    key, value = (fast.builtin(next, source, returns=STORED) for source in (keys, values))
    return fast.new(Entry, key=key, value=value)


def unset_slot(index: int) -> Fault:
    return Fault(
        f"Element {index} of the Array has no value yet",
        "`Dim` leaves the elements unset, even with `As`. Store to each before reading it.",
    )
