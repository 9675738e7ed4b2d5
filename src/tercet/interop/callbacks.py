"""What is kept of a script's function while the host holds it."""

from typing import Any

from tercet.languages.contract import Invoker
from tercet.scheduler.instance import ScriptInstance


class Lent:
    """The base of the public `Callback`, which adds the ways to call it."""

    __slots__ = ("__weakref__", "_instance", "_invoker", "_result", "_script", "value")

    def __init__(self, instance: ScriptInstance, value: Any, invoker: Invoker, result: Any) -> None:
        """`result` is the `Shape` that what it gives must fit, if there is one."""
        self._instance = instance
        self._invoker: Invoker | None = invoker
        self._result = result
        self._script = instance.script()
        self.value = value

    def release(self) -> None:
        self.value = self._invoker = None
