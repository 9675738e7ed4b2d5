"""Reading and writing locals, attributes and elements."""

from typing import NamedTuple

from tercet.machine.aot.types import BOOL, INT, NONE, OBJECT, Type, slot_type
from tercet.machine.aot.values import LLVM_TYPES, Holder, Value, Writer
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import StackField
from tercet.machine.codegen.support.writer import succeeded
from tercet.machine.native.slots import Slots


class Local(NamedTuple):
    type: Type
    place: str | Holder
    """An alloca, for a number."""


def declare(out: Writer, type_: Type) -> Local:
    if type_.sort == "object":
        return Local(OBJECT if type_ == NONE else type_, out.new_local())
    return Local(type_, out.local(LLVM_TYPES[type_.sort]))


def read_local(out: Writer, local: Local) -> Value:
    if isinstance(local.place, str):
        return Value(local.type, out.get(local.place, LLVM_TYPES[local.type.sort]))
    word = out.get(local.place.shadow)
    out.insist(out.compare("ne", word, 0), 0)
    return Value(local.type, word, checked=not local.type.optional)


def write_local(out: Writer, local: Local, value: Value) -> None:
    value = out.convert(value, local.type)
    if isinstance(local.place, str):
        out.set(local.place, value.word, LLVM_TYPES[local.type.sort])
    else:
        out.refill(local.place, out.steal(value))


def _stack_field(owner: Value, name: str) -> int | None:
    """The numbers of a native stack are machine words already."""
    if owner.type.cls is Slots and Slots.__annotations__.get(name) is int:
        return int(StackField[name.upper()])
    return None


def read_attribute(out: Writer, owner: Value, name: str) -> Value:
    if (offset := _stack_field(owner, name)) is not None:
        return Value(INT, out.load(out.relied_on(owner).word, offset, "stack"))
    cls = owner.type.cls
    if cls is None or (type_ := slot_type(cls, name)) is None:
        return out.own(out.c("PyObject_GetAttr", out.argument(owner), out.unit.constant(out, name)))
    word = out.slot(out.relied_on(owner).word, cls, name)
    if type_.sort != "object":
        return out.convert(Value(OBJECT, word), type_)
    out.insist(out.compare("ne", word, 0), 0)
    return Value(type_, word, fragile=True)


def write_attribute(out: Writer, owner: Value, name: str, value: Value) -> None:
    cls = owner.type.cls
    if (offset := _stack_field(owner, name)) is not None:
        out.store(out.convert(value, INT).word, out.relied_on(owner).word, offset, "stack")
    elif cls is None or slot_type(cls, name) is None:
        args = out.argument(owner), out.unit.constant(out, name), out.argument(value)
        out.check(succeeded(out, out.c("PyObject_SetAttr", *args, gives="i32")))
    else:
        address = out.op("add", out.relied_on(owner).word, layout.slot_offset(cls, name))
        if value.type.sort == "object" or value.type == BOOL or value.boxed:
            out.put(address, out.steal(value))
        else:
            out.check(out.support(f"aot_set_{value.type.sort}", address, out.bits(value)))


def _indexes_list(owner: Value, key: Value) -> bool:
    return owner.type.cls is list and key.type == INT


def read_item(out: Writer, owner: Value, key: Value) -> Value:
    if _indexes_list(owner, key):
        place = out.check(out.support("aot_element", out.relied_on(owner).word, key.word))
        return Value(OBJECT, out.load(place, 0, "reference"), fragile=True)
    return out.own(out.c("PyObject_GetItem", out.argument(owner), out.argument(key)))


def write_item(out: Writer, owner: Value, key: Value, value: Value | None) -> None:
    """With no value, delete it."""
    if not _indexes_list(owner, key):
        stored = 0 if value is None else out.argument(value)
        out.check(out.support("aot_set_item", out.argument(owner), out.argument(key), stored))
    elif value is None:
        pop(out, owner, key)
    else:
        value = out.as_object(value)
        place = out.check(out.support("aot_element", out.relied_on(owner).word, key.word))
        out.put(place, out.steal(value))


def pop(out: Writer, items: Value, index: Value) -> Value:
    return out.own(out.support("aot_pop", out.relied_on(items).word, out.convert(index, INT).word))


def unpack(out: Writer, value: Value, count: int) -> list[Value]:
    """Give the members of a tuple, which may be a named one."""
    whole = out.argument(value)
    is_tuple = out.support("aot_is_instance", whole, out.unit.constant(out, tuple))
    out.insist(out.compare("ne", is_tuple, 0), whole)
    out.insist(out.equal(out.size_of(whole), count), whole)
    offsets = (layout.TUPLE_ITEMS + at * layout.WORD for at in range(count))
    return [Value(OBJECT, out.load(whole, offset, ""), fragile=True) for offset in offsets]
