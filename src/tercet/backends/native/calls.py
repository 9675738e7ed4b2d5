"""The calls that a native function makes: to Python, and to other script functions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tercet.backends.native import layout
from tercet.backends.native.abi import (
    ARGUMENT_BYTES,
    ERROR_TAG,
    RESULT,
    SPARE_ARGUMENTS,
    Flags,
    Public,
)
from tercet.backends.native.emitter import Word
from tercet.backends.native.heap import COUNTED, Heap, Native, known_tag, reference
from tercet.runtime.code import Routine, Site
from tercet.runtime.kinds import ANY, FLOAT, Kind

if TYPE_CHECKING:
    from tercet.backends.native.unit import Unit


def parameter_types(kind: Kind) -> list[str]:
    """Return how a version takes an argument: bare if its tag is known, and else with it."""
    if kind == FLOAT:
        return ["double"]
    return ["i64"] * (2 if known_tag(kind) is None else 1)


def passed(out: Heap, value: Native, kind: Kind) -> list[Word]:
    if kind == FLOAT:
        return [f"double {value.real}"]
    return [value.tag, out.payload(value)] if known_tag(kind) is None else [out.payload(value)]


def argument_array(out: Heap, count: int) -> None:
    """Define `%argv`, on the C stack. Its address also tells how much of that is in use."""
    spare = SPARE_ARGUMENTS * ARGUMENT_BYTES
    array = out.local(f"[{(spare + count * ARGUMENT_BYTES) // layout.WORD} x i64]")
    out.entry.append(f"%array = ptrtoint ptr {array} to i64")
    out.entry.append(f"%argv = add i64 %array, {spare}")


class Caller:
    """Each method gives the callee's tag and payload, and leaves the fuel in its local."""

    def __init__(self, out: Heap, unit: "Unit") -> None:
        self.out = out
        self.unit = unit
        self.fuel = out.local(first="%fuel")
        self.most_arguments = 0

    def python(
        self,
        function: object,
        args: Sequence[Native],
        site: Site | None,
        kind: Kind,
        flags: Flags,
        *,
        cold: bool = True,
        top: str = "%next",
    ) -> tuple[str, str]:
        out = self.out
        self.fill(args)
        callee = self.unit.callee(function, site, len(args), kind, flags)
        common = ("%context", "%env", out.get(self.fuel), "%room", top)
        result = out.support("apply", *common, callee, "%argv", gives=RESULT, cold=cold)
        return self.take(result, metered=Flags.METERED in flags)

    def version(
        self, symbol: str, args: Sequence[Native], kinds: Sequence[Kind]
    ) -> tuple[str, str]:
        out = self.out
        words = [word for pair in zip(args, kinds, strict=True) for word in passed(out, *pair)]
        return self.take(out.call(symbol, *self._common("%env"), *words, gives=RESULT))

    def public(self, routine: Word, env: Word, args: Sequence[Native]) -> tuple[str, str]:
        """Call a routine that is not in this unit, or is not known until now."""
        out = self.out
        self.fill(args)
        common = self._common(env)
        address = public_part(out, routine, Public.FUNCTION)
        result, interpreted, done = out.local(RESULT), out.label(), out.label()
        out.require(out.compare("ne", address, 0), interpreted)
        out.set(result, out.call(out.pointer(address), *common, "%argv", gives=RESULT), RESULT)
        out.jump(done)
        out.place(interpreted)
        rest = (routine, len(args), "%argv")
        out.set(result, out.support("call_out", *common, *rest, gives=RESULT, cold=True), RESULT)
        out.place(done)
        return self.take(out.get(result, RESULT))

    def take(self, result: str, *, metered: bool = True) -> tuple[str, str]:
        tag, payload, fuel = self.out.parts(result)
        if metered:
            self.out.set(self.fuel, fuel)
        return tag, payload

    def outcome(
        self, given: tuple[str, str], failed: str, kind: Kind = ANY, *, boxed: bool = False
    ) -> Native:
        """Go on with the result of a call, or to `failed`."""
        out = self.out
        tag, payload = given
        out.require(out.compare("ne", tag, ERROR_TAG), failed)
        if boxed:
            return reference(payload, kind, fresh=True)
        return out.unpacked(tag, payload, kind)._replace(fresh=bool(kind & COUNTED))

    def _common(self, env: Word) -> tuple[Word, ...]:
        out = self.out
        return "%context", env, out.get(self.fuel), out.op("sub", "%room", 1), "%next"

    def fill(self, args: Sequence[Native]) -> None:
        out = self.out
        self.most_arguments = max(self.most_arguments, len(args))
        for position, value in enumerate(args):
            offset = position * ARGUMENT_BYTES
            out.store(value.tag, "%argv", offset, "argument")
            out.store(out.payload(value), "%argv", offset + layout.WORD, "argument")


def public_part(out: Heap, routine: Word, part: Public) -> str:
    holder = out.slot(routine, Routine, "address", "fixed")
    buffer = out.load(holder, layout.BYTEARRAY_START, "fixed")
    return out.load(buffer, part, "fixed" if part == Public.SHAPE else "table")
