"""How functions are called.

A script's function takes its closure, a value for each in parameter and a `Cell` for each out
parameter. One that calls `Sys.GetArgs` takes its closure and two lists of cells instead. A call
that has the function's shape goes straight there; any other comes through an adapter here.
"""

from collections.abc import Sequence
from typing import Any

from tercet.languages.scscript.values.objects import (
    RANDOM_GLOBAL,
    Builtin,
    Granted,
    Method,
    Signature,
    describe,
    is_function,
)
from tercet.library import fast_lists
from tercet.runtime import fast
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.host import HostFunction
from tercet.runtime.kinds import INT, NEVER, OBJECT, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, Held, primitive
from tercet.runtime.requests import Call, Outcome
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Cell, Closure

# No function has this many parameters in a list, so longer lists can share a shape.
MANY = 255
SHAPES_PER_IN = MANY + 1
PACKED_SHAPE = SHAPES_PER_IN**2


def shape_of(ins: int, outs: int) -> int:
    return min(ins, MANY) * SHAPES_PER_IN + min(outs, MANY)


def call(
    task: Task, env: Env, callee: Any, ins: Sequence[Any], outs: Sequence[Cell] = ()
) -> Outcome:
    """Call any value with any number of arguments."""
    if isinstance(callee, Closure):
        routine = callee.routine
        wanted: Signature = routine.info
        if wanted.gets_args:
            task.allocate(OBJECT_BYTES * (2 + len(ins) + len(outs)))
            return Call(callee.env, routine, (callee, list(map(Cell, ins)), list(outs)))
        if len(ins) != wanted.ins:
            ins = _fitted(ins, wanted.ins)
        if len(outs) != wanted.outs:
            task.allocate(OBJECT_BYTES * wanted.outs)
            outs = [*outs[: wanted.outs], *(Cell(0) for _ in range(wanted.outs - len(outs)))]
        return Call(callee.env, routine, (callee, *ins, *outs))
    if type(callee) is Builtin:
        if callee.count is not None:
            ins = _fitted(ins, callee.count)
        if callee.declaration.random:
            ins = [env.cells[RANDOM_GLOBAL], *ins]
        task.pay(callee.declaration.primitive.steps)
        return _apply(task, env, callee.declaration.primitive, *ins)
    if outs and isinstance(callee, Granted | Method):
        raise Fault("The host's functions take no out arguments", "Use the function's result")
    if type(callee) is Granted:
        return _call_host(task, env, callee.function, ins)
    if type(callee) is Method:
        return callee.owner.call(task, callee.name, ins)
    message = f"Only a function can be called, but this is {describe(callee)}"
    hint = "A variable, or a function declared ahead, is 0 until it is given a function"
    raise Fault(message, hint if callee == 0 else "")


def checked_function(given: Sequence[Any], taker: str) -> Any:
    """Give the first of a built-in's arguments, which must be a function."""
    function = given[0] if given else 0
    if not is_function(function):
        message = f"`{taker}` needs a function, but got {describe(function)}"
        raise Fault(message, "Give the function's name, without `( )`, and then its arguments")
    return function


def _fitted(ins: Sequence[Any], count: int) -> list[Any]:
    return [*ins[:count], *[0] * (count - len(ins))]


def _apply(task: Task, env: Env, target: AnyPrimitive, *args: Any) -> Any:
    if target.foreign:
        return task.call_foreign(target.name, target.function, *args)
    if target.takes_env:
        args = (env, *args)
    return target.lenient(task, *args) if target.takes_task else target.lenient(*args)


def wrong_count(function: HostFunction, count: int) -> str:
    least, most = function.required, len(function.parameters)
    wanted = str(least) if least == most else f"{least} to {most}"
    if function.rest is not None:
        wanted = f"at least {least}"
    noun = "argument" if wanted in ("1", "at least 1") else "arguments"
    return f"`{function.symbol.name}` takes {wanted} {noun}, not {count}"


def _call_host(task: Task, env: Env, function: HostFunction, ins: Sequence[Any]) -> Outcome:
    if not function.accepts(len(ins)):
        raise Fault(wrong_count(function, len(ins)), f"Call it as `{function.symbol.signature}`")
    parameters = list(function.parameters)
    if function.rest is not None:
        parameters += [function.rest] * (len(ins) - len(parameters))
    given = [*ins, *[MISSING] * (len(parameters) - len(ins))]
    args = [_apply(task, env, p.convert, arg) for p, arg in zip(parameters, given, strict=True)]
    if function.weigh is not None:
        function.weigh(task, *args[len(function.parameters) :])
    task.pay(function.invoke.steps)
    return _apply(task, env, function.result, _apply(task, env, function.invoke, *args))


def _result(callee: Kind, *args: Kind) -> Kind:
    return VALUE if callee & OBJECT else NEVER


@primitive("sc.call", returns=_result, steps=8)
def adapt(task: Task, env: Env, callee: Any, *args: Held) -> Outcome:
    """Call with `args`, of which the cells at the end are the out list."""
    ins = len(args)
    while ins and type(args[ins - 1]) is Cell:
        ins -= 1
    return call(task, env, callee, args[:ins], args[ins:])


@primitive("sc.call_packed", returns=_result, steps=8)
def adapt_packed(task: Task, env: Env, callee: Any, ins: list[Cell], outs: list[Cell]) -> Outcome:
    return call(task, env, callee, [cell.value for cell in ins], outs)


@primitive("sc.argument", returns=OBJECT)
def argument(task: Task, cells: list[Cell], position: int) -> Cell:
    """Give the storage of a parameter: that of its argument, or its own if none was passed."""
    if position < len(cells):
        return cells[position]
    task.allocate(OBJECT_BYTES)
    return Cell(0)


argument.case(list, INT)(lambda cells, position: fast.expect(fast.item(cells, position), Cell))


@argument.case(list, INT)
def _(cells: Node, position: Node) -> Node:
    fast.require(fast.length(cells) <= position)
    return fast.new(Cell, value=0)


@primitive("sc.arguments", returns=OBJECT)
def argument_array(task: Task, cells: list[Cell]) -> list[Cell]:
    """Give a new array whose elements are the arguments' own storage."""
    task.allocate_elements(len(cells))
    return cells.copy()


argument_array.case(list)(fast_lists.copied)


@primitive("sc.argument_count", returns=INT)
def argument_count(cells: list[Cell]) -> int:
    return len(cells)


argument_count.case(list)(fast.length)
