"""Strs. Positions count code points from 0."""

from collections.abc import Callable, Iterator
from sys import getsizeof
from typing import Any

from tercet.languages.scscript.library.group import A_STR, AN_ARRAY, AN_INT, Group
from tercet.languages.scscript.values.objects import held
from tercet.languages.scscript.values.printing import Writer
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import INT, OBJECT, STR
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task

GROUP = Group("Str")

# How many characters one call into C works on, so that a limit can stop the work between two.
_WINDOW = 1 << 16
_BATCH = 1024


@GROUP.function("Len(s)", A_STR)
def length(task: Task, text: str) -> int:
    """Give the number of code points in `s`."""
    return len(text)


length.case(STR)(fast.length)


@GROUP.function("Sub(s, from, count)", A_STR, AN_INT, AN_INT, returns=STR)
def sub(task: Task, text: str, start: int, count: int) -> str:
    """Give the `count` code points that start at `from`, leaving out those that `s` lacks."""
    end = min(max(start + count, 0), len(text))
    start = min(max(start, 0), end)
    task.allocate_text(end - start, text)
    return text[start:end]


@sub.case(STR, INT, INT)
def _(text: Node, start: Node, count: Node) -> Node:
    end, size = fast.wrap(start + count, 64), fast.length(text)
    fast.require(count >= 0)
    return fast.substring(text, start, fast.select(end < size, end, size))


def _find(task: Task, text: str, part: str, start: int) -> int:
    """Search in windows that grow, so the price follows the distance to the match."""
    window = SMALL
    while start + len(part) <= len(text):
        size = min(max(window, 2 * len(part)), len(text) - start)
        task.bulk(size)
        found = text.find(part, start, start + size)
        if found >= 0:
            return found
        start += size - len(part) + 1
        window = min(4 * window, _WINDOW)
    return -1


@GROUP.function("Find(s, part, from)", A_STR, A_STR, AN_INT)
def find(task: Task, text: str, part: str, start: int) -> int:
    """Give the first position of `part` at or after `from`, or -1."""
    return _find(task, text, part, max(start, 0))


@find.case(STR, STR, INT)
def _(text: Node, part: Node, start: Node) -> Node:
    fast.require((start >= 0) & (fast.wrap(fast.length(text) - start, 64) <= SMALL))
    return fast.builtin(str.find, text, part, start, returns=INT)


def _add_small_case(target: AnyPrimitive, method: Callable[[str], str]) -> None:
    @target.case(STR)
    def _(text: Node) -> Node:
        # Other text can come out many times larger than what a `builtin` is charged for.
        fast.require((fast.length(text) <= SMALL) & fast.is_ascii(text))
        return fast.builtin(method, text, returns=STR)


def _recased(task: Task, text: str, change: Callable[[str], str]) -> str:
    if len(text) <= SMALL:
        result = change(text)
        task.allocate(getsizeof(result))
        return result
    writer = Writer(task)
    for start in range(0, len(text), _WINDOW):
        writer.add(change(text[start : start + _WINDOW]))
    return writer.finish()


@GROUP.function("Upper(s)", A_STR, returns=STR)
def upper(task: Task, text: str) -> str:
    """Give `s` in capital letters."""
    return _recased(task, text, str.upper)


@GROUP.function("Lower(s)", A_STR, returns=STR)
def lower(task: Task, text: str) -> str:
    """Give `s` in small letters."""
    return _recased(task, text, str.lower)


@GROUP.function("Trim(s)", A_STR, returns=STR)
def trim(task: Task, text: str) -> str:
    """Give `s` without the white space at its two ends."""
    task.allocate_text(len(text), text)
    start, end = 0, len(text)
    while end - start > _WINDOW and text[start : start + _WINDOW].isspace():
        task.bulk(_WINDOW)
        start += _WINDOW
    while end - start > _WINDOW and text[end - _WINDOW : end].isspace():
        task.bulk(_WINDOW)
        end -= _WINDOW
    return text[start:end].strip()


_add_small_case(upper, str.upper)
_add_small_case(lower, str.lower)
_add_small_case(trim, str.strip)


@GROUP.function("Chr(n)", AN_INT, returns=STR)
def character(task: Task, code: int) -> str:
    """Give the Str that holds the one code point `n`."""
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        hint = "Use 0 to 0x10FFFF, apart from the surrogates 0xD800 to 0xDFFF"
        raise Fault(f"{code} is not the code of a character", hint)
    task.allocate(OBJECT_BYTES)
    return chr(code)


@character.case(INT)
def _(code: Node) -> Node:
    fast.require(code < 0xD800)
    return fast.character(code)


def _parts(task: Task, text: str, separator: str) -> Iterator[list[str]]:
    """Yield what `text.split(separator)` gives, a batch at a time. No batch is empty."""
    start = 0
    while True:
        stop = len(text)
        if stop - start > _WINDOW and (found := _find(task, text, separator, start)) >= 0:
            stop = min(found + len(separator) + _WINDOW, stop)
        task.allocate_text(2 * (stop - start), text)
        parts = text[start:stop].split(separator)
        task.charge(len(parts))
        if stop == len(text):
            yield parts
            return
        start = stop - len(parts.pop())
        yield parts


@GROUP.function("Split(s, sep)", A_STR, A_STR, returns=OBJECT, steps=4)
def split(task: Task, text: str, separator: str) -> list[str]:
    """Give an array of the parts of `s` between each `sep`, the empty ones too."""
    if not separator:
        raise Fault("`Str.Split` needs a `sep` that is not empty", "`S[I]` reads one code point")
    if len(text) <= SMALL:
        result = text.split(separator)
        task.allocate(4 * len(text) + len(result) * (ELEMENT_BYTES + OBJECT_BYTES))
        task.pay(len(result))
        return result
    result = []
    for parts in _parts(task, text, separator):
        task.allocate(len(parts) * (ELEMENT_BYTES + OBJECT_BYTES))
        result += parts
    return result


@GROUP.function("Join(a, sep)", AN_ARRAY, A_STR, returns=STR, steps=4)
def join(task: Task, items: list[Any], separator: str) -> str:
    """Give the elements of `a` as text, with `sep` between them."""
    writer = Writer(task)
    for start in range(0, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        task.charge(len(batch))
        if start:
            writer.add(separator)
        if set(map(type, batch)) == {str}:
            writer.add_joined(batch, separator)
            continue
        for position, item in enumerate(batch):
            if position:
                writer.add(separator)
            writer.add_value(held(item))
    return writer.finish()


@GROUP.function("Replace(s, old, new)", A_STR, A_STR, A_STR, returns=STR, steps=4)
def replace(task: Task, text: str, old: str, new: str) -> str:
    """Give `s` with `new` in place of every `old`."""
    if not old:
        raise Fault("`Str.Replace` needs an `old` that is not empty")
    if len(text) <= SMALL:
        task.allocate_text(len(text) + text.count(old) * (len(new) - len(old)), text, new)
        return text.replace(old, new)
    writer = Writer(task)
    for position, parts in enumerate(_parts(task, text, old)):
        if position:
            writer.add(new)
        writer.add_joined(parts, new)
    return writer.finish()
