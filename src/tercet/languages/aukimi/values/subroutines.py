"""The `GOSUB`s that one call has pending, as a list of the numbers of their return points."""

from tercet.runtime import fast
from tercet.runtime.fast import Node
from tercet.runtime.kinds import BOOL, INT, NONE
from tercet.runtime.primitive import primitive
from tercet.runtime.task import ELEMENT_BYTES, Task


@primitive("aukimi.gosub", returns=NONE)
def push(task: Task, pending: list[int], point: int) -> None:
    task.allocate(ELEMENT_BYTES)
    pending.append(point)


@primitive("aukimi.in_subroutine", returns=BOOL)
def any_left(pending: list[int]) -> bool:
    return bool(pending)


@primitive("aukimi.return_point", returns=INT)
def pop(pending: list[int]) -> int:
    return pending.pop()


push.case(list, INT)(fast.append)
any_left.case(list)(lambda pending: fast.length(pending) > 0)


@pop.case(list)
def _(pending: Node) -> Node:
    point = fast.expect(fast.item(pending, fast.length(pending) - 1), INT)
    fast.pop(pending)
    return point
