"""Calling a script's function with the host's values, and giving the host its result."""

from collections.abc import Sequence
from typing import Any

from tercet.errors import UsageError
from tercet.interop.shapes import NOTHING, Shape
from tercet.languages.contract import Invoker
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Continuation, Outcome, ignoring
from tercet.scheduler.failures import public
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.instance import ScriptInstance

_MAX_INVOKERS = 1024


def find(instance: ScriptInstance, name: str) -> Invoker:
    if instance.closed:
        raise UsageError("The script is closed")
    invoker = instance.invokers.get(name)
    if invoker is None:
        try:
            invoker = instance.driver.find(name)
        except Fault as fault:
            raise public(fault) from None
        if len(instance.invokers) < _MAX_INVOKERS:
            instance.invokers[name] = invoker
    return invoker


def invoke(
    fiber: Fiber, invoker: Invoker, args: Sequence[Any], shape: Shape | None = None
) -> Outcome:
    """`shape` is what the result must fit, if the host has said."""
    outcome = invoker(fiber, fiber.instance.marshaller.give_all(fiber, args))
    return ignoring(outcome) if shape is NOTHING else Continuation(outcome, (shape,), take_result)


def take_result(fiber: Fiber, result: Any, shape: Shape | None = None) -> Any:
    marshaller = fiber.instance.marshaller
    if shape is not None:
        return shape.require(fiber, marshaller, result, "The result of the function")
    return result if type(result) in marshaller.unchanged else marshaller.take(fiber, result)
