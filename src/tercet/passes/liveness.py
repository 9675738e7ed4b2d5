"""Which variables will still be read, at each point of a function."""

from typing import TypeAlias

from tercet.ir.ops import Block, Function, Variable

Live: TypeAlias = list[set[Variable]]
"""By block index, the variables that are live on entering it."""

# Thousands of variables live across thousands of blocks would make the analyses quadratic.
_BUDGET = 300_000
_BUDGET_PER_OP = 20


def find_live(function: Function) -> Live | None:
    """Return what is live at each block, or `None` if that would cost too much to work out.

    Whatever a block's handler needs is live all through the block.
    """
    blocks = function.blocks
    live: Live = [set() for _ in blocks]
    stored = [{op.target for op in block.ops} for block in blocks]
    jumpers: list[list[int]] = [[] for _ in blocks]
    failers: list[list[int]] = [[] for _ in blocks]
    work = []
    budget = _BUDGET
    for block in blocks:
        budget += _BUDGET_PER_OP * len(block.ops)
        for successor in block.terminator.successors:
            jumpers[successor.index].append(block.index)
        if block.handler is not None:
            failers[block.handler.index].append(block.index)
        work += [(block.index, variable) for variable in read_before_stored(block)]
    while work:
        index, variable = work.pop()
        if variable in live[index]:
            continue
        budget -= 1 + len(jumpers[index]) + len(failers[index])
        if budget < 0:
            return None
        live[index].add(variable)
        work += [(source, variable) for source in jumpers[index] if variable not in stored[source]]
        work += [(source, variable) for source in failers[index]]
    return live


def read_before_stored(block: Block) -> set[Variable]:
    read = set()
    stored = set()
    for op in block.ops:
        for arg in op.args:
            if arg not in stored and isinstance(arg, Variable):
                read.add(arg)
        stored.add(op.target)
    return read


def last_uses(block: Block, live: Live) -> list[list[Variable]]:
    """Return, for each op but the terminator, its arguments and target that are dead after it."""
    kept = live[block.handler.index] if block.handler else set()
    needed = {arg for arg in block.terminator.args if isinstance(arg, Variable)}
    needed.update(*(live[target.index] for target in block.exits))
    deaths = []
    for op in reversed(block.ops[:-1]):
        touched = dict.fromkeys(v for v in (*op.args, op.target) if isinstance(v, Variable))
        deaths.append([variable for variable in touched if variable not in needed])
        if op.target is not None and op.target not in kept:
            needed.discard(op.target)
        needed.update(variable for variable in touched if variable in op.args)
    return deaths[::-1]


def in_order(variables: set[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda variable: variable.index)
