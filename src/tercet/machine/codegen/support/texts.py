"""Strings."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import OWNED, PAYLOAD, REFERENCE_TAG
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.linking import CHARACTERS
from tercet.machine.codegen.support.writer import Routines, return_if

_MAX_DIGITS = 20


def is_ascii(out: Heap, text: Word) -> str:
    state = out.load_unsigned(text, layout.STR_STATE, "", "i8")
    bits = layout.STR_COMPACT_ASCII_BITS
    return out.equal(out.op("and", state, bits), bits)


def _ascii_data(out: Heap, text: Word) -> str:
    return out.op("add", text, layout.STR_ASCII_DATA)


def write(routines: Routines) -> None:
    with routines.define("text_equal", "%left", "%right") as out:
        length = out.size_of("%left")
        return_if(out, out.compare("ne", length, out.size_of("%right")), 0)
        with out.when(out.both(is_ascii(out, "%left"), is_ascii(out, "%right")), likely=True):
            left, right = _ascii_data(out, "%left"), _ascii_data(out, "%right")
            firsts = (out.load_unsigned(data, 0, "", "i8") for data in (left, right))
            return_if(out, out.compare("ne", *firsts), 0)
            out.end(f"ret i64 {_is_zero(out, out.c('memcmp', left, right, length, gives='i32'))}")
        order = out.c("PyUnicode_Compare", "%left", "%right", gives="i32")
        out.end(f"ret i64 {_is_zero(out, order)}")

    with routines.define("character", "%code") as out:
        with out.when(out.compare("ult", "%code", len(CHARACTERS)), likely=True):
            table = out.op("add", out.keep(CHARACTERS), layout.TUPLE_ITEMS)
            text = out.load(table, out.op("shl", "%code", 3), "fixed")
            out.incref(text)
            out.end(f"ret i64 {text}")
        code = out.let("trunc i64 %code to i32")
        out.end(f"ret i64 {out.c('PyUnicode_FromOrdinal', f'i32 {code}')}")

    with routines.define("substring", "%text", "%start", "%end") as out:
        single = out.equal(out.op("sub", "%end", "%start"), 1)
        with out.when(out.both(single, is_ascii(out, "%text"))):
            code = out.load_unsigned(_ascii_data(out, "%text"), "%start", "", "i8")
            out.end(f"ret i64 {out.support('character', code)}")
        out.end(f"ret i64 {out.c('PyUnicode_Substring', '%text', '%start', '%end')}")

    with routines.define("concat", "%left", "%right") as out:
        lengths = [out.size_of("%left"), out.size_of("%right")]
        total = out.op("add", *lengths)
        ascii_only = out.both(is_ascii(out, "%left"), is_ascii(out, "%right"))
        with out.when(out.both(ascii_only, out.compare("sgt", total, 1)), likely=True):
            text = out.c("PyUnicode_New", total, "i32 127")
            return_if(out, out.equal(text, 0), 0, likely=False)
            data = _ascii_data(out, text)
            out.c("memcpy", data, _ascii_data(out, "%left"), lengths[0])
            out.c("memcpy", out.op("add", data, lengths[0]), _ascii_data(out, "%right"), lengths[1])
            out.end(f"ret i64 {text}")
        out.end(f"ret i64 {out.c('PyUnicode_Concat', '%left', '%right')}")

    _write_decimal(routines)

    # Grow the string in a slot, and give it. If that fails, give 0 and leave the slot empty.
    with routines.define("append_text", "%stack", "%slot", "%tail") as out:
        place = out.op("add", "%slot", PAYLOAD)
        text = out.load(place, 0, "")
        with out.when(out.negate(out.has_tag(out.load("%slot", 0, ""), OWNED))):
            out.incref(text)
        shared = out.compare("ne", out.load(text, layout.REFCOUNT, "count"), 1)
        length = out.op("add", out.size_of("%tail"), out.select(shared, out.size_of(text), 0))
        narrow = out.both(is_ascii(out, text), is_ascii(out, "%tail"))
        out.allocated(out.select(narrow, length, out.op("shl", length, 2)))
        out.c("PyUnicode_Append", place, "%tail", gives="void")
        grown = out.load(place, 0, "")
        out.store(out.select(out.equal(grown, 0), 0, REFERENCE_TAG | OWNED), "%slot", 0, "")
        out.end(f"ret i64 {grown}")


def _write_decimal(routines: Routines) -> None:
    with routines.define("decimal", "%number") as out:
        with out.when(out.compare("ult", "%number", 10)):
            out.end(f"ret i64 {out.support('character', out.op('add', '%number', ord('0')))}")
        buffer = out.let(f"ptrtoint ptr {out.local(f'[{_MAX_DIGITS} x i8]')} to i64")
        negative = out.compare("slt", "%number", 0)
        rest, start, again = out.local(), out.local(first=_MAX_DIGITS), out.label()

        def prepend(code: Word) -> None:
            out.set(start, out.op("sub", out.get(start), 1))
            out.store(out.let(f"trunc i64 {code} to i8"), buffer, out.get(start), "", "i8")

        out.set(rest, out.select(negative, out.op("sub", 0, "%number"), "%number"))
        out.place(again)
        prepend(out.op("add", out.op("urem", out.get(rest), 10), ord("0")))
        out.set(rest, out.op("udiv", out.get(rest), 10))
        out.require(out.equal(out.get(rest), 0), again, None)
        with out.when(negative):
            prepend(ord("-"))
        length = out.op("sub", _MAX_DIGITS, out.get(start))
        text = out.c("PyUnicode_New", length, "i32 127")
        return_if(out, out.equal(text, 0), 0, likely=False)
        out.c("memcpy", _ascii_data(out, text), out.op("add", buffer, out.get(start)), length)
        out.end(f"ret i64 {text}")


def _is_zero(out: Heap, status: str) -> str:
    zero = out.let(f"icmp eq i32 {status}, 0")
    return out.let(f"zext i1 {zero} to i64")
