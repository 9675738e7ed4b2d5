"""What every part of lowering shares: the program's meanings, and the rules of a store."""

from typing import NamedTuple

from tercet.ir import ops
from tercet.ir.builder import Builder
from tercet.ir.ops import Constant, Module, Operand
from tercet.languages.aukimi.lower.variants import Variants
from tercet.languages.aukimi.outline import RANDOM_STATE
from tercet.languages.aukimi.resolve.functions import Functions, Signature
from tercet.languages.aukimi.resolve.indexing import Referrer
from tercet.languages.aukimi.resolve.records import Types
from tercet.languages.aukimi.resolve.results import infer_results
from tercet.languages.aukimi.resolve.scopes import Scope, Scopes, Variable
from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.syntax.lexer import is_appgamekit
from tercet.languages.aukimi.values import narrow
from tercet.languages.aukimi.values.numbers import wrapped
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
from tercet.languages.contract import Context
from tercet.runtime.kinds import BOOL, FLOAT
from tercet.runtime.primitive import AnyPrimitive
from tercet.runtime.values import MISSING
from tercet.source.diagnostics import Fix
from tercet.source.text import Span

CONDITION = Type("condition", BOOL)
"""That of a comparison, until its 1 or 0 is needed."""


class Typed(NamedTuple):
    """A value, and what the declarations tell of it."""

    operand: Operand
    type: Type = UNTYPED
    sure: bool = True
    """Otherwise the type is only likely: a `REF` parameter may stand for a place of another."""
    fresh: bool = False
    """Whether nothing else holds it, so that a store need not copy it."""

    @property
    def is_number(self) -> bool:
        return self.sure and self.type.pattern == FLOAT


NOTHING = Typed(Constant(None))


class Unit:
    """One program, with a meaning for each of its names."""

    def __init__(self, context: Context, program: tree.Root) -> None:
        self.context = context
        self.module = Module(context.size, debugging=context.debugging)
        self.module.global_index(RANDOM_STATE)
        self.referrer = Referrer(context.symbols)
        self.types = Types(context, program.records, self.referrer)
        self.functions = Functions(context, program.functions, self.types, self.module)
        self.scopes = Scopes(context, program, self.types, self.functions)
        infer_results(context.host, self.functions, self.scopes)
        everywhere = (self.scopes.top, *self.scopes.bodies)
        self.variants = Variants(
            self.types.schema.records.values(),
            (variable.type for scope in everywhere for variable in scope.variables.values()),
            context.host.members,
        )
        self.has_do_or_end = any(s.survey.has_do or s.survey.has_end for s in everywhere)
        self.owns_loop = self.scopes.top.survey.has_do
        """Whether the top level is run as `main`. Lowering sets it on finding a wait there."""
        self.waiting: set[Signature] = set()
        """The functions that wait, as those of an `.agc` file may."""


class Emitter:
    def __init__(self, unit: Unit, scope: Scope, function: ops.Function) -> None:
        self.unit = unit
        self.scope = scope
        self.builder = Builder(function)
        self.report = unit.context.report
        self.variants = unit.variants
        self.index = unit.context.symbols
        self.refer = unit.referrer.refer
        self.locals: dict[Variable, ops.Variable] = {}
        """Each holds the value, or its cell if it is `placed`, or its place if it is a `REF`."""
        self.in_order = scope.signature is None
        """Whether this is the top level from its first line, where stores are known to have run."""

    def apply(self, span: Span, primitive: AnyPrimitive, *args: Operand) -> ops.Variable:
        self.builder.span = span
        return self.builder.apply(primitive, *args)

    def error(self, code: str, message: str, span: Span, fix: Fix | None = None) -> Typed:
        self.report.error(code, message, span, fix)
        return Typed(self.builder.variable())

    def default(self, span: Span, kind: Type) -> Operand:
        if kind.initial is not MISSING:
            return Constant(kind.initial)
        return self.apply(span, self.variants.default(kind), Constant(kind))

    def owned(self, span: Span, value: Typed, wanted: Type) -> Typed:
        """Copy a value that is to be stored, unless nobody could tell."""
        self.check_storable(span, value)
        plain = isinstance(value.operand, Constant) or (value.sure and value.type.scalar)
        if value.fresh or plain or wanted.scalar:
            return value
        likely = wanted if value.type.untyped and not wanted.untyped else value.type
        copied = self.apply(span, self.variants.copy(likely), value.operand)
        return Typed(copied, value.type, value.sure, fresh=True)

    def check_storable(self, span: Span, value: Typed) -> None:
        if isinstance(value.type, ChainType):
            message = f"A {value.type.layout.noun} cannot be assigned, returned or put in a field"
            fix = Fix("With `()` after it, the name means the current element")
            self.report.error("not-a-value", message, span, fix)

    def cast(self, span: Span, value: Typed, wanted: Type) -> Typed:
        """In an `.agc` file, round a number that is to be an integer or a float."""
        if value.type is wanted or not self.check_castable(span, value, wanted):
            return value
        return self.narrowed(span, value.operand, wanted)

    def check_castable(self, span: Span, value: Typed, wanted: Type) -> bool:
        """Return whether AppGameKit's rules convert to `wanted` here, and report if they cannot."""
        if wanted not in (INTEGER, NUMBER) or not is_appgamekit(span.source):
            return False
        if value.type is STRING or isinstance(value.type, ArrayType | RecordType):
            message = f"Expected a number for this `{wanted.name}`, found a `{value.type.name}`"
            fix = Fix(
                "In an `.agc` file a name is an integer unless `#`, `$` or `AS` says otherwise"
            )
            self.report.error("type-mismatch", message, span, fix)
        return True

    def narrowed(self, span: Span, operand: Operand, wanted: Type) -> Typed:
        whole = wanted is INTEGER
        if isinstance(operand, Constant) and type(operand.value) is float:
            rounding = narrow.nearest_integer if whole else narrow.single
            return Typed(Constant(rounding(operand.value)), wanted)
        convert = narrow.to_nearest if whole else narrow.to_single
        return Typed(self.apply(span, convert, operand), wanted)

    def fitted(self, span: Span, value: Typed, wanted: Type) -> Operand:
        operand = value.operand
        if wanted.untyped:
            return operand
        if isinstance(operand, Constant) and type(operand.value) is float:
            if wanted is INTEGER or wanted is NUMBER:
                return operand if wanted is NUMBER else Constant(float(wrapped(operand.value)))
        # Fitting a float is never skipped: it tells inference the kind, and is free if it knew.
        elif value.sure and value.type is wanted and wanted is not NUMBER:
            return operand
        return self.apply(span, self.variants.fit(wanted), operand, Constant(wanted))

    def stored(self, span: Span, value: Typed, wanted: Type) -> Operand:
        """Give what a place of the type `wanted` holds after `value` is stored to it."""
        value = self.cast(span, self.owned(span, value, wanted), wanted)
        return self.fitted(span, value, wanted)
