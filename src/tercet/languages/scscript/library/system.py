"""Arguments, kinds, conversions, errors, modules and standard input."""

import math
import re
from time import perf_counter
from typing import Any

from tercet.languages.scscript.library.group import A_SCALAR, ANYTHING, Group
from tercet.languages.scscript.values import printing
from tercet.languages.scscript.values.calls import call, checked_function
from tercet.languages.scscript.values.objects import INT_MAX, INT_MIN, describe, type_name
from tercet.languages.scscript.values.operators import truth
from tercet.library import fast_text
from tercet.library.text import CHUNK, TextBuilder
from tercet.runtime import fast
from tercet.runtime.errors import Exit, Fault
from tercet.runtime.kinds import BOOL, FLOAT, INT, NEVER, NONE, NUMBER, OBJECT, STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.requests import Continuation, Deferred, Outcome
from tercet.runtime.task import ENTRY_BYTES, OBJECT_BYTES, Task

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
    """Give `"Int"`, `"Flt"`, `"Str"`, `"Arr"`, `"Dict"`, `"Task"` or `"Function"`."""
    return type_name(value)


type_of.case(INT)(lambda value: "Int")
type_of.case(FLOAT)(lambda value: "Flt")
type_of.case(STR)(lambda value: "Str")
type_of.case(list)(lambda value: "Arr")
type_of.case(dict)(lambda value: "Dict")


@GROUP.function("IsNull(v)", ANYTHING)
def is_null(task: Task, value: Held) -> int:
    """Give 1 for `Null`, which is the host's `None`, and 0 for all else, 0 too."""
    return int(value is None)


@GROUP.function("IsBool(v)", ANYTHING)
def is_bool(task: Task, value: Held) -> int:
    """Give 1 for `True` and `False`, and 0 for all else, 1 and 0 too."""
    return int(type(value) is bool)


is_null.case(VALUE)(lambda value: fast.select(fast.matches(value, NONE), 1, 0))
is_bool.case(VALUE)(lambda value: fast.select(fast.matches(value, BOOL), 1, 0))


@GROUP.function("Bool(v)", ANYTHING, returns=BOOL)
def to_bool(task: Task, value: Any) -> bool:
    """Give `True` where `If` would take `v` for true, and else `False`."""
    return truth(value)


to_bool.case(INT)(lambda value: value.ne(0))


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


@GROUP.function("Try(f, ...)", returns=OBJECT, steps=8)
def attempt(task: Task, *given: Held) -> Outcome:
    """Call `f` with the other arguments, and catch its run-time error. No limit can be caught.

    It gives a dict with `Ok`, `Value`, `Error` and `Line`. Those that do not apply are `Null`.
    """
    task.allocate(OBJECT_BYTES + 4 * ENTRY_BYTES)
    calling = Deferred(call, task.instance.env, checked_function(given, "Sys.Try"), given[1:])
    return Continuation(calling, (), _succeeded, _failed)


def _succeeded(task: Task, value: Any) -> dict[str, Any]:
    return {"Ok": True, "Value": value, "Error": None, "Line": None}


def _failed(task: Task, fault: Fault) -> dict[str, Any]:
    line = task.caught(fault).frames[0].line if fault.frames else None
    task.allocate_text(len(fault.message), fault.message)
    return {"Ok": False, "Value": None, "Error": fault.message, "Line": line}


@GROUP.function("Import(name)", ANYTHING, returns=NEVER)
def import_module(task: Task, name: Any) -> None:
    """Run another file once, and give a dict of its top-level names, which stay its variables.

    The name is written in quotes, and is taken from this file's folder. `.scs` may be left off.
    """
    raise Fault("`Sys.Import` cannot be called through a value", 'Write `Sys.Import("name")`')


@GROUP.function("Args()", returns=OBJECT)
def arguments(task: Task) -> list[str]:
    """Give what follows `--` in `tercet run`, as an array of Strs."""
    given = task.instance.read(tuple, task.instance.console.arguments)
    task.allocate_elements(len(given))
    return [*given]


def _read_piece(task: Task, line: bool) -> str:
    if (stream := task.instance.console.input) is None:
        return ""
    began = perf_counter()
    try:
        piece = stream.readline(CHUNK) if line else stream.read(CHUNK)
    except UnicodeDecodeError:
        raise Fault("The input is not UTF-8", "Save it again as UTF-8") from None
    except (OSError, ValueError):
        raise Fault("The input cannot be read") from None
    task.instance.excuse(task, perf_counter() - began)
    return piece


def _read_input(task: Task, *, line: bool) -> str:
    text = TextBuilder(task)
    while True:
        piece = task.instance.read(_read_piece, task, line)
        text.add(piece)
        if not piece or (line and piece.endswith("\n")):
            break
    return text.finish()


@GROUP.function("ReadLine()", returns=STR | NONE, steps=20)
def read_line(task: Task) -> str | None:
    """Give the next line of standard input without its end, or `Null` if there is none."""
    line = _read_input(task, line=True)
    return line.removesuffix("\n") if line else None


@GROUP.function("ReadAll()", returns=STR, steps=20)
def read_all(task: Task) -> str:
    """Give the rest of standard input."""
    return _read_input(task, line=False)


@GROUP.function("Exit()", returns=NEVER)
def exit_script() -> None:
    """End the script normally."""
    raise Exit
