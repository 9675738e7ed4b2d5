"""What a program declares. Each table is keyed by the folded name, with its module in front."""

from dataclasses import field
from typing import NamedTuple, TypeVar

from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import node
from tercet.languages.uo.values import events, program
from tercet.runtime.host import HostFunction
from tercet.source.symbols import Symbol
from tercet.source.text import Span

VARIANT = "variant"
SCALARS = ("integer", "boolean", "double", "string")


class Binding(NamedTuple):
    """What a declaration says of every store to its name."""

    type: str = VARIANT
    """One of `SCALARS`, `VARIANT`, or the full name of a structure or a class."""
    constant: bool = False


PLAIN = Binding()


@node
class Entity:
    name: str
    """As declared, with its module or class in front."""
    module: str
    """Folded; empty at file level."""
    private: bool
    symbol: Symbol


@node
class Module(Entity):
    pass


@node
class Global(Entity):
    """A module's field, or else a file-level variable, of which each call has its own copy."""

    declaration: tree.Declare
    position: int
    """Its place among the declarations of the program."""
    binding: Binding = PLAIN
    literal: tree.Constant | None = None
    """The number that a constant always holds by the time that a procedure can read it."""


@node
class Enum(Entity):
    syntax: tree.Enum
    position: int


@node
class EnumMember(Entity):
    value: int


@node
class Local:
    """One name in one procedure, however many times it is declared there."""

    name: str
    outer: tree.Expr | None
    """What the name means until a declaration has run."""
    symbol: Symbol | None = None
    bindings: set[Binding] = field(default_factory=set)
    """Each that it may come to have. With none, it never exists in the call itself."""
    declared: bool = False
    sure: bool = False
    """While the body is resolved: whether it must exist at that point."""
    missing: tree.Failure | None = None
    """What reading it does, if nothing ever gives it a value."""
    changed: bool = False
    """Whether it may come to hold anything but what the caller passed."""
    lent: bool = False
    """Whether a copy-back may store to it in the middle of an expression."""


@node
class Parameter:
    syntax: tree.Parameter
    info: program.Parameter
    local: Local
    failure: tree.Failure | None
    """What an unknown type does to every call."""

    @property
    def place(self) -> bool:
        """Whether the caller must pass a `Cell`, to be told the last value."""
        return self.info.by_ref and self.local.changed


@node
class Procedure(Entity):
    syntax: tree.Procedure
    info: program.Procedure
    owner: "Record | None"
    parameters: list[Parameter]
    result: Local | None
    type: str
    labels: dict[str, int] = field(default_factory=dict)
    """How many `Try`, `With` and `Using` blocks lie around each label."""
    resumes: bool = False
    """Whether it has `On Error` or `Resume`."""
    written: dict[Global, Span] = field(default_factory=dict)
    """The file-level variables that it may store to, and the first place where it does."""
    called: bool = False


@node
class External(Entity):
    """A name that `Declare` gives to a function of the host."""

    function: HostFunction | tree.Failure
    parameters: list[program.Parameter]
    type: str | None


@node
class Event(Entity):
    info: events.Event


@node
class Field(Entity):
    type: str
    read_only: bool


@node
class Property(Entity):
    getter: Procedure | None
    setter: Procedure | None


@node
class Record(Entity):
    syntax: tree.Record
    members: dict[str, Field | Property | Procedure] = field(default_factory=dict)
    constructor: Procedure | None = None


E = TypeVar("E")


class Model:
    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}
        self.variables: dict[str, Global | EnumMember] = {}
        self.procedures: dict[str, list[Procedure]] = {}
        self.externals: dict[str, External] = {}
        self.types: dict[str, Enum | Record] = {}
        self.events: dict[str, Event] = {}
        self.globals: list[Global] = []
        """One entry for each declaration, in the order that they run."""
        self.initialiser: list[tree.Statement] = []
        self.bodies: list[Procedure] = []
        """Every procedure, method and accessor."""
        self.records: list[Record] = []
        self.owners: dict[str, list[Record]] = {}
        """The structures and classes that have a member, by its folded name."""
        self.addressed: dict[Procedure, None] = {}
        """What `AddressOf` names anywhere."""
        self.callbacks: dict[object, Procedure] = {}
        """The same, by the value that it gives."""
        self.handlers: dict[object, dict[Procedure, None]] = {}
        """For each event, those that an `AddHandler` names."""
        self.collections = False
        """Whether the library may make a List or a Dictionary."""


def visible(table: dict[str, E], name: str, module: str) -> E | None:
    """Find the folded `name` as code in `module` means it."""
    return (table.get(f"{module}.{name}") if module else None) or table.get(name)
