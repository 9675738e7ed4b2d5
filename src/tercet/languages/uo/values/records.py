"""The Structures and Classes of one program."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tercet.languages.uo.values.conversions import CONVERTERS, DEFAULTS
from tercet.languages.uo.values.objects import (
    HOST_NULL,
    ClassInstance,
    Composite,
    Field,
    Structure,
    describe,
    with_article,
)
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.kinds import ANY, BOOL, FALSE, NONE, OBJECT
from tercet.runtime.primitive import AnyPrimitive, Held, Primitive, primitive
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import record_class
from tercet.runtime.weak import WeakValues

__all__ = ["Field", "Method", "Property", "Types", "is_structure"]

MAX_INLINE_FIELDS = 24
"""A value with more fields than this is made by Python, to keep machine code small."""


class Method(NamedTuple):
    name: str
    key: str
    private: bool = False


class Property(NamedTuple):
    name: str
    getter: str | None
    setter: str | None
    private: bool = False


# A type that a reload leaves as it was keeps its class, so its old values keep their fast paths.
_classes: WeakValues[type[Composite]] = WeakValues()


def _interned(base: type[Composite], name: str, fields: tuple[Field, ...]) -> type[Composite]:
    cls = _classes.get((base, name, fields))
    if cls is None:
        positions = {field.name.lower(): position for position, field in enumerate(fields)}
        cls = record_class(base, len(fields), type_name=name, fields=fields, positions=positions)
        _classes[base, name, fields] = cls
    return cls


def build(cls: type[Composite], values: Sequence[Any]) -> Composite:
    made = cls()
    for slot, value in zip(cls.slots, values, strict=True):
        setattr(made, slot, value)
    return made


def pay_for(task: Task, cls: type[Composite]) -> None:
    task.allocate(OBJECT_BYTES + ELEMENT_BYTES * len(cls.slots))
    if len(cls.slots) > MAX_INLINE_FIELDS:
        task.pay(len(cls.slots))


class Types:
    """Add every type before asking anything. A type is named by its key or by its full name."""

    def __init__(self) -> None:
        self.classes: dict[str, type[Composite]] = {}
        self.routines: dict[str, dict[str, Method | Property]] = {}
        """The members of each Class that are code, by their folded names."""
        self._defaults: dict[str, Any] = dict(DEFAULTS)
        self._made: dict[tuple[object, str], AnyPrimitive] = {}

    def add_structure(self, name: str, fields: Sequence[Field]) -> None:
        self.classes[name] = _interned(Structure, name, tuple(fields))

    def add_class(
        self, name: str, fields: Sequence[Field], members: Sequence[Method | Property]
    ) -> None:
        self.classes[name] = _interned(ClassInstance, name, tuple(fields))
        self.routines[name] = {member.name.lower(): member for member in members}

    def default(self, name: str) -> Any:
        """Return what a variable of the type starts as. A cycle, a load error, is cut with Unit."""
        path = [name]
        while path:
            current = path[-1]
            cls = self.classes.get(current)
            if cls is None or not issubclass(cls, Structure):
                path.pop()
            elif current not in self._defaults:
                self._defaults[current] = None
                path += {
                    field.type: None for field in cls.fields if field.type not in self._defaults
                }
            elif self._defaults[path.pop()] is None:
                values = [self._defaults.get(field.type) for field in cls.fields]
                self._defaults[current] = build(cls, values)
        return self._defaults.get(name)

    def converter(self, name: str) -> AnyPrimitive | None:
        if name in DEFAULTS:
            return CONVERTERS.get(name)
        return self._once(self._converter, name)

    def allocator(self, name: str) -> AnyPrimitive:
        """Return what makes an instance with its fields at their defaults."""
        return self._once(self._allocator, name)

    def tester(self, name: str) -> AnyPrimitive:
        return self._once(self._tester, name)

    def _once(self, make: Callable[[str], AnyPrimitive], name: str) -> AnyPrimitive:
        key = make.__name__, name
        if key not in self._made:
            self._made[key] = make(name)
        return self._made[key]

    def _converter(self, name: str) -> AnyPrimitive:
        def convert(value: Any) -> Any:
            # By name, since a value made before a reload may have other fields.
            if (
                value is None
                or value is HOST_NULL
                or (isinstance(value, Composite) and value.type_name == name)
            ):
                return value
            raise Fault(f"Only {with_article(name)} can be stored here, not {describe(value)}")

        declared = Primitive(
            f"uo.as[{name}]", convert, returns=lambda kind: kind & (OBJECT | NONE), temporary=True
        )
        if name in self.classes:
            declared.case(self.classes[name])(lambda value: value)
        declared.case(NONE)(lambda value: None)
        return declared

    def _allocator(self, name: str) -> AnyPrimitive:
        cls = self.classes[name]
        values = [self.default(field.type) for field in cls.fields]

        def allocate(task: Task) -> Composite:
            pay_for(task, cls)
            return build(cls, values)

        declared = Primitive(f"uo.new[{name}]", allocate, returns=OBJECT, temporary=True)
        if len(values) <= MAX_INLINE_FIELDS:
            declared.case()(lambda: fast.clone(fast.constant(build(cls, values))))
        return declared

    def _tester(self, name: str) -> AnyPrimitive:
        cls = self.classes[name]

        def test(value: Held) -> bool:
            return type(value) is cls

        declared = Primitive(f"uo.is[{name}]", test, returns=_if_object, temporary=True)
        declared.case(ANY)(lambda value: fast.matches(value, cls))
        return declared


def _if_object(kind: int) -> int:
    return BOOL if kind & OBJECT else FALSE


@primitive("uo.is_structure", returns=_if_object)
def is_structure(value: Held) -> bool:
    return isinstance(value, Structure)
