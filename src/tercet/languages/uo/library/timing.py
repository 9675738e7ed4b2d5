"""The clock, waits, timers and tasks."""

from typing import Any

from tercet.languages.uo.library.table import builtin, integer
from tercet.languages.uo.values.numerals import lenient
from tercet.languages.uo.values.objects import GREATEST, describe, saturated
from tercet.languages.uo.values.program import Procedure
from tercet.languages.uo.values.run import run_of
from tercet.languages.uo.values.schedule import TOLERANCE
from tercet.languages.uo.values.tasks import ScriptTask, tasks_of
from tercet.languages.uo.values.timers import ScriptTimer, Timers
from tercet.languages.uo.values.waits import milliseconds
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import FLOAT, INT, NONE, OBJECT
from tercet.runtime.requests import Outcome, then
from tercet.runtime.task import OBJECT_BYTES, Task


def _whole_milliseconds(task: Task, _: None = None) -> int:
    return saturated((run_of(task).now() - task.instance.started + TOLERANCE) * 1000)


def _seconds(task: Task, _: None = None) -> float:
    return float(round(run_of(task).now() - task.instance.started, 6))


@builtin("Now() As Integer", returns=INT)
def now(task: Task) -> Outcome:
    """The whole milliseconds since the script was loaded. It stops at 2147483647."""
    nap = run_of(task).look()
    return _whole_milliseconds(task) if nap is None else then(nap, _whole_milliseconds)


@builtin("Timer() As Double", returns=FLOAT)
def timer(task: Task) -> Outcome:
    """The seconds since the script was loaded, to the microsecond."""
    nap = run_of(task).look()
    return _seconds(task) if nap is None else then(nap, _seconds)


@builtin("Wait(ms As Integer)", "Sleep(ms As Integer)", returns=NONE, steps=10)
@compiled
def wait(task: Task, duration: Any) -> Outcome:
    """Let milliseconds pass. Timers, game events and Async tasks are served meanwhile."""
    run = run_of(task)
    whole = duration if type(duration) is int else _checked_duration(task, duration)
    seconds = whole / 1000 if whole > 0 else 0.0
    nap = None if seconds else run.look()
    return run.wait(seconds) if nap is None else then(nap, _wait_no_time)


def _checked_duration(task: Task, duration: Any) -> int:
    whole = integer(task, duration, "Wait")
    if whole == GREATEST and lenient(task, duration) >= GREATEST + 1:
        raise Fault(
            f"`Wait` takes at most {GREATEST} milliseconds, which is 24 days",
            "Wait several times, in a loop.",
        )
    return whole


def _wait_no_time(task: Task, _: None) -> Outcome:
    return run_of(task).wait(0.0)


builtin(
    "UO.Wait(ms As Integer)",
    "UO.Wait(WaitTimeMS As Integer)",
    returns=NONE,
    steps=10,
    replaced_by="uo.wait",
)(wait.function)


@builtin("Remain() As Boolean", returns=INT, replaced_by="remain")
def remain() -> int:
    """Whether the game's recorder holds an action. It is 0 unless the host provides a recorder."""
    return 0


# Timers


@builtin(
    "CreateTimer(milliseconds, handler) As Object",
    "CreateTimer(milliseconds, handler, repeating) As Object",
    returns=OBJECT,
    steps=10,
)
def create_timer(task: Task, interval: Any, handler: Any, repeating: Any = 1) -> ScriptTimer:
    """A timer that calls `handler`, the `AddressOf` a Sub with no parameters, once it is started.

    It repeats unless `repeating` is False, and ends with its run.
    """
    milliseconds(interval, "CreateTimer", 1)
    if type(handler) is not Procedure or handler.is_function or handler.parameters:
        found = f"`{handler.signature}`" if type(handler) is Procedure else describe(handler)
        raise Fault(
            f"A timer calls a Sub with no parameters, not {found}",
            "Write `CreateTimer(1000, AddressOf Tick)`, with `Sub Tick()`.",
        )
    if type(repeating) is not int or repeating not in (0, 1):
        raise Fault(f"`repeating` must be True or False, not {describe(repeating)}")
    task.allocate(4 * OBJECT_BYTES)
    return ScriptTimer(run_of(task).scheduled().service(Timers), interval, handler, repeating == 1)


@builtin("Start()", of=ScriptTimer, returns=NONE)
def timer_start(timer: ScriptTimer) -> None:
    """Start counting the interval, unless it is running already."""
    if not timer.enabled:
        timer.restart()


@builtin("Stop()", of=ScriptTimer, returns=NONE)
def timer_stop(timer: ScriptTimer) -> None:
    """Stop it until the next `Start`."""
    timer.enabled = False


@builtin("SetInterval(milliseconds)", of=ScriptTimer, returns=NONE)
def timer_set_interval(timer: ScriptTimer, interval: Any) -> None:
    """Change the interval. A running timer counts it from now."""
    timer.undisposed()
    timer.interval = milliseconds(interval, "SetInterval", 1)
    if timer.enabled:
        timer.restart()


@builtin("Enabled() As Boolean", of=ScriptTimer, returns=INT)
def timer_enabled(timer: ScriptTimer) -> int:
    """1 if it is running."""
    return int(timer.enabled)


@builtin("Interval() As Integer", of=ScriptTimer, returns=INT)
def timer_interval(timer: ScriptTimer) -> int:
    """Its interval in milliseconds, not the time that is left."""
    return timer.interval


@builtin("Dispose()", of=ScriptTimer, returns=NONE)
def timer_dispose(timer: ScriptTimer) -> None:
    """Stop it for good."""
    timer.release()


# Tasks


@builtin("Delay(milliseconds) As Object", returns=OBJECT, steps=10)
@compiled
def delay(task: Task, duration: Any) -> ScriptTask:
    """A task that finishes after that time, for `Await`. It does not wait by itself."""
    return tasks_of(task).delay(milliseconds(duration, "Delay"))


@builtin("IsCompleted() As Boolean", of=ScriptTask, returns=INT)
def is_completed(job: ScriptTask) -> int:
    """1 once it has succeeded, failed or been cancelled."""
    return int(job.status != "pending")


@builtin("IsFaulted() As Boolean", of=ScriptTask, returns=INT)
def is_faulted(job: ScriptTask) -> int:
    """1 if it ended with an error."""
    return int(job.status == "failed")


@builtin("IsCanceled() As Boolean", of=ScriptTask, returns=INT)
def is_cancelled(job: ScriptTask) -> int:
    """1 if its run ended before it did."""
    return int(job.status == "cancelled")


@builtin("Result()", of=ScriptTask)
def result(job: ScriptTask) -> Any:
    """Its value, or its error raised again. It never waits: an unfinished task is an error."""
    return job.result()
