"""Arithmetic, comparison and truth. A test gives a condition, and `flag` makes that 1 or 0."""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from tercet.languages.uo.values.conversions import integer_of
from tercet.languages.uo.values.numerals import read_float, read_integer
from tercet.languages.uo.values.objects import HOST_NULL, JsonNull, Structure, describe, wrapped
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node, to_float
from tercet.runtime.kinds import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    NUMBER,
    OBJECT,
    STR,
    TRUE,
    VALUE,
    Kind,
)
from tercet.runtime.primitive import AnyPrimitive, Held, Primitive, primitive
from tercet.runtime.task import Task

NUMBERS = (int, float)

_Operation = Callable[[Any, Any], Any]


def _misfit(symbol: str, left: Any, right: Any, wanted: str = "two numbers") -> Fault:
    hint = ""
    if left is None or right is None:
        hint = "A `Var` with no initial value holds Unit, and so does the result of a Sub."
    elif symbol == "+" and str in (type(left), type(right)):
        hint = '`+` and `&` convert nothing. To join, write `"Total: " & CStr(n)`.'
    elif type(left) is type(right) is str and symbol[0] in "<>":
        hint = f"To order text, write `StrComp(a, b) {symbol} 0`."
    elif str in (type(left), type(right)):
        hint = "`Val(text)` reads a number out of text."
    return Fault(f"`{symbol}` needs {wanted}, not {describe(left)} and {describe(right)}", hint)


# Arithmetic


def _number_kind(left: Kind, right: Kind) -> Kind:
    mixed = left & NUMBER and right & NUMBER and (left | right) & FLOAT
    return left & right & INT | (FLOAT if mixed else NEVER)


def _number_cases(target: AnyPrimitive, operation: _Operation) -> None:
    target.case(INT, INT)(lambda left, right: fast.wrap(operation(left, right), 32))
    target.case(NUMBER, NUMBER)(lambda left, right: operation(to_float(left), to_float(right)))


def _arithmetic(name: str, symbol: str, operation: _Operation) -> AnyPrimitive:
    def compute(left: Any, right: Any) -> Any:
        if type(left) not in NUMBERS or type(right) not in NUMBERS:
            raise _misfit(symbol, left, right)
        result = operation(left, right)
        return wrapped(result) if type(result) is int else result

    declared = Primitive(name, compute, returns=_number_kind)
    _number_cases(declared, operation)
    return declared


subtract = _arithmetic("uo.subtract", "-", operator.sub)
multiply = _arithmetic("uo.multiply", "*", operator.mul)


@primitive("uo.add", returns=lambda left, right: _number_kind(left, right) | left & right & STR)
def add(task: Task, left: Any, right: Any) -> Any:
    if type(left) is str and type(right) is str:
        task.allocate_text(len(left) + len(right), left, right)
        return left + right
    if type(left) not in NUMBERS or type(right) not in NUMBERS:
        raise _misfit("+", left, right, "two numbers or two Strings")
    result = left + right
    return wrapped(result) if type(result) is int else result


_number_cases(add, operator.add)
add.case(STR, STR)(fast.concat)


@primitive(
    "uo.divide", returns=lambda left, right: FLOAT if left & NUMBER and right & NUMBER else NEVER
)
def divide(left: Any, right: Any) -> float:
    if type(left) not in NUMBERS or type(right) not in NUMBERS:
        raise _misfit("/", left, right)
    return float(left / right if right else left * math.copysign(math.inf, right))


@divide.case(NUMBER, NUMBER)
def _(left: Node, right: Node) -> Node:
    return to_float(left) / to_float(right)


def remainder(dividend: int, divisor: int) -> int:
    if divisor == 0:
        raise Fault("BASIC Mod cannot divide by zero")
    rest = abs(dividend) % abs(divisor)
    return -rest if dividend < 0 else rest


@primitive("uo.modulo", returns=lambda left, right: NEVER if NONE in (left, right) else INT)
def modulo(task: Task, left: Any, right: Any) -> int:
    return remainder(integer_of(task, left), integer_of(task, right))


modulo.case(INT, INT)(fast.remainder)


@primitive("uo.negate", returns=lambda value: value & NUMBER)
def negate(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise Fault(f"`-` needs a number, not {describe(value)}")
    return wrapped(-value) if type(value) is int else -value


negate.case(INT)(lambda value: fast.wrap(-value, 32))
negate.case(FLOAT)(operator.neg)

ARITHMETIC: dict[str, AnyPrimitive] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "mod": modulo,
}


# Comparison


def equal_values(task: Task, left: Any, right: Any) -> bool:
    if isinstance(left, NUMBERS):
        return isinstance(right, NUMBERS) and left == right
    if left is HOST_NULL or right is HOST_NULL:
        return all(side is None or type(side) is JsonNull for side in (left, right))
    if type(left) is str and type(right) is str:
        task.bulk(min(len(left), len(right)))
        return left == right
    if isinstance(left, Structure) and isinstance(right, Structure):
        return _equal_structures(task, left, right)
    return left is right


def _equal_structures(task: Task, left: Structure, right: Structure) -> bool:
    # Structures share their parts, so without `met` the work could double at each level.
    met = set()
    pairs = [(left, right)]
    while pairs:
        left, right = pairs.pop()
        if type(left) is not type(right):
            return False
        task.charge(4 * len(left.slots))
        for slot in left.slots:
            one, other = getattr(left, slot), getattr(right, slot)
            if not (isinstance(one, Structure) and isinstance(other, Structure)):
                if not equal_values(task, one, other):
                    return False
            elif (key := id(one) << 64 | id(other)) not in met:
                met.add(key)
                pairs.append((one, other))
    return True


def _equality(name: str, *, negated: bool, structures: bool) -> AnyPrimitive:
    def compare(task: Task, left: Held, right: Held) -> bool:
        if not structures and isinstance(left, Structure):
            return (left is right) != negated
        return equal_values(task, left, right) != negated

    def result(equal: Node) -> Node:
        return ~equal if negated else equal

    def texts(left: Node, right: Node) -> Node:
        fast.require(fast.length(right) <= SMALL)
        return result(left.eq(right))

    def identical(left: Node, right: Node) -> Node:
        null = fast.constant(HOST_NULL)
        fast.require(~fast.same(left, null) & ~fast.same(right, null))
        return result(fast.same(left, right))

    declared = Primitive(name, compare, returns=BOOL)
    declared.case(INT, INT)(lambda left, right: result(left.eq(right)))
    declared.case(NUMBER, NUMBER)(lambda left, right: result(to_float(left).eq(to_float(right))))
    declared.case(STR, STR)(texts)
    by_identity = NONE if structures else NONE | OBJECT
    declared.case(VALUE, by_identity)(identical)
    declared.case(BOOL, INT)(lambda left, right: result(fast.select(left, 1, 0).eq(right)))
    return declared


def _as_number(task: Task, value: Any) -> Any:
    """Read a serial, or other text, as the number that it spells. All else counts as 0."""
    if type(value) is not str:
        return value if type(value) in NUMBERS else 0
    return read_integer(task, value) or read_float(task, value) or 0


def _ordering(name: str, symbol: str, operation: _Operation, *, lenient: bool) -> AnyPrimitive:
    def strictly(left: Any, right: Any) -> Any:
        if type(left) not in NUMBERS or type(right) not in NUMBERS:
            raise _misfit(symbol, left, right)
        return operation(left, right)

    def leniently(task: Task, left: Any, right: Any) -> Any:
        return operation(_as_number(task, left), _as_number(task, right))

    def kind(left: Kind, right: Kind) -> Kind:
        return BOOL if lenient or (left & NUMBER and right & NUMBER) else NEVER

    function: Callable[..., Any] = leniently if lenient else strictly
    declared = Primitive(name, function, returns=kind)
    declared.case(INT, INT)(operation)
    declared.case(NUMBER, NUMBER)(lambda left, right: operation(to_float(left), to_float(right)))
    return declared


@cache
def comparisons(*, lenient: bool = False, structures: bool = True) -> dict[str, AnyPrimitive]:
    """Return the primitive for each comparison.

    With `lenient`, ordering reads text as a number and never fails. Without `structures`, all
    objects compare by identity, which has a fast path.
    """
    return {
        "=": _equality("uo.equal", negated=False, structures=structures),
        "<>": _equality("uo.unequal", negated=True, structures=structures),
        "<": _ordering("uo.less", "<", operator.lt, lenient=lenient),
        "<=": _ordering("uo.at_most", "<=", operator.le, lenient=lenient),
        ">": _ordering("uo.greater", ">", operator.gt, lenient=lenient),
        ">=": _ordering("uo.at_least", ">=", operator.ge, lenient=lenient),
    }


@primitive("uo.same", returns=BOOL)
def same(value: Held, known: object) -> bool:
    return value is known


same.case(ANY, OBJECT)(fast.same)


# Truth


@primitive("uo.truth", returns=lambda value: BOOL if value & ~(STR | NONE) else TRUE)
def truth(value: Held) -> bool:
    return value is not HOST_NULL and bool(value != 0)


@primitive("uo.strict_truth", returns=lambda value: BOOL if value & ~(STR | NONE) else NEVER)
def strict_truth(value: Held) -> bool:
    if value is HOST_NULL:
        return False
    if not isinstance(value, NUMBERS):
        raise Fault(
            f"`And`, `Or`, `AndAlso` and `OrElse` need numbers, not {describe(value)}",
            'Compare it first, as in `name <> "" And ...`.',
        )
    return bool(value != 0)


@primitive("uo.lenient_truth", returns=BOOL)
def lenient_truth(task: Task, value: Held) -> bool:
    """Test as `injection` does, where a search that finds nothing gives `""` or `"0x00000000"`."""
    if type(value) is str:
        return value != "" and read_integer(task, value) != 0
    return truth(value)


for _test in (truth, strict_truth, lenient_truth):
    _test.case(INT)(lambda value: value.ne(0))
    _test.case(BOOL)(lambda value: value)


def _connective(name: str, operation: _Operation) -> AnyPrimitive:
    def apply(left: bool, right: bool) -> Any:
        return operation(left, right)

    declared = Primitive(name, apply, returns=BOOL)
    declared.case(BOOL, BOOL)(operation)
    return declared


both = _connective("uo.and", operator.and_)
either = _connective("uo.or", operator.or_)
differ = _connective("uo.xor", operator.xor)


@primitive("uo.not", returns=BOOL)
def negation(condition: bool) -> bool:
    return not condition


negation.case(BOOL)(operator.invert)


@primitive("uo.flag", returns=INT)
def flag(condition: bool) -> int:
    return int(condition)


flag.case(BOOL)(lambda condition: fast.select(condition, 1, 0))
