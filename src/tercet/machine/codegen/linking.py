"""How machine code names what lies outside it: by address, or by symbol if it is to be cached."""

import re
from collections.abc import Mapping
from types import MemberDescriptorType
from typing import Protocol

from tercet.machine.codegen import layout
from tercet.machine.codegen.emitter import METADATA, Word
from tercet.machine.templates import PLACEHOLDER
from tercet.runtime.requests import Request
from tercet.runtime.task import call_watched
from tercet.runtime.values import MISSING, Cell, Closure, Record

SUPPORT = "tercet.support."
"""How the symbol of each routine of `codegen.support` begins."""
CHARACTERS = tuple(map(chr, range(256)))
_INTRINSICS = "\n".join(f"declare double @llvm.{f}.f64(double)" for f in ("fabs", "floor", "sqrt"))


def unexpected_result(function: object, result: object) -> None:
    raise SystemError(f"{function!r} gave a {type(result).__name__}, which it does not declare")


_OBJECTS: dict[str, object] = {
    "none": None, "true": True, "false": False, "missing": MISSING, "int": int, "float": float,
    "str": str, "least_int": layout.SMALL_INTS[0], "characters": CHARACTERS, "closure": Closure,
    "request": Request, "placeholder": PLACEHOLDER, "unexpected_result": unexpected_result,
    "list": list, "tuple": tuple, "type": type, "bool": bool, "call_watched": call_watched,
    "slot": MemberDescriptorType,
    "cell": Cell, "record": Record,
}  # fmt: skip
_OBJECT_NAMES = {id(value): name for name, value in _OBJECTS.items()}


class Linker(Protocol):
    def keep(self, value: object) -> Word:
        """Give an object's address, and keep it alive as long as the code."""

    def c(self, name: str) -> Word:
        """Give a function of Python's C API, or of the C library."""

    def support(self, name: str) -> Word:
        """Give one of the routines of `codegen.support`."""


class Symbols:
    """The linker for code that any process may load. It knows only a few objects."""

    def keep(self, value: object) -> Word:
        return f"ptrtoint (ptr @tercet.object.{_OBJECT_NAMES[id(value)]} to i64)"

    def c(self, name: str) -> Word:
        return f"@tercet.c.{name}"

    def support(self, name: str) -> Word:
        return f"@{SUPPORT}{name}"


def module_text(definitions: list[str]) -> tuple[str, list[str]]:
    """Return a whole module, and the symbols that it needs from outside."""
    text = "\n".join(definitions)
    defined = set(re.findall(r"^define [^@]*@(tercet\.[\w.]+)", text, re.MULTILINE))
    needed = sorted(set(re.findall(r"@(tercet\.[\w.]+)", text)) - defined)
    declarations = [f"@{name} = external global i8" for name in needed]
    return "\n".join([text, *declarations, _INTRINSICS, METADATA]), needed


def resolve(symbol: str, support: Mapping[str, int]) -> int:
    _, sort, name = symbol.split(".")
    if sort == "object":
        return id(_OBJECTS[name])
    return layout.c_function(name) if sort == "c" else support[symbol]
