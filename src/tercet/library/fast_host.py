"""Fast paths for the numbers, booleans and short text that a host's object simply holds."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from tercet.runtime import fast
from tercet.runtime.fast import SMALL, Node
from tercet.runtime.host import ATTRIBUTE_STEPS, HostObject, Shortcuts
from tercet.runtime.kinds import BOOL, FLOAT, INT, NONE, STR, Kind
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.task import OBJECT_BYTES

Range: TypeAlias = tuple[int, int] | None
"""A language's least and greatest integer, or `None` if its every number is a float."""

EXACT_IN_A_FLOAT = 2**53


def add_reading(getter: AnyPrimitive, integers: Range, name: str | None = None) -> None:
    """`getter` takes the object and then, unless it is made for one `name`, the member's."""

    def read(kind: Kind, owner: Node, member: Node) -> Node:
        value = _present(owner, "readable", member, kind)[1]
        if kind == INT:
            least, greatest = integers or (-EXACT_IN_A_FLOAT, EXACT_IN_A_FLOAT)
            fast.require((value >= least) & (value <= greatest))
            value = value if integers else fast.to_float(value)
        elif kind == STR:
            size = fast.length(value)
            fast.require(fast.is_ascii(value) & (size <= SMALL))
            fast.allocate(size + OBJECT_BYTES)
        fast.charge(ATTRIBUTE_STEPS)
        return value

    for kind in (INT, FLOAT, STR, BOOL):
        _add(getter, name, (), partial(read, kind))


def add_writing(setter: AnyPrimitive, integers: Range, name: str | None = None) -> None:
    """`setter` takes the value last."""

    def write(table: str, kind: Kind, owner: Node, member: Node, value: Node) -> None:
        attribute = _present(owner, table, member, kind)[0]
        number = value if value.kind == kind else fast.whole(value)
        target = fast.field(owner, "target")
        fast.charge(ATTRIBUTE_STEPS)
        fast.builtin(setattr, target, attribute, number, returns=NONE)

    _add(setter, name, (INT if integers else FLOAT,), partial(write, "wholes", INT))
    _add(setter, name, (FLOAT,), partial(write, "reals", FLOAT))


def _add(
    declared: AnyPrimitive,
    name: str | None,
    rest: tuple[Kind, ...],
    body: Callable[..., Node | None],
) -> None:
    if name is None:
        declared.case(HostObject, STR, *rest)(body)
    else:
        member = fast.constant(name)
        declared.case(HostObject, *rest)(lambda owner, *more: body(owner, member, *more))


def _present(owner: Node, table: str, member: Node, kind: Kind) -> tuple[Node, Node]:
    """Give the attribute that a table of shortcuts has for `member`, and its value."""
    shortcuts = fast.expect(fast.field(owner, "shortcuts"), Shortcuts)
    attributes = fast.expect(fast.field(shortcuts, table), dict)
    attribute = fast.expect(fast.lookup(attributes, member), STR)
    return attribute, fast.expect(fast.attribute(fast.field(owner, "target"), attribute), kind)
