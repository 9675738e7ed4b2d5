"""The small routines that compiled Python is made of. One that fails raises, and gives 0."""

from collections.abc import Callable

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Heap, Native, integer, real
from tercet.machine.codegen.linking import SUPPORT
from tercet.machine.codegen.support import dicts
from tercet.machine.codegen.support.writer import Routines, counting, return_if, succeeded

PAIR = "{i64, i64}"
"""Whether all went well, and the bits of a value."""
SPARE_WORD = -(1 << 63)
"""PY_VECTORCALL_ARGUMENTS_OFFSET: the callee may use the word before the arguments."""
MOST_SPREAD = 6
CONSTRUCT = "aot_construct"
_ITEMS = layout.TUPLE_ITEMS
_DIGIT_MASK = (1 << layout.DIGIT_BITS) - 1
_APART = "nounwind noinline willreturn memory(none)"
_ZERO = layout.SMALL_INTS.index(0) * layout.SMALL_INT_SIZE


def give_pair(out: Heap, bits: Word) -> None:
    out.end(f"ret {PAIR} {out.let(f'insertvalue {PAIR} {{i64 1, i64 0}}, i64 {bits}, 1')}")


def fail_pair(out: Heap) -> None:
    out.end(f"ret {PAIR} zeroinitializer")


def write(routines: Routines, constant: Callable[[Heap, object], str]) -> None:
    # A slot may be empty, so `%object` may be 0 in all that reads one.
    with routines.define("aot_refuse", "%object") as out:
        out.c("PyObject_CallOneArg", constant(out, refuse), _or_none(out, "%object"))
        out.end("ret i64 0")

    with routines.define("aot_is_instance", "%object", "%class") as out:
        cls = out.type_of("%object")
        return_if(out, out.equal(cls, "%class"), 1)
        return_if(out, out.equal(out.load(cls, layout.TYPE_BASE, "fixed"), "%class"), 1)
        out.end(f"ret i64 {out.call(f'@{SUPPORT}aot_inherits', cls, '%class', attributes=_APART)}")

    with routines.define("aot_inherits", "%type", "%class") as out:
        order = out.load("%type", layout.TYPE_MRO, "")
        with counting(out, 0, out.size_of(order)) as at:
            base = out.load(order, out.op("add", out.op("shl", at, 3), _ITEMS), "")
            return_if(out, out.equal(base, "%class"), 1)
        out.end("ret i64 0")

    with routines.define("aot_truth", "%object") as out:
        for known in (None, False, True):
            return_if(out, out.equal("%object", out.keep(known)), int(bool(known)))
        found = out.c("PyObject_IsTrue", "%object", gives="i32")
        out.end(f"ret i64 {out.let(f'sext i32 {found} to i64')}")

    # The vectorcall of a class whose `__init__` is compiled. Python's own would make a dict first.
    with routines.define(CONSTRUCT, "%class", "%args", "%flags", "%names") as out:
        made = out.support("new", "%class")
        return_if(out, out.equal(made, 0), 0, likely=False)
        start = out.c("PyObject_GetAttr", made, constant(out, "__init__"))
        with out.when(out.compare("ne", start, 0), likely=True):
            result = out.c("PyObject_Vectorcall", start, "%args", "%flags", "%names")
            out.decref(start)
            with out.when(out.compare("ne", result, 0), likely=True):
                out.decref(result)
                out.end(f"ret i64 {made}")
        out.decref(made)
        out.end("ret i64 0")

    _write_numbers(routines)
    _write_references(routines)
    _write_sequences(routines)


def refuse(value: object) -> None:
    raise TypeError(f"compiled code met a value that it was not declared for: {type(value)}")


def _or_none(out: Heap, address: str) -> Word:
    return out.select(out.equal(address, 0), out.keep(None), address)


def _write_numbers(routines: Routines) -> None:
    with routines.define("aot_int", "%object", gives=PAIR) as out:
        other = out.label()
        out.require(out.compare("ne", "%object", 0), other)
        out.require(out.has_type("%object", int), other)
        header = out.load("%object", layout.INT_HEADER, "digit")
        digits = [
            lambda at=at: out.load_unsigned("%object", layout.INT_DIGITS + at, "digit", "i32")
            for at in (0, 4)
        ]
        with out.when(out.equal(header, layout.ONE_DIGIT_HEADER)):
            give_pair(out, digits[0]())
        with out.when(out.equal("%object", out.op("add", out.keep(layout.SMALL_INTS[0]), _ZERO))):
            give_pair(out, 0)
        with out.when(out.equal(header, 2 * layout.ONE_DIGIT_HEADER)):
            give_pair(out, out.op("or", digits[0](), out.op("shl", digits[1](), layout.DIGIT_BITS)))
        out.place(other)
        out.end(f"ret {PAIR} {out.support('aot_other_int', '%object', gives=PAIR, cold=True)}")

    with routines.define("aot_other_int", "%object", gives=PAIR) as out:
        _give_unless_raised(out, out.c("PyLong_AsLongLong", _or_none(out, "%object")))

    with routines.define("aot_float", "%object", gives=PAIR) as out:
        with (
            out.when(out.compare("ne", "%object", 0), likely=True),
            out.when(out.has_type("%object", float), likely=True),
        ):
            give_pair(out, out.load("%object", layout.FLOAT_VALUE, ""))
        found = out.c("PyFloat_AsDouble", _or_none(out, "%object"), gives="double")
        _give_unless_raised(out, out.let(f"bitcast double {found} to i64"))

    for name, tag in (("aot_set_int", INT_TAG), ("aot_set_float", FLOAT_TAG)):
        with routines.define(name, "%address", "%bits") as out:
            failed, number = out.label(), _number(out, tag)
            old = out.load("%address", 0, "reference")
            with out.when(out.compare("ne", old, 0), likely=True):
                if tag == INT_TAG:
                    _overwrite_two_digits(out, old)
                out.replace("%address", number, failed, lambda: None)
                out.end("ret i64 1")
            out.store(out.box(number, failed), "%address", 0, "reference")
            out.end("ret i64 1")
            out.place(failed)
            out.end("ret i64 0")


def _overwrite_two_digits(out: Heap, old: str) -> None:
    """Counts of steps and their limits are often that long."""
    high = out.op("lshr", "%bits", layout.DIGIT_BITS)
    long = out.compare("ult", out.op("sub", high, 1), _DIGIT_MASK)
    sole = out.equal(out.load(old, layout.REFCOUNT, "count"), 1)
    with (
        out.when(out.both(long, out.both(sole, out.has_type(old, int)))),
        out.when(out.equal(out.load(old, layout.INT_HEADER, "digit"), 2 * layout.ONE_DIGIT_HEADER)),
    ):
        for at, digit in ((0, out.op("and", "%bits", _DIGIT_MASK)), (4, high)):
            narrow = out.let(f"trunc i64 {digit} to i32")
            out.store(narrow, old, layout.INT_DIGITS + at, "digit", "i32")
        out.end("ret i64 1")


def _number(out: Heap, tag: int) -> Native:
    return integer("%bits") if tag == INT_TAG else real(out.let("bitcast i64 %bits to double"))


def _give_unless_raised(out: Heap, bits: str) -> None:
    with out.when(out.compare("ne", out.c("PyErr_Occurred"), 0), likely=False):
        fail_pair(out)
    give_pair(out, bits)


def _write_references(routines: Routines) -> None:
    # Store a new reference, or 0, and drop what was there.
    with routines.define("aot_put", "%address", "%object", gives="void") as out:
        old = out.load("%address", 0, "reference")
        out.store("%object", "%address", 0, "reference")
        out.support("aot_drop", old, gives="void")

    with (
        routines.define("aot_drop", "%object", gives="void") as out,
        out.when(out.compare("ne", "%object", 0)),
    ):
        count = out.load("%object", layout.REFCOUNT, "count")
        with out.when(out.equal(count, 1)):
            out.c("Py_DecRef", "%object", gives="void")
            out.end("ret void")
        out.decref("%object")

    with (
        routines.define("aot_clear", "%array", "%count", gives="void") as out,
        counting(out, 0, "%count") as at,
    ):
        out.support("aot_put", out.op("add", "%array", out.op("shl", at, 3)), 0, gives="void")

    # Take the exception that is being raised.
    with routines.define("aot_catch") as out:
        places = [out.local() for _ in range(3)]
        for step in ("PyErr_Fetch", "PyErr_NormalizeException"):
            out.c(step, *(f"ptr {place}" for place in places), gives="void")
        cls, error, traceback = map(out.get, places)
        with out.when(out.compare("ne", traceback, 0)):
            out.c("PyException_SetTraceback", error, traceback, gives="i32")
            out.decref(traceback)
        out.decref(cls)
        out.end(f"ret i64 {error}")

    with routines.define("aot_raise", "%error", gives="void") as out:
        is_class = out.has_type("%error", type)
        raised = out.select(is_class, "%error", out.type_of("%error"))
        out.c("PyErr_SetObject", raised, out.select(is_class, 0, "%error"), gives="void")


def _write_sequences(routines: Routines) -> None:
    # Make a tuple of the objects in an array, and then those of the list or tuple `%more`.
    with routines.define("aot_tuple", "%array", "%count", "%more") as out:
        is_list = out.has_type("%more", list)
        with out.when(out.negate(out.either(is_list, out.has_type("%more", tuple))), likely=False):
            out.end(f"ret i64 {out.support('aot_refuse', '%more')}")
        extra = out.size_of("%more")
        made = out.c("PyTuple_New", out.op("add", "%count", extra))
        return_if(out, out.equal(made, 0), 0, likely=False)
        # Allocating may have run a finalizer.
        with out.when(out.compare("ne", out.size_of("%more"), extra), likely=False):
            out.decref(made)
            out.end(f"ret i64 {out.support('aot_refuse', '%more')}")
        rest = out.local(first=0)
        out.set(rest, out.op("add", "%more", _ITEMS))
        with out.when(is_list):
            out.set(rest, out.element("%more", 0))
        for source, first, count in (("%array", 0, "%count"), (out.get(rest), "%count", extra)):
            with counting(out, 0, count) as at:
                item = out.load(source, out.op("shl", at, 3), "")
                out.incref(item)
                offset = out.op("shl", out.op("add", at, first), 3)
                out.store(item, made, out.op("add", offset, _ITEMS), "")
        out.end(f"ret i64 {made}")

    # Call with the objects in an array, which has room for more, and then those of `%more`.
    with routines.define("aot_call", "%function", "%array", "%count", "%more") as out:
        with out.when(out.has_type("%more", tuple)):
            extra = out.size_of("%more")
            with out.when(out.compare("sle", extra, MOST_SPREAD)):
                with counting(out, 0, extra) as at:
                    item = out.load("%more", out.op("add", out.op("shl", at, 3), _ITEMS), "")
                    out.store(item, "%array", out.op("shl", out.op("add", at, "%count"), 3), "")
                flags = out.op("or", out.op("add", "%count", extra), SPARE_WORD)
                out.end(f"ret i64 {out.c('PyObject_Vectorcall', '%function', '%array', flags, 0)}")
        given = out.support("aot_tuple", "%array", "%count", "%more")
        return_if(out, out.equal(given, 0), 0, likely=False)
        result = out.c("PyObject_Call", "%function", given, 0)
        out.decref(given)
        out.end(f"ret i64 {result}")

    # Give the address of an element of a list, whose index may count from the end.
    with routines.define("aot_element", "%list", "%index") as out:
        size = out.size_of("%list")
        at = out.op("add", "%index", out.select(out.compare("slt", "%index", 0), size, 0))
        return_if(out, out.compare("ult", at, size), out.element("%list", at), likely=True)
        out.c("PyList_GetItem", "%list", -1)  # It raises the `IndexError`.
        out.end("ret i64 0")

    # The list keeps its room, since these are queues and stacks that soon fill again.
    with routines.define("aot_pop", "%list", "%index") as out:
        place = out.support("aot_element", "%list", "%index")
        return_if(out, out.equal(place, 0), 0, likely=False)
        item, last = out.load(place, 0, "reference"), out.op("sub", out.size_of("%list"), 1)
        after = out.op("sub", out.element("%list", last), place)
        with out.when(out.compare("ne", after, 0)):
            out.c("memmove", place, out.op("add", place, layout.WORD), after)
        out.store(last, "%list", layout.SIZE, "size")
        out.end(f"ret i64 {item}")

    with routines.define("aot_length", "%object") as out:
        for sized in (list, tuple, str):
            with out.when(out.has_type("%object", sized)):
                out.end(f"ret i64 {out.size_of('%object')}")
        out.end(f"ret i64 {out.c('PyObject_Size', '%object')}")

    # Do as `PyDict_GetItemWithError` does, but mostly with no object made for the key.
    with routines.define("aot_get_by_int", "%dict", "%key") as out:
        place = out.support("entry", "%dict", INT_TAG, "%key")
        return_if(out, out.equal(place, dicts.ABSENT), 0)
        with out.when(out.compare("ne", place, dicts.CROWDED), likely=True):
            out.end(f"ret i64 {out.load(place, 0, 'reference')}")
        key = out.support("box", INT_TAG, "%key")
        return_if(out, out.equal(key, 0), 0)
        found = out.c("PyDict_GetItemWithError", "%dict", key)
        out.decref(key)
        out.end(f"ret i64 {found}")

    with routines.define("aot_set_item", "%owner", "%key", "%value") as out:
        with out.when(out.equal("%value", 0)):
            deleted = out.c("PyObject_DelItem", "%owner", "%key", gives="i32")
            out.end(f"ret i64 {succeeded(out, deleted)}")
        stored = out.c("PyObject_SetItem", "%owner", "%key", "%value", gives="i32")
        out.end(f"ret i64 {succeeded(out, stored)}")
