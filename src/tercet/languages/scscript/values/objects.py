"""scScript's values, and how messages speak of them.

An array is a `list`, a dict a `dict`, and a script's function a `Closure`. Where the place of an
element or an entry has been taken, a `Cell` stands in the container for it, and reads and writes
look through that. A `Cell` is never a value itself.
"""

from typing import Any, NamedTuple

from tercet.library.declaration import Declaration
from tercet.runtime.host import HostFunction, HostObject
from tercet.runtime.values import Cell, Closure, Value

INT_MIN = -(2**63)
INT_MAX = 2**63 - 1

# The first global of every program holds the state of `Math.Rand`. No name can spell its key.
RANDOM_GLOBAL = 0
RANDOM_KEY = "<random>"

_MAX_QUOTED = 40


class Signature(NamedTuple):
    """What a call must know of a script's function. It is its routine's `info`."""

    ins: int
    outs: int
    gets_args: bool
    holder: str | None = None
    """The global that it is declared as, if it is a top-level function."""


class Namespace(dict[str, Any]):
    """A read-only dict of the library's or the host's names."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


class Builtin(Value):
    """A library function as a value."""

    __slots__ = ("count", "declaration")

    def __init__(self, declaration: Declaration, count: int | None) -> None:
        """If it is `random`, the cell of `RANDOM_GLOBAL` goes before the arguments."""
        self.declaration = declaration
        self.count = count
        """How many arguments it reads; `None` for all."""


class Granted(Value):
    """A host's function as a value."""

    __slots__ = ("function",)

    def __init__(self, function: HostFunction) -> None:
        self.function = function


class Method(Value):
    """A host object's method, from when the callee is evaluated until it is called."""

    __slots__ = ("name", "owner")

    def __init__(self, owner: HostObject, name: str) -> None:
        self.owner = owner
        self.name = name


class Job(Value):
    """A task that a script has started. It is that task's `state`."""

    __slots__ = ("joined", "result", "task")

    def __init__(self) -> None:
        self.task: Any = None
        self.result: Any = None
        self.joined: Job | None = None
        """The one that it is waiting for."""


TYPE_NAMES = {
    Job: "Task",
    int: "Int",
    float: "Flt",
    str: "Str",
    list: "Arr",
    dict: "Dict",
    Namespace: "Dict",
}


def wrap(number: int) -> int:
    return number if INT_MIN <= number <= INT_MAX else (number - INT_MIN) % 2**64 + INT_MIN


def held(member: Any) -> Any:
    """Return the value of what a container holds."""
    return member.value if type(member) is Cell else member


def plain(value: Any) -> Any:
    """Give the Int that `True`, `False` or `Null` stands for, and any other value as it is."""
    return int(bool(value)) if value is None or type(value) is bool else value


def all_held(members: list[Any]) -> list[Any]:
    """Return the values of `members`: that very list, if no `Cell` is among them."""
    if Cell not in set(map(type, members)):
        return members
    return [member.value if type(member) is Cell else member for member in members]


def is_function(value: Any) -> bool:
    return isinstance(value, Closure | Builtin | Granted)


def type_name(value: Any) -> str:
    if isinstance(value, HostObject):
        return value.type_name
    return TYPE_NAMES.get(type(plain(value)), "Function")


def describe(value: Any) -> str:
    """Name a value in a message, briefly."""
    value = plain(value)
    if type(value) is str:
        shown = value if len(value) <= _MAX_QUOTED else f"{value[:_MAX_QUOTED]}..."
        return f'Str "{shown}"'
    if type(value) in (int, float):
        return f"{type_name(value)} {value}"
    if isinstance(value, HostObject):
        return f"the host's {value.type_name}"
    return {"Arr": "an array", "Dict": "a dict", "Task": "a task"}.get(
        type_name(value), "a function"
    )


def conversion_hint(found: Any, wanted: type) -> str:
    """Say how to turn `found` into the `wanted` class, if the library can."""
    if wanted is str:
        return "`Sys.Str(v)` gives any value as a Str"
    if wanted in (int, float) and type(found) in (float, str):
        return f"Convert it with `Sys.{TYPE_NAMES[wanted]}(v)`"
    return ""
