"""Parses expressions, and knows how to get past a line that has a mistake."""

from collections.abc import Callable
from typing import TypeVar

from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.lexer import (
    KEYWORDS,
    LATER_KEYWORDS,
    NAME,
    NEWLINE,
    NUMBER,
    STRING,
    UNCLOSED,
    tokens,
)
from tercet.languages.uo.syntax.tree import Expr
from tercet.source.diagnostics import Fix, Report
from tercet.source.parser import ParseError, Parser
from tercet.source.scanner import END, STRAY, Token
from tercet.source.text import Source, Span

T = TypeVar("T")

# The name of a module is put before each name that is looked up in it.
MAX_NAME_LENGTH = 1024
RELATIONS = ("=", "==", "<>", "<", "<=", ">", ">=")
_LOGIC = {"OrElse": 1, "AndAlso": 2, "And": 3, "Or": 3, "Xor": 3}
_ARITHMETIC = {**dict.fromkeys(RELATIONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "Mod": 3}
_PREFIXES = ("New", "AddressOf", "Await")
_ABSENT = {
    "^": "There is no power operator: multiply, or write `Exp(y * Log(x))`",
    "\\": "There is no integer division: write `Fix(a / b)`",
    "%": "The remainder is written `Mod`",
    ":": "Put each statement on a line of its own",
    "Is": "Compare with `=`",
    "_": "A statement cannot go on to the next line",
}


class ExpressionParser(Parser):
    def __init__(self, source: Source, dialect: Dialect, report: Report) -> None:
        super().__init__(tokens(source, old_spelling=dialect.old_spelling), report)
        self.dialect = dialect
        self.code_end = 0
        """Where the last line that was read ends, but for its comment."""

    # Words and lines

    def is_name(self, token: Token) -> bool:
        return token.kind == NAME or (self.dialect.old_spelling and token.kind in LATER_KEYWORDS)

    def name(self, wanted: str = "a name") -> Token:
        if self.is_name(self.token):
            if len(self.token.value) > MAX_NAME_LENGTH:
                raise self.mistake("too-long", f"A name has at most {MAX_NAME_LENGTH} characters")
            return self.advance()
        reserved = self.token.value.lower() in KEYWORDS
        fix = Fix(f"`{self.token.kind}` is a keyword: choose another name") if reserved else None
        raise self.unexpected(wanted, fix)

    def at_word(self, word: str) -> bool:
        """Whether the token is `word`, which is a keyword only here."""
        return self.token.kind == NAME and self.token.value.lower() == word

    def accept_word(self, word: str) -> Token | None:
        return self.advance() if self.at_word(word) else None

    def skip_line(self) -> None:
        self.skip_to((NEWLINE,))
        self.code_end = self.previous.end
        self.advance()

    def line(self, parse: Callable[[], T]) -> T | None:
        """Parse the rest of a line. After a mistake, skip it and give `None`."""
        try:
            result = parse()
        except ParseError:
            self.skip_line()
            return None
        self.finish_line()
        return result

    def finish_line(self) -> None:
        if self.token.kind != NEWLINE:
            self.unexpected("the end of the line")
        self.skip_line()

    def separated(self, parse: Callable[[], T]) -> list[T]:
        items = [parse()]
        while self.accept(","):
            items.append(parse())
        return items

    def unexpected(self, wanted: str, fix: Fix | None = None) -> ParseError:
        token = self.token
        if token.kind in (STRING, UNCLOSED) and token.value[0] == "'" and "end of" in wanted:
            fix = Fix("After code, a comment starts with `#`", _first_character(token), "#")
        if token.kind == UNCLOSED:
            fix = fix or Fix(f"End it with `{token.value[0]}`")
            return self.mistake("unclosed-string", "This string has no closing quote", fix=fix)
        return super().unexpected(wanted, self._advice() or fix)

    def _advice(self) -> Fix | None:
        """Recognise a habit from another language."""
        token, previous = self.token, self.previous
        source, touching = token.source, previous.end == token.start
        if source.text.startswith("!=", token.start):
            both = Span(source, token.start, token.start + 2)
            return Fix("Not equal is written `<>`", both, "<>", safe=True)
        if token.kind == previous.kind == "/" and touching:
            return Fix("After code, a comment starts with `#`", previous.to(token), "#")
        if token.kind == previous.kind == STRING and touching:
            return Fix("A string has no escapes: put it between quotes of the other kind")
        if token.value == "." and self.peek().kind == NUMBER:
            return Fix("Write a digit before the dot", token, "0.", safe=True)
        if token.kind == STRAY and token.value.isalpha():
            return Fix("A name is made of the letters A to Z, digits and `_`")
        if token.kind == NAME and token.value[0] == "." and previous.kind in (")", "]"):
            return Fix("Put the value in a variable first: a dot can only follow a name")
        if token.kind in ("(", "[") and previous.kind in (")", "]"):
            return Fix("Put the value in a variable first, and use that")
        advice = _ABSENT.get(token.kind) or _ABSENT.get(token.value)
        return Fix(advice) if advice else None

    # Expressions

    def expression(self) -> Expr:
        return self.binary(_LOGIC, self._relation, _combine)

    def _relation(self) -> Expr:
        negation = self.accept("Not")
        value = self.binary(_ARITHMETIC, self._unary, _combine)
        return tree.Unary(self.since(negation), "Not", value) if negation else value

    def _unary(self) -> Expr:
        token = self.token
        kind = token.kind
        if kind == NUMBER:
            return _number(self.advance(), token.value)
        if kind == STRING:
            return tree.Constant(self.advance(), token.value[1:-1])
        if kind in ("-", "Not"):
            self.advance()
            if kind == "-" and self.token.kind == NUMBER and "x" not in self.token.value:
                digits = self.advance()
                return _number(token.to(digits), f"-{digits.value}")
            operand = self.nested(self._unary)
            return tree.Unary(self.since(token), kind, operand)
        if kind == "(":
            self.advance()
            inner = self.nested(self.expression)
            self.expect(")")
            return tree.Group(self.since(token), inner)
        if kind in _PREFIXES and (not self.is_name(token) or self.peek().kind == NAME):
            return self._prefixed()
        if self.is_name(token):
            return self.reference()
        raise self.unexpected("a value")

    def _prefixed(self) -> Expr:
        keyword = self.advance()
        if keyword.kind == "Await":
            task = self.nested(self._unary)
            return tree.Await(self.since(keyword), task)
        name = self.name()
        if keyword.kind == "AddressOf":
            return tree.AddressOf(self.since(keyword), name)
        if self.token.kind != "(":
            fix = Fix("Add `()`", name, f"{name.value}()", safe=True)
            raise self.unexpected("`(`", fix)
        arguments = self.argument_list()
        return tree.New(self.since(keyword), name, arguments)

    def reference(self) -> Expr:
        """Parse a call, or a name with any indexes."""
        if self.peek().kind == "Call" and self.accept_word("safe"):
            self.advance()
        name = self.name()
        if self.token.kind == "(":
            arguments = self.argument_list()
            return tree.Call(self.since(name), name, arguments)
        value: Expr = tree.Name(name)
        links = 0
        while self.token.kind == "[":
            links += 1
            self.check_chain(links)
            index = self.subscript()
            value = tree.Index(self.since(name), value, index)
        return value

    def subscript(self) -> Expr:
        self.expect("[")
        index = self.nested(self.expression)
        several = self.token.kind == ","
        self.expect("]", fix=Fix("Write `a[i][j]`", self.token, "][") if several else None)
        return index

    def argument_list(self) -> list[tree.Argument]:
        self.expect("(")
        arguments = [] if self.token.kind == ")" else self.nested(self.arguments)
        self.expect(")", "`,` or `)`")
        return arguments

    def arguments(self) -> list[tree.Argument]:
        arguments = [self._argument()]
        while self.accept(","):
            argument = self._argument()
            if arguments[-1].name and not argument.name:
                message = "An argument without a name cannot follow a named one"
                fix = Fix("Name it too, as in `name:=value`, or move it forward")
                raise self.mistake("bad-argument-name", message, argument.value.span, fix)
            arguments.append(argument)
        return arguments

    def _argument(self) -> tree.Argument:
        name = None
        if self.token.kind in (",", ")"):
            fix = Fix("Give it a value, or name the arguments after it, as in `name:=value`")
            raise self.mistake("empty-argument", "An argument cannot be left empty", fix=fix)
        if self.token.kind == "[" and self.peek(3).kind == ":=" and self.peek().kind != END:
            self.advance()
            name = self.advance()
            self.expect("]")
            self.advance()
        elif self.peek().kind == ":=":
            name = self.name("an argument's name, in square brackets if it is a keyword")
            self.advance()
        return tree.Argument(name, self.expression())


def _combine(operator: Token, left: Expr, right: Expr) -> Expr:
    kind = "=" if operator.kind == "==" else operator.kind
    return tree.Binary(left.span.to(right.span), kind, left, right)


def _number(span: Span, text: str) -> Expr:
    if "." in text:
        return tree.Constant(span, float(text))
    hexadecimal = "x" in text
    digits = text.lstrip("-0x") or "0"
    if hexadecimal and len(digits) <= 8:
        return tree.Constant(span, (int(digits, 16) ^ 2**31) - 2**31)
    if not hexadecimal and len(digits) <= 10:
        value = -int(digits) if text[0] == "-" else int(digits)
        if -(2**31) <= value < 2**31:
            return tree.Constant(span, value)
    hint = "" if hexadecimal else "Add `.0` to make it a Decimal"
    return tree.Failure(span, "This number does not fit the 32 bits of an Integer", hint)


def _first_character(span: Span) -> Span:
    return Span(span.source, span.start, span.start + 1)
