"""Parses statements."""

from typing import Literal

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.blocks import ENDS, BlockParser
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE, is_appgamekit
from tercet.source.diagnostics import Fix
from tercet.source.scanner import END, Token

_CHAINS: dict[str, Literal["list", "map"]] = {"NEWLIST": "list", "NEWMAP": "map"}
_AFTER_SIMPLE = ENDS | {"ELSE"}
_NOT_AFTER_THEN = frozenset(
    ("WHILE", "DO", "REPEAT", "FOR", "FOREACH", "SELECT", "FUNCTION", "TASK", "TYPE")
)


class StatementParser(BlockParser):
    _after_else: tuple[Token, Token] | None = None
    """The latest `ELSE` that has an `IF` straight after it, and that `IF`."""

    def statement(self, head: str) -> tree.Block:
        if self.restore_name():
            head = "name"
        first = self.token
        if head in NAMES:
            following = self.peek().kind
            if following == "AS":
                return self._declarations()
            if following == ":" and (self.previous.kind == NEWLINE or self.previous is first):
                label = tree.Label(first, self.name("a label"))
                self.advance()
                return [label]
            folds = self.at_word("FOLDSTART") or self.at_word("FOLDEND")
            if folds and following in ENDS and is_appgamekit(first.source):
                # They mark a region for AppGameKit's editor.
                self.advance()
                return []
            return [self._assignment_or_call()]
        match head:
            case "IF":
                return [self._if()]
            case "FOR":
                return self._for()
            case "GLOBAL" | "LOCAL" | "DIM" | "NEWLIST" | "NEWMAP":
                return self._declarations()
            case "INC" | "DEC":
                self.advance()
                target = self.postfix()
                amount = self.expression() if self.accept(",") else tree.Literal(first, 1.0)
                operator = "+" if head == "INC" else "-"
                return [tree.Assign(self.since(first), target, operator, amount)]
            case "WHILE" | "DO" | "REPEAT":
                return [self._loop()]
            case "FOREACH":
                self.advance()
                chain = self.last_expression()
                span = self.since(first)
                body = self.block("NEXT")
                self.closing("NEXT", first)
                return [tree.ForEach(span, chain, body)]
            case "SELECT":
                return [self._select()]
            case "EXIT" | "CONTINUE" | "END" | "RETURN" | "EXITFUNCTION":
                return [self._leave()]
            case "GOTO" | "GOSUB":
                self.advance()
                label_name = self.name("a label")
                return [tree.Jump(self.since(first), head, label_name)]
            case "UNDIM":
                self.advance()
                target = self.postfix()
                if isinstance(target, tree.Call) and target.owner is None and not target.args:
                    target = target.name
                return [tree.Undim(self.since(first), target)]
        reserved = first.value.isalpha() and self.peek().kind in ("=", "AS")
        raise self.unexpected("a statement", Fix("This word is reserved") if reserved else None)

    def _assignment_or_call(self) -> tree.Statement:
        target = self.postfix()
        if self.accept("="):
            value = self.last_expression("ELSE")
            return tree.Assign(self.since(target.span), target, "=", value)
        if isinstance(target, tree.Call):
            return target
        if isinstance(target, tree.Name | tree.Member):
            text = target.text if isinstance(target, tree.Name) else target.span.text
            if self.token.kind in _AFTER_SIMPLE:
                fix = Fix(f"Write `{text}()`", target.span, f"{text}()", safe=True)
                raise self.mistake("bare-name", "A bare name is not a call", target.span, fix)
            if self.token.kind in ("text", "number", "name"):
                raise self.unexpected("`=` or `(`", Fix(f"A call has parentheses: `{text}(…)`"))
        if self.token.kind in ("+", "-") and self.peek().kind in ("=", self.token.kind):
            word = "INC" if self.token.kind == "+" else "DEC"
            raise self.unexpected("`=`", Fix(f"Write `{word} {target.span.text}, amount`"))
        raise self.unexpected("`=`")

    def _leave(self) -> tree.Statement:
        first = self.advance()
        word = first.kind
        if word == "EXIT" and self.token.kind == "FUNCTION":
            span, word = first.to(self.advance()), "EXITFUNCTION"
            fix = Fix("Write `EXITFUNCTION`", span, word, safe=True)
            self.report.error("split-keyword", "EXITFUNCTION is one word", span, fix)
        gives = word in ("RETURN", "EXITFUNCTION") and self.token.kind not in _AFTER_SIMPLE
        value = self.expression() if gives else None
        return tree.Leave(self.since(first), word, value)

    # Declarations

    def _declarations(self) -> tree.Block:
        first = self.token
        reach = self.advance().kind if first.kind in ("GLOBAL", "LOCAL") else ""
        head = self.head()
        if head == "DIM" or head in _CHAINS:
            self.advance()
        found: tree.Block = []
        while not found or self.accept(","):
            name = self.name("a name")
            form: Literal["variable", "dim", "list", "map"]
            type_name: tree.TypeName | None
            if head == "DIM":
                form, type_name = "dim", self._dim_type(name)
            elif head in _CHAINS:
                self.expect("(")
                self.expect(")")
                form, type_name = _CHAINS[head], self.optional_type()
            else:
                if not reach and self.token.kind != "AS" and not is_appgamekit(first.source):
                    raise self.unexpected("`AS`", Fix("Give each name a type of its own"))
                form, type_name = "variable", self.optional_type()
            valued = head not in _CHAINS and self.accept("=")
            value = self.last_expression(",", "ELSE") if valued else None
            span = self.since(name.span if found else first)
            found.append(tree.Declare(span, name, reach, form, type_name, value))
        return found

    def optional_type(self) -> tree.TypeName | None:
        return self.type_name() if self.accept("AS") else None

    def _dim_type(self, name: tree.Name) -> tree.TypeName:
        if self.token.kind == "(":
            bounds = self.arguments()
            shape = tree.TypeName(None, len(bounds) or 1, bounds)
        elif self.token.kind == "[":
            shape = self.dimensions(tree.TypeName(None, 0, []))
        else:
            fix = Fix(f"`DIM` makes arrays; declare one value as `{name.text} AS type`")
            raise self.unexpected("`[`", fix)
        self.check_dimensions(shape.dimensions, name.span)
        if not self.accept("AS"):
            return shape
        element = self.type_name()
        self.check_dimensions(shape.dimensions + element.dimensions, name.span)
        inner = element.bounds if len(shape.bounds) == shape.dimensions else []
        dimensions = shape.dimensions + element.dimensions
        return tree.TypeName(element.name, dimensions, shape.bounds + inner)

    # Blocks

    def _if(self) -> tree.If:
        first = self.advance()
        condition = self.last_expression("THEN")
        span = self.since(first)
        if self.accept("THEN") and self.token.kind not in (NEWLINE, END, ":"):
            then = self.nested(self._lone_statement)
            otherwise = self.nested(self._lone_statement) if self.accept("ELSE") else []
            return tree.If(span, [(condition, then)], otherwise)
        if self._after_else is not None and self._after_else[1] is first:
            self.else_ifs.append(self._after_else[0].to(first))
        arms = [(condition, self.block("ELSEIF", "ELSE", "ENDIF"))]
        while self.accept("ELSEIF"):
            condition = self.last_expression("THEN")
            self.accept("THEN")
            arms.append((condition, self.block("ELSEIF", "ELSE", "ENDIF")))
        otherwise = []
        if word := self.accept("ELSE"):
            if self.token.kind == "IF":
                self._after_else = word, self.token
            otherwise = self.block("ENDIF")
        self.closing("ENDIF", first)
        return tree.If(span, arms, otherwise)

    def _lone_statement(self) -> tree.Block:
        head = self.head()
        if head in _NOT_AFTER_THEN:
            fix = Fix(f"Put `{head}` on a line of its own, and close the `IF` with `ENDIF`")
            raise self.unexpected("a simple statement", fix)
        return self.statement(head)

    def _loop(self) -> tree.Loop:
        first = self.advance()
        while_ = self.last_expression() if first.kind == "WHILE" else None
        span = self.since(first)
        closer = {"WHILE": "ENDWHILE", "DO": "LOOP", "REPEAT": "UNTIL"}[first.kind]
        body = self.block(closer)
        closed = self.closing(closer, first)
        until = None
        if closer == "UNTIL":
            until = self.last_expression() if closed else tree.Invalid(first)
        return tree.Loop(span, while_, body, until)

    def _for(self) -> tree.Block:
        first = self.advance()
        loop = self.attempt(lambda: self._for_header(first))
        body = self.block("NEXT")
        if self.closing("NEXT", first) and self.token.kind in NAMES:
            named = self.name("the counter")
            if loop is not None and named.key != loop.counter.key:
                counter = loop.counter.text
                fix = Fix(f"Write `NEXT {counter}`", named.span, counter)
                message = f"This `NEXT` closes the loop over `{counter}`"
                self.report.error("next-mismatch", message, named.span, fix)
            elif loop is not None:
                loop = loop._replace(named_again=named)
        if loop is None:
            return [tree.Loop(first, tree.Invalid(first), body, None)]
        return [loop._replace(body=body)]

    def _for_header(self, first: Token) -> tree.For:
        counter = self.name("the name of a counter")
        self.expect("=")
        start = self.expression()
        self.expect("TO")
        last = self.expression()
        step = self.expression() if self.accept("STEP") else tree.Literal(first, 1.0)
        return tree.For(self.since(first), counter, start, last, step, [], None)

    def _select(self) -> tree.Select:
        first = self.advance()
        subject = self.last_expression()
        span = self.since(first)
        arms = []
        default: tree.Block | None = None
        self._between_cases()
        while case := self.accept("CASE"):
            if self.at_word("DEFAULT") and self.peek().kind in ENDS:
                word = case.to(self.advance())
                if default is not None:
                    self.report.error("duplicate", "This is a second `CASE DEFAULT`", word)
                default = self._case_body(case)
            else:
                choices = self.attempt(self._choices) or []
                arms.append((choices, self._case_body(case)))
        self.closing("ENDSELECT", first)
        return tree.Select(span, subject, arms, default or [])

    def _choices(self) -> list[tree.Choice]:
        choices: list[tree.Choice] = []
        while not choices or self.accept(","):
            low = self.expression()
            choices.append((low, self.expression() if self.accept("TO") else None))
        return choices

    def _case_body(self, case: Token) -> tree.Block:
        body = self.block("CASE", "ENDCASE", "ENDSELECT")
        if self.head() == "ENDCASE":
            self.closing("ENDCASE", case)
            self._between_cases()
        return body

    def _between_cases(self) -> None:
        if stray := self.block("CASE", "ENDSELECT"):
            self.report.error("syntax", "Expected `CASE` or `ENDSELECT`", stray[0].span)
