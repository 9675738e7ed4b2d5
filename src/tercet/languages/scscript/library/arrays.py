"""Arrays. Positions count from 0."""

import operator
from typing import Any

from tercet.languages.scscript.library.group import AN_ARRAY, AN_INT, ANYTHING, Group
from tercet.languages.scscript.values.calls import call, checked_function
from tercet.languages.scscript.values.containers import direct, past_the_end, through_cell
from tercet.languages.scscript.values.objects import all_held, held, plain
from tercet.languages.scscript.values.operators import unordered
from tercet.languages.scscript.values.ordering import Merging, merge_on
from tercet.library import fast_lists
from tercet.library.sorting import comparison_price, in_order, sort_if_short
from tercet.runtime import fast, scans
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, OBJECT, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import ELEMENT_BYTES, Task
from tercet.runtime.values import Cell

GROUP = Group("Arr")

_NUMBERS = frozenset({int, float, bool, type(None)})
# How many elements one call into C works on, so that a limit can stop the work between two.
_BATCH = 1 << 14


@GROUP.function("New(n, v)", AN_INT, ANYTHING, returns=OBJECT)
def new(task: Task, count: int, value: Held) -> list[Any]:
    """Give an array of `n` elements that each hold `v`. An array or dict `v` is shared by all."""
    if count < 0:
        raise Fault(f"`Arr.New` needs an `n` of 0 or more, but got {count}")
    task.allocate_elements(count)
    return [value] * count


new.case(INT, VALUE)(lambda count, value: fast_lists.filled(value, count))


@GROUP.function("Len(a)", AN_ARRAY)
def length(task: Task, items: list[Any]) -> int:
    """Give the number of elements."""
    return len(items)


length.case(list)(fast.length)


def _values(task: Task, items: list[Any]) -> list[Any]:
    """Return a new list of the values in `items`."""
    task.allocate_elements(len(items))
    values = all_held(items[:_BATCH])
    if len(values) > SMALL:
        task.charge(len(values))
    for start in range(_BATCH, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        task.charge(len(batch))
        values += all_held(batch)
    return values


@GROUP.function("Copy(a)", AN_ARRAY, returns=OBJECT)
def copy(task: Task, items: list[Any]) -> list[Any]:
    """Give a new array with the same elements. Arrays and dicts among them stay shared."""
    return _values(task, items)


@copy.case(list)
def _(items: Node) -> Node:
    fast.require(fast.length(items) <= SMALL)
    fast.require(fast.scan(scans.list_holds, items, fast.constant(Cell)).eq(0))
    return fast_lists.copied(items)


@GROUP.function("Push(a, v)", AN_ARRAY, ANYTHING)
def push(task: Task, items: list[Any], value: Held) -> int:
    """Add `v` at the end."""
    task.allocate(ELEMENT_BYTES)
    items.append(value)
    return 0


@push.case(list, VALUE)
def _(items: Node, value: Node) -> int:
    fast.append(items, value)
    return 0


@GROUP.function("Pop(a)", AN_ARRAY, returns=VALUE)
def pop(task: Task, items: list[Any]) -> Any:
    """Remove the last element and give it. It fails if there is none."""
    if not items:
        raise Fault("`Arr.Pop` needs an array that is not empty", "Test `Arr.Len(a)` first")
    return held(items.pop())


@pop.case(list)
def _(items: Node) -> Node:
    direct(fast.item(items, fast.length(items) - 1))
    return fast.pop(items)


@pop.case(list)
def _(items: Node) -> Node:
    value = through_cell(fast.item(items, fast.length(items) - 1))
    fast.pop(items)
    return value


@GROUP.function("Insert(a, i, v)", AN_ARRAY, AN_INT, ANYTHING)
def insert(task: Task, items: list[Any], index: int, value: Held) -> int:
    """Put `v` at position `i`, from 0 to the length, and move the later elements up."""
    task.allocate(ELEMENT_BYTES)
    task.bulk(len(items) - max(index, 0))
    if not 0 <= index <= len(items):
        message = f"`Arr.Insert` needs an `i` from 0 to {len(items)}, but got {index}"
        raise Fault(message)
    items.insert(index, value)
    return 0


@insert.case(list, INT, VALUE)
def _(items: Node, index: Node, value: Node) -> int:
    fast_lists.insert(items, index, value)
    return 0


@GROUP.function("Remove(a, i)", AN_ARRAY, AN_INT, returns=VALUE)
def remove(task: Task, items: list[Any], index: int) -> Any:
    """Remove the element at `i` and give it, moving the later ones down. `i` must exist."""
    task.bulk(len(items) - max(index, 0))
    if not 0 <= index < len(items):
        raise past_the_end(items, index)
    return held(items.pop(index))


@remove.case(list, INT)
def _(items: Node, index: Node) -> Node:
    direct(fast.item(items, index))
    fast.require(index >= fast.length(items) - SMALL)
    return fast.builtin(list.pop, items, index, returns=VALUE)


@GROUP.function("Find(a, v)", AN_ARRAY, ANYTHING)
def find(task: Task, items: list[Any], wanted: Any) -> int:
    """Give the position of the first element that is `==` to `v`, or -1."""
    longest = len(wanted) if type(wanted) is str else 0
    size = max(SMALL // comparison_price(longest), 1)
    # Python's own search would look inside containers, and would find a `nan`.
    compare = operator.eq if type(wanted) in (int, float, str) else operator.is_
    for start in range(0, len(items), size):
        if len(items) > SMALL or longest > SMALL:
            task.charge(min(size, len(items) - start))
        task.bulk(longest)
        for position, value in enumerate(items[start : start + size], start):
            if compare(plain(held(value)), wanted):
                return position
    return -1


for _kind in fast_lists.SEARCHABLE:
    find.case(list, _kind)(fast_lists.index_of)


@GROUP.function("Sort(a)", AN_ARRAY, steps=4)
def sort(task: Task, items: list[Any]) -> int:
    """Put the elements in order by `<`, in place. Equal ones keep their order."""
    if sort_if_short(task, items) or len(items) < 2:
        return 0
    values = _values(task, items)
    key = plain if None in values else None
    return _store_all(task, in_order(task, values, _longest(task, values, "Arr.Sort"), key), items)


def _store_all(task: Task, values: list[Any], items: list[Any]) -> int:
    if len(values) != len(items):
        raise Fault("The array was changed while it was being sorted")
    for start in range(0, len(values), _BATCH):
        _store(task, items, start, values[start : start + _BATCH])
    return 0


@GROUP.function("SortBy(a, key)", AN_ARRAY, ANYTHING)
def sort_by(task: Task, items: list[Any], key: Any) -> Outcome:
    """Do as `Arr.Sort` does, by the number or Str that `key(x)` gives for each element."""
    task.allocate_elements(4 * len(items))
    return _next_key(task, checked_function([key], "Arr.SortBy"), _values(task, items), [], items)


def _next_key(
    task: Task, key: Any, values: list[Any], keys: list[Any], items: list[Any]
) -> Outcome:
    task.charge(8)
    if len(keys) < len(values):
        found = call(task, task.instance.env, key, (values[len(keys)],))
        return then(found, _add_key, key, values, keys, items)
    longest = _longest(task, keys, "Arr.SortBy") if len(keys) > 1 else 0
    order = in_order(task, [*range(len(keys))], longest, keys.__getitem__)
    return _store_all(task, [*map(values.__getitem__, order)], items)


def _add_key(
    task: Task, found: Any, key: Any, values: list[Any], keys: list[Any], items: list[Any]
) -> Outcome:
    keys.append(plain(found))
    return _next_key(task, key, values, keys, items)


@GROUP.function("SortWith(a, before)", AN_ARRAY, ANYTHING)
def sort_with(task: Task, items: list[Any], before: Any) -> Outcome:
    """Do as `Arr.Sort` does, where `before(x, y)` tells whether `x` must come before `y`."""
    state = Merging(_values(task, items), checked_function([before], "Arr.SortWith"))
    return then(merge_on(task, state), _store_all, items)


@sort.case(list)
def _(items: Node) -> int:
    fast_lists.sort(items)
    return 0


def _longest(task: Task, values: list[Any], taker: str) -> int:
    """Return the length of the longest Str, having checked that all the values compare."""
    allowed = {str} if type(values[0]) is str else _NUMBERS
    longest = 0
    for start in range(0, len(values), _BATCH):
        batch = values[start : start + _BATCH]
        task.bulk(len(batch))
        if not allowed.issuperset(map(type, batch)):
            odd = next(n for n, value in enumerate(batch, start) if type(value) not in allowed)
            raise unordered(taker, values[0], values[odd or 1])
        if str in allowed:
            longest = max(longest, *map(len, batch))
    return longest


def _store(task: Task, items: list[Any], start: int, values: list[Any]) -> None:
    """Write `values` from `start` on. An element whose place was taken keeps that place."""
    task.charge(len(values))
    old = items[start : start + len(values)]
    if all_held(old) is not old:
        for position, member in enumerate(old):
            if type(member) is Cell:
                member.value, values[position] = values[position], member
    items[start : start + len(values)] = values
