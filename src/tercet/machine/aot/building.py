"""Builds one object file from marked functions, with a way into each for Python."""

import pkgutil
from collections.abc import Generator, Iterable, Sequence
from importlib import import_module
from types import FunctionType

from tercet.machine import llvm
from tercet.machine.aot import calls, operators, routines
from tercet.machine.aot.expressions import Expressions
from tercet.machine.aot.statements import write_function
from tercet.machine.aot.types import OBJECT, Signature, forget_sources, signature_of
from tercet.machine.aot.unit import BYTECODE, TABLE, Unit, path_of
from tercet.machine.aot.values import Value, Writer
from tercet.machine.cache import Part
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import parameters
from tercet.machine.codegen.linking import module_text
from tercet.machine.codegen.support.writer import Routines
from tercet.runtime.compiled import MARKED

_VECTORCALL = ("%function", "%args", "%flags", "%names")


def marked_in(packages: Iterable[str]) -> list[FunctionType]:
    prefixes = tuple(f"{package}." for package in packages)
    for prefix in prefixes:
        for module in pkgutil.walk_packages(import_module(prefix[:-1]).__path__, prefix):
            import_module(module.name)
    return sorted((each for each in MARKED if each.__module__.startswith(prefixes)), key=path_of)


def build(functions: Sequence[FunctionType]) -> Generator[None, None, list[Part]]:
    """Give the code, whose last entry is its table of constants, and then a list of those."""
    unit, shared = Unit(functions), Routines()
    routines.write(shared, unit.constant)
    definitions = [*shared.definitions, *operators.DECLARATIONS]
    for function, symbol in unit.symbols.items():
        signature = signature_of(function)
        definitions += write_function(unit, signature), _write_entry(unit, signature, symbol)
        yield
    forget_sources()
    entries = [*(f"ptr {symbol}.entry" for symbol in unit.symbols.values()), f"ptr {TABLE}"]
    definitions.append(f"{TABLE} = global [{len(unit.constants)} x i64] zeroinitializer")
    definitions.append(f"@{llvm.ENTRY} = constant [{len(entries)} x ptr] [{', '.join(entries)}]")
    text, needed = module_text(definitions)
    code = Part([*map(path_of, functions), TABLE], needed, llvm.compile_object(text, portable=True))
    return [code, Part([*unit.constants], [], b"")]


def _write_entry(unit: Unit, signature: Signature, symbol: str) -> str:
    """Write its vectorcall. The bytecode gets any call with keywords, or arguments that misfit."""
    out = Writer(unit)
    raised, misfit = out.failed, out.label()
    out.failed = misfit
    fixed = signature.parameters[: -1 if signature.rest else None]
    count = out.op("and", "%flags", ~calls.SPARE_WORD)
    out.require(out.equal("%names", 0), misfit)
    if not signature.rest:
        most = len(fixed) - len(signature.node.args.kwonlyargs)
        out.require(out.compare("sle", count, most), misfit)
    args, home = [], Expressions(out, signature.function.__module__, set())
    for at, (_, type_, default) in enumerate(fixed):
        given = out.local()
        if default is None:
            out.require(out.compare("sgt", count, at), misfit)
        else:
            out.set(given, out.as_object(home.value(default)).word)
        with out.when(out.compare("sgt", count, at)):
            out.set(given, out.load("%args", at * layout.WORD, ""))
        args.append(out.convert(Value(OBJECT, out.get(given)), type_))
    out.failed = raised
    if signature.rest:
        further = out.op("add", "%args", len(fixed) * layout.WORD)
        extra = out.op("sub", count, len(fixed))
        out.require(out.compare("sge", extra, 0), misfit)
        args.append(out.own(out.support("aot_tuple", further, extra, out.literal(()).word)))
    result = out.steal(calls.direct(out, signature, args))
    out.end_statement()
    out.end(f"ret i64 {result}")
    out.place(raised)
    out.clear("%temporaries")
    out.end("ret i64 0")
    out.place(misfit)
    out.c("PyErr_Clear", gives="void")
    bytecode = out.let(f"inttoptr i64 {unit.described(out, BYTECODE)} to ptr")
    out.end(f"ret i64 {out.call(bytecode, *_VECTORCALL)}")
    out.define_arrays()
    return out.definition(f"internal i64 {symbol}.entry({parameters(*_VECTORCALL)}) nounwind")
