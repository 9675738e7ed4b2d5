"""A script's global variables, as the host sees them."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from tercet.embed import errands
from tercet.errors import UsageError
from tercet.runtime.requests import Outcome
from tercet.scheduler import calling
from tercet.scheduler.fiber import UNBOUNDED
from tercet.scheduler.instance import ScriptInstance


class Globals(MutableMapping[str, Any]):
    """Reading and writing copy, as arguments and results do. Names match by the language's rule."""

    def __init__(self, instance: ScriptInstance) -> None:
        self._instance = instance

    def __iter__(self) -> Iterator[str]:
        return iter([] if self._instance.closed else self._instance.driver.variables().values())

    def __len__(self) -> int:
        return len([*iter(self)])

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._key(name) is not None

    def __getitem__(self, name: str) -> Any:
        return self._reach(errands.read_global, name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._reach(errands.write_global, name, value)

    def __delitem__(self, name: str) -> None:
        raise UsageError("A script's global cannot be removed")

    def _key(self, name: str) -> str | None:
        variables = {} if self._instance.closed else self._instance.driver.variables()
        return next((key for key in (name, name.lower()) if self._fits(key, name, variables)), None)

    def _fits(self, key: str, name: str, variables: dict[str, str]) -> bool:
        fold = self._instance.language.fold
        return key in variables and fold(key) == fold(name)

    def _reach(self, function: Callable[..., Outcome], name: str, *args: Any) -> Any:
        if (key := self._key(name)) is None:
            raise KeyError(name)
        return self._instance.scheduler.enter(self._spared, function, key, *args)

    def _spared(self, *work: Any) -> Any:
        """The host must be able to see, and to free, what has filled a script's limits."""
        instance = self._instance
        usual = instance.paused, instance.max_memory, instance.max_tasks
        try:
            instance.paused, instance.max_tasks = False, UNBOUNDED
            instance.max_memory = min(5 * instance.max_memory, UNBOUNDED)
            return calling.complete(instance, *work)
        finally:
            instance.paused, instance.max_memory, instance.max_tasks = usual
            instance.walk_at = min(instance.walk_at, instance.max_memory * 5 // 4)
