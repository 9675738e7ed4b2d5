"""How the native loop's instructions are laid out, in words of eight bytes.

Each starts with the address of its handler. An operand below zero is the offset of a slot from the
frame pointer; any other is the address of a constant, which looks like a slot. `seen` gathers the
tags of an instruction's results, for the optimiser.

    apply, slow   record, operands..., seen, target
    call          record, operands..., seen, target     (the lowest bit of each: empty it)
    closure       record, operands..., seen, target
    move, copy    operand, target
    drop          operand
    global        offset in the cells, seen, target     (also `cell`)
    store         offset in the cells, operand          (the lowest bit: empty it)
    captured      offset in the closure, operand, seen, target
    append        operand, operand                      (the lowest bit of the second: empty it)
    branch        operand, kind, then, otherwise
    jump, loop    destination, steps                    (`loop` pays for a charge, and skips it)
    charge        steps, record                         (also `optimised`)
    return        operand, bytes in the frame           (also `sweep`, which empties all slots)
    stop          nothing: Python does the rest

An `apply` is an inline cache. It begins as `stop`, and Python gives it the handler of each fast
path that its operands turn out to need, moving what was there out of line, to be tried next.
"""

from enum import IntEnum

from tercet.machine.templates import template_of
from tercet.runtime.fast import Case

WORD = 8
CHARGE_BYTES = 3 * WORD
MAX_SLOW_ARGUMENTS = 62
"""Python itself calls a primitive that has more."""
MAX_CALLEES = 12
"""So many targets of one call are noted, for the optimiser to call directly."""
SPECIALISED_COUNTS = range(7)
"""Calls with so many arguments have handlers of their own."""


class RecordField(IntEnum):
    """The offsets in what an `apply`, a `slow`, a `call` or a `closure` keeps out of line."""

    HOME = 0
    """The address of the instruction in its function, wherever this copy of it is."""
    MISS = 8
    """The copy to try next, or 0."""
    CONSUMED = 16
    """A bit for each operand to empty."""
    STEPS = 24
    HINT = 32
    PARAMETERS = 40
    """From here on, those of a fast path's template."""


class Slow(IntEnum):
    COUNTDOWN = RecordField.HINT
    """When it reaches zero, Python looks again for a fast path."""
    CALLEE = RecordField.PARAMETERS


class Calling(IntEnum):
    COUNT = RecordField.CONSUMED
    RESUME = RecordField.STEPS
    SHAPE = RecordField.HINT
    LINKAGE = 40
    ROUTINE = 48
    """The first function that was called here, whose linkage the word before points to."""
    OTHERS = 56
    """From here on, up to `MAX_CALLEES` - 1 that came later, and then whether any more did."""


class Closing(IntEnum):
    COUNT = RecordField.CONSUMED
    CLASS = RecordField.STEPS
    ROUTINE = RecordField.HINT
    OFFSETS = RecordField.PARAMETERS


def instruction_bytes(count: int) -> int:
    """Return the size of an instruction that has a record and `count` operands."""
    return (4 + count) * WORD


def handler_key(case: Case, *, branches: bool, pays: bool) -> str:
    return (
        f"{'branch' if branches else 'value'} {'paid' if pays else 'free'} {template_of(case).key}"
    )
