"""Keeps dictionaries free of keys that were chosen to collide.

Python does not randomise the hashes of numbers. One search through colliding keys is a slow op like
any other. But growing or copying a dictionary repeats the searches for all its keys in one call
that nothing can interrupt, so a key whose search is long is not let in.
"""

from time import perf_counter
from typing import Any

from tercet.runtime.errors import LimitReached
from tercet.runtime.fast import FEW_KEYS
from tercet.runtime.task import ENTRY_BYTES, Task

# Python tells nothing of a search but its time. Both of these stand for several hundred probes,
# which chance never gives.
_SUSPECT_SECONDS = 1.5e-6
_MOST_SLOWDOWN = 20


def admit(task: Task, table: dict[Any, Any], key: Any) -> None:
    """Pay for the entry of `key`, if `table` has none."""
    began = perf_counter()
    if key in table:
        return
    suspect = perf_counter() - began > _SUSPECT_SECONDS and len(table) > FEW_KEYS
    if suspect and type(key) is not str and _time(table, key) > _MOST_SLOWDOWN * _time({}, key):
        raise LimitReached("seconds", "The keys of this dictionary collide too often to add more")
    task.allocate(ENTRY_BYTES)


def _time(table: dict[Any, Any], key: Any) -> float:
    times = []
    for _ in range(5):
        began = perf_counter()
        any(map(table.__contains__, [key] * 8))
        times.append(perf_counter() - began)
    return min(times)
