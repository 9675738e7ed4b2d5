"""Tells the time that a script has used from the time in which its thread was kept from running.

A *stall* is wall time in which the thread used no processor. It is the script's only if the host
blocked on the script's behalf. The processor's clocks take a system call to read, so they are read
about once a millisecond.
"""

import _thread
import sys
from time import process_time, thread_time

from tercet.runtime.threads import unpatched

READING_SECONDS = 0.001
# Windows adds to a thread's time in steps of about 16 ms, and so runs ahead of the wall at times.
_MOST_AHEAD = 0.02
# A thread that waits for the GIL wakes once in each switch interval, and then waits for a core.
_WAKING_SLACK = 1.25


class Stalls:
    __slots__ = (
        "_ahead",
        "_all",
        "_own",
        "_sleeps",
        "_thread",
        "_unbroken",
        "read_at",
    )

    def __init__(self) -> None:
        self.read_at = 0.0
        self._thread = 0
        self._own = self._all = self._ahead = self._unbroken = 0.0
        self._sleeps: int | None = None

    def read(self, now: float, *, crossed: bool) -> float:
        """Return the seconds since the last reading for which no script is to blame.

        `crossed` tells whether the host's code, which may block, has run for one meanwhile.
        """
        thread, own, every, sleeps = unpatched(_thread, "get_ident")(), *_clocks()
        used, others = own - self._own, (every - self._all) - (own - self._own)
        stall = now - self.read_at - used - self._ahead
        slept = None if sleeps is None or self._sleeps is None else sleeps - self._sleeps
        same_thread = thread == self._thread
        self.read_at, self._thread = now, thread
        self._own, self._all, self._sleeps = own, every, sleeps
        if not same_thread:
            self._ahead = self._unbroken = 0.0
            return 0.0
        self._ahead, stall = min(max(-stall, 0.0), _MOST_AHEAD), max(stall, 0.0)
        self._unbroken += used
        if crossed and slept != 0:
            stall -= self._blocked(stall, others, slept)
        return stall

    def _blocked(self, stall: float, others: float, slept: int | None) -> float:
        """Estimate how much of a stall was not spent waiting for the GIL."""
        interval = sys.getswitchinterval()
        # Where sleeps are not counted, each other thread is taken to have had one turn.
        turns = _thread._count() if slept is None else slept
        blocked = stall - min(2 * others, turns * interval * _WAKING_SLACK)
        # The GIL is taken only from a thread that has had it for a whole interval.
        if self._unbroken < interval / 4:
            blocked = max(blocked, min(stall, interval))
        if stall > READING_SECONDS:
            self._unbroken = 0.0
        return max(blocked, 0.0)


def _clocks() -> tuple[float, float, int | None]:
    """Read the thread's time, the process's, and how often the thread has gone to sleep."""
    if sys.platform != "linux":
        return thread_time(), process_time(), None
    from resource import RUSAGE_THREAD, getrusage

    return thread_time(), process_time(), getrusage(RUSAGE_THREAD).ru_nvcsw
