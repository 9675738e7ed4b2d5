"""A stable sort that can be paused: runs that C sorts, merged a bounded part at a time."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeAlias

from tercet.runtime import scans
from tercet.runtime.task import Task

Key: TypeAlias = Callable[[Any], Any] | None

_MAX_RUN = 1 << 13
# Comparing this many characters takes about as long as comparing two numbers.
_CHARACTERS_PER_COMPARISON = 64
FIRST_FIELD = attrgetter("f0")
STEPS_PER_SHORT_SORT = 8
"""For each element."""


def comparison_price(longest: int) -> int:
    """Give the steps for comparing two values, if a text among them may be so long."""
    return 1 + longest // _CHARACTERS_PER_COMPARISON


def sort_if_short(task: Task, items: list[Any], key: Key = None) -> bool:
    """Sort a few numbers or strings in place, by one call. Return whether it was such a list."""
    if len(items) > scans.SMALL or not scans.is_sortable([*map(key, items)] if key else items, 0):
        return False
    task.pay(len(items) * STEPS_PER_SHORT_SORT)
    items.sort(key=key)
    return True


def in_order(task: Task, items: list[Any], longest: int, key: Key = None) -> list[Any]:
    """Return `items` sorted. Their keys all compare, and no text among those is over `longest`."""
    price = comparison_price(longest)
    size = max(_MAX_RUN // price, 1)
    task.allocate_elements(len(items) * (1 if len(items) <= size else 2))
    runs = deque[list[Any]]()
    for start in range(0, len(items), size):
        run = items[start : start + size]
        task.charge(len(run) * price * len(run).bit_length() // 2)
        run.sort(key=key)
        runs.append(run)
    while len(runs) > 1:
        pairs, odd = divmod(len(runs), 2)
        for _ in range(pairs):
            runs.append(_merged(task, runs.popleft(), runs.popleft(), size, price, key))
        runs.rotate(-odd)
    return runs.pop() if runs else []


def _merged(
    task: Task, left: list[Any], right: list[Any], size: int, price: int, key: Key
) -> list[Any]:
    whole: list[Any] = []
    i = j = 0
    while i < len(left) and j < len(right):
        ours, theirs = left[i : i + size], right[j : j + size]
        task.charge((len(ours) + len(theirs)) * price)
        our_last, their_last = (key(run[-1]) if key else run[-1] for run in (ours, theirs))
        # What comes after the lesser of the two may have to wait for elements not yet taken.
        if their_last < our_last:
            del ours[bisect_right(ours, their_last, key=key) :]
        else:
            del theirs[bisect_left(theirs, our_last, key=key) :]
        whole += sorted(ours + theirs, key=key)
        i, j = i + len(ours), j + len(theirs)
    task.bulk(len(left) - i + len(right) - j)
    whole += left[i:]
    whole += right[j:]
    return whole
