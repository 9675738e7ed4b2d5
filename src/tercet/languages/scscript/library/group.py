"""How a library function is declared: once, with what its arguments must be."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tercet.languages.scscript.values.objects import Builtin, Namespace, conversion_hint, describe
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import FLOAT, INT, NEVER, NUMBER, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, Primitive, ResultRule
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

        A signature with `...` gets all the arguments. `random` is as for `Builtin`.
        """
        name = signature.partition("(")[0]
        signature = f"{self.namespace.name}.{signature}"
        wanted = (ANYTHING,) * random + takes

        def result(*kinds: Kind) -> Kind:
            if not all(kind & want.kind for kind, want in zip(kinds, wanted, strict=False)):
                return NEVER
            return returns if isinstance(returns, int) else returns(*kinds)

        def declare(function: Callable[..., Any]) -> AnyPrimitive:
            if any(want.classes for want in takes):
                function = _checking(function, signature, wanted)
            path = signature.partition("(")[0]
            declared = Primitive(path, function, returns=result, steps=steps, signature=signature)
            count = None if "..." in signature else len(takes)
            self.namespace[name] = Builtin(declared, count, random=random)
            return declared

        return declare


def _checking(
    function: Callable[..., Any], signature: str, wanted: tuple[Takes, ...]
) -> Callable[..., Any]:
    checks = [(position, want.classes) for position, want in enumerate(wanted) if want.classes]

    def checked(task: Task, *args: Any) -> Any:
        for position, classes in checks:
            if type(args[position]) not in classes:
                from_end = position - len(wanted)
                raise _wrong_argument(signature, from_end, wanted[position], args[position])
        return function(task, *args)

    checked.__doc__ = function.__doc__
    return checked


def _wrong_argument(signature: str, position: int, wanted: Takes, found: Any) -> Fault:
    path, _, listed = signature.removesuffix(")").partition("(")
    parameter = listed.split(", ")[position]
    message = f"`{path}` needs {wanted.words} for `{parameter}`, but got {describe(found)}"
    hint = "" if found == 0 else conversion_hint(found, wanted.classes[0])
    return Fault(message, hint or f"Call it as `{signature}`")
