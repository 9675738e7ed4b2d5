"""uo at a prompt: one long run, whose entries may mix statements with declarations.

An entry's statements become a Sub. Its variables are file-level ones, and it keeps its writes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tercet.ir.ops import Function, Module
from tercet.languages.contract import Context, Driver, Language
from tercet.languages.prompting import Prompt
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.driver import Runner
from tercet.languages.uo.lower import lower
from tercet.languages.uo.resolve import bound, resolve
from tercet.languages.uo.resolve.model import Binding, Global, Procedure
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.resolve.statements import BodyResolver, initial_value
from tercet.languages.uo.resolve.stores import Stores
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.entries import ENTRY, Shown, parse_entry
from tercet.languages.uo.syntax.files import Parsed
from tercet.languages.uo.syntax.lexer import NAME
from tercet.languages.uo.syntax.tree import Body, Item, Statement
from tercet.languages.uo.values.entering import within
from tercet.languages.uo.values.run import Run
from tercet.runtime.code import Env
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.requests import Call, Outcome
from tercet.runtime.task import Task
from tercet.source.diagnostics import Report
from tercet.source.scanner import Token
from tercet.source.text import Source


class _Earlier(NamedTuple):
    """An entry that is parsed again for its declarations, since resolving uses a tree up."""

    context: Context
    kept: list[int]
    """The positions of those that have not been replaced."""


class _Declared(NamedTuple):
    entries: list[_Earlier]
    variables: dict[str, tree.Declare]
    """Those that statements have made, by their folded names."""
    explicit: bool


class BasicPrompt(Prompt):
    def __init__(self, language: Language, dialect: Dialect) -> None:
        super().__init__(language)
        self._dialect = dialect
        self._declared = self._compiled = _Declared([], {}, explicit=False)
        self._run: Run | None = None
        self._steps: list[str] = []
        """The keys of the functions that run the entry compiled last."""

    def compile(self, context: Context) -> Module:
        entry = parse_entry(context, self._dialect, self.ask_for_more)
        explicit = self._declared.explicit if entry.explicit is None else entry.explicit
        fresh = {_key(item) for item in entry.items}
        declared = {node.name.value.lower(): node for node in _declarations(entry.sub.body)}
        items, entries, strict = self._recall(fresh | {(name, None) for name in declared})
        variables = {
            name: node
            for name, node in self._declared.variables.items()
            if (name, None) not in fresh
        } | declared
        if not explicit:
            taken = {item.name.value.lower() for item in (*items, *entry.items) if _is_data(item)}
            taken |= {*context.host.variables, "true", "false"}
            for name in _assigned(entry.sub.body):
                if name.value.lower() not in taken and "." not in name.value:
                    variables.setdefault(name.value.lower(), _variable(name, None))
        if entry.items:
            entries.append(_Earlier(context._replace(symbols=None), [*range(len(entry.items))]))
        self._compiled = _Declared(entries, variables, explicit)

        hoisted = [tree.Global(v.span, v.name, None, replace(v)) for v in variables.values()]
        strict |= entry.strict | ({context.source} if explicit else set())
        parsed = Parsed([*hoisted, *items, *entry.items, entry.sub], frozenset(strict))
        model = resolve(parsed, context, self._dialect, self._resolver)
        new = {
            id(item.declaration) for item in _flattened(entry.items) if type(item) is tree.Global
        }
        model.initialiser = [
            statement
            for statement, variable in zip(model.initialiser, model.globals, strict=True)
            if id(variable.declaration) in new
        ]
        if context.report.errors:
            return Module()
        sub = model.procedures[ENTRY][0]
        sub.written.clear()
        sub.info.public = False
        module = lower(model, context, self._dialect)
        # The new declarations run once, with the entry, and not at the start of every run.
        self._steps = [key for key in (module.info.initialiser, sub.info.key) if key]
        module.info = module.info._replace(initialiser=None)
        # Only a global that the module lists keeps its value.
        for variable in model.globals:
            module.global_index(variable.name.lower())
        return module

    def _recall(
        self, replaced: set[tuple[str, int | None]]
    ) -> tuple[list[Item], list[_Earlier], set[Source]]:
        items, entries, strict = [], [], set()
        for context, kept in self._declared.entries:
            entry = parse_entry(context._replace(report=Report()), self._dialect, lambda: None)
            kept = [at for at in kept if _key(entry.items[at]) not in replaced]
            if kept:
                items += [entry.items[at] for at in kept]
                entries.append(_Earlier(context, kept))
                strict |= entry.strict
        return items, entries, strict

    def _resolver(self, session: Session, stores: Stores, procedure: Procedure) -> BodyResolver:
        if procedure.name != ENTRY:
            return BodyResolver(session, stores, procedure)
        return _EntryResolver(session, stores, procedure, self.show)

    def accept(self, driver: Driver, task: Task, old: Env) -> None:
        self._declared = self._compiled

    def run(self, task: Task, driver: Driver) -> Outcome:
        assert isinstance(driver, Runner)
        env = driver.instance.env
        self._run = self._run or Run(task, env)
        return driver.go_on(task, self._run, [env.code.by_key[key] for key in self._steps])

    def look_into(self, context: Context, function: Function, names: Sequence[str]) -> None:
        assert function.statements is not None
        variables = {}
        for name in (each for each in names if "." not in each):
            declared = function.statements.types.get(name)
            word, type_ = (Token(context.source, 0, 0, NAME, it or "") for it in (name, declared))
            variables[name.lower()] = _variable(word, type_ if declared else None)
        items = parse_entry(context, self._dialect, lambda: None).items
        # A file-level variable that stays has its own declaration, and so its type.
        own = {each.name.lower() for each in function.variables}
        for item in items:
            if isinstance(item, tree.Global) and item.name.value.lower() not in own:
                variables.pop(item.name.value.lower(), None)
        kept = [at for at, item in enumerate(items) if not _is_hidden(item, variables)]
        earlier = _Earlier(context._replace(symbols=None), kept)
        self._declared = _Declared([earlier], variables, explicit=False)

    def evaluate(self, task: Task, env: Env) -> Outcome:
        return within(Run(task, env), Call(env, env.code.by_key[self._steps[-1]]))


def _is_hidden(item: Item, variables: dict[str, tree.Declare]) -> bool:
    return isinstance(item, tree.Global) and item.name.value.lower() in variables


def _key(item: Item) -> tuple[str, int | None]:
    """Return what a declaration shares with any that it replaces."""
    count = len(item.parameters) if isinstance(item, tree.Procedure) else None
    return item.name.value.lower(), count


def _is_data(item: Item) -> bool:
    return not isinstance(item, tree.Procedure | tree.External)


def _flattened(items: list[Item]) -> Iterator[Item]:
    for item in items:
        yield from item.items if isinstance(item, tree.Module) else [item]


def _variable(name: Token, type_: Token | None, keyword: str = "Var") -> tree.Declare:
    return tree.Declare(name, keyword, name, type_, [], None)


def _statements(body: Body) -> Iterator[Statement]:
    pending = body[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        match statement:
            case tree.Declarations():
                blocks = [statement.names]
            case tree.If():
                blocks = [*(arm.body for arm in statement.arms), statement.otherwise]
            case tree.Select():
                blocks = [*(case.body for case in statement.cases), statement.otherwise]
            case tree.Loop() | tree.With() | tree.Using():
                blocks = [statement.body]
            case tree.Try(catch=catch):
                blocks = [statement.body, catch.body if catch else [], statement.cleanup or []]
            case _:
                continue
        pending += (inner for block in reversed(blocks) for inner in reversed(block))


def _declarations(body: Body) -> Iterator[tree.Declare]:
    """Yield what declares each variable without giving it a value, and let loops use those."""
    for statement in _statements(body):
        if isinstance(statement, tree.Declare):
            declaration = _variable(statement.name, statement.type, statement.keyword)
            declaration.span = statement.span
            if statement.keyword == "Const" and isinstance(statement.value, tree.Constant):
                # An Enum may name it.
                declaration.value = statement.value
            yield declaration
        elif isinstance(statement, tree.For) and statement.declares:
            statement.declares = False
            yield _variable(statement.name, None)
        elif isinstance(statement, tree.ForEach):
            yield _variable(statement.name, statement.type)
            statement.type = None


def _assigned(body: Body) -> Iterator[Token]:
    for statement in _statements(body):
        if isinstance(statement, tree.For):
            yield statement.name
        elif isinstance(statement, tree.ReDim) or (
            isinstance(statement, tree.Assign) and not statement.operator
        ):
            target = statement.target
            if isinstance(target, tree.Name) and isinstance(target.span, Token):
                yield target.span


class _EntryResolver(BodyResolver):
    def __init__(
        self, session: Session, stores: Stores, procedure: Procedure, show: AnyPrimitive
    ) -> None:
        super().__init__(session, stores, procedure)
        self._show = show
        # An earlier entry may have left a List, or a callback of any procedure, in a variable.
        self.model.collections = True
        for each in self.model.bodies:
            if each.owner is None and each is not procedure:
                self.model.addressed[each] = None

    def _statements(self, body: Body) -> None:
        body[:] = [
            each
            for statement in body
            for each in (statement.names if type(statement) is tree.Declarations else [statement])
        ]
        super()._statements(body)

    def _statement(self, statement: Statement) -> Statement:
        span = statement.span
        if isinstance(statement, Shown):
            call = bound.LibraryCall(
                span, self._show, False, [self.expression(statement.value)], [0]
            )
            return tree.Evaluate(span, call)
        if not isinstance(statement, tree.Declare):
            return super()._statement(statement)
        variable = self.model.variables[statement.name.value.lower()]
        if not isinstance(variable, Global):
            return tree.Evaluate(span, tree.Failure(span))
        value = variable.declaration.value or initial_value(self, statement, variable.binding.type)
        # Its declaration is the one statement that may store to a constant.
        writable = replace(variable, binding=Binding(variable.binding.type))
        return tree.Assign(span, bound.GlobalUse(span, writable), "", value)
