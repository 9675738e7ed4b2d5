"""Parses an entry at a prompt, where statements and bare expressions stand among declarations."""

from collections.abc import Callable
from typing import NamedTuple

from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.declarations import FileParser, Includer
from tercet.languages.uo.syntax.files import Files
from tercet.languages.uo.syntax.lexer import NAME, NEWLINE, NUMBER, STRING
from tercet.languages.uo.syntax.tree import node
from tercet.source.scanner import END, Token
from tercet.source.text import Source, Span

ENTRY = "(entry)"
"""The name of the Sub that holds the statements. No script can spell it."""

_BEFORE_A_VALUE = (NUMBER, STRING, "(", "-", "Not", "New", "AddressOf")
_OPERATORS = (
    "+", "-", "*", "/", "Mod", "==", "<>", "<", "<=", ">", ">=", "And", "Or", "Xor", "AndAlso",
    "OrElse",
)  # fmt: skip
_BEFORE_A_NAME = ("module", "enum", "structure", "class", "event", "declare")


@node
class Shown(tree.Statement):
    value: tree.Expr


class Entry(NamedTuple):
    items: list[tree.Item]
    sub: tree.Procedure
    explicit: bool | None
    strict: set[Source]
    """The included files that say `Option Explicit`."""


def parse_entry(context: Context, dialect: Dialect, ask_for_more: Callable[[], None]) -> Entry:
    """`ask_for_more` is called if the text ends inside a block."""
    files = Files(context, dialect)
    parser = _EntryParser(context, dialect, files.include, ask_for_more)
    items, sub = parser.entry()
    strict = {source for source, explicit in files.explicit.items() if explicit}
    return Entry(items, sub, parser.explicit, strict)


class _EntryParser(FileParser):
    def __init__(
        self, context: Context, dialect: Dialect, include: Includer, ask: Callable[[], None]
    ) -> None:
        super().__init__(context.source, dialect, context.report, include)
        self._ask_for_more = ask
        self._items: list[tree.Item] = []

    def entry(self) -> tuple[list[tree.Item], tree.Procedure]:
        source = self.token.source
        irregular = False
        while self.token.kind != END:
            if closer := self.closer():
                self.stray(closer)
            elif not self._fors and self._at_item():
                self._items += self._item(in_module=False)
                self.irregular = False
            elif not self._fors and self._at_value():
                if value := self.line(self.expression):
                    self.body.append(Shown(value.span, value))
            else:
                self.statement()
                irregular |= self.irregular
        if self._fors:
            self._ask_for_more()
            self.abandon_loops(self.body)
        whole, name = Span(source, 0, len(source.text)), Token(source, 0, 0, NAME, ENTRY)
        sub = tree.Procedure(whole, name, None, "Sub", name, [], None, self.body)
        sub.irregular = irregular
        return self._items, sub

    def close(self, closer: str, opener: Span) -> bool:
        if self.token.kind == END:
            self._ask_for_more()
        return super().close(closer, opener)

    def _at_item(self) -> bool:
        if self.at_procedure() or self.token.kind in ("Public", "Private", "Option"):
            return True
        following = self.peek().kind
        if self.at_word("include"):
            return following == STRING
        return following in (NAME, "Sub", "Function") and any(map(self.at_word, _BEFORE_A_NAME))

    def _at_value(self) -> bool:
        """Whether the line is an expression. One that reads as an assignment is not."""
        if self.token.kind != NAME:
            return self.token.kind in _BEFORE_A_VALUE
        distance, depth = 1, 0
        while (kind := self.peek(distance).kind) != NEWLINE and (depth or kind in ("(", "[")):
            depth += (kind in ("(", "[")) - (kind in (")", "]"))
            distance += 1
        return kind == NEWLINE or kind in _OPERATORS
