"""The walk that finds how much memory a script holds."""

import gc
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from sys import getrefcount, getsizeof
from typing import TYPE_CHECKING, Any

from tercet.machine.stack import Stack
from tercet.runtime.errors import Unwind
from tercet.runtime.host import HostObject
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES
from tercet.runtime.values import Value
from tercet.scheduler import pools
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.greenlets import python_frames

if TYPE_CHECKING:
    from tercet.scheduler.instance import ScriptInstance

FIBER_BYTES = 1024
GREENLET_BYTES = 16 * 1024
_FRAME_BYTES = 80
# About a quarter of a millisecond's work.
_BATCH = 512
# A primitive that is in the middle of its work holds script data in its locals. A host function's
# own data is not the script's.
_DATA_PACKAGES = ("tercet.languages", "tercet.library", "tercet.runtime", "tercet.interop")
_FUNCTION_FRAME = 0x1  # inspect.CO_OPTIMIZED
_NUMBERS = frozenset({int, float, type(None)})

_IGNORED, _TEXT, _SEQUENCE, _TABLE, _SLOTTED, _STACK, _ERROR, _OPAQUE = range(8)


def weigh(instance: "ScriptInstance") -> Iterator[int]:
    """Yield the bytes found so far, often enough for the caller to pause or give up.

    Numbers are counted in the price of the element or slot that holds them. Free room that its
    objects pin counts as far as it is more than the limit, and `pools.LEAST_ALLOWED`.
    """
    with closing(pools.Waste(max(instance.limits.memory or 0, pools.LEAST_ALLOWED))) as waste:
        for total in _walk(instance, waste):
            yield total + max(waste.excess, 0)


def _walk(instance: "ScriptInstance", waste: pools.Waste) -> Iterator[int]:
    roots: list[Any] = [instance.env, instance.state, instance.variables]
    roots += instance.marshaller.lent()
    total = 0
    for fiber in list(instance.fibers):
        roots += (fiber.state, fiber.result, fiber.unfinished, *fiber.frames)
        total += FIBER_BYTES + _gather(fiber, roots)
        if fiber.hosts:
            yield total

    seen: set[int] = set()
    sorts: dict[type, int] = {}
    pending: list[Any] = []
    long: list[Iterator[Any]] = [iter(roots)]
    while pending or long:
        if pending:
            batch = pending[-_BATCH:]
            del pending[-_BATCH:]
        else:
            batch = _next_batch(long)
        if _NUMBERS.issuperset(map(type, batch)):
            batch = []
        found = []
        for item, holders in zip(batch, list(map(getrefcount, batch)), strict=True):
            cls = type(item)
            sort = sorts.get(cls)
            if sort is None:
                sort = sorts[cls] = _sort_of(cls)
            if sort == _IGNORED:
                continue
            # Its one holder, `batch` and the argument. Only what has more can come again.
            if holders > 3:
                if id(item) in seen:
                    continue
                seen.add(id(item))
            found.append(item)
            if sort == _TEXT:
                total += item.__sizeof__()
            elif sort == _SLOTTED:
                total += 3 * cls.__basicsize__ - 16
                pending += gc.get_referents(item)
            elif sort == _SEQUENCE:
                # Machine code shortens a list without giving its room back.
                total += max(item.__sizeof__(), OBJECT_BYTES + len(item) * ELEMENT_BYTES)
                if len(item) <= _BATCH // 8:
                    pending += item
                else:
                    long.append(iter(item))
            elif sort == _TABLE:
                total += max(getsizeof(item), OBJECT_BYTES + len(item) * ENTRY_BYTES)
                if len(item) <= _BATCH // 8:
                    pending += item
                    pending += item.values()
                else:
                    long.append(chain(item, item.values()))
            elif sort == _STACK:
                total += item.weigh(pending)
            elif sort == _ERROR:
                total += 8 * OBJECT_BYTES
                pending += item.message, item.hint
            else:
                total += 2 * OBJECT_BYTES + sum((item.stored or {}).values())
            if sort in (_SEQUENCE, _TABLE) and isinstance(item, Value):
                pending += (getattr(item, slot) for slot in _slots_of(cls))
        waste.sample(found)
        item, found = None, []
        yield total


def _next_batch(long: list[Iterator[Any]]) -> list[Any]:
    try:
        batch = list(islice(long[-1], _BATCH))
    except RuntimeError:  # It was changed during a pause, by code that paid for the change.
        batch = []
    if len(batch) < _BATCH:
        long.pop()
    return batch


def _sort_of(cls: type) -> int:
    if issubclass(cls, str | bytes | bytearray):
        return _TEXT
    if issubclass(cls, list | tuple | deque | set | frozenset):
        return _SEQUENCE
    if issubclass(cls, dict):
        return _TABLE
    if issubclass(cls, HostObject):
        return _OPAQUE
    if issubclass(cls, Value):
        return _SLOTTED
    if issubclass(cls, Stack):
        return _STACK
    return _ERROR if issubclass(cls, Unwind) else _IGNORED


def _slots_of(cls: type) -> list[str]:
    return [slot for base in cls.__mro__ for slot in vars(base).get("__slots__", ())]


def _gather(fiber: Fiber, roots: list[Any]) -> int:
    """Add what the fiber's open Python frames hold to `roots`, and return the size of those."""
    size = len(fiber.hosts) * GREENLET_BYTES
    for frame in python_frames(fiber):
        size += _FRAME_BYTES + 8 * frame.f_code.co_nlocals
        module = frame.f_globals.get("__name__", "")
        if module.startswith(_DATA_PACKAGES) and frame.f_code.co_flags & _FUNCTION_FRAME:
            variables = frame.f_locals
            roots += variables.values()
            # Before Python 3.13 this is a copy that stays on the frame, keeping garbage alive.
            if type(variables) is dict:
                variables.clear()
    return size
