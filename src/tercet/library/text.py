"""Work on strings of any length, paid for as it goes.

Up to `SMALL` characters, each function costs no steps and makes one call into C, as a fast path for
the same job does. Longer text is worked on in chunks, between which the task can be paused.
"""

from collections.abc import Callable, Iterator
from typing import Any

from tercet.runtime.scans import SMALL, scalar_length, text_length
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import Value

CHUNK = 1 << 16
SHORT = 32
"""The longest part, separator or set of characters that a fast path takes."""
# `str.find` may compare all of a part at each of 2,000 positions before it changes to a linear
# method, so a longer part is found by its head and then confirmed.
_MAX_HEAD = 256


class TextBuilder(Value):
    """Gathers a string of unknown length. A part counts in full each time that it is added."""

    __slots__ = ("_chunks", "_parts", "_pending", "_proved", "_task", "_width", "length")

    def __init__(self, task: Task) -> None:
        self._task = task
        self._chunks: list[str] = []
        self._parts: list[str] = []
        self._pending = self.length = 0
        self._proved = CHUNK
        self._width = 1

    def add(self, part: str) -> None:
        self._parts.append(part)
        self.length += len(part)
        self._pending += len(part) + 8
        if not part.isascii():
            self._width = 4
        if self._pending > CHUNK:
            # Chunks may be shared, so only asking for the whole shows that it will fit.
            proving = self.length > self._proved
            self._task.allocate((self.length if proving else self._pending) * self._width)
            if proving:
                self._proved = self.length + self.length // 2
            self._task.bulk(self._pending)
            self._chunks.append("".join(self._parts))
            self._parts, self._pending = [], 0

    def finish(self) -> str:
        self._task.allocate(OBJECT_BYTES + self.length * self._width)
        self._task.bulk(self.length)
        return "".join(self._chunks + self._parts)


def joined(task: Task, parts: list[str], separator: str = "") -> str:
    """Join no more parts than one call into C may go through."""
    if len(parts) > 1:
        length = sum(map(len, parts)) + len(separator) * (len(parts) - 1)
        task.allocate_text(length, separator, *parts)
    return separator.join(parts)


def is_short_join(parts: list[Any], separator: str) -> bool:
    """Whether `parts` are all strings, and so few and short that joining them costs no steps."""
    if len(parts) > SMALL or len(separator) > SMALL or (length := text_length(parts)) < 0:
        return False
    return length + len(parts) * len(separator) <= SMALL


def is_short_mixed_join(parts: list[Any], separator: str) -> bool:
    """Whether `parts` are numbers and short strings, and few enough to be joined by one call."""
    return len(parts) <= SMALL and len(separator) <= SHORT and 0 <= scalar_length(parts) <= SMALL


def character_set(task: Task, characters: str) -> set[str]:
    found: set[str] = set()
    for start in range(0, len(characters), SMALL):
        if start:
            task.charge(SMALL)
        before = len(found)
        found.update(characters[start : start + SMALL])
        task.allocate(128 * (len(found) - before))
    return found


def cut(task: Task, text: str, start: int, end: int) -> str:
    """Give `text[start:end]`, where a position below 0 stands for 0."""
    start = max(start, 0)
    size = max(min(end, len(text)) - start, 0)
    task.allocate_text(size, text)
    return text[start : start + size]


def repeated(task: Task, text: str, count: int) -> str:
    task.allocate_text(len(text) * max(count, 0), text)
    return text * count


def chunks(task: Task, text: str) -> Iterator[str]:
    """Cut `text` into pieces, never inside a surrogate pair, paying for each."""
    start = 0
    while start < len(text):
        end = start + CHUNK
        if "\ud800" <= text[end - 1 : end] <= "\udbff" and text[end : end + 1] >= "\udc00":
            end += 1
        piece = text[start:end]
        task.charge(len(piece) >> 4 if piece.isascii() else len(piece))
        yield piece
        start = end


def mapped(task: Task, text: str, change: Callable[[str], str]) -> str:
    """Apply `change`, which works on each character alone."""
    if len(text) <= SMALL:
        result = change(text)
        task.allocate(result.__sizeof__())
        return result
    built = TextBuilder(task)
    for piece in chunks(task, text):
        built.add(change(piece))
    return built.finish()


def trimmed(task: Task, text: str, *strips: Callable[[str], str] | None) -> str:
    """Cut the ends by two functions, which strip the left and the right of any piece of `text`."""
    left, right = strips
    if len(text) <= SMALL:
        task.allocate(text.__sizeof__())
        text = left(text) if left else text
        return right(text) if right else text
    start, end = 0, len(text)
    while left and start < end:
        piece = text[start : start + SMALL]
        kept = len(left(piece))
        start += len(piece) - kept
        if kept or len(piece) < SMALL:
            break
        task.charge(SMALL >> 2)
    while right and start < end:
        piece = text[max(end - SMALL, start) : end]
        kept = len(right(piece))
        end -= len(piece) - kept
        if kept or len(piece) < SMALL:
            break
        task.charge(SMALL >> 2)
    return cut(task, text, start, end)


def find(task: Task, text: str, part: str, start: int) -> int:
    """Do as `str.find`, paying only for as much of `text` as it has to look at."""
    if len(text) - start <= SMALL:
        return text.find(part, start)
    head, last = part[:_MAX_HEAD], len(text) - len(part)
    while start <= last:
        end = min(start + CHUNK, last + 1)
        found = text.find(head, start, end + len(head) - 1)
        task.bulk((end if found < 0 else found) - start)
        if found < 0:
            start = end
        elif len(part) <= _MAX_HEAD:
            return found
        else:
            task.charge(4 + (len(part) >> 6))
            if text.startswith(part, found):
                return found
            start = found + 1
    return -1


def search(
    task: Task,
    text: str,
    part: str,
    start: int,
    *,
    fold: Callable[[str], str] | None = None,
    backward: bool = False,
) -> int:
    """Find the nearest position of `part`, which is not empty, from `start` on or back, or -1.

    `fold` is applied to both first, and keeps their lengths. Only windows that double are folded or
    reversed, so a match nearby costs little in any text. `str.rfind` can take quadratic time.
    """
    part = mapped(task, part, fold) if fold else part
    if len(text) <= SMALL:
        text = fold(text) if fold else text
        return text.rfind(part, 0, start + len(part)) if backward else text.find(part, start)
    task.allocate_text(len(part), part)
    part, size = part[::-1] if backward else part, max(2 * len(part), SMALL // 2)
    while 0 <= start < len(text):
        low = max(start - size + 1, 0) if backward else start
        high = start + 1 if backward else start + size
        window = cut(task, text, low, high + len(part) - 1)
        window = mapped(task, window, fold) if fold else window
        found = find(task, window[::-1] if backward else window, part, 0)
        if found >= 0:
            return low + (len(window) - found - len(part) if backward else found)
        start += -size if backward else size
        size = max(min(2 * size, CHUNK), size)
    return -1


def _batches(task: Task, text: str, separator: str, most: int = -1) -> Iterator[list[str]]:
    """Yield what `text.split(separator, most)` gives, a batch at a time. No batch is empty."""
    start = 0
    while True:
        stop = found = find(task, text, separator, start) if most else -1
        if found < 0:
            yield [cut(task, text, start, len(text))]
            return
        if len(separator) <= _MAX_HEAD:
            stop += CHUNK
        stop = min(stop + len(separator), len(text))
        task.allocate_text(2 * (stop - start), text)
        if len(separator) <= _MAX_HEAD:
            parts = text[start:stop].split(separator, most)
        else:
            parts = [text[start:found], ""]
        task.charge(len(parts))
        start = stop - len(parts.pop())
        most -= len(parts) if most > 0 else 0
        yield parts


def split(task: Task, text: str, separator: str) -> list[str]:
    """Do as `str.split`, for a `separator` that is not empty."""
    parts: list[str] = []
    for batch in [text.split(separator)] if len(text) <= SMALL else _batches(task, text, separator):
        task.allocate(len(batch) * (ELEMENT_BYTES + OBJECT_BYTES) + 4 * min(len(text), SMALL))
        parts += batch
    return parts


def count(task: Task, text: str, part: str) -> int:
    """Do as `str.count`, for a `part` that is not empty."""
    if len(text) <= SMALL:
        return text.count(part)
    return sum(map(len, _batches(task, text, part))) - 1


def replace(task: Task, text: str, old: str, new: str, most: int = -1) -> str:
    """Do as `str.replace`, for an `old` that is not empty."""
    if len(text) <= SMALL and len(new) <= SMALL:
        result = text.replace(old, new, most)
        task.allocate(result.__sizeof__())
        return result
    built = TextBuilder(task)
    for position, parts in enumerate(_batches(task, text, old, most)):
        if position:
            built.add(new)
        built.add(joined(task, parts, new))
    return built.finish()
