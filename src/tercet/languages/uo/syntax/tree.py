"""The syntax tree.

The resolver changes it in place: each node that holds a name gives way to one of `resolving.bound`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, TypeVar, dataclass_transform

from tercet.source.diagnostics import Diagnostic
from tercet.source.scanner import Token
from tercet.source.text import Span

T = TypeVar("T")


@dataclass_transform(field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    # Without a docstring, `dataclass` makes one, and that is most of what it costs at import.
    cls.__doc__ = cls.__doc__ or cls.__name__
    return dataclass(eq=False, repr=False, match_args=False)(cls)


# Expressions


@node
class Expr:
    span: Span


@node
class Constant(Expr):
    value: int | float | str


@node
class Failure(Expr):
    """Fails when it is evaluated. It also stands where a mistake has been reported."""

    message: str = "This could not be compiled"
    hint: str = ""


@node
class Name(Expr):
    """A name with all its dots: only the resolver can tell a module from an object."""


@node
class Group(Expr):
    """Parentheses, which make a variable a temporary."""

    inner: Expr


@node
class Unary(Expr):
    operator: str
    operand: Expr


@node
class Binary(Expr):
    operator: str
    left: Expr
    right: Expr


@node
class Index(Expr):
    container: Expr
    index: Expr


@node
class Argument:
    name: Token | None
    value: Expr


@node
class Call(Expr):
    name: Token
    arguments: list[Argument]


@node
class New(Expr):
    name: Token
    arguments: list[Argument]


@node
class AddressOf(Expr):
    name: Token


@node
class Await(Expr):
    task: Expr


# Statements


@node
class Statement:
    span: Span
    """Its first line."""


Body: TypeAlias = list[Statement]


@node
class Declare(Statement):
    """One name of a `Var`, `Dim` or `Const` statement."""

    keyword: str
    name: Token
    type: Token | None
    bounds: list[Expr]
    value: Expr | None


@node
class Declarations(Statement):
    names: Body


@node
class ReDim(Statement):
    target: Expr
    bounds: list[Expr]
    preserve: bool


@node
class Assign(Statement):
    target: Expr
    operator: str
    """Empty, or the operator of a compound assignment."""
    value: Expr


@node
class Evaluate(Statement):
    value: Expr


@node
class Arm:
    condition: Expr
    body: Body


@node
class If(Statement):
    arms: list[Arm]
    otherwise: Body


@node
class CaseTest:
    operator: str
    value: Expr
    upper: Expr | None = None


@node
class Case:
    span: Span
    tests: list[CaseTest]
    body: Body


@node
class Select(Statement):
    selector: Expr
    cases: list[Case]
    otherwise: Body


@node
class ForHeader(Statement):
    """Opens a loop. The body is not inside it, since its `Next` may stand in another block."""

    name: Token
    counter: Expr


@node
class For(ForHeader):
    declares: bool
    start: Expr
    limit: Expr
    step: Expr | None


@node
class ForEach(ForHeader):
    type: Token | None
    collection: Expr


@node
class Next(Statement):
    header: ForHeader
    name: Token | None


@node
class Condition:
    value: Expr
    until: bool


@node
class Loop(Statement):
    kind: Literal["Do", "While"]
    top: Condition | None
    body: Body
    bottom: Condition | None


@node
class Leave(Statement):
    """`Exit`, `Continue` or `Break`, which has no `kind`."""

    kind: str
    again: bool


@node
class Return(Statement):
    value: Expr | None


@node
class Label(Statement):
    name: Token


@node
class GoTo(Statement):
    name: Token


@node
class Target(Statement):
    """A place with no name, in a procedure whose blocks overlap."""

    ends: "Target | None" = None
    """The top of the loop that is over once this is reached."""
    watched: bool = False
    """Whether it is the top of a loop of which a `Jump` asks if it is running."""


@node
class Jump(Statement):
    target: Target
    unless: Expr | None = None
    if_running: bool = False


@node
class Catch:
    variable: Expr | None
    body: Body


@node
class Try(Statement):
    body: Body
    catch: Catch | None
    cleanup: Body | None


@node
class Throw(Statement):
    message: Expr | None


@node
class OnError(Statement):
    label: Token | None
    resumes: bool


@node
class Resume(Statement):
    behind: bool


@node
class With(Statement):
    receiver: Expr
    body: Body


@node
class Using(Statement):
    resource: Expr
    body: Body


@node
class Subscribe(Statement):
    name: Token
    handler: Expr
    adds: bool


@node
class RaiseEvent(Statement):
    name: Token
    arguments: list[Argument]


@node
class WaitUntil(Statement):
    condition: Expr
    timeout: Expr


# Declarations


@node
class Item:
    """A declaration outside any procedure."""

    span: Span
    name: Token
    access: Token | None
    """`Public` or `Private`."""

    @property
    def private(self) -> bool:
        return self.access is not None and self.access.kind == "Private"

    @property
    def public(self) -> bool:
        return self.access is not None and self.access.kind == "Public"


@node
class Parameter:
    span: Span
    name: Token
    mode: str
    """`ByRef`, `ByVal`, `ParamArray` or nothing."""
    optional: bool
    type: Token | None
    default: Expr | None


@node
class Procedure(Item):
    kind: Literal["Sub", "Function", "Get", "Set"]
    header: Span
    parameters: list[Parameter]
    type: Token | None
    body: Body
    asynchronous: bool = False
    irregular: bool = False
    """Whether control can cross its blocks: by a label, `On Error`, or a `Next` astride an `If`."""
    fault: Diagnostic | None = None
    """What spoils it, in a dialect that loads it all the same."""


@node
class External(Item):
    """A `Declare` statement."""

    alias: Token | None
    function: bool
    parameters: list[Parameter]
    type: Token | None


@node
class Global(Item):
    declaration: Declare


@node
class Event(Item):
    parameters: list[Parameter]


class EnumMember(NamedTuple):
    name: Token
    value: Expr | None


@node
class Enum(Item):
    members: list[EnumMember]


@node
class Field(Item):
    type: Token


@node
class Property(Item):
    type: Token
    readable: bool
    writable: bool
    getter: Procedure | None
    setter: Procedure | None


@node
class Record(Item):
    """A `Structure` or a `Class`."""

    structure: bool
    members: list[Item]


@node
class Module(Item):
    items: list[Item]
