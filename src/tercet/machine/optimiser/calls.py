"""The calls that optimised code makes: to Python, and to other script functions.

An optimised function takes `COMMON` and then its arguments, which it borrows. It gives a `RESULT`,
in which a reference is a new one.
"""

from collections.abc import Sequence

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import (
    DONE,
    EXIT,
    OWNED,
    PAYLOAD,
    REFERENCE_TAG,
    RESULT,
    SLOT_BYTES,
    SPARE_ARGUMENTS,
    Linkage,
    StackField,
)
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import COUNTED, Heap, Native, known_tag, reference
from tercet.runtime.kinds import ANY, FLOAT, Kind

COMMON = ("%stack", "%fuel", "%room", "%fp")


def parameter_types(kind: Kind) -> list[str]:
    """Return how a version takes an argument: bare if its tag is known, and else with it."""
    if kind == FLOAT:
        return ["double"]
    return ["i64"] * (2 if known_tag(kind) is None else 1)


def passed(out: Heap, value: Native, kind: Kind) -> list[Word]:
    if kind == FLOAT:
        return [f"double {value.real}"]
    return [value.tag, out.payload(value)] if known_tag(kind) is None else [out.payload(value)]


class Caller:
    """Each call gives the callee's tag and payload, and leaves the fuel in its local."""

    def __init__(self, out: Heap) -> None:
        self.out = out
        self.fuel = out.local(first="%fuel")
        self._most_arguments = 0

    def python(
        self, callee: str, args: Sequence[Native], *, metered: bool, cold: bool
    ) -> tuple[str, str]:
        out = self.out
        self.fill(args)
        state = ("%stack", out.get(self.fuel), "%room")
        result = out.support("call", *state, callee, "%argv", gives=RESULT, cold=cold)
        return self._take(result, metered)

    def frame_above(self, size: Word, cramped: str) -> str:
        """Give the frame pointer for a call, or jump if the native loop must make that call."""
        out = self.out
        frame = out.op("add", "%fp", out.op("add", size, SLOT_BYTES))
        out.require(out.compare("sgt", "%room", 0), cramped)
        out.require(
            out.compare("ule", frame, out.load("%stack", StackField.LIMIT, "fixed")), cramped
        )
        return frame

    def version(
        self, symbol: str, frame: str, args: Sequence[Native], kinds: Sequence[Kind]
    ) -> tuple[str, str]:
        out = self.out
        words = [word for pair in zip(args, kinds, strict=True) for word in passed(out, *pair)]
        state = ("%stack", out.get(self.fuel), out.op("sub", "%room", 1), frame)
        return self._take(out.call(symbol, *state, *words, gives=RESULT))

    def through_loop(
        self, linkage: Word, frame: str, finish: int, args: Sequence[Native]
    ) -> tuple[Word, str]:
        """Have the native loop call a function that is not in this unit."""
        out = self.out
        for position, value in enumerate(args, start=1):
            is_reference = out.is_reference(value)
            with out.when(is_reference):
                out.incref(value.word)
            tag = out.select(is_reference, REFERENCE_TAG | OWNED, value.tag)
            out.fill("%fp", position * SLOT_BYTES, tag, out.payload(value))
        out.fill(frame, 0, 0, finish)
        out.increase(1, linkage, Linkage.CALLS, "code")
        entry, room = out.load(linkage, Linkage.ENTRY, "code"), out.op("sub", "%room", 1)
        status = out.support("interpret", entry, frame, "%stack", out.get(self.fuel), room)
        out.set(self.fuel, out.load("%stack", StackField.FUEL, "stack"))
        # The result comes in the spare slot.
        spare = out.op("sub", "%fp", SLOT_BYTES)
        found, payload = out.load(spare, 0, "slot"), out.load(spare, PAYLOAD, "slot")
        returned = out.equal(status, DONE)
        with out.when(out.both(returned, out.equal(found, REFERENCE_TAG))):
            out.incref(payload)
        out.store(0, spare, 0, "slot")
        return out.select(returned, found, EXIT), payload

    def outcome(
        self, given: tuple[Word, str], exit_: str, kind: Kind = ANY, *, boxed: bool = False
    ) -> Native:
        """Go on with the result of a call, or to `exit_` if it has none."""
        out = self.out
        tag, payload = given
        out.require(out.compare("ne", tag, EXIT), exit_)
        if boxed:
            return reference(payload, kind, fresh=True)
        return out.unpacked(tag, payload, kind)._replace(fresh=bool(kind & COUNTED))

    def _take(self, result: str, metered: bool = True) -> tuple[str, str]:
        tag, payload, fuel = self.out.parts(result)
        if metered:
            self.out.set(self.fuel, fuel)
        return tag, payload

    def fill(self, args: Sequence[Native]) -> None:
        out = self.out
        self._most_arguments = max(self._most_arguments, len(args))
        for position, value in enumerate(args):
            offset = position * SLOT_BYTES
            out.store(value.tag, "%argv", offset, "argument")
            out.store(out.payload(value), "%argv", offset + PAYLOAD, "argument")

    def define_array(self) -> None:
        """Define `%argv`, on the C stack, once it is known how much it must hold."""
        out = self.out
        array = out.local(f"[{SPARE_ARGUMENTS + 2 * self._most_arguments} x i64]")
        out.entry.append(f"%array = ptrtoint ptr {array} to i64")
        out.entry.append(f"%argv = add i64 %array, {SPARE_ARGUMENTS * layout.WORD}")
