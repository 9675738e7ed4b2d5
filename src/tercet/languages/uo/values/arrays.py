"""Making arrays, and `x[i]` on an Array, a List or a Dictionary."""

import math
from collections.abc import Sequence
from typing import Any

from tercet.languages.uo.values import lists
from tercet.languages.uo.values.conversions import integer_of
from tercet.languages.uo.values.loops import STORED, unset_slot
from tercet.languages.uo.values.objects import GREATEST, Dictionary, List, describe
from tercet.library import fast_lists
from tercet.library.tables import admit
from tercet.library.text import CHUNK
from tercet.runtime import fast, scans
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, NEVER, NONE, OBJECT, STR, VALUE
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import Cell

_UNSET_CHUNK = 16 * CHUNK

# Dim and ReDim


def _length(task: Task, bound: Any) -> int:
    last = integer_of(task, bound)
    if not -1 <= last < GREATEST:
        raise Fault(
            f"The bound of an Array must be from -1 to {GREATEST - 1}, not {last}",
            "A bound is the last index, so -1 makes an empty Array.",
        )
    return last + 1


def _paid_lengths(task: Task, bounds: Sequence[Any]) -> list[int]:
    lengths = [_length(task, bound) for bound in bounds]
    rows, size = 1, 0
    for length in lengths:
        size += rows * (OBJECT_BYTES + length * ELEMENT_BYTES)
        # No machine has this much, and the number must not grow with every further bound.
        rows = min(rows * length, 1 << 60)
    task.allocate(size)
    return lengths


def _row(task: Task, length: int, kept: Any = None) -> list[Any]:
    """Make a row that starts with the elements of `kept`, if that is an Array."""
    if type(kept) is list:
        row = copied(task, kept, length)
    else:
        task.bulk(min(length, _UNSET_CHUNK))
        row = [None] * min(length, _UNSET_CHUNK)
    while (count := min(length - len(row), _UNSET_CHUNK)) > 0:
        task.bulk(count)
        row += [None] * count
    return row


def _build(task: Task, bounds: Sequence[Any], old: Any) -> list[Any]:
    first, *further = _paid_lengths(task, bounds)
    # Each row starts as a copy of the old one, so it holds the old rows that go below it.
    array = _row(task, first, old)
    level = [array]
    for depth, length in enumerate(further):
        if depth:
            level = [child for parent in level for child in parent]
        for parent in level:
            if old is None and length <= SMALL and len(parent) <= 4 * SMALL:
                task.charge(8 + len(parent) * (1 + (length >> 4)))
                parent[:] = [[None] * length for _ in parent]
                continue
            for position, kept in enumerate(parent):
                task.charge(8)
                parent[position] = _row(task, length, kept)
    return array


def copied(task: Task, items: list[Any], limit: int) -> list[Any]:
    """Copy the first `limit` elements, paying the steps but not the memory."""
    copy: list[Any] = []
    while (start := len(copy)) < (end := min(limit, len(items), start + 4 * CHUNK)):
        task.bulk(end - start)
        copy += items[start:end]
    return copy


@primitive("uo.new_array", returns=OBJECT)
def new_array(task: Task, *bounds: Any) -> list[Any]:
    if len(bounds) == 1 and type(bounds[0]) is int and -1 <= bounds[0] < SMALL:
        task.allocate_elements(bounds[0] + 1)
        return [None] * (bounds[0] + 1)
    return _build(task, bounds, None)


@new_array.case(INT)
def _(bound: Node) -> Node:
    # Pairs and triples stand in for records in many scripts.
    fast.require(bound.eq(1))
    return fast.new_list(None, None)


@new_array.case(INT)
def _(bound: Node) -> Node:
    fast.require(bound.eq(2))
    return fast.new_list(None, None, None)


new_array.case(INT)(lambda bound: fast_lists.filled(None, bound + 1))


@primitive("uo.preserve", returns=OBJECT)
def preserve(task: Task, old: Any, *bounds: Any) -> list[Any]:
    return _build(task, bounds, old)


@primitive("uo.reserve_slots", returns=INT | NONE)
def reserve_slots(task: Task, old: Any, bound: Any) -> int | None:
    """Pay for `resized`, and give the length. Give nothing where `preserve` must do the work."""
    length = _length(task, bound)
    if type(old) is not list or abs(change := length - len(old)) > CHUNK:
        return None
    task.allocate(max(change, 0) * ELEMENT_BYTES)
    task.bulk(abs(change))
    return length


@reserve_slots.case(list, INT)
def _(old: Node, bound: Node) -> Node:
    change = bound + 1 - fast.length(old)
    fast.require((bound >= -1) & (change >= -SMALL) & (change <= SMALL) & fast.within_allowance())
    fast.allocate(fast.select(change > 0, change, 0) * ELEMENT_BYTES)
    return bound + 1


@primitive("uo.resized", returns=OBJECT)
def resized(task: Task, cell: Cell, length: int) -> list[Any]:
    """Give the Array in `cell` a new length: in place, unless something else can still see it."""
    items = task.claim(cell)
    scans.resize(items, length, None)
    return items


@resized.case(Cell, INT)
def _(cell: Node, length: Node) -> Node:
    # It must not read the Array: the Python loop would still hold that when the case is abandoned.
    fast.require(length <= SMALL)
    fast.resize(items := fast.claim(cell), length)
    return items


# What a List or a Dictionary accepts


def position_in(owner: List, index: Any, *, extra: int = 0) -> int:
    if type(index) is float and index.is_integer():
        position = int(index)
    elif type(index) is int:
        position = index
    else:
        raise Fault(f"The index of a List must be a whole number, not {describe(index)}")
    count = lists.count(owner)
    if not 0 <= position < count + extra:
        raise Fault(
            f"A List of {count} has no position {describe(index).rpartition(' ')[2]}",
            "`Add` makes a List longer." if position == count else "Positions count from 0.",
        )
    return position


def checked_key(task: Task, key: Any) -> Any:
    if type(key) is str:
        task.bulk(len(key))
    elif type(key) is not int and not (type(key) is float and math.isfinite(key)):
        raise Fault(f"A key must be a String or a finite number, not {describe(key)}")
    return key


def storable(value: Any) -> Any:
    if value is None:
        raise Fault(
            "A List or a Dictionary cannot hold Unit (no value)",
            "Store `JsonNull()`, 0 or an empty String to stand for nothing.",
        )
    return value


def table_of(owner: Node, key: Node | None = None) -> Node:
    """Give the `dict` in a fast path, requiring that `key` is short enough to cost no steps."""
    if key is not None and key.kind == STR:
        fast.require(fast.length(key) <= SMALL)
    return fast.expect(fast.field(owner, "table"), dict)


def mark_changed(owner: Node) -> None:
    fast.set_field(owner, "stamp", None)


# Elements


def _slot(array: Any, index: Any) -> int:
    if type(array) is not list:
        raise Fault(
            f"Only an Array, a List or a Dictionary has elements, not {describe(array)}",
            "`Mid(text, i, 1)` gives one character." if type(array) is str else "",
        )
    if type(index) is not int:
        raise Fault(
            f"The index of an Array must be an Integer, not {describe(index)}",
            "`/` always gives a Decimal. Write `Int(a / b)`." if type(index) is float else "",
        )
    if not 0 <= index < len(array):
        span = f"whose indexes are 0 to {len(array) - 1}" if array else "which is empty"
        raise Fault(f"Index {index} is outside the Array, {span}")
    return index


@primitive("uo.get_item", returns=lambda container, index: STORED if container & OBJECT else NEVER)
def get_item(task: Task, container: Any, index: Any) -> Any:
    if type(container) is List:
        return container.items[container.head + position_in(container, index)]
    if type(container) is Dictionary:
        value = container.table.get(checked_key(task, index))
        if value is None:
            raise Fault(
                f"The Dictionary has no key that is {describe(index)}",
                "Test with `ContainsKey(key)`, or use `Get(key, fallback)`.",
            )
        return value
    slot = _slot(container, index)
    if container[slot] is None:
        raise unset_slot(slot)
    return container[slot]


@primitive("uo.set_item", returns=lambda container, *_: NONE if container & OBJECT else NEVER)
def set_item(task: Task, container: Any, index: Any, value: Held) -> None:
    if type(container) is List:
        container.items[container.head + position_in(container, index)] = storable(value)
        container.stamp = None
    elif type(container) is Dictionary:
        admit(task, container.table, checked_key(task, index))
        container.table[index] = storable(value)
        container.stamp = None
    else:
        container[_slot(container, index)] = value


def read_array(array: Node, index: Node) -> Node:
    return fast.expect(fast.item(array, index), STORED)


def read_list(owner: Node, index: Node) -> Node:
    return read_array(*lists.fast_slot(owner, index))


def read_dictionary(owner: Node, key: Node) -> Node:
    return fast.expect(fast.lookup(table_of(owner, key), key), STORED)


def write_list(owner: Node, index: Node, value: Node) -> None:
    fast.set_item(*lists.fast_slot(owner, index), value)
    mark_changed(owner)


def write_dictionary(owner: Node, key: Node, value: Node) -> None:
    fast.set_key(table_of(owner, key), key, value)
    mark_changed(owner)


get_element = get_item.variant()
"""`get_item` for a program that makes no List or Dictionary, with less for LLVM to compile."""
set_element = set_item.variant()

for _get, _set in ((get_element, set_element), (get_item, set_item)):
    _get.case(list, INT)(read_array)
    _set.case(list, INT, VALUE)(fast.set_item)
get_item.case(List, INT)(read_list)
set_item.case(List, INT, STORED)(write_list)
for _key in (STR, INT):
    get_item.case(Dictionary, _key)(read_dictionary)
    set_item.case(Dictionary, _key, STORED)(write_dictionary)
