"""Whether a call can do without a task."""

from tercet.ir import ops
from tercet.ir.ops import Function, Op
from tercet.passes.inference import State, advance, entry_state, infer, kind_in, kinds_in
from tercet.passes.liveness import Live
from tercet.passes.selection import select_cases
from tercet.runtime.kinds import NEVER, NONE, NUMBER, Kind, within


def is_formula(function: Function, live: Live, arguments: tuple[Kind, ...]) -> bool:
    """Whether a call with such arguments goes straight through, and gives a number or nothing.

    It then has no loop or call, and applies nothing that could wait, take long or end the script.
    """
    start = entry_state(function, live, arguments)
    for block, entering in infer(function, live, function.blocks[0], start).items():
        state = dict(entering)
        for op in block.ops:
            if not _is_contained(op, state) or (isinstance(op, ops.Charge) and block.index):
                return False
            if advance(op, state) == NEVER:
                return False
    return True


def _is_contained(op: Op, state: State) -> bool:
    match op:
        case ops.Apply() if op.primitive.takes_task or op.primitive.takes_env:
            choices, total, _, _ = select_cases(op.primitive, kinds_in(state, op))
            return total and not any(choice.case.effects for choice in choices)
        case ops.Apply():
            return not op.primitive.foreign
        case ops.Return():
            return within(kind_in(state, op.args[0]), NUMBER | NONE)
    return not isinstance(op, ops.FunctionOp | ops.CallValue | ops.Append)
