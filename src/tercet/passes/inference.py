"""Kind inference: what each variable can hold at each point, and which blocks can be reached."""

from collections import Counter
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import TypeAlias

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Op, Operand, Variable
from tercet.passes.liveness import Live
from tercet.passes.selection import select_cases
from tercet.runtime.kinds import ANY, NEVER, OBJECT, STR, UNSET, VALUE, Kind, kind_of

State: TypeAlias = dict[Variable, Kind]
Advance: TypeAlias = Callable[[Op, State], Kind]

# A loop that passes a value down a long row of variables learns of one more at each pass. After
# this many, nothing is assumed at its start, which keeps the work linear.
_MAX_PASSES = 10


def kind_in(state: State, operand: Operand) -> Kind:
    if isinstance(operand, Variable):
        return state.get(operand, ANY)
    return kind_of(operand.value)


def kinds_in(state: State, op: Op) -> tuple[Kind, ...]:
    return tuple([kind_in(state, arg) for arg in op.args])


def result_kind(op: Op, state: State) -> Kind:
    """Return what `op` can give. `NEVER` means it fails."""
    match op:
        case ops.Apply():
            return select_cases(op.primitive, kinds_in(state, op)).result
        case ops.Move():
            return kind_in(state, op.args[0])
        case ops.LoadGlobal() | ops.LoadCaptured():
            return VALUE | UNSET
        case ops.GlobalCell() | ops.MakeClosure() | ops.Catch():
            return OBJECT
        case ops.Append():
            return STR
    # That includes calls: after a reload, the callee may be any code.
    return ANY


def advance(op: Op, state: State) -> Kind:
    """Update `state` to what holds after `op`, and return the kind of its result."""
    kind = result_kind(op, state)
    if op.target is not None:
        state[op.target] = kind
    return kind


def ways_out(terminator: ops.Terminator, state: State) -> Iterator[tuple[Block, State]]:
    """Yield each successor that can be taken, with what holds on the way there."""
    if not isinstance(terminator, ops.Branch):
        for successor in terminator.successors:
            yield successor, state
        return
    tested = terminator.args[0]
    kind = kind_in(state, tested)
    parts = (kind & terminator.kind, kind & ~terminator.kind)
    for successor, part in zip(terminator.successors, parts, strict=True):
        if part:
            yield successor, {**state, tested: part} if isinstance(tested, Variable) else state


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
    passes: Counter[Block] = Counter()

    def reach(block: Block, state: State) -> None:
        known = entering.get(block)
        changed = known is None
        if known is None:
            entering[block] = {variable: state[variable] for variable in live[block.index]}
        else:
            for variable, kind in known.items():
                if state[variable] & ~kind:
                    known[variable] = kind | state[variable]
                    changed = True
        if changed and block.index not in queued:
            passes[block] += 1
            if passes[block] > _MAX_PASSES and any(type(op) is ops.Charge for op in block.ops[:2]):
                entering[block] = dict.fromkeys(entering[block], ANY)
            queued.add(block.index)
            heappush(queue, block.index)

    reach(start, state)
    while queue:
        block = function.blocks[heappop(queue)]
        queued.remove(block.index)
        _flow_through(block, dict(entering[block]), guess, reach)
    return entering


def _flow_through(
    block: Block, state: State, guess: Advance | None, reach: Callable[[Block, State], None]
) -> None:
    ever = dict(state) if block.handler else {}
    can_fail = False
    for op in block.ops:
        can_fail |= op.can_fail
        kind = (guess or advance)(op, state)
        if kind == NEVER:
            break
        if op.target in ever:
            ever[op.target] |= kind
    else:
        for successor, onward in ways_out(block.terminator, state):
            reach(successor, onward)
    if block.handler is not None and can_fail and guess is None:
        reach(block.handler, ever)
