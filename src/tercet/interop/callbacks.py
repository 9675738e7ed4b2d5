"""What is kept of a script's function while the host holds it."""

from typing import Any

from tercet.languages.contract import Handed, Invoker
from tercet.scheduler.instance import ScriptInstance


class Lent:
    """The base of the public `Callback`, which adds the ways to call it."""

    __slots__ = (
        "__weakref__", "_instance", "_key", "_script", "id", "invoker", "origin", "result", "value",
    )  # fmt: skip

    def __init__(
        self,
        instance: ScriptInstance,
        number: int,
        value: Any,
        origin: Any,
        found: Handed,
        result: Any,
    ) -> None:
        """`result` is the `Shape` that what it gives must fit, if there is one."""
        self._instance = instance
        self._key = found.key
        self._script = instance.script()
        self.id = number
        """Its key in `Script.callbacks`, also after a restore."""
        self.invoker: Invoker | None = found.invoker
        self.origin = origin
        self.result = result
        self.value = value

    def belongs_to(self, instance: ScriptInstance) -> bool:
        return self._instance is instance and self.invoker is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lent):
            return NotImplemented
        return self._instance is other._instance and self._key == other._key

    def __hash__(self) -> int:
        return hash((self._instance, self._key))

    def release(self) -> None:
        """Let go of the function, for good."""
        self.value = self.origin = self.invoker = None
