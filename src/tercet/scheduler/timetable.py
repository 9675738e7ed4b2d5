"""The jobs, and the host's functions, that wait for the clock."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

from tercet.embed.jobs import Job


class Timetable:
    def __init__(self) -> None:
        self.frame_waiters: dict[Job, None] = {}
        self._sleepers: list[list[Any]] = []
        """A heap of deadline, serial number and job. A job that leaves blanks its entry."""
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

    def add_sleeper(self, job: Job, deadline: int) -> None:
        job.alarm_entry = [deadline, next(self._serials), job]
        heappush(self._sleepers, job.alarm_entry)

    def remove(self, job: Job) -> None:
        self.frame_waiters.pop(job, None)
        if job.alarm_entry is not None:
            job.alarm_entry[2] = None
            job.alarm_entry = None
            self._blanks += 1
            if self._blanks * 2 > len(self._sleepers):
                self._sleepers = [entry for entry in self._sleepers if entry[2] is not None]
                heapify(self._sleepers)
                self._blanks = 0

    def next_deadline(self) -> int | None:
        sleepers = self._sleepers
        while sleepers and sleepers[0][2] is None:
            heappop(sleepers)
            self._blanks -= 1
        return sleepers[0][0] if sleepers else None

    def take_due(self, now: int, *, new_frame: bool) -> list[Job]:
        """Remove the jobs whose time has come, and return them in the order they were started."""
        due: list[Job] = []
        if new_frame:
            due += self.frame_waiters
            self.frame_waiters.clear()
        while (deadline := self.next_deadline()) is not None and deadline <= now:
            job = heappop(self._sleepers)[2]
            job.alarm_entry = None
            due.append(job)
        due.sort(key=lambda job: job.number)
        return due
