"""Places: whatever can be read and stored to, once its container and index have been evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from tercet.ir.ops import Block, Constant, Operand, Variable
from tercet.languages.uo.lower.support import convert_by
from tercet.languages.uo.lower.variables import UNIT, Variables
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.resolve.model import PLAIN, VARIANT, Binding, Field, Global, Procedure
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.values import operators, records
from tercet.runtime import basics
from tercet.runtime.kinds import NONE, UNSET, Kind
from tercet.source.text import Span

_TEXTUAL = (VARIANT, "string")


class Place(ABC):
    holds_text = False
    """Whether it may hold a String, and a store to it does nothing but store."""
    untyped = False
    """Whether it may hold anything, and a store to it does nothing but store."""
    private = False
    """Whether it ends with the call."""

    def __init__(self, frame: Variables, span: Span) -> None:
        self.frame = frame
        self.b = frame.b
        self.span = span

    @abstractmethod
    def read(self) -> Operand: ...

    @abstractmethod
    def write(self, value: Operand, *, quiet: bool = False) -> None:
        """If it is read-only, fail, unless this is a `quiet` copy-back."""

    def disturbed(self) -> bool:
        """Whether a script could tell if the value first read were now stored back."""
        return True

    def reread(self) -> Operand:
        """Give the present value of a place that held a structure."""
        return self.read()

    def append(self, old: Operand, more: Operand) -> None:
        """Store `old + more`, where `old` was read from here."""
        self.let_go()
        self.b.accumulate(operators.add, old, more, self.write)

    def let_go(self) -> None:  # noqa: B027
        """Drop any hidden reference to its value, which could not grow in place with that."""

    def _refuse(self, quiet: bool) -> None:
        if not quiet:
            self.b.span = self.span
            message = f"`{self.span.text}` is a constant, so it cannot be assigned to"
            self.b.fail(message, "Declare it with `Dim`.")


class Temporary(Place):
    """A value that has no place, where one is wanted."""

    private = True

    def __init__(self, frame: Variables, span: Span, compute: Callable[[], Operand]) -> None:
        super().__init__(frame, span)
        self._compute = compute

    def read(self) -> Operand:
        return self._compute()

    def write(self, value: Operand, *, quiet: bool = False) -> None:
        self._refuse(quiet)

    def disturbed(self) -> bool:
        return False


class GlobalPlace(Place):
    def __init__(self, frame: Variables, span: Span, variable: Global) -> None:
        super().__init__(frame, span)
        self._variable = variable
        self._stores = frame.stores[variable]
        self.holds_text = variable.binding.type in _TEXTUAL and not variable.binding.constant
        self.untyped = variable.binding == PLAIN

    def read(self) -> Operand:
        variable = self._variable
        if variable.literal is not None and self.frame.procedure is not None:
            return Constant(variable.literal.value)
        self.b.span = self.span
        value = self.b.load_global(self.frame.unit.index(variable))
        message = f"`{variable.name}` is read before its declaration has run"
        return self.b.require_set(value, message, "Declare it further up.")

    def write(self, value: Operand, *, quiet: bool = False) -> None:
        variable, frame = self._variable, self.frame
        if variable.binding.constant:
            self._refuse(quiet)
            return
        frame.stores[variable] += 1
        self.b.span = self.span
        self.b.store_global(frame.unit.index(variable), frame.convert(value, variable.binding.type))

    def disturbed(self) -> bool:
        variable = self._variable
        if variable.module:
            return not variable.binding.constant
        return self.frame.stores[variable] != self._stores


class LocalPlace(Place):
    def __init__(self, frame: Variables, use: bound.Use, outer: Place | None) -> None:
        """`outer` is what the name means while the local does not exist."""
        super().__init__(frame, use.span)
        self._local = local = use.local
        self._sure = use.sure
        self._outer = outer
        self._variable = frame.variable(local)
        self._stores = frame.stores[local]
        self.private = outer is None
        self.holds_text = any(each.type in _TEXTUAL for each in local.bindings) and (
            outer is None or outer.holds_text
        )
        self.untyped = local.bindings <= {PLAIN} and (outer is None or outer.untyped)

    def _fork(self, tested: Operand, kind: Kind, then: Callable[[], object], done: Block) -> None:
        chosen, onward = Block(), Block()
        self.b.test(tested, kind, chosen, onward)
        self.b.place(chosen)
        then()
        self.b.jump(done)
        self.b.place(onward)

    def read(self) -> Operand:
        b, local, variable, outer = self.b, self._local, self._variable, self._outer
        if self._sure:
            return b.copy(variable) if local.lent else variable
        b.span = self.span
        if outer is None:
            if local.missing is not None:
                return b.require_set(variable, local.missing.message, local.missing.hint)
            hint = "No declaration of it, or assignment to it, has run in this call."
            return b.require_set(variable, f"`{local.name}` does not exist yet", hint)
        result, done = b.variable(), Block()
        self._fork(variable, UNSET, lambda: b.move(result, outer.read()), done)
        b.move(result, variable)
        b.place(done)
        return result

    def write(self, value: Operand, *, quiet: bool = False) -> None:
        b, local, outer = self.b, self._local, self._outer
        self.frame.stores[local] += 1
        b.span = self.span
        if len(local.bindings) <= 1 and outer is None:
            self._store(next(iter(local.bindings), PLAIN), value, quiet)
            return
        done = Block()
        # An assignment hides a predefined word; a copy-back to one is dropped.
        if outer is not None and (quiet or not isinstance(local.outer, tree.Constant)):
            self._fork(self._variable, UNSET, lambda: outer.write(value, quiet=quiet), done)
        if len(local.bindings) > 1:
            self._store_dynamically(value, quiet, done)
        else:
            self._store(next(iter(local.bindings), PLAIN), value, quiet)
        b.place(done)

    def let_go(self) -> None:
        if (cell := self.frame.own_cells.get(self._local)) is not None:
            self.b.apply(basics.write_cell, cell, UNIT)

    def _store(self, binding: Binding, value: Operand, quiet: bool) -> None:
        if binding.constant:
            self._refuse(quiet)
        else:
            self.b.move(self._variable, self.frame.convert(value, binding.type))

    def _store_dynamically(self, value: Operand, quiet: bool, done: Block) -> None:
        bindings, state = self._local.bindings, self.frame.state(self._local)
        types = {each.type for each in bindings if not each.constant} - {VARIANT}
        if any(each.constant for each in bindings):
            self._fork(state, NONE, lambda: self._refuse(quiet), done)
        if types:
            self._fork(state, UNSET, lambda: self._store(PLAIN, value, quiet), done)
        if len(types) > 1:
            value = self.b.apply(convert_by, state, value)
        self._store(Binding(types.pop()) if len(types) == 1 else PLAIN, value, quiet)

    def disturbed(self) -> bool:
        stored = self.frame.stores[self._local] != self._stores
        return stored or (self._outer is not None and self._outer.disturbed())


class ElementPlace(Place):
    holds_text = True

    def __init__(self, frame: Variables, span: Span, container: Operand, index: Operand) -> None:
        super().__init__(frame, span)
        self._slot = (container, index)

    def read(self) -> Operand:
        self.b.span = self.span
        return self.b.apply(self.frame.unit.get_item, *self._slot)

    def write(self, value: Operand, *, quiet: bool = False) -> None:
        self.b.span = self.span
        self.b.apply(self.frame.unit.set_item, *self._slot, value)


class MemberPlace(Place):
    def __init__(self, frame: Variables, span: Span, parent: Place, name: str) -> None:
        """The receiver is read from `parent` now, and only a structure is ever read again."""
        super().__init__(frame, span)
        self._parent = parent
        self._receiver = parent.read()
        self._name = name
        self._calls = frame.calls
        folded, unit = name.lower(), frame.unit
        self._owners = owners = unit.model.owners.get(folded, ())
        own = self._receiver is frame.me
        members = [each.members[folded] for each in owners if not own or each is frame.owner]
        self._structures = [] if own else [each for each in owners if each.syntax.structure]
        self._foreign = not own and folded in unit.host_members
        fields = [each for each in members if isinstance(each, Field)]
        self._stored = len(fields) == len(members) and not self._foreign
        self.holds_text = self._stored and any(each.type in _TEXTUAL for each in fields)
        self.untyped = (
            self._stored
            and not self._structures
            and all(each.type == VARIANT and not each.read_only for each in fields)
        )

    def read(self) -> Operand:
        return self._get(self._receiver)

    def _get(self, receiver: Operand) -> Operand:
        frame, b = self.frame, self.b
        b.span = self.span
        frame.calls += not self._stored
        return frame.choose(
            receiver,
            frame.reachable(frame.unit.accessors(self._name, setters=False)),
            lambda getter: b.call(frame.unit.functions[getter], [receiver]),
            lambda: b.apply(frame.unit.members.getter(self._name, frame.inside), receiver),
        )

    def reread(self) -> Operand:
        return self._get(self._present_receiver())

    def _present_receiver(self) -> Operand:
        """A structure is a value, so a call may have stored another in its place meanwhile."""
        parent, b = self._parent, self.b
        computed = isinstance(parent, MemberPlace) and not parent._stored
        if not self._structures or self.frame.calls == self._calls or computed:
            return self._receiver
        if not parent.disturbed():
            return self._receiver
        receiver, again, done = b.variable(), Block(), Block()
        b.move(receiver, self._receiver)
        b.branch(b.apply(records.is_structure, receiver), again, done)
        b.place(again)
        b.move(receiver, parent.reread())
        b.place(done)
        return receiver

    def write(self, value: Operand, *, quiet: bool = False) -> None:
        frame, b, receiver = self.frame, self.b, self._present_receiver()
        b.span = self.span
        constructing = receiver is frame.me and bool(
            frame.owner and frame.procedure is frame.owner.constructor
        )
        setter = frame.unit.members.setter(
            self._name, frame.inside, constructing=constructing, quiet=quiet
        )

        def call(accessor: Procedure) -> Operand:
            b.call(frame.unit.functions[accessor], [receiver, value])
            return UNIT

        accessors = frame.reachable(frame.unit.accessors(self._name, setters=True))
        copy = frame.choose(receiver, accessors, call, lambda: b.apply(setter, receiver, value))
        if self._structures:
            changed, done = Block(), Block()
            b.test(copy, NONE, done, changed)
            b.place(changed)
            self._parent.write(copy, quiet=quiet)
            if isinstance(self._receiver, Variable) and not self._receiver.name:
                # A temporary that kept the old structure would keep its strings from growing.
                b.move(self._receiver, copy)
            b.place(done)

    def disturbed(self) -> bool:
        if not self._owners:
            return False  # The attribute of a host's object is passed as a temporary.
        return len(self._structures) < len(self._owners) or self._parent.disturbed()
