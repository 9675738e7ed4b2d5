"""Parses expressions and type names."""

from collections.abc import Iterable

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.directives import Expanded
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE, is_appgamekit, string_of
from tercet.languages.aukimi.syntax.tree import Expression
from tercet.source.diagnostics import Fix, Report
from tercet.source.parser import ParseError, Parser
from tercet.source.scanner import END, STRAY, Token
from tercet.source.text import Span

MAX_DIMENSIONS = 6
TYPE_WORDS = NAMES | {"INTEGER", "FLOAT", "STRING"}

_LEVELS = (
    "OR XOR", "AND", "= <> < > <= >=", "||", "~~", "&&", "<< >>", "+ -", "* / DIV MOD", "^",
)  # fmt: skip
_POWERS = {word: power for power, level in enumerate(_LEVELS, 1) for word in level.split()}
_BASES = {"0x": 16, "0c": 8, "$": 16, "%": 2}
_BORROWED = {
    "==": "=", "!=": "<>", "%": "MOD", "&": "+", "\\": "DIV", "“": '"', "”": '"', ";": ":",
}  # fmt: skip


def name_of(token: Token) -> tree.Name:
    return tree.Name(token, token.value, token.value.lower())


class ExpressionParser(Parser):
    def __init__(self, tokens: Iterable[Token], report: Report) -> None:
        super().__init__(tokens, report)
        self.brackets = 0
        """How many are open. Inside them a line break is a space."""
        self.wrapped: Token | None = None
        """The last token that followed such a line break."""
        self._clashes: set[str] = set()

    def advance(self) -> Token:
        token = super().advance()
        while self.brackets and self.token.kind == NEWLINE:
            super().advance()
            self.previous, self.wrapped = token, self.token
        return token

    def unexpected(self, wanted: str, fix: Fix | None = None) -> ParseError:
        token = self.token
        if token.kind == "open comment":
            span = Span(token.source, token.start, token.start + 2)
            fix = Fix("End `/*` with `*/`, and `REMSTART` with `REMEND`")
            raise self.report.abandon("unclosed", "This comment is never closed", span, fix)
        pair = Span(token.source, token.start - (self.previous.kind == "="), token.end)
        if token.kind == "!" and self.peek().kind == "=":
            pair = token.to(self.peek())
        span = token if token.kind == STRAY else pair
        if fix is None and (ours := _BORROWED.get(span.text)):
            fix = Fix(f"Write `{ours}`", span, ours)
        return super().unexpected(wanted, fix)

    def at_word(self, word: str, distance: int = 0) -> bool:
        token = self.peek(distance) if distance else self.token
        return token.kind == "name" and token.value.upper() == word

    def restore_name(self) -> bool:
        """If a constant's value stands where a name must, report it, and take the name."""
        use = self.token
        if type(use) is not Expanded or use.value[0].isalpha() or use.kind in NAMES:
            return False
        if use.text.lower() not in self._clashes:
            self._clashes.add(use.text.lower())
            message = f"`{use.text}` is replaced by the value of the `#constant` at {use.origin}"
            fix = Fix("Rename one of them: a constant replaces its name everywhere, in any case")
            self.report.error("constant-clash", message, use, fix)
        while type(self.peek()) is Expanded and self.peek().start == use.start:
            self.advance()
        self.token = Token(use.source, use.start, use.end, "name", use.text)
        return True

    def name(self, wanted: str) -> tree.Name:
        self.restore_name()
        if self.token.kind in NAMES:
            return name_of(self.advance())
        reserved = self.token.value.isalpha() and self.token.kind != STRAY
        raise self.unexpected(wanted, Fix("This word is reserved") if reserved else None)

    # Brackets

    def open(self) -> Token:
        self.brackets += 1
        return self.advance()

    def close(self, opener: Token) -> None:
        closer = ")" if opener.kind == "(" else "]"
        if self.token.kind != closer:
            if self.token is self.wrapped or self.token.kind == END:
                end = Span(self.previous.source, self.previous.end, self.previous.end)
                fix = Fix(f"Add `{closer}`", end, closer)
                raise self.mistake("unclosed", f"This `{opener.kind}` is never closed", opener, fix)
            raise self.unexpected(f"`{closer}`")
        self.brackets -= 1
        self.advance()

    def arguments(self) -> list[Expression]:
        """Parse the expressions between the bracket that is the current token and its partner."""
        opener = self.open()
        found = []
        if self.token.kind not in (")", "]"):
            found.append(self._argument())
            while self.accept(","):
                found.append(self._argument())
        self.close(opener)
        return found

    def _argument(self) -> Expression:
        if self.token.kind in (",", ")", "]"):
            fix = Fix("Pass every argument up to the last one that you need")
            self.report.error("empty-argument", "An argument cannot be left out", self.token, fix)
            return tree.Invalid(self.token)
        return self.nested(self.expression)

    # Types

    def type_name(self) -> tree.TypeName:
        if self.token.kind not in TYPE_WORDS:
            raise self.unexpected("a type")
        return self.dimensions(tree.TypeName(name_of(self.advance()), 0, []))

    def dimensions(self, so_far: tree.TypeName) -> tree.TypeName:
        first = self.token
        name, count, bounds = so_far
        while self.token.kind == "[":
            more = self.arguments()
            if more and len(bounds) < count:
                raise self.mistake("syntax", "A bound cannot follow `[]`", more[0].span)
            bounds = bounds + more
            count += len(more) or 1
            self.check_dimensions(count, first)
        return tree.TypeName(name, count, bounds)

    def check_dimensions(self, count: int, first: Span) -> None:
        if count > MAX_DIMENSIONS:
            message = f"An array has at most {MAX_DIMENSIONS} dimensions"
            raise self.mistake("dimensions", message, self.since(first))

    # Expressions

    def expression(self) -> Expression:
        return self.binary(_POWERS, self._operand, _combine)

    def _operand(self) -> Expression:
        token = self.token
        if token.kind == "NOT":
            self.advance()
            operand = self.nested(
                lambda: self.binary(_POWERS, self._operand, _combine, _POWERS["="])
            )
        elif token.kind in ("-", "+", "!", "@"):
            self.advance()
            operand = self.nested(self._operand)
        else:
            return self.postfix()
        return tree.Unary(self.since(token), token.kind, operand)

    def postfix(self) -> Expression:
        first = self.token
        node = self._primary()
        links = 0
        while (kind := self.token.kind) in ("(", "[", "."):
            if kind == ".":
                self.advance()
                self.restore_name()
                if not (self.token.value[:1].isalpha() or self.token.kind == "name"):
                    raise self.unexpected("the name of a field")
                name = name_of(self.advance())
                node = tree.Member(self.since(first), node, name)
            elif kind == "(" and isinstance(node, tree.Name | tree.Member):
                args = self.arguments()
                owner, name = (None, node) if isinstance(node, tree.Name) else node[1:]
                node = tree.Call(self.since(first), owner, name, args)
            elif kind == "[" and self.peek().kind == "]":
                # AppGameKit's way to name a whole array.
                self.arguments()
            else:
                positions = self.arguments()
                if not positions:
                    raise self.mistake("syntax", "Expected an index", self.previous)
                self.check_dimensions(len(positions), first)
                for position in positions:
                    node = tree.Element(self.since(first), node, position)
            links += 1
            self.check_chain(links)
        return node

    def _primary(self) -> Expression:
        token = self.token
        kind = token.kind
        if kind in NAMES:
            return name_of(self.advance())
        if kind == "number":
            whole = token.value.isdigit() and is_appgamekit(token.source)
            return tree.Literal(self.advance(), float(token.value), whole)
        if kind == "text":
            if token.value.count(token.value[0]) < 2:
                fix = Fix('End it with `"` on the same line; a quote inside it is `Chr(34)`')
                raise self.mistake("unclosed", "This string is never closed", token, fix)
            return tree.Literal(self.advance(), string_of(token))
        if kind == "bits":
            return self._bit_pattern()
        if kind == "[":
            items = self.arguments()
            return tree.ArrayLiteral(self.since(token), items)
        if kind == "(":
            self.open()
            inner = self.nested(self.expression)
            self.close(token)
            return inner
        raise self.unexpected("a value")

    def _bit_pattern(self) -> Expression:
        text = self.token.value.lower()
        prefix = text[:2] if text[0] == "0" else text[0]
        bits = int(text[len(prefix) :], _BASES[prefix])
        if bits >> 32:
            fix = Fix("Write a larger number in decimal")
            raise self.mistake("number-range", "This number does not fit 32 bits", fix=fix)
        token = self.advance()
        return tree.Literal(token, float(bits - (bits >> 31 << 32)), is_appgamekit(token.source))


def _combine(operator: Token, left: Expression, right: Expression) -> Expression:
    return tree.Binary(left.span.to(right.span), operator.kind, left, right)
