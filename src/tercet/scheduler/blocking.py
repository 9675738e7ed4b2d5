"""Running the loop for a host that blocks: until one fiber ends, or until none is left."""

from collections.abc import Callable
from functools import partial
from operator import call
from time import perf_counter

from tercet.errors import UsageError
from tercet.runtime.errors import LimitReached
from tercet.scheduler import greenlets
from tercet.scheduler.clock import TICKS, to_ticks
from tercet.scheduler.failures import Escape
from tercet.scheduler.fiber import DONE, NEVER, RUNNING, UNBOUNDED, Fiber
from tercet.scheduler.loop import Scheduler

# While the clock follows the wall, how long busy scripts run before sleepers are looked at.
_REAL_ROUND_SECONDS = 0.005
_LONGEST_NAP_SECONDS = 3600


def next_moment(scheduler: Scheduler, *, frames: bool = True) -> int | None:
    """Return the tick at which the clock next has work, for as long as some fiber waits for it."""
    timetable = scheduler.timetable
    moment = timetable.next_deadline()
    if frames and timetable.frame_waiters:
        frame = scheduler.clock.frame_due()
        moment = frame if moment is None else min(frame, moment)
    if moment is not None and timetable.calls:
        return min(moment, timetable.calls[0][0])
    return moment


def advance(scheduler: Scheduler, moment: int, most_frames: int = UNBOUNDED) -> None:
    """Move the clock toward `moment`, and wake the fibers that are then due."""
    clock = scheduler.clock
    clock.move_to(moment)
    # A frame lasts until every script has waited, however long that takes.
    new_frame = not scheduler.ring and most_frames > 0 and clock.ticks() >= clock.frame_due()
    if new_frame and scheduler.timetable.frame_waiters:
        clock.begin_frame()
    elif new_frame:
        clock.pass_frames(most_frames)
    call(scheduler.wake_due, new_frame)


def _nap(scheduler: Scheduler, seconds: float) -> None:
    try:
        scheduler.resting += 1
        if seconds > 0 and scheduler.doorbell.wait(seconds):
            scheduler.doorbell.clear()
    finally:
        scheduler.resting -= 1


def _rest(scheduler: Scheduler, moment: int | None, most: float, *, for_host: bool) -> bool:
    """Pass up to `most` real seconds until `moment` or news. Return False if neither can come."""
    clock, bridge = scheduler.clock, scheduler.bridge
    seconds = min(most, _LONGEST_NAP_SECONDS)
    if moment is not None and not clock.virtual:
        seconds = min((moment - clock.ticks()) / TICKS, seconds)
    elif moment is not None and not for_host:
        seconds = 0
    if bridge is not None and bridge.wait(seconds):
        return True
    if moment is None or for_host:
        return False
    _nap(scheduler, seconds)
    return True


def _serve(scheduler: Scheduler, deadline: float = NEVER) -> None:
    if scheduler.clock.virtual:
        # A script's turn is not cut short, so that runs on a virtual clock repeat exactly.
        call(scheduler.serve, deadline + scheduler.excused, UNBOUNDED, NEVER)
    else:
        call(scheduler.serve, perf_counter() + _REAL_ROUND_SECONDS)


def _held_too_long(scheduler: Scheduler, seconds: float) -> LimitReached:
    if scheduler.clock.virtual:
        message = f"The script ran past its time limit of {seconds:g} s"
        hint = "Waits pass at once on a virtual clock, so they do not renew the limit"
    else:
        message = (
            f"The script's waits would block the host past its time limit of {seconds:g} s."
            ' Use `start` and `step`, or `call_async`, or clock="virtual" to skip waits'
        )
        hint = ""
    return LimitReached("seconds", message, hint)


def _ends_too_late(scheduler: Scheduler, moment: int, seconds: float) -> bool:
    """Whether a stepped clock, following the wall, takes more than `seconds` to reach `moment`."""
    clock = scheduler.clock
    return not clock.virtual and (moment - clock.ticks()) / TICKS > seconds


def wait_for(scheduler: Scheduler, fiber: Fiber) -> None:
    """Run the engine until `fiber`, which has had a turn, ends or is to go on inline."""
    instance, clock, budget = fiber.instance, scheduler.clock, fiber.budget
    budget.hurried, budget.shared = not clock.real, True
    clock.follow(budget)
    scheduler.put_back(fiber)
    while True:
        _serve(scheduler)
        if fiber.status == DONE or (fiber.inline and fiber.status == RUNNING):
            return
        if instance.paused:
            raise UsageError("The script was paused during a call that waits for its end")
        # It answers for the work that its waits bring on. That leaves out what was already due
        # when it first waited, and scripts that have paid for their time with their lives.
        began = scheduler.own_time()
        if budget.deadline is None:
            budget.deadline = began - scheduler.lost + instance.max_seconds - budget.seconds
        left = NEVER if clock.real else budget.deadline - (began - scheduler.lost)
        if left <= 0 or (fiber.timer and _ends_too_late(scheduler, fiber.timer[0], left)):
            scheduler.cancel(fiber, _held_too_long(scheduler, instance.max_seconds))
            return
        moment = next_moment(scheduler)
        for_host = scheduler.bridge is not None and fiber in scheduler.bridge.awaiting
        most = NEVER if clock.virtual else left
        if fiber.active:
            # Under gevent, another greenlet's call is giving it its turn.
            _nap(scheduler, _REAL_ROUND_SECONDS)
        elif not scheduler.ring and not _rest(scheduler, moment, most, for_host=for_host):
            raise UsageError(
                "The script waits for something that cannot come while this call blocks."
                " Use `start` for one that waits for a signal, and `call_async` under asyncio"
            )
        if for_host and clock.virtual:
            budget.deadline += scheduler.own_time() - began
        advance(scheduler, 0 if moment is None or for_host else moment)


def suspend(fiber: Fiber) -> None:
    """End the turn of the running fiber, which has Python frames open, and go on here in its next.

    Raises whatever is to be raised in it then.
    """
    if not fiber.inline:
        greenlets.park(fiber)
        return
    scheduler = fiber.instance.scheduler
    scheduler.end_turn(fiber)
    try:
        fiber.active = False
        greenlets.on_callers_stack(None, partial(wait_for, scheduler, fiber))
    except Exception as error:
        raise Escape(error) from None
    finally:
        scheduler.timetable.remove(fiber)
        scheduler.begin_turn(fiber, NEVER, UNBOUNDED, perf_counter())
    stop, fiber.pending = fiber.pending, None
    if stop is not None:
        raise stop


def run_out(
    scheduler: Scheduler,
    frames: int | None,
    seconds: float | None,
    max_seconds: float | None,
    on_frame: Callable[[], object] | None,
) -> None:
    """Run until no fiber can go on, or `frames` more frames have run, or `seconds` have passed."""
    clock = scheduler.clock
    last_frame = UNBOUNDED if frames is None else clock.frame + frames
    scheduler.hurried = not clock.real and frames is None and seconds is None
    deadline = scheduler.own_time() + max_seconds if scheduler.hurried and max_seconds else NEVER
    shown, follower = None, object()
    try:
        if frames != 0 or seconds is not None:
            clock.follow(follower)
        end = None if seconds is None else clock.ticks() + to_ticks(seconds)
        while True:
            _serve(scheduler, deadline)
            moment, left = next_moment(scheduler), deadline - scheduler.own_time()
            for_host = scheduler.bridge is not None and bool(scheduler.bridge.awaiting)
            idle_until = 0 if scheduler.ring or for_host else moment or 0
            if max_seconds and (left <= 0 or _ends_too_late(scheduler, idle_until, left)):
                for fiber in [each for instance in scheduler.instances for each in instance.fibers]:
                    scheduler.cancel(fiber, _held_too_long(scheduler, max_seconds))
                return
            if on_frame is not None and shown != clock.frame and not scheduler.ring:
                shown = clock.frame
                on_frame()
                moment = next_moment(scheduler)
            if end is not None and clock.ticks() >= end:
                return
            if not scheduler.ring:
                if clock.frame >= last_frame or (moment is None and not for_host):
                    return
                last = None if frames is None else clock.frame_due(last_frame - clock.frame)
                if moment is not None or not clock.virtual:
                    moment = min((at for at in (moment, last, end) if at is not None), default=None)
                began = scheduler.own_time()
                if not _rest(scheduler, moment, NEVER if clock.virtual else left, for_host=False):
                    raise UsageError(
                        "A script waits for an async function, which cannot run while this call"
                        " blocks the event loop. Call `engine.step` from a coroutine instead"
                    )
                if moment is None and clock.virtual:
                    deadline += scheduler.own_time() - began
                advance(scheduler, moment or 0, last_frame - clock.frame)
            elif not clock.virtual:
                advance(scheduler, 0)
    finally:
        scheduler.hurried = False
        clock.release(follower)
