"""Takes out the ops that kinds show to be needless. Steps are charged before, and stay the same."""

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Op, Operand, Variable
from tercet.passes.coalescing import coalesce_moves
from tercet.passes.inference import State, advance, entry_state, infer, kinds_in, ways_out
from tercet.passes.liveness import find_live
from tercet.passes.order import order_blocks
from tercet.passes.selection import select_cases
from tercet.runtime.kinds import ANY, NEVER, NUMBER, Kind, kind_of, within

# A longer function with no loop is likely to run once, which takes less time than this pass.
_MAX_OPS_WITHOUT_LOOPS = 3000
MAX_OPS = 10_000
"""A longer function is neither simplified nor optimised, to keep the cost of loading low."""


def simplify(function: Function) -> None:
    """Decide branches, fold constants, and merge the variables that moves only copy.

    Expects charges. Afterwards `function.kinds` has all that each variable ever holds.
    """
    blocks = function.blocks
    loops = any(isinstance(op, ops.Charge) for block in blocks[1:] for op in block.ops[:2])
    if function.count_ops() > (MAX_OPS if loops else _MAX_OPS_WITHOUT_LOOPS):
        return
    live = find_live(function)
    if live is None:
        return
    start = entry_state(function, live, (ANY,) * len(function.parameters))
    kinds = dict(start)
    for block, state in infer(function, live, blocks[0], start).items():
        _rewrite(block, state, kinds)
    order_blocks(function)
    for variable, kept in coalesce_moves(function).items():
        kinds[kept] = kinds.get(kept, NEVER) | kinds.get(variable, NEVER)
    order_blocks(function)
    function.kinds = kinds


def _rewrite(block: Block, state: State, kinds: dict[Variable, Kind]) -> None:
    constants: dict[Operand, Constant] = {}
    for position, op in enumerate(block.ops):
        if not isinstance(op, ops.Append) and any(arg in constants for arg in op.args):
            op = op.with_operands(op.target, [constants.get(arg, arg) for arg in op.args])
        if isinstance(op, ops.Apply) and (source := _known_result(op, state)) is not None:
            op = ops.Move(op.target, (source,), op.span)
        elif isinstance(op, ops.Branch) and len(ways := [*ways_out(op, state)]) == 1:
            op = ops.Jump((), (ways[0][0],), op.span)
        block.ops[position] = op
        kind = advance(op, state)
        if kind == NEVER:
            return
        if op.target is not None:
            kinds[op.target] = kinds.get(op.target, NEVER) | kind
            constants.pop(op.target, None)
            if _moves_a_number(op):
                constants[op.target] = op.args[0]  # type: ignore[assignment]  # just tested


def _moves_a_number(op: Op) -> bool:
    source = op.args[0] if isinstance(op, ops.Move) else None
    return isinstance(source, Constant) and within(kind_of(source.value), NUMBER)


def _known_result(op: ops.Apply, state: State) -> Operand | None:
    """Return an operand that `op` is sure to give, with no effect and at no price."""
    primitive = op.primitive
    choices, total, result = select_cases(primitive, kinds_in(state, op))
    if not total or not result or primitive.steps or any(c.case.effects for c in choices):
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
