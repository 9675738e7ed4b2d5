"""The shortest way for `Script.call`: a function that only does sums runs on the host's own stack.

Hosts call such functions in their inner loops, for a price or a damage roll, and the switch to a
task and back would cost more than the sums.
"""

from collections.abc import Sequence
from typing import Any, cast

from tercet.embed.executable import Executable
from tercet.embed.jobs import Job
from tercet.errors import public
from tercet.ir.ops import Charge
from tercet.languages.contract import Invoker, PlainCall
from tercet.passes.containment import is_formula
from tercet.runtime.code import Entry
from tercet.runtime.errors import Unwind
from tercet.runtime.kinds import FLOAT, OBJECT, kind_of
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING

# Proving takes time in proportion, for each mix of ints and floats that the host passes.
_MAX_OPS = 300
_MAX_PROOFS = 16


class Formula:
    """An invoker that can often do without its task."""

    __slots__ = ("_call", "_code", "_entries", "_invoker", "_leading", "_steps")

    def __init__(self, invoker: Invoker, call: PlainCall, steps: int) -> None:
        self._invoker = invoker
        self._call = call
        self._code = cast(Executable, call.env.code)
        self._leading: Sequence[Any] = () if call.holder is None else (call.holder.value,)
        self._steps = steps
        self._entries: dict[tuple[type, ...], Entry | None] = {}

    def __call__(self, task: Task, args: Sequence[Any]) -> Any:
        return self._invoker(task, args)

    def attempt(self, meter: Job, args: Sequence[Any]) -> Any:
        """Return the result for the host, or `MISSING` if the call must go the usual way."""
        env, _, holder = self._call
        # A poll would need the task.
        if meter.fuel < self._steps or (
            holder is not None and holder.value is not self._leading[0]
        ):
            return MISSING
        resident = meter.instance
        border = resident.border
        values = [*map(border.give_number, args)]
        types = tuple(map(type, values))
        entry = self._entries[types] if types in self._entries else self._prove(values)
        if entry is None:
            return MISSING
        fuel = meter.fuel
        try:
            result = entry(meter, env, resident.room - 1, *self._leading, *values)
        except Unwind as error:
            raise public(error) from None
        finally:
            resident.steps += fuel - meter.fuel
            resident.scheduler.steps += fuel - meter.fuel
        return (
            result if type(result) in border.unchanged else border.language.to_host(meter, result)
        )

    def _prove(self, values: list[Any]) -> Entry | None:
        if len(self._entries) >= _MAX_PROOFS:
            return None
        code, routine = self._code, self._call.routine
        function = code.module.functions[routine.index]
        kinds = tuple(map(kind_of, (*self._leading, *values)))
        live = code.live(function)
        entry = None
        if MISSING not in values and len(kinds) == len(function.parameters) and live is not None:
            entry = code.bytecode(routine) if is_formula(function, live, kinds) else None
        self._entries[tuple(map(type, values))] = entry
        return entry


def with_shortcut(invoker: Invoker, call: PlainCall | None) -> Invoker:
    """Return `invoker`, as a `Formula` if its function may be one."""
    if call is None:
        return invoker
    code = cast(Executable, call.env.code)
    function = code.module.functions[call.routine.index]
    if code.backend == "native" or sum(len(block.ops) for block in function.blocks) > _MAX_OPS:
        return invoker
    live = code.live(function)
    # If it is no formula for floats, it is not worth trying on every call.
    guess = (OBJECT,) * (call.holder is not None)
    guess += (FLOAT,) * (len(function.parameters) - len(guess))
    if live is None or not is_formula(function, live, guess):
        return invoker
    charge = function.blocks[0].ops[0]
    assert isinstance(charge, Charge)
    return Formula(invoker, call, charge.steps)
