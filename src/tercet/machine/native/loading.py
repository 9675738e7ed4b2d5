"""Gets a language's handlers into memory, from the cache or else by building them."""

import ctypes
from collections.abc import Callable, Generator, Iterable
from typing import Any, NamedTuple

from tercet.machine import llvm
from tercet.machine.cache import Part
from tercet.machine.codegen import layout
from tercet.machine.codegen.linking import resolve
from tercet.machine.compiler import UnavailableError
from tercet.machine.native import slots
from tercet.machine.prebuilt import obtain
from tercet.runtime.primitive import AnyPrimitive

_MAKERS = ("tercet.runtime", "tercet.machine")


class NativeLoop(NamedTuple):
    """The native loop for one language. It lives as long as the process."""

    addresses: dict[str, int]
    """Of the handlers by their keys, and of the routines of `codegen.support` by symbol."""
    slots: type[slots.Slots]
    stored: bool
    """Whether the cache now holds it."""


_core: list[NativeLoop] = []
_owners: list[Any] = []


def load(
    package: str,
    primitives: Callable[[], Iterable[AnyPrimitive]],
) -> Generator[None, None, NativeLoop]:
    """Do so for the language in `package`, on the compiler's thread."""
    if reason := layout.obstacle():
        raise UnavailableError(reason)

    if not _core:
        parts, stored = yield from obtain("core", _MAKERS, lambda: _building().build_core())
        addresses = _link(parts, {})
        _core.append(NativeLoop(addresses, slots.make_type(addresses), stored))
    (support, stack_class, core_stored), name = _core[0], package.rpartition(".")[2]
    makers = (*_MAKERS, "tercet.embed", "tercet.library", "tercet.interop", package)
    parts, stored = yield from obtain(name, makers, lambda: _building().build_cases(primitives()))
    return NativeLoop(_link(parts, support), stack_class, stored and core_stored)


def _building() -> Any:
    """Only a process that finds the cache empty needs to import all this."""
    from tercet.machine.native import building

    return building


def _link(parts: list[Part], known: dict[str, int]) -> dict[str, int]:
    addresses = dict(known)
    for part in parts:
        owner, table = llvm.load_object(part.code, {s: resolve(s, known) for s in part.needed})
        _owners.append(owner)
        entries = (ctypes.c_int64 * len(part.names)).from_address(table)
        addresses.update(zip(part.names, entries, strict=True))
    return addresses
