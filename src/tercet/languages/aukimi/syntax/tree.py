"""The syntax tree."""

from typing import Literal as OneOf
from typing import NamedTuple, TypeAlias

from tercet.source.text import Span

# Expressions


class Literal(NamedTuple):
    span: Span
    value: float | str
    whole: bool = False
    """Whether it is an integer, which only an `.agc` file tells from a float."""


class Name(NamedTuple):
    span: Span
    text: str
    key: str
    """In lower case, with its sigil."""


class ArrayLiteral(NamedTuple):
    span: Span
    items: list["Expression"]


class Unary(NamedTuple):
    span: Span
    operator: str
    operand: "Expression"


class Binary(NamedTuple):
    span: Span
    operator: str
    left: "Expression"
    right: "Expression"


class Member(NamedTuple):
    span: Span
    owner: "Expression"
    name: Name


class Element(NamedTuple):
    """`owner[position]`. Several indexes are several of these."""

    span: Span
    owner: "Expression"
    position: "Expression"


class Call(NamedTuple):
    """`name(…)` or `owner.name(…)`: a call or an index, as the name turns out to mean."""

    span: Span
    owner: "Expression | None"
    name: Name
    args: list["Expression"]


class Invalid(NamedTuple):
    """Stands where a mistake was reported."""

    span: Span


Expression: TypeAlias = (
    Literal | Name | ArrayLiteral | Unary | Binary | Member | Element | Call | Invalid
)

# Statements

Block: TypeAlias = list["Statement"]


class TypeName(NamedTuple):
    name: Name | None
    """`None` for an array, a list or a map that was declared without `AS`."""
    dimensions: int
    bounds: list[Expression]
    """The last index of the first so many dimensions."""


class Declare(NamedTuple):
    span: Span
    name: Name
    reach: str
    """`GLOBAL`, `LOCAL` or nothing."""
    form: OneOf["variable", "dim", "list", "map"]
    type: TypeName | None
    value: Expression | None


class Assign(NamedTuple):
    """`target = value`, or with the operator `+` or `-`, an `INC` or `DEC`."""

    span: Span
    target: Expression
    operator: str
    value: Expression


class Undim(NamedTuple):
    span: Span
    target: Expression


class If(NamedTuple):
    span: Span
    arms: list[tuple[Expression, Block]]
    otherwise: Block


class Loop(NamedTuple):
    """`WHILE` has a condition before its body, `REPEAT` one after it, and `DO` none."""

    span: Span
    while_: Expression | None
    body: Block
    until: Expression | None


class For(NamedTuple):
    span: Span
    counter: Name
    first: Expression
    last: Expression
    step: Expression
    body: Block
    named_again: Name | None
    """The counter's name after `NEXT`."""


class ForEach(NamedTuple):
    span: Span
    chain: Expression
    body: Block


Choice: TypeAlias = tuple[Expression, Expression | None]
"""A value after `CASE`, or the two ends of a range."""


class Select(NamedTuple):
    span: Span
    subject: Expression
    arms: list[tuple[list[Choice], Block]]
    otherwise: Block


class Leave(NamedTuple):
    """`EXIT`, `CONTINUE`, `END`, `RETURN` or `EXITFUNCTION`."""

    span: Span
    word: str
    value: Expression | None


class Jump(NamedTuple):
    """`GOTO` or `GOSUB`."""

    span: Span
    word: str
    label: Name


class Label(NamedTuple):
    span: Span
    name: Name


Statement: TypeAlias = (
    Declare | Assign | Undim | Call | If | Loop | For | ForEach | Select | Leave | Jump | Label
)

# Declarations


class Parameter(NamedTuple):
    span: Span
    name: Name
    type: TypeName | None
    default: Expression | None
    optional: bool
    by_reference: bool
    variadic: bool


class Function(NamedTuple):
    """A function or a task. `parameters` is `None` if they could not be read."""

    span: Span
    header: Span
    name: Name
    parameters: list[Parameter] | None
    result: TypeName | None
    body: Block
    is_task: bool


class Record(NamedTuple):
    span: Span
    name: Name
    fields: list[tuple[Name, TypeName | None]]


class Root:
    def __init__(self) -> None:
        self.statements: Block = []
        self.functions: list[Function] = []
        self.records: list[Record] = []
        self.explicit = False
