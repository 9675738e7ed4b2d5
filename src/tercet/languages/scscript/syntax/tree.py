"""The syntax tree. The parser builds it, and the resolver fills in what its names mean."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from tercet.runtime.kinds import NUMBER, STR, VALUE, Kind, kind_of, within
from tercet.source.symbols import Symbol
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.languages.scscript.resolve.outside import Provided

Scalar: TypeAlias = int | float | str


@dataclass(slots=True, eq=False, repr=False)
class Binding:
    """One declared variable, and what the whole program does with it."""

    name: str
    span: Span
    owner: "Function | None"
    """The function whose local it is; `None` at the top level."""
    is_global: bool
    prefix: str = ""
    """What sets the keys of a module's globals apart."""
    is_out: bool = False
    symbol: Symbol | None = None
    function: "Function | None" = None
    """The first function that it is given by name."""
    ahead: bool = False
    """Whether `Function Name;` declared it."""
    initialising: bool = False
    used_early: bool = False
    """Whether its own initialiser uses it."""
    assigned: bool = False
    assigned_midway: bool = False
    """Whether an expression assigns to it on the way to a value."""
    placed: bool = False
    """Whether something other than its name can reach its storage."""
    captured: bool = False

    @property
    def in_cell(self) -> bool:
        """Whether a local needs a `Cell`. One that never changes is captured by value."""
        changes = self.assigned or self.ahead or (self.used_early and self.function is None)
        return self.placed or (self.captured and changes)

    @property
    def only_function(self) -> "Function | None":
        """Return the function that it was defined as, if nothing else can be stored to it."""
        return None if self.assigned or self.placed else self.function


# Expressions


class Expression:
    __slots__ = ()
    span: Span


@dataclass(slots=True, eq=False, repr=False)
class Constant(Expression):
    span: Span
    value: Scalar


class Null(Constant):
    """`Null` or `Void`. It also stands in for an expression that could not be read."""

    __slots__ = ()


@dataclass(slots=True, eq=False, repr=False)
class Name(Expression):
    span: Span
    name: str
    binding: Binding | None = None
    provided: "Provided | None" = None


@dataclass(slots=True, eq=False, repr=False)
class Member(Expression):
    span: Span
    owner: Expression
    name: str
    name_span: Span
    provided: "Provided | None" = None


@dataclass(slots=True, eq=False, repr=False)
class Index(Expression):
    span: Span
    owner: Expression
    key: Expression


@dataclass(slots=True, eq=False, repr=False)
class Container(Expression):
    span: Span
    values: list[Expression]
    keys: list[Constant] | None = None
    """`None` for an array."""


@dataclass(slots=True, eq=False, repr=False)
class Function(Expression):
    span: Span
    ins: list[Name | None]
    outs: list[Name | None]
    """In both lists `None` is a placeholder. Those after the last name are left out."""
    listed: tuple[int, int]
    """How long the two lists are as written."""
    body: "list[Statement]"
    name: str = "<function>"
    holder: Binding | None = None
    """The variable that it is given to by name."""
    captures: dict[Binding, None] = field(default_factory=dict)
    gets_args: bool = False
    """Whether it calls `Sys.GetArgs`."""


@dataclass(slots=True, eq=False, repr=False)
class Call(Expression):
    span: Span
    callee: Expression
    ins: list[Expression]
    outs: list[Expression]
    imported: "Imported | None" = None


@dataclass(slots=True, eq=False, repr=False)
class Unary(Expression):
    span: Span
    operator: str
    operand: Expression


@dataclass(slots=True, eq=False, repr=False)
class Binary(Expression):
    span: Span
    operator: str
    left: Expression
    right: Expression
    kind: Kind


@dataclass(slots=True, eq=False, repr=False)
class Choice(Expression):
    span: Span
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(slots=True, eq=False, repr=False)
class Assign(Expression):
    span: Span
    operator: str
    """What stands before the `=`, if anything."""
    target: Expression
    value: Expression


@dataclass(slots=True, eq=False, repr=False)
class Step(Expression):
    """`++` or `--`."""

    span: Span
    by: int
    target: Expression
    gives_old: bool


@dataclass(slots=True, eq=False, repr=False)
class Imported:
    """A file that `Sys.Import` names."""

    prefix: str
    """That of its globals. It is also the key of the one that holds its dict."""
    start: Span
    body: "list[Statement]"
    names: list[Binding] | None = None
    """Its globals, once it has been resolved."""


def plain_kind(node: Expression) -> Kind:
    """Return what the form of an expression alone tells of its value."""
    if isinstance(node, Binary):
        return node.kind
    if isinstance(node, Constant):
        return NUMBER if type(node.value) is bool else kind_of(node.value)
    return NUMBER if isinstance(node, Unary | Step) else VALUE


def binary(operator: str, left: Expression, right: Expression) -> Binary:
    kind = NUMBER
    if operator == "+":
        first, second = plain_kind(left), plain_kind(right)
        if STR in (first, second):
            kind = STR
        elif not within(first | second, NUMBER):
            kind = NUMBER | STR
    return Binary(left.span.to(right.span), operator, left, right, kind)


def provided(node: Expression) -> "Provided | None":
    """Return the library's or the host's name that `node` spells, if it spells one."""
    return node.provided if isinstance(node, (Name, Member)) else None


def binding_of(node: Expression) -> Binding | None:
    return node.binding if isinstance(node, Name) else None


# Statements


@dataclass(slots=True, eq=False, repr=False)
class Declare:
    """One declarator of a `Var`, or a `Function` with a name."""

    span: Span
    keyword: Literal["Var", "Function"]
    name: Name
    value: Expression | None
    completes: bool = False
    """Whether it defines a function that was declared ahead."""


@dataclass(slots=True, eq=False, repr=False)
class Block:
    span: Span
    body: "list[Statement]"


@dataclass(slots=True, eq=False, repr=False)
class If:
    span: Span
    arms: list[tuple[Expression, Block]]
    otherwise: Block | None


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    """A `While`, a `Do` or a `For`."""

    span: Span
    start: "list[Statement]"
    condition: list[Expression]
    """The operands of a `For`'s comma operator. The last decides."""
    step: list[Expression]
    body: Block
    tests_first: bool = True


@dataclass(slots=True, eq=False, repr=False)
class Switch:
    span: Span
    subject: Expression
    body: "list[Statement]"


@dataclass(slots=True, eq=False, repr=False)
class Label:
    span: Span
    value: Scalar | None
    """`None` for `Default`."""


@dataclass(slots=True, eq=False, repr=False)
class Leave:
    """A `Break`, a `Continue` or a `Return`."""

    span: Span
    keyword: str
    value: Expression | None = None


Statement: TypeAlias = Expression | Declare | Block | If | Loop | Switch | Label | Leave
