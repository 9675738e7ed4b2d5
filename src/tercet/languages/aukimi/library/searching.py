"""Searching strings."""

from functools import partial

from tercet.languages.aukimi.library.command import command
from tercet.library import fast_text, fields
from tercet.library import text as texts
from tercet.library.fields import Rule
from tercet.library.text import cut, mapped
from tercet.runtime import fast
from tercet.runtime.fast import Node, length, to_float
from tercet.runtime.kinds import INT, STR
from tercet.runtime.task import Task

_SEARCH = "text AS string, part AS string, ignoreCase AS integer = 1, from AS integer"


def _fold(text: str) -> str:
    """Give small letters, one for each character, so that positions stay as they are."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


@command(f"FindString({_SEARCH} = 1) AS integer", steps=8)
def find(task: Task, text: str, part: str, ignore_case: int, first: int) -> float:
    """Give the first position of `part` at or after `from`, or 0."""
    start = max(first - 1, 0)
    if not part:
        return 0.0
    if ignore_case:
        return float(texts.search(task, text, part, start, fold=_fold) + 1)
    return float(texts.find(task, text, part, start) + 1)


@find.case(STR, STR, INT, INT)
def _(text: Node, part: Node, ignore_case: Node, first: Node) -> Node:
    fast.require(ignore_case.eq(0) & (length(part) > 0))
    return to_float(fast_text.find(text, part, first - 1) + 1)


@find.case(STR, STR, INT, INT)
def _(text: Node, part: Node, ignore_case: Node, first: Node) -> Node:
    fast.require(ignore_case.ne(0) & (length(part) > 0))
    return to_float(fast_text.find_any_case(text, part, first - 1) + 1)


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


def _fast_folded(text: Node, part: Node, ignore_case: Node, *, folds: bool) -> list[Node]:
    fast_text.require_plain(text)
    fast_text.require_plain(part, texts.SHORT)
    fast.require((length(part) > 0) & (ignore_case.ne(0) if folds else ignore_case.eq(0)))
    return [fast.builtin(str.lower, each, returns=STR) if folds else each for each in (text, part)]


def _fast_last(text: Node, part: Node, ignore_case: Node, last: Node, *, folds: bool) -> Node:
    fast.require(last < 0)
    both = _fast_folded(text, part, ignore_case, folds=folds)
    return to_float(fast.builtin(str.rfind, *both, returns=INT) + 1)


def _fast_count(text: Node, part: Node, ignore_case: Node, first: Node, *, folds: bool) -> Node:
    fast.require(first <= 1)
    both = _fast_folded(text, part, ignore_case, folds=folds)
    return to_float(fast.builtin(str.count, *both, returns=INT))


for _folds in (False, True):
    find_last.case(STR, STR, INT, INT)(partial(_fast_last, folds=_folds))
    count.case(STR, STR, INT, INT)(partial(_fast_count, folds=_folds))


@command(
    "ReplaceString(text AS string, old AS string, new AS string, most AS integer = -1) AS string",
    steps=4,
)
def replace(task: Task, text: str, old: str, new: str, most: int) -> str:
    """Replace the first `most` times that `old` stands in `text`; all of them with -1."""
    return texts.replace(task, text, old, new, max(most, -1)) if old else text


replace.case(STR, STR, STR, INT)(fast_text.replaced)

# Tokens


@command("CountStringTokens(text AS string, separators AS string) AS integer", steps=8)
def count_tokens(task: Task, text: str, separators: str) -> float:
    """Count the fields between any of the characters `separators`, skipping empty ones."""
    return float(fields.count(task, text, Rule(separators, True, 1)))


@command(
    "GetStringToken(text AS string, separators AS string, number AS integer) AS string", steps=8
)
def get_token(task: Task, text: str, separators: str, number: int) -> str:
    """Give a field, counted from 1 and skipping empty ones, or "" if there are too few."""
    return fields.nth(task, text, Rule(separators, True, 1), number - 1)


@command("CountStringTokens2(text AS string, separator AS string) AS integer", steps=8)
def count_fields(task: Task, text: str, separator: str) -> float:
    """Count the fields between one `separator` and the next, empty ones too."""
    return float(fields.count(task, text, Rule(separator, False, 0))) if text else 0.0


@command(
    "GetStringToken2(text AS string, separator AS string, number AS integer) AS string", steps=8
)
def get_field(task: Task, text: str, separator: str, number: int) -> str:
    """Give a field, counted from 1 with the empty ones, or "" if there are too few."""
    return fields.nth(task, text, Rule(separator, False, 0), number - 1)


count_tokens.case(STR, STR)(lambda text, each: to_float(fields.fast_count(text, each, 1)))
get_token.case(STR, STR, INT)(lambda text, each, number: fields.fast_nth(text, each, 1, number - 1))


@count_fields.case(STR, STR)
def _(text: Node, separator: Node) -> Node:
    fast.require(length(separator).eq(1) & (length(text) > 0))
    return to_float(fields.fast_count(text, separator, 0))


@get_field.case(STR, STR, INT)
def _(text: Node, separator: Node, number: Node) -> Node:
    fast.require(length(separator).eq(1))
    return fields.fast_nth(text, separator, 0, number - 1)
