"""Which variables will still be read, at each point of a function."""

from collections.abc import Set
from typing import Any, TypeAlias

from tercet.ir.ops import Block, Function, Variable

Live: TypeAlias = list[set[Variable]]
"""By block index, the variables that are live on entering it. Do not change the sets."""

# Thousands of variables live across thousands of blocks would make the analyses quadratic.
_BUDGET = 300_000
_BUDGET_PER_OP = 8
_COPIES_PER_UNIT = 16

_NOTHING: set[Variable] = set()


def find_live(function: Function) -> Live | None:
    """Return what is live at each block, or `None` if that would cost too much to work out.

    Whatever a block's handler needs is live all through the block.
    """
    blocks = function.blocks
    live: Live = [_NOTHING] * len(blocks)
    # From the last block to the first, once is enough but for what comes round a loop.
    work: list[Block] = []
    budget = _BUDGET
    for block in reversed(blocks):
        needed = live[block.index] = _live_before(block, live, work)
        budget += _BUDGET_PER_OP * len(block.ops) - 2 * len(needed)
        if budget < 0:
            return None
    sources = _sources(blocks) if work else []
    while work:
        block = work.pop()
        needed = _live_before(block, live, [])
        budget -= len(block.ops) + len(needed) // _COPIES_PER_UNIT
        if more := len(needed) - len(live[block.index]):
            live[block.index] = needed
            work += sources[block.index]
            budget -= 2 * more + len(sources[block.index])
        if budget < 0:
            return None
    return live


def _live_before(block: Block, live: Live, going_back: list[Block]) -> set[Variable]:
    needed: set[Any] = set()
    for target in block.ops[-1].successors:
        needed |= live[target.index]
        if target.index <= block.index:
            going_back.append(block)
    for op in reversed(block.ops):
        needed.discard(op.target)
        for arg in op.args:
            if type(arg) is Variable:
                needed.add(arg)
    if block.handler is not None:
        needed |= live[block.handler.index]
        if block.handler.index <= block.index:
            going_back.append(block)
    return needed or _NOTHING


def _sources(blocks: list[Block]) -> list[list[Block]]:
    sources: list[list[Block]] = [[] for _ in blocks]
    for block in blocks:
        for target in block.exits:
            sources[target.index].append(block)
    return sources


def live_after(block: Block, live: Live) -> set[Variable]:
    """Return what is live at any block that can run next. Do not change the set."""
    after = _NOTHING
    for target in block.exits:
        entering = live[target.index]
        after = after | entering if after and after is not entering else entering
    return after


def read_before_stored(block: Block) -> set[Variable]:
    read = set()
    stored = set()
    for op in block.ops:
        for arg in op.args:
            if arg not in stored and isinstance(arg, Variable):
                read.add(arg)
        stored.add(op.target)
    return read


def last_uses(block: Block, live: Live, kept: Set[Variable]) -> list[list[Variable]]:
    """Return, for each op but the terminator, its arguments and target that are dead after it.

    Those that are `kept`, as for a handler, never die.
    """
    last = block.ops[-1]
    needed = set(last.args)
    for successor in last.successors:
        if live[successor.index] is not kept:
            needed |= live[successor.index]
    deaths = []
    for op in block.ops[-2::-1]:
        dead, target = [], op.target
        for arg in op.args:
            if type(arg) is Variable and arg not in needed and arg not in kept:
                dead.append(arg)
                needed.add(arg)
        if target is not None and target not in op.args and target not in kept:
            if target in needed:
                needed.remove(target)
            else:
                dead.append(target)
        deaths.append(dead)
    deaths.reverse()
    return deaths


def in_order(variables: set[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda variable: variable.index)
