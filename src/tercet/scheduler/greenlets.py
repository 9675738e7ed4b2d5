"""Keeps Python's own frames over a pause. No other module knows of greenlets.

A script's frames are data. But a host function may wait in the middle of its body, and a long
library call may have to be paused. So a turn runs on a pooled greenlet, a *worker*, which in those
cases is parked with its fiber. A blocking call needs none: it can wait where it stands.
"""

import _thread
import sys
from collections.abc import Callable, Iterator
from contextvars import Context, copy_context
from operator import call
from types import FrameType
from typing import Any, Literal, TypeVar
from weakref import ref

from greenlet import getcurrent, greenlet

from tercet.runtime.compiled import compiled
from tercet.runtime.threads import unpatched
from tercet.scheduler.fiber import Fiber
from tercet.source.recursion import frames_left

T = TypeVar("T")

_MAX_IDLE = 16
# A greenlet starts at the depth of the one that starts it. With fewer frames left than this it is
# not worth keeping.
_ROOMY_FRAMES = 400


class Seat:
    """What Tercet keeps for each greenlet that has used it, the host's own too."""

    __slots__ = ("fiber", "thread")

    def __init__(self, thread: object) -> None:
        self.thread = thread
        """The same for all the greenlets of one thread, and for no others."""
        self.fiber: Fiber | None = None
        """The one that it is running for."""


class _Worker(greenlet):
    __slots__ = ("home", "roomy", "tercet_seat", "work")
    work: Callable[[], object] | None
    roomy: bool
    home: "ref[_Thread]"
    tercet_seat: Seat


def _serve() -> None:
    # An idle worker must hold no reference to itself: a waiting greenlet in a cycle is never freed.
    while True:
        _do_work(getcurrent()).switch()


def _do_work(worker: Any) -> greenlet:
    if worker.work is not None:
        call(worker.work)
        worker.work = None
    parent: greenlet = worker.parent
    return parent


def _hatch(worker: _Worker) -> None:
    """Start workers from this one shallow place, however deep the stack that asks for them."""
    waiting = [worker]
    del worker
    while True:
        waiting.append(waiting.pop().switch())


class _Thread:
    """Lives as long as one thread. The system's own numbers for threads are used again."""


class _Pool(unpatched(_thread, "_local")):  # type: ignore[misc]
    def __init__(self) -> None:
        self.thread = _Thread()
        self.token = object()
        self.idle: list[_Worker] = []
        self.hatchery: greenlet | None = None


_pool = _Pool()


def _take(fiber: Fiber, work: Callable[[], object], context: Context | None) -> _Worker:
    idle = _pool.idle
    worker = idle.pop() if idle else _new_worker()
    worker.work, worker.tercet_seat.fiber, worker.gr_context = work, fiber, context
    return worker


def _new_worker() -> _Worker:
    worker = _Worker(_serve)
    worker.work, worker.tercet_seat, worker.home = None, Seat(_pool.token), ref(_pool.thread)
    if not _pool.hatchery:
        _pool.hatchery = greenlet(_hatch) if frames_left() >= _ROOMY_FRAMES else None
    worker.roomy = _pool.hatchery is not None
    if _pool.hatchery is not None:
        _pool.hatchery.parent = getcurrent()
        _pool.hatchery.switch(worker)
    return worker


def _give_back(worker: _Worker) -> None:
    worker.tercet_seat.fiber = worker.gr_context = None
    if worker.roomy and len(_pool.idle) < _MAX_IDLE:
        _pool.idle.append(worker)


@compiled
def current_seat() -> Seat:
    here: Any = getcurrent()
    try:
        return here.tercet_seat  # type: ignore[no-any-return]
    except AttributeError:
        seat = here.tercet_seat = Seat(_pool.token)
    return seat


@compiled
def current_fiber() -> Fiber | None:
    """Return the fiber that the calling code runs for, as a host function does."""
    return current_seat().fiber


def on_callers_stack(fiber: Fiber | None, work: Callable[[], T]) -> T:
    """Do `work` right here, with `fiber` as the current one."""
    seat = current_seat()
    outer = seat.fiber
    try:
        seat.fiber = fiber
        return work()
    finally:
        seat.fiber = outer


@compiled
def run_inline(fiber: Fiber, seat: Seat) -> None:
    """Let a new fiber proceed on this stack, which has no other, and in this very context."""
    here: Any = getcurrent()
    try:
        seat.fiber, fiber.inline, fiber.hosts = fiber, True, (here,)
        fiber.proceed()
    finally:
        seat.fiber, fiber.inline, fiber.hosts = None, False, ()
    if fiber.frames:
        fiber.context = here.gr_context or copy_context()


def run_on_worker(fiber: Fiber, work: Callable[[], object] | None = None) -> None:
    """Let a fiber proceed, from where it was parked if it was. While parked it has `hosts`.

    Any `work` is done in place of that, and may `lend` the worker to other fibers.
    """
    hosts, error = fiber.hosts, None
    worker = hosts[0] if hosts else _take(fiber, work or fiber.proceed, fiber.context)
    worker.parent = getcurrent()
    # From here to the switch there is no call, and so no signal handler can run.
    if hosts:
        error, fiber.pending = fiber.pending, None
    else:
        hosts = fiber.hosts = (worker,)
    try:
        hosts[-1].switch() if error is None else hosts[-1].throw(error)
    finally:
        if worker.work is None or worker.dead:
            fiber.hosts = (worker.tercet_seat.fiber or fiber).hosts = ()
    if worker.work is None:
        _give_back(worker)


@compiled
def lend(worker: _Worker, fiber: Fiber) -> None:
    """Have the running worker go on for another fiber."""
    worker.tercet_seat.fiber, worker.gr_context = fiber, fiber.context


def whereabouts(fiber: Fiber) -> Literal["here", "elsewhere", "gone"]:
    """Tell on which thread a fiber is parked."""
    thread = fiber.hosts[0].home() if fiber.hosts and not fiber.inline else _pool.thread
    return "gone" if thread is None else "here" if thread is _pool.thread else "elsewhere"


def park(fiber: Fiber) -> None:
    """From inside a turn on a worker: end the turn, and go on here in the next."""
    fiber.hosts[0].parent.switch()


def on_fresh_stack(fiber: Fiber, work: Callable[[], T]) -> T:
    """Do `work` on another worker, so that recursion through the host can go deep."""
    results: list[T] = []
    errors: list[BaseException] = []

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    here, hosts = getcurrent(), fiber.hosts
    worker = _take(fiber, attempt, here.gr_context)
    worker.parent = here
    try:
        fiber.hosts = (*hosts, worker)
        worker.switch()
    finally:
        fiber.hosts = hosts
    _give_back(worker)
    if errors:
        raise errors.pop()
    return results[0]


def python_frames(fiber: Fiber) -> Iterator[FrameType]:
    for host in fiber.hosts:
        frame: FrameType | None = sys._getframe() if host is getcurrent() else host.gr_frame
        while frame is not None:
            yield frame
            frame = frame.f_back
