"""Calling a script's function with the host's values, and giving the host its result."""

from collections.abc import Sequence
from typing import Any

from tercet.errors import UsageError
from tercet.interop.callbacks import Lent
from tercet.interop.shapes import NOTHING, Shape
from tercet.languages.contract import Invoker
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Continuation, Deferred, Outcome, ignoring
from tercet.scheduler import calling
from tercet.scheduler.failures import public
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.greenlets import current_seat
from tercet.scheduler.instance import ScriptInstance

# A name can be spelt in many ways, where case is ignored.
_MAX_ENTRIES = 10_000


@compiled
def find(instance: ScriptInstance, name: str) -> Invoker:
    if instance.closed:
        raise UsageError("The script is closed")
    try:
        return instance.driver.find(name)
    except Fault as fault:
        raise public(fault) from None


@compiled
def call_by_name(instance: ScriptInstance, name: str, args: tuple[Any, ...]) -> Any:
    entries, seat = instance.env.code.host_entries, current_seat()
    entry: Entry | None = entries.get(name)
    if entry is not None and seat.fiber is None:
        return calling.complete_from(seat, instance, entry, args)
    invoker = find(instance, name)
    if len(entries) < _MAX_ENTRIES:
        entries[name] = Entry(invoker, name)
    return calling.complete(instance, invoke_by_name, name, args)


class Entry:
    """The first frame of a call that has been made before. It is resumed with the arguments."""

    __slots__ = ("invoker", "name")

    def __init__(self, invoker: Invoker, name: str) -> None:
        self.invoker = invoker
        self.name = name

    @compiled
    def resume(self, task: Fiber, value: Any) -> Outcome:
        task.frames[-1] = RETURN
        return self.invoker(task, task.instance.marshaller.give_all(task, value))

    def throw(self, task: Fiber, error: BaseException) -> Outcome:
        raise error


class _Return:
    """What takes its place, to convert the result."""

    __slots__ = ()

    @compiled
    def resume(self, task: Fiber, value: Any) -> Outcome:
        del task.frames[-1]
        return take_result(task, value)

    def throw(self, task: Fiber, error: BaseException) -> Outcome:
        raise error


RETURN = _Return()


def invoke_by_name(
    fiber: Fiber, name: str, args: Sequence[Any], shape: Shape | None = None
) -> Outcome:
    """The name is looked up only now, as the script may have been reloaded while this waited."""
    return invoke(fiber, fiber.instance.driver.find(name), args, shape)


@compiled
def invoke_callback(fiber: Fiber, callback: Lent, args: Sequence[Any]) -> Outcome:
    if callback.invoker is None:
        raise Fault("This callback has been released")
    return invoke(fiber, callback.invoker, args, callback.result)


@compiled
def invoke(
    fiber: Fiber, invoker: Invoker, args: Sequence[Any], shape: Shape | None = None
) -> Outcome:
    """`shape` is what the result must fit, if the host has said."""
    outcome = Deferred(invoker, fiber.instance.marshaller.give_all(fiber, args))
    if shape is NOTHING:
        return ignoring(outcome)
    return Continuation(outcome, () if shape is None else (shape,), take_result)


@compiled
def take_result(fiber: Fiber, result: Any, shape: Shape | None = None) -> Any:
    tape = fiber.instance.tape
    if tape is None:
        return _take_result(fiber, result, shape)
    return tape.take(fiber, "result", result, _take_result, fiber, result, shape)


@compiled
def _take_result(fiber: Fiber, result: Any, shape: Shape | None) -> Any:
    marshaller = fiber.instance.marshaller
    if shape is not None:
        return shape.require(fiber, marshaller, result, "The result of the function")
    return marshaller.checked(fiber, marshaller.take(fiber, result))
