"""Parses statements and functions. After a mistake it goes on at the next statement."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from tercet.languages.scscript.syntax import lexer, repairs, tree
from tercet.languages.scscript.syntax.expressions import ExpressionParser, after
from tercet.languages.scscript.syntax.tree import Expression, Statement
from tercet.source.diagnostics import Abandoned, Diagnostic, Fix, Report, respelling
from tercet.source.indentation import Closers, lost_opener, margin
from tercet.source.parser import ParseError
from tercet.source.scanner import END, Token
from tercet.source.text import Source

_STARTERS = frozenset(
    ["Var", "Return", "If", "While", "Do", "For", "Switch", "Case", "Default", "Break", "Continue"]
)


_Repair: TypeAlias = Callable[[Iterator[Token], Report], Iterator[Token]]


def parse(source: Source, report: Report) -> list[Statement]:
    """If it fails, it is read again with each repair, and the reading that fails least counts."""
    body, found = _attempt(source, [])
    made: list[_Repair] = []
    for repair in (repairs.recased, repairs.braced) if found else ():
        other_body, other = _attempt(source, [*made, repair])
        if _weight(other) <= len(found):
            body, found = other_body, other
            made.append(repair)
    for diagnostic in found:
        report.add(diagnostic)
    if body is None:
        raise Abandoned
    return body


def _attempt(
    source: Source, made: list[_Repair]
) -> tuple[list[Statement] | None, list[Diagnostic]]:
    report = Report()
    tokens = lexer.tokens(source, report)
    try:
        for repair in made:
            tokens = repair(tokens, report)
        return StatementParser(tokens, report).script(), report.diagnostics
    except Abandoned:
        return None, report.diagnostics


def _weight(found: list[Diagnostic]) -> int:
    return sum(each.code != "keyword-case" for each in found)


class StatementParser(ExpressionParser):
    """Each statement adds itself to a list, so what was read of it outlives a mistake."""

    def __init__(self, tokens: Iterable[Token], report: Report) -> None:
        super().__init__(tokens, report)
        self._closers = Closers()
        self._unclosed = False
        """Whether a missing `}` has been reported."""

    def script(self) -> list[Statement]:
        body: list[Statement] = []
        while self.token.kind != END:
            if self.token.kind == "}":
                previous, brace = self.previous, self.advance()
                if not lost_opener(brace, previous, self.report):
                    fix = Fix("Remove it, or add the `{` that is missing above", brace)
                    self.report.error("syntax", "This `}` closes nothing", brace, fix)
            else:
                self.statement(body)
        return body

    def statement(self, body: list[Statement]) -> None:
        first, braces = self.token, self.braces
        try:
            self._read_statement(first, body)
        except ParseError:
            self._recover(first, braces)

    def _recover(self, first: Token, braces: int) -> None:
        """Skip the rest of the statement that began at `first`, inside so many `braces`."""
        if self.token is first and first.kind != "}":
            self._skip()
        inner = self.braces
        while (kind := self.token.kind) != END:
            if self.braces <= braces and kind == "}":
                break
            if self.braces <= inner and kind in _STARTERS and self.on_new_line():
                break
            self._skip()
            if kind == ";" and self.braces <= inner:
                break
            if kind == "}" and self.braces <= braces and self.on_new_line():
                break
        self.braces = braces

    def _skip(self) -> None:
        kind = self.advance().kind
        self.braces += (kind == "{") - (kind == "}")

    def _read_statement(self, first: Token, body: list[Statement]) -> None:
        match first.kind:
            case ";":
                self.advance()
            case "{":
                body.append(self._body())
            case "Var":
                self._variables(body)
            case "Function" if self.peek().kind == "name":
                self._named_function(body)
            case "If":
                body.append(self._if())
            case "While":
                self.advance()
                condition = self._condition()
                inner = self._body()
                body.append(tree.Loop(self.since(first), [], [condition], [], inner))
            case "Do":
                self._do(body)
            case "For":
                body.append(self._for())
            case "Switch":
                self.advance()
                subject = self._condition()
                if self.token.kind != "{":
                    raise self.unexpected("`{`")
                arms = self._body().body
                body.append(tree.Switch(self.since(first), subject, arms))
            case "Case" | "Default":
                self.advance()
                value = self.signed_literal("a literal").value if first.kind == "Case" else None
                body.append(tree.Label(self.since(first), value))
                self.expect(":")
            case "Return" | "Break" | "Continue":
                self.advance()
                gives = first.kind == "Return" and self.token.kind not in (";", "}")
                result = self.expression() if gives else None
                body.append(tree.Leave(self.since(first), first.kind, result))
                self._end(first)
            case "Else":
                fix = Fix("Put braces round the statements between `If` and `Else`")
                if not self.report.errors or self.previous.kind == ";":
                    self.report.error("syntax", "This `Else` has no `If`", first, fix)
                self.advance()
            case _:
                expression = self.expression()
                self._refuse_misspelt_keyword(first)
                body.append(expression)
                self._end(first)

    def _refuse_misspelt_keyword(self, first: Token) -> None:
        if first.kind != "name" or self.token.kind == ";" or self.previous is self.closer:
            return
        if first.value.capitalize() in lexer.KEYWORDS:
            raise self.mistake("keyword-case", *lexer.miscased(first))
        header = self.previous.kind == ")" and (self.token.kind == "{" or not self.on_new_line())
        if self.previous is first or header:
            fix = respelling(first.value, first, (*lexer.KEYWORDS, "Else If"))
            if fix is not None and (header or not self.on_new_line()):
                raise self.mistake("syntax", f"`{first.value}` is not a keyword", first, fix)

    def _end(self, first: Token) -> None:
        """Read the `;` of a statement. A function's body at its end may stand in for it."""
        last = self.previous
        if last is self.closer:
            if last.kind == "}":
                self.accept(";")
        elif not self.accept(";"):
            if last.kind in ("string", "character") and not lexer.is_closed(last):
                return
            following = self.token
            if not self.on_new_line() and following.kind != "}":
                raise self.unexpected("`;`")
            fix = Fix("Add `;`", after(last), ";", safe=True)
            goes_on = following.kind in ("{", "string", "character", "number")
            if ";" in last.source.text[last.end : following.start].partition("\n")[0]:
                # A doubled `/` has made a comment of the rest of the statement.
                fix = fix._replace(safe=False)
            if following.kind not in ("}", END) and (goes_on or margin(following) > margin(first)):
                advice = "Add `;`, or the operator or comma that joins it to the next line"
                fix = Fix(advice, after(last), ";")
            self.report.error("missing-semicolon", "This statement needs a `;`", after(last), fix)

    def _body(self) -> tree.Block:
        """Parse a block, or one statement as a block of its own."""
        first = self.token
        body: list[Statement] = []
        self.nested(partial(self.block if first.kind == "{" else self.statement, body))
        return tree.Block(self.since(first), body)

    def block(self, body: list[Statement]) -> None:
        opening = self.advance()
        self.braces += 1
        if self.token.kind in ("name", "string", "number") and self.peek().kind == ":":
            fix = Fix("To make a dict here, put it in parentheses or after `Return`")
            raise self.mistake(
                "syntax", "A `{` that starts a statement opens a block", opening, fix
            )
        while not self.accept("}"):
            if self.token.kind == END:
                if not self._unclosed:
                    line = self._closers.blame("{", opening).line
                    self.unexpected("`}`", Fix(f"Close the block that opens on line {line}"))
                self._unclosed = True
                break
            self.statement(body)
        self._closers.note("{", opening, self.previous)
        self.braces -= 1

    def _variables(self, body: list[Statement]) -> None:
        first = self.advance()
        while True:
            name = self.expect("name", "a name")
            declaration = tree.Declare(name, "Var", tree.Name(name, name.value), None)
            body.append(declaration)
            if self.accept("="):
                declaration.value = self.expression()
                declaration.span = self.since(name)
            if not self.accept(","):
                break
        self._end(first)

    def _named_function(self, body: list[Statement]) -> None:
        first, name = self.advance(), self.advance()
        declaration = tree.Declare(first.to(name), "Function", tree.Name(name, name.value), None)
        body.append(declaration)
        if self.token.kind == "(":
            declaration.value = self.function(first)
            declaration.span = self.since(first)
        self._end(first)

    def function(self, first: Token) -> tree.Function:
        ins = self._parameters()
        outs = []
        if self.token.kind == "(":
            outs = self._parameters()
        else:
            message = "A function needs an out list after its in list, even an empty one"
            fix = Fix("Add `()`", after(self.previous), "()", safe=True)
            if self.token.kind not in ("{", *_STARTERS):
                fix = fix._replace(safe=False)
            if self.token.kind == ";":
                fix = Fix("Add `()` and a body. To declare a function ahead, leave out both lists")
            self.report.error("missing-out-list", message, self.previous, fix)
        body = self._body().body
        self.closer = self.previous
        listed = len(ins), len(outs)
        return tree.Function(self.since(first), _trimmed(ins), _trimmed(outs), listed, body)

    def _parameters(self) -> list[tree.Name | None]:
        self.expect("(")
        return self.listed(self._parameter, ")")

    def _parameter(self) -> tree.Name | None:
        if self.accept("Null") or self.accept("Void"):
            return None
        name = self.expect("name", "a parameter's name")
        return tree.Name(name, name.value)

    def _condition(self) -> Expression:
        """Parse an expression in parentheses. A mistake in it does not lose the body."""
        first = self.token
        try:
            self.expect("(")
            condition = self.expression()
            self.expect(")")
        except ParseError:
            self._skip_header()
            return tree.Null(first, 0)
        return condition

    def _skip_header(self) -> None:
        while self.token.kind not in ("{", "}", END) and not self.on_new_line():
            self.advance()
        if self.token.kind != "{" and self.previous.kind != ")":
            raise ParseError

    def _if(self) -> tree.If:
        first = self.advance()
        arms = [(self._condition(), self._body())]
        while self.accept("Else"):
            if not self.accept("If"):
                otherwise = self._body()
                return tree.If(self.since(first), arms, otherwise)
            arms.append((self._condition(), self._body()))
        return tree.If(self.since(first), arms, None)

    def _do(self, body: list[Statement]) -> None:
        first = self.advance()
        inner = self._body()
        loop = tree.Loop(self.since(first), [], [], [], inner, tests_first=False)
        body.append(loop)
        self.expect("While")
        loop.condition.append(self._condition())
        loop.span = self.since(first)
        self._end(first)

    def _for(self) -> tree.Loop:
        first = self.advance()
        start: list[Statement] = []
        condition: list[Expression] = []
        step: list[Expression] = []
        try:
            self.expect("(")
            if self.token.kind == "Var":
                self._variables(start)
            else:
                start += self._clause(";")
                self.expect(";")
            condition = self._clause(";")
            self.expect(";")
            step = self._clause(")")
            self.expect(")")
        except ParseError:
            self._skip_header()
        body = self._body()
        return tree.Loop(self.since(first), start, condition, step, body)

    def _clause(self, closing: str) -> list[Expression]:
        if self.token.kind == closing:
            return []
        expressions = [self.expression()]
        while self.accept(","):
            expressions.append(self.expression())
        return expressions


def _trimmed(parameters: list[tree.Name | None]) -> list[tree.Name | None]:
    while parameters and parameters[-1] is None:
        parameters.pop()
    return parameters
