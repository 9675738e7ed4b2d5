"""The ways in which the host has a script do something."""

from collections.abc import Callable, Sequence
from threading import get_ident
from typing import TYPE_CHECKING, Any

from greenlet import getcurrent

from tercet.embed.driving import nest, wait_for
from tercet.embed.formulas import with_shortcut
from tercet.embed.jobs import DONE, NEVER, UNBOUNDED, Job
from tercet.embed.resident import Resident
from tercet.errors import ScriptError, UsageError, public
from tercet.languages.contract import Invoker
from tercet.runtime.errors import Fault, LimitReached
from tercet.runtime.legs import Leg

if TYPE_CHECKING:
    from tercet.interop.shapes import Shape

_MAX_INVOKERS = 1024


def complete(resident: Resident, body: Callable[..., Any], *args: Any) -> Any:
    """Run `body(job, *args)` to its end, and return its result or raise its public error."""
    scheduler = resident.scheduler
    if get_ident() != scheduler.thread or resident.closed or scheduler.stops:
        resident.check_usable()
    leg = getcurrent()
    outer: Any = leg.task if type(leg) is Leg else None
    if outer is not None and outer.instance is resident:
        return _in_place(outer, body, args)
    if resident.paused:
        raise UsageError("The script is paused, so a call would never end. Resume it first")
    job = new_job(resident, body, args)
    job.budget.claimed = True
    job.context = leg.gr_context
    if outer is not None:
        nest(scheduler, outer, job)
    else:
        scheduler.turn(job, NEVER, UNBOUNDED)
        if job.status != DONE:
            wait_for(scheduler, job)
    job.budget.claimed = False
    return job.result if job.error is None else job.outcome()


def _in_place(job: Job, body: Callable[..., Any], args: Sequence[Any]) -> Any:
    """A script's host function calls it back: the same task goes on, under the same limits."""
    try:
        return body(job, *args)
    except Fault as fault:
        error = public(fault)
        assert isinstance(error, ScriptError)
        error.fault = fault
    raise error


def new_job(resident: Resident, body: Callable[..., Any], args: Sequence[Any]) -> Job:
    try:
        return resident.new_job(body, args)
    except LimitReached as limit:
        raise public(limit) from None


def start(resident: Resident, body: Callable[..., Any], *args: Any) -> Job:
    """Queue `body(job, *args)`."""
    resident.check_usable()
    job = new_job(resident, body, args)
    resident.scheduler.make_ready(job)
    return job


def find(resident: Resident, name: str) -> Invoker:
    resident.check_usable()
    invoker = resident.invokers.get(name)
    if invoker is None:
        try:
            invoker = with_shortcut(resident.driver.find(name), resident.driver.plain_call(name))
        except Fault as fault:
            raise public(fault) from None
        if len(resident.invokers) < _MAX_INVOKERS:
            resident.invokers[name] = invoker
    return invoker


def invoke(job: Job, invoker: Invoker, args: Sequence[Any], shape: "Shape | None" = None) -> Any:
    border = job.instance.border
    result = invoker(job, border.give_all(job, args))
    if shape is not None:
        return shape.require(job, border, result, "The result of the function")
    return result if type(result) in border.unchanged else border.take(job, result)


def invoke_for_effect(job: Job, invoker: Invoker, args: Sequence[Any]) -> None:
    invoker(job, job.instance.border.give_all(job, args))
