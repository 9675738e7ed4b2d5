"""The engine's time, kept in whole ticks so that sums of frames and sleeps are exact."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TypeAlias

from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.instance import LONGEST_WAIT, Clock, ClockKind

Ticks: TypeAlias = int
"""It may not fit 64 bits."""
TICKS = 705_600_000
"""Ticks in a second: a multiple of 1,000 and of every common frame rate."""
_MAX_FRAME_RATE = 1000
_TOO_LONG = f"A wait can last at most {LONGEST_WAIT:g} seconds"


@compiled
def to_ticks(seconds: float) -> Ticks:
    """Round a length of time. Any at all lasts a tick, so waiting out a remainder gets there."""
    return (round(min(seconds, LONGEST_WAIT) * TICKS) or 1) if seconds > 0 else 0


@compiled
def ticks_to_wait(seconds: float) -> Ticks:
    if not seconds <= LONGEST_WAIT:
        raise Fault(_TOO_LONG)
    return to_ticks(seconds)


class EngineClock(Clock):
    __slots__ = ("_followed", "_followers", "_frame_began", "_frame_slot", "_ticks")

    def __init__(self, kind: ClockKind) -> None:
        super().__init__(kind)
        self._ticks: Ticks = 0
        self._followers: dict[object, None] = {self: None} if self.real else {}
        """While there are any, the clock follows the wall."""
        self._followed = (0, perf_counter())
        """What it and the wall showed when it began to follow, or was last stepped."""
        self._frame_began = 0
        self._frame_slot = 0
        """When the present frame was due. Counting from here keeps a real frame rate steady."""

    @compiled
    def ticks(self) -> Ticks:
        if not self._followers:
            return self._ticks
        ticks, wall = self._followed
        return ticks + int((perf_counter() - wall) * TICKS)

    @compiled
    def now(self, shift: Ticks = 0) -> float:
        return (self.ticks() + shift) / TICKS

    def follow(self, follower: object) -> None:
        """Have a stepped clock follow the wall until `follower`, and every other, is released."""
        if not self.virtual:
            if not self._followers:
                self._followed = (self._ticks, perf_counter())
            self._followers[follower] = None

    @compiled
    def release(self, follower: object) -> None:
        if self._followers and follower in self._followers:
            self._ticks = self.ticks()
            del self._followers[follower]

    @contextmanager
    def halted(self) -> Iterator[None]:
        """Have it stand still, whatever the wall does."""
        self._ticks = self.ticks()
        followers, self._followers = self._followers, {}
        try:
            yield
        finally:
            self._followers, self._followed = followers, (self._ticks, perf_counter())

    def step(self, ticks: int) -> None:
        """Move on by `ticks`. What it is following of the wall counts toward them."""
        start = self._followed[0] if self._followers else self._ticks
        self._ticks = max(self.ticks(), 0 if self.real else start + ticks)
        if self._followers and not self.real:
            self._followed = (self._ticks, perf_counter())

    def frame_due(self, count: int = 1) -> int:
        """Return when the frame `count` after the present one begins."""
        return self._frame_slot + count * self._period()

    def move_to(self, ticks: int) -> None:
        """Move a virtual clock on. Any other only takes note of the time."""
        self._ticks = max(self._ticks, ticks) if self.virtual else self.ticks()

    def begin_frame(self) -> None:
        now, due = self._ticks, self.frame_due()
        self.frame += 1
        self.frame_seconds = (now - self._frame_began) / TICKS
        self._frame_began = now
        self._frame_slot = due if self._followers and 0 <= now - due < self._period() else now

    def pass_frames(self, most: int) -> int:
        """Count the frames, up to `most`, that have gone by with nobody waiting for them."""
        period = self._period()
        count = min((self._ticks - self._frame_slot) // period, most)
        if count > 0:
            self.frame += count
            self.frame_seconds = period / TICKS
            self._frame_began = self._frame_slot = self._frame_slot + count * period
        return count

    def _period(self) -> int:
        rate = self.frame_rate
        return to_ticks(1 / min(rate, _MAX_FRAME_RATE)) if rate > 0 else TICKS // 60
