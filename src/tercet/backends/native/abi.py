"""How pieces of machine code call each other, and the state that they share.

Every function takes `context, env, fuel, room, top` first. `top` is the offset of its own part of
the leg's *slots*: the array that owns each reference that machine code holds. Pointers into the C
stack would not do, because paused greenlets take turns on it. Slots above `top` are empty.

It gives a tag, a payload and the fuel that is left. A reference in the payload is the caller's.
"""

from enum import IntEnum, IntFlag

COMMON = ("%context", "%env", "%fuel", "%room", "%top")
RESULT = "{i64, i64, i64}"
ARGUMENT_BYTES = 16
"""In an array of arguments each is a tag and a payload, and any reference is borrowed."""
SPARE_ARGUMENTS = 2
"""Room before such an array, into which a call of Python puts its leading arguments."""

INT_TAG = 0
FLOAT_TAG = 1
REFERENCE_TAG = 2
ERROR_TAG = 3
"""Only in a result: Python's error indicator is set."""

# Machine code moves to a new leg when it has taken this much of a thread's stack.
STACK_BYTES = 128 * 1024


class Context(IntEnum):
    """The offsets in a leg's native state."""

    TASK = 0
    SLOTS = 8
    CAPACITY = 16
    TOP = 24
    STACK_LIMIT = 32
    ALLOCATED = 40
    SIZE = 48


class Callee(IntEnum):
    """The offsets in the constant that describes a call of a Python function."""

    FUNCTION = 0
    SITE = 8
    COUNT = 16
    KIND = 24
    FLAGS = 32


class Flags(IntFlag):
    NONE = 0
    TASK = 1
    ENV = 2
    METERED = 4
    """It may read or change the task's fuel, or call the script."""
    SCRIPT = TASK | ENV | METERED
    BOXED = 8
    """Give the result as a reference even if it is a number."""


class Public(IntEnum):
    """The offsets in `Routine.address`."""

    FUNCTION = 0
    """Takes the common arguments and then an array of the rest."""
    SHAPE = 8


def parameters(*names: str) -> str:
    return ", ".join(name if " " in name else f"i64 {name}" for name in names)
