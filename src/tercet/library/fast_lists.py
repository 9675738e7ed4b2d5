"""Fast paths for lists and dicts of up to `SMALL` elements, where work in bulk costs no steps."""

from collections.abc import Callable
from operator import methodcaller, mul

from tercet.library.sorting import FIRST_FIELD, STEPS_PER_SHORT_SORT
from tercet.runtime import fast, scans
from tercet.runtime.fast import SMALL, Node, Term, length
from tercet.runtime.kinds import FLOAT, INT, NONE, OBJECT, STR
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES

_SEARCHES = {INT: "index_of_int", FLOAT: "index_of_float", STR: "index_of_text"}
_SORT_RECORDS = methodcaller("sort", key=FIRST_FIELD)
SEARCHABLE = tuple(_SEARCHES)


def index_of(items: Node, wanted: Node, *, keyed: bool = False) -> Node:
    """Give the position of a number or a string, or -1. Those before it must be of its kind."""
    fast.require(length(items) <= SMALL)
    if wanted.kind == STR:
        fast.require(length(wanted) <= SMALL)
    found = fast.scan(_SEARCHES[wanted.kind], items, wanted, int(keyed))
    fast.require(found >= -1)
    return found


def insert(items: Node, index: Node, value: Term) -> None:
    size = length(items)
    fast.require((index >= 0) & (index <= size) & (index >= size - SMALL))
    fast.builtin(list.insert, items, index, value, returns=NONE)


def remove(items: Node, index: Node) -> None:
    size = length(items)
    fast.require((index >= 0) & (index < size) & (index >= size - SMALL))
    fast.delete_slice(items, index, index + 1)


def shorten(items: Node, size: Term) -> None:
    fast.require((length(items) <= SMALL) & (length(items) >= size))
    if isinstance(size, Node):
        fast.require(size >= 0)
    fast.resize(items, size)


def filled(value: Term, count: Node) -> Node:
    fast.require((count >= 0) & (count <= SMALL) & fast.within_allowance())
    fast.allocate(count * ELEMENT_BYTES)
    return fast.builtin(mul, fast.new_list(value), count, returns=OBJECT)


def copied(items: Node) -> Node:
    fast.require((length(items) <= SMALL) & fast.within_allowance())
    fast.allocate(length(items) * ELEMENT_BYTES)
    return fast.builtin(list.copy, items, returns=OBJECT)


def extend(items: Node, value: Term, count: Node) -> None:
    size = length(items) + count
    fast.require((count >= 0) & (count <= SMALL) & fast.within_allowance())
    fast.allocate(count * ELEMENT_BYTES)
    fast.resize(items, size, value)


def sorted_place(items: Node, key: Node) -> Node:
    """Give the place for a float or a string in a list that is in order by `scans.key_of`."""
    if key.kind == STR:
        fast.require(length(key) <= SMALL)
    return fast.scan("sorted_place_text" if key.kind == STR else "sorted_place_float", items, key)


def sort(items: Node, *, keyed: bool = False) -> None:
    """Do as `sorting.sort_if_short` does. If it is `keyed`, that is for records alone."""
    size = length(items)
    fast.require(size <= SMALL)
    fast.require(fast.scan(scans.is_sortable, items, int(keyed)).eq(1))
    if keyed:
        fast.require(fast.scan(scans.are_alike, items).eq(1))
        fast.expect(fast.item(items, 0), OBJECT)
    fast.charge(size * STEPS_PER_SHORT_SORT)
    fast.builtin(_SORT_RECORDS if keyed else list.sort, items, returns=NONE)


def require_compact(table: Node) -> None:
    """Require a dict that is quickly read through. Removed entries are passed over too."""
    fast.require((length(table) <= SMALL) & fast.within_allowance())
    fast.require(fast.scan(scans.dict_extent, table) <= 4 * SMALL)


def read_dict(reader: Callable[..., object], table: Node) -> Node:
    """Apply `list`, `dict.copy` or `dict.values` to a dict that `require_compact` has passed."""
    fast.allocate(length(table) * (ENTRY_BYTES if reader is dict.copy else ELEMENT_BYTES))
    return fast.builtin(reader, table, returns=OBJECT)
