"""The layout of values.

A script's value is an `int`, a `float`, a `str`, a `bool`, `None`, a `list`, a `dict` or a `Value`.
All are ordinary Python objects, which every tier and the host share.
"""

from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Final, TypeVar, cast

from tercet.runtime.compiled import compiled

if TYPE_CHECKING:
    from tercet.runtime.code import Env, Routine


class Unset:
    """The type of `MISSING`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "unset"


MISSING: Final = Unset()
"""What a variable holds before its first store, and what stands for an omitted argument."""


class Value:
    """An object whose memory counts against a script, with all that its slots hold.

    A subclass declares `__slots__`, always fills them all, and has no `__del__` or weak references:
    machine code reads, makes and frees these objects directly.
    """

    __slots__ = ()


class Cell(Value):
    """Storage for one value: a global, or a variable whose place has been taken."""

    __slots__ = ("value",)

    @compiled
    def __init__(self, value: Any) -> None:
        self.value = value


class Record(Value):
    """A value with a fixed number of fields. `record_class` makes a class for each type."""

    __slots__ = ()
    slots: ClassVar[tuple[str, ...]] = ()
    """The attribute that holds each field. They are numbered, so no script names one."""


R = TypeVar("R", bound=Record)


def record_class(base: type[R], size: int, **attributes: object) -> type[R]:
    """Make a subclass of `base` with `size` fields and the given class attributes."""
    slots = tuple(f"f{position}" for position in range(size))
    namespace = {"__slots__": slots, "slots": slots, **attributes}
    return cast("type[R]", type(base.__name__, (base,), namespace))


class Closure(Record):
    """A function as a value. Its fields are what it captured."""

    __slots__ = ("env", "routine")
    env: "Env"
    routine: "Routine"


@cache
def closure_class(captures: int) -> type[Closure]:
    return record_class(Closure, captures)
