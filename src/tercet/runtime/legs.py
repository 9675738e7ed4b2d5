"""Legs: the pooled greenlets on which tasks run.

A task runs on one leg at first. It takes another for a coroutine, and whenever recursion has used
up a leg's Python frames or C stack. Every leg is entered from the stack of the task's resumer, so
each starts shallow.
"""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from greenlet import getcurrent, greenlet

from tercet.source.recursion import frames_left

if TYPE_CHECKING:
    from tercet.runtime.task import Task

# Frames kept free for a primitive or a host function called from the deepest script frame.
_RESERVE = 200
# Bounds the C stack that calls back and forth through Python can take, whatever the host's limit.
_MAX_FRAMES = 700
_MAX_IDLE = 64


class Leg(greenlet):
    __slots__ = ("body", "caller", "failure", "frames", "native", "result", "task")

    def __init__(self) -> None:
        super().__init__(_serve_for_ever)
        self.task: Task | None = None
        self.body: Callable[[], Any] | None = None
        self.caller: Leg | None = None
        """The leg that goes on when this one's body ends."""
        self.result: Any = None
        self.failure: BaseException | None = None
        self.frames = 0
        """How many script frames of bytecode fit."""
        self.native: Any = None
        """Machine code's state on this leg, if it has run any. `roots()` lists what it holds."""

    def serve(self) -> greenlet:
        """Run the body, and return the greenlet to go back to."""
        task, body = self.task, self.body
        assert task is not None
        assert body is not None
        if not self.frames:
            self.frames = script_frames(frames_left())
        task.floor = max(task.room - self.frames, 0)
        try:
            if task.pending is not None:
                task.raise_pending()
            self.result = body()
        except BaseException as error:
            self.failure = error
        self.body = None
        return task.resumer


def _serve_for_ever() -> None:
    # An idle leg must hold no reference to itself: a waiting greenlet in a cycle is never freed.
    while True:
        cast(Leg, getcurrent()).serve().switch()


def script_frames(left: int) -> int:
    """Return how many of the `left` Python frames a script's own calls may use."""
    return min(max(left - _RESERVE, left // 4, 1), _MAX_FRAMES)


class _Pool(threading.local):
    def __init__(self) -> None:
        self.idle: list[Leg] = []


_pool = _Pool()


def take_leg(task: "Task", body: Callable[[], Any]) -> Leg:
    idle = _pool.idle
    leg = idle.pop() if idle else Leg()
    leg.task = task
    leg.body = body
    return leg


def finish_leg(leg: Leg) -> Any:
    """Give back a leg whose body has ended, and return or raise what the body did."""
    result, error = leg.result, leg.failure
    leg.task = leg.caller = leg.gr_context = leg.result = leg.failure = None
    idle = _pool.idle
    # A leg keeps the depth at which it was made, so one made by a deep host is not worth keeping.
    if leg.frames >= _RESERVE and len(idle) < _MAX_IDLE:
        idle.append(leg)
    if error is None:
        return result
    try:
        raise error
    finally:
        del error


def current_task() -> "Task | None":
    """Return the task that the calling code runs on, as a host function does."""
    leg = getcurrent()
    return leg.task if type(leg) is Leg else None
