"""What a task begins with, when the host has asked for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from tercet.interop.invoking import invoke, invoke_by_name, take_result
from tercet.interop.shapes import NOTHING
from tercet.interop.signatures import NOT_DONE
from tercet.runtime.code import Code, Env
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Deferred, Outcome, ignoring, then
from tercet.scheduler.fiber import Fiber


def load(fiber: Fiber, variables: Mapping[str, Any]) -> Outcome:
    instance = fiber.instance
    fiber.check_nesting()
    if variables:
        values = instance.marshaller.give_all(fiber, [*variables.values()])
        instance.variables = dict(zip(variables, values, strict=True))
    return ignoring(instance.driver.load(fiber))


def call_once_loaded(fiber: Fiber, loading: Fiber | None, *call: Any) -> Outcome:
    bridge = fiber.instance.scheduler.bridge
    future = bridge.awaiting.get(loading) if bridge is not None and loading is not None else None
    if not fiber.instance.read(bool, future):
        if loading is not None and loading.error is not None and not loading.cancelled:
            raise Fault(f"The top level has failed: {loading.error}")
        return invoke_by_name(fiber, *call)
    # The top level asked first, so it has gone on to its next wait by the time that this one does.
    if future is not None:
        future.add_done_callback(lambda _: fiber.instance.scheduler.unblock(fiber))
    return then(fiber.instance.block(fiber, future or NOT_DONE), again_once_loaded, loading, *call)


def again_once_loaded(fiber: Fiber, _: None, *work: Any) -> Outcome:
    return call_once_loaded(fiber, *work)


def main(fiber: Fiber, loading: Fiber | None, entry: str | None, echo: bool) -> Outcome:
    loaded = None if loading is None else fiber.instance.join(fiber, loading)
    return then(loaded, main_once_loaded, loading, entry, echo)


def main_once_loaded(
    fiber: Fiber, _: None, loading: Fiber | None, entry: str | None, echo: bool
) -> Outcome:
    instance = fiber.instance
    if (loading is not None and loading.error is not None) or (instance.exited and entry is None):
        return None
    return then(instance.driver.main(fiber, entry), echo_result if echo else give_result)


def give_result(fiber: Fiber, result: Any) -> Any:
    return None if result is None else take_result(fiber, result)


def echo_result(fiber: Fiber, result: Any) -> None:
    line = fiber.instance.driver.result_line(fiber, result)
    if line is not None:
        fiber.instance.write(fiber, f"{line}\n")


def event(fiber: Fiber, name: str, args: Sequence[Any]) -> Outcome:
    values = fiber.instance.marshaller.give_all(fiber, args)
    invoker = fiber.instance.driver.event(name, values)
    return None if invoker is None else ignoring(Deferred(invoker, values))


def close(fiber: Fiber) -> Outcome:
    closing = fiber.instance.driver.closing()
    return None if closing is None else invoke(fiber, closing, (), NOTHING)


def read_global(fiber: Fiber, key: str) -> Outcome:
    return then(fiber.instance.driver.read_variable(fiber, key), take_result)


def write_global(fiber: Fiber, key: str, value: Any) -> Outcome:
    instance = fiber.instance
    return instance.driver.write_variable(fiber, key, instance.marshaller.give_one(fiber, value))


def post(fiber: Fiber, name: str, args: Sequence[Any]) -> bool:
    """Hand an event over in the script's own task, and return whether nothing is left to do.

    So one that needs no handler called takes no task, and keeps its order with what follows.
    """
    instance = fiber.instance
    try:
        return instance.driver.event(name, instance.marshaller.give_all(fiber, args)) is None
    except Fault:
        return False


def reload(fiber: Fiber, code: Code) -> Outcome:
    instance = fiber.instance
    return then(instance.replace_code(code, instance.driver.reload), _succeed)


def _succeed(fiber: Fiber, old: Env) -> None:
    fiber.instance.succeed(old)
