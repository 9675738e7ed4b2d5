"""Reads of a variable that no assignment can have come before."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import TypeAlias

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Module, Op, Variable
from tercet.runtime import basics
from tercet.runtime.kinds import UNSET
from tercet.source.diagnostics import Diagnostic, Fix
from tercet.source.symbols import Reference
from tercet.tools.check.lines import Line, line_of

Slot: TypeAlias = Variable | int
"""A local, or the index of a global."""


def private_globals(module: Module) -> dict[Function, dict[int, str]]:
    """Return, for each function, the globals that nothing else can store to, with their keys."""
    owners: dict[int, Function | None] = {}
    for function in module.functions:
        for block in function.blocks:
            for op in block.ops:
                if isinstance(op, ops.GlobalCell):
                    owners[op.index] = None
                elif isinstance(op, ops.StoreGlobal):
                    alone = owners.get(op.index, function) is function
                    owners[op.index] = function if alone else None
    private: dict[Function, dict[int, str]] = {}
    for index, owner in owners.items():
        if owner is not None:
            private.setdefault(owner, {})[index] = module.globals[index]
    return private


def early_reads(
    function: Function,
    reachable: Collection[Block],
    private: Mapping[Function, Mapping[int, str]],
    references: Mapping[Line, Sequence[Reference]],
) -> Iterator[Diagnostic]:
    names: dict[Slot, str] = {each: each.name for each in function.variables if each.name}
    for parameter in function.parameters:
        names.pop(parameter, None)
    names.update(private.get(function, {}).items())
    bits = {slot: 1 << position for position, slot in enumerate(names)}
    stores = {
        op: bit
        for block in function.blocks
        for op in block.ops
        if (bit := _stored(op, function, bits))
    }
    if not stores or not reachable:
        return
    lines = {(line_of(op.span), bit) for op, bit in stores.items()}
    # A variable with no assignment at all is for the language to speak of.
    unreported = sum(set(stores.values()))
    # Top-level code has no header.
    once = not function.span.text
    before = _maybe_stored(function, stores)
    for block in sorted(reachable, key=lambda block: block.index):
        stored = before[block]
        for op, following in zip(block.ops, [*block.ops[1:], None], strict=True):
            for slot, strict in _reads(op, following, once) if unreported & ~stored else ():
                bit, line = bits.get(slot, 0) & unreported & ~stored, line_of(op.span)
                # Counting up from a variable's default value is as usual as it is harmless.
                if not bit or (not strict and (line, bit) in lines):
                    continue
                for span, symbol, _ in references.get(line, ()):
                    if symbol.name.lower() == names[slot].lower():
                        unreported &= ~bit
                        message = f"`{symbol.name}` is read before anything is assigned to it"
                        fix = Fix("Assign it further up")
                        yield Diagnostic("read-before-assignment", message, span, fix, "warning")
                        break
            stored |= stores.get(op, 0)


def _stored(op: Op, function: Function, bits: Mapping[Slot, int]) -> int:
    slot = op.index if isinstance(op, ops.StoreGlobal) else op.target
    if slot is None or slot not in bits:
        return 0
    # What is stored at the header is a default value, which the script did not write.
    default = op.span is function.span and isinstance(op, ops.Move)
    return 0 if default and isinstance(op.args[0], ops.Constant) else bits[slot]


def _reads(op: Op, following: Op | None, once: bool) -> Iterator[tuple[Slot, bool]]:
    """Yield what `op` reads, and whether it fails if that is unset.

    Unless the function runs only `once`, a global may hold what an earlier call stored.
    """
    if isinstance(op, ops.LoadGlobal):
        if _requires(following) or (once and not _tests(following)):
            yield op.index, _requires(following)
    elif not _tests(op):
        yield from ((arg, _requires(op)) for arg in op.args if isinstance(arg, Variable))


def _tests(op: Op | None) -> bool:
    return isinstance(op, ops.Branch) and op.kind == UNSET


def _requires(op: Op | None) -> bool:
    return isinstance(op, ops.Apply) and op.primitive is basics.require_set


def _maybe_stored(function: Function, stores: Mapping[Op, int]) -> dict[Block, int]:
    """Return, for each block, the variables that some way to it stores to."""
    blocks = function.blocks
    before = dict.fromkeys(blocks, 0)
    queue, queued = [0], {0}
    visited = set()
    while queue:
        block = blocks[heappop(queue)]
        queued.remove(block.index)
        visited.add(block)
        after = before[block]
        for op in block.ops:
            after |= stores.get(op, 0)
        for target in block.exits:
            if after & ~before[target] or target not in visited:
                before[target] |= after
                if target.index not in queued:
                    queued.add(target.index)
                    heappush(queue, target.index)
    return before
