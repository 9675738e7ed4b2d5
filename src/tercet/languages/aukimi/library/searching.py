"""Searching strings."""

from collections.abc import Iterator
from itertools import islice

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.library.strings import CHUNK, character_set, cut, mapped
from tercet.languages.aukimi.values.text import joined
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task

_SEARCH = "text AS string, part AS string, ignoreCase AS integer = 1, from AS integer"
# `str.find` may compare all of a part at each of its last 2,000 positions before it changes to a
# linear method, so a longer part is found by its head and then confirmed.
_MAX_HEAD = 256


def _fold(text: str) -> str:
    """Give small letters, one for each character, so that positions stay as they are."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


def _find(task: Task, text: str, part: str, start: int) -> int:
    head = part[:_MAX_HEAD]
    last = len(text) - len(part)
    while start <= last:
        end = min(start + CHUNK, last + 1)
        found = text.find(head, start, end + len(head) - 1)
        task.bulk((end if found < 0 else found) - start)
        if found < 0:
            start = end
            continue
        if len(part) <= _MAX_HEAD:
            return found
        task.charge(4 + (len(part) >> 6))
        if text.startswith(part, found):
            return found
        start = found + 1
    return -1


def _positions(task: Task, text: str, part: str, start: int = 0) -> Iterator[int]:
    """Yield where `part` stands, without overlaps. An empty one stands nowhere."""
    while part and (start := _find(task, text, part, start)) >= 0:
        task.charge(4)
        yield start
        start += len(part)


def _first(task: Task, text: str, part: str, start: int, *, fold: bool, backward: bool) -> int:
    """Search from `start` in windows that double, so a match nearby costs little in any text."""
    part = mapped(task, part, _fold) if fold else part
    part = part[::-1] if backward else part
    size = max(2 * len(part), 128)
    while part and 0 <= start < len(text):
        low = max(start - size + 1, 0) if backward else start
        window = cut(
            task, text, low, low + min(size, start + 1 if backward else size) + len(part) - 1
        )
        window = mapped(task, window, _fold) if fold else window
        found = _find(task, window[::-1] if backward else window, part, 0)
        if found >= 0:
            return low + (len(window) - found - len(part) if backward else found)
        start += -size if backward else size
        size = max(min(2 * size, CHUNK), size)
    return -1


@command(f"FindString({_SEARCH} = 1) AS integer", steps=8)
def find(task: Task, text: str, part: str, ignore_case: int, first: int) -> float:
    """Give the first position of `part` at or after `from`, or 0."""
    start = max(first - 1, 0)
    if ignore_case:
        return float(_first(task, text, part, start, fold=True, backward=False) + 1)
    return float(_find(task, text, part, start) + 1) if part else 0.0


@command(f"FindStringReverse({_SEARCH} = -1) AS integer", steps=8)
def find_last(task: Task, text: str, part: str, ignore_case: int, last: int) -> float:
    """Give the last position of `part` at or before `from`, or 0. A `from` of -1 is the end."""
    start = (len(text) if last < 0 else min(last, len(text))) - 1
    return float(_first(task, text, part, start, fold=bool(ignore_case), backward=True) + 1)


@command(f"FindStringCount({_SEARCH} = 1) AS integer", steps=8)
def count(task: Task, text: str, part: str, ignore_case: int, first: int) -> float:
    """Count how often `part` stands at or after `from`, without overlaps."""
    if ignore_case:
        text, part = mapped(task, text, _fold), mapped(task, part, _fold)
    return float(sum(1 for _ in _positions(task, text, part, max(first - 1, 0))))


@command(
    "ReplaceString(text AS string, old AS string, new AS string, most AS integer = -1) AS string",
    steps=4,
)
def replace(task: Task, text: str, old: str, new: str, most: int) -> str:
    """Replace the first `most` times that `old` stands in `text`; all of them with -1."""
    if old and len(text) <= CHUNK and len(old) <= _MAX_HEAD:
        times = text.count(old) if most < 0 else min(text.count(old), most)
        task.allocate_text(len(text) + times * len(new), text, new)
        return text.replace(old, new, most)
    done: list[str] = []
    parts: list[str] = []
    start = 0
    for found in islice(_positions(task, text, old), None if most < 0 else most):
        task.allocate(2 * ELEMENT_BYTES)
        parts += (cut(task, text, start, found), new)
        start = found + len(old)
        if len(parts) > CHUNK >> 6:
            done.append(joined(task, parts))
            parts.clear()
    return joined(task, [*done, *parts, cut(task, text, start, len(text))])


# Tokens


def _fields(task: Task, text: str, separator: str) -> Iterator[tuple[int, int]]:
    start = 0
    for found in _positions(task, text, separator):
        yield start, found
        start = found + len(separator)
    if text:
        yield start, len(text)


def _tokens(task: Task, text: str, separators: str) -> Iterator[tuple[int, int]]:
    """Yield where each field that is not empty starts and ends, reading only as far as needed."""
    first = separators[:1]
    table = dict.fromkeys(map(ord, character_set(task, separators)), first)
    start, size = 0, CHUNK >> 8
    for offset in range(0, len(text) if first else 0, size):
        task.allocate(OBJECT_BYTES)
        lengths = list(map(len, text[offset : offset + size].translate(table).split(first)))
        task.charge(16 + len(lengths))
        end = offset
        for length in lengths[:-1]:
            end += length
            if end > start:
                yield start, end
            start = end = end + 1
    if start < len(text):
        yield start, len(text)


def _nth(task: Task, text: str, spans: Iterator[tuple[int, int]], number: int) -> str:
    span = next(islice(spans, number - 1, None), None) if number > 0 else None
    return cut(task, text, *span) if span else ""


@command("CountStringTokens(text AS string, separators AS string) AS integer", steps=8)
def count_tokens(task: Task, text: str, separators: str) -> float:
    """Count the fields between any of the characters `separators`, skipping empty ones."""
    return float(sum(1 for _ in _tokens(task, text, separators)))


@command(
    "GetStringToken(text AS string, separators AS string, number AS integer) AS string", steps=8
)
def get_token(task: Task, text: str, separators: str, number: int) -> str:
    """Give a field, counted from 1 and skipping empty ones, or "" if there are too few."""
    return _nth(task, text, _tokens(task, text, separators), number)


@command("CountStringTokens2(text AS string, separator AS string) AS integer", steps=8)
def count_fields(task: Task, text: str, separator: str) -> float:
    """Count the fields between one `separator` and the next, empty ones too."""
    return float(sum(1 for _ in _fields(task, text, separator)))


@command(
    "GetStringToken2(text AS string, separator AS string, number AS integer) AS string", steps=8
)
def get_field(task: Task, text: str, separator: str, number: int) -> str:
    """Give a field, counted from 1 with the empty ones, or "" if there are too few."""
    return _nth(task, text, _fields(task, text, separator), number)
