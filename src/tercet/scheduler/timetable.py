"""The fibers, and the host's functions, that wait for the clock."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import count
from operator import attrgetter
from typing import Any

from tercet.runtime.compiled import compiled
from tercet.scheduler.clock import Ticks
from tercet.scheduler.fiber import Fiber

_NUMBER = attrgetter("number")


class Timetable:
    __slots__ = (
        "_blanks",
        "_serials",
        "_sleepers",
        "calls",
        "frame_waiters",
    )

    def __init__(self) -> None:
        self.frame_waiters: dict[Fiber, None] = {}
        self._sleepers: list[list[Any]] = []
        """A heap of deadline, serial number and fiber. A fiber that leaves blanks its entry."""
        self._blanks = 0
        self._serials = count()
        self.calls: list[tuple[int, int, Callable[[], object]]] = []
        """A heap like it, of the host's functions."""

    def add_call(self, function: Callable[[], object], deadline: int) -> None:
        heappush(self.calls, (deadline, next(self._serials), function))

    def make_due_calls(self, now: int) -> None:
        """Those that are added meanwhile wait for the next time, so that this one ends."""
        calls, newest = self.calls, next(self._serials)
        while calls and calls[0][0] <= now and calls[0][1] < newest:
            heappop(calls)[2]()

    @compiled
    def add_sleeper(self, fiber: Fiber, deadline: Ticks) -> None:
        fiber.timer = [deadline, next(self._serials), fiber]
        heappush(self._sleepers, fiber.timer)

    def remove(self, fiber: Fiber) -> None:
        self.frame_waiters.pop(fiber, None)
        if fiber.timer is not None:
            fiber.timer[2] = None
            fiber.timer = None
            self._blanks += 1
            if self._blanks * 2 > len(self._sleepers):
                self._sleepers = [entry for entry in self._sleepers if entry[2] is not None]
                heapify(self._sleepers)
                self._blanks = 0

    def rebuild(self, sleepers: list[Fiber], frame_waiters: list[Fiber]) -> None:
        """Hold just these. One that was taken out, and not yet made ready, is due at once."""
        self.frame_waiters = dict.fromkeys(frame_waiters)
        for fiber in sleepers:
            if fiber.timer is None or fiber.timer[2] is None:
                fiber.timer = [0, next(self._serials), fiber]
        self._sleepers, self._blanks = sorted(fiber.timer for fiber in sleepers if fiber.timer), 0

    @compiled
    def next_deadline(self) -> Ticks | None:
        sleepers = self._sleepers
        while sleepers and sleepers[0][2] is None:
            heappop(sleepers)
            self._blanks -= 1
        return sleepers[0][0] if sleepers else None

    @compiled
    def take_due(self, now: Ticks, new_frame: bool) -> list[Fiber]:
        """Remove the fibers whose time has come, and return them in the order they were started."""
        due: list[Fiber] = []
        if new_frame:
            due += self.frame_waiters
            self.frame_waiters.clear()
        while self.next_deadline() is not None and self._sleepers[0][0] <= now:
            fiber: Fiber = heappop(self._sleepers)[2]
            fiber.timer = None
            due.append(fiber)
        due.sort(key=_NUMBER)
        return due
