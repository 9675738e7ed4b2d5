"""Numbers, as in C: angles are in radians, and outside its domain a function gives `nan`."""

import math
from collections.abc import Callable
from typing import Any

from tercet.languages.scscript.library.group import A_NUMBER, AN_INT, Group
from tercet.languages.scscript.values.objects import INT_MAX, wrap
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import FLOAT, INT, NUMBER, Kind
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import Task
from tercet.runtime.values import Cell

GROUP = Group("Math")
GROUP.namespace["Pi"] = math.pi


@GROUP.function("Abs(x)", A_NUMBER, returns=lambda x: x & NUMBER)
def absolute(task: Task, x: Any) -> Any:
    """Give `x` without its sign. An Int stays an Int."""
    return wrap(abs(x)) if type(x) is int else abs(x)


absolute.case(INT)(lambda x: fast.select(x < 0, fast.wrap(-x, 64), x))
absolute.case(FLOAT)(fast.absolute)


def _either(a: Kind, b: Kind) -> Kind:
    return (a | b) & NUMBER


@GROUP.function("Min(a, b)", A_NUMBER, A_NUMBER, returns=_either)
def least(task: Task, a: Any, b: Any) -> Any:
    """Give the smaller number, as it is; `a` if they are equal."""
    return b if b < a else a


@GROUP.function("Max(a, b)", A_NUMBER, A_NUMBER, returns=_either)
def greatest(task: Task, a: Any, b: Any) -> Any:
    """Give the larger number, as it is; `a` if they are equal."""
    return b if b > a else a


def _add_choice_cases(target: AnyPrimitive, beats: Callable[[Node, Node], Node]) -> None:
    def winner(first: Node, second: Node) -> Node:
        fast.require(beats(fast.to_float(first), fast.to_float(second)))
        return first

    for kind in (INT, FLOAT):
        target.case(kind, kind)(lambda a, b: fast.select(beats(b, a), b, a))
    target.case(NUMBER, NUMBER)(winner)
    target.case(NUMBER, NUMBER)(lambda a, b: winner(b, a))


_add_choice_cases(least, Node.__lt__)
_add_choice_cases(greatest, Node.__gt__)


def _floor(x: float) -> float:
    return math.copysign(math.floor(x), x) if math.isfinite(x) else x


@GROUP.function("Floor(x)", A_NUMBER, returns=FLOAT)
def floor(task: Task, x: float) -> float:
    """Round down, to a Flt."""
    return _floor(float(x))


@GROUP.function("Ceil(x)", A_NUMBER, returns=FLOAT)
def ceil(task: Task, x: float) -> float:
    """Round up, to a Flt."""
    return -_floor(-float(x))


@GROUP.function("Round(x)", A_NUMBER, returns=FLOAT)
def nearest(task: Task, x: float) -> float:
    """Round to the nearest whole Flt, and a half away from zero."""
    size = abs(float(x))
    whole = _floor(size)
    return math.copysign(whole + (size - whole >= 0.5), x)


@nearest.case(FLOAT)
def _(x: Node) -> Node:
    size = fast.absolute(x)
    whole = fast.floor(size)
    rounded = fast.select(size - whole >= 0.5, whole + 1.0, whole)
    return fast.select(x < 0.0, -rounded, fast.select(x > 0.0, rounded, x))


floor.case(FLOAT)(fast.floor)
ceil.case(FLOAT)(lambda x: -fast.floor(-x))
for _rounding in (floor, ceil, nearest):
    _rounding.case(INT)(fast.to_float)


@GROUP.function("Sqrt(x)", A_NUMBER, returns=FLOAT)
def sqrt(task: Task, x: float) -> float:
    """Give the square root."""
    return math.sqrt(x) if x >= 0 else math.nan


@GROUP.function("Pow(x, y)", A_NUMBER, A_NUMBER, returns=FLOAT)
def power(task: Task, x: float, y: float) -> float:
    """Give `x` to the power `y`, as a Flt."""
    try:
        return math.pow(x, y)
    except (OverflowError, ValueError):
        if x < 0 and not float(y).is_integer():
            return math.nan
        return math.copysign(math.inf, x) if float(y) % 2 == 1 else math.inf


@GROUP.function("Exp(x)", A_NUMBER, returns=FLOAT)
def exp(task: Task, x: float) -> float:
    """Give e to the power `x`."""
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


@GROUP.function("Log(x)", A_NUMBER, returns=FLOAT)
def log(task: Task, x: float) -> float:
    """Give the natural logarithm."""
    if x > 0:
        return math.log(float(x))
    return -math.inf if x == 0 else math.nan


@GROUP.function("Sin(x)", A_NUMBER, returns=FLOAT)
def sin(task: Task, x: float) -> float:
    """Give the sine."""
    return math.sin(x) if math.isfinite(x) else math.nan


@GROUP.function("Cos(x)", A_NUMBER, returns=FLOAT)
def cos(task: Task, x: float) -> float:
    """Give the cosine."""
    return math.cos(x) if math.isfinite(x) else math.nan


@GROUP.function("Tan(x)", A_NUMBER, returns=FLOAT)
def tan(task: Task, x: float) -> float:
    """Give the tangent."""
    return math.tan(x) if math.isfinite(x) else math.nan


@GROUP.function("Atan2(y, x)", A_NUMBER, A_NUMBER, returns=FLOAT)
def atan2(task: Task, y: float, x: float) -> float:
    """Give the angle of the point (`x`, `y`), from -Pi to Pi."""
    return math.atan2(y, x)


def _add_libm_case(target: AnyPrimitive, count: int) -> None:
    name = target.name.removeprefix("Math.").lower()
    target.case(*[NUMBER] * count)(lambda *xs: fast.libm(name, *map(fast.to_float, xs)))


for _function in (sqrt, exp, log, sin, cos, tan):
    _add_libm_case(_function, 1)
for _function in (power, atan2):
    _add_libm_case(_function, 2)


def _draw(state: Any, fit: Callable[[Any], Any]) -> tuple[Any, Any]:
    """Take one step of SplitMix64, on ints or on nodes. Return the new state, and 63 bits."""

    def mixed(bits: Any, shift: int) -> Any:
        return bits ^ ((bits >> shift) & (2 ** (64 - shift) - 1))

    state = fit(state + wrap(0x9E3779B97F4A7C15))
    bits = fit(mixed(state, 30) * wrap(0xBF58476D1CE4E5B9))
    bits = fit(mixed(bits, 27) * wrap(0x94D049BB133111EB))
    return state, mixed(bits, 31) & INT_MAX


@GROUP.function("Rand(n)", AN_INT, random=True)
def rand(task: Task, state: Cell, bound: int) -> int:
    """Give a random Int from 0 to `n - 1`."""
    if bound <= 0:
        raise Fault(f"`Math.Rand` needs an `n` above 0, but got {bound}")
    while True:
        state.value, bits = _draw(state.value, wrap)
        # A draw from the last, incomplete run of `bound` numbers would favour the low ones.
        if bits - bits % bound <= INT_MAX - bound + 1:
            return int(bits % bound)


@rand.case(Cell, INT)
def _(state: Node, bound: Node) -> Node:
    old = fast.expect(fast.field(state, "value"), INT)
    new, bits = _draw(old, lambda exact: fast.wrap(exact, 64))
    result = fast.remainder(bits, bound)
    fast.require(bits <= fast.wrap(fast.constant(INT_MAX) - bound, 64))
    fast.set_field(state, "value", new)
    return result


@GROUP.function("Seed(n)", AN_INT, random=True)
def seed(task: Task, state: Cell, number: int) -> int:
    """Start the sequence of `Math.Rand` afresh. The same `n` always gives the same sequence."""
    state.value = number
    return 0
