"""Lays out a file, by following the parser through it."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from tercet.languages.aukimi.syntax import lexer, tree
from tercet.languages.aukimi.syntax.blocks import ENDS
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE
from tercet.languages.aukimi.syntax.parser import ProgramParser
from tercet.source.diagnostics import Abandoned, Report
from tercet.source.layout import Layout, Role
from tercet.source.scanner import END, Token
from tercet.source.text import Source

_TYPES = ("integer", "float", "string")
_SPELLINGS = {
    word.lower(): word
    for word in (*lexer.RESERVED, *lexer.ALIASES, *lexer.WORD_OPERATORS, *lexer.CONTEXTUAL, *_TYPES)
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys((*NAMES, "number", "bits", "text", "INTEGER", "FLOAT", "STRING"), "value"),
    "(": "open", "[": "open", ")": "close", "]": "close", ",": "stop", ".": "joint",
    "...": "suffix", "+": "sign", "-": "sign", "!": "prefix", "@": "prefix",
}  # fmt: skip
_CLOSERS = frozenset((
    "ELSE", "ELSEIF", "ENDIF", "ENDWHILE", "LOOP", "UNTIL", "NEXT", "ENDCASE", "ENDSELECT",
    "ENDFUNCTION", "ENDTASK", "ENDTYPE", "WEND",
))  # fmt: skip


def lay_out(source: Source) -> Layout:
    follower = _Follower(source)
    with suppress(Abandoned):
        follower.statements()
        follower.advance()
    return follower.layout


class _Follower(ProgramParser):
    """It reads the text as written: no constant is expanded, and no file inserted."""

    def __init__(self, source: Source) -> None:
        self.layout = Layout(2, lexer.BLOCK_COMMENT)
        self._directives: deque[list[Token]] = deque()
        self._keyword: Token | None = None
        """The last name that the parser has taken for a keyword."""
        self._label: Token | None = None
        self._subroutine: int | None = None
        """How many words there were when the last label of the top level was read."""
        self._margin = 0
        """The levels that are not blocks of statements: those of `SELECT` and `TYPE`."""
        self._openers: list[int] = []
        """The level of the line of each open bracket."""
        super().__init__(self._without_directives(source), Report(), tree.Root())

    def _without_directives(self, source: Source) -> Iterator[Token]:
        line: list[Token] | None = None
        for token in lexer.tokens(source):
            if token.kind in (NEWLINE, END):
                line = None
            elif token.kind == "directive" and line is None:
                line = []
                self._directives.append(line)
            if line is None:
                yield token
            else:
                line.append(token)

    def head(self) -> str:
        head = super().head()
        if head != self.token.kind:
            self._keyword = self.token
        return head

    def at_word(self, word: str, distance: int = 0) -> bool:
        found = super().at_word(word, distance)
        if found and not distance:
            self._keyword = self.token
        return found

    def name(self, wanted: str) -> tree.Name:
        self._keyword = None
        return super().name(wanted)

    def statement(self, head: str) -> tree.Block:
        first, margin, words = self.token, self._margin, self.layout.words
        alone = self.previous.kind == NEWLINE or self.previous is first
        if alone and head in NAMES and self.peek().kind == ":":
            self._label = first
        if head in ("FUNCTION", "TASK", "TYPE"):
            self._subroutine = None
        try:
            block = super().statement(head)
        finally:
            self._margin = margin
        if self._label is first and not self.depth:
            self._subroutine = len(words)
        elif head == "RETURN" and alone and not self.depth and self._subroutine is not None:
            for word in words[self._subroutine :]:
                word.level += 1
            self._subroutine = None
        return block

    def closing(self, closer: str, opener: Token) -> bool:
        self._margin -= closer in ("ENDSELECT", "ENDTYPE")
        return super().closing(closer, opener)

    def advance(self) -> Token:
        token, layout = self.token, self.layout
        level = self._openers[-1] + 1 if self._openers else self.depth + self._margin
        closes = int(token.value.upper() in _CLOSERS and not self._openers)
        closes += token.kind == "ENDSELECT" and layout.level > level + 1
        if token.kind in (")", "]") and self._openers:
            level, closes = self._openers[-1], 1
        del self._openers[self.brackets :]
        if token.kind != NEWLINE:
            while self._directives and self._directives[0][0].start < token.start:
                self._add_directive(self._directives.popleft(), level + closes)
        if token.kind in ENDS:
            if token.kind == ":":
                layout.add(token, "stop" if self.previous is self._label else "word", level)
            layout.begin_statement()
        else:
            self._add(token, level, closes=closes)
        if len(self._openers) < self.brackets and token.kind in ("(", "["):
            self._openers.append(layout.level)
        self._margin += token.kind in ("SELECT", "TYPE") and self.previous.kind != "."
        return super().advance()

    def _add(self, token: Token, level: int, *, closes: int = 0) -> None:
        layout = self.layout
        role = _ROLES.get(token.kind, "word")
        if layout.words and layout.words[-1].text == ".":
            layout.add(token, "value", level)
            return
        if token is self._keyword or (token.kind in lexer.WORD_OPERATORS and layout.after_value):
            role = "word"
        named = role == "value" and token.kind in NAMES
        text = None if named else _SPELLINGS.get(token.value.lower())
        layout.add(token, role, level, text=text, closes=closes)

    def _add_directive(self, line: list[Token], level: int) -> None:
        head, *rest = line
        self.layout.add(head, "word", level, text=head.value.lower())
        for token in rest:
            self._add(token, level)
            if token is rest[0]:
                self.layout.begin_statement()
        self.layout.begin_statement()
