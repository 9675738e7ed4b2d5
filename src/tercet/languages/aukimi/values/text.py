"""Any value as text."""

from collections.abc import Iterator
from typing import Any

from tercet.languages.aukimi.values.chains import in_order
from tercet.languages.aukimi.values.numbers import fast_text, number_text
from tercet.languages.aukimi.values.objects import Chain, Handle, Map, Struct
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
    pieces: list[str] = []
    length, width = 0, 1
    pending = [iter(((value,),))]
    while pending:
        task.charge(4)
        task.allocate(2 * OBJECT_BYTES)
        part = next(pending[-1], None)
        if part is None:
            pending.pop()
        elif isinstance(part, str):
            pieces.append(part)
            length += len(part)
            width = width if part.isascii() else 4
        else:
            pending.append(_parts(task, part[0]))
    task.allocate(length * width)
    task.bulk(length)
    return "".join(pieces)


@text_of.case(STR)
def _(value: Node) -> Node:
    return value


text_of.case(FLOAT)(fast_text)


def _parts(task: Task, value: Any) -> Iterator[Any]:
    """Yield the pieces of the text of `value`, with each inner value in a tuple of its own."""
    if isinstance(value, Struct):
        fields = value.type.fields.values()
        yield from _entries((field.name, getattr(value, field.slot)) for field in fields)
    elif isinstance(value, dict):
        yield from _entries(iter(list(value.items())))
    elif isinstance(value, Map):
        yield from _entries((value.keys[slot], item) for slot, item in in_order(task, value))
    elif isinstance(value, Chain):
        yield from _items(item for _, item in in_order(task, value))
    elif isinstance(value, list):
        yield from _items(iter(value))
    elif isinstance(value, str):
        yield from ('"', value, '"')
    elif isinstance(value, float):
        yield number_text(value)
    elif isinstance(value, HostObject):
        yield value.type_name
    else:
        yield "handle" if isinstance(value, Handle) else "undefined"


def _items(items: Iterator[Any]) -> Iterator[Any]:
    yield "["
    for position, item in enumerate(items):
        yield from (", ", (item,)) if position else ((item,),)
    yield "]"


def _entries(entries: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    yield "{"
    for position, (key, item) in enumerate(entries):
        yield from (", " if position else "", key, ": ", (item,))
    yield "}"
