"""Short ways to build `ast` nodes.

Line numbers do not count lines: that of a call is the index of its `Site`. So a failure costs
nothing to locate until it happens.
"""

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

NO_SITE = 1
AT: dict[str, Any] = {"lineno": NO_SITE, "col_offset": 0}
_LOAD = ast.Load()
_STORE = ast.Store()


@cache
def fixed(identifier: str) -> ast.expr:
    """Read one of the names that all generated code uses."""
    return name(identifier)


def name(identifier: str) -> ast.expr:
    return ast.Name(identifier, _LOAD, **AT)


def literal(value: int | float | None) -> ast.expr:
    return ast.Constant(value, **AT)


def attribute(owner: ast.expr, slot: str) -> ast.expr:
    return ast.Attribute(owner, slot, _LOAD, **AT)


def subscript(owner: ast.expr, index: ast.expr) -> ast.expr:
    return ast.Subscript(owner, index, _LOAD, **AT)


def call(function: ast.expr, *args: ast.expr, line: int = NO_SITE) -> ast.expr:
    if isinstance(function, ast.Attribute):
        # Python locates a method call at the method's name.
        function.lineno = line
    return ast.Call(function, list(args), [], lineno=line, col_offset=0)


def binary(left: ast.expr, operator: ast.operator, right: ast.expr) -> ast.expr:
    return ast.BinOp(left, operator, right, **AT)


def compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr:
    return ast.Compare(left, [operator], [right], **AT)


def in_range(low: ast.expr, value: ast.expr, bound: ast.expr) -> ast.expr:
    return ast.Compare(low, [ast.LtE(), ast.Lt()], [value, bound], **AT)


def negate(condition: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), condition, **AT)


def every(conditions: Sequence[ast.expr]) -> ast.expr:
    return conditions[0] if len(conditions) == 1 else ast.BoolOp(ast.And(), [*conditions], **AT)


def either(conditions: Sequence[ast.expr]) -> ast.expr:
    return conditions[0] if len(conditions) == 1 else ast.BoolOp(ast.Or(), [*conditions], **AT)


def choose(condition: ast.expr, chosen: ast.expr, otherwise: ast.expr) -> ast.expr:
    return ast.IfExp(condition, chosen, otherwise, **AT)


def naming(identifier: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(identifier, _STORE, **AT), value, **AT)


def assign(identifier: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(identifier, _STORE, **AT)], value, **AT)


def assign_attribute(owner: ast.expr, slot: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Attribute(owner, slot, _STORE, **AT)], value, **AT)


def assign_item(owner: ast.expr, index: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Subscript(owner, index, _STORE, **AT)], value, **AT)


def adjust_task(slot: str, operator: ast.operator, amount: ast.expr) -> ast.stmt:
    return ast.AugAssign(ast.Attribute(TASK, slot, _STORE, **AT), operator, amount, **AT)


def allocated(size: ast.expr | int) -> ast.stmt:
    return adjust_task("allocated", ast.Add(), literal(size) if isinstance(size, int) else size)


def give(value: ast.expr) -> ast.stmt:
    return ast.Return(value, **AT)


def evaluate(value: ast.expr) -> ast.stmt:
    return ast.Expr(value, **AT)


def when(condition: ast.expr, then: list[ast.stmt], otherwise: Sequence[ast.stmt] = ()) -> ast.stmt:
    return ast.If(condition, then or [ast.Pass(**AT)], [*otherwise], **AT)


def catching(cls: ast.expr, body: list[ast.stmt]) -> ast.ExceptHandler:
    return ast.ExceptHandler(cls, "error", body, **AT)


def attempt(
    body: list[ast.stmt], handlers: list[ast.ExceptHandler], otherwise: Sequence[ast.stmt] = ()
) -> ast.stmt:
    return ast.Try(body, handlers, [*otherwise], [], **AT)


TASK = name("task")
ENV = name("env")
ROOM = name("room")


class Namespace:
    """The globals of one generated function: the objects that it refers to."""

    def __init__(self) -> None:
        self.objects: dict[str, Any] = {"__name__": "tercet.generated", "__builtins__": builtins}
        self._names: dict[int, ast.expr] = {}

    def refer(self, value: object) -> ast.expr:
        if value is None or type(value) in (int, float, bool):
            return ast.Constant(value, **AT)  # type: ignore[arg-type]
        if id(value) not in self._names:
            identifier = f"k{len(self._names)}"
            self.objects[identifier] = value
            self._names[id(value)] = name(identifier)
        return self._names[id(value)]

    def define(
        self, parameters: Sequence[str], body: list[ast.stmt], *, optional: int = 0
    ) -> Callable[..., Any]:
        """Compile a function. The last `optional` parameters default to `None`."""
        formal = [ast.arg(parameter, **AT) for parameter in parameters]
        signature = ast.arguments([], formal, None, [], [], None, [literal(None)] * optional)
        definition = ast.FunctionDef("script_function", signature, body, [], **AT)
        exec(compile(ast.Module([definition], []), "<tercet>", "exec"), self.objects)
        function: Callable[..., Any] = self.objects.pop("script_function")
        return function
