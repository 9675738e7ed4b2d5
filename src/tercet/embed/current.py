"""What a host function can ask about, or do to, the script that called it."""

from tercet.embed.script import Script
from tercet.errors import Frame, UsageError
from tercet.interop import waits
from tercet.interop.waits import Wait
from tercet.scheduler.calling import reenter
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.greenlets import current_fiber
from tercet.scheduler.instance import awaited_by


def current_script() -> Script:
    """Return the script that called the running host function."""
    fiber = current_fiber()
    instance = awaited_by.get(None) if fiber is None else fiber.instance
    script = instance.script() if instance is not None else None
    if script is None:
        raise UsageError("There is no current script outside a host function")
    return script


def current_frame() -> Frame | None:
    """Return where the running host function was called, if its engine has `track_calls`."""
    cursor = current_script().engine.cursor
    frame: Frame | None = None if cursor is None else cursor.value
    return frame


def sleep(seconds: float) -> None:
    """Make the calling task wait on the engine's clock, while everything else goes on.

    The host function's frame is kept meanwhile. Returning a `Wait` is cheaper.
    """
    fiber = _current_fiber("sleep")
    reenter(fiber, waits.begin, Wait(seconds=0 if seconds <= 0 else float(seconds)))


def next_frame() -> None:
    """Make the calling task wait for the next frame."""
    fiber = _current_fiber("next_frame")
    reenter(fiber, fiber.instance.next_frame)


def charge(steps: int) -> None:
    """Make the calling script pay for slow work to come: about a step for each turn of a loop.

    Its limits are looked at sooner, so its task may be paused or stopped here.
    """
    _current_fiber("charge").charge(max(steps, 0))


def text_of(value: object) -> str:
    """Return a value as the language of the calling script prints it."""
    fiber = _current_fiber("text_of")
    return fiber.instance.language.text(fiber, fiber.instance.marshaller.give(fiber, value))


def _current_fiber(name: str) -> Fiber:
    fiber = current_fiber()
    if fiber is None:
        raise UsageError(f"Only a plain host function, called by a script, can use `{name}`")
    return fiber
