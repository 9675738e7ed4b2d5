"""An executable as the native loop and the optimiser run it."""

from array import array
from bisect import bisect_right, insort
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from tercet.ir import ops
from tercet.machine.aot.loading import CompiledEngine
from tercet.machine.codegen.abi import SLOT_BYTES, Address
from tercet.machine.executable import Executable, preparing
from tercet.machine.instructions import NOWHERE
from tercet.machine.native.encoding import NativeBody
from tercet.machine.native.format import WORD
from tercet.machine.native.loading import NativeLoop
from tercet.machine.native.stack import Ending, NativeStack, Unwinding
from tercet.machine.optimiser.policy import Optimiser
from tercet.machine.pace import Pace
from tercet.machine.stack import Activation
from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task

_ENTRY = attrgetter("entry")


class NativeProgram:
    __slots__ = (
        "__dict__",
        "bodies",
        "endings",
        "engine",
        "finish",
        "slots",
        "spare",
        "unwindings",
    )

    def __init__(self, executable: Executable, loop: NativeLoop, engine: CompiledEngine) -> None:
        self.executable = executable
        self.routines = executable.routines
        self.share = executable.share
        self.addresses: Mapping[str, int] = loop.addresses
        self.slots = loop.slots
        self.engine = engine
        self.bodies: dict[int, NativeBody] = {}
        self.endings: dict[int, Ending] = {}
        self.unwindings: dict[int, Unwinding] = {}
        """By address, with 1 added for a frame that is in the middle of a call."""
        self.spare: NativeStack | None = None
        """One whose call has returned."""
        self.optimiser = Optimiser(self)
        self._by_address: list[NativeBody] = []
        # It is returned to as if it followed a call whose result goes to the spare slot.
        self._finish = array("q", [0, -SLOT_BYTES, loop.addresses["finish"]])
        self.finish: Address = self._finish.buffer_info()[0] + 2 * WORD

    def body(self, task: Task, index: int) -> NativeBody:
        body = self.bodies.get(index)
        if body is None:
            with preparing(task):
                body = NativeBody(
                    self.executable.body(index), self.routines, self.addresses, self.share
                )
            # No Python code runs inside `insort`, so another thread sees it whole or not at all.
            insort(self._by_address, body, key=_ENTRY)
            body = self.bodies.setdefault(index, body)
        return body

    def body_at(self, address: int) -> NativeBody:
        # Another thread may insert one between the search and the look.
        while True:
            body = self._by_address[bisect_right(self._by_address, address, key=_ENTRY) - 1]
            if body.entry <= address < body.end:
                return body

    @compiled
    def enter(self, task: Task, env: Env, index: int, args: Sequence[Any]) -> NativeStack:
        body: NativeBody = self.bodies.get(index) or self.body(task, index)
        body.entered += 1
        task.allocated += body.frame_bytes
        stack, self.spare = self.spare, None
        if stack is None:
            stack = NativeStack(self)
        stack.begin(env, task.room - 1, body, args)
        return stack

    def take_over(
        self, task: Task, env: Env, room: int, activations: Sequence[Activation]
    ) -> NativeStack:
        return NativeStack.rebuilt(task, self, env, room, activations)

    def poll(self, task: Task, stack: NativeStack, body: NativeBody, index: int) -> Outcome:
        seconds, request = task.poll()
        self.executable.sample(body.body.routine.index, "native loop", seconds)
        self.optimiser.sample(stack, body, index, seconds, task.instance.machine.pace)
        return request

    def poller(self, index: int) -> Callable[[Task], Outcome]:
        return partial(self._poll_optimised, index)

    def _poll_optimised(self, index: int, task: Task) -> Outcome:
        seconds, request = task.poll()
        self.executable.sample(index, "optimised", seconds)
        self.optimiser.advance(seconds, task.instance.machine.pace)
        return request

    def watch(self, stack: NativeStack, body: NativeBody) -> None:
        self.optimiser.watch(stack, body)

    def note_exit(self, stack: NativeStack, body: NativeBody, index: int, pace: Pace) -> None:
        # A surprising result is found after its instruction, so the loop will not see it made.
        last = body.body.instructions[index - 1]
        noted = ops.Apply | ops.Call | ops.CallValue | ops.LoadGlobal | ops.LoadCaptured
        if isinstance(last.op, noted) and last.target != NOWHERE:
            body.note_result(last, *stack.read(body, [last.target]))
        self.optimiser.note_exit(stack.slots.unit, pace)
