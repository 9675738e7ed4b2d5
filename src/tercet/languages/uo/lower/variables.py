"""The variables of the function being lowered, and its means of calling."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from tercet.ir.builder import Builder
from tercet.ir.ops import Block, Constant, Function, Operand, Variable
from tercet.languages.uo.lower.unit import Unit
from tercet.languages.uo.resolve.bound import MAX_INLINE_TARGETS
from tercet.languages.uo.resolve.model import VARIANT, Binding, Global, Local, Procedure
from tercet.languages.uo.values import operators
from tercet.runtime import basics
from tercet.runtime.values import MISSING

UNIT = Constant(None)
OMITTED = Constant(MISSING)


class Variables:
    def __init__(self, unit: Unit, function: Function, procedure: Procedure | None) -> None:
        """The initialiser of the globals has no `procedure`."""
        self.unit = unit
        self.b = Builder(function)
        self.procedure = procedure
        self.owner = procedure.owner if procedure else None
        self.inside = self.owner.name if self.owner else ""
        self.me: Operand = self.b.parameter("Me") if self.owner else UNIT
        self.stores: Counter[Local | Global] = Counter()
        """How many stores to each variable have been emitted."""
        self.calls = 0
        """How many calls that may run script code have been emitted."""
        self.variables: dict[Local, Variable] = {}
        self.own_cells: dict[Local, Variable] = {}
        """The cell that each parameter came in, if it did."""
        self._spare_cells: defaultdict[int, Variable] = defaultdict(self.b.variable)
        self._states: dict[Local, Variable] = {}

    # Variables

    def variable(self, local: Local) -> Variable:
        """Return what holds the local's value, or `MISSING` while it does not exist."""
        if local not in self.variables:
            self.variables[local] = self.b.variable(local.name)
        return self.variables[local]

    def state(self, local: Local) -> Variable:
        """Return what holds the present binding of a local that has several.

        It is `None` for a constant, a converter for a type, and else `MISSING`. These differ in
        kind, so inference settles most tests of it.
        """
        if local not in self._states:
            self._states[local] = self.b.variable()
        return self._states[local]

    def convert(self, value: Operand, type_: str) -> Operand:
        converter = self.unit.types.converter(type_)
        return value if converter is None else self.b.apply(converter, value)

    def bind(self, local: Local, binding: Binding, value: Operand) -> None:
        """Run a declaration."""
        converted, variable = self.convert(value, binding.type), self.variable(local)
        if (statements := self.b.function.statements) is not None and binding.type != VARIANT:
            statements.types[local.name] = binding.type
        if converted is not variable:
            self.b.move(variable, converted)
        if len(local.bindings) > 1:
            state = None if binding.constant else self.unit.types.converter(binding.type) or MISSING
            self.b.move(self.state(local), Constant(state))

    # Calls

    def cell(self, number: int) -> Variable:
        """Give a cell for the call about to be made, which numbers its cells from 0.

        All the calls of a frame share them. Those that the frame was given come first: they lie
        idle between its entry and its exit, so recursion allocates none.
        """
        if number < len(self.own_cells):
            return list(self.own_cells.values())[number]
        cell = self._spare_cells[number]
        self.b.when_unset(cell, partial(self.b.apply, basics.new_cell, UNIT))
        return cell

    def filled_cell(self, number: int, value: Operand) -> Variable:
        cell = self.cell(number)
        self.b.apply(basics.write_cell, cell, value)
        return cell

    def reachable(self, targets: Iterable[Procedure]) -> list[Procedure]:
        """Pick those that a call from here goes to directly. The run-time finds the others."""
        allowed = (t for t in targets if not (t.owner and t.private) or t.owner is self.owner)
        return list(islice(allowed, MAX_INLINE_TARGETS))

    def choose(
        self,
        receiver: Operand,
        targets: Sequence[Procedure],
        call: Callable[[Procedure], Operand],
        otherwise: Callable[[], Operand],
    ) -> Operand:
        """Call the method of the receiver's class, or the procedure whose callback it is."""
        b = self.b
        if not targets:
            return otherwise()
        if receiver is self.me and (own := [t for t in targets if t.owner is self.owner]):
            return call(own[0])
        result, done = b.variable(), Block()
        for target in targets:
            if target.owner is None:
                test = b.apply(operators.same, receiver, Constant(target.info))
            else:
                test = b.apply(self.unit.types.tester(target.owner.name), receiver)
            found, onward = Block(), Block()
            b.branch(test, found, onward)
            b.place(found)
            b.move(result, call(target))
            b.jump(done)
            b.place(onward)
        b.move(result, otherwise())
        b.place(done)
        return result
