"""Making and freeing objects. A routine that allocates gives 0 if memory has run out."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG, REFERENCE_TAG, RESULT
from tercet.machine.codegen.support.writer import Routines, counting, return_if, succeeded


def write(routines: Routines) -> None:
    with routines.define("drop", "%object", gives="void") as out:
        out.c("Py_DecRef", "%object", gives="void")

    with routines.define("long_value", "%object") as out:
        out.end(f"ret i64 {out.c('PyLong_AsUnsignedLongLongMask', '%object')}")

    with routines.define("box", "%tag", "%payload") as out:
        with out.when(out.has_tag("%tag", INT_TAG)):
            place = out.op("sub", "%payload", layout.SMALL_INTS.start)
            with out.when(out.compare("ult", place, len(layout.SMALL_INTS))):
                offset = out.op("mul", place, layout.SMALL_INT_SIZE)
                small = out.op("add", offset, out.keep(layout.SMALL_INTS[0]))
                out.incref(small)
                out.end(f"ret i64 {small}")
            out.end(f"ret i64 {out.c('PyLong_FromLongLong', '%payload')}")
        with out.when(out.has_tag("%tag", FLOAT_TAG)):
            number = out.let("bitcast i64 %payload to double")
            out.end(f"ret i64 {out.c('PyFloat_FromDouble', f'double {number}')}")
        out.incref("%payload")
        out.end("ret i64 %payload")

    # The slots of what this gives are empty, and must all be filled.
    with routines.define("new", "%class") as out:
        out.end(f"ret i64 {out.c('PyType_GenericAlloc', '%class', 0)}")

    with routines.define("clone", "%record") as out:
        cls = out.type_of("%record")
        twin = out.support("new", cls)
        return_if(out, out.equal(twin, 0), 0, likely=False)
        size = out.load(cls, layout.TYPE_BASIC_SIZE, "fixed")
        with counting(out, object.__basicsize__, size, layout.WORD) as offset:
            held = out.load("%record", offset, "reference")
            out.incref(held)
            out.store(held, twin, offset, "reference")
        out.end(f"ret i64 {twin}")

    with routines.define("append", "%list", "%tag", "%payload") as out:
        item = out.support("box", "%tag", "%payload")
        return_if(out, out.equal(item, 0), 0, likely=False)
        size = out.size_of("%list")
        capacity = out.load("%list", layout.LIST_CAPACITY, "size")
        with out.when(out.compare("slt", size, capacity), likely=True):
            out.store(item, out.element("%list", size), 0, "reference")
            out.store(out.op("add", size, 1), "%list", layout.SIZE, "size")
            out.end("ret i64 1")
        status = out.c("PyList_Append", "%list", item, gives="i32")
        out.decref(item)
        out.end(f"ret i64 {succeeded(out, status)}")

    # Unlike machine code's own unboxing, this allows for an int that does not fit.
    with routines.define("unbox", "%object", gives=RESULT) as out:
        with out.when(out.has_type("%object", float)):
            out.give(FLOAT_TAG, out.load("%object", layout.FLOAT_VALUE, "real"), 0)
        with out.when(out.has_type("%object", int)):
            header = out.load("%object", layout.INT_HEADER, "digit")
            if layout.TAGGED_INTS:
                short = out.compare("ult", header, 3 << 3)
            else:
                short = out.compare("ult", out.op("add", header, 2), 5)
            with out.when(short, likely=True):
                out.give(INT_TAG, out.int_value("%object"), 0)
            overflow = out.local("i32")
            value = out.c("PyLong_AsLongLongAndOverflow", "%object", f"ptr {overflow}")
            with out.when(out.let(f"icmp eq i32 {out.get(overflow, 'i32')}, 0")):
                out.give(INT_TAG, value, 0)
        out.give(REFERENCE_TAG, "%object", 0)
