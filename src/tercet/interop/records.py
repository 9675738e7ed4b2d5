"""The host's types that cross by value: records, enums, and those with a conversion."""

import dataclasses
import sys
import typing
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from tercet.interop.conversions import Conversion
from tercet.interop.marshal import Marshaller, describe, open_dict
from tercet.interop.shapes import MismatchError, Shape, Stage, build, take_member
from tercet.runtime.task import Task
from tercet.source.diagnostics import nearest
from tercet.source.text import clip


class Field(NamedTuple):
    annotation: Any
    required: bool
    derived: bool = False
    """Whether the record works it out for itself, whatever a script says."""


def is_model(cls: type) -> bool:
    pydantic = sys.modules.get("pydantic")
    return pydantic is not None and issubclass(cls, pydantic.BaseModel)


def is_typed_dict(cls: type) -> bool:
    return issubclass(cls, dict) and hasattr(cls, "__required_keys__")


def field_names(cls: Any) -> list[str] | None:
    """Give those of a dataclass, a named tuple or a pydantic model. A `TypedDict` is a dict."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return [*cls._fields]
    return [*cls.model_fields] if is_model(cls) else None


def as_dict(names: list[str], record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names} | (
        getattr(record, "__pydantic_extra__", None) or {}
    )


def fields_of(cls: Any, names: Mapping[str, Any]) -> dict[str, Field]:
    """`names` are for annotations that are quoted."""
    if is_model(cls):
        return {n: Field(f.annotation, f.is_required()) for n, f in cls.model_fields.items()}
    hints = typing.get_type_hints(cls, localns={**names, cls.__name__: cls}, include_extras=True)
    if is_typed_dict(cls):
        return {name: Field(hint, name in cls.__required_keys__) for name, hint in hints.items()}
    if not dataclasses.is_dataclass(cls):
        return {n: Field(hints.get(n, Any), n not in cls._field_defaults) for n in cls._fields}
    return {
        each.name: Field(
            hints[each.name],
            each.init and each.default is each.default_factory is dataclasses.MISSING,
            not each.init,
        )
        for each in dataclasses.fields(cls)
    }


class RecordShape(Shape):
    """A script has it as a dictionary, or as a record of its own with the same fields."""

    def __init__(self, cls: Any, fields: dict[str, Field]) -> None:
        self.cls = cls
        self.fields = fields
        self.shapes: dict[str, Shape] = {}
        """Filled afterwards, as a record may hold its own kind."""
        self.wanted = f"a record like {cls.__name__}"
        self._open = is_model(cls) and cls.model_config.get("extra") == "allow"
        self._make: Callable[[dict[str, Any]], Any] = lambda members: cls(**members)
        if is_model(cls):
            self._make = lambda members: cls.model_validate(members, by_alias=False, by_name=True)

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        plain = marshaller.outermost(task, value)
        if not isinstance(plain, dict):
            raise MismatchError(describe(plain))
        members: dict[str, Any] = {}
        with Stage(task, members) as depth:
            for key, item in open_dict(task, plain, depth).items():
                name = self._field_for(key, marshaller)
                if name in members:
                    raise MismatchError(f"a record that has `{name}` twice")
                if name not in self.fields:
                    members[name] = marshaller.take(task, item, depth + 1)
                elif not self.fields[name].derived:
                    members[name] = take_member(self.shapes[name], task, marshaller, item, name)
        for name, field in self.fields.items():
            if field.required and name not in members:
                raise MismatchError(f"a record with no `{name}`")
        return build(task, "a record", self._make, members)

    def _field_for(self, key: Any, marshaller: Marshaller) -> str:
        if key in self.fields:
            return str(key)
        if type(key) is not str:
            raise MismatchError(f"a dictionary with {describe(key)} as a key")
        fold = marshaller.language.fold
        if found := next((name for name in self.fields if fold(name) == fold(key[:256])), None):
            return found
        if self._open:
            return key
        hint = f". Did you mean `{match}`?" if (match := nearest(key, self.fields)) else ""
        raise MismatchError(f"a record with `{clip(key, 64)}`, which is no field of that{hint}")

    def holds(self, value: Any) -> bool:
        if not is_typed_dict(self.cls):
            return isinstance(value, self.cls)
        return isinstance(value, Mapping) and all(
            self.shapes[name].holds(value[name]) if name in value else not field.required
            for name, field in self.fields.items()
        )


class ConvertedShape(Shape):
    def __init__(self, cls: type, conversion: Conversion) -> None:
        self.cls = cls
        self.wanted = conversion.wanted or f"a value of type {cls.__name__}"
        self._from_script = conversion.from_script

    def take(self, task: Task, marshaller: Marshaller, value: Any) -> Any:
        plain = marshaller.checked(task, marshaller.take(task, value))
        if plain is None:
            raise MismatchError(describe(plain))
        return build(task, describe(plain), self._from_script, plain)

    def holds(self, value: Any) -> bool:
        return isinstance(value, self.cls)


def enum_conversion(cls: type[Enum]) -> Conversion:
    """A member crosses as its value."""
    values = (f'"{each.value}"' if type(each.value) is str else str(each.value) for each in cls)
    return Conversion(lambda member: member.value, cls, clip(" or ".join(values), 200))
