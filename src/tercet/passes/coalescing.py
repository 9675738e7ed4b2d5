"""Merges a temporary with the variable that it is moved to or from, so that the move goes.

    %4 = add(%n, 1)         %n = add(%n, 1)
    %n = %4

Two variables can be one unless either is stored to while the other is live with another value.
"""

from collections.abc import Mapping, Set
from typing import Any

from tercet.ir import ops
from tercet.ir.ops import Function, Operand, Variable
from tercet.passes.liveness import Live, live_after

# Only variables that moves connect are compared, and this bounds the work for each store.
_MAX_CONNECTED = 64


def coalesce_moves(function: Function, live: Live) -> dict[Variable, Variable]:
    """Also drop the moves that nothing reads. Return the variable that replaced each that went."""
    moves = [
        (op.target, op.args[0])
        for block in function.blocks
        for op in block.ops
        if type(op) is ops.Move and op.target and type(op.args[0]) is Variable
    ]
    conflicts = _find_conflicts(function, live, _connect(moves))
    fixed = set(function.parameters)
    merged: dict[Variable, Variable] = {}

    def final(variable: Variable) -> Variable:
        while variable in merged:
            variable = merged[variable]
        return variable

    for target, source in moves:
        kept, gone = final(target), final(source)
        if gone.name or gone in fixed:
            kept, gone = gone, kept
        if kept is gone or gone.name or gone in fixed or gone not in conflicts:
            continue
        if kept not in map(final, conflicts[gone]):
            merged[gone] = kept
            conflicts[kept] |= conflicts[gone]
    merged = {variable: final(variable) for variable in merged}
    if moves:
        _rename(function, merged)
    return merged


def _connect(moves: list[tuple[Variable, Variable]]) -> dict[Variable, set[Variable]]:
    """Return, for each variable, all that moves connect it with, unless those are too many."""
    groups: dict[Variable, set[Variable]] = {}
    for target, source in moves:
        larger, smaller = groups.setdefault(target, {target}), groups.setdefault(source, {source})
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        if larger is not smaller:
            larger |= smaller
            for variable in smaller:
                groups[variable] = larger
    return {v: group for v, group in groups.items() if len(group) <= _MAX_CONNECTED}


def _find_conflicts(
    function: Function, live: Live, groups: dict[Variable, set[Variable]]
) -> dict[Variable, set[Variable]]:
    conflicts: dict[Variable, set[Variable]] = {variable: set() for variable in groups}

    def store(target: Variable, needed: Set[Operand], source: object = None) -> None:
        for other in groups[target] & needed:
            if other is not target and other is not source:
                conflicts[target].add(other)
                conflicts[other].add(target)

    for variable in groups.keys() & (*function.parameters, *live[0]):
        store(variable, live[0])
    for block in function.blocks:
        for op in block.ops:
            if type(op) is ops.Move or op.target in groups:
                break
        else:
            continue
        kept = live[block.handler.index] if block.handler else ()
        needed: set[Operand] = set(live_after(block, live))
        remaining = []
        for op in reversed(block.ops):
            is_move, target = type(op) is ops.Move, op.target
            if is_move and target not in needed:
                continue
            remaining.append(op)
            if target in groups:
                store(target, needed, op.args[0] if is_move else None)
            if target is not None and target not in kept:
                needed.discard(target)
            needed.update(op.args)
        block.ops = remaining[::-1]
    return conflicts


def _rename(function: Function, merged: Mapping[Any, Variable]) -> None:
    """Put each variable in the place of those merged with it, and drop the moves to themselves."""
    gone = set(merged)
    for block in function.blocks:
        renamed = []
        for op in block.ops:
            target = merged.get(op.target, op.target)
            if type(op) is ops.Move and target is merged.get(op.args[0], op.args[0]):
                continue
            if not gone.isdisjoint(op.args):
                op = op.with_operands(target, [merged.get(arg, arg) for arg in op.args])
            elif target is not op.target:
                op = op.with_operands(target, op.args)
            renamed.append(op)
        block.ops = renamed
