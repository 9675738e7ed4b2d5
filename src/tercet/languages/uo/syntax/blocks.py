"""Matches the lines that open and close blocks, so that one mistake gives one message."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax.expressions import ExpressionParser
from tercet.languages.uo.syntax.lexer import LATER_KEYWORDS, NAME
from tercet.source.diagnostics import Fix, Report, respelling
from tercet.source.indentation import Closers, lost_closer, lost_opener
from tercet.source.scanner import END
from tercet.source.text import Source, Span

_OPENERS = {
    "Else": "If", "ElseIf": "If", "Case": "Select Case", "Wend": "While", "Loop": "Do",
    "Until": "Repeat", "Catch": "Try", "Finally": "Try",
}  # fmt: skip
_JOINED = {"EndIf": "End If", "EndSub": "End Sub"}
_OPTIONAL = ("End If", "Wend", "Until", "Next")
"""What a lenient dialect lets a procedure lack, or have one too many of."""
_AFTER_A_NAME = ("=", "[", ":", "+=", "-=", "*=", "/=")
_BEFORE_A_VALUE = ("Await", "Case", "ElseIf", "Throw", "Using", "With")


class BlockParser(ExpressionParser):
    def __init__(self, source: Source, dialect: Dialect, report: Report) -> None:
        super().__init__(source, dialect, report)
        self._awaited: Counter[str] = Counter()
        self.cut_short = False
        """Whether a block of this procedure has been ended by the closer of one around it."""
        self.overlap: Span | None = None
        """The first closer of this procedure which shows that its blocks do not nest."""
        self.closers = Closers()

    def closer(self) -> str:
        """Return the usual spelling of the words here, if they end a block or a part of one."""
        if self.dialect.old_spelling:
            self._demote_keyword()
        kind = self.token.kind
        if kind == "End":
            words = f"End {self.peek().value[:20].strip().capitalize()}".rstrip()
            return "Wend" if words == "End While" else words
        if kind == "Else" and self.peek().kind == "If":
            return "ElseIf"
        return kind if kind in _OPENERS else _JOINED.get(kind, "")

    def _demote_keyword(self) -> None:
        """Make a name of a keyword that starts a line as only a name could."""
        kind = self.token.kind
        if kind in LATER_KEYWORDS and not (kind == "Case" and self._awaited[kind]):
            after = self.peek().kind
            if after in _AFTER_A_NAME or (after == "(" and kind not in _BEFORE_A_VALUE):
                self.token.kind = NAME

    def accept_closer(self, closer: str) -> bool:
        if self.closer() != closer:
            return False
        first = self.advance()
        if first.kind == "End" or (first.kind == "Else" and closer == "ElseIf"):
            span = first.to(self.advance())
            if closer == "Wend" or (closer == "ElseIf" and not self.dialect.old_spelling):
                fix = Fix(f"Write `{closer}`", span, closer, safe=True)
                self.report.error("syntax", f"This language has no `{span.text}`", span, fix)
        return True

    def close(self, closer: str, opener: Span) -> bool:
        """Read `closer`, or report that the block from `opener` lacks it."""
        if self.accept_closer(closer):
            self.closers.note(closer, opener, self.previous)
            return True
        if lost_closer(opener, self.report):
            return False
        blamed = self.closers.blame(closer, opener)
        where = "at the end of the file" if self.token.kind == END else ""
        fix = Fix(f"Add `{closer}` {where or f'before line {self.token.line}'}")
        if blamed is not opener:
            fix = Fix(f"Add `{closer}` where the block ends")
        self.unclosed(closer, f"This block has no `{closer}`", blamed, fix)
        return False

    def unclosed(self, closer: str, message: str, opener: Span, fix: Fix) -> None:
        forgiven = self.dialect.lenient and closer in _OPTIONAL
        self.cut_short |= self.closer() not in ("", "End Sub", "End Function")
        (self.report.warn if forgiven else self.report.error)(
            "unclosed-block", message, opener, fix
        )

    def surplus(self, closer: str, message: str, span: Span, fix: Fix) -> None:
        if closer in ("Else", "ElseIf") or (closer in _OPTIONAL and self.cut_short):
            self.overlap = self.overlap or span
        forgiven = self.dialect.lenient and closer in _OPTIONAL and not self.cut_short
        forgiven &= self.awaits("End Sub")
        (self.report.warn if forgiven else self.report.error)("stray-closer", message, span, fix)

    def close_line(self, closer: str, opener: Span) -> bool:
        if closed := self.close(closer, opener):
            self.finish_line()
        return closed

    @contextmanager
    def awaiting(self, *closers: str) -> Iterator[None]:
        for closer in closers:
            self._awaited[closer] += 1
        yield
        for closer in closers:
            self._awaited[closer] -= 1

    def awaits(self, closer: str) -> bool:
        return bool(self._awaited[closer])

    def lines(self, parse: Callable[[], object], stop: Callable[[], bool]) -> None:
        """Call `parse` for each line, up to one that an open block awaits or that is a `stop`."""
        while self.token.kind != END:
            closer = self.closer()
            if self._awaited[closer] or stop():
                return
            if closer:
                self.stray(closer)
            else:
                parse()

    def stray(self, closer: str) -> None:
        fix: Fix | None
        if closer == "End":
            message, fix = "`End` must say what it ends", Fix("To leave, write `Return`")
        else:
            opener = _OPENERS.get(closer) or closer.removeprefix("End ")
            message = f"This `{closer}` belongs to no `{opener}`"
            awaited = (each for each, count in self._awaited.items() if count)
            fix = respelling(closer, self.token.to(self.peek()), awaited if " " in closer else ())
            fix = fix or Fix("Remove it, or look above for a block that is closed too early")
        if not lost_opener(self.token, self.previous, self.report):
            self.surplus(closer, message, self.token, fix)
        self.skip_line()
