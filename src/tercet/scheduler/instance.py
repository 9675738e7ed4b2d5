"""One loaded script: its fibers, its meter, and what its code may ask of the engine."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from sys import getrefcount
from time import perf_counter
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, cast

from tercet.languages.contract import Driver, Language
from tercet.machine.stack import Stack
from tercet.runtime.code import Code, Env
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Cancelled, Exit, Fault, LimitReached, Unwind
from tercet.runtime.host import Folder
from tercet.runtime.instance import Console, Instance, Machine
from tercet.runtime.requests import SUSPEND, Continuation, Deferred, Outcome, Request, Resumable
from tercet.runtime.task import GRACE_SECONDS, Task, report_fault
from tercet.runtime.values import Cell
from tercet.scheduler import cycles, memory
from tercet.scheduler.blocking import suspend
from tercet.scheduler.clock import Ticks, ticks_to_wait
from tercet.scheduler.failures import from_host, public
from tercet.scheduler.fiber import (
    AWAITING_FRAME,
    BLOCKED,
    DONE,
    NEVER,
    PREEMPTED,
    SLEEPING,
    UNBOUNDED,
    Budget,
    Fiber,
)
from tercet.scheduler.greenlets import current_fiber, on_callers_stack
from tercet.scheduler.limits import Limits, spell_bytes
from tercet.scheduler.loop import SLICE_SECONDS, Scheduler
from tercet.scheduler.output import Output

if TYPE_CHECKING:
    from weakref import ref

    from tercet.embed.script import Script
    from tercet.interop.copies import Copies
    from tercet.interop.marshal import Marshaller

awaited_by: ContextVar["ScriptInstance"] = ContextVar("awaited_by")
"""In an `async` host function, the script that waits for it."""

NO_VARIABLES: Mapping[str, Any] = MappingProxyType({})
# A switch, a new task or a line of output takes microseconds, and is priced to match.
_SWITCH_STEPS = 100
# A primitive may go so far past the end of its turn. Most end before that, and need no greenlet.
_GRACE_STEPS = 400
_LONG_SECONDS = 0.002
_ON_PURPOSE = (Cancelled, Exit)


class ScriptInstance(Instance):
    __slots__ = (
        "asked_rate",
        "charged",
        "closed",
        "closing",
        "copies",
        "driver",
        "enlisted",
        "exited",
        "exiting",
        "fibers",
        "host_calls",
        "language",
        "limits",
        "marshaller",
        "max_host_calls",
        "max_memory",
        "max_seconds",
        "max_steps",
        "max_tasks",
        "most_alive",
        "output",
        "paused",
        "ready",
        "retired",
        "room",
        "scheduler",
        "script",
        "seconds",
        "slice_seconds",
        "spare_fuel",
        "steps",
        "stopping",
        "walk_at",
    )  # fmt: skip
    marshaller: "Marshaller"
    driver: Driver
    script: "ref[Script]"
    """Weak, so that a parked host function does not keep the engine from being dropped."""

    def __init__(
        self,
        scheduler: Scheduler,
        language: Language,
        code: Code,
        *,
        machine: Machine,
        limits: Limits,
        seed: int | None,
        files: Folder,
        console: Console,
        output: Output,
    ) -> None:
        self.scheduler = scheduler
        self.language = language
        self.machine = machine
        self.clock = scheduler.clock
        self.shift, self.started = 0, self.clock.now()
        self.asked_rate: float | None = None
        self.seed = seed
        self.files = files
        self.console = console
        self.output = output
        self.variables = NO_VARIABLES
        self.env = Env(code)
        self.cursors = ()
        self.state = self.tape = None
        self.retired: Sequence[Env] = ()
        """Globals from before a reload that frames or closures still use."""

        self.fibers: dict[Fiber, None] = {}
        self.ready: list[Fiber] = []
        self.enlisted = self.paused = self.stopping = self.closed = False
        self.exited = self.exiting = self.closing = False

        self.limits = limits
        self.room: int = min(filter(None, (limits.depth, language.depth_limit, UNBOUNDED)))
        self.max_seconds: float = limits.seconds or NEVER
        self.max_steps: int = min(limits.steps or UNBOUNDED, UNBOUNDED)
        self.max_tasks: int = min(limits.tasks or UNBOUNDED, UNBOUNDED)
        self.max_host_calls: int = min(limits.host_calls or UNBOUNDED, UNBOUNDED)
        self.max_memory = limits.memory or UNBOUNDED
        self.steps = self.host_calls = 0
        self.seconds = 0.0
        self.copies: Copies | None = None
        """Those of the host's containers that it has read, and may have changed."""
        self.charged = 0
        """The bytes found alive by the last walk, and all that was allocated since."""
        self.walk_at = self.max_memory
        self.most_alive = 0

        self.slice_seconds = 0.0
        """How long it has run since a poll last told the machine."""
        self.spare_fuel: int = scheduler.slice_steps
        """A slice runs on from fiber to fiber, so that many short calls are metered as one."""

    # Fibers

    @compiled
    def new_fiber(self, first: Resumable, budget: Budget | None = None) -> Fiber:
        """Make a fiber, in no queue yet, with one frame."""
        if len(self.fibers) >= self.max_tasks:
            raise self._too_many_tasks()
        scheduler = self.scheduler
        scheduler.fibers_started += 1
        fiber = scheduler.spare
        if fiber is not None and budget is None:
            scheduler.spare = None
            fiber.renew(self, scheduler.fibers_started)
        else:
            fiber = Fiber(self, Budget() if budget is None else budget, scheduler.fibers_started)
        fiber.fuel = fiber.granted = self.spare_fuel
        self.spare_fuel = 0
        fiber.frames.append(first)
        self.fibers[fiber] = None
        return fiber

    def _too_many_tasks(self) -> LimitReached:
        message = f"The script has more than its limit of {self.max_tasks:,} tasks"
        return LimitReached("tasks", message)

    @compiled
    def release(self, fiber: Fiber) -> None:
        """Forget a fiber that has ended."""
        self.fibers.pop(fiber, None)
        self.spare_fuel = fiber.fuel if fiber.fuel > 0 else 0
        self.charged += fiber.allocated
        fiber.state = fiber.alarm = fiber.context = None
        if self.output.unfinished and not self.fibers:
            self._end_the_line(fiber)

    def _end_the_line(self, fiber: Fiber) -> None:
        """Print the rest for a fiber that has ended, and so can neither wait nor fail."""
        fiber.cancelled = True
        if self.tape is not None:
            self.tape.end_line()
        try:
            on_callers_stack(fiber, partial(fiber.call_host, "output", self.output.flush))
        except Cancelled:
            pass
        except Unwind as error:
            self.scheduler.report(self, public(error), True)

    def weigh(self) -> int:
        """Return the bytes that it holds."""
        return max(memory.weigh(self), default=0)

    def running_functions(self) -> set[str]:
        """Return the key of each function that some task is inside."""
        stacks = (each for fiber in self.fibers for each in fiber.frames if isinstance(each, Stack))
        return {frame.body.routine.key for stack in stacks for frame in stack.activations()}

    def discard(self) -> None:
        """End every fiber, and let go of all that the script holds."""
        self.closed = True
        self.scheduler.stop(self)
        self.scheduler.instances.pop(self, None)
        if not self.fibers:
            for cell in self.env.cells:
                cell.value = None
            self.state = self.copies = None
            self.variables = NO_VARIABLES
            self.retired = self.cursors = ()
            self.marshaller.forget()
            charged, self.charged = self.charged, 0
            cycles.note(charged, 0, self.most_alive, self.max_memory)

    def replace_code(self, code: Code, fit: Callable[[Task, Env], Outcome]) -> Outcome:
        """Carry the globals over to `code`, and have `fit` take it from there, given the old ones.

        The request gives the old globals. If it fails, it puts them back as they were.
        """
        old = self.env
        undo = Cell((old, [cell.value for cell in old.cells]))
        self.env = old.carry_over(code)
        fitted = Continuation(Deferred(fit, old), (undo,), _keep_new_code)
        return Continuation(fitted, (undo,), cleanup=self._settle_code)

    def _settle_code(self, task: Task, undo: Cell) -> None:
        if undo.value is not None:
            self.env, values = undo.value
            for cell, value in zip(self.env.cells, values, strict=True):
                cell.value = value

    def succeed(self, old: Env) -> None:
        """Send the calls of all older code to `self.env`, which has replaced `old`."""
        # Each leads straight to the newest, so that one old frame keeps no version in between.
        retired = [*self.retired, old]
        self.retired = ()
        for env in retired:
            env.successor = self.env
        held = list(map(getrefcount, retired))
        self.retired = [env for count, env in zip(held, retired, strict=True) if count > 2]

    # Waiting

    @compiled
    def _begin_wait(self, fiber: Fiber, status: int, since: Any) -> None:
        fiber.fuel -= _SWITCH_STEPS
        if fiber.cancelled:
            raise Cancelled
        self.write_back(fiber, True)
        fiber.waited, fiber.waiting_since = status, since

    @compiled
    def sleep(self, task: Task, seconds: float) -> Request:
        fiber, now = cast(Fiber, task), self.scheduler.clock.ticks()
        end = now + ticks_to_wait(seconds)
        self._begin_wait(fiber, SLEEPING, now)
        self.scheduler.timetable.add_sleeper(fiber, end)
        fiber.status = SLEEPING
        return SUSPEND

    def doze(self, task: Task) -> Request:
        fiber = cast(Fiber, task)
        self._begin_wait(fiber, SLEEPING, self.scheduler.clock.ticks())
        fiber.status = SLEEPING
        return SUSPEND

    @compiled
    def ticks(self) -> Ticks:
        """Return its own time."""
        return self._ticks() if self.tape is None else self.tape.read(self._ticks)

    @compiled
    def _ticks(self) -> Ticks:
        ticks: Ticks = self.scheduler.clock.ticks() + self.shift
        return ticks

    def watch_clock(self, task: Task) -> None:
        if (budget := cast(Fiber, task).budget).blocks_host:
            budget.shared = True
            self.scheduler.clock.follow(budget)

    @compiled
    def next_frame(self, task: Task) -> Request:
        fiber = cast(Fiber, task)
        self._begin_wait(fiber, AWAITING_FRAME, 0)
        self.scheduler.timetable.frame_waiters[fiber] = None
        fiber.status = AWAITING_FRAME
        return SUSPEND

    def block(self, fiber: Fiber, blocker: Any) -> Request:
        """Wait until `blocker.done()`. Something must then tell the scheduler to `unblock`."""
        self._begin_wait(fiber, BLOCKED, perf_counter())
        fiber.blocker, fiber.status = blocker, BLOCKED
        return SUSPEND

    def join(self, waiter: Task, task: Task) -> Request | None:
        waiter, fiber = cast(Fiber, waiter), cast(Fiber, task)
        if fiber.status == DONE:
            return None
        fiber.watchers += (partial(self.scheduler.unblock, waiter),)
        waiter.fuel += _SWITCH_STEPS
        return self.block(waiter, fiber)

    def pause_in_place(self, fiber: Fiber) -> None:
        """Pre-empt the running fiber where it has Python frames open."""
        fiber.status = PREEMPTED
        suspend(fiber)

    def ask_frame_rate(self, rate: float) -> None:
        self.asked_rate = rate
        if self.clock.cooperative or len(self.scheduler.instances) == 1:
            self.clock.frame_rate = rate

    @compiled
    def wake(self, task: Task) -> None:
        fiber = cast(Fiber, task)
        if fiber.status == SLEEPING:
            self.scheduler.timetable.remove(fiber)
            self.scheduler.make_ready(fiber)

    def spawn(self, parent: Task, function: Callable[..., Outcome], *args: Any) -> Task:
        parent.fuel -= _SWITCH_STEPS
        parent.allocate(memory.FIBER_BYTES)
        fiber = self.new_fiber(Deferred(function, *args), cast(Fiber, parent).budget)
        fiber.budget.shared = True
        fiber.context, fiber.meter = copy_context(), cast(Fiber, parent).meter
        if self.tape is not None:
            self.tape.spawned(fiber)
        self.scheduler.make_ready(fiber)
        return fiber

    def cancel(self, task: Task) -> None:
        self.scheduler.cancel(cast(Fiber, task))
        if task is current_fiber():
            raise Cancelled

    def running(self, task: Task) -> bool:
        return cast(Fiber, task).status != DONE

    def computing_seconds(self, task: Task) -> float:
        fiber = cast(Fiber, task)
        self.scheduler.count_time(fiber)
        return fiber.meter.seconds

    # Output and errors

    def write(self, task: Task, text: str) -> None:
        fiber = cast(Fiber, task)
        if fiber.cancelled:
            raise Cancelled
        fiber.fuel -= _SWITCH_STEPS
        fiber.bulk(len(text))
        fiber.meter.output += len(text)
        limit = self.limits.output
        if limit is not None and fiber.meter.output > limit:
            message = f"The script printed more than its limit of {limit:,} characters"
            raise LimitReached("output", message)
        if self.tape is None:
            fiber.call_host("output", self.output.write, fiber, text)
        else:
            self.tape.tell(fiber, fiber.call_host, "output", self.output.write, fiber, text)

    def report(self, task: Task, fault: Fault) -> None:
        if self.tape is None:
            self.scheduler.report(self, public(fault), True)
        else:
            self.tape.tell(task, self.scheduler.report, self, public(fault), True)

    @compiled
    def foresee(self, task: Task, error: Unwind, floor: int) -> None:
        error.foreseen, caught = True, False
        at = len(task.frames) if isinstance(error, Fault) else 0
        while at > floor and not caught:
            at -= 1
            caught = _catches(task.frames[at])
        if not caught and not error.frames and not isinstance(error, _ON_PURPOSE):
            self._note_scene(task, error, floor)
        if self.tape is not None:
            self.tape.thrown(task, error, floor, caught=caught)

    def _note_scene(self, task: Task, error: Unwind, floor: int) -> None:
        with suppress(RecursionError, MemoryError):
            from tercet.scheduler.inspection import scene_of

            error.scene = scene_of(cast(Fiber, task), error, floor)

    def too_deep(self) -> Unwind:
        hint = "Check that the recursion has a case that ends it"
        message = f"Calls are nested more than {self.room:,} deep"
        if self.room == self.language.depth_limit:
            return Fault(message, hint)
        return LimitReached("depth", f"{message}, which is the depth limit", hint)

    def host_failure(self, error: Exception, function: str) -> Unwind:
        return from_host(error, function)

    # The meter

    def checkpoint(self, task: Task, *, in_primitive: bool) -> tuple[float, bool]:
        fiber: Fiber = task  # type: ignore[assignment]  # `cast` would cost a call
        scheduler = self.scheduler
        now = scheduler.count_time(fiber)
        seconds = self.slice_seconds
        if not in_primitive:
            self.slice_seconds = 0.0
            fiber.deadline = now + (SLICE_SECONDS + GRACE_SECONDS)
            if scheduler.cursor is not None:
                scheduler.cursor.value = None
            if (
                not scheduler.relaxed
                and fiber.until == NEVER
                and fiber.meter.seconds > _LONG_SECONDS
            ):
                scheduler.relaxed = True
                cycles.relax()
        self.charged += fiber.allocated
        fiber.allocated = 0
        steps = fiber.granted - fiber.fuel

        preempted = False
        if (
            steps > fiber.mark
            or now >= fiber.until
            or fiber.meter.seconds > self.max_seconds
            or self.charged > self.walk_at
            or fiber.cancelled
            or self.stopping
            or self.paused
        ):
            preempted = self._enforce(fiber, steps, in_primitive)
        mark = fiber.limit_mark if preempted else fiber.mark
        fiber.refuel(min(scheduler.slice_steps, mark - steps), mark if scheduler.refuels else 0)
        return seconds, preempted

    def overdue(self, task: Task) -> bool:
        fiber = cast(Fiber, task)
        self.account(fiber, 0)
        fiber.limit_fuel(-1)
        fiber.deadline = fiber.since + GRACE_SECONDS
        if fiber.since < fiber.until and not self.paused:
            return False
        fiber.status = PREEMPTED
        return True

    def _enforce(self, fiber: Fiber, steps: int, in_primitive: bool) -> bool:
        """Raise if a limit is spent, and return whether the fiber must suspend."""
        if steps > fiber.limit_mark:
            message = f"The script took more than its limit of {self.max_steps:,} steps"
            raise LimitReached("steps", message)
        self.account(fiber, 0)
        if steps <= fiber.turn_mark and (fiber.since >= fiber.until or self.paused):
            fiber.turn_mark = fiber.mark = steps - 1
        if steps <= fiber.turn_mark:
            return False
        if not in_primitive:
            fiber.status = PREEMPTED
        elif steps > fiber.turn_mark + _GRACE_STEPS:
            self.pause_in_place(fiber)
        return not in_primitive

    def account(self, task: Task, size: int) -> None:
        fiber = cast(Fiber, task)
        self.charged += fiber.allocated
        fiber.allocated = 0
        self._check_time(fiber)
        if self.charged > self.walk_at:
            self._weigh(fiber, size)

    def before_host_call(self, task: Task) -> None:
        fiber = cast(Fiber, task)
        allowed = self.max_host_calls - fiber.budget.host_calls
        if fiber.host_calls > allowed:
            fiber.host_calls -= 1
            message = (
                f"The script called the host more than its limit of {self.max_host_calls:,} times"
            )
            raise LimitReached("host_calls", message)
        self.write_back(fiber, False)
        fiber.call_mark = allowed if self.copies is None and self.tape is None else -1

    @compiled
    def write_back(self, task: Task, everything: bool) -> None:
        """Have the host's containers show what the script has done to its copies of them."""
        if self.tape is not None and (self.copies is not None or self.tape.replaying):
            self.tape.take(task, "copies", None, self._settle_copies, task, everything)
        elif self.copies is not None:
            self._settle_copies(task, everything)

    def _settle_copies(self, task: Task, everything: bool) -> None:
        assert self.copies is not None
        self.copies.settle(task, everything=everything)
        self.copies = self.copies or None

    def excuse(self, task: Task, seconds: float) -> None:
        self.scheduler.excuse(cast(Fiber, task), seconds)

    def may_block(self, task: Task) -> bool:
        return self.scheduler.blocking

    def _check_time(self, fiber: Fiber) -> None:
        self.scheduler.count_time(fiber)
        if fiber.cancelled or self.stopping:
            raise Cancelled
        if fiber.meter.seconds > self.max_seconds:
            raise LimitReached(
                "seconds",
                f"The script ran past its time limit of {self.max_seconds:g} s",
                "Check that every loop ends, or waits",
            )

    def _weigh(self, fiber: Fiber, size: int) -> None:
        """Find what is alive, and fail unless `size` more bytes fit beside it."""
        limit = self.max_memory
        self.charged -= size
        before, alive = self.charged, 0
        give_way = partial(self._give_way, fiber)
        if size <= limit:
            for alive in memory.weigh(self):
                if alive + size > limit:
                    break
                self._check_time(fiber)
                if fiber.since >= fiber.until:
                    self.pause_in_place(fiber)
            else:
                self.most_alive = cycles.note(before, alive, self.most_alive, limit, give_way)
                self._check_time(fiber)
        if alive + size > limit:
            self.walk_at = limit
            # The next call then polls at once, and so cannot add to data that is past the limit.
            fiber.limit_fuel(0)
            self.slice_seconds = SLICE_SECONDS
            amount = spell_bytes(limit)
            raise LimitReached("memory", f"The script needs more than its memory limit of {amount}")
        self.charged = alive + size + max(self.charged - before, 0)
        self.walk_at = max(limit, alive + size + limit // 4)

    def _give_way(self, fiber: Fiber) -> bool:
        """End the turn, unless it has no end in time. Return whether it has."""
        if timed := fiber.until != NEVER:
            self.pause_in_place(fiber)
            self._check_time(fiber)
        return timed


def _keep_new_code(task: Task, _: object, undo: Cell) -> Env:
    old: Env = undo.value[0]
    undo.value = None
    return old


@compiled
def _catches(frame: Any) -> bool:
    """Whether an entry of a task's frames would keep a `Fault` from the host."""
    if isinstance(frame, Continuation):
        return frame.on_fault is not None and frame.on_fault is not report_fault
    return isinstance(frame, Stack) and frame.catches()
