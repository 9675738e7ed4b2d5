"""Compiles a whole program."""

from typing import TypeVar

from tercet.ir.ops import Block, Constant, Module
from tercet.languages.aukimi.lower.emitter import Unit
from tercet.languages.aukimi.lower.statements import Statements
from tercet.languages.aukimi.lower.targets import VariableTarget
from tercet.languages.aukimi.outline import NEW_DECLARATIONS, TOP_LEVEL, Outline
from tercet.languages.aukimi.resolve.functions import Signature
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import is_constant_declaration
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.syntax.parser import parse
from tercet.languages.contract import Context
from tercet.runtime.kinds import BOOL
from tercet.runtime.primitive import primitive
from tercet.source.diagnostics import Fix
from tercet.source.text import Span

S = TypeVar("S", bound=Statements)

_FRAME_FUNCTIONS = ("start", "update", "fixedUpdate", "lateUpdate")


def compile_program(context: Context) -> Module:
    program = parse(context)
    unit = Unit(context, program)
    top_level = begin_top_level(unit, TOP_LEVEL, Statements)
    _declare_early(unit, top_level)
    top_level.body(program.statements)
    lower_functions(unit)
    if context.reloading and not context.report.errors:
        _new_declarations(unit, program.statements)
    called = _called_from_top(unit) if is_appgamekit(context.source) or unit.waiting else set()
    unit.owns_loop |= not called.isdisjoint(unit.waiting)
    if unit.owns_loop:
        _check_unreached(unit, called)
    if context.symbols is not None:
        from tercet.languages.aukimi.resolve.traps import check_traps

        check_traps(context, program, unit.scopes, unit.functions)
    unit.module.info = outline_of(unit)
    return unit.module


def _declare_early(unit: Unit, lowering: Statements) -> None:
    """In an `.agc` file, a top-level or shared variable has its constant value from the start."""
    for scope in (unit.scopes.top, *unit.scopes.bodies):
        for key, use in scope.survey.uses.items():
            for node in use.declarations[:1]:
                variable = scope.variables[key]
                # A `DIM` in a function is a step of that function's work.
                stands = scope.signature is None or node.form != "dim"
                early = variable.is_global and stands and is_appgamekit(node.span.source)
                if early and is_constant_declaration(node):
                    lowering.declare(node, variable)


def lower_functions(unit: Unit) -> None:
    for scope in unit.scopes.bodies:
        signature = scope.signature
        assert signature is not None
        lowering = Statements(unit, scope, signature.function)
        lowering.enter(signature)
        lowering.body(signature.declaration.body)


def outline_of(unit: Unit) -> Outline:
    functions = unit.functions
    return Outline(
        {key: [each.callee for each in versions] for key, versions in functions.by_name.items()},
        {role: signature.callee for role, signature in functions.lifecycle.items()},
        unit.owns_loop,
        {key: variable.type for key, variable in unit.scopes.globals.items() if variable.written},
        unit.types.schema,
    )


def begin_top_level(unit: Unit, key: str, kind: type[S]) -> S:
    """Begin a function of top-level code, by creating the variables that exist from the start."""
    function = unit.module.add_function(key, "the top level", Span(unit.context.source, 0, 0))
    lowering = kind(unit, unit.scopes.top, function)
    for variable in unit.scopes.globals.values():
        unit.module.global_index(variable.name.key)
        unit.module.spellings[variable.name.key] = variable.name.text
        if variable.from_start or is_appgamekit(variable.name.span.source):
            VariableTarget(lowering, variable.name.span, variable).when_unset()
    for scope in unit.scopes.bodies:
        for use in scope.survey.uses.values():
            for node in use.declarations:
                bounds = node.type.bounds if node.type else []
                variable = scope.variables[node.name.key]
                if (
                    bounds
                    and (node.reach, node.form) == ("GLOBAL", "variable")
                    and variable.is_global
                    and is_constant_declaration(node._replace(value=None))
                ):
                    lowering.size(node, VariableTarget(lowering, node.span, variable), bounds)
    return lowering


@primitive("aukimi.is_new", returns=BOOL)
def _is_new(existing: frozenset[str], key: str) -> bool:
    return key not in existing


def _new_declarations(unit: Unit, statements: tree.Block) -> None:
    """Make the function that runs those lines of the top level that create a new variable."""
    lowering = begin_top_level(unit, NEW_DECLARATIONS, Statements)
    lowering.in_order = False
    builder = lowering.builder
    existing = builder.parameter("existing")
    created = set()
    for node in statements:
        if isinstance(node, tree.Declare):
            key = node.name.key
            if node.value is not None or (node.type and node.type.dimensions):
                created.add(key)
        elif isinstance(node, tree.Assign) and isinstance(node.target, tree.Name):
            key = node.target.key
            if key in created:
                continue
            created.add(key)
        else:
            continue
        new, done = Block(), Block()
        builder.branch(builder.apply(_is_new, existing, Constant(key)), new, done)
        builder.place(new)
        lowering.statement(node)
        builder.place(done)
    builder.leave(Constant(None))


def _called_from_top(unit: Unit) -> set[Signature]:
    """Return the functions that the top level calls, or that those call in their turn."""
    bodies = {scope.signature: scope for scope in unit.scopes.bodies}
    called: set[Signature] = set()
    pending = [unit.scopes.top]
    while pending:
        for key in pending.pop().survey.called:
            for signature in unit.functions.by_name.get(key, ()):
                if signature not in called:
                    called.add(signature)
                    pending.append(bodies[signature])
    return called


def _check_unreached(unit: Unit, called: set[Signature]) -> None:
    """In a program whose top level is `main`, report the functions that the engine passes over."""
    report, index = unit.context.report, unit.context.symbols
    why = "the top level has a `DO … LOOP` or waits, so it is run as `main`"
    for role, signature in unit.functions.lifecycle.items():
        name = signature.declaration.name
        if role == "main" and signature not in called and not is_appgamekit(name.span.source):
            fix = Fix("Rename this function, and call it from the top level")
            report.error("main-replaced", f"This is never called: {why}", name.span, fix)
        elif (
            role in _FRAME_FUNCTIONS
            and index is not None
            and not any(reference.symbol is signature.symbol for reference in index.references)
        ):
            message = f"The engine does not call `{name.text}`: {why}"
            report.warn("never-called", message, name.span, Fix("Call it from the top level"))
