"""Strings of UTF-16 code units, and the text form of each value.

A character above U+FFFF is held as its two surrogates, so that a length, an index or a slice is
Python's own. Pairs are split on the way into a script and joined on the way out.
"""

from collections.abc import Callable, Iterator
from typing import Any

from tercet.languages.uo.values.display import UTF16, decimal_text, displayed
from tercet.languages.uo.values.objects import type_name
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL
from tercet.runtime.task import Task

CHUNK = 1 << 16
"""How many units one call into C works on, so that a long job can be stopped."""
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


class TextBuilder:
    """Gathers a string of unknown length, paying as it grows."""

    __slots__ = ("_ascii", "_joined", "_parts", "_pending", "_proved", "_task", "length")

    def __init__(self, task: Task) -> None:
        self._task = task
        self._joined: list[str] = []
        self._parts: list[str] = []
        self._pending = 0
        self._proved = CHUNK
        self._ascii = True
        self.length = 0

    def add(self, part: str) -> None:
        self._parts.append(part)
        self._ascii = self._ascii and part.isascii()
        self._pending += len(part) + 8
        self.length += len(part)
        if self._pending > CHUNK:
            if self.length > self._proved:
                # The script holds none of it yet, so only asking for all of it shows that it fits.
                self._task.allocate(self.length * (1 if self._ascii else 4))
                self._proved = self.length + self.length // 2
            self._task.bulk(self._pending)
            self._joined.append("".join(self._parts))
            self._parts.clear()
            self._pending = 0

    def finish(self) -> str:
        self._task.allocate_text(self.length, "" if self._ascii else "\x80")
        return "".join(self._joined + self._parts)


def chunks(task: Task, text: str) -> Iterator[str]:
    """Cut `text` into pieces, never inside a surrogate pair, paying for each."""
    start = 0
    while start < len(text):
        end = start + CHUNK
        if "\ud800" <= text[end - 1 : end] <= "\udbff" and text[end : end + 1] >= "\udc00":
            end += 1
        piece = text[start:end]
        if piece.isascii():
            task.bulk(len(piece))
        else:
            task.charge(len(piece))
        yield piece
        start = end


def mapped(task: Task, text: str, convert: Callable[[str], str]) -> str:
    """Apply `convert`, which works on each character alone, to a string of any length."""
    if len(text) <= SMALL:
        task.allocate_text(len(text), text)
        return convert(text)
    result = TextBuilder(task)
    for piece in chunks(task, text):
        result.add(convert(piece))
    return result.finish()


def incoming(task: Task, text: str) -> str:
    return text if text.isascii() else mapped(task, text, to_units)


def outgoing(task: Task, units: str) -> str:
    return units if units.isascii() else mapped(task, units, displayed)


def find(task: Task, text: str, search: str, start: int) -> int:
    """Do as `str.find`, paying only for as much of `text` as it has to look at."""
    if len(text) - start <= SMALL:
        return text.find(search, start)
    window = SMALL
    while start + len(search) <= len(text):
        window = max(window, len(search))
        task.bulk(window + len(search) - 1)
        found = text.find(search, start, start + window + len(search) - 1)
        if found >= 0:
            return found
        start += window
        window = min(4 * window, 4 * CHUNK)
    return -1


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
    if type(value) is int:
        return str(value)
    if type(value) is float:
        return decimal_text(value)
    return "<unit>" if value is None else type_name(value)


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
