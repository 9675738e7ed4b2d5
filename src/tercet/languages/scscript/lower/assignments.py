"""Lowers assignments and increments. Each finds its place once."""

from abc import ABC
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.scscript.lower.expressions import Expressions
from tercet.languages.scscript.lower.variables import ZERO
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Expression
from tercet.languages.scscript.values import containers, operators
from tercet.languages.scscript.values.printing import as_text
from tercet.runtime.fast import SMALL
from tercet.runtime.kinds import STR
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.recursion import recursive


class Target(NamedTuple):
    """A place that has been found, as the ways to emit a read and a write of it."""

    read: Callable[[], Operand]
    write: Callable[[Operand], object]
    host_object: Operand | None = None
    """Its owner, if that may be one of the host's, which would notice each write."""


class Assignments(Expressions, ABC):
    def _target(self, node: Expression) -> Target:
        if binding := tree.binding_of(node):
            return Target(partial(self.read, binding), partial(self.write, binding))
        if not isinstance(node, tree.Member | tree.Index):
            return Target(lambda: ZERO, lambda value: None)
        owner, key = self.owner_and_key(node)
        accesses: tuple[AnyPrimitive, AnyPrimitive] = containers.get, containers.put
        host_object = None
        if isinstance(node, tree.Member) and len(node.name) <= SMALL:
            accesses = containers.get_member, containers.put_member
            host_object = owner if node.name in self.unit.host.members else None
        read, write = (partial(self.apply, node, access, owner, key) for access in accesses)
        return Target(read, write, host_object)

    def owner_and_key(self, node: tree.Member | tree.Index) -> tuple[Operand, Operand]:
        owner = self.value(node.owner)
        return owner, Constant(node.name) if isinstance(node, tree.Member) else self.value(node.key)

    def assignment(self, node: tree.Assign | tree.Step) -> Operand:
        target = self._target(node.target)
        if isinstance(node, tree.Step):
            old = target.read()
            new = self.apply(node, operators.step, old, Constant(node.by))
            target.write(new)
            return old if node.gives_old else new
        if node.operator:
            old = target.read()
            new = self.apply(node, operators.ARITHMETIC[node.operator], old, self.value(node.value))
        else:
            new = self.value(node.value)
        target.write(new)
        return new

    def effect(self, node: Expression) -> None:
        """Lower an expression whose value is not used."""
        if isinstance(node, tree.Assign) and (addends := _appended(node)):
            self._append(node, addends)
        else:
            self.value(node)

    def _append(self, node: tree.Assign, addends: list[Expression]) -> None:
        """Add each of `addends` in turn to what the target holds. A Str grows in place."""
        builder = self.builder
        target = self._target(node.target)
        old = target.read()
        done = Block()
        if len(addends) == 1:
            more = self.value(addends[0])
        else:
            # From a Str the sum starts empty, so that the Str is not copied for each addend.
            more = self.apply(node, operators.text_base, old)
            is_text = False
            for addend in addends:
                more, is_text = self.add(node, more, is_text, addend)
            text, other = Block(), Block()
            builder.test(old, STR, text, other)
            builder.place(other)
            target.write(more)
            builder.jump(done)
            builder.place(text)
        if target.host_object is not None:
            own, foreign = Block(), Block()
            builder.branch(self.apply(node, containers.is_dict, target.host_object), own, foreign)
            builder.place(foreign)
            target.write(self.apply(node, operators.add, old, more))
            builder.jump(done)
            builder.place(own)

        def store(value: Operand) -> None:
            target.write(value)
            builder.span = node.span

        builder.span = node.span
        builder.accumulate(operators.add, old, more, store, as_text)
        builder.place(done)


def _appended(node: tree.Assign) -> list[Expression]:
    """Return what `node` adds to its own target, in order."""
    addends: list[Expression] = []
    if node.operator == "+":
        addends.append(node.value)
    elif not node.operator:
        first = node.value
        while isinstance(first, tree.Binary) and first.operator == "+":
            addends.append(first.right)
            first = first.left
        if not addends or not _same_place(first, node.target):
            return []
    return addends[::-1]


@recursive
def _same_place(left: Expression, right: Expression) -> bool:
    """Return whether both spell the same thing, with nothing in it that has an effect."""
    match left, right:
        case tree.Name(), tree.Name():
            return left.name == right.name
        case tree.Constant(), tree.Constant():
            return type(left.value) is type(right.value) and left.value == right.value
        case tree.Member(), tree.Member():
            return left.name == right.name and _same_place(left.owner, right.owner)
        case tree.Index(), tree.Index():
            return _same_place(left.owner, right.owner) and _same_place(left.key, right.key)
    return False
