"""Takes out the ops that kinds show to be needless. Steps are charged before, and stay the same."""

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Operand, Variable
from tercet.passes.coalescing import coalesce_moves
from tercet.passes.inference import State, entry_state, infer, kinds_in, result_kind, ways_out
from tercet.passes.liveness import find_live
from tercet.passes.order import order_blocks
from tercet.passes.selection import Selection, select_cases
from tercet.runtime.kinds import ANY, NEVER, NUMBER, Kind, within

# A longer function with no loop is likely to run once, which takes less time than this pass.
_MAX_OPS_WITHOUT_LOOPS = 3000
MAX_OPS = 10_000
"""A longer function is neither simplified nor optimised, to keep the cost of loading low."""


def simplify(function: Function) -> None:
    """Decide branches, fold constants, and merge the variables that moves only copy.

    Expects charges. Afterwards `function.kinds` has all that each variable ever holds.
    """
    blocks = function.blocks
    count = function.count_ops()
    if count > MAX_OPS or (count > _MAX_OPS_WITHOUT_LOOPS and not _has_loops(function)):
        return
    live = find_live(function)
    if live is None:
        return
    start = entry_state(function, live, (ANY,) * len(function.parameters))
    kinds = dict(start)
    entering = infer(function, live, blocks[0], start)
    if sum([rewrite(block, state, kinds) for block, state in entering.items()]):
        order_blocks(function)
        live = find_live(function)
    if live is not None:
        function.merged = coalesce_moves(function, live)
        for variable, kept in function.merged.items():
            kinds[kept] = kinds.get(kept, NEVER) | kinds.get(variable, NEVER)
    if any(type(block.ops[0]) is ops.Jump for block in function.blocks):
        order_blocks(function)
    function.kinds = kinds


def _has_loops(function: Function) -> bool:
    return any(type(op) is ops.Charge for block in function.blocks[1:] for op in block.ops[:2])


def rewrite(block: Block, state: State, kinds: dict[Variable, Kind]) -> bool:
    """Return whether anything has changed."""
    constants: dict[Operand, Constant] = {}
    changed = False
    for position, old in enumerate(block.ops):
        op = old
        if constants and type(op) is not ops.Append and not constants.keys().isdisjoint(op.args):
            op = op.with_operands(op.target, [constants.get(arg, arg) for arg in op.args])
        kind = ANY
        if type(op) is ops.Apply:
            selection = select_cases(op.primitive, kinds_in(state, op))
            kind = selection.result
            if selection.total and (source := _known_result(op, selection)) is not None:
                op = ops.Move(op.target, (source,), op.span)
        elif type(op) is ops.Branch and len(ways := ways_out(op, state)) == 1:
            op = ops.Jump((), (ways[0][0],), op.span)
        if op is not old:
            block.ops[position], changed = op, True
        if (target := op.target) is None:
            continue
        if type(op) is not ops.Apply:
            kind = result_kind(op, state)
        if kind == NEVER:
            break
        state[target] = kind
        kinds[target] = kinds.get(target, NEVER) | kind
        constants.pop(target, None)
        if type(op) is ops.Move and type(moved := op.args[0]) is Constant and kind & NUMBER:
            constants[target] = moved
    return changed


def _known_result(op: ops.Apply, selection: Selection) -> Operand | None:
    """Return an operand that `op` is sure to give, with no effect and at no price."""
    primitive = op.primitive
    choices, _, result = selection
    if not result or primitive.steps or any(c.case.effects for c in choices):
        return None
    given = {c.case.result.detail if c.case.result.op == "argument" else None for c in choices}
    if len(given) == 1 and (position := given.pop()) is not None:
        operand: Operand = op.args[position]
        return operand
    values = [arg.value for arg in op.args if isinstance(arg, Constant)]
    plain = not primitive.takes_task and not primitive.takes_env
    if plain and len(values) == len(op.args) and within(result, NUMBER):
        return Constant(primitive.function(*values))
    return None
