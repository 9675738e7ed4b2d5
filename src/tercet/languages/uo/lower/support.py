"""The primitives that only lowering's own bookkeeping needs."""

from typing import Any

from tercet.languages.uo.values.program import Procedure
from tercet.runtime import fast
from tercet.runtime.kinds import ANY, OBJECT, VALUE
from tercet.runtime.primitive import AnyPrimitive, Held, primitive
from tercet.runtime.task import Task


@primitive("uo.convert_by")
def convert_by(task: Task, converter: AnyPrimitive, value: Held) -> Any:
    """Convert for a variable whose type depends on which of its declarations ran last."""
    return converter(task, value) if converter.takes_task else converter(value)


@primitive("uo.pack_one", returns=OBJECT)
def pack_one(task: Task, value: Held) -> list[Any]:
    """Make the `ParamArray` of a single argument."""
    if type(value) is list:
        return value
    task.allocate_elements(1)
    return [value]


pack_one.case(VALUE & ~OBJECT)(fast.new_list)
pack_one.case(list)(lambda array: array)


@primitive("uo.callback_or", returns=OBJECT)
def callback_or(value: Held, otherwise: Procedure) -> Procedure:
    return value if type(value) is Procedure else otherwise


callback_or.case(ANY & ~OBJECT, OBJECT)(lambda value, otherwise: otherwise)
callback_or.case(Procedure, OBJECT)(lambda value, otherwise: value)
