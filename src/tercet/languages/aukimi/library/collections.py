"""Lists, maps and handles."""

from functools import partial
from typing import Any

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values import chains, places
from tercet.languages.aukimi.values.chains import checked, fast_int, fast_list
from tercet.languages.aukimi.values.objects import Handle, List, Map, mismatch
from tercet.languages.aukimi.values.storing import default, fit
from tercet.languages.aukimi.values.types import INTEGER, NUMBER, UNTYPED, Type
from tercet.runtime import fast, scans
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, NONE, STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.task import ELEMENT_BYTES, Task
from tercet.runtime.values import MISSING, Cell

# Lists


@command("AddElement(list()) AS integer")
def add_element(task: Task, items: Any) -> float:
    """Add a default element after the current one, and make it current. Gives 1."""
    value = chains.new_value(task, checked(items, List))
    chains.link(items, items.at, value)
    items.position += 1
    return 1.0


def _fast_add(items: Node, *, copies: bool, reuses: bool) -> float:
    position = fast_int(items, "position")
    chains.fast_link(items, fast_int(items, "at"), copies=copies, reuses=reuses)()
    fast.set_field(items, "position", position + 1)
    return 1.0


for _flags in chains.LINKINGS:
    add_element.case(List)(partial(_fast_add, **_flags))


@command("InsertElement(list()) AS integer")
def insert_element(task: Task, items: Any) -> float:
    """Add a default element before the current one, and make it current. Gives 1."""
    value = chains.new_value(task, checked(items, List))
    chains.link(items, items.before[items.at] if items.at else 0, value)
    items.position = max(items.position, 0)
    return 1.0


def _fast_insert(items: Node, **flags: bool) -> float:
    at, position = fast_int(items, "at"), fast_int(items, "position")
    previous = fast.select(at > 0, chains.fast_slot(fast_list(items, "before"), at), 0)
    chains.fast_link(items, previous, **flags)()
    fast.set_field(items, "position", fast.select(position < 0, 0, position))
    return 1.0


for _flags in chains.LINKINGS:
    insert_element.case(List)(partial(_fast_insert, **_flags))


@command("DeleteElement(list(), forward AS integer = 0)")
def delete_element(items: Any, forward: int) -> None:
    """Remove the current element and step back. With `forward`, step on if it was the first."""
    chains.current(checked(items, List))
    chains.unlink(items, items.at)
    if forward and not items.at:
        chains.advance(items)


@delete_element.case(List, INT)
def _(items: Node, forward: Node) -> None:
    fast.require(forward.eq(0) | (fast_int(items, "position") > 0))
    chains.fast_unlink(items, fast_int(items, "at"))()


@delete_element.case(List, INT)
def _(items: Node, forward: Node) -> None:
    fast.require(forward.ne(0) & fast_int(items, "position").eq(0))
    following = chains.fast_slot(fast_list(items, "after"), at := fast_int(items, "at"))
    chains.fast_unlink(items, at, onward=(following, fast.select(following > 0, 0, -1)))()


def _move(items: List, slot: int, position: int) -> bool:
    if slot:
        items.at, items.position = slot, position
    return bool(slot)


def _fast_move(items: Node, slot: Node, position: fast.Term) -> Node:
    moves = slot > 0
    fast.require(moves)
    fast.set_field(items, "at", slot)
    fast.set_field(items, "position", position)
    return moves


def _fast_end(items: Node, links: str) -> Node:
    return chains.fast_slot(fast_list(items, links), 0)


@command("FirstElement(list()) AS integer", test=True)
def first_element(items: Any) -> bool:
    """Make the first element current. Gives 0 if the list is empty."""
    return _move(checked(items, List), items.after[0], 0)


@command("LastElement(list()) AS integer", test=True)
def last_element(items: Any) -> bool:
    """Make the last element current. Gives 0 if the list is empty."""
    return _move(checked(items, List), items.before[0], items.size - 1)


first_element.case(List)(lambda items: _fast_move(items, _fast_end(items, "after"), 0))
last_element.case(List)(
    lambda items: _fast_move(items, _fast_end(items, "before"), fast_int(items, "size") - 1)
)


@command("NextElement(list()) AS integer", test=True)
def next_element(items: Any) -> bool:
    """Move to the next element. Gives 0, and stays, if there is none."""
    return chains.advance(checked(items, List))


next_element.case(List)(chains.fast_advance)


@command("PreviousElement(list()) AS integer", test=True)
def previous_element(items: Any) -> bool:
    """Move to the previous element. Gives 0, and stays, if there is none."""
    return bool(checked(items, List).at) and _move(
        items, items.before[items.at], items.position - 1
    )


@previous_element.case(List)
def _(items: Node) -> Node:
    fast.require((at := fast_int(items, "at")) > 0)
    previous = chains.fast_slot(fast_list(items, "before"), at)
    return _fast_move(items, previous, fast_int(items, "position") - 1)


@command("SelectElement(list(), index AS integer) AS integer", test=True)
def select_element(task: Task, items: Any, index: int) -> bool:
    """Make the element at `index`, counted from 0, current. Gives 0 if there is none."""
    if not 0 <= index < checked(items, List).size:
        return False
    if index < abs(index - items.position):
        chains.rewind(items)
    if items.size - index < abs(index - items.position):
        last_element(items)
    while items.position != index:
        if not (next_element if items.position < index else previous_element)(items):
            return False
        task.charge(2)
    return True


def _fast_select(items: Node, index: Node, *, links: str) -> Node:
    at, position, size = (fast_int(items, name) for name in ("at", "position", "size"))
    fast.require((index >= 0) & (index < size))

    def distance() -> Node:
        return fast.select(index < position, position - index, index - position)

    nearer = index < distance()
    at, position = fast.select(nearer, 0, at), fast.select(nearer, -1, position)
    nearer = size - index < distance()
    at = fast.select(nearer, _fast_end(items, "before"), at)
    position = fast.select(nearer, size - 1, position)
    count = index - position if links == "after" else position - index
    fast.require((count >= 0) & (count <= SMALL))
    slot = fast.scan(scans.follow, fast_list(items, links), at, count)
    moves = _fast_move(items, slot, index)
    fast.charge(count * 2)
    return moves


for _links in ("after", "before"):
    select_element.case(List, INT)(partial(_fast_select, links=_links))


@command("ResetList(list())")
def reset_list(items: Any) -> None:
    """Move to before the first element."""
    chains.rewind(checked(items, List))


@command("ListSize(list()) AS integer")
def list_size(items: Any) -> float:
    """Give the number of elements."""
    return float(checked(items, List).size)


@command("ListIndex(list()) AS integer")
def list_index(items: Any) -> float:
    """Give the position of the current element, counted from 0, or -1 if there is none."""
    return float(checked(items, List).position)


reset_list.case(List)(chains.fast_rewind)
list_size.case(List)(lambda items: fast.to_float(fast_int(items, "size")))
list_index.case(List)(lambda items: fast.to_float(fast_int(items, "position")))


@command("ClearList(list())")
def clear_list(task: Task, items: Any) -> None:
    """Remove every element."""
    chains.clear(task, checked(items, List))


clear_list.case(List)(chains.fast_clear)


@command("PushListPosition(list())")
def push_position(task: Task, items: Any) -> None:
    """Remember which element is current, for `PopListPosition`."""
    task.allocate(5 * ELEMENT_BYTES)
    at = checked(items, List).at
    items.saved += (items.cells[at], at, items.position, items.size, items.removed)


@push_position.case(List)
def _(items: Node) -> None:
    names = ("at", "position", "size", "removed")
    saved, numbers = fast_list(items, "saved"), [fast_int(items, name) for name in names]
    for each in (fast.item(fast_list(items, "cells"), numbers[0]), *numbers):
        fast.append(saved, each)


@command("PopListPosition(list())")
def pop_position(task: Task, items: Any) -> None:
    """Go back to the element that the last `PushListPosition` remembered."""
    if not checked(items, List).saved:
        raise Fault("No position of this list was saved", "Call `PushListPosition` first")
    cell, slot, position, size, removed = items.saved[-5:]
    del items.saved[-5:]
    if slot and (size, removed) != (items.size, items.removed):
        slots = (other for other, _ in chains.in_order(task, items))
        position = next((at for at, other in enumerate(slots) if other == slot), position)
    if slot >= len(items.cells) or items.cells[slot] is not cell:
        raise Fault("The element at the saved position has been deleted")
    items.at, items.position = slot, position


@pop_position.case(List)
def _(items: Node) -> None:
    saved = fast_list(items, "saved")
    start = fast.length(saved) - 5
    slot, position, size, removed = (chains.fast_slot(saved, start + n) for n in range(1, 5))
    fast.require(size.eq(fast_int(items, "size")) & removed.eq(fast_int(items, "removed")))
    fast.set_field(items, "at", slot)
    fast.set_field(items, "position", position)
    fast.resize(saved, start)


# Maps


@command("FindMapElement(map(), key AS string) AS integer", test=True)
def find_entry(task: Task, table: Any, key: str) -> bool:
    """Make the entry of `key` current. Gives 0, and adds nothing, if there is none."""
    task.bulk(len(key))
    slot = checked(table, Map).slots.get(key)
    table.at = slot or table.at
    return slot is not None


@find_entry.case(Map, STR)
def _(table: Node, key: Node) -> Node:
    slot = fast.expect(fast.lookup(chains.fast_slots(table, key), key), INT)
    fast.set_field(table, "at", slot)
    return fast.constant(True)


@find_entry.case(Map, STR)
def _(table: Node, key: Node) -> Node:
    fast.require(~fast.has_key(chains.fast_slots(table, key), key))
    return fast.constant(False)


@command("AddMapElement(map(), key AS string) AS integer")
def add_entry(task: Task, table: Any, key: str) -> float:
    """Give `key` a default value, whether or not it had one, and make it current. Gives 1."""
    value = default(task, checked(table, Map).element)
    chains.entry(task, table, key).value = value
    return 1.0


def _fast_add_entry(table: Node, key: Node, **flags: bool) -> float:
    chains.fast_new_entry(table, key, **flags)
    return 1.0


for _flags in chains.LINKINGS:
    add_entry.case(Map, STR)(partial(_fast_add_entry, **_flags))


@command("DeleteMapElement(map())")
def delete_current_entry(table: Any) -> None:
    """Remove the current entry and step back."""
    chains.current(checked(table, Map))
    chains.unlink(table, table.at)


@command("DeleteMapElement(map(), key AS string)")
def delete_entry(task: Task, table: Any, key: str) -> None:
    """Remove the entry of `key`, if there is one."""
    task.bulk(len(key))
    if slot := checked(table, Map).slots.get(key):
        chains.unlink(table, slot)


@delete_entry.case(Map, STR)
def _(table: Node, key: Node) -> None:
    slots = chains.fast_slots(table, key)
    slot = fast.expect(fast.lookup(slots, key), INT)
    forget = fast.slot_of(fast_list(table, "keys"), slot)
    chains.fast_unlink(table, slot)()
    forget("")
    fast.delete_key(slots, key)


@command("MapKey(map()) AS string")
def map_key(table: Any) -> str:
    """Give the key of the current entry."""
    chains.current(checked(table, Map))
    return str(table.keys[table.at])


@map_key.case(Map)
def _(table: Node) -> Node:
    at = fast_int(table, "at")
    fast.require(at > 0)
    return fast.expect(fast.item(fast_list(table, "keys"), at), STR)


@command("MapSize(map()) AS integer")
def map_size(table: Any) -> float:
    """Give the number of entries."""
    return float(checked(table, Map).size)


@command("ClearMap(map())")
def clear_map(task: Task, table: Any) -> None:
    """Remove every entry."""
    chains.clear(task, checked(table, Map))


@clear_map.case(Map)
def _(table: Node) -> None:
    keys, slots = fast_list(table, "keys"), fast.expect(fast.field(table, "slots"), dict)
    chains.fast_clear(table)
    fast.resize(keys, 1)
    fast.builtin(dict.clear, slots, returns=NONE)


@command("ResetMap(map())")
def reset_map(table: Any) -> None:
    """Move to before the first entry."""
    chains.rewind(checked(table, Map))


@command("NextMapElement(map()) AS integer", test=True)
def next_entry(table: Any) -> bool:
    """Move to the entry that was added next. Gives 0, and stays, if there is none."""
    return chains.advance(checked(table, Map))


map_size.case(Map)(lambda table: fast.to_float(fast_int(table, "size")))
reset_map.case(Map)(chains.fast_rewind)
next_entry.case(Map)(chains.fast_advance)


# Handles


def _handle(value: Any) -> Handle:
    if type(value) is not Handle:
        raise mismatch("a handle", value, "Write `@` before a variable to get a handle to it")
    return value


@command("GetRef(handle) AS any")
def get_ref(task: Task, handle: Any) -> Any:
    """Give the value of the place that `handle` points at."""
    value = MISSING if _handle(handle).place is None else places.peek(task, handle.place)
    if value is MISSING:
        message = "This handle points nowhere: it is unset or released, or its element is gone"
        raise Fault(message, "Test it with `IsRef` first")
    return value


def _fast_cell(handle: Node) -> Node:
    return fast.expect(fast.field(handle, "place"), Cell)


get_ref.case(Handle)(lambda handle: places.read_cell(_fast_cell(handle)))


@command("SetRef(handle, value AS any)")
def set_ref(task: Task, handle: Any, value: Held) -> None:
    """Store `value` in the place that `handle` points at, converted to that place's type."""
    get_ref(task, handle)
    place = handle.place
    places.write(task, place, fit(task, value, handle.type))


def _fast_set_ref(kind: Type, handle: Node, value: Node) -> None:
    fast.require(fast.same(fast.field(handle, "type"), fast.constant(kind)))
    places.write_cell(_fast_cell(handle), kind.fitted(value))


for _kind in (UNTYPED, INTEGER, NUMBER):
    set_ref.case(Handle, _kind.pattern)(partial(_fast_set_ref, _kind))


@command("IsRef(value) AS integer", test=True)
def is_ref(task: Task, value: Any) -> bool:
    """Give 1 if `value` is a handle that still works, and 0 otherwise."""
    if type(value) is not Handle or value.place is None:
        return False
    return places.peek(task, value.place) is not MISSING


is_ref.case(Handle)(lambda handle: fast.matches(fast.field(_fast_cell(handle), "value"), VALUE))


@is_ref.case(Handle)
def _(handle: Node) -> Node:
    fast.require(fast.same(fast.field(handle, "place"), None))
    return fast.constant(False)


@command("ReleaseRef(handle)")
def release_ref(handle: Any) -> None:
    """Make `handle`, and every copy of it, point nowhere. The place keeps its value."""
    _handle(handle).place = None


release_ref.case(Handle)(lambda handle: fast.set_field(handle, "place", None))
