"""Parses a procedure whose blocks overlap, which no tree of blocks can hold, into jumps.

Injection runs a sub line by line, and pairs each closer with the latest opener of its own sort,
whatever else is open. So an `until` may stand in an `if`, and a `wend` in a `repeat`.
"""

from dataclasses import dataclass

from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.statements import StatementParser
from tercet.languages.uo.syntax.tree import Body, Expr, Jump, Target
from tercet.source.diagnostics import Fix
from tercet.source.scanner import END, Token

_MUST_NEST = ("Select", "Do", "Try", "With", "Using")
_LOOPS = {"Wend": "While", "Until": "Repeat"}


@dataclass
class _Branches:
    onward: Target | None
    """Where a false condition leads. `None` in the `Else`."""
    done: Target


@dataclass
class _Loop:
    top: Target
    done: Target


class LineByLine:
    def __init__(self, parser: StatementParser) -> None:
        self._p = parser
        self._body: Body = []
        self._ifs: list[_Branches] = []
        self._open: dict[str, list[_Loop]] = {"While": [], "Repeat": []}
        self._closed: dict[str, _Loop] = {}
        """The latest of each sort, to which a second closer leads back."""

    def body(self, ends: tuple[str, ...]) -> Body:
        p = self._p
        p.body, p.irregular = self._body, True
        with p.awaiting(*ends):
            while p.token.kind != END and not p.awaits(p.closer()) and not p.at_procedure():
                self._line(p.closer(), p.token)
        p.abandon_loops(self._body)
        while self._ifs:
            self._end_if()
        self._body += (loop.done for loops in self._open.values() for loop in loops)
        return self._body

    def _line(self, closer: str, first: Token) -> None:
        p = self._p
        if closer in ("ElseIf", "Else", "End If", *_LOOPS):
            p.accept_closer(closer)
            condition = p.header() if closer == "Until" else None
            if closer == "ElseIf":
                condition = p.condition_then() or tree.Failure(first)
            elif condition is None:
                p.finish_line()
            if closer in _LOOPS:
                self._end_loop(_LOOPS[closer], first, condition)
            elif closer != "End If":
                self._else(first, condition)
            elif self._ifs:
                self._end_if()
        elif closer:
            p.stray(closer)
        elif first.kind == "If":
            p.advance()
            self._ifs.append(_Branches(None, Target(first)))
            self._branch(first, p.condition_then())
        elif first.kind in self._open:
            self._loop(p.advance())
        elif first.kind == "Break" and (loop := self._left_by_break()):
            self._body.append(Jump(p.advance(), loop.done))
            p.finish_line()
        else:
            if first.kind in _MUST_NEST:
                message = f"`{first.kind}` cannot stand in a sub whose blocks overlap"
                p.report.error("misplaced-statement", message, first, Fix("Make the blocks nest"))
            p.statement()

    def _branch(self, keyword: Token, condition: Expr | None) -> None:
        if condition is not None:
            onward = self._ifs[-1].onward = Target(keyword)
            self._body.append(Jump(keyword.to(condition.span), onward, condition))

    def _else(self, keyword: Token, condition: Expr | None) -> None:
        """Whatever runs into an `Else` skips to the `End If`, even with no `If` before it."""
        if not self._ifs:
            self._ifs.append(_Branches(None, Target(keyword)))
        branches = self._ifs[-1]
        self._body.append(Jump(keyword, branches.done))
        if branches.onward is not None:
            self._body.append(branches.onward)
        branches.onward = None
        self._branch(keyword, condition)

    def _end_if(self) -> None:
        branches = self._ifs.pop()
        self._body += filter(None, (branches.onward, branches.done))

    def _loop(self, keyword: Token) -> None:
        top = Target(keyword)
        loop = _Loop(top, Target(keyword, ends=top))
        self._open[keyword.kind].append(loop)
        self._body.append(top)
        if keyword.kind == "While":
            condition = self._p.header()
            self._body.append(Jump(keyword.to(condition.span), loop.done, condition))
        else:
            self._p.finish_line()

    def _end_loop(self, sort: str, keyword: Token, until: Expr | None) -> None:
        span = keyword.to(until.span) if until else keyword
        if self._open[sort]:
            loop = self._closed[sort] = self._open[sort].pop()
            self._body += Jump(span, loop.top, until), loop.done
        elif sort in self._closed:
            top = self._closed[sort].top
            top.watched = True
            self._body.append(Jump(span, top, until, if_running=True))

    def _left_by_break(self) -> _Loop | None:
        """Return the innermost open loop, unless that is a `For`."""
        loops = (each[-1] for each in self._open.values() if each)
        loop = max(loops, key=lambda loop: loop.top.span.start, default=None)
        return loop if loop and loop.top.span.start > self._p.innermost_for() else None
