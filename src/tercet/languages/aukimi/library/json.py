"""JSON, for arrays and records alike."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.values.numbers import number_text
from tercet.languages.aukimi.values.objects import Struct, describe, mismatch
from tercet.languages.aukimi.values.storing import migrate
from tercet.languages.aukimi.values.types import Schema, element_type
from tercet.library.json import MAX_BYTES, Codec
from tercet.runtime.errors import Fault
from tercet.runtime.host import FileRefused
from tercet.runtime.task import Task

RECORD_METHODS = ("tojson", "fromjson", "save", "load")


class _Codec(Codec):
    # No whole number lies between these, so each is read as a float.
    least, greatest = 1, 0
    words: ClassVar[Mapping[bool | None, Any]] = {True: True, False: False, None: None}
    escaped = re.compile(r'[^ -~]|["\\]')
    array, table = list, dict

    def exported(self, value: Any) -> Any:
        if isinstance(value, Struct):
            fields = value.type.fields.values()
            return {field.name.removeprefix("_"): getattr(value, field.slot) for field in fields}
        if value is None or isinstance(value, list | dict | bool):
            return list(value) if isinstance(value, list) else value
        raise mismatch("a number, a string, an array or a record for JSON", value)

    def imported(self, task: Task, text: str) -> str:
        task.bulk(len(text))
        return text.encode(errors="replace").decode()

    def units(self, task: Task, text: str) -> str:
        task.charge(len(text))
        task.allocate(8 * len(text))
        return "".join(map(chr, memoryview(text.encode("utf-16", "replace")).cast("H")[1:]))

    def number_text(self, number: float) -> str:
        return number_text(number)

    def describe(self, value: Any) -> str:
        return f"`{value[:80]}`" if type(value) is str else describe(value)

    def bad_key(self, key: Any) -> Fault:
        return mismatch("a string as a key", key)


_CODEC = _Codec()


@command("array.toJSON() AS string")
def to_json(task: Task, owner: Any) -> str:
    """Give an array or a record as JSON. A field's name loses a leading `_`."""
    return _CODEC.write(task, owner, indented=True)


def _fill(task: Task, owner: Any, text: str, origin: str) -> None:
    value = _CODEC.parse(task, text, origin)
    if isinstance(owner, Struct) and type(value) is dict:
        record = migrate(task, value, owner.type, owner.type.schema)
        for slot in owner.slots:
            setattr(owner, slot, getattr(record, slot))
    elif isinstance(owner, list) and type(value) is list:
        owner[:] = migrate(task, value, element_type(owner).array, Schema(()))
    else:
        raise Fault(f"{origin} holds {describe(value)}, which cannot fill {describe(owner)}")


@command("array.fromJSON(text AS string)")
def from_json(task: Task, owner: Any, text: str) -> None:
    """Fill an array or a record from JSON. A missing or unfit field gets its default."""
    _fill(task, owner, text, "The text")


@command("array.save(file AS string)")
def save(task: Task, owner: Any, file: str) -> None:
    """Write an array or a record to a file in the granted folder, as JSON."""
    task.instance.files.write(task, file.lstrip("/"), to_json(task, owner).encode(), parents=True)


@command("array.load(file AS string)")
def load(task: Task, owner: Any, file: str) -> None:
    """Fill an array or a record from a JSON file in the granted folder or its `media`."""
    files, path = task.instance.files, file.lstrip("/")
    try:
        data = files.read(task, path, MAX_BYTES)
    except FileRefused as refusal:
        if not refusal.missing:
            raise
        try:
            data = files.read(task, f"media/{path}", MAX_BYTES)
        except FileRefused:
            raise refusal from None
    _fill(task, owner, data.decode("utf-8-sig", "replace"), f"`{file}`")
