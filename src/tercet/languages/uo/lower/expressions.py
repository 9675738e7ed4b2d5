"""Lowers expressions to values, conditions and places."""

from abc import ABC, abstractmethod
from functools import partial

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.uo.lower import places
from tercet.languages.uo.lower.places import Place
from tercet.languages.uo.lower.variables import UNIT, Variables
from tercet.languages.uo.resolve import bound
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr
from tercet.languages.uo.values import arrays, operators, tasks
from tercet.languages.uo.values.text import to_units
from tercet.runtime.host import read_host_variable
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.recursion import recursive
from tercet.source.text import Span

_EAGER = {"And": operators.both, "Or": operators.either, "Xor": operators.differ}
_LAZY = ("AndAlso", "OrElse")
_TESTS = frozenset(("=", "<>", "<", "<=", ">", ">=", "Not", *_EAGER, *_LAZY))


def _ungrouped(expression: Expr) -> Expr:
    while type(expression) is tree.Group:
        expression = expression.inner
    return expression


def _is_test(expression: Expr) -> bool:
    return isinstance(expression, tree.Binary | tree.Unary) and expression.operator in _TESTS


class ExpressionLowerer(Variables, ABC):
    receiver: Operand = UNIT
    """What the innermost `With` holds."""

    @abstractmethod
    def call(self, expression: Expr) -> Operand: ...

    def value(self, expression: Expr) -> Operand:
        if type(expression) is tree.Constant:
            literal = expression.value
            return Constant(to_units(literal) if isinstance(literal, str) else literal)
        if type(expression) is bound.Use:
            if expression.sure and not expression.local.lent:
                return self.variable(expression.local)
            return self.place(expression).read()
        return self._compound(_ungrouped(expression))

    @recursive
    def _compound(self, expression: Expr) -> Operand:
        b = self.b
        if _is_test(expression):
            return b.apply(operators.flag, self.condition(expression, self.unit.loose))
        match expression:
            case tree.Binary():
                left, right = self.value(expression.left), self.value(expression.right)
                b.span = expression.span
                return b.apply(operators.ARITHMETIC[expression.operator.lower()], left, right)
            case tree.Index() | bound.Member() | bound.GlobalUse():
                return self.place(expression).read()
            case tree.Constant() | bound.Use():
                return self.value(expression)
            case tree.Unary():
                return self._apply(expression.span, operators.negate, expression.operand)
            case bound.Me():
                return self.me
            case bound.Receiver():
                return self.receiver
            case bound.Callback():
                return Constant(expression.procedure)
            case bound.Default():
                return Constant(self.unit.types.default(expression.type))
            case bound.HostVariable():
                return b.apply(read_host_variable, Constant(expression.name))
            case bound.NewArray():
                return self._new_array(expression)
            case tree.Await():
                self.calls += 1
                return self._apply(expression.span, tasks.await_task, expression.task)
            case tree.Failure():
                b.span = expression.span
                b.fail(expression.message, expression.hint)
                return UNIT
        return self.call(expression)

    def _apply(self, span: Span, primitive: AnyPrimitive, operand: Expr) -> Operand:
        value = self.value(operand)
        self.b.span = span
        return self.b.apply(primitive, value)

    def _new_array(self, array: bound.NewArray) -> Operand:
        bounds = [self.value(each) for each in array.bounds]
        if (kept := array.preserved) is None:
            self.b.span = array.span
            return self.b.apply(arrays.new_array, *bounds)
        old = self.preserved(kept)
        self.b.span = array.span
        return self.b.apply(arrays.preserve, old, *bounds)

    def preserved(self, name: Expr) -> Operand:
        """A name that does not exist yet has nothing to preserve, which is no error."""
        if isinstance(name, bound.Use) and name.local.outer is None:
            return self.variable(name.local)
        return self.value(name)

    # Places

    def place(self, expression: Expr, span: Span | None = None) -> Place:
        """Evaluate all that says where it is. `span` is that of a name that stands for it."""
        span = span or expression.span
        match expression:
            case bound.Use(local=local):
                if expression.sure or local.outer is None:
                    return places.LocalPlace(self, expression, None)
                outer = self.place(local.outer, span)
                return places.LocalPlace(self, expression, outer) if local.bindings else outer
            case tree.Index():
                container, index = self.value(expression.container), self.value(expression.index)
                return places.ElementPlace(self, span, container, index)
            case bound.GlobalUse():
                return places.GlobalPlace(self, span, expression.variable)
            case bound.Member():
                return places.MemberPlace(self, span, self._owner(expression), expression.name)
        return places.Temporary(self, span, partial(self.value, expression))

    @recursive
    def _owner(self, member: bound.Member) -> Place:
        return self.place(member.owner)

    # Conditions

    @recursive
    def condition(self, expression: Expr, truth: AnyPrimitive) -> Operand:
        """Give a `BOOL`. `truth` tests a value that is no comparison."""
        b, expression = self.b, _ungrouped(expression)
        if not _is_test(expression):
            return self._apply(expression.span, truth, expression)
        if isinstance(expression, tree.Unary):
            return b.apply(operators.negation, self.condition(expression.operand, self.unit.loose))
        assert isinstance(expression, tree.Binary)
        operator = expression.operator
        if operator in _LAZY:
            result, yes, no, done = b.variable(), Block(), Block(), Block()
            self.branch(expression, yes, no)
            for block, outcome in ((yes, True), (no, False)):
                b.place(block)
                b.move(result, Constant(outcome))
                b.jump(done)
            b.place(done)
            return result
        if operator in _EAGER:
            return self._eager(expression)
        left, right = self.value(expression.left), self.value(expression.right)
        b.span = expression.span
        return b.apply(self.unit.comparisons[operator], left, right)

    def _eager(self, expression: tree.Binary) -> Operand:
        b, left = self.b, _ungrouped(expression.left)
        truth = self.unit.loose if expression.operator == "Xor" else self.unit.strict
        # A left side of the wrong kind fails only once the right side has run.
        first = self.condition(left, truth) if _is_test(left) else self.value(left)
        second = self.condition(expression.right, truth)
        if not _is_test(left):
            b.span = left.span
            first = b.apply(truth, first)
        return b.apply(_EAGER[expression.operator], first, second)

    @recursive
    def branch(
        self, expression: Expr, yes: Block, no: Block, truth: AnyPrimitive | None = None
    ) -> None:
        b, expression = self.b, _ungrouped(expression)
        if isinstance(expression, tree.Unary) and expression.operator == "Not":
            self.branch(expression.operand, no, yes)
        elif isinstance(expression, tree.Binary) and expression.operator in _LAZY:
            onward = Block()
            first = (onward, no) if expression.operator == "AndAlso" else (yes, onward)
            self.branch(expression.left, *first, self.unit.strict)
            b.place(onward)
            self.branch(expression.right, yes, no, self.unit.strict)
        elif _always_holds(expression):
            b.jump(yes)
        else:
            b.branch(self.condition(expression, truth or self.unit.loose), yes, no)


def _always_holds(expression: Expr) -> bool:
    """Whether it is `True` or another such number, as in the head of an endless loop."""
    if isinstance(expression, bound.Use) and not expression.local.bindings:
        expression = expression.local.outer or expression
    return (
        isinstance(expression, tree.Constant)
        and type(expression.value) is int
        and bool(expression.value)
    )
