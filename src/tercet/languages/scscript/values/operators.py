"""The operators, as primitives."""

import math
import operator
from collections.abc import Callable
from typing import Any

from tercet.languages.scscript.values.objects import (
    INT_MAX,
    INT_MIN,
    conversion_hint,
    describe,
    plain,
    wrap,
)
from tercet.languages.scscript.values.printing import as_text
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import (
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

_NUMBERS = (int, float)
_WORDS = BOOL | NONE
# Every Int of a smaller size is a Flt exactly.
_EXACT = 2.0**53


def _mismatch(sign: str, wanted: str, left: Any, right: Any, hint: str) -> Fault:
    return Fault(f"`{sign}` needs {wanted}, but got {describe(left)} and {describe(right)}", hint)


def _not_numbers(sign: str, left: Any, right: Any) -> Fault:
    culprit = right if type(left) in _NUMBERS else left
    return _mismatch(sign, "two numbers", left, right, conversion_hint(culprit, float))


# Arithmetic


def _arithmetic(left: Kind, right: Kind) -> Kind:
    mixed = left & NUMBER and right & NUMBER and (left | right) & FLOAT
    return left & right & INT | (FLOAT if mixed else NEVER)


@primitive("sc.join", returns=STR)
def join(task: Task, left: str, right: str) -> str:
    task.allocate_text(len(left) + len(right), left, right)
    return left + right


@primitive("sc.add", returns=lambda left, right: _arithmetic(left, right) | (left | right) & STR)
def add(task: Task, left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        return wrap(left + right)
    if type(left) is str or type(right) is str:
        return join.function(task, as_text.function(task, left), as_text.function(task, right))
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return left + right
    hint = "`Arr.Push(a, v)` adds to an array" if type(left) is list else ""
    raise _mismatch("+", "two numbers or a Str", left, right, hint)


def _add_number_cases(target: AnyPrimitive, compute: Callable[[Any, Any], Any]) -> None:
    target.case(INT, INT)(lambda left, right: fast.wrap(compute(left, right), 64))
    target.case(NUMBER, NUMBER)(lambda a, b: compute(fast.to_float(a), fast.to_float(b)))


_add_number_cases(add, operator.add)
for _pair in ((STR, STR), (STR, INT), (INT, STR)):
    add.case(*_pair)(fast.concat)
join.case(STR, STR)(fast.concat)


def _wrapping(name: str, sign: str, compute: Callable[[Any, Any], Any]) -> AnyPrimitive:
    def apply(left: Any, right: Any) -> Any:
        if type(left) is int and type(right) is int:
            return wrap(compute(left, right))
        if type(left) in _NUMBERS and type(right) in _NUMBERS:
            return compute(left, right)
        raise _not_numbers(sign, left, right)

    result = Primitive(name, apply, returns=_arithmetic)
    _add_number_cases(result, compute)
    return result


def _truncated(left: int, right: int) -> int:
    if right == 0:
        raise Fault("Division by zero", "Test the divisor first")
    size = abs(left) // abs(right)
    return size if (left < 0) == (right < 0) else -size


@primitive("sc.divide", returns=_arithmetic)
def divide(left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        return wrap(_truncated(left, right))
    if type(left) not in _NUMBERS or type(right) not in _NUMBERS:
        raise _not_numbers("/", left, right)
    return left / right if right else left * math.copysign(math.inf, right)


@primitive("sc.remainder", returns=_arithmetic)
def remainder(left: Any, right: Any) -> Any:
    if type(left) is int and type(right) is int:
        return left - _truncated(left, right) * right
    if type(left) not in _NUMBERS or type(right) not in _NUMBERS:
        raise _not_numbers("%", left, right)
    return math.fmod(left, right) if right and not math.isinf(left) else math.nan


# Two Ints that the first case gives up must not reach a case for floats.
divide.case(INT, INT)(fast.quotient)
remainder.case(INT, INT)(fast.remainder)
for _kinds in ((NUMBER, FLOAT), (FLOAT, INT)):
    divide.case(*_kinds)(lambda a, b: fast.to_float(a) / fast.to_float(b))
    remainder.case(*_kinds)(lambda a, b: fast.libm("fmod", fast.to_float(a), fast.to_float(b)))


def _bitwise(name: str, sign: str, compute: Callable[[Any, Any], Any]) -> AnyPrimitive:
    shifts = sign in ("<<", ">>")

    def apply(left: Any, right: Any) -> int:
        if type(left) is not int or type(right) is not int:
            culprit = right if type(left) is int else left
            raise _mismatch(sign, "two Ints", left, right, conversion_hint(culprit, int))
        if shifts and not 0 <= right < 64:
            raise Fault(f"A shift count must be from 0 to 63, but this is {right}")
        return wrap(compute(left, right))

    result = Primitive(name, apply, returns=lambda left, right: left & right & INT)
    result.case(INT, INT)((lambda a, b: fast.wrap(a << b, 64)) if sign == "<<" else compute)
    return result


def _number(sign: str, value: Any) -> Any:
    if type(value) not in _NUMBERS:
        message = f"`{sign}` needs a number, but got {describe(value)}"
        raise Fault(message, conversion_hint(value, float))
    return value


@primitive("sc.negate", returns=lambda value: value & NUMBER)
def negate(value: Any) -> Any:
    return wrap(-value) if type(value) is int else -_number("-", value)


negate.case(INT)(lambda value: fast.wrap(-value, 64))
negate.case(FLOAT)(operator.neg)


@primitive("sc.plus", returns=lambda value: value & NUMBER)
def plus(value: Any) -> Any:
    return _number("+", value)


plus.case(NUMBER)(lambda value: value)


@primitive("sc.invert", returns=lambda value: value & INT)
def invert(value: Any) -> int:
    if type(value) is not int:
        raise Fault(f"`~` needs an Int, but got {describe(value)}", conversion_hint(value, int))
    return ~value


invert.case(INT)(operator.invert)


@primitive("sc.step", returns=lambda value, by: value & NUMBER)
def step(value: Any, by: int) -> Any:
    return wrap(value + by) if type(value) is int else _number("++" if by > 0 else "--", value) + by


_add_number_cases(step, operator.add)


@primitive("sc.text_base", returns=lambda value: value)
def text_base(value: Held) -> Any:
    """Give the empty Str for a Str, and any other value as it is."""
    return "" if type(value) is str else value


text_base.case(VALUE & ~STR)(lambda value: value)
text_base.case(STR)(lambda value: "")


# Conditions


@primitive("sc.truth", returns=BOOL)
def truth(value: Held) -> bool:
    return bool(value) if type(plain(value)) in (int, float, str) else True


truth.case(INT)(lambda value: value.ne(0))
truth.case(BOOL)(lambda value: value)
truth.case(NONE)(lambda value: False)
truth.case(OBJECT)(lambda value: True)
truth.case(FLOAT)(lambda value: value.ne(0.0))
truth.case(STR)(lambda value: fast.length(value) > 0)


@primitive("sc.flag", returns=INT)
def flag(condition: bool) -> int:
    return 1 if condition else 0


flag.case(BOOL)(lambda condition: fast.select(condition, 1, 0))


def _add_comparison_cases(target: AnyPrimitive, compare: Callable[[Node, Node], Node]) -> None:
    target.case(INT, INT)(compare)
    target.case(FLOAT, FLOAT)(compare)

    @target.case(NUMBER, NUMBER)
    def _(left: Node, right: Node) -> Node:
        # Rounding the left side cannot carry it across a right side that is exact.
        bound = fast.to_float(right)
        fast.require(fast.absolute(bound) < _EXACT)
        return compare(fast.to_float(left), bound)

    @target.case(STR, STR)
    def _(left: Node, right: Node) -> Node:
        fast.require(fast.length(right) <= SMALL)
        return compare(left, right)


@primitive("sc.equal", returns=BOOL)
def equal(task: Task, left: Held, right: Held) -> bool:
    left, right = plain(left), plain(right)
    if type(left) is str and type(right) is str:
        task.bulk(min(len(left), len(right)))
        return left == right
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return bool(left == right)
    return left is right


def _fast_plain(word: Node) -> Node:
    return fast.select(fast.matches(word, TRUE), 1, 0)


_add_comparison_cases(equal, Node.eq)
equal.case(OBJECT, VALUE)(fast.same)
equal.case(VALUE & ~OBJECT, OBJECT)(lambda left, right: False)
equal.case(STR, _WORDS)(lambda left, right: False)
equal.case(_WORDS, _WORDS)(lambda left, right: _fast_plain(left).eq(_fast_plain(right)))
equal.case(_WORDS, INT)(lambda left, right: _fast_plain(left).eq(right))
equal.case(INT, _WORDS)(lambda left, right: left.eq(_fast_plain(right)))


def _ordered(left: Kind, right: Kind) -> Kind:
    return BOOL if (left & NUMBER and right & NUMBER) or left & right & STR else NEVER


def _ordering(name: str, sign: str, compare: Callable[[Any, Any], Any]) -> AnyPrimitive:
    def apply(task: Task, left: Any, right: Any) -> Any:
        if type(left) is str and type(right) is str:
            task.bulk(min(len(left), len(right)))
        elif type(left) not in _NUMBERS or type(right) not in _NUMBERS:
            raise unordered(sign, left, right)
        return compare(left, right)

    result = Primitive(name, apply, returns=_ordered)
    _add_comparison_cases(result, compare)
    return result


def unordered(sign: str, left: Any, right: Any) -> Fault:
    mixed = {type(left), type(right)} in ({int, str}, {float, str})
    hint = "`S[I]` is an Int: compare it with a character such as `'a'`, or convert one side"
    return _mismatch(sign, "two numbers or two Strs", left, right, hint if mixed else "")


# Switches


@primitive("sc.switch.number", returns=INT)
def switch_number(value: Any, otherwise: int) -> int:
    """Give the Int that is `==` to `value`, if there is one."""
    if type(value) is float and value.is_integer() and INT_MIN <= value <= INT_MAX:
        return int(value)
    return value if type(value) is int else otherwise


switch_number.case(INT, INT)(lambda value, otherwise: value)


@primitive("sc.switch.arm", returns=INT)
def switch_arm(task: Task, arms: dict[Any, int], value: Any) -> int:
    """Give the number of the arm whose label is `==` to `value`, or -1."""
    if type(value) is str:
        task.bulk(len(value))
    return arms.get(value, -1) if type(value) in (int, float, str) else -1


@switch_arm.case(dict, STR)
def _(arms: Node, value: Node) -> Node:
    fast.require(fast.length(value) <= SMALL)
    return fast.expect(fast.lookup(arms, value), INT)


@switch_arm.case(dict, STR)
def _(arms: Node, value: Node) -> int:
    fast.require(fast.length(value) <= SMALL)
    fast.require(~fast.has_key(arms, value))
    return -1


UNARY: dict[str, AnyPrimitive] = {"-": negate, "+": plus, "~": invert}
ARITHMETIC: dict[str, AnyPrimitive] = {
    "+": add,
    "-": _wrapping("sc.subtract", "-", operator.sub),
    "*": _wrapping("sc.multiply", "*", operator.mul),
    "/": divide,
    "%": remainder,
    "&": _bitwise("sc.and", "&", operator.and_),
    "|": _bitwise("sc.or", "|", operator.or_),
    "^": _bitwise("sc.xor", "^", operator.xor),
    "<<": _bitwise("sc.shift_left", "<<", operator.lshift),
    ">>": _bitwise("sc.shift_right", ">>", operator.rshift),
}
COMPARISONS: dict[str, AnyPrimitive] = {
    "==": equal,
    "<": _ordering("sc.less", "<", operator.lt),
    "<=": _ordering("sc.at_most", "<=", operator.le),
    ">": _ordering("sc.greater", ">", operator.gt),
    ">=": _ordering("sc.at_least", ">=", operator.ge),
}
