"""From a resolved program, which has no errors, to the IR."""

from tercet.ir.ops import Module
from tercet.languages.contract import Context
from tercet.languages.uo.dialect import Dialect
from tercet.languages.uo.lower.procedures import lower_initialiser, lower_procedure
from tercet.languages.uo.lower.unit import Unit
from tercet.languages.uo.resolve.model import Model
from tercet.languages.uo.values.program import Outline, Variable

_INITIALISER = "#initialise"


def lower(model: Model, context: Context, dialect: Dialect) -> Module:
    unit = Unit(model, dialect, context)
    module = unit.module
    for procedure, function in unit.functions.items():
        lower_procedure(unit, function, procedure)
    if model.initialiser:
        function = module.add_function(_INITIALISER, "(globals)", model.initialiser[0].span)
        lower_initialiser(unit, function, reloading=context.reloading)
    module.info = Outline(
        _INITIALISER if model.initialiser else None,
        [procedure.info for procedure in unit.functions if procedure.owner is None],
        frozenset(unit.index(variable) for variable in model.globals if variable.module),
        {
            module.globals[unit.index(each)]: Variable(
                each.name, unit.types.converter(each.binding.type), each.binding.constant
            )
            for each in model.globals
        },
    )
    return module
