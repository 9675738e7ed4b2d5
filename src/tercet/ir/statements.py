"""What a debugger must know of a function's source. Only a compilation for one makes it."""

from typing import TYPE_CHECKING, Any

from tercet.runtime.values import Cell
from tercet.source.text import Span

if TYPE_CHECKING:
    from tercet.ir.ops import Function, Variable


class Statement:
    __slots__ = ("function", "number", "span", "trap")

    def __init__(self, function: "Function", number: int, span: Span) -> None:
        self.function = function
        self.number = number
        """Among those of its function."""
        self.span = span
        self.trap = Cell(None)
        """Holds the request that a task makes on coming here, if the statement is armed."""

    @property
    def key(self) -> tuple[Any, ...]:
        """It is the same in every compilation of the program."""
        return self.function.key, self.number


class Statements:
    """Each op of such a function has a span of its own, by which it is known through the passes."""

    def __init__(self) -> None:
        self.all: list[Statement] = []
        self.starts: dict[Span, Statement] = {}
        """By its first op."""
        self.around: dict[Span, Statement] = {}
        """By every op."""
        self.scopes: dict[Variable, range] = {}
        """The statements that can name a variable, unless all can."""
        self.types: dict[str, str] = {}
        """The declared type of each local that has one, as the language names it."""
        self.pending: Statement | None = None

    def locate(self, span: Span) -> Span:
        """Return the span for the next op."""
        own = Span(span.source, span.start, span.end)
        if self.pending is not None:
            self.starts[own], self.pending = self.pending, None
        if self.all:
            self.around[own] = self.all[-1]
        return own
