"""Kind inference: what each variable can hold at each point, and which blocks can be reached."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import TypeAlias

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Op, Variable
from tercet.passes.liveness import Live
from tercet.passes.selection import select_cases
from tercet.runtime.kinds import ANY, NEVER, OBJECT, STR, UNSET, VALUE, Kind

State: TypeAlias = dict[Variable, Kind]
Advance: TypeAlias = Callable[[Op, State], Kind]

# A loop that passes a value down a long row of variables learns of one more at each pass. After
# this many, nothing is assumed at its start, which keeps the work linear.
_MAX_PASSES = 10
_RESULTS: dict[type[Op], Kind] = {
    ops.LoadGlobal: VALUE | UNSET, ops.LoadCaptured: VALUE | UNSET, ops.Append: STR,
    ops.GlobalCell: OBJECT, ops.MakeClosure: OBJECT, ops.Catch: OBJECT,
}  # fmt: skip


def kinds_in(state: State, op: Op) -> tuple[Kind, ...]:
    kinds = []
    for arg in op.args:
        kinds.append(state.get(arg, arg.kind))  # type: ignore[arg-type]  # no constant is in it
    return tuple(kinds)


def result_kind(op: Op, state: State) -> Kind:
    """Return what `op` can give. `NEVER` means it fails."""
    if type(op) is ops.Apply:
        return select_cases(op.primitive, kinds_in(state, op)).result
    if type(op) is ops.Move:
        return kinds_in(state, op)[0]
    # A call can give anything: after a reload, the callee may be any code.
    return _RESULTS.get(type(op), ANY)


def advance(op: Op, state: State) -> Kind:
    """Update `state` to what holds after `op`, and return the kind of its result."""
    kind = result_kind(op, state)
    if op.target is not None:
        state[op.target] = kind
    return kind


def ways_out(terminator: Op, state: State) -> list[tuple[Block, State]]:
    """Return each successor that can be taken, with what holds on the way there."""
    if type(terminator) is not ops.Branch:
        return [(terminator.successors[0], state)] if terminator.successors else []
    tested, (then, otherwise) = terminator.args[0], terminator.successors
    kind = state.get(tested, ANY) if type(tested) is Variable else tested.kind
    taken, left = kind & terminator.kind, kind & ~terminator.kind
    if taken and left and type(tested) is Variable:
        return [(then, {**state, tested: taken}), (otherwise, {**state, tested: left})]
    return [(then if taken else otherwise, state)] if kind else []


def entry_state(function: Function, live: Live, parameters: tuple[Kind, ...]) -> State:
    return dict.fromkeys(live[0], UNSET) | dict(zip(function.parameters, parameters, strict=True))


def infer(
    function: Function, live: Live, start: Block, state: State, guess: Advance | None = None
) -> dict[Block, State]:
    """Return the kinds of the live variables on entering each block that `start` can reach.

    `guess` takes the place of `advance`, for code that gives up on any surprise or error.
    """
    entering: dict[Block, State] = {}
    queue: list[int] = []
    queued: set[int] = set()
    passes = [0] * len(function.blocks)

    def reach(block: Block, state: State) -> None:
        index, known = block.index, entering.get(block)
        changed = known is None
        if known is None:
            entering[block] = {variable: state[variable] for variable in live[index]}
        else:
            for variable, kind in known.items():
                if state[variable] & ~kind:
                    known[variable] = kind | state[variable]
                    changed = True
        if changed and index not in queued:
            passes[index] += 1
            if passes[index] > _MAX_PASSES and any(type(op) is ops.Charge for op in block.ops[:2]):
                entering[block] = dict.fromkeys(entering[block], ANY)
            queued.add(index)
            heappush(queue, index)

    reach(start, state)
    step = guess or advance
    while queue:
        block = function.blocks[heappop(queue)]
        queued.remove(block.index)
        state = entering[block].copy()
        ever = state.copy() if block.handler else {}
        for op in block.ops[:-1]:
            kind = step(op, state)
            if kind == NEVER:
                break
            if op.target in ever:
                ever[op.target] |= kind
        else:
            op = block.ops[-1]
            for successor, onward in ways_out(op, state):
                reach(successor, onward)
        if block.handler and guess is None and _can_fail(block, op):
            reach(block.handler, ever)
    return entering


def _can_fail(block: Block, last: Op) -> bool:
    return any(op.can_fail for op in block.ops[: block.ops.index(last) + 1])
