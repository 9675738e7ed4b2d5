"""Parses what stands outside the procedures of one file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal, Protocol

from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.lexer import NAME, NEWLINE, STRING
from tercet.languages.uo.syntax.overlaps import LineByLine
from tercet.languages.uo.syntax.quarantine import Draft, Quarantine
from tercet.languages.uo.syntax.statements import StatementParser
from tercet.languages.uo.syntax.tree import Item
from tercet.source.diagnostics import Fix, Report, respelling
from tercet.source.indentation import margin
from tercet.source.parser import ParseError
from tercet.source.scanner import END, Token
from tercet.source.text import Source, Span

_VARIABLES = ("Var", "Dim", "Const")
_DECLARING = (*_VARIABLES, "Sub", "Function", "Module", "Class", "Structure", "Enum", "Include")
_PROCEDURE_ENDS = ("End Sub", "End Function", "End Get", "End Set")


class Includer(Protocol):
    def __call__(self, path: Token, *, in_module: bool) -> list[Item]: ...


class FileParser(StatementParser):
    def __init__(self, source: Source, dialect: Dialect, report: Report, include: Includer) -> None:
        super().__init__(source, dialect, report)
        self.explicit: bool | None = None
        self._include = include
        self._declared = False
        self._junk: Quarantine | None = None
        """Holds the mistakes since the last good declaration, where the dialect forgives them."""
        self._lost: Token | None = None
        """The start of the latest line, if that was no declaration."""

    def items(self, *, in_module: bool) -> list[Item]:
        items: list[Item] = []
        while self.token.kind != END and not self.awaits(self.closer()):
            found = self._item(in_module)
            items += found
            if found:
                self._declared, self._junk = True, None
        return items

    def _item(self, in_module: bool) -> list[Item]:
        first = self.token
        access = self.accept("Public") or self.accept("Private")
        if self.at_procedure() and self.peek().value.lower() != "declare":
            return self._procedure(first, access)
        word = self.token.value.lower() if self.token.kind == NAME else ""
        if word in ("module", "enum", "structure", "class") and self._opens_block():
            if word == "module":
                return self._module(first, access, in_module)
            return self._enum(first, access) if word == "enum" else self._record(first, access)
        if word == "include" and access is None and self.peek().kind == STRING:
            self.advance()
            path = self.advance()
            self.finish_line()
            return self._include(path, in_module=in_module)
        if self._lost is not None and (self.closer() or margin(first) > margin(self._lost)):
            # This is the body of a procedure whose first line could not be read.
            self.skip_line()
            return []
        self._lost = None
        with self._forgiven():
            if closer := self.closer():
                self.stray(closer)
                return []
            return self.line(partial(self._single_line, first, access)) or []

    def _opens_block(self) -> bool:
        # Prose between the subs of a forgiven file may well start with such a word.
        return not self.dialect.forgiving or self.peek(2).kind in (NEWLINE, "As")

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        report = self.report
        if self.dialect.forgiving:
            self.report = self._junk = self._junk or Quarantine(report, "this text is skipped")
        yield
        self.report = report

    def _single_line(self, first: Token, access: Token | None) -> list[Item]:
        if self.token.kind in _VARIABLES:
            names = self.declarators(self.advance())
            return [tree.Global(name.span, name.name, access, name) for name in names]
        if self.accept_word("event"):
            name = self.name()
            parameters = self._parameters()
            return [tree.Event(self.since(first), name, access, parameters)]
        if self.accept_word("declare"):
            return [self._external(first, access)]
        if access is None and self.accept("Option"):
            self._option(first)
            return []
        if access is not None:
            advice = "A variable needs `Dim`, `Var` or `Const` as well"
        elif self.at_word("include"):
            advice = 'Write `Include "path"`'
        else:
            advice = "A statement belongs inside `Sub Main()` ... `End Sub`"
        self._lost = None if self.dialect.forgiving else first
        fix = respelling(self.token.value, self.token, _DECLARING)
        raise self.unexpected("a declaration", fix or Fix(advice))

    def _option(self, keyword: Token) -> None:
        if not self.accept_word("explicit"):
            raise self.unexpected("`Explicit`")
        explicit = bool(self.accept("On") or not self.accept_word("off"))
        if self._declared or self.explicit is not None:
            message = "`Option Explicit` must come once, before every declaration of its file"
            fix = Fix("Keep one, at the top of the file")
            raise self.mistake("misplaced-option", message, self.since(keyword), fix)
        self.explicit = explicit

    def _external(self, first: Token, access: Token | None) -> Item:
        if self.token.value.lower() in ("ansi", "unicode", "auto"):
            self.advance()
        function = not self.accept("Sub")
        if function:
            self.expect("Function", "`Function` or `Sub`")
        name = self.name()
        if not self.accept_word("lib"):
            raise self.unexpected("`Lib`")
        self.expect(STRING, "the name of a library, in quotes")
        alias = self.expect(STRING, "a name in quotes") if self.accept_word("alias") else None
        parameters = self._parameters()
        type_ = self.type_clause()
        return tree.External(self.since(first), name, access, alias, function, parameters, type_)

    # Procedures

    def _procedure(self, first: Token, access: Token | None) -> list[Item]:
        asynchronous = bool(self.accept("Async"))
        self._lost = None
        if self.token.kind not in ("Sub", "Function") or self.peek().kind in (NEWLINE, "("):
            with self._forgiven():
                self.advance()
                self.unexpected("a procedure's name")
                self.skip_line()
            self._lost = None if self.dialect.forgiving else first
            return []
        kind: Literal["Sub", "Function"] = "Sub" if self.advance().kind == "Sub" else "Function"
        procedure = tree.Procedure(first, self.token, access, kind, first, [], None, [])
        procedure.asynchronous = asynchronous
        named = self.is_name(self.token) or self.token.kind == "New"
        if self.dialect.forgiving:
            self._forgiven_procedure(procedure)
        else:
            self._procedure_rest(procedure, partial(self._signature, procedure))
        return [procedure] if named else []

    def _forgiven_procedure(self, procedure: tree.Procedure) -> None:
        report, rewind = self.report, self.checkpoint()

        def read(*, flat: bool) -> Draft:
            draft = Draft(report)
            self.report = quarantine = Quarantine.of_procedure(draft, procedure.name)
            self._procedure_rest(procedure, partial(self._signature, procedure), flat=flat)
            self.report, procedure.fault = report, quarantine.fault
            return draft

        self.overlap = None
        draft = read(flat=False)
        if closer := self.overlap:
            message = "This does not close the innermost block, so the sub runs line by line"
            report.warn("overlapping-blocks", message, closer, Fix("Make the blocks nest"))
            rewind()
            draft = read(flat=True)
        draft.publish()

    def _procedure_rest(
        self, procedure: tree.Procedure, signature: Callable[[], None], *, flat: bool = False
    ) -> None:
        self.line(signature)
        procedure.header = Span(self.previous.source, procedure.span.start, self.code_end)
        self.irregular = self.cut_short = False
        ends = _PROCEDURE_ENDS
        procedure.body = LineByLine(self).body(ends) if flat else self.block(*ends)
        procedure.irregular = self.irregular
        wanted, found = f"End {procedure.kind}", self.closer()
        if found in _PROCEDURE_ENDS and found != wanted:
            first = self.token
            self.accept_closer(found)
            span = self.since(first)
            fix = Fix(f"Write `{wanted}`", span, wanted, safe=procedure.type is not None)
            self.report.error("unclosed-block", f"Expected `{wanted}`, found `{found}`", span, fix)
            self.skip_line()
        else:
            self.close_line(wanted, procedure.header)
        procedure.span = self.since(procedure.span)

    def _signature(self, procedure: tree.Procedure) -> None:
        if not self.accept("New"):
            self.name()
        procedure.parameters = self._parameters()
        if procedure.asynchronous:
            procedure.type = self._task_type(procedure)
        elif self.token.kind == "As" and procedure.kind == "Sub":
            raise self.unexpected("the end of the line", Fix("Only a `Function` has a result type"))
        else:
            procedure.type = self.type_clause()

    def _task_type(self, procedure: tree.Procedure) -> Token | None:
        if procedure.kind == "Sub":
            fix = Fix("Write `Async Function Name() As Task`")
            raise self.mistake("bad-async", "A `Sub` cannot be `Async`", procedure.name, fix)
        if not (self.accept("As") and self.accept_word("task")):
            raise self.unexpected("`As Task` or `As Task(Of Type)`")
        if not self.accept("("):
            return None
        if not self.accept_word("of"):
            raise self.unexpected("`Of`")
        type_ = self.name("a type")
        self.expect(")")
        return type_

    def _parameters(self) -> list[tree.Parameter]:
        parameters: list[tree.Parameter] = []
        if self.accept("(") and not self.accept(")"):
            try:
                while not parameters or self.accept(","):
                    parameters.append(self._parameter())
                self.expect(")", "`,` or `)`")
            except ParseError:
                self.skip_to((NEWLINE,))
        return parameters

    def _modifier(self, *kinds: str) -> str:
        if self.token.kind not in kinds or (
            self.is_name(self.token) and self.peek().kind in (",", ")")
        ):
            return ""
        return self.advance().kind

    def _parameter(self) -> tree.Parameter:
        first = self.token
        optional = bool(self._modifier("Optional"))
        mode = self._modifier("ByRef", "ByVal", "" if optional else "ParamArray")
        name = self.name("a parameter")
        if mode == "ParamArray" and self.accept("("):
            self.expect(")")
        type_ = self.type_clause()
        default = self.expression() if mode != "ParamArray" and self.accept("=") else None
        optional |= default is not None
        return tree.Parameter(self.since(first), name, mode, optional, type_, default)

    # Blocks of declarations

    def _module(self, first: Token, access: Token | None, in_module: bool) -> list[Item]:
        self.advance()
        name = self.line(self.name)
        header = first.to(name or first)
        if in_module:
            fix = Fix("Close the outer one with `End Module` first")
            self.report.error("bad-module", "A module cannot stand inside another", header, fix)
        self._declared = True
        with self.awaiting("End Module"):
            items = self.nested(partial(self.items, in_module=True))
        self.close_line("End Module", header)
        if name is None or in_module:
            return items
        return [tree.Module(self.since(first), name, access, items)]

    def _enum(self, first: Token, access: Token | None) -> list[Item]:
        self.advance()
        name = self.line(self._enum_header)
        members: list[tree.EnumMember] = []

        def member() -> None:
            members.append(tree.EnumMember(self.name("a member"), None))
            if self.accept("="):
                members[-1] = members[-1]._replace(value=self.expression())

        with self.awaiting("End Enum"):
            self.lines(partial(self.line, member), self.at_procedure)
        self.close_line("End Enum", first.to(name or first))
        return [tree.Enum(self.since(first), name, access, members)] if name else []

    def _enum_header(self) -> Token:
        name = self.name()
        type_ = self.type_clause()
        if type_ is not None and type_.value.lower() != "integer":
            fix = Fix("Write `Integer`", type_, "Integer", safe=True)
            self.report.error("bad-enum", "An `Enum` is always `As Integer`", type_, fix)
        return name

    def _record(self, first: Token, access: Token | None) -> list[Item]:
        closer = f"End {self.advance().value.capitalize()}"
        name = self.line(self.name)
        members: list[Item] = []
        with self.awaiting(closer):
            self.lines(lambda: members.extend(self._member()), lambda: False)
        self.close_line(closer, first.to(name or first))
        structure = closer == "End Structure"
        return [tree.Record(self.since(first), name, access, structure, members)] if name else []

    def _member(self) -> list[Item]:
        first = self.token
        access = self.accept("Public") or self.accept("Private")
        if self.at_procedure():
            return self._procedure(first, access)
        limited = self.at_word("readonly") or self.at_word("writeonly")
        if (limited or self.at_word("property")) and self.peek().kind != "As":
            return self._property(first, access, self.advance().value.lower() if limited else "")
        field = self.line(partial(self._field, first, access))
        return [field] if field else []

    def _field(self, first: Token, access: Token | None) -> Item:
        if self.token.kind in ("Dim", "Var"):
            self.advance()
        name = self.name("a member")
        type_ = self._required_type()
        if self.token.kind == "=":
            fix = Fix("Assign it afterwards, or in a class's `Sub New`")
            self.mistake("bad-member", "A field takes no initial value", fix=fix)
            self.skip_to((NEWLINE,))
        return tree.Field(self.since(first), name, access, type_)

    def _required_type(self) -> Token:
        """Without one the member is still declared, so that its uses give no error."""
        type_ = self.type_clause()
        if type_ is not None:
            return type_
        end = Token(self.token.source, self.previous.end, self.previous.end, NAME, "Object")
        advice = "Write `As Object` for any value, or `As Integer` for a number that starts at 0"
        self.unexpected("`As` and a type", Fix(advice, end, " As Object"))
        self.skip_to((NEWLINE,))
        return end

    def _property(self, first: Token, access: Token | None, limit: str) -> list[Item]:
        def header() -> tree.Property:
            if not self.accept_word("property"):
                raise self.unexpected("`Property`")
            name = self.name()
            if self.accept("("):
                self.expect(")", fix=Fix("A property takes no parameters: use a `Function`"))
            type_ = self._required_type()
            readable, writable = limit != "writeonly", limit != "readonly"
            span = self.since(first)
            return tree.Property(span, name, access, type_, readable, writable, None, None)

        found = self.line(header)
        accessors: dict[str, tree.Procedure] = {}
        with self.awaiting("End Property"):
            while self.token.kind == "Set" or (self.at_word("get") and self.peek().kind != "As"):
                keyword = self.token
                accessor = self._accessor(found.name if found else first, access)
                if accessors.setdefault(accessor.kind, accessor) is not accessor:
                    message = f"This property already has a `{accessor.kind}`"
                    self.report.error("bad-member", message, keyword, Fix("Keep one"))
        if accessors:
            self.close_line("End Property", found.span if found else first)
        if found is None:
            return []
        found.span = self.since(first)
        found.getter, found.setter = accessors.get("Get"), accessors.get("Set")
        return [found]

    def _accessor(self, name: Token, access: Token | None) -> tree.Procedure:
        first = self.advance()
        kind: Literal["Get", "Set"] = "Set" if first.kind == "Set" else "Get"
        accessor = tree.Procedure(first, name, access, kind, first, [], None, [])

        def signature() -> None:
            accessor.parameters = self._parameters() if kind == "Set" else []

        self._procedure_rest(accessor, signature)
        return accessor
