"""What a function has been seen to do, and so what its machine code may count on.

Code that counts on something tests it first. If the test fails, the call goes on outside machine
code from a `Point`, and what happens there is added to the profile. So a forecast decides only how
fast a script runs, never what it does.
"""

from typing import NamedTuple

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Op, Variable
from tercet.passes.selection import Choice, select_cases
from tercet.runtime.code import Routine
from tercet.runtime.fast import Case, Pattern, pattern_kind
from tercet.runtime.kinds import ANY, NEVER, OBJECT, Kind, kind_of_type

SLOW = -1
"""Stands for a primitive's function among its cases, and for an adapter among callees."""
OTHER_ENV = -2
"""Stands among callees for a closure that was made before a reload."""
# Beyond these, telling them apart would cost more than it saves.
_MAX_TYPES = 3
_MAX_CALLEES = 2
_SECONDS_PER_OP = 4e-8
_GUESSED = (ops.Apply, ops.Call, ops.CallValue, ops.LoadGlobal, ops.LoadCaptured)


class Point(NamedTuple):
    """The place before an op, with the variables that are live there."""

    function: Function
    block: Block
    position: int
    variables: tuple[Variable, ...]


class Seen(NamedTuple):
    """What one op has done."""

    ways: frozenset[int | Routine] = frozenset()
    """The indexes of the cases that applied, or the routines that it called."""
    types: frozenset[type] = frozenset()
    """Of its results."""


class Profile:
    """What one function has been seen to do. An op not in `ops` has not been seen to run."""

    def __init__(self) -> None:
        self.ops: dict[Op, Seen] = {}
        self.calls = 0
        """How many calls were watched from their start."""
        self.ops_run = 0
        self.python_seconds = 0.0
        """What those ops spent in primitives that no case could stand in for, or in the host."""

    @property
    def payoff(self) -> float:
        """The share of the function's time in bytecode that machine code could save."""
        own = self.ops_run * _SECONDS_PER_OP
        return own / (own + self.python_seconds) if own else 1.0


class Plan(NamedTuple):
    """How to apply a primitive."""

    choices: tuple[Choice, ...]
    avoided: frozenset[int]
    """The unseen among them, tested only because a later case must not get their input."""
    slow: bool
    """Whether what no case takes goes to the function. If not, it leaves machine code."""
    slow_result: Kind
    result: Kind
    taken: tuple[Kind, ...]
    """What the arguments can be if it does not leave."""


class Forecast:
    """A profile as it stood at one moment. Without one, everything is expected."""

    def __init__(self, profile: Profile | None = None) -> None:
        self.guessing = profile is not None
        self._ops = dict(profile.ops) if profile else {}

    @property
    def size(self) -> int:
        return len(self._ops)

    def expects(self, op: Op) -> bool:
        return not self.guessing or op in self._ops or isinstance(op, ops.Catch)

    def expects_way(self, op: Op, way: int) -> bool:
        return not self.guessing or way in self._ops[op].ways

    def plan(self, op: ops.Apply, kinds: tuple[Kind, ...]) -> Plan:
        choices, total, slow_result, result = select_cases(op.primitive, kinds)
        if not self.guessing or (total and len(choices) == 1):
            return Plan(choices, frozenset(), not total, slow_result, result, kinds)
        ways = self._ops[op].ways
        slow = SLOW in ways and not total
        slow_result = op.primitive.result(*kinds) if slow else NEVER
        result, taken = slow_result, kinds if slow else (NEVER,) * len(kinds)
        kept: list[Choice] = []
        for choice in reversed(choices):
            if choice.number in ways:
                result |= choice.result
                parts = zip(taken, choice.known, choice.case.patterns, strict=True)
                taken = tuple(before | known & pattern_kind(p) for before, known, p in parts)
            if choice.number in ways or any(_overlap(choice.case, k.case) for k in kept):
                kept.append(choice)
        avoided = frozenset(choice.number for choice in kept) - ways
        return Plan(tuple(reversed(kept)), avoided, slow, slow_result, result, taken)

    def callees(self, op: ops.CallValue) -> list[Routine] | None:
        """Return the few routines that it calls, or `None` if it may call any."""
        if self.expects_way(op, OTHER_ENV):
            return None
        routines = [way for way in self._ops[op].ways if isinstance(way, Routine)]
        return sorted(routines, key=lambda r: r.index) if len(routines) <= _MAX_CALLEES else None

    def result_patterns(self, op: Op) -> list[Pattern]:
        """Return the few things that the result is expected to be; none if it may be any."""
        if not self.guessing or not isinstance(op, _GUESSED):
            return []
        types = self._ops[op].types
        if len(types) > _MAX_TYPES:
            return []
        kinds = {cls: kind_of_type(cls) for cls in sorted(types, key=lambda cls: cls.__name__)}
        return [cls if kind == OBJECT else kind for cls, kind in kinds.items()]

    def result_kind(self, op: Op) -> Kind:
        kind = NEVER
        for pattern in self.result_patterns(op):
            kind |= pattern_kind(pattern)
        return kind or ANY


def _overlap(first: Case, second: Case) -> bool:
    return all(
        one is other
        if isinstance(one, type) and isinstance(other, type)
        else pattern_kind(one) & pattern_kind(other)
        for one, other in zip(first.patterns, second.patterns, strict=True)
    )


EVERYTHING = Forecast()
