"""AppGameKit's numbers: integers and floats of 32 bits, each held in an ordinary float."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from tercet.languages.aukimi.values.numbers import fast_rounded, fast_wrapped, truncated, wrapped
from tercet.languages.aukimi.values.operators import ARITHMETIC, arithmetic, fast_power, fast_square
from tercet.languages.aukimi.values.storing import PLAIN, fit
from tercet.languages.aukimi.values.types import NUMBER
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import FLOAT, INT, NEVER, Kind
from tercet.runtime.primitive import AnyPrimitive, primitive
from tercet.runtime.task import Task

INTEGER_LIMIT = 2.0**31

_SINGLE = struct.Struct("<f")
_LEAST_NORMAL, _NEARLY_GREATEST = 2.0**-126, 2.0**127
# Veltkamp's splitting: the high part of a float is that float rounded to 53 - 29 bits.
_SPLITTER = 2.0**29 + 1


def single(number: float) -> float:
    """Round to the nearest float of 32 bits."""
    try:
        return float(_SINGLE.unpack(_SINGLE.pack(number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def _fast_single(number: Node) -> Node:
    size = fast.absolute(number)
    fast.require((size < _NEARLY_GREATEST) & ((size >= _LEAST_NORMAL) | size.eq(0.0)))
    scaled = number * _SPLITTER
    return scaled - (scaled - number)


def nearest_integer(number: float) -> float:
    """A half goes to the even side. What is not finite becomes 0."""
    return float(wrapped(round(number))) if math.isfinite(number) else 0.0


def _fast_nearest(number: Node) -> Node:
    return fast.to_float(fast_wrapped(fast_rounded(number)))


def _converted(value: Kind) -> Kind:
    return FLOAT if value & PLAIN else NEVER


@primitive("aukimi.to_float32", returns=_converted)
def to_single(task: Task, value: Any) -> float:
    return single(fit(task, value, NUMBER))


@primitive("aukimi.to_int32", returns=_converted)
def to_nearest(task: Task, value: Any) -> float:
    return nearest_integer(fit(task, value, NUMBER))


@primitive("aukimi.shortest", returns=FLOAT)
def shortest(number: float) -> float:
    """Give the number with the fewest digits that is this one in 32 bits."""
    shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((each for each in shortened if single(each) == number), number)


@primitive("aukimi.unsigned", returns=INT)
def unsigned(number: int, least: int) -> int:
    """Make a number below `least` into a huge one, as a parameter with no sign does."""
    return (number - least & 0xFFFFFFFF) + least


to_single.case(FLOAT)(_fast_single)
to_nearest.case(FLOAT)(_fast_nearest)
unsigned.case(INT, INT)(lambda number, least: (number - least & 0xFFFFFFFF) + least)


def _on_integers(name: str, symbol: str, meaning: Callable[[Any, Any], Any]) -> AnyPrimitive:
    """`meaning` works on floats, on ints and on their nodes alike."""

    def apply(left: float, right: float) -> float:
        # Adding zero turns a negative zero into the plain one.
        result: float = meaning(left, right) + 0.0
        if abs(result) < INTEGER_LIMIT:
            return result
        return float((meaning(wrapped(left), wrapped(right)) + 2**31 & 2**32 - 1) - 2**31)

    def small(left: Node, right: Node) -> Node:
        result: Node = meaning(left, right) + 0.0
        fast.require(fast.absolute(result) < INTEGER_LIMIT)
        return result

    def overflowing(left: Node, right: Node) -> Node:
        fast.require(fast.absolute(meaning(left, right)) >= INTEGER_LIMIT)
        return fast.to_float(fast.wrap(meaning(fast_wrapped(left), fast_wrapped(right)), 32))

    return arithmetic(f"{name}_int32", symbol, apply, small, overflowing)


def _quotient(left: float, right: float) -> float:
    if not right:
        raise Fault("Integer division by zero", "Test the divisor, or make one side a float")
    return float(wrapped(truncated(left / right)))


def _on_floats(name: str, symbol: str, meaning: Any, *cases: Any) -> AnyPrimitive:
    def narrowed(case: Any) -> fast.Body:
        return lambda left, right: _fast_single(case(left, right))

    def apply(left: float, right: float) -> float:
        return single(meaning(left, right))

    return arithmetic(f"{name}_float32", symbol, apply, *map(narrowed, cases or [meaning]))


def _power(base: float, exponent: float) -> float:
    return nearest_integer(single(ARITHMETIC["^"](single(base), exponent)))


def _fast_small_square(base: Node, exponent: Node) -> Node:
    fast.require(fast.absolute(base) < 2.0**12)
    whole = fast.to_float(fast.whole(base))
    return fast_square(whole, exponent)


ON_INTEGERS = {
    "+": _on_integers("add", "+", operator.add),
    "-": _on_integers("subtract", "-", operator.sub),
    "*": _on_integers("multiply", "*", operator.mul),
    "/": arithmetic(
        "divide_int32", "/", _quotient, lambda a, b: fast.to_float(fast_wrapped(a / b))
    ),
    "^": arithmetic("power_int32", "^", _power, _fast_small_square),
}
ON_FLOATS = {
    "+": _on_floats("add", "+", operator.add),
    "-": _on_floats("subtract", "-", operator.sub),
    "*": _on_floats("multiply", "*", operator.mul),
    "/": _on_floats("divide", "/", ARITHMETIC["/"], operator.truediv),
    "^": _on_floats("power", "^", ARITHMETIC["^"], fast_square, fast_power),
}
