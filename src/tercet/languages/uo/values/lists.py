"""The storage of a List. Adding or removing at either end takes constant time, on average.

The host may call into the script whenever a task pays, so each change pays first and is then made
in one go, to the List as it is by then.
"""

from typing import Any

from tercet.languages.uo.values.objects import List
from tercet.runtime import fast
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT
from tercet.runtime.task import ELEMENT_BYTES, Task


def count(owner: List) -> int:
    return len(owner.items) - owner.head


def elements(owner: List) -> list[Any]:
    """Give its own `list`, without unused slots. That takes as long as copying it."""
    del owner.items[: owner.head]
    owner.head = 0
    return owner.items


def _is_near_front(owner: List, position: int) -> bool:
    return count(owner) - position > max(position, SMALL)


def insert(task: Task, owner: List, position: int, value: Any) -> None:
    near_front = _is_near_front(owner, position)
    room = count(owner) // 2 if near_front and not owner.head else 0
    task.allocate((1 + room) * ELEMENT_BYTES)
    task.bulk(count(owner) if room else position if near_front else count(owner) - position)
    items = owner.items
    if room:
        items[:0] = [None] * room
        owner.head += room
    if (head := owner.head) and _is_near_front(owner, position):
        items[head - 1 : head + position] = [*items[head : head + position], value]
        owner.head -= 1
    else:
        items.insert(head + position, value)
    owner.stamp = None


def remove(task: Task, owner: List, position: int) -> None:
    # Unused slots are dropped once they outnumber the rest, which their removals have paid for.
    sparse = owner.head > count(owner)
    shifts = not sparse and _is_near_front(owner, position)
    task.bulk(position if shifts else count(owner) - (0 if sparse else position))
    items, head = elements(owner) if sparse else owner.items, owner.head
    if shifts and position < count(owner):
        items[head : head + position + 1] = [None, *items[head : head + position]]
        owner.head += 1
    else:
        del items[head + position : head + position + 1]
    owner.stamp = None


def storage_of(owner: Node) -> Node:
    return fast.expect(fast.field(owner, "items"), list)


def head_of(owner: Node) -> Node:
    return fast.expect(fast.field(owner, "head"), INT)


def items_of(owner: Node) -> Node:
    """Give the `list` in a fast path, requiring that it has no unused slots."""
    fast.require(head_of(owner).eq(0))
    return storage_of(owner)


def fast_count(owner: Node) -> Node:
    return fast.length(storage_of(owner)) - head_of(owner)


def fast_slot(owner: Node, index: Node) -> tuple[Node, Node]:
    fast.require(index >= 0)
    return storage_of(owner), head_of(owner) + index


def fast_new(items: Node) -> Node:
    return fast.new(List, items=items, head=0, stamp=None)
