"""Values crossing between one script and its host. Containers are copied, and paid for."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from operator import index
from sys import getrefcount
from typing import TYPE_CHECKING, Any, cast

from tercet.interop.callbacks import Lent
from tercet.languages.contract import Handed
from tercet.library.fast_host import EXACT_IN_A_FLOAT
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault, LimitReached
from tercet.runtime.fast import SMALL
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import FLOAT, STR
from tercet.runtime.tape import Tape
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task
from tercet.runtime.weak import WeakValues
from tercet.scheduler.limits import spell_bytes
from tercet.source.text import clip

if TYPE_CHECKING:
    from tercet.interop.api import Api
    from tercet.interop.objects import ExposedClass
    from tercet.interop.shapes import Shape
    from tercet.scheduler.instance import ScriptInstance

# The host's own `repr`, `==` and `json` recurse, so nothing much deeper would be safe to hand it.
MAX_DEPTH = 100
_TOO_DEEP = (
    f"Data that is nested more than {MAX_DEPTH} deep, or that holds itself, cannot cross"
    " between script and host"
)
MEMBER_STEPS = 8
_PLAIN = frozenset({type(None), bool, int, float, str})
_LEAST_WRAPPERS = 64


class Marshaller:
    __slots__ = (
        "_callbacks",
        "_integers",
        "_lend_as",
        "_plain_floats",
        "_plain_text",
        "_prune_at",
        "_wrappers",
        "api",
        "classes",
        "greatest",
        "instance",
        "language",
        "least",
        "lent_count",
        "nothing",
        "null",
        "restored",
    )

    def __init__(
        self,
        instance: "ScriptInstance",
        api: "Api",
        classes: Mapping[type, "ExposedClass"],
        lend_as: type[Lent],
    ) -> None:
        self._lend_as = lend_as
        self.instance = instance
        self.language = language = instance.language
        self.api = api
        self.classes = classes
        self.nothing, self.null = language.nothing, language.null
        self.least, self.greatest = language.numbers or (-EXACT_IN_A_FLOAT, EXACT_IN_A_FLOAT)
        """The integers that need no closer look."""
        self._integers: bool = language.numbers is not None
        self._plain_floats: bool = not self._integers or bool(language.plain & FLOAT)
        self._plain_text: bool = bool(language.plain & STR)
        self._wrappers: dict[int, HostObject] = {}
        self._prune_at = _LEAST_WRAPPERS
        self._callbacks: WeakValues[Lent] | None = None
        self.lent_count = 0
        self.restored: list[Lent] = []
        """The callbacks that came from a save, which nothing of the host's holds."""

    @compiled
    def outermost(self, task: Task, value: Any) -> Any:
        """Do as `Language.to_host` does. ASCII text is the same in every language."""
        cls = type(value)
        if cls is int or (cls is float and self._integers and self._plain_floats):
            return value
        if cls is str and (self._plain_text or value.isascii()):
            return value
        return self.language.to_host(task, value)

    @compiled
    def take(self, task: Task, value: Any, depth: int = 0) -> Any:
        """Convert a script's value for the host, with no annotation to go by."""
        plain = self.outermost(task, value)
        cls = type(plain)
        if cls is int or cls is str or cls is float or cls is bool or plain is None:
            return plain
        if isinstance(plain, list):
            return self._convert(task, open_list(task, plain, depth), depth, False)
        if isinstance(plain, dict):
            return self._convert(task, open_dict(task, plain, depth), depth, False)
        if isinstance(plain, HostObject):
            return plain.target
        callback = self.lend(task, value, None)
        if callback is None:
            raise Fault(
                "This kind of value cannot be handed to the host",
                "Hand over numbers, text, lists or dictionaries",
            )
        return callback

    @compiled
    def checked(self, task: Task, taken: Any) -> Any:
        cls = type(taken)
        if taken is not None and cls is not int and cls is not float and cls is not str:
            self.check_size(task, (taken,))
        return taken

    def check_size(self, task: Task, taken: Sequence[Any]) -> int:
        """Return about how many bytes have been taken for the host. Refuse too much text.

        Its containers are copies, but its text is still shared. Whatever the host does with it,
        such as writing it as JSON, goes through each occurrence.
        """
        limit, total, members = self.instance.limits.memory, 0, 0
        pending: list[Iterable[Any]] = [taken]
        while pending and limit is not None:
            for position, member in enumerate(pending.pop(), start=1):
                members += 1
                if not position % SMALL:
                    task.charge(SMALL)
                if type(member) is str:
                    total += len(member)
                elif type(member) in (list, tuple):
                    task.charge(1)
                    pending.append(member)
                elif type(member) is dict:
                    task.charge(1)
                    pending += (member, member.values())
                elif type(member) not in _PLAIN and (parts := self._parts(task, member)):
                    task.charge(1)
                    pending.append(parts)
            if total > limit:
                raise LimitReached(
                    "memory",
                    "The data for the host has more text than the script's memory limit of"
                    f" {spell_bytes(limit)}",
                    "Text counts each time that it occurs",
                )
        return total + members * ELEMENT_BYTES

    def _parts(self, task: Task, taken: Any) -> Iterable[Any]:
        """Give what a script has put into a set or a record. An exposed object holds none."""
        if isinstance(taken, Set):
            return taken
        if isinstance(taken, Lent) or self._wrappers.get(id(taken)) is not None:
            return ()
        fields: Iterable[Any] = _read(task, self.api.types.fields, taken)
        return fields

    @compiled
    def give(self, task: Task, value: Any, depth: int = 0) -> Any:
        """Convert the host's value for the script."""
        cls = type(value)
        if cls is int and self.least <= value and value <= self.greatest:
            return value if self._integers else float(value)
        if cls is str and len(value) <= SMALL and value.isascii():
            task.allocate(OBJECT_BYTES + len(value))
            return value
        if cls is float and self._plain_floats:
            return value
        if cls is bool or value is None:
            return self.null if value is None else value
        if cls is list or cls is tuple:
            return self._give_list(task, value, depth)
        if cls is dict:
            return self._give_dict(task, value, depth)
        wrapper = self._wrappers.get(id(value))
        return self._give_any(task, value, depth) if wrapper is None else wrapper

    @compiled
    def _give_list(self, task: Task, given: Any, depth: int) -> Any:
        items = self._convert(task, open_list(task, given, depth), depth, True)
        return self.language.from_host(task, items)

    @compiled
    def _give_dict(self, task: Task, given: Any, depth: int) -> Any:
        table = open_dict(task, given, depth)
        for key in table:
            if type(key) is not str and type(key) is not int:
                table = self._with_plain_keys(task, table)
                break
        table = self._convert(task, table, depth, True)
        return self.language.from_host(task, table)

    @compiled
    def _convert(self, task: Task, copy: Any, depth: int, giving: bool) -> Any:
        """Give or take each member of a new list or dict."""
        outer = task.unfinished
        try:
            task.unfinished = (copy, outer, depth)
            for key, item in copy.items() if type(copy) is dict else enumerate(copy):
                task.charge(MEMBER_STEPS)
                if giving and type(copy) is dict:
                    _admit_key(task, key)
                member = (
                    self.give(task, item, depth + 1) if giving else self.take(task, item, depth + 1)
                )
                if member is not item:
                    copy[key] = member
        finally:
            task.unfinished = outer
        return copy

    def _with_plain_keys(self, task: Task, table: dict[Any, Any]) -> dict[Any, Any]:
        plain = {}
        for key, item in table.items():
            task.charge(MEMBER_STEPS)
            simplify = self.api.types.simplifier(type(key))
            simpler = key if simplify is None else _read(task, simplify, key)
            plain[simpler if type(simpler) in _PLAIN else key] = item
        if len(plain) < len(table):
            raise Fault("The host gave a dict with two keys that are the same to a script")
        return plain

    def _give_any(self, task: Task, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is int:
            if value.bit_length() > 1000:
                raise Fault(f"The host gave {describe(value)}, which does not fit a number here")
        elif cls is str:
            task.allocate_text(len(value), value)
        elif cls not in _PLAIN:
            if (exposed := self.exposure_of(cls)) is not None:
                task.allocate(2 * OBJECT_BYTES)
                return self.wrap(value, exposed)
            if cls is HostObject:  # An argument that has been through a save.
                return value
            if (simplify := self.api.types.simplifier(cls)) is not None:
                _check_depth(depth)
                task.charge(MEMBER_STEPS)
                return self.give(task, _read(task, simplify, value), depth + 1)
            if isinstance(value, list | tuple | Set):
                return self._give_list(task, _read(task, list, value), depth)
            if isinstance(value, Mapping):
                return self._give_dict(task, _read(task, dict, value), depth)
            return self._give_other(task, value)
        return self.language.from_host(task, value)

    @compiled
    def give_all(self, task: Task, values: Sequence[Any]) -> list[Any]:
        tape = self.instance.tape
        if tape is None:
            return self._give_all(task, values)
        return tape.give(task, self._give_all, task, values)

    def give_one(self, task: Task, value: Any) -> Any:
        """Do as `give` does, for a value that comes with no crossing around it."""
        return self.give_all(task, (value,))[0]

    @compiled
    def _give_all(self, task: Task, values: Sequence[Any]) -> list[Any]:
        given: list[Any] = [*values]
        position = 0
        while position < len(given):
            given[position] = self.give(task, given[position])
            position += 1
        return given

    def _give_other(self, task: Task, value: Any) -> Any:
        if isinstance(value, str):
            return self.give(task, str.__str__(value))
        if isinstance(value, float):
            return self.give(task, _read(task, float, value))
        if hasattr(type(value), "__index__") and not hasattr(type(value), "__len__"):
            return self.give(task, int(_read(task, index, value)))
        if isinstance(value, Lent) and value.belongs_to(self.instance):
            return value.value
        raise Fault(
            f"The host gave {describe(value)}, which scripts cannot use",
            "The host lets a class cross with Api.expose or Api.convert",
        )

    def exposure_of(self, cls: type) -> "ExposedClass | None":
        return next(filter(None, map(self.classes.get, cls.__mro__)), None)

    def wrap(self, target: object, exposed: "ExposedClass") -> HostObject:
        wrappers = self._wrappers
        if id(target) not in wrappers:
            if len(wrappers) >= self._prune_at:
                # A wrapper can have no weak reference, so its count tells whether it is in use.
                for key in list(wrappers):
                    if getrefcount(wrappers[key]) <= 2:
                        del wrappers[key]
                self._prune_at = max(2 * len(wrappers), _LEAST_WRAPPERS)
            wrappers[id(target)] = exposed.wrap(target, direct=self.instance.tape is None)
        return wrappers[id(target)]

    def use_tape(self, tape: Tape | None) -> None:
        """While there is one, no attribute may be reached by a fast path."""
        self.instance.tape = tape
        for wrapper in self._wrappers.values():
            exposed = cast("ExposedClass", wrapper.exposed)
            wrapper.shortcuts = exposed.wrap(wrapper.target, direct=tape is None).shortcuts

    def lend(self, task: Task, value: Any, result: "Shape | None") -> Lent | None:
        """Make a script's function callable by the host, if `value` is one."""
        origin = self.instance.driver.origin(task)
        found = self.instance.driver.callback(value, origin)
        if found is None:
            return None
        self.lent_count += 1
        callback = self._lend_as(self.instance, self.lent_count, value, origin, found, result)
        if self.instance.tape is not None:
            self.instance.tape.lent(task, callback)
        return self._note(callback)

    def relend(self, number: int, value: Any, origin: Any, result: "Shape | None") -> Lent:
        """Make a saved callback again. A reload may have taken its function away."""
        found = self.instance.driver.callback(value, origin) or Handed(_gone, number)
        self.restored.append(self._lend_as(self.instance, number, value, origin, found, result))
        return self._note(self.restored[-1])

    def callbacks(self) -> list[Lent]:
        """Return those that the host may still call, oldest first."""
        self.restored = [each for each in self.restored if each.belongs_to(self.instance)]
        return [each for each in self._callbacks or () if each.belongs_to(self.instance)]

    def _note(self, callback: Lent) -> Lent:
        if self._callbacks is None:
            self._callbacks = WeakValues()
        self._callbacks[id(callback)] = callback
        self.instance.charged += 8 * OBJECT_BYTES
        return callback

    def lent(self) -> list[Any]:
        """Return what the host keeps alive for the script, with the weight of each callback."""
        return [[callback.value] * 16 for callback in self._callbacks or ()]

    def forget(self) -> None:
        self._wrappers.clear()
        self.restored = []
        for callback in self._callbacks or ():
            callback.release()


def _gone(task: Task, args: Sequence[Any]) -> None:
    raise Fault("The script no longer has this function")


def _read(task: Task, convert: Callable[[Any], Any], value: Any) -> Any:
    """Convert a value of the host's own class, whose methods may raise anything."""
    return task.call_host(type(value).__name__, convert, value)


@compiled
def open_list(task: Task, items: Sequence[Any], depth: int) -> list[Any]:
    """Return a copy whose members are yet to be converted."""
    _check_depth(depth)
    task.allocate_elements(len(items))
    return list(items)


@compiled
def open_dict(task: Task, table: Mapping[Any, Any], depth: int) -> dict[Any, Any]:
    _check_depth(depth)
    task.allocate(3 * OBJECT_BYTES + len(table) * ENTRY_BYTES)
    task.bulk(len(table))
    return dict(table)


@compiled
def _check_depth(depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise Fault(_TOO_DEEP)


@compiled
def _admit_key(task: Task, key: Any) -> None:
    if type(key) is str:
        task.allocate(OBJECT_BYTES + len(key) * (1 if key.isascii() else 4))
        task.bulk(len(key))
    else:
        _check_number_key(key)


def _check_number_key(key: Any) -> None:
    if type(key) is not float and (type(key) is not int or not -(2**63) <= key < 2**63):
        raise Fault(f"A dictionary's key must be text or a number that fits, not {describe(key)}")


def describe(value: Any) -> str:
    """Word a host's value, or the outermost level of a script's, for a message."""
    if value is None:
        return "nothing"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length():,} bits"
    if isinstance(value, int | float):
        return f"the number {value!r}"
    if isinstance(value, str):
        return f'the text "{clip(value, 40)}"'
    if isinstance(value, list | tuple):
        return f"a list of {len(value):,}"
    if isinstance(value, dict):
        return "a dictionary"
    name = value.type_name if isinstance(value, HostObject) else type(value).__name__
    return f"a value of type {name}"
