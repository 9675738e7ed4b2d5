"""Output, time and tasks."""

import math
from typing import Any

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values.text import text_of
from tercet.runtime.code import Env
from tercet.runtime.errors import Exit
from tercet.runtime.kinds import NEVER
from tercet.runtime.primitive import primitive
from tercet.runtime.task import Task
from tercet.runtime.values import Value

# A sum of frames may fall short of a round time by this much, in seconds, and still have met it.
_SLACK = 1e-7
_DEFAULT_RATE = 60.0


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


@primitive("aukimi.end", returns=NEVER)
def end() -> None:
    raise Exit


# Time


@command("Sync()", "Swap", "YieldTask")
def sync(task: Task) -> None:
    """Wait for the next frame. A function cannot wait: use it at the top level or in a task."""
    task.instance.next_frame(task)


@command("Sleep(milliseconds AS float)", "Wait")
def sleep(task: Task, milliseconds: float) -> None:
    """Wait this long, rounded up to whole frames. A function cannot wait."""
    instance, clock = task.instance, task.instance.clock
    deadline = clock.now() + milliseconds / 1000 - _SLACK
    while (left := deadline - clock.now()) > 0:
        # Most of a long wait is slept through, which costs the engine nothing in each frame.
        margin = 1 / clock.frame_rate
        if left > 2 * margin:
            instance.sleep(task, left - margin / 2)
            if clock.now() >= deadline:
                return
        instance.next_frame(task)


@command("Timer() AS float")
def timer(task: Task) -> float:
    """Give the seconds since the script started, or since `ResetTimer`."""
    return float(task.instance.clock.now() - task.instance.state.timer)


@command("GetSeconds() AS integer")
def whole_seconds(task: Task) -> float:
    """Give `Timer()` in whole seconds."""
    return float(math.floor(timer(task) + _SLACK))


@command("GetMilliseconds() AS integer")
def whole_milliseconds(task: Task) -> float:
    """Give `Timer()` in whole milliseconds."""
    return float(math.floor((timer(task) + _SLACK) * 1000))


@command("ResetTimer()")
def reset_timer(task: Task) -> None:
    """Make `Timer()` count from now."""
    task.instance.state.timer = task.instance.clock.now()


@command("GetFrameTime() AS float")
def frame_time(task: Task) -> float:
    """Give the seconds that the last frame took."""
    return float(task.instance.clock.frame_seconds)


@command("ScreenFPS() AS float")
def frames_per_second(task: Task) -> float:
    """Give the frames a second, judged by the last one."""
    seconds = task.instance.clock.frame_seconds
    return round(1 / seconds, 6) if seconds else 0.0


@command("SetSyncRate(framesPerSecond AS float, mode AS integer)")
def set_sync_rate(task: Task, rate: float, mode: int) -> None:
    """Ask for a frame rate from 1 to 1000; 0 asks for the usual 60. `mode` has no effect."""
    task.instance.clock.frame_rate = min(max(rate, 1.0), 1000.0) if rate > 0 else _DEFAULT_RATE


# Tasks


@command("StartTask(name, arguments...) AS integer")
def start_task(task: Task, env: Env, key: str, *args: Any) -> float:
    """Start the `TASK` of this name with copies of the arguments, and give its id.

    It first runs later in this frame.
    """
    state: State = task.instance.state
    state.last_id += 1
    number = state.last_id

    def run(child: Task) -> None:
        home = env.latest if key in env.latest.code.by_key else env
        try:
            child.call(home, home.code.by_key[key], *args)
        finally:
            state.tasks.pop(number, None)

    state.tasks[number] = task.instance.spawn(run)
    return float(number)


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
