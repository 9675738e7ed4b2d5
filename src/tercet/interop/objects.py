"""The host's objects in a script's hands: only what was exposed can be reached."""

import inspect
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, cast

from tercet.errors import UsageError
from tercet.interop.annotations import Types
from tercet.interop.api import Exposure
from tercet.interop.copies import Copies, Copy
from tercet.interop.marshal import Marshaller
from tercet.interop.shapes import ANYTHING, REAL, WHOLE, InstanceShape, MismatchError, Shape
from tercet.interop.signatures import HOST_CALL_STEPS, Signature
from tercet.languages.contract import Language
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.host import ATTRIBUTE_STEPS, HostClass, HostObject, Shortcuts
from tercet.runtime.kinds import OBJECT, kind_of
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.scheduler.fiber import Fiber
from tercet.source.diagnostics import nearest
from tercet.source.symbols import Symbol
from tercet.source.text import clip

# A name can be spelt in many ways, where case is ignored.
_MAX_SPELLINGS = 10_000
_NO_SHORTCUTS = Shortcuts()
_COPY_FIRST = "To work on it, make a copy first"


class ExposedClass(HostClass):
    """An `Exposure` fitted to one language. Its tables are keyed by folded names."""

    __slots__ = (
        "__dict__",
        "_shortcuts",
        "labels",
        "readable",
    )

    _shortcuts: Shortcuts

    def __init__(self, cls: type, exposure: Exposure, language: Language, types: Types) -> None:
        self.name = cls.__name__
        self.save, self.restore = exposure.save, exposure.restore
        self.fold = fold = language.fold
        self._shortcuts, self._for_reading = Shortcuts(), Shortcuts()
        self._for_reading.readable = self._shortcuts.readable
        self.readable: dict[str, str] = {fold(name): name for name in exposure.read}
        self.labels: dict[str, str] = {name: f"{self.name}.{name}" for name in exposure.read}
        self.writable = {fold(name): _declared_shape(cls, name, types) for name in exposure.write}
        self.methods: dict[str, Signature] = {}
        for name in exposure.call:
            bound = inspect.isfunction(inspect.getattr_static(cls, name))
            self.methods[fold(name)] = Signature(name, getattr(cls, name), types, bound=bound)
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

    def wrap(self, target: object, *, direct: bool) -> HostObject:
        cls, shortcuts = type(target), self._shortcuts
        if not direct or cls.__getattribute__ is not object.__getattribute__:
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
        tape = task.instance.tape
        if tape is None:
            return self._get(task, owner, name)
        return tape.give(task, self._get, task, owner, name)

    @compiled
    def _get(self, task: Task, owner: HostObject, name: str) -> Any:
        attribute = self._shortcuts.readable.get(name) or self._find(name)
        task.fuel -= ATTRIBUTE_STEPS
        instance = cast(Fiber, task).instance
        instance.write_back(task, False)
        present = task.call_host(self.labels[attribute], getattr, owner.target, attribute)
        value = instance.marshaller.give(task, present)
        if kind_of(value) == OBJECT and type(value) is not HostObject:
            self._watch(task, owner, attribute, value)
        return value

    def _watch(self, task: Task, owner: HostObject, attribute: str, value: Any) -> None:
        instance = cast(Fiber, task).instance
        if instance.language.storage(value) is not None:
            copy = Copy(value, instance.language.storage, self.lander(owner, attribute))
            task.allocate(copy.weight * 8)
            instance.copies = copies = instance.copies or Copies()
            copies.add(task, copy)
            instance.copies, task.call_mark = copies, -1

    def lander(self, owner: HostObject, attribute: str) -> "partial[None]":
        return partial(self._land, owner, attribute)

    def _land(self, owner: HostObject, attribute: str, task: Task, copy: Copy) -> None:
        """Write back a copy that may have changed."""
        marshaller, key = _marshaller(task), self.fold(attribute)
        subject = f"`{attribute}` of {self.name}"
        reach = partial(task.call_host, self.labels[attribute])
        if copy.was(marshaller.give(task, marshaller.take(task, copy.value))):
            return
        if key not in self.writable:
            raise Fault(f"{subject} is read-only, but the script has changed it", _COPY_FIRST)
        current = reach(getattr, owner.target, attribute)
        shape = self.writable[key] or _shape_like(current, marshaller)
        new = shape.require(task, marshaller, copy.value, subject)
        fresh = marshaller.give(task, current)
        if not copy.was(fresh):
            message = f"{subject} has changed since the script read it, so its change cannot land"
            raise Fault(message, "Read it again just before you change it")
        if not reach(_survives, task, marshaller, shape, fresh, current):
            message = f"{subject} holds values that would come back as other types"
            raise Fault(message, "The host must annotate it")
        self._note_stored(task, owner, key, new)
        cls = type(owner.target)
        guarded = isinstance(inspect.getattr_static(cls, attribute, None), property)
        if (
            guarded
            or cls.__setattr__ is not object.__setattr__
            or reach(_merged, current, new) is new
        ):
            reach(setattr, owner.target, attribute, new)

    def _note_stored(self, task: Task, owner: HostObject, key: str, taken: Any) -> None:
        if type(taken) not in (int, float, bool) or owner.stored:
            task.allocate(size := _marshaller(task).check_size(task, (taken,)))
            owner.stored = (owner.stored or {}) | {key: size}

    def _find(self, name: str) -> str:
        if (attribute := self.readable.get(self.fold(name))) is None:
            raise self.refusal(name, "read")
        _remember(self._shortcuts.readable, name, attribute)
        return attribute

    def set(self, task: Task, owner: HostObject, name: str, value: Any) -> None:
        if (tape := task.instance.tape) is None:
            self._set(task, owner, name, value)
        else:
            tape.take(task, "set", value, self._set, task, owner, name, value)

    def _set(self, task: Task, owner: HostObject, name: str, value: Any) -> None:
        key = self.fold(name)
        if key not in self.writable:
            raise self.refusal(name, "write")
        task.pay(ATTRIBUTE_STEPS)
        cast(Fiber, task).instance.write_back(task, False)
        attribute, marshaller, declared = self.readable[key], _marshaller(task), self.writable[key]
        reach = partial(task.call_host, self.labels[attribute])
        shape = declared or _shape_like(reach(getattr, owner.target, attribute, None), marshaller)
        taken = shape.require(task, marshaller, value, f"`{attribute}` of {self.name}")
        self._note_stored(task, owner, key, taken)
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


def _survives(task: Task, marshaller: Marshaller, shape: Shape, fresh: Any, current: Any) -> bool:
    """Whether the host's value is the same after a round trip, which has made `fresh` of it."""
    try:
        return bool(shape.take(task, marshaller, fresh) == current)
    except MismatchError:
        return False


def _remember(table: dict[str, str], name: str, attribute: str) -> None:
    if len(table) < _MAX_SPELLINGS:
        table[name] = sys.intern(attribute)


def _marshaller(task: Task) -> Marshaller:
    return cast(Fiber, task).instance.marshaller


def _declared_shape(cls: type, name: str, types: Types) -> Shape | None:
    """Find an attribute's annotation: on its property, or in its class."""
    homes: list[tuple[Any, str]] = [(base, name) for base in cls.__mro__]
    member = inspect.getattr_static(cls, name, None)
    if isinstance(member, property):
        homes.insert(0, (member.fget, "return"))
    owner = f"{cls.__name__}.{name}"
    for home, key in homes:
        annotations = inspect.get_annotations(home)
        if key in annotations:
            return types.shape(types.resolve(annotations[key], home, owner), owner)
    return None


def _shape_like(present: Any, marshaller: Marshaller) -> Shape:
    """An attribute with no annotation keeps the type that it has."""
    if present is None:
        return ANYTHING
    cls = type(present)
    known = next((base for base in cls.__mro__ if base in marshaller.classes), cls)
    try:
        return marshaller.api.types.shape(known, "")
    except UsageError:
        return InstanceShape(known)


def _merged(current: Any, new: Any) -> Any:
    """Make `current` like `new` in place if it can be, keeping the unchanged members."""
    if type(current) is type(new) and current == new:
        return current
    if isinstance(current, dict) and type(new) is dict:
        for key in current.keys() - new.keys():
            del current[key]
        for key, member in new.items():
            current[key] = _merged(current[key], member) if key in current else member
    elif isinstance(current, list) and type(new) is list:
        shift = len(current) - len(new)
        for at, member in enumerate(new):
            near = (current[place] for place in (at, at + shift) if 0 <= place < len(current))
            new[at] = next(
                (old for old in near if type(old) is type(member) and old == member), member
            )
        current[:] = new
    else:
        return new
    return current
