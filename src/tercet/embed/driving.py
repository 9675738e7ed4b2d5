"""Running the scheduler for a host that waits: for one job, or until no job is left."""

from collections.abc import Callable
from time import perf_counter

from tercet.embed.jobs import BLOCKED, DONE, NEVER, PREEMPTED, UNBOUNDED, Job
from tercet.embed.scheduler import Scheduler
from tercet.errors import UsageError
from tercet.runtime.errors import LimitReached
from tercet.scheduler.clock import TICKS, to_ticks

# On a real clock, how long busy scripts run before sleepers are looked at.
_REAL_ROUND_SECONDS = 0.005
_LONGEST_NAP_SECONDS = 3600


def next_moment(scheduler: Scheduler) -> int | None:
    """Return the tick at which the clock next has work, for as long as some job waits for it."""
    timetable = scheduler.timetable
    moment = timetable.next_deadline()
    if timetable.frame_waiters:
        frame = scheduler.clock.frame_due()
        moment = frame if moment is None else min(frame, moment)
    if moment is not None and timetable.calls:
        return min(moment, timetable.calls[0][0])
    return moment


def advance(scheduler: Scheduler, moment: int, most_frames: int = UNBOUNDED) -> None:
    """Move the clock toward `moment`, and wake the jobs that are then due."""
    clock = scheduler.clock
    clock.move_to(moment)
    # A frame lasts until every script has waited, however long that takes.
    new_frame = not scheduler.ring and most_frames > 0 and clock.ticks() >= clock.frame_due()
    if new_frame and scheduler.timetable.frame_waiters:
        clock.begin_frame()
    elif new_frame:
        clock.pass_frames(most_frames)
    scheduler.wake_due(new_frame=new_frame)


def _rest(scheduler: Scheduler, moment: int | None, *, for_host: bool) -> bool:
    """Pass the real time until `moment` or some news. Return False if neither can come."""
    clock, bridge = scheduler.clock, scheduler.bridge
    seconds = float(_LONGEST_NAP_SECONDS)
    if moment is not None and not clock.virtual:
        seconds = min((moment - clock.ticks()) / TICKS, seconds)
    elif moment is not None and not for_host:
        seconds = 0
    if bridge is not None and bridge.wait(seconds):
        return True
    if moment is None or for_host:
        return False
    if seconds > 0 and scheduler.doorbell.wait(seconds):
        scheduler.doorbell.clear()
    return True


def _serve(scheduler: Scheduler, deadline: float) -> None:
    if not scheduler.clock.virtual:
        scheduler.serve(perf_counter() + _REAL_ROUND_SECONDS)
        return
    # A script's turn is not cut short, so that runs on a virtual clock repeat exactly.
    scheduler.obey_stops()
    while scheduler.ring and scheduler.own_time() < deadline:
        resident = scheduler.ring.popleft()
        resident.enlisted = False
        scheduler.serve_script(resident, deadline + scheduler.excused, UNBOUNDED)
        scheduler.obey_stops()


def _held_too_long(seconds: float) -> LimitReached:
    return LimitReached(
        "seconds",
        f"The script ran past its time limit of {seconds:g} s",
        "Waits pass at once on a virtual clock, so they do not renew the limit",
    )


def wait_for(scheduler: Scheduler, job: Job) -> None:
    """Run the engine until `job`, which has had its first turn, ends."""
    resident, clock = job.instance, scheduler.clock
    job.budget.hurried = clock.virtual
    deadline = scheduler.own_time() + resident.max_seconds if clock.virtual else NEVER
    if job.status == PREEMPTED:
        resident.ready.appendleft(job)
    try:
        while True:
            _serve(scheduler, deadline)
            if job.status == DONE:
                return
            if resident.paused:
                raise UsageError("The script was paused during a call that waits for its end")
            began = scheduler.own_time()
            if began >= deadline:
                scheduler.cancel(job, _held_too_long(resident.max_seconds))
                return
            moment = next_moment(scheduler)
            for_host = scheduler.bridge is not None and job in scheduler.bridge.awaiting
            if not scheduler.ring and not _rest(scheduler, moment, for_host=for_host):
                raise UsageError(
                    "The script waits for something that cannot come while this call blocks."
                    " Under asyncio, use `await script.call_async(...)`"
                )
            if for_host:
                deadline += scheduler.own_time() - began
            advance(scheduler, 0 if moment is None or for_host else moment)
    finally:
        job.budget.hurried = False
        scheduler.cancel(job)


def nest(scheduler: Scheduler, outer: Job, job: Job) -> None:
    """Run `job` for a host function that `outer` called. They pause and wait as one."""
    try:
        job.nesting = outer.nesting + 1
        job.check_nesting()
        if outer.instance.scheduler is not scheduler:
            scheduler.turn(job, NEVER, UNBOUNDED)
            if job.status != DONE:
                wait_for(scheduler, job)
            return
        while job.status != DONE:
            before = scheduler.steps
            scheduler.turn(job, outer.until, max(outer.turn_mark - outer.steps, 0))
            outer.turn_mark -= scheduler.steps - before
            outer.mark = min(outer.mark, max(outer.turn_mark, outer.steps))
            outer.limit_fuel(outer.mark - outer.steps)
            if job.status == PREEMPTED and not job.instance.paused:
                outer.instance.preempt(outer)
                continue
            if job.status == PREEMPTED:
                job.instance.ready.appendleft(job)
            join(outer, job)
    finally:
        scheduler.cancel(job)


def join(waiter: Job, job: Job) -> None:
    """Suspend `waiter`, which is running, until `job` ends."""
    if job.status != DONE:
        job.watchers += (lambda: waiter.instance.scheduler.unblock(waiter),)
        waiter.instance.wait(waiter, BLOCKED)


def run_out(
    scheduler: Scheduler,
    frames: int | None,
    seconds: float | None,
    max_seconds: float | None,
    on_frame: Callable[[], object] | None,
) -> None:
    """Run until no job can go on, or `frames` more frames have run, or `seconds` have passed."""
    clock = scheduler.clock
    last_frame = UNBOUNDED if frames is None else clock.frame + frames
    end = None if seconds is None else clock.ticks() + to_ticks(seconds)
    scheduler.hurried = clock.virtual and frames is None and seconds is None
    deadline = scheduler.own_time() + max_seconds if scheduler.hurried and max_seconds else NEVER
    shown = None
    try:
        while True:
            _serve(scheduler, deadline)
            if max_seconds and scheduler.own_time() >= deadline:
                for job in [job for resident in scheduler.residents for job in resident.jobs]:
                    scheduler.cancel(job, _held_too_long(max_seconds))
                return
            if on_frame is not None and shown != clock.frame and not scheduler.ring:
                shown = clock.frame
                on_frame()
            moment = next_moment(scheduler)
            for_host = scheduler.bridge is not None and bool(scheduler.bridge.awaiting)
            if end is not None and clock.ticks() >= end:
                return
            if not scheduler.ring:
                if clock.frame >= last_frame or (moment is None and not for_host):
                    return
                if moment is not None and frames is not None:
                    moment = min(moment, clock.frame_due(last_frame - clock.frame))
                if end is not None and (moment is not None or not clock.virtual):
                    moment = end if moment is None else min(moment, end)
                began = scheduler.own_time()
                if not _rest(scheduler, moment, for_host=False):
                    raise UsageError(
                        "A script waits for an async function, which cannot run while this call"
                        " blocks the event loop. Call `engine.step` from a coroutine instead"
                    )
                if moment is None:
                    deadline += scheduler.own_time() - began
                advance(scheduler, moment or 0, last_frame - clock.frame)
            elif not clock.virtual:
                advance(scheduler, 0)
    finally:
        scheduler.hurried = False
