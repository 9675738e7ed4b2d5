"""The fields of a text, by number. A loop over all of them takes linear time."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tercet.library import fast_text
from tercet.library.text import character_set, cut, find
from tercet.runtime import fast, scans
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.task import Task

_CURSORS = 2
_MAX_REMEMBERED = 1 << 20
"""A cursor keeps its text alive, and no script is charged for that."""


class Rule(NamedTuple):
    separator: str
    any_of: bool
    """Whether each character of `separator` parts two fields, and not the whole."""
    least: int
    """0 to count empty fields, and 1 to skip them."""


class Cursor:
    """How far a long text has been read. Equal texts share one, so that all tiers agree."""

    __slots__ = ("count", "number", "rule", "start", "text")

    def __init__(self, text: str, rule: Rule) -> None:
        self.text, self.rule = text, rule
        self.number = self.start = 0
        self.count: int | None = None


def count(task: Task, text: str, rule: Rule) -> int:
    if len(text) <= SMALL >= len(rule.separator):
        return len(_split(text, rule))
    cursor = _cursor(task, text, rule)
    if cursor.count is None:
        cursor.count = sum(1 for _ in _spans(task, text, rule, 0))
    return cursor.count


def nth(task: Task, text: str, rule: Rule, number: int) -> str:
    """Give the field of this number, counted from 0, or "" if there is none."""
    if number < 0:
        return ""
    if len(text) <= SMALL >= len(rule.separator):
        task.allocate_text(len(text), text)
        fields = _split(text, rule)
        return fields[number] if number < len(fields) else ""
    cursor = _cursor(task, text, rule)
    passed, start = (cursor.number, cursor.start) if number >= cursor.number else (0, 0)
    span = next(islice(_spans(task, text, rule, start), number - passed, None), None)
    if span is None:
        return ""
    cursor.number, cursor.start = number, span[0]
    return cut(task, text, *span)


def fast_count(text: Node, characters: Node | str, least: int) -> Node:
    """Count by a rule whose separator is `any_of` its characters, or is only one."""
    fast_text.require_plain(text)
    return fast.scan(scans.count_fields, text, fast_text.characters_of(characters), least)


def fast_nth(text: Node, characters: Node | str, least: int, number: Node) -> Node:
    fast_text.require_plain(text)
    fast.require(number >= 0)
    span = fast.scan(scans.field_span, text, fast_text.characters_of(characters), least, number)
    return fast.substring(text, span >> 16, span & 0xFFFF)


def _split(text: str, rule: Rule) -> list[str]:
    if rule.any_of or not rule.separator:
        fields = scans.split_at_any(text, rule.separator)
    else:
        fields = text.split(rule.separator)
    return [*filter(None, fields)] if rule.least else fields


def _cursor(task: Task, text: str, rule: Rule) -> Cursor:
    if len(text) + len(rule.separator) > _MAX_REMEMBERED:
        return Cursor(text, rule)
    cursors: tuple[Cursor, ...] = task.instance.cursors
    found = next((each for each in cursors if each.rule == rule and each.text == text), None)
    cursor = found or Cursor(text, rule)
    cursor.text = text
    task.instance.cursors = (cursor, *(each for each in cursors if each is not cursor))[:_CURSORS]
    return cursor


def _spans(task: Task, text: str, rule: Rule, start: int) -> Iterator[tuple[int, int]]:
    """Yield where each field from `start` on begins and ends, reading only as far as needed."""
    single = rule.any_of and len(rule.separator) > 1
    width = 1 if single else len(rule.separator)
    for end in (_any_of if single else _whole)(task, text, rule.separator, start):
        if end - start >= rule.least:
            yield start, end
        start = end + width
    if len(text) - start >= rule.least:
        yield start, len(text)


def _whole(task: Task, text: str, separator: str, start: int) -> Iterator[int]:
    while separator and (start := find(task, text, separator, start)) >= 0:
        task.charge(4)
        yield start
        start += len(separator)


def _any_of(task: Task, text: str, characters: str, start: int) -> Iterator[int]:
    separators = character_set(task, characters)
    for offset in range(start, len(text), 32):
        task.charge(16)
        for position, character in enumerate(text[offset : offset + 32], offset):
            if character in separators:
                yield position
