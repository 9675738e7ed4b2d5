"""What a task begins with, when the host has asked for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from tercet.interop.invoking import invoke_by_name, take_result
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Deferred, Outcome, ignoring, then
from tercet.scheduler.fiber import Fiber


def load(fiber: Fiber, variables: Mapping[str, Any]) -> Outcome:
    instance = fiber.instance
    fiber.check_nesting()
    if variables:
        give = instance.marshaller.give
        instance.variables = {name: give(fiber, value) for name, value in variables.items()}
    return ignoring(instance.driver.load(fiber))


def call_once_loaded(fiber: Fiber, loading: Fiber | None, *call: Any) -> Outcome:
    bridge = fiber.instance.scheduler.bridge
    if loading is None or bridge is None or (future := bridge.awaiting.get(loading)) is None:
        if loading is not None and loading.error is not None and not loading.cancelled:
            raise Fault(f"The top level has failed: {loading.error}")
        return invoke_by_name(fiber, *call)
    # The top level asked first, so it has gone on to its next wait by the time that this one does.
    future.add_done_callback(lambda _: fiber.instance.scheduler.unblock(fiber))
    return then(fiber.instance.block(fiber, future), again_once_loaded, loading, *call)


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
