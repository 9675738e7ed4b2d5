"""A graph of blocks as Python's structured statements.

Python has no `goto` and refuses deep nesting. So a block with one way in is written inside the
branch that leads to it, down to a fixed depth. Every other block is a *root*: it stands under
`if pc == index`, and a jump to it sets `pc`. Roots are in order, so a forward jump falls through to
its root, past whole groups of others at a time. A backward jump needs a `while` around both its
ends, and one exists for each loop down to a fixed depth; deeper loops go round an outer one. This
serves irreducible graphs too.
"""

import ast
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from tercet.backends.python import syntax as py
from tercet.ir.ops import Block

# Python allows 20 nested loops and `try`s, and a function's own error handling takes some.
_MAX_LOOP_DEPTH = 12
_MAX_INLINE_DEPTH = 12
_GROUP_SIZE = 6

Go: TypeAlias = Callable[[Block], list[ast.stmt]]
"""Gives the statements that take control to a block."""
Write: TypeAlias = Callable[[Block, Go], list[ast.stmt]]

_PC = py.name("pc")


@dataclass(slots=True, eq=False, repr=False)
class _Loop:
    """The blocks whose indexes run from `first` to `last`."""

    first: int
    last: int
    members: "list[Block | _Loop]" = field(default_factory=list)


class Layout:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._ways_in = Counter(target for block in blocks for target in block.exits)
        self._handlers = {block.handler for block in blocks}
        self._top = _Loop(-1, blocks[-1].index)
        self._loop_of: dict[Block, _Loop] = {}
        self._inlined: set[Block] = set()
        waiting = _find_loops(blocks)[::-1]
        open_loops = [self._top]
        for block in blocks:
            while block.index > open_loops[-1].last:
                open_loops.pop()
            while waiting and waiting[-1].first <= block.index:
                loop = waiting.pop()
                if len(open_loops) <= _MAX_LOOP_DEPTH:
                    open_loops[-1].members.append(loop)
                    open_loops.append(loop)
            open_loops[-1].members.append(block)
            self._loop_of[block] = open_loops[-1]

    def in_loop(self, block: Block) -> bool:
        return self._loop_of[block] is not self._top

    @property
    def has_loops(self) -> bool:
        return any(isinstance(member, _Loop) for member in self._top.members)

    def statements(self, write: Write) -> list[ast.stmt]:
        """Lay out the whole function. It starts at the root that `pc` names."""
        return self._members(self._top, write)

    def _members(self, loop: _Loop, write: Write) -> list[ast.stmt]:
        parts: list[tuple[int, list[ast.stmt]]] = []
        for member in loop.members:
            if isinstance(member, _Loop):
                parts.append((member.first, [self._loop(member, write)]))
            elif member not in self._inlined:
                body = self._block(member, member, write, 0)
                if member.index or self.has_loops:
                    body = [py.when(py.compare(_PC, ast.Eq(), py.literal(member.index)), body)]
                parts.append((member.index, body))
        return _grouped(parts)

    def _loop(self, loop: _Loop, write: Write) -> ast.stmt:
        outside = py.negate(py.in_range(py.literal(loop.first), _PC, py.literal(loop.last + 1)))
        body = [*self._members(loop, write), py.when(outside, [ast.Break(**py.AT)])]
        # Only an unconditional backward jump makes Python 3.11 specialise a running function.
        return ast.While(py.literal(True), body, [], **py.AT)

    def _block(self, block: Block, root: Block, write: Write, depth: int) -> list[ast.stmt]:
        loop = self._loop_of[root]

        def go(target: Block) -> list[ast.stmt]:
            if (
                self._ways_in[target] == 1
                and self._loop_of[target] is loop
                and target not in self._handlers
                and depth < _MAX_INLINE_DEPTH
            ):
                self._inlined.add(target)
                return self._block(target, root, write, depth + 1)
            jump = [py.assign("pc", py.literal(target.index))]
            if not loop.first <= target.index <= loop.last:
                jump.append(ast.Break(**py.AT))
            elif target.index <= root.index:
                jump.append(ast.Continue(**py.AT))
            return jump

        return write(block, go)


def _find_loops(blocks: Sequence[Block]) -> list[_Loop]:
    """Return nested ranges, outer ones first, such that each backward jump is within one."""
    reach: dict[int, int] = {}
    for block in blocks:
        for target in block.exits:
            if target.index <= block.index:
                reach[target.index] = block.index
    loops = []
    inner: list[_Loop] = []
    for first in sorted(reach, reverse=True):
        loop = _Loop(first, reach[first])
        while inner and inner[-1].first <= loop.last:
            loop.last = max(loop.last, inner.pop().last)
        inner.append(loop)
        loops.append(loop)
    return loops[::-1]


def _grouped(parts: list[tuple[int, list[ast.stmt]]]) -> list[ast.stmt]:
    """Join roots so that passing over many of them takes few tests."""
    if len(parts) <= _GROUP_SIZE:
        return [statement for _, statements in parts for statement in statements]
    half = len(parts) // 2
    is_early = py.compare(_PC, ast.Lt(), py.literal(parts[half][0]))
    return [py.when(is_early, _grouped(parts[:half])), *_grouped(parts[half:])]
