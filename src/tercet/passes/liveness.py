"""Which variables will still be read, at each point of a function."""

from collections.abc import Set
from typing import TypeAlias

from tercet.ir.ops import Block, Function, Variable

Live: TypeAlias = list[set[Variable]]
"""By block index, the variables that are live on entering it. Do not change the sets."""

# Thousands of variables live across thousands of blocks would make the analyses quadratic.
_BUDGET = 300_000
_BUDGET_PER_OP = 4
_FEW_OPS = 6


def find_live(function: Function) -> Live | None:
    """Return what is live at each block, or `None` if that would cost too much to work out.

    Whatever a block's handler needs is live all through the block.
    """
    blocks = function.blocks
    # A long function has a great many blocks, and most of them need none of these.
    nothing: set[Variable] = set()
    live: Live = [nothing] * len(blocks)
    stored: dict[int, set[Variable | None]] = {}
    jumpers: list[list[int]] = [[] for _ in blocks]
    failers: dict[int, list[int]] = {}
    work = []
    budget = _BUDGET
    for block in blocks:
        budget += _BUDGET_PER_OP * len(block.ops)
        for successor in block.terminator.successors:
            jumpers[successor.index].append(block.index)
        if block.handler is not None:
            failers.setdefault(block.handler.index, []).append(block.index)
        work += [(block.index, variable) for variable in read_before_stored(block)]
    while work:
        index, variable = work.pop()
        if variable in live[index]:
            continue
        failing = failers.get(index, ())
        budget -= 1 + len(jumpers[index]) + len(failing)
        if budget < 0:
            return None
        if live[index] is nothing:
            live[index] = set()
        live[index].add(variable)
        for source in jumpers[index]:
            if len(ops := blocks[source].ops) > _FEW_OPS and source not in stored:
                stored[source] = {op.target for op in ops}
            if variable not in (stored.get(source) or [op.target for op in ops]):
                work.append((source, variable))
        work += [(source, variable) for source in failing]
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


def last_uses(block: Block, live: Live, kept: Set[Variable]) -> list[list[Variable]]:
    """Return, for each op but the terminator, its arguments and target that are dead after it.

    Those that are `kept`, as for a handler, never die.
    """
    leaving = [live[target.index] for target in block.exits]
    needed = dict.fromkeys(block.terminator.args, True)
    deaths = []
    for op in reversed(block.ops[:-1]):
        dead = []
        for variable in dict.fromkeys((*op.args, op.target)):
            if isinstance(variable, Variable) and variable not in kept:
                later = needed.get(variable)
                if later is False or (later is None and not any(variable in s for s in leaving)):
                    dead.append(variable)
                needed[variable] = variable in op.args
        deaths.append(dead)
    return deaths[::-1]


def in_order(variables: set[Variable]) -> list[Variable]:
    return sorted(variables, key=lambda variable: variable.index)
