"""Reads the host's annotations as shapes, and knows how each of its classes crosses."""

import inspect
import sys
import types
import typing
from collections import abc
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from functools import partial
from typing import Any

from tercet.errors import UsageError
from tercet.interop import records, shapes
from tercet.interop.callbacks import Lent
from tercet.interop.conversions import STANDARD, Conversion
from tercet.interop.shapes import ANYTHING, Shape

_SERIES: dict[Any, type] = {
    **dict.fromkeys((list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection), list),
    **dict.fromkeys((set, abc.Set), set),
    frozenset: frozenset,
}
_WRAPPERS = (typing.Required, typing.NotRequired, typing.Final, typing.ClassVar)


class Types:
    """It stands for one `Api`, as that was at one moment."""

    def __init__(self, exposed: Collection[type], conversions: Mapping[type, Conversion]) -> None:
        self.exposed = [*exposed]
        self._conversions = {**STANDARD, **conversions}
        self._names = {cls.__name__: cls for cls in (*exposed, *conversions)}
        self._records: dict[type, Shape] = {}
        self._simplifiers: dict[type, Callable[[Any], Any] | None] = {}
        self._results: dict[Any, Shape] = {}

    def simplifier(self, cls: type) -> Callable[[Any], Any] | None:
        """Give what turns a value that crosses by value into one that is nearer to plain."""
        if cls not in self._simplifiers:
            self._simplifiers[cls] = self._find_simplifier(cls)
        return self._simplifiers[cls]

    def _find_simplifier(self, cls: Any) -> Callable[[Any], Any] | None:
        if conversion := self._conversion(cls):
            return conversion.to_script
        if (names := records.field_names(cls)) is not None:
            return partial(records.as_dict, names)
        return cls.item if shapes.is_numpy_scalar(cls) else None

    def fields(self, value: Any) -> Collection[Any]:
        """Give what a record holds, and nothing for any other value."""
        simplify = self.simplifier(type(value))
        return (
            simplify(value).values()
            if isinstance(simplify, partial) and simplify.func is records.as_dict
            else ()
        )

    def _conversion(self, cls: type) -> Conversion | None:
        found = next(filter(None, map(self._conversions.get, cls.__mro__)), None)
        return found or (records.enum_conversion(cls) if issubclass(cls, Enum) else None)

    def result_shape(self, annotation: Any) -> Shape:
        if not isinstance(annotation, type | types.GenericAlias):
            return self.shape(annotation, "returns")
        if annotation not in self._results:
            self._results[annotation] = self.shape(annotation, "returns")
        return self._results[annotation]

    def resolve(self, annotation: Any, home: Any, owner: str) -> Any:
        """Evaluate what is quoted in an annotation written in the function or class `home`."""
        if annotation is None:
            return types.NoneType
        members = annotation.__args__ if type(annotation) is types.UnionType else [annotation]
        if all(type(each) is type for each in members):
            return annotation
        home = inspect.unwrap(home.func if isinstance(home, partial) else home)
        module = sys.modules.get(getattr(home, "__module__", ""))
        names = getattr(home, "__globals__", vars(module) if module else {})
        holder = types.SimpleNamespace(__annotations__={"it": annotation})
        try:
            return typing.get_type_hints(holder, names, self._names, include_extras=True)["it"]
        except (NameError, SyntaxError, TypeError) as error:
            message = f"Cannot read the annotation {annotation!r} of `{owner}`: {error}"
            raise UsageError(message) from None

    def shape(self, annotation: Any, owner: str) -> Shape:
        """Read an annotation of `owner`, whose name is for the error if no value could cross."""
        if type(annotation) is type and annotation in shapes.SIMPLE:
            return shapes.SIMPLE[annotation]
        origin, args = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
        if origin is typing.Annotated:
            from tercet.interop.constraints import constrained

            return constrained(self.shape(args[0], owner), args[0], args[1:], owner)
        if origin is typing.Literal:
            return shapes.ChoiceShape(args)
        if origin is abc.Callable:
            return shapes.FunctionShape(self.shape(args[-1], owner) if args else ANYTHING)
        if isinstance(origin, typing.NewType):
            return self.shape(origin.__supertype__, owner)
        if any(origin is wrapper for wrapper in _WRAPPERS):
            return self.shape(args[0] if args else Any, owner)
        members = [self.shape(arg, owner) for arg in args if arg is not ...]
        if origin in (typing.Union, types.UnionType):
            return shapes.Either(members)
        if origin is tuple:
            fixed = bool(args) and args[-1] is not ...
            return shapes.Series(tuple, members or [ANYTHING], fixed=fixed)
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            return shapes.TableShape(*members or (ANYTHING, ANYTHING))
        if isinstance(origin, abc.Hashable) and origin in _SERIES:
            return shapes.Series(_SERIES[origin], members or [ANYTHING])
        if isinstance(origin, abc.Hashable) and origin in shapes.SIMPLE:
            return shapes.SIMPLE[origin]
        if isinstance(origin, type) and (found := self._of_class(origin)):
            return found
        raise UsageError(
            f"`{owner}` is annotated with {annotation!r}, which cannot cross to or from a script."
            " Use a plain type or a record, or list the class with Api.expose or Api.convert"
        )

    def _of_class(self, cls: type) -> Shape | None:
        if issubclass(cls, Lent):
            return shapes.FunctionShape(ANYTHING)
        if any(cls in each.__mro__ or each in cls.__mro__ for each in self.exposed):
            return shapes.InstanceShape(cls)
        if conversion := self._conversion(cls):
            return records.ConvertedShape(cls, conversion)
        if records.field_names(cls) is None and not records.is_typed_dict(cls):
            return None
        return self._records.get(cls) or self._record(cls)

    def _record(self, cls: type) -> Shape:
        try:
            fields = records.fields_of(cls, self._names)
        except NameError as error:
            raise UsageError(f"Cannot read the annotations of `{cls.__name__}`: {error}") from None
        # Another thread must not find it unfinished, but its own fields must.
        draft = Types(self.exposed, self._conversions)
        made = records.RecordShape(cls, fields)
        draft._records = {**self._records, cls: made}
        for name, field in fields.items():
            try:
                made.shapes[name] = draft.shape(field.annotation, f"{cls.__name__}.{name}")
            except UsageError:
                if not records.is_model(cls):
                    raise
                made.shapes[name] = ANYTHING  # A model checks its own fields.
        self._records[cls] = made
        return made
