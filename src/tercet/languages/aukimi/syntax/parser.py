"""Parses a program: its functions, tasks and types, and the statements around them."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.blocks import ENDS
from tercet.languages.aukimi.syntax.constants import is_constant_declaration
from tercet.languages.aukimi.syntax.directives import Directives
from tercet.languages.aukimi.syntax.lexer import NAMES, NEWLINE, implied_type, is_appgamekit
from tercet.languages.aukimi.syntax.statements import StatementParser
from tercet.languages.contract import Context
from tercet.source.diagnostics import Fix, Report
from tercet.source.parser import ParseError
from tercet.source.scanner import Token
from tercet.source.text import Span

_Field: TypeAlias = tuple[tree.Name, tree.TypeName | None]


def parse(context: Context) -> tree.Root:
    return parse_files(context, Directives(context), ProgramParser)


def parse_files(
    context: Context,
    directives: Directives,
    main_parser: Callable[[Iterable[Token], Report, tree.Root], "ProgramParser"],
) -> tree.Root:
    program = tree.Root()
    program.explicit = directives.explicit
    hoisted: tree.Block = []
    for source in directives.files:
        make = main_parser if source is context.source else ProgramParser
        parser = make(directives.tokens(source), context.report, program)
        for statement in parser.statements():
            # Those of an `.agc` file hold from the start wherever they are, and run in place too.
            moves = source is not context.source and not is_appgamekit(source)
            early = moves and is_constant_declaration(statement)
            (hoisted if early else program.statements).append(statement)
    program.statements[:0] = hoisted
    return program


def _implied(name: tree.Name) -> tree.TypeName | None:
    if not is_appgamekit(name.span.source):
        return None
    word = implied_type(name.key)
    return tree.TypeName(tree.Name(name.span, word, word), 0, [])


class ProgramParser(StatementParser):
    def __init__(self, tokens: Iterable[Token], report: Report, program: tree.Root) -> None:
        super().__init__(tokens, report)
        self._program = program

    def statement(self, head: str) -> tree.Block:
        if head == "OPTION":
            self.advance()
            if not self.at_word("EXPLICIT"):
                raise self.unexpected("`EXPLICIT`")
            self.advance()
            self._program.explicit = True
        elif head in ("FUNCTION", "TASK", "TYPE") and self.peek().kind not in ("=", "AS"):
            if self.depth and not self.may_nest(head):
                message = f"A {head} must be declared at the top level of a file"
                fix = Fix("Move it out, or close the block above it")
                self.report.error("nested-declaration", message, self.token, fix)
                self.misplaced = True
            if head == "TYPE":
                self._record()
            else:
                self._function(head)
        else:
            return super().statement(head)
        return []

    # Functions and tasks

    def _function(self, word: str) -> None:
        first = self.advance()
        name = parameters = result = None
        try:
            if self.token.kind == ".":
                fix = Fix("Put the type after the parameters: `Procedure Name() AS string`")
                raise self.mistake("typed-procedure", "A type suffix is not accepted", fix=fix)
            name = self.name("a name")
            parameters = self._parameters()
            if word == "TASK" and self.token.kind == "AS":
                raise self.mistake("task-value", "A task gives no value")
            result = self.optional_type()
            if self.token.kind not in ENDS:
                raise self.unexpected("the end of the line")
        except ParseError:
            self.recover()
        header = self.since(first)
        body = self.block(f"END{word}")
        if self.closing(f"END{word}", first):
            end = self.previous
            value = None if self.token.kind in ENDS else self.last_expression()
            if value is not None:
                body.append(tree.Leave(self.since(end), "ENDFUNCTION", value))
        if name is not None:
            self._program.functions.append(
                tree.Function(
                    self.since(first), header, name, parameters, result, body, word == "TASK"
                )
            )

    def _parameters(self) -> list[tree.Parameter]:
        if self.token.kind != "(":
            raise self.unexpected("`(`", Fix("Write `()` after the name if it takes nothing"))
        opener = self.open()
        found: list[tree.Parameter] = []
        while self.token.kind != ")" if not found else self.accept(","):
            parameter = self._parameter()
            if found and found[-1].variadic:
                fix = "Move it to the end"
                raise self._invalid("a variadic one must be the last", found[-1].span, fix)
            if found and found[-1].optional and not (parameter.optional or parameter.variadic):
                fix = "Give it a default, or move it before the optional ones"
                why = "a required one cannot follow an optional one"
                raise self._invalid(why, parameter.span, fix)
            found.append(parameter)
        self.close(opener)
        return found

    def _parameter(self) -> tree.Parameter:
        first = self.token
        optional = self._prefix("OPTIONAL")
        variadic = self._prefix("PARAMARRAY")
        if self.token.kind == "REF" or self._prefix("BYREF"):
            fix = "Write `name REF AS type`"
            raise self._invalid("REF goes after the name", first, fix)
        if self._prefix("BYVAL"):
            raise self._invalid("there is no BYVAL", first, "Remove it: copying is the default")
        name = self.name("the name of a parameter")
        by_reference = self.token.kind == "REF" or self.at_word("BYREF")
        if by_reference:
            self.advance()
        type_name = self.optional_type()
        if self.accept("..."):
            variadic = True
            if self.token.kind == "AS":
                fix = f"Write `{name.text} AS type...`"
                raise self._invalid("the dots go after the type", self.since(first), fix)
        default = self.expression() if self.accept("=") else None
        optional = optional or default is not None
        span = self.since(first)
        if by_reference and type_name is None:
            raise self._invalid("REF needs a type", span, f"Write `{name.text} REF AS type`")
        if by_reference and (optional or variadic):
            why = "a REF one cannot be optional or variadic"
            raise self._invalid(why, span, "Remove REF, or always pass one variable")
        if variadic and optional:
            why = "a variadic one cannot be optional or have a default"
            raise self._invalid(why, span, "Remove that: with no arguments it is an empty array")
        if type_name is not None and type_name.bounds:
            raise self._invalid("an array's size comes from the caller", span, "Write `[]`")
        type_name = type_name or _implied(name)
        return tree.Parameter(span, name, type_name, default, optional, by_reference, variadic)

    def _prefix(self, word: str) -> bool:
        found = self.at_word(word) and (self.peek().kind in NAMES or self.peek().kind == "REF")
        if found:
            self.advance()
        return found

    def _invalid(self, why: str, span: Span, fix: str) -> ParseError:
        return self.mistake("invalid-parameter", f"Invalid BASIC parameter: {why}", span, Fix(fix))

    # Types

    def _record(self) -> None:
        first = self.advance()
        name = self.attempt(lambda: self.name("a name"))
        fields: list[_Field] = []
        while True:
            while self.token.kind in (NEWLINE, ":", ","):
                self.advance()
            self.restore_name()
            if self.token.kind not in NAMES and self.peek().kind != "AS":
                break
            self.wrapped = None
            self.attempt(lambda: self._field(fields), ",")
        self.closing("ENDTYPE", first)
        if name is not None:
            self._program.records.append(tree.Record(self.since(first), name, fields))

    def _field(self, fields: list[_Field]) -> None:
        """One with a mistake is still declared, so that its uses give none."""
        name = self.name("the name of a field")
        fields.append((name, None))
        fields[-1] = name, self.optional_type() or _implied(name)
        if sign := self.accept("="):
            self.expression()
            fix = Fix('Remove it: a field starts as 0 or "", and is assigned afterwards')
            self.report.error("field-default", "A field takes no default", self.since(sign), fix)
