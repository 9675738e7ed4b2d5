"""The ways out of machine code that has met something that it did not expect."""

from typing import TYPE_CHECKING

from tercet.backends.native.abi import RESULT, Flags
from tercet.backends.native.calls import Caller
from tercet.backends.native.frame import Frame
from tercet.backends.native.heap import Native
from tercet.ir.ops import Block, Function
from tercet.passes.forecast import Point
from tercet.passes.liveness import in_order
from tercet.runtime.kinds import ANY

if TYPE_CHECKING:
    from tercet.backends.native.unit import Unit


class Exits:
    """An exit hands the live variables at some op to Python, which goes on from that op.

    Ops with no effect can safely run twice. So all the tests between one effect and the next share
    the exit of the first.
    """

    def __init__(self, unit: "Unit", function: Function, frame: Frame, caller: Caller) -> None:
        self.unit = unit
        self.function = function
        self.frame = frame
        self.caller = caller
        self.block: Block = function.blocks[0]
        self.position = 0
        """That of the next op to run."""
        self._pending: list[tuple[str, Point, list[Native], str]] = []

    def here(self) -> str:
        """Return the label of an exit. Ask before the op has branched or changed anything."""
        frame, out = self.frame, self.caller.out
        if frame.exit is None:
            variables = tuple(in_order(set(frame.kinds)))
            point = Point(self.function, self.block, self.position, variables)
            frame.exit = out.label()
            values = [frame.read(variable) for variable in variables]
            self._pending.append((frame.exit, point, values, out.get(self.caller.fuel)))
        return frame.exit

    def after_poll(self) -> str:
        """Return an exit for the path on which the present op, a charge, has polled."""
        self.position += 1
        label = self.here()
        self.position -= 1
        self.frame.exit = None
        return label

    def write(self, *, finishing: bool) -> None:
        """Write all the exits. If `finishing` they finish the call, and else give its handover."""
        if not self._pending:
            return
        unit, caller, out = self.unit, self.caller, self.caller.out
        packer, leave = out.local(), out.label()
        for label, point, values, fuel in self._pending:
            out.place(label)
            caller.fill(values)
            out.set(caller.fuel, fuel)
            out.set(
                packer, unit.callee(unit.owner.packer(point), None, len(values), ANY, Flags.NONE)
            )
            out.jump(leave)
        out.place(leave)
        finisher = unit.callee(unit.owner.finish, None, 1, ANY, Flags.SCRIPT) if finishing else 0
        common = ("%context", "%env", out.get(caller.fuel), "%room", "%top")
        rest = (out.get(packer), "%argv", self.frame.size, finisher)
        caller.most_arguments = max(caller.most_arguments, 1)
        out.end(f"ret {RESULT} {out.support('leave', *common, *rest, gives=RESULT, cold=True)}")
