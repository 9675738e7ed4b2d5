"""What a store does: a value is first copied, unless it is new, and then fitted to its place."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isfinite
from typing import Any

from tercet.languages.aukimi.values.numbers import leading_number, number_text, truncated, wrapped
from tercet.languages.aukimi.values.objects import Array, Chain, Handle, Struct, mismatch
from tercet.languages.aukimi.values.types import (
    BATCH,
    HANDLE,
    STRING,
    ArrayType,
    ChainType,
    IntegerType,
    RecordType,
    Schema,
    Type,
    add_defaults,
    element_type,
)
from tercet.runtime import fast, scans
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.kinds import BOOL, FLOAT, NEVER, NONE, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Cell

PLAIN = FLOAT | STR | NONE | BOOL
"""The kinds that never need copying."""

_PLAIN_CLASSES = frozenset((float, str, bool, type(None), Handle))


def batches(task: Task, items: list[Any], steps: int = 0) -> Iterator[list[Any]]:
    """Yield `items` in parts, paying for each as bulk work, or else `steps` an element."""
    size = BATCH >> 6 if steps else BATCH
    for start in range(0, len(items), size):
        part = items[start : start + size]
        if steps:
            task.charge(len(part) * steps)
        else:
            task.bulk(len(part))
        yield part


# Fitting


@primitive("aukimi.fit")
def fit(task: Task, value: Held, wanted: Type) -> Any:
    """Convert a value that nothing else holds to the type of the place that it is for."""
    pattern, given = wanted.pattern, type(value)
    if pattern == VALUE or (given is pattern and given is not Array):
        return value
    if value is None:
        return default(task, wanted)
    if given is bool:
        value, given = float(value), float
    if pattern == FLOAT:
        if given is str:
            task.bulk(min(len(value), BATCH))
            value = leading_number(value)
        elif given is not float:
            raise mismatch("a number", value)
        if not isinstance(wanted, IntegerType):
            return value
        if wanted.bits is None:
            return truncated(value) if isfinite(value) else 0.0
        return float(wrapped(value, wanted.bits, signed=wanted.signed))
    if wanted is STRING:
        if given is str:
            return value
        if given is not float:
            raise mismatch("a string", value, "`Str` gives the text of any value")
        task.allocate(OBJECT_BYTES)
        return number_text(value)
    if wanted is HANDLE:
        raise mismatch("a handle", value, "Write `@` before a variable to get a handle to it")
    if isinstance(wanted, ArrayType):
        return _fit_array(task, value, wanted)
    if not isinstance(wanted, RecordType):
        raise mismatch(f"a {wanted.name}", value)
    if _can_become(value, wanted):
        # It came from the host, or from before its type was edited.
        return migrate(task, value, wanted, wanted.schema, strict=given is dict)
    raise mismatch(f"a `{wanted.name}` record", value)


def _fit_array(task: Task, value: Any, wanted: ArrayType) -> list[Any]:
    if not isinstance(value, list):
        raise mismatch("an array", value)
    if element_type(value) is wanted.element:
        return value
    task.allocate(wanted.weight + len(value) * ELEMENT_BYTES)
    array = wanted.holding()
    for part in batches(task, value, 2):
        array += [fit(task, item, wanted.element) for item in part]
    return array


def migrate(task: Task, value: Any, wanted: Type, schema: Schema, *, strict: bool = False) -> Any:
    """Copy `value` into the types of `schema`. Fields go by name, and a new one has its default.

    A field that no longer fits is reset as well, unless `strict`.
    """
    result = Cell(MISSING)
    pending: list[tuple[Any, Type, Callable[[Any], None]]]
    pending = [(value, wanted, partial(setattr, result, "value"))]
    while pending:
        task.charge(4)
        value, wanted, store = pending.pop()
        if wanted.untyped and isinstance(value, Struct):
            wanted = schema.counterpart(value.type)
        elif wanted.untyped and isinstance(value, list):
            wanted = schema.counterpart(element_type(value)).array
        if isinstance(wanted, ArrayType) and isinstance(value, list):
            task.allocate_elements(len(value))
            array = wanted.holding(value)
            store(array)
            for index, item in enumerate(array):
                task.charge(1)
                task.allocate(4 * OBJECT_BYTES)
                pending.append((item, wanted.element, partial(array.__setitem__, index)))
        elif isinstance(wanted, RecordType) and _can_become(value, wanted):
            given = _fields_of(task, value)
            record = default(task, wanted)
            store(record)
            for key, field in wanted.fields.items():
                # AppGameKit's way to name a field after a reserved word, such as `_type`.
                key = key if key in given or type(value) is not dict else key.removeprefix("_")
                if key in given:
                    pending.append((given[key], field.type, partial(setattr, record, field.slot)))
        else:
            try:
                store(fit(task, value, wanted))
            except Fault:
                if strict or result.value is MISSING:
                    raise
                store(default(task, wanted))
    return result.value


def _can_become(value: Any, wanted: RecordType) -> bool:
    if isinstance(value, Struct):
        return value.type.name.lower() == wanted.name.lower()
    return type(value) is dict


def _fields_of(task: Task, record: Struct | dict[str, Any]) -> dict[str, Any]:
    if isinstance(record, Struct):
        task.charge(len(record.slots))
        return {key: getattr(record, field.slot) for key, field in record.type.fields.items()}
    task.charge(len(record))
    return {key.lower(): item for key, item in record.items()}


# Defaults


@primitive("aukimi.default")
def default(task: Task, wanted: Type) -> Any:
    if wanted.initial is not MISSING:
        return wanted.initial
    task.allocate(wanted.weight)
    if isinstance(wanted, ChainType):
        return wanted.layout(wanted.element)
    holder: list[Any] = []
    extend(task, holder, wanted, (1,))
    return holder[0]


def extend(task: Task, array: list[Any], element: Type, sizes: tuple[int, ...]) -> None:
    """Add `sizes[0]` defaults, whose own sizes are the rest. The memory has been paid for."""
    work = 0
    for more in add_defaults(array, element, sizes):
        work = _worked(task, work + more)


def _worked(task: Task, work: int) -> int:
    """Pay for `work` once there is enough, so that a small record is as free as its fast path."""
    if work <= SMALL:
        return work
    task.charge(work)
    return 0


def fast_default(kind: Type) -> Node:
    if not isinstance(kind, RecordType):
        return fast.constant(kind.initial)
    if not any(isinstance(field.type, RecordType) for field in kind.fields.values()):
        return fast.clone(fast.constant(kind.blank()))
    return fast.new(kind.layout, **{f.slot: fast_default(f.type) for f in kind.fields.values()})


# Copying


@primitive("aukimi.copy", returns=lambda value: value & VALUE)
def copy(task: Task, value: Held) -> Any:
    """Copy an array or a record to every depth, and give any other value as it is."""
    if type(value) in _PLAIN_CLASSES:
        return value
    if isinstance(value, Chain):
        hint = "Copy its elements with FOREACH, or pass it to a parameter that has no type"
        raise Fault(f"A {value.noun} cannot be assigned", hint)
    holder = [value]
    pending: list[Any] = [holder]
    work = 0
    while pending:
        owner = pending.pop()
        if isinstance(owner, Struct):
            work = _worked(task, work + 4 + len(owner.slots))
            for slot in owner.type.nested:
                if type(item := getattr(owner, slot)) not in _PLAIN_CLASSES:
                    setattr(owner, slot, _twin(task, item, pending))
            continue
        for key, item in owner.items() if type(owner) is dict else enumerate(owner):
            work = _worked(task, work + 2)
            if type(item) not in _PLAIN_CLASSES:
                owner[key] = _twin(task, item, pending)
    return holder[0]


def _twin(task: Task, value: Any, pending: list[Any]) -> Any:
    """Copy the outermost level of `value`, and add it to `pending` if there may be more below."""
    twin: Any
    if isinstance(value, Struct):
        task.allocate(OBJECT_BYTES + len(value.slots) * ELEMENT_BYTES)
        twin = type(value)()
        for slot in value.slots:
            setattr(twin, slot, getattr(value, slot))
    elif isinstance(value, list):
        task.allocate(2 * OBJECT_BYTES + len(value) * ELEMENT_BYTES)
        element = element_type(value)
        twin = element.array.holding()
        flat = True
        for part in batches(task, value):
            twin += part
            flat = flat and (element.scalar or _PLAIN_CLASSES.issuperset(map(type, part)))
        if flat:
            return twin
    elif type(value) is dict:
        task.allocate(OBJECT_BYTES + len(value) * ENTRY_BYTES)
        twin = dict(value)
    elif isinstance(value, Chain):
        return copy(task, value)
    else:
        return value
    pending.append(twin)
    return twin


@copy.case(PLAIN)
def copy_plain(value: Node) -> Node:
    return value


def fast_copy_tree(value: Node) -> Callable[[], Node]:
    """Require a small array or record, and return the effect that makes its copy."""
    size = fast.scan(scans.tree_size, value, *map(fast.constant, (Struct, Array, Handle)))
    # `copy` counts 2 more for the root.
    fast.require((size > 0) & (size <= SMALL - 2) & fast.within_allowance())

    def effect() -> Node:
        fast.allocate(size << 5)
        return fast.clone_tree(value, Struct, Array)

    return effect


def copy_tree(value: Node) -> Node:
    return fast_copy_tree(value)()


def fast_copy(record: Node, kind: RecordType) -> Callable[[], Node]:
    """Read a record that holds no array, and return the effect that makes its copy."""
    if not kind.nested:
        return lambda: fast.clone(record)
    parts: dict[str, Node | Callable[[], Node]] = {}
    for field in kind.fields.values():
        value = fast.field(record, field.slot)
        if isinstance(field.type, RecordType):
            parts[field.slot] = fast_copy(fast.expect(value, field.type.layout), field.type)
        else:
            parts[field.slot] = fast.expect(value, PLAIN) if field.type.untyped else value
    return lambda: fast.new(
        kind.layout, **{s: p if isinstance(p, Node) else p() for s, p in parts.items()}
    )


copy.case(OBJECT)(copy_tree)


def fit_kind(wanted: Type) -> Callable[[Kind, Kind], Kind]:
    """Return the rule for the kind of what `fit` gives."""
    if wanted.pattern in (FLOAT, STR):
        gives = FLOAT if wanted.pattern == FLOAT else STR
        return lambda value, _: gives if value & PLAIN else NEVER
    return lambda value, _: OBJECT if value & (OBJECT | NONE) else NEVER
