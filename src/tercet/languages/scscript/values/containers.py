"""Making arrays and dicts, and reading, writing and taking the place of what they hold."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

from tercet.languages.scscript.values.objects import (
    INT_MAX,
    INT_MIN,
    Method,
    Namespace,
    conversion_hint,
    describe,
    held,
)
from tercet.library import fast_host
from tercet.library.tables import admit
from tercet.runtime import fast
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.host import HostObject
from tercet.runtime.kinds import BOOL, INT, NEVER, NONE, OBJECT, STR, VALUE, Kind
from tercet.runtime.primitive import AnyPrimitive, Held, primitive
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES, Task
from tercet.runtime.values import Cell
from tercet.source.diagnostics import nearest

Keys: TypeAlias = tuple[str | int, ...]

DICT_BYTES = 3 * OBJECT_BYTES
# A spelling hint looks at no more keys than this, and at none that is longer.
_MAX_HINTED = 64


def check_key(task: Task, key: Any) -> None:
    """Refuse what is no key, and pay for hashing and comparing one that is."""
    if type(key) is str:
        task.bulk(len(key))
    elif type(key) is not int:
        message = f"A key must be a Str or an Int, but this is {describe(key)}"
        raise Fault(message, conversion_hint(key, int))


def check_writable(table: dict[Any, Any]) -> None:
    if isinstance(table, Namespace):
        hint = f"`Dict.Copy({table.name})` gives a dict that can be changed"
        raise Fault(f"`{table.name}` is read-only", hint)


def past_the_end(sequence: list[Any] | str, index: int) -> Fault:
    what, counter = ("a Str", "Str.Len") if type(sequence) is str else ("an array", "Arr.Len")
    message = f"Index {index} is outside {what} of length {len(sequence)}"
    return Fault(message, f"Positions count from 0 and stay below `{counter}`")


def _check_index(index: Any) -> None:
    if type(index) is not int:
        message = f"An index must be an Int, but this is {describe(index)}"
        raise Fault(message, conversion_hint(index, int))
    if index < 0:
        raise Fault(f"An index cannot be negative, but this is {index}", "Positions count from 0")


def _missing_key(table: dict[Any, Any], key: str | int) -> Fault:
    owner = f"`{table.name}`" if isinstance(table, Namespace) else "The dict"
    match = None
    if isinstance(key, str):
        some = (other for other, _ in zip(table, range(_MAX_HINTED), strict=False))
        match = nearest(key, (k for k in some if type(k) is str and len(k) <= _MAX_HINTED))
    hint = f"Did you mean `{match}`?" if match else "`Dict.Has(d, k)` tells whether a key is there"
    return Fault(f"{owner} has no key {describe(key).partition(' ')[2]}", hint)


def _not_indexable(owner: Any) -> Fault:
    if type(owner) is str:
        return Fault("A Str cannot be changed", "Build a new one with `Str.Sub` and `+`")
    message = f"`[ ]` needs an array, a dict or a Str, but got {describe(owner)}"
    return Fault(message, "A `Var` is 0 until it is given `[]` or `{}`" if owner == 0 else "")


def _not_a_dict(owner: Any, name: str) -> Fault:
    hint = ""
    if type(owner) in (list, str):
        group = "Arr" if type(owner) is list else "Str"
        hint = f"Use the functions of `{group}`, such as `{group}.Len(v)`"
    elif owner == 0:
        hint = "A `Var` is 0 until it is given a dict, such as `{}`"
    return Fault(f"`.{name}` needs a dict, but got {describe(owner)}", hint)


def _storage(task: Task, owner: Any, key: Any) -> Any:
    """Return what `owner` holds at `key`, adding a 0 there if it has nothing."""
    if type(owner) is list:
        _check_index(key)
        if key >= len(owner):
            gap = key + 1 - len(owner)
            task.allocate(gap * ELEMENT_BYTES)
            task.bulk(gap)
            owner += [0] * (key + 1 - len(owner))
        return owner[key]
    if not isinstance(owner, dict):
        raise _not_indexable(owner)
    check_writable(owner)
    check_key(task, key)
    admit(task, owner, key)
    return owner.setdefault(key, 0)


# Cases read a container through one of these.


def entry(table: Node, key: Node) -> Node:
    return fast.lookup(table, short_key(key))


def short_key(key: Node) -> Node:
    """Require a key that costs nothing to look up."""
    if key.kind == STR:
        fast.require(fast.length(key) <= SMALL)
    return key


def direct(member: Node) -> Node:
    """Require that no `Cell` stands for this member."""
    fast.require(~fast.matches(member, Cell))
    return member


def through_cell(member: Node) -> Node:
    return fast.field(fast.expect(member, Cell), "value")


# Reading


def _element(owner: Kind, key: Kind) -> Kind:
    if owner & OBJECT and key & (INT | STR):
        return VALUE
    return INT if owner & STR and key & INT else NEVER


def _if_object(result: Kind) -> Callable[..., Kind]:
    return lambda owner, key, *_: result if owner & OBJECT and key & (INT | STR) else NEVER


@primitive("sc.get", returns=_element)
def get(task: Task, owner: Any, key: Any) -> Any:
    if isinstance(owner, dict):
        check_key(task, key)
        if key not in owner:
            raise _missing_key(owner, key)
        return held(owner[key])
    if type(owner) is not list and type(owner) is not str:
        raise _not_indexable(owner)
    _check_index(key)
    if key >= len(owner):
        raise past_the_end(owner, key)
    return ord(owner[key]) if type(owner) is str else held(owner[key])


get.case(list, INT)(lambda items, index: direct(fast.item(items, index)))
get.case(dict, STR)(lambda table, key: direct(entry(table, key)))
get.case(STR, INT)(fast.code_at)
get.case(dict, INT)(lambda table, key: direct(entry(table, key)))
get.case(list, INT)(lambda items, index: through_cell(fast.item(items, index)))


# The `name` of a member is never longer than `SMALL`, so its cases need not ask.


@primitive("sc.member", returns=_if_object(VALUE))
@compiled
def get_member(task: Task, owner: Any, name: str) -> Any:
    if isinstance(owner, dict):
        return get.function(task, owner, name)
    if isinstance(owner, HostObject):
        return owner.get(task, name)
    raise _not_a_dict(owner, name)


@primitive("sc.callee", returns=_if_object(VALUE))
def get_callee(task: Task, owner: Any, name: str) -> Any:
    """Read a member that is about to be called."""
    if isinstance(owner, HostObject):
        return Method(owner, name)
    return get_member.function(task, owner, name)


get_member.case(dict, STR)(lambda table, name: direct(fast.lookup(table, name)))
get_member.case(dict, STR)(lambda table, name: through_cell(fast.lookup(table, name)))
fast_host.add_reading(get_member, (INT_MIN, INT_MAX))
get_callee.case(dict, STR)(lambda table, name: direct(fast.lookup(table, name)))
get_callee.case(dict, STR)(lambda table, name: through_cell(fast.lookup(table, name)))


@primitive("sc.is_dict", returns=BOOL)
def is_dict(value: Held) -> bool:
    return type(value) is dict


is_dict.case(VALUE)(lambda value: fast.matches(value, dict))


# Writing


@primitive("sc.set", returns=_if_object(NONE))
def put(task: Task, owner: Any, key: Any, value: Held) -> None:
    old = _storage(task, owner, key)
    if type(old) is Cell:
        old.value = value
    else:
        owner[key] = value


@put.case(list, INT, VALUE)
def _(items: Node, index: Node, value: Node) -> None:
    direct(fast.item(items, index))
    fast.set_item(items, index, value)


@put.case(list, INT, VALUE)
def _(items: Node, index: Node, value: Node) -> None:
    fast.require(fast.length(items).eq(index))
    fast.append(items, value)


def _replace_entry(table: Node, key: Node, value: Node) -> None:
    direct(fast.lookup(table, key))
    fast.set_key(table, key, value)


def _add_entry(table: Node, key: Node, value: Node) -> None:
    fast.require(~fast.has_key(table, key))
    fast.set_key(table, key, value)


for _kind in (STR, INT):
    put.case(dict, _kind, VALUE)(lambda d, key, value: _replace_entry(d, short_key(key), value))
    put.case(dict, _kind, VALUE)(lambda d, key, value: _add_entry(d, short_key(key), value))


@put.case(list, INT, VALUE)
def _(items: Node, index: Node, value: Node) -> None:
    fast.set_field(fast.expect(fast.item(items, index), Cell), "value", value)


@primitive("sc.set_member", returns=_if_object(NONE))
def put_member(task: Task, owner: Any, name: str, value: Held) -> None:
    if isinstance(owner, dict):
        put.function(task, owner, name, value)
    elif isinstance(owner, HostObject):
        owner.set(task, name, value)
    else:
        raise _not_a_dict(owner, name)


put_member.case(dict, STR, VALUE)(_replace_entry)
put_member.case(dict, STR, VALUE)(_add_entry)
fast_host.add_writing(put_member, (INT_MIN, INT_MAX))


@put_member.case(dict, STR, VALUE)
def _(table: Node, name: Node, value: Node) -> None:
    fast.set_field(fast.expect(fast.lookup(table, name), Cell), "value", value)


# Places


@primitive("sc.export", returns=NONE)
def export(task: Task, table: dict[str, Any], name: str, cell: Cell) -> None:
    """Make an entry of a module's dict be one of its globals."""
    task.allocate(ENTRY_BYTES)
    table[name] = cell


@primitive("sc.place", returns=_if_object(OBJECT))
def place(task: Task, owner: Any, key: Any) -> Any:
    """Give the `Cell` of an element or an entry, which is made if need be."""
    if isinstance(owner, HostObject):
        message = f"A member of {describe(owner)} cannot be an out argument"
        raise Fault(message, "Pass a variable, and assign it afterwards")
    old = _storage(task, owner, key)
    if type(old) is Cell:
        return old
    cell = owner[key] = Cell(old)
    task.allocate(OBJECT_BYTES)
    return cell


place.case(list, INT)(lambda items, index: fast.expect(fast.item(items, index), Cell))
place.case(dict, STR)(lambda table, key: fast.expect(entry(table, key), Cell))


@place.case(list, INT)
def _(items: Node, index: Node) -> Node:
    old, store = direct(fast.item(items, index)), fast.slot_of(items, index)
    cell = fast.new(Cell, value=old)
    store(cell)
    return cell


@place.case(dict, STR)
def _(table: Node, key: Node) -> Node:
    cell = fast.new(Cell, value=direct(entry(table, key)))
    fast.set_key(table, key, cell)
    return cell


# Literals


@primitive("sc.extend", returns=NONE)
def extend(task: Task, items: list[Any], *more: Held) -> None:
    task.allocate_elements(len(more))
    items += more


@primitive("sc.dict", returns=OBJECT)
def _new_dict(task: Task, keys: Keys, *values: Held) -> dict[Any, Any]:
    task.allocate(DICT_BYTES + len(keys) * ENTRY_BYTES)
    return dict(zip(keys, values, strict=True))


@lru_cache(maxsize=512)
def dict_maker(keys: Keys) -> AnyPrimitive:
    """Return the primitive that makes a dict of `keys`, which it takes first, and their values."""
    maker = _new_dict.variant()
    if len(set(keys)) == len(keys):
        maker.case(OBJECT, rest=VALUE)(lambda _, *values: fast.new_dict(keys, values))
    return maker
