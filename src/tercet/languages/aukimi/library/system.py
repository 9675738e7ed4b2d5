"""Output, time and tasks."""

import math
from typing import Any

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values.operators import truth
from tercet.languages.aukimi.values.text import text_of
from tercet.runtime import fast
from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Exit
from tercet.runtime.instance import Clock
from tercet.runtime.kinds import BOOL, FLOAT, NEVER, NONE, VALUE
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.requests import Call, Continuation, Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import Cell, Value

# A sum of frames may fall short of a round time by this much, in seconds, and still have met it.
_SLACK = 1e-7
_DEFAULT_RATE = 60.0
_LONGEST_STEP = 0.05
# No frame of a game asks for the time so often, unless it is waiting for that to change.
_FREE_READINGS = 10_000
_READING_SECONDS = 0.001


class State(Value):
    """What a script keeps outside its variables."""

    __slots__ = ("last_id", "tasks", "timer")

    def __init__(self, now: float) -> None:
        self.timer = now
        """When `Timer` was 0."""
        self.tasks: dict[int, Task] = {}
        self.last_id = 0


@command("Console(value)", "Message")
def console(task: Task, value: Any) -> None:
    """Write `value` as one line of the script's output."""
    text = text_of(task, value)
    task.allocate_text(len(text), text)
    task.instance.write(task, text + "\n")


@command("Null() AS any")
def null() -> None:
    """Give nothing, which is the host's `None`."""


@command("IsNull(value) AS integer", test=True)
def is_null(value: Held) -> bool:
    """Give 1 for nothing, and 0 for all else."""
    return value is None


@command("Bool(value) AS any")
def to_bool(value: Any) -> bool:
    """Give the host's `True` where `IF` would take `value` for true, and else its `False`.

    They count as 1 and 0, and become those in any place that has a type.
    """
    return truth(value)


@command("IsBool(value) AS integer", test=True)
def is_bool(value: Held) -> bool:
    """Give 1 for the host's `True` and `False`, and 0 for all else, 1 and 0 too."""
    return type(value) is bool


null.case()(lambda: None)
to_bool.case(FLOAT)(lambda value: fast.absolute(value) > 0.0)
is_null.case(VALUE)(lambda value: fast.matches(value, NONE))
is_bool.case(VALUE)(lambda value: fast.matches(value, BOOL))


@primitive("aukimi.end", returns=NEVER)
def end() -> None:
    raise Exit


# Time


@command("Sync()", "Swap", "YieldTask")
@compiled
def sync(task: Task) -> Outcome:
    """Wait for the next frame. Only in an `.agc` file may a function wait."""
    return task.instance.next_frame(task)


@command("Sleep(milliseconds AS float)", "Wait")
@compiled
def sleep(task: Task, milliseconds: float) -> Outcome:
    """Wait this long, rounded up to whole frames. Only in an `.agc` file may a function wait."""
    return _sleep_until(task, None, task.instance.now() + milliseconds / 1000 - _SLACK)


@compiled
def _sleep_until(task: Task, _: None, deadline: float) -> Outcome:
    instance = task.instance
    left, margin = deadline - instance.now(), 1 / instance.frames().frame_rate
    if left > 2 * margin:
        # Most of a long wait is slept through, which costs the engine nothing in each frame.
        return then(instance.sleep(task, left - margin / 2), _pass_frame, deadline)
    return _pass_frame(task, None, deadline)


@compiled
def _pass_frame(task: Task, _: None, deadline: float) -> Outcome:
    if task.instance.now() < deadline:
        return then(task.instance.next_frame(task), _sleep_until, deadline)
    return None


@command("Timer() AS float")
def timer(task: Task) -> float:
    """Give the seconds since the script started, or since `ResetTimer`."""
    return float(task.instance.now() - task.instance.state.timer)


@command("GetSeconds() AS integer")
def whole_seconds(task: Task) -> float:
    """Give `Timer()` in whole seconds."""
    return float(math.floor(timer(task) + _SLACK))


@command("GetMilliseconds() AS integer")
def whole_milliseconds(task: Task) -> float:
    """Give `Timer()` in whole milliseconds."""
    return float(math.floor((timer(task) + _SLACK) * 1000))


@primitive("aukimi.note_reading", returns=NONE)
def note_reading(task: Task, instant: Cell, readings: Cell) -> None:
    """Move `Timer` on for a script that keeps asking a clock which stands still as it computes."""
    now = task.instance.now()
    readings.value = readings.value + 1.0 if instant.value == now else 1.0
    instant.value = now
    if readings.value > _FREE_READINGS:
        task.instance.state.timer -= _READING_SECONDS


@command("ResetTimer()")
def reset_timer(task: Task) -> None:
    """Make `Timer()` count from now."""
    task.instance.state.timer = task.instance.now()


@compiled
def step_seconds(clock: Clock) -> float:
    """Return `dt`. A real clock's leaves out a stall, which would carry a sprite through a wall."""
    if not clock.real:
        return clock.frame_seconds
    period = 1 / clock.frame_rate
    return period if clock.frame <= 1 else min(clock.frame_seconds, max(2 * period, _LONGEST_STEP))


@command("GetFrameTime() AS float")
def frame_time(task: Task) -> float:
    """Give the seconds that the last frame took, without any stall: `update`'s `dt`."""
    return float(step_seconds(task.instance.frames()))


@command("ScreenFPS() AS float")
def frames_per_second(task: Task) -> float:
    """Give the frames a second, judged by the last one."""
    seconds = task.instance.frames().frame_seconds
    return round(1 / seconds, 6) if seconds else 0.0


@command("SetSyncRate(framesPerSecond AS float, mode AS integer)")
def set_sync_rate(task: Task, rate: float, mode: int) -> None:
    """Ask for a frame rate from 1 to 1000; 0 asks for the usual 60. `mode` has no effect."""
    task.instance.ask_frame_rate(min(max(rate, 1.0), 1000.0) if rate > 0 else _DEFAULT_RATE)


# Tasks


@command("StartTask(name, arguments...) AS integer")
def start_task(task: Task, env: Env, key: str, *args: Held) -> float:
    """Start the `TASK` of this name with copies of the arguments, and give its id.

    It first runs later in this frame.
    """
    state: State = task.instance.state
    state.last_id += 1
    state.tasks[state.last_id] = task.instance.spawn(task, _run_task, state.last_id, env, key, args)
    return float(state.last_id)


def _run_task(task: Task, number: int, env: Env, key: str, args: tuple[Any, ...]) -> Outcome:
    home = env.latest if key in env.latest.code.by_key else env
    return Continuation(Call(home, home.code.by_key[key], args), (number,), cleanup=_forget_task)


def _forget_task(task: Task, number: int) -> None:
    task.instance.state.tasks.pop(number, None)


@command("StopTask(id AS integer)")
def stop_task(task: Task, number: int) -> None:
    """End a task, if it is still running."""
    if other := task.instance.state.tasks.pop(number, None):
        task.instance.cancel(other)


@command("TaskRunning(id AS integer) AS integer", test=True)
def task_running(task: Task, number: int) -> bool:
    """Give 1 until the task has ended or been stopped."""
    other = task.instance.state.tasks.get(number)
    return other is not None and task.instance.running(other)
