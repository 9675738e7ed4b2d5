"""Arithmetic and comparisons: on machine values if both are that, and else by Python."""

import ast

from tercet.machine.aot.types import BOOL, FLOAT, INT, UnsupportedError
from tercet.machine.aot.values import Value, Writer

_ARITHMETIC: dict[type, tuple[str, str, str]] = {
    ast.Add: ("Add", "sadd", "fadd"),
    ast.Sub: ("Subtract", "ssub", "fsub"),
    ast.Mult: ("Multiply", "smul", "fmul"),
    ast.BitAnd: ("And", "and", ""),
    ast.BitOr: ("Or", "or", ""),
    ast.RShift: ("Rshift", "ashr", ""),
    ast.Div: ("TrueDivide", "", ""),
    ast.FloorDiv: ("FloorDivide", "", ""),
    ast.Mod: ("Remainder", "", ""),
}
# In the order of the C API's own numbers for them.
_ORDERS: dict[type, tuple[str, str]] = {
    ast.Lt: ("slt", "olt"), ast.LtE: ("sle", "ole"), ast.Eq: ("eq", "oeq"),
    ast.NotEq: ("ne", "une"), ast.Gt: ("sgt", "ogt"), ast.GtE: ("sge", "oge"),
}  # fmt: skip
_CHECKED = "{i64, i1}"
DECLARATIONS = [
    f"declare {_CHECKED} @llvm.{name}.with.overflow.i64(i64, i64)"
    for name in ("sadd", "ssub", "smul")
]


def arithmetic(
    out: Writer, op: ast.operator, left: Value, right: Value, *, in_place: bool = False
) -> Value:
    if type(op) not in _ARITHMETIC:
        raise UnsupportedError(op)
    name, for_ints, for_floats = _ARITHMETIC[type(op)]
    types = {left.type, right.type}
    if types == {INT} and for_ints in ("and", "or"):
        return Value(INT, out.op(for_ints, left.word, right.word))
    if types == {INT} and for_ints == "ashr":
        out.insist(out.compare("ult", right.word, 64), 0)
        return Value(INT, out.op(for_ints, left.word, right.word))
    if types == {INT} and for_ints:
        intrinsic = f"@llvm.{for_ints}.with.overflow.i64"
        result = out.call(intrinsic, left.word, right.word, gives=_CHECKED)
        out.insist(out.negate(out.let(f"extractvalue {_CHECKED} {result}, 1")), 0)
        return Value(INT, out.let(f"extractvalue {_CHECKED} {result}, 0"))
    if types <= {INT, FLOAT} and for_floats:
        first, second = (out.convert(value, FLOAT).word for value in (left, right))
        return Value(FLOAT, out.let(f"{for_floats} double {first}, {second}"))
    function = f"PyNumber_{'InPlace' * in_place}{name}"
    return out.own(out.c(function, out.argument(left), out.argument(right)))


def compare(out: Writer, op: ast.cmpop, left: Value, right: Value) -> Value:
    types = {left.type, right.type}
    if isinstance(op, ast.Is | ast.IsNot):
        words = out.as_object(left).word, out.as_object(right).word
        return Value(BOOL, out.compare("eq" if isinstance(op, ast.Is) else "ne", *words))
    if isinstance(op, ast.In | ast.NotIn):
        words = out.argument(right), out.argument(left)
        found = _answer(out, out.c("PySequence_Contains", *words, gives="i32"))
        return Value(BOOL, found if isinstance(op, ast.In) else out.negate(found))
    for_ints, for_floats = _ORDERS[type(op)]
    if types == {INT}:
        return Value(BOOL, out.compare(for_ints, left.word, right.word))
    if types <= {INT, FLOAT}:
        first, second = (out.convert(value, FLOAT).word for value in (left, right))
        return Value(BOOL, out.let(f"fcmp {for_floats} double {first}, {second}"))
    code = f"i32 {[*_ORDERS].index(type(op))}"
    return out.own(out.c("PyObject_RichCompare", out.argument(left), out.argument(right), code))


def _answer(out: Writer, status: str) -> str:
    out.require(out.let(f"icmp sge i32 {status}, 0"), out.failed)
    return out.let(f"icmp ne i32 {status}, 0")
