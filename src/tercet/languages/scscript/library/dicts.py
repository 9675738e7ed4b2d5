"""Dicts. Keys are Strs or Ints, and keep the order in which they were added."""

from sys import getsizeof
from typing import Any

from tercet.languages.scscript.library.group import A_DICT, A_KEY, ANYTHING, Group
from tercet.languages.scscript.values.containers import (
    check_key,
    check_writable,
    direct,
    entry,
    short_key,
)
from tercet.languages.scscript.values.objects import all_held, held
from tercet.library import fast_lists
from tercet.runtime import fast, scans
from tercet.runtime.fast import Node
from tercet.runtime.kinds import INT, OBJECT, STR, VALUE
from tercet.runtime.primitive import Held
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell

GROUP = Group("Dict")

_BATCH = 1 << 14


@GROUP.function("Len(d)", A_DICT)
def length(task: Task, table: dict[Any, Any]) -> int:
    """Give the number of entries."""
    return len(table)


length.case(dict)(fast.length)


@GROUP.function("Has(d, k)", A_DICT, A_KEY)
def has(task: Task, table: dict[Any, Any], key: str | int) -> int:
    """Give 1 if `d` has the key `k`, and else 0."""
    check_key(task, key)
    return int(key in table)


def _pay_for_reading(task: Task, table: dict[Any, Any]) -> None:
    # Reading a dict passes over its removed entries too, and only its size tells of those.
    task.allocate(getsizeof(table))
    task.bulk(len(table))


@GROUP.function("Keys(d)", A_DICT, returns=OBJECT)
def keys(task: Task, table: dict[Any, Any]) -> list[Any]:
    """Give a new array of the keys, in the order in which they were added."""
    _pay_for_reading(task, table)
    return list(table)


@keys.case(dict)
def _(table: Node) -> Node:
    fast_lists.require_compact(table)
    return fast_lists.read_dict(list, table)


@GROUP.function("Values(d)", A_DICT, returns=OBJECT)
def values(task: Task, table: dict[Any, Any]) -> list[Any]:
    """Give a new array of the values, in the order of `Dict.Keys`."""
    _pay_for_reading(task, table)
    return all_held([*table.values()])


@values.case(dict)
def _(table: Node) -> Node:
    fast_lists.require_compact(table)
    fast.require(fast.scan(scans.dict_holds, table, fast.constant(Cell)).eq(0))
    return fast.builtin(list, fast_lists.read_dict(dict.values, table), returns=OBJECT)


@GROUP.function("Get(d, k, otherwise)", A_DICT, A_KEY, ANYTHING, returns=VALUE)
def get(task: Task, table: dict[Any, Any], key: str | int, otherwise: Held) -> Any:
    """Give the value of the key `k`, or `otherwise` if there is none."""
    check_key(task, key)
    return held(table.get(key, otherwise))


def _get_absent(table: Node, key: Node, otherwise: Node) -> Node:
    fast.require(~fast.has_key(table, short_key(key)))
    return otherwise


@GROUP.function("Remove(d, k)", A_DICT, A_KEY)
def remove(task: Task, table: dict[Any, Any], key: str | int) -> int:
    """Remove the entry of the key `k`. Give 1 if there was one, and else 0."""
    check_writable(table)
    check_key(task, key)
    return int(table.pop(key, MISSING) is not MISSING)


def _remove_present(table: Node, key: Node) -> int:
    fast.require(fast.has_key(table, short_key(key)))
    fast.delete_key(table, key)
    return 1


for _kind in (STR, INT):
    has.case(dict, _kind)(lambda table, key: fast.select(fast.has_key(table, short_key(key)), 1, 0))
    get.case(dict, _kind, VALUE)(lambda table, key, _: direct(entry(table, key)))
    get.case(dict, _kind, VALUE)(_get_absent)
    remove.case(dict, _kind)(_remove_present)


@GROUP.function("Copy(d)", A_DICT, returns=OBJECT)
def copy(task: Task, table: dict[Any, Any]) -> dict[Any, Any]:
    """Give a new dict with the same entries. Arrays and dicts among the values stay shared."""
    _pay_for_reading(task, table)
    result = dict(table)
    if len(result) <= _BATCH and Cell not in map(type, result.values()):
        task.pay(len(result))
        return result
    for position, (key, member) in enumerate(result.items()):
        if position % _BATCH == 0:
            task.charge(min(_BATCH, len(result) - position))
        if type(member) is Cell:
            result[key] = member.value
    return result


@copy.case(dict)
def _(table: Node) -> Node:
    fast_lists.require_compact(table)
    fast.require(fast.scan(scans.dict_holds, table, fast.constant(Cell)).eq(0))
    size = fast.length(table)
    result = fast_lists.read_dict(dict.copy, table)
    fast.charge(size)
    return result
