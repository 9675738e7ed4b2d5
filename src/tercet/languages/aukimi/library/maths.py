"""Numbers."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values import operators
from tercet.languages.aukimi.values.numbers import fast_rounded, truncated
from tercet.languages.aukimi.values.storing import fit
from tercet.languages.aukimi.values.types import NUMBER
from tercet.runtime import fast
from tercet.runtime.fast import Node
from tercet.runtime.kinds import FLOAT, INT
from tercet.runtime.task import Task
from tercet.runtime.values import Cell

_RADIANS, _DEGREES = math.pi / 180, 180 / math.pi


def _of_one(
    name: str, doc: str, meaning: Callable[[float], float], case: fast.Body, *aliases: str
) -> None:
    def apply(number: float) -> float:
        try:
            return meaning(number)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    command(f"{name}(number AS float) AS float", *aliases, doc=doc)(apply).case(FLOAT)(case)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda number: float(rounding(number)) if math.isfinite(number) else number


_of_one("Abs", "Give `number` without its sign.", abs, fast.absolute)
_of_one("Floor", "Round down.", _whole(math.floor), lambda n: fast.floor(n) + 0.0)
_of_one("Ceil", "Round up.", _whole(math.ceil), lambda n: -fast.floor(-n) + 0.0)
_of_one("Trunc", "Drop the fraction.", truncated, lambda n: fast.to_float(fast.truncate(n)), "Int")
_of_one("Round", "Round to the nearest; a half goes to the even side.", _whole(round), fast_rounded)
_of_one(
    "Sqrt",
    "Give the square root, or 0 for a negative number.",
    lambda n: 0.0 if n < 0 else math.sqrt(n),
    partial(fast.libm, "sqrt"),
)
_of_one("Exp", "Give e to the power of `number`.", math.exp, partial(fast.libm, "exp"))
_of_one(
    "Sign",
    "Give -1, 0 or 1.",
    lambda n: float((n > 0) - (n < 0)),
    lambda n: fast.select(n > 0.0, 1.0, fast.select(n < 0.0, -1.0, 0.0)),
)


@command("Log(value) AS any")
def log(task: Task, value: Any) -> float | None:
    """Give the natural logarithm of a number. Given a string, write it as `Console` does."""
    if type(value) is str:
        task.allocate_text(len(value), value)
        task.instance.write(task, value + "\n")
        return None
    number = fit(task, value, NUMBER)
    return math.log(number) if number > 0 else -math.inf if number == 0 else math.nan


log.case(FLOAT)(partial(fast.libm, "log"))


@command("Pow(base AS float, exponent AS float) AS float")
def power(base: float, exponent: float) -> float:
    """Give `base ^ exponent`."""
    return operators.power(base, exponent)


power.case(FLOAT, FLOAT)(operators.fast_square)
power.case(FLOAT, FLOAT)(operators.fast_power)


@command("Mod(number AS integer, divisor AS integer) AS integer")
def integer_remainder(number: int, divisor: int) -> float:
    """Give the remainder of two integers, with the sign of `number`; 0 if `divisor` is 0."""
    return math.fmod(number, divisor) + 0.0 if divisor else 0.0


@command("FMod(number AS float, divisor AS float) AS float")
def float_remainder(number: float, divisor: float) -> float:
    """Give the remainder, with the sign of `number`; 0 if `divisor` is 0."""
    return float(operators.ARITHMETIC["MOD"](number, divisor)) if divisor else 0.0


integer_remainder.case(INT, INT)(lambda a, b: fast.to_float(fast.remainder(a, b)))
float_remainder.case(FLOAT, FLOAT)(lambda a, b: fast.libm("fmod", a, b) + 0.0)


@command("Min(first AS float, second AS float) AS float")
def least(first: float, second: float) -> float:
    """Give the lesser of two numbers."""
    return second if second < first else first


@command("Max(first AS float, second AS float) AS float")
def greatest(first: float, second: float) -> float:
    """Give the greater of two numbers."""
    return second if second > first else first


least.case(FLOAT, FLOAT)(lambda a, b: fast.select(b < a, b, a))
greatest.case(FLOAT, FLOAT)(lambda a, b: fast.select(b > a, b, a))


# Angles


def _ratio(name: str, noun: str, suffix: str, unit: str, to_radians: float, back: float) -> None:
    forward, inverse = name.lower(), f"a{name.lower()}"
    _of_one(
        name + suffix,
        f"Give the {noun} of an angle in {unit}.",
        lambda n: getattr(math, forward)(n * to_radians),
        lambda n: fast.libm(forward, n * to_radians),
    )
    _of_one(
        f"A{name}{suffix}",
        f"Give the angle, in {unit}, whose {noun} is `number`.",
        lambda n: getattr(math, inverse)(n) * back,
        lambda n: fast.libm(inverse, n) * back,
    )


def _angles(suffix: str, unit: str, to_radians: float, back: float) -> None:
    for name, noun in (("Sin", "sine"), ("Cos", "cosine"), ("Tan", "tangent")):
        _ratio(name, noun, suffix, unit, to_radians, back)

    doc = f"Give the angle, in {unit}, from the x axis to the point (x, y)."
    declare = command(f"ATan2{suffix}(y AS float, x AS float) AS float", doc=doc)
    atan2 = declare(lambda y, x: math.atan2(y, x) * back)
    atan2.case(FLOAT, FLOAT)(lambda y, x: fast.libm("atan2", y, x) * back)

    doc = f"Give the direction of (x, y) in {unit}, clockwise from straight up; y grows downward."
    declare = command(f"ATanFull{suffix}(x AS float, y AS float) AS float", doc=doc)
    direction = declare(lambda x, y: math.atan2(x, 0.0 - y) * back % (math.tau * back))

    @direction.case(FLOAT, FLOAT)
    def _(x: Node, y: Node) -> Node:
        angle = fast.libm("atan2", x, -y) * back
        return angle + fast.select(angle < 0.0, math.tau * back, 0.0)


_angles("", "degrees", _RADIANS, _DEGREES)
_angles("Rad", "radians", 1.0, 1.0)


# Random numbers

_MULTIPLIER, _INCREMENT = 214013, 2531011
_MAX_DRAW = 65535


def _draw(state: Cell) -> int:
    state.value = (state.value * _MULTIPLIER + _INCREMENT) & 0xFFFFFFFF
    return int(state.value >> 16)


def _fast_next(state: Node) -> Node:
    return _fast_after(fast.expect(fast.field(state, "value"), INT))


def _fast_after(seed: Node) -> Node:
    return fast.wrap(fast.wrap(seed, 32, signed=False) * _MULTIPLIER + _INCREMENT, 32, signed=False)


@command("Random() AS integer", random=True)
def random(state: Cell) -> float:
    """Give a random whole number from 0 to 65535."""
    return float(_draw(state))


@random.case(Cell)
def _(state: Node) -> Node:
    seed = _fast_next(state)
    drawn = fast.to_float(seed >> 16)
    fast.set_field(state, "value", seed)
    return drawn


@command("Random(low AS integer, high AS integer) AS integer", random=True)
def random_between(state: Cell, low: int, high: int) -> float:
    """Give a random whole number from `low` to `high`, both within 0 to 65535."""
    high = min(high, _MAX_DRAW) if high >= 0 else 0
    low = low if 0 <= low <= high else 0
    return float(low + _draw(state) % (high - low + 1))


@random_between.case(Cell, INT, INT)
def _(state: Node, low: Node, high: Node) -> Node:
    fast.require((low >= 0) & (low <= high) & (high <= _MAX_DRAW))
    seed = _fast_next(state)
    drawn = fast.to_float(low + fast.remainder(seed >> 16, high - low + 1))
    fast.set_field(state, "value", seed)
    return drawn


@command("Random2() AS integer", random=True)
def random_any(state: Cell) -> float:
    """Give a random integer of 32 bits."""
    return float((_draw(state) << 16 | _draw(state)) - 2**31)


@command("Random2(low AS integer, high AS integer) AS integer", random=True)
def random_wide(state: Cell, low: int, high: int) -> float:
    """Give a random whole number between any two integers, both included."""
    low, high = min(low, high), max(low, high)
    return float(low + (_draw(state) << 16 | _draw(state)) % (high - low + 1))


@random_wide.case(Cell, INT, INT)
def _(state: Node, low: Node, high: Node) -> Node:
    fast.require(low <= high)
    seed = _fast_after(first := _fast_next(state))
    drawn = fast.to_float(low + fast.remainder(first >> 16 << 16 | seed >> 16, high - low + 1))
    fast.set_field(state, "value", seed)
    return drawn


@command("RandomSign(number AS float) AS float", random=True)
def random_sign(state: Cell, number: float) -> float:
    """Give `number` or its negative, at random."""
    return -number if _draw(state) & 1 else number


@command("SetRandomSeed(seed AS integer)", "SetRandomSeed2", random=True)
def set_random_seed(state: Cell, seed: int) -> None:
    """Start the random numbers again. One seed always gives the same ones."""
    state.value = seed & 0xFFFFFFFF
