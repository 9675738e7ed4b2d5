"""A unit as LLVM text, one version of a function at a time."""

from collections import Counter
from collections.abc import Iterator

from tercet.ir import ops
from tercet.ir.ops import Block, Variable
from tercet.machine import llvm
from tercet.machine.codegen.abi import DECLINED, PAYLOAD, RESULT, SLOT_BYTES, parameters
from tercet.machine.codegen.heap import Heap, known_tag, real
from tercet.machine.instructions import Body
from tercet.machine.optimiser.calls import COMMON, Caller, parameter_types, passed
from tercet.machine.optimiser.exits import Exits
from tercet.machine.optimiser.operations import OpWriter
from tercet.machine.optimiser.unit import Unit, Version
from tercet.machine.optimiser.variables import Facts, Variables
from tercet.passes.inference import State, infer, ways_out
from tercet.passes.liveness import in_order, last_uses
from tercet.runtime.kinds import ANY, FLOAT, UNSET
from tercet.runtime.values import MISSING

_LIVE_PER_LINE = 24


def given_at(body: Body, block: int) -> list[Variable]:
    """Return the variables whose values a version that is entered at `block` is compiled for."""
    assert body.live is not None
    return in_order(body.live[block]) if block else body.function.parameters


def write_unit(unit: Unit) -> Iterator[None]:
    """Pause after each op, so that the caller can spread the work out."""
    for version in unit.versions():
        yield from _FunctionWriter(unit, version).write()
    _write_entry(unit)


def _write_entry(unit: Unit) -> None:
    """Write the way in from the native loop, which has left the values in the frame."""
    out, root = Heap(unit), unit.root
    body = unit.profile(root.index).body
    assert body.live is not None
    declined, given = out.label(), given_at(body, root.block)
    offsets = [(body.slots[variable] - body.size) * SLOT_BYTES for variable in given]
    words = []
    for offset, kind in zip(offsets, root.kinds, strict=True):
        tag, payload = (out.load("%fp", offset + at, "slot") for at in (0, PAYLOAD))
        words += passed(out, out.expect(out.unpacked(tag, payload, ANY), kind, declined), kind)
    for variable, offset in zip(given, offsets, strict=True):
        if variable not in body.live[root.block]:
            out.release("%fp", offset)
    out.end(f"ret {RESULT} {out.call('@v0', *COMMON, *words, gives=RESULT)}")
    out.place(declined)
    out.give(DECLINED, 0, "%fuel")
    unit.definitions.append(
        out.definition(f"{RESULT} @{llvm.ENTRY}({parameters(*COMMON)}) nounwind")
    )


class _FunctionWriter:
    def __init__(self, unit: Unit, version: Version) -> None:
        self.unit = unit
        self.version = version
        self.profile = profile = unit.profile(version.index)
        function, body = profile.function, profile.body
        assert body.live is not None
        self.live = live = body.live
        self.start = function.blocks[version.block]
        self.given = given_at(body, version.block)
        self.first: State = dict.fromkeys(live[version.block], UNSET)
        self.first.update(zip(self.given, version.kinds, strict=True))
        self.entering = infer(function, live, self.start, self.first, profile.advance)
        self.blocks = [block for block in function.blocks if block in self.entering]
        ending = [block for block in self.blocks if all(map(profile.expects, block.ops))]
        self.ways_in = Counter(to for block in ending for to in block.terminator.successors)
        self.ways_in[self.start] += 1
        self.inherited: dict[Block, Facts] = {}
        """What is known on entering a block that has one way in."""

        stored = {op.target for block in self.blocks for op in block.ops}
        self.out = Heap(unit)
        steady = set() if version == unit.root else set(self.given) - stored
        self.variables = Variables(self.out, body, steady)
        self.caller = Caller(self.out)
        self.exits = Exits(profile.native, self.variables, self.caller, unit.number, unit.table)
        self._counted = 0
        self.ops = OpWriter(unit, version, self.exits)

    def write(self) -> Iterator[None]:
        names = self._prologue()
        for block in self.blocks:
            yield from self._block(block)
        for _ in self.exits.write():
            self._count()
            yield
        self.caller.define_array()
        attributes = "nounwind alwaysinline" if self.version.inlined else "nounwind"
        symbol = self.unit.symbols[self.version]
        header = f"internal {RESULT} {symbol}({parameters(*COMMON, *names)}) {attributes}"
        self.unit.definitions.append(self.out.definition(header))

    def _count(self) -> None:
        """Add what has just been written to the unit's cost.

        LLVM's work also grows with the number of values that are live through each of its blocks.
        """
        lines = len(self.out.lines) - self._counted
        self._counted += lines
        self.unit.add_cost(lines + lines * len(self.variables.kinds) // _LIVE_PER_LINE)

    def _prologue(self) -> list[str]:
        out, variables = self.out, self.variables
        names: list[str] = []
        for variable in in_order(set(self.first)):
            variables.write(variable, out.constant(MISSING))
        for variable, kind in zip(self.given, self.version.kinds, strict=True):
            types = parameter_types(kind)
            words = [f"%p{len(names) + at}" for at in range(len(types))]
            names += map(" ".join, zip(types, words, strict=True))
            tag = known_tag(kind) or words[0]
            variables.write(
                variable, real(words[0]) if kind == FLOAT else out.unpacked(tag, words[-1], kind)
            )
            if self.version == self.unit.root and variables.may_own(variable, kind):
                variables.own_as_the_slot_does(variable)
        out.jump(_label(self.start))
        return names

    def _block(self, block: Block) -> Iterator[None]:
        out, variables = self.out, self.variables
        out.place(_label(block))
        variables.assume(self.inherited.pop(block, variables.settled(self.entering[block])))
        self.exits.block, self.exits.position = block, 0
        kept = self.live[block.handler.index] if block.handler else set()
        for op, dead in zip(block.ops, [*last_uses(block, self.live, kept), []], strict=True):
            if not self.profile.expects(op):
                out.jump(self.exits.guard())
                break
            if isinstance(op, ops.Terminator):
                self._terminator(op)
            elif not self.ops.write(op, dead):
                break
            self._count()
            yield

    def _terminator(self, op: ops.Terminator) -> None:
        out, variables = self.out, self.variables
        if isinstance(op, ops.Return):
            value = out.unboxed(variables.read(op.args[0]))
            with out.when(out.is_reference(value)):
                out.incref(value.word)
            for variable in in_order(set(variables.owning)):
                variables.release(variable)
            out.give(value.tag, out.payload(value), out.get(self.caller.fuel))
            return
        ways = list(ways_out(op, variables.kinds))
        labels = [out.label() for _ in ways]
        if len(ways) > 1:
            assert isinstance(op, ops.Branch)
            out.branch(out.matches(variables.read(op.args[0]), op.kind), labels[0], labels[1])
        facts = variables.facts()
        for label, (successor, kinds) in zip(labels, ways, strict=True):
            out.place(label)
            variables.assume(facts._replace(kinds=kinds))
            self._go(successor)

    def _go(self, successor: Block) -> None:
        variables = self.variables
        live = self.live[successor.index]
        variables.forget(in_order(set(variables.kinds) - live))
        if self.ways_in[successor] == 1 and successor.index > self.exits.block.index:
            self.inherited[successor] = variables.facts()._replace(kinds=self.entering[successor])
        else:
            variables.settle(live)
            meeting = variables.settled(self.entering[successor])
            for variable in in_order(set(variables.owning) - set(meeting.owning)):
                variables.release(variable)
        self.out.jump(_label(successor))


def _label(block: Block) -> str:
    return f"b{block.index}"
