"""The declaration of a command. Its signature tells the compiler how to call it."""

from collections.abc import Callable
from typing import Any

from tercet.languages.aukimi.values.numbers import fast_wrapped, wrapped
from tercet.languages.aukimi.values.storing import PLAIN, fit
from tercet.languages.aukimi.values.types import NUMBER
from tercet.library.declaration import Declaration
from tercet.runtime.kinds import BOOL, FLOAT, INT, NEVER, NONE, STR, VALUE
from tercet.runtime.primitive import AnyPrimitive, primitive
from tercet.runtime.task import Task

_KINDS = {"float": FLOAT, "integer": FLOAT, "string": STR, "any": VALUE, "": NONE}


@primitive("aukimi.to_integer", returns=lambda value: INT if value & PLAIN else NEVER)
def to_integer(task: Task, value: Any) -> int:
    return wrapped(fit(task, value, NUMBER))


to_integer.case(FLOAT)(fast_wrapped)


COMMANDS: dict[str, list[Declaration]] = {}
METHODS: dict[str, list[Declaration]] = {}
"""Those of arrays. The array is the first argument, though no parameter."""


def command(
    signature: str,
    *aliases: str,
    test: bool = False,
    random: bool = False,
    steps: int = 0,
    doc: str = "",
) -> Callable[[Callable[..., Any]], AnyPrimitive]:
    """Declare a command. A `test` returns a condition, which a script sees as 1 or 0.

    Arguments are converted to `float` and `string`, and for `integer` to an `int`. For `any` and no
    type they are given as they are, the first as a copy. `list()` and `map()` take the collection.
    """

    def declare(function: Callable[..., Any]) -> AnyPrimitive:
        function.__doc__ = doc or function.__doc__
        returns = BOOL if test else _KINDS
        first = Declaration(
            signature, function, prefix="aukimi.", returns=returns, steps=steps, random=random
        )
        others = (first.respelt(signature.replace(first.name, alias, 1)) for alias in aliases)
        for each in (first, *others):
            (METHODS if each.owner else COMMANDS).setdefault(each.name.lower(), []).append(each)
        return first.primitive

    return declare
