"""Conversions to numbers, and arithmetic."""

import math
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

from tercet.languages.uo.library.table import builtin, integer, string
from tercet.languages.uo.values.conversions import fitting
from tercet.languages.uo.values.numerals import lenient, read_float, read_whole
from tercet.languages.uo.values.objects import GREATEST, LEAST, saturated
from tercet.languages.uo.values.operators import remainder
from tercet.languages.uo.values.run import Generator
from tercet.library import fast_text
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node, select, to_float
from tercet.runtime.kinds import FLOAT, INT, NUMBER, STR
from tercet.runtime.task import Task


def _itself(value: Node) -> Node:
    return value


@builtin("CBool(value) As Boolean", returns=INT)
def c_bool(task: Task, value: Any) -> int:
    """1 for a number other than 0, or text that spells one. All else, `"true"` too, gives 0."""
    return int(lenient(task, value) != 0)


c_bool.case(INT)(lambda value: select(value.eq(0), 0, 1))


@builtin("CDbl(value) As Double", "CSng(value) As Double", returns=FLOAT)
def c_dbl(task: Task, value: Any) -> float:
    """The value as a Decimal of 64 bits. Whatever is not a number, or its text, gives 0."""
    return lenient(task, value)


c_dbl.case(NUMBER)(to_float)
fast_text.add_float_cases(c_dbl)


@builtin("CInt(value) As Integer", "CLng(value) As Integer", returns=INT)
def c_int(task: Task, value: Any) -> int:
    """The nearest Integer, with halves going away from zero. Whatever is no number gives 0."""
    number = lenient(task, value)
    whole = saturated(number)
    return saturated(whole + (number - whole >= 0.5) - (number - whole <= -0.5))


c_int.case(INT)(_itself)
c_int.case(STR)(fast_text.whole_number)


@c_int.case(FLOAT)
def _(number: Node) -> Node:
    whole = fitting(number)
    rest = number - to_float(whole)
    return whole + select(rest >= 0.5, 1, select(rest <= -0.5, -1, 0))


@builtin("Val(str As String)", returns=NUMBER)
def val(task: Task, value: Any) -> float:
    """The number that the whole text spells: an Integer if it can be, or else a Decimal.

    Any other text, hexadecimal too, gives 0.
    """
    text = string(task, value, "Val")
    number: float | None = read_whole(task, text)
    if number is None:
        number = read_float(task, text)
    return 0 if number is None else number


val.case(STR)(fast_text.whole_number)
val.case(STR)(fast_text.fraction)


@builtin("IsNumeric(value) As Boolean", returns=INT)
def is_numeric(task: Task, value: Any) -> int:
    """1 for a number, or for text that spells one in decimal."""
    if type(value) is str:
        return int(read_float(task, value) is not None)
    return int(type(value) in (int, float))


is_numeric.case(NUMBER)(lambda number: 1)


def _spells_number(require: Callable[[Node], object], text: Node) -> int:
    require(text)
    return 1


for _require in (fast_text.whole_number, fast_text.require_fraction):
    is_numeric.case(STR)(partial(_spells_number, _require))


@builtin("RGB(red As Integer, green As Integer, blue As Integer) As Integer", returns=INT)
def rgb(task: Task, *parts: Any) -> int:
    """`red + 256 * green + 65536 * blue`, with each part held to 0..255."""
    red, green, blue = (min(max(integer(task, part, "RGB"), 0), 255) for part in parts)
    return red | green << 8 | blue << 16


@rgb.case(INT, INT, INT)
def _(red: Node, green: Node, blue: Node) -> Node:
    fast.require(((red | green | blue) & ~255).eq(0))
    return red | green << 8 | blue << 16


@builtin("Abs(value)", returns=lambda value: value & INT | FLOAT)
def absolute(task: Task, value: Any) -> float:
    """The size of a number. An Integer stays one, unless it is -2147483648."""
    return abs(value if type(value) is int and value != LEAST else lenient(task, value))


@absolute.case(INT)
def _(value: Node) -> Node:
    fast.require(value > LEAST)
    return select(value < 0, -value, value)


absolute.case(FLOAT)(fast.absolute)


@builtin("Sgn(value) As Integer", returns=INT)
def sign(task: Task, value: Any) -> int:
    """-1, 0 or 1, by the sign of a number. NaN is an error."""
    number = lenient(task, value)
    if math.isnan(number):
        raise Fault("`Sgn` needs a number with a sign, not NaN")
    return (number > 0) - (number < 0)


@sign.case(NUMBER)
def _(value: Node) -> Node:
    number = to_float(value)
    fast.require(number.eq(number))
    return select(number > 0.0, 1, select(number < 0.0, -1, 0))


@builtin("Int(value) As Integer", returns=INT)
def floor(task: Task, value: Any) -> int:
    """The number rounded down. One too large for an Integer gives the nearest that fits."""
    number = lenient(task, value)
    return math.floor(number) if LEAST < number < GREATEST else saturated(number)


@floor.case(FLOAT)
def _(number: Node) -> Node:
    whole = fitting(number)
    return whole - select(number < to_float(whole), 1, 0)


floor.case(INT)(_itself)


@builtin("Fix(value) As Integer", returns=INT)
def fix(task: Task, value: Any) -> int:
    """The number without its fraction. One too large for an Integer gives the nearest that fits."""
    return saturated(lenient(task, value))


fix.case(FLOAT)(fitting)
fix.case(INT)(_itself)


@builtin("Round(value) As Double", "Round(number, digits) As Double", returns=FLOAT)
def rounded(task: Task, value: Any, digits: Any = 0) -> float:
    """The number rounded to 0..15 decimal places, as a Decimal. A half goes to the even digit."""
    number = lenient(task, value)
    scale = float(10 ** min(max(saturated(lenient(task, digits)), 0), 15))
    if not abs(number) < 1e16:
        return number
    return math.copysign(round(number * scale) / scale, number)


@rounded.case(NUMBER)
def _(value: Node) -> Node:
    # Adding 2**52 leaves no room for a fraction, so the processor rounds it half to even.
    number = to_float(value)
    fast.require((number > 0.0) & (number < 2.0**51))
    return number + 2.0**52 - 2.0**52


def _real(signature: str, name: str, doc: str, undefined: Callable[[float], float]) -> None:
    function = getattr(math, name)

    def compute(task: Task, value: Any) -> Any:
        number = lenient(task, value)
        try:
            return function(number)
        except (ValueError, OverflowError):
            return undefined(number)

    compute.__doc__ = doc
    form = builtin(f"{signature} As Double", returns=FLOAT)(compute)
    form.case(NUMBER)(lambda value: fast.libm(name, to_float(value)))


def _nan(number: float) -> float:
    return math.nan


_real("Sqr(number)", "sqrt", "The square root. A negative number gives NaN.", _nan)
_real("Exp(power)", "exp", "e raised to a power. Too large gives Infinity.", lambda _: math.inf)
_real(
    "Log(number)",
    "log",
    "The natural logarithm. 0 gives -Infinity, and a negative number NaN.",
    lambda number: math.nan if number else -math.inf,
)
_real("Sin(radians)", "sin", "The sine of an angle.", _nan)
_real("Cos(radians)", "cos", "The cosine of an angle.", _nan)
_real("Tan(radians)", "tan", "The tangent of an angle.", _nan)
_real("Atn(number)", "atan", "The angle, in radians, that has this tangent.", _nan)


@builtin("BasicMod(numerator As Integer, denominator As Integer) As Integer", returns=INT)
def basic_mod(task: Task, numerator: Any, denominator: Any) -> int:
    """The remainder, with the sign of `numerator`. Unlike `Mod`, it reads other text as 0."""
    return remainder(integer(task, numerator, "BasicMod"), integer(task, denominator, "BasicMod"))


basic_mod.case(INT, INT)(fast.remainder)


@builtin("BasicXor(left, right) As Boolean", returns=INT)
def basic_xor(task: Task, left: Any, right: Any) -> int:
    """1 if exactly one of the two is a number other than 0. It does not work on bits."""
    return int((lenient(task, left) != 0) != (lenient(task, right) != 0))


basic_xor.case(INT, INT)(lambda left, right: select(left.ne(0) ^ right.ne(0), 1, 0))

# Knuth's 64-bit congruential generator, of which only the top 53 bits are used.
_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407
_FRACTION = 2**53 - 1


@builtin("Rnd() As Double", "Rnd(seedMode) As Double", returns=FLOAT, random=True)
def rnd(task: Task, generator: Generator, seed_mode: Any = 1) -> float:
    """A random Decimal from 0 up to, but not including, 1.

    `Rnd(0)` repeats the last one. A negative argument starts the sequence of that seed afresh.
    """
    mode = lenient(task, seed_mode)
    if mode < 0:
        generator.state = Generator.seeded(struct.unpack("q", struct.pack("d", mode))[0]).state
    elif mode != 0:
        generator.state = (generator.state * _MULTIPLIER + _INCREMENT + 2**63) % 2**64 - 2**63
    return (generator.state >> 11 & _FRACTION) * 2.0**-53


@rnd.case(Generator)
def _(generator: Node) -> Node:
    state = fast.expect(fast.field(generator, "state"), INT)
    state = fast.wrap(fast.wrap(state * _MULTIPLIER, 64) + _INCREMENT, 64)
    number = to_float(state >> 11 & _FRACTION) * 2.0**-53
    fast.set_field(generator, "state", state)
    return number
