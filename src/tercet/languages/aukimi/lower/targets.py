"""Lowering's view of what can be assigned. Its owner and index are evaluated already."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from tercet.ir.ops import Block, Constant, Operand
from tercet.languages.aukimi.lower.emitter import Emitter, Typed
from tercet.languages.aukimi.resolve.scopes import Variable
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values import access, chains, places
from tercet.languages.aukimi.values.operators import or_default
from tercet.languages.aukimi.values.types import (
    INTEGER,
    NUMBER,
    STRING,
    UNTYPED,
    ArrayType,
    ChainType,
    RecordType,
    Type,
)
from tercet.runtime import basics
from tercet.runtime.kinds import UNSET
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import Fix
from tercet.source.recursion import recursive
from tercet.source.text import Span

# The host's commands behind each field of a sprite: `GetSpriteX`, and `SetSpriteX` if it is True.
SPRITE_FIELDS = {
    "x": True, "y": True, "angle": True, "visible": True, "width": False, "height": False,
}  # fmt: skip


class Target(ABC):
    silent = True
    """Whether a store has no other effect, as a setter of the host's may have."""

    def __init__(self, emitter: Emitter, span: Span, kind: Type, *, sure: bool = True) -> None:
        self.emitter = emitter
        self.span = span
        self.type = kind
        self.sure = sure

    @abstractmethod
    def load(self) -> Typed: ...

    @abstractmethod
    def store(self, value: Typed) -> None: ...

    def store_literal(self, literal: Typed) -> None:
        if isinstance(self.type, ArrayType):
            old = self.load().operand
            array = self.emitter.apply(self.span, access.overlay, old, literal.operand)
            literal = Typed(array, fresh=True)
        self.store(literal)

    @abstractmethod
    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        """Give the place, and the type that a store must be converted to before it gets there.

        A `lasting` one, for a handle, follows its array or record when that is assigned.
        """

    def _typed(self, operand: Operand) -> Typed:
        return Typed(operand, self.type, self.sure)


class VariableTarget(Target):
    def __init__(self, emitter: Emitter, span: Span, variable: Variable) -> None:
        super().__init__(emitter, span, variable.type, sure=not variable.by_reference)
        self.variable = variable
        self._slot = -1
        if variable.is_global:
            self._slot = emitter.unit.module.global_index(variable.name.key)
        elif variable not in emitter.locals:
            emitter.locals[variable] = emitter.builder.variable(variable.name.text)

    def raw(self) -> Operand:
        """Read it, whether or not it has been stored to."""
        emitter, variable = self.emitter, self.variable
        emitter.builder.span = self.span
        if variable.is_global:
            return emitter.builder.load_global(self._slot)
        local = emitter.locals[variable]
        if variable.by_reference:
            return emitter.builder.apply(emitter.variants.read, local)
        return emitter.builder.apply(basics.read_cell, local) if variable.placed else local

    def put(self, value: Operand) -> None:
        """Store a value that fits already."""
        emitter, variable = self.emitter, self.variable
        emitter.builder.span = self.span
        if variable.is_global:
            emitter.builder.store_global(self._slot, value)
        elif variable.by_reference:
            emitter.builder.apply(emitter.variants.write, emitter.locals[variable], value)
        elif variable.placed:
            emitter.builder.apply(basics.write_cell, emitter.locals[variable], value)
        else:
            emitter.builder.move(emitter.locals[variable], value)

    def when_unset(self, compute: Callable[[], Operand] | None = None) -> None:
        """Store what `compute` emits, or else the default, unless it has been stored to."""
        builder = self.emitter.builder
        unset, done = Block(), Block()
        builder.test(self.raw(), UNSET, unset, done)
        builder.place(unset)
        self.put(compute() if compute else self.emitter.default(self.span, self.type))
        builder.place(done)

    @property
    def _unsure_at_top(self) -> bool:
        emitter = self.emitter
        return emitter.scope.signature is None and (self.variable.early or not emitter.in_order)

    def load(self) -> Typed:
        emitter, variable = self.emitter, self.variable
        emitter.refer(self.span, variable.symbol)
        if self._unsure_at_top:
            if self.type.initial is not MISSING:
                initial = Constant(self.type.initial)
                return self._typed(emitter.apply(self.span, or_default, self.raw(), initial))
            self.when_unset()
        elif variable.guarded or (variable.is_global and emitter.scope.signature is not None):
            name = variable.name.text
            hint = "Move the line that creates it above this call"
            if not variable.is_global:
                hint = f"This `{name}` is the function's own; declare a shared one with GLOBAL"
            message = f"Cannot access '{name}' before initialization"
            return self._typed(emitter.builder.require_set(self.raw(), message, hint))
        return self._typed(self.raw())

    def store(self, value: Typed) -> None:
        emitter = self.emitter
        emitter.refer(self.span, self.variable.symbol, writes=True)
        emitter.check_storable(self.span, self._typed(value.operand))
        self.put(emitter.stored(self.span, value, self.type))

    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        emitter, variable = self.emitter, self.variable
        if self._unsure_at_top:
            self.when_unset()
        if variable.by_reference:
            emitter.refer(self.span, variable.symbol)
        else:
            self.load()
        if variable.is_global:
            return emitter.builder.global_cell(self._slot), self.type
        return emitter.locals[variable], self.type


class Part(Target):
    """An element or a field of `owner`, which was read from `parent` if that can be assigned."""

    def __init__(
        self,
        emitter: Emitter,
        span: Span,
        kind: Type,
        owner: Typed,
        parent: Target | None,
        key: Operand,
    ) -> None:
        super().__init__(emitter, span, kind, sure=owner.sure)
        self.owner = owner
        self.parent = parent
        self.key = key

    def _prepared(self, value: Typed) -> Operand:
        """The owner converts to its own type, so only a merely likely one is applied here."""
        value = self.emitter.owned(self.span, value, self.type)
        value = self.emitter.cast(self.span, value, self.type)
        if self.sure and (self.type is not STRING or not value.is_number):
            return value.operand
        return self.emitter.fitted(self.span, value, self.type)

    @recursive
    def _anchor(self, lasting: bool) -> Operand:
        if lasting and self.parent is not None:
            return self.parent.place(lasting=True)[0]
        return self.owner.operand

    def _store_unknown_literal(self, literal: Typed) -> None:
        args = (self.owner.operand, self.key, literal.operand)
        self.store(Typed(self.emitter.apply(self.span, access.literal_for, *args), fresh=True))


class ElementTarget(Part):
    def __init__(
        self, emitter: Emitter, span: Span, owner: Typed, parent: Target | None, position: Operand
    ) -> None:
        kind = owner.type.element if isinstance(owner.type, ArrayType) else UNTYPED
        super().__init__(emitter, span, kind, owner, parent, position)

    def load(self) -> Typed:
        get = self.emitter.variants.get_element(self.owner.type, self.sure)
        return self._typed(self.emitter.apply(self.span, get, self.owner.operand, self.key))

    def store(self, value: Typed) -> None:
        put = self.emitter.variants.set_element(self.owner.type, self.sure)
        self.emitter.apply(self.span, put, self.owner.operand, self.key, self._prepared(value))

    def store_literal(self, literal: Typed) -> None:
        if self.owner.type.untyped:
            self._store_unknown_literal(literal)
        else:
            super().store_literal(literal)

    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        variants, owner = self.emitter.variants, self.owner
        if not lasting:
            variants.passes_element(owner.type)
        make = variants.element_place(owner.type, self.sure)
        place = self.emitter.apply(self.span, make, owner.operand, self._anchor(lasting), self.key)
        return place, UNTYPED if self.sure else self.type


class FieldTarget(Part):
    def __init__(
        self, emitter: Emitter, span: Span, owner: Typed, parent: Target | None, name: tree.Name
    ) -> None:
        kind = UNTYPED
        if isinstance(owner.type, RecordType):
            kind = owner.type.fields[name.key].type
        elif isinstance(owner.type, ArrayType):
            kind = INTEGER if is_appgamekit(span.source) else NUMBER
        super().__init__(emitter, span, kind, owner, parent, Constant(name.text))
        self.name = name
        self.silent = not (owner.type.untyped and name.key in emitter.unit.context.host.members)

    @property
    def _candidates(self) -> list[Type]:
        """The types that the field has in the program's records, if the owner's is unknown."""
        if not self.owner.type.untyped:
            return []
        return self.emitter.variants.field_types(self.name.key)

    def load(self) -> Typed:
        get = self.emitter.variants.get_field(self.owner.type, self.sure, self.name.key)
        return self._typed(self.emitter.apply(self.span, get, self.owner.operand, self.key))

    def store(self, value: Typed) -> None:
        put = self.emitter.variants.set_field(self.owner.type, self.name.key)
        self.emitter.apply(self.span, put, self.owner.operand, self.key, self._prepared(value))

    def store_literal(self, literal: Typed) -> None:
        if any(isinstance(kind, ArrayType) for kind in self._candidates):
            self._store_unknown_literal(literal)
        else:
            super().store_literal(literal)

    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        variants, owner, key = self.emitter.variants, self.owner, self.name.key
        if not lasting:
            variants.passes_field(owner.type, key)
        args = (owner.operand, self._anchor(lasting), Constant(key))
        place = self.emitter.apply(self.span, variants.field_place(owner.type, key), *args)
        return place, UNTYPED if self.sure else self.type


class ChainTarget(Target):
    """A map's entry for `key`, or with none, the current element of a list or a map."""

    def __init__(self, emitter: Emitter, span: Span, chain: Typed, key: Operand | None) -> None:
        kind = chain.type.element if isinstance(chain.type, ChainType) else UNTYPED
        super().__init__(emitter, span, kind)
        self.chain = chain
        self.key = key

    def _cell(self) -> Operand:
        if self.key is not None:
            return self.emitter.apply(self.span, chains.entry, self.chain.operand, self.key)
        return self.emitter.apply(self.span, chains.current, self.chain.operand)

    def load(self) -> Typed:
        return self._typed(self.emitter.apply(self.span, basics.read_cell, self._cell()))

    def store(self, value: Typed) -> None:
        fitting = self.emitter.stored(self.span, value, self.type)
        write = basics.write_cell if isinstance(self.chain.type, ChainType) else places.write
        self.emitter.apply(self.span, write, self.place(lasting=False)[0], fitting)

    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        if isinstance(self.chain.type, ChainType):
            return self._cell(), self.type
        return self.emitter.apply(self.span, places.current_place, self.chain.operand), UNTYPED


class SpriteTarget(Target):
    silent = False

    def __init__(self, emitter: Emitter, span: Span, sprite: Operand, field: str) -> None:
        super().__init__(emitter, span, UNTYPED)
        self.sprite = sprite
        self.field = field

    def _call(self, verb: str, *args: Operand) -> Typed:
        name = f"{verb}Sprite{self.field.title()}"
        function = self.emitter.unit.context.host.functions.get(name.lower())
        if function is None or not function.accepts(1 + len(args)):
            message = f"A sprite's `.{self.field}` needs `{name}`, which this host does not have"
            return self.emitter.error("no-sprites", message, self.span)
        self.emitter.builder.span = self.span
        return Typed(self.emitter.builder.call_host(function, (self.sprite, *args)), fresh=True)

    def load(self) -> Typed:
        return self._call("Get")

    def store(self, value: Typed) -> None:
        if SPRITE_FIELDS[self.field]:
            self._call("Set", self.emitter.fitted(self.span, value, NUMBER))
        else:
            message = f"A sprite's `.{self.field}` can only be read"
            self.emitter.error("read-only", message, self.span, Fix("Call `SetSpriteSize`"))

    def place(self, *, lasting: bool) -> tuple[Operand, Type]:
        message = "A sprite's field can be neither a REF argument nor the target of a handle"
        fix = Fix("Copy it to a variable first")
        return self.emitter.error("not-assignable", message, self.span, fix).operand, UNTYPED
