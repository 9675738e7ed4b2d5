"""What `As` does at each store. Unit, and a host's `None`, pass through every conversion."""

from collections.abc import Callable
from typing import Any

from tercet.languages.uo.values.numerals import read_float, read_integer
from tercet.languages.uo.values.objects import GREATEST, HOST_NULL, describe, saturated
from tercet.languages.uo.values.text import text_of
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import BOOL, FLOAT, INT, NEVER, NONE, NUMBER, OBJECT, STR, Kind
from tercet.runtime.primitive import AnyPrimitive, Held, primitive
from tercet.runtime.task import Task


def _or_unit(result: Kind) -> Callable[[Kind], Kind]:
    return lambda value: (result if value & ~NONE else NEVER) | value & (NONE | OBJECT)


def integer_of(task: Task, value: Any) -> int:
    """Convert as for an operand of `Mod` or a bound of an array, where Unit is an error."""
    if type(value) is int:
        return value
    if type(value) is float:
        return saturated(value)
    if type(value) is list:
        return 0
    if type(value) is not str:
        raise Fault(f"Cannot convert {describe(value)} to an Integer")
    number = read_integer(task, value)
    if number is None:
        raise Fault(
            f"Cannot convert {describe(value)} to an Integer",
            "The text must be a whole number that fits 32 bits. `CInt` reads a fraction too, "
            "and gives 0 for other text.",
        )
    return number


def fitting(number: Node) -> Node:
    """Cut a float toward zero in a fast path, requiring that it fits an Integer."""
    fast.require(fast.absolute(number) < float(GREATEST))
    return fast.truncate(number)


@primitive("uo.as_integer", returns=_or_unit(INT))
def as_integer(task: Task, value: Any) -> Any:
    return value if value is None or value is HOST_NULL else integer_of(task, value)


@as_integer.case(INT)
def _(value: Node) -> Node:
    return value


as_integer.case(FLOAT)(fitting)


@primitive("uo.as_double", returns=_or_unit(FLOAT))
def as_double(task: Task, value: Any) -> Any:
    if value is None or value is HOST_NULL:
        return value
    if type(value) is float or type(value) is int:
        return float(value)
    if type(value) is list:
        return 0.0
    number = read_float(task, value) if type(value) is str else None
    if number is None:
        hint = "`CDbl` gives 0 for text that is no number." if type(value) is str else ""
        raise Fault(f"Cannot convert {describe(value)} to a Double", hint)
    return number


as_double.case(NUMBER)(fast.to_float)


@primitive("uo.as_string", returns=_or_unit(STR))
def as_string(task: Task, value: Any) -> Any:
    return value if value is None or value is HOST_NULL else text_of(task, value)


@as_string.case(STR)
def _(value: Node) -> Node:
    return value


@primitive("uo.as_boolean", returns=lambda value: _or_unit(INT)(value) | value & BOOL)
def as_boolean(value: Held) -> Any:
    return value if value is None or value is HOST_NULL or type(value) is bool else int(value != 0)


as_boolean.case(BOOL)(lambda value: value)


@as_boolean.case(INT)
def _(value: Node) -> Node:
    return fast.select(value.eq(0), 0, 1)


SCALAR_TYPES = {
    **dict.fromkeys(("integer", "long", "short", "byte"), "integer"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    **dict.fromkeys(("double", "single", "decimal"), "double"),
    "string": "string",
    **dict.fromkeys(("variant", "object"), "variant"),
}
"""The type that each built-in name after `As` stands for."""
CONVERTERS: dict[str, AnyPrimitive] = {
    "integer": as_integer,
    "boolean": as_boolean,
    "double": as_double,
    "string": as_string,
}
DEFAULTS: dict[str, Any] = {
    "integer": 0,
    "boolean": 0,
    "double": 0.0,
    "string": "",
    "variant": None,
}
