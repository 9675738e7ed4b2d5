"""Walking and keys. A step takes 0.4 s, or 0.2 s at a run, and half of that on a mount."""

import math

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.paths import DIRECTIONS, find_path
from tercet.hosts.ultima.plan import PLACE
from tercet.hosts.ultima.things import Tile
from tercet.hosts.ultima.world import World

MAX_REPEATS = 100
_STEP_SECONDS = 0.4
_KEY_MILLISECONDS = 105
_LOOSEST = 20
_CONFIRMED, _BLOCKED, _REFUSED = 7, 3, 0
# The map is drawn turned by an eighth, so the key for up walks north-west.
_KEY_DIRECTIONS = {33: 0, 34: 2, 35: 4, 36: 6, 37: 5, 38: 7, 39: 1, 40: 3}


@command("NewMoveXY MoveXY")
def move_to(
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
    accuracy_z: Arg | None = None,
    avoid_mobiles: Arg | None = None,
    open_doors: Arg | None = None,
    stop_on_stuck: Arg | None = None,
) -> int:
    """Walk round what is `blocked` to within `accuracy` tiles of a place. Gives 1 if it got there.

    The Sub named by `stepCallback` gets x, y and z after each step, and stops the walk by giving 0.
    A limit of 0 is none. The ground is flat, and has no doors, so the last three change nothing.
    """
    client, start = world.client, world.player.tile()
    goal = Tile(number(xdst, "x"), number(ydst, "y"), start.z)
    slack, run = min(max(number(accuracy, "accuracy"), 0), _LOOSEST), flag(running)
    end, steps = world.now + _limit(timeout) / 1000, _limit(max_steps)
    if not _on_map(goal.x, goal.y) or start.distance(goal) > _limit(max_distance):
        return 0
    path = find_path(start, goal, slack, world.plan.blocked)
    if path is None:
        world.note(f"there is no way to {goal.x}, {goal.y}")
        return 0
    client.route = path
    try:
        for taken, direction in enumerate(path):
            here = world.player.tile()
            if taken >= steps or world.now >= end or not _can_walk(world):
                break
            tercet.sleep(_pace(world, run))
            # Another sub's walk, or a rule that moves the character, ends this one.
            if client.route is not path or world.player.tile() != here:
                break
            _step(world, direction)
            told = step_callback not in ("", "0")
            if told and tercet.current_script().call(step_callback, *world.player.tile()) == 0:
                return 0
    finally:
        if client.route is path:
            client.route = None
    return int(world.player.tile().distance(goal) <= slack)


@command("MoveXYZ")
def move_to_height(
    world: World, xdst: Arg, ydst: Arg, zdst: Arg, accuracy_xy: Arg, accuracy_z: Arg, running: Arg
) -> int:
    """Walk as `NewMoveXY` does. Gives 1 only if the height is near enough too."""
    level = abs(world.player.stats["z"] - number(zdst, "z")) <= number(accuracy_z, "accuracy")
    return int(level and move_to(world, xdst, ydst, 1, accuracy_xy, running))


@command("IsMoving Moving")
def is_moving(world: World) -> int:
    """1 while some sub is walking to a place, else 0."""
    return int(world.client.route is not None)


@command("MoverStop")
def stop_moving(world: World) -> None:
    """End a walk to a place."""
    world.client.route = None


@command("Step")
def step(world: World, direction: Arg, running: Arg) -> int:
    """Turn to a direction, from 0 for north to 7, or take a step if facing it already.

    Gives 7 for either, 3 if the tile is `blocked`, and 0 if the character cannot move.
    """
    way = number(direction, "direction") & 7
    if not _can_walk(world):
        return _REFUSED
    if world.player.stat("direction") != way:
        world.set_stat(world.player, "direction", way)
        return _CONFIRMED
    tercet.sleep(_pace(world, flag(running)))
    return _CONFIRMED if _step(world, way) else _BLOCKED


@command("Press KeyPress")
def press(world: World, key: Arg, count: Arg = 1, delay: Arg | None = None) -> None:
    """Press a key, by its code, and wait `delay`: by default 105 ms, or none in `injection`.

    The world's `press` rules hear it. Codes 33 to 40 each walk one tile, unless it is `blocked`:
    north, east, south, west, south-west, north-west, north-east and south-east.
    """
    code, repeats = number(key, "key"), number(count, "count")
    pause = _KEY_MILLISECONDS * (not world.old) if delay is None else number(delay, "delay")
    if repeats > MAX_REPEATS:
        raise tercet.ScriptError(f"a key may be repeated at most {MAX_REPEATS} times")
    for _ in range(repeats):
        if not world.server.hears("press"):
            return
        if code in _KEY_DIRECTIONS and _can_walk(world):
            _step(world, _KEY_DIRECTIONS[code])
        world.server.answer("press", str(code))
        if pause > 0:
            tercet.sleep(pause / 1000)


@command("LClick RClick LDblClick RDblClick")
def click_screen(world: World, x: Arg, y: Arg) -> None:
    """Click on the screen. There is none here, so it shows only in the trace."""


def _limit(value: Arg) -> float:
    most = number(value, "limit")
    return most if most > 0 else math.inf


def _on_map(x: int, y: int) -> bool:
    least, most = PLACE["x"]
    return least <= x <= most and least <= y <= most


def _can_walk(world: World) -> bool:
    return bool(world.player.stats["online"] and not world.player.stats["paralyzed"])


def _pace(world: World, running: bool) -> float:
    return _STEP_SECONDS / (1 + running) / (2 if world.player.worn("Mount") else 1)


def _step(world: World, direction: int) -> bool:
    player, (east, south) = world.player, DIRECTIONS[direction]
    x, y = player.stats["x"] + east, player.stats["y"] + south
    player.stats["direction"] = direction
    if (x, y) in world.plan.blocked or not _on_map(x, y):
        world.note(f"{x}, {y} is blocked")
        return False
    world.set_stat(player, "x", x)
    world.set_stat(player, "y", y)
    return True
