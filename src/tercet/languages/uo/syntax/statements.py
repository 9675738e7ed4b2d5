"""Parses the body of a procedure."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.blocks import BlockParser
from tercet.languages.uo.syntax.expressions import RELATIONS
from tercet.languages.uo.syntax.lexer import NEWLINE, NUMBER, STRING
from tercet.languages.uo.syntax.tree import Body, Expr, Statement
from tercet.source.diagnostics import Fix, Report, respelling
from tercet.source.indentation import lost_closer, lost_opener
from tercet.source.limits import MAX_NESTING
from tercet.source.parser import ParseError
from tercet.source.scanner import Token
from tercet.source.text import Source, Span

_COMPOUND = ("+=", "-=", "*=", "/=")
_LOOPS = ("For", "Do", "While")
_PROCEDURES = ("Sub", "Function", "Async")


class _OpenFor(NamedTuple):
    header: tree.ForHeader | None
    """`None` if its line has a mistake."""
    body: Body


class StatementParser(BlockParser):
    def __init__(self, source: Source, dialect: Dialect, report: Report) -> None:
        super().__init__(source, dialect, report)
        self.irregular = False
        self.body: Body = []
        """Of the block that is being read."""
        self._fors: list[_OpenFor] = []
        self._outer_fors = 0
        """How many of them a `Next` here cannot close."""

    # Blocks

    def block(self, *closers: str) -> Body:
        """Parse a block that closes every `For` which it opens."""
        outer, self._outer_fors = self._outer_fors, len(self._fors)
        body = self._arm(*closers)
        self.abandon_loops(body)
        self._outer_fors = outer
        return body

    def abandon_loops(self, body: Body) -> None:
        """End each `For` that has no `Next` with `body`, after one turn."""
        while len(self._fors) > self._outer_fors:
            header, home = self._fors.pop()
            if header and not lost_closer(header.span, self.report):
                fix = Fix("Add `Next` after the body of the loop")
                blamed = self.closers.blame("Next", header.span)
                self.unclosed("Next", "This `For` has no `Next`", blamed, fix)
                self.irregular |= home is not body
                body += tree.Leave(header.span, "For", False), tree.Next(header.span, header, None)

    def innermost_for(self) -> int:
        """Return where the latest open `For` starts, or -1."""
        header = self._fors[-1].header if self._fors else None
        return header.span.start if header else -1

    def _arm(self, *closers: str) -> Body:
        outer, self.body = self.body, []
        with self.awaiting(*closers):
            self.nested(partial(self.lines, self.statement, self.at_procedure))
        body, self.body = self.body, outer
        return body

    def at_procedure(self) -> bool:
        kind = self.token.kind
        if kind in ("Public", "Private"):
            kind = self.peek().kind
        return kind in _PROCEDURES

    def statement(self) -> None:
        kind = self.token.kind
        if kind in _BLOCKS:
            statement = _BLOCKS[kind](self, self.advance())
        elif kind in _LINES:
            statement = self.line(partial(_LINES[kind], self, self.advance()))
        else:
            statement = self.line(self._named)
        if statement is not None:
            self.body.append(statement)

    def header(self) -> Expr:
        """Parse an expression that ends its line."""
        first = self.token
        return self.line(self.expression) or tree.Failure(first)

    def _if(self, keyword: Token) -> Statement | None:
        condition = self.condition_then()
        if condition is None:
            return None
        span = keyword.to(condition.span)
        closers = ("ElseIf", "Else", "End If")
        arms = [tree.Arm(condition, self._arm(*closers))]
        while self.accept_closer("ElseIf"):
            condition = self.condition_then() or tree.Failure(keyword)
            arms.append(tree.Arm(condition, self._arm(*closers)))
        otherwise = []
        if self.accept_closer("Else"):
            self.finish_line()
            otherwise = self._arm(*closers)
        while (closer := self.closer()) in ("Else", "ElseIf"):
            message = f"`{closer}` cannot follow the `Else` of the same `If`"
            fix = Fix("Keep one `Else`, as the last branch")
            self.overlap = self.overlap or self.token
            self.report.error("misplaced-branch", message, self.token, fix)
            self.skip_line()
            otherwise += self._arm(*closers)
        self.close_line("End If", span)
        return tree.If(span, arms, otherwise)

    def condition_then(self) -> Expr | None:
        """Give `None` for a line that goes on after `Then`, and so opens no block."""
        condition: Expr = tree.Failure(self.token)
        try:
            condition = self.expression()
            end = Span(self.token.source, self.previous.end, self.previous.end)
            missing = self.token.kind == NEWLINE
            self.expect("Then", fix=Fix("Add `Then`", end, " Then", True) if missing else None)
        except ParseError:
            self.skip_line()
            return condition
        one_line = self.token.kind != NEWLINE
        if one_line:
            fix = Fix("Put the statement on the next line, and close the block with `End If`")
            self.unexpected("the end of the line", None if self.token.value[0] == "'" else fix)
            one_line = self.token.value[0] not in "'/"
        self.skip_line()
        return None if one_line else condition

    def _select(self, keyword: Token) -> Statement:
        if not self.accept("Case"):
            self.unexpected("`Case`", Fix("Write `Select Case`", keyword, "Select Case", True))
        selector = self.header()
        statement = tree.Select(keyword.to(selector.span), selector, [], [])
        with self.awaiting("Case", "End Select"):
            self._cases(statement)
        self.close_line("End Select", statement.span)
        return statement

    def _cases(self, statement: tree.Select) -> None:
        if early := self.block():
            message = "Nothing may stand between `Select Case` and the first `Case`"
            self.report.error("misplaced-branch", message, early[0].span, Fix("Move it above"))
        last = False
        while self.accept_closer("Case"):
            first = self.previous
            if last:
                fix = Fix("Keep one `Case Else`, as the last branch")
                self.report.error(
                    "misplaced-branch", "No `Case` may follow `Case Else`", first, fix
                )
            if last := bool(self.accept("Else")):
                self.finish_line()
                statement.otherwise += self.block()
            else:
                tests = self.line(partial(self.separated, self._case_test)) or []
                statement.cases.append(tree.Case(first, tests, self.block()))

    def _case_test(self) -> tree.CaseTest:
        if self.accept("Is") and self.token.kind not in RELATIONS:
            raise self.unexpected("a comparison, such as `<`")
        if self.token.kind in RELATIONS:
            return tree.CaseTest(self.advance().kind.replace("==", "="), self.expression())
        value = self.expression()
        if self.accept("To"):
            return tree.CaseTest(">=", value, self.expression())
        return tree.CaseTest("=", value)

    def _while(self, keyword: Token) -> Statement:
        top = tree.Condition(self.header(), until=False)
        span = keyword.to(top.value.span)
        body = self.block("Wend")
        if not self.close_line("Wend", span):
            body.append(tree.Leave(span, "While", False))
        return tree.Loop(span, "While", top, body, None)

    def _repeat(self, keyword: Token) -> Statement:
        self.finish_line()
        body = self.block("Until")
        closed = self.close("Until", keyword)
        bottom = tree.Condition(self.header() if closed else tree.Constant(keyword, 1), until=True)
        return tree.Loop(keyword, "Do", None, body, bottom)

    def _do(self, keyword: Token) -> Statement:
        top = self.line(self._loop_condition)
        body = self.block("Loop")
        bottom = self.line(self._loop_condition) if self.close("Loop", keyword) else None
        if top and bottom:
            message = "A `Do` loop cannot have a condition at both ends"
            fix = Fix("Keep one, and test the other with `If` and `Exit Do`")
            self.report.error("bad-loop", message, bottom.value.span, fix)
        return tree.Loop(keyword, "Do", top, body, bottom)

    def _loop_condition(self) -> tree.Condition | None:
        keyword = self.accept("While") or self.accept("Until")
        return tree.Condition(self.expression(), keyword.kind == "Until") if keyword else None

    def _for(self, keyword: Token) -> Statement | None:
        if len(self._fors) >= MAX_NESTING:
            message = f"This is nested more than {MAX_NESTING} levels deep"
            fix = Fix("Move the inner loops into a procedure")
            raise self.report.abandon("too-deep", message, keyword, fix)
        each = self.token.kind == "Each" and self.peek().kind != "="
        header = self.line(partial(self._each_header if each else self._count_header, keyword))
        if header is not None:
            counter = header.name.value
            if any(o.header and o.header.name.value.lower() == counter.lower() for o in self._fors):
                message = f"`{counter}` is already the counter of an enclosing loop"
                self.report.error("bad-loop", message, header.name, Fix("Choose another name"))
        self._fors.append(_OpenFor(header, self.body))
        return header

    def _count_header(self, keyword: Token) -> tree.ForHeader:
        declares = bool(self.accept("Var"))
        name = self.name("a counter")
        typed = self.token.kind == "As"
        self.expect("=", fix=Fix("Declare a typed counter before the loop") if typed else None)
        start = self.expression()
        self.expect("To")
        limit = self.expression()
        step = self.expression() if self.accept("Step") else None
        return tree.For(self.since(keyword), name, tree.Name(name), declares, start, limit, step)

    def _each_header(self, keyword: Token) -> tree.ForHeader:
        self.advance()
        name = self.name()
        type_ = self.type_clause()
        self.expect("In")
        collection = self.expression()
        return tree.ForEach(self.since(keyword), name, tree.Name(name), type_, collection)

    def _next(self, keyword: Token) -> Statement | None:
        above = Span(keyword.source, self.code_end, self.code_end)
        name = None if self.token.kind == NEWLINE else self.line(self.name)
        if self.previous is keyword:
            self.advance()
        if len(self._fors) == self._outer_fors:
            fix = Fix("Remove it, or close the block that it stands in first")
            self.overlap = self.overlap or (keyword if self._fors else None)
            if not lost_opener(keyword, above, self.report):
                self.surplus("Next", "This `Next` belongs to no `For`", keyword, fix)
            return None
        header, body = self._fors.pop()
        if header is None:
            return None
        self.closers.note("Next", header.span, keyword)
        self.irregular |= body is not self.body
        counter = header.name.value
        if name is not None and name.value.lower() != counter.lower():
            message = f"This `Next` closes the loop over `{counter}`"
            self.report.error("bad-loop", message, name, Fix(f"Write `{counter}`", name, counter))
            name = None
        return tree.Next(keyword, header, name)

    def _try(self, keyword: Token) -> Statement:
        self.finish_line()
        closers = ("Catch", "Finally", "End Try")
        statement = tree.Try(keyword, self.block(*closers), None, None)
        while (closer := self.closer()) in ("Catch", "Finally"):
            clause = self.advance()
            if statement.cleanup is not None or (closer == "Catch" and statement.catch):
                message = "A `Try` takes one `Catch` and then one `Finally`"
                fix = Fix("Join the blocks: a `Catch` takes every error")
                self.report.error("misplaced-branch", message, clause, fix)
            if closer == "Catch":
                variable = self.line(self._catch_variable)
                statement.catch = tree.Catch(variable, self.block(*closers))
            else:
                self.finish_line()
                statement.cleanup = self.block(*closers)
        if self.close("End Try", keyword):
            self.finish_line()
            if statement.catch is None and statement.cleanup is None:
                message = "This `Try` has neither `Catch` nor `Finally`"
                self.report.error("misplaced-branch", message, keyword, Fix("Add one of them"))
        return statement

    def _catch_variable(self) -> Expr | None:
        if self.token.kind == NEWLINE:
            return None
        name = self.name()
        type_ = self.type_clause()
        if type_ is not None and type_.value.lower() not in ("string", "exception"):
            fix = Fix("Write `As String`", type_, "String")
            self.report.error("bad-type", "A `Catch` receives the message, as text", type_, fix)
        return tree.Name(name)

    def _with(self, keyword: Token) -> Statement:
        value = self.header()
        span, closer = keyword.to(value.span), f"End {keyword.kind}"
        body = self.block(closer)
        self.close_line(closer, span)
        return (tree.With if keyword.kind == "With" else tree.Using)(span, value, body)

    # Declarations

    def type_clause(self) -> Token | None:
        if not self.accept("As"):
            return None
        if self.token.kind == "New":
            fix = Fix("Write `= New Name()`", self.previous, "=")
            raise self.unexpected("a type", fix)
        return self.name("a type")

    def declarators(self, keyword: Token) -> list[tree.Declare]:
        """Parse a list of names. One with a mistake is still declared, so its uses give none."""
        names: list[tree.Declare] = []
        try:
            while not names or self.accept(","):
                name = self.name()
                names.append(tree.Declare(name, keyword.kind, name, None, [], None))
                self._declarator(names[-1], keyword)
        except ParseError:
            self.skip_to((NEWLINE,))
        return names

    def _declarator(self, declaration: tree.Declare, keyword: Token) -> None:
        if self.token.kind in ("(", "["):
            if keyword.kind != "Dim":
                raise self.unexpected("`=`", Fix("Declare an array with `Dim`", keyword, "Dim"))
            declaration.bounds = self._bounds()
        else:
            declaration.type = self.type_clause()
            if keyword.kind == "Const" or self.token.kind == "=":
                self.expect("=")
                declaration.value = self.expression()
        declaration.span = self.since(declaration.name)

    def _bounds(self) -> list[Expr]:
        bounds = []
        if self.accept("("):
            bounds = self.separated(self.expression)
            self.expect(")", "`,` or `)`")
        else:
            while not bounds or self.token.kind == "[":
                bounds.append(self.subscript())
        self.check_chain(len(bounds))
        self.type_clause()
        if self.token.kind == "=":
            fix = Fix("Assign to its elements afterwards")
            raise self.mistake("array-initializer", "An array takes no initial value", fix=fix)
        return bounds

    def _declare(self, keyword: Token) -> Statement:
        names: Body = [*self.declarators(keyword)]
        return tree.Declarations(self.since(keyword), names)

    def _redim(self, keyword: Token) -> Statement:
        preserve = self.is_name(self.peek()) and bool(self.accept_word("preserve"))
        name = self.name()
        bounds = self._bounds()
        return tree.ReDim(self.since(keyword), tree.Name(name), bounds, preserve)

    # Statements of one line

    def _named(self) -> Statement:
        first = self.token
        if not self.is_name(first):
            member = first.kind in ("Public", "Private")
            fix = Fix("Inside a procedure, declare with `Dim` alone") if member else None
            raise self.unexpected("a statement", fix)
        following = self.peek().kind
        if following == ":":
            self.advance()
            self.advance()
            self.irregular = True
            return tree.Label(first, first)
        if following == "Until" and self.accept_word("wait"):
            return self._wait_until(first)
        if following == STRING and self.at_word("include"):
            fix = Fix("Move it to the top of the file")
            raise self.mistake("bad-include", "`Include` cannot stand in a procedure", fix=fix)
        target = self.reference()
        if isinstance(target, tree.Call) and self.token.kind != "=":
            return tree.Evaluate(target.span, target)
        if following == NEWLINE:
            if first.value.lower().startswith("uo."):
                return tree.Evaluate(first, tree.Call(first, first, []))
            fix = respelling(
                first.value, first, ("Wend", "Next", "Loop", "Else", "EndIf", "Return")
            )
            fix = fix or Fix("To call it, add `()`", first, f"{first.value}()", safe=True)
            raise self.mistake("bare-name", f"`{first.value}` alone does nothing", first, fix)
        return self._assignment(first, target, compound=True)

    def _assignment(self, first: Token, target: Expr, *, compound: bool) -> Statement:
        if isinstance(target, tree.Call):
            fix = Fix(f"An element is written `{target.name.value}[index]`")
            raise self.mistake("bad-target", "A call cannot be assigned to", target.span, fix)
        if compound and self.token.kind in _COMPOUND:
            operator = self.advance().kind[0]
        else:
            operator = ""
            fix = Fix("A call takes its arguments in parentheses")
            if self.previous is first:
                fix = respelling(first.value, first, (*_BLOCKS, *_LINES, "End", "ElseIf")) or fix
            if self.token.kind == "==":
                fix = Fix("Assign with one `=`", self.token, "=")
            self.expect("=", "`=` or `(`", fix)
        value = self.expression()
        return tree.Assign(self.since(first), target, operator, value)

    def _let(self, keyword: Token) -> Statement:
        return self._assignment(keyword, self.reference(), compound=False)

    def _call(self, keyword: Token) -> Statement:
        name = self.name()
        if self.token.kind == "(":
            arguments = self.argument_list()
        else:
            arguments = [] if self.token.kind == NEWLINE else self.arguments()
        return tree.Evaluate(self.since(keyword), tree.Call(self.since(name), name, arguments))

    def _await(self, keyword: Token) -> Statement:
        task = self.expression()
        return tree.Evaluate(self.since(keyword), tree.Await(self.since(keyword), task))

    def _wait_until(self, keyword: Token) -> Statement:
        self.advance()
        condition = self.expression()
        if not self.accept_word("timeout"):
            raise self.unexpected("`Timeout`", Fix("Say how long to wait, as in `Timeout 5000`"))
        timeout = self.expression()
        return tree.WaitUntil(self.since(keyword), condition, timeout)

    def _return(self, keyword: Token) -> Statement:
        value = None if self.token.kind == NEWLINE else self.expression()
        return (tree.Return if keyword.kind == "Return" else tree.Throw)(self.since(keyword), value)

    def _leave(self, keyword: Token) -> Statement:
        if keyword.kind == "Break":
            return tree.Leave(keyword, "", again=False)
        again = keyword.kind == "Continue"
        kinds = _LOOPS if again else (*_LOOPS, "Select", "Sub", "Function", "Property")
        kind = self.token.value.capitalize()
        if kind not in kinds:
            raise self.unexpected("one of " + ", ".join(f"`{kind}`" for kind in kinds))
        return tree.Leave(keyword.to(self.advance()), kind, again)

    def _goto(self, keyword: Token) -> Statement:
        name = self.name("a label")
        self.skip_to((NEWLINE,))
        return tree.GoTo(keyword.to(name), name)

    def _on_error(self, keyword: Token) -> Statement:
        self.irregular = True
        if not self.accept_word("error"):
            raise self.unexpected("`Error`")
        if self.accept("Resume"):
            return tree.OnError(keyword.to(self.expect("Next")), None, resumes=True)
        self.expect("GoTo", "`GoTo` or `Resume Next`")
        if self.token.kind == NUMBER and self.token.value == "0":
            return tree.OnError(keyword.to(self.advance()), None, resumes=False)
        label = self.name("a label or `0`")
        return tree.OnError(keyword.to(label), label, resumes=False)

    def _resume(self, keyword: Token) -> Statement:
        behind = bool(self.accept("Next"))
        return tree.Resume(self.since(keyword), behind)

    def _subscribe(self, keyword: Token) -> Statement:
        name = self.name("an event")
        self.expect(",")
        handler = self.expression()
        return tree.Subscribe(self.since(keyword), name, handler, keyword.kind == "AddHandler")

    def _raise_event(self, keyword: Token) -> Statement:
        name = self.name("an event")
        arguments = self.argument_list()
        return tree.RaiseEvent(self.since(keyword), name, arguments)


_P = StatementParser
_BLOCKS: dict[str, Callable[[StatementParser, Token], Statement | None]] = {
    "If": _P._if, "Select": _P._select, "While": _P._while, "Repeat": _P._repeat, "Do": _P._do,
    "For": _P._for, "Next": _P._next, "Try": _P._try, "With": _P._with, "Using": _P._with,
}  # fmt: skip
_LINES: dict[str, Callable[[StatementParser, Token], Statement]] = {
    "Var": _P._declare, "Dim": _P._declare, "Const": _P._declare, "ReDim": _P._redim,
    "Let": _P._let, "Set": _P._let, "Call": _P._call, "Await": _P._await, "Return": _P._return,
    "Throw": _P._return, "Exit": _P._leave, "Continue": _P._leave, "Break": _P._leave,
    "GoTo": _P._goto, "On": _P._on_error, "Resume": _P._resume, "AddHandler": _P._subscribe,
    "RemoveHandler": _P._subscribe, "RaiseEvent": _P._raise_event,
}  # fmt: skip
