"""Has the marked functions run their machine code. They stay the objects that they were."""

import ctypes
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import FunctionType
from typing import Any

from tercet.machine import llvm
from tercet.machine.aot.unit import BYTECODE, STACK_CLASS, find, is_plain, path_of
from tercet.machine.cache import Part
from tercet.machine.codegen import layout
from tercet.machine.codegen.linking import resolve
from tercet.runtime.compiled import MARKED

_kept: list[object] = []
_VECTORCALL = layout.word_at(id(FunctionType) + layout.TYPE_VECTORCALL_OFFSET)


def install(parts: Sequence[Part], support: Mapping[str, int], stack_class: type) -> None:
    code, constants = parts
    owner, address = llvm.load_object(code.code, {s: resolve(s, support) for s in code.needed})
    *entries, construct, table = (ctypes.c_int64 * len(code.names)).from_address(address)
    known = {BYTECODE: layout.word_at(id(install) + _VECTORCALL), STACK_CLASS: id(stack_class)}
    objects = {name: find(name) for name in constants.names if name not in known}
    _kept.append((owner, objects))
    words: list[Any] = [known.get(name) or id(objects[name]) for name in constants.names]
    (ctypes.c_int64 * len(words)).from_address(table)[:] = words
    for name in code.names[: len(entries)]:
        import_module(name.partition(" ")[0])
    functions = {path_of(function): function for function in [*MARKED]}
    for name, entry in zip(code.names, entries, strict=False):
        _set_vectorcall(functions[name], entry)
        if name.endswith(".__init__") and is_plain(cls := find(name.removesuffix(".__init__"))):
            ctypes.c_int64.from_address(id(cls) + layout.TYPE_VECTORCALL).value = construct


def _set_vectorcall(function: object, entry: int) -> None:
    # From Python 3.12 a call does it, and also drops what bytecode has assumed of the function.
    if hasattr(ctypes.pythonapi, "PyFunction_SetVectorcall"):
        setter = layout.c_function("PyFunction_SetVectorcall")
        ctypes.PYFUNCTYPE(None, ctypes.py_object, ctypes.c_void_p)(setter)(function, entry)
    else:
        ctypes.c_int64.from_address(id(function) + _VECTORCALL).value = entry
