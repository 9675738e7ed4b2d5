"""Calls whose target is known only at run time: callbacks, handlers, and the host's calls.

An argument may be a `Cell`, from which the caller then copies back. One that went to a parameter
which is not `ByRef` is left holding `MISSING`.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tercet.languages.uo.values.arguments import Mismatch, match
from tercet.languages.uo.values.objects import describe
from tercet.languages.uo.values.program import Procedure, Shape, routine_of
from tercet.languages.uo.values.tasks import start
from tercet.runtime.code import Env, Routine
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import NEVER, NONE, OBJECT, VALUE
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.requests import Call, Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell

_match = lru_cache(maxsize=1024)(match)


def plan(procedure: Procedure, shape: Shape) -> list[int | None]:
    sources = _match(procedure.parameters, shape)
    if isinstance(sources, Mismatch):
        raise Fault(
            f"`{procedure.name}` {sources.reason}", f"It is declared as `{procedure.signature}`."
        )
    return sources


def by_value(argument: Any) -> Any:
    if type(argument) is not Cell:
        return argument
    value, argument.value = argument.value, MISSING
    return value


def bind(task: Task, routine: Routine, shape: Shape, args: Sequence[Any]) -> list[Any]:
    """Return what `routine` takes for its declared parameters."""
    parameters = routine.info.parameters
    plain = len(args) == len(parameters) and not shape.names and True not in routine.places
    if plain and Cell not in map(type, args) and not (args and parameters[-1].rest):
        task.pay(4 * len(parameters))
        return [*args]
    sources = plan(routine.info, shape)
    task.pay(4 * len(parameters))
    bound: list[Any] = [
        MISSING if source is None else args[source] if formal.by_ref else by_value(args[source])
        for formal, source in zip(parameters, sources, strict=False)
    ]
    if len(sources) < len(parameters):
        rest = [] if shape.names else [by_value(arg) for arg in args[len(sources) :]]
        task.allocate_elements(len(rest))
        bound.append(rest[0] if len(rest) == 1 and type(rest[0]) is list else rest)
    places = routine.places[len(routine.places) - len(bound) :]
    return [
        arg if (type(arg) is Cell) == place else Cell(arg) if place else arg.value
        for arg, place in zip(bound, places, strict=True)
    ]


def invoke(
    task: Task, env: Env, routine: Routine, shape: Shape, args: Sequence[Any], *me: Any
) -> Outcome:
    bound = bind(task, routine, shape, args)
    if routine.info.is_async:
        return start(task, env, routine, [*me, *bound])
    return Call(env.latest, routine, (*me, *bound))


def _target(env: Env, callback: Any) -> Routine:
    if type(callback) is not Procedure:
        raise Fault(
            f"Only a callback can be called through a variable, not {describe(callback)}",
            "An element is written `a[i]`."
            if type(callback) is list
            else "`AddressOf Name` makes a callback.",
        )
    return routine_of(env, callback.key, callback.name)


@primitive("uo.check_call", returns=lambda callback, shape: NONE if callback & OBJECT else NEVER)
def check_call(env: Env, callback: Any, shape: Shape) -> None:
    plan(_target(env, callback).info, shape)


@primitive("uo.call", returns=VALUE, steps=10)
def call(task: Task, env: Env, callback: Any, shape: Shape, *args: Held) -> Outcome:
    return invoke(task, env, _target(env, callback), shape, args)
