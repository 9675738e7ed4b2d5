"""Finds what each name means, reports the mistakes that syntax alone does not show, and indexes."""

from collections.abc import Callable

from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.declarations import Collector, quarantined
from tercet.languages.uo.resolve.expressions import ExpressionResolver
from tercet.languages.uo.resolve.model import VARIANT, Model, Procedure
from tercet.languages.uo.resolve.session import Session
from tercet.languages.uo.resolve.statements import BodyResolver, initial_value
from tercet.languages.uo.resolve.stores import Stores
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.files import Parsed

_NUMBER_TYPES = {int: "integer", float: "double"}


def resolve(
    parsed: Parsed,
    context: Context,
    dialect: Dialect,
    resolver_for: Callable[[Session, Stores, Procedure], BodyResolver] = BodyResolver,
) -> Model:
    session = Session(context, dialect)
    Collector(session).collect(parsed.items)
    stores = Stores(session.model)
    _resolve_globals(parsed, session, stores)
    for procedure in session.model.bodies:
        resolver = resolver_for(session, stores, procedure)
        resolver.explicit = procedure.syntax.span.source in parsed.explicit
        with quarantined(session, procedure.syntax):
            resolver.resolve()
    stores.settle()
    _warn_of_lost_writes(session)
    return session.model


def _resolve_globals(parsed: Parsed, session: Session, stores: Stores) -> None:
    script_has_run = False
    for variable in session.model.globals:
        declaration, binding = variable.declaration, variable.binding
        resolver = ExpressionResolver(session, stores, None, variable.module)
        resolver.explicit = declaration.span.source in parsed.explicit
        value = initial_value(resolver, declaration, binding.type)
        resolver.finish()
        session.model.initialiser.append(bound.Bind(declaration.span, variable, binding, value))
        script_has_run |= resolver.runs_script
        if binding.constant and isinstance(value, tree.Constant) and not script_has_run:
            own_type = _NUMBER_TYPES.get(type(value.value))
            unconverted = own_type is not None and binding.type in (VARIANT, own_type)
            variable.literal = value if unconverted else None


def _warn_of_lost_writes(session: Session) -> None:
    for procedure in session.model.bodies:
        if procedure.called or procedure.owner:
            for variable, span in procedure.written.items():
                message = (
                    f"This change to `{variable.name}` is lost when `{procedure.name}` returns"
                )
                fix = "Make it a field of a `Module`, or pass it `ByRef`"
                session.warn("lost-global-write", message, span, fix)
