"""Lowers operators and conditions."""

from contextlib import suppress

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.aukimi.lower.calls import Calls
from tercet.languages.aukimi.lower.emitter import CONDITION, Typed
from tercet.languages.aukimi.lower.references import Result
from tercet.languages.aukimi.resolve.implied import common_type, literal_type
from tercet.languages.aukimi.resolve.walking import nodes
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values import narrow, operators, places
from tercet.languages.aukimi.values.operators import ARITHMETIC, BITWISE, ORDERINGS, UNARY
from tercet.languages.aukimi.values.text import text_of
from tercet.languages.aukimi.values.types import HANDLE, INTEGER, NUMBER, STRING, UNTYPED, Type
from tercet.runtime import basics
from tercet.runtime.errors import Fault
from tercet.source.recursion import recursive
from tercet.source.text import Span


def _literal(node: tree.Literal) -> Typed:
    value = node.value
    if isinstance(value, float) and is_appgamekit(node.span.source):
        limit = narrow.INTEGER_LIMIT
        value = min(max(value, -limit), limit - 1) if node.whole else narrow.single(value)
    return Typed(Constant(value), literal_type(node))


def _evaluates_both(node: tree.Binary) -> bool:
    """AppGameKit's `AND` and `OR` skip nothing, which shows only if the right side has a call."""
    if node.operator not in ("AND", "OR") or not is_appgamekit(node.span.source):
        return False
    return any(isinstance(part, tree.Call) for part in nodes(node.right))


class Expressions(Calls):
    def evaluate(self, node: tree.Expression) -> Result:
        if isinstance(node, tree.Name):
            return self.name(node)
        if isinstance(node, tree.Literal):
            return _literal(node)
        return self._compound(node)

    @recursive
    def _compound(self, node: tree.Expression) -> Result:
        if isinstance(node, tree.Binary):
            return self._binary(node)
        if isinstance(node, tree.Call):
            return self.call(node)
        if isinstance(node, tree.Member):
            return self.member(node.span, self.evaluate(node.owner), node.name)
        if isinstance(node, tree.Element):
            return self.indexed(node.span, self.evaluate(node.owner), [node.position])
        if isinstance(node, tree.Unary):
            return self._unary(node)
        if isinstance(node, tree.ArrayLiteral):
            items = [self.stored(item.span, self.value(item), UNTYPED) for item in node.items]
            return Typed(self.apply(node.span, basics.new_list, *items), UNTYPED.array, fresh=True)
        return Typed(self.builder.variable())

    def _unary(self, node: tree.Unary) -> Typed:
        if node.operator == "NOT":
            return Typed(
                self.apply(node.span, operators.negation, self.test(node.operand)), CONDITION
            )
        if node.operator == "@":
            return self._handle(node)
        inner = node.operand
        if node.operator == "-" and isinstance(inner, tree.Literal) and inner.whole:
            return _literal(inner._replace(value=0.0 - float(inner.value)))
        value = self.value(inner)
        if is_appgamekit(node.span.source):
            if node.operator == "!":
                operand = self.cast(node.span, value, INTEGER).operand
                return Typed(self.apply(node.span, UNARY["!"], operand), INTEGER)
            if value.type is INTEGER:
                return self.operate(node.span, node.operator, Typed(Constant(0.0), INTEGER), value)
        operand = value.operand
        if isinstance(operand, Constant) and type(operand.value) is float:
            return Typed(Constant(UNARY[node.operator](operand.value)), NUMBER)
        return Typed(self.apply(node.span, UNARY[node.operator], operand), NUMBER)

    def _handle(self, node: tree.Unary) -> Typed:
        message = "BASIC @ requires an assignable variable, field, array, list, or map element"
        target = self.target(node.operand, message, "Store the value in a variable first")
        if target is None:
            return Typed(self.builder.variable())
        self.check_storable(node.span, Typed(Constant(None), target.type))
        place, kind = target.place(lasting=True)
        return Typed(self.apply(node.span, places.new_handle, place, Constant(kind)), HANDLE)

    def _binary(self, node: tree.Binary) -> Typed:
        span, operator = node.span, node.operator
        if _evaluates_both(node):
            left, right = (self.apply(span, operators.flag, self.test(side)) for side in node[2:])
            combine = BITWISE["&&" if operator == "AND" else "||"]
            return Typed(self.apply(span, combine, left, right), INTEGER)
        if operator in ("AND", "OR"):
            return self._by_branching(node)
        if operator == "XOR":
            sides = self.test(node.left), self.test(node.right)
            return Typed(self.apply(span, operators.either, *sides), CONDITION)
        return self.operate(span, operator, self.value(node.left), self.value(node.right))

    def operate(self, span: Span, operator: str, left: Typed, right: Typed) -> Typed:
        kind = common_type(left.type, right.type) if is_appgamekit(span.source) else UNTYPED
        if not kind.untyped:
            kind = INTEGER if operator in BITWISE else kind
            left, right = self.cast(span, left, kind), self.cast(span, right, kind)
            if operator == "+" or operator in ARITHMETIC:
                return self._narrow_arithmetic(span, operator, kind, left.operand, right.operand)
        sides = left.operand, right.operand
        if operator == "+":
            return self._add(span, left, right)
        if operator in ARITHMETIC:
            return Typed(self.apply(span, ARITHMETIC[operator], *sides), NUMBER)
        if operator in BITWISE:
            return Typed(self.apply(span, BITWISE[operator], *sides), INTEGER)
        result = self.apply(span, ORDERINGS.get(operator, operators.equal), *sides)
        if operator == "<>":
            result = self.apply(span, operators.negation, result)
        return Typed(result, CONDITION)

    def _narrow_arithmetic(self, span: Span, operator: str, kind: Type, *sides: Operand) -> Typed:
        table = narrow.ON_INTEGERS if kind is INTEGER else narrow.ON_FLOATS
        meaning = table.get(operator) or ARITHMETIC[operator]
        numbers = [side.value for side in sides if isinstance(side, Constant)]
        if len(numbers) == 2:
            with suppress(Fault):
                return Typed(Constant(meaning(*numbers)), kind)
        return Typed(self.apply(span, meaning, *sides), kind)

    def _add(self, span: Span, left: Typed, right: Typed) -> Typed:
        if left.is_number and right.is_number:
            return Typed(
                self.apply(span, operators.add_numbers, left.operand, right.operand), NUMBER
            )
        if any(side.sure and side.type is STRING for side in (left, right)):
            texts = self.text(span, left), self.text(span, right)
            return Typed(self.apply(span, operators.join, *texts), STRING)
        return Typed(self.apply(span, operators.add, left.operand, right.operand), fresh=True)

    def text(self, span: Span, value: Typed) -> Operand:
        if isinstance(value.operand, Constant) and value.type is STRING:
            return value.operand
        return self.apply(span, text_of, value.operand)

    # Conditions

    def test(self, node: tree.Expression) -> Operand:
        result = self.evaluate(node)
        if isinstance(result, Typed) and result.type is CONDITION:
            return result.operand
        return self.apply(node.span, operators.truth, self.loaded(result).operand)

    @recursive
    def branch(self, node: tree.Expression, then: Block, otherwise: Block) -> None:
        if isinstance(node, tree.Unary) and node.operator == "NOT":
            self.branch(node.operand, otherwise, then)
        elif isinstance(node, tree.Binary) and node.operator in ("AND", "OR"):
            if _evaluates_both(node):
                self.builder.branch(self.test(node), then, otherwise)
                return
            undecided = Block()
            if node.operator == "AND":
                self.branch(node.left, undecided, otherwise)
            else:
                self.branch(node.left, then, undecided)
            self.builder.place(undecided)
            self.branch(node.right, then, otherwise)
        elif isinstance(node, tree.Binary) and node.operator == "<>":
            self.builder.branch(self.test(node._replace(operator="=")), otherwise, then)
        else:
            self.builder.branch(self.test(node), then, otherwise)

    def _by_branching(self, node: tree.Binary) -> Typed:
        builder = self.builder
        result, true, false, done = builder.variable(), Block(), Block(), Block()
        self.branch(node, true, false)
        for block, number in ((true, 1.0), (false, 0.0)):
            builder.place(block)
            builder.move(result, Constant(number))
            builder.jump(done)
        builder.place(done)
        return Typed(result, INTEGER)
