"""The one run loop, which shares a thread out among the fibers of many scripts.

Scripts take turns. Within a script a fiber keeps its place until it waits or ends, so pre-emption
never changes the order in which one script's fibers run.

A signal handler may raise between any two statements here. Whatever comes out of the loop has
`repair` rebuild the queues from what each fiber says of itself, so at most one fiber is lost.
"""

import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import call
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from tercet.errors import Error, InternalError, LimitError, RunError, UsageError, is_interruption
from tercet.machine.tiers import let_the_compiler_work
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Cancelled, Exit, Unwind
from tercet.runtime.requests import Continuation
from tercet.runtime.small_stacks import fitted
from tercet.runtime.task import GRACE_SECONDS
from tercet.runtime.values import Cell
from tercet.scheduler import cycles, greenlets
from tercet.scheduler.clock import TICKS, EngineClock
from tercet.scheduler.failures import Escape, public
from tercet.scheduler.fiber import (
    AWAITING_FRAME,
    BLOCKED,
    DONE,
    NEVER,
    PREEMPTED,
    READY,
    RUNNING,
    SLEEPING,
    UNBOUNDED,
    Fiber,
)
from tercet.scheduler.greenlets import Seat
from tercet.scheduler.stalls import READING_SECONDS, Stalls
from tercet.scheduler.timetable import Timetable

if TYPE_CHECKING:
    from tercet.scheduler.awaiting import Bridge
    from tercet.scheduler.instance import ScriptInstance

T = TypeVar("T")

TURN_SECONDS = 0.00025
SLICE_SECONDS = 0.00025
"""How long machine code runs between two polls."""
_SLICE_STEPS = 2000
"""How many steps Python code takes between two polls."""
_MIN_TURN_STEPS = 100
# A shorter wait gives the host no rest, so it renews no limit.
_LEAST_REST = TICKS // 1000


class Scheduler:
    __slots__ = (
        "__weakref__",
        "_crossed",
        "_damaged",
        "_finalizer",
        "_owner",
        "_parked",
        "_stalls",
        "_thread",
        "blocking",
        "bridge",
        "clock",
        "cursor",
        "doorbell",
        "excused",
        "fibers_started",
        "hurried",
        "instances",
        "lost",
        "refuels",
        "relaxed",
        "report",
        "resting",
        "ring",
        "round",
        "slice_steps",
        "spare",
        "stepped_at",
        "steps",
        "stops",
        "timetable",
        "turns",
    )

    def __init__(
        self,
        owner: Callable[[], object],
        clock: EngineClock,
        report: Callable[["ScriptInstance", RunError, bool], object],
    ) -> None:
        self._owner = owner
        """A weak reference to the engine."""
        self._finalizer: weakref.finalize[..., object] | None = None
        self.clock = clock
        self.report = report
        """Takes an error that no caller waits for, and whether the script survived it."""
        self.timetable = Timetable()
        self.instances: dict[ScriptInstance, None] = {}
        self.ring: deque[ScriptInstance] = deque()
        """The scripts that have a fiber ready, in the order of their turns."""
        self.stops: list[ScriptInstance] = []
        """The scripts that other threads have asked to stop."""
        self.doorbell = threading.Event()
        self.resting = 0
        """How many blocking calls wait for the doorbell."""
        self.bridge: Bridge | None = None
        self.fibers_started = 0
        self.turns = 0
        """How many are under way, one inside another."""
        self.steps = 0
        self.excused = 0.0
        """The seconds that count against no limit: waits for the compiler, or for a processor."""
        self._stalls = Stalls()
        self._crossed = False
        self.lost = 0.0
        """The seconds of the fibers that ran past their time limit."""
        self.round = 0
        """How many times the clock has been looked at."""
        self.hurried = False
        """Whether the host is in a `run` with no end set, whose waits give it no rest."""
        self.stepped_at: float | None = None
        """When the host last moved the clock itself, by the wall."""
        self.blocking = False
        """Whether the host is in a call that takes as long as its scripts do."""
        self.slice_steps: int = _SLICE_STEPS
        self.refuels = True
        """Whether machine code may go on past a slice's steps while the slice has time left."""
        self.cursor: Cell | None = None
        """Where a profiled script notes its place. It is emptied whenever the script stops."""
        self.relaxed = False
        """Whether it has had Python's collector wait longer."""
        self.spare: Fiber | None = None
        """One that has ended, and that nothing refers to."""
        self._thread: object = None
        """The `Seat.thread` that has the engine."""
        self._parked: dict[Fiber, None] = {}
        """A greenlet cannot change threads, so these keep the engine on theirs."""
        self._damaged = False
        for _ in range(len(_orphans)):
            with suppress(IndexError):  # Another thread may have taken the last.
                _abandon(_orphans.pop(0))

    def enter(self, work: Callable[..., T], *args: Any, blocking: bool = False) -> T:
        """Do `work` as the one thread that is using the engine."""
        result: T = call(self.hold, greenlets.current_seat(), blocking, _spread, work, args, None)
        return result

    @compiled
    def hold(self, seat: Seat, blocking: bool, work: Callable[..., T], a: Any, b: Any, c: Any) -> T:
        """Do `work(seat, a, b, c)` likewise. All entries come through here."""
        thread = seat.thread
        again, was_blocking = self._thread is thread, self.blocking
        try:
            # Python changes threads only at calls and backward jumps, so this line is the lock.
            self._thread = thread if self._thread is None else self._thread
            if self._thread is not thread or (self._parked and self._is_parked_elsewhere()):
                raise EngineBusyError(
                    "Another thread is running this engine, or has a host function waiting in it."
                    " Only Script.stop may be called meanwhile"
                )
            self.blocking = blocking
            if fitted is not None:
                fitted.done  # noqa: B018
            if self._damaged:
                self._repair()
            if self.stops:
                self.obey_stops()
            return work(seat, a, b, c)
        except BaseException as error:
            expected = isinstance(error, Error) and error.__context__ is None
            if self._thread is thread and not expected and not isinstance(error, EngineBusyError):
                self._damaged = True
                self._repair()
            raise
        finally:
            if again:
                self.blocking = was_blocking
            elif self._thread is thread:
                relaxed = self.relaxed
                self.blocking, self.relaxed, self._thread = False, False, None
                if relaxed:
                    cycles.end_relaxing()

    # Time

    def own_time(self) -> float:
        """Read a real clock that stands still for all that is excused."""
        return perf_counter() - self.excused

    @compiled
    def count_time(self, fiber: Fiber) -> float:
        """Add to the running fiber's budget what it has used since `since`. Return the time."""
        now = perf_counter()
        if fiber.crossed:
            fiber.crossed, self._crossed = False, True
        if now - self._stalls.read_at > READING_SECONDS:
            self.excused += self._stalls.read(now, crossed=self._crossed)
            self._crossed = False
            let_the_compiler_work()
        # A reading may excuse a little that has been counted already, so this can be below zero.
        seconds = now - fiber.since - (self.excused - fiber.excused)
        fiber.since, fiber.excused = now, self.excused
        fiber.meter.seconds += seconds
        fiber.instance.seconds += seconds
        if seconds > 0:
            fiber.instance.slice_seconds += seconds
        return now

    def excuse(self, fiber: Fiber, seconds: float) -> None:
        """Take back the `seconds` that have just passed, as far as no stall accounts for them."""
        stalled = self._stalls.read(perf_counter(), crossed=self._crossed or fiber.crossed)
        self.excused += max(seconds, stalled)

    # Queueing

    @compiled
    def make_ready(self, fiber: Fiber) -> None:
        fiber.status = READY
        fiber.instance.ready.append(fiber)
        self.enlist(fiber.instance)

    def put_back(self, fiber: Fiber) -> None:
        """Have a fiber that was pre-empted be the next of its script to run."""
        if fiber.status == PREEMPTED:
            fiber.instance.ready.insert(0, fiber)
            self.enlist(fiber.instance)

    @compiled
    def enlist(self, instance: "ScriptInstance") -> None:
        if instance.ready and not instance.enlisted and not instance.paused:
            instance.enlisted = True
            self.ring.append(instance)
            if self.bridge is not None:
                self.bridge.nudge()

    def unblock(self, fiber: Fiber) -> None:
        if fiber.status == BLOCKED and fiber.blocker.done():
            self.make_ready(fiber)

    @compiled
    def wake_due(self, new_frame: bool) -> None:
        self.round += 1
        if self.timetable.calls:
            self.timetable.make_due_calls(self.clock.ticks())
        for fiber in self.timetable.take_due(self.clock.ticks(), new_frame):
            self.make_ready(fiber)

    # Running

    @compiled
    def serve(
        self, deadline: float = NEVER, steps: int = UNBOUNDED, turn_seconds: float = TURN_SECONDS
    ) -> None:
        """Give out turns until every fiber waits, or `deadline` passes, or `steps` are taken.

        It also ends when the turn comes to a blocking call that is waiting below it on the stack.
        """
        ring = self.ring
        last_step = self.steps + steps
        share: int = steps
        if steps != UNBOUNDED:
            share = max(steps // (len(ring) or 1), _MIN_TURN_STEPS)
        shift = Shift(deadline, last_step, share, turn_seconds)
        self.obey_stops()
        while ring:
            handed_over = self._serve_next(shift)
            if self.stops:
                self.obey_stops()
            if handed_over or self.steps >= last_step or perf_counter() >= deadline:
                break

    @compiled
    def _serve_next(self, shift: "Shift") -> bool:
        instance: ScriptInstance = self.ring.popleft()
        instance.enlisted = False
        until, steps = shift.end_of_turn(perf_counter()), shift.steps_for_turn(self.steps)
        if not self.ring or not _has_one_plain_fiber(instance):
            return self.serve_script(instance, until, steps)
        # A switch to a worker costs as much as a short turn, so one worker takes many in a row.
        fiber: Fiber = instance.ready.pop()
        shift.fiber = fiber
        shift.last_of_turn = self.steps + steps
        try:
            self.turns += 1
            self.begin_turn(fiber, until, steps, perf_counter())
            greenlets.run_on_worker(fiber, partial(self._relay, shift))
            self.end_turn(shift.fiber)
        finally:
            self.turns -= 1
            shift.fiber.active = False
        fiber = shift.fiber
        until, instance = fiber.until, fiber.instance
        self._after_turn(fiber)
        if fiber.status == PREEMPTED:
            instance.ready.insert(0, fiber)
        elif self.steps < shift.last_of_turn and perf_counter() < until:
            return self.serve_script(instance, until, shift.last_of_turn - self.steps)
        self.enlist(instance)
        return False

    @compiled
    def _relay(self, shift: "Shift") -> None:
        """On a worker, go from each script that has only begun to wait straight on to the next.

        `shift.fiber` is left in its turn, for `_serve_next` to end.
        """
        ring, fiber = self.ring, shift.fiber
        worker = fiber.hosts[0]
        while True:
            fiber.proceed()
            if self._parked and fiber in self._parked:
                return  # It has paused this worker, so the shift has gone on without.
            if fiber.status < SLEEPING or fiber.failure is not None:
                return
            if not ring or self.stops or fiber.instance.ready or not fiber.frames:
                return
            instance: ScriptInstance = ring[0]
            taken = self.steps + fiber.granted - fiber.fuel - fiber.start
            if not _has_one_plain_fiber(instance) or taken >= shift.last_step:
                return
            if shift.deadline != NEVER and perf_counter() >= shift.deadline:
                return
            self.end_turn(fiber)
            now = fiber.since
            ring.popleft()
            hosts, fiber.hosts, fiber.active, instance.enlisted = fiber.hosts, (), False, False
            fiber = shift.fiber = instance.ready.pop()
            greenlets.lend(worker, fiber)
            fiber.hosts = hosts
            steps = shift.steps_for_turn(self.steps)
            shift.last_of_turn = self.steps + steps
            self.begin_turn(fiber, shift.end_of_turn(now), steps, now)

    @compiled
    def serve_script(self, instance: "ScriptInstance", until: float, steps: int) -> bool:
        ready, last_step = instance.ready, self.steps + steps
        handed_over = False
        while ready and not instance.paused:
            fiber: Fiber = ready.pop(0)
            if fiber.status != READY and fiber.status != PREEMPTED:
                continue
            self.turn(fiber, until, last_step - self.steps)
            handed_over = fiber.status == RUNNING
            if fiber.status == PREEMPTED:
                ready.insert(0, fiber)
                break
            if handed_over or self.steps >= last_step or perf_counter() >= until:
                break
        self.enlist(instance)
        return handed_over

    @compiled
    def turn(
        self, fiber: Fiber, until: float = NEVER, steps: int = UNBOUNDED, seat: Seat | None = None
    ) -> None:
        """Run `fiber`, which is in no queue, until it waits, ends or has had its turn.

        Given the caller's `seat`, it runs on the caller's own stack.
        """
        if fiber.inline:
            # It is waiting below this call on the stack, and goes on when the loop returns there.
            fiber.status = RUNNING
            self.ring_doorbell()
            return
        if fiber.instance.tape is not None:
            fiber.instance.tape.before_turn(fiber)
            if fiber.status == DONE:
                return
        try:
            self.turns += 1
            self.begin_turn(fiber, until, steps, perf_counter())
            if seat is not None:
                greenlets.run_inline(fiber, seat)
            elif fiber.cancelled and fiber.pending is not None and not fiber.hosts:
                fiber.proceed()  # Unwinding runs no script code, so it needs no greenlet.
            else:
                greenlets.run_on_worker(fiber)
            self.end_turn(fiber)
        finally:
            self.turns -= 1
            fiber.active = False
        self._after_turn(fiber)

    @compiled
    def _after_turn(self, fiber: Fiber) -> None:
        if fiber.hosts or self._parked:
            self._note_parking(fiber)
        if fiber.frames or fiber.hosts:
            if fiber.failure is not None:
                failure, fiber.failure, fiber.status = fiber.failure, None, RUNNING
                raise failure
        elif fiber.failure is None:
            self._release(fiber)
        else:
            self._fail(fiber)

    @compiled
    def begin_turn(self, fiber: Fiber, until: float, steps: int, now: float) -> None:
        fiber.status, fiber.active = RUNNING, True
        budget = fiber.budget
        if fiber.waited != READY:
            self._renew_after_rest(fiber)
        allowed = fiber.instance.max_steps - budget.steps
        least = steps if steps < allowed else allowed
        start = fiber.start = fiber.granted - fiber.fuel
        fiber.turn_mark, fiber.limit_mark, fiber.mark = (
            start + steps,
            start + allowed,
            start + least,
        )
        instance = fiber.instance
        fiber.call_mark = (
            instance.max_host_calls - budget.host_calls if instance.copies is None else -1
        )
        if self.refuels:
            fiber.ceiling = fiber.mark
        if fiber.alarm is not None:
            least = min(least, fiber.alarm_at - start)
        if fiber.fuel > least or fiber.alarm is not None:
            fiber.limit_fuel(least)
        fiber.since = now
        if now - self._stalls.read_at > READING_SECONDS:
            self._stalls.read(now, crossed=False)
            self._crossed = False
        left = SLICE_SECONDS - fiber.instance.slice_seconds
        fiber.until, fiber.excused = until, self.excused
        fiber.deadline = now + GRACE_SECONDS + (left if left > 0 else 0.0)
        if instance.tape is not None:
            fiber.call_mark = -1
            instance.tape.begin_turn(fiber)

    @compiled
    def end_turn(self, fiber: Fiber) -> None:
        instance, budget = fiber.instance, fiber.budget
        self.count_time(fiber)
        if self.cursor is not None:
            self.cursor.value = None
        taken = fiber.granted - fiber.fuel - fiber.start
        budget.steps += taken
        instance.steps += taken
        if fiber.host_calls:
            budget.host_calls += fiber.host_calls
            instance.host_calls += fiber.host_calls
            fiber.host_calls = 0
        self.steps += taken
        if instance.tape is not None:
            instance.tape.end_turn(fiber)

    @compiled
    def _renew_after_rest(self, fiber: Fiber) -> None:
        budget, waited, fiber.waited = fiber.budget, fiber.waited, READY
        rested: bool
        if waited == BLOCKED:
            rested = (perf_counter() - fiber.waiting_since) * TICKS >= _LEAST_REST
        elif budget.hurried or self.hurried:
            rested = False
        else:
            rested = (
                waited == AWAITING_FRAME or self.clock.ticks() - fiber.waiting_since >= _LEAST_REST
            )
        meter = fiber.meter
        if rested and meter.renewed != self.round:
            meter.renewed, meter.seconds, meter.output = self.round, 0.0, 0

    def _note_parking(self, fiber: Fiber) -> None:
        if fiber.hosts:
            self._parked[fiber] = None
            self.end_with_owner()
        else:
            self._parked.pop(fiber, None)

    def end_with_owner(self) -> None:
        """Shut down when the engine is dropped: no collector frees a greenlet or a coroutine.

        It is asked for only once there is one, as Python loses a signal that lands in a finalizer.
        """
        if self._finalizer is None and (owner := self._owner()) is not None:
            self._finalizer = weakref.finalize(owner, _abandon, self)
            self._finalizer.atexit = False

    def _is_parked_elsewhere(self) -> bool:
        """Whether on another thread. If that has ended, so have the fibers parked there."""
        place = greenlets.whereabouts(next(iter(self._parked)))
        if place == "gone":
            for fiber in self._parked:
                fiber.hosts, fiber.cancelled = (), True
                fiber.frames[:] = [each for each in fiber.frames if type(each) is Continuation]
            self._damaged = True
        return place == "elsewhere"

    def ring_doorbell(self) -> None:
        if self.resting:
            self.doorbell.set()

    # Ending

    def _fail(self, fiber: Fiber) -> None:
        instance, budget, failure = fiber.instance, fiber.budget, fiber.failure
        assert failure is not None
        fiber.failure = None
        exited = isinstance(failure, Exit)
        interrupted = not isinstance(failure, Unwind) and is_interruption(failure)
        if exited:
            instance.exited = True
        elif isinstance(failure, Cancelled) or interrupted:
            stopped = public(failure if isinstance(failure, Cancelled) else Cancelled())
            fiber.error = None if instance.exiting else budget.error or stopped
        elif isinstance(failure, Unwind):
            fiber.error = public(failure)
        else:
            fiber.error = InternalError(f"Tercet itself failed: {failure!r}")
            fiber.error.__cause__ = failure
        self._release(fiber)
        if interrupted:
            raise failure.error if isinstance(failure, Escape) else failure
        if exited:
            try:
                instance.exiting = True
                self.stop(instance)
            finally:
                instance.exiting = False
        elif fiber.error and not isinstance(failure, Cancelled) and budget.error is None:
            budget.error = fiber.error
            if isinstance(fiber.error, LimitError) and fiber.error.limit == "seconds":
                self.lost += budget.seconds
            for other in [other for other in instance.fibers if other.budget is budget]:
                self.cancel(other)
            if not budget.claimed:
                self.report(instance, fiber.error, False)

    @compiled
    def _release(self, fiber: Fiber) -> None:
        fiber.status = DONE
        if fiber.waited != READY or fiber.timer is not None:
            self.timetable.remove(fiber)
        if fiber.watchers:
            for watcher in fiber.watchers:
                watcher()
        if self.resting:
            self.doorbell.set()
        fiber.instance.release(fiber)

    def cancel(self, fiber: Fiber, error: Unwind | None = None) -> None:
        """Unwind `fiber` now or, if it is inside a host function, at its next poll."""
        while fiber.status != DONE:
            fiber.cancelled = True
            if fiber.active:
                fiber.limit_fuel(-1)
                return
            self.timetable.remove(fiber)
            fiber.pending = error or Cancelled()
            self.turn(fiber)
            if fiber.inline:
                return

    def stop(self, instance: "ScriptInstance") -> None:
        instance.stopping = False
        for fiber in list(instance.fibers):
            self.cancel(fiber)
        instance.ready.clear()

    def ask_to_stop(self, instance: "ScriptInstance") -> None:
        """The one thing that a thread may do while another has the engine."""
        instance.stopping = True
        self.stops.append(instance)
        self.doorbell.set()
        if self.bridge is not None:
            self.bridge.nudge_from_afar()

    def obey_stops(self) -> None:
        while self.stops:
            instance = self.stops.pop(0)
            if instance.stopping:
                self.stop(instance)

    def shut_down(self) -> None:
        """Unwind every fiber, since a parked greenlet is never collected. No script code runs."""
        for instance in list(self.instances):
            instance.discard()
        self.ring.clear()
        self.timetable.calls.clear()
        if self.bridge is not None:
            self.bridge.close()
        if self._finalizer is not None:
            self._finalizer.detach()

    def _repair(self) -> None:
        fibers = [fiber for instance in self.instances for fiber in instance.fibers]
        for fiber in fibers:
            if fiber.status == DONE:
                self._release(fiber)
            elif (
                not fiber.active
                and not fiber.inline
                and (fiber.status == RUNNING or fiber.cancelled)
            ):
                self.cancel(fiber)
            self._note_parking(fiber)
        self.timetable.rebuild(
            [fiber for fiber in fibers if fiber.status == SLEEPING],
            [fiber for fiber in fibers if fiber.status == AWAITING_FRAME],
        )
        ring = dict.fromkeys((*self.ring, *self.instances))
        self.ring.clear()
        for instance in ring:
            runnable = [
                f for f in (*instance.ready, *instance.fibers) if f.status in (READY, PREEMPTED)
            ]
            instance.ready[:] = sorted(dict.fromkeys(runnable), key=lambda f: f.status != PREEMPTED)
            instance.enlisted = False
            self.enlist(instance)
            if instance.stopping:
                self.stops.append(instance)
        for fiber in fibers:
            self.unblock(fiber)
        self._damaged = False


def _spread(seat: Seat, work: Callable[..., T], args: tuple[Any, ...], _: None) -> T:
    return work(*args)


class Shift:
    """One call of `Scheduler.serve`: when it ends, and how much of it each turn may have."""

    __slots__ = ("deadline", "fiber", "last_of_turn", "last_step", "share", "turn_seconds")
    fiber: Fiber
    """Whose turn it is, while one worker takes several."""
    last_of_turn: int

    def __init__(self, deadline: float, last_step: int, share: int, turn_seconds: float) -> None:
        self.deadline = deadline
        self.last_step = last_step
        self.share = share
        self.turn_seconds = turn_seconds

    @compiled
    def end_of_turn(self, now: float) -> float:
        return NEVER if self.deadline == NEVER else min(self.deadline, now + self.turn_seconds)

    @compiled
    def steps_for_turn(self, taken: int) -> int:
        return min(self.share, self.last_step - taken)


@compiled
def _has_one_plain_fiber(instance: "ScriptInstance") -> bool:
    """Whether just one of its fibers can run, and that one is nothing but data."""
    if len(instance.ready) != 1 or instance.paused:
        return False
    fiber: Fiber = instance.ready[0]
    return fiber.status == READY and not fiber.hosts


class EngineBusyError(UsageError):
    """Another thread has the engine."""


_orphans: list[Scheduler] = []
"""Those of dropped engines that a collection on another thread found."""


def _abandon(scheduler: Scheduler) -> None:
    try:
        scheduler.enter(scheduler.shut_down)
    except EngineBusyError:
        _orphans.append(scheduler)
