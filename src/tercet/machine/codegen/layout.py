"""All that machine code assumes of CPython's objects. Offsets are in bytes."""

import ctypes
import os
import sys
from functools import cache
from types import MemberDescriptorType

TESTED_VERSIONS = ((3, 11), (3, 12), (3, 13), (3, 14))

WORD = 8
REFCOUNT = 0
TYPE = 8
SIZE = 16
"""The length of a list, a tuple or a string, and the number of entries in a dict."""
TYPE_BASIC_SIZE = 32
TYPE_VECTORCALL_OFFSET = 56
TYPE_BASE = 256
TYPE_DESCRIPTOR_GET = 272
TYPE_MRO = 344
TYPE_VECTORCALL = 400
FLOAT_VALUE = 16
LIST_ITEMS = 24
LIST_CAPACITY = 32
TUPLE_ITEMS = tuple.__basicsize__
BYTEARRAY_START = 32

# From 3.12 an int's sign and length share a word, and some objects are immortal: the low half of
# their count is negative, and must be left alone.
TAGGED_INTS = IMMORTALS = sys.version_info >= (3, 12)
INT_HEADER = 16
INT_DIGITS = 24
DIGIT_BITS = 30
ONE_DIGIT_HEADER = 8 if TAGGED_INTS else 1
SMALL_INTS = range(-5, 257)
SMALL_INT_SIZE = 32

STR_HASH = 24
STR_STATE = 32
STR_COMPACT_ASCII_BITS = 0b1100000
STR_ASCII_DATA = 40 if sys.version_info >= (3, 12) else 48

DICT_KEYS = 32
KEYS_LOG2_SIZE = 8
KEYS_LOG2_INDEX_BYTES = 9
KEYS_KIND = 10
KEYS_ENTRY_COUNT = 24
KEYS_INDEXES = 32
GENERAL_KEYS = 0
"""Entries are a hash, a key and a value."""
STR_KEYS = 1
"""Entries are a key and a value."""
PERTURB_SHIFT = 5


class MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class MemberDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int),
        ("offset", ctypes.c_ssize_t),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_DESCRIPTOR_MEMBER = 40


def word_at(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def address_of(buffer: bytearray) -> int:
    return word_at(id(buffer) + BYTEARRAY_START)


def slot_offset(cls: type, slot: str) -> int:
    descriptor = getattr(cls, slot)
    if not isinstance(descriptor, MemberDescriptorType):
        raise TypeError(f"`{slot}` is no slot of {cls.__name__}")
    offset: int = MemberDef.from_address(word_at(id(descriptor) + _DESCRIPTOR_MEMBER)).offset
    return offset


@cache
def c_function(name: str) -> int:
    """Return the address of a function of Python's C API or of the C library."""
    if "Py" in name:
        library: ctypes.CDLL = ctypes.pythonapi
    else:
        library = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    return ctypes.cast(library[name], ctypes.c_void_p).value or 0


@cache
def obstacle() -> str | None:
    """Return why machine code cannot run in this Python, if it cannot."""
    if sys.implementation.name != "cpython" or sys.version_info[:2] not in TESTED_VERSIONS:
        first, last = (".".join(map(str, TESTED_VERSIONS[end])) for end in (0, -1))
        return f"machine code needs CPython {first} to {last}"
    if object.__basicsize__ != 2 * WORD or sys.byteorder != "little":
        return "machine code needs a 64-bit little-endian Python with the GIL"
    if hasattr(sys, "gettotalrefcount") or not _objects_are_as_expected():
        return "machine code needs a release build of CPython with the usual object layout"
    return None


def _objects_are_as_expected() -> bool:
    number, real, text, items, table = 70_000, 2.5, "probe", [None], {"probe": None}
    pair, buffer = (real, text), bytearray(b"probe")
    keys = word_at(id(table) + DICT_KEYS)
    entries = keys + KEYS_INDEXES + (1 << ctypes.string_at(keys + KEYS_LOG2_INDEX_BYTES, 1)[0])
    return (
        sys.int_info.bits_per_digit == DIGIT_BITS
        and word_at(id(number) + INT_HEADER) == ONE_DIGIT_HEADER
        and ctypes.c_uint32.from_address(id(number) + INT_DIGITS).value == number
        and id(SMALL_INTS[-1]) - id(SMALL_INTS[0]) == (len(SMALL_INTS) - 1) * SMALL_INT_SIZE
        and ctypes.c_double.from_address(id(real) + FLOAT_VALUE).value == real
        and word_at(id(float) + TYPE_BASIC_SIZE) == float.__basicsize__
        and word_at(id(bool) + TYPE_BASE) == id(int)
        and word_at(id(property) + TYPE_DESCRIPTOR_GET)
        != 0
        == word_at(id(int) + TYPE_DESCRIPTOR_GET)
        and word_at(id(Exception) + TYPE_MRO) == id(Exception.__mro__)
        and word_at(id(list) + TYPE_VECTORCALL) != 0 == word_at(id(object) + TYPE_VECTORCALL)
        and word_at(word_at(id(items) + LIST_ITEMS)) == id(None)
        and word_at(id(items) + LIST_CAPACITY) == 1
        and word_at(id(pair) + TUPLE_ITEMS) == id(real)
        and ctypes.string_at(word_at(id(buffer) + BYTEARRAY_START)) == buffer
        and word_at(id(text) + STR_HASH) == hash(text)
        and word_at(id(text) + STR_STATE) & STR_COMPACT_ASCII_BITS == STR_COMPACT_ASCII_BITS
        and ctypes.string_at(id(text) + STR_ASCII_DATA) == b"probe"
        and ctypes.string_at(keys + KEYS_KIND, 1)[0] == STR_KEYS
        and word_at(entries) == id(text)
    )
