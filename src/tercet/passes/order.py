"""Tidies the graph that lowering leaves, and puts its blocks in order."""

from operator import attrgetter

from tercet.ir.ops import Block, Function, Jump

_INDEX = attrgetter("index")


def order_blocks(function: Function) -> None:
    """Skip empty blocks, drop unreachable ones, join straight runs, and sort in reverse postorder.

    Afterwards every cycle holds a jump to a block that is no later than its source, and the order
    is otherwise as near to the source's as it can be.
    """
    _skip_empty_blocks(function.blocks)
    function.blocks = _join_runs(*_reverse_postorder(function.blocks[0]))
    for index, block in enumerate(function.blocks):
        block.index = index


def _skip_empty_blocks(blocks: list[Block]) -> None:
    empty = {block for block in blocks if type(block.ops[0]) is Jump}
    ends: dict[Block, Block] = {}

    def end_of(block: Block) -> Block:
        trail: dict[Block, None] = {}
        while block in empty and block not in ends and block not in trail:
            trail[block] = None
            block = block.ops[0].successors[0]
        block = ends.get(block, block)
        for passed in trail:
            ends[passed] = block
        return block

    for block in blocks if empty else ():
        if not empty.isdisjoint(block.ops[-1].successors):
            last = block.terminator
            last.successors = tuple(map(end_of, last.successors))


def _reverse_postorder(entry: Block) -> tuple[list[Block], set[Block]]:
    """Also return the blocks that have more than one way in."""
    finished, path = [], list[Block]()
    seen, shared = set(), set()
    waiting: list[Block | None] = [entry]
    while waiting:
        block = waiting.pop()
        if block is None:
            finished.append(path.pop())
        elif block in seen:
            shared.add(block)
        else:
            seen.add(block)
            path.append(block)
            waiting.append(None)
            # The block visited last comes first in the result.
            exits = block.exits
            waiting += sorted(exits, key=_INDEX) if len(exits) > 1 else exits
    return finished[::-1], shared


def _join_runs(blocks: list[Block], shared: set[Block]) -> list[Block]:
    joined = set()
    for block in blocks:
        while type(last := block.ops[-1]) is Jump and block not in joined:
            following = last.successors[0]
            if following in shared or following.handler is not block.handler:
                break
            block.ops[-1:] = following.ops
            joined.add(following)
    return [block for block in blocks if block not in joined]
