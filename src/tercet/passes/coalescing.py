"""Merges a temporary with the variable that it is moved to or from, so that the move goes.

    %4 = add(%n, 1)         %n = add(%n, 1)
    %n = %4

Two variables can be one unless either is stored to while the other is live with another value.
"""

from collections import defaultdict

from tercet.ir import ops
from tercet.ir.ops import Function, Op, Variable
from tercet.passes.liveness import Live, find_live

# Only variables that moves connect are compared, and this bounds the work for each store.
_MAX_CONNECTED = 64


def coalesce_moves(function: Function) -> dict[Variable, Variable]:
    """Also drop the moves that nothing reads. Return the variable that replaced each that went."""
    live = find_live(function)
    if live is None:
        return {}
    moves = [
        (op.target, op.args[0])
        for block in function.blocks
        for op in block.ops
        if isinstance(op, ops.Move) and op.target and isinstance(op.args[0], Variable)
    ]
    conflicts = _find_conflicts(function, live, _connect(moves))
    fixed = set(function.parameters)
    merged: dict[Variable, Variable] = {}

    def final(variable: Variable) -> Variable:
        while variable in merged:
            variable = merged[variable]
        return variable

    for pair in moves:
        kept, gone = sorted(map(final, pair), key=lambda v: (v not in fixed, not v.name))
        if kept is gone or gone.name or gone in fixed or not {kept, gone} <= conflicts.keys():
            continue
        if kept not in map(final, conflicts[gone]):
            merged[gone] = kept
            conflicts[kept] |= conflicts[gone]
    merged = {variable: final(variable) for variable in merged}
    for block in function.blocks:
        renamed = (_renamed(op, merged) for op in block.ops)
        block.ops = [
            op for op in renamed if type(op) is not ops.Move or op.target is not op.args[0]
        ]
    return merged


def _connect(moves: list[tuple[Variable, Variable]]) -> dict[Variable, set[Variable]]:
    """Return, for each variable, all that moves connect it with, unless those are too many."""
    groups: dict[Variable, set[Variable]] = {}
    for pair in moves:
        larger, smaller = sorted((groups.setdefault(v, {v}) for v in pair), key=len, reverse=True)
        if larger is not smaller:
            larger |= smaller
            groups.update(dict.fromkeys(smaller, larger))
    return {v: group for v, group in groups.items() if len(group) <= _MAX_CONNECTED}


def _find_conflicts(
    function: Function, live: Live, groups: dict[Variable, set[Variable]]
) -> dict[Variable, set[Variable]]:
    conflicts: defaultdict[Variable, set[Variable]] = defaultdict(set, {v: set() for v in groups})

    def store(target: Variable, needed: set[Variable], source: object = None) -> None:
        for other in groups[target] & needed if target in groups else ():
            if other is not target and other is not source:
                conflicts[target].add(other)
                conflicts[other].add(target)

    for variable in (*function.parameters, *live[0]):
        store(variable, live[0])
    for block in function.blocks:
        kept = live[block.handler.index] if block.handler else set()
        needed = set[Variable]().union(*(live[target.index] for target in block.exits))
        remaining = []
        for op in reversed(block.ops):
            is_move = type(op) is ops.Move
            if is_move and op.target not in needed:
                continue
            remaining.append(op)
            if op.target is not None:
                store(op.target, needed, op.args[0] if is_move else None)
                if op.target not in kept:
                    needed.discard(op.target)
            needed.update([arg for arg in op.args if isinstance(arg, Variable)])
        block.ops = remaining[::-1]
    return conflicts


def _renamed(op: Op, merged: dict[Variable, Variable]) -> Op:
    if op.target not in merged and merged.keys().isdisjoint(op.args):
        return op
    args = [merged.get(arg, arg) if isinstance(arg, Variable) else arg for arg in op.args]
    return op.with_operands(op.target and merged.get(op.target, op.target), args)
