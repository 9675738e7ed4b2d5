"""What is kept of a script's function while the host holds it."""

from typing import Any

from tercet.languages.contract import Handed, Invoker
from tercet.scheduler.instance import ScriptInstance


class Lent:
    """The base of the public `Callback`, which adds the ways to call it."""

    __slots__ = ("__weakref__", "_instance", "_invoker", "_key", "_result", "_script", "value")

    def __init__(self, instance: ScriptInstance, value: Any, found: Handed, result: Any) -> None:
        """`result` is the `Shape` that what it gives must fit, if there is one."""
        self._instance = instance
        self._invoker: Invoker | None = found.invoker
        self._key = found.key
        self._result = result
        self._script = instance.script()
        self.value = value

    def belongs_to(self, instance: ScriptInstance) -> bool:
        return self._instance is instance and self._invoker is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lent):
            return NotImplemented
        return self._instance is other._instance and self._key == other._key

    def __hash__(self) -> int:
        return hash((self._instance, self._key))

    def release(self) -> None:
        self.value = self._invoker = None
