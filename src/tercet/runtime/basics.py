"""Primitives that belong to no language: cells, and the small things that lowering needs."""

from typing import Any

from tercet.runtime import fast
from tercet.runtime.errors import Fault
from tercet.runtime.fast import Node
from tercet.runtime.kinds import ANY, BOOL, INT, NEVER, NONE, OBJECT, STR, UNSET, VALUE
from tercet.runtime.primitive import primitive
from tercet.runtime.task import OBJECT_BYTES, Task
from tercet.runtime.values import MISSING, Cell


@primitive("cell.new", returns=OBJECT)
def new_cell(task: Task, value: Any) -> Cell:
    task.allocate(OBJECT_BYTES)
    return Cell(value)


@new_cell.case(ANY)
def _(value: Node) -> Node:
    return fast.new(Cell, value=value)


@primitive("cell.get", returns=VALUE | UNSET)
def read_cell(cell: Cell) -> Any:
    return cell.value


@read_cell.case(Cell)
def _(cell: Node) -> Node:
    return fast.field(cell, "value")


@primitive("cell.set", returns=NONE)
def write_cell(cell: Cell, value: Any) -> None:
    cell.value = value


@write_cell.case(Cell, ANY)
def _(cell: Node, value: Node) -> None:
    fast.set_field(cell, "value", value)


@primitive("list.new", returns=OBJECT)
def new_list(task: Task, *items: Any) -> list[Any]:
    task.allocate(OBJECT_BYTES * (1 + len(items)))
    return list(items)


@new_list.case(rest=ANY)
def _(*items: Node) -> Node:
    return fast.new_list(*items)


@primitive("text.reserve", returns=NONE)
def reserve_text(task: Task, text: str, tail: str) -> None:
    """Check that there is memory to append `tail`, while a refusal can still leave `text` whole."""
    if tail.isascii() and text.isascii():
        task.allocate(len(tail))
    else:
        task.allocate(4 * (len(tail) + (len(text) if text.isascii() else 0)))


@reserve_text.case(STR, STR)
def _(text: Node, tail: Node) -> None:
    fast.require((fast.length(tail) <= fast.SMALL) & fast.within_allowance())
    fast.require(fast.is_ascii(tail) | ~fast.is_ascii(text))


@primitive("require_set", returns=lambda value, message, hint: value & ~UNSET)
def require_set(value: Any, message: str, hint: str) -> Any:
    """Give `value`, or fail with `message` if it is that of a variable never stored to."""
    if value is MISSING:
        raise Fault(message, hint)
    return value


@require_set.case(ANY & ~UNSET, STR, STR)
def _(value: Node, message: Node, hint: Node) -> Node:
    return value


@primitive("fail", returns=NEVER)
def fail(message: str, hint: str) -> None:
    raise Fault(message, hint)


@primitive("int.less", returns=BOOL)
def int_less(left: int, right: int) -> bool:
    return left < right


@int_less.case(INT, INT)
def _(left: Node, right: Node) -> Node:
    return left < right


@primitive("int.next", returns=INT)
def int_next(number: int) -> int:
    return number + 1


int_next.case(INT)(lambda number: fast.wrap(number + 1, 64))


@primitive("profile.place", returns=NONE)
def note_place(cursor: Cell, place: object) -> None:
    cursor.value = place


note_place.case(Cell, OBJECT)(lambda cursor, place: fast.set_field(cursor, "value", place))


@primitive("debug.trap", returns=NONE)
def trap(task: Task, cell: Cell) -> Any:
    """Make the request that a debugger has put in `cell`, if there is one."""
    return cell.value


@trap.case(Cell)
def _(cell: Node) -> Node:
    return fast.expect(fast.field(cell, "value"), NONE)
