"""Looking at the calls and variables of a task that is at rest, without disturbing it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from tercet.errors import Frame, FrameWithLocals, Shown
from tercet.ir import ops
from tercet.ir.ops import Variable
from tercet.machine.instructions import Body
from tercet.machine.stack import Activation, Stack
from tercet.passes.liveness import live_after
from tercet.runtime.errors import Fault, LimitReached, Unwind
from tercet.runtime.host import HostObject
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Closure
from tercet.scheduler.fiber import UNBOUNDED, Fiber
from tercet.source.text import clip

if TYPE_CHECKING:
    from tercet.scheduler.instance import ScriptInstance

# The host keeps errors, and no limit counts what they hold.
_MAX_FRAMES = 8
_MAX_VARIABLES = 50
_MAX_MEMBERS = 100
_MAX_CHARACTERS = 200
_MAX_DEPTH = 4
_MAX_SECONDS = 0.02
_MAX_OTHERS = 100


def onlooker(instance: "ScriptInstance") -> Task:
    """Make a task for reading a script's values, which pays for nothing and never pauses."""
    task = Task(instance, 1)
    task.fuel, task.allocated = UNBOUNDED, -UNBOUNDED
    return task


class Call(NamedTuple):
    """One of a task's frames."""

    stack: Stack
    depth: int
    """How many of that stack's lie below it."""
    activation: Activation

    @property
    def frame(self) -> Frame:
        return frame_of(self.activation)


def frames_in(entries: Sequence[Any], most: int) -> list[Activation]:
    """Return the innermost calls among a task's frames, innermost first."""
    stacks = (each for each in reversed(entries) if isinstance(each, Stack))
    calls = (each for stack in stacks for each in reversed(stack.activations(2 * most)))
    return [*islice((each for each in calls if not each.body.routine.hidden), most)]


def frame_of(activation: Activation) -> Frame:
    body, index, _ = activation
    return Frame(body.routine.name, body.instructions[index].op.span)


def calls_in(entries: Sequence[Any]) -> Iterator[Call]:
    """Yield all the calls among a task's frames, innermost first."""
    for stack in reversed(entries):
        if isinstance(stack, Stack):
            for depth, activation in reversed([*enumerate(stack.activations())]):
                if not activation.body.routine.hidden:
                    yield Call(stack, depth, activation)


def variables_at(body: Body, index: int) -> list[Variable]:
    """Return the named variables whose slots are filled in the middle of an instruction."""
    if body.live is None:
        return [each for each in body.slots if each.name and body.function.statements]
    op = body.instructions[index].op
    block = next((each for each in body.function.blocks if op in each.ops), None)
    if block is None or not index:
        return [each for each in body.function.parameters if each.name and not index]
    kept = body.live[block.handler.index] if block.handler else set()
    live: set[Any] = set(live_after(block, body.live))
    for later in reversed(block.ops[block.ops.index(op) :]):
        live.discard(later.target)
        if later is not op or isinstance(op, ops.Apply):
            live.update(later.args)
    return [
        each for each in body.function.variables if each.name and (each in live or each in kept)
    ]


def captures_of(activation: Activation) -> dict[str, Any]:
    names, closure = activation.body.function.captures, activation.slots[0]
    if not isinstance(closure, Closure) or closure.routine is not activation.body.routine:
        return {}
    return {name: getattr(closure, slot) for name, slot in zip(names, closure.slots, strict=True)}


def where_tasks_stand(fiber: Fiber) -> Iterator[Frame]:
    """Yield the innermost call of a fiber that is at rest, and of each task that it runs."""
    # Below a Python frame, the loops have not written down where they are.
    own = [] if fiber.hosts else [fiber.frames]
    for entries in (*own, *fiber.instance.driver.suspended(fiber)):
        yield from map(frame_of, frames_in(entries, 1))


class Scene(NamedTuple):
    """How things stood when an error was raised that nothing would catch."""

    locals: list[tuple[Frame, dict[str, Any]]]
    others: Sequence[Frame]

    def with_locals(self, frames: Sequence[Frame]) -> list[Frame]:
        known = list(frames)
        for at, (frame, (seen, values)) in enumerate(zip(frames, self.locals, strict=False)):
            if frame == seen:
                known[at] = FrameWithLocals.of(frame, values)
        return known


def scene_of(fiber: Fiber, error: Unwind, floor: int) -> Scene:
    copier, found = _Copier(fiber.instance), []
    for call in frames_in(fiber.frames[floor:], _MAX_FRAMES):
        body, index, slots = call
        held = {each.name: slots[body.slots[each]] for each in variables_at(body, index)}
        found.append((frame_of(call), copier.variables(held)))
    others: Iterator[Frame] = iter(())
    if isinstance(error, LimitReached) and error.limit == "seconds":
        others = (
            frame
            for each in fiber.instance.fibers
            for frame in islice(where_tasks_stand(each), each is fiber and not each.hosts, None)
        )
    return Scene(found, [*islice(others, _MAX_OTHERS)])


class _Copier:
    """Copies the start of each value for the host, in a bounded time."""

    def __init__(self, instance: "ScriptInstance") -> None:
        self._language, self._task = instance.language, onlooker(instance)
        self._deadline = perf_counter() + _MAX_SECONDS
        self._left = 0

    def variables(self, held: dict[str, Any]) -> dict[str, Any]:
        copies = {}
        for name, each in islice(held.items(), _MAX_VARIABLES):
            if (value := self._language.contents(self._task, each)) is not MISSING:
                self._left = _MAX_MEMBERS
                copies[name] = self._copy(value, 0)
        return copies

    def _copy(self, value: Any, depth: int) -> Any:
        self._left -= 1
        if type(value) is str:
            value = clip(value, _MAX_CHARACTERS)
        elif not isinstance(value, int | float | None) and (
            depth > _MAX_DEPTH or perf_counter() > self._deadline
        ):
            return Shown("...")
        try:
            plain = self._language.members(self._task, value)
        except Fault:
            return Shown("...")
        if isinstance(plain, list | dict):
            pairs = plain.items() if isinstance(plain, dict) else enumerate(plain)
            copy: dict[Any, Any] = {}
            for key, member in pairs:
                if self._left <= 0:
                    copy["..."] = Shown("...")
                    break
                short = clip(key, _MAX_CHARACTERS) if type(key) is str else key
                copy[short] = self._copy(member, depth + 1)
            return copy if isinstance(plain, dict) else [*copy.values()]
        if isinstance(plain, int | float | str | None):
            return plain
        return Shown(f"<{plain.type_name}>" if isinstance(plain, HostObject) else _noun(plain))


def _noun(value: Any) -> str:
    if isinstance(value, Closure):
        return f"<function {value.routine.name}>"
    return f"<{getattr(value, 'type_name', type(value).__name__)}>"
