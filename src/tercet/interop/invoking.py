"""Calling a script's function with the host's values, and giving the host its result."""

from collections.abc import Sequence
from typing import Any

from tercet.errors import UsageError
from tercet.interop.shapes import NOTHING, Shape
from tercet.languages.contract import Invoker
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Continuation, Outcome, ignoring
from tercet.scheduler import calling
from tercet.scheduler.failures import public
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.instance import ScriptInstance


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
    return calling.complete(instance, invoke, find(instance, name), args)


def invoke_by_name(fiber: Fiber, name: str, args: Sequence[Any]) -> Outcome:
    """The name is looked up only now, as the script may have been reloaded while this waited."""
    return invoke(fiber, fiber.instance.driver.find(name), args)


@compiled
def invoke(
    fiber: Fiber, invoker: Invoker, args: Sequence[Any], shape: Shape | None = None
) -> Outcome:
    """`shape` is what the result must fit, if the host has said."""
    outcome = invoker(fiber, fiber.instance.marshaller.give_all(fiber, args))
    if shape is NOTHING:
        return ignoring(outcome)
    return Continuation(outcome, () if shape is None else (shape,), take_result)


@compiled
def take_result(fiber: Fiber, result: Any, shape: Shape | None = None) -> Any:
    marshaller = fiber.instance.marshaller
    if shape is not None:
        return shape.require(fiber, marshaller, result, "The result of the function")
    if type(result) in marshaller.unchanged:
        return result
    return marshaller.checked(fiber, marshaller.take(fiber, result))
