"""Making and freeing objects. A routine that allocates gives 0 if memory has run out."""

from types import MemberDescriptorType

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG, REFERENCE_TAG, RESULT
from tercet.machine.codegen.support.writer import Routines, counting, return_if, succeeded
from tercet.runtime.values import MISSING, Cell, Record

_GENERATIONS = 3
"""How far below `Record` a language's classes lie, at most."""
_LEVELS_FREED_HERE = 4
"""What lies deeper is left to Python, which frees data of any depth on a bounded stack."""


def _write_drop(routines: Routines) -> None:
    # Drop a reference that was the last, though optimised code may have taken another since.
    with routines.define("drop", "%object", gives="void") as out:
        last = out.equal(out.load("%object", layout.REFCOUNT, "count"), 1)
        out.support("free", "%object", out.select(last, _LEVELS_FREED_HERE, 0), gives="void")

    # A cell or a record has no finaliser, weak references or dict for Python to look for.
    with routines.define("free", "%object", "%levels", gives="void") as out:
        cls, other, plain = out.type_of("%object"), out.label(), out.label()
        out.require(out.compare("ne", "%levels", 0), other)
        out.require(out.compare("ne", cls, out.keep(Cell)), plain, None)
        base = cls
        for _ in range(_GENERATIONS):
            base = out.load(base, layout.TYPE_BASE, "fixed")
            out.require(out.compare("ne", base, 0), other, None)
            out.require(out.compare("ne", base, out.keep(Record)), plain, None)
        out.jump(other)
        out.place(plain)
        out.c("PyObject_GC_UnTrack", "%object", gives="void")
        size = out.load(cls, layout.TYPE_BASIC_SIZE, "fixed")
        with counting(out, object.__basicsize__, size, layout.WORD) as offset:
            held, onward = out.load("%object", offset, "reference"), out.label()
            out.require(out.compare("ne", held, 0), onward)
            with out.when(out.equal(out.load(held, layout.REFCOUNT, "count"), 1)):
                out.support("free", held, out.op("sub", "%levels", 1), gives="void")
                out.jump(onward)
            out.decref(held)
            out.place(onward)
        out.c("PyObject_GC_Del", "%object", gives="void")
        out.c("Py_DecRef", cls, gives="void")
        out.end("ret void")
        out.place(other)
        out.c("Py_DecRef", "%object", gives="void")


def _write_attribute(routines: Routines) -> None:
    # As `fast.attribute`. What it gives is borrowed from the object or its class.
    with routines.define("attribute", "%object", "%name") as out:
        missing = out.keep(MISSING)
        inherited = out.c("_PyType_Lookup", out.type_of("%object"), "%name")
        with out.when(out.compare("ne", inherited, 0)):
            sort = out.type_of(inherited)
            computes = out.compare("ne", out.load(sort, layout.TYPE_DESCRIPTOR_GET, ""), 0)
            is_slot = out.equal(sort, out.keep(MemberDescriptorType))
            return_if(out, out.both(computes, out.negate(is_slot)), missing)
        value = out.c("PyObject_GenericGetAttr", "%object", "%name")
        with out.when(out.equal(value, 0), likely=False):
            out.c("PyErr_Clear", gives="void")
            out.end(f"ret i64 {missing}")
        # A class written in C may have made it just now.
        held = out.compare("ne", out.load(value, layout.REFCOUNT, "count"), 1)
        tag, _, _ = out.parts(out.support("unbox", value, gives=RESULT))
        huge = out.both(out.has_type(value, int), out.has_tag(tag, REFERENCE_TAG))
        out.decref(value)
        out.end(f"ret i64 {out.select(out.both(held, out.negate(huge)), value, missing)}")


def write(routines: Routines) -> None:
    _write_drop(routines)
    _write_attribute(routines)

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
