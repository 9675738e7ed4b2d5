"""The object that owns a native stack's array of slots: its methods, and its Python type.

The type is made of machine code so that Python's collector sees what the slots hold, and so that
freeing one runs no Python code, in which a signal could be lost.
"""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import (
    ERROR,
    OWNED,
    PAYLOAD,
    REFERENCE_TAG,
    REQUEST,
    SLOT_BYTES,
    StackField,
)
from tercet.machine.codegen.heap import Heap
from tercet.machine.codegen.linking import SUPPORT
from tercet.machine.codegen.support.calls import task_int
from tercet.machine.codegen.support.writer import Routines, counting, return_if
from tercet.runtime.code import Env
from tercet.runtime.task import Task

FIRST_SLOT = 2 * SLOT_BYTES
"""Below the outermost frame lies one with a single slot, for results and requests."""
SPARE_BYTES = 8 * SLOT_BYTES
TAKING_ONE = ("run", "load", "reserve", "forget")
"""The methods that take one argument. The others take an array."""

# From CPython's typeslots.h, object.h, methodobject.h and structmember.h.
_TP_CLEAR, _TP_DEALLOC, _TP_METHODS, _TP_NEW, _TP_TRAVERSE, _TP_MEMBERS = 51, 52, 64, 65, 71, 72
_HAVE_GC = 1 << 14
_METH_O, _METH_FASTCALL = 0x08, 0x80
_T_OBJECT_EX, _T_LONGLONG = 16, 17


class Slots(Protocol):
    """Its numbers are those of `abi.StackField`. An offset counts from `base`."""

    base: int
    end: int
    pc: int
    fp: int
    room: int
    status: int
    unit: int
    window: int
    env: Env

    def run(self, task: Task, /) -> Any:
        """Run from `pc`. Return the result or the request, or itself with another `status`."""

    def begin(self, env: Env, header: int, finish: int, args: Sequence[Any], /) -> None:
        """Have one frame, which starts with a list or a tuple of `args` and ends at `header`.

        It must be new, or have forgotten its last call.
        """

    def forget(self, _: None, /) -> None:
        """Let go of `env`, once its call has returned."""

    def load(self, offset: int, /) -> Any: ...

    def store(self, offset: int, value: Any, /) -> None: ...

    def link(self, offset: int, pc: int, /) -> None:
        """Make the slot at `offset` a header that returns to `pc`."""

    def reserve(self, size: int, /) -> None:
        """Grow the array to `size` bytes. `fp` moves with it."""


def _field(out: Heap, offset: StackField) -> str:
    return out.load("%stack", offset, "stack")


def _none(out: Heap) -> None:
    out.incref(out.keep(None))
    out.end(f"ret i64 {out.keep(None)}")


def _slot_at(out: Heap, offset: str) -> str:
    return out.op("add", _field(out, StackField.BASE), out.int_value(offset))


def _stop(out: Heap) -> str:
    """Give the address past the last slot, or 0 if there are none."""
    base = _field(out, StackField.BASE)
    return str(
        out.select(out.equal(base, 0), 0, out.op("add", _field(out, StackField.END), SLOT_BYTES))
    )


def write(routines: Routines) -> None:
    _write_lifetime(routines)

    with routines.define("stack_run", "%stack", "%task") as out:
        out.store("%task", "%stack", StackField.TASK, "stack")
        cells = out.slot(_field(out, StackField.ENV), Env, "cells")
        out.store(out.load(cells, layout.LIST_ITEMS, ""), "%stack", StackField.GLOBALS, "stack")
        state = (_field(out, StackField.PC), _field(out, StackField.FP), "%stack")
        status = out.support(
            "interpret", *state, task_int(out, "%task", "fuel"), _field(out, StackField.ROOM)
        )
        out.support(
            "settle",
            "%stack",
            _field(out, StackField.FUEL),
            _field(out, StackField.ROOM),
            gives="void",
        )
        return_if(out, out.equal(status, ERROR), 0)
        with out.when(out.compare("sgt", status, REQUEST)):
            out.incref("%stack")
            out.end("ret i64 %stack")
        first = _field(out, StackField.BASE)
        value = out.support("box", out.load(first, 0, "slot"), out.load(first, PAYLOAD, "slot"))
        out.release(first, 0)
        out.end(f"ret i64 {value}")

    with routines.define("stack_forget", "%stack", "%none") as out:
        env = _field(out, StackField.ENV)
        out.store(0, "%stack", StackField.ENV, "stack")
        with out.when(out.compare("ne", env, 0)):
            out.decref(env)
        _none(out)

    with routines.define("stack_load", "%stack", "%offset") as out:
        slot = _slot_at(out, "%offset")
        tag = out.load(slot, 0, "slot")
        with out.when(out.equal(tag, 0)):
            _none(out)
        out.end(f"ret i64 {out.support('box', tag, out.load(slot, PAYLOAD, 'slot'))}")

    with routines.define("stack_store", "%stack", "%args", "%count") as out:
        slot = _slot_at(out, out.load("%args", 0, ""))
        out.release(slot, 0)
        out.support("fill", slot, REFERENCE_TAG, out.load("%args", layout.WORD, ""), gives="void")
        _none(out)

    with routines.define("stack_link", "%stack", "%args", "%count") as out:
        pc = out.int_value(out.load("%args", layout.WORD, ""))
        out.fill(_slot_at(out, out.load("%args", 0, "")), 0, 0, pc)
        _none(out)

    with routines.define("stack_begin", "%stack", "%args", "%count") as out:
        env, *numbers, args = (out.load("%args", at * layout.WORD, "") for at in range(4))
        header, finish = map(out.int_value, numbers)
        with out.when(out.negate(out.either(out.has_type(args, list), out.has_type(args, tuple)))):
            out.c("PyErr_BadArgument", gives="i32")
            out.end("ret i64 0")
        room = out.op("sub", _field(out, StackField.END), _field(out, StackField.BASE))
        with out.when(out.compare("slt", room, header)):
            end = out.op("add", header, SPARE_BYTES)
            base = out.c("PyMem_Calloc", 1, out.op("add", end, SLOT_BYTES))
            with out.when(out.equal(base, 0)):
                out.end(f"ret i64 {out.c('PyErr_NoMemory')}")
            out.c("PyMem_Free", _field(out, StackField.BASE), gives="void")
            out.store(base, "%stack", StackField.BASE, "stack")
            out.store(out.op("add", base, end), "%stack", StackField.END, "stack")
        base = _field(out, StackField.BASE)
        fp = out.op("add", base, header)
        out.store(fp, "%stack", StackField.FP, "stack")
        out.fill(fp, 0, 0, finish)
        items = out.local()
        out.set(items, out.op("add", args, layout.TUPLE_ITEMS))
        with out.when(out.has_type(args, list)):
            out.set(items, out.element(args, 0))
        with counting(out, 0, out.size_of(args)) as at:
            slot = out.op("add", out.op("mul", at, SLOT_BYTES), FIRST_SLOT)
            value = out.load(out.get(items), out.op("mul", at, layout.WORD), "")
            out.support("fill", out.op("add", base, slot), REFERENCE_TAG, value, gives="void")
        out.incref(env)
        out.store(env, "%stack", StackField.ENV, "stack")
        _none(out)

    with routines.define("stack_reserve", "%stack", "%size") as out:
        old, size = _field(out, StackField.BASE), out.int_value("%size")
        used = out.op("sub", _stop(out), old)
        base = out.c("PyMem_Realloc", old, size)
        with out.when(out.equal(base, 0)):
            out.end(f"ret i64 {out.c('PyErr_NoMemory')}")
        out.c("memset", out.op("add", base, used), "i32 0", out.op("sub", size, used))
        out.store(base, "%stack", StackField.BASE, "stack")
        out.store(
            out.op("add", base, out.op("sub", size, SLOT_BYTES)), "%stack", StackField.END, "stack"
        )
        out.increase(out.op("sub", base, old), "%stack", StackField.FP, "stack")
        _none(out)


def _write_lifetime(routines: Routines) -> None:
    with routines.define("stack_traverse", "%stack", "ptr %visit", "%arg", gives="i32") as out:

        def visit(address: str) -> None:
            status = out.call("%visit", address, "%arg", gives="i32")
            with out.when(out.let(f"icmp ne i32 {status}, 0"), likely=False):
                out.end(f"ret i32 {status}")

        visit(out.type_of("%stack"))
        with out.when(out.compare("ne", _field(out, StackField.ENV), 0)):
            visit(_field(out, StackField.ENV))
        with (
            counting(out, _field(out, StackField.BASE), _stop(out), SLOT_BYTES) as slot,
            out.when(out.has_tag(out.load(slot, 0, "slot"), OWNED)),
        ):
            visit(out.load(slot, PAYLOAD, "slot"))
        out.end("ret i32 0")

    with routines.define("stack_clear", "%stack", gives="i32") as out:
        out.support("release", _field(out, StackField.BASE), _stop(out), gives="void")
        env = _field(out, StackField.ENV)
        out.store(0, "%stack", StackField.ENV, "stack")
        out.c("Py_DecRef", env, gives="void")
        out.end("ret i32 0")

    with routines.define("stack_dealloc", "%stack", gives="void") as out:
        cls = out.type_of("%stack")
        out.c("PyObject_GC_UnTrack", "%stack", gives="void")
        out.support("stack_clear", "%stack", gives="i32")
        out.c("PyMem_Free", _field(out, StackField.BASE), gives="void")
        out.c("PyObject_GC_Del", "%stack", gives="void")
        out.c("Py_DecRef", cls, gives="void")


class _TypeSlot(ctypes.Structure):
    _fields_ = (("slot", ctypes.c_int), ("function", ctypes.c_void_p))


class _TypeSpec(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("basicsize", ctypes.c_int),
        ("itemsize", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("slots", ctypes.POINTER(_TypeSlot)),
    )


def make_type(support: Mapping[str, int]) -> type[Slots]:
    conventions = dict.fromkeys(TAKING_ONE, _METH_O)
    conventions |= dict.fromkeys(("begin", "store", "link"), _METH_FASTCALL)
    methods = (layout.MethodDef * (len(conventions) + 1))(
        *(
            layout.MethodDef(name.encode(), support[f"{SUPPORT}stack_{name}"], how)
            for name, how in conventions.items()
        )
    )
    fields = dict.fromkeys(Slots.__annotations__, _T_LONGLONG) | {"env": _T_OBJECT_EX}
    members = (layout.MemberDef * (len(fields) + 1))(
        *(
            layout.MemberDef(name.encode(), sort, StackField[name.upper()])
            for name, sort in fields.items()
        )
    )
    slots = {
        _TP_CLEAR: support[f"{SUPPORT}stack_clear"],
        _TP_DEALLOC: support[f"{SUPPORT}stack_dealloc"],
        _TP_TRAVERSE: support[f"{SUPPORT}stack_traverse"],
        _TP_NEW: layout.c_function("PyType_GenericNew"),
        _TP_METHODS: ctypes.addressof(methods),
        _TP_MEMBERS: ctypes.addressof(members),
    }
    table = (_TypeSlot * (len(slots) + 1))(*(_TypeSlot(*each) for each in slots.items()))
    spec = _TypeSpec(b"tercet.Slots", StackField.SIZE, 0, _HAVE_GC, table)
    # The type points into these for as long as the process lives.
    ctypes.PYFUNCTYPE(None, ctypes.py_object)(layout.c_function("Py_IncRef"))(
        (methods, members, spec)
    )
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p)(
        layout.c_function("PyType_FromSpec")
    )
    made: type[Slots] = make(ctypes.addressof(spec))
    return made
