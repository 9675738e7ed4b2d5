"""Goes through a tree for the checks, in the order of the text and without recursion."""

from collections.abc import Iterator

from tercet.languages.aukimi.syntax import tree


def nodes(root: object) -> Iterator[object]:
    """Yield `root` and all that it holds, but not the names of members."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, tree.Member):
            pending.append(node.owner)
        elif isinstance(node, tree.Call):
            pending += (node.args, node.owner or node.name)
        elif isinstance(node, tuple | list) and not isinstance(node, tree.Name | tree.Literal):
            pending += (part for part in reversed(node) if isinstance(part, tuple | list))


def names_in(root: object) -> Iterator[tree.Name]:
    return (node for node in nodes(root) if isinstance(node, tree.Name))


def steps_of(place: tree.Expression) -> tuple[tree.Name | None, list[str | None]]:
    """Return the variable that a place is in, and the fields that lead on. An index is `None`."""
    steps: list[str | None] = []
    while isinstance(place, tree.Member | tree.Element):
        steps.append(place.name.key if isinstance(place, tree.Member) else None)
        place = place.owner
    return place if isinstance(place, tree.Name) else None, steps[::-1]
