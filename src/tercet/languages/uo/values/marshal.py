"""Values on their way to and from the host."""

from typing import Any

from tercet.languages.uo.values import lists
from tercet.languages.uo.values.arrays import checked_key
from tercet.languages.uo.values.objects import (
    GREATEST,
    LEAST,
    Dictionary,
    JsonBoolean,
    JsonNull,
    List,
    Structure,
)
from tercet.languages.uo.values.text import incoming, outgoing, text_of
from tercet.runtime.errors import Fault
from tercet.runtime.task import ENTRY_BYTES, Task


def to_host(task: Task, value: Any) -> Any:
    if type(value) is str:
        return outgoing(task, value)
    if type(value) is List:
        return lists.elements(value)
    if type(value) is Dictionary:
        return _rekeyed(task, value.table)
    if isinstance(value, Structure):
        task.allocate(ENTRY_BYTES * len(value.slots))
        pairs = zip(value.fields, value.slots, strict=True)
        return {field.name: getattr(value, slot) for field, slot in pairs}
    if type(value) is JsonBoolean:
        return bool(value.flag)
    return None if type(value) is JsonNull else value


def _rekeyed(task: Task, table: dict[Any, Any]) -> dict[Any, Any]:
    task.allocate(ENTRY_BYTES * len(table))
    result = {}
    for key, value in table.copy().items():
        task.charge(1)
        result[outgoing(task, key) if type(key) is str else key] = value
    if len(result) < len(table):
        raise Fault("Two keys of this Dictionary differ only in half of a surrogate pair")
    return result


def from_host(task: Task, value: Any) -> Any:
    """A `list` becomes an Array, and a `dict` a Dictionary."""
    if type(value) is str:
        return incoming(task, value)
    if type(value) is int and not LEAST <= value <= GREATEST:
        shown = value if value.bit_length() <= 128 else f"A number of {value.bit_length()} bits"
        raise Fault(
            f"{shown} does not fit an Integer, which is from {LEAST} to {GREATEST}",
            "The host can pass it as a float or as text.",
        )
    if type(value) is dict:
        table = {}
        for key, item in value.items():
            task.charge(1)
            table[checked_key(task, from_host(task, key))] = item
        return Dictionary(table)
    return value


def printed(task: Task, value: Any) -> str:
    return outgoing(task, text_of(task, value))
