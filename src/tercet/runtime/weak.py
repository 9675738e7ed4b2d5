"""A weak table that runs no Python code when an entry dies.

A signal that comes during a collection is handled in the first Python function after it. If that
is a callback of the `weakref` module's own tables, whatever the handler raises is lost.
"""

from collections.abc import Iterator
from functools import partial
from typing import Generic, TypeVar
from weakref import ref

T = TypeVar("T")


class WeakValues(Generic[T]):
    def __init__(self) -> None:
        self._refs: dict[object, ref[T]] = {}

    def get(self, key: object) -> T | None:
        found = self._refs.get(key)
        return None if found is None else found()

    def __setitem__(self, key: object, value: T) -> None:
        self._refs[key] = ref(value, partial(self._refs.pop, key))

    def remove(self, key: object) -> None:
        self._refs.pop(key, None)

    def __iter__(self) -> Iterator[T]:
        return (value for each in [*self._refs.values()] if (value := each()) is not None)
