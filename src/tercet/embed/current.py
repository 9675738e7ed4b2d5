"""What a host function can ask about, or do to, the script that called it."""

from contextvars import ContextVar
from typing import TYPE_CHECKING

from tercet.embed.jobs import Job
from tercet.errors import UsageError
from tercet.runtime.legs import current_task
from tercet.scheduler.clock import TICKS, to_ticks

if TYPE_CHECKING:
    from tercet.embed.resident import Resident
    from tercet.embed.script import Script

awaited_by: ContextVar["Resident"] = ContextVar("awaited_by")
"""In an `async` host function, the script that waits for it."""


def current_script() -> "Script":
    """Return the script that called the running host function."""
    job = current_task()
    resident = job.instance if isinstance(job, Job) else awaited_by.get(None)
    script = resident.script() if resident is not None else None
    if script is None:
        raise UsageError("There is no current script outside a host function")
    return script


def sleep(seconds: float) -> None:
    """Make the calling task wait on the engine's clock, while everything else goes on."""
    job = _current_job("sleep")
    resident, clock = job.instance, job.instance.scheduler.clock
    deadline = clock.ticks() + to_ticks(seconds)
    resident.driver.wait(job, seconds)
    while clock.ticks() < deadline:
        resident.driver.wait(job, (deadline - clock.ticks()) / TICKS)


def next_frame() -> None:
    """Make the calling task wait for the next frame."""
    job = _current_job("next_frame")
    job.instance.next_frame(job)


def charge(steps: int) -> None:
    """Make the calling script pay for slow work to come: about a step for each turn of a loop.

    Its limits are looked at sooner, so its task may be paused or stopped here.
    """
    _current_job("charge").charge(max(steps, 0))


def text_of(value: object) -> str:
    """Return a value as the language of the calling script prints it."""
    job = _current_job("text_of")
    return job.instance.language.text(job, job.instance.border.give(job, value))


def _current_job(name: str) -> Job:
    job = current_task()
    if not isinstance(job, Job):
        raise UsageError(f"Only a plain host function, called by a script, can use `{name}`")
    return job
