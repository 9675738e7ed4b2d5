"""Lowers assignments and declarations."""

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.aukimi.lower.emitter import Typed
from tercet.languages.aukimi.lower.expressions import Expressions
from tercet.languages.aukimi.lower.targets import Target, VariableTarget
from tercet.languages.aukimi.resolve.scopes import Variable
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import is_constant_declaration
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values import access, operators
from tercet.languages.aukimi.values.text import text_of
from tercet.languages.aukimi.values.types import INTEGER, STRING, ArrayType
from tercet.runtime.kinds import STR, UNSET
from tercet.source.text import Span


def _fills_once(node: tree.Declare) -> bool:
    """In an `.agc` file, `a AS integer[2] = [1, 2]` says what the array starts with."""
    sized = node.form == "variable" and node.type is not None and bool(node.type.bounds)
    return sized and is_appgamekit(node.span.source) and is_constant_declaration(node)


class Assignments(Expressions):
    sized: dict[Variable, ops.Variable]
    """For a local array, what is stored to once a declaration has given it its bounds."""

    def assign(self, node: tree.Assign) -> None:
        fix = "Assign to a variable, a field or an element"
        target = self.target(node.target, "This cannot be assigned to", fix)
        if target is None:
            self.value(node.value)
        elif node.operator != "=" and target.type is INTEGER and is_appgamekit(node.span.source):
            old, amount = target.load(), self.cast(node.span, self.value(node.value), INTEGER)
            target.store(self.operate(node.span, node.operator, old, amount))
        elif node.operator == "-":
            target.store(self.operate(node.span, "-", target.load(), self.value(node.value)))
        elif node.operator == "+":
            self._add_to(node.span, target, [node.value])
        elif self.index is None and (parts := self._appended(node)):
            self._add_to(node.span, target, parts)
        else:
            self._store(target, node.value)

    def _store(self, target: Target, node: tree.Expression, *, keeps_size: bool = False) -> None:
        value = self.value(node)
        overlays = keeps_size or not is_appgamekit(node.span.source)
        if isinstance(node, tree.ArrayLiteral) and overlays:
            target.store_literal(value)
        else:
            target.store(value)

    # Appending

    def _appended(self, node: tree.Assign) -> list[tree.Expression]:
        """For `x = x + a + b`, return `a` and `b`."""
        parts, first = [], node.value
        while isinstance(first, tree.Binary) and first.operator == "+":
            parts.append(first.right)
            first = first.left
        return parts[::-1] if parts and self._same(node.target, first) else []

    def _same(self, left: tree.Expression, right: tree.Expression) -> bool:
        """Whether two expressions are alike and call nothing, so that one can stand for both."""
        pairs = [(left, right)]
        while pairs:
            match pairs.pop():
                case tree.Name() as a, tree.Name() as b if a.key == b.key:
                    pass
                case tree.Literal() as a, tree.Literal() as b if a[1:] == b[1:]:
                    pass
                case tree.Member() as a, tree.Member() as b:
                    pairs += ((a.owner, b.owner), (a.name, b.name))
                case tree.Element() as a, tree.Element() as b:
                    pairs += ((a.owner, b.owner), (a.position, b.position))
                case tree.Binary() as a, tree.Binary() as b if a.operator == b.operator:
                    pairs += ((a.left, b.left), (a.right, b.right))
                case tree.Call(owner=None) as a, tree.Call(owner=None) as b:
                    if len(a.args) != len(b.args) or not self.is_index(a):
                        return False
                    pairs += ((a.name, b.name), *zip(a.args, b.args, strict=True))
                case _:
                    return False
        return True

    def _add_to(self, span: Span, target: Target, parts: list[tree.Expression]) -> None:
        old = target.load()
        values = [self.value(part) for part in parts]
        may_be_text = target.silent and (target.type.untyped or target.type is STRING)
        if not may_be_text:
            self._store_sum(span, target, old, values)
            return

        def store(operand: Operand) -> None:
            target.store(Typed(operand, fresh=True))

        builder = self.builder
        builder.span = span
        if len(values) == 1:
            builder.accumulate(operators.add, old.operand, values[0].operand, store, text_of)
            return
        text, other, done = Block(), Block(), Block()
        builder.test(old.operand, STR, text, other)
        builder.place(text)
        tail = self.text(span, values[0])
        for value in values[1:]:
            tail = self.apply(span, operators.join, tail, self.text(span, value))
        builder.accumulate(operators.add, old.operand, tail, store)
        builder.jump(done)
        builder.place(other)
        self._store_sum(span, target, old, values)
        builder.place(done)

    def _store_sum(self, span: Span, target: Target, total: Typed, values: list[Typed]) -> None:
        for value in values:
            total = self.operate(span, "+", total, value)
        target.store(total)

    # Declarations

    def declare(self, node: tree.Declare, variable: Variable) -> None:
        target = VariableTarget(self, node.name.span, variable)
        if node.value is None:
            self.refer(node.name.span, target.variable.symbol, writes=True)
        if node.type is not None and node.type.bounds and isinstance(target.type, ArrayType):
            self.size(node, target, node.type.bounds)
        elif node.value is None or (
            isinstance(node.value, tree.ArrayLiteral) and isinstance(target.type, ArrayType)
        ):
            target.when_unset()
        if node.value is not None and not _fills_once(node):
            self._store(target, node.value, keeps_size=node.form != "dim")

    def size(
        self, node: tree.Declare, target: VariableTarget, bounds: list[tree.Expression]
    ) -> None:
        """Give an array its bounds: each time for a `DIM`, and otherwise only the first time."""
        builder, variable = self.builder, target.variable
        builder.span = node.span
        first, done = Block(), Block()
        slot = -1
        if node.form != "dim":
            if variable.is_global:
                slot = self.unit.module.global_index(f"{variable.name.key}(sized)")
            elif variable not in self.sized:
                self.sized[variable] = builder.variable()
            mark = builder.load_global(slot) if variable.is_global else self.sized[variable]
            builder.test(mark, UNSET, first, done)
        builder.place(first)
        lasts = [self.value(bound).operand for bound in bounds]
        target.put(self.apply(node.span, access.dim, target.raw(), Constant(target.type), *lasts))
        if node.value is not None and _fills_once(node):
            self._store(target, node.value, keeps_size=True)
        if slot >= 0:
            builder.store_global(slot, Constant(None))
        elif node.form != "dim":
            builder.move(self.sized[variable], Constant(None))
        builder.place(done)

    def undim(self, node: tree.Undim) -> None:
        self.apply(node.span, access.empty, self.value(node.target).operand)
