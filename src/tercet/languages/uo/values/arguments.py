"""Matches the arguments of a call with parameters, by position and by name."""

from collections.abc import Sequence
from typing import NamedTuple

from tercet.languages.uo.values.program import Parameter, Shape


class Mismatch(NamedTuple):
    reason: str
    """It follows the name of what is called."""
    argument: int | None = None
    """The position of the named argument at fault."""


def match(parameters: Sequence[Parameter], shape: Shape) -> list[int | None] | Mismatch:
    """Give the position of the argument for each parameter but a `ParamArray`, or `None`."""
    fixed = [parameter for parameter in parameters if not parameter.rest]
    variadic = len(fixed) < len(parameters)
    positional = shape.size - len(shape.names)
    if positional > len(fixed) and (shape.names or not variadic):
        return _wrong_count(fixed, variadic, shape.size)
    order: list[int | None] = [k if k < positional else None for k in range(len(fixed))]
    places = {p.name.lower(): k for k, p in enumerate(parameters)} if shape.names else {}
    for position, name in enumerate(shape.names, positional):
        k = places.get(name.lower())
        if k is None:
            return Mismatch(f"has no parameter `{name}`", position)
        if k >= len(fixed):
            return Mismatch(f"cannot be given its ParamArray `{name}` by name", position)
        if order[k] is not None:
            return Mismatch(f"is given `{name}` twice", position)
        order[k] = position
    for parameter, found in zip(fixed, order, strict=True):
        if found is None and not parameter.optional:
            if shape.names:
                return Mismatch(f"needs a value for `{parameter.name}`")
            return _wrong_count(fixed, variadic, shape.size)
    return order


def _wrong_count(fixed: list[Parameter], variadic: bool, count: int) -> Mismatch:
    least = max((k for k, p in enumerate(fixed, 1) if not p.optional), default=0)
    if variadic:
        wanted = f"at least {least}"
    else:
        wanted = str(least) if least == len(fixed) else f"{least} to {len(fixed)}"
    plural = "" if wanted in ("1", "at least 1") else "s"
    return Mismatch(f"takes {wanted} argument{plural}, but is given {count}")


def looseness(parameters: Sequence[Parameter], shape: Shape) -> int:
    """Rank overloads that match: an exact count, then `Optional`, then `ParamArray`."""
    if parameters and parameters[-1].rest:
        return 2
    return int(len(parameters) != shape.size)
