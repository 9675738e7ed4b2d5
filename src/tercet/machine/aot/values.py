"""Values in one compiled function: who owns each, and the ways from one type to another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tercet.machine.aot.routines import PAIR
from tercet.machine.aot.types import BOOL, FLOAT, INT, NONE, OBJECT, Type
from tercet.machine.aot.unit import Unit
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG
from tercet.machine.codegen.emitter import FALSE, TRUE, Word, real_constant
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.linking import Symbols

LLVM_TYPES = {"int": "i64", "float": "double", "bool": "i1", "object": "i64"}


class Holder(NamedTuple):
    """A place for an owned reference, or for 0."""

    array: str
    offset: int
    shadow: str
    """An alloca with the same word, through which LLVM can tell what it holds."""


class Value(NamedTuple):
    type: Type
    word: Word
    checked: bool = False
    """Whether it is known to be an instance of its type's class."""
    fragile: bool = False
    """Whether only the heap holds it, so that any other code could free it."""
    temporary: "Holder | None" = None
    """The one that owns it, if any."""
    boxed: Word = ""
    """For a constant number, the object that it already is."""


class Writer(Heap):
    """Owned references are in two arrays, so that one call drops them all on a failure.

    A temporary lasts until the end of its statement.
    """

    def __init__(self, unit: Unit) -> None:
        super().__init__(Symbols())
        self.unit = unit
        self.failed = self.label()
        """Where to go when an exception has been raised."""
        self.locals: list[Holder] = []
        self.temporaries: list[Holder] = []
        self._in_use = 0

    def define_arrays(self) -> None:
        for name, holders in (("%locals", self.locals), ("%temporaries", self.temporaries)):
            array = self.local(f"[{len(holders)} x i64]", "zeroinitializer")
            self.entry.append(f"{name} = ptrtoint ptr {array} to i64")
            self.entry.append(f"{name}.size = add i64 {len(holders)}, 0")

    def new_local(self) -> Holder:
        self.locals.append(Holder("%locals", len(self.locals) * layout.WORD, self.local(first=0)))
        return self.locals[-1]

    def clear(self, array: str) -> None:
        """Drop all that an array holds, and leave the shadows as they are."""
        self.support("aot_clear", array, f"{array}.size", gives="void", cold=True)

    def end_statement(self) -> None:
        for holder in self.temporaries[: self._in_use if self.open else 0]:
            self.refill(holder, 0)
        self._in_use = 0

    def fill_empty(self, holder: Holder, reference: Word) -> None:
        self.store(reference, holder.array, holder.offset, "argument")
        self.set(holder.shadow, reference)

    def refill(self, holder: Holder, reference: Word) -> None:
        old = self.get(holder.shadow)
        self.fill_empty(holder, reference)
        self.support("aot_drop", old, gives="void")

    def put(self, address: Word, reference: Word) -> None:
        self.support("aot_put", address, reference, gives="void")

    # Failing

    def check(self, result: Word) -> Word:
        self.require(self.compare("ne", result, 0), self.failed)
        return result

    def insist(self, condition: str, culprit: Word) -> None:
        with self.when(self.negate(condition), likely=False):
            self.support("aot_refuse", culprit, cold=True)
            self.jump(self.failed)

    def unpair(self, pair: str) -> str:
        self.check(self.let(f"extractvalue {PAIR} {pair}, 0"))
        return self.let(f"extractvalue {PAIR} {pair}, 1")

    # Owning

    def own(self, result: Word, type_: Type = OBJECT, *, checked: bool = False) -> Value:
        """Take a new reference, or fail if it is 0."""
        if self._in_use == len(self.temporaries):
            offset = self._in_use * layout.WORD
            self.temporaries.append(Holder("%temporaries", offset, self.local(first=0)))
        holder, self._in_use = self.temporaries[self._in_use], self._in_use + 1
        self.fill_empty(holder, self.check(result))
        return Value(type_, result, checked, temporary=holder)

    def hold(self, value: Value) -> Value:
        if not value.fragile:
            return value
        self.incref(value.word)
        return self.own(value.word, value.type, checked=value.checked)

    def steal(self, value: Value) -> Word:
        """Give a new reference, which the caller must take over before anything can fail."""
        value = self.as_object(value)
        if value.temporary:
            self.fill_empty(value.temporary, 0)
        else:
            self.incref(value.word)
        return value.word

    def array(self, words: Sequence[Word], spare: int = 0) -> str:
        """Put `words` on the C stack, with one more before them and `spare` after."""
        room = self.let(f"ptrtoint ptr {self.local(f'[{len(words) + 1 + spare} x i64]')} to i64")
        for at, word in enumerate(words, start=1):
            self.store(word, room, at * layout.WORD, "")
        return self.op("add", room, layout.WORD)

    # Converting

    def literal(self, value: object, boxed: Callable[[], Word] | None = None) -> Value:
        if value is None:
            return Value(NONE, self.keep(None))
        if type(value) is bool:
            return Value(BOOL, TRUE if value else FALSE)
        address = boxed() if boxed else self.unit.constant(self, value)
        if type(value) is int and value.bit_length() < 63:
            return Value(INT, value, boxed=address)
        if type(value) is float:
            return Value(FLOAT, real_constant(value), boxed=address)
        return Value(Type("object", tuple) if type(value) is tuple else OBJECT, address, True)

    def bits(self, value: Value) -> Word:
        if value.type == FLOAT:
            return self.let(f"bitcast double {value.word} to i64")
        return self.let(f"zext i1 {value.word} to i64") if value.type == BOOL else value.word

    def from_bits(self, bits: str, type_: Type) -> Value:
        if type_ == FLOAT:
            return Value(FLOAT, self.let(f"bitcast i64 {bits} to double"))
        return Value(type_, self.compare("ne", bits, 0) if type_ == BOOL else bits)

    def as_object(self, value: Value) -> Value:
        if value.type.sort == "object":
            return value
        if value.type == BOOL:
            return Value(OBJECT, self.boolean(str(value.word)).word)
        if value.boxed:
            return Value(OBJECT, value.boxed)
        tag = INT_TAG if value.type == INT else FLOAT_TAG
        return self.own(self.support("box", tag, self.bits(value)))

    def argument(self, value: Value) -> Word:
        """Give an object that outlasts a call."""
        return self.hold(self.as_object(value)).word

    def is_instance(self, value: Value, cls: type) -> str:
        class_ = self.unit.constant(self, cls)
        if cls in (list, tuple, dict):
            return self.equal(self.type_of(value.word), class_)
        return self.compare("ne", self.support("aot_is_instance", value.word, class_), 0)

    def relied_on(self, value: Value) -> Value:
        """Check that `value` is of its class, before its memory is read."""
        if not value.checked and value.type.cls is not None:
            self.insist(self.is_instance(value, value.type.cls), value.word)
        return value._replace(checked=True)

    def convert(self, value: Value, wanted: Type) -> Value:
        """Give `value` the type `wanted`. Unless that is optional, its class is checked."""
        found = value.type
        if wanted.sort == "object":
            known = value.checked and issubclass(found.cls or object, wanted.cls or object)
            value = self.as_object(value)._replace(type=wanted, checked=known)
            return value if wanted.optional or wanted == NONE else self.relied_on(value)
        if found == wanted:
            return value
        if (found, wanted) == (INT, FLOAT):
            return Value(FLOAT, self.let(f"sitofp i64 {value.word} to double"))
        word = self.as_object(value).word
        if wanted == BOOL:
            true = self.equal(word, self.keep(True))
            self.insist(self.either(true, self.equal(word, self.keep(False))), word)
            return Value(BOOL, true)
        word = self.argument(value) if found.sort != "object" else word
        return self.from_bits(
            self.unpair(self.support(f"aot_{wanted.sort}", word, gives=PAIR)), wanted
        )

    def truth(self, value: Value) -> str:
        if value.type == BOOL:
            return str(value.word)
        if value.type == INT:
            return self.compare("ne", value.word, 0)
        if value.type == FLOAT:
            return self.let(f"fcmp une double {value.word}, 0.0")
        if value.type.cls in (list, tuple, dict) and not value.type.optional:
            return self.compare("ne", self.size_of(self.relied_on(value).word), 0)
        found = self.support("aot_truth", self.argument(value))
        self.check(self.op("add", found, 1))
        return self.compare("ne", found, 0)

    def merge(self, arms: Sequence[tuple[str, Value]]) -> Value:
        """Join paths, each of which has jumped to its label with a value."""
        types = {value.type for _, value in arms}
        classes = {each.cls for each in types - {NONE}}
        cls = classes.pop() if len(classes) == 1 else None
        type_ = types.pop() if len(types) == 1 else Type("object", cls, optional=cls is not None)
        llvm, done = LLVM_TYPES[type_.sort], self.label()
        result = self.local(llvm)
        for label, value in arms:
            self.place(label)
            self.set(result, self.steal(value) if type_.sort == "object" else value.word, llvm)
            self.jump(done)
        self.place(done)
        word = self.get(result, llvm)
        return self.own(word, type_) if type_.sort == "object" else Value(type_, word)
