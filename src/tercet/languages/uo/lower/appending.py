"""Lets a String grow in place through a `ByRef` parameter, whatever place the argument is.

A global, a field or an element must keep its value during the call, so that String cannot grow
then. But a procedure that only appends to its parameter cannot tell a long String from the start
of it. It is given just that, and the caller appends whatever comes back after it.
"""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from tercet.languages.uo.library import strings
from tercet.languages.uo.lower.assignment import appended
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import PLAIN, Binding, Local, Procedure
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.expressions import RELATIONS
from tercet.library.text import cut
from tercet.runtime import fast
from tercet.runtime.code import Env
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import ANY, NONE, STR
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import Task

_HEAD = 64
"""This is more than a message shows of a String."""


@primitive("uo.head", returns=STR | NONE)
def head(env: Env, value: Held) -> str | None:
    """Give the start of a long String. After a reload, the procedure may be one that reads it."""
    long = type(value) is str and len(value) > SMALL
    return value[:_HEAD] if long and env.successor is None else None


head.case(ANY & ~STR)(lambda value: None)
head.case(STR)(lambda text: fast.require(fast.length(text) <= SMALL))


@primitive("uo.after_head", returns=STR)
def after_head(task: Task, text: str) -> str:
    return cut(task, text, _HEAD, len(text))


@after_head.case(STR)
def _(text: Node) -> Node:
    return fast.substring(text, _HEAD, fast.length(text))


def only_appended_to(procedure: Procedure) -> set[Local]:
    """Find the parameters that it appends to, and at most tests against a short text or length."""
    appending: set[Local] = set()
    others: set[Local] = set()
    pending: list[Any] = [procedure.syntax.body, *(p.syntax.default for p in procedure.parameters)]
    while pending:
        match node := pending.pop():
            case bound.Use():
                others.add(node.local)
            case Local():
                others.add(node)
            case tree.Assign(target=bound.Use(local=local)) if tails := _tails(node):
                appending.add(local)
                pending += tails
            case tree.Binary() if _is_decided_by_head(node):
                pass
            case _:
                pending += _children(node)
    return {local for local in appending - others if local.bindings <= {PLAIN, Binding("string")}}


def _tails(statement: tree.Assign) -> list[tree.Expr]:
    if statement.operator:
        counts = (
            isinstance(statement.value, tree.Constant) and type(statement.value.value) is not str
        )
        return [statement.value] if statement.operator == "+" and not counts else []
    return appended(statement.target, statement.value)[1:]


def _is_decided_by_head(test: tree.Binary) -> bool:
    match test.left, test.right:
        case bound.Use(), tree.Constant(value=str(text)):
            return test.operator in ("=", "==", "<>") and len(text) < _HEAD
        case bound.LibraryCall(arguments=[bound.Use()]) as call, tree.Constant(value=int(size)):
            return call.primitive is strings.measure and test.operator in RELATIONS and size < _HEAD
    return False


def _children(node: Any) -> Iterator[Any]:
    """Go through the syntax alone, and not into what it refers to."""
    if isinstance(node, list | tuple):
        yield from node
    elif type(node).__module__ in (tree.__name__, bound.__name__):
        yield from (getattr(node, each.name) for each in fields(node))
