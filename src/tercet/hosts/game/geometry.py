"""Discs, boxes turned about their centres, and whether two overlap."""

from math import cos, dist, hypot, radians, sin, sqrt
from typing import NamedTuple, TypeAlias

# Boxes that touch must not overlap because of the rounding of a sum.
SLACK = 1e-9
_QUARTER_TURNS = {0.0: (1.0, 0.0), 90.0: (0.0, 1.0), 180.0: (-1.0, 0.0), 270.0: (0.0, -1.0)}


Point: TypeAlias = tuple[float, float]


def turned(x: float, y: float, angle: float) -> Point:
    """Turn a point clockwise about the origin."""
    c, s = _QUARTER_TURNS.get(angle % 360) or (cos(radians(angle)), sin(radians(angle)))
    return x * c - y * s, x * s + y * c


class Box(NamedTuple):
    """`x` and `y` are its top left corner before it is turned clockwise by `angle` degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def axis(self) -> tuple[float, float]:
        """Return the direction of its top edge."""
        angle = self.angle
        return _QUARTER_TURNS.get(angle) or (cos(radians(angle)), sin(radians(angle)))

    def reach(self, dx: float, dy: float) -> float:
        """Return how far it extends from its centre in a direction."""
        c, s = self.axis()
        return (self.width * abs(c * dx + s * dy) + self.height * abs(c * dy - s * dx)) / 2

    def bounds(self) -> tuple[float, float, float, float]:
        """Return the left, top, right and bottom of the upright box around it."""
        x, y, width, height, angle = self
        if not angle:
            return x, y, x + width, y + height
        (x, y), across, down = self.centre(), self.reach(1, 0), self.reach(0, 1)
        return x - across, y - down, x + across, y + down

    def inward(self, x: float, y: float) -> tuple[float, float]:
        """Return a point as measured from its own top left corner, along its own edges."""
        (cx, cy), (c, s) = self.centre(), self.axis()
        x, y = x - cx, y - cy
        return x * c + y * s + self.width / 2, y * c - x * s + self.height / 2

    def outward(self, x: float, y: float) -> tuple[float, float]:
        """Undo `inward`."""
        (cx, cy), (c, s) = self.centre(), self.axis()
        x, y = x - self.width / 2, y - self.height / 2
        return cx + x * c - y * s, cy + x * s + y * c

    def holds(self, x: float, y: float) -> bool:
        x, y = self.inward(x, y) if self.angle else (x - self.x, y - self.y)
        return 0 <= x < self.width and 0 <= y < self.height

    def nearest(self, x: float, y: float) -> Point:
        x, y = self.inward(x, y)
        return self.outward(min(max(x, 0), self.width), min(max(y, 0), self.height))

    def extremes(self) -> list[Point]:
        """Return the points from which it may be nearest to another shape."""
        return [self.outward(x, y) for x in (0, self.width) for y in (0, self.height)]

    def entry(self, start: Point, end: Point) -> tuple[float, Point] | None:
        """Return what part of a line comes before it enters, and the normal there."""
        start, end = self.inward(*start), self.inward(*end)
        first, last, normal = 0.0, 1.0, None
        for axis, side in enumerate((self.width, self.height)):
            origin, step = start[axis], end[axis] - start[axis]
            if step:
                near, far = sorted((-origin / step, (side - origin) / step))
                if near >= first:
                    sign = -1.0 if step > 0 else 1.0
                    first, normal = near, (0.0, sign) if axis else (sign, 0.0)
                last = min(last, far)
            elif not 0 <= origin <= side:
                return None
        return (first, turned(*normal, self.angle)) if normal and first <= last else None

    def overlaps(self, other: "Box | Disc") -> bool:
        if isinstance(other, Disc):
            return other.overlaps(self)
        if not (self.width and self.height and other.width and other.height):
            return False
        if not (self.angle or other.angle):
            return (
                self.x + SLACK < other.x + other.width
                and other.x + SLACK < self.x + self.width
                and self.y + SLACK < other.y + other.height
                and other.y + SLACK < self.y + self.height
            )
        (x, y), (x2, y2) = self.centre(), other.centre()
        # Two convex shapes are apart exactly when the direction of some edge separates them.
        return all(
            abs((x2 - x) * dx + (y2 - y) * dy) + SLACK < self.reach(dx, dy) + other.reach(dx, dy)
            for c, s in (self.axis(), other.axis())
            for dx, dy in ((c, s), (-s, c))
        )


class Disc(NamedTuple):
    x: float
    y: float
    radius: float

    def bounds(self) -> tuple[float, float, float, float]:
        x, y, radius = self
        return x - radius, y - radius, x + radius, y + radius

    def holds(self, x: float, y: float) -> bool:
        return hypot(x - self.x, y - self.y) < self.radius

    def nearest(self, x: float, y: float) -> Point:
        away = hypot(x - self.x, y - self.y)
        share = self.radius / away if away > self.radius else 1
        return self.x + (x - self.x) * share, self.y + (y - self.y) * share

    def extremes(self) -> list[Point]:
        return [(self.x, self.y)]

    def entry(self, start: Point, end: Point) -> tuple[float, Point] | None:
        x, y, dx, dy = start[0] - self.x, start[1] - self.y, end[0] - start[0], end[1] - start[1]
        squared, along = dx * dx + dy * dy, x * dx + y * dy
        room = along * along - squared * (x * x + y * y - self.radius**2)
        if room < 0 or not squared or not self.radius:
            return None
        share = (-along - sqrt(room)) / squared
        normal = (x + dx * share) / self.radius, (y + dy * share) / self.radius
        return (share, normal) if 0 <= share <= 1 else None

    def overlaps(self, other: "Box | Disc") -> bool:
        return dist(other.nearest(self.x, self.y), (self.x, self.y)) + SLACK < self.radius
