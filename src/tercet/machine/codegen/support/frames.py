"""Filling and emptying slots, and writing a frame of optimised code back into its own."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import (
    OWNED,
    PAYLOAD,
    REFERENCE_TAG,
    RESULT,
    SLOT_BYTES,
    ExitField,
    StackField,
)
from tercet.machine.codegen.support.writer import Routines, counting


def write(routines: Routines) -> None:
    # Fill an empty slot from a borrowed value, in which a reference may be to a number.
    with routines.define("fill", "%slot", "%tag", "%payload", gives="void") as out:
        with out.when(out.negate(out.has_tag("%tag", REFERENCE_TAG))):
            out.fill("%slot", 0, "%tag", "%payload")
            out.end("ret void")
        tag, payload, _ = out.parts(out.support("unbox", "%payload", gives=RESULT))
        owned = out.has_tag(tag, REFERENCE_TAG)
        for singleton in (None, True, False):
            owned = out.both(owned, out.compare("ne", payload, out.keep(singleton)))
        with out.when(owned):
            out.incref(payload)
        out.fill("%slot", 0, out.select(owned, REFERENCE_TAG | OWNED, tag), payload)

    # Empty the slots from `start` up to `stop`.
    with (
        routines.define("release", "%start", "%stop", gives="void") as out,
        counting(out, "%start", "%stop", SLOT_BYTES) as slot,
    ):
        out.release(slot, 0)

    # Have a slot own the value, unless that is a number or it does already.
    with routines.define("secure", "%slot", "%tag", "%payload", gives="void") as out:
        owns = out.has_tag(out.load("%slot", 0, "slot"), OWNED)
        with out.when(out.both(out.has_tag("%tag", REFERENCE_TAG), out.negate(owns))):
            out.incref("%payload")
            out.fill("%slot", 0, REFERENCE_TAG | OWNED, "%payload")

    _write_leave(routines)


def _write_leave(routines: Routines) -> None:
    # Make the frame at `fp` hold just the values in `argv`, as `exit` describes. If it is in the
    # middle of a call, `callee` is the frame to return to it. If not, it is the topmost.
    names = ("%stack", "%fp", "%room", "%exit", "%argv", "%callee")
    with routines.define("leave", *names, gives="void") as out:
        pc, status, unit, size, count = (out.load("%exit", at, "") for at in [*ExitField][:-1])
        end = out.op("add", "%argv", out.op("mul", count, SLOT_BYTES))
        # A value may be kept alive only by a slot that is about to be emptied.
        with counting(out, "%argv", end, SLOT_BYTES) as value:
            out.support(
                "fill", value, out.load(value, 0, ""), out.load(value, PAYLOAD, ""), gives="void"
            )
        out.support("release", out.op("sub", "%fp", size), "%fp", gives="void")
        with counting(out, 0, count) as position:
            value = out.op("add", "%argv", out.op("mul", position, SLOT_BYTES))
            at = out.op("add", out.op("mul", position, layout.WORD), ExitField.OFFSETS)
            slot = out.op("add", "%fp", out.load("%exit", at, ""))
            out.fill(slot, 0, out.load(value, 0, ""), out.load(value, PAYLOAD, ""))
        with out.when(out.compare("ne", "%callee", 0)):
            out.fill("%callee", 0, 0, pc)
            out.end("ret void")
        for offset, word in (
            (StackField.PC, pc),
            (StackField.FP, "%fp"),
            (StackField.ROOM, "%room"),
        ):
            out.store(word, "%stack", offset, "stack")
        with out.when(out.compare("sge", status, 0)):
            out.store(status, "%stack", StackField.STATUS, "stack")
            out.store(unit, "%stack", StackField.UNIT, "stack")
