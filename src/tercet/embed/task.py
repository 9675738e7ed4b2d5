"""The host's handle on something that it started."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from tercet.errors import RunError, UsageError
from tercet.scheduler.fiber import DONE, Fiber

if TYPE_CHECKING:
    from tercet.embed.script import Script


class Task:
    """A started function or event. It goes on as the engine is stepped, run or awaited."""

    __slots__ = ("_fiber", "script")

    def __init__(self, script: "Script", fiber: Fiber) -> None:
        self.script = script
        self._fiber = fiber

    @property
    def done(self) -> bool:
        """Whether it has returned, failed or been cancelled."""
        return self._fiber.status == DONE

    @property
    def result(self) -> Any:
        """What it returned. If it failed or was cancelled, reading this raises its error."""
        if not self.done:
            raise UsageError("The task has not ended yet. Step the engine until `done` is true")
        return self._fiber.outcome()

    @property
    def error(self) -> RunError | None:
        return self._fiber.error

    def cancel(self) -> None:
        """End it where it stands. None of the script's error handlers run."""
        scheduler = self._fiber.instance.scheduler
        scheduler.enter(scheduler.cancel, self._fiber)

    def __eq__(self, other: object) -> bool:
        return self._fiber is other._fiber if isinstance(other, Task) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fiber)

    def __await__(self) -> Generator[Any, None, Any]:
        from tercet.scheduler.awaiting import bridge_of

        scheduler = self._fiber.instance.scheduler
        return (
            yield from scheduler.enter(bridge_of, scheduler).wait_in_host(self._fiber).__await__()
        )
