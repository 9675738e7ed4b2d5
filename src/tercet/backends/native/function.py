"""One version of a function as LLVM text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tercet.backends.native.abi import (
    COMMON,
    ERROR_TAG,
    RESULT,
    Context,
    Flags,
    parameters,
)
from tercet.backends.native.calls import Caller, argument_array, parameter_types
from tercet.backends.native.emitter import FALSE, Word
from tercet.backends.native.exits import Exits
from tercet.backends.native.frame import Facts, Frame
from tercet.backends.native.heap import Heap, Native, integer, known_tag, real, reference
from tercet.backends.native.operations import OpWriter
from tercet.ir import ops
from tercet.ir.ops import Block
from tercet.passes.inference import State, infer, ways_out
from tercet.passes.liveness import in_order, last_uses
from tercet.runtime.kinds import ANY, FLOAT, OBJECT, UNSET
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING

if TYPE_CHECKING:
    from tercet.backends.native.unit import Unit, Version

_UNWIND = "unwind"
# LLVM does not count cold paths when it inlines, and code that expects anything is mostly those.
_MAX_INLINED_LINES = 250


class FunctionWriter:
    def __init__(self, unit: "Unit", version: "Version") -> None:
        self.unit = unit
        self.version = version
        self.function = function = version.function
        self.live = live = unit.live(function)
        self.start = function.blocks[version.block]
        self.given = in_order(live[version.block]) if version.block else function.parameters
        self.first: State = dict.fromkeys(live[version.block], UNSET)
        self.first.update(zip(self.given, version.kinds, strict=True))
        self.forecast = unit.forecast(function)
        self.entering = infer(function, live, self.start, self.first, self.forecast)
        self.blocks = [block for block in function.blocks if block in self.entering]
        ending = [block for block in self.blocks if self.forecast.expects(block.terminator)]
        self.ways_in = Counter(to for block in ending for to in block.terminator.successors)
        self.ways_in[self.start] += 1
        self.inherited: dict[Block, Facts] = {}
        """What is known on entering a block that has one way in."""

        stored = {op.target for block in self.blocks for op in block.ops}
        lasting = set(self.given).union(*live)
        self.out = Heap(unit.support, unit.keep)
        self.frame = Frame(self.out, lasting, set() if version.block else set(self.given) - stored)
        self.caller = Caller(self.out, unit)
        self.exits = Exits(unit, function, self.frame, self.caller)
        self.ops = OpWriter(version, self.exits, _UNWIND)

    def write(self, symbol: str) -> Iterator[None]:
        """Add the definition to the unit, pausing after each block."""
        out = self.out
        out.jump("start")
        looping = _blocks_in_loops(self.blocks)
        for block in self.blocks:
            # Code that runs once is not worth the time that LLVM would spend on its fast paths.
            once = block not in looping and (self.version.block or self.unit.hurried)
            self.ops.fast = self.forecast.guessing or not once
            self._block(block)
            yield
        names = self._prologue()
        self.exits.write(finishing=not self.version.block)
        out.place(_UNWIND)
        if self.frame.size:
            out.support("release", "%context", "%top", self.frame.size, gives="void", cold=True)
        out.give(ERROR_TAG, 0, out.get(self.caller.fuel))
        argument_array(out, self.caller.most_arguments)
        out.entry.append(f"%next = add i64 %top, {self.frame.size}")
        attributes = "nounwind alwaysinline" if self.version.inlined else "nounwind"
        if not self.forecast.guessing and len(out.lines) > _MAX_INLINED_LINES:
            attributes += " noinline"
        header = f"internal {RESULT} {symbol}({parameters(*COMMON, *names)}) {attributes}"
        self.unit.definitions.append(out.definition(header))

    def _prologue(self) -> list[str]:
        """Write the start, which comes last because it needs the frame's size."""
        out, frame = self.out, self.frame
        out.place("start")
        names: list[str] = []
        values = []
        for kind in self.version.taken:
            types = parameter_types(kind)
            words = [f"%p{len(names) + at}" for at in range(len(types))]
            names += map(" ".join, zip(types, words, strict=True))
            tag = known_tag(kind)
            if kind == FLOAT:
                values.append(real(words[0]))
            else:
                values.append(out.unpacked(words[0] if tag is None else tag, words[-1], kind))
        if not self.version.block:
            self._check_depth(values)
        if frame.size:
            capacity = out.load("%context", Context.CAPACITY, "context")
            with out.when(out.compare("sgt", "%next", capacity), likely=False):
                grown = out.support("grow", "%context", "%next", cold=True)
                with out.when(out.equal(grown, 0)):
                    out.give(ERROR_TAG, 0, "%fuel")
        for variable in in_order(set(self.first)):
            frame.write(variable, out.constant(MISSING))
        if self.version.block:
            self._unpack(values[0].word)
        else:
            for variable, value in zip(self.given, values, strict=True):
                frame.write(variable, value)
        out.jump(_label(self.start))
        return names

    def _unpack(self, items: Word) -> None:
        out, frame = self.out, self.frame
        for position, variable in enumerate(self.given):
            kind = self.first[variable]
            value = out.unboxed(reference(out.load(out.element(items, position), 0, ""), kind))
            frame.write(variable, value)
            if frame.may_own(variable, kind):
                with out.when(out.is_reference(value)):
                    out.incref(value.word)
                    frame.adopt(variable, value.word)
        out.c("PyList_SetSlice", items, 0, len(self.given), 0, gives="i32")

    def _check_depth(self, values: Sequence[Native]) -> None:
        out, caller = self.out, self.caller
        cramped = FALSE
        if self.ops.calls and not self.version.inlined:
            cramped = out.compare(
                "ult", "%argv", out.load("%context", Context.STACK_LIMIT, "fixed")
            )
        with out.when(out.either(out.compare("slt", "%room", 0), cramped), likely=False):
            leading = [out.constant(self.ops.routine), reference("%env", OBJECT), integer("%room")]
            flags = Flags.TASK | Flags.METERED
            given = caller.python(Task.deeper, [*leading, *values], None, ANY, flags, top="%top")
            out.give(*given, out.get(caller.fuel))

    def _block(self, block: Block) -> None:
        out, frame = self.out, self.frame
        out.place(_label(block))
        frame.start_block(self.inherited.pop(block, frame.settled(self.entering[block])))
        self.exits.block, self.exits.position = block, 0
        handler = block.handler if block.handler in self.entering else None
        kept = self.live[handler.index] if handler else set()
        self.ops.failed = out.label() if handler else _UNWIND
        frame.settle(kept)
        for op, dead in zip(block.ops, [*last_uses(block, self.live), []], strict=True):
            if not self.forecast.expects(op):
                out.jump(self.exits.here())
                break
            if isinstance(op, ops.Terminator):
                self._terminator(op)
            elif not self.ops.write(op, dead):
                break
            if op.target in kept:
                frame.settle([op.target])
        if handler is not None:
            out.place(self.ops.failed)
            frame.release_after_error(frame.settled(self.entering[handler]))
            out.jump(_label(handler))

    def _terminator(self, op: ops.Terminator) -> None:
        out, frame = self.out, self.frame
        if isinstance(op, ops.Return):
            value = out.unboxed(frame.read(op.args[0]))
            with out.when(out.is_reference(value)):
                out.incref(value.word)
            for variable in in_order(set(frame.owning)):
                frame.release(variable)
            out.give(value.tag, out.payload(value), out.get(self.caller.fuel))
            return
        if isinstance(op, ops.Reraise):
            out.support("raise", frame.read(op.args[0]).word, gives="void", cold=True)
            out.jump(self.ops.failed)
            return
        ways = list(ways_out(op, frame.kinds))
        labels = [out.label() for _ in ways]
        if len(ways) > 1:
            assert isinstance(op, ops.Branch)
            out.branch(out.matches(frame.read(op.args[0]), op.kind), labels[0], labels[1])
        facts = frame.facts()
        for label, (successor, kinds) in zip(labels, ways, strict=True):
            out.place(label)
            frame.assume(facts._replace(kinds=kinds))
            self._go(successor)

    def _go(self, successor: Block) -> None:
        frame = self.frame
        live = self.live[successor.index]
        frame.forget(in_order(set(frame.kinds) - live))
        if self.ways_in[successor] == 1 and successor.index > self.exits.block.index:
            self.inherited[successor] = frame.facts()._replace(kinds=self.entering[successor])
        else:
            frame.settle(live)
            meeting = frame.settled(self.entering[successor])
            for variable in in_order(set(frame.owning) - set(meeting.owning)):
                frame.release(variable)
        self.out.jump(_label(successor))


def _label(block: Block) -> str:
    return f"b{block.index}"


def _blocks_in_loops(blocks: Sequence[Block]) -> set[Block]:
    found = set()
    earliest = blocks[-1].index + 1
    for block in reversed(blocks):
        earliest = min([earliest, *(target.index for target in block.exits)])
        if earliest <= block.index:
            found.add(block)
    return found
