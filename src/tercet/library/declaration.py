"""How a built-in is declared: once, for the compiler, the tools and the reference."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from tercet.runtime.kinds import Kind
from tercet.runtime.primitive import AnyPrimitive, Primitive, ResultRule
from tercet.source.symbols import Symbol

_PARAMETER = r"(?i)(([\w.]+)(\(\))?(?: as (\w+))?(?: = (-?\d+))?)"


class Parameter(NamedTuple):
    """It is spelt `name`, then perhaps `As type`, then perhaps `= default`."""

    text: str
    name: str
    type: str
    """For one that is spelt `name()`, its name."""
    default: int | None


class Declaration:
    """One way to call a built-in, such as `Str.Sub(s, from, count)` or `Len(text) As Integer`.

    Its doc is the function's docstring, and its topic that of the function's module.
    """

    def __init__(
        self,
        signature: str,
        function: Callable[..., Any],
        *,
        prefix: str = "",
        returns: ResultRule | Mapping[str, Kind],
        steps: int = 0,
        random: bool = False,
    ) -> None:
        """`prefix` is for the name in the IR. A mapping `returns` is by the signature's type."""
        self._spell(signature)
        if isinstance(returns, Mapping):
            returns = returns[self.result_type]
        self.primitive: AnyPrimitive = Primitive(
            prefix + self.path, function, returns=returns, steps=steps
        )
        self.primitive.built_in = self.path
        self.random = random
        """Whether the primitive takes the state of the random numbers before the arguments."""

    def _spell(self, signature: str) -> None:
        self.signature = signature
        self.path = signature.partition("(")[0]
        self.owner, _, self.name = self.path.rpartition(".")

    def respelt(self, signature: str) -> "Declaration":
        """Give another way to call the same primitive."""
        twin = object.__new__(type(self))
        twin.primitive, twin.random = self.primitive, self.random
        twin._spell(signature)
        return twin

    @cached_property
    def parameters(self) -> list[Parameter]:
        listed = self.signature[len(self.path) : self.signature.rindex(")")]
        return [
            Parameter(text, name, name if called else type_, int(default) if default else None)
            for text, name, called, type_, default in re.findall(_PARAMETER, listed)
        ]

    @property
    def result_type(self) -> str:
        """The word after the last `As`, or empty text if no type follows the parameters."""
        return self.signature.rpartition(")")[2].rpartition(" ")[2]

    @property
    def required(self) -> int:
        return sum(parameter.default is None for parameter in self.parameters)

    def accepts(self, count: int) -> bool:
        return self.required <= count <= len(self.parameters)

    @cached_property
    def symbol(self) -> Symbol:
        """The type `any` is for the compiler, and is not shown."""
        function = self.primitive.function
        return Symbol(
            self.name,
            "method" if self.owner else "function",
            signature=self.signature.replace(" AS any", ""),
            parameters=tuple(each.text.removesuffix(" AS any") for each in self.parameters),
            doc=" ".join((function.__doc__ or "").split()),
            topic=sys.modules[function.__module__].__doc__ or "",
        )
