"""The methods of arrays."""

from functools import partial
from math import isnan
from typing import Any

from tercet.languages.aukimi.library.command import METHODS, command
from tercet.languages.aukimi.values.access import checked_array, get_element, get_field, index_in
from tercet.languages.aukimi.values.objects import Array, Struct, describe
from tercet.languages.aukimi.values.operators import ORDERINGS
from tercet.languages.aukimi.values.storing import batches, copy, fit
from tercet.languages.aukimi.values.types import BATCH, element_type
from tercet.library import fast_lists
from tercet.library.sorting import FIRST_FIELD, in_order, sort_if_short
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import FLOAT, NONE, STR
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import ELEMENT_BYTES, Task

_KEY_CLASSES = frozenset((float, str))


@command("array.insert(value AS any)")
def append(task: Task, array: Any, value: Held) -> None:
    """Add `value` after the last element."""
    task.allocate(ELEMENT_BYTES)
    checked_array(array).append(fit(task, value, element_type(array)))


@command("array.insert(value AS any, index)")
def insert(task: Task, array: Any, value: Held, position: Any) -> None:
    """Put `value` at `index`, and move the elements from there on up by one."""
    task.allocate_elements(1)
    task.bulk(len(checked_array(array)) - index_in(array, position, beyond=1))
    value = fit(task, value, element_type(array))
    array.insert(index_in(array, position, beyond=1), value)


@command("array.remove()")
def remove_last(array: Any) -> None:
    """Drop the last element, if there is one."""
    del checked_array(array)[-1:]


@command("array.remove(index)")
def remove(task: Task, array: Any, position: Any) -> None:
    """Drop the element at `index`, and move those after it down by one."""
    task.bulk(len(checked_array(array)) - index_in(array, position))
    del array[index_in(array, position)]


@command("array.swap(index, other)")
def swap(array: Any, position: Any, other: Any) -> None:
    """Exchange two elements."""
    first, second = index_in(checked_array(array), position), index_in(array, other)
    array[first], array[second] = array[second], array[first]


def _fast_remove_last(array: Node) -> None:
    fast.pop(array)


def _fast_swap(array: Node, position: Node, other: Node) -> None:
    first, second = fast.truncate(position), fast.truncate(other)
    left, right = fast.item(array, first), fast.item(array, second)
    store_first, store_second = fast.slot_of(array, first), fast.slot_of(array, second)
    store_first(right)
    store_second(left)


for _layout in (Array, list):
    remove_last.case(_layout)(_fast_remove_last)
    remove.case(_layout, FLOAT)(lambda array, at: fast_lists.remove(array, fast.truncate(at)))
    swap.case(_layout, FLOAT, FLOAT)(_fast_swap)


@command("array.reverse()")
def reverse(task: Task, array: Any) -> None:
    """Put the elements in the opposite order."""
    task.bulk(len(checked_array(array)))
    array.reverse()


def _key(value: Any) -> Any:
    """Return what `value` is ordered and found by: for a record, its first field."""
    key = getattr(value, "f0", None) if isinstance(value, Struct) else value
    return float(key) if type(key) is bool else key


def _keys(part: list[Any]) -> list[Any]:
    classes = {*map(type, part)}
    if classes <= _KEY_CLASSES:
        return part
    keys = [*map(FIRST_FIELD if _are_records(classes) else _key, part)]
    return [*map(_key, keys)] if bool in map(type, keys) else keys


def _are_records(classes: set[type]) -> bool:
    """Whether there is one class, and it has a first field."""
    return len(classes) == 1 and all(issubclass(cls, Struct) and cls.slots for cls in classes)


@command("array.sort()")
def sort(task: Task, array: Any) -> None:
    """Put numbers or strings in ascending order, and records in that of their first field.

    Equal elements keep their order, and NaN comes last.
    """
    records = len(checked_array(array)) <= SMALL and _are_records({*map(type, array)})
    if sort_if_short(task, array, FIRST_FIELD if records else None):
        return
    task.allocate_elements(len(array))
    items, unordered = array[:], []
    kind, longest = _survey_keys(task, items)
    if kind is float and any(any(map(isnan, _keys(part))) for part in batches(task, items, 1)):
        unordered = [item for part in batches(task, items, 1) for item in part if isnan(_key(item))]
        items = [item for part in batches(task, items, 1) for item in part if not isnan(_key(item))]
    try:
        items = in_order(task, items, longest, None if element_type(array).scalar else _key)
    except TypeError:  # The host can call into the script while this task is paused.
        raise Fault("The array was changed while it was being sorted") from None
    array[:] = items + unordered


def _survey_keys(task: Task, array: list[Any]) -> tuple[type, int]:
    """Return the one class of all the keys, and the length of the longest."""
    first = _key(array[0]) if array else 0.0
    longest = 1
    for part in batches(task, array, 1):
        keys = _keys(part)
        if type(first) not in (float, str) or {*map(type, keys)} != {type(first)}:
            odd = next((key for key in keys if type(key) is not type(first)), first)
            hint = "All the elements, or their first fields, must be numbers, or all strings"
            raise Fault(f"Cannot sort {describe(first)} with {describe(odd)}", hint)
        if type(first) is str:
            longest = max(longest, *map(len, keys))
    return type(first), longest


@command("array.insertSorted(value AS any)", steps=16)
def insert_sorted(task: Task, array: Any, value: Held) -> None:
    """Add `value` to a sorted array, after every element that is not greater."""
    task.allocate_elements(1)
    value = fit(task, value, element_type(checked_array(array)))
    low, high, key = 0, len(array), _key(value)
    while low < high:
        middle = (low + high) // 2
        other = _key(array[middle])
        if key < other if type(key) is type(other) is float else ORDERINGS["<"](task, key, other):
            high = middle
        else:
            low = middle + 1
        if high > len(array):  # The host has shortened it during a pause.
            high = len(array)
    task.bulk(len(array) - low)
    array.insert(low, value)


@command("array.find(value) AS integer", "indexOf")
def find(task: Task, array: Any, value: Any) -> float:
    """Give the first index that holds `value`, or -1. Records match by their first field."""
    wanted = _key(value)
    if type(wanted) not in (float, str) and not isinstance(wanted, HostObject):
        raise Fault(f"Cannot search for {describe(wanted)}", "Search for a number or a string")
    price = 1 + (len(wanted) >> 4 if type(wanted) is str else 0)
    size = max((BATCH >> 6) // price, 1)
    for start in range(0, len(checked_array(array)) if wanted == wanted else 0, size):
        keys = _keys(array[start : start + size])
        if len(array) > SMALL or price > 1 + (SMALL >> 4):
            task.charge(1 + len(keys) * price // 4)
        if wanted in keys:
            return float(start + keys.index(wanted))
    return -1.0


def _fast_find(array: Node, key: Node) -> Node:
    return fast.to_float(fast_lists.index_of(array, key, keyed=True))


def _fast_reverse(array: Node) -> None:
    fast.require(fast.length(array) <= SMALL)
    fast.builtin(list.reverse, array, returns=NONE)


for _layout in (Array, list):
    sort.case(_layout)(fast_lists.sort)
    sort.case(_layout)(partial(fast_lists.sort, keyed=True))
    reverse.case(_layout)(_fast_reverse)
    for _kind in (FLOAT, STR):
        find.case(_layout, _kind)(_fast_find)


@primitive("aukimi.method")
def call_method(task: Task, owner: Any, name: str, *args: Held) -> Any:
    """Do `owner.name(args)`, where only the owner can tell what that means."""
    if isinstance(owner, HostObject):
        return owner.call(task, name, args)
    if isinstance(owner, list):
        for version in METHODS.get(name.lower(), ()):
            if version.accepts(len(args)):
                method = version.primitive
                given = [copy(task, arg) for arg in args]
                return method(task, owner, *given) if method.takes_task else method(owner, *given)
    if not isinstance(owner, Struct | dict) or not args:
        raise Fault(f"There is no method `{name}` in {describe(owner)}")
    value = get_field(task, owner, name)
    for position in args:
        value = get_element(task, value, position)
    return value
