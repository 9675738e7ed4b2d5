"""Carries a frame that was saved from ordinary code over to the same function with traps."""

from collections.abc import Mapping
from typing import Any

from tercet.ir import ops
from tercet.ir.ops import Constant, Function, Variable
from tercet.machine.executable import Executable
from tercet.machine.instructions import Body, Instruction
from tercet.machine.places import Places, places_of
from tercet.passes import prepare
from tercet.passes.inference import entry_state, infer
from tercet.passes.liveness import find_live
from tercet.passes.order import order_blocks
from tercet.passes.simplify import rewrite
from tercet.runtime.kinds import ANY, kind_of
from tercet.runtime.values import MISSING
from tercet.source.text import Span

_SPECIMENS: tuple[Any, ...] = (0, 0.0, "", None, True, False, (), MISSING)


def carried(
    code: Executable, index: int, name: str, values: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """Take the name of a place and its variables, and give them as the code with traps has them.

    Ordinary code has dropped some. A constant is worked out again, one that is only tested for
    its kind gets any value of that kind, and one that is there only to be shown stays unset.
    """
    original, body = code.module.functions[index], code.body(index)
    plain = Body(body.routine, prepare(original), code.share)
    places = Places(plain)
    place = places.named(name)
    slots, op = places.slots_at(place, values), place.instruction.op
    held = {variable: slots[slot] for variable, slot in places.needed(place.instruction)}
    there = _counterpart(body, place.instruction)
    constants, inferred = _constants_at(original, op.span), Places(body)
    kinds, read = inferred.kinds(there.op)[0], dict(inferred.needed(there, kept=False))

    def value_of(variable: Variable) -> Any:
        if variable in constants and type(op) is not ops.Charge:
            return constants[variable]
        if (kept := plain.function.merged.get(variable, variable)) in held:
            return held[kept]
        kind = kinds.get(variable, ANY) if variable in read else 0
        return next((each for each in _SPECIMENS if kind_of(each) & kind), MISSING)

    by_slot = {slot: value_of(variable) for variable, slot in inferred.needed(there)}
    target = places_of(body).at(there.index)
    return target.name, {name: by_slot[slot] for name, (slot, _) in target.variables.items()}


def _counterpart(body: Body, paused: Instruction) -> Instruction:
    if not paused.index:
        return body.instructions[0]
    op = paused.op
    alike = [
        it for it in body.instructions[1:] if it.op.span is op.span and type(it.op) is type(op)
    ]
    return alike[0]


def _constants_at(original: Function, span: Span) -> dict[Variable, Any]:
    """Return what `simplify` knows to be constant before the op with that span."""
    function = original.copy()
    order_blocks(function)
    if (live := find_live(function)) is None:
        return {}
    start = entry_state(function, live, (ANY,) * len(function.parameters))
    for block, state in infer(function, live, function.blocks[0], start).items():
        if span not in (spans := [op.span for op in block.ops]):
            continue
        rewrite(block, state, {})
        constants: dict[Variable, Any] = {}
        for op in block.ops[: spans.index(span) + 1]:
            if op.target is not None:
                constants.pop(op.target, None)
                if type(op) is ops.Move and isinstance(op.args[0], Constant):
                    constants[op.target] = op.args[0].value
        return constants
    return {}
