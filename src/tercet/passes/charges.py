"""Step charges. They are in the IR, so all tiers count alike."""

from tercet.ir.ops import Apply, Catch, Charge, Function, Op

# Only a charge polls, so a longer run of ops gets one more.
_LONGEST_RUN = 2000


def insert_step_charges(function: Function) -> None:
    """Charge on entry and at the target of every backward jump. Expects ordered blocks.

    A step is an op, paid in advance: entry pays for the longest way through the function, and a
    loop for its longest turn. Afterwards no cycle runs for free, and the work between two polls is
    bounded however long a loop's body is.
    """
    blocks = function.blocks
    before = [0] * len(blocks)
    costs: dict[int, int] = {}
    longest = 0
    for block in blocks:
        after = before[block.index] + len(block.ops)
        if after > longest:
            longest = after
        for target in block.exits:
            index = target.index
            if index <= block.index:
                costs[index] = max(costs.get(index, 1), after - before[index])
            elif after > before[index]:
                before[index] = after
    costs[0] = longest
    for index, steps in costs.items():
        ops = blocks[index].ops
        position = int(isinstance(ops[0], Catch))
        ops.insert(position, Charge(steps, ops[position].span))
    if longest > _LONGEST_RUN:
        _break_long_runs(function)


def _break_long_runs(function: Function) -> None:
    runs = [0] * len(function.blocks)
    for block in function.blocks:
        run, ops = runs[block.index], list[Op]()
        for op in block.ops:
            if run >= _LONGEST_RUN and type(op) is Apply and not op.unbroken:
                ops.append(Charge(_LONGEST_RUN, op.span))
                run = 0
            run = 0 if type(op) is Charge else run + 1
            ops.append(op)
        block.ops = ops
        for target in block.exits:
            runs[target.index] = max(runs[target.index], run)
