"""What the two loops' stacks have in common.

A stack is a run of script frames, each called directly by the one below, that share their globals.
A task's frames are such stacks with continuations between them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from sys import maxsize
from typing import Any, NamedTuple

from tercet.ir import ops
from tercet.machine.instructions import NOWHERE, Body, Instruction
from tercet.runtime.code import Env
from tercet.runtime.requests import Call, Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import Closure


class Activation(NamedTuple):
    """One frame, in the form in which it passes from loop to loop."""

    body: Body
    position: int
    """The index of the instruction that it is in the middle of."""
    slots: Sequence[Any]


class Stack(ABC):
    __slots__ = ()

    @abstractmethod
    def run(self, task: Task) -> Outcome:
        """Go on until it makes a request, or leaves the task with its outermost frame's result.

        Past the task's deadline it may instead give `RUN`, or the result of its last instruction.
        """

    @abstractmethod
    def resume(self, task: Task, value: Any) -> Outcome:
        """Finish the topmost frame's instruction with `value`, and return `RUN`."""

    @abstractmethod
    def throw(self, task: Task, error: BaseException) -> Outcome: ...

    @abstractmethod
    def catches(self) -> bool:
        """Whether one of its frames would take a `Fault` for good."""

    @abstractmethod
    def activations(self, most: int = maxsize) -> list[Activation]:
        """Return its frames, or the `most` innermost of them, outermost first."""

    @abstractmethod
    def base(self) -> tuple[Env, int]:
        """Return its globals, and how many calls may nest inside its outermost frame."""

    @abstractmethod
    def weigh(self, roots: list[Any]) -> int:
        """Add all that it holds to `roots`, and return the bytes of the frames themselves."""


def direct_callee(value: Any, shape: int, env: Env) -> int:
    """Return the function that a call of `value` enters on its own stack, or `NOWHERE`."""
    direct = isinstance(value, Closure) and value.env is env and value.routine.shape == shape
    return value.routine.index if direct else NOWHERE


def request_for_call(task: Task, env: Env, instruction: Instruction, args: list[Any]) -> Outcome:
    """Make a call that cannot stay on its stack: across a reload, or through an adapter."""
    op = instruction.op
    if isinstance(op, ops.Call):
        return Call(*env.forward(env.code.routines[op.function.index], args))
    assert isinstance(op, ops.CallValue)
    if isinstance(args[0], Closure) and args[0].routine.shape == op.shape:
        return Call(args[0].env, args[0].routine, args)
    return apply(task, env, instruction, args)


def apply(task: Task, env: Env, instruction: Instruction, args: list[Any]) -> Outcome:
    """Call the Python function of an instruction's primitive."""
    primitive = instruction.primitive
    if isinstance(instruction.op, ops.Apply):
        task.fuel -= primitive.steps
    if primitive.foreign:
        return task.call_foreign(primitive.name, primitive.function, *args)
    supplied = [task] * primitive.takes_task + [env] * primitive.takes_env
    return primitive.lenient(*supplied, *args)
