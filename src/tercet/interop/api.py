"""What a host offers to scripts."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, overload

from tercet.errors import UsageError
from tercet.runtime.values import MISSING

if TYPE_CHECKING:
    from tercet.interop.annotations import Types
    from tercet.interop.conversions import Conversion

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_PLAIN_CLASSES = (object, int, float, str, bool, list, tuple, dict)


class Exposure(NamedTuple):
    read: tuple[str, ...]
    write: tuple[str, ...]
    call: tuple[str, ...]
    save: Callable[[Any], Any] | None
    restore: Callable[[Any], Any] | None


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
        self.repeatable: list[Callable[..., Any]] = []
        self.aliases: dict[tuple[str, int], Mapping[str, str]] = {}
        """By a function's name and its place among those of that name."""
        self.classes: dict[type, Exposure] = {}
        self.variables: dict[str, Declaration] = {}
        self.events: dict[str, Callable[..., Any]] = {}
        self.conversions: dict[type, Conversion] = {}
        self.bindings: dict[str, Any] = {}
        """This Api fitted to each language that has asked, until it next changes."""
        self._spellings: dict[str, str] = {}

    @overload
    def function(
        self,
        function: F,
        /,
        *,
        name: str | None = None,
        repeatable: bool = False,
        aliases: Mapping[str, str] | None = None,
    ) -> F: ...
    @overload
    def function(
        self,
        /,
        *,
        name: str | None = None,
        repeatable: bool = False,
        aliases: Mapping[str, str] | None = None,
    ) -> Callable[[F], F]: ...
    def function(
        self,
        function: F | None = None,
        /,
        *,
        name: str | None = None,
        repeatable: bool = False,
        aliases: Mapping[str, str] | None = None,
    ) -> F | Callable[[F], F]:
        """Offer a function, plain or `async`. Its annotations and defaults are enforced.

        `name` may hold dots. Functions may share a name if no count of arguments suits two. An
        async one that is `repeatable` is called again if its script was saved while it waited.
        `aliases` maps further names for named arguments to the parameters that they mean.
        """
        if function is None:
            return partial(self.function, name=name, repeatable=repeatable, aliases=aliases)
        if not callable(function):
            raise UsageError(f"{function!r} is not a function. To rename one, write name=...")
        from tercet.interop.signatures import check_aliases, check_overloads

        name = name or getattr(function, "__name__", "")
        overloads = [*self.functions.get(name, ()), function]
        check_overloads(name, overloads)
        if aliases:
            check_aliases(name, function, aliases)
        self._check_constraints(name, function)
        self._claim(name, again=name in self.functions)
        if aliases:
            self.aliases[name, len(overloads) - 1] = dict(aliases)
        self.functions[name] = overloads
        self.repeatable += [function] * repeatable
        return function

    def expose(
        self,
        cls: type,
        *,
        read: Iterable[str] = (),
        write: Iterable[str] = (),
        call: Iterable[str] = (),
        save: Callable[[Any], Any] | None = None,
        restore: Callable[[Any], Any] | None = None,
    ) -> None:
        """Let instances of `cls` cross, with only these attributes and methods within reach.

        What may be written may also be read. A subclass obeys its nearest exposed base. In a
        save an instance goes by the key that `save` gives, from which `restore` finds it again.
        """
        if not isinstance(cls, type) or cls in _PLAIN_CLASSES:
            raise UsageError(f"Only a class of the host's own can be exposed, not {cls!r}")
        if cls in self.classes:
            raise UsageError(f"`{cls.__name__}` is already exposed")
        if any(isinstance(names, str) for names in (read, write, call)):
            raise UsageError('Give a list of names, as in read=["hp"]')
        if (save is None) != (restore is None):
            raise UsageError("Give both save= and restore=, or neither")
        if save and any(c.__name__ == cls.__name__ and it.save for c, it in self.classes.items()):
            raise UsageError(f"A save could not tell this `{cls.__name__}` from the other one")
        written = tuple(write)
        exposure = Exposure(
            tuple(dict.fromkeys((*read, *written))), written, tuple(call), save, restore
        )
        spellings: dict[str, str] = {}
        for member in (*exposure.read, *exposure.call):
            if not member.isidentifier():
                raise UsageError(f"`{member}` is not the name of an attribute")
            _claim(spellings, member, again=False)
        for method in exposure.call:
            if not callable(getattr(cls, method, None)):
                raise UsageError(f"`{cls.__name__}` has no method `{method}`")
        self.classes[cls] = exposure
        self._changed()

    def declare(
        self, name: str, annotation: Any = Any, *, default: Any = MISSING, doc: str = ""
    ) -> None:
        """Declare a read-only variable, whose value each script gets from `Engine.load`."""
        self._claim(name, again=False)
        self.variables[name] = Declaration(annotation, default, doc)

    def event(self, function: F, /) -> F:
        """Declare what `Script.raise_event` may raise, by a function with no body.

        A script's handler is checked against it when it is compiled, and the values at each raise.
        """
        name = getattr(function, "__name__", "")
        if not callable(function) or not name.isidentifier():
            raise UsageError(f"An event is declared by a function with its name, not {function!r}")
        self._check_constraints(name, function)
        self._claim(name, again=False)
        self.events[name] = function
        return function

    def convert(
        self, cls: type[T], *, to_script: Callable[[T], Any], from_script: Callable[[Any], T]
    ) -> None:
        """Let values of `cls` cross as simpler ones. `from_script` refuses by any exception."""
        from tercet.interop.conversions import Conversion

        if not isinstance(cls, type) or cls in _PLAIN_CLASSES or cls in self.classes:
            raise UsageError(f"Only a class that is not plain or exposed can be converted: {cls!r}")
        self.conversions[cls] = Conversion(to_script, from_script)
        self._changed()

    @cached_property
    def types(self) -> "Types":
        from tercet.interop.annotations import Types

        return Types(self.classes, self.conversions)

    def _changed(self) -> None:
        self.bindings = {}
        vars(self).pop("types", None)

    def _check_constraints(self, name: str, function: Callable[..., Any]) -> None:
        """Refuse at once what cannot be enforced. Its types may yet be exposed, and so wait."""
        for annotation in getattr(function, "__annotations__", {}).values():
            if notes := getattr(annotation, "__metadata__", None):
                self.types.shape(Annotated[Any, *notes], name)

    def _claim(self, name: str, *, again: bool) -> None:
        if not all(part.isidentifier() for part in name.removesuffix("$").split(".")):
            raise UsageError(f"`{name}` is no name that a script can write. Give one with name=")
        _claim(self._spellings, name, again=again)
        self._changed()


def _claim(spellings: dict[str, str], name: str, *, again: bool) -> None:
    other = spellings.get(name.casefold())
    if other is not None and other != name:
        raise UsageError(f"`{name}` and `{other}` differ only in case, which some languages ignore")
    if other is not None and not again:
        raise UsageError(f"`{name}` is already taken")
    spellings[name.casefold()] = name
