"""The IR as text, for people and for tests."""

from tercet.ir import ops
from tercet.ir.ops import Block, Function, Module, Op, Operand, Variable
from tercet.runtime.kinds import TRUE, kind_name
from tercet.runtime.values import Unset
from tercet.source.text import printable

_MAX_CONSTANT_LENGTH = 60


def print_module(module: Module) -> str:
    parts = [print_function(function, module) for function in module.functions]
    return "\n".join(parts)


def print_function(function: Function, module: Module) -> str:
    parameters = ", ".join(map(_operand, function.parameters))
    lines = [f"function {function.key}({parameters})"]
    for block in function.blocks:
        handler = f"  on error {_label(block.handler)}" if block.handler else ""
        lines.append(f"{_label(block)}:{handler}")
        for op in block.ops:
            target = f"{_operand(op.target)} = " if op.target else ""
            lines.append(f"    {target + _operation(op, module):<64} ; line {op.span.line}")
    return "".join(f"{printable(line)}\n" for line in lines)


def _operation(op: Op, module: Module) -> str:
    args = ", ".join(map(_operand, op.args))
    match op:
        case ops.Move():
            return args
        case ops.Apply():
            return f"{op.primitive.name}({args})"
        case ops.Call():
            return f"call {op.function.key}({args})"
        case ops.MakeClosure():
            return f"closure {op.function.key}({args})"
        case ops.CallValue():
            return f"call_value({args})"
        case ops.LoadGlobal():
            return f"@{module.globals[op.index]}"
        case ops.StoreGlobal():
            return f"@{module.globals[op.index]} = {args}"
        case ops.GlobalCell():
            return f"cell @{module.globals[op.index]}"
        case ops.LoadCaptured():
            return f"captured {op.index}"
        case ops.Charge():
            return f"charge {op.steps}"
        case ops.Jump():
            return f"jump {_label(op.successors[0])}"
        case ops.Branch():
            test = args if op.kind == TRUE else f"{args} is {kind_name(op.kind)}"
            then, otherwise = map(_label, op.successors)
            return f"if {test} then {then} else {otherwise}"
    return f"{type(op).__name__.lower()} {args}".rstrip()


def _label(block: Block) -> str:
    return f"b{block.index}"


def _operand(operand: Operand) -> str:
    if isinstance(operand, Variable):
        return f"%{operand.name}.{operand.index}" if operand.name else f"%{operand.index}"
    value = operand.value
    if not isinstance(value, int | float | str | Unset | None):
        return f"<{(value if isinstance(value, type) else type(value)).__name__}>"
    text = repr(value)
    return text if len(text) <= _MAX_CONSTANT_LENGTH else f"{text[:_MAX_CONSTANT_LENGTH]}..."
