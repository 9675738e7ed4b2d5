"""Lowers operators, conditions and literals. Everything is evaluated from left to right."""

from abc import ABC, abstractmethod

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.scscript.lower.variables import ZERO, Variables
from tercet.languages.scscript.syntax import tree
from tercet.languages.scscript.syntax.tree import Expression
from tercet.languages.scscript.values import containers, operators
from tercet.languages.scscript.values.objects import plain
from tercet.languages.scscript.values.printing import as_text
from tercet.runtime import basics
from tercet.runtime.fast import SMALL
from tercet.runtime.host import read_host_variable
from tercet.runtime.kinds import STR
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.recursion import recursive

# A longer literal is built in parts, so that no op has more operands than this.
_MAX_LITERAL = 32


class Expressions(Variables, ABC):
    @abstractmethod
    def assignment(self, node: tree.Assign | tree.Step) -> Operand: ...

    @abstractmethod
    def call(self, node: tree.Call) -> Operand: ...

    @abstractmethod
    def closure(self, node: tree.Function) -> Operand: ...

    def apply(self, node: Expression, primitive: AnyPrimitive, *args: Operand) -> Operand:
        self.builder.span = node.span
        return self.builder.apply(primitive, *args)

    def value(self, node: Expression) -> Operand:
        if isinstance(node, tree.Constant):
            return Constant(None if type(node) is tree.Null else node.value)
        if isinstance(node, tree.Name) and node.binding is not None:
            self.builder.span = node.span
            return self.read(node.binding)
        if provided := tree.provided(node):
            if provided.value is None:
                return self.apply(node, read_host_variable, Constant(provided.path))
            return Constant(provided.value)
        return self._compound(node)

    @recursive
    def _compound(self, node: Expression) -> Operand:
        match node:
            case tree.Binary() if node.operator in operators.ARITHMETIC:
                return self._arithmetic(node)
            case tree.Call():
                return self.call(node)
            case tree.Member():
                return self.member(node, containers.get_member)
            case tree.Index():
                owner = self.value(node.owner)
                return self.apply(node, containers.get, owner, self.value(node.key))
            case tree.Assign() | tree.Step():
                return self.assignment(node)
            case tree.Unary(operator=sign) if sign in operators.UNARY:
                return self.apply(node, operators.UNARY[sign], self.value(node.operand))
            case tree.Binary(operator=sign) if sign in operators.COMPARISONS:
                return self.apply(node, operators.flag, self._comparison(node, sign))
            case tree.Binary() | tree.Unary():
                one, zero = tree.Constant(node.span, 1), tree.Constant(node.span, 0)
                return self._choice(node, one, zero)
            case tree.Choice():
                return self._choice(node.condition, node.then, node.otherwise)
            case tree.Container(keys=None):
                return self._array(node)
            case tree.Container(keys=list() as keys):
                return self._dict(node, keys)
            case tree.Function():
                return self.closure(node)
        # An unknown name, which has been reported.
        return ZERO

    def member(self, node: tree.Member, reader: AnyPrimitive) -> Operand:
        reader = reader if len(node.name) <= SMALL else containers.get
        return self.apply(node, reader, self.value(node.owner), Constant(node.name))

    def _arithmetic(self, node: tree.Binary) -> Operand:
        left = self.value(node.left)
        if node.operator == "+":
            return self.add(node, left, tree.plain_kind(node.left) == STR, node.right)[0]
        return self.apply(node, operators.ARITHMETIC[node.operator], left, self.value(node.right))

    def add(
        self, node: Expression, left: Operand, left_is_text: bool, addend: Expression
    ) -> tuple[Operand, bool]:
        """Add `addend` to `left`. Return the sum, and whether it is sure to be a Str."""
        right, right_is_text = self.value(addend), tree.plain_kind(addend) == STR
        if not left_is_text and not right_is_text:
            return self.apply(node, operators.add, left, right), False
        left = left if left_is_text else self.apply(node, as_text, left)
        right = right if right_is_text else self.apply(node, as_text, right)
        return self.apply(node, operators.join, left, right), True

    def _comparison(self, node: tree.Binary, sign: str) -> Operand:
        left = self.value(node.left)
        return self.apply(node, operators.COMPARISONS[sign], left, self.value(node.right))

    def condition(self, node: Expression, then: Block, otherwise: Block) -> None:
        sign = node.operator if isinstance(node, (tree.Binary, tree.Unary)) else ""
        if isinstance(node, tree.Binary) and sign in operators.COMPARISONS:
            self.builder.branch(self._comparison(node, sign), then, otherwise)
        elif isinstance(node, tree.Binary) and sign == "!=":
            self.builder.branch(self._comparison(node, "=="), otherwise, then)
        elif isinstance(node, (tree.Binary, tree.Unary)) and sign in ("&&", "||", "!"):
            self._logic(node, then, otherwise)
        elif isinstance(node, tree.Constant):
            self.builder.jump(then if node.value else otherwise)
        else:
            truth = self.apply(node, operators.truth, self.value(node))
            self.builder.branch(truth, then, otherwise)

    @recursive
    def _logic(self, node: tree.Binary | tree.Unary, then: Block, otherwise: Block) -> None:
        if isinstance(node, tree.Unary):
            self.condition(node.operand, otherwise, then)
            return
        rest = Block()
        self.condition(node.left, *((rest, otherwise) if node.operator == "&&" else (then, rest)))
        self.builder.place(rest)
        self.condition(node.right, then, otherwise)

    def _choice(self, condition: Expression, then: Expression, otherwise: Expression) -> Operand:
        builder = self.builder
        result = builder.variable()
        first, second, done = Block(), Block(), Block()
        self.condition(condition, first, second)
        for block, arm in ((first, then), (second, otherwise)):
            builder.place(block)
            builder.move(result, self.value(arm))
            builder.jump(done)
        builder.place(done)
        return result

    def _array(self, node: tree.Container) -> Operand:
        values = node.values
        array = self.apply(node, basics.new_list, *map(self.value, values[:_MAX_LITERAL]))
        for start in range(_MAX_LITERAL, len(values), _MAX_LITERAL):
            part = [self.value(value) for value in values[start : start + _MAX_LITERAL]]
            self.apply(node, containers.extend, array, *part)
        return array

    def _dict(self, node: tree.Container, keys: list[tree.Constant]) -> Operand:
        first = tuple(plain(key.value) for key in keys[:_MAX_LITERAL])
        values = [self.value(value) for value in node.values[:_MAX_LITERAL]]
        table = self.apply(node, containers.dict_maker(first), Constant(first), *values)
        for key, value in zip(keys[_MAX_LITERAL:], node.values[_MAX_LITERAL:], strict=True):
            self.apply(key, containers.put, table, Constant(key.value), self.value(value))
        return table
