"""The operators, and truth."""

import math
import operator
from collections.abc import Callable
from typing import Any

from tercet.languages.aukimi.values.numbers import fast_whole, fast_wrapped, truncated, wrapped
from tercet.languages.aukimi.values.objects import Chain, Handle, Struct, describe, mismatch
from tercet.languages.aukimi.values.places import same_place
from tercet.languages.aukimi.values.text import text_of
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import ANY, BOOL, FLOAT, NEVER, STR, UNSET, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, Held, Primitive, primitive
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING


def _all_numbers(*kinds: Kind) -> Kind:
    return FLOAT if all(kind & FLOAT for kind in kinds) else NEVER


def _not_a_number(symbol: str, *operands: Any) -> Fault:
    value = next(operand for operand in operands if type(operand) is not float)
    hint = "`Val` or `ValFloat` reads the number in a string" if type(value) is str else ""
    return mismatch(f"a number for `{symbol}`", value, hint)


def arithmetic(
    name: str, symbol: str, meaning: Callable[[float, float], float], *cases: fast.Body
) -> AnyPrimitive:
    def apply(left: Any, right: Any) -> float:
        if type(left) is not float or type(right) is not float:
            raise _not_a_number(symbol, left, right)
        return meaning(left, right)

    made = Primitive(f"aukimi.{name}", apply, returns=_all_numbers)
    for case in cases:
        made.case(FLOAT, FLOAT)(case)
    return made


def _bitwise(name: str, symbol: str, meaning: Callable[[Any, Any], Any]) -> AnyPrimitive:
    """`meaning` works on ints and on their nodes alike."""
    return arithmetic(
        name,
        symbol,
        lambda a, b: float((meaning(wrapped(a), wrapped(b)) + 2**31 & 2**32 - 1) - 2**31),
        lambda a, b: fast.to_float(fast.wrap(meaning(fast_wrapped(a), fast_wrapped(b)), 32)),
    )


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _quotient(left: float, right: float) -> float:
    if not right:
        raise Fault("Division by zero", "Test the divisor before `DIV`")
    return truncated(left / right)


def _remainder(left: float, right: float) -> float:
    if not right:
        raise Fault("Division by zero", "Test the divisor before `MOD`")
    # Adding zero turns a negative zero into the plain one that integers give.
    return math.fmod(left, right) + 0.0 if math.isfinite(left) else math.nan


def power(base: float, exponent: float) -> float:
    if exponent == 2:
        return base * base
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and not exponent.is_integer():
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def fast_square(base: Node, exponent: Node) -> Node:
    fast.require(exponent.eq(2.0))
    return base * base


def fast_power(base: Node, exponent: Node) -> Node:
    fast.require(exponent.ne(2.0))
    return fast.libm("pow", base, exponent)


def _sum_kind(left: Kind, right: Kind) -> Kind:
    return _all_numbers(left, right) | (left | right) & STR


@primitive("aukimi.add", returns=_sum_kind)
def add(task: Task, left: Any, right: Any) -> Any:
    if type(left) is float and type(right) is float:
        return left + right
    if type(left) is not str and type(right) is not str:
        raise _not_a_number("+", left, right)
    return join(task, text_of(task, left), text_of(task, right))


@primitive("aukimi.join", returns=STR)
def join(task: Task, left: str, right: str) -> str:
    task.allocate_text(len(left) + len(right), left, right)
    return left + right


add.case(FLOAT, FLOAT)(operator.add)
add.case(STR, STR)(fast.concat)
add.case(STR, FLOAT)(lambda text, number: fast.concat(text, fast_whole(number)))
add.case(FLOAT, STR)(lambda number, text: fast.concat(fast_whole(number), text))
join.case(STR, STR)(fast.concat)

add_numbers = arithmetic("add_numbers", "+", operator.add, operator.add)
ARITHMETIC = {
    "-": arithmetic("subtract", "-", operator.sub, operator.sub),
    "*": arithmetic("multiply", "*", operator.mul, operator.mul),
    "/": arithmetic("divide", "/", _divide, operator.truediv),
    "^": arithmetic("power", "^", power, fast_square, fast_power),
    "DIV": arithmetic(
        "quotient", "DIV", _quotient, lambda a, b: fast.to_float(fast.truncate(a / b))
    ),
    "MOD": arithmetic(
        "remainder",
        "MOD",
        _remainder,
        lambda a, b: fast.to_float(fast.remainder(fast.whole(a), fast.whole(b))),
        lambda a, b: fast.libm("fmod", a, b) + 0.0,
    ),
}
BITWISE = {
    "&&": _bitwise("bit_and", "&&", operator.and_),
    "||": _bitwise("bit_or", "||", operator.or_),
    "~~": _bitwise("bit_xor", "~~", operator.xor),
    "<<": _bitwise("shift_left", "<<", lambda bits, count: bits << (count & 31)),
    ">>": _bitwise("shift_right", ">>", lambda bits, count: (bits & 0xFFFFFFFF) >> (count & 31)),
}


def _unary(name: str, symbol: str, meaning: Callable[[float], float], case: fast.Body) -> Any:
    def apply(value: Any) -> float:
        if type(value) is not float:
            raise _not_a_number(symbol, value)
        return meaning(value)

    made = Primitive(f"aukimi.{name}", apply, returns=_all_numbers)
    made.case(FLOAT)(case)
    return made


UNARY: dict[str, AnyPrimitive] = {
    "-": _unary("negate", "-", operator.neg, operator.neg),
    "+": _unary("plus", "+", operator.pos, lambda value: value),
    "!": _unary(
        "bit_not", "!", lambda n: float(~wrapped(n)), lambda n: fast.to_float(~fast_wrapped(n))
    ),
}
bound = _unary("bound", "FOR", operator.pos, lambda value: value)


# Comparisons


def _cannot_compare(left: Any, right: Any) -> Fault:
    if {type(left), type(right)} == {float, str}:
        hint = "Convert one side with `Val` or `Str`"
    else:
        hint = "Only numbers and strings have an order; compare fields or elements one by one"
    return Fault(f"Cannot compare {describe(left)} with {describe(right)}", hint)


@primitive("aukimi.equal", returns=BOOL)
def equal(task: Task, left: Any, right: Any) -> bool:
    if type(left) is type(right):
        if type(left) is str:
            task.bulk(min(len(left), len(right)))
        if type(left) is str or type(left) is float:
            return bool(left == right)
        if type(left) is Handle:
            return same_place(task, left, right)
    if any(isinstance(side, list | dict | Struct | Chain) for side in (left, right)):
        raise _cannot_compare(left, right)
    return left is right


def _on_short_strings(compare: fast.Body) -> fast.Body:
    def case(left: Node, right: Node) -> fast.Term:
        fast.require(fast.length(right) <= SMALL)
        return compare(left, right)

    return case


equal.case(FLOAT, FLOAT)(Node.eq)
equal.case(STR, STR)(_on_short_strings(Node.eq))


def _ordering(name: str, compare: Callable[[Any, Any], Any]) -> AnyPrimitive:
    def apply(task: Task, left: Any, right: Any) -> bool:
        if type(left) is not type(right) or type(left) not in (float, str):
            raise _cannot_compare(left, right)
        if type(left) is str:
            task.bulk(min(len(left), len(right)))
        return bool(compare(left, right))

    made = Primitive(
        f"aukimi.{name}", apply, returns=lambda a, b: BOOL if a & b & (FLOAT | STR) else NEVER
    )
    made.case(FLOAT, FLOAT)(compare)
    made.case(STR, STR)(_on_short_strings(compare))
    return made


ORDERINGS = {
    "<": _ordering("less", operator.lt),
    "<=": _ordering("at_most", operator.le),
    ">": _ordering("greater", operator.gt),
    ">=": _ordering("at_least", operator.ge),
}


@primitive("aukimi.within", returns=BOOL)
def within(counter: Any, last: float, step: float) -> bool:
    """Whether a `FOR` whose direction is that of `step` has another pass to make."""
    return bool(bound(counter) >= last if step < 0 else bound(counter) <= last)


@within.case(FLOAT, FLOAT, FLOAT)
def _(counter: Node, last: Node, step: Node) -> Node:
    return fast.select(step < 0.0, counter >= last, counter <= last)


# Truth


@primitive("aukimi.truth", returns=BOOL)
def truth(value: Held) -> bool:
    if type(value) in (float, bool):
        return bool(abs(value) > 0)
    return value is not None and value != ""


truth.case(FLOAT)(lambda value: fast.absolute(value) > 0.0)
truth.case(BOOL)(lambda value: value)
truth.case(STR)(lambda value: fast.length(value) > 0)


@primitive("aukimi.flag", returns=FLOAT)
def flag(condition: bool) -> float:
    return 1.0 if condition else 0.0


flag.case(BOOL)(lambda condition: fast.select(condition, 1.0, 0.0))


@primitive("aukimi.not", returns=BOOL)
def negation(condition: bool) -> bool:
    return not condition


negation.case(BOOL)(operator.invert)


@primitive("aukimi.xor", returns=BOOL)
def either(left: bool, right: bool) -> bool:
    return left != right


either.case(BOOL, BOOL)(operator.xor)


@primitive("aukimi.or_default", returns=lambda value, default: value & ~UNSET | default)
def or_default(value: Held, default: Held) -> Any:
    return default if value is MISSING else value


or_default.case(VALUE, ANY)(lambda value, default: value)
or_default.case(UNSET, ANY)(lambda value, default: default)
