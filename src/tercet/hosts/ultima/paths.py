"""Finds a way across flat ground, by A*."""

import heapq
from collections.abc import Container

import tercet
from tercet.hosts.ultima.things import Tile

DIRECTIONS = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
"""East and south for each direction, clockwise from north."""
MAX_TILES = 10_000
"""How many a search tries before it gives up, as the client's does."""
_STRAIGHT, _DIAGONAL = 10, 14
_STEPS_PER_TILE = 100

_Place = tuple[int, int]


def find_path(start: Tile, goal: Tile, slack: int, blocked: Container[_Place]) -> list[int] | None:
    """Return the direction of each step to within `slack` tiles of `goal`. It cuts no corner."""

    def estimate(x: int, y: int) -> int:
        less, more = sorted(max(abs(gap) - slack, 0) for gap in (x - goal.x, y - goal.y))
        return _STRAIGHT * (more - less) + _DIAGONAL * less

    origin = start.x, start.y
    costs, came = {origin: 0}, dict[_Place, int]()
    # Of two that promise the same, the nearer is tried first, so open ground costs a tile a step.
    frontier = [(0, estimate(*origin), origin)]
    for _ in range(MAX_TILES):
        if not frontier:
            break
        tercet.charge(_STEPS_PER_TILE)
        _, left, (x, y) = heapq.heappop(frontier)
        if not left:
            return _retraced(came, (x, y))
        for direction, (east, south) in enumerate(DIRECTIONS):
            place = x + east, y + south
            cost = costs[x, y] + (_DIAGONAL if east and south else _STRAIGHT)
            sides = ((x + east, y), (x, y + south)) if east and south else ()
            shut = min(place) < 0 or any(each in blocked for each in (place, *sides))
            if not shut and cost < costs.get(place, cost + 1):
                costs[place], came[place], left = cost, direction, estimate(*place)
                heapq.heappush(frontier, (cost + left, left, place))
    return None


def _retraced(came: dict[_Place, int], place: _Place) -> list[int]:
    path = []
    while place in came:
        path.append(came[place])
        east, south = DIRECTIONS[came[place]]
        place = place[0] - east, place[1] - south
    return path[::-1]
