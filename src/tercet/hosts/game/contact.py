"""Which shapes overlap, of whatever kinds, and how far apart the others are."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import dist
from typing import TypeAlias

from tercet.hosts.game.geometry import Box, Disc, Point
from tercet.hosts.game.polygons import Polygon

Shape: TypeAlias = Box | Disc | Polygon


def overlap(one: Shape, other: Shape) -> bool:
    if isinstance(one, Polygon):
        return one.overlaps(other)
    return other.overlaps(one) if isinstance(other, Polygon) else one.overlaps(other)


def gap(one: Shape, other: Shape) -> tuple[Point, Point]:
    """Return the nearest points of two shapes that are apart."""
    theirs = [other.nearest(*point) for point in one.extremes()]
    ours = [one.nearest(*point) for point in other.extremes()]
    pairs = [(one.nearest(*point), point) for point in theirs]
    pairs += [(point, other.nearest(*point)) for point in ours]
    return min(pairs, key=lambda pair: dist(*pair))


def near_pairs(boxes: Sequence[Shape], wanted: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Yield the positions of each two boxes whose bounds meet, if either of them is `wanted`."""
    rows = sorted((*box.bounds(), position) for position, box in enumerate(boxes))
    lefts = [row[0] for row in rows]
    for rank, (_, top, right, bottom, one) in enumerate(rows):
        keen = wanted[one]
        for _, other_top, _, other_bottom, other in rows[rank + 1 : bisect_left(lefts, right)]:
            if other_top < bottom and top < other_bottom and (keen or wanted[other]):
                yield min(one, other), max(one, other)
