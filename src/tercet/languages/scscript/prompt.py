"""scScript at a prompt. A function is the value of a global, so only names need remembering."""

from collections.abc import Sequence

from tercet.ir.ops import Block, Function, Module
from tercet.languages.contract import Context, Driver, Language
from tercet.languages.prompting import Prompt
from tercet.languages.scscript.lower.statements import TOP_LEVEL, Statements
from tercet.languages.scscript.lower.variables import ZERO, Unit
from tercet.languages.scscript.resolve.inspection import Inspector
from tercet.languages.scscript.syntax import lexer, tree
from tercet.languages.scscript.syntax.parser import StatementParser
from tercet.languages.scscript.syntax.tree import Binding, Expression, Statement
from tercet.languages.scscript.values.objects import RANDOM_KEY
from tercet.runtime.code import Env
from tercet.runtime.kinds import BOOL
from tercet.runtime.primitive import AnyPrimitive, primitive
from tercet.runtime.requests import Call, Continuation, Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import Fix
from tercet.source.parser import ParseError
from tercet.source.scanner import END, Token
from tercet.source.text import Span


class ScriptPrompt(Prompt):
    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._globals: list[Binding] = []
        self._compiled: list[Binding] = []

    def compile(self, context: Context) -> Module:
        parser = _EntryParser(context, self)
        body = parser.script()
        if any(found.code == "open-comment" for found in context.report.diagnostics):
            self.ask_for_more()
        if body and _awaits_else(body[-1]) and context.source.text.rpartition("\n")[2].strip():
            self.ask_for_more()
        self._compiled = _EntryResolver(context, self._globals).script(body)
        unit = Unit(context)
        module = unit.module
        for key in (RANDOM_KEY, *(binding.name for binding in self._compiled)):
            module.global_index(key)
        function = module.add_function(TOP_LEVEL, TOP_LEVEL, Span(context.source, 0, 0))
        _Entry(unit, function, None).entry(body, parser.unterminated, self.show)
        # A function lives on as a value, and one of the same name here is not its successor.
        for function in module.functions:
            function.key = f"{context.source.name}:{function.key}"
        return module

    def accept(self, driver: Driver, task: Task, old: Env) -> None:
        self._globals = self._compiled

    def run(self, task: Task, driver: Driver) -> Outcome:
        env = driver.instance.env
        return Continuation(Call(env, env.code.routines[0]), (env,), cleanup=_fill_globals)

    def look_into(self, context: Context, function: Function, names: Sequence[str]) -> None:
        self._globals = [Binding(name, function.span, None, True) for name in names]

    def evaluate(self, task: Task, env: Env) -> Outcome:
        return Call(env, env.code.routines[0])


def _fill_globals(task: Task, env: Env) -> None:
    """Later entries can name a variable whose declaration was never reached."""
    for cell in env.cells:
        if cell.value is MISSING:
            cell.value = 0


def _awaits_else(last: Statement) -> bool:
    return isinstance(last, tree.If) and last.otherwise is None


class _EntryParser(StatementParser):
    def __init__(self, context: Context, prompt: Prompt) -> None:
        super().__init__(lexer.tokens(context.source, context.report), context.report)
        self._prompt = prompt
        self.unterminated = False
        """Whether the last `;` was left out."""

    def unexpected(self, wanted: str, fix: Fix | None = None) -> ParseError:
        if self.token.kind == END:
            self._prompt.ask_for_more()
        return super().unexpected(wanted, fix)

    def _end(self, first: Token) -> None:
        if self.token.kind == END:
            self.unterminated = True
        else:
            super()._end(first)


class _EntryResolver(Inspector):
    """A global may be declared again, which assigns to it, so no call can rely on its value."""

    def __init__(self, context: Context, earlier: list[Binding]) -> None:
        assert context.symbols is not None
        super().__init__(context, context.symbols)
        for old in earlier:
            binding = Binding(old.name, old.span, None, True, symbol=old.symbol, assigned=True)
            self._scopes[0][old.name] = binding
            self._visible[old.name] = [binding]

    def dropped(self, node: Expression) -> None:
        """At the prompt, its value is shown."""

    def _declare(self, name: tree.Name, declaration: tree.Declare | None) -> Binding:
        binding = self._scopes[-1].get(name.name)
        if binding is not None and binding.is_global and declaration is not None:
            name.binding, binding.span = binding, name.span
            declaration.completes = True
            self.declared(binding, declaration)
        else:
            binding = super()._declare(name, declaration)
        binding.assigned |= binding.is_global
        return binding


class _Entry(Statements):
    def entry(self, body: list[Statement], unterminated: bool, show: AnyPrimitive) -> None:
        for node in body:
            if not isinstance(node, Expression) or _is_action(node):
                self._statement(node)
            elif isinstance(node, tree.Call) and not (unterminated and node is body[-1]):
                self._show_unless_zero(node, show)
            else:
                self.apply(node, show, self.value(node))
        if self.builder.open:
            self.builder.leave(ZERO)

    def _show_unless_zero(self, node: tree.Call, show: AnyPrimitive) -> None:
        """A function that returns nothing gives 0, which is no news after `F();`."""
        builder, value = self.builder, self.value(node)
        news, done = Block(), Block()
        builder.branch(builder.apply(_is_zero, value), done, news)
        builder.place(news)
        self.apply(node, show, value)
        builder.place(done)


@primitive("scscript.is_zero", returns=BOOL)
def _is_zero(value: object) -> bool:
    return type(value) is int and value == 0


def _is_action(node: Expression) -> bool:
    if isinstance(node, tree.Call):
        callee = tree.provided(node.callee)
        return callee is not None and callee.path.startswith("Show.")
    return isinstance(node, tree.Assign | tree.Step)
