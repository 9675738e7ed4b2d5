"""Has a script's changes to the list, dictionary or record in an attribute reach the host.

Reading such an attribute gives the script a copy, on which all its fast paths work. Each copy is
kept with a snapshot, for as long as the script holds it. Before the host can next look, the two are
compared, and a copy that has changed is written back as if it had been assigned.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from sys import getrefcount
from typing import Any

from tercet.runtime.fast import SMALL
from tercet.runtime.task import Task

Storage = Callable[[Any], list[Any] | dict[Any, Any] | None]

# So many of the newest copies, if they are small, are compared before each call of the host.
# Comparing all would make a loop of such calls quadratic, so the rest wait until the task waits.
_RECENT = 8
_LEAST_WEIGHT = 4096


class Copy:
    def __init__(
        self,
        value: Any,
        storage: Storage,
        land: "partial[None]",
        snapshots: Sequence[tuple[Any, Any]] = (),
    ) -> None:
        """`land` writes it back, or raises `Fault`. A restored one brings its `snapshots`."""
        self.value = value
        self.land = land
        self._storage = storage
        self._containers: list[Any] = []
        self._snapshots: dict[int, Any] = {}
        self._unheld: list[int] = []
        self.weight = 0
        self.take_snapshot(snapshots)

    def snapshots(self) -> list[tuple[Any, Any]]:
        """Return each of its containers, with the members that it had."""
        return [(each, self._snapshots[id(each)]) for each in self._containers]

    def take_snapshot(self, earlier: Sequence[tuple[Any, Any]] = ()) -> None:
        known = {id(container): members for container, members in earlier}
        self._containers, self._snapshots, self.weight = [self.value], {}, 0
        holders = {id(self.value): 1}
        for container in self._containers:
            members: Any = known.get(id(container), self._storage(container))
            self._snapshots[id(container)] = members.copy()
            self.weight += 1 + len(members)
            for member in members.values() if type(members) is dict else members:
                if type(member) not in _SCALARS and self._storage(member) is not None:
                    if id(member) not in holders:
                        self._containers.append(member)
                    holders[id(member)] = holders.get(id(member), 0) + 2
        # The two more are `_containers` and the argument of `getrefcount`.
        self._unheld = [holders[id(container)] + 2 for container in self._containers]

    def is_held(self) -> bool:
        """Whether the script can still reach any part of it."""
        return any(map(int.__gt__, map(getrefcount, self._containers), self._unheld))

    def may_have_changed(self) -> bool:
        # Members that are still the same objects compare at once, however deep they are.
        try:
            return any(self._storage(c) != self._snapshots[id(c)] for c in self._containers)
        except RecursionError:
            return True

    def was(self, fresh: Any) -> bool:
        """Whether, at its snapshot, it was like another value of the script's."""
        pairs = [(self.value, fresh)]
        for old, new in pairs:
            before, now = self._snapshots.get(id(old)), self._storage(new)
            if before is None or now is None:
                if old != new and old == old:
                    return False
            elif type(before) is not type(now) or len(before) != len(now):
                return False
            elif isinstance(now, dict) and isinstance(before, dict):
                if before.keys() != now.keys():
                    return False
                pairs += ((before[key], now[key]) for key in now)
            else:
                pairs += zip(before, now, strict=True)
        return True


_SCALARS = frozenset({int, float, str, bool, type(None)})


class Copies:
    """Those of one script, oldest first."""

    def __init__(self) -> None:
        self._all: list[Copy] = []
        self._weight = 0
        self._prune_at = _LEAST_WEIGHT

    def __bool__(self) -> bool:
        return bool(self._all)

    def __iter__(self) -> Iterator[Copy]:
        return iter(self._all)

    def add(self, task: Task, copy: Copy) -> None:
        if self._weight > self._prune_at:
            self.settle(task, everything=True)
            self._prune_at = max(2 * self._weight, _LEAST_WEIGHT)
        self.keep(copy)

    def keep(self, copy: Copy) -> None:
        self._all.append(copy)
        self._weight += copy.weight

    def settle(self, task: Task, *, everything: bool) -> None:
        """Write back what has changed, and forget what the script has let go of."""
        first = 0 if everything else max(len(self._all) - _RECENT, 0)
        # Writing back runs the host's code, which may come here again, so they are taken out.
        chosen, kept = self._all[first:][::-1], []
        del self._all[first:]
        try:
            while chosen:
                copy = chosen.pop()
                self._weight -= copy.weight
                held = copy.is_held()
                if (everything or not held or copy.weight <= SMALL) and copy.may_have_changed():
                    copy.land(task, copy)
                    copy.take_snapshot()
                    held = copy.is_held()
                if held:
                    kept.append(copy)
                    self._weight += copy.weight
        finally:
            self._all += (*kept, *chosen[::-1])
