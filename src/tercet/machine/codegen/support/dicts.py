"""Dicts. Finding an entry follows CPython's own probing, so that no key has to be boxed."""

from collections.abc import Iterator
from contextlib import contextmanager

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import INT_TAG, REFERENCE_TAG
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.support.writer import Routines, return_if, succeeded
from tercet.runtime.task import ENTRY_BYTES

ABSENT = 0
CROWDED = 1
"""What `entry` gives when it has probed too long, as for keys that were chosen to collide."""
STR_ENTRY_BYTES = 16
GENERAL_ENTRY_BYTES = 24

_EMPTY_INDEX = -1
_PY_EQ = 2
# A table is at most 2/3 full, so by chance one search in 10**8 takes more.
_MAX_PROBES = 48
# Below this an int is its own hash.
_HASH_MODULUS = (1 << 61) - 1


def keys_of(out: Heap, table: Word) -> str:
    return out.load(table, layout.DICT_KEYS, "table")


def keys_kind(out: Heap, keys: Word) -> str:
    return out.load_unsigned(keys, layout.KEYS_KIND, "table", "i8")


def entries_of(out: Heap, keys: Word) -> str:
    log2_bytes = out.load_unsigned(keys, layout.KEYS_LOG2_INDEX_BYTES, "table", "i8")
    return out.op("add", out.op("add", keys, layout.KEYS_INDEXES), out.op("shl", 1, log2_bytes))


def write(routines: Routines) -> None:
    # Give the address of the value of a key, `ABSENT` or `CROWDED`.
    with routines.define("entry", "%dict", "%tag", "%key") as out:
        keys = keys_of(out, "%dict")
        kind = keys_kind(out, keys)
        with out.when(out.equal(kind, layout.STR_KEYS)):
            return_if(out, out.negate(out.has_tag("%tag", REFERENCE_TAG)), ABSENT)
            _find_text(out, keys)
        return_if(out, out.compare("ne", kind, layout.GENERAL_KEYS), CROWDED, likely=False)
        own_hash = out.compare("ult", "%key", _HASH_MODULUS)
        with out.when(out.both(out.has_tag("%tag", INT_TAG), own_hash)):
            _find_int(out, keys)
        key = out.support("box", "%tag", "%key")
        with out.when(out.equal(key, 0), likely=False):
            out.c("PyErr_Clear", gives="void")
            out.end(f"ret i64 {CROWDED}")
        place = out.support("general_entry", keys, key)
        out.decref(key)
        out.end(f"ret i64 {place}")

    with routines.define("general_entry", "%keys", "%key") as out:
        hash_ = out.c("PyObject_Hash", "%key")
        with (
            _probing(out, "%keys", hash_, GENERAL_ENTRY_BYTES) as entry,
            out.when(out.equal(out.load(entry, 0, "table"), hash_)),
        ):
            key = out.load(entry, layout.WORD, "reference")
            same = out.c("PyObject_RichCompareBool", key, "%key", f"i32 {_PY_EQ}", gives="i32")
            return_if(out, out.let(f"icmp eq i32 {same}, 1"), out.op("add", entry, 2 * layout.WORD))

    # As `entry`, for a string. Note in `hint` the index at which to look first next time.
    with routines.define("entry_with_hint", "%dict", "%key", "%hint", "%constant") as out:
        place = out.support("entry", "%dict", REFERENCE_TAG, "%key")
        return_if(out, out.compare("ule", place, CROWDED), place)
        kind = keys_kind(out, keys_of(out, "%dict"))
        return_if(out, out.compare("ne", kind, layout.STR_KEYS), place)
        offset = out.op("sub", place, entries_of(out, keys_of(out, "%dict")))
        out.store(out.op("udiv", offset, STR_ENTRY_BYTES), "%hint", 0, "table")
        # The hint is checked by identity, so an equal string gives way to a constant.
        old = out.load(place, -layout.WORD, "reference")
        with out.when(out.both(out.has_tag("%constant", 1), out.compare("ne", old, "%key"))):
            out.incref("%key")
            out.store("%key", place, -layout.WORD, "reference")
            out.decref(old)
        out.end(f"ret i64 {place}")

    with routines.define("delete_key", "%dict", "%tag", "%key") as out:
        key = out.support("box", "%tag", "%key")
        return_if(out, out.equal(key, 0), 0, likely=False)
        status = out.c("PyDict_DelItem", "%dict", key, gives="i32")
        out.decref(key)
        out.end(f"ret i64 {succeeded(out, status)}")

    with routines.define("set_key", "%stack", "%dict", "%tag", "%key", "%value") as out:
        key = out.support("box", "%tag", "%key")
        with out.when(out.equal(key, 0), likely=False):
            out.decref("%value")
            out.end("ret i64 0")
        before = out.size_of("%dict")
        status = out.c("PyDict_SetItem", "%dict", key, "%value", gives="i32")
        out.decref(key)
        out.decref("%value")
        out.allocated(out.op("mul", out.op("sub", out.size_of("%dict"), before), ENTRY_BYTES))
        out.end(f"ret i64 {succeeded(out, status)}")


def _find_text(out: Heap, keys: str) -> None:
    hashed = out.local()
    out.set(hashed, out.load("%key", layout.STR_HASH, ""))
    with out.when(out.equal(out.get(hashed), -1)):
        out.set(hashed, out.c("PyObject_Hash", "%key"))
    hash_ = out.get(hashed)
    with _probing(out, keys, hash_, STR_ENTRY_BYTES) as entry:
        value = out.op("add", entry, layout.WORD)
        key = out.load(entry, 0, "reference")
        return_if(out, out.equal(key, "%key"), value)
        with out.when(out.equal(out.load(key, layout.STR_HASH, ""), hash_)):
            return_if(out, out.compare("ne", out.support("text_equal", key, "%key"), 0), value)


def _find_int(out: Heap, keys: str) -> None:
    """Go on only if another kind of key has the same hash."""
    unsure = out.label()
    with (
        _probing(out, keys, "%key", GENERAL_ENTRY_BYTES) as entry,
        out.when(out.equal(out.load(entry, 0, "table"), "%key")),
    ):
        key = out.load(entry, layout.WORD, "reference")
        with out.when(out.has_type(key, int), likely=True):
            value = out.op("add", entry, 2 * layout.WORD)
            return_if(out, out.equal(out.int_value(key), "%key"), value, likely=True)
        out.jump(unsure)
    out.place(unsure)


@contextmanager
def _probing(out: Heap, keys: str, hash_: str, entry_bytes: int) -> Iterator[str]:
    """Visit each entry that a key of this hash could be in. Past the last, give `ABSENT`."""
    log2_size = out.load_unsigned(keys, layout.KEYS_LOG2_SIZE, "table", "i8")
    log2_bytes = out.load_unsigned(keys, layout.KEYS_LOG2_INDEX_BYTES, "table", "i8")
    log2_width = out.op("sub", log2_bytes, log2_size)
    unused_bits = out.op("sub", 64, out.op("shl", 8, log2_width))
    mask = out.op("sub", out.op("shl", 1, log2_size), 1)
    entries = entries_of(out, keys)
    position, perturb, again = out.local(), out.local(), out.label()
    out.set(position, out.op("and", hash_, mask))
    out.set(perturb, hash_)
    probes = out.local()
    out.set(probes, 0)
    out.place(again)
    # An index has one to eight bytes. Entries follow the last, so reading eight is always safe.
    offset = out.op("add", out.op("shl", out.get(position), log2_width), layout.KEYS_INDEXES)
    wide = out.let(f"load i64, ptr {out.pointer(keys, offset)}, align 1")
    index = out.op("ashr", out.op("shl", wide, unused_bits), unused_bits)
    return_if(out, out.equal(index, _EMPTY_INDEX), ABSENT)
    with out.when(out.compare("sge", index, 0), likely=True):
        yield out.op("add", entries, out.op("mul", index, entry_bytes))
    out.set(probes, out.op("add", out.get(probes), 1))
    return_if(out, out.equal(out.get(probes), _MAX_PROBES), CROWDED, likely=False)
    out.set(perturb, out.op("lshr", out.get(perturb), layout.PERTURB_SHIFT))
    step = out.op("add", out.op("mul", out.get(position), 5), out.op("add", out.get(perturb), 1))
    out.set(position, out.op("and", step, mask))
    out.jump(again)
