"""Which of a primitive's fast paths can apply to arguments of known kinds."""

from typing import NamedTuple

from tercet.runtime.fast import Case, Node, pattern_kind
from tercet.runtime.kinds import NEVER, UNSET, Kind
from tercet.runtime.primitive import AnyPrimitive

# With more arguments than this, only a case that takes all of them at once counts as covering.
_MAX_SPLIT = 4
_MAX_KEPT = 256


class Choice(NamedTuple):
    case: Case
    taken: tuple[Kind, ...]
    """What the arguments are, if it applies."""
    result: Kind


class Selection(NamedTuple):
    choices: tuple[Choice, ...]
    total: bool
    """Whether one of the choices always applies, so that the function is never called."""
    result: Kind


def select_cases(primitive: AnyPrimitive, kinds: tuple[Kind, ...]) -> Selection:
    selection: Selection | None = primitive.selections.get(kinds)
    if selection is None:
        # Programs can show a variadic primitive ever new rows, and it outlives them all.
        if len(primitive.selections) >= _MAX_KEPT:
            primitive.selections.clear()
        selection = primitive.selections[kinds] = _select(primitive, kinds)
    return selection


def _select(primitive: AnyPrimitive, kinds: tuple[Kind, ...]) -> Selection:
    choices = []
    result = NEVER
    left = [kinds]
    for case in primitive.cases(len(kinds)):
        taken = tuple([k & pattern_kind(p) for k, p in zip(kinds, case.patterns, strict=True)])
        if not all(taken):
            continue
        # No container holds an unset value, unless a save was altered.
        gives = _node_kind(case.result, taken) & (primitive.result(*taken) | UNSET)
        choices.append(Choice(case, taken, gives))
        result |= gives
        if case.total and (taken == kinds or len(kinds) <= _MAX_SPLIT):
            left = [rest for part in left for rest in _without(part, taken)]
    for part in left:
        result |= primitive.result(*part)
    return Selection(tuple(choices), not left, result)


def _without(kinds: tuple[Kind, ...], taken: tuple[Kind, ...]) -> list[tuple[Kind, ...]]:
    """Return rows of kinds that together hold all the arguments of `kinds` that are not `taken`."""
    both = [kind & part for kind, part in zip(kinds, taken, strict=True)]
    if not all(both):
        return [kinds]
    return [
        (*both[:at], kind & ~taken[at], *kinds[at + 1 :])
        for at, kind in enumerate(kinds)
        if kind & ~taken[at]
    ]


def _node_kind(node: Node, arguments: tuple[Kind, ...]) -> Kind:
    """Return the kind of `node` in a case that was given arguments of these kinds."""
    if node.op == "argument":
        position: int = node.detail
        return node.kind & arguments[position]
    if node.op == "narrow":
        return node.kind & _node_kind(node.args[0], arguments)
    return node.kind
