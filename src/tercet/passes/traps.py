"""Prepares a function for a debugger. It takes the same steps as if `prepare` had done it.

Nothing is simplified, so every statement and variable of the source is there. Each statement
begins with a **trap**, and no named variable dies before its function ends.
"""

from tercet.ir import ops
from tercet.ir.ops import Constant, Function, Op, Variable
from tercet.passes.charges import insert_step_charges
from tercet.passes.order import order_blocks
from tercet.runtime.basics import trap


def prepare_with_traps(original: Function) -> Function:
    assert original.statements is not None
    starts, plain, function = original.statements.starts, original.copy(), original.copy()
    order_blocks(plain)
    insert_step_charges(plain)
    entry, *loops = (op for block in plain.blocks for op in block.ops if type(op) is ops.Charge)
    charges = {charge.span: charge for charge in loops}
    closure = function.parameters[: bool(function.captures)]
    named = (*closure, *(each for each in function.variables if each.name))
    unused = Variable(len(function.variables), "")
    function.variables.append(unused)
    for block in function.blocks:
        marked: list[Op] = [entry] if block is function.blocks[0] else []
        for op in block.ops:
            if charge := charges.get(op.span):
                marked += (charge, ops.Keep(None, named, op.span))
            if statement := starts.get(op.span):
                marked.append(ops.Apply(unused, trap, (Constant(statement.trap),), statement.span))
            if isinstance(op, ops.Return | ops.Reraise):
                marked.append(ops.Keep(None, named, op.span))
            elif op.target is not None and op.target.name:
                marked.append(ops.Keep(None, (op.target,), op.span))
            marked.append(op)
        block.ops = marked
    order_blocks(function)
    return function
