"""Shapes: what the host's annotations ask of the values that cross."""

import sys
import typing
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Callable
from typing import Any

from tercet.interop.marshal import MEMBER_STEPS, Marshaller, describe, open_dict, open_list
from tercet.runtime.errors import Fault
from tercet.runtime.host import HostObject
from tercet.runtime.task import Task
from tercet.source.text import clip


class MismatchError(Exception):
    """`found` words the value at fault."""

    def __init__(self, found: str) -> None:
        self.found = found


def is_numpy_scalar(cls: type) -> bool:
    """Whether it is one of numpy's numbers or its boolean."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(cls, numpy.integer | numpy.floating | numpy.bool_)


def build(task: Task, found: str, function: Callable[[Any], Any], plain: Any) -> Any:
    """Have the host's code make or check a value. It refuses by any exception."""
    task.crossed = True
    try:
        return function(plain)
    except MismatchError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError | RecursionError):
            raise
        # Only pydantic's words are known to be meant for whoever sent the data.
        if type(error).__name__ == "ValidationError" and hasattr(error, "errors"):
            first = error.errors()[0]
            place = ".".join(part for part in first["loc"] if type(part) is str)
            found += f" ({place}{': ' * bool(place)}{clip(first['msg'], 200)})"
        raise MismatchError(found) from error


class Stage:
    """Keeps a container that is being filled where the memory walk sees it, and gives its depth."""

    def __init__(self, task: Task, container: Any) -> None:
        self._task, self._container, self._outer = task, container, task.unfinished

    def __enter__(self) -> int:
        depth: int = self._outer[2] + 1 if self._outer else 0
        self._task.unfinished = self._container, self._outer, depth
        return depth

    def __exit__(self, *_: object) -> None:
        self._task.unfinished = self._outer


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
            fault = Fault(f"{subject} must be {self.wanted}, but it is {mismatch.found}", hint)
            fault.__cause__ = mismatch.__cause__
        raise fault


class Scalar(Shape):
    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        # Some languages give a whole float as an int, which would lose the sign of a zero.
        return self.fit(value if type(value) is float else marshaller.outermost(task, value))

    @abstractmethod
    def fit(self, plain: Any) -> Any: ...


class Whole(Scalar):
    wanted = "a whole number"

    def fit(self, plain: Any) -> int:
        whole = type(plain) in (int, bool) or (type(plain) is float and plain.is_integer())
        if not whole:
            raise MismatchError(describe(plain))
        if not -(2**63) <= plain < 2**63:
            raise MismatchError(f"{describe(plain)}, which does not fit 64 bits")
        return int(plain)

    def holds(self, value: Any) -> bool:
        return hasattr(type(value), "__index__") and not hasattr(type(value), "__len__")


class Real(Scalar):
    wanted = "a number"

    def fit(self, plain: Any) -> float:
        if type(plain) not in (int, float, bool):
            raise MismatchError(describe(plain))
        if type(plain) is int and float(plain) != plain:
            raise MismatchError(f"{describe(plain)}, which no float holds exactly")
        return float(plain)

    def holds(self, value: Any) -> bool:
        return isinstance(value, int | float) or is_numpy_scalar(type(value))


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
        return isinstance(value, int) or is_numpy_scalar(type(value))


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
        return isinstance(value, abc.Hashable) and value in self.choices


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
        return marshaller.take(task, value, task.unfinished[2] + 1 if task.unfinished else 0)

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
    """A list, a set or a tuple: of any length with one shape of member, or else `fixed`."""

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
        items: list[Any] = []
        with Stage(task, items) as depth:
            for position, item in enumerate(open_list(task, plain, depth)):
                items.append(take_member(self._shape(position), task, marshaller, item))
        if self.cls is list or self.cls is tuple:
            return self.cls(items)
        # Members can be chosen to collide, so the time limit must be heard between them.
        members: set[Any] = set()
        for item in items:
            task.charge(MEMBER_STEPS)
            build(task, "a list that holds containers", members.add, item)
        return self.cls(members)

    def holds(self, value: Any) -> bool:
        return (
            isinstance(value, list | tuple | abc.Set)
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
        table: dict[Any, Any] = {}
        with Stage(task, table) as depth:
            for key, item in open_dict(task, plain, depth).items():
                taken = take_member(self.member, task, marshaller, item, None, "a dictionary")
                table[self._key(task, marshaller, key)] = taken
        if len(table) < len(plain):
            raise MismatchError("a dictionary with two keys that mean the same")
        return table

    def _key(self, task: Task, marshaller: Marshaller, key: Any) -> Any:
        try:
            return key if self.key.holds(key) else self.key.take(task, marshaller, key)
        except MismatchError:
            raise MismatchError(f"a dictionary with {describe(key)} as a key") from None

    def holds(self, value: Any) -> bool:
        return isinstance(value, abc.Mapping) and all(
            self.key.holds(key) and self.member.holds(item) for key, item in value.items()
        )


class Either(Shape):
    def __init__(self, options: list[Shape]) -> None:
        self.wanted = " or ".join(option.wanted for option in options)
        # Each takes all that the one before it does, so the closest fit must be tried first.
        order: dict[type, int] = {Nothing: -1, Real: 1, Truth: 2, FunctionShape: 3, Anything: 4}
        self.options = sorted(options, key=lambda option: order.get(type(option), 0))

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        options = self.options
        if type(value) is float and marshaller.language.numbers and REAL in options:
            return value
        if type(value) is bool and TRUTH in options:
            return value
        for option in options[:-1]:
            try:
                return option.take(task, marshaller, value)
            except MismatchError:
                continue
        return options[-1].take(task, marshaller, value)

    def holds(self, value: Any) -> bool:
        return any(option.holds(value) for option in self.options)


def take_member(
    shape: Shape,
    task: Task,
    marshaller: Marshaller,
    item: Any,
    field: str | None = None,
    container: str = "a list",
) -> Any:
    task.charge(MEMBER_STEPS)
    try:
        return shape.take(task, marshaller, item)
    except MismatchError as mismatch:
        found = f"{container} that holds {mismatch.found}"
        if field is not None:
            wanted = "" if mismatch.found.startswith("a record") else f", not {shape.wanted}"
            found = f"a record whose `{field}` is {mismatch.found}{wanted}"
        raise MismatchError(clip(found, 1000)) from mismatch.__cause__


WHOLE, REAL, TEXT, TRUTH, NOTHING, ANYTHING = (
    Whole(),
    Real(),
    TextShape(),
    Truth(),
    Nothing(),
    Anything(),
)


def options_of(shape: Shape) -> list[Shape]:
    return shape.options if isinstance(shape, Either) else [shape]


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
