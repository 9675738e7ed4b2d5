"""Resolves the headers of procedures, events and `Declare` statements."""

from tercet.languages.uo.library import BUILTINS
from tercet.languages.uo.resolve.model import (
    SCALARS,
    VARIANT,
    Binding,
    Entity,
    Event,
    External,
    Local,
    Module,
    Parameter,
    Procedure,
    Record,
)
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.values import events, program
from tercet.runtime.host import HostFunction
from tercet.source.diagnostics import Fix
from tercet.source.symbols import Symbol, SymbolKind
from tercet.source.text import Span

# Each call passes something for every parameter, however few arguments it spells.
MAX_PARAMETERS = 256
MAX_EXTERNAL_PARAMETERS = 4


def full_name(item: tree.Item, parent: Entity | None) -> str:
    return f"{parent.name}.{item.name.value}" if parent else item.name.value


def module_of(parent: Entity | None) -> str:
    if parent is None:
        return ""
    return parent.name.lower() if isinstance(parent, Module) else parent.module


def symbol_for(
    session: Session, item: tree.Item, kind: SymbolKind, parent: Entity | None, header: Span
) -> Symbol:
    symbol = Symbol(item.name.value, kind, item.name, item.span, signature=header.text)
    if parent is not None:
        symbol.parent, symbol.scope = parent.symbol, parent.symbol.extent
    return session.declare(symbol)


def procedure(
    session: Session, syntax: tree.Procedure, parent: Entity | None, symbol: Symbol | None = None
) -> Procedure:
    """An accessor is given the `symbol` of its property."""
    owner = parent if isinstance(parent, Record) else None
    name, module = full_name(syntax, parent), module_of(parent)
    if symbol is None:
        session.check_name(syntax.name)
        symbol = symbol_for(
            session, syntax, "method" if owner else "function", parent, syntax.header
        )
        symbol.parameters = tuple(parameter.span.text for parameter in syntax.parameters)
        symbol.exported = not syntax.private
    type_ = session.known_type(syntax.type, module, symbol)
    if syntax.asynchronous and syntax.type and type_ not in (*SCALARS, VARIANT):
        message = "A task gives a number, text or an `Object`"
        session.error("bad-async", message, syntax.type, "Write `Task(Of Object)`")
    result = None
    taken = {"me"} if owner else set()
    if syntax.kind in ("Function", "Get"):
        result = Local(syntax.name.value, None, symbol, {Binding(type_)}, declared=True)
        taken.add(result.name.lower())
    _check_list(session, syntax.parameters, taken)
    parameters = [_parameter(session, each, syntax, module, symbol) for each in syntax.parameters]
    suffix = syntax.kind.lower() if syntax.kind in ("Get", "Set") else len(parameters)
    info = program.Procedure(
        f"{name.lower()}/{suffix}",
        name,
        tuple(parameter.info for parameter in parameters),
        is_function=result is not None,
        is_async=syntax.asynchronous,
        public=owner is None and not syntax.private,
    )
    return Procedure(
        name, module, syntax.private, symbol, syntax, info, owner, parameters, result, type_
    )


def _parameter(
    session: Session, syntax: tree.Parameter, header: tree.Procedure, module: str, parent: Symbol
) -> Parameter:
    name = syntax.name
    symbol = Symbol(
        name.value, "parameter", name, syntax.span, header.span, parent, syntax.span.text
    )
    session.declare(symbol)
    rest, by_ref = syntax.mode == "ParamArray", syntax.mode in ("", "ByRef")
    if by_ref and header.asynchronous:
        message = "An Async Function takes its parameters `ByVal`"
        session.error("bad-async", message, syntax.span, f"Write `ByVal {name.value}`")
    found = VARIANT if rest else session.variable_type(syntax.type, module, symbol)
    type_, failure = (found, None) if isinstance(found, str) else (VARIANT, found)
    local = Local(name.value, None, symbol, {Binding(type_)}, declared=True)
    local.changed = type_ in SCALARS
    info = program.Parameter(name.value, type_, by_ref, syntax.optional, rest)
    return Parameter(syntax, info, local, failure)


def _check_list(session: Session, parameters: list[tree.Parameter], taken: set[str]) -> None:
    if len(parameters) > MAX_PARAMETERS:
        message = f"A procedure has at most {MAX_PARAMETERS} parameters"
        session.error("too-many", message, parameters[MAX_PARAMETERS].span, "Use a `ParamArray`")
        del parameters[MAX_PARAMETERS + 1 :]
    for parameter in parameters:
        name = parameter.name
        session.check_name(name)
        if name.value.lower() in taken:
            message = f"`{name.value}` already means something in this procedure"
            session.error("duplicate-name", message, name, "Choose another name")
        taken.add(name.value.lower())
        if parameter.mode == "ParamArray" and parameter is not parameters[-1]:
            message = "A `ParamArray` must be the last parameter"
            session.error("bad-parameter", message, parameter.span, "Move it to the end")


def _declare_header(
    session: Session, syntax: tree.Event | tree.External, kind: SymbolKind, parent: Module | None
) -> Symbol:
    """Declare what has parameters and no body."""
    symbol = symbol_for(session, syntax, kind, parent, syntax.span)
    symbol.parameters = tuple(parameter.span.text for parameter in syntax.parameters)
    session.check_name(syntax.name)
    _check_list(session, syntax.parameters, set())
    return symbol


def event(session: Session, syntax: tree.Event, parent: Module | None) -> Event:
    name, module = full_name(syntax, parent), module_of(parent)
    symbol = _declare_header(session, syntax, "event", parent)
    parameters = []
    for each in syntax.parameters:
        if each.optional or each.mode == "ParamArray":
            message = "An event has no `Optional` parameter, default or `ParamArray`"
            session.error("bad-event", message, each.span, "Pass the value in each `RaiseEvent`")
        type_ = session.known_type(each.type, module)
        parameters.append(program.Parameter(each.name.value, type_, each.mode == "ByRef"))
    info = events.declared(name, tuple(parameters))
    return Event(name, module, syntax.private, symbol, info)


def external(session: Session, syntax: tree.External, parent: Module | None) -> External:
    def refuse(message: str, span: Span, fix: str) -> None:
        session.error("bad-declare", message, span, fix)

    module = module_of(parent)
    symbol = _declare_header(session, syntax, "function", parent)
    parameters = []
    for each in syntax.parameters:
        type_ = session.known_type(each.type, module)
        if each.mode != "ByVal" or each.optional or type_ not in SCALARS:
            fix = f"Write `ByVal {each.name.value} As Integer`, `Double`, `Boolean` or `String`"
            refuse("`Declare` takes only typed `ByVal` parameters", each.span, fix)
        parameters.append(program.Parameter(each.name.value, type_))
    result = session.known_type(syntax.type, module) if syntax.function else None
    export = syntax.alias.value[1:-1] if syntax.alias else syntax.name.value
    if len(parameters) > MAX_EXTERNAL_PARAMETERS:
        message = f"`Declare` takes at most {MAX_EXTERNAL_PARAMETERS} parameters"
        refuse(message, syntax.name, "Call the host's function by its own name")
    elif result in ("string", VARIANT) or (result and result not in SCALARS):
        message = "A declared Function gives an Integer, a Double or a Boolean"
        refuse(message, syntax.type or syntax.name, "Write `As Integer`, or declare a `Sub`")
    elif syntax.type and not syntax.function:
        refuse("A declared Sub has no result type", syntax.type, "Declare a `Function`")
    elif syntax.name.value.lower() in BUILTINS:
        refuse(f"`{syntax.name.value}` is a built-in", syntax.name, "Rename it, and add an `Alias`")
    elif export.startswith("#"):
        refuse("An export cannot be chosen by its number", syntax.alias or syntax.name, "Name it")
    function: HostFunction | tree.Failure | None = session.host.functions.get(export.lower())
    if not isinstance(function, HostFunction):
        message = f"The host has no function `{export}`, and `Declare` never loads a DLL"
        advice = Fix("Have the host add a function of that name")
        function = session.doomed("bad-declare", message, syntax.alias or syntax.name, advice)
    elif not function.accepts(len(parameters)):
        message = f"The host's `{export}` does not take {len(parameters)} arguments"
        advice = Fix(f"It is `{function.symbol.signature}`")
        function = session.doomed("bad-declare", message, syntax.name, advice)
    name = full_name(syntax, parent)
    return External(name, module, syntax.private, symbol, function, parameters, result)
