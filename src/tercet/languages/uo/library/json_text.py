"""Reading and writing JSON, under the same limits in both directions."""

import json
import math
import re
from typing import Any

from tercet.languages.uo.values.display import decimal_text, displayed
from tercet.languages.uo.values.objects import (
    GREATEST,
    JSON_FALSE,
    JSON_NULL,
    JSON_TRUE,
    LEAST,
    Dictionary,
    JsonBoolean,
    List,
    describe,
)
from tercet.languages.uo.values.text import incoming, joined
from tercet.library.text import TextBuilder, chunks
from tercet.runtime.errors import Fault
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task

MAX_BYTES = 4 << 20
MAX_NESTING = 64
MAX_VALUES = 100_000
MAX_WHOLE = 2**53 - 1
_SHORT = 4096

_TOKEN = re.compile(r'[][{},"]|\\.', re.DOTALL)
_ESCAPED = re.compile(r"""[^ -~]|["&'+<>\\`]""")
_SHORT_ESCAPES = {"\\": r"\\", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def _too_deep() -> Fault:
    return Fault(f"JSON can be nested at most {MAX_NESTING} deep, and cannot hold itself")


def _too_many() -> Fault:
    return Fault(f"JSON can hold at most {MAX_VALUES:,} values")


def _checked_number(number: float) -> float:
    if not math.isfinite(number) or abs(number) > MAX_WHOLE:
        raise Fault(
            f"A number in JSON must be within ±{MAX_WHOLE}, not {decimal_text(number)}",
            "Keep a larger one as text.",
        )
    return number


def _checked_text(task: Task, units: str) -> str:
    if not units.isascii():
        for piece in chunks(task, units):
            if displayed(piece) != joined(piece):
                raise Fault(f"JSON cannot hold half a surrogate pair, as in {describe(units)}")
    return units


def _check_size(task: Task, text: str) -> None:
    """Refuse what would make the decoder recurse too deeply, or run too long to be stopped."""
    if len(text) <= _SHORT and text.count("[") + text.count("{") <= MAX_NESTING:
        return
    depth = commas = 0
    quoted = False
    for match in _TOKEN.finditer(text):
        task.charge(2)
        token = match[0]
        if token == '"':
            quoted = not quoted
        elif not quoted:
            depth += (token in "[{") - (token in "]}")
            commas += token == ","
            if depth > MAX_NESTING:
                raise _too_deep()
            if commas >= MAX_VALUES:
                raise _too_many()


def parse(task: Task, text: str, origin: str) -> Any:
    count = 0

    def number(token: str) -> float:
        task.charge(2)
        if len(token) <= 11 and LEAST <= (whole := int(token)) <= GREATEST:
            return whole
        return float(token)

    def pairs(members: list[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
        task.charge(2)
        return tuple(members)

    def convert(value: Any) -> Any:
        nonlocal count
        count += 1
        if count > MAX_VALUES:
            raise _too_many()
        task.charge(4)
        if type(value) is int:
            return value
        if type(value) is str:
            task.allocate_text(len(value), value)
            return _checked_text(task, incoming(task, value))
        if type(value) is list:
            task.allocate(2 * OBJECT_BYTES + ELEMENT_BYTES * len(value))
            return List(list(map(convert, value)))
        if type(value) is tuple:
            task.allocate(2 * OBJECT_BYTES + ENTRY_BYTES * len(value))
            table = {}
            for name, member in value:
                task.allocate_text(len(name), name)
                key = _checked_text(task, incoming(task, name))
                if key in table:
                    raise Fault(f"{origin} has a key twice in one object: {describe(key)}")
                table[key] = convert(member)
            return Dictionary(table)
        if type(value) is bool:
            return JSON_TRUE if value else JSON_FALSE
        return JSON_NULL if value is None else _checked_number(value)

    task.allocate_text(len(text), text)
    _check_size(task, text)
    try:
        return convert(json.JSONDecoder(parse_int=number, object_pairs_hook=pairs).decode(text))
    except json.JSONDecodeError as error:
        # The decoder's own wording differs between versions of Python.
        rest = text[error.pos : error.pos + 12].partition("\n")[0]
        found = f"`{displayed(rest)}`" if rest else "its end"
        raise Fault(
            f"{origin} is not JSON: see line {error.lineno}, column {error.colno}, at {found}",
            "JSON puts text and keys in double quotes, and has no comments or trailing commas.",
        ) from None


def _escape(match: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"


class _Writer:
    def __init__(self, task: Task, *, indented: bool) -> None:
        self.task = task
        self.indented = indented
        self.text = TextBuilder(task)
        self.count = 0

    def add(self, part: str) -> None:
        if self.text.length + len(part) > MAX_BYTES:
            raise Fault(f"JSON text can be at most {MAX_BYTES >> 20} MiB long")
        self.text.add(part)

    def string(self, units: str) -> None:
        if len(units) <= _SHORT and not _ESCAPED.search(units):
            self.task.bulk(len(units))
            self.add(f'"{units}"')
            return
        self.add('"')
        for piece in chunks(self.task, _checked_text(self.task, units)):
            escaped, count = _ESCAPED.subn(_escape, piece)
            self.task.charge(count)
            self.add(escaped)
        self.add('"')

    def line(self, depth: int) -> str:
        return "\n" + "  " * depth if self.indented else ""

    def value(self, value: Any, depth: int) -> None:
        self.count += 1
        if self.count > MAX_VALUES:
            raise _too_many()
        self.task.charge(8)
        if type(value) is str:
            self.string(value)
        elif type(value) is int:
            self.add(str(value))
        elif type(value) is float:
            self.add(decimal_text(_checked_number(value)))
        elif type(value) is JsonBoolean:
            self.add("true" if value.flag else "false")
        elif value is JSON_NULL:
            self.add("null")
        elif type(value) in (list, List, Dictionary):
            self.container(value, depth)
        else:
            raise Fault(
                f"JSON cannot hold {describe(value)}",
                "Use `JsonNull()`." if value is None else "Copy what matters into a Dictionary.",
            )

    def container(self, value: Any, depth: int) -> None:
        if depth == MAX_NESTING:
            raise _too_deep()
        keyed = type(value) is Dictionary
        members: Any = value.table if keyed else value.items if type(value) is List else value
        if len(members) > MAX_VALUES:
            raise _too_many()
        line = self.line(depth + 1)
        if not keyed and len(members) <= _SHORT and {*map(type, members)} == {int}:
            text = f"[{line}{f',{line}'.join(map(str, members))}{self.line(depth)}]"
            self.count += len(members)
            if self.count > MAX_VALUES:
                raise _too_many()
            self.task.charge(2 * len(members))
            self.add(text)
            return
        self.add("{" if keyed else "[")
        for position, member in enumerate(list(members.items() if keyed else members)):
            if position or line:
                self.add(f",{line}" if position else line)
            if keyed:
                key, member = member
                if type(key) is not str:
                    raise Fault(f"A key in JSON must be a String, not {describe(key)}")
                self.string(key)
                self.add(": " if self.indented else ":")
            self.value(member, depth + 1)
        self.add((self.line(depth) if members else "") + ("}" if keyed else "]"))


def write(task: Task, value: Any, *, indented: bool) -> str:
    writer = _Writer(task, indented=indented)
    writer.value(value, 0)
    return writer.text.finish()
