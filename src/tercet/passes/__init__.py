"""All that every tier needs of a function, done once."""

from tercet.ir.ops import Function, Module
from tercet.passes.charges import insert_step_charges
from tercet.passes.order import order_blocks
from tercet.passes.simplify import simplify

_PASSES = (order_blocks, insert_step_charges, simplify)


def prepare(function: Function, verify_in: Module | None = None) -> Function:
    """Return a copy of `function` that has been through the passes.

    The original is left whole, for other threads and in case a signal interrupts this. Given its
    module, the copy is verified after each pass.
    """
    function = function.copy()
    for run in _PASSES:
        run(function)
        if verify_in is not None:
            from tercet.ir.verifier import verify

            verify(function, verify_in, run.__name__)
    return function
