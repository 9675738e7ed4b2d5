"""Searching strings."""

from collections.abc import Iterator
from itertools import islice

from tercet.languages.aukimi.library.command import command
from tercet.languages.aukimi.library.strings import character_set
from tercet.library import text as texts
from tercet.library.text import CHUNK, cut, mapped
from tercet.runtime.task import OBJECT_BYTES, Task

_SEARCH = "text AS string, part AS string, ignoreCase AS integer = 1, from AS integer"


def _fold(text: str) -> str:
    """Give small letters, one for each character, so that positions stay as they are."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


def _positions(task: Task, text: str, part: str, start: int = 0) -> Iterator[int]:
    """Yield where `part` stands, without overlaps. An empty one stands nowhere."""
    while part and (start := texts.find(task, text, part, start)) >= 0:
        task.charge(4)
        yield start
        start += len(part)


@command(f"FindString({_SEARCH} = 1) AS integer", steps=8)
def find(task: Task, text: str, part: str, ignore_case: int, first: int) -> float:
    """Give the first position of `part` at or after `from`, or 0."""
    start = max(first - 1, 0)
    if not part:
        return 0.0
    if ignore_case:
        return float(texts.search(task, text, part, start, fold=_fold) + 1)
    return float(texts.find(task, text, part, start) + 1)


@command(f"FindStringReverse({_SEARCH} = -1) AS integer", steps=8)
def find_last(task: Task, text: str, part: str, ignore_case: int, last: int) -> float:
    """Give the last position of `part` at or before `from`, or 0. A `from` of -1 is the end."""
    start = (len(text) if last < 0 else min(last, len(text))) - 1
    if not part or start < 0:
        return 0.0
    fold = _fold if ignore_case else None
    return float(texts.search(task, text, part, start, fold=fold, backward=True) + 1)


@command(f"FindStringCount({_SEARCH} = 1) AS integer", steps=8)
def count(task: Task, text: str, part: str, ignore_case: int, first: int) -> float:
    """Count how often `part` stands at or after `from`, without overlaps."""
    text = cut(task, text, first - 1, len(text))
    if ignore_case:
        text, part = mapped(task, text, _fold), mapped(task, part, _fold)
    return float(texts.count(task, text, part)) if part else 0.0


@command(
    "ReplaceString(text AS string, old AS string, new AS string, most AS integer = -1) AS string",
    steps=4,
)
def replace(task: Task, text: str, old: str, new: str, most: int) -> str:
    """Replace the first `most` times that `old` stands in `text`; all of them with -1."""
    return texts.replace(task, text, old, new, max(most, -1)) if old else text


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
