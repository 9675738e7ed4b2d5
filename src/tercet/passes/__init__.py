"""All that both back ends need of a function, done once."""

from tercet.ir.ops import Function, Module
from tercet.passes.charges import has_charges, insert_step_charges
from tercet.passes.order import order_blocks

_PASSES = (order_blocks, insert_step_charges)


def prepare(function: Function, verify_in: Module | None = None) -> None:
    """Run the passes over `function`, in place, unless they have run.

    Given its module, verify it after each pass.
    """
    if has_charges(function):
        return
    for run in _PASSES:
        run(function)
        if verify_in is not None:
            from tercet.ir.verifier import verify

            verify(function, verify_in, run.__name__)
