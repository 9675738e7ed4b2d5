"""aukimi at a prompt: an entry is a piece of the top level, and may be a bare expression."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from tercet.ir.ops import Constant, Function, Module
from tercet.languages.aukimi.lower.emitter import NOTHING, Typed, Unit
from tercet.languages.aukimi.lower.program import begin_top_level, lower_functions, outline_of
from tercet.languages.aukimi.lower.statements import Statements
from tercet.languages.aukimi.lower.targets import Target
from tercet.languages.aukimi.outline import LIFECYCLE, NEW_DECLARATIONS, TOP_LEVEL, Outline
from tercet.languages.aukimi.resolve.scopes import Scope
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.blocks import ENDS
from tercet.languages.aukimi.syntax.directives import Directives, Macro
from tercet.languages.aukimi.syntax.expressions import ExpressionParser
from tercet.languages.aukimi.syntax.lexer import NAMES, function_key
from tercet.languages.aukimi.syntax.parser import ProgramParser, parse_files
from tercet.languages.contract import Context, Driver, Language
from tercet.languages.prompting import Prompt, ahead
from tercet.runtime.code import Env
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.requests import Call, Outcome, then
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import Abandoned, Fix, Report
from tercet.source.parser import ParseError
from tercet.source.scanner import END, Token

_SHOW = "(show)"
"""The name of the call that a bare expression becomes. No script can spell it."""
_BEFORE_A_VALUE = ("number", "text", "bits", "(", "[", "-", "+", "!", "@", "NOT")
_OPERATORS = (
    "+", "-", "*", "/", "^", "DIV", "MOD", "<>", "<", ">", "<=", ">=", "<<", ">>", "&&", "||", "~~",
    "AND", "OR", "XOR",
)  # fmt: skip


class _Declared(NamedTuple):
    program: tree.Root
    """Its statements only tell how each variable came to be. They are never lowered."""
    macros: list[Macro]


class AukimiPrompt(Prompt):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._declared = self._compiled = _Declared(tree.Root(), [])
        self._redeclared: set[str] = set()

    def compile(self, context: Context) -> Module:
        directives = Directives(context, self._declared.macros)
        entry = parse_files(context, directives, partial(_EntryParser, prompt=self))
        program = _joined(self._declared.program, entry)
        unit = Unit(context, program)
        # The prompt is the main loop: an entry's own loops and waits change no function's meaning.
        unit.has_do_or_end = False
        lowering = begin_top_level(unit, TOP_LEVEL, _Entry)
        lowering.in_order, lowering.show = False, self.show
        lowering.body(entry.statements)
        lower_functions(unit)
        idle = begin_top_level(unit, NEW_DECLARATIONS, Statements).builder
        idle.parameter("existing")
        idle.leave(Constant(None))
        unit.owns_loop = False
        unit.module.info = outline_of(unit)
        self._redeclared = {node.name.key for node in _declarations(entry.statements)}
        program.statements = _origins(unit)
        self._compiled = _Declared(program, directives.macros)
        return unit.module

    def accept(self, driver: Driver, task: Task, old: Env) -> Outcome:
        env = driver.instance.env
        before: Outline = old.code.info
        after: Outline = env.code.info
        for key, cell in zip(env.code.globals, env.cells, strict=True):
            was, now = before.variables.get(key), after.variables.get(key)
            if key in self._redeclared and was and now and was.name != now.name:
                cell.value = MISSING
        return then(driver.reload(task, old), self._remember)

    def _remember(self, task: Task, _: None) -> None:
        self._declared = self._compiled

    def run(self, task: Task, driver: Driver) -> Outcome:
        return self.evaluate(task, driver.instance.env)

    def look_into(self, context: Context, function: Function, names: Sequence[str]) -> None:
        directives = Directives(context, [])
        program = parse_files(context, directives, ProgramParser)
        unit, own = Unit(context, program), {}
        for scope in unit.scopes.bodies:
            if scope.signature is not None and scope.signature.function.key == function.key:
                own = _locals_of(scope)
        shared = [node for node in _origins(unit) if _key_of(node) not in own]
        for name in names:
            if name.lower() not in own and name.lower() not in unit.scopes.globals:
                word = tree.Name(function.span, name, name.lower())
                own[word.key] = tree.Declare(word.span, word, "LOCAL", "variable", None, None)
        program.statements = [*shared, *own.values()]
        self._declared = _Declared(program, directives.macros)

    def evaluate(self, task: Task, env: Env) -> Outcome:
        return Call(env, env.code.by_key[TOP_LEVEL])


def _key_of(node: tree.Statement) -> str:
    return node.name.key if isinstance(node, tree.Declare) else ""


def _locals_of(scope: Scope) -> dict[str, tree.Declare]:
    """Return a top-level declaration for each of a function's own variables."""
    assert scope.signature is not None
    types = {each.name.key: each.type for each in scope.signature.parameters}
    declared = {}
    for key, variable in scope.variables.items():
        if not variable.is_global:
            name, use = variable.name, scope.survey.uses.get(key)
            plain = tree.Declare(name.span, name, "LOCAL", "variable", types.get(key), None)
            first = use.declarations[0] if use and use.declarations else plain
            declared[key] = first._replace(reach="LOCAL", value=None)
    return declared


def _declarations(statements: tree.Block) -> list[tree.Declare]:
    return [node for node in statements if isinstance(node, tree.Declare)]


def _joined(earlier: tree.Root, entry: tree.Root) -> tree.Root:
    """Add to `entry` each earlier declaration that it does not replace."""
    retyped = {
        node.name.key
        for node in _declarations(entry.statements)
        if node.form in ("list", "map") or (node.type and node.type.name)
    }
    types = {record.name.key for record in entry.records}
    program = tree.Root()
    program.explicit = earlier.explicit or entry.explicit
    program.records = [old for old in earlier.records if old.name.key not in types]
    program.functions = [
        old for old in earlier.functions if not any(_replaces(new, old) for new in entry.functions)
    ]
    program.statements = [
        old
        for old in earlier.statements
        if not (isinstance(old, tree.Declare) and old.name.key in retyped)
    ]
    program.records += entry.records
    program.functions += entry.functions
    program.statements += entry.statements
    return program


def _replaces(new: tree.Function, old: tree.Function) -> bool:
    """Whether they cannot be overloads of one another."""
    key, other = function_key(new.name.key), function_key(old.name.key)
    if key in LIFECYCLE:
        return LIFECYCLE[key] == LIFECYCLE.get(other)
    if key != other:
        return False
    lists = new.parameters or [], old.parameters or []
    least = max(sum(not (p.optional or p.variadic) for p in each) for each in lists)
    return all(least <= len(each) or any(p.variadic for p in each) for each in lists)


def _origins(unit: Unit) -> tree.Block:
    """Return a few statements that give each top-level variable the meaning that it has now."""
    origins: tree.Block = []
    for key, use in unit.scopes.top.survey.uses.items():
        forms = {(d.reach, d.form, d.type is None): d for d in reversed(use.declarations)}
        origins += (node._replace(value=None) for node in reversed(forms.values()))
        variable = unit.scopes.globals.get(key)
        if not forms and variable is not None and variable.written:
            span = variable.name.span
            origins.append(tree.Declare(span, variable.name, "", "variable", None, None))
    return origins


class _EntryParser(ProgramParser):
    def __init__(
        self, tokens: Iterable[Token], report: Report, program: tree.Root, *, prompt: Prompt
    ) -> None:
        super().__init__(tokens, report, program)
        self._prompt = prompt
        self._top = True

    def statement(self, head: str) -> tree.Block:
        top, self._top = self._top, False
        try:
            if not (top and self._at_value(head)):
                return super().statement(head)
            value = self.expression()
            return [tree.Call(value.span, None, tree.Name(value.span, _SHOW, _SHOW), [value])]
        finally:
            self._top = top

    def _at_value(self, head: str) -> bool:
        if head not in NAMES or self.peek().kind == ":":
            return head in _BEFORE_A_VALUE
        trial = ExpressionParser(ahead(self), Report())
        try:
            trial.postfix()
        except (ParseError, Abandoned):
            return False
        kind = trial.token.kind
        return kind in ENDS or (kind in _OPERATORS and trial.peek().kind != "=")

    def unexpected(self, wanted: str, fix: Fix | None = None) -> ParseError:
        if self.token.kind == "open comment" or (self.token.kind == END and self.brackets):
            self._prompt.ask_for_more()
        return super().unexpected(wanted, fix)

    def close(self, opener: Token) -> None:
        if self.token.kind == END:
            self._prompt.ask_for_more()
        super().close(opener)

    def closing(self, closer: str, opener: Token) -> bool:
        if self.token.kind == END:
            self._prompt.ask_for_more()
        return super().closing(closer, opener)


class _Entry(Statements):
    show: AnyPrimitive

    def call(self, node: tree.Call) -> Target | Typed:
        if node.name.key != _SHOW:
            return super().call(node)
        self.apply(node.span, self.show, self.value(node.args[0]).operand)
        return NOTHING
