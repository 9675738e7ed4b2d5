"""Reading numbers out of text."""

import re
from functools import cache
from typing import Any

from tercet.languages.uo.values.objects import GREATEST, LEAST, describe, wrapped
from tercet.runtime.errors import Fault
from tercet.runtime.task import Task

MAX_NUMERAL_LENGTH = 1 << 16

_BLANKS = r"[\t-\r ]*"
_FLOAT = r"([+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|nan|infinity))"
_WHOLE = r"([+-]?)([0-9]+)"
_HEX = r"0x([0-9a-f]+)"


@cache
def _pattern(numeral: str) -> re.Pattern[str]:
    return re.compile(_BLANKS + numeral + _BLANKS, re.ASCII | re.IGNORECASE)


def _match(task: Task, numeral: str, text: str) -> re.Match[str] | None:
    task.bulk(min(len(text), MAX_NUMERAL_LENGTH))
    match = _pattern(numeral).match(text, 0, MAX_NUMERAL_LENGTH + 1)
    if match and match.end() > MAX_NUMERAL_LENGTH:
        raise Fault(
            f"A number can have at most {MAX_NUMERAL_LENGTH:,} characters, "
            f"but {describe(text)} has more"
        )
    return match if match and match.end() == len(text) else None


def read_float(task: Task, text: str) -> float | None:
    match = _match(task, _FLOAT, text)
    return float(match[1]) if match else None


def read_whole(task: Task, text: str) -> int | None:
    """Read decimal digits that fit an Integer."""
    if len(text) < 10 and text.isascii() and text.isdigit():
        return int(text)
    match = _match(task, _WHOLE, text)
    if match is None or len(digits := match[2].lstrip("0") or "0") > 10:
        return None
    number = int(match[1] + digits)
    return number if LEAST <= number <= GREATEST else None


def read_integer(task: Task, text: str) -> int | None:
    """Read as `read_whole` does, or else a 32-bit pattern after `0x`."""
    number = read_whole(task, text)
    if number is None and (match := _match(task, _HEX, text)) and len(match[1].lstrip("0")) <= 8:
        return wrapped(int(match[1], 16))
    return number


def lenient(task: Task, value: Any) -> float:
    """Read any value as the library's arithmetic does: whatever is no number is 0."""
    if type(value) is float or type(value) is int:
        return float(value)
    number = read_float(task, value) if type(value) is str else None
    return 0.0 if number is None else number
