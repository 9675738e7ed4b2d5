"""A script's calls, as lists of slots, and the loop that runs them."""

from collections.abc import Sequence
from sys import maxsize
from time import perf_counter
from typing import TYPE_CHECKING, Any

from tercet.ir import ops
from tercet.machine.instructions import NOWHERE, Instruction
from tercet.machine.python.handlers import ENV, PythonBody
from tercet.machine.stack import Activation, Stack, direct_callee, request_for_call
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import ANY, Kind, kind_of
from tercet.runtime.requests import RUN, Outcome, Request
from tercet.runtime.task import RETURNS_PER_LOOK, Task

if TYPE_CHECKING:
    from tercet.machine.executable import Executable


class PythonStack(Stack):
    __slots__ = ("callers", "code", "deepest", "env", "expected", "index", "room", "slots", "top")

    def __init__(self, env: Env, room: int, body: PythonBody, args: Sequence[Any]) -> None:
        self.env = env
        self.code: Executable = env.code  # type: ignore[assignment]  # `cast` would cost a call
        self.room = room
        """How many calls may nest inside the outermost frame."""
        self.top = body
        self.slots = [*args, *body.blank, env]
        self.index = 0
        """That of the instruction that the topmost frame is at."""
        self.callers: list[tuple[PythonBody, list[Any], Instruction]] = []
        self.deepest = 0
        self.expected = ANY
        """What its instruction can give. Only after a restore is that in doubt."""

    @classmethod
    def rebuilt(
        cls, env: Env, room: int, activations: Sequence[Activation], expected: Kind
    ) -> "PythonStack":
        """Each of the functions must have its Python body."""
        bodies = env.code.python_bodies  # type: ignore[attr-defined]
        stack = cls(env, room, bodies[activations[0].body.routine.index], ())
        for body, index, slots in activations:
            filled = [*slots, *body.constants, env]
            stack.callers.append((bodies[body.routine.index], filled, body.instructions[index]))
        stack.top, stack.slots, paused = stack.callers.pop()
        stack.index, stack.deepest, stack.expected = paused.index, len(stack.callers), expected
        return stack

    def base(self) -> tuple[Env, int]:
        return self.env, self.room

    def activations(self, most: int = maxsize) -> list[Activation]:
        callers = self.callers[max(len(self.callers) + 1 - most, 0) :]
        places = [(body, slots, at.index) for body, slots, at in callers]
        places.append((self.top, self.slots, self.index))
        return [Activation(top.body, index, slots[: top.body.size]) for top, slots, index in places]

    def catches(self) -> bool:
        callers = (top.body.catches(at.index) for top, _, at in reversed(self.callers))
        return self.top.body.catches(self.index) or any(callers)

    def weigh(self, roots: list[Any]) -> int:
        roots += (self.env, *self.slots[: self.top.body.size])
        for body, slots, _ in self.callers:
            roots += slots[: body.body.size]
        return sum(body.frame_bytes for body, _, _ in self.callers) + self.top.frame_bytes

    def resume(self, task: Task, value: Any) -> Outcome:
        if self.expected != ANY:
            if not kind_of(value) & self.expected:
                raise Fault("This call was saved with a result of another kind than it now gives")
            self.expected = ANY
        instruction, slots = self.top.body.instructions[self.index], self.slots
        for at in instruction.consumed:
            slots[instruction.args[at]] = None
        if instruction.target != NOWHERE:
            slots[instruction.target] = value
        self.index += 1
        return RUN

    def throw(self, task: Task, error: BaseException) -> Outcome:
        while True:
            body = self.top.body
            handler = body.blame(error, self.index)
            if handler != NOWHERE:
                break
            if not self.callers:
                raise error
            self.top, self.slots, call = self.callers.pop()
            self.index = call.index
        assert isinstance(error, Fault)
        kept = body.kept[handler]
        self.slots[: body.size] = [
            value if slot in kept else None for slot, value in enumerate(self.slots[: body.size])
        ]
        self.index, self.expected = handler, ANY
        task.frames.append(self)
        return self.resume(task, task.caught(error))

    def run(self, task: Task) -> Outcome:
        callers, bodies, env = self.callers, self.code.python_bodies, self.env
        top, slots, index = self.top, self.slots, self.index
        room = task.room = self.room - len(callers)
        while True:
            handlers = top.handlers
            try:
                while index >= 0:
                    index = (handlers[index] or top.make_handler(index))(slots, task)
            finally:
                self.index = index if index >= 0 else ~index
            instruction = top.body.instructions[~index]
            op = instruction.op
            kind = type(op)
            if kind is ops.Return:
                if not room % RETURNS_PER_LOOK and perf_counter() > task.deadline:
                    return RUN
                result = slots[instruction.args[0]]
                room = task.room = room + 1
                if not callers:
                    del task.frames[-1]
                    return result
                top, slots, instruction = callers.pop()
                self.top, self.slots, self.index = top, slots, instruction.index
                if instruction.target != NOWHERE:
                    slots[instruction.target] = result
                index, result = instruction.index + 1, None
            elif kind is ops.Call or kind is ops.CallValue:
                args = [slots[arg] for arg in instruction.args]
                if isinstance(op, ops.Call):
                    called = op.function.index if env.successor is None else NOWHERE
                else:
                    called = direct_callee(args[0], op.shape, env)  # type: ignore[attr-defined]
                if called == NOWHERE:
                    return self._finish(task, request_for_call(task, env, instruction, args))
                if room < 1:
                    raise task.instance.too_deep()
                callee = bodies[called]
                if callee is None:
                    self.code.python_body(task, called)
                    return RUN
                if len(callers) >= self.deepest:
                    self.deepest += 1
                    task.allocated += callee.frame_bytes
                for at in instruction.consumed:
                    slots[instruction.args[at]] = None
                callers.append((top, slots, instruction))
                args += callee.blank
                args.append(slots[ENV])
                top, slots, index = self.top, self.slots, self.index = callee, args, 0
                room = task.room = room - 1
                del args
            elif kind is ops.Charge:
                if (outcome := task.instance.machine.poll_python(task, self)) is not None:
                    return outcome
                index = instruction.index + 1
            elif kind is ops.Reraise:
                raise slots[instruction.args[0]]  # type: ignore[misc]
            else:
                spare = top.body.size - 1
                outcome, slots[spare] = slots[spare], None
                return outcome

    def _finish(self, task: Task, outcome: Outcome) -> Outcome:
        return outcome if isinstance(outcome, Request) else self.resume(task, outcome)
