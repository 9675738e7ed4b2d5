"""The engine's time, kept in whole ticks so that sums of frames and sleeps are exact."""

from time import monotonic

from tercet.runtime.instance import Clock

TICKS = 705_600_000
"""Ticks in a second: a multiple of 1,000 and of every common frame rate."""
_MAX_SECONDS = 1e12
_MAX_FRAME_RATE = 1000


def to_ticks(seconds: float) -> int:
    """Round a length of time. Any at all lasts a tick, so waiting out a remainder gets there."""
    return max(round(min(seconds, _MAX_SECONDS) * TICKS), 1) if seconds > 0 else 0


class EngineClock(Clock):
    def __init__(self, *, virtual: bool) -> None:
        super().__init__(virtual=virtual)
        self._origin = monotonic()
        self._ticks = 0
        self._frame_began = 0
        self._frame_slot = 0
        """When the present frame was due. Counting from here keeps a real frame rate steady."""

    def ticks(self) -> int:
        return self._ticks if self.virtual else int((monotonic() - self._origin) * TICKS)

    def now(self) -> float:
        return self.ticks() / TICKS

    def frame_due(self, count: int = 1) -> int:
        """Return when the frame `count` after the present one begins."""
        return self._frame_slot + count * self._period()

    def move_to(self, ticks: int) -> None:
        """Move a virtual clock on; a real one only takes note of the time."""
        self._ticks = max(self._ticks, ticks) if self.virtual else self.ticks()
        self.elapsed = self._ticks / TICKS

    def begin_frame(self) -> None:
        now, due = self._ticks, self.frame_due()
        self.frame += 1
        self.frame_seconds = (now - self._frame_began) / TICKS
        self._frame_began = now
        self._frame_slot = due if not self.virtual and 0 <= now - due < self._period() else now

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
