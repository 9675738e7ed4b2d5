"""How lists and maps are linked, and how their current element is reached.

The host may call into the script whenever a task pays, so each change pays first and is then made
in one go.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from tercet.languages.aukimi.values.objects import Chain, List, Map, mismatch
from tercet.languages.aukimi.values.storing import default, fast_copy_tree
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import BOOL, INT, NONE, OBJECT, STR, VALUE
from tercet.runtime.primitive import primitive
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Cell

C = TypeVar("C", bound=Chain)

_LINK_BYTES = OBJECT_BYTES + 3 * ELEMENT_BYTES


def checked(value: Any, layout: type[C]) -> C:
    if not isinstance(value, layout):
        wanted = "a list or a map" if layout is Chain else f"a {layout.noun}"
        raise mismatch(wanted, value, "Declare one with `NewList name()` or `NewMap name()`")
    return value


def in_order(task: Task, chain: Chain) -> Iterator[tuple[int, Any]]:
    """Yield the slot and the value of each element, and leave the current one as it is."""
    slot = chain.after[0]
    while 0 < slot < len(chain.cells) and (value := chain.cells[slot].value) is not MISSING:
        following = chain.after[slot]
        yield slot, value
        task.charge(1)
        slot = following


def new_value(task: Task, chain: Chain) -> Any:
    """Pay for one more element, and make its value."""
    task.allocate(_LINK_BYTES + (ENTRY_BYTES if isinstance(chain, Map) else 0))
    return default(task, chain.element)


def link(chain: Chain, previous: int, value: Any) -> Cell:
    """Add an element after the slot `previous`, and make it current."""
    cell, following = Cell(value), chain.after[previous]
    if slot := chain.free:
        chain.free = chain.after[slot]
        chain.cells[slot], chain.after[slot], chain.before[slot] = cell, following, previous
    else:
        slot = len(chain.cells)
        chain.cells.append(cell)
        chain.after.append(following)
        chain.before.append(previous)
    chain.after[previous] = chain.before[following] = chain.at = slot
    chain.size += 1
    return cell


def unlink(chain: Chain, slot: int) -> None:
    """Delete an element. If it was current, the one before it becomes so."""
    previous, following = chain.before[slot], chain.after[slot]
    chain.after[previous], chain.before[following] = following, previous
    chain.cells[slot].value = MISSING
    chain.cells[slot] = chain.cells[0]
    chain.after[slot], chain.free = chain.free, slot
    chain.size -= 1
    chain.removed += 1
    if isinstance(chain, Map):
        del chain.slots[chain.keys[slot]]
        chain.keys[slot] = ""
    if chain.at == slot:
        chain.at = previous
        chain.position -= 1


def clear(task: Task, chain: Chain) -> None:
    chain.at, chain.position = 0, -1
    while chain.size:
        unlink(chain, chain.before[0])
        task.charge(4)
    if not chain.size:
        chain.cells, chain.after, chain.before, chain.free = chain.cells[:1], [0], [0], 0
        if isinstance(chain, Map):
            chain.keys = [""]


def link_key(table: Map, key: str, value: Any) -> Cell:
    cell = link(table, table.before[0], value)
    table.slots[key] = table.at
    table.keys[table.at : table.at + 1] = [key]
    return cell


def fast_int(chain: Node, slot: str) -> Node:
    return fast.expect(fast.field(chain, slot), INT)


def fast_list(chain: Node, slot: str) -> Node:
    return fast.expect(fast.field(chain, slot), list)


def fast_slot(links: Node, slot: fast.Term) -> Node:
    return fast.expect(fast.item(links, slot), INT)


def fast_slots(table: Node, key: Node) -> Node:
    fast.require(fast.length(key) <= SMALL)
    return fast.expect(fast.field(table, "slots"), dict)


def fast_link(
    chain: Node, previous: Node, *, copies: bool, reuses: bool
) -> Callable[[], tuple[Node, Node]]:
    """Do the reading of `link` for a default; return the effect, which gives the slot and cell.

    It applies only if the default is one to copy, and a slot is free, just as the two flags say.
    """
    free = fast_int(chain, "free")
    fast.require(free > 0 if reuses else free.eq(0))
    if copies:
        value = fast_copy_tree(fast.expect(fast.field(chain, "prototype"), OBJECT))
    else:
        initial = fast.expect(fast.field(chain, "initial"), VALUE)
        value = lambda: initial  # noqa: E731
    lists = _, after, before = [fast_list(chain, name) for name in ("cells", "after", "before")]
    slot, size = free if reuses else fast.length(after), fast_int(chain, "size")
    following = fast_slot(after, previous)
    set_after, set_before = fast.slot_of(after, previous), fast.slot_of(before, following)
    stores = [fast.slot_of(each, slot) if reuses else partial(fast.append, each) for each in lists]
    next_free = fast_slot(after, slot) if reuses else None

    def effect() -> tuple[Node, Node]:
        cell = fast.new(Cell, value=value())
        set_after(slot)
        set_before(slot)
        for store, item in zip(stores, (cell, following, previous), strict=True):
            store(item)
        if next_free is not None:
            fast.set_field(chain, "free", next_free)
        fast.set_field(chain, "at", slot)
        fast.set_field(chain, "size", size + 1)
        return slot, cell

    return effect


def fast_unlink(
    chain: Node, slot: Node, onward: tuple[Node, Node] | None = None
) -> Callable[[], None]:
    """Do the reading of `unlink`, and return its effect on all but a map's keys.

    `onward` is the slot and the position to go to, where those are not the usual ones.
    """
    at, position = fast_int(chain, "at"), fast_int(chain, "position")
    cells, after, before = (fast_list(chain, name) for name in ("cells", "after", "before"))
    fast.require(slot > 0)
    cell = fast.expect(fast.item(cells, slot), Cell)
    previous, following = fast_slot(before, slot), fast_slot(after, slot)
    stores = (
        (fast.slot_of(after, previous), following),
        (fast.slot_of(before, following), previous),
        (fast.slot_of(after, slot), fast_int(chain, "free")),
        (fast.slot_of(cells, slot), fast.item(cells, 0)),
    )
    fields = {
        "free": slot,
        "size": fast_int(chain, "size") - 1,
        "removed": fast_int(chain, "removed") + 1,
        "at": onward[0] if onward else fast.select(at.eq(slot), previous, at),
        "position": onward[1] if onward else fast.select(at.eq(slot), position - 1, position),
    }

    def effect() -> None:
        fast.set_field(cell, "value", fast.constant(MISSING))
        for store, value in stores:
            store(value)
        for name, value in fields.items():
            fast.set_field(chain, name, value)

    return effect


def fast_clear(chain: Node) -> None:
    """Do as `clear` does, to all but a map's keys."""
    lists = cells, after, before = [fast_list(chain, name) for name in ("cells", "after", "before")]
    fast.require(fast.length(cells) <= SMALL)
    size, removed = fast_int(chain, "size"), fast_int(chain, "removed")
    for store in [fast.slot_of(links, 0) for links in (after, before)]:
        store(0)
    fast.charge(size * 4)
    fast_rewind(chain)
    fast.set_field(chain, "size", 0)
    fast.set_field(chain, "free", 0)
    fast.set_field(chain, "removed", removed + size)
    fast.empty_cells(cells)
    for each in lists:
        fast.resize(each, 1)


@primitive("aukimi.current", returns=OBJECT)
def current(chain: Any) -> Cell:
    chain = checked(chain, Chain)
    if not chain.at:
        hint = "Add an element, or move to one, first"
        raise Fault(f"This {chain.noun} has no current element", hint)
    cell: Cell = chain.cells[chain.at]
    return cell


def fast_current(chain: Node) -> Node:
    at = fast_int(chain, "at")
    fast.require(at > 0)
    return fast.expect(fast.item(fast_list(chain, "cells"), at), Cell)


current.case(List)(fast_current)
current.case(Map)(fast_current)


@primitive("aukimi.entry", returns=OBJECT)
def entry(task: Task, table: Any, key: str) -> Cell:
    """Give the cell of `key`, which is added if it is missing, and make it current."""
    table = checked(table, Map)
    task.bulk(len(key))
    if key not in table.slots:
        value = new_value(task, table)
        if key not in table.slots:
            return link_key(table, key, value)
    table.at = table.slots[key]
    cell: Cell = table.cells[table.at]
    return cell


def fast_entry(table: Node, key: Node) -> tuple[Node, Node]:
    """Give the slot and the cell of a key that is there."""
    slot = fast.expect(fast.lookup(fast_slots(table, key), key), INT)
    return slot, fast.expect(fast.item(fast_list(table, "cells"), slot), Cell)


@entry.case(Map, STR)
def _(table: Node, key: Node) -> Node:
    slot, cell = fast_entry(table, key)
    fast.set_field(table, "at", slot)
    return cell


def fast_new_entry(table: Node, key: Node, *, copies: bool, reuses: bool) -> Node:
    slots, keys = fast_slots(table, key), fast_list(table, "keys")
    fast.require(~fast.has_key(slots, key))
    store = fast.slot_of(keys, fast_int(table, "free")) if reuses else partial(fast.append, keys)
    last = fast_slot(fast_list(table, "before"), 0)
    slot, cell = fast_link(table, last, copies=copies, reuses=reuses)()
    store(key)
    fast.set_key(slots, key, slot)
    return cell


LINKINGS: list[dict[str, Any]] = [
    {"copies": a, "reuses": b} for a in (False, True) for b in (False, True)
]
"""The flags of `fast_link`, in every combination."""
for _flags in LINKINGS:
    entry.case(Map, STR)(partial(fast_new_entry, **_flags))


@primitive("aukimi.rewind", returns=NONE)
def rewind(chain: Any) -> None:
    chain = checked(chain, Chain)
    chain.at, chain.position = 0, -1


def fast_rewind(chain: Node) -> None:
    fast.set_field(chain, "at", 0)
    fast.set_field(chain, "position", -1)


@primitive("aukimi.advance", returns=BOOL)
def advance(chain: Any) -> bool:
    chain = checked(chain, Chain)
    if following := chain.after[chain.at]:
        chain.at = following
        chain.position += 1
    return bool(following)


def fast_advance(chain: Node) -> Node:
    at, position = fast_int(chain, "at"), fast_int(chain, "position")
    following = fast.expect(fast.item(fast_list(chain, "after"), at), INT)
    moves = following > 0
    fast.set_field(chain, "at", fast.select(moves, following, at))
    fast.set_field(chain, "position", fast.select(moves, position + 1, position))
    return moves


for _layout in (List, Map):
    rewind.case(_layout)(fast_rewind)
    advance.case(_layout)(fast_advance)
