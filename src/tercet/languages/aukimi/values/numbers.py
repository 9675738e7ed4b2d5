"""Numbers as text and as integers."""

import math
import re

from tercet.runtime import fast
from tercet.runtime.fast import Node

MAX_DIGITS = 10_000
"""How many characters of a string are looked at for a number. A float needs under 800."""

_NUMBER = r"[ \t\r\n]*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
# Below this every whole number is exact, so all its digits are needed.
_EXACT = 2.0**53
# Adding this leaves no room for a fraction, so the addition itself rounds to the even side.
_ROUNDER = 1.5 * 2.0**52


def number_text(number: float) -> str:
    if number.is_integer() and abs(number) < _EXACT:
        return str(int(number))
    if not math.isfinite(number):
        return "Infinity" if number > 0 else "-Infinity" if number < 0 else "NaN"
    mantissa, _, power = repr(number).partition("e")
    if not power:
        return mantissa.removesuffix(".0")
    exponent = int(power)
    sign = "-" if number < 0 else ""
    digits = mantissa.lstrip("-").replace(".", "")
    if 0 < exponent < 21:
        return sign + digits.ljust(exponent + 1, "0")
    if -7 < exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    return f"{mantissa}e{exponent:+}"


def fast_whole(number: Node) -> Node:
    """Give the int whose digits are the text of `number`."""
    fast.require(fast.absolute(number) < _EXACT)
    return fast.whole(number)


def fast_text(number: Node) -> Node:
    return fast.decimal(fast_whole(number))


def leading_number(text: str) -> float:
    match = re.match(_NUMBER, text[:MAX_DIGITS])
    return float(match[1]) if match else 0.0


def wrapped(number: float, bits: int = 32, *, signed: bool = True) -> int:
    """Drop the fraction and keep the low `bits`. What is not finite becomes 0."""
    if not math.isfinite(number):
        return 0
    half = 1 << bits - 1 if signed else 0
    return (int(number) + half & (1 << bits) - 1) - half


def fast_wrapped(number: Node) -> Node:
    return fast.wrap(fast.truncate(number), 32)


def fast_rounded(number: Node) -> Node:
    fast.require(fast.absolute(number) < 2.0**51)
    return number + _ROUNDER - _ROUNDER


def truncated(number: float) -> float:
    return float(int(number)) if math.isfinite(number) else number
