"""Native values, and the ways between them and Python's objects."""

from collections.abc import Callable
from typing import NamedTuple

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import (
    FLOAT_TAG,
    INT_TAG,
    OWNED,
    PAYLOAD,
    REFERENCE_TAG,
    RESULT,
    StackField,
)
from tercet.machine.codegen.emitter import ALIASING, FALSE, TRUE, Emitter, Word, real_constant
from tercet.machine.codegen.linking import Linker
from tercet.runtime import kinds
from tercet.runtime.fast import Pattern, pattern_kind
from tercet.runtime.kinds import ANY, FLOAT, INT, NUMBER, OBJECT, STR, Kind, kind_of, within
from tercet.runtime.values import MISSING

UNDEFINED = "undef"
REFERENCE: Kind = ANY & ~NUMBER
COUNTED: Kind = STR | OBJECT
"""The references that can die. The singletons never do, so nothing needs to own them."""

_TYPES = {INT: int, FLOAT: float, STR: str}
_SINGLETONS = {kinds.NONE: None, kinds.UNSET: MISSING, kinds.TRUE: True, kinds.FALSE: False}


class Native(NamedTuple):
    """A value in registers: an int or a reference in `word`, or a float in `real`."""

    kind: Kind
    tag: Word
    word: Word = UNDEFINED
    real: str = UNDEFINED
    boxed: bool = False
    """Whether it is just as the heap had it: a reference, even if to a number."""
    fresh: bool = False
    """Whether a reference in it is a new one, which somebody must take over."""


def integer(word: Word) -> Native:
    return Native(INT, INT_TAG, word)


def real(value: str) -> Native:
    return Native(FLOAT, FLOAT_TAG, real=value)


def reference(word: Word, kind: Kind, *, fresh: bool = False) -> Native:
    return Native(kind, REFERENCE_TAG, word, boxed=bool(kind & NUMBER), fresh=fresh)


def known_tag(kind: Kind) -> int | None:
    if not kind & NUMBER:
        return REFERENCE_TAG
    return {INT: INT_TAG, FLOAT: FLOAT_TAG}.get(kind)


def narrowed(value: Native, kind: Kind) -> Native:
    kind &= value.kind
    if value.boxed:
        return value._replace(kind=kind, boxed=bool(kind & NUMBER))
    tag = known_tag(kind)
    return value._replace(kind=kind, tag=value.tag if tag is None else tag)


class Cells:
    """Allocas that carry one native value across branches."""

    def __init__(self, out: "Heap") -> None:
        self._out = out
        self._tag = out.local()
        self._word = out.local()
        self._real = out.local("double")

    def set(self, value: Native) -> None:
        self._out.set(self._tag, value.tag)
        self._out.set(self._word, value.word)
        self._out.set(self._real, value.real, "double")

    def get(self, kind: Kind, *, boxed: bool = False) -> Native:
        out = self._out
        if boxed:
            return reference(out.get(self._word), kind)
        tag = known_tag(kind)
        return Native(
            kind,
            out.get(self._tag) if tag is None else tag,
            out.get(self._word) if kind & ~FLOAT else UNDEFINED,
            out.get(self._real, "double") if kind & FLOAT else UNDEFINED,
        )


class Heap(Emitter):
    def __init__(self, linker: Linker) -> None:
        super().__init__()
        self._linker = linker
        self.keep: Callable[[object], Word] = linker.keep

    def support(
        self, name: str, *args: Word, gives: str = "i64", cold: bool = False, reads: str = ""
    ) -> str:
        """Call a shared routine. One that only `reads` a sort of memory need not be repeated."""
        attributes = "cold nounwind" if cold else "nounwind"
        if reads:
            attributes += f" willreturn memory(read){ALIASING[reads]}"
        return self.call(self._linker.support(name), *args, gives=gives, attributes=attributes)

    def c(self, name: str, *args: Word, gives: str = "i64", attributes: str = "nounwind") -> str:
        return self.call(self._linker.c(name), *args, gives=gives, attributes=attributes)

    def constant(self, value: object) -> Native:
        if type(value) is int:
            return integer(value)
        if type(value) is float:
            return real(real_constant(value))
        return reference(self.keep(value), kind_of(value))

    def boolean(self, condition: str) -> Native:
        return reference(self.select(condition, self.keep(True), self.keep(False)), kinds.BOOL)

    def allocated(self, size: Word) -> None:
        self.increase(size, "%stack", StackField.ALLOCATED, "stack")

    # Objects

    def type_of(self, address: Word) -> str:
        return self.load(address, layout.TYPE, "fixed")

    def has_type(self, address: Word, cls: type) -> str:
        return self.equal(self.type_of(address), self.keep(cls))

    def size_of(self, address: Word) -> str:
        return self.load(address, layout.SIZE, "size")

    def slot(self, address: Word, cls: type, name: str, sort: str = "reference") -> str:
        return self.load(address, layout.slot_offset(cls, name), sort)

    def element(self, items: Word, index: Word) -> str:
        """Give the address of a list's element."""
        buffer = self.load(items, layout.LIST_ITEMS, "buffer")
        return self.op("add", buffer, self.op("shl", index, 3))

    def incref(self, address: Word) -> None:
        count = self.load(address, layout.REFCOUNT, "count")
        with self.when(self._mortal(count)):
            self.store(self.op("add", count, 1), address, layout.REFCOUNT, "count")

    def decref(self, address: Word, before_freeing: Callable[[], None] = lambda: None) -> None:
        """Drop a reference. If it is the last, emit `before_freeing` first, which may take more."""
        after, last = self.label(), self.label()
        count = self.load(address, layout.REFCOUNT, "count")
        self.require(self.compare("ne", count, 1), last, None)
        with self.when(self._mortal(count)):
            self.store(self.op("sub", count, 1), address, layout.REFCOUNT, "count")
        self.jump(after)
        self.place(last)
        before_freeing()
        self.support("drop", address, gives="void")
        self.place(after)

    def _mortal(self, count: str) -> str:
        return self.equal(self.op("and", count, 1 << 31), 0) if layout.IMMORTALS else TRUE

    # Slots

    def fill(self, frame: Word, offset: Word, tag: Word, payload: Word) -> None:
        slot = self.op("add", frame, offset) if offset else frame
        self.store(tag, slot, 0, "slot")
        self.store(payload, slot, PAYLOAD, "slot")

    def release(self, frame: Word, offset: Word) -> None:
        """Empty a slot, if it owns a reference."""
        slot = self.op("add", frame, offset) if offset else frame
        with self.when(self.has_tag(self.load(slot, 0, "slot"), OWNED)):
            self.store(0, slot, 0, "slot")
            self.decref(self.load(slot, PAYLOAD, "slot"))

    # Tests

    def kind_of(self, value: Native) -> Word:
        found: Word = OBJECT
        for kind in (*_TYPES, *_SINGLETONS):
            found = self.select(self.matches(value, kind), kind, found)
        return found

    def is_reference(self, value: Native) -> str:
        return self.has_tag(value.tag, REFERENCE_TAG) if value.kind & REFERENCE else FALSE

    def matches(self, value: Native, pattern: Pattern) -> str:
        known = value.kind
        wanted = known & pattern_kind(pattern)
        if not wanted:
            return FALSE
        if not isinstance(pattern, int):
            return self._is_instance(value, pattern)
        if wanted == known:
            return TRUE
        if not value.boxed and wanted == known & REFERENCE:
            return self.is_reference(value)
        if not value.boxed and wanted == known & NUMBER:
            return self.negate(self.is_reference(value))
        if wanted & OBJECT:
            return self.negate(self.matches(value, known & ~wanted))
        found = FALSE
        for kind, cls in _TYPES.items():
            if wanted & kind and (value.boxed or kind == STR):
                found = self.either(found, self._is_instance(value, cls))
            elif wanted & kind:
                found = self.either(found, self.has_tag(value.tag, known_tag(kind) or 0))
        for kind, singleton in _SINGLETONS.items():
            if wanted & kind:
                found = self.either(found, self.same(value, self.constant(singleton)))
        return found

    def same(self, left: Native, right: Native) -> str:
        references = self.both(self.is_reference(left), self.is_reference(right))
        return self.both(references, self.equal(left.word, right.word))

    def _is_instance(self, value: Native, cls: type) -> str:
        address = self.select(self.has_tag(value.tag, REFERENCE_TAG), value.word, self.keep(None))
        return self.has_type(address, cls)

    def expect(
        self, value: Native, pattern: Pattern, otherwise: str, likely: bool | None = True
    ) -> Native:
        """Go on with `value` narrowed if it matches `pattern`, and else jump."""
        wanted = pattern_kind(pattern)
        if not wanted & NUMBER and not value.boxed:
            self.require(self.is_reference(value), otherwise, likely)
            value = narrowed(value, REFERENCE)
        self.require(self.matches(value, pattern), otherwise, likely)
        return narrowed(value, wanted)

    # From the heap

    def int_value(self, address: Word) -> str:
        result = self.local()
        header = self.load(address, layout.INT_HEADER, "digit")
        digit = self.load_unsigned(address, layout.INT_DIGITS, "digit", "i32")
        if layout.TAGGED_INTS:
            short = self.compare("ult", header, 16)
            sign = self.op("sub", 1, self.op("and", header, 3))
        else:
            short, sign = self.compare("ult", self.op("add", header, 1), 3), header
        self.set(result, self.op("mul", sign, digit))
        with self.when(self.negate(short), likely=False):
            self.set(result, self.support("long_value", address))
        return self.get(result)

    def float_value(self, address: Word) -> str:
        return self.load(address, layout.FLOAT_VALUE, "real", "double")

    def unboxed(self, value: Native) -> Native:
        """Take a number out of its object, if `value` is a reference to one."""
        if not value.boxed:
            return value
        kind, address = value.kind, value.word
        if kind == INT:
            return integer(self.int_value(address))
        if kind == FLOAT:
            return real(self.float_value(address))
        cells, done = Cells(self), self.label()
        rest = kind
        for part in (FLOAT, INT):
            if kind & part:
                rest &= ~part
                with self.when(self.has_type(address, _TYPES[part]) if rest else TRUE):
                    cells.set(self.unboxed(reference(address, part)))
                    self.jump(done)
        if rest:
            cells.set(reference(address, rest))
        self.place(done)
        return cells.get(kind)

    # Between functions

    def payload(self, value: Native) -> Word:
        if value.boxed or not value.kind & FLOAT:
            return value.word
        bits = self.let(f"bitcast double {value.real} to i64")
        return self.select(self.has_tag(value.tag, FLOAT_TAG), bits, value.word)

    def unpacked(self, tag: Word, payload: Word, kind: Kind) -> Native:
        number = self.let(f"bitcast i64 {payload} to double") if kind & FLOAT else UNDEFINED
        return narrowed(Native(kind, tag, payload, number), kind)

    def parts(self, result: str) -> tuple[str, str, str]:
        tag, payload, fuel = (self.let(f"extractvalue {RESULT} {result}, {at}") for at in range(3))
        return tag, payload, fuel

    def give(self, tag: Word, payload: Word, fuel: Word) -> None:
        result = UNDEFINED
        for at, part in enumerate((tag, payload, fuel)):
            result = self.let(f"insertvalue {RESULT} {result}, i64 {part}, {at}")
        self.end(f"ret {RESULT} {result}")

    # To the heap

    def box(self, value: Native, failed: str) -> Word:
        """Give a new reference to `value` as an object. Jump to `failed` if memory has run out."""
        if value.tag == REFERENCE_TAG:
            self.incref(value.word)
            return value.word
        address = self.support("box", value.tag, self.payload(value))
        self.require(self.compare("ne", address, 0), failed)
        return address

    def replace(
        self, address: Word, value: Native, failed: str, before_freeing: Callable[[], None]
    ) -> None:
        """Store `value` where the heap holds a reference.

        A number that nothing else refers to is overwritten in its object. That spares allocating,
        and makes boxed numbers nearly as quick as unboxed ones.
        """
        done = self.label()
        old = self.load(address, 0, "reference")
        for part in (FLOAT, INT):
            if value.kind & part and not value.boxed:
                with self.when(self.matches(value, part)):
                    self._overwrite(old, narrowed(value, part), done)
        self.store(self.box(value, failed), address, 0, "reference")
        self.decref(old, before_freeing)
        self.place(done)

    def _overwrite(self, old: str, number: Native, done: str) -> None:
        sole = self.equal(self.load(old, layout.REFCOUNT, "count"), 1)
        fits = self.both(sole, self.has_type(old, _TYPES[number.kind]))
        if number.kind == FLOAT:
            with self.when(fits, likely=True):
                self.store(number.real, old, layout.FLOAT_VALUE, "real", "double")
                self.jump(done)
            return
        # Python expects its cached small ints to be the only ones of their values.
        least = layout.SMALL_INTS.stop
        one_digit = self.compare(
            "ult", self.op("sub", number.word, least), (1 << layout.DIGIT_BITS) - least
        )
        with self.when(self.both(fits, one_digit)):
            self.store(layout.ONE_DIGIT_HEADER, old, layout.INT_HEADER, "digit")
            digit = self.let(f"trunc i64 {number.word} to i32")
            self.store(digit, old, layout.INT_DIGITS, "digit", "i32")
            self.jump(done)

    def to_float(self, number: Native) -> str:
        number = self.unboxed(number)
        if within(number.kind, FLOAT):
            return number.real
        converted = self.let(f"sitofp i64 {number.word} to double")
        return str(
            self.select(self.has_tag(number.tag, FLOAT_TAG), number.real, converted, "double")
        )
