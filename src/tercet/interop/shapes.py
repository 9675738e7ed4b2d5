"""Shapes: what the host's annotations ask of the values that cross."""

import types
import typing
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Collection
from typing import Any

from tercet.errors import UsageError
from tercet.interop.callbacks import Lent
from tercet.interop.marshal import MEMBER_STEPS, Marshaller, describe, open_dict, open_list
from tercet.runtime.errors import Fault
from tercet.runtime.host import HostObject
from tercet.runtime.task import Task


class MismatchError(Exception):
    """`found` words the value at fault."""

    def __init__(self, found: str) -> None:
        self.found = found


class Shape(ABC):
    wanted: str
    """The values that fit, in words."""

    @abstractmethod
    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        """Convert a script's value for the host, or raise `MismatchError`."""

    @abstractmethod
    def holds(self, value: Any) -> bool:
        """Return whether a value of the host's is what it declared."""

    def require(
        self, task: Task, marshaller: Marshaller, value: Any, subject: str, hint: str = ""
    ) -> Any:
        try:
            return marshaller.checked(task, self.take(task, marshaller, value))
        except MismatchError as mismatch:
            message = f"{subject} must be {self.wanted}, but it is {mismatch.found}"
        raise Fault(message, hint)


class Scalar(Shape):
    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        # Some languages give a whole float as an int, which would lose the sign of a zero.
        return self.fit(value if type(value) is float else marshaller.outermost(task, value))

    @abstractmethod
    def fit(self, plain: Any) -> Any: ...


class Whole(Scalar):
    wanted = "a whole number"

    def fit(self, plain: Any) -> int:
        whole = type(plain) is int or (type(plain) is float and plain.is_integer())
        if not whole:
            raise MismatchError(describe(plain))
        if not -(2**63) <= plain < 2**63:
            raise MismatchError(f"{describe(plain)}, which does not fit 64 bits")
        return int(plain)

    def holds(self, value: Any) -> bool:
        return hasattr(type(value), "__index__")


class Real(Scalar):
    wanted = "a number"

    def fit(self, plain: Any) -> float:
        if type(plain) not in (int, float):
            raise MismatchError(describe(plain))
        if type(plain) is int and float(plain) != plain:
            raise MismatchError(f"{describe(plain)}, which no float holds exactly")
        return float(plain)

    def holds(self, value: Any) -> bool:
        return isinstance(value, int | float)


class TextShape(Scalar):
    wanted = "text"

    def fit(self, plain: Any) -> str:
        if type(plain) is not str:
            raise MismatchError(describe(plain))
        return plain

    def holds(self, value: Any) -> bool:
        return isinstance(value, str)


class Truth(Scalar):
    wanted = "true or false"

    def fit(self, plain: Any) -> bool:
        if type(plain) not in (bool, int, float):
            raise MismatchError(describe(plain))
        return bool(plain)

    def holds(self, value: Any) -> bool:
        return isinstance(value, int)


class Nothing(Scalar):
    wanted = "nothing"

    def fit(self, plain: Any) -> None:
        if plain is not None:
            raise MismatchError(describe(plain))

    def holds(self, value: Any) -> bool:
        return value is None


class ChoiceShape(Scalar):
    def __init__(self, choices: tuple[Any, ...]) -> None:
        self.choices = choices
        self.wanted = " or ".join(f'"{c}"' if isinstance(c, str) else str(c) for c in choices)

    def fit(self, plain: Any) -> Any:
        if plain not in self.choices:
            raise MismatchError(describe(plain))
        return self.choices[self.choices.index(plain)]

    def holds(self, value: Any) -> bool:
        return value in self.choices


class InstanceShape(Scalar):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.wanted = f"a value of type {cls.__name__}"

    def fit(self, plain: Any) -> Any:
        target = plain.target if isinstance(plain, HostObject) else None
        if not isinstance(target, self.cls):
            raise MismatchError(describe(plain))
        return target

    def holds(self, value: Any) -> bool:
        return isinstance(value, self.cls)


class Anything(Shape):
    wanted = "any value"

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        return marshaller.take(task, value)

    def holds(self, value: Any) -> bool:
        return True


class FunctionShape(Shape):
    wanted = "a function"

    def __init__(self, result: Shape) -> None:
        self.result = result

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        callback = marshaller.lend(task, value, self.result)
        if callback is None:
            raise MismatchError(describe(marshaller.outermost(task, value)))
        return callback

    def holds(self, value: Any) -> bool:
        return callable(value)


class Series(Shape):
    """A list or a tuple: of any length with one shape of member, or else `fixed`."""

    def __init__(self, cls: type, members: list[Shape], *, fixed: bool = False) -> None:
        self.cls = cls
        self.members = members
        self.fixed = fixed
        self.wanted = (
            f"a list of {len(members)} ({', '.join(member.wanted for member in members)})"
            if fixed
            else f"a list, with {members[0].wanted} for each element"
        )

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        plain = marshaller.outermost(task, value)
        if not isinstance(plain, list) or (self.fixed and len(plain) != len(self.members)):
            raise MismatchError(describe(plain))
        items = open_list(task, plain, 0)
        for position, item in enumerate(items):
            task.charge(MEMBER_STEPS)
            items[position] = _member(self._shape(position), task, marshaller, item, "a list")
        return items if self.cls is list else tuple(items)

    def holds(self, value: Any) -> bool:
        return (
            isinstance(value, list | tuple)
            and (not self.fixed or len(value) == len(self.members))
            and all(self._shape(position).holds(item) for position, item in enumerate(value))
        )

    def _shape(self, position: int) -> Shape:
        return self.members[position if self.fixed else 0]


class TableShape(Shape):
    def __init__(self, key: Shape, member: Shape) -> None:
        self.key = key
        self.member = member
        self.wanted = f"a dictionary from {key.wanted} to {member.wanted}"

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        plain = marshaller.outermost(task, value)
        if not isinstance(plain, dict):
            raise MismatchError(describe(plain))
        table = open_dict(task, plain, 0)
        for key, item in table.items():
            task.charge(MEMBER_STEPS)
            if not self.key.holds(key):
                raise MismatchError(f"a dictionary with {describe(key)} as a key")
            table[key] = _member(self.member, task, marshaller, item, "a dictionary")
        return table

    def holds(self, value: Any) -> bool:
        return isinstance(value, abc.Mapping) and all(
            self.key.holds(key) and self.member.holds(item) for key, item in value.items()
        )


class Either(Shape):
    def __init__(self, options: list[Shape]) -> None:
        self.wanted = " or ".join(option.wanted for option in options)
        # Each takes all that the one before it does, so the closest fit must be tried first.
        order: dict[type, int] = {Real: 1, Truth: 2, FunctionShape: 3, Anything: 4}
        self.options = sorted(options, key=lambda option: order.get(type(option), 0))

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        options = self.options
        if type(value) is float and marshaller.language.numbers and REAL in options:
            return value
        for option in options[:-1]:
            try:
                return option.take(task, marshaller, value)
            except MismatchError:
                continue
        return options[-1].take(task, marshaller, value)

    def holds(self, value: Any) -> bool:
        return any(option.holds(value) for option in self.options)


def _member(shape: Shape, task: Task, marshaller: Marshaller, item: Any, container: str) -> Any:
    try:
        return shape.take(task, marshaller, item)
    except MismatchError as mismatch:
        raise MismatchError(f"{container} that holds {mismatch.found}") from None


WHOLE, REAL, TEXT, TRUTH, NOTHING, ANYTHING = (
    Whole(),
    Real(),
    TextShape(),
    Truth(),
    Nothing(),
    Anything(),
)
SIMPLE: dict[Any, Shape] = {
    int: WHOLE,
    float: REAL,
    str: TEXT,
    bool: TRUTH,
    None: NOTHING,
    type(None): NOTHING,
    typing.NoReturn: NOTHING,
    Any: ANYTHING,
    object: ANYTHING,
}


def shape_of(annotation: Any, exposed: Collection[type], owner: str) -> Shape:
    """Read an annotation of `owner`, whose name is for the error if no value could cross."""
    origin, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is typing.Annotated:
        return shape_of(args[0], exposed, owner)
    if origin is typing.Literal:
        return ChoiceShape(args)
    if origin is abc.Callable:
        return FunctionShape(shape_of(args[-1], exposed, owner) if args else ANYTHING)
    if isinstance(origin, typing.NewType):
        return shape_of(origin.__supertype__, exposed, owner)
    members = [shape_of(arg, exposed, owner) for arg in args if arg is not ...]
    if origin in (typing.Union, types.UnionType):
        return Either(members)
    if origin in (list, abc.Sequence, abc.Iterable, abc.Collection):
        return Series(list, members or [ANYTHING])
    if origin is tuple:
        return Series(tuple, members or [ANYTHING], fixed=bool(args) and args[-1] is not ...)
    if origin in (dict, abc.Mapping):
        return TableShape(*members or (ANYTHING, ANYTHING))
    if isinstance(origin, abc.Hashable) and origin in SIMPLE:
        return SIMPLE[origin]
    if isinstance(origin, type):
        if issubclass(origin, Lent):
            return FunctionShape(ANYTHING)
        if any(origin in cls.__mro__ or cls in origin.__mro__ for cls in exposed):
            return InstanceShape(origin)
    raise UsageError(
        f"`{owner}` is annotated with {annotation!r}, which cannot cross to or from a script."
        " Use a plain type, or list the class with Api.expose"
    )
