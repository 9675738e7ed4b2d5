"""Writes the LLVM text of one function. Addresses and integers are all `i64`."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

Word: TypeAlias = str | int
"""An operand: a register's name, or a constant."""

TRUE = "true"
FALSE = "false"

# Memory of different sorts never overlaps. Telling LLVM lets it keep more in registers.
_SORTS = (
    "count",
    "size",
    "buffer",
    "reference",
    "real",
    "digit",
    "slot",
    "stack",
    "table",
    "argument",
    "code",
)
ALIASING = {sort: f", !tbaa !{10 + 2 * index}" for index, sort in enumerate(_SORTS)}
ALIASING |= {"": "", "fixed": ", !invariant.load !0"}
_TYPED = ("double ", "i32 ", "ptr ")
_WEIGHTS = {None: "", True: ", !prof !1", False: ", !prof !2"}

METADATA = "\n".join(
    [
        "!0 = !{}",
        '!1 = !{!"branch_weights", i32 2000, i32 1}',
        '!2 = !{!"branch_weights", i32 1, i32 2000}',
        '!3 = !{!"tercet"}',
        *(
            f"!{10 + 2 * index} = !{{!{11 + 2 * index}, !{11 + 2 * index}, i64 0}}\n"
            f'!{11 + 2 * index} = !{{!"{sort}", !3, i64 0}}'
            for index, sort in enumerate(_SORTS)
        ),
    ]
)


def real_constant(value: float) -> str:
    return "0x" + struct.pack(">d", value).hex()


class Emitter:
    def __init__(self) -> None:
        self.entry: list[str] = []
        """What runs first: allocas, and their first values."""
        self.lines: list[str] = []
        self.open = True
        self._count = 0

    def definition(self, header: str) -> str:
        return "\n".join([f"define {header} {{", *self.entry, *self.lines, "}"])

    def do(self, instruction: str) -> None:
        if not self.open:
            self.place(self.label())
        self.lines.append(instruction)

    def let(self, instruction: str) -> str:
        self._count += 1
        name = f"%t{self._count}"
        self.do(f"{name} = {instruction}")
        return name

    # Locals

    def local(self, type_: str = "i64", first: Word | None = None) -> str:
        self._count += 1
        name = f"%a{self._count}"
        self.entry.append(f"{name} = alloca {type_}")
        if first is not None:
            self.entry.append(f"store {type_} {first}, ptr {name}")
        return name

    def get(self, local: str, type_: str = "i64") -> str:
        return self.let(f"load {type_}, ptr {local}")

    def set(self, local: str, value: Word, type_: str = "i64") -> None:
        self.do(f"store {type_} {value}, ptr {local}")

    # Control

    def label(self) -> str:
        self._count += 1
        return f"l{self._count}"

    def place(self, label: str) -> None:
        self.jump(label)
        self.lines.append(f"{label}:")
        self.open = True

    def end(self, terminator: str) -> None:
        self.do(terminator)
        self.open = False

    def jump(self, label: str) -> None:
        if self.open:
            self.end(f"br label %{label}")

    def branch(self, condition: str, then: str, otherwise: str, likely: bool | None = None) -> None:
        self.end(f"br i1 {condition}, label %{then}, label %{otherwise}{_WEIGHTS[likely]}")

    def require(self, condition: str, otherwise: str, likely: bool | None = True) -> None:
        """Go on if `condition` holds, and else jump."""
        if condition != TRUE:
            onward = self.label()
            self.branch(condition, onward, otherwise, likely)
            self.place(onward)

    @contextmanager
    def when(self, condition: str, likely: bool | None = None) -> Iterator[None]:
        if condition == TRUE:
            yield
            return
        after = self.label()
        self.require(condition, after, likely)
        yield
        self.place(after)

    # Arithmetic

    def op(self, name: str, left: Word, right: Word) -> str:
        return self.let(f"{name} i64 {left}, {right}")

    def compare(self, predicate: str, left: Word, right: Word) -> str:
        if predicate == "eq" and isinstance(left, int) and isinstance(right, int):
            return TRUE if left == right else FALSE
        return self.let(f"icmp {predicate} i64 {left}, {right}")

    def equal(self, left: Word, right: Word) -> str:
        return self.compare("eq", left, right)

    def has_tag(self, tag: Word, bits: int) -> str:
        """Test whether any of `bits` is set."""
        if isinstance(tag, int):
            return TRUE if tag & bits else FALSE
        return self.compare("ne", self.op("and", tag, bits), 0)

    def both(self, left: str, right: str) -> str:
        if left == FALSE or right == TRUE:
            return left
        return right if left == TRUE or right == FALSE else self.let(f"and i1 {left}, {right}")

    def either(self, left: str, right: str) -> str:
        if left == TRUE or right == FALSE:
            return left
        return right if left == FALSE or right == TRUE else self.let(f"or i1 {left}, {right}")

    def negate(self, condition: str) -> str:
        return {TRUE: FALSE, FALSE: TRUE}.get(condition) or self.let(f"xor i1 {condition}, true")

    def select(self, condition: str, chosen: Word, otherwise: Word, type_: str = "i64") -> Word:
        if condition in (TRUE, FALSE):
            return chosen if condition == TRUE else otherwise
        return self.let(f"select i1 {condition}, {type_} {chosen}, {type_} {otherwise}")

    # Memory

    def pointer(self, address: Word, offset: Word = 0) -> str:
        base = self.let(f"inttoptr i64 {address} to ptr")
        return self.let(f"getelementptr i8, ptr {base}, i64 {offset}") if offset else base

    def load(self, address: Word, offset: Word, sort: str, type_: str = "i64") -> str:
        """Load from memory of one of `_SORTS`; of none, if empty; or that is `fixed` for good."""
        return self.let(f"load {type_}, ptr {self.pointer(address, offset)}{ALIASING[sort]}")

    def load_unsigned(self, address: Word, offset: Word, sort: str, type_: str) -> str:
        return self.let(f"zext {type_} {self.load(address, offset, sort, type_)} to i64")

    def store(
        self, value: Word, address: Word, offset: Word, sort: str, type_: str = "i64"
    ) -> None:
        self.do(f"store {type_} {value}, ptr {self.pointer(address, offset)}{ALIASING[sort]}")

    def increase(self, amount: Word, address: Word, offset: Word, sort: str) -> str:
        total = self.op("add", self.load(address, offset, sort), amount)
        self.store(total, address, offset, sort)
        return total

    def call(
        self, function: Word, *args: Word, gives: str = "i64", attributes: str = "nounwind"
    ) -> str:
        """Call a function by name or address. An argument is an `i64` unless it names its type."""
        if isinstance(function, int):
            function = f"inttoptr (i64 {function} to ptr)"
        typed = ", ".join(arg if arg.startswith(_TYPED) else f"i64 {arg}" for arg in map(str, args))
        instruction = f"call {gives} {function}({typed}) {attributes}"
        if gives != "void":
            return self.let(instruction)
        self.do(instruction)
        return ""
