"""Any value as text."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from tercet.languages.aukimi.values.chains import in_order
from tercet.languages.aukimi.values.numbers import fast_text, number_text
from tercet.languages.aukimi.values.objects import Handle, List, Map, Struct
from tercet.library.fast_text import shortest
from tercet.library.text import TextBuilder, joined
from tercet.runtime.fast import Node
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import FLOAT, STR
from tercet.runtime.primitive import primitive
from tercet.runtime.task import OBJECT_BYTES, Task


@primitive("aukimi.text", returns=STR)
def text_of(task: Task, value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is float:
        task.allocate(OBJECT_BYTES)
        return number_text(value)
    built = TextBuilder(task)
    pending: list[Iterator[tuple[str, Any]]] = [iter([("", value)])]
    closers = [""]
    while pending:
        task.charge(4)
        member = next(pending[-1], None)
        if member is None:
            pending.pop()
            built.add(closers.pop())
            continue
        label, value = member
        built.add(label)
        if type(value) is str:
            for piece in ('"', value, '"'):
                built.add(piece)
        elif isinstance(value, list | List | Map | Struct | dict):
            opener, closer = "[]" if isinstance(value, list | List) else "{}"
            built.add(opener)
            pending.append(_members(task, value))
            closers.append(closer)
        else:
            built.add(_plain_text(value))
    return built.finish()


@text_of.case(STR)
def _(value: Node) -> Node:
    return value


text_of.case(FLOAT)(fast_text)
text_of.case(FLOAT)(shortest)


def _plain_text(value: Any) -> str:
    if type(value) in (float, bool):
        return number_text(float(value))
    if isinstance(value, HostObject):
        return value.type_name
    return "handle" if isinstance(value, Handle) else "undefined"


def _members(task: Task, value: Any) -> Iterator[tuple[str, Any]]:
    """Return each member of a container, with the text that goes before it."""
    task.allocate(4 * OBJECT_BYTES)
    if isinstance(value, list):
        return zip(_commas(), value, strict=False)
    if isinstance(value, List):
        return zip(_commas(), (item for _, item in in_order(task, value)), strict=False)
    entries: Iterable[tuple[str, Any]]
    if isinstance(value, Struct):
        entries = ((field.name, getattr(value, field.slot)) for field in value.type.fields.values())
    elif isinstance(value, Map):
        entries = ((value.keys[slot], item) for slot, item in in_order(task, value))
    else:
        task.allocate_elements(3 * len(value))
        entries = list(value.items())
    return (
        (joined(task, [comma, key, ": "]), item)
        for comma, (key, item) in zip(_commas(), entries, strict=False)
    )


def _commas() -> Iterator[str]:
    return chain(("",), repeat(", "))
