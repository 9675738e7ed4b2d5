"""Elements and fields. A value that is given to a store here has been copied already."""

from math import isfinite
from typing import Any

from tercet.languages.aukimi.values.chains import entry
from tercet.languages.aukimi.values.numbers import number_text
from tercet.languages.aukimi.values.objects import Array, Chain, Map, Struct, describe, mismatch
from tercet.languages.aukimi.values.storing import extend, fit
from tercet.languages.aukimi.values.types import (
    BATCH,
    NUMBER,
    STRING,
    ArrayType,
    Field,
    element_type,
)
from tercet.library import fast_lists
from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import ANY, NEVER, NONE, OBJECT, VALUE, Kind
from tercet.runtime.primitive import Held, primitive
from tercet.runtime.task import ENTRY_BYTES, Task
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import nearest

MAX_ELEMENTS = 2**31 - 1


def from_object(result: Kind) -> Any:
    """Return the rule for a primitive whose first argument must be an object."""
    return lambda owner, *_: result if owner & OBJECT else NEVER


# Elements


def checked_array(value: Any) -> list[Any]:
    if not isinstance(value, list):
        hint = "Declare one as `name AS type[]`, or with `DIM`"
        if type(value) is str:
            hint = "`Len` and `Mid` give the length and the characters of a string"
        raise mismatch("an array", value, hint)
    return value


def index_in(array: list[Any], position: Any, *, beyond: int = 0) -> int:
    """Return `position` as an index of `array`, or one of the `beyond` that follow the last."""
    if type(position) is not float:
        raise mismatch("a number as the index", position)
    if not -1 < position < len(array) + beyond:
        extent = f"its indexes are 0 to {len(array) - 1}" if array else "it is empty"
        hint = "`.length` is the last index, and `.insert(value)` adds an element"
        raise Fault(f"Index {number_text(position)} is out of the array's range: {extent}", hint)
    return int(position)


@primitive("aukimi.element", returns=from_object(VALUE))
def get_element(task: Task, owner: Any, position: Any) -> Any:
    if type(owner) is Map:
        return entry(task, owner, fit(task, position, STRING)).value
    if type(owner) is dict:
        return get_field(task, owner, fit(task, position, STRING))
    return checked_array(owner)[index_in(owner, position)]


@primitive("aukimi.set_element", returns=from_object(NONE))
def set_element(task: Task, owner: Any, position: Any, value: Held) -> None:
    if type(owner) is Map:
        value = fit(task, value, owner.element)
        entry(task, owner, fit(task, position, STRING)).value = value
    elif type(owner) is dict:
        set_field(task, owner, fit(task, position, STRING), value)
    else:
        value = fit(task, value, element_type(checked_array(owner)))
        owner[index_in(owner, position)] = value


def size_for(last: Any) -> int:
    """Return how many elements an array has whose last index is `last`."""
    if not isfinite(last) or last <= -2:
        hint = "The last index of an empty array is -1"
        raise Fault(f"An array cannot have {number_text(last)} as its last index", hint)
    return int(last) + 1


def resize(task: Task, array: list[Any], sizes: tuple[int, ...]) -> None:
    """Give the first dimensions of `array` these sizes, keeping what fits."""
    kind = element_type(array).array
    if sizes[0] > len(array):
        task.allocate(min(kind.weight_with((sizes[0] - len(array), *sizes[1:])), 1 << 62))
    if max(sizes) > MAX_ELEMENTS:
        raise Fault(f"An array has at most {MAX_ELEMENTS:,} elements")
    # Each element that is dropped may take any amount of data with it.
    batch = BATCH if kind.element.scalar else BATCH >> 6
    while len(array) > sizes[0]:
        task.bulk(min(len(array) - sizes[0], batch))
        del array[max(sizes[0], len(array) - batch) :]
    if len(sizes) > 1:
        for row in array:
            task.charge(8)
            resize(task, checked_array(row), sizes[1:])
    extend(task, array, kind.element, (max(sizes[0] - len(array), 0), *sizes[1:]))


@primitive("aukimi.dim", returns=OBJECT)
def dim(task: Task, old: Any, kind: ArrayType, *bounds: Any) -> Any:
    """Resize the array that a variable holds, or make it if the variable has none yet."""
    sizes = tuple(size_for(fit(task, bound, NUMBER)) for bound in bounds)
    array = fit(task, None if old is MISSING else old, kind)
    if sizes:
        resize(task, array, sizes)
    return array


@primitive("aukimi.empty", returns=from_object(NONE))
def empty(task: Task, array: Any) -> None:
    resize(task, checked_array(array), (0,))


for _layout in (Array, list):
    empty.case(_layout)(lambda array: fast_lists.shorten(array, 0))


@primitive("aukimi.overlay")
def overlay(task: Task, array: Any, literal: Held) -> Any:
    """Write the elements of a literal over the first of `array`, which may grow but not shrink."""
    if not isinstance(array, list) or type(literal) is not list:
        return literal
    element = element_type(array)
    task.allocate_elements(len(literal))
    fitted = []
    for index, item in enumerate(literal):
        task.charge(2)
        if isinstance(element, ArrayType) and index < len(array):
            item = overlay(task, array[index], item)
        fitted.append(fit(task, item, element))
    array[: len(fitted)] = fitted
    return array


@primitive("aukimi.literal_for")
def literal_for(task: Task, owner: Any, key: Any, literal: Held) -> Any:
    """Give what assigning a literal stores, where only the owner knows if the place is typed."""
    if isinstance(owner, Struct) and type(key) is str:
        if isinstance(field_of(owner, key).type, ArrayType):
            return overlay(task, get_field(task, owner, key), literal)
    elif isinstance(owner, list | Map):
        element = owner.element if isinstance(owner, Map) else element_type(owner)
        if isinstance(element, ArrayType):
            return overlay(task, get_element(task, owner, key), literal)
    return literal


@literal_for.case(list, ANY, ANY)
def _(owner: Node, key: Node, literal: Node) -> Node:
    return literal


# Fields


def field_of(record: Struct, name: str) -> Field:
    field = record.type.fields.get(name.lower())
    if field is None:
        raise _no_field(record, name, [field.name for field in record.type.fields.values()])
    return field


def _no_field(owner: Any, name: str, names: list[str]) -> Fault:
    hint = f"Did you mean `{match}`?" if (match := nearest(name, names)) else ""
    if name.lower() == "length" and isinstance(owner, str | Chain):
        command = "Len" if isinstance(owner, str) else f"{owner.noun.title()}Size"
        hint = f"`{command}` gives its length"
    elif type(owner) is float:
        hint = "Declare the variable with `AS` and the name of a type"
    return Fault(f"There is no field `{name[:80]}` in {describe(owner)}", hint)


def key_in(task: Task, table: dict[str, Any], name: str) -> str:
    """Return the spelling that `name` has in a record from the host."""
    task.bulk(len(name))
    if name not in table:
        task.charge(len(table))
        folded = name.lower()
        return next((key for key in table if key.lower() == folded), name)
    return name


@primitive("aukimi.field", returns=from_object(VALUE))
def get_field(task: Task, owner: Any, name: str) -> Any:
    if isinstance(owner, Struct):
        return getattr(owner, field_of(owner, name).slot)
    if isinstance(owner, HostObject):
        return owner.get(task, name)
    if isinstance(owner, list) and name.lower() == "length":
        return float(len(owner) - 1)
    if type(owner) is dict and (key := key_in(task, owner, name)) in owner:
        return owner[key]
    raise _no_field(owner, name, list(owner) if type(owner) is dict else [])


def fast_last_index(array: Node, *_: Node) -> Node:
    return fast.to_float(fast.length(array) - 1)


def fast_shorten(array: Node, name: Node, last: Node) -> None:
    fast_lists.shorten(array, fast.truncate(last) + 1)


def fast_lengthen(kind: ArrayType, array: Node, name: Node, last: Node) -> None:
    """The elements' default must be one that they can share."""
    count = fast.truncate(last) + 1 - fast.length(kind.fitted(array))
    fast_lists.extend(array, fast.constant(kind.element.initial), count)


@primitive("aukimi.set_field", returns=from_object(NONE))
def set_field(task: Task, owner: Any, name: str, value: Held) -> None:
    if isinstance(owner, Struct):
        field = field_of(owner, name)
        setattr(owner, field.slot, fit(task, value, field.type))
    elif isinstance(owner, HostObject):
        owner.set(task, name, value)
    elif isinstance(owner, list) and name.lower() == "length":
        resize(task, owner, (size_for(fit(task, value, NUMBER)),))
    elif type(owner) is dict:
        task.allocate(ENTRY_BYTES)
        owner[key_in(task, owner, name)] = value
    else:
        raise _no_field(owner, name, [])
