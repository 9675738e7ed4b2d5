"""The host's objects in a script's hands: only what was exposed can be reached."""

import inspect
from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

from tercet.errors import clip
from tercet.interop.api import Exposure
from tercet.interop.marshal import Marshaller
from tercet.interop.shapes import ANYTHING, SIMPLE, InstanceShape, Shape, shape_of
from tercet.interop.signatures import HOST_CALL_STEPS, Signature, resolve
from tercet.languages.contract import Language
from tercet.runtime.errors import Fault
from tercet.runtime.host import HostObject
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.scheduler.fiber import Fiber
from tercet.source.diagnostics import nearest
from tercet.source.symbols import Symbol

_ATTRIBUTE_STEPS = 50


class ExposedClass:
    """An `Exposure` fitted to one language. Its tables are keyed by folded names."""

    def __init__(
        self, cls: type, exposure: Exposure, language: Language, exposed: Collection[type]
    ) -> None:
        self.name = cls.__name__
        self.fold = fold = language.fold
        self.readable = {fold(name): name for name in exposure.read}
        self.labels = {name: f"{self.name}.{name}" for name in exposure.read}
        self.writable = {fold(name): _declared_shape(cls, name, exposed) for name in exposure.write}
        self.methods: dict[str, Signature] = {}
        for name in exposure.call:
            bound = inspect.isfunction(inspect.getattr_static(cls, name))
            self.methods[fold(name)] = Signature(name, getattr(cls, name), exposed, bound=bound)
        self.symbol = Symbol(self.name, "type", doc=cls.__doc__ or "")

    def members(self) -> Iterable[Symbol]:
        for name in self.readable.values():
            yield Symbol(name, "field", parent=self.symbol, signature=name)
        for method in self.methods.values():
            yield Symbol(
                method.name,
                "method",
                parent=self.symbol,
                signature=method.text,
                parameters=method.spellings,
                doc=method.doc,
            )

    def wrap(self, target: object) -> "ExposedObject":
        return ExposedObject(target, self)

    def refusal(self, name: str, use: str) -> Fault:
        """Word it alike whether or not the object has such an attribute, which is not told."""
        key = self.fold(name)
        if key in self.methods:
            return Fault(
                f"`{name}` is a method of {self.name}", f"Call it: {self.methods[key].text}"
            )
        if key in self.readable:
            problem = "is read-only" if use == "write" else "is not a method"
            return Fault(f"`{name}` of {self.name} {problem}")
        names = [*self.readable.values(), *(method.name for method in self.methods.values())]
        match = nearest(name, names)
        hint = f"Did you mean `{match}`?" if match else f"It has: {', '.join(names) or 'nothing'}"
        return Fault(f"{self.name} has no member `{clip(name, 64)}` for scripts", hint)


class ExposedObject(HostObject):
    __slots__ = ("exposed", "stored", "target")

    def __init__(self, target: object, exposed: ExposedClass) -> None:
        self.target = target
        self.exposed = exposed
        self.stored: dict[str, int] | None = None

    @property
    def type_name(self) -> str:
        return self.exposed.name

    @property
    def weight(self) -> int:
        return sum(self.stored.values()) if self.stored else 0

    def get(self, task: Task, name: str) -> Any:
        exposed = self.exposed
        attribute = exposed.readable.get(name) or exposed.readable.get(exposed.fold(name))
        if attribute is None:
            raise exposed.refusal(name, "read")
        task.fuel -= _ATTRIBUTE_STEPS
        value = task.call_host(exposed.labels[attribute], getattr, self.target, attribute)
        fiber: Fiber = task  # type: ignore[assignment]  # `cast` would cost a call
        return fiber.instance.marshaller.give(task, value)

    def set(self, task: Task, name: str, value: Any) -> None:
        key = self.exposed.fold(name)
        if key not in self.exposed.writable:
            raise self.exposed.refusal(name, "write")
        task.pay(_ATTRIBUTE_STEPS)
        attribute, marshaller = self.exposed.readable[key], _marshaller(task)
        shape = self.exposed.writable[key] or _shape_like(
            self._reach(task, getattr, attribute, None), marshaller
        )
        taken = shape.require(task, marshaller, value, f"`{attribute}` of {self.type_name}")
        if type(taken) in (str, list, tuple, dict) or self.stored:
            task.allocate(size := marshaller.check_size(task, (taken,)))
            self.stored = (self.stored or {}) | {key: size}
        self._reach(task, setattr, attribute, taken)

    def call(self, task: Task, name: str, args: Sequence[Any]) -> Outcome:
        method = self.exposed.methods.get(self.exposed.fold(name))
        if method is None:
            raise self.exposed.refusal(name, "call")
        task.pay(HOST_CALL_STEPS)
        return method.call(task, self._reach(task, getattr, method.name), args)

    def _reach(self, task: Task, access: Any, attribute: str, *args: Any) -> Any:
        return task.call_host(
            f"{self.type_name}.{attribute}", access, self.target, attribute, *args
        )


def _marshaller(task: Task) -> Marshaller:
    return cast(Fiber, task).instance.marshaller


def _declared_shape(cls: type, name: str, exposed: Collection[type]) -> Shape | None:
    """Find an attribute's annotation: on its property, or in its class."""
    homes: list[tuple[Any, str]] = [(base, name) for base in cls.__mro__]
    member = inspect.getattr_static(cls, name, None)
    if isinstance(member, property):
        homes.insert(0, (member.fget, "return"))
    owner = f"{cls.__name__}.{name}"
    for home, key in homes:
        annotations = inspect.get_annotations(home)
        if key in annotations:
            return shape_of(resolve(annotations[key], home, exposed, owner), exposed, owner)
    return None


def _shape_like(present: Any, marshaller: Marshaller) -> Shape:
    """An attribute with no annotation keeps the type that it has."""
    if present is None:
        return ANYTHING
    cls = type(present)
    if cls in SIMPLE or cls in (list, tuple, dict):
        return shape_of(cls, (), "")
    return InstanceShape(next((base for base in cls.__mro__ if base in marshaller.classes), cls))
