"""What `Using` holds. The run keeps a list, so that a stop releases them too."""

from typing import Any

from tercet.languages.uo.values.objects import Object, describe
from tercet.languages.uo.values.run import run_of
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NONE, OBJECT
from tercet.runtime.primitive import primitive
from tercet.runtime.task import ENTRY_BYTES, Task


class Resource(Object):
    __slots__ = ()

    def release(self) -> None:
        """Let go of what it holds. This can be repeated, and never fails."""
        raise NotImplementedError

    def save(self, task: Task) -> None:
        """Store what has been written to it, now that its use has ended well."""

    def abandon(self, task: Task) -> None:
        """Let go of it after an error or a stop."""
        self.release()


@primitive("uo.acquire", returns=lambda value: value & OBJECT)
def acquire(task: Task, value: Any) -> Resource:
    if not isinstance(value, Resource):
        raise Fault(
            f"`Using` needs a File, a MemoryStream or a timer, not {describe(value)}",
            "To clean up anything else, use `Try` with `Finally`.",
        )
    hold(task, value)
    return value


def hold(task: Task, resource: Resource) -> None:
    run = run_of(task)
    task.allocate(ENTRY_BYTES)
    if run.resources is None:
        run.resources = {}
    run.resources[resource] = None


def let_go(task: Task, resource: Resource) -> None:
    held = run_of(task).resources
    if held:
        held.pop(resource, None)


@primitive("uo.release", returns=NONE)
def release(task: Task, resource: Resource, failed: bool) -> None:
    try:
        if failed:
            resource.abandon(task)
        else:
            resource.save(task)
    finally:
        let_go(task, resource)
        resource.release()
