"""How a language would lay out a file: the spelling, spacing and depth of each of its tokens."""

from dataclasses import dataclass
from typing import Literal

from tercet.source.scanner import Token

Role = Literal["value", "word", "sign", "prefix", "suffix", "open", "close", "stop", "joint"]
"""What decides the spaces round a token.

A `word`, such as a keyword or a binary operator, has one on each side, and a `joint`, such as a
dot, on neither. A `sign` is a `word` after a value and else a `prefix`. A `stop` is like a comma.
"""

_VALUES = ("value", "suffix", "close")


@dataclass(slots=True)
class Word:
    token: Token
    text: str
    spaced: bool
    """Whether a space parts it from the word before, if that is on its line."""
    starts_line: bool
    level: int
    """How deeply its line is indented."""
    closes: int
    """How many levels it ends. A comment above it belongs to the innermost."""


class Layout:
    def __init__(self, indent: int, block_comment: str = "(?!)") -> None:
        """`block_comment` matches one that need not end with its line."""
        self.indent = indent
        self.block_comment = block_comment
        self.words: list[Word] = []
        self.level = 0
        """That of the line which is being written."""
        self._role: Role = "word"

    @property
    def after_value(self) -> bool:
        return self._role in _VALUES

    def gap(self, token: Token) -> str:
        """Return the blanks and comments between the last word and `token`."""
        return token.source.text[self.words[-1].token.end if self.words else 0 : token.start]

    def begin_statement(self) -> None:
        """Part the next token from the last, which is no operand of it."""
        self._role = "word"

    def add(
        self,
        token: Token,
        role: Role,
        level: int,
        *,
        text: str | None = None,
        closes: int = 0,
        starts_line: bool | None = None,
    ) -> None:
        """`level` counts only if the token starts a line: by default, if it does so now."""
        if starts_line is None:
            starts_line = not self.words or "\n" in self.gap(token)
        if starts_line:
            self.level = max(level, 0)
        if role == "sign":
            role = "word" if self.after_value else "prefix"
        spaced = self._spaced(token, role)
        self.words.append(Word(token, text or token.value, spaced, starts_line, self.level, closes))
        self._role = role

    def _spaced(self, token: Token, role: Role) -> bool:
        if self._role == "prefix":
            # Two signs that touched would read as `--` or `++`.
            return token.value[0] in "+-" and self.words[-1].text[-1] == token.value[0]
        if self._role in ("open", "joint") or role in ("close", "stop", "suffix", "joint"):
            return False
        return not (role == "open" and self.after_value)
