"""How a host function makes the task that called it wait."""

from typing import Any, Generic, TypeVar

from tercet.errors import UsageError
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Outcome, then
from tercet.scheduler.clock import TICKS, Ticks, ticks_to_wait
from tercet.scheduler.fiber import Fiber

T = TypeVar("T")
_NUMBERS = (int, float)


class Wait(Generic[T]):
    """Return it from a host function, and the calling task waits for `seconds` or for `frames`.

    The script then gets `default` as the function's result. No Python frame stays open meanwhile.
    """

    __slots__ = ("default", "frames", "seconds")

    @compiled
    def __init__(
        self, *, seconds: float | None = None, frames: int | None = None, default: Any = None
    ) -> None:
        if (seconds is None) is (frames is None):
            raise UsageError("A `Wait` needs either seconds= or frames=")
        if seconds is not None and (not isinstance(seconds, _NUMBERS) or seconds != seconds):
            raise _refusal("seconds", "a number", seconds)
        if frames is not None and (type(frames) is not int or frames < 1):
            raise _refusal("frames", "a whole number above 0", frames)
        self.seconds = seconds
        self.frames = frames
        self.default = default

    def __repr__(self) -> str:
        return (
            f"Wait(seconds={self.seconds})"
            if self.frames is None
            else f"Wait(frames={self.frames})"
        )


def _refusal(name: str, wanted: str, value: object) -> UsageError:
    return UsageError(f"`{name}` must be {wanted}, not {value!r}")


@compiled
def begin(fiber: Fiber, wait: Wait[Any], result: Any = None) -> Outcome:
    """Wait, and then give the script's value `result`."""
    if wait.seconds is None:
        return _pass_frames(fiber, None, wait.frames, result)
    deadline = fiber.instance.scheduler.clock.ticks() + ticks_to_wait(wait.seconds)
    return then(fiber.instance.driver.wait(fiber, wait.seconds), _sleep_on, deadline, result)


@compiled
def _sleep_on(fiber: Fiber, _: None, deadline: Ticks, result: Any) -> Outcome:
    """A language's own wait may end early, as when an event comes."""
    left = deadline - fiber.instance.scheduler.clock.ticks()
    if left <= 0:
        return result
    return then(fiber.instance.driver.wait(fiber, left / TICKS), _sleep_on, deadline, result)


@compiled
def _pass_frames(fiber: Fiber, _: None, count: Any, result: Any) -> Outcome:
    waiting = fiber.instance.next_frame(fiber)
    if count != 1:
        return then(waiting, _pass_frames, count - 1, result)
    fiber.result = result
    return waiting
