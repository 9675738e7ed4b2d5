"""Converting, cutting and changing strings. Positions count code points from 1."""

import math
import re
from functools import partial
from typing import Any

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values.numbers import (
    MAX_DIGITS,
    fast_text,
    leading_number,
    number_text,
)
from tercet.languages.aukimi.values.text import text_of
from tercet.library import fast_text as fast_texts
from tercet.library.text import character_set, cut, mapped, repeated, trimmed
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import FLOAT, INT, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import Task

_MAX_PLACES = 100
_FORMATS = [f"z.{places}f" for places in range(20)]
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
# With more digits than this, even a binary number is too large for a float.
_MAX_SIGNIFICANT = 1030


# Conversion


@command("Str(value) AS string", "StrF")
def to_text(task: Task, value: Any) -> str:
    """Give `value` as text. A whole number has no point, and any other the fewest digits needed."""
    return text_of(task, value)


to_text.case(FLOAT)(fast_text)
to_text.case(FLOAT)(fast_texts.shortest)
to_text.case(STR)(lambda text: text)


@command("Str(number AS float, places AS integer) AS string", "StrF", steps=8)
def fixed(task: Task, number: float, places: int) -> str:
    """Give `number` with exactly `places` decimals, at most 100."""
    if not math.isfinite(number):
        return number_text(number)
    text = f"{number:z.{max(min(places, _MAX_PLACES), 0)}f}"
    task.allocate_text(len(text))
    return text


@fixed.case(FLOAT, INT)
def _(number: Node, places: Node) -> Node:
    fast.require(fast.absolute(number) < 1e30)
    return fast.builtin(format, number, fast.item(fast.constant(_FORMATS), places), returns=STR)


@command("Val(text AS string, base AS integer = 10) AS float", steps=8)
def leading_integer(task: Task, text: str, base: int) -> float:
    """Give the whole number that `text` starts with, or 0. `base` is from 2 to 36."""
    if not 2 <= base <= len(_DIGITS):
        raise Fault(f"Expected a base from 2 to 36, found {base}")
    task.bulk(min(len(text), MAX_DIGITS))
    match = re.match(rf"(?ai)[ \t\r\n]*([-+]?)0*([{_DIGITS[:base]}]*)", text[:MAX_DIGITS])
    assert match is not None
    size = int(match[2][:_MAX_SIGNIFICANT] or "0", base)
    try:
        number = float(size)
    except OverflowError:
        number = math.inf
    return 0.0 - number if match[1] == "-" else number


@leading_integer.case(STR, INT)
def _(text: Node, base: Node) -> Node:
    fast.require(base.eq(10))
    return fast.to_float(fast_texts.whole_number(text))


@command("ValFloat(text AS string) AS float", "ValF", steps=8)
def leading_float(task: Task, text: str) -> float:
    """Give the number that `text` starts with, or 0."""
    task.bulk(min(len(text), MAX_DIGITS))
    return leading_number(text)


fast_texts.add_float_cases(leading_float)


@command("Hex(number AS integer) AS string")
def hexadecimal(task: Task, number: int) -> str:
    """Give the 32 bits of `number` in hexadecimal capitals, without leading zeros."""
    task.allocate_text(8)
    return f"{number & 0xFFFFFFFF:X}"


@command("Bin(number AS integer) AS string")
def binary(task: Task, number: int) -> str:
    """Give the 32 bits of `number`, without leading zeros."""
    task.allocate_text(32)
    return f"{number & 0xFFFFFFFF:b}"


hexadecimal.case(INT)(lambda number: fast.builtin(format, number & 0xFFFFFFFF, "X", returns=STR))
binary.case(INT)(lambda number: fast.builtin(format, number & 0xFFFFFFFF, "b", returns=STR))


@command("Chr(code AS integer) AS string")
def character(task: Task, code: int) -> str:
    """Give the character that has this Unicode code point."""
    if not 0 <= code < 0x110000 or 0xD800 <= code < 0xE000:
        raise Fault(f"No character has the code {code}")
    task.allocate_text(1)
    return chr(code)


@character.case(INT)
def _(code: Node) -> Node:
    fast.require(code < 0xD800)
    return fast.character(code)


@primitive("aukimi.character_or_empty", returns=STR)
def character_or_empty(task: Task, code: int) -> str:
    """`Chr` in an `.agc` file, where a string ends at the code 0."""
    return str(character(task, code)) if code > 0 else ""


@character_or_empty.case(INT)
def _(code: Node) -> Node:
    fast.require((code > 0) & (code < 0xD800))
    return fast.character(code)


@command("Asc(text AS string) AS integer")
def first_code(text: str) -> float:
    """Give the Unicode code point of the first character, or 0 if there is none."""
    return float(ord(text[0])) if text else 0.0


first_code.case(STR)(lambda text: fast.to_float(fast.code_at(text, 0)))


# Cutting


@command("Len(text AS string) AS integer")
def length(text: str) -> float:
    """Give the number of characters."""
    return float(len(text))


length.case(STR)(lambda text: fast.to_float(fast.length(text)))


@command("Left(text AS string, count AS integer) AS string")
def left(task: Task, text: str, count: int) -> str:
    """Give the first `count` characters."""
    return cut(task, text, 0, max(count, 0))


@command("Right(text AS string, count AS integer) AS string")
def right(task: Task, text: str, count: int) -> str:
    """Give the last `count` characters."""
    return cut(task, text, max(len(text) - count, 0), len(text))


@right.case(STR, INT)
def _(text: Node, count: Node) -> Node:
    return fast_texts.cut(text, fast.length(text) - count, fast.length(text))


left.case(STR, INT)(lambda text, count: fast_texts.cut(text, 0, count))


@command("Mid(text AS string, from AS integer, count AS integer = -1) AS string")
def middle(task: Task, text: str, first: int, count: int) -> str:
    """Give `count` characters from position `from` on. A count of -1 takes all the rest."""
    if first < 1:
        raise Fault(f"There is no position {first} in a string", "The first character is at 1")
    return cut(task, text, first - 1, len(text) if count < 0 else first - 1 + count)


@middle.case(STR, INT, INT)
def _(text: Node, first: Node, count: Node) -> Node:
    start = first - 1
    fast.require(start >= 0)
    return fast_texts.cut(text, start, fast.select(count < 0, fast.length(text), start + count))


@command("TrimString(text AS string, characters AS string) AS string", steps=8)
def trim_characters(task: Task, text: str, characters: str) -> str:
    """Remove any of `characters` from both ends."""
    unwanted = character_set(task, characters)

    def among(part: str) -> str:
        return "".join(unwanted.intersection(part))

    return trimmed(task, text, lambda p: p.lstrip(among(p)), lambda p: p.rstrip(among(p)))


@command("Trim(text AS string) AS string", steps=4)
def trim(task: Task, text: str) -> str:
    """Remove the spaces from both ends."""
    return trimmed(task, text, lambda part: part.lstrip(" "), lambda part: part.rstrip(" "))


trim_characters.case(STR, STR)(fast_texts.trimmed)
trim.case(STR)(lambda text: fast_texts.trimmed(text, " "))

# Changing


@command("Upper(text AS string) AS string", "UCase")
def upper(task: Task, text: str) -> str:
    """Give `text` in capitals."""
    return mapped(task, text, str.upper)


@command("Lower(text AS string) AS string", "LCase")
def lower(task: Task, text: str) -> str:
    """Give `text` in small letters."""
    return mapped(task, text, str.lower)


upper.case(STR)(partial(fast_texts.recased, str.upper))
lower.case(STR)(partial(fast_texts.recased, str.lower))


@command("Spaces(count AS integer) AS string")
def spaces(task: Task, count: int) -> str:
    """Give a string of `count` spaces."""
    return repeated(task, " ", count)


spaces.case(INT)(partial(fast_texts.repeated, " "))


@command("StripString(text AS string, characters AS string) AS string", steps=8)
def strip_characters(task: Task, text: str, characters: str) -> str:
    """Remove every one of `characters`, wherever it is."""
    table = dict.fromkeys(map(ord, character_set(task, characters)))
    return mapped(task, text, lambda part: part.translate(table))


@strip_characters.case(STR, STR)
def _(text: Node, characters: Node) -> Node:
    fast.require(fast.length(characters).eq(1))
    return fast_texts.replaced(text, characters, fast.constant(""))
