"""Calls: of the built-ins that need no call, of the unit's own functions, and of all else."""

import ast
import time
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from tercet.machine.aot import operators, places
from tercet.machine.aot.routines import MOST_SPREAD, PAIR, SPARE_WORD
from tercet.machine.aot.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    OBJECT,
    Parameter,
    Signature,
    Type,
)
from tercet.machine.aot.unit import is_plain
from tercet.machine.aot.values import LLVM_TYPES, Value, Writer
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import REFERENCE_TAG
from tercet.machine.codegen.emitter import real_constant
from tercet.machine.codegen.support.texts import is_ascii
from tercet.machine.native.slots import TAKING_ONE, Slots


def inline(out: Writer, function: object, args: Sequence[Value], last: object) -> Value | None:
    """Do a built-in's work here, if it is one of a few. `last` is its last argument, if static."""
    first = args[0] if args else out.literal(None)
    if function is time.perf_counter:
        nanoseconds = out.let(f"sitofp i64 {out.support('now')} to double")
        return Value(FLOAT, out.let(f"fdiv double {nanoseconds}, {real_constant(1e9)}"))
    if function is type and len(args) == 1:
        return Value(OBJECT, out.type_of(out.as_object(first).word), fragile=True)
    if function is layout.word_at:
        return Value(INT, out.load(out.convert(first, INT).word, 0, ""))
    if function is round and [arg.type for arg in args] == [FLOAT]:
        nearest = out.c("rint", f"double {first.word}", gives="double")
        return out.own(out.c("PyLong_FromDouble", f"double {nearest}"))
    if function is id:
        return Value(INT, out.as_object(first).word)
    if function is len and first.type.cls in (list, tuple, dict):
        return Value(INT, out.size_of(out.relied_on(first).word))
    if function is len:
        size = out.support("aot_length", out.argument(first))
        out.check(out.op("add", size, 1))
        return Value(INT, size)
    if function is isinstance and type(last) is type and last not in (list, tuple, dict):
        return Value(BOOL, out.is_instance(out.as_object(first), last))
    if function in (min, max) and [arg.type for arg in args] in ([INT, INT], [FLOAT, FLOAT]):
        order = ast.Lt() if function is min else ast.Gt()
        second = str(operators.compare(out, order, args[1], first).word)
        llvm = LLVM_TYPES[first.type.sort]
        return Value(first.type, out.select(second, args[1].word, first.word, llvm))
    return None


def inline_method(out: Writer, owner: Value, name: str, args: Sequence[Value]) -> Value | None:
    if owner.type.cls is Slots:
        words = [*map(out.argument, args)]
        given = words if name in TAKING_ONE else (out.array(words), len(words))
        return out.own(out.support(f"stack_{name}", out.relied_on(owner).word, *given))
    if name == "isascii":
        text = out.as_object(owner).word
        out.insist(out.has_type(text, str), text)
        return Value(BOOL, is_ascii(out, text))
    if owner.type.cls is list and name == "append":
        item = out.argument(args[0])
        out.check(out.support("append", out.relied_on(owner).word, REFERENCE_TAG, item))
        return out.literal(None)
    if owner.type.cls is list and name == "pop":
        return places.pop(out, owner, args[0] if args else out.literal(-1))
    if owner.type.cls is dict and name == "get" and len(args) == 1:
        table, key = out.relied_on(owner).word, args[0]
        if key.type == INT:
            found = out.support("aot_get_by_int", table, key.word)
        else:
            found = out.c("PyDict_GetItemWithError", table, out.argument(key))
        missing = out.equal(found, 0)
        with out.when(missing):
            out.require(out.equal(out.c("PyErr_Occurred"), 0), out.failed)
        return Value(OBJECT, out.select(missing, out.keep(None), found), fragile=True)
    return None


def constructor(out: Writer, cls: Any) -> FunctionType | None:
    """Return the `__init__` of a class that makes its instances in the plain way, if it is here."""
    return cls.__init__ if is_plain(cls) and cls.__init__ in out.unit.symbols else None


def allocate(out: Writer, cls: type) -> Value:
    made = out.support("new", out.unit.constant(out, cls))
    return out.own(made, Type("object", cls), checked=True)


def new_tuple(out: Writer, items: Sequence[Value], more: Value | None = None) -> Value:
    if more is not None and not items and more.type.cls is tuple:
        return out.relied_on(more)
    tail = more or out.literal(())
    if not items and more is None:
        return tail
    array = out.array([*map(out.argument, items)])
    made = out.support("aot_tuple", array, len(items), out.argument(tail))
    return out.own(made, Type("object", tuple), checked=True)


def new_list(out: Writer, items: Sequence[Value]) -> Value:
    boxed = [*map(out.as_object, items)]
    made = out.own(out.c("PyList_New", len(items)), Type("object", list), checked=True)
    for at, item in enumerate(boxed):
        out.store(out.steal(item), out.element(made.word, at), 0, "reference")
    return made


def direct(out: Writer, signature: Signature, args: Sequence[Value]) -> Value:
    """`args` has a value for each parameter."""

    def passed(value: Value, parameter: Parameter) -> str | int:
        return out.bits(out.hold(out.convert(value, parameter.type)))

    words = [*map(passed, args, signature.parameters)]
    bits = out.unpair(out.call(out.unit.symbols[signature.function], *words, gives=PAIR))
    result = signature.result
    if result == NONE:
        return out.literal(None)
    if result.sort != "object":
        return out.from_bits(bits, result)
    return out.own(bits, result, checked=not result.optional)


def generic(
    out: Writer, callee: Value | str, args: Sequence[Value], names: tuple[str, ...] = ()
) -> Value:
    """Call an object, or the method of the first argument that has this name.

    The last arguments go by their `names`.
    """
    array = out.array([*map(out.argument, args)])
    count, keywords = SPARE_WORD + len(args) - len(names), out.literal(names).word if names else 0
    if isinstance(callee, str):
        name = out.unit.constant(out, callee)
        return out.own(out.c("PyObject_VectorcallMethod", name, array, count, keywords))
    return out.own(out.c("PyObject_Vectorcall", out.argument(callee), array, count, keywords))


def starred(out: Writer, callee: Value, args: Sequence[Value], more: Value) -> Value:
    words = [*map(out.argument, (callee, *args, more))]
    spread = out.array(words[1:-1], spare=MOST_SPREAD)
    return out.own(out.support("aot_call", words[0], spread, len(args), words[-1]))
