"""The formatter. The language lays out the tokens, and this places the comments and blank lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from tercet.languages.contract import Language
from tercet.source.collector import collector_paused
from tercet.source.diagnostics import Diagnostic
from tercet.source.layout import Layout, Word
from tercet.source.recursion import with_frames
from tercet.source.text import Source, Span
from tercet.tools.check.fixing import Edit, edited
from tercet.tools.check.syntax import syntax_mistakes


class UnformattableError(Exception):
    """The file has to stay as it is, for this reason."""

    def __init__(self, reason: Diagnostic) -> None:
        self.reason = reason


@dataclass(slots=True)
class _Piece:
    """A token or a comment, with the blanks that are to stand before it."""

    start: int
    end: int
    text: str
    before: str
    is_comment: bool = False


def format_edits(source: Source, language: Language) -> list[Edit]:
    """Return the edits that give the file its language's layout, or raise `UnformattableError`."""
    with collector_paused():
        if mistakes := syntax_mistakes(source, language):
            raise UnformattableError(mistakes[0])
        pieces = list(_pieces(source, with_frames(language.layout, source)))
        _align_comments(pieces)
        edits = list(_edits(source.text, pieces))
        if edits:
            _require_same_tokens(source, Source(source.name, edited(source.text, edits)), language)
    return edits


def _pieces(source: Source, layout: Layout) -> Iterator[_Piece]:
    text, position = source.text, 0
    comments = re.compile(rf"{layout.block_comment}|\S(?:[^\n]*\S)?")
    last: Word | None = None

    def new_line(start: int, level: int, *, tight: bool = False) -> str:
        """One blank line is kept, but not at the top of the file or before a closing word."""
        blank = text.count("\n", position, start) > 1 and not tight
        return "\n" * (1 + blank if position else 0) + " " * (layout.indent * level)

    for word in (*layout.words, None):
        start = word.token.start if word else len(text)
        level = word.level + word.closes if word else 0
        on_new_line = False
        for comment in comments.finditer(text, last.token.end if last else 0, start):
            before, blanks = " ", text[position : comment.start()]
            if "\n" in blanks or not position:
                before, on_new_line = new_line(comment.start(), level), True
                if "\n" in comment[0]:
                    # Its later lines stay as they are, and the first must keep in line with them.
                    before = new_line(comment.start(), 0) + blanks.rpartition("\n")[2]
            elif comment[0] == ";" and not blanks:
                # The habit of ending a statement with `;`, where that starts a comment.
                before = ""
            yield _Piece(comment.start(), comment.end(), comment[0], before, is_comment=True)
            position, on_new_line = comment.end(), on_new_line or "\n" in comment[0]
        if word is None:
            return
        commented = position > (last.token.end if last else 0)
        if word.starts_line and (not on_new_line or "\n" in text[position:start]):
            before = new_line(start, word.level, tight=word.closes > 0)
        else:
            before = " " * (word.spaced or commented)
        yield _Piece(start, word.token.end, word.text, before)
        position, last = word.token.end, word


def _align_comments(pieces: list[_Piece]) -> None:
    """Put the comments that end neighbouring lines of code in one column."""
    ends: list[tuple[int, _Piece, int]] = []
    line = width = 0
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        ends_line = following is None or "\n" in following.before
        if piece.is_comment and ends_line and piece.before == " " and "\n" not in piece.text:
            ends.append((line - len(ends), piece, width))
        written = piece.before + piece.text
        line += written.count("\n")
        width = len(written.rpartition("\n")[2]) + (0 if "\n" in written else width)
    for _, group in groupby(ends, lambda each: each[0]):
        run = list(group)
        column = max(width for _, _, width in run) + 1
        for _, piece, width in run:
            piece.before = " " * (column - width)


def _edits(text: str, pieces: list[_Piece]) -> Iterator[Edit]:
    position = 0
    for piece in (*pieces, _Piece(len(text), len(text), "", "\n" if pieces else "")):
        if text[position : piece.start] != piece.before:
            yield from _respaced(text, position, piece.start, piece.before)
        if not text.startswith(piece.text, piece.start):
            yield Edit(piece.start, piece.end, piece.text)
        position = piece.end


def _respaced(text: str, start: int, end: int, wanted: str) -> Iterator[Edit]:
    """Leave alone the line ends that stay, since a file may have several kinds."""
    *lines, margin = wanted.split("\n")
    for _ in lines:
        line_end = text.find("\n", start, end)
        if line_end < 0:
            margin = f"\n{margin}"
        else:
            if start < line_end:
                yield Edit(start, line_end, "")
            start = line_end + 1
    if text[start:end] != margin:
        yield Edit(start, end, margin)


def _require_same_tokens(old: Source, new: Source, language: Language) -> None:
    """Tokens that come to touch could read as others, as `1 .e2` would."""

    def tokens(source: Source) -> Iterator[tuple[str, Span]]:
        found = (token for token in language.tokens(source) if token.value.strip())
        yield from ((token.value.lower(), token) for token in found)
        yield "", Span(source, len(source.text), len(source.text))

    for (was, span), (now, _) in zip(tokens(old), tokens(new), strict=False):
        if was != now:
            message = "This would read differently if it were laid out"
            raise UnformattableError(Diagnostic("syntax", message, span))
