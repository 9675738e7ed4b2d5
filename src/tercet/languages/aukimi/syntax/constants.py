"""Tells which expressions are made of literals alone."""

from tercet.languages.aukimi.syntax import tree
from tercet.source.recursion import recursive

PREDEFINED = {"true": 1.0, "false": 0.0, "pi": 3.141592653589793}


@recursive
def is_constant(node: tree.Expression) -> bool:
    match node:
        case tree.Name():
            return node.key in PREDEFINED
        case tree.Unary():
            return node.operator != "@" and is_constant(node.operand)
        case tree.Binary():
            return is_constant(node.left) and is_constant(node.right)
        case tree.ArrayLiteral():
            return all(is_constant(item) for item in node.items)
    return isinstance(node, tree.Literal)


def is_constant_declaration(statement: tree.Statement) -> bool:
    if not isinstance(statement, tree.Declare):
        return False
    bounds = statement.type.bounds if statement.type else []
    return all(is_constant(part) for part in (*bounds, statement.value) if part is not None)
