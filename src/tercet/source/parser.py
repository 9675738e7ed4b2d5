"""What hand-written parsers share: a cursor over tokens, precedence climbing and nesting limits."""

from collections.abc import Callable, Container, Iterable, Mapping
from itertools import tee
from typing import TypeVar

from tercet.source.diagnostics import Fix, Report
from tercet.source.limits import MAX_CHAIN, MAX_NESTING
from tercet.source.recursion import recursive
from tercet.source.scanner import END, Token
from tercet.source.text import Span

T = TypeVar("T")


class ParseError(Exception):
    """Unwinds to the nearest place that can recover. The mistake has been reported."""


class Parser:
    """Reads tokens one at a time, so input that is refused early is never scanned to its end."""

    def __init__(self, tokens: Iterable[Token], report: Report) -> None:
        self.report = report
        self._tokens = iter(tokens)
        self._ahead: list[Token] = []
        self._nesting = 0
        self.token = self.previous = next(self._tokens)

    def advance(self) -> Token:
        """Return the current token and move past it, though never past the end."""
        token = self.previous = self.token
        self.token = self._ahead.pop(0) if self._ahead else next(self._tokens, token)
        return token

    def peek(self, distance: int = 1) -> Token:
        ahead = self._ahead
        while len(ahead) < distance:
            ahead.append(next(self._tokens, ahead[-1] if ahead else self.token))
        return ahead[distance - 1]

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that goes back to this token, once."""
        self._tokens, again = tee(self._tokens)
        kept = self.previous, self.token, list(self._ahead), again

        def rewind() -> None:
            self.previous, self.token, self._ahead, self._tokens = kept

        return rewind

    def accept(self, kind: str) -> Token | None:
        return self.advance() if self.token.kind == kind else None

    def expect(self, kind: str, wanted: str = "", fix: Fix | None = None) -> Token:
        if self.token.kind == kind:
            return self.advance()
        raise self.unexpected(wanted or f"`{kind}`", fix)

    def unexpected(self, wanted: str, fix: Fix | None = None) -> ParseError:
        """Report that the current token is not what is `wanted`; return the exception to raise."""
        return self.mistake("syntax", f"Expected {wanted}, found {_describe(self.token)}", fix=fix)

    def mistake(
        self, code: str, message: str, span: Span | None = None, fix: Fix | None = None
    ) -> ParseError:
        self.report.error(code, message, span or self.token, fix)
        return ParseError()

    def skip_to(self, kinds: Container[str]) -> None:
        while self.token.kind not in kinds and self.token.kind != END:
            self.advance()

    def since(self, first: Span) -> Span:
        """Return the span from `first` to the last token read."""
        return first.to(self.previous)

    @recursive
    def nested(self, parse: Callable[[], T]) -> T:
        """Parse one level further in. Every cycle of a parser's recursion must pass here."""
        if self._nesting >= MAX_NESTING:
            message = f"This is nested more than {MAX_NESTING} levels deep"
            fix = Fix("Move the inner part into a function or a variable")
            raise self.report.abandon("too-deep", message, self.token, fix)
        self._nesting += 1
        try:
            return parse()
        finally:
            self._nesting -= 1

    def check_chain(self, links: int) -> None:
        """Refuse a row of operators, calls or indexes that has grown to too many `links`."""
        if links > MAX_CHAIN:
            message = f"This expression has more than {MAX_CHAIN} operations in a row"
            fix = Fix("Split it into several statements")
            raise self.report.abandon("too-long", message, self.token, fix)

    def binary(
        self,
        powers: Mapping[str, int],
        operand: Callable[[], T],
        combine: Callable[[Token, T, T], T],
        weakest: int = 1,
    ) -> T:
        """Parse operands joined by operators that group to the left.

        `powers` says how tightly each operator binds; one below `weakest` ends the expression.
        """
        right = operand()
        if self.token.kind not in powers:
            return right
        pending: list[tuple[int, Token, T]] = []
        links = 0
        while True:
            power = powers.get(self.token.kind, 0)
            while pending and pending[-1][0] >= power:
                _, operator, left = pending.pop()
                right = combine(operator, left, right)
            if power < weakest:
                return right
            links += 1
            self.check_chain(links)
            pending.append((power, self.advance(), right))
            right = operand()


def _describe(token: Token) -> str:
    if token.kind == END:
        return "the end of the file"
    text = token.text
    if text.startswith("\n"):
        return "the end of the line"
    return f"`{text}`" if len(text) <= 40 else f"`{text[:37]}...`"
