"""Finds a way across flat ground, by A*."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

import tercet
from tercet.hosts.ultima.plan import PLACE
from tercet.hosts.ultima.things import Tile

DIRECTIONS = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
"""East and south for each direction, clockwise from north."""
MAX_TILES = 10_000
"""How many a search tries before it gives up, as the client's does."""
_STEPS_PER_TILE = 100
_EDGE = PLACE["x"][1]

Place = tuple[int, int]
_State = tuple[int, int, int]
"""A place, and the way that it is faced if turning costs anything."""


class Ground(NamedTuple):
    shut: Callable[[Place], bool]
    corners: tuple[int, ...] = ()
    """How many shut tiles a diagonal step may brush: 1, 2, both or neither."""

    def allows(self, x: int, y: int, direction: int) -> bool:
        east, south = DIRECTIONS[direction]
        if not on_map(x + east, y + south) or self.shut((x + east, y + south)):
            return False
        brushed = east and south and self.shut((x + east, y)) + self.shut((x, y + south))
        return not brushed or brushed in self.corners


class Costs(NamedTuple):
    straight: int = 10
    diagonal: int = 14
    """With 0, there are no such steps."""
    turn: int = 0


class Squares:
    """The tiles within a radius of some places that are near one another, as a row of bits each."""

    def __init__(self, radii: Mapping[Place, int]) -> None:
        self._west = min((x - radius for (x, _), radius in radii.items()), default=0)
        self._rows: defaultdict[int, int] = defaultdict(int)
        for (x, y), radius in radii.items():
            tercet.charge(radius)
            strip = ((2 << 2 * radius) - 1) << (x - radius - self._west)
            for row in range(y - radius, y + radius + 1):
                self._rows[row] |= strip

    def __contains__(self, place: Place) -> bool:
        x, y = place
        return y in self._rows and x >= self._west and bool(self._rows[y] >> (x - self._west) & 1)


def on_map(x: int, y: int) -> bool:
    return 0 <= x <= _EDGE and 0 <= y <= _EDGE


def heading(start: Tile, goal: Tile) -> int | None:
    """Return the direction of a goal, which is diagonal unless it is straight ahead."""
    signs = tuple((to > at) - (to < at) for at, to in ((start.x, goal.x), (start.y, goal.y)))
    return DIRECTIONS.index(signs) if any(signs) else None


def beside(tile: Tile, direction: int) -> Tile:
    east, south = DIRECTIONS[direction]
    return Tile(tile.x + east, tile.y + south, tile.z)


def find_path(
    start: Tile,
    goal: Tile,
    slack: int,
    ground: Ground,
    costs: Costs,
    *,
    facing: int = 0,
    most: int = MAX_TILES,
) -> list[int] | None:
    """Return the direction of each step to within `slack` tiles of `goal`."""
    straight, diagonal, turn = costs

    def estimate(x: int, y: int) -> int:
        less, more = sorted(max(abs(gap) - slack, 0) for gap in (x - goal.x, y - goal.y))
        return straight * (more - less) + (diagonal or 2 * straight) * less

    origin = start.x, start.y, facing if turn else 0
    spent, came = {origin: 0}, dict[_State, tuple[_State, int]]()
    # Of two that promise the same, the nearer is tried first, so open ground costs a tile a step.
    frontier = [(0, estimate(start.x, start.y), origin)]
    for _ in range(most):
        if not frontier:
            break
        tercet.charge(_STEPS_PER_TILE)
        _, left, state = heapq.heappop(frontier)
        if not left:
            return _retraced(came, state)
        x, y, faced = state
        for direction in range(0, len(DIRECTIONS), 1 if diagonal else 2):
            east, south = DIRECTIONS[direction]
            after = x + east, y + south, direction if turn else 0
            cost = spent[state] + (diagonal if east and south else straight)
            cost += turn * (direction != faced)
            if cost < spent.get(after, cost + 1) and ground.allows(x, y, direction):
                spent[after], came[after] = cost, (state, direction)
                left = estimate(x + east, y + south)
                heapq.heappush(frontier, (cost + left, left, after))
    return None


def _retraced(came: dict[_State, tuple[_State, int]], state: _State) -> list[int]:
    path = []
    while state in came:
        state, direction = came[state]
        path.append(direction)
    return path[::-1]
