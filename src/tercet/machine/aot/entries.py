"""The way from Python into a compiled function: its vectorcall."""

from tercet.machine.aot import calls
from tercet.machine.aot.expressions import Expressions
from tercet.machine.aot.routines import SPARE_WORD
from tercet.machine.aot.types import OBJECT, Signature
from tercet.machine.aot.unit import BYTECODE, Unit
from tercet.machine.aot.values import Value, Writer
from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import parameters
from tercet.machine.codegen.support.writer import counting

_VECTORCALL = ("%function", "%args", "%flags", "%names")


def write_entry(unit: Unit, signature: Signature, symbol: str) -> str:
    """Any call whose arguments do not fit goes to the function's bytecode."""
    out = Writer(unit)
    raised, misfit = out.failed, out.label()
    out.failed = misfit
    count = out.op("and", "%flags", ~SPARE_WORD)
    args = _bind(out, signature, count)
    out.failed = raised
    if signature.rest:
        further, extra = (
            out.op("add", "%args", len(args) * layout.WORD),
            out.op("sub", count, len(args)),
        )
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


def _bind(out: Writer, signature: Signature, count: str) -> list[Value]:
    """Give a value for each parameter but `*args`. Only keyword-only ones may come by name."""
    fixed = signature.parameters[: -1 if signature.rest else None]
    positional = len(fixed) - len(signature.node.args.kwonlyargs)
    if not signature.rest:
        out.require(out.compare("sle", count, positional), out.failed)
    home = Expressions(out, signature.function.__module__, set())
    places = [out.local(first=0) for _ in fixed]
    for at, ((_, _, default), place) in enumerate(zip(fixed, places, strict=True)):
        if default is not None:
            out.set(place, out.as_object(home.value(default)).word)
        if at < positional:
            with out.when(out.compare("sgt", count, at)):
                out.set(place, out.load("%args", at * layout.WORD, ""))
    with out.when(out.compare("ne", "%names", 0)), counting(out, 0, out.size_of("%names")) as nth:
        name = out.load("%names", out.op("add", out.op("shl", nth, 3), layout.TUPLE_ITEMS), "")
        bound = out.label()
        for parameter, place in [*zip(fixed, places, strict=True)][positional:]:
            with out.when(out.equal(name, out.unit.constant(out, parameter.name))):
                out.set(place, out.load("%args", out.op("shl", out.op("add", nth, count), 3), ""))
                out.jump(bound)
        out.jump(out.failed)
        out.place(bound)
    given = (Value(OBJECT, out.check(out.get(place))) for place in places)
    return [out.convert(value, each.type) for value, each in zip(given, fixed, strict=True)]
