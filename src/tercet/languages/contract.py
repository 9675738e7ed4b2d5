"""What a language gives the engine. Nothing outside `languages` asks which one it has."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from tercet.ir.ops import Function, Module
from tercet.runtime.code import Env
from tercet.runtime.host import Host
from tercet.runtime.instance import Instance
from tercet.runtime.kinds import Kind
from tercet.runtime.requests import Deferred, Outcome
from tercet.runtime.task import Task
from tercet.runtime.values import Cell
from tercet.source.diagnostics import Report
from tercet.source.scanner import Scanner, Token
from tercet.source.size import Size
from tercet.source.symbols import Index, Symbol
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.languages.prompting import Prompt
    from tercet.runtime.stored import Stored
    from tercet.source.layout import Layout

Invoker: TypeAlias = Callable[[Task, Sequence[Any]], Outcome]
"""Calls a script's function with script values, and gives a script value.

It may start its request at once, so only a `Deferred` can put a continuation around it.
"""


HOSTS_MEMBER = "exposed"
"""A specimen may take it that some object of the host's has a member of this name."""


class Handed(NamedTuple):
    """A function that a script has handed to the host."""

    invoker: Invoker
    key: Hashable
    """Equal for one function, also across a reload."""


class EntryPoint(NamedTuple):
    """A function that the host may call by name. Overloads share one."""

    name: str
    function: Function
    required: int
    """How many arguments it needs."""


class Includes(ABC):
    @abstractmethod
    def open(self, path: str, beside: Source) -> Source:
        """Read the file at `path`, taken from the folder of `beside`, or raise `FileRefused`.

        One file is always the same `Source`, the main file too. Too many files, or too much text,
        is refused here; the depth of nesting and cycles are for the language to check.
        """


class Context(NamedTuple):
    """All that a compilation depends on, and where it leaves what it has to say."""

    source: Source
    host: Host
    includes: Includes
    report: Report
    size: Size
    """The text and its tokens have been added. What they expand to must be."""
    symbols: Index | None = None
    """If given, a tool is asking: fill it, and report warnings of style and traps as well."""
    reloading: bool = False
    """Whether the program will replace a running one, so that `Driver.reload` must work."""
    debugging: bool = False
    """Whether its `Module` is for a debugger."""


class Driver(ABC):
    """Runs one loaded script in its language's way. Each method runs on the task that it is given.

    A name is spelt as the host likes, and matched by the language's rule. A method that gives an
    `Outcome` runs script code or waits by returning a request: see `tercet.runtime.requests`.
    """

    __slots__ = ("instance",)

    def __init__(self, instance: Instance) -> None:
        self.instance = instance

    @abstractmethod
    def load(self, task: Task) -> Outcome:
        """Run the top level, and start whatever goes on after it."""

    def main(self, task: Task, entry: str | None) -> Outcome:
        """Do what running the file means once `load` has ended, and return the script's result."""
        return None if entry is None else Deferred(self.find(entry), ())

    def result_line(self, task: Task, result: Any) -> str | None:
        """Return what the command prints for the result of `main`."""
        return None

    @abstractmethod
    def functions(self) -> list[str]:
        """Return the name of each function that the host may call, in the order of the source."""

    @abstractmethod
    def find(self, name: str) -> Invoker:
        """Return the way to call `name` for the host, or raise `Fault`. It runs no script code.

        What it returns serves every script with the same code.
        """

    def origin(self, task: Task) -> Any:
        """Return what a callback must remember of the task that hands it over."""
        return None

    @abstractmethod
    def callback(self, value: Any, origin: Any) -> Handed | None:
        """Return the way to call `value`, if a script can hand it to the host as a function."""

    @abstractmethod
    def may_handle(self, name: str) -> bool:
        """Whether an event of this name could mean anything to the script."""

    @abstractmethod
    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        """Take an event from the host. Return the function to call for it, if that is the way."""

    @abstractmethod
    def reload(self, task: Task, old: Env) -> Outcome:
        """Rebind the functions and run the new declarations of `instance.env`, which follows `old`.

        If this raises, the engine puts `old` and the values of its globals back.
        """

    @abstractmethod
    def variables(self) -> dict[str, str]:
        """Return the name of each global variable that the host may reach, by its key."""

    def read_variable(self, task: Task, key: str) -> Outcome:
        env = self.instance.env
        return env.cells[env.code.global_indexes[key]].value

    def write_variable(self, task: Task, key: str, value: Any) -> Outcome:
        """Store as an assignment would."""
        env = self.instance.env
        env.cells[env.code.global_indexes[key]].value = value

    def keeps_globals(self) -> bool:
        """Return whether it has globals that outlast a reload."""
        return True

    def wait(self, task: Task, seconds: float) -> Outcome:
        """Wait on behalf of a host function, as the language's own wait does."""
        return self.instance.sleep(task, seconds)

    def nap(self, task: Task, seconds: float) -> Outcome:
        """Do as `wait` does, but no longer than until a `wake`. `seconds` may be infinite."""
        instance = self.instance
        return instance.doze(task) if seconds == math.inf else instance.sleep(task, seconds)

    def suspended(self, task: Task) -> Iterable[Sequence[Any]]:
        """Give the frames, innermost last, of each job that `task` has set aside to go on later."""
        return ()

    def closing(self) -> Invoker | None:
        """Return the function to call, with no arguments, when the script is closed."""
        return None


class Language(ABC):
    name: ClassVar[str]
    depth_limit: ClassVar[int | None] = None
    """How many calls may nest, if the language has a limit of its own. Passing it is a `Fault`."""
    numbers: ClassVar[tuple[int, int] | None]
    """The least and greatest integer, or `None` if every number is a float."""
    nothing: ClassVar[Any]
    """What a call gives that has no result."""
    null: ClassVar[Any] = None
    """What a host's `None` is. Its `True` and `False` are themselves."""
    plain: ClassVar[Kind]
    """Among `FLOAT` and `STR`, the kinds whose every value crosses as it is, both ways."""
    token_classes: ClassVar[Mapping[str, str]]
    """Which kinds of token are a `string`, a `number`, a `comment` or a `directive`."""

    @abstractmethod
    def fold(self, name: str) -> str:
        """Return the spelling that all the spellings of one name share."""

    @abstractmethod
    def compile(self, context: Context) -> Module:
        """Compile as much as can be. With errors in the report the module is never run.

        It may raise `Abandoned`, `TooDeepError` or `TooLargeError`, and nothing else.
        """

    @abstractmethod
    def specimens(self) -> Iterable[str]:
        """Return programs that use each form of the primitives that `compile` makes on demand.

        The native loop's handlers are built before any script is seen, from these.
        """

    @abstractmethod
    def driver(self, instance: Instance) -> Driver: ...

    @abstractmethod
    def stored(self) -> "Stored":
        """Return how its scripts' state goes into a save."""

    @abstractmethod
    def entry_points(self, module: Module) -> Iterable[EntryPoint]: ...

    @abstractmethod
    def top_levels(self, module: Module) -> Iterable[Function]:
        """Return the functions that give the globals their first values, and run only once."""

    def storage(self, value: Any) -> list[Any] | dict[Any, Any] | None:
        """Return the very list or dict with the members of a container that `from_host` made."""
        return value if type(value) in (list, dict) else None

    @abstractmethod
    def to_host(self, task: Task, value: Any) -> Any:
        """Convert the outermost level of a value, and leave the members of a container as they are.

        Give `None`, a `bool`, an `int`, a `float`, a `str`, a `list` or a `dict` with plain keys,
        which the caller will not change. Give anything else back as it is.
        """

    def members(self, task: Task, value: Any) -> Any:
        """Do as `to_host` does, for a person to look at, who may see more than a host can take."""
        return self.to_host(task, value)

    def contents(self, task: Task, held: Any) -> Any:
        """Return the value of a variable that holds `held`, which may be a place, or `MISSING`."""
        return held.value if type(held) is Cell else held

    def store_through(self, task: Task, held: Any, value: Any) -> bool:
        """Store to the place `held`, and return whether it is one."""
        if type(held) is Cell:
            held.value = value
        return type(held) is Cell

    def globals_seen_by(self, module: Module, function: Function) -> dict[str, str]:
        """Return the key of each global variable, by the name that `function` would use."""
        return {name: key for key, name in module.spellings.items()}

    @abstractmethod
    def from_host(self, task: Task, value: Any) -> Any:
        """Convert a number, a `str`, a `list` or a `dict`, or raise `Fault` if it does not fit.

        A list or dict is new, paid for and now the script's; its members are converted already.
        """

    @abstractmethod
    def text(self, task: Task, value: Any) -> str:
        """Return `value` as the language prints it."""

    @abstractmethod
    def library(self) -> Iterable[Symbol]:
        """Describe each built-in name, from the declarations of the primitives."""

    @abstractmethod
    def keywords(self) -> Iterable[str]:
        """Return each keyword in its usual spelling."""

    @abstractmethod
    def scanner(self) -> Scanner: ...

    @abstractmethod
    def tokens(self, source: Source) -> Iterator[Token]:
        """Yield the scanner's tokens, whatever the text. Between them lie blanks and comments."""

    @abstractmethod
    def parse(self, context: Context) -> object:
        """Report the mistakes of syntax alone. It may raise as `compile` does."""

    @abstractmethod
    def layout(self, source: Source) -> "Layout":
        """Lay out the tokens of one file. After a mistake of syntax, the rest is a guess."""

    def types(self) -> Iterable[Symbol]:
        """Describe the built-in types that a declaration may name, and their fields."""
        return ()

    def hooks(self) -> Iterable[Symbol]:
        """Describe each function that the engine calls by its name, if a script declares it."""
        return ()

    @abstractmethod
    def prompt(self) -> "Prompt":
        """Begin a program that is written one entry at a time."""
