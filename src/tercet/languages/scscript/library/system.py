"""Arguments, kinds, conversions and ending the script."""

import math
import re
from typing import Any

from tercet.languages.scscript.library.group import A_SCALAR, ANYTHING, Group
from tercet.languages.scscript.values import printing
from tercet.languages.scscript.values.objects import INT_MAX, INT_MIN, describe, type_name
from tercet.library import fast_text
from tercet.runtime import fast
from tercet.runtime.errors import Exit, Fault
from tercet.runtime.kinds import FLOAT, INT, NEVER, NUMBER, STR
from tercet.runtime.task import Task

GROUP = Group("Sys")

# One more digit than the largest Int has is enough to tell that a number is too large.
_LEADING_INT = r"(?a)\s*+([+-]?)0*+([0-9]{0,20})"
_LEADING_FLT = (
    r"(?ai)\s*+([+-]?(?:(0x)(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)(?:p[+-]?[0-9]++)?"
    r"|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?|inf|nan))"
)
# A number is looked for in this many characters, which one call reads in a few milliseconds.
_MAX_NUMBER_LENGTH = 1 << 20
_MAX_MESSAGE_LENGTH = 10_000


@GROUP.function("GetArgs()(InArr, InCount, OutArr, OutCount)", returns=NEVER)
def get_args() -> None:
    """Give the arguments that the calling function was passed, as two arrays and their counts.

    The elements are the arguments' own storage, so writing one writes the argument. It works only
    where it is written by this name.
    """
    message = "`Sys.GetArgs` cannot be called through a value"
    raise Fault(message, "Write `Sys.GetArgs()(...)` in the function whose arguments you want")


@GROUP.function("Type(v)", ANYTHING, returns=STR)
def type_of(task: Task, value: Any) -> str:
    """Give `"Int"`, `"Flt"`, `"Str"`, `"Arr"`, `"Dict"` or `"Function"`."""
    return type_name(value)


type_of.case(INT)(lambda value: "Int")
type_of.case(FLOAT)(lambda value: "Flt")
type_of.case(STR)(lambda value: "Str")
type_of.case(list)(lambda value: "Arr")
type_of.case(dict)(lambda value: "Dict")


def _leading(task: Task, pattern: str, text: str) -> re.Match[str] | None:
    task.bulk(min(len(text), _MAX_NUMBER_LENGTH))
    match = re.compile(pattern).match(text, 0, _MAX_NUMBER_LENGTH)
    if match is not None and match.end() == _MAX_NUMBER_LENGTH:
        raise Fault(f"A number must end within {_MAX_NUMBER_LENGTH} characters")
    return match


@GROUP.function("Int(v)", A_SCALAR)
def to_int(task: Task, value: Any) -> int:
    """Cut a Flt toward zero, or read the digits that a Str starts with, or give 0 for none.

    It fails if the number does not fit an Int.
    """
    number = value
    if type(value) is str:
        match = _leading(task, _LEADING_INT, value)
        number = int(match[1] + match[2]) if match and match[2] else 0
    if not INT_MIN <= number <= INT_MAX:
        raise Fault(f"{describe(value)} does not fit an Int", "Keep it as a Flt")
    return int(number)


to_int.case(FLOAT)(fast.truncate)
to_int.case(INT)(lambda value: value)
to_int.case(STR)(fast_text.whole_number)


@GROUP.function("Flt(v)", A_SCALAR, returns=FLOAT)
def to_flt(task: Task, value: Any) -> float:
    """Give a number as a Flt, or read the number that a Str starts with, or give 0.0 for none."""
    if type(value) is not str:
        return float(value)
    match = _leading(task, _LEADING_FLT, value)
    if match is None:
        return 0.0
    try:
        return float.fromhex(match[1]) if match[2] else float(match[1])
    except OverflowError:
        return -math.inf if match[1].startswith("-") else math.inf


to_flt.case(NUMBER)(fast.to_float)
fast_text.add_float_cases(to_flt)


@GROUP.function("Str(v)", ANYTHING, returns=STR)
def to_str(task: Task, value: Any) -> str:
    """Give any value as text, as `Show.Line` prints it."""
    return printing.as_text(task, value)


to_str.case(INT)(printing.text_of_int)
to_str.case(FLOAT)(fast_text.shortest)
to_str.case(STR)(printing.text_of_text)


@GROUP.function("Error(text)", ANYTHING, returns=NEVER)
def error(task: Task, value: Any) -> None:
    """Stop the script with a run-time error that says `text`."""
    text = printing.as_text(task, value)
    raise Fault(text if len(text) <= _MAX_MESSAGE_LENGTH else f"{text[:_MAX_MESSAGE_LENGTH]}...")


@GROUP.function("Exit()", returns=NEVER)
def exit_script() -> None:
    """End the script normally."""
    raise Exit
