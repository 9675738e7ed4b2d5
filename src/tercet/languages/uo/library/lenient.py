"""What Injection does in place of some built-ins. To it, text is 0 and a number is empty text."""

from typing import Any

from tercet.languages.uo.library import numbers, strings
from tercet.languages.uo.library.table import integer
from tercet.languages.uo.values import arrays
from tercet.library import fast_text
from tercet.runtime import fast
from tercet.runtime.fast import Node
from tercet.runtime.kinds import INT, NUMBER, STR
from tercet.runtime.primitive import AnyPrimitive, primitive
from tercet.runtime.task import Task


def _text(value: Any) -> str:
    return value if type(value) is str else ""


def _count(task: Task, value: Any) -> int:
    return integer(task, value, "") if type(value) in (int, float, str) else 0


@primitive("injection.str", returns=STR)
def _str(task: Task, value: Any) -> Any:
    return strings.plain_str.function(task, value if type(value) in (int, float) else 0)


@primitive("injection.val", returns=NUMBER)
def _val(task: Task, value: Any) -> Any:
    return numbers.val.function(task, value if type(value) in (int, float, str) else "")


@primitive("injection.len", returns=INT)
def _len(value: Any) -> int:
    return len(_text(value))


@primitive("injection.left", returns=STR)
def _left(task: Task, value: Any, count: Any) -> Any:
    return strings.left.function(task, _text(value), _count(task, count))


@primitive("injection.right", returns=STR)
def _right(task: Task, value: Any, count: Any) -> Any:
    return strings.right.function(task, _text(value), _count(task, count))


@primitive("injection.mid", returns=STR)
def _mid(task: Task, value: Any, start: Any, count: Any) -> Any:
    text = _text(value)
    return strings.part.function(task, text, _count(task, start), _count(task, count) or len(text))


_str.case(INT)(fast.decimal)
_val.case(STR)(fast_text.whole_number)
_len.case(STR)(fast.length)


@_mid.case(STR, INT, INT)
def _(text: Node, start: Node, count: Node) -> Node:
    fast.require((start >= 0) & (count > 0))
    return fast_text.cut(text, start, start + count)


REPLACEMENTS: dict[AnyPrimitive, AnyPrimitive] = {
    strings.plain_str: _str,
    numbers.val: _val,
    strings.measure: _len,
    strings.left: _left,
    strings.right: _right,
    strings.part: _mid,
}


@primitive("injection.get_item", returns=arrays.get_item.returns)
def get_item(task: Task, container: Any, index: Any) -> Any:
    """An element of an Array that was never stored is 0."""
    inside = type(container) is list and type(index) is int and 0 <= index < len(container)
    if inside and container[index] is None:
        return 0
    return arrays.get_item.function(task, container, index)


get_item.case(list, INT)(arrays.read_array)
