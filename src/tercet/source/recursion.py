"""Recursion over deep trees that leaves the host's recursion limit alone."""

import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Up to `_LEVELS_PER_CHECK` marked calls, a dozen frames apart, and the leaves below them.
_FRAMES_NEEDED = 250
_LEVELS_PER_CHECK = 8
_MAX_LEVELS = 20_000


class TooDeepError(Exception):
    """A tree is deeper than any that the limits on source allow one construct to be."""


class _Descent(threading.local):
    levels = 0


_descent = _Descent()


def frames_left() -> int:
    """Return how many more Python frames fit before `RecursionError`."""
    # Counting frames misses the depth that a greenlet inherits. Python tells the true depth only
    # in refusing a limit below it, and it refuses a limit of 1 everywhere.
    try:
        sys.setrecursionlimit(1)
    except RecursionError as refusal:
        depth = int(str(refusal).partition("recursion depth ")[2].partition(":")[0])
    return sys.getrecursionlimit() - depth


def with_frames(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `function` with frames to spare: here if there are some, or else on a new thread."""
    if frames_left() >= _FRAMES_NEEDED:
        return function(*args, **kwargs)
    levels = _descent.levels
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        _descent.levels = levels
        try:
            results.append(function(*args, **kwargs))
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="tercet-stack", daemon=True)
    thread.start()
    thread.join()
    if errors:
        raise errors.pop().with_traceback(None)
    return results[0]


def recursive(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a function on every cycle of a recursive walk, so the walk never runs out of frames."""

    @wraps(function)
    def descend(*args: P.args, **kwargs: P.kwargs) -> T:
        levels = _descent.levels = _descent.levels + 1
        try:
            if levels % _LEVELS_PER_CHECK:
                return function(*args, **kwargs)
            if levels > _MAX_LEVELS:
                raise TooDeepError
            return with_frames(function, *args, **kwargs)
        finally:
            _descent.levels = levels - 1

    return descend
