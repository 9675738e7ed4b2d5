"""One function's instructions as words for the native loop, and their inline caches."""

import ctypes
import struct
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from tercet.ir import ops
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG, REFERENCE_TAG, SLOT_BYTES, Flags, Linkage
from tercet.machine.instructions import NOWHERE, Body, Drop, Instruction, declared_result
from tercet.machine.native.format import (
    MAX_CALLEES,
    MAX_SLOW_ARGUMENTS,
    WORD,
    Calling,
    RecordField,
    Slow,
    handler_key,
)
from tercet.machine.templates import Slot, blank_dict, template_of
from tercet.runtime.code import Routine
from tercet.runtime.fast import Case, Node
from tercet.runtime.kinds import BOOL, within
from tercet.runtime.values import closure_class

_SIZES = {
    ops.Move: 3, Drop: 2, ops.LoadGlobal: 4, ops.GlobalCell: 4, ops.StoreGlobal: 3,
    ops.LoadCaptured: 5, ops.Append: 3, ops.Branch: 5, ops.Jump: 3, ops.Charge: 3, ops.Return: 3,
    ops.Catch: 1, ops.Reraise: 1, ops.Keep: 3,
}  # fmt: skip
_PAGE = 256
"""So many instructions are encoded at once, when one of them is first reached."""
_MOST_CALLS_BETWEEN_LOOKS = 1024
_NEVER = 1 << 62


class InlineCache:
    """What one instruction has needed so far. This is the optimiser's profile of it."""

    __slots__ = ("cases", "copies", "last", "patience", "slow", "unhandled")

    def __init__(self) -> None:
        self.cases: tuple[Case, ...] = ()
        self.unhandled = False
        """Whether one of them has no handler, and so may be what `slow` stands in for."""
        self.slow: array[int] | None = None
        """The record of the handler that calls the primitive's function, once there is one."""
        self.last: array[int] | None = None
        """The record of whatever is tried last."""
        self.copies: tuple[array[int], ...] = ()
        self.patience = 4


def callee_words(instruction: Instruction, kind: int, flags: Flags) -> list[int]:
    """Describe a call of the function of its primitive, as `abi.Callee` lays it out."""
    primitive = instruction.primitive
    flags |= Flags.WATCHED if instruction.watched else 0
    flags |= Flags.TASK | Flags.METERED if primitive.takes_task else 0
    flags |= Flags.ENV if primitive.takes_env else 0
    flags |= Flags.METERED | Flags.FOREIGN if primitive.foreign else 0
    flags |= Flags.LENIENT if primitive.lenient is not primitive.function else 0
    return [id(primitive.function), len(instruction.args), kind, int(flags), id(primitive.lenient)]


def _address(words: "array[int]") -> int:
    return words.buffer_info()[0]


def _bits(number: float) -> int:
    bits: int = struct.unpack("q", struct.pack("d", number))[0]
    return bits


def _constant(value: Any) -> tuple[int, int]:
    if type(value) is int:
        return INT_TAG, value
    return (FLOAT_TAG, _bits(value)) if type(value) is float else (REFERENCE_TAG, id(value))


class NativeBody:
    """Other threads run it too, so each change is made ready aside and then written at one go."""

    __slots__ = (
        "__dict__",
        "entered",
        "entry",
        "frame_bytes",
    )

    def __init__(
        self,
        body: Body,
        routines: Sequence[Routine],
        handlers: Mapping[str, int],
        share: Callable[[Any], Any],
    ) -> None:
        self.body = body
        self.frame_bytes: int = body.size * SLOT_BYTES
        self.caches: dict[int, InlineCache] = {}
        self.entered = 0
        """How often Python has called it."""
        self._routines = routines
        self._handlers = handlers
        self._share = share
        self._kept: list[object] = []
        self._constants = array(
            "q", [word for value in body.constants for word in _constant(value)]
        )
        sizes = [_SIZES.get(type(each.op)) or 4 + len(each.args) for each in body.instructions]
        self._starts = array("q", accumulate(sizes, initial=0))
        self._words = array("q", [handlers["stop"]]) * self._starts[-1]
        self._unwritten = [True] * (len(sizes) // _PAGE + 1)
        self.entry: int = _address(self._words)
        self.end = self.entry + self._starts[-1] * WORD
        first = _address(self._constants)
        self._operands = [*range(-self.frame_bytes, 0, SLOT_BYTES)]
        self._operands += range(first, first + len(body.constants) * SLOT_BYTES, SLOT_BYTES)
        self.write_page(0)

    def write_page(self, index: int) -> bool:
        """Encode the instructions around `index`, if they still only stop. Return whether so."""
        page, instructions = index // _PAGE, self.body.instructions
        if not self._unwritten[page]:
            return False
        first, stop = page * _PAGE, (page + 1) * _PAGE
        # A comparison's handler reads the branch after it.
        if stop < len(instructions) and isinstance(instructions[stop].op, ops.Branch):
            stop += 1
        words = array("q", [w for each in instructions[first:stop] for w in self._encode(each)])
        start, end = self._starts[first], self._starts[first] + len(words)
        if self._unwritten[page]:
            self._words[start:end], self._unwritten[page] = words, False
        return True

    def address(self, index: int) -> int:
        return self.entry + self._starts[index] * WORD

    def index_at(self, address: int) -> int:
        return bisect_right(self._starts, (address - self.entry) // WORD) - 1

    def _write(self, index: int, words: Sequence[int]) -> None:
        struct.pack_into(f"{len(words)}q", self._words, self._starts[index] * WORD, *words)

    def _read(self, index: int, count: int = 1) -> "array[int]":
        return self._words[self._starts[index] : self._starts[index + count]]

    def _record(self, instruction: Instruction, *words: int) -> "array[int]":
        record = array("q", [self.address(instruction.index), 0, *words])
        self._kept.append(record)
        return record

    def _encode(self, instruction: Instruction) -> list[int]:
        op, handlers, operands = instruction.op, self._handlers, self._operands
        args = [operands[arg] for arg in instruction.args]
        target = operands[instruction.target] if instruction.target != NOWHERE else -SLOT_BYTES | 1
        if isinstance(op, ops.Apply):
            return [handlers["stop"], 0, *args, 0, target]
        marked = args.copy()
        for at in instruction.consumed:
            marked[at] |= 1
        match op:
            case ops.Move():
                return [handlers["move" if instruction.consumed else "copy"], args[0], target]
            case ops.Branch():
                handler = handlers.get(f"branch {op.kind}") or handlers["branch"]
                return [handler, args[0], op.kind, *map(self.address, instruction.successors)]
            case ops.Jump():
                index = instruction.successors[0]
                there = self.body.instructions[index].op
                if isinstance(there, ops.Charge):
                    return [handlers["loop"], self.address(index), there.steps]
                return [handlers["jump"], self.address(index), 0]
            case ops.Keep():
                return [handlers["jump"], self.address(instruction.index + 1), 0]
            case Drop():
                return [handlers["drop"], args[0]]
            case ops.LoadGlobal() | ops.GlobalCell():
                key = "global" if isinstance(op, ops.LoadGlobal) else "cell"
                return [handlers[key], op.index * WORD, 0, target]
            case ops.StoreGlobal():
                return [handlers["store"], op.index * WORD, marked[0]]
            case ops.LoadCaptured():
                offset = layout.slot_offset(closure_class(op.index + 1), f"f{op.index}")
                return [handlers["captured"], offset, marked[0], 0, target]
            case ops.Append():
                return [handlers["append"], args[0], marked[1] if args[1] != args[0] else args[1]]
            case ops.Charge():
                return [handlers["charge"], op.steps, 0]
            case ops.Return():
                key = "sweep" if instruction.index in self.body.sweeps else "return"
                return [handlers[key], args[0], self.frame_bytes]
            case ops.MakeClosure():
                cls, routine = closure_class(len(args)), self._routines[op.function.index]
                offsets = [layout.slot_offset(cls, name) for name in cls.slots]
                record = self._record(instruction, len(args), id(cls), id(routine), *offsets)
                return [handlers["closure"], _address(record), *marked, 0, target]
            case ops.Call() | ops.CallValue():
                return [handlers["stop"], 0, *marked, 0, target]
        return [handlers["stop"]]

    def publish(self) -> None:
        """Let machine code call it."""
        struct.pack_into(
            "2q", self.body.routine.linkage, Linkage.ENTRY, self.entry, self.frame_bytes
        )

    # Inline caches

    def learn(self, instruction: Instruction, values: Sequence[Any]) -> bool:
        """Extend the cache of an instruction that has missed. Return whether to run it again.

        That is so only if the cache has grown, since a race of threads may leave a gap in one.
        """
        cache = self.caches.setdefault(instruction.index, InlineCache())
        op = instruction.op
        # A direct call has no slow path. It is here again if another thread has just installed it.
        if isinstance(op, ops.Call) or (isinstance(op, ops.CallValue) and cache.last is None):
            self._install_call(instruction, cache)
            return True
        while (case := instruction.untried_case(values, cache.cases)) is not None:
            installed = self._install_case(instruction, cache, case)
            cache.cases += (case,)
            if installed:
                self._look_again_later(instruction, cache)
                return True
            cache.unhandled = True
        if grows := cache.slow is None:
            self._install_slow(instruction, cache)
        self._look_again_later(instruction, cache)
        return grows and len(values) <= MAX_SLOW_ARGUMENTS

    def _look_again_later(self, instruction: Instruction, cache: InlineCache) -> None:
        if cache.slow is not None:
            cache.patience = min(2 * cache.patience, _MOST_CALLS_BETWEEN_LOOKS)
            op, count = instruction.op, len(instruction.args)
            more = isinstance(op, ops.Apply) and len(op.primitive.cases(count)) > len(cache.cases)
            cache.slow[Slow.COUNTDOWN // WORD] = cache.patience if more else _NEVER

    def _install_call(self, instruction: Instruction, cache: InlineCache) -> None:
        op, count = instruction.op, len(instruction.args)
        if isinstance(op, ops.Call):
            key, shape, linkage = (
                "call",
                0,
                layout.address_of(self._routines[op.function.index].linkage),
            )
        else:
            assert isinstance(op, ops.CallValue)
            key, shape, linkage = "call value", op.shape, 0
        resume = self.address(instruction.index + 1)
        others = [0] * (0 if linkage else MAX_CALLEES)
        record = self._record(instruction, count, resume, shape, linkage, 0, *others)
        handler = self._handlers.get(f"{key} {count}") or self._handlers[key]
        self._put_first(instruction, cache, handler, record)

    def _install_case(self, instruction: Instruction, cache: InlineCache, case: Case) -> bool:
        steps = instruction.primitive.steps
        branches = within(case.result.kind, BOOL) and self.body.fuses(instruction)
        handler = self._handlers.get(handler_key(case, branches=branches, pays=steps > 0))
        if handler is not None:
            parameters = map(self._parameter, template_of(case).parameters)
            record = self._record(instruction, _mask(instruction.consumed), steps, 0, *parameters)
            self._put_first(instruction, cache, handler, record)
        return handler is not None

    def _parameter(self, value: Any) -> int:
        if type(value) is Slot:
            return layout.slot_offset(value.cls, value.name)
        if type(value) is Node and value.op == "constant":
            return _constant(value.detail)[1]
        self._kept.append(
            blank_dict(value, self._share) if type(value) is Node else self._share(value)
        )
        return id(self._kept[-1])

    def _install_slow(self, instruction: Instruction, cache: InlineCache) -> None:
        primitive, count = instruction.primitive, len(instruction.args)
        steps = primitive.steps if isinstance(instruction.op, ops.Apply) else 0
        callee = callee_words(instruction, declared_result(primitive, count), Flags.NONE)
        few = count <= MAX_SLOW_ARGUMENTS
        consumed = _mask(instruction.consumed) if few else 0
        record = self._record(instruction, consumed, steps, _NEVER, *callee)
        if few and cache.last is None:
            self._put_first(instruction, cache, self._handlers["slow"], record)
        elif few and cache.last is not None:
            copy = self._copy(instruction, cache, self._handlers["slow"], _address(record))
            cache.last[RecordField.MISS // WORD] = copy
            cache.last = record
        cache.slow = record

    def _put_first(
        self, instruction: Instruction, cache: InlineCache, handler: int, record: "array[int]"
    ) -> None:
        present = self._read(instruction.index)
        if present[1]:
            record[RecordField.MISS // WORD] = self._copy(
                instruction, cache, present[0], present[1]
            )
        self._write(instruction.index, [handler, _address(record)])
        cache.last = cache.last or record

    def _copy(self, instruction: Instruction, cache: InlineCache, handler: int, record: int) -> int:
        """Return the address of an instruction out of line that goes on as this one does."""
        index = instruction.index
        if isinstance(self.body.instructions[index + 1].op, ops.Branch):
            words = self._read(index, 2)
        else:
            words = self._read(index)
            words.extend((self._handlers["jump"], self.address(index + 1), 0))
        words[0], words[1] = handler, record
        self._kept.append(words)
        cache.copies += (words,)
        return _address(words)

    # For the optimiser

    def tags_seen(self, instruction: Instruction) -> int:
        """Return the union of the tags of its results, as far as its handlers note them."""
        index = instruction.index
        self.write_page(index)
        position, seen = self._starts[index + 1] - self._starts[index] - 2, 0
        cache = self.caches.get(index)
        for words in (self._read(index), *(cache.copies if cache else ())):
            seen |= words[position]
        return seen

    def note_result(self, instruction: Instruction, value: Any) -> None:
        tag = (
            INT_TAG if type(value) is int else FLOAT_TAG if type(value) is float else REFERENCE_TAG
        )
        self._words[self._starts[instruction.index + 1] - 2] |= tag

    def calls(self) -> int:
        return self.entered + layout.word_at(
            layout.address_of(self.body.routine.linkage) + Linkage.CALLS
        )

    def callees(self, instruction: Instruction) -> tuple[tuple[Routine, ...], bool]:
        """Return the first functions that a call has called, and whether there were more."""
        if isinstance(instruction.op, ops.Call):
            return (self._routines[instruction.op.function.index],), False
        first = self._read(instruction.index)[1] + Calling.ROUTINE
        *found, more = (layout.word_at(first + at * WORD) for at in range(MAX_CALLEES + 1))
        return tuple(ctypes.cast(each, ctypes.py_object).value for each in found if each), bool(
            more
        )

    def stop_at_entry(self) -> None:
        """Have the native loop stop at the start of the next call."""
        self._write(0, [self._handlers["stop"]])

    def enter_at(self, index: int, code: int | None) -> None:
        """Have the charge at `index` go into the optimised `code`, or with `None` no longer."""
        for first in range(0, len(self.body.instructions), _PAGE):
            self.write_page(first)
        handlers, charge = self._handlers, self._read(index)
        if code is None:
            self._write(index, [handlers["charge"]])
        else:
            self._kept.append(record := array("q", [code, self.frame_bytes]))
            self._write(index, [handlers["optimised"], charge[1], _address(record)])
        for each in self.body.instructions:
            if isinstance(each.op, ops.Jump) and each.successors[0] == index:
                self._write(each.index, [handlers["loop" if code is None else "jump"]])


def _mask(positions: Iterable[int]) -> int:
    mask = 0
    for position in positions:
        mask |= 1 << position
    return mask
