"""JSON."""

from functools import cache
from typing import TYPE_CHECKING, Any

from tercet.languages.uo.library.files import path_of, read_bytes
from tercet.languages.uo.library.table import builtin, integer, string
from tercet.languages.uo.values.numerals import lenient
from tercet.languages.uo.values.objects import (
    JSON_FALSE,
    JSON_NULL,
    JSON_TRUE,
    Dictionary,
    JsonBoolean,
    JsonNull,
    List,
)
from tercet.runtime.errors import Fault
from tercet.runtime.host import FileRefused
from tercet.runtime.kinds import INT, NONE, OBJECT, STR
from tercet.runtime.primitive import Held
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING

if TYPE_CHECKING:
    from tercet.library.json import Codec

MAX_TEXT_LENGTH = 1 << 20

_KINDS = {
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    List: "array",
    Dictionary: "object",
    JsonBoolean: "boolean",
    bool: "boolean",
    JsonNull: "null",
}


@cache
def _codec() -> "Codec":
    """Most scripts have no use for it, so it is not imported at start-up."""
    from tercet.languages.uo.library.json_text import BasicCodec

    return BasicCodec()


@builtin("JsonParse(text As String)", collections=True)
def json_parse(task: Task, value: Any) -> Any:
    """The value that strict JSON text spells. An array becomes a List, an object a Dictionary."""
    text = string(task, value, "JsonParse")
    if len(text) > MAX_TEXT_LENGTH:
        raise Fault(f"`JsonParse` takes at most {MAX_TEXT_LENGTH:,} characters, not {len(text):,}")
    return _codec().parse(task, text, "The text")


@builtin(
    "JsonStringify(value) As String",
    "JsonStringify(value, indented As Integer) As String",
    returns=STR,
)
def json_stringify(task: Task, value: Held, indented: Any = 0) -> str:
    """A value as JSON, on one line unless `indented`. True is written as 1: see `JsonBoolean`."""
    return _codec().write(task, value, indented=integer(task, indented, "JsonStringify") != 0)


@builtin("JsonKind(value) As String", returns=STR)
def json_kind(value: Held) -> str:
    """`number`, `string`, `array`, `object`, `boolean`, `null` or `unsupported`."""
    return _KINDS.get(type(value), "unsupported")


@builtin("JsonBoolean(value) As Object", returns=OBJECT)
def json_boolean(task: Task, value: Any) -> JsonBoolean:
    """JSON's `true` for a number other than 0, and otherwise its `false`."""
    return JSON_TRUE if lenient(task, value) else JSON_FALSE


@builtin("Value() As Boolean", of=JsonBoolean, returns=INT)
def boolean_value(boolean: JsonBoolean) -> int:
    """1 for `true` and 0 for `false`. Test this: the object itself always counts as true."""
    return boolean.flag


@builtin("JsonNull() As Object", returns=OBJECT)
def json_null() -> JsonNull:
    """JSON's `null`, which a List or a Dictionary can hold."""
    return JSON_NULL


@builtin(
    "JsonLoad(fileName As String)", "JsonLoad(fileName As String, defaultValue)", collections=True
)
def json_load(task: Task, name: Any, default: Held = MISSING) -> Any:
    """The value in a JSON file. If there is no such file, a deep copy of the default."""
    from tercet.library.json import MAX_BYTES

    path = path_of(task, name, "JsonLoad")
    try:
        data = read_bytes(task, path, MAX_BYTES)
    except FileRefused as refusal:
        if not refusal.missing or default is MISSING:
            raise
        return _codec().parse(task, _codec().write(task, default, indented=False), "The default")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(f"`{path}` is not UTF-8, at line {line}", "Save it again as UTF-8.") from None
    return _codec().parse(task, text, f"`{path}`")


@builtin(
    "JsonSave(fileName As String, value)",
    "JsonSave(fileName As String, value, indented As Integer)",
    returns=NONE,
)
def json_save(task: Task, name: Any, value: Held, indented: Any = 1) -> None:
    """Write a value to a JSON file, indented unless told not to, and make its missing folders.

    If that fails, the old file stays whole.
    """
    path = path_of(task, name, "JsonSave")
    text = _codec().write(task, value, indented=integer(task, indented, "JsonSave") != 0)
    task.instance.files.write(task, path, text.encode(), parents=True)
