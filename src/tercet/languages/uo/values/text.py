"""Strings of UTF-16 code units, and the text form of each value.

A character above U+FFFF is held as its two surrogates, so that a length, an index or a slice is
Python's own. Pairs are split on the way into a script and joined on the way out.
"""

from typing import Any

from tercet.languages.uo.values.display import UTF16, decimal_text, displayed
from tercet.languages.uo.values.objects import HOST_NULL, type_name
from tercet.library.text import TextBuilder, mapped
from tercet.runtime.errors import Fault
from tercet.runtime.task import Task

MAX_ARRAY_NESTING = 256


def to_units(text: str) -> str:
    if text.isascii():
        return text
    data = text.encode(UTF16, "surrogatepass")
    if len(data) == 2 * len(text):
        return text
    return "".join(map(chr, memoryview(data).cast("H")))


def joined(units: str) -> str:
    """Undo `to_units`."""
    return units.encode(UTF16, "surrogatepass").decode(UTF16, "surrogatepass")


def incoming(task: Task, text: str) -> str:
    return text if text.isascii() else mapped(task, text, to_units)


def outgoing(task: Task, units: str) -> str:
    return units if units.isascii() else mapped(task, units, displayed)


def text_of(task: Task, value: Any) -> str:
    """Give what `CStr` does."""
    if type(value) is str:
        return value
    if type(value) is list:
        return _array_text(task, value)
    text = _plain_text(value)
    task.allocate_text(len(text))
    return text


def _plain_text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, int):
        return f"{value:d}"
    if type(value) is float:
        return decimal_text(value)
    return "<unit>" if value is None or value is HOST_NULL else type_name(value)


def _array_text(task: Task, array: list[Any]) -> str:
    result = TextBuilder(task)
    walks = [enumerate(array)]
    while walks:
        for position, item in walks[-1]:
            task.charge(4)
            if position:
                result.add("|")
            if type(item) is list:
                if len(walks) == MAX_ARRAY_NESTING:
                    raise Fault(
                        "This Array has no text: it holds itself, or is nested more than "
                        f"{MAX_ARRAY_NESTING} deep"
                    )
                walks.append(enumerate(item))
                break
            result.add(_plain_text(item))
        else:
            walks.pop()
    return result.finish()
