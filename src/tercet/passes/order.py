"""Tidies the graph that lowering leaves, and puts its blocks in order."""

from collections import Counter

from tercet.ir.ops import Block, Function, Jump


def order_blocks(function: Function) -> None:
    """Skip empty blocks, drop unreachable ones, join straight runs, and sort in reverse postorder.

    Afterwards every cycle holds a jump to a block that is no later than its source, and the order
    is otherwise as near to the source's as it can be.
    """
    _skip_empty_blocks(function.blocks)
    function.blocks = _join_runs(_reverse_postorder(function.blocks[0]))
    for index, block in enumerate(function.blocks):
        block.index = index


def _skip_empty_blocks(blocks: list[Block]) -> None:
    ends: dict[Block, Block] = {}

    def end_of(block: Block) -> Block:
        trail: dict[Block, None] = {}
        while block not in ends and block not in trail and isinstance(block.ops[0], Jump):
            trail[block] = None
            block = block.terminator.successors[0]
        block = ends.get(block, block)
        ends.update(dict.fromkeys(trail, block))
        return block

    for block in blocks:
        block.terminator.successors = tuple(map(end_of, block.terminator.successors))


def _reverse_postorder(entry: Block) -> list[Block]:
    def exits(block: Block) -> list[Block]:
        # The block visited last comes first in the result.
        return sorted(block.exits, key=lambda target: target.index)

    finished = []
    seen = {entry}
    stack = [(entry, exits(entry))]
    while stack:
        block, waiting = stack[-1]
        if not waiting:
            finished.append(block)
            stack.pop()
        elif (target := waiting.pop()) not in seen:
            seen.add(target)
            stack.append((target, exits(target)))
    return finished[::-1]


def _join_runs(blocks: list[Block]) -> list[Block]:
    ways_in = Counter(target for block in blocks for target in block.exits)
    joined = set()
    for block in blocks:
        while block not in joined and isinstance(last := block.ops[-1], Jump):
            following = last.successors[0]
            if ways_in[following] > 1 or following.handler is not block.handler:
                break
            block.ops[-1:] = following.ops
            joined.add(following)
    return [block for block in blocks if block not in joined]
