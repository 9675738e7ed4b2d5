"""Has a prepared function note where it is. That costs a nanosecond or two, and no step."""

from collections.abc import Callable

from tercet.ir import ops
from tercet.ir.ops import Constant, Function, Op, Variable
from tercet.runtime.basics import note_place
from tercet.runtime.kinds import NONE
from tercet.runtime.values import Cell


def note_places(function: Function, cursor: Cell, place_of: Callable[[Op], object]) -> None:
    """Before each op, `cursor` gets what `place_of` gives for it."""
    unused = Variable(len(function.variables), "")
    function.variables.append(unused)
    if function.kinds is not None:
        function.kinds[unused] = NONE
    for block in function.blocks:
        marked: list[Op] = []
        noted = None
        for op in block.ops:
            if isinstance(op, ops.Charge | ops.Catch | ops.Terminator):
                noted = None
            elif (place := place_of(op)) is not noted:
                args = Constant(cursor), Constant(place)
                marked.append(note := ops.Apply(unused, note_place, args, op.span))
                note.unbroken = True
                noted = place
            marked.append(op)
            if isinstance(op, ops.Call | ops.CallValue):
                noted = None
        block.ops = marked
