"""Lays out a file, by following the parser through it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax.declarations import FileParser
from tercet.languages.uo.syntax.lexer import (
    CONTEXTUAL_KEYWORDS,
    KEYWORDS,
    NAME,
    NEWLINE,
    NUMBER,
    STRING,
)
from tercet.source.diagnostics import Abandoned, Report
from tercet.source.layout import Layout, Role
from tercet.source.scanner import END, Token
from tercet.source.text import Source

_SPELLINGS = KEYWORDS | {word.lower(): word for word in CONTEXTUAL_KEYWORDS}
_ROLES: dict[str, Role] = {
    NAME: "value", NUMBER: "value", STRING: "value", "(": "open", "[": "open", ")": "close",
    "]": "close", ",": "stop", ":": "stop", ":=": "joint", "-": "sign",
}  # fmt: skip
_CLOSERS = frozenset(
    (
        "End",
        "EndIf",
        "EndSub",
        "Else",
        "ElseIf",
        "Wend",
        "Loop",
        "Until",
        "Next",
        "Catch",
        "Finally",
    )
)


def lay_out(source: Source, dialect: Dialect) -> Layout:
    follower = _Follower(source, dialect)
    with suppress(Abandoned):
        follower.items(in_module=False)
    return follower.layout


class _Follower(FileParser):
    def __init__(self, source: Source, dialect: Dialect) -> None:
        super().__init__(source, dialect, Report(), lambda path, *, in_module: [])
        self.layout = Layout(4)
        self._blocks = 0
        self._name: Token | None = None
        """The last token that the parser has taken for a name, whatever it spells."""

    @contextmanager
    def awaiting(self, *closers: str) -> Iterator[None]:
        self._blocks += 1
        with super().awaiting(*closers):
            yield
        self._blocks -= 1

    def name(self, wanted: str = "a name") -> Token:
        self._name = self.token
        return super().name(wanted)

    def advance(self) -> Token:
        token, kind = self.token, self.token.kind
        if kind in (NEWLINE, END):
            self.layout.begin_statement()
            return super().advance()
        following = self.peek().kind
        named = token is self._name or following in (":", "]")
        text = None if named else _SPELLINGS.get(token.value.lower())
        role = "word" if text else _ROLES.get(kind, "value" if named else "word")
        if following == "(" and (kind == "Set" or self.previous.kind == "Sub"):
            role = "value"
        # A loop stays open until its `Next` has been read.
        level = self._blocks + len(self._fors) - (kind == "Next")
        closes = (kind in _CLOSERS) + ((kind, following) == ("End", "Select"))
        self.layout.add(token, role, level, text=text, closes=closes)
        return super().advance()
