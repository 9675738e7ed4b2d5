"""Builds one object file from marked functions, with a way into each for Python."""

import pkgutil
from collections.abc import Generator, Iterable, Sequence
from importlib import import_module
from types import FunctionType

from tercet.machine import llvm
from tercet.machine.aot import operators, routines
from tercet.machine.aot.entries import write_entry
from tercet.machine.aot.statements import write_function
from tercet.machine.aot.types import forget_sources, signature_of
from tercet.machine.aot.unit import TABLE, Unit, path_of
from tercet.machine.cache import Part
from tercet.machine.codegen.linking import SUPPORT, module_text
from tercet.machine.codegen.support.writer import Routines
from tercet.runtime.compiled import MARKED


def marked_in(packages: Iterable[str]) -> list[FunctionType]:
    prefixes = tuple(f"{package}." for package in packages)
    for prefix in prefixes:
        for module in pkgutil.walk_packages(import_module(prefix[:-1]).__path__, prefix):
            import_module(module.name)
    return sorted((each for each in MARKED if each.__module__.startswith(prefixes)), key=path_of)


def build(functions: Sequence[FunctionType]) -> Generator[None, None, list[Part]]:
    """Give the code, which ends with its table of constants, and then a list of those."""
    unit, shared = Unit(functions), Routines()
    routines.write(shared, unit.constant)
    definitions = [*shared.definitions, *operators.DECLARATIONS]
    for function, symbol in unit.symbols.items():
        signature = signature_of(function)
        definitions += write_function(unit, signature), write_entry(unit, signature, symbol)
        yield
    forget_sources()
    entries = [
        *(f"ptr {symbol}.entry" for symbol in unit.symbols.values()),
        f"ptr @{SUPPORT}{routines.CONSTRUCT}",
        f"ptr {TABLE}",
    ]
    definitions.append(f"{TABLE} = global [{len(unit.constants)} x i64] zeroinitializer")
    definitions.append(f"@{llvm.ENTRY} = constant [{len(entries)} x ptr] [{', '.join(entries)}]")
    text, needed = module_text(definitions)
    code = Part(
        [*map(path_of, functions), routines.CONSTRUCT, TABLE],
        needed,
        llvm.compile_object(text, portable=True),
    )
    return [code, Part([*unit.constants], [], b"")]
