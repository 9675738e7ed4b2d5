"""Lowers names, fields and indexes."""

from abc import ABC, abstractmethod
from typing import TypeAlias

from tercet.ir.ops import Constant
from tercet.languages.aukimi.lower.emitter import CONDITION, Emitter, Typed
from tercet.languages.aukimi.lower.targets import (
    SPRITE_FIELDS,
    ChainTarget,
    ElementTarget,
    FieldTarget,
    SpriteTarget,
    Target,
    VariableTarget,
)
from tercet.languages.aukimi.resolve.implied import predefined_type
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.constants import PREDEFINED
from tercet.languages.aukimi.syntax.expressions import MAX_DIMENSIONS
from tercet.languages.aukimi.syntax.lexer import function_key, is_appgamekit
from tercet.languages.aukimi.values.objects import Map
from tercet.languages.aukimi.values.operators import flag
from tercet.languages.aukimi.values.types import (
    INTEGER,
    NUMBER,
    SPRITE,
    STRING,
    ArrayType,
    ChainType,
    RecordType,
)
from tercet.runtime.host import read_host_variable
from tercet.source.diagnostics import Fix, respelling
from tercet.source.text import Span

Result: TypeAlias = Typed | Target
"""What an expression comes to before it is known whether it is read or assigned."""


class References(Emitter, ABC):
    @abstractmethod
    def evaluate(self, node: tree.Expression) -> Result: ...

    def value(self, node: tree.Expression) -> Typed:
        return self.loaded(self.evaluate(node))

    def loaded(self, result: Result) -> Typed:
        if isinstance(result, Target):
            return result.load()
        if result.type is CONDITION:
            return Typed(self.builder.apply(flag, result.operand), INTEGER)
        return result

    def target(self, node: tree.Expression, message: str, fix: str) -> Target | None:
        """Evaluate what must be assignable, or report `message`."""
        errors = self.report.errors
        result = self.evaluate(node)
        if isinstance(result, Target):
            return result
        if isinstance(node, tree.Name) and node.key in self.unit.context.host.variables:
            message = f"`{node.text}` is the host's, and can only be read"
            self.error("read-only", message, node.span, Fix("Give your variable another name"))
        elif errors == self.report.errors and not isinstance(node, tree.Invalid):
            self.error("not-assignable", message, node.span, Fix(fix))
        return None

    def name(self, name: tree.Name) -> Result:
        if variable := self.scope.variables.get(name.key):
            return VariableTarget(self, name.span, variable)
        if symbol := self.unit.context.host.variables.get(name.key):
            self.refer(name.span, symbol)
            return Typed(self.apply(name.span, read_host_variable, Constant(symbol.name)))
        if name.key in PREDEFINED:
            number = PREDEFINED[name.key]
            if is_appgamekit(name.span.source):
                return self.narrowed(name.span, Constant(number), predefined_type(number))
            return Typed(Constant(number), NUMBER)
        if function_key(name.key) in self.unit.functions.by_name:
            fix = Fix(f"Write `{name.text}()`", name.span, f"{name.text}()")
            return self.error("bare-name", "A bare name is not a call", name.span, fix)
        return self.error("unknown-name", f"`{name.text}` is not a value", name.span)

    def member(self, span: Span, parent: Result, name: tree.Name) -> Result:
        owner = self.loaded(parent)
        kind = owner.type
        names = []
        if isinstance(kind, RecordType):
            if name.key in kind.fields:
                self.refer(name.span, self.unit.types.field_symbol(kind, name.key))
            else:
                names = [field.name for field in kind.fields.values()] or [""]
        elif kind is SPRITE:
            if name.key in SPRITE_FIELDS:
                return SpriteTarget(self, span, owner.operand, name.key)
            names = list(SPRITE_FIELDS)
        elif kind.untyped:
            if len(records := self.variants.owners.get(name.key, [])) == 1:
                self.refer(name.span, self.unit.types.field_symbol(records[0], name.key))
        elif not isinstance(kind, ArrayType) or name.key != "length":
            names = ["length" if isinstance(kind, ArrayType) else ""]
        if names:
            fix = respelling(name.text, name.span, names)
            if kind is STRING and name.key == "length":
                fix = Fix("`Len` gives the length of a string")
            message = f"`{kind.name}` has no field `{name.text}`"
            return self.error("unknown-field", message, name.span, fix)
        return FieldTarget(self, span, owner, _assignable(parent), name)

    def indexed(self, span: Span, parent: Result, positions: list[tree.Expression]) -> Result:
        """Lower `parent(positions)`. With no position, that is a list's or map's current one."""
        if len(positions) > MAX_DIMENSIONS + 1:
            return self.error("dimensions", "There are too many indexes here", span)
        if not positions:
            if isinstance(parent.type, ArrayType):
                return parent
            if not parent.type.untyped and not isinstance(parent.type, ChainType):
                return self._not_indexable(span, self.loaded(parent))
            return ChainTarget(self, span, self.loaded(parent), None)
        for node in positions:
            owner, position = self.loaded(parent), self.value(node)
            if isinstance(owner.type, ChainType) and owner.type.layout is Map:
                parent = ChainTarget(self, span, owner, self.fitted(node.span, position, STRING))
            elif owner.type.untyped or isinstance(owner.type, ArrayType):
                parent = ElementTarget(self, span, owner, _assignable(parent), position.operand)
            else:
                return self._not_indexable(span, owner)
        return parent

    def _not_indexable(self, span: Span, owner: Typed) -> Typed:
        fix = None
        if isinstance(owner.type, ChainType):
            fix = Fix("Move to an element with `SelectElement`, and read it with `()`")
        elif owner.type is STRING:
            fix = Fix("`Mid(text, position, 1)` gives one character")
        return self.error("not-indexable", f"`{owner.type.name}` takes no index", span, fix)


def _assignable(result: Result) -> Target | None:
    return result if isinstance(result, Target) else None
