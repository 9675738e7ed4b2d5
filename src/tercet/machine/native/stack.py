"""A script's calls in an array of native slots, and all that the native loop leaves to Python."""

import gc
from collections.abc import Sequence
from sys import maxsize
from time import perf_counter
from typing import TYPE_CHECKING, Any

from tercet.ir import ops
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import CALL, DONE, ERROR, GUARD, PAYLOAD, POLL, SLOT_BYTES
from tercet.machine.codegen.linking import unexpected_result
from tercet.machine.instructions import NOWHERE, Instruction, declared_result
from tercet.machine.native.encoding import NativeBody
from tercet.machine.native.slots import FIRST_SLOT, SPARE_BYTES, Slots
from tercet.machine.stack import Activation, Stack, apply, direct_callee, request_for_call
from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault, Unwind
from tercet.runtime.kinds import ANY, kind_of
from tercet.runtime.requests import RUN, Outcome, Request
from tercet.runtime.task import OBJECT_BYTES, Task

if TYPE_CHECKING:
    from tercet.machine.program import NativeProgram

# Optimised code takes at most about eight times as much of the C stack. Each further entry to the
# machine on the same stack gets half as much, so together they never take twice that.
_WINDOW_BYTES = 8192
_MOST_BYTES_TO_KEEP = 2048


class Ending:
    """How Python finishes the instruction at `pc`. Slots are given by their offsets from `fp`."""

    __slots__ = ("emptied", "kind", "onward", "pc", "target")

    def __init__(self, body: NativeBody, pc: int) -> None:
        instruction = body.body.instructions[body.index_at(pc)]
        op, args, target = instruction.op, instruction.args, instruction.target
        self.pc = pc
        self.kind: int = declared_result(op.primitive, len(args)) if type(op) is ops.Apply else ANY
        self.emptied: list[int] = [
            args[at] * SLOT_BYTES - body.frame_bytes for at in instruction.consumed
        ]
        self.target: int = 0 if target == NOWHERE else target * SLOT_BYTES - body.frame_bytes
        self.onward: int = body.address(instruction.index + 1)


class Unwinding:
    """What an error does to a frame that it reaches at one instruction."""

    __slots__ = ("catches", "frame", "frame_bytes", "handler", "kept")

    def __init__(self, native: NativeBody, index: int) -> None:
        body = native.body
        handler = body.instructions[index].handler
        probe = Fault("")
        body.blame(probe, index)
        self.frame = next(iter(probe.frames), None)
        self.frame_bytes: int = native.frame_bytes
        self.catches: bool = body.catches(index)
        self.handler: int = 0 if handler == NOWHERE else native.address(handler)
        self.kept = frozenset[int]() if handler == NOWHERE else body.kept[handler]
        """The slots that the handler needs."""


class NativeStack(Stack):
    __slots__ = ("code", "ending", "slots")

    @compiled
    def __init__(self, code: "NativeProgram") -> None:
        self.code = code
        self.slots: Slots = code.slots()
        self.ending: Ending | None = None
        """The last that it needed."""

    @compiled
    def begin(self, env: Env, room: int, body: NativeBody, args: Sequence[Any]) -> None:
        """Hold one call, about to begin. Any earlier one must have returned."""
        slots = self.slots
        slots.room, slots.pc = room, body.entry
        slots.begin(env, FIRST_SLOT + body.frame_bytes, self.code.finish, args)

    @classmethod
    def rebuilt(
        cls,
        task: Task,
        code: "NativeProgram",
        env: Env,
        room: int,
        activations: Sequence[Activation],
    ) -> "NativeStack":
        bodies = [code.body(task, each.body.routine.index) for each in activations]
        stack = cls(code)
        stack.begin(env, room - len(bodies) + 1, bodies[0], ())
        slots, offset, back = stack.slots, FIRST_SLOT, code.finish
        slots.reserve(offset + sum(body.frame_bytes + SLOT_BYTES for body in bodies) + SPARE_BYTES)
        for body, (_, index, values) in zip(bodies, activations, strict=True):
            for value in values:
                slots.store(offset, value)
                offset += SLOT_BYTES
            body.write_page(index)
            slots.link(offset, back)
            slots.pc, slots.fp = body.address(index), slots.base + offset
            offset, back = offset + SLOT_BYTES, body.address(index + 1)
        return stack

    def activations(self, most: int = maxsize) -> list[Activation]:
        code, slots, frames = self.code, self.slots, list[Activation]()
        place, fp = slots.pc, slots.fp
        while place != code.finish and len(frames) < most:
            body = code.body_at(place)
            offsets = range(fp - slots.base - body.frame_bytes, fp - slots.base, SLOT_BYTES)
            index = body.index_at(place) - bool(frames)
            frames.append(Activation(body.body, index, [*map(slots.load, offsets)]))
            place, fp = layout.word_at(fp + PAYLOAD), fp - body.frame_bytes - SLOT_BYTES
        return frames[::-1]

    def base(self) -> tuple[Env, int]:
        return self.slots.env, self.slots.room + len(self.activations()) - 1

    def _offset(self, body: NativeBody, slot: int = 0) -> int:
        return self.slots.fp - self.slots.base - body.frame_bytes + slot * SLOT_BYTES

    def read(self, body: NativeBody, operands: Sequence[int]) -> list[Any]:
        """Return the values of slots of the topmost frame, or of constants."""
        first, load, size = self._offset(body), self.slots.load, body.body.size
        return [
            load(first + at * SLOT_BYTES) if at < size else body.body.constants[at - size]
            for at in operands
        ]

    def weigh(self, roots: list[Any]) -> int:
        roots += gc.get_referents(self.slots)
        return 3 * OBJECT_BYTES + self.slots.end - self.slots.base

    @compiled
    def resume(self, task: Task, value: Any) -> Outcome:
        slots, ending = self.slots, self.ending
        if ending is None or ending.pc != slots.pc:
            ending = self.ending = self.code.endings.get(slots.pc) or self._new_ending()
        # Machine code relies on what a primitive declares, also when a request gives its result.
        kind: int = kind_of(value)
        if not kind & ending.kind:
            unexpected_result("A request", value)
        header, at = slots.fp - slots.base, 0
        while at < len(ending.emptied):
            offset: int = ending.emptied[at]
            slots.store(header + offset, None)
            at += 1
        if ending.target:
            slots.store(header + ending.target, value)
        slots.pc = ending.onward
        return RUN

    def _new_ending(self) -> Ending:
        pc = self.slots.pc
        return self.code.endings.setdefault(pc, Ending(self.code.body_at(pc), pc))

    @compiled
    def catches(self) -> bool:
        slots, code = self.slots, self.code
        finish: int = code.finish
        place, fp, left = slots.pc, slots.fp, 0
        while place != finish:
            found: Unwinding = code.unwindings.get(place + left) or self._new_unwinding(place, left)
            if found.catches:
                return True
            place, fp, left = layout.word_at(fp + PAYLOAD), fp - found.frame_bytes - SLOT_BYTES, 1
        return False

    @compiled
    def throw(self, task: Task, error: BaseException) -> Outcome:
        slots, code = self.slots, self.code
        finish: int = code.finish
        place, fp, left = slots.pc, slots.fp, 0
        while place != finish:
            found: Unwinding = code.unwindings.get(place + min(left, 1)) or self._new_unwinding(
                place, left
            )
            if found.frame is not None and isinstance(error, Unwind):
                unwinding: Unwind = error
                unwinding.frames.append(found.frame)
            if found.handler and isinstance(error, Fault):
                self._catch(found, fp, left)
                task.frames.append(self)
                return self.resume(task, task.caught(error))
            place, fp = layout.word_at(fp + PAYLOAD), fp - found.frame_bytes - SLOT_BYTES
            left += 1
        raise error

    @compiled
    def _catch(self, found: "Unwinding", fp: int, left: int) -> None:
        """Go to the handler of the frame at `fp`, over which `left` others lie."""
        slots = self.slots
        header, top = fp - slots.base, slots.fp - slots.base
        slots.pc, slots.fp, slots.room = found.handler, fp, slots.room + left
        offset, slot = header - found.frame_bytes, 0
        while offset < top:
            if offset > header or (offset < header and slot not in found.kept):
                slots.store(offset, None)
            offset, slot = offset + SLOT_BYTES, slot + 1

    def _new_unwinding(self, place: int, left: int) -> "Unwinding":
        """Below the topmost frame, `place` is the instruction after the one that has failed."""
        body = self.code.body_at(place)
        found = Unwinding(body, body.index_at(place) - min(left, 1))
        return self.code.unwindings.setdefault(place + min(left, 1), found)

    @compiled
    def run(self, task: Task) -> Outcome:
        slots, engine = self.slots, self.code.engine
        engine.patience -= 1
        if engine.patience < 0:
            engine.obtain()
        slots.window = _WINDOW_BYTES >> task.entries
        while True:
            try:
                outcome = slots.run(task)
            except Exception as error:
                failure = self._failure(task, error)
                break
            if outcome is not slots:
                if slots.status == DONE:
                    del task.frames[-1]
                    if slots.end - slots.base <= _MOST_BYTES_TO_KEEP:
                        slots.forget(None)
                        self.code.spare = self
                return outcome
            outcome = self._serve_stop(task)
            if outcome is not slots:
                return outcome
        raise failure

    def _serve_stop(self, task: Task) -> Outcome:
        """Do what the loop has stopped for. Return the slots to go on, or else what to give."""
        slots, code = self.slots, self.code
        body = code.body_at(slots.pc)
        index = body.index_at(slots.pc)
        if slots.status == POLL:
            if (outcome := code.poll(task, self, body, index)) is not None:
                return outcome
            slots.pc = body.address(index + 1)
        elif slots.status == GUARD:
            code.note_exit(self, body, index, task.instance.machine.pace)
        else:
            instruction = body.body.instructions[index]
            outcome = self._assist(task, body, instruction)
            if outcome is not RUN or (instruction.watched and perf_counter() > task.deadline):
                return outcome
        return slots

    def _failure(self, task: Task, error: Exception) -> BaseException:
        """If the topmost frame was calling a function of the host's, blame that for `error`."""
        if self.slots.status == ERROR:
            body = self.code.body_at(self.slots.pc)
            op = body.body.instructions[body.index_at(self.slots.pc)].op
            if isinstance(op, ops.Apply) and op.primitive.foreign:
                return task.instance.host_failure(error, op.primitive.name)
        return error

    def _assist(self, task: Task, body: NativeBody, instruction: Instruction) -> Outcome:
        """Help with an instruction at which the loop has stopped. Return `RUN`, or a request."""
        if body.write_page(instruction.index):
            return RUN
        op, env, values = instruction.op, self.slots.env, self.read(body, instruction.args)
        if isinstance(op, ops.Reraise):
            raise values[0]
        if isinstance(op, ops.Charge):
            self.code.watch(self, body)
        # Any other stops only at a return, or on a page that another thread has just written.
        if not isinstance(op, ops.Apply | ops.Call | ops.CallValue):
            return RUN
        if self.slots.status != CALL:
            if body.learn(instruction, values):
                return RUN
            outcome = apply(task, env, instruction, values)
        elif isinstance(op, ops.Call) and env.successor is None:
            return self._make_room(task, op.function.index)
        elif (
            isinstance(op, ops.CallValue)
            and (callee := direct_callee(values[0], op.shape, env)) != NOWHERE
        ):
            return self._make_room(task, callee)
        else:
            outcome = request_for_call(task, env, instruction, values)
        return outcome if isinstance(outcome, Request) else self.resume(task, outcome)

    def _make_room(self, task: Task, callee: int) -> Outcome:
        slots = self.slots
        if slots.room < 1:
            raise task.instance.too_deep()
        body = self.code.body(task, callee)
        body.publish()
        header = slots.fp + SLOT_BYTES + body.frame_bytes
        if header > slots.end:
            size = slots.end + SLOT_BYTES - slots.base
            more = max(header - slots.end, size // 2) // SLOT_BYTES * SLOT_BYTES
            task.allocate(more)
            slots.reserve(size + more)
        return RUN
