"""The compiler's thread, on which LLVM runs while scripts go on.

It is a thread of the operating system even under gevent. It exists only while there is work, and
has ended before the process exits or forks: LLVM survives neither.
"""

import _thread
import atexit
import os
import time
import weakref
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from typing import Any, Generic, TypeVar

from tercet.runtime.threads import unpatched

T = TypeVar("T")

# LLVM recurses, and the host may have asked for small stacks.
_STACK_BYTES = 16 << 20
_NAP_SECONDS = 0.0005
_OFFER_SECONDS = 0.00005
_SECONDS_BETWEEN_OFFERS = 0.0005


class UnavailableError(Exception):
    """LLVM cannot be loaded here, or its code cannot be run."""


class Job(Generic[T]):
    """Work for the thread, as a generator that yields wherever it can be put aside."""

    def __init__(self, steps: Generator[None, None, T]) -> None:
        self.steps = steps
        self.result: T
        self.failure: Exception | None = None
        self.finished = False
        self.outlasts_exit = False
        self._offered = 0.0
        _worker.jobs.append(self)
        _worker.start()

    def done(self) -> bool:
        if not self.finished:
            _worker.start()
        return self.finished

    def wait(self) -> None:
        """Wait until it is done, unless the process is exiting."""
        while not self.done() and not _worker.exiting:
            time.sleep(_NAP_SECONDS)

    def offer_the_gil(self) -> None:
        """The thread needs the GIL between its calls of LLVM, and would wait 5 ms for each turn.

        Sleeping would let it in too, but Linux then tends to put both threads on one core, which
        made a 4 ms tick take 6. So this stays busy, with a harmless call that lets go of the GIL.
        """
        now = time.perf_counter()
        if now - self._offered >= _SECONDS_BETWEEN_OFFERS:
            while time.perf_counter() < now + _OFFER_SECONDS:
                os.access(os.devnull, os.F_OK)
            self._offered = time.perf_counter()


def offer_the_gil() -> None:
    for job in list(_worker.jobs)[:1]:
        job.offer_the_gil()


def finish_before_exit() -> None:
    """Have the process, when it exits, wait for the job that calls this."""
    _worker.jobs[0].outlasts_exit = True


def finish_what_outlasts_exit() -> None:
    """For a process that is about to end by `os._exit`."""
    if any(job.outlasts_exit for job in list(_worker.jobs)):
        _worker.before_exit()


class _Tie(weakref.ref[Any]):
    """Unlike plain weak references, two to one object are different keys."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def close_after(holder: object, resource: Any) -> None:
    """Have the thread `close` the resource when it next runs after `holder` is gone."""
    # The callback is written in C, so no signal can be lost in it.
    _worker.resources[_Tie(holder, _worker.retired.append)] = resource


def close_retired() -> None:
    """Close what `close_after` may now: at once, or on the thread if that is in LLVM."""
    if _worker.retired and not _worker.running and not _worker.exiting:
        _worker.close_retired()


class _Worker:
    def __init__(self) -> None:
        self.jobs: deque[Job[Any]] = deque()
        self.resources: dict[_Tie, Any] = {}
        self.retired: deque[Any] = deque()
        self.exiting = self._forking = False
        self.running: dict[None, object] = {}
        """Holds a token while there is a thread. `setdefault` lets just one thread put it there."""

    def start(self) -> None:
        if self.running or not self.jobs or self.exiting or self._forking:
            return
        stack_size = unpatched(_thread, "stack_size")
        usual = stack_size()
        try:
            stack_size(_STACK_BYTES)
            unpatched(_thread, "start_new_thread")(self._run, ())
        except (RuntimeError, MemoryError) as error:
            while self.jobs:
                job = self.jobs.popleft()
                job.failure = UnavailableError(f"the compiler's thread cannot start: {error}")
                job.finished = True
        finally:
            stack_size(usual)

    def _run(self) -> None:
        token = object()
        if self.running.setdefault(None, token) is not token:
            return
        try:
            sleep = unpatched(time, "sleep")
            while self.jobs and self._may_run():
                self.close_retired()
                self._step(self.jobs[0])
                self.close_retired()
                # Writing LLVM's text takes the GIL, which the host should not have to ask for.
                sleep(0)
        finally:
            self.running.clear()

    def close_retired(self) -> None:
        with suppress(IndexError):  # Two threads may be here.
            while True:
                self.resources.pop(self.retired.popleft()).close()

    def _may_run(self) -> bool:
        if self.exiting:
            return any(waiting.outlasts_exit for waiting in list(self.jobs))
        return not self._forking

    def _step(self, job: Job[Any]) -> None:
        try:
            next(job.steps)
        except StopIteration as end:
            job.result = end.value
        except Exception as failure:
            job.failure = failure
        else:
            return
        self.jobs.popleft()
        job.finished = True

    def _join(self) -> None:
        sleep = unpatched(time, "sleep")
        while self.running:
            sleep(_NAP_SECONDS)

    def before_exit(self) -> None:
        self.exiting = True
        self._join()

    def before_fork(self) -> None:
        self._forking = True
        self._join()

    def after_fork(self) -> None:
        self._forking = False

    def in_child(self) -> None:
        self.running.clear()
        self._forking = False


_worker = _Worker()
atexit.register(_worker.before_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_worker.before_fork,
        after_in_parent=_worker.after_fork,
        after_in_child=_worker.in_child,
    )
