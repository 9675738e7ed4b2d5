"""Marks the engine's own functions that `machine.aot` turns into machine code.

They are those that every call, wait and task switch goes through. Each stays an ordinary function,
and means the same either way, but must keep to the part of Python that `machine.aot` describes.
The memory walk cannot see its locals, so it keeps any large data in `Task.unfinished` too.

Python 3.11 runs a function's bytecode whenever other bytecode calls it directly. So a caller that
is not marked itself goes through C, by `operator.call` or with `*args`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

MARKED: list[Any] = []


def compiled(function: F) -> F:
    MARKED.append(function)
    return function
