"""An optimised function's variables, and who owns what they refer to.

Counting every reference would cost more than most ops do. So a variable at first only *views* an
object that the heap or another variable keeps alive, and is *fragile*. Before anything that could
free an object, each fragile variable that is still needed is *secured*: its slot in the frame
takes a reference, where the memory walk finds it.
As that mostly happens on slow paths, whether a variable owns is known only at run time. It is
released when it dies. Where ways meet, nothing is fragile or boxed.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from tercet.ir.ops import Constant, Operand, Variable
from tercet.machine.codegen.abi import OWNED, PAYLOAD, REFERENCE_TAG, SLOT_BYTES
from tercet.machine.codegen.emitter import FALSE, TRUE, Word
from tercet.machine.codegen.heap import COUNTED, Cells, Heap, Native
from tercet.machine.instructions import Body
from tercet.passes.inference import State
from tercet.passes.liveness import in_order
from tercet.runtime.kinds import NUMBER, Kind, within

SCRATCH = Variable(-1, "")
"""Holds a result, in the spare slot, while the old value of its target is still in use."""


class Facts(NamedTuple):
    kinds: State
    boxed: set[Variable]
    fragile: set[Variable]
    owning: dict[Variable, bool]
    exit: str | None


class Variables:
    def __init__(self, out: Heap, body: Body, steady: set[Variable]) -> None:
        self._out = out
        self._body = body
        self._steady = steady
        """Parameters that are never stored to. The caller keeps them alive."""
        self._cells: dict[Variable, Cells] = {}
        self._owns: dict[Variable, str] = {}

        self.kinds: State = {}
        """Of exactly the live variables."""
        self.boxed: set[Variable] = set()
        self.fragile: set[Variable] = set()
        self.owning: dict[Variable, bool] = {}
        """Those that may own: `True` if they are likely to, `False` if only after a slow path."""
        self.exit: str | None = None
        """The last exit, until an effect or a release makes it too old to go back to."""

    # What is known at the present point of the code

    def settled(self, kinds: State) -> Facts:
        """Return what holds where ways meet."""
        owning = {v: True for v, kind in kinds.items() if self.may_own(v, kind)}
        return Facts(kinds, set(), set(), owning, None)

    def facts(self) -> Facts:
        return Facts(self.kinds, self.boxed, self.fragile, self.owning, self.exit)

    def assume(self, facts: Facts) -> None:
        self.kinds, self.owning = dict(facts.kinds), dict(facts.owning)
        self.boxed, self.fragile = set(facts.boxed), set(facts.fragile)
        self.exit = facts.exit

    def may_own(self, variable: Variable, kind: Kind) -> bool:
        return bool(kind & COUNTED) and variable not in self._steady

    def is_steady(self, operand: Operand) -> bool:
        return isinstance(operand, Constant) or operand in self._steady

    # Values

    def read(self, operand: Operand) -> Native:
        if isinstance(operand, Constant):
            return self._out.constant(operand.value)
        return self._cells_of(operand).get(self.kinds[operand], boxed=operand in self.boxed)

    def write(self, variable: Variable, value: Native) -> None:
        """Store into the registers alone."""
        self._cells_of(variable).set(value)

    def unbox(self, variables: Iterable[Operand]) -> None:
        """A boxed number must be taken out before any store, which could overwrite it in place."""
        for variable in in_order(self.boxed.intersection(variables)):
            self.write(variable, self._out.unboxed(self.read(variable)))
            self.boxed.remove(variable)

    def narrow(self, variable: Variable, kind: Kind) -> None:
        """Take note that a test has shown `variable` to be of `kind`."""
        self.kinds[variable] = kind
        if not kind & NUMBER:
            self.boxed.discard(variable)
        elif within(kind, NUMBER):
            self.unbox([variable])
            self.fragile.discard(variable)

    def _cells_of(self, variable: Variable) -> Cells:
        if variable not in self._cells:
            self._cells[variable] = Cells(self._out)
        return self._cells[variable]

    # Ownership

    def offset(self, variable: Variable) -> int:
        """Return where its slot is, from the frame pointer."""
        body = self._body
        return (
            -SLOT_BYTES if variable is SCRATCH else (body.slots[variable] - body.size) * SLOT_BYTES
        )

    def address(self, variable: Variable) -> str:
        return self._out.op("add", "%fp", self.offset(variable))

    def _flag(self, variable: Variable) -> str:
        if variable not in self._owns:
            self._owns[variable] = self._out.local("i1", FALSE)
        return self._owns[variable]

    def own_as_the_slot_does(self, variable: Variable) -> None:
        """Take over a variable that the native loop may have left in its slot."""
        out = self._out
        owned = out.has_tag(out.load("%fp", self.offset(variable), "slot"), OWNED)
        out.set(self._flag(variable), owned, "i1")

    def adopt(self, variable: Variable, address: Word, *, likely: bool = True) -> None:
        """Put a new reference into the variable's slot, which is empty."""
        self._out.fill("%fp", self.offset(variable), REFERENCE_TAG | OWNED, address)
        self._out.set(self._flag(variable), TRUE, "i1")
        self.owning[variable] = self.owning.get(variable, False) or likely

    def settle(self, variables: Collection[Operand]) -> None:
        """Unbox and secure, on a path that is always taken."""
        out = self._out
        self.unbox(variables)
        for variable in self._fragile_among(variables):
            value = self.read(variable)
            needed = out.is_reference(value)
            if variable in self.owning:
                needed = out.both(needed, out.negate(out.get(self._flag(variable), "i1")))
            with out.when(needed):
                out.incref(value.word)
                self.adopt(variable, value.word)
        self.fragile.difference_update(variables)

    def secure_aside(self, variables: Iterable[Operand]) -> None:
        """Secure, in few instructions, on a path that is seldom taken."""
        for variable in self._fragile_among(variables):
            value = self.read(variable)
            args = (self.address(variable), value.tag, value.word)
            self._out.support("secure", *args, gives="void", cold=True)
            owned = self._out.get(self._flag(variable), "i1")
            owned = self._out.either(owned, self._out.is_reference(value))
            self._out.set(self._flag(variable), owned, "i1")
            self.owning.setdefault(variable, False)

    def _fragile_among(self, variables: Iterable[Operand]) -> list[Variable]:
        found = in_order(self.fragile.intersection(variables))
        return [v for v in found if self.kinds[v] & COUNTED or v in self.boxed]

    def take(self, variable: Variable) -> str:
        """Empty the variable's slot, and give what it held, or 0."""
        out = self._out
        held = out.local()
        out.set(held, 0)
        with out.when(out.get(self._flag(variable), "i1")):
            out.set(held, out.load("%fp", self.offset(variable) + PAYLOAD, "slot"))
            out.store(0, "%fp", self.offset(variable), "slot")
        out.set(self._flag(variable), FALSE, "i1")
        return out.get(held)

    def drop(self, held: str, needed: Iterable[Variable]) -> None:
        """Drop what `take` gave, keeping alive whatever the `needed` variables view."""
        with self._out.when(self._out.compare("ne", held, 0)):
            self._out.decref(held, lambda: self.secure_aside(needed))

    def release(self, variable: Variable, needed: Iterable[Variable] = ()) -> None:
        """Emit the release of a variable that may own. What is known stays as it is."""
        out = self._out
        if self.owning.get(variable):
            self.drop(self.take(variable), needed)
            return
        with out.when(out.get(self._flag(variable), "i1"), likely=False):
            self.secure_aside(needed)
            slot = self.address(variable)
            out.support("release", slot, out.op("add", slot, SLOT_BYTES), gives="void", cold=True)
            out.set(self._flag(variable), FALSE, "i1")

    def overwrite(self, variable: Variable) -> None:
        """Forget what is known of the old value of a variable that owns nothing."""
        self.fragile.discard(variable)
        self.boxed.discard(variable)

    def transfer(self, source: Variable, target: Variable) -> None:
        """Move all of `source`, which then is dead, into `target`, which holds nothing."""
        self.write(target, self.read(source))
        self.kinds[target] = self.kinds[source]
        for marked in (self.boxed, self.fragile):
            if source in marked:
                marked.add(target)
        if source in self.owning:
            held = self.take(source)
            with self._out.when(self._out.compare("ne", held, 0), self.owning[source] and None):
                self.adopt(target, held, likely=self.owning.pop(source))
        self.forget([source])

    def forget(self, dead: list[Variable]) -> None:
        """Release variables that have just died."""
        self.fragile.difference_update(dead)
        self.boxed.difference_update(dead)
        for variable in dead:
            if variable in self.owning:
                self.release(variable, self.fragile)
                del self.owning[variable]
                self.exit = None
            self.kinds.pop(variable, None)
