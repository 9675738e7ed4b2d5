"""Reading and writing JSON, paid for as it goes, under the same limits in both directions."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from tercet.library.text import TextBuilder, chunks
from tercet.runtime.errors import Fault
from tercet.runtime.scans import SMALL
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task

MAX_BYTES = 4 << 20
MAX_NESTING = 64
MAX_VALUES = 100_000
MAX_WHOLE = 2**53 - 1

# Text up to this length is paid for at once. Python reads an int of so many digits whatever its
# limit has been set to.
_SHORT = 640
_BYTES_PER_CHARACTER = 64
_RUN = 4096
_BLANKS = " \t\n\r"
_TOKEN = re.compile(r'[][{},"]|\\.', re.DOTALL)
_SHORT_ESCAPES = {"\\": r"\\", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_WORDS = {True: "true", False: "false", None: "null"}
# An object comes as a tuple of pairs, in which a key that is there twice can be seen.
_SHORT_DECODER = json.JSONDecoder(object_pairs_hook=tuple)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Codec(ABC):
    """Reads and writes JSON as the values of one language, which a subclass describes."""

    least: ClassVar[int]
    greatest: ClassVar[int]
    """A whole number beyond these two is read as a float."""
    words: ClassVar[Mapping[bool | None, Any]]
    """The values of `true`, `false` and `null`."""
    escaped: ClassVar[re.Pattern[str]]
    """Matches a character to escape. All that JSON demands must match."""
    short_escapes: ClassVar[Mapping[str, str]] = _SHORT_ESCAPES
    array: Callable[[list[Any]], Any]
    table: Callable[[dict[str, Any]], Any]

    @abstractmethod
    def exported(self, value: Any) -> Any:
        """Give the `list`, `dict`, `bool` or `None` for what is no number or string, or fail."""

    @abstractmethod
    def imported(self, task: Task, text: str) -> str:
        """Give the language's string for text that is not ASCII."""

    @abstractmethod
    def units(self, task: Task, text: str) -> str:
        """Give the UTF-16 code units of a string that is not ASCII, or fail."""

    @abstractmethod
    def number_text(self, number: float) -> str: ...

    @abstractmethod
    def describe(self, value: Any) -> str: ...

    @abstractmethod
    def bad_key(self, key: Any) -> Fault: ...

    def checked_number(self, number: float) -> float:
        if not abs(number) <= MAX_WHOLE:
            raise Fault(
                f"A number in JSON must be within ±{MAX_WHOLE}, not {self.number_text(number)}",
                "Keep a larger one as text.",
            )
        return number

    def parse(self, task: Task, text: str, origin: str) -> Any:
        """`origin` names the text at the start of a message."""
        size, meter = len(text), None
        if size > _RUN or (size > MAX_NESTING and text.count("[") + text.count("{") > MAX_NESTING):
            _check_size(task, text)
        if size > _SHORT:
            task.allocate_text(size, text)
            meter = _Meter(task)
            decoder = json.JSONDecoder(parse_int=meter.number, object_pairs_hook=meter.pairs)
        else:
            task.charge(4 + size)
            task.allocate(size * _BYTES_PER_CHARACTER)
            decoder = _SHORT_DECODER
        try:
            value, end = decoder.raw_decode(text, size - len(text.lstrip(_BLANKS)))
        except json.JSONDecodeError as error:
            raise _not_json(text, error.pos, origin) from None
        if end < size and (rest := text[end:].lstrip(_BLANKS)):
            raise _not_json(text, size - len(rest), origin)
        return self._adopted(task, value, origin, meter)

    def _adopted(self, task: Task, value: Any, origin: str, meter: "_Meter | None") -> Any:
        """Turn what the decoder gave into the language's value."""
        if meter:
            meter.pay_for(value)
        cls = type(value)
        if cls is int:
            if self.least <= value <= self.greatest:
                return value
            return self.checked_number(float(str(value)))
        if cls is str:
            return value if value.isascii() else self.imported(task, value)
        if cls is list:
            for position, item in enumerate(value):
                if meter or type(item) is not int or not self.least <= item <= self.greatest:
                    value[position] = self._adopted(task, item, origin, meter)
            return self.array(value)
        if cls is tuple:
            table = {}
            for name, member in value:
                if meter:
                    task.allocate_text(len(name), name)
                key = name if name.isascii() else self.imported(task, name)
                if key in table:
                    raise Fault(f"{origin} has a key twice in one object: {self.describe(key)}")
                table[key] = self._adopted(task, member, origin, meter)
            return self.table(table)
        return self.checked_number(value) if cls is float else self.words[value]

    def write(self, task: Task, value: Any, *, indented: bool) -> str:
        if not indented and (text := self._short_text(value)):
            task.charge(4 + len(text))
            task.allocate(OBJECT_BYTES + len(text))
            return text
        writer = _Writer(self, task, indented=indented)
        writer.value(value, 0)
        return writer.text.finish()

    def _short_text(self, value: Any) -> str:
        """Have Python's encoder write a small value, if it spells that as `_Writer` would."""
        strings: list[str] = []
        try:
            plain = self._plain(value, strings, [SMALL], 0)
            if sum(map(len, strings)) > _RUN or self.escaped.search("".join(strings)):
                return ""
        except (_UnusualError, Fault, TypeError):  # The last is for a key that is no string.
            return ""
        return _encode(plain)

    def _plain(self, value: Any, strings: list[str], room: list[int], depth: int) -> Any:
        """Copy `value` as Python's own, gather its strings, and take its members from `room`."""
        cls = type(value)
        if cls is str:
            strings.append(value)
        if cls is str or cls is int:
            return value
        if cls is float:
            text = self.number_text(self.checked_number(value))
            if text != repr(value) and text != repr(value := int(value)):
                raise _UnusualError
            return value
        cls = type(value := self.exported(value))
        if cls is not dict and cls is not list:
            return value
        room[0] -= len(value)
        if room[0] < 0 or depth == MAX_NESTING:
            raise _UnusualError
        if cls is dict:
            strings += value
        copy = value.copy()
        for key, member in value.items() if cls is dict else enumerate(value):
            if type(member) is not int:
                copy[key] = self._plain(member, strings, room, depth + 1)
        return copy


class _UnusualError(Exception):
    """A value is not one for Python's encoder."""


def _too_deep() -> Fault:
    return Fault(f"JSON can be nested at most {MAX_NESTING} deep, and cannot hold itself")


def _too_many() -> Fault:
    return Fault(f"JSON can hold at most {MAX_VALUES:,} values")


def _not_json(text: str, position: int, origin: str) -> Fault:
    # The decoder's own wording differs between versions of Python.
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    rest = text[position : position + 12].partition("\n")[0]
    shown = rest.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    found = f"`{shown}`" if rest else "its end"
    return Fault(
        f"{origin} is not JSON: see line {line}, column {column}, at {found}",
        "JSON puts text and keys in double quotes, and has no comments or trailing commas.",
    )


def _check_size(task: Task, text: str) -> None:
    """Refuse what would make the decoder recurse too deeply, or run too long to be stopped."""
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


class _Meter:
    """Pays for reading a long text, value by value."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.count = 0

    def number(self, token: str) -> float:
        self.task.charge(2)
        return int(token) if len(token) <= 20 else float(token)

    def pairs(self, members: list[tuple[str, Any]]) -> tuple[tuple[str, Any], ...]:
        self.task.charge(2)
        return tuple(members)

    def pay_for(self, value: Any) -> None:
        self.count += 1
        if self.count > MAX_VALUES:
            raise _too_many()
        self.task.charge(4)
        if type(value) is str:
            self.task.allocate_text(len(value), value)
        elif type(value) in (list, tuple):
            each = ELEMENT_BYTES if type(value) is list else ENTRY_BYTES
            self.task.allocate(2 * OBJECT_BYTES + each * len(value))


class _Writer:
    def __init__(self, codec: Codec, task: Task, *, indented: bool) -> None:
        self.codec = codec
        self.task = task
        self.indented = indented
        self.text = TextBuilder(task)
        self.count = 0

    def add(self, part: str) -> None:
        if self.text.length + len(part) > MAX_BYTES:
            raise Fault(f"JSON text can be at most {MAX_BYTES >> 20} MiB long")
        self.text.add(part)

    def string(self, units: str) -> None:
        if len(units) <= _RUN and not self.codec.escaped.search(units):
            self.task.bulk(len(units))
            self.add(f'"{units}"')
            return
        self.add('"')
        units = units if units.isascii() else self.codec.units(self.task, units)
        for piece in chunks(self.task, units):
            escaped, count = self.codec.escaped.subn(self._escape, piece)
            self.task.charge(count)
            self.add(escaped)
        self.add('"')

    def _escape(self, match: re.Match[str]) -> str:
        return self.codec.short_escapes.get(match[0]) or f"\\u{ord(match[0]):04X}"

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
            self.add(self.codec.number_text(self.codec.checked_number(value)))
        elif isinstance(value := self.codec.exported(value), list | dict):
            self.container(value, depth)
        else:
            self.add(_WORDS[value])

    def container(self, members: Any, depth: int) -> None:
        if depth == MAX_NESTING:
            raise _too_deep()
        keyed = isinstance(members, dict)
        if len(members) > MAX_VALUES:
            raise _too_many()
        line = self.line(depth + 1)
        if not keyed and len(members) <= _RUN and {*map(type, members)} == {int}:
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
                    raise self.codec.bad_key(key)
                self.string(key)
                self.add(": " if self.indented else ":")
            self.value(member, depth + 1)
        self.add((self.line(depth) if members else "") + ("}" if keyed else "]"))
