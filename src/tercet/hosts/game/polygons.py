"""Convex polygons, and how they meet other shapes."""

from collections.abc import Iterable, Iterator, Sequence
from math import dist
from typing import NamedTuple

from tercet.hosts.game.geometry import SLACK, Box, Disc, Point


def _turn(a: Point, b: Point, c: Point) -> float:
    """Twice the area of a triangle, which is above 0 if it runs clockwise on the screen."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def hull(points: Iterable[Point]) -> list[Point]:
    """Return the corners of the least convex polygon around some points, clockwise."""
    ordered = sorted(set(points))
    corners: list[Point] = []
    for side in (ordered, ordered[::-1]):
        chain: list[Point] = []
        for point in side:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        corners += chain[:-1]
    return corners


def simplified(corners: Sequence[Point], most: int) -> list[Point]:
    """Drop the corners that add the least area, until `most` are left."""
    left = list(corners)
    while len(left) > most:
        areas = [_turn(left[at - 2], left[at - 1], point) for at, point in enumerate(left)]
        del left[areas.index(min(areas)) - 1]
    return left


class Polygon(NamedTuple):
    corners: list[Point]
    """Three or more, clockwise."""

    def edges(self) -> Iterator[tuple[Point, Point]]:
        return zip(self.corners, [*self.corners[1:], self.corners[0]], strict=True)

    def bounds(self) -> tuple[float, float, float, float]:
        across, down = zip(*self.corners, strict=True)
        return min(across), min(down), max(across), max(down)

    def holds(self, x: float, y: float) -> bool:
        return all(_turn(a, b, (x, y)) >= 0 for a, b in self.edges())

    def nearest(self, x: float, y: float) -> Point:
        if self.holds(x, y):
            return x, y
        points = []
        for (left, top), (right, bottom) in self.edges():
            dx, dy = right - left, bottom - top
            share = min(max(((x - left) * dx + (y - top) * dy) / (dx * dx + dy * dy or 1), 0), 1)
            points.append((left + dx * share, top + dy * share))
        return min(points, key=lambda point: dist(point, (x, y)))

    def extremes(self) -> list[Point]:
        return self.corners

    def entry(self, start: Point, end: Point) -> tuple[float, Point] | None:
        first, last, normal = 0.0, 1.0, None
        for a, b in self.edges():
            before, after = _turn(a, b, start), _turn(a, b, end)
            if before < 0 and after < 0:
                return None
            if before <= 0 < after and (share := before / (before - after)) >= first:
                side = dist(a, b)
                first, normal = share, ((b[1] - a[1]) / side, (a[0] - b[0]) / side)
            elif after < 0:
                last = min(last, before / (before - after))
        return (first, normal) if normal and first <= last else None

    def overlaps(self, other: "Box | Disc | Polygon") -> bool:
        if isinstance(other, Disc):
            return dist(self.nearest(other.x, other.y), other[:2]) + SLACK < other.radius
        if isinstance(other, Box):
            if len(corners := hull(other.extremes())) < 3:
                return False
            other = Polygon(corners)
        return not (self._parts_from(other) or other._parts_from(self))

    def _parts_from(self, other: "Polygon") -> bool:
        return any(
            max(_turn(a, b, point) for point in other.corners) <= SLACK * dist(a, b)
            for a, b in self.edges()
        )
