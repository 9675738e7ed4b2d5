"""Which of a primitive's fast paths can apply to arguments of known kinds."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from tercet.runtime.fast import Case, Node, pattern_kind
from tercet.runtime.kinds import NEVER, Kind
from tercet.runtime.primitive import AnyPrimitive


class Choice(NamedTuple):
    number: int
    """Its position among all the cases."""
    case: Case
    known: tuple[Kind, ...]
    """What the arguments can be, given that no earlier case took them."""
    result: Kind


class Selection(NamedTuple):
    choices: tuple[Choice, ...]
    total: bool
    """Whether one of the choices always applies, so that the function is never called."""
    slow_result: Kind
    result: Kind


_selections: WeakKeyDictionary[AnyPrimitive, dict[tuple[Kind, ...], Selection]]
_selections = WeakKeyDictionary()


def select_cases(primitive: AnyPrimitive, kinds: tuple[Kind, ...]) -> Selection:
    known = _selections.get(primitive)
    if known is None:
        known = _selections[primitive] = {}
    if kinds not in known:
        known[kinds] = _select(primitive, kinds)
    return known[kinds]


def _select(primitive: AnyPrimitive, kinds: tuple[Kind, ...]) -> Selection:
    choices = []
    result = NEVER
    for number, case in enumerate(primitive.cases(len(kinds))):
        taken = tuple(k & pattern_kind(p) for k, p in zip(kinds, case.patterns, strict=True))
        if not all(taken):
            continue
        gives = node_kind(case.result, taken) & primitive.result(*taken)
        choices.append(Choice(number, case, kinds, gives))
        result |= gives
        if case.total:
            partial = [index for index, kind in enumerate(kinds) if kind != taken[index]]
            if not partial:
                return Selection(tuple(choices), True, NEVER, result)
            if len(partial) == 1:
                index = partial[0]
                kinds = (*kinds[:index], kinds[index] & ~taken[index], *kinds[index + 1 :])
    slow_result = primitive.result(*kinds)
    return Selection(tuple(choices), False, slow_result, result | slow_result)


def node_kind(node: Node, arguments: tuple[Kind, ...]) -> Kind:
    """Return the kind of `node` in a case that was given arguments of these kinds."""
    if node.op == "argument":
        position: int = node.detail
        return node.kind & arguments[position]
    if node.op == "narrow":
        return node.kind & node_kind(node.args[0], arguments)
    return node.kind
