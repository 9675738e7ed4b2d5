"""Builds handlers with LLVM, in parts that are small enough to be given up between."""

from collections.abc import Generator, Iterable

from tercet.machine import llvm
from tercet.machine.cache import Part
from tercet.machine.codegen import support
from tercet.machine.codegen.linking import SUPPORT, module_text
from tercet.machine.codegen.support.writer import Routines
from tercet.machine.native import core, slots
from tercet.machine.native.cases import can_branch, write_case
from tercet.machine.native.format import handler_key
from tercet.machine.native.writer import HandlerModule
from tercet.runtime.primitive import AnyPrimitive

_HANDLERS_PER_PART = 60
# A literal with more elements than this is made by Python.
_MAX_VARIADIC = 12


def build_core() -> Generator[None, None, list[Part]]:
    routines, handlers = Routines(), HandlerModule()
    support.write(routines)
    yield
    slots.write(routines)
    core.write(handlers, routines)
    yield
    return [_compile(handlers, routines)]


def build_cases(primitives: Iterable[AnyPrimitive]) -> Generator[None, None, list[Part]]:
    parts, handlers = [], HandlerModule()
    written: set[str] = set()
    for primitive in primitives:
        pays = primitive.steps > 0
        for count in sorted(primitive.counts(_MAX_VARIADIC)):
            for case in primitive.cases(count):
                for branches in (False, True)[: 1 + can_branch(case)]:
                    key = handler_key(case, branches=branches, pays=pays)
                    if key not in written:
                        written.add(key)
                        write_case(handlers, case, branches=branches, pays=pays)
                        yield
                if len(handlers.keys) >= _HANDLERS_PER_PART:
                    parts.append(_compile(handlers, Routines()))
                    handlers = HandlerModule()
    return [*parts, _compile(handlers, Routines())]


def _compile(handlers: HandlerModule, routines: Routines) -> Part:
    """Its one exported symbol is a table of the addresses of all that its `names` list."""
    names = [SUPPORT + name for name in routines.names]
    symbols = [*map(handlers.symbol, handlers.keys), *(f"@{name}" for name in names)]
    entries = ", ".join(f"ptr {symbol}" for symbol in symbols)
    table = f"@{llvm.ENTRY} = constant [{len(symbols)} x ptr] [{entries}]"
    text, needed = module_text([*routines.definitions, *handlers.definitions, table])
    return Part([*handlers.keys, *names], needed, llvm.compile_object(text, portable=True))
