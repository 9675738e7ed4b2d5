"""A script's function in the host's hands."""

from typing import Any, cast

from tercet.embed import calling
from tercet.embed.jobs import Job
from tercet.embed.resident import Resident
from tercet.embed.script import Script
from tercet.embed.task import Task
from tercet.interop.shapes import NOTHING, Shape
from tercet.languages.contract import Invoker


class Callback:
    """What a parameter annotated `Callable` receives. It is good until its script is closed."""

    __slots__ = ("__weakref__", "_invoker", "_resident", "_result", "script", "value")

    def __init__(
        self, resident: Resident, value: Any, invoker: Invoker, result: Shape | None
    ) -> None:
        self._resident = resident
        self._invoker: Invoker | None = invoker
        self._result = result
        self.value = value
        self.script = cast(Script, resident.script())

    def __call__(self, *args: Any) -> Any:
        """Call it to its end, as `Script.call` does."""
        return calling.complete(self._resident, _run, self._invoker, args, self._result)

    def start(self, *args: Any) -> Task:
        """Queue it, as `Script.start` does."""
        job = calling.start(self._resident, _run, self._invoker, args, self._result)
        return Task(self.script, job)

    async def call_async(self, *args: Any) -> Any:
        return await self.start(*args)

    def release(self) -> None:
        self.value = self._invoker = None


def _run(job: Job, invoker: Invoker, args: tuple[Any, ...], result: Shape | None) -> Any:
    if result is NOTHING:
        calling.invoke_for_effect(job, invoker, args)
        return None
    return calling.invoke(job, invoker, args, result)
