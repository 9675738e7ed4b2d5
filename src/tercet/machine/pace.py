"""How soon scripts move up a tier."""

from typing import NamedTuple


class Pace(NamedTuple):
    """Only Tercet's own tests and benchmarks change it."""

    python_seconds: float = 0.005
    """How long a process runs scripts before it loads LLVM, which takes ten times as long."""
    hot_seconds: float = 0.003
    hot_seconds_per_op: float = 0.0001
    """What the native loop must spend on a function before it is optimised, and twice that each
    further time. Together they are about what it takes to write the function out for LLVM."""
    samples: int = 4
    """How many polls must have found it there."""
    compilations: int = 300
    """How often one program may be compiled."""
    waits: bool = False
    """Whether scripts wait for the optimiser."""
    python_steps: int = 1000
    """How long a task stays on the Python loop in a program that has not left it, unless it is
    not the first to call its function."""
