"""A primitive's fast path as Python: one condition, then some statements."""

import ast
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from tercet.backends.python import syntax as py
from tercet.passes.selection import Choice, node_kind
from tercet.runtime import kinds
from tercet.runtime.fast import Node, Pattern, pattern_kind
from tercet.runtime.kinds import BOOL, OBJECT, Kind, within
from tercet.runtime.task import ALLOWANCE, BUILTIN_BYTES, ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES
from tercet.runtime.values import MISSING

_ABSENT = object()
_TYPES = {kinds.INT: "int", kinds.FLOAT: "float", kinds.STR: "str"}
_SINGLETONS = {kinds.NONE: None, kinds.UNSET: MISSING, kinds.TRUE: True, kinds.FALSE: False}
_OPERATORS: dict[str, ast.operator] = {
    "add": ast.Add(), "sub": ast.Sub(), "mul": ast.Mult(), "div": ast.Div(), "and": ast.BitAnd(),
    "or": ast.BitOr(), "xor": ast.BitXor(), "shl": ast.LShift(), "shr": ast.RShift(),
}  # fmt: skip
_COMPARISONS: dict[str, ast.cmpop] = {"lt": ast.Lt(), "le": ast.LtE(), "eq": ast.Eq()}
_FUNCTIONS = {
    "abs": "abs", "to_float": "float", "truncate": "int", "length": "len", "character": "chr",
    "decimal": "str",
}  # fmt: skip
_READS = frozenset({"field", "item", "length", "has_key", "code_at", "solvent"})

Reader: TypeAlias = Callable[[], ast.expr]


def pattern_test(value: Reader, known: Kind, pattern: Pattern, names: py.Namespace) -> ast.expr:
    """Test a value of the `known` kind against `pattern`, reading it as often as need be."""
    wanted = known & pattern_kind(pattern)
    if not wanted:
        return py.literal(False)
    if not isinstance(pattern, int):
        return py.compare(py.call(py.fixed("type"), value()), ast.Is(), names.refer(pattern))
    if wanted == known:
        return py.literal(True)
    if within(known, BOOL):
        return value() if wanted == kinds.TRUE else py.negate(value())
    if wanted & OBJECT:
        return py.negate(pattern_test(value, known, known & ~wanted, names))
    return py.either(
        [
            py.compare(py.call(py.fixed("type"), value()), ast.Is(), py.fixed(type_name))
            for kind, type_name in _TYPES.items()
            if wanted & kind
        ]
        + [
            py.compare(value(), ast.Is(), names.refer(singleton))
            for kind, singleton in _SINGLETONS.items()
            if wanted & kind
        ]
    )


class CaseWriter:
    """Writes nodes in the order that Python evaluates them, naming any that is needed twice."""

    def __init__(self, choice: Choice, arguments: Sequence[ast.expr], names: py.Namespace) -> None:
        self.case, self.known = choice.case, choice.known
        self.arguments = arguments
        self.names = names
        nodes = (*self.case.tests, *self.case.effects)
        self.uses = Counter([self.case.result, *(arg for node in nodes for arg in node.args)])
        self.named: dict[Node, ast.expr] = {}
        self.temporaries: list[str] = []

    def conditions(self) -> list[ast.expr]:
        found = [
            pattern_test(lambda argument=argument: argument, known, pattern, self.names)  # type: ignore[misc]
            for argument, known, pattern in zip(
                self.arguments, self.known, self.case.patterns, strict=True
            )
        ]
        for node in self.case.tests:
            if node.op == "require":
                found.append(self.value(node.args[0]))
            elif node.op == "lookup":
                absent = self.names.refer(_ABSENT)
                table, key = map(self.value, node.args)
                entry = self._name(node, py.call(py.attribute(table, "get"), key, absent))
                found.append(py.compare(entry, ast.IsNot(), absent))
        return [c for c in found if not (isinstance(c, ast.Constant) and c.value is True)]

    def body(self) -> tuple[list[ast.stmt], ast.expr]:
        """Return the statements to run once the conditions hold, and then the result."""
        statements: list[ast.stmt] = []
        if self.case.effects:
            for node in self.case.tests:
                if node.op in _READS and node not in self.named and self._needed_late(node):
                    statements.append(py.evaluate(self.kept(node)))
            for node in self.case.effects:
                statements += self._effect(node)
        return statements, self.value(self.case.result)

    def value(self, node: Node) -> ast.expr:
        return self.kept(node) if self.uses[node] > 1 else self._plain(node)

    def kept(self, node: Node) -> ast.expr:
        """Write `node` so that writing it again will not compute it again."""
        if node.op == "narrow":
            return self.kept(node.args[0])
        value = self._plain(node)
        return value if isinstance(value, ast.Name | ast.Constant) else self._name(node, value)

    def _name(self, node: Node, value: ast.expr) -> ast.expr:
        return py.naming(self._temporary(node), value)

    def _temporary(self, node: Node) -> str:
        identifier = f"w{len(self.temporaries)}"
        self.temporaries.append(identifier)
        self.named[node] = py.name(identifier)
        return identifier

    def _needed_late(self, node: Node) -> bool:
        waiting = [self.case.result, *self.case.effects]
        seen = set(waiting)
        while waiting:
            for arg in waiting.pop().args:
                if arg not in seen and arg not in self.named:
                    seen.add(arg)
                    waiting.append(arg)
        return node in seen

    def _perhaps(self, node: Node) -> ast.expr:
        """Write a node that Python may skip, so that nothing later relies on its names."""
        named = dict(self.named)
        value = self.value(node)
        self.named = named
        return value

    def _plain(self, node: Node) -> ast.expr:
        if node in self.named:
            return self.named[node]
        op, args = node.op, node.args
        match op:
            case "argument":
                position: int = node.detail
                return self.arguments[position]
            case "constant":
                return self.names.refer(node.detail)
            case "narrow":
                return self.value(args[0])
            case "matches":
                known = node_kind(args[0], self.known)
                return pattern_test(lambda: self.kept(args[0]), known, node.detail, self.names)
            case "and" | "or" if within(node.kind, BOOL):
                join = py.every if op == "and" else py.either
                return join([self.value(args[0]), self._perhaps(args[1])])
            case "select":
                return py.choose(self.value(args[0]), *map(self._perhaps, args[1:]))
            case "same" if not node_kind(args[0], self.known) & node_kind(args[1], self.known):
                return py.literal(False)
            case "wrap":
                return self._wrap(node)
            case "quotient" | "remainder":
                return self._divide(node)
            case "to_float" if node_kind(args[0], self.known) == kinds.FLOAT:
                return self.value(args[0])
        return self._simple(node, *map(self.value, args))

    def _simple(self, node: Node, *args: ast.expr) -> ast.expr:
        op = node.op
        if op in _OPERATORS:
            return py.binary(args[0], _OPERATORS[op], args[1])
        if op in _COMPARISONS:
            return py.compare(args[0], _COMPARISONS[op], args[1])
        if op in _FUNCTIONS:
            return py.call(py.fixed(_FUNCTIONS[op]), *args)
        match op:
            case "neg":
                return ast.UnaryOp(ast.USub(), args[0], **py.AT)
            case "not" if within(node.kind, BOOL):
                return py.negate(args[0])
            case "not":
                return ast.UnaryOp(ast.Invert(), args[0], **py.AT)
            case "same":
                return py.compare(args[0], ast.Is(), args[1])
            case "below":
                return py.in_range(py.literal(0), args[0], args[1])
            case "floor":
                return py.binary(args[0], ast.FloorDiv(), py.literal(1.0))
            case "libm":
                return py.call(self.names.refer(getattr(math, node.detail)), *args)
            case "field":
                return py.attribute(args[0], node.detail)
            case "item":
                return py.subscript(args[0], args[1])
            case "has_key":
                # `key in table` would evaluate its operands in the other order.
                return py.call(py.attribute(args[0], "__contains__"), args[1])
            case "code_at":
                return py.call(py.fixed("ord"), py.subscript(args[0], args[1]))
            case "is_ascii":
                return py.call(py.attribute(args[0], "isascii"))
            case "solvent":
                allocated = py.attribute(py.TASK, "allocated")
                return py.compare(allocated, ast.LtE(), py.literal(ALLOWANCE))
            case "substring":
                return py.subscript(args[0], ast.Slice(args[1], args[2], None, **py.AT))
            case "concat":
                return py.binary(args[0], ast.Add(), args[1])
            case "pop":
                return py.call(py.attribute(args[0], "pop"))
            case "new_list":
                return ast.List([*args], ast.Load(), **py.AT)
            case "new_dict":
                return ast.Dict([self.names.refer(key) for key in node.detail], [*args], **py.AT)
            case "builtin":
                return py.call(self.names.refer(node.detail), *args)
        raise NotImplementedError(op)

    def _wrap(self, node: Node) -> ast.expr:
        bits, signed = node.detail
        mask = py.literal((1 << bits) - 1)
        if not signed:
            return py.binary(self.value(node.args[0]), ast.BitAnd(), mask)
        half = 1 << (bits - 1)
        # Python compares ints fastest while they fit one 30-bit digit.
        safe = min(half, (1 << 30) - 1)
        fits = py.in_range(py.literal(-safe), self.kept(node.args[0]), py.literal(safe))
        value = self.kept(node.args[0])
        shifted = py.binary(py.binary(value, ast.Add(), py.literal(half)), ast.BitAnd(), mask)
        return py.choose(fits, value, py.binary(shifted, ast.Sub(), py.literal(half)))

    def _divide(self, node: Node) -> ast.expr:
        operator = ast.FloorDiv() if node.op == "quotient" else ast.Mod()
        positive = py.compare(self.kept(node.args[0]), ast.GtE(), py.literal(0))
        left, right = self.kept(node.args[0]), self._perhaps(node.args[1])
        mirrored = py.binary(ast.UnaryOp(ast.USub(), left, **py.AT), operator, right)
        negative = ast.UnaryOp(ast.USub(), mirrored, **py.AT)
        return py.choose(positive, py.binary(left, operator, right), negative)

    def _effect(self, node: Node) -> list[ast.stmt]:
        match node.op:
            case "set_field":
                value, owner = map(self.value, reversed(node.args))
                return [py.assign_attribute(owner, node.detail, value)]
            case "set_item":
                value, items, index = (self.value(node.args[at]) for at in (2, 0, 1))
                return [py.assign_item(items, index, value)]
            case "set_key":
                value, table, key = (self.value(node.args[at]) for at in (2, 0, 1))
                return [py.assign_item(table, key, value), py.allocated(ENTRY_BYTES)]
            case "append":
                items, value = map(self.value, node.args)
                grow = py.evaluate(py.call(py.attribute(items, "append"), value))
                return [grow, py.allocated(ELEMENT_BYTES)]
            case "charge":
                return [py.adjust_task("fuel", ast.Sub(), self.value(node.args[0]))]
            case "new":
                assert node.cls is not None
                slots = dict(zip(node.detail, map(self.value, node.args), strict=True))
                return new_object(self._temporary(node), node.cls, slots, self.names)
        statements = [py.evaluate(self.kept(node))]
        if node.op in ("new_list", "new_dict"):
            each = ELEMENT_BYTES if node.op == "new_list" else ENTRY_BYTES
            statements.append(py.allocated(OBJECT_BYTES + each * len(node.args)))
        elif node.op in ("substring", "concat"):
            size = py.call(py.attribute(self.kept(node), "__sizeof__"))
            statements.append(py.allocated(size))
        elif node.op in ("character", "decimal", "builtin"):
            statements.append(py.allocated(BUILTIN_BYTES))
        return statements


def new_object(
    identifier: str, cls: type, slots: dict[str, ast.expr], names: py.Namespace
) -> list[ast.stmt]:
    return [
        py.assign(identifier, py.call(names.refer(object.__new__), names.refer(cls))),
        *(py.assign_attribute(py.name(identifier), slot, value) for slot, value in slots.items()),
        py.allocated(OBJECT_BYTES + ELEMENT_BYTES * len(slots)),
    ]
