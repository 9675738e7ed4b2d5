"""Arrays, List and Dictionary."""

from typing import Any

from tercet.languages.uo.library.table import builtin
from tercet.languages.uo.values import arrays, lists
from tercet.languages.uo.values.arrays import (
    checked_key,
    mark_changed,
    position_in,
    storable,
    table_of,
)
from tercet.languages.uo.values.lists import items_of, storage_of
from tercet.languages.uo.values.loops import STORED, unset_slot
from tercet.languages.uo.values.objects import Dictionary, Entry, List, describe
from tercet.languages.uo.values.operators import equal_values
from tercet.library import fast_lists, fast_text
from tercet.library.text import find
from tercet.runtime import fast, scans
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, NONE, OBJECT, STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task

_WINDOW = 4096
_KEYS = (STR, INT)


def _search(task: Task, items: list[Any], wanted: Any, head: int = 0) -> int:
    """Return how far after `head` the first element is that equals `wanted` by `=`, or else -1."""
    if wanted is None or (type(wanted) is float and wanted != wanted):
        return -1
    if type(wanted) in (int, float) or (type(wanted) is str and len(wanted) <= SMALL):
        # For these, Python's equality is the script's.
        if len(items) <= SMALL:
            return items.index(wanted) - head if wanted in items else -1
        for start in range(head, len(items), _WINDOW):
            try:
                found = items.index(wanted, start, start + _WINDOW)
            except ValueError:
                task.charge(min(len(items) - start, _WINDOW) >> 1)
            else:
                task.pay((found - start) >> 1)
                return found - head
        return -1
    for position in range(head, len(items)):
        task.charge(2)
        if position < len(items) and equal_values(task, items[position], wanted):
            return position - head
    return -1


def _snapshot(task: Task, items: list[Any]) -> list[Any]:
    task.allocate(OBJECT_BYTES + len(items) * ELEMENT_BYTES)
    return arrays.copied(task, items, len(items))


# Arrays


@builtin("GetArrayLength(arg) As Integer", "UO.GetArrayLength(arg) As Integer", returns=INT)
def array_length(value: Any) -> int:
    """How many elements an Array has. Anything else, a List too, gives 0."""
    return len(value) if type(value) is list else 0


array_length.case(list)(fast.length)


@builtin("ArrayContains(array, pattern) As Boolean", returns=INT)
def array_contains(task: Task, array: Any, pattern: Any) -> int:
    """1 if an element of the Array is equal to `pattern`. Anything but an Array gives 0."""
    return int(type(array) is list and _search(task, array, pattern) >= 0)


@builtin("Contains(collection, flag) As Boolean", returns=INT)
def contains(task: Task, whole: Any, part: Any) -> int:
    """1 if an Integer has all the bits of another, a text holds another, or an Array a value."""
    if type(whole) is int and type(part) is int:
        return int(whole & part == part)
    if type(whole) is str and type(part) is str:
        return int(find(task, whole, part, 0) >= 0)
    return int(type(whole) is list and _search(task, whole, part) >= 0)


contains.case(INT, INT)(lambda whole, part: fast.select((whole & part).eq(part), 1, 0))
contains.case(STR, STR)(lambda text, part: fast.select(fast_text.find(text, part, 0) < 0, 0, 1))


def _holds(items: Node, value: Node) -> Node:
    return fast.select(fast_lists.index_of(items, value) < 0, 0, 1)


for _kind in _KEYS:
    array_contains.case(list, _kind)(_holds)
    contains.case(list, _kind)(_holds)

# List


@builtin("List() As Object", returns=OBJECT, collections=True)
def new_list(task: Task) -> List:
    """A new List, which grows as values are added."""
    task.allocate(2 * OBJECT_BYTES)
    return List([])


new_list.case()(lambda: lists.fast_new(fast.new_list()))


@builtin("List(source) As Object", returns=OBJECT)
def copy_list(task: Task, source: Any) -> List:
    """Given an Array or a List, it starts with the same elements."""
    if type(source) is List:
        source = lists.elements(source)
    if type(source) is not list:
        raise Fault(f"`List` copies an Array or a List, not {describe(source)}")
    items = _snapshot(task, source)
    for start in range(0, len(items), _WINDOW):
        task.bulk(len(window := items[start : start + _WINDOW]))
        if None in window:
            raise unset_slot(start + window.index(None))
    return List(items)


@copy_list.case(list)
def _(array: Node) -> Node:
    fast.require(fast.length(array) <= SMALL)
    fast.require(fast.scan(scans.list_holds, array, fast.constant(type(None))).eq(0))
    return lists.fast_new(fast_lists.copied(array))


copy_list.case(List)(lambda old: lists.fast_new(fast_lists.copied(items_of(old))))


@builtin("Add(value)", of=List, returns=NONE)
def list_add(task: Task, owner: List, value: Held) -> None:
    """Put a value at the end."""
    task.allocate(ELEMENT_BYTES)
    owner.items.append(storable(value))
    owner.stamp = None


@list_add.case(List, STORED)
def _(owner: Node, value: Node) -> None:
    fast.append(storage_of(owner), value)
    mark_changed(owner)


@builtin("Insert(index, value)", of=List, returns=NONE)
def list_insert(task: Task, owner: List, index: Any, value: Held) -> None:
    """Put a value before the one at `index`. An index of `Count()` puts it at the end."""
    lists.insert(task, owner, position_in(owner, index, extra=1), storable(value))


@list_insert.case(List, INT, STORED)
def _(owner: Node, index: Node, value: Node) -> None:
    fast_lists.insert(items_of(owner), index, value)
    mark_changed(owner)


@builtin("Item(index)", of=List, returns=STORED)
def list_item(owner: List, index: Any) -> Any:
    """The value at a position that counts from 0. `x[index]` is the same."""
    return owner.items[owner.head + position_in(owner, index)]


list_item.case(List, INT)(arrays.read_list)


@builtin("Set(index, value)", of=List, returns=NONE)
def list_set(task: Task, owner: List, index: Any, value: Held) -> None:
    """Replace the value at a position that exists. `x[index] = value` is the same."""
    arrays.set_item(task, owner, index, value)


list_set.case(List, INT, STORED)(arrays.write_list)


@builtin("Count() As Integer", of=List, returns=INT)
def list_count(owner: List) -> int:
    """How many values it holds."""
    return lists.count(owner)


list_count.case(List)(lists.fast_count)


@builtin("Contains(value) As Boolean", of=List, returns=INT)
def list_contains(task: Task, owner: List, value: Any) -> int:
    """1 if it holds an equal value."""
    return int(_search(task, owner.items, value, owner.head) >= 0)


@builtin("IndexOf(value) As Integer", of=List, returns=INT)
def list_index_of(task: Task, owner: List, value: Any) -> int:
    """The position of the first equal value, or -1."""
    return _search(task, owner.items, value, owner.head)


@builtin("Remove(value) As Boolean", of=List, returns=INT)
def list_remove(task: Task, owner: List, value: Any) -> int:
    """Take out the first equal value. Gives 1 if there was one."""
    position = _search(task, owner.items, value, owner.head)
    if position >= 0:
        lists.remove(task, owner, position)
    return int(position >= 0)


def _remove_present(owner: Node, value: Node) -> int:
    items = items_of(owner)
    fast_lists.remove(items, fast_lists.index_of(items, value))
    mark_changed(owner)
    return 1


for _kind in _KEYS:
    list_contains.case(List, _kind)(lambda owner, value: _holds(items_of(owner), value))
    list_index_of.case(List, _kind)(lambda own, value: fast_lists.index_of(items_of(own), value))
    list_remove.case(List, _kind)(_remove_present)


@builtin("RemoveAt(index)", of=List, returns=NONE)
def list_remove_at(task: Task, owner: List, index: Any) -> None:
    """Take out the value at a position."""
    lists.remove(task, owner, position_in(owner, index))


@list_remove_at.case(List, INT)
def _(owner: Node, index: Node) -> None:
    count = lists.fast_count(owner)
    fast.require(count.eq(index + 1) & (index >= 0) & (lists.head_of(owner) <= count))
    fast.pop(storage_of(owner))
    mark_changed(owner)


@list_remove_at.case(List, INT)
def _(owner: Node, index: Node) -> None:
    fast_lists.remove(items_of(owner), index)
    mark_changed(owner)


@list_remove_at.case(List, INT)
def _(owner: Node, index: Node) -> None:
    head, count = lists.head_of(owner), lists.fast_count(owner)
    fast.require(index.eq(0) & (count > SMALL) & (head <= count))
    fast.set_item(storage_of(owner), head, None)
    fast.set_field(owner, "head", head + 1)
    mark_changed(owner)


@builtin("Clear()", of=List, returns=NONE)
def list_clear(task: Task, owner: List) -> None:
    """Take out every value."""
    task.bulk(len(owner.items))
    owner.head = 0
    owner.items.clear()
    owner.stamp = None


@list_clear.case(List)
def _(owner: Node) -> None:
    fast_lists.shorten(items_of(owner), 0)
    mark_changed(owner)


@builtin("ToArray()", of=List, returns=OBJECT)
def list_to_array(task: Task, owner: List) -> list[Any]:
    """A new Array of its values."""
    return _snapshot(task, lists.elements(owner))


list_to_array.case(List)(lambda owner: fast_lists.copied(items_of(owner)))

# Dictionary


@builtin("Dictionary() As Object", returns=OBJECT, collections=True)
def new_dictionary(task: Task) -> Dictionary:
    """A new Dictionary. Its keys are Strings or numbers, and keep the order they were added in."""
    task.allocate(2 * OBJECT_BYTES)
    return Dictionary({})


new_dictionary.case()(lambda: fast.new(Dictionary, table=fast.new_dict((), ()), stamp=None))


@builtin("Dictionary(source) As Object", returns=OBJECT)
def copy_dictionary(task: Task, source: Any) -> Dictionary:
    """Given a Dictionary, it starts with the same entries."""
    if type(source) is not Dictionary:
        raise Fault(f"`Dictionary` copies a Dictionary, not {describe(source)}")
    task.allocate(2 * OBJECT_BYTES + len(source.table) * ENTRY_BYTES)
    task.bulk(4 * len(source.table))
    return Dictionary(source.table.copy())


@copy_dictionary.case(Dictionary)
def _(source: Node) -> Node:
    fast_lists.require_compact(table := table_of(source))
    fast.require(fast.length(table) <= SMALL // 4)
    return fast.new(Dictionary, table=fast_lists.read_dict(dict.copy, table), stamp=None)


@builtin("Add(key, value)", of=Dictionary, returns=NONE)
def dictionary_add(task: Task, owner: Dictionary, key: Any, value: Held) -> None:
    """Store a value under a new key. A key that is there already is an error."""
    if checked_key(task, key) in owner.table:
        raise Fault(
            f"The Dictionary already has a key that is {describe(key)}",
            "`Set(key, value)` replaces a value.",
        )
    arrays.set_item(task, owner, key, value)


def _add_entry(owner: Node, key: Node, value: Node) -> None:
    table = table_of(owner, key)
    fast.require(~fast.has_key(table, key))
    fast.set_key(table, key, value)
    mark_changed(owner)


@builtin("Item(key)", of=Dictionary, returns=STORED)
def dictionary_item(task: Task, owner: Dictionary, key: Any) -> Any:
    """The value under a key, which must be there. `x[key]` is the same."""
    return arrays.get_item(task, owner, key)


@builtin("Set(key, value)", of=Dictionary, returns=NONE)
def dictionary_set(task: Task, owner: Dictionary, key: Any, value: Held) -> None:
    """Store a value under a key, new or not. `x[key] = value` is the same."""
    arrays.set_item(task, owner, key, value)


@builtin("Get(key, fallback)", of=Dictionary)
def dictionary_get(task: Task, owner: Dictionary, key: Any, fallback: Held) -> Any:
    """The value under a key, or else `fallback`, which is not stored."""
    return owner.table.get(checked_key(task, key), fallback)


def _get_present(owner: Node, key: Node, fallback: Node) -> Node:
    return arrays.read_dictionary(owner, key)


def _get_absent(owner: Node, key: Node, fallback: Node) -> Node:
    fast.require(~fast.has_key(table_of(owner, key), key))
    return fallback


@builtin("ContainsKey(key) As Boolean", of=Dictionary, returns=INT)
def contains_key(task: Task, owner: Dictionary, key: Any) -> int:
    """1 if it has the key."""
    return int(checked_key(task, key) in owner.table)


def _has_key(owner: Node, key: Node) -> Node:
    return fast.select(fast.has_key(table_of(owner, key), key), 1, 0)


for _key in _KEYS:
    dictionary_add.case(Dictionary, _key, STORED)(_add_entry)
    dictionary_item.case(Dictionary, _key)(arrays.read_dictionary)
    dictionary_set.case(Dictionary, _key, STORED)(arrays.write_dictionary)
    dictionary_get.case(Dictionary, _key, VALUE)(_get_present)
    dictionary_get.case(Dictionary, _key, VALUE)(_get_absent)
    contains_key.case(Dictionary, _key)(_has_key)


@builtin("Remove(key) As Boolean", of=Dictionary, returns=INT)
def dictionary_remove(task: Task, owner: Dictionary, key: Any) -> int:
    """Take out a key with its value. Gives 1 if it was there."""
    if owner.table.pop(checked_key(task, key), None) is None:
        return 0
    owner.stamp = None
    return 1


def _remove_key(owner: Node, key: Node) -> int:
    table = table_of(owner, key)
    fast.require(fast.has_key(table, key))
    fast.delete_key(table, key)
    mark_changed(owner)
    return 1


for _key in _KEYS:
    dictionary_remove.case(Dictionary, _key)(_remove_key)


@builtin("Count() As Integer", of=Dictionary, returns=INT)
def dictionary_count(owner: Dictionary) -> int:
    """How many keys it has."""
    return len(owner.table)


dictionary_count.case(Dictionary)(lambda owner: fast.length(table_of(owner)))


@builtin("Clear()", of=Dictionary, returns=NONE)
def dictionary_clear(task: Task, owner: Dictionary) -> None:
    """Take out every key."""
    task.bulk(len(owner.table))
    owner.table.clear()
    owner.stamp = None


@builtin("Keys()", of=Dictionary, returns=OBJECT)
def keys(task: Task, owner: Dictionary) -> list[Any]:
    """A new Array of its keys."""
    task.allocate_elements(len(owner.table))
    return list(owner.table)


@builtin("Values()", of=Dictionary, returns=OBJECT)
def values(task: Task, owner: Dictionary) -> list[Any]:
    """A new Array of its values."""
    task.allocate_elements(len(owner.table))
    return list(owner.table.values())


@keys.case(Dictionary)
def _(owner: Node) -> Node:
    fast_lists.require_compact(table := table_of(owner))
    return fast_lists.read_dict(list, table)


@values.case(Dictionary)
def _(owner: Node) -> Node:
    fast_lists.require_compact(table := table_of(owner))
    return fast.builtin(list, fast_lists.read_dict(dict.values, table), returns=OBJECT)


@builtin("Key()", of=Entry, returns=STORED)
def entry_key(entry: Entry) -> Any:
    """The key of an entry that `For Each` took from a Dictionary."""
    return entry.key


entry_key.case(Entry)(lambda entry: fast.expect(fast.field(entry, "key"), STORED))


@builtin("Value()", of=Entry, returns=STORED)
def entry_value(entry: Entry) -> Any:
    """The value that the key had at that time."""
    return entry.value


entry_value.case(Entry)(lambda entry: fast.expect(fast.field(entry, "value"), STORED))
