"""Deoptimising: the ways out of optimised code.

At a wait, a pre-emption, an error or a failed guard, the function writes its live variables into
its frame and returns `EXIT`. So does each optimised caller in turn. The stack is then just as the
native loop would have left it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tercet.ir.ops import Block, Op, Variable
from tercet.machine.codegen.abi import ERROR, EXIT, GUARD
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import Native
from tercet.machine.native.encoding import NativeBody
from tercet.machine.optimiser.calls import Caller
from tercet.machine.optimiser.variables import Variables
from tercet.passes.liveness import in_order

_ALREADY_SET = -1


class _Pending(NamedTuple):
    label: str
    description: str
    values: list[Native]
    fuel: str | None
    """What it was at the place to go back to, if that is an earlier one."""
    callee: Word


class Exits:
    def __init__(
        self,
        native: NativeBody,
        variables: Variables,
        caller: Caller,
        unit: int,
        table: Callable[[Sequence[int]], str],
    ) -> None:
        """`table` gives the address of some constant words."""
        self.native = native
        self.variables = variables
        self.caller = caller
        self.block: Block = native.body.function.blocks[0]
        self.position = 0
        """That of the next op to run."""
        self._unit = unit
        self._table = table
        self._pending: list[_Pending] = []
        self.failed = self._add(0, ERROR, ())
        """Where to go when memory has run out. No script can catch that."""

    def guard(self) -> str:
        """Return the label for a failed guess. Ask before the op has branched or changed anything.

        Ops with no effect can safely run twice. So all the guards between one effect and the next
        share the exit of the first.
        """
        variables = self.variables
        if variables.exit is None:
            index = self.native.body.position[self.block.ops[self.position]]
            fuel = self.caller.out.get(self.caller.fuel)
            variables.exit = self._add(index, GUARD, variables.kinds, fuel)
        return variables.exit

    def in_python(self, op: Op, needed: Iterable[Variable]) -> str:
        """Return the label for when Python answers `op` with an error or a request."""
        return self._add(self.native.body.instruction_of(op).index, _ALREADY_SET, needed)

    def in_call(self, op: Op, needed: Iterable[Variable], callee: Word) -> str:
        """Return the label for when the function that `op` calls, at `callee`, has deoptimised."""
        index = self.native.body.instruction_of(op).index + 1
        return self._add(index, _ALREADY_SET, needed, callee=callee)

    def _add(
        self,
        index: int,
        status: int,
        needed: Iterable[Variable],
        fuel: str | None = None,
        callee: Word = 0,
    ) -> str:
        native, variables, written = self.native, self.variables, in_order(set(needed))
        words = [native.address(index), status, self._unit, native.frame_bytes, len(written)]
        description = self._table([*words, *map(variables.offset, written)])
        label = self.caller.out.label()
        self._pending.append(
            _Pending(label, description, [*map(variables.read, written)], fuel, callee)
        )
        return label

    def write(self) -> Iterator[None]:
        """Pause after each."""
        caller, out = self.caller, self.caller.out
        described, above, leave = out.local(), out.local(), out.label()
        for label, description, values, fuel, callee in self._pending:
            out.place(label)
            caller.fill(values)
            if fuel is not None:
                out.set(caller.fuel, fuel)
            out.set(described, description)
            out.set(above, callee)
            out.jump(leave)
            yield
        out.place(leave)
        args = ("%stack", "%fp", "%room", out.get(described), "%argv", out.get(above))
        out.support("leave", *args, gives="void", cold=True)
        out.give(EXIT, 0, out.get(caller.fuel))
