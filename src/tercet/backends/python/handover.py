"""How a call in progress passes between bytecode, the observer and machine code."""

from collections.abc import Callable
from typing import Any

from tercet.ir.ops import Variable
from tercet.passes.forecast import Point
from tercet.runtime.code import Env
from tercet.runtime.task import Task


def identifier(variable: Variable) -> str:
    return f"v{variable.index}"


class Handover(BaseException):
    """The rest of a call: where it goes on, and the values of the variables that are live there.

    A poll raises it at bytecode, which fills in the values and calls `finish`. Whatever `finish`
    runs the call on gives the next one as its result, so that going to and fro takes no stack.
    """

    def __init__(
        self,
        point: Point,
        values: list[Any],
        finish: "Callable[[Task, Env, int, Handover], Any]",
        *,
        watch: int = 0,
    ) -> None:
        self.point = point
        self.values = values
        """Whoever goes on empties this, so that it keeps no garbage alive."""
        self.finish = finish
        self.watch = watch
        """How many ops to observe before going on at full speed."""

    def take(self, variables: dict[str, Any]) -> "Handover":
        self.values += [variables[identifier(variable)] for variable in self.point.variables]
        variables.clear()
        return self.with_traceback(None)
