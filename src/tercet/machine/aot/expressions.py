"""Expressions, evaluated in Python's own order."""

import ast
import operator
import typing
from collections.abc import Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from tercet.machine.aot import calls, operators, places
from tercet.machine.aot.places import Local
from tercet.machine.aot.types import (
    BOOL,
    Type,
    UnsupportedError,
    annotated,
    has_layout,
    signature_of,
    slot_type,
)
from tercet.machine.aot.unit import find
from tercet.machine.aot.values import Value, Writer


class Static(NamedTuple):
    """A global, or an attribute of a module or a class."""

    description: str
    value: Any


class Expressions:
    def __init__(self, out: Writer, module: str, names: set[str]) -> None:
        """`names` are those of the function's locals."""
        self.out = out
        self.module = module
        self.names = names
        self.locals: dict[str, Local | Value] = {}
        """A parameter that is never assigned to is just its value."""

    def static(self, node: ast.expr) -> Static | None:
        if isinstance(node, ast.Name) and node.id not in self.names:
            description = f"{self.module} {node.id}"
        elif (
            isinstance(node, ast.Attribute)
            and (base := self.static(node.value))
            and isinstance(base.value, ModuleType | type)
        ):
            description = f"{base.description}.{node.attr}"
        else:
            return None
        return Static(description, find(description))

    def values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """Each outlasts the evaluation of those that follow it."""
        values = []
        for at, node in enumerate(nodes, start=1):
            value = self.value(node)
            inert = all(isinstance(later, ast.Name | ast.Constant) for later in nodes[at:])
            values.append(value if inert else self.out.hold(value))
        return values

    def value(self, node: ast.expr) -> Value:
        out = self.out
        if known := self.static(node):
            found = out.literal(known.value, lambda: out.unit.described(out, known.description))
            cls = type(known.value)
            return found._replace(type=Type("object", cls)) if has_layout(cls) else found
        match node:
            case ast.Constant(constant):
                return out.literal(constant)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return out.literal(-number)
            case ast.Name(name):
                local = self.locals[name]
                return places.read_local(out, local) if isinstance(local, Local) else local
            case ast.Attribute(owner, name):
                return places.read_attribute(out, self.value(owner), name)
            case ast.Subscript(owner, key):
                return places.read_item(out, *self.values([owner, key]))
            case ast.BinOp(left, op, right):
                return operators.arithmetic(out, op, *self.values([left, right]))
            case ast.Compare(left, [op], [right]):
                return operators.compare(out, op, *self.values([left, right]))
            case ast.UnaryOp(ast.USub(), operand):
                return operators.arithmetic(out, ast.Mult(), self.value(operand), out.literal(-1))
            case ast.UnaryOp(ast.Not(), operand):
                return Value(BOOL, out.negate(self.condition(operand)))
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.And), operands)
            case ast.IfExp(test, chosen, otherwise):
                return self._choice(test, (chosen, otherwise))
            case ast.Tuple(items):
                return calls.new_tuple(out, *self._arguments(items))
            case ast.List([ast.Starred(source)]):
                copy = out.c("PySequence_List", out.argument(self.value(source)))
                return out.own(copy, Type("object", list), checked=True)
            case ast.List(items):
                return calls.new_list(out, [*map(out.hold, self.values(items))])
            case ast.Dict([]):
                return out.own(out.c("PyDict_New"), Type("object", dict), checked=True)
            case ast.Call():
                return self._call(node)
        raise UnsupportedError(node)

    def condition(self, node: ast.expr) -> str:
        out = self.out
        if not isinstance(node, ast.BoolOp):
            return out.truth(self.value(node))
        result, done = out.local("i1"), out.label()
        for operand in node.values:
            holds = self.condition(operand)
            out.set(result, holds, "i1")
            out.require(holds if isinstance(node.op, ast.And) else out.negate(holds), done, None)
        out.place(done)
        return out.get(result, "i1")

    def _short_circuit(self, both: bool, operands: list[ast.expr]) -> Value:
        out, arms = self.out, []
        for operand in operands:
            arms.append((out.label(), out.hold(self.value(operand))))
            if operand is not operands[-1]:
                holds = out.truth(arms[-1][1])
                out.require(holds if both else out.negate(holds), arms[-1][0], None)
        out.jump(arms[-1][0])
        return out.merge(arms)

    def _choice(self, test: ast.expr, options: Sequence[ast.expr]) -> Value:
        out, arms = self.out, []
        labels = out.label(), out.label()
        out.branch(self.condition(test), *labels)
        for label, option in zip(labels, options, strict=True):
            out.place(label)
            arms.append((out.label(), self.value(option)))
            out.jump(arms[-1][0])
        return out.merge(arms)

    def _arguments(self, nodes: Sequence[ast.expr]) -> tuple[list[Value], Value | None]:
        """Give the plain ones, and the last apart if it has a star."""
        if nodes and isinstance(nodes[-1], ast.Starred):
            *plain, more = map(self.out.hold, self.values([*nodes[:-1], nodes[-1].value]))
            return plain, more
        return [*map(self.out.hold, self.values(nodes))], None

    def _call(self, node: ast.Call) -> Value:
        out, known = self.out, self.static(node.func)
        function: Any = known.value if known else None
        if function is typing.cast:
            return out.convert(self.value(node.args[1]), annotated(self.module, node.args[0]))
        if function is operator.call:
            return self._call(ast.Call(node.args[0], node.args[1:], node.keywords))
        callee: Value | str
        leading: list[Value] = []
        if isinstance(node.func, ast.Attribute) and not known:
            owner, callee = out.hold(self.value(node.func.value)), node.func.attr
            function = out.unit.method(owner.type.cls, callee)
            spread = any(isinstance(arg, ast.Starred) for arg in node.args) and function is None
            if spread or slot_type(owner.type.cls, callee) is not None:
                callee = out.hold(places.read_attribute(out, owner, callee))
            else:
                leading = [owner]
        else:
            callee = out.hold(self.value(node.func))
        args, more = self._arguments(node.args)
        names = tuple(keyword.arg or "" for keyword in node.keywords)
        named = self._arguments([keyword.value for keyword in node.keywords])[0]
        by_name = dict(zip(names, named, strict=True))

        if start := calls.constructor(out, function):
            made = calls.allocate(out, function)
            self._direct(start, [made, *args], more, by_name)
            return made
        if isinstance(function, FunctionType) and function in out.unit.symbols:
            return self._direct(function, leading + args, more, by_name)
        if more is not None:
            if names or isinstance(callee, str):
                raise UnsupportedError(node)
            return calls.starred(out, callee, args, more)
        if isinstance(callee, str):
            result = calls.inline_method(out, leading[0], callee, args)
            if result is None and not names and leading[0].type.cls not in (list, tuple, dict):
                result = self._dispatch(callee, leading + args)
        else:
            last = self.static(node.args[-1]) if node.args else None
            result = calls.inline(out, function, args, last and last.value)
        return result or calls.generic(out, callee, leading + args + named, names)

    def _dispatch(self, name: str, args: list[Value]) -> Value:
        """Call a method directly if the object is of a class that has it in this unit."""
        out, arms = self.out, []
        args = [out.as_object(args[0]), *args[1:]]
        for cls, function in out.unit.classes_with(name):
            related = issubclass(cls, args[0].type.cls or object)
            if related and len(signature_of(function).parameters) == len(args):
                with out.when(out.equal(out.type_of(args[0].word), out.unit.constant(out, cls))):
                    owner = args[0]._replace(type=Type("object", cls), checked=True)
                    arms.append((out.label(), self._direct(function, [owner, *args[1:]], None, {})))
                    out.jump(arms[-1][0])
        result = calls.generic(out, name, args)
        if not arms:
            return result
        arms.append((out.label(), result))
        out.jump(arms[-1][0])
        return out.merge(arms)

    def _direct(
        self, function: FunctionType, args: list[Value], more: Value | None, named: dict[str, Value]
    ) -> Value:
        out, signature = self.out, signature_of(function)
        fixed = signature.parameters[: -1 if signature.rest else None]
        if (more is not None or len(args) > len(fixed)) and (
            not signature.rest or len(args) < len(fixed)
        ):
            raise UnsupportedError(signature.node.args)
        given, home = args[: len(fixed)], Expressions(out, function.__module__, set())
        for name, _, default in fixed[len(args) :]:
            given.append(named.get(name) or home.value(typing.cast(ast.expr, default)))
        if signature.rest:
            given.append(calls.new_tuple(out, args[len(fixed) :], more))
        return calls.direct(out, signature, given)
