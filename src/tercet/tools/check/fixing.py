"""Applies safe fixes. Every byte of a file that no fix covers stays as it was."""

import errno
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tercet.loading.decoding import detect_encoding
from tercet.loading.saving import replace_file
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source
from tercet.tools.check.files import path_of

# A mended line may show the next mistake, and one compilation reports only so many.
MAX_ROUNDS = 50


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class UnfixableError(Exception):
    """A file cannot be changed without harm, and has been left alone."""


def safe_edits(findings: Iterable[Diagnostic]) -> dict[Source, list[Edit]]:
    """Return the safe edits of each file, in order. Of two that touch, the later must wait."""
    wanted: defaultdict[Source, set[Edit]] = defaultdict(set)
    for *_, fix, _ in findings:
        if fix is not None and fix.safe and fix.span is not None and path_of(fix.span.source):
            wanted[fix.span.source].add(Edit(fix.span.start, fix.span.end, fix.replacement))
    chosen: dict[Source, list[Edit]] = {}
    for source, edits in wanted.items():
        kept = chosen[source] = []
        for edit in sorted(edits):
            if not kept or kept[-1].end < edit.start:
                kept.append(edit)
    return chosen


def edited(text: str, edits: Iterable[Edit]) -> str:
    parts, position = [], 0
    for start, end, replacement in edits:
        parts += [text[position:start], replacement]
        position = end
    return "".join([*parts, text[position:]])


def rewrite(source: Source, edits: Sequence[Edit], encoding: str | None) -> None:
    """Make `edits` in the file that `source` was read from, or leave that whole."""
    path = os.path.realpath(source.name)
    try:
        # Replacing a file needs no leave to write to it.
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with open(path, "rb") as file:
            data = file.read()
        encoding = _exact(data, encoding or detect_encoding(data))
        saved = data.decode(encoding)
        if Source(path, saved).text != source.text:
            raise UnfixableError("it has changed since it was checked")
        replace_file(path, edited(saved, _as_saved(saved, edits)).encode(encoding))
    except OSError as error:
        raise UnfixableError(error.strerror) from None
    except UnicodeError:
        raise UnfixableError(f"it cannot be written back in {encoding}") from None


def _exact(data: bytes, encoding: str) -> str:
    """Name the encoding so that writing gives the same bytes: plain UTF-16 picks its own order."""
    for name in (encoding, "utf-16-be" if data.startswith(b"\xfe\xff") else "utf-16-le"):
        if data.decode(name).encode(name) == data:
            return name
    raise UnicodeError


def line_end_of(saved: str) -> str:
    return match[0] if (match := re.search("\r\n?|\n", saved)) else "\n"


def _as_saved(saved: str, edits: Sequence[Edit]) -> list[Edit]:
    """Move edits from a `Source`'s text to the text with its mark and its own line ends."""
    mark = int(saved.startswith("\ufeff"))
    pairs = [m.start() - mark - count for count, m in enumerate(re.finditer("\r\n", saved))]
    line_end = line_end_of(saved)

    def moved(offset: int) -> int:
        return mark + offset + bisect_left(pairs, offset)

    return [Edit(moved(a), moved(b), text.replace("\n", line_end)) for a, b, text in edits]
