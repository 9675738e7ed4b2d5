"""Single steps, keys and clicks. A direction goes clockwise, from 0 for north to 7."""

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.paths import beside
from tercet.hosts.ultima.walker import MAX_QUEUED
from tercet.hosts.ultima.world import World

MAX_REPEATS = 100
_KEY_MILLISECONDS = 105
_CONFIRMED, _TIMED_OUT, _BLOCKED, _REFUSED = 7, 4, 3, 0
_QUEUE_TURNED, _QUEUE_REFUSED, _QUEUE_BLOCKED = 256, -1, -2
_ANSWER_MILLISECONDS = 10_000
# The map is drawn turned by an eighth, so the key for up walks north-west.
_KEY_DIRECTIONS = {33: 0, 34: 2, 35: 4, 36: 6, 37: 5, 38: 7, 39: 1, 40: 3}


@command("Step")
def step(world: World, direction: Arg, running: Arg) -> int:
    """Turn to a direction, or take a step if facing it already.

    Gives 7 for either, 3 if the tile is `blocked`, and 0 if the character cannot move.
    """
    walker, way, run = world.walker, number(direction, "direction") & 7, flag(running)
    walker.finish_queue()
    if not walker.able() or not walker.willing():
        return _REFUSED
    if world.player.stat("direction") != way:
        world.set_stat(world.player, "direction", way)
        return _CONFIRMED
    walker.stride(run)
    return _CONFIRMED if walker.step(way, run) else _BLOCKED


@command("StepQ")
def queue_step(
    world: World, direction: Arg, run: Arg, timeout: Arg = 0, queue: Arg = 1, wait_for_ack: Arg = 0
) -> int:
    """Queue a turn or a step, waiting up to `timeout` ms for one of the 5 places.

    Gives 256 for a turn, -2 if the tile is `blocked`, and -1 if there is no room or the character
    cannot move. A step gives its number, from 0 to 255; with `waitForAck`, 7 after the world's
    `lag`, or 4 if `timeout` is shorter. `queue` changes nothing.
    """
    walker, way, running = world.walker, number(direction, "direction") & 7, flag(run)
    patience, confirm = max(number(timeout, "timeout"), 0), flag(wait_for_ack)
    room = world.wait_for(lambda: len(walker.queue) < MAX_QUEUED, patience)
    if not room or not walker.able() or not walker.willing():
        return _QUEUE_REFUSED
    tile, facing = walker.predicted()
    if facing != way:
        walker.queue_turn(way)
        return _QUEUE_TURNED
    if not walker.is_open(beside(tile, way)):
        return _QUEUE_BLOCKED
    sequence = walker.queue_step(way, running)
    if not confirm:
        return sequence
    seconds = (patience or _ANSWER_MILLISECONDS) / 1000
    tercet.sleep(min(world.plan.lag, seconds))
    return _CONFIRMED if world.plan.lag <= seconds else _TIMED_OUT


def _declare_prediction(axis: str) -> None:
    @command(f"Predicted{axis.upper()}", f"The character's {axis} after the steps in the queue.")
    def predicted(world: World) -> int:
        return world.walker.predicted()[0]["xyz".index(axis)]


for _axis in "xyz":
    _declare_prediction(_axis)


@command("PredictedDirection")
def predicted_direction(world: World) -> int:
    """The way that the character will face after the steps in the queue."""
    return world.walker.predicted()[1]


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
        if code in _KEY_DIRECTIONS and world.walker.able():
            world.walker.step(_KEY_DIRECTIONS[code])
        world.server.answer("press", str(code))
        if pause > 0:
            tercet.sleep(pause / 1000)


@command("LClick RClick LDblClick RDblClick")
def click_screen(world: World, x: Arg, y: Arg) -> None:
    """Click on the screen. There is none here, so it shows only in the trace."""
