"""How a library function is declared: once, with what its arguments must be."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple

from tercet.languages.scscript.values.objects import (
    Builtin,
    Job,
    Namespace,
    conversion_hint,
    describe,
)
from tercet.library.declaration import Declaration
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import FLOAT, INT, NEVER, NUMBER, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, ResultRule
from tercet.runtime.task import Task


class Takes(NamedTuple):
    """What an argument must be. With no `classes` it may be anything."""

    classes: tuple[type, ...]
    kind: Kind
    words: str


ANYTHING = Takes((), VALUE, "")
AN_INT = Takes((int,), INT, "an Int")
A_NUMBER = Takes((float, int), NUMBER, "a number")
A_SCALAR = Takes((str, float, int), INT | FLOAT | STR, "a number or a Str")
A_STR = Takes((str,), STR, "a Str")
AN_ARRAY = Takes((list,), OBJECT, "an array")
A_DICT = Takes((dict, Namespace), OBJECT, "a dict")
A_TASK = Takes((Job,), OBJECT, "a task")
A_KEY = Takes((int, str), INT | STR, "a Str or an Int")


class Group:
    """One of the library's dicts, as it is being declared."""

    def __init__(self, name: str) -> None:
        self.namespace = Namespace(name)

    def function(
        self,
        signature: str,
        *takes: Takes,
        returns: ResultRule = INT,
        steps: int = 0,
        random: bool = False,
    ) -> Callable[[Callable[..., Any]], AnyPrimitive]:
        """Declare the decorated function. If it `takes` anything, its first parameter is `task`.

        A signature with `...` gets all the arguments.
        """
        wanted = (ANYTHING,) * random + takes
        checks = [(position, want.classes) for position, want in enumerate(wanted) if want.classes]

        def result(*kinds: Kind) -> Kind:
            if not all(kind & want.kind for kind, want in zip(kinds, wanted, strict=False)):
                return NEVER
            return returns if isinstance(returns, int) else returns(*kinds)

        def declare(function: Callable[..., Any]) -> AnyPrimitive:
            @wraps(function)
            def checked(task: Task, *args: Any) -> Any:
                for position, classes in checks:
                    if type(args[position]) not in classes:
                        raise _wrong_argument(made, position - random, takes, args[position])
                return function(task, *args)

            made = Declaration(
                f"{self.namespace.name}.{signature}",
                checked if checks else function,
                returns=result,
                steps=steps,
                random=random,
            )
            self.namespace[made.name] = Builtin(made, None if "..." in signature else len(takes))
            return made.primitive

        return declare


def _wrong_argument(made: Declaration, position: int, takes: Sequence[Takes], found: Any) -> Fault:
    name, wanted = made.parameters[position].name, takes[position]
    message = f"`{made.path}` needs {wanted.words} for `{name}`, but got {describe(found)}"
    hint = "" if found == 0 else conversion_hint(found, wanted.classes[0])
    return Fault(message, hint or f"Call it as `{made.signature}`")
