"""A fast path with all that is particular to one program taken out.

Reading the field `x` of a `Point` and the field `hp` of a `Monster` are one template. Each loop has
one handler for it, and an instruction holds the class and the field as its parameters.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from tercet.runtime.fast import Case, Node
from tercet.runtime.kinds import NUMBER, OBJECT, STR


class Slot(NamedTuple):
    """A parameter that stands for the offset of a slot."""

    cls: type
    name: str


class Template(NamedTuple):
    key: str
    """The same for two cases exactly if one handler can serve both."""
    parameters: list[Any]
    """Each is a `Slot`, a `Node` of a number or of a new dict, or else an object to refer to."""
    indexes: dict[object, int]

    def position(self, parameter: object) -> int | None:
        return self.indexes.get(_identity(parameter))


def _identity(parameter: object) -> object:
    return parameter if type(parameter) is Slot else id(parameter)


def template_of(case: Case) -> Template:
    if case.template is None:
        case.template = _describe(case)
    template: Template = case.template
    return template


def blank_dict(node: Node, share: Callable[[Any], Any]) -> dict[Any, Any]:
    """Return the dict that a `new_dict` node copies, before it fills in the values."""
    # Its values are containers so that it, and so each copy, is tracked for cycles.
    return dict.fromkeys(map(share, node.detail), PLACEHOLDER)


PLACEHOLDER: list[None] = []


def _describe(case: Case) -> Template:
    parameters: list[Any] = []
    indexes: dict[object, int] = {}
    numbers: dict[Node, str] = {}

    def parameter(value: object) -> str:
        if _identity(value) not in indexes:
            indexes[_identity(value)] = len(parameters)
            parameters.append(value)
        return f"${indexes[_identity(value)]}"

    def pattern(value: object) -> str:
        return str(value) if isinstance(value, int) else parameter(value)

    def operand(node: Node) -> str:
        if node.op == "argument":
            return f"a{node.detail}"
        if node.op != "constant":
            return numbers[node]
        if node.kind & (STR | OBJECT):
            return f"{node.kind}{parameter(node.detail)}"
        if node.kind & NUMBER and node is case.result:
            return f"{node.kind}{parameter(node)}"
        return repr(node.detail)

    def detail(node: Node) -> str:
        owner = node.args[0].cls if node.args else None
        match node.op:
            case "field" | "set_field":
                assert owner is not None
                return parameter(Slot(owner, node.detail))
            case "new":
                assert node.cls is not None
                slots = [parameter(Slot(node.cls, name)) for name in node.detail]
                return parameter(node.cls) + "".join(slots)
            case "new_dict":
                return parameter(node) + str(all(type(key) is str for key in node.detail))
            case "matches":
                return pattern(node.detail)
            case "builtin":
                return parameter(node.detail)
        return repr(node.detail)

    parts = [",".join(map(pattern, case.patterns))]
    for node in (*case.tests, *case.effects):
        numbers[node] = f"n{len(numbers)}"
        parts.append(f"{node.op}:{node.kind}:{detail(node)}({','.join(map(operand, node.args))})")
    parts.append(operand(case.result))
    return Template(" ".join(parts), parameters, indexes)
