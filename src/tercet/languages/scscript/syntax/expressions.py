"""Parses expressions, with C's order and grouping."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from tercet.languages.scscript.syntax import lexer, tree
from tercet.languages.scscript.syntax.tree import Expression
from tercet.source.diagnostics import Fix
from tercet.source.limits import MAX_CHAIN
from tercet.source.parser import Parser
from tercet.source.scanner import END, Token
from tercet.source.text import Span

T = TypeVar("T")

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_POWERS = {sign: power for power, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="])
# A sign that follows a function literal is given a kind of its own, which no binary operator has.
_PREFIXES = frozenset(["!", "~", "-", "+", "++", "--", "prefix -", "prefix +"])
_POSTFIXES = frozenset(["(", "[", ".", "++", "--"])
_WORDS = frozenset(["name", *lexer.KEYWORDS])
_MAX_ARGUMENTS = MAX_CHAIN


def after(span: Span) -> Span:
    return Span(span.source, span.end, span.end)


class ExpressionParser(Parser, ABC):
    closer: Token | None = None
    """The last token of the latest function body, which may end a statement as well."""
    braces = 0
    """How many `{` have been read and not closed, of blocks and of dicts."""

    @abstractmethod
    def function(self, first: Token) -> tree.Function:
        """Parse a function from its lists on."""

    def on_new_line(self) -> bool:
        token = self.token
        return token.kind == END or "\n" in token.source.text[self.previous.end : token.start]

    def expression(self) -> Expression:
        if self.token.kind == "Function":
            return self._function_literal()
        left = self.binary(_POWERS, self._unary, _combine)
        if self.token.kind in _ASSIGNMENTS:
            operator = self.advance().kind[:-1]
            value = self.nested(self.expression)
            return tree.Assign(self.since(left.span), operator, left, value)
        if self.token.kind == "?":
            self.advance()
            then = self.nested(self.expression)
            self.expect(":")
            otherwise = self.nested(self.expression)
            return tree.Choice(self.since(left.span), left, then, otherwise)
        return left

    def _unary(self) -> Expression:
        token = self.token
        kind = token.kind
        node: Expression
        if kind == "name":
            node = tree.Name(self.advance(), token.value)
        elif kind in _PREFIXES:
            return self._prefixed()
        elif kind == "Function":
            return self._function_literal()
        else:
            node = self._bracketed() if kind in ("(", "[", "{") else self._literal("an expression")
        return self._postfix(token, node) if self.token.kind in _POSTFIXES else node

    def _prefixed(self) -> Expression:
        token = self.advance()
        operand = self.nested(self._unary)
        span = self.since(token)
        if token.kind in ("++", "--"):
            return tree.Step(span, 1 if token.kind == "++" else -1, operand, gives_old=False)
        if token.value == "-" and type(operand) is tree.Constant:
            number = operand.value
            if not isinstance(number, str):
                return tree.Constant(span, -number)
        return tree.Unary(span, token.value, operand)

    def _postfix(self, first: Token, node: Expression) -> Expression:
        links = 0
        while (kind := self.token.kind) in _POSTFIXES:
            links += 1
            self.check_chain(links)
            self.advance()
            if kind == "(":
                ins = self._arguments()
                outs = self._arguments() if self.accept("(") else []
                node = tree.Call(self.since(first), node, ins, outs)
            elif kind == "[":
                key = self.nested(self.expression)
                self.expect("]")
                node = tree.Index(self.since(first), node, key)
            elif kind == ".":
                if self.token.kind not in _WORDS:
                    raise self.unexpected("a name after `.`")
                name = self.advance()
                node = tree.Member(self.since(first), node, name.value, name)
            else:
                node = tree.Step(self.since(first), 1 if kind == "++" else -1, node, gives_old=True)
        return node

    def _arguments(self) -> list[Expression]:
        arguments = self.listed(lambda: self.nested(self.expression), ")")
        if len(arguments) > _MAX_ARGUMENTS:
            message = f"This list has more than {_MAX_ARGUMENTS} arguments"
            span = arguments[_MAX_ARGUMENTS].span
            raise self.report.abandon("too-long", message, span, Fix("Pass them in an array"))
        return arguments

    def listed(self, item: Callable[[], T], closing: str) -> list[T]:
        """Parse items up to `closing`. In an array or a dict a comma may follow the last."""
        items: list[T] = []
        if self.token.kind != closing:
            items.append(item())
            while self.accept(",") and (closing == ")" or self.token.kind != closing):
                items.append(item())
        self.expect(closing, f"`,` or `{closing}`")
        return items

    def _bracketed(self) -> Expression:
        token = self.advance()
        if token.kind == "(":
            inner = self.nested(self.expression)
            self.expect(")")
            return inner
        if token.kind == "[":
            values = self.listed(lambda: self.nested(self.expression), "]")
            return tree.Container(self.since(token), values)
        self.braces += 1
        entries = self.listed(self._entry, "}")
        self.braces -= 1
        keys = [key for key, _ in entries]
        return tree.Container(self.since(token), [value for _, value in entries], keys)

    def _entry(self) -> tuple[tree.Constant, Expression]:
        if self.token.kind in _WORDS:
            key = tree.Constant(self.token, self.advance().value)
        else:
            key = self.signed_literal("a key")
        if isinstance(key.value, float):
            self.report.error("bad-key", "A key is a name, a Str or an Int", key.span)
        self.expect(":")
        return key, self.nested(self.expression)

    def signed_literal(self, wanted: str) -> tree.Constant:
        sign = self.accept("-")
        literal = self._literal(wanted)
        if sign is None:
            return literal
        if isinstance(literal.value, str):
            raise self.mistake("syntax", "A Str cannot be negated", sign)
        return tree.Constant(self.since(sign), -literal.value)

    def _literal(self, wanted: str) -> tree.Constant:
        token = self.token
        value: tree.Scalar
        match token.kind:
            case "number":
                value = lexer.number_value(token, self.report)
            case "string":
                value = lexer.string_value(token, self.report)
            case "character":
                value = lexer.character_value(token, self.report)
            case "True" | "False":
                value = token.kind == "True"
            case "Null" | "Void":
                return tree.Null(self.advance(), 0)
            case _:
                raise self.unexpected(wanted)
        return tree.Constant(self.advance(), value)

    def _function_literal(self) -> Expression:
        first = self.advance()
        if self.token.kind == "name":
            fix = Fix("Remove the name", first.to(self.token), "Function")
            self.report.error("syntax", "A function in an expression has no name", self.token, fix)
            self.advance()
        function = self.function(first)
        token = self.token
        if token.kind in ("(", "[", "+", "-"):
            # These could also start the next statement, which is how they read on a new line.
            follows = self.previous.kind == "}" and not self.on_new_line()
        else:
            follows = token.kind in _POWERS or token.kind in (".", "?")
        if follows:
            fix = Fix("Put the function in parentheses", function.span, f"({function.span.text})")
            message = f"`{token.value}` cannot follow a function directly"
            raise self.mistake("after-function", message, token, fix)
        if token.kind in ("+", "-"):
            token.kind = f"prefix {token.kind}"
        return function


def _combine(operator: Token, left: Expression, right: Expression) -> Expression:
    return tree.binary(operator.kind, left, right)
