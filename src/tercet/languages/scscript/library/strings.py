"""Strs. Positions count code points from 0."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from tercet.languages.scscript.library.group import A_SCALAR, A_STR, AN_ARRAY, AN_INT, Group
from tercet.languages.scscript.values.objects import describe, held
from tercet.languages.scscript.values.printing import Writer
from tercet.library import fast_text
from tercet.library import text as texts
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import INT, OBJECT, STR
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.source.text import clip

GROUP = Group("Str")

_BATCH = 1024
_SCALARS = frozenset({str, int, float})
_ASCII_SPACE = "".join(filter(str.isspace, map(chr, range(128))))


@GROUP.function("Len(s)", A_STR)
def length(task: Task, text: str) -> int:
    """Give the number of code points in `s`."""
    return len(text)


length.case(STR)(fast.length)


@GROUP.function("Sub(s, from, count)", A_STR, AN_INT, AN_INT, returns=STR)
def sub(task: Task, text: str, start: int, count: int) -> str:
    """Give the `count` code points that start at `from`, leaving out those that `s` lacks."""
    return texts.cut(task, text, start, start + count)


@sub.case(STR, INT, INT)
def _(text: Node, start: Node, count: Node) -> Node:
    end = fast.wrap(start + count, 64)
    fast.require((count >= 0) & (end >= start))
    return fast_text.cut(text, start, end)


@GROUP.function("Find(s, part, from)", A_STR, A_STR, AN_INT)
def find(task: Task, text: str, part: str, start: int) -> int:
    """Give the first position of `part` at or after `from`, or -1."""
    return texts.find(task, text, part, max(start, 0))


find.case(STR, STR, INT)(fast_text.find)


@GROUP.function("Upper(s)", A_STR, returns=STR)
def upper(task: Task, text: str) -> str:
    """Give `s` in capital letters."""
    return texts.mapped(task, text, str.upper)


@GROUP.function("Lower(s)", A_STR, returns=STR)
def lower(task: Task, text: str) -> str:
    """Give `s` in small letters."""
    return texts.mapped(task, text, str.lower)


@GROUP.function("Trim(s)", A_STR, returns=STR)
def trim(task: Task, text: str) -> str:
    """Give `s` without the white space at its two ends."""
    return texts.trimmed(task, text, str.lstrip, str.rstrip)


upper.case(STR)(partial(fast_text.recased, str.upper))
lower.case(STR)(partial(fast_text.recased, str.lower))
trim.case(STR)(lambda text: fast_text.trimmed(text, _ASCII_SPACE))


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


@GROUP.function("Split(s, sep)", A_STR, A_STR, returns=OBJECT, steps=4)
def split(task: Task, text: str, separator: str) -> list[str]:
    """Give an array of the parts of `s` between each `sep`, the empty ones too."""
    if not separator:
        raise Fault("`Str.Split` needs a `sep` that is not empty", "`S[I]` reads one code point")
    return texts.split(task, text, separator)


@GROUP.function("Join(a, sep)", AN_ARRAY, A_STR, returns=STR, steps=4)
def join(task: Task, items: list[Any], separator: str) -> str:
    """Give the elements of `a` as text, with `sep` between them."""
    if texts.is_short_join(items, separator):
        return texts.joined(task, items, separator)
    if texts.is_short_mixed_join(items, separator):
        task.pay(len(items))
        text = separator.join(map(str, items))
        task.allocate(text.__sizeof__())
        return text
    writer = Writer(task)
    for start in range(0, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        task.charge(len(batch))
        if start:
            writer.add(separator)
        if _SCALARS.issuperset(map(type, batch)):
            writer.add(texts.joined(task, [*map(str, batch)], separator))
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
    return texts.replace(task, text, old, new)


split.case(STR, STR)(fast_text.split)
join.case(list, STR)(fast_text.joined)
join.case(list, STR)(fast_text.joined_with_numbers)
replace.case(STR, STR, STR)(fast_text.replaced)


_SPEC = r"(?s)(?:.?[<>^])?[-+ ]?0?[0-9]{0,3},?(?:\.[0-9]{1,2})?[bdefgxX%]?"


@GROUP.function("Format(v, spec)", A_SCALAR, A_STR, returns=STR, steps=4)
def formatted(task: Task, value: str | float, spec: str) -> str:
    """Lay out a number or a Str: `".2f"`, `",d"`, `"04d"`, `".1%"`, `"x"`, `"<12"`, `"*>8"`.

    In order, each part optional: a filler and `<`, `>` or `^`; `+`; `0`; a width below 1,000; `,`;
    a point and up to 99 digits; and `d`, `x`, `X` or `b` for an Int, or `f`, `e`, `g` or `%`.
    """
    if re.fullmatch(_SPEC, spec):
        task.allocate_text(len(value) + 1000 if type(value) is str else 1000, spec)
        with suppress(ValueError):
            return format(value, spec)
    message = f'`Str.Format` cannot lay out {describe(value)} as "{clip(spec, 40)}"'
    raise Fault(message, 'Write a `spec` such as ".2f", ",d" or "<12". `d` and `x` need an Int')
