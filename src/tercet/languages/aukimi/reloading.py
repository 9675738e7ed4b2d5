"""Fits the values of a running script to the types of its edited program."""

from typing import Any

from tercet.languages.aukimi.outline import Outline
from tercet.languages.aukimi.values import chains
from tercet.languages.aukimi.values.objects import Chain, Map
from tercet.languages.aukimi.values.storing import default, migrate
from tercet.languages.aukimi.values.types import ArrayType, ChainType, Schema, Type
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING


def convert_globals(task: Task, env: Env, old: Outline) -> None:
    """Replace each value whose type was edited by a copy, so that a failure loses nothing."""
    new: Outline = env.code.info
    for key, cell in zip(env.code.globals, env.cells, strict=True):
        kind = new.variables.get(key)
        if kind is None or cell.value is MISSING:
            continue
        if key not in old.variables:
            # It was only ever read, so what it holds is a default that nobody chose.
            cell.value = MISSING
        elif kind is not old.variables[key] or (new.schema is not old.schema and _may_nest(kind)):
            try:
                cell.value = _converted(task, cell.value, kind, new.schema)
            except Fault as fault:
                message = f"`{key}` cannot keep its value as a `{kind.name}`. {fault.message}"
                raise Fault(
                    message, "Give the variable a new name, so that it starts afresh"
                ) from None


def _may_nest(kind: Type) -> bool:
    while isinstance(kind, ArrayType | ChainType):
        kind = kind.element
    return not kind.scalar


def _converted(task: Task, value: Any, kind: Type, schema: Schema) -> Any:
    if not isinstance(kind, ChainType) or not isinstance(value, kind.layout):
        return migrate(task, value, kind, schema)
    chain: Chain = default(task, kind)
    at = 0
    for slot, item in chains.in_order(task, value):
        chains.new_value(task, chain)
        item = migrate(task, item, kind.element, schema)
        if isinstance(chain, Map) and isinstance(value, Map):
            chains.link_key(chain, value.keys[slot], item)
        else:
            chains.link(chain, chain.at, item)
        at = chain.at if slot == value.at else at
    chain.at, chain.position = at, value.position
    return chain
