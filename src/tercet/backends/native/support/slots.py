"""The array in which a leg's native frames own their references. Offsets are in bytes."""

from tercet.backends.native import layout
from tercet.backends.native.abi import REFERENCE_TAG, Context
from tercet.backends.native.support.writer import Routines, counting, return_if

_FIRST_CAPACITY = 256


def write(routines: Routines) -> None:
    with routines.define("grow", "%context", "%needed") as out:
        old = out.load("%context", Context.CAPACITY, "context")
        new = out.op("add", out.op("shl", "%needed", 1), _FIRST_CAPACITY)
        slots = out.c("PyMem_Realloc", out.load("%context", Context.SLOTS, "context"), new)
        with out.when(out.equal(slots, 0)):
            out.end(f"ret i64 {out.c('PyErr_NoMemory')}")
        out.c("memset", out.op("add", slots, old), "i32 0", out.op("sub", new, old))
        out.store(slots, "%context", Context.SLOTS, "context")
        out.store(new, "%context", Context.CAPACITY, "context")
        out.end("ret i64 1")

    # Have a slot own the value, unless that is a number or it does already.
    with routines.define("secure", "%context", "%offset", "%tag", "%payload") as out:
        return_if(out, out.compare("ne", "%tag", REFERENCE_TAG), 0)
        slots = out.load("%context", Context.SLOTS, "context")
        with out.when(out.equal(out.load(slots, "%offset", "slot"), 0)):
            out.incref("%payload")
            out.store("%payload", slots, "%offset", "slot")
        out.end("ret i64 0")

    with routines.define("release", "%context", "%offset", "%bytes", gives="void") as out:
        end = out.op("add", "%offset", "%bytes")
        with counting(out, "%offset", end, layout.WORD) as offset:
            slots = out.load("%context", Context.SLOTS, "context")
            held = out.load(slots, offset, "slot")
            with out.when(out.compare("ne", held, 0)):
                out.store(0, slots, offset, "slot")
                out.decref(held)
