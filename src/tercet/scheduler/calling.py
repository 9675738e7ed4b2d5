"""The ways in which the host has a script do something. Each `function` takes the fiber first."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from operator import call
from typing import Any

from tercet.errors import LimitError, RunError, ScriptError, UsageError
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault, LimitReached
from tercet.runtime.requests import SUSPEND, Deferred, Outcome, Resumable
from tercet.scheduler import greenlets
from tercet.scheduler.blocking import suspend, wait_for
from tercet.scheduler.failures import public
from tercet.scheduler.fiber import DONE, NEVER, PREEMPTED, UNBOUNDED, Budget, Fiber
from tercet.scheduler.greenlets import Seat
from tercet.scheduler.instance import ScriptInstance
from tercet.scheduler.memory import GREENLET_BYTES

# Each call back from a host function takes Python frames and C stack. After so many it moves.
_ENTRIES_PER_STACK = 8


def new_fiber(
    instance: ScriptInstance, function: Callable[..., Outcome], args: tuple[Any, ...]
) -> Fiber:
    """Make a fiber for the host, in no queue yet, with the context variables of the caller."""
    fiber = _admit(instance, Deferred(function, *args))
    fiber.context = copy_context()
    return fiber


@compiled
def _admit(instance: ScriptInstance, first: Resumable) -> Fiber:
    if instance.closed:
        raise UsageError("The script is closed")
    try:
        return instance.new_fiber(first)
    except LimitReached as limit:
        raise public(limit) from None


def start(
    instance: ScriptInstance, function: Callable[..., Outcome], *args: Any, claimed: bool = False
) -> Fiber:
    """Queue `function`. If the script has no room for it, return a fiber that has failed.

    That failure is reported like any other, unless the caller has `claimed` the outcome.
    """
    fiber = new_or_refused(instance, function, args, claimed=claimed)
    if fiber.status != DONE:
        instance.scheduler.make_ready(fiber)
    return fiber


def new_or_refused(
    instance: ScriptInstance,
    function: Callable[..., Outcome],
    args: tuple[Any, ...],
    *,
    claimed: bool = False,
) -> Fiber:
    try:
        fiber = new_fiber(instance, function, args)
    except LimitError as error:
        refusal = error.with_traceback(None)
        refusal.__context__ = None
    else:
        if (cause := greenlets.current_fiber()) is not None:
            meters = {**(cause.budget.meters or {}), cause.instance: cause.meter}
            fiber.budget.meters = {each: meter for each, meter in meters.items() if not each.closed}
            fiber.meter = meters.get(instance, fiber.budget)
            cause.budget.shared = True
        return fiber
    if not claimed:
        instance.scheduler.report(instance, refusal, False)
    return ended_fiber(instance, refusal)


def ended_fiber(instance: ScriptInstance, error: RunError | None = None) -> Fiber:
    fiber = Fiber(instance, Budget(), 0)
    fiber.status, fiber.error = DONE, error
    return fiber


@compiled
def complete(instance: ScriptInstance, function: Callable[..., Outcome], *args: Any) -> Any:
    """Run `function` to its end, and return its result or raise its public error."""
    seat = greenlets.current_seat()
    outer = seat.fiber
    if outer is not None and outer.instance is instance and not instance.closed:
        return _call_back(outer, function, args)
    return complete_from(seat, instance, Deferred(function, *args), None)


@compiled
def complete_from(seat: Seat, instance: ScriptInstance, first: Resumable, value: Any) -> Any:
    """Do as `complete` does, in a new fiber whose `first` frame gets `value`."""
    blocking = seat.fiber is None or seat.fiber.instance.scheduler.blocking
    return instance.scheduler.hold(seat, blocking, _complete, instance, first, value)


def _call_back(outer: Fiber, function: Callable[..., Outcome], args: tuple[Any, ...]) -> Any:
    """A script's host function calls it back: the same task goes on, under the same limits."""
    try:
        result = reenter(outer, function, *args)
        outer.instance.write_back(outer, False)
        return result
    except Fault as fault:
        error = public(fault)
        assert isinstance(error, ScriptError)
        error.fault = fault
    raise error


@compiled
def _complete(seat: Seat, instance: ScriptInstance, first: Resumable, value: Any) -> Any:
    if instance.paused and not instance.closed:
        raise UsageError("The script is paused, so a call would never end. Resume it first")
    scheduler, fiber = instance.scheduler, _admit(instance, first)
    budget, fiber.result = fiber.budget, value
    try:
        budget.claimed = budget.blocks_host = True
        if seat.fiber is None:
            scheduler.turn(fiber, NEVER, UNBOUNDED, seat)
        else:
            _nest(seat.fiber, fiber)
        if fiber.status != DONE:
            wait_for(scheduler, fiber)
    finally:
        budget.hurried = budget.blocks_host = False
        scheduler.clock.release(budget)
        if fiber.status != DONE:
            scheduler.cancel(fiber)
        budget.claimed = False
    if fiber.error is not None or fiber.cancelled or budget.shared:
        return fiber.outcome()
    result, fiber.result, scheduler.spare = fiber.result, None, fiber
    return result


def _nest(outer: Fiber, fiber: Fiber) -> None:
    """Run `fiber` for a host function that `outer` called. In one engine they pause as one."""
    scheduler = fiber.instance.scheduler
    fiber.context, fiber.nesting, fiber.budget.shared = copy_context(), outer.nesting + 1, True
    fiber.check_nesting()
    if outer.instance.scheduler is not scheduler:
        scheduler.turn(fiber)
        return
    while fiber.status != DONE:
        before = scheduler.steps
        scheduler.turn(fiber, outer.until, max(outer.turn_mark - outer.steps, 0))
        outer.turn_mark -= scheduler.steps - before
        outer.mark = min(outer.mark, max(outer.turn_mark, outer.steps))
        outer.limit_fuel(outer.mark - outer.steps)
        if fiber.status == PREEMPTED and not fiber.instance.paused:
            outer.instance.pause_in_place(outer)
        elif fiber.status != DONE:
            scheduler.put_back(fiber)
            reenter(outer, outer.instance.join, fiber)


def reenter(fiber: Fiber, function: Callable[..., Outcome], *args: Any) -> Any:
    """From a host function of the running fiber, carry out `function` and all that it requests."""
    if (tape := fiber.instance.tape) is None:
        return _reenter(fiber, function, args)
    tape.enter(fiber, function, args)
    try:
        result = _reenter(fiber, function, args)
    except BaseException as error:
        tape.leave(fiber, error)
        raise
    tape.leave(fiber, None)
    return result


def _reenter(fiber: Fiber, function: Callable[..., Outcome], args: tuple[Any, ...]) -> Any:
    floor, room, entries = len(fiber.frames), fiber.room, fiber.entries
    try:
        fiber.entries = (entries + 1) % _ENTRIES_PER_STACK
        if fiber.entries:
            return _carry_out(fiber, Deferred(function, *args), floor)
        fiber.allocate(GREENLET_BYTES)
        work = partial(_carry_out, fiber, Deferred(function, *args), floor)
        return greenlets.on_fresh_stack(fiber, work)
    finally:
        fiber.room, fiber.entries = room, entries
        del fiber.frames[floor:]


def _carry_out(fiber: Fiber, request: Outcome, floor: int) -> Any:
    outcome = call(fiber.advance, request, None, floor)
    while outcome is SUSPEND:
        try:
            suspend(fiber)
        except BaseException as error:
            fiber.result = None
            outcome = fiber.advance(None, error, floor)
        else:
            value, fiber.result = fiber.result, None
            outcome = fiber.advance(value, None, floor)
    return outcome
