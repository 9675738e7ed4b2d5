"""The Python side of machine code: what it calls, and how it is called."""

import ctypes
import struct
from typing import Any, cast

from tercet.backends.native import layout
from tercet.backends.native.abi import Context
from tercet.runtime.code import Entry, Env, Routine
from tercet.runtime.task import Task

_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(layout.c_function("PyMem_Free"))
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(layout.c_function("PyCFunction_NewEx"))


class LegState(bytearray):
    """Machine code's state on one leg, laid out as `Context`."""

    def roots(self) -> list[Any]:
        """Return the objects that the leg's native frames hold."""
        slots, top = self._read(Context.SLOTS), self._read(Context.TOP)
        addresses = (ctypes.c_void_p * (top // layout.WORD)).from_address(slots) if top else ()
        return [ctypes.cast(address, ctypes.py_object).value for address in addresses if address]

    def _read(self, offset: int) -> int:
        word: int = struct.unpack_from("q", self, offset)[0]
        return word

    # The defaults outlive the module's globals when Python exits.
    def __del__(self, free: Any = _free, at: int = Context.SLOTS) -> None:
        free(int.from_bytes(self[at : at + 8], "little"))


def attach(task: Task) -> LegState:
    state = task.leg.native = LegState(Context.SIZE)
    return state


def call_routine(task: Task, env: Env, routine: Routine, *args: Any) -> Any:
    """Call a function that has no machine code for these arguments."""
    task.expect_bytecode()
    return task.call(env, routine, *args)


def call_through(task: Task, env: Env, index: int, *args: Any) -> Any:
    """Make a direct call in a script that has been reloaded."""
    room = task.room
    try:
        return env.calls[index](task, env, room - 1, *args)
    finally:
        task.room = room


def unexpected_result(function: object, result: object) -> None:
    raise SystemError(f"{function!r} gave a {type(result).__name__}, which it does not declare")


def python_function(address: int, owner: object) -> Entry:
    """Make a built-in function of the machine code at `address`. It keeps `owner` alive."""
    definition = layout.MethodDef(b"script_function", address, layout.METH_FASTCALL, None)
    return cast(Entry, _new_function(ctypes.addressof(definition), (definition, owner), None))
