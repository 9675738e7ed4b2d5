"""Walking to a place. A step takes 0.4 s, or 0.2 s at a run, and half of that on a mount."""

import math
from typing import NamedTuple

import tercet
from tercet.hosts.ultima.client import clamped, number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.paths import Costs, beside, find_path, heading, on_map
from tercet.hosts.ultima.plan import PLACE, numeral, signed
from tercet.hosts.ultima.tables import clip
from tercet.hosts.ultima.things import Tile
from tercet.hosts.ultima.world import World

_LOOSEST = 20
_ANY_HEIGHT = 255
_MAX_DETOURS = 8
_MAX_TURN_COST = 100_000
_MAX_LISTED_TILES = 4096
# The fewest steps and, of such ways, the one with the fewest diagonals.
_FEWEST_STEPS = Costs(_MAX_LISTED_TILES, _MAX_LISTED_TILES + 1)
_NO_DIAGONALS = Costs(diagonal=0)
_PUSH_SECONDS = 30
_RETRY_SECONDS = 0.075


class _Trip(NamedTuple):
    goal: Tile
    slack: int
    height_slack: int
    running: bool
    milliseconds: float
    steps: float
    avoid_creatures: bool
    callback: str = ""

    def ends_at(self, tile: Tile) -> bool:
        level = abs(tile.z - self.goal.z) <= self.height_slack
        return level and tile.distance(self.goal) <= self.slack


@command("NewMoveXY")
def move_within_limits(
    world: World,
    xdst: Arg,
    ydst: Arg,
    optimized: Arg,
    accuracy: Arg,
    running: Arg,
    step_callback: str = "",
    timeout: Arg = 0,
    max_steps: Arg = 0,
    max_distance: Arg = 0,
    accuracy_z: Arg = _ANY_HEIGHT,
    avoid_mobiles: Arg | None = None,
    open_doors: Arg | None = None,
    stop_on_stuck: Arg | None = None,
) -> int:
    """Walk as `MoveXY` does, within limits. A limit of 0 is none.

    The Sub named by `stepCallback` gets x, y and z after each step, and stops the walk by giving 0.
    There are no doors, and a walk that is stuck always ends, so the last two change nothing.
    """
    start = world.player.tile()
    goal = Tile(number(xdst, "x"), number(ydst, "y"), start.z)
    if numeral(step_callback):
        raise tercet.ScriptError(
            f"the callback must be the name of a Sub, but it is {clip(step_callback)}",
            'For none, write 0 or ""',
        )
    trip = _trip(world, goal, accuracy, accuracy_z, running, timeout, max_steps, avoid_mobiles)
    if start.distance(goal) > _limit(max_distance):
        return 0
    return _walk(world, trip._replace(callback="" if step_callback == "0" else step_callback))


@command("MoveXY")
def move_to(world: World, xdst: Arg, ydst: Arg, optimized: Arg, accuracy: Arg, running: Arg) -> int:
    """Walk round what is `blocked` to within `accuracy` tiles of a place. Gives 1 if it got there.

    The way is always a shortest one, so `optimized` changes nothing.
    """
    return move_within_limits(world, xdst, ydst, optimized, accuracy, running)


@command("MoveXYZ")
def move_to_height(
    world: World,
    x: Arg,
    y: Arg,
    z: Arg,
    accuracy_x_y: Arg,
    accuracy_z: Arg,
    running: Arg,
    timeout: Arg = 0,
    max_steps: Arg = 0,
    avoid_mobiles: Arg | None = None,
    open_doors: Arg | None = None,
) -> int:
    """Walk as `NewMoveXY` does. The ground is flat, so there is no way to another height."""
    goal = Tile(number(x, "x"), number(y, "y"), number(z, "z"))
    trip = _trip(world, goal, accuracy_x_y, accuracy_z, running, timeout, max_steps, avoid_mobiles)
    return _walk(world, trip)


@command("PMove")
def push_to(world: World, target_x: Arg, target_y: Arg) -> None:
    """Walk straight at a place, round nothing. After 30 s it gives up, and the journal says so."""
    walker, end = world.walker, world.now + _PUSH_SECONDS
    goal = Tile(number(target_x, "x"), number(target_y, "y"), 0)
    walker.finish_queue()
    ground = walker.ground()
    while (way := heading(here := world.player.tile(), goal)) is not None:
        if world.now >= end:
            world.write(f"PMove did not get to {goal.x}, {goal.y}.")
            return
        if walker.keys_enabled and walker.able() and ground.allows(here.x, here.y, way):
            walker.stride(False)
            if walker.able() and world.player.tile() == here:
                walker.step(way)
        else:
            tercet.sleep(_RETRY_SECONDS)


@command("PMove")
def push_to_height(world: World, x: Arg, y: Arg, z: Arg) -> None:
    """Walk straight at a place. The height changes nothing."""
    push_to(world, x, y)


@command("MoveOff CancelMove")
def forbid_pushing(world: World) -> None:
    """Let `PMove` take no step until `MoveOn`. Other ways of walking go on."""
    world.walker.keys_enabled = False


@command("MoveOn")
def allow_pushing(world: World) -> None:
    """Let `PMove` take steps again."""
    world.walker.keys_enabled = True


@command("IsMoving Moving Move")
def is_moving(world: World) -> int:
    """1 while some sub is walking to a place or a step is under way, else 0."""
    return int(world.walker.moving)


@command("MoverStop")
def stop_moving(world: World) -> None:
    """End a walk of `MoveXY`, `NewMoveXY` or `MoveXYZ`."""
    world.walker.route = None


@command("GetPathArray")
def path_to(world: World, xdst: Arg, ydst: Arg, optimized: Arg, accuracy: Arg) -> list[list[int]]:
    """The way of the fewest steps to a place, as `[x, y, z]` for each tile from the character's.

    It has diagonal steps only if `optimized`. If 4,096 tiles are tried in vain, it is empty.
    """
    tiles, slack = [world.player.tile()], clamped(accuracy, "accuracy", _LOOSEST)
    goal = Tile(number(xdst, "x"), number(ydst, "y"), 0)
    costs = _FEWEST_STEPS if flag(optimized) else _NO_DIAGONALS
    if not on_map(goal.x, goal.y):
        return []
    path = find_path(tiles[0], goal, slack, world.walker.ground(), costs, most=_MAX_LISTED_TILES)
    if path is None:
        return []
    for direction in path:
        tiles.append(beside(tiles[-1], direction))
    return [list(tile) for tile in tiles]


@command("IsWorldCellPassable")
def is_passable(
    world: World,
    curr_x: Arg,
    curr_y: Arg,
    curr_z: Arg,
    dest_x: Arg,
    dest_y: Arg,
    dest_z: Arg,
    world_num: Arg,
) -> list[int]:
    """Two numbers: 1 if a step on this map leads from one tile to the other, or 0; and `currZ`."""
    start = Tile(number(curr_x, "x"), number(curr_y, "y"), number(curr_z, "z"))
    goal = Tile(number(dest_x, "x"), number(dest_y, "y"), number(dest_z, "z"))
    near = _in_world(start) and start.distance(goal) <= 1
    if number(world_num, "map") != world.player.stat("map") or not near:
        return [0, signed(start.z)]
    way = heading(start, goal)
    ground = world.walker.bare_ground()
    return [int(way is None or ground.allows(start.x, start.y, way)), start.z]


def _trip(
    world: World,
    goal: Tile,
    accuracy: Arg,
    accuracy_z: Arg,
    running: Arg,
    timeout: Arg,
    max_steps: Arg,
    avoid_mobiles: Arg | None,
) -> _Trip:
    through = world.walker.options["moveThroughNPC"]
    return _Trip(
        goal,
        clamped(accuracy, "accuracy", _LOOSEST),
        clamped(accuracy_z, "accuracy", _ANY_HEIGHT),
        flag(running),
        _limit(timeout),
        _limit(max_steps),
        not through if avoid_mobiles is None else flag(avoid_mobiles),
    )


def _walk(world: World, trip: _Trip) -> int:
    walker, player, goal = world.walker, world.player, trip.goal
    if not _in_world(goal) or not walker.willing():
        return 0
    walker.finish_queue()
    if trip.ends_at(player.tile()):
        return 1
    ground, end = walker.ground(trip.avoid_creatures), world.now + trip.milliseconds / 1000
    costs = Costs(turn=min(walker.options["moveTurnCost"], _MAX_TURN_COST))

    def plan() -> list[int]:
        """Return the steps from here, the first one last."""
        here, path = player.tile(), None
        if abs(here.z - goal.z) <= trip.height_slack:
            path = find_path(here, goal, trip.slack, ground, costs, facing=player.stat("direction"))
        if path is None:
            world.note(f"there is no way to {goal.x}, {goal.y}")
        return (path or [])[::-1]

    ahead, here = plan(), player.tile()
    if not ahead:
        return 0
    taken, detours = 0, 0 if world.old else _MAX_DETOURS
    route = walker.route = object()
    try:
        while ahead and taken < trip.steps and world.now < end:
            if not walker.able() or not walker.willing():
                break
            tercet.sleep(walker.pace(trip.running))
            if walker.route is not route:
                break
            if player.tile() != here:
                # A rule or another sub has moved the character.
                ahead, here = plan() if detours else [], player.tile()
                detours -= 1
                continue
            walker.step(ahead.pop(), trip.running)
            taken, here = taken + 1, player.tile()
            if trip.callback and tercet.current_script().call(trip.callback, *here) == 0:
                return 0
    finally:
        if walker.route is route:
            walker.route = None
    return int(trip.ends_at(player.tile()))


def _limit(value: Arg) -> float:
    most = number(value, "limit")
    return most if most > 0 else math.inf


def _in_world(tile: Tile) -> bool:
    lowest, highest = PLACE["z"]
    return on_map(tile.x, tile.y) and lowest <= tile.z <= highest
