"""Tasks, which take turns at their waits, and the engine's clock."""

from typing import Any

from tercet.languages.scscript.library.group import A_NUMBER, A_TASK, Group
from tercet.languages.scscript.values.calls import call, checked_function
from tercet.languages.scscript.values.objects import Job
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import FLOAT, OBJECT, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.requests import Continuation, Deferred, Outcome, ignoring, then
from tercet.runtime.task import OBJECT_BYTES, Task

GROUP = Group("Task")


@GROUP.function("Start(f, ...)", returns=OBJECT)
def start(task: Task, *given: Held) -> Job:
    """Give a new task that calls `f` with the other arguments, once this one waits or ends.

    An error that it does not catch ends all the tasks that come from the same call of the host's.
    """
    task.allocate(2 * OBJECT_BYTES)
    job = Job()
    job.task = task.instance.spawn(
        task, _run, job, checked_function(given, "Task.Start"), given[1:]
    )
    return job


def _run(task: Task, job: Job, function: Any, args: tuple[Any, ...]) -> Outcome:
    task.state = job
    return then(Deferred(call, task.instance.env, function, args), _keep, job)


def _keep(task: Task, result: Any, job: Job) -> None:
    job.result = result


@GROUP.function("Join(t)", A_TASK, returns=VALUE)
def join(task: Task, job: Job) -> Outcome:
    """Wait until a task has ended, and give its result: `Null` if it was stopped."""
    link: Job | None = job
    while link is not None:
        if link.task is task:
            raise Fault("This task would wait for itself, through the tasks that it joins")
        task.pay(1)
        link = link.joined
    if type(task.state) is Job:
        task.state.joined = job
    waiting = Deferred(task.instance.join, job.task)
    return Continuation(waiting, (job,), _result_of, cleanup=_end_joining)


def _end_joining(task: Task, job: Job) -> None:
    if type(task.state) is Job:
        task.state.joined = None


def _result_of(task: Task, _: None, job: Job) -> Any:
    return job.result


@GROUP.function("Done(t)", A_TASK)
def done(task: Task, job: Job) -> int:
    """Give 1 if a task has ended or been stopped, and else 0."""
    return int(not task.instance.running(job.task))


@GROUP.function("Stop(t)", A_TASK)
def stop(task: Task, job: Job) -> int:
    """End a task where it stands."""
    task.instance.cancel(job.task)
    return 0


@GROUP.function("Wait(seconds)", A_NUMBER)
@compiled
def wait(task: Task, seconds: Any) -> Outcome:
    """Let so much time pass on the engine's clock, while other tasks go on."""
    return ignoring(task.instance.sleep(task, seconds), 0)


@GROUP.function("Frame()")
@compiled
def frame(task: Task) -> Outcome:
    """Wait for the engine's next frame."""
    return ignoring(task.instance.next_frame(task), 0)


@GROUP.function("Time()", returns=FLOAT)
def time(task: Task) -> float:
    """Give the seconds on the engine's clock since the script was loaded."""
    return task.instance.now() - task.instance.started
