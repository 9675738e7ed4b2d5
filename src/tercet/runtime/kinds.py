"""Kinds: what is known of a value before it exists. A kind is a set, held as bits."""

from typing import TypeAlias

from tercet.runtime.compiled import compiled
from tercet.runtime.values import Unset

Kind: TypeAlias = int

NEVER: Kind = 0
"""No value at all: the result of something that must fail."""
INT: Kind = 1
"""A Python `int` that fits 64 signed bits."""
FLOAT: Kind = 2
STR: Kind = 4
OBJECT: Kind = 8
"""Anything that has no other kind: a list, a dict, a `Value`, an error."""
NONE: Kind = 16
UNSET: Kind = 32
TRUE: Kind = 64
FALSE: Kind = 128

BOOL: Kind = TRUE | FALSE
"""A condition, or a host's `True` or `False`: see `runtime.primitive.Held`."""
NUMBER: Kind = INT | FLOAT
VALUE: Kind = NUMBER | STR | OBJECT | NONE | BOOL
"""Whatever a script can hold."""
ANY: Kind = VALUE | UNSET

_BY_TYPE = {int: INT, float: FLOAT, str: STR, type(None): NONE, Unset: UNSET}
_NAMES = {
    ANY: "any", VALUE: "value", NUMBER: "number", BOOL: "bool", INT: "int", FLOAT: "float",
    STR: "str", OBJECT: "object", NONE: "none", UNSET: "unset", TRUE: "true", FALSE: "false",
}  # fmt: skip


@compiled
def kind_of(value: object) -> Kind:
    if type(value) is bool:
        return TRUE if value else FALSE
    return _BY_TYPE.get(type(value)) or OBJECT


def within(kind: Kind, bound: Kind) -> bool:
    return not kind & ~bound


def kind_name(kind: Kind) -> str:
    names = []
    for part, name in _NAMES.items():
        if within(part, kind):
            names.append(name)
            kind &= ~part
    return "|".join(names) or "never"
