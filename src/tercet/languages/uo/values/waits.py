"""`Wait Until`, and the rule for a number of milliseconds."""

import math
from typing import Any

from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.run import run_of
from tercet.languages.uo.values.schedule import TOLERANCE
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import INT, NEVER, NONE, OBJECT
from tercet.runtime.primitive import primitive
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import Task

_SECONDS_BETWEEN_TESTS = 0.01
# A sleep ends a little late on any clock. One that ends later than this was paused.
_PAUSE_SECONDS = 0.1


@compiled
def milliseconds(value: Any, taker: str, least: int = 0) -> int:
    if type(value) is not int or value < least:
        raise _not_milliseconds(value, taker, least)
    return value


def _not_milliseconds(value: Any, taker: str, least: int) -> Fault:
    return Fault(
        f"`{taker}` needs milliseconds as an Integer of {least} or more, not {describe(value)}",
        "`CInt(x)` makes an Integer." if type(value) in (float, str) else "",
    )


@primitive("uo.until_start", returns=lambda limit: OBJECT if limit & INT else NEVER)
def until_start(task: Task, limit: Any) -> list[Any]:
    """Give the deadline, and the milliseconds until it."""
    return [run_of(task).now() + milliseconds(limit, "Timeout") / 1000, limit]


@primitive("uo.until_pause", returns=NONE, steps=10)
def until_pause(task: Task, limit: list[Any]) -> Outcome:
    """Pass the time between two tests of the condition, or fail if there is none left."""
    run = run_of(task)
    deadline, allowed = limit
    left = deadline - run.now()
    if left > TOLERANCE:
        pause = run.wait(min(left, _SECONDS_BETWEEN_TESTS))
        return then(pause, _time_out, allowed, deadline + _PAUSE_SECONDS)
    return then(run.schedule and run.schedule.serve(task), _time_out, allowed, -math.inf)


def _time_out(task: Task, _: None, allowed: int, deadline: float) -> None:
    if run_of(task).now() < deadline:
        return
    raise Fault(
        f"`Wait Until` timed out after {allowed} ms", "Put it in a `Try` to go on after a timeout."
    )
