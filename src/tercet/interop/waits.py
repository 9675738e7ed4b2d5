"""How a host function makes the task that called it wait."""

import math
from collections.abc import Iterator
from operator import is_not
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tercet.errors import UsageError
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Continuation, Outcome, then
from tercet.runtime.values import MISSING, Cell
from tercet.scheduler.clock import TICKS, Ticks, ticks_to_wait
from tercet.scheduler.fiber import BLOCKED, SLEEPING, Fiber
from tercet.scheduler.instance import ScriptInstance

if TYPE_CHECKING:
    from tercet.interop.signatures import Signature

T = TypeVar("T")
_NUMBERS = (int, float)


class Wait(Generic[T]):
    """Return it from a host function, and the calling task waits for `seconds` or for `frames`.

    The script then gets `default` as the function's result. With a `signal`, `Script.signal` may
    end the wait sooner, with a value of its own. No Python frame stays open meanwhile.
    """

    __slots__ = ("default", "frames", "seconds", "signal")

    @compiled
    def __init__(
        self,
        *,
        seconds: float | None = None,
        frames: int | None = None,
        signal: str | None = None,
        default: Any = None,
    ) -> None:
        if (seconds is None and signal is None) is (frames is None):
            raise UsageError("A `Wait` needs either seconds= or frames=, or a signal= to wait for")
        if seconds is not None and (not isinstance(seconds, _NUMBERS) or seconds != seconds):
            raise _refusal("seconds", "a number", seconds)
        if frames is not None and (type(frames) is not int or frames < 1):
            raise _refusal("frames", "a whole number above 0", frames)
        if signal is not None and type(signal) is not str:
            raise _refusal("signal", "text", signal)
        self.seconds = seconds
        self.frames = frames
        self.signal = signal
        self.default = default

    def __repr__(self) -> str:
        given = ((name, getattr(self, name)) for name in ("seconds", "frames", "signal"))
        return f"Wait({', '.join(f'{name}={it!r}' for name, it in given if it is not None)})"


def _refusal(name: str, wanted: str, value: object) -> UsageError:
    return UsageError(f"`{name}` must be {wanted}, not {value!r}")


@compiled
def begin(fiber: Fiber, wait: Wait[Any], result: Any = None) -> Outcome:
    """Wait, and then give the script's value `result`."""
    if wait.seconds is None:
        return _pass_frames(fiber, None, wait.frames, result)
    deadline = fiber.instance.ticks() + ticks_to_wait(wait.seconds)
    return then(fiber.instance.driver.wait(fiber, wait.seconds), _sleep_on, deadline, result)


@compiled
def _sleep_on(fiber: Fiber, _: None, deadline: Ticks, result: Any) -> Outcome:
    """A language's own wait may end early, as when an event comes."""
    left = deadline - fiber.instance.ticks()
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


def listen(fiber: Fiber, wait: Wait[Any], signature: "Signature", result: Any) -> Outcome:
    """Wait for its signal, or else give `result`."""
    assert wait.signal is not None
    end = None if wait.seconds is None else fiber.instance.ticks() + ticks_to_wait(wait.seconds)
    fiber.allocate(len(wait.signal))
    return _nap(fiber, wait.signal, signature, Cell(MISSING), end, result)


def _nap(
    fiber: Fiber, name: str, signature: "Signature", answer: Cell, end: Ticks | None, result: Any
) -> Outcome:
    seconds = math.inf if end is None else (end - fiber.instance.ticks()) / TICKS
    return then(
        fiber.instance.driver.nap(fiber, seconds), _listen, name, signature, answer, end, result
    )


def _listen(
    fiber: Fiber,
    _: None,
    name: str,
    signature: "Signature",
    answer: Cell,
    end: Ticks | None,
    result: Any,
) -> Outcome:
    if fiber.instance.read(is_not, answer.value, MISSING):
        return signature.given(fiber, answer.value)
    if end is not None and end <= fiber.instance.ticks():
        return result
    return _nap(fiber, name, signature, answer, end, result)


def listeners(instance: ScriptInstance) -> Iterator[tuple[Fiber, str, "Signature", Cell]]:
    """Yield each wait for a signal that has neither had it nor run out of time."""
    now = instance.ticks()
    for fiber in instance.fibers:
        for frame in fiber.frames:
            if type(frame) is Continuation and frame.on_value is _listen and len(frame.state) > 4:
                name, signature, answer, end, _ = frame.state
                if answer.value is MISSING and (end is None or end > now):
                    yield fiber, name, signature, answer


def signal(instance: ScriptInstance, name: str, value: Any) -> int:
    found = [each for each in listeners(instance) if each[1] == name]
    answers = [signature.checked_answer(value) for _, _, signature, _ in found]
    for (fiber, _, _, cell), answer in zip(found, answers, strict=True):
        cell.value = answer
        instance.wake(fiber)
    return len(found)


def next_timeout(instance: ScriptInstance) -> float | None:
    """Return the seconds until one of its tasks can go on with no signal, if any ever can."""
    now, soonest = instance.scheduler.clock.ticks(), math.inf
    for fiber in instance.fibers:
        if fiber.status == SLEEPING:
            soonest = min(soonest, (fiber.timer[0] - now) / TICKS if fiber.timer else math.inf)
        elif fiber.status != BLOCKED or not isinstance(fiber.blocker, Fiber):
            soonest = 0.0
    return None if soonest == math.inf else max(soonest, 0.0)
