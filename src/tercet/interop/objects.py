"""The host's objects in a script's hands: only what was exposed can be reached."""

import inspect
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, cast

from tercet.errors import clip
from tercet.interop.api import Exposure
from tercet.interop.marshal import Marshaller
from tercet.interop.shapes import ANYTHING, REAL, SIMPLE, WHOLE, InstanceShape, Shape, shape_of
from tercet.interop.signatures import HOST_CALL_STEPS, Signature, resolve
from tercet.languages.contract import Language
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.host import ATTRIBUTE_STEPS, HostClass, HostObject, Shortcuts
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.scheduler.fiber import Fiber
from tercet.source.diagnostics import nearest
from tercet.source.symbols import Symbol

# A name can be spelt in many ways, where case is ignored.
_MAX_SPELLINGS = 10_000
_NO_SHORTCUTS = Shortcuts()


class ExposedClass(HostClass):
    """An `Exposure` fitted to one language. Its tables are keyed by folded names."""

    __slots__ = (
        "__dict__",
        "_shortcuts",
        "labels",
        "readable",
    )

    _shortcuts: Shortcuts

    def __init__(
        self, cls: type, exposure: Exposure, language: Language, exposed: Collection[type]
    ) -> None:
        self.name = cls.__name__
        self.fold = fold = language.fold
        self._shortcuts, self._for_reading = Shortcuts(), Shortcuts()
        self._for_reading.readable = self._shortcuts.readable
        self.readable: dict[str, str] = {fold(name): name for name in exposure.read}
        self.labels: dict[str, str] = {name: f"{self.name}.{name}" for name in exposure.read}
        self.writable = {fold(name): _declared_shape(cls, name, exposed) for name in exposure.write}
        self.methods: dict[str, Signature] = {}
        for name in exposure.call:
            bound = inspect.isfunction(inspect.getattr_static(cls, name))
            self.methods[fold(name)] = Signature(name, getattr(cls, name), exposed, bound=bound)
        self.symbol = Symbol(self.name, "type", doc=cls.__doc__ or "")

    def members(self) -> Iterable[Symbol]:
        for name in self.readable.values():
            fixed = self.fold(name) not in self.writable
            yield Symbol(name, "field", parent=self.symbol, signature=name, read_only=fixed)
        for method in self.methods.values():
            yield Symbol(
                method.name,
                "method",
                parent=self.symbol,
                signature=method.text,
                parameters=method.spellings,
                doc=method.doc,
            )

    def wrap(self, target: object) -> HostObject:
        cls, shortcuts = type(target), self._shortcuts
        if cls.__getattribute__ is not object.__getattribute__:
            shortcuts = _NO_SHORTCUTS
        elif cls.__setattr__ is not object.__setattr__:
            shortcuts = self._for_reading
        return HostObject(target, self, shortcuts)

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

    @compiled
    def get(self, task: Task, owner: HostObject, name: str) -> Any:
        attribute = self._shortcuts.readable.get(name) or self._find(name)
        task.fuel -= ATTRIBUTE_STEPS
        value = task.call_host(self.labels[attribute], getattr, owner.target, attribute)
        return cast(Fiber, task).instance.marshaller.give(task, value)

    def _find(self, name: str) -> str:
        if (attribute := self.readable.get(self.fold(name))) is None:
            raise self.refusal(name, "read")
        _remember(self._shortcuts.readable, name, attribute)
        return attribute

    def set(self, task: Task, owner: HostObject, name: str, value: Any) -> None:
        key = self.fold(name)
        if key not in self.writable:
            raise self.refusal(name, "write")
        task.pay(ATTRIBUTE_STEPS)
        attribute, marshaller, declared = self.readable[key], _marshaller(task), self.writable[key]
        reach = partial(task.call_host, self.labels[attribute])
        shape = declared or _shape_like(reach(getattr, owner.target, attribute, None), marshaller)
        taken = shape.require(task, marshaller, value, f"`{attribute}` of {self.name}")
        if type(taken) in (str, list, tuple, dict) or owner.stored:
            task.allocate(size := marshaller.check_size(task, (taken,)))
            owner.stored = (owner.stored or {}) | {key: size}
        reach(setattr, owner.target, attribute, taken)
        if owner.shortcuts is self._shortcuts:
            for number, table in ((WHOLE, self._shortcuts.wholes), (REAL, self._shortcuts.reals)):
                if shape is number:
                    _remember(table, name, attribute)

    def call(self, task: Task, owner: HostObject, name: str, args: Sequence[Any]) -> Outcome:
        method = self.methods.get(self.fold(name))
        if method is None:
            raise self.refusal(name, "call")
        task.pay(HOST_CALL_STEPS)
        bound = task.call_host(f"{self.name}.{method.name}", getattr, owner.target, method.name)
        return method.call(task, bound, args)


def _remember(table: dict[str, str], name: str, attribute: str) -> None:
    if len(table) < _MAX_SPELLINGS:
        table[name] = sys.intern(attribute)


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
