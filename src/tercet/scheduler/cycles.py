"""Frees the garbage that scripts leave in cycles.

Python's collector is paced by the number of objects, so it lets gigabytes pile up in a few arrays
that hold themselves. But a collection goes through the host's whole heap and cannot pause, and
most garbage has no cycle. So one is made only when scripts have dropped much, and the heap has
grown nonetheless; and then of the young objects first. There is one heap, and so one tally for all
engines.

Python's pace is too quick, though, for a script that builds and drops large structures: each is
gone through several times before it dies. So while a host waits for a long call, it is `relax`ed.
"""

import gc
import os
import sys
from collections.abc import Callable
from functools import cache
from time import perf_counter

_LEAST_SLACK = 4 << 20
_LARGEST_SMALL_BLOCK = 512  # SMALL_REQUEST_THRESHOLD in CPython's allocator
# After a whole collection, the host has this many times as long before scripts force the next.
_REST = 4

# Python goes through so many young objects in about 10 ms. No host would choose this very number.
_RELAXED_THRESHOLD = 50_003

_usual_threshold = 0
_dropped = 0
_rests_until = 0.0
_levels: list[int] | None = None
"""The lowest that each gauge has read since the last collection."""


def note(
    charged: int, alive: int, most_alive: int, limit: int, give_way: Callable[[], bool] = bool
) -> int:
    """Of a script's `charged` bytes, only `alive` are held. Collect the rest if it is in cycles.

    `most_alive` is what this last returned for the script, or 0. `give_way` is called for as long
    as it is too soon to collect, unless it returns that the script cannot be paused.
    """
    global _levels
    slack = max(limit // 4, _LEAST_SLACK)
    if most_alive - alive > 2 * slack:
        # The levels may include this data, so it could lie dead without their rising.
        most_alive, _levels = alive, None
    if _has_piled_up(max(charged - alive, 0), slack):
        _collect(give_way)
    return max(most_alive, alive)


def relax() -> None:
    global _usual_threshold
    if 0 < (threshold := gc.get_threshold()[0]) < _RELAXED_THRESHOLD:
        _usual_threshold = threshold
        gc.set_threshold(_RELAXED_THRESHOLD)


def end_relaxing() -> None:
    if gc.get_threshold()[0] == _RELAXED_THRESHOLD:
        gc.set_threshold(_usual_threshold)


def _has_piled_up(dropped: int, slack: int) -> bool:
    global _dropped
    _dropped += dropped
    if _dropped < slack:
        return False
    _dropped = 0
    if not _has_grown(slack):
        return False
    gc.collect(1)
    return _has_grown(slack)


def _has_grown(slack: int) -> bool:
    global _levels
    levels, now = _levels, _read_gauges()
    if levels and now and all(new - old < slack for old, new in zip(levels, now, strict=True)):
        _levels = list(map(min, levels, now))
        return False
    return True


def _collect(give_way: Callable[[], bool]) -> None:
    global _dropped, _levels, _rests_until
    rests_until = _rests_until
    try:
        while perf_counter() < rests_until and give_way():
            pass
    except BaseException:
        _dropped = 1 << 62  # The next to drop anything takes this up.
        raise
    if _rests_until == rests_until:  # Or else another script has had it done meanwhile.
        began = perf_counter()
        gc.collect()
        _levels = _read_gauges()
        _rests_until = (now := perf_counter()) + _REST * (now - began)


def _read_gauges() -> list[int] | None:
    """Measure large blocks, small blocks and the process, in bytes. It takes Linux and glibc.

    The size of the process would not do alone: freed memory often stays in it, and so every
    collection would raise the level at which the next is made.
    """
    large_blocks = _malloc_gauge()
    if large_blocks is None:
        return None
    try:
        with open("/proc/self/statm", "rb") as sizes:
            pages = int(sizes.read().split()[1])
    except OSError:
        return None
    small_blocks = sys.getallocatedblocks() * _LARGEST_SMALL_BLOCK
    return [large_blocks(), small_blocks, pages * os.sysconf("SC_PAGE_SIZE")]


@cache
def _malloc_gauge() -> Callable[[], int] | None:
    import ctypes

    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "mallinfo2"):
        return None

    class Statistics(ctypes.Structure):
        _fields_ = (
            ("_arena_to_hblks", ctypes.c_size_t * 4),
            ("hblkhd", ctypes.c_size_t),
            ("_usmblks_fsmblks", ctypes.c_size_t * 2),
            ("uordblks", ctypes.c_size_t),
            ("_fordblks_keepcost", ctypes.c_size_t * 2),
        )

    libc.mallinfo2.restype = Statistics

    def in_use() -> int:
        statistics = libc.mallinfo2()
        return int(statistics.hblkhd + statistics.uordblks)

    return in_use
