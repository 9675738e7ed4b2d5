"""Parses runs of statements, and finds the way back into them after a mistake."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.expressions import ExpressionParser
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE, RESERVED, is_appgamekit
from tercet.source.diagnostics import Fix, Report, nearest
from tercet.source.indentation import Closers, lost_closer, lost_opener, margin
from tercet.source.parser import ParseError
from tercet.source.scanner import END, Token
from tercet.source.text import Span

T = TypeVar("T")

ENDS = frozenset((NEWLINE, ":", END))
"""The kinds of token that end a statement."""

_OPENERS = {
    "ELSE": "IF", "ELSEIF": "IF", "ENDIF": "IF", "ENDWHILE": "WHILE", "LOOP": "DO",
    "UNTIL": "REPEAT", "NEXT": "FOR", "CASE": "SELECT", "ENDCASE": "CASE", "ENDSELECT": "SELECT",
    "ENDFUNCTION": "FUNCTION", "ENDTASK": "TASK", "ENDTYPE": "TYPE",
}  # fmt: skip
_BEFORE_A_NAME = ("FOREACH", "TASK", "NEWLIST", "NEWMAP", "OPTION")
_ALONE = {"WEND": "ENDWHILE", "ENDTASK": "ENDTASK"}
_DECLARATIONS = ("FUNCTION", "TYPE", "TASK")
_STARTERS = (
    "IF", "WHILE", "FOR", "SELECT", "FUNCTION", "TYPE", "EXITFUNCTION", "GLOBAL", "LOCAL", "DIM",
    "GOSUB", "GOTO", "RETURN",
)  # fmt: skip
_BORROWED = {"ENDFOR": "NEXT", "ENDDO": "LOOP", "ENDLOOP": "LOOP", "ELIF": "ELSEIF"}
_AFTER_A_KEYWORD = (NEWLINE, END, "name", "number", "text", "NOT")


class BlockParser(ExpressionParser, ABC):
    def __init__(self, tokens: Iterable[Token], report: Report) -> None:
        super().__init__(tokens, report)
        self._awaited: Counter[str] = Counter()
        self.depth = 0
        self.misplaced = False
        """Whether a declaration stood inside a block, which may just lack its closing word."""
        self.else_ifs: list[Span] = []
        """Each `ELSE IF` that has opened a block of its own."""
        self._closers = Closers()
        self._last_statement = self._outermost = self.token
        """The first token of the present statement of the top level."""

    @abstractmethod
    def statement(self, head: str) -> tree.Block: ...

    def head(self) -> str:
        """Return the keyword that the statement here starts with, or else its first kind."""
        token = self.token
        if token.kind == "name":
            word = token.value.upper()
            if word in _BEFORE_A_NAME and self.peek().kind in NAMES:
                return word
            if word in _ALONE and self.peek().kind in ENDS:
                return _ALONE[word]
            if self.peek().kind in _AFTER_A_KEYWORD:
                self._respell_keyword()
        elif token.kind == "END":
            following = self.peek()
            joined = "END" + (following.value if following.kind == "name" else following.kind)
            if joined.upper() in _OPENERS:
                return joined.upper()
        return token.kind

    def _respell_keyword(self) -> None:
        """A statement cannot start with this name. Take it for a keyword, if it is nearly one."""
        token, alone = self.token, self.peek().kind in ENDS
        if self.previous.kind not in ENDS and self.previous is not token:
            return
        # A name that stands alone is more often a call without its parentheses.
        closers = (word for word in _OPENERS if self._awaited[word] and word in RESERVED)
        keyword = nearest(token.value, (*closers, *(() if alone else _STARTERS)))
        if self._awaited[_BORROWED.get(token.value.upper(), "")]:
            keyword = _BORROWED[token.value.upper()]
        if keyword is not None and not self.brackets:
            fix = Fix(f"Did you mean `{keyword}`?", token, keyword)
            self.report.error("syntax", f"`{token.value}` is not a keyword", token, fix)
            token.kind = keyword

    def _at_next_declaration(self, head: str) -> bool:
        """Whether a declaration here shows, by its margin, that a block above was left open."""
        if head not in _DECLARATIONS or not self.depth or self.peek().kind not in NAMES:
            return False
        return not self.may_nest(head) and margin(self.token) <= margin(self._outermost)

    def may_nest(self, head: str) -> bool:
        """In an `.agc` file a type may stand anywhere, and a function anywhere but in another."""
        allowed = head == "TYPE" or (head == "FUNCTION" and not self._awaited["ENDFUNCTION"])
        return allowed and is_appgamekit(self.token.source)

    def statements(self) -> tree.Block:
        """Parse up to the end of the file, or a closing word that some open block awaits."""
        block: tree.Block = []
        while True:
            while self.token.kind in (NEWLINE, ":"):
                self.advance()
            head = self.head()
            if head == END or self._awaited[head] or self._at_next_declaration(head):
                return block
            first = self.token
            if not self.depth:
                self._outermost = first
            try:
                if head in _OPENERS and lost_opener(first, self._last_statement, self.report):
                    raise ParseError
                self._last_statement = first
                if head in _OPENERS:
                    message = f"There is no `{_OPENERS[head]}` for this `{head}`"
                    raise self.mistake("unmatched", message)
                block += self.statement(head)
                if self.token.kind not in ENDS and not self._at_line_start(first):
                    raise self.unexpected("the end of the statement")
            except ParseError:
                if self.token is first:
                    self.advance()
                self.recover()

    def _at_line_start(self, first: Token) -> bool:
        """Whether what began at `first` has taken its own end, as a label or a broken block has."""
        return self.token is not first and (
            self.previous.kind in ENDS or self.token is self.wrapped
        )

    def block(self, *closers: str) -> tree.Block:
        self._awaited.update(closers)
        self.depth += 1
        block = self.nested(self.statements)
        self.depth -= 1
        self._awaited.subtract(closers)
        return block

    def closing(self, closer: str, opener: Token) -> bool:
        """Take the word that closes the block begun by `opener`, or report that it is missing."""
        message = f"{_OPENERS[closer]} requires {closer}"
        if self.head() != closer:
            if closer == "ENDIF" and self.else_ifs and self.else_ifs[-1].start > opener.start:
                span = self.else_ifs.pop()
                message = "`ELSE IF` opens a second block, which needs its own `ENDIF`"
                fix = Fix("To go on with the same block, write `ELSEIF`", span, "ELSEIF")
                self.report.error("split-keyword", message, span, fix)
            elif not self.misplaced and not lost_closer(opener, self.report):
                fix = Fix(f"Add `{closer}` where the block ends")
                self.report.error("unclosed", message, self._closers.blame(closer, opener), fix)
            return False
        first = self.advance()
        self._closers.note(closer, opener, first)
        if first.kind == "END":
            span = first.to(self.advance())
            fix = Fix(f"Write `{closer}`, as one word", span, closer, safe=True)
            self.report.error("split-keyword", message, span, fix)
        return True

    def recover(self, *stops: str) -> None:
        self.brackets = 0
        if self.token is not self.wrapped:
            self.skip_to(ENDS.union(stops))

    def attempt(self, parse: Callable[[], T], *stops: str) -> T | None:
        """Parse the rest of a line, or up to one of `stops`. Give `None` after a mistake."""
        try:
            result = parse()
            if self.token.kind not in ENDS and self.token.kind not in stops:
                raise self.unexpected("the end of the statement")
        except ParseError:
            self.recover(*stops)
            return None
        return result

    def last_expression(self, *stops: str) -> tree.Expression:
        first = self.token
        return self.attempt(self.expression, *stops) or tree.Invalid(first)
