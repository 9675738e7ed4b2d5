"""The body of one function. It borrows its arguments, and gives a `PAIR`."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from tercet.machine.aot import operators, places
from tercet.machine.aot.expressions import Expressions
from tercet.machine.aot.places import Local
from tercet.machine.aot.routines import PAIR, fail_pair, give_pair
from tercet.machine.aot.types import NONE, OBJECT, Signature, UnsupportedError, annotated
from tercet.machine.aot.unit import Unit
from tercet.machine.aot.values import Value, Writer
from tercet.machine.codegen.abi import parameters


class _Way(NamedTuple):
    """Where `break`, `continue` and `return` lead from here. Inside `try` it is its `finally`."""

    broken: str | None
    again: str | None
    returned: str


def write_function(unit: Unit, signature: Signature) -> str:
    return _Body(unit, signature).write()


class _Body:
    def __init__(self, unit: Unit, signature: Signature) -> None:
        self.signature = signature
        self.out = out = Writer(unit)
        self.assigned = {
            node.id if isinstance(node, ast.Name) else node.name or ""
            for node in ast.walk(signature.node)
            if isinstance(node, ast.ExceptHandler)
            or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
        }
        names = self.assigned | {each.name for each in signature.parameters}
        self.expressions = Expressions(out, signature.function.__module__, names)
        self.value = self.expressions.value
        self.result = places.declare(out, signature.result)
        self.way = _Way(None, None, out.label())
        self.handled: Local | None = None

    def write(self) -> str:
        out, signature = self.out, self.signature
        words = [f"%p{at}" for at in range(len(signature.parameters))]
        for (name, type_, _), word in zip(signature.parameters, words, strict=True):
            value = out.from_bits(word, type_)._replace(checked=not type_.optional)
            if name in self.assigned:
                self._assign(ast.Name(name), value)
            else:
                self.expressions.locals[name] = value
        self._block(signature.node.body)
        if out.open:
            self._statement(ast.Return(None))
        out.place(self.way.returned)
        bits: str | int = 0
        if isinstance(self.result.place, str):
            bits = out.bits(places.read_local(out, self.result))
        elif signature.result != NONE:
            bits = out.get(self.result.place.shadow)
        for holder in out.locals:
            if holder is not self.result.place:
                out.refill(holder, 0)
        give_pair(out, bits)
        out.place(out.failed)
        out.clear("%temporaries")
        out.clear("%locals")
        fail_pair(out)
        out.define_arrays()
        symbol = out.unit.symbols[signature.function]
        return out.definition(f"internal {PAIR} {symbol}({parameters(*words)}) nounwind")

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)
            self.out.end_statement()

    def _statement(self, node: ast.stmt) -> None:
        out = self.out
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self.value(value)
            case ast.AnnAssign(ast.Name(name) as target, annotation, value):
                type_ = annotated(self.expressions.module, annotation)
                self.expressions.locals[name] = places.declare(out, type_)
                if value is not None:
                    self._assign(target, self.value(value))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, out.hold(self.value(value)))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                self._assign_each(targets, [self._kept(self.value(each)) for each in values])
            case ast.Assign([target], value):
                self._assign(target, out.hold(self.value(value)))
            case ast.Assign(targets, value):
                self._assign_each(targets, [self._kept(self.value(value))] * len(targets))
            case ast.AugAssign():
                self._update(node)
            case ast.Delete([ast.Subscript(owner, key)]):
                container, index = self.expressions.values([owner, key])
                places.write_item(out, container, index, None)
            case ast.If(test, body, otherwise):
                self._if(test, body, otherwise)
            case ast.While(_, _, []) | ast.For(_, _, _, []):
                self._loop(node)
            case ast.Break() if self.way.broken:
                out.jump(self.way.broken)
            case ast.Continue() if self.way.again:
                out.jump(self.way.again)
            case ast.Return(value):
                if self.signature.result != NONE:
                    places.write_local(out, self.result, self.value(value or ast.Constant(None)))
                out.end_statement()
                out.jump(self.way.returned)
            case ast.Raise(None) if self.handled:
                self._raise(places.read_local(out, self.handled))
            case ast.Raise(ast.expr() as error, None | ast.Constant(None)):
                self._raise(self.value(error))
            case ast.Try(body, [], [], last):
                self._finally(body, last)
            case ast.Try(body, [handler], [], []):
                self._except(body, handler)
            case ast.Try(body, [handler], [], last):
                self._finally([ast.Try(body, [handler], [], [])], last)
            case _:
                raise UnsupportedError(node)

    # Assigning

    def _kept(self, value: Value) -> Value:
        """Have it outlast stores to any place, and be given to several."""
        if value.type.sort != "object":
            return value
        return self.out.hold(value._replace(fragile=not value.temporary))._replace(temporary=None)

    def _assign_each(self, targets: Sequence[ast.expr], values: Sequence[Value]) -> None:
        for target, value in zip(targets, values, strict=True):
            self._assign(target, value)

    def _assign(self, target: ast.expr, value: Value) -> None:
        out, locals_ = self.out, self.expressions.locals
        match target:
            case ast.Name(name):
                if name not in locals_:
                    locals_[name] = places.declare(out, value.type)
                local = locals_[name]
                assert isinstance(local, Local)
                places.write_local(out, local, value)
            case ast.Attribute(owner, name):
                places.write_attribute(out, self.value(owner), name, value)
            case ast.Subscript(owner, key):
                container, index = self.expressions.values([owner, key])
                places.write_item(out, container, index, value)
            case ast.Tuple(targets):
                members = places.unpack(out, self._kept(value), len(targets))
                self._assign_each(targets, members)
            case _:
                raise UnsupportedError(target)

    def _update(self, node: ast.AugAssign) -> None:
        out, target = self.out, node.target
        if isinstance(target, ast.Subscript):
            raise UnsupportedError(node)
        if isinstance(target, ast.Name):
            old, new = self.expressions.values([target, node.value])
            self._assign(target, operators.arithmetic(out, node.op, old, new, in_place=True))
            return
        owner = out.relied_on(out.hold(self.value(target.value)))
        old = out.hold(places.read_attribute(out, owner, target.attr))
        new = operators.arithmetic(out, node.op, old, self.value(node.value), in_place=True)
        places.write_attribute(out, owner, target.attr, new)

    # Control

    def _require(self, test: ast.expr, otherwise: str) -> None:
        holds = self.expressions.condition(test)
        self.out.end_statement()
        self.out.require(holds, otherwise, None)

    def _if(self, test: ast.expr, body: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        out = self.out
        other, done = out.label(), out.label()
        self._require(test, other)
        self._block(body)
        out.jump(done)
        out.place(other)
        self._block(otherwise)
        out.place(done)

    def _loop(self, node: ast.While | ast.For) -> None:
        out, outer = self.out, self.way
        again, done = out.label(), out.label()
        if isinstance(node, ast.While):
            out.place(again)
            self._require(node.test, done)
        else:
            iterator = places.declare(out, OBJECT)
            started = out.c("PyObject_GetIter", out.argument(self.value(node.iter)))
            places.write_local(out, iterator, out.own(started))
            out.end_statement()
            out.place(again)
            item = out.c("PyIter_Next", places.read_local(out, iterator).word)
            with out.when(out.equal(item, 0)):
                out.branch(out.equal(out.c("PyErr_Occurred"), 0), done, out.failed, True)
            self._assign(node.target, out.own(item))
            out.end_statement()
        self.way = outer._replace(broken=done, again=again)
        self._block(node.body)
        self.way = outer
        out.jump(again)
        out.place(done)

    # Exceptions

    def _raise(self, error: Value) -> None:
        self.out.support("aot_raise", self.out.argument(error), gives="void")
        self.out.jump(self.out.failed)

    def _attempt(self, body: Sequence[ast.stmt], done: str) -> Local:
        """Write `body`, which leads to `done`. Go on where it has raised what this local holds."""
        out = self.out
        outer, out.failed = out.failed, out.label()
        self._block(body)
        out.jump(done)
        out.place(out.failed)
        out.failed = outer
        error = Local(OBJECT, holder := out.new_local())
        out.refill(holder, out.support("aot_catch"))
        out.clear("%temporaries")
        for temporary in out.temporaries:
            out.set(temporary.shadow, 0)
        return error

    def _except(self, body: Sequence[ast.stmt], handler: ast.ExceptHandler) -> None:
        out, outer, done = self.out, self.handled, self.out.label()
        self.handled = caught = self._attempt(body, done)
        cls = self.expressions.static(handler.type) if handler.type else None
        if cls is None or not isinstance(cls.value, type):
            raise UnsupportedError(handler)
        with out.when(out.negate(out.is_instance(places.read_local(out, caught), cls.value))):
            self._raise(places.read_local(out, caught))
        if handler.name:
            self.expressions.locals[handler.name] = caught
        self._block(handler.body)
        places.write_local(out, caught, out.literal(None))
        self.handled = outer
        out.place(done)

    def _finally(self, body: Sequence[ast.stmt], last: Sequence[ast.stmt]) -> None:
        out, outer, done = self.out, self.way, self.out.label()
        inner = self.way = _Way(None, None, out.label())
        error = self._attempt(body, done)
        self.way = outer
        self._block(last)
        self._raise(places.read_local(out, error))
        if any(isinstance(node, ast.Return) for each in body for node in ast.walk(each)):
            out.place(inner.returned)
            self._block(last)
            out.jump(outer.returned)
        out.place(done)
        self._block(last)
