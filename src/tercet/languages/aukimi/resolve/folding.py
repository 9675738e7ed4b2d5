"""Works out numbers at load, where the compiler must know them."""

from tercet.languages.aukimi.syntax import tree
from tercet.languages.aukimi.values.operators import ARITHMETIC, BITWISE, UNARY, add_numbers
from tercet.runtime.errors import Fault
from tercet.source.recursion import recursive

_BINARY = {**ARITHMETIC, **BITWISE, "+": add_numbers}


@recursive
def constant_number(node: tree.Expression) -> float | None:
    result = None
    if isinstance(node, tree.Literal) and isinstance(node.value, float):
        result = node.value
    elif isinstance(node, tree.Unary) and node.operator in UNARY:
        operand = constant_number(node.operand)
        result = None if operand is None else UNARY[node.operator](operand)
    elif isinstance(node, tree.Binary) and node.operator in _BINARY:
        try:
            result = _BINARY[node.operator](constant_number(node.left), constant_number(node.right))
        except Fault:
            return None
    return result
