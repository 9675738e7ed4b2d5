"""The expressions and statements that stand in the tree once its names are resolved."""

from dataclasses import field

from tercet.languages.uo.resolve.model import Binding, Global, Local, Procedure, Record
from tercet.languages.uo.syntax import tree
from tercet.languages.uo.syntax.tree import Expr, Statement, node
from tercet.languages.uo.values import events, program
from tercet.runtime.host import HostFunction
from tercet.runtime.primitive import AnyPrimitive

MAX_INLINE_TARGETS = 8
"""A call that may reach more procedures than this finds its target by name, in Python."""


@node
class Use(Expr):
    local: Local
    sure: bool
    """Whether the local must exist here, so that its `outer` is out of the question."""


@node
class GlobalUse(Expr):
    variable: Global


@node
class HostVariable(Expr):
    name: str


@node
class Me(Expr):
    pass


@node
class Receiver(Expr):
    """The value that the innermost `With` holds."""


@node
class Member(Expr):
    owner: Expr
    name: str


@node
class Callback(Expr):
    procedure: program.Procedure


@node
class Default(Expr):
    type: str


@node
class NewArray(Expr):
    bounds: list[Expr]
    preserved: Expr | None = None


@node
class ScriptCall(Expr):
    procedure: Procedure
    arguments: list[Expr]
    """As written."""
    shape: program.Shape


@node
class Construct(Expr):
    record: Record
    call: ScriptCall | None


@node
class LibraryCall(Expr):
    primitive: AnyPrimitive
    random: bool
    arguments: list[Expr]
    order: list[int]
    """For each parameter, the position of its argument."""


@node
class HostCall(Expr):
    function: HostFunction
    arguments: list[Expr]
    order: list[int | None]
    types: list[str] | None = None
    """What a `Declare` converts each argument to, and last the result."""


@node
class DynamicCall(Expr):
    """A call of the `method` of a value or, if that is empty, of the callback that it is."""

    receiver: Expr
    method: str
    arguments: list[Expr]
    shape: program.Shape
    checked: bool
    """Whether an argument has effects, which must not happen if the call cannot."""
    otherwise: Procedure | None = None
    """What is called when the variable holds no callback."""
    targets: list[Procedure] = field(default_factory=list)
    """The script's own procedures that may be reached: at most `MAX_INLINE_TARGETS`."""
    exhaustive: bool = True
    """Whether there are no others."""
    by_ref: frozenset[int] = frozenset()
    """The arguments that may be taken `ByRef`."""


@node
class Bind(Statement):
    """A declaration as it runs."""

    variable: Local | Global
    binding: Binding
    value: Expr


@node
class Introduce(Expr):
    """The variable of `For Each` or `Catch`, which is given `binding` unless it exists."""

    use: Use
    binding: Binding
    always: bool = False


@node
class Subscription(Statement):
    event: events.Event
    handler: tree.Expr
    adds: bool


@node
class Raise(Statement):
    event: events.Event
    arguments: list[Expr]
    by_ref: frozenset[int]
