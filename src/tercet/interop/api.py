"""What a host offers to scripts."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar, overload

from tercet.errors import UsageError
from tercet.runtime.values import MISSING

F = TypeVar("F", bound=Callable[..., Any])


class Exposure(NamedTuple):
    read: tuple[str, ...]
    write: tuple[str, ...]
    call: tuple[str, ...]


class Declaration(NamedTuple):
    annotation: Any
    default: Any
    doc: str


class Api:
    """The functions, classes and variables that scripts may use. They get nothing else.

    One `Api` serves any number of engines and all the languages. An `incomplete` one has only
    some of a game's `UO.` commands, so a name close to one of them may be no slip, and loads.
    """

    def __init__(self, *, incomplete: bool = False) -> None:
        self.incomplete = incomplete
        self.functions: dict[str, list[Callable[..., Any]]] = {}
        self.classes: dict[type, Exposure] = {}
        self.variables: dict[str, Declaration] = {}
        self.bindings: dict[str, Any] = {}
        """This Api fitted to each language that has asked, until it next changes."""
        self._spellings: dict[str, str] = {}

    @overload
    def function(self, function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def function(self, /, *, name: str | None = None) -> Callable[[F], F]: ...
    def function(
        self, function: F | None = None, /, *, name: str | None = None
    ) -> F | Callable[[F], F]:
        """Offer a function, plain or `async`. Its annotations and defaults are enforced.

        `name` may hold dots. Functions may share a name if no count of arguments suits two.
        """
        if function is None:
            return lambda function: self.function(function, name=name)
        if not callable(function):
            raise UsageError(f"{function!r} is not a function. To rename one, write name=...")
        from tercet.interop.signatures import check_overloads

        name = name or getattr(function, "__name__", "")
        overloads = [*self.functions.get(name, ()), function]
        check_overloads(name, overloads)
        self._claim(name, again=name in self.functions)
        self.functions[name] = overloads
        return function

    def expose(
        self,
        cls: type,
        *,
        read: Iterable[str] = (),
        write: Iterable[str] = (),
        call: Iterable[str] = (),
    ) -> None:
        """Let instances of `cls` cross, with only these attributes and methods within reach.

        What may be written may also be read. A subclass obeys its nearest exposed base.
        """
        if not isinstance(cls, type) or cls in (object, int, float, str, bool, list, tuple, dict):
            raise UsageError(f"Only a class of the host's own can be exposed, not {cls!r}")
        if cls in self.classes:
            raise UsageError(f"`{cls.__name__}` is already exposed")
        if any(isinstance(names, str) for names in (read, write, call)):
            raise UsageError('Give a list of names, as in read=["hp"]')
        written = tuple(write)
        exposure = Exposure(tuple(dict.fromkeys((*read, *written))), written, tuple(call))
        spellings: dict[str, str] = {}
        for member in (*exposure.read, *exposure.call):
            if not member.isidentifier():
                raise UsageError(f"`{member}` is not the name of an attribute")
            _claim(spellings, member, again=False)
        for method in exposure.call:
            if not callable(getattr(cls, method, None)):
                raise UsageError(f"`{cls.__name__}` has no method `{method}`")
        self.classes[cls] = exposure
        self.bindings = {}

    def declare(
        self, name: str, annotation: Any = Any, *, default: Any = MISSING, doc: str = ""
    ) -> None:
        """Declare a read-only variable, whose value each script gets from `Engine.load`."""
        self._claim(name, again=False)
        self.variables[name] = Declaration(annotation, default, doc)

    def _claim(self, name: str, *, again: bool) -> None:
        if not all(part.isidentifier() for part in name.removesuffix("$").split(".")):
            raise UsageError(f"`{name}` is no name that a script can write. Give one with name=")
        _claim(self._spellings, name, again=again)
        self.bindings = {}


def _claim(spellings: dict[str, str], name: str, *, again: bool) -> None:
    other = spellings.get(name.casefold())
    if other is not None and other != name:
        raise UsageError(f"`{name}` and `{other}` differ only in case, which some languages ignore")
    if other is not None and not again:
        raise UsageError(f"`{name}` is already taken")
    spellings[name.casefold()] = name
