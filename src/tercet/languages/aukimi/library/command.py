"""The declaration of a command. Its signature tells the compiler how to call it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from tercet.languages.aukimi.values.numbers import fast_wrapped, wrapped
from tercet.languages.aukimi.values.storing import PLAIN, fit
from tercet.languages.aukimi.values.types import NUMBER
from tercet.runtime.kinds import BOOL, FLOAT, INT, NEVER, NONE, STR, VALUE
from tercet.runtime.primitive import AnyPrimitive, Primitive, primitive
from tercet.runtime.task import Task
from tercet.source.symbols import Symbol

_KINDS = {"float": FLOAT, "integer": FLOAT, "string": STR, "any": VALUE, "": NONE}


@primitive("aukimi.to_integer", returns=lambda value: INT if value & PLAIN else NEVER)
def to_integer(task: Task, value: Any) -> int:
    return wrapped(fit(task, value, NUMBER))


to_integer.case(FLOAT)(fast_wrapped)


class Parameter(NamedTuple):
    text: str
    type: str
    """`float` and `string` are converted to, and `integer` to an `int`. `any` and no type are given
    as they are, the first as a copy. `list` and `map` are written `name()`."""
    default: int | None


class Command:
    def __init__(self, name: str, primitive: AnyPrimitive, *, draws: bool = False) -> None:
        self.name = name
        self.primitive = primitive
        self.draws = draws
        """Whether the cell that holds the state of the random numbers is its first argument."""

    @cached_property
    def parameters(self) -> list[Parameter]:
        inside = self.primitive.signature.partition("(")[2].rpartition(")")[0]
        found = []
        for text in filter(None, inside.split(", ")):
            declaration, _, default = text.partition(" = ")
            kind = text[:-2] if text.endswith("()") else declaration.partition(" AS ")[2]
            found.append(Parameter(text, kind, int(default) if default else None))
        return found

    @property
    def required(self) -> int:
        return sum(parameter.default is None for parameter in self.parameters)

    def accepts(self, count: int) -> bool:
        return self.required <= count <= len(self.parameters)

    @cached_property
    def symbol(self) -> Symbol:
        owner, dot, _ = self.primitive.signature.partition("(")[0].rpartition(".")
        signature = f"{owner}{dot}{self.name}({self.primitive.signature.partition('(')[2]}"
        return Symbol(
            self.name,
            "method" if owner else "function",
            signature=signature.replace(" AS any", ""),
            parameters=tuple(p.text.replace(" AS any", "") for p in self.parameters),
            doc=self.primitive.doc,
        )


COMMANDS: dict[str, list[Command]] = {}
METHODS: dict[str, list[Command]] = {}
"""Those of arrays. The array is the first argument, though no parameter."""


def command(
    signature: str,
    *aliases: str,
    test: bool = False,
    draws: bool = False,
    steps: int = 0,
    doc: str = "",
) -> Callable[[Callable[..., Any]], AnyPrimitive]:
    """Declare a command. A `test` returns a condition, which a script sees as 1 or 0."""

    def declare(function: Callable[..., Any]) -> AnyPrimitive:
        owner, _, name = signature.partition("(")[0].rpartition(".")
        kind = BOOL if test else _KINDS[signature.rpartition(")")[2].removeprefix(" AS ")]
        function.__doc__ = doc or function.__doc__
        made = Primitive(f"aukimi.{name}", function, returns=kind, steps=steps, signature=signature)
        for spelling in (name, *aliases):
            versions = (METHODS if owner else COMMANDS).setdefault(spelling.lower(), [])
            versions.append(Command(spelling, made, draws=draws))
        return made

    return declare
