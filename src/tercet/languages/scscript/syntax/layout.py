"""Lays out a file, by following the parser through it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from tercet.languages.scscript.syntax import lexer, tree
from tercet.languages.scscript.syntax.parser import StatementParser
from tercet.source.diagnostics import Abandoned, Report
from tercet.source.layout import Layout, Role
from tercet.source.scanner import END, Token
from tercet.source.text import Source

_VALUES = ("name", "number", "string", "character", "True", "False", "Null", "Void")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(_VALUES, "value"), "(": "open", "[": "open", "{": "open", ")": "close",
    "]": "close", "}": "close", ",": "stop", ";": "stop", ":": "stop", ".": "joint", "+": "sign",
    "-": "sign", "!": "prefix", "~": "prefix", "prefix +": "prefix", "prefix -": "prefix",
}  # fmt: skip


@dataclass(slots=True)
class _Open:
    """Something that has begun and not ended. Its further lines are indented from `level`."""

    kind: Literal["statement", "block", "brackets"]
    first: Token
    level: int
    choices: int = 0
    """How many `?` await their `:`."""


def lay_out(source: Source) -> Layout:
    follower = _Follower(source)
    with suppress(Abandoned):
        follower.script()
    return follower.layout


def _long_braces(source: Source) -> set[int]:
    """Return where each `{` starts whose partner is on another line."""
    waiting, found = [], set()
    for token in lexer.SCANNER.tokens(source):
        if token.value == "{":
            waiting.append(token)
        elif token.value == "}" and waiting and (opener := waiting.pop()).line != token.line:
            found.add(opener.start)
    return found


class _Follower(StatementParser):
    def __init__(self, source: Source) -> None:
        report = Report()
        super().__init__(lexer.tokens(source, report), report)
        self.layout = Layout(2, lexer.BLOCK_COMMENT)
        self._long = _long_braces(source)
        self._open: list[_Open] = []
        self._beginning: Token | None = None
        """The first token of the latest statement."""
        self._brace: Token | None = None
        """The `{` of the latest block."""

    def statement(self, body: list[tree.Statement]) -> None:
        depth, self._beginning = len(self._open), self.token
        self.layout.begin_statement()
        super().statement(body)
        del self._open[depth:]

    def function(self, first: Token) -> tree.Function:
        depth = len(self._open)
        self._open.append(_Open("statement", first, self.layout.level))
        function = super().function(first)
        del self._open[depth:]
        return function

    def block(self, body: list[tree.Statement]) -> None:
        self._brace = self.token
        super().block(body)

    def advance(self) -> Token:
        token, layout, stack = self.token, self.layout, self._open
        if token.kind == END:
            return super().advance()
        inner = stack[-1] if stack else None
        closes = inner is not None and inner.kind != "statement" and token.kind in (")", "]", "}")
        level, starts_line = self._place(token, inner, closes) if inner else (0, None)
        ended = closes + (closes and token.kind == "}" and stack[-2].first.kind == "Switch")
        layout.add(token, self._role(token, inner), level, closes=ended, starts_line=starts_line)
        if closes:
            stack.pop()
        if token is self._beginning:
            stack.append(_Open("statement", token, layout.level))
        if token is self._brace:
            stack.append(_Open("block", token, stack[-1].level))
        elif token.kind in ("(", "[", "{"):
            stack.append(_Open("brackets", token, layout.level))
        return super().advance()

    def _place(self, token: Token, inner: _Open, closes: bool) -> tuple[int, bool | None]:
        """Return the level of a line that starts with `token`, and whether one must or must not."""
        if inner.kind == "block":
            at_edge = closes or self.previous is inner.first
            breaks = True if at_edge and inner.first.start in self._long else None
            in_case = self._open[-2].first.kind == "Switch" and token.kind not in (
                "Case",
                "Default",
            )
            return inner.level + (0 if closes else 1 + in_case), breaks
        if token is self._beginning or inner.kind == "brackets":
            return inner.level + (not closes), None
        goes_on = token.kind == "Else" or (token.kind, inner.first.kind) == ("While", "Do")
        if goes_on or token is self._brace:
            joins = self.previous.kind == "}" or not goes_on
            joins = joins and (not goes_on or self.layout.words[-1].starts_line)
            return inner.level, False if joins and not self.layout.gap(token).strip() else None
        return inner.level + 1, None

    def _role(self, token: Token, inner: _Open | None) -> Role:
        kind = token.kind
        if token is self._brace or (kind == "}" and inner is not None and inner.kind == "block"):
            return "word"
        if kind in ("++", "--"):
            return "suffix" if self.layout.after_value else "prefix"
        if inner is not None and (kind == "?" or (kind == ":" and inner.choices)):
            inner.choices += 1 if kind == "?" else -1
            return "word"
        if kind in lexer.KEYWORDS and self.previous.kind == ".":
            return "value"
        if kind == "Function" and self.peek().kind == "(":
            return "value"
        return _ROLES.get(kind, "word")
