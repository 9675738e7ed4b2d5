"""The names of a program and their uses, as a compiler found them, for tools to read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tercet.source.text import Span

SymbolKind = Literal[
    "function", "method", "variable", "constant", "parameter", "type", "field", "module", "label",
    "event",
]  # fmt: skip


@dataclass(slots=True, eq=False, repr=False)
class Symbol:
    name: str
    kind: SymbolKind
    span: Span | None = None
    """The name where it is declared; `None` for the library's and the host's names."""
    extent: Span | None = None
    """The whole declaration, body included."""
    scope: Span | None = None
    """Where the bare name can be used; `None` for everywhere."""
    parent: "Symbol | None" = None
    """The function, type or module that holds it."""
    signature: str = ""
    parameters: tuple[str, ...] = ()
    """Each parameter as `signature` spells it."""
    doc: str = ""
    topic: str = ""
    """What a built-in is about: a heading for the reference, and then any notes on it."""
    type: "Symbol | None" = None
    """The declared type, whose members may follow a dot."""
    dimensions: int = 0
    """How many indexes lead from it to a value of `type`."""
    read_only: bool = False
    exported: bool = False
    """Whether the host or the engine may use it, so that it is not unused for lack of callers."""


class Reference(NamedTuple):
    span: Span
    symbol: Symbol
    writes: bool = False


class Index:
    """Every declaration in a program, and every other place where a name stands."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.references: list[Reference] = []

    def declare(self, symbol: Symbol) -> Symbol:
        self.symbols.append(symbol)
        return symbol

    def refer(self, span: Span, symbol: Symbol, *, writes: bool = False) -> None:
        self.references.append(Reference(span, symbol, writes))
