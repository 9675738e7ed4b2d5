"""The powers that a host grants, as compilers and primitives see them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import ANY, Kind
from tercet.runtime.primitive import AnyPrimitive, primitive
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import Value
from tercet.source.symbols import Symbol

ATTRIBUTE_STEPS = 50


class HostParameter(NamedTuple):
    name: str
    convert: AnyPrimitive
    """From the script's value, or from `MISSING` if it is optional, to the host's."""
    aliases: tuple[str, ...] = ()
    """Further names by which a named argument may give it."""
    whole: bool = False
    """Whether the only numbers that it takes are whole."""


class HostFunction(NamedTuple):
    """A host's function, fitted to one language. `Builder.call_host` emits a call of it."""

    symbol: Symbol
    parameters: tuple[HostParameter, ...]
    required: int
    rest: HostParameter | None
    """What takes any further arguments."""
    invoke: AnyPrimitive
    result: AnyPrimitive
    """From what `invoke` gives to the script's value."""
    weigh: AnyPrimitive | None = None
    """Takes the converted arguments for `rest`, and fails if together they are too large."""
    forms: tuple["HostFunction", ...] = ()
    """Its overloads, if it has several."""
    annotated: Kind = ANY
    """What the host says that it gives: `INT`, `BOOL`, `FLOAT` or `STR`, or else `ANY`."""

    def form_for(self, count: int) -> "HostFunction":
        """Return the overload that takes so many arguments, or else one that does not."""
        fitting = (form for form in self.forms if form.accepts(count))
        return next(fitting, self.forms[-1] if self.forms else self)

    def accepts(self, count: int) -> bool:
        return self.required <= count and (self.rest is not None or count <= len(self.parameters))


class HostEvent(NamedTuple):
    symbol: Symbol
    most: int
    """How many values it may come with."""


class Host(NamedTuple):
    """The host's names, each keyed as the language folds it. `symbol.name` is the host's spelling.

    A name may hold dots, as in `UO.Print`.
    """

    functions: Mapping[str, HostFunction]
    variables: Mapping[str, Symbol]
    members: frozenset[str] = frozenset()
    """Every attribute and method that some `HostObject` has."""
    incomplete: bool = False
    """Whether it is known to lack commands that scripts may rightly name."""
    events: Mapping[str, HostEvent] = MappingProxyType({})


@primitive("host.variable")
def read_host_variable(task: Task, name: str) -> Any:
    """Give the value of a variable that the host declared. Scripts cannot assign to it."""
    return task.instance.variables[name]


class HostClass(ABC):
    """What scripts may do with one of the host's classes.

    Names are given as the script spells them. What was not exposed raises `Fault`.
    """

    __slots__ = ()
    name: str

    @abstractmethod
    def get(self, task: Task, owner: "HostObject", name: str) -> Any: ...

    @abstractmethod
    def set(self, task: Task, owner: "HostObject", name: str, value: Any) -> None: ...

    @abstractmethod
    def call(self, task: Task, owner: "HostObject", name: str, args: Sequence[Any]) -> Outcome: ...


class Shortcuts(Value):
    """The attributes that fast paths may try, each by the spellings that scripts have used."""

    __slots__ = ("readable", "reals", "wholes")

    def __init__(self) -> None:
        self.readable: dict[str, str] = {}
        self.wholes: dict[str, str] = {}
        """Those in which any `int` may replace another."""
        self.reals: dict[str, str] = {}
        """The same for `float`."""


class HostObject(Value):
    """One of the host's objects in a script's hands. Each has one wrapper, for `is` to compare."""

    __slots__ = ("exposed", "number", "shortcuts", "stored", "target")

    def __init__(self, target: object, exposed: HostClass, shortcuts: Shortcuts) -> None:
        self.target = target
        self.exposed = exposed
        self.shortcuts = shortcuts
        self.number = 0
        """What recordings know it by, once one has met it."""
        self.stored: dict[str, int] | None = None
        """The bytes that the script has stored in each attribute, and may alone keep alive."""

    @property
    def type_name(self) -> str:
        return self.exposed.name

    @compiled
    def get(self, task: Task, name: str) -> Any:
        return self.exposed.get(task, self, name)

    def set(self, task: Task, name: str, value: Any) -> None:
        self.exposed.set(task, self, name, value)

    def call(self, task: Task, name: str, args: Sequence[Any]) -> Outcome:
        return self.exposed.call(task, self, name, args)


class FileRefused(Fault):
    """A path cannot be used. `missing` tells that there is just no such file."""

    def __init__(self, message: str, hint: str = "", *, missing: bool = False) -> None:
        super().__init__(message, hint)
        self.missing = missing


class Folder(ABC):
    """The files that a script may use. Paths are relative, with `/` or `\\`, and cannot leave it.

    Every method raises `FileRefused` when it fails. A task that is given pays for the work.
    """

    @abstractmethod
    def read(self, task: Task | None, path: str, limit: int) -> bytes:
        """Return a file's bytes, unless there are more than `limit`."""

    @abstractmethod
    def read_source(self, path: str, limit: int) -> tuple[str, bytes]:
        """Return the one spelling and the bytes of a file to include, which no script wrote."""

    @abstractmethod
    def write(self, task: Task, path: str, data: bytes, *, parents: bool = False) -> None:
        """Replace a file, or leave it whole. With `parents`, make its missing folders."""

    @abstractmethod
    def prepare_write(self, task: Task, path: str) -> None:
        """Refuse now a path that `write` would refuse later."""

    @abstractmethod
    def write_if_new(self, path: str, data: bytes) -> None:
        """Write a file, unless there is one. No task pays, so a task that is ending may do it."""
