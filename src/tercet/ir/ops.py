"""The ops. There are few, because all that a language means is in the primitives that it applies.

Variables are not in SSA form: each may be stored many times, and holds `MISSING` until it first is.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self, TypeAlias

from tercet.ir.statements import Statements
from tercet.runtime.kinds import ANY, Kind, kind_of
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.size import FUNCTION, Size
from tercet.source.text import Span


class Variable:
    __slots__ = ("index", "name")
    kind = ANY
    """What it can hold, where nothing more is known."""

    def __init__(self, index: int, name: str) -> None:
        self.index = index
        self.name = name
        """For people to read; empty for a temporary."""


class Constant:
    """Any value that never changes: a script's, or a description that a primitive takes."""

    __slots__ = ("kind", "value")

    def __init__(self, value: Any) -> None:
        self.value = value
        self.kind = kind_of(value)


Operand: TypeAlias = Variable | Constant


class Op:
    """Reads `args` and may store to `target`. If it fails, it stores nothing."""

    __slots__ = ("args", "span", "target")
    can_fail = False
    successors: tuple["Block", ...] = ()

    def __init__(self, target: Variable | None, args: Sequence[Operand], span: Span) -> None:
        self.target = target
        self.args = args
        self.span = span

    def with_operands(self, target: Variable | None, args: Sequence[Operand]) -> Self:
        """Return a copy that reads and stores these instead."""
        twin = object.__new__(type(self))
        for slot in _slots_of(type(self)):  # type: ignore[arg-type]
            setattr(twin, slot, getattr(self, slot))
        twin.target, twin.args = target, args
        return twin


@cache
def _slots_of(cls: type) -> list[str]:
    return [slot for base in cls.__mro__[:-2] for slot in vars(base)["__slots__"]] + ["span"]


class Move(Op):
    __slots__ = ()


class Apply(Op):
    __slots__ = ("primitive", "unbroken")
    can_fail = True

    def __init__(
        self, target: Variable | None, primitive: AnyPrimitive, args: Sequence[Operand], span: Span
    ) -> None:
        self.target = target
        self.primitive = primitive
        self.args = args
        self.span = span
        self.unbroken = False
        """Whether data is incomplete around it, so that no look at the clock may stop it there."""

    def with_operands(self, target: Variable | None, args: Sequence[Operand]) -> Self:
        twin = type(self)(target, self.primitive, args, self.span)
        twin.unbroken = self.unbroken
        return twin


class Append(Op):
    """Add the string `args[1]` to the one in `target`, which is also `args[0]`.

    The string grows in place if nothing else holds it. The memory is added to the task's
    count, but not checked: `reserve_text` comes first.
    """

    __slots__ = ()
    can_fail = True


class FunctionOp(Op):
    __slots__ = ("function",)

    def __init__(
        self, target: Variable | None, function: "Function", args: Sequence[Operand], span: Span
    ) -> None:
        super().__init__(target, args, span)
        self.function = function


class Call(FunctionOp):
    """Call `function` with one argument for each parameter; after a reload, call its successor."""

    __slots__ = ()
    can_fail = True


class MakeClosure(FunctionOp):
    """Make a `Closure` of `function` that has captured `args`."""

    __slots__ = ()


class CallValue(Op):
    """Call the value `args[0]`.

    If it is a `Closure` whose function has this `shape`, that gets all of `args`, the closure
    first. Otherwise the result is that of `adapter(*args)`.
    """

    __slots__ = ("adapter", "shape")
    can_fail = True

    def __init__(
        self,
        target: Variable,
        args: Sequence[Operand],
        span: Span,
        shape: int,
        adapter: AnyPrimitive,
    ) -> None:
        super().__init__(target, args, span)
        self.shape = shape
        self.adapter = adapter


class IndexedOp(Op):
    __slots__ = ("index",)

    def __init__(
        self, target: Variable | None, index: int, args: Sequence[Operand], span: Span
    ) -> None:
        self.target = target
        self.index = index
        self.args = args
        self.span = span


class LoadGlobal(IndexedOp):
    __slots__ = ()


class StoreGlobal(IndexedOp):
    __slots__ = ()


class GlobalCell(IndexedOp):
    """Give the `Cell` that holds a global."""

    __slots__ = ()


class LoadCaptured(IndexedOp):
    """Give one of the things that the running closure, `args[0]`, captured."""

    __slots__ = ()


class Catch(Op):
    """Give the `Fault` that led here. It opens each handler block, and stands nowhere else."""

    __slots__ = ("passes_on",)

    def __init__(self, target: Variable, span: Span, *, passes_on: bool) -> None:
        super().__init__(target, (), span)
        self.passes_on = passes_on
        """Whether the handler only cleans up, and then raises the error again."""


class Keep(Op):
    """Do nothing, but have `args` live up to here, so that a debugger can show them."""

    __slots__ = ()


class Charge(Op):
    """Take `steps` from the task's fuel, and poll if it is spent. Only the passes insert it."""

    __slots__ = ("steps",)
    can_fail = True

    def __init__(self, steps: int, span: Span) -> None:
        super().__init__(None, (), span)
        self.steps = steps


class Terminator(Op):
    """The last op of a block."""

    __slots__ = ("successors",)

    def __init__(
        self, args: Sequence[Operand], successors: tuple["Block", ...], span: Span
    ) -> None:
        self.target = None
        self.args = args
        self.successors = successors
        self.span = span

    def among(self, blocks: Sequence["Block"]) -> "Terminator":
        """Return a copy that leads to those of `blocks` that have its successors' indexes."""
        successors = self.successors and (blocks[self.successors[0].index],)
        return type(self)(self.args, successors, self.span)


class Jump(Terminator):
    __slots__ = ()


class Branch(Terminator):
    """Go to the first successor if `args[0]` is of `kind`, and else to the second."""

    __slots__ = ("kind",)

    def __init__(
        self, value: Operand, kind: Kind, then: "Block", otherwise: "Block", span: Span
    ) -> None:
        self.target = None
        self.args = (value,)
        self.kind = kind
        self.successors = then, otherwise
        self.span = span

    def among(self, blocks: Sequence["Block"]) -> "Branch":
        then, otherwise = self.successors
        return Branch(
            self.args[0], self.kind, blocks[then.index], blocks[otherwise.index], self.span
        )


class Return(Terminator):
    __slots__ = ()


class Reraise(Terminator):
    """Raise again a `Fault` that this same call caught, with its first location."""

    __slots__ = ()
    can_fail = True


class Block:
    """Ops that run in order. If one fails with a `Fault`, control goes to `handler`."""

    __slots__ = ("handler", "index", "ops")

    def __init__(self) -> None:
        self.index = -1
        """Its position in its function, once it has one."""
        self.ops: list[Op] = []
        self.handler: Block | None = None

    @property
    def terminator(self) -> Terminator:
        last = self.ops[-1]
        assert isinstance(last, Terminator)
        return last

    @property
    def exits(self) -> tuple["Block", ...]:
        """Return the blocks that can run next, the handler included."""
        successors = self.ops[-1].successors
        return successors if self.handler is None else (*successors, self.handler)


class Function:
    def __init__(self, index: int, key: str, name: str, span: Span, size: Size) -> None:
        self.size = size
        """That of the whole program, to which its ops are added."""
        self.index = index
        self.key = key
        """Unique in the module. After an edit, the function of the same key is its successor."""
        self.name = name
        """As a script's stack shows it."""
        self.span = span
        self.parameters: list[Variable] = []
        self.places: list[bool] = []
        """Which parameters take a `Cell`, where an edited version might take the plain value."""
        self.captures: list[str] = []
        """The name of each thing that its closures hold."""
        self.variables: list[Variable] = []
        self.blocks: list[Block] = []
        self.shape = -1
        """For `CallValue`. Functions of one shape take the same arguments; -1 matches no call."""
        self.hidden = False
        """Whether the compiler made it for its own use, so that no stack or profile shows it."""
        self.info: Any = None
        """The language's own, and `Routine.info` at run time."""
        self.kinds: dict[Variable, Kind] | None = None
        """All that each variable ever holds, if a pass has worked it out."""
        self.merged: dict[Variable, Variable] = {}
        """What stands for each temporary that a pass has done away with."""
        self.statements: Statements | None = None

    def count_ops(self) -> int:
        return sum([len(block.ops) for block in self.blocks])

    def copy(self) -> "Function":
        """Return a function with a graph of its own. It shares the ops that end no block."""
        twin = object.__new__(Function)
        vars(twin).update(vars(self), variables=[*self.variables])
        twin.blocks = blocks = [Block() for _ in self.blocks]
        for old, new in zip(self.blocks, blocks, strict=True):
            new.index, new.ops = old.index, old.ops.copy()
            new.ops[-1] = old.terminator.among(blocks)
            new.handler = old.handler and blocks[old.handler.index]
        return twin


class Module:
    """One compiled program."""

    def __init__(self, size: Size | None = None, *, debugging: bool = False) -> None:
        self._size = size or Size()
        self._debugging = debugging
        self.spellings: dict[str, str] = {}
        """How the source spells a global, where its key does not tell."""
        self.functions: list[Function] = []
        self.globals: list[str] = []
        """A key for each global. A reload keeps the value of the same key."""
        self.info: Any = None
        """The language's own, and `Code.info` at run time."""
        self._global_indexes: dict[str, int] = {}

    def add_function(self, key: str, name: str, span: Span) -> Function:
        self._size.add(FUNCTION, span)
        self.functions.append(Function(len(self.functions), key, name, span, self._size))
        self.functions[-1].statements = Statements() if self._debugging else None
        return self.functions[-1]

    def global_index(self, key: str) -> int:
        """Return the index of the global `key`, which is added if it is new."""
        if key not in self._global_indexes:
            self._global_indexes[key] = len(self.globals)
            self.globals.append(key)
        return self._global_indexes[key]
