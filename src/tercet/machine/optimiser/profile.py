"""What a function has been seen to do in the native loop, and so what its code may count on.

Optimised code tests each guess before it relies on it. If the test fails, the native loop takes
the call over, and learns from it. So a profile decides only how fast a script runs.
"""

from typing import NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Op, Variable
from tercet.machine.codegen.abi import FLOAT_TAG, INT_TAG, REFERENCE_TAG
from tercet.machine.codegen.heap import REFERENCE, known_tag
from tercet.machine.native.encoding import NativeBody
from tercet.passes.inference import State, kinds_in, result_kind
from tercet.passes.selection import Choice, select_cases
from tercet.runtime.code import Routine
from tercet.runtime.fast import Case
from tercet.runtime.kinds import ANY, FLOAT, INT, NEVER, Kind

_KINDS = {INT_TAG: INT, FLOAT_TAG: FLOAT, REFERENCE_TAG: REFERENCE}
_CACHED = (ops.Apply, ops.Call, ops.CallValue)
_LOADS = (ops.LoadGlobal, ops.LoadCaptured)


class Seen(NamedTuple):
    """What one op has done."""

    result: Kind
    cases: tuple[Case, ...] = ()
    slow: bool = False
    """Whether it has called the Python function of its primitive or its adapter."""
    callees: tuple[Routine, ...] = ()
    more_callees: bool = False


class Plan(NamedTuple):
    """How to apply a primitive."""

    choices: tuple[Choice, ...]
    slow: bool
    """Whether what no case takes goes to the function. If not, it leaves optimised code."""
    result: Kind
    taken: tuple[Kind, ...]
    """What the arguments can be if it does not leave."""


class Profile:
    """A function's inline caches as they stood at one moment."""

    def __init__(self, native: NativeBody) -> None:
        self.native = native
        self.body = native.body
        self.function = native.body.function
        self.seen: dict[Op, Seen] = {}
        for instruction in native.body.instructions:
            op, cache = instruction.op, native.caches.get(instruction.index)
            if cache is None and not isinstance(op, _LOADS):
                continue
            tags = native.tags_seen(instruction)
            if cache is None:
                if tags:
                    self.seen[op] = Seen(_kind_of(tags))
            elif cache.last is not None or cache.slow is not None:
                # A handler notes the tag of its result only if that can vary.
                for case in cache.cases:
                    tags |= known_tag(case.result.kind) or 0
                callees = native.callees(instruction) if type(op) is not ops.Apply else ((), False)
                slow = bool(cache.slow) or any(case.rationed for case in cache.cases)
                self.seen[op] = Seen(_kind_of(tags), tuple(cache.cases), slow, *callees)

    @property
    def size(self) -> int:
        return len(self.seen)

    def callees(self) -> set[Routine]:
        return {routine for seen in self.seen.values() for routine in seen.callees}

    def expects(self, op: Op) -> bool:
        if isinstance(op, ops.Reraise):
            return False
        return op in self.seen or not isinstance(op, _CACHED + _LOADS)

    def plan(self, op: ops.Apply, kinds: tuple[Kind, ...]) -> Plan:
        choices, total, result = select_cases(op.primitive, kinds)
        if total and len(choices) == 1:
            return Plan(choices, False, result, kinds)
        seen = self.seen[op]
        wanted = tuple(choice for choice in choices if choice.case in seen.cases)
        if seen.slow:
            return Plan(wanted, True, op.primitive.result(*kinds), kinds)
        result, taken = NEVER, (NEVER,) * len(kinds)
        for choice in wanted:
            result |= choice.result
            taken = tuple([old | new for old, new in zip(taken, choice.taken, strict=True)])
        return Plan(wanted, False, result, taken)

    def guess(self, op: Op) -> Kind:
        """Return what the result of `op` is expected to be."""
        return self.seen[op].result if op in self.seen else ANY

    def outcome(self, op: Op, state: State) -> tuple[Kind, State, Plan | None]:
        """Return what `op` can give if it goes as it has, and what that proves of its arguments."""
        if not isinstance(op, ops.Apply):
            return result_kind(op, state), {}, None
        plan = self.plan(op, kinds_in(state, op))
        taken = zip(op.args, plan.taken, strict=True)
        return plan.result, {arg: kind for arg, kind in taken if isinstance(arg, Variable)}, plan

    def advance(self, op: Op, state: State) -> Kind:
        """Do as `inference.advance` does, on the guesses."""
        if not self.expects(op):
            return NEVER
        kind, proven, _ = self.outcome(op, state)
        state.update(proven)
        if op.target is not None:
            state[op.target] = kind & self.guess(op)
        return kind & self.guess(op)


def _kind_of(tags: int) -> Kind:
    return sum(kind for tag, kind in _KINDS.items() if tags & tag) or ANY
