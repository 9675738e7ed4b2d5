"""Checks the rules that the passes and the machine rely on. Breaking one is our own fault."""

import inspect
from collections.abc import Iterator
from functools import lru_cache

from tercet.ir import ops
from tercet.ir.ops import Block, Constant, Function, Module, Op, Variable
from tercet.runtime.primitive import AnyPrimitive
from tercet.source.text import Span


class InvalidIRError(Exception):
    pass


def verify_module(module: Module) -> None:
    if len({function.key for function in module.functions}) < len(module.functions):
        raise InvalidIRError("two functions have the same key")
    for function in module.functions:
        verify(function, module, "lowering")


def verify(function: Function, module: Module, stage: str) -> None:
    """Raise `InvalidIRError`, naming `stage` as the one at fault, if a rule is broken."""
    for index, block in enumerate(function.blocks):
        for fault in _block_faults(block, index, function, module):
            raise InvalidIRError(f"after {stage}, in {function.key} at b{index}: {fault}")


def _block_faults(block: Block, index: int, function: Function, module: Module) -> Iterator[str]:
    if block.index != index:
        yield "the block is placed twice"
    if not block.ops or not isinstance(block.ops[-1], ops.Terminator):
        yield "the block has no terminator"
    for target in block.exits:
        if not _is_at(function.blocks, target.index, target):
            yield "it leads to a block that was never placed"
        if target.index == 0:
            yield "it leads back to the entry"
    if any(_catches(successor) for successor in block.terminator.successors):
        yield "it jumps into a handler"
    if block.handler is not None and not _catches(block.handler):
        yield "its handler does not start with a catch"
    for position, op in enumerate(block.ops):
        if isinstance(op, ops.Terminator) and position < len(block.ops) - 1:
            yield "a terminator is not last"
        if isinstance(op, ops.Catch) and position:
            yield "a catch is not first"
        for fault in _op_faults(op, function, module):
            yield f"{type(op).__name__} from {op.span}: {fault}"


def _op_faults(op: Op, function: Function, module: Module) -> Iterator[str]:
    if not isinstance(op.span, Span):
        yield "it has no span"
    for operand in (*op.args, *filter(None, [op.target])):
        if isinstance(operand, Variable):
            if not _is_at(function.variables, operand.index, operand):
                yield "a variable belongs to another function"
        elif not isinstance(operand, Constant):
            yield f"{operand!r} is no operand"
        elif type(operand.value) is int and not -(2**63) <= operand.value < 2**63:
            yield "an integer does not fit 64 bits"
    match op:
        case ops.Apply() if not _takes(op.primitive, len(op.args)):
            yield f"{op.primitive} does not take {len(op.args)} arguments"
        case ops.CallValue() if op.shape < 0 or not _takes(op.adapter, len(op.args)):
            yield "its shape is negative, or its adapter does not take its arguments"
        case ops.FunctionOp() if not _is_at(module.functions, op.function.index, op.function):
            yield "the function belongs to another module"
        case ops.Call() if len(op.args) != len(op.function.parameters):
            yield f"{op.function.key} does not take {len(op.args)} arguments"
        case ops.LoadCaptured() if op.args[0] is not function.parameters[0]:
            yield "it does not read the running closure"
        case ops.LoadGlobal() | ops.StoreGlobal() | ops.GlobalCell():
            if not 0 <= op.index < len(module.globals):
                yield "there is no such global"
        case ops.Append() if op.args[0] is not op.target:
            yield "it does not grow its own target"


@lru_cache(maxsize=1024)
def _takes(primitive: AnyPrimitive, count: int) -> bool:
    if primitive.foreign:  # The host's, whose signature may not tell.
        return True
    primitive.cases(count)  # Tracing checks the fast paths.
    try:
        supplied = count + primitive.takes_task + primitive.takes_env
        inspect.signature(primitive.function).bind(*range(supplied))
    except TypeError:
        return False
    return True


def _catches(block: Block) -> bool:
    return bool(block.ops) and isinstance(block.ops[0], ops.Catch)


def _is_at(items: list[Block] | list[Variable] | list[Function], index: int, item: object) -> bool:
    return 0 <= index < len(items) and items[index] is item
