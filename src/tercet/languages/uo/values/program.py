"""What the compiler tells the run-time about a program and its procedures."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from tercet.languages.uo.values.objects import Object
from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.primitive import AnyPrimitive

GENERATOR = "#generator"
"""The key of the global in which each run finds the state of `Rnd`."""


class Parameter(NamedTuple):
    name: str
    type: str = "variant"
    by_ref: bool = False
    optional: bool = False
    rest: bool = False
    """Whether it is the `ParamArray`."""


class Shape(NamedTuple):
    """How a call is written: how many arguments it has, and the names of the last of them."""

    size: int
    names: tuple[str, ...] = ()


class Procedure(Object):
    """The `info` of a function, and also the value that `AddressOf` gives.

    The function takes `Me` if it is a method, and then one argument for each parameter: `MISSING`
    for one that was omitted, an Array for the `ParamArray`, and a `Cell` where it takes a place.
    """

    __slots__ = ("is_async", "is_function", "key", "name", "parameters", "public")
    type_name = "Callback"

    def __init__(
        self,
        key: str,
        name: str,
        parameters: Sequence[Parameter],
        *,
        is_function: bool = False,
        is_async: bool = False,
        public: bool = True,
    ) -> None:
        self.key = key
        self.name = name
        self.parameters = tuple(parameters)
        self.is_function = is_function
        self.is_async = is_async
        self.public = public
        """Whether the host may start it."""

    @property
    def signature(self) -> str:
        spelt = (
            f"ParamArray {p.name}" if p.rest else f"Optional {p.name}" if p.optional else p.name
            for p in self.parameters
        )
        return f"{self.name}({', '.join(spelt)})"

    def __repr__(self) -> str:
        return f"AddressOf {self.name}"


class Variable(NamedTuple):
    name: str
    convert: AnyPrimitive | None
    """What its `As` does."""
    constant: bool


class Outline(NamedTuple):
    """The `info` of a module."""

    initialiser: str | None
    """The key of the function that gives the globals their first values."""
    procedures: Sequence[Procedure]
    """All but the methods, in the order of the source."""
    shared: frozenset[int] = frozenset()
    """The indexes of the globals that are fields of modules."""
    variables: Mapping[str, Variable] = MappingProxyType({})
    """The globals, by key."""


@compiled
def routine_of(env: Env, key: str, name: str) -> Routine:
    """Find a procedure in the newest code, which is where a call leads after a reload."""
    routine = (env if env.successor is None else env.latest).code.by_key.get(key)
    if routine is None:
        raise _removed(name)
    return routine


def _removed(name: str) -> Fault:
    return Fault(f"`{name}` was removed, or given other parameters, when the script was reloaded")
