"""A script's function in the host's hands."""

from typing import Any, cast

from tercet.embed.script import Script
from tercet.embed.task import Task
from tercet.interop.callbacks import Lent
from tercet.interop.invoking import invoke_callback
from tercet.scheduler import calling


class Callback(Lent):
    """What a parameter annotated `Callable` receives. It is good until its script is closed."""

    __slots__ = ()

    @property
    def script(self) -> Script:
        return cast(Script, self._script)

    def __call__(self, *args: Any) -> Any:
        """Call it to its end, as `Script.call` does."""
        return calling.complete(self._instance, invoke_callback, self, args)

    def start(self, *args: Any) -> Task:
        """Queue it, as `Script.start` does."""
        return self.script._start(invoke_callback, self, args)

    async def call_async(self, *args: Any) -> Any:
        return await self.script._start(invoke_callback, self, args, claimed=True)
