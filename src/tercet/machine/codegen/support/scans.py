"""The searches of `runtime.scans`, whose docstrings say what each gives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tercet.machine.codegen import layout
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.support import dicts
from tercet.machine.codegen.support.writer import Routines, counting, return_if
from tercet.runtime.scans import SMALL, UNKNOWN
from tercet.runtime.values import Record


def write(routines: Routines) -> None:
    _write_finding(routines)
    _write_skipping(routines)
    _write_fields(routines)
    _write_lists(routines)
    _write_bisecting(routines)
    _write_dicts(routines)


def _code(out: Heap, text: Word, position: Word) -> str:
    return out.load_unsigned(text, out.op("add", position, layout.STR_ASCII_DATA), "", "i8")


def _small_letter(out: Heap, text: Word, position: Word) -> Word:
    code = _code(out, text, position)
    capital = out.compare("ult", out.op("sub", code, ord("A")), 26)
    return out.select(capital, out.op("or", code, 0x20), code)


def _member_test(out: Heap) -> Callable[[Word], str]:
    """Gather `%characters` as 128 bits, and return the test for a position of `%text`."""
    low, high = out.local(first=0), out.local(first=0)

    def split(code: str) -> tuple[str, str]:
        return out.compare("ult", code, 64), out.op("shl", 1, out.op("and", code, 63))

    with counting(out, 0, out.size_of("%characters")) as position:
        is_low, bit = split(_code(out, "%characters", position))
        out.set(low, out.op("or", out.get(low), out.select(is_low, bit, 0)))
        out.set(high, out.op("or", out.get(high), out.select(is_low, 0, bit)))

    def test(position: Word) -> str:
        is_low, bit = split(_code(out, "%text", position))
        half = out.select(is_low, out.get(low), out.get(high))
        return out.compare("ne", out.op("and", half, bit), 0)

    return test


def _write_finding(routines: Routines) -> None:
    with routines.define("find", "%text", "%part", "%start") as out:
        end = out.op("add", out.op("add", "%start", SMALL), out.size_of("%part"))
        found = out.c("PyUnicode_Find", "%text", "%part", "%start", end, "i32 1")
        with out.when(out.equal(found, UNKNOWN), likely=False):
            out.c("PyErr_Clear", gives="void")
        out.end(f"ret i64 {found}")

    with routines.define("find_any_case", "%text", "%part", "%start") as out:
        length = out.size_of("%part")
        stop = out.op("add", out.op("sub", out.size_of("%text"), length), 1)
        with counting(out, "%start", stop) as start:
            differs = out.label()
            with counting(out, 0, length) as offset:
                here = _small_letter(out, "%text", out.op("add", start, offset))
                out.require(out.equal(here, _small_letter(out, "%part", offset)), differs, None)
            out.end(f"ret i64 {start}")
            out.place(differs)
        out.end("ret i64 -1")

    with routines.define("digits", "%text", "%start") as out:
        length, number = out.size_of("%text"), out.local(first=0)
        count = out.op("sub", length, "%start")
        return_if(out, out.compare("uge", out.op("sub", count, 1), 9), UNKNOWN)
        with counting(out, "%start", length) as position:
            digit = out.op("sub", _code(out, "%text", position), ord("0"))
            return_if(out, out.compare("ugt", digit, 9), UNKNOWN)
            out.set(number, out.op("add", out.op("mul", out.get(number), 10), digit))
        out.end(f"ret i64 {out.get(number)}")


def _write_skipping(routines: Routines) -> None:
    with routines.define("skip", "%text", "%characters", "%start") as out:
        member, length = _member_test(out), out.size_of("%text")
        with counting(out, "%start", length) as position:
            return_if(out, out.negate(member(position)), position)
        out.end(f"ret i64 {length}")

    with routines.define("skip_back", "%text", "%characters") as out:
        member, length = _member_test(out), out.size_of("%text")
        with counting(out, 0, length) as skipped:
            end = out.op("sub", length, skipped)
            return_if(out, out.negate(member(out.op("sub", end, 1))), end)
        out.end("ret i64 0")


@contextmanager
def _each_field(out: Heap) -> Iterator[tuple[str, str]]:
    """Write a loop over the fields that are at least `%least` long, and give their two ends."""
    member, length, first = _member_test(out), out.size_of("%text"), out.local(first=0)
    # The NUL that follows a string's last character may be read.
    with (
        counting(out, 0, out.op("add", length, 1)) as end,
        out.when(out.either(member(end), out.equal(end, length))),
    ):
        start = out.get(first)
        out.set(first, out.op("add", end, 1))
        with out.when(out.compare("sge", out.op("sub", end, start), "%least")):
            yield start, end


def _write_fields(routines: Routines) -> None:
    with routines.define("count_fields", "%text", "%characters", "%least") as out:
        count = out.local(first=0)
        with _each_field(out):
            out.set(count, out.op("add", out.get(count), 1))
        out.end(f"ret i64 {out.get(count)}")

    with routines.define("field_span", "%text", "%characters", "%least", "%number") as out:
        count = out.local(first=0)
        with _each_field(out) as (start, end):
            span = out.op("or", out.op("shl", start, 16), end)
            return_if(out, out.equal(out.get(count), "%number"), span)
            out.set(count, out.op("add", out.get(count), 1))
        out.end("ret i64 0")


def _item(out: Heap, position: Word, keyed: Word) -> str:
    """Give an element of `%items`, or if `keyed` what `key_of` does."""
    item = out.load(out.element("%items", position), 0, "reference")
    key, done, cls = out.local(), out.label(), out.type_of(item)
    out.set(key, item)
    out.require(out.compare("ne", keyed, 0), done, None)
    base = out.load(cls, layout.TYPE_BASE, "fixed")
    out.require(out.compare("ne", base, 0), done)
    out.require(out.equal(out.load(base, layout.TYPE_BASE, "fixed"), out.keep(Record)), done, None)
    size = out.load(cls, layout.TYPE_BASIC_SIZE, "fixed")
    out.require(out.compare("sgt", size, object.__basicsize__), done)
    out.set(key, out.load(item, object.__basicsize__, "reference"))
    out.place(done)
    return out.get(key)


@contextmanager
def _each_item(out: Heap, cls: type | None = None, keyed: Word = 0) -> Iterator[tuple[str, str]]:
    """Write a loop over `%items`, which gives up at one that is no `cls`."""
    with counting(out, 0, out.size_of("%items")) as position:
        item = _item(out, position, keyed)
        if cls is not None:
            return_if(out, out.negate(out.has_type(item, cls)), UNKNOWN, likely=False)
        yield position, item


def _write_lists(routines: Routines) -> None:
    def same_float(out: Heap, item: str) -> str:
        wanted = out.let("bitcast i64 %wanted to double")
        return out.let(f"fcmp oeq double {out.float_value(item)}, {wanted}")

    tests: dict[str, tuple[type, Callable[[Heap, str], str]]] = {
        "int": (int, lambda out, item: out.equal(out.int_value(item), "%wanted")),
        "float": (float, same_float),
        "text": (str, lambda out, item: out.equal(out.support("text_equal", item, "%wanted"), 1)),
    }
    for name, (cls, same) in tests.items():
        with routines.define(f"index_of_{name}", "%items", "%wanted", "%keyed") as out:
            with _each_item(out, cls, "%keyed") as (position, item):
                return_if(out, same(out, item), position)
            out.end("ret i64 -1")

    with routines.define("text_length", "%items") as out:
        total = out.local(first=0)
        with _each_item(out, str) as (_, item):
            out.set(total, out.op("add", out.get(total), out.size_of(item)))
        out.end(f"ret i64 {out.get(total)}")

    with routines.define("scalar_length", "%items") as out:
        total = out.local(first=0)
        with _each_item(out) as (_, item):
            number = out.either(out.has_type(item, int), out.has_type(item, float))
            with out.when(out.negate(number)):
                return_if(out, out.negate(out.has_type(item, str)), UNKNOWN)
                out.set(total, out.op("add", out.get(total), out.size_of(item)))
        out.end(f"ret i64 {out.get(total)}")

    with routines.define("follow", "%links", "%slot", "%count") as out:
        slot = out.local(first="%slot")
        with counting(out, 0, "%count"):
            link = out.load(out.element("%links", out.get(slot)), 0, "reference")
            out.set(slot, out.int_value(link))
        out.end(f"ret i64 {out.get(slot)}")

    with routines.define("is_sortable", "%items", "%keyed") as out:
        with _each_item(out, keyed="%keyed") as (_, item):
            first = _item(out, 0, "%keyed")
            return_if(out, out.compare("ne", out.type_of(item), out.type_of(first)), 0)
            onward = out.label()
            with out.when(out.has_type(item, float)):
                number = out.float_value(item)
                out.require(out.let(f"fcmp uno double {number}, {number}"), onward, None)
            with out.when(out.has_type(item, str)):
                out.require(out.compare("sgt", out.size_of(item), SMALL), onward, None)
            return_if(out, out.negate(out.has_type(item, int)), 0)
            out.place(onward)
        out.end("ret i64 1")

    with routines.define("are_alike", "%items") as out:
        with _each_item(out) as (_, item):
            return_if(out, out.compare("ne", out.type_of(item), out.type_of(_item(out, 0, 0))), 0)
        out.end("ret i64 1")

    with routines.define("list_holds", "%items", "%class") as out:
        with _each_item(out) as (_, item):
            return_if(out, out.equal(out.type_of(item), "%class"), 1)
        out.end("ret i64 0")


def _write_bisecting(routines: Routines) -> None:
    def float_before(out: Heap, key: str) -> str:
        wanted = out.let("bitcast i64 %wanted to double")
        return out.let(f"fcmp olt double {wanted}, {out.float_value(key)}")

    def text_before(out: Heap, key: str) -> str:
        order = out.c("PyUnicode_Compare", "%wanted", key, gives="i32")
        return out.let(f"icmp slt i32 {order}, 0")

    for name, cls, before in (("float", float, float_before), ("text", str, text_before)):
        with routines.define(f"sorted_place_{name}", "%items", "%wanted") as out:
            low, high = out.local(first=0), out.local()
            out.set(high, out.size_of("%items"))
            out.place(again := out.label())
            return_if(out, out.equal(out.get(low), out.get(high)), out.get(low))
            middle = out.op("lshr", out.op("add", out.get(low), out.get(high)), 1)
            key = _item(out, middle, 1)
            return_if(out, out.negate(out.has_type(key, cls)), UNKNOWN, likely=False)
            earlier = before(out, key)
            out.set(high, out.select(earlier, middle, out.get(high)))
            out.set(low, out.select(earlier, out.get(low), out.op("add", middle, 1)))
            out.jump(again)


def _write_dicts(routines: Routines) -> None:
    with routines.define("dict_extent", "%table") as out:
        keys = dicts.keys_of(out, "%table")
        out.end(f"ret i64 {out.load(keys, layout.KEYS_ENTRY_COUNT, 'table')}")

    with routines.define("dict_holds", "%table", "%class") as out:
        position, value, again = out.local(first=0), out.local(), out.label()
        out.place(again)
        more = out.c("PyDict_Next", "%table", f"ptr {position}", 0, f"ptr {value}", gives="i32")
        return_if(out, out.let(f"icmp eq i32 {more}, 0"), 0)
        out.require(out.equal(out.type_of(out.get(value)), "%class"), again, None)
        out.end("ret i64 1")
