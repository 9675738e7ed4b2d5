"""The layout of native frames, and how pieces of machine code call each other.

A slot is a tag and a payload. A frame is its slots and then a header, to which the frame pointer
`fp` points: an empty slot whose payload is the instruction to return to. The callee's slots follow.

    | slot 0 | ... | spare slot | header | callee's slot 0 | ...
                                ^ fp

A function that gives a `RESULT` gives a tag, a payload and the fuel that is left. With the tag
`EXIT` there is no value: every frame is in the stack, whose `STATUS` tells Python what to do.
"""

from enum import IntEnum, IntFlag
from typing import TypeAlias

Address: TypeAlias = int

RESULT = "{i64, i64, i64}"
SLOT_BYTES = 16
PAYLOAD = 8
SPARE_ARGUMENTS = 2
"""Words before an array of arguments, into which a call of Python puts its leading ones."""

# Each is a bit, so that testing for one is one instruction, and a profile is their union.
EXIT = 0
INT_TAG = 1
FLOAT_TAG = 2
REFERENCE_TAG = 4
OWNED = 8
"""In a slot: that it holds a count of the reference. Constants and singletons need none."""
DECLINED = 16
"""From optimised code: that it was not compiled for such values, and has done nothing."""

DONE, REQUEST, ERROR, POLL, MISS, CALL, GUARD = range(7)
"""Why machine code returned. After the first two, the stack's first slot holds a value.

POLL   The fuel is spent.
MISS   An instruction's inline cache has nothing for its operands.
CALL   A call needs Python: to encode its function, to grow the stack, or to leave it.
GUARD  Optimised code met something that it was not compiled for.
"""


class StackField(IntEnum):
    """The offsets in the object that owns an array of slots."""

    BASE = 16
    END = 24
    """The highest `fp` that the array has room for."""
    PC = 32
    FP = 40
    ROOM = 48
    """How many more calls may nest."""
    FUEL = 56
    STATUS = 64
    UNIT = 72
    """After `GUARD`, the number of the optimised code that left."""
    ALLOCATED = 80
    WINDOW = 88
    """How many bytes of frames optimised code may run at once, as each takes C stack too."""
    LIMIT = 96
    """While optimised code runs, the highest `fp` that it may use. Else 0."""
    TASK = 104
    GLOBALS = 112
    ENV = 120
    SIZE = 128


class Linkage(IntEnum):
    """The offsets in `Routine.linkage`."""

    ENTRY = 0
    FRAME_BYTES = 8
    CALLS = 16
    SHAPE = 24


class Callee(IntEnum):
    """The offsets in the description of a call of a Python function."""

    FUNCTION = 0
    COUNT = 8
    KIND = 16
    FLAGS = 24


LENIENT_FUNCTION = 32
"""With `Flags.LENIENT`, the offset in a `Callee` of the primitive's `lenient` function."""


class Flags(IntFlag):
    NONE = 0
    TASK = 1
    ENV = 2
    METERED = 4
    """It may read or change the task's fuel, or call the script."""
    BOXED = 8
    """Give the result as a reference even if it is a number."""
    WATCHED = 16
    """If it returns past the task's deadline, stop with its result as with a request."""
    FOREIGN = 32
    POLL = 64
    """Do not call it if the fuel can be renewed without."""
    LENIENT = 128


class ExitField(IntEnum):
    """The offsets in the description of one way out of optimised code."""

    PC = 0
    STATUS = 8
    """Below zero if whatever failed has set it."""
    UNIT = 16
    FRAME_BYTES = 24
    COUNT = 32
    OFFSETS = 40
    """From here on, the place in the frame of each value that is written back."""


def parameters(*names: str) -> str:
    return ", ".join(name if " " in name else f"i64 {name}" for name in names)
