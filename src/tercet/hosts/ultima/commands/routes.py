"""Options of walking, and places to keep out of. A walk keeps the way that it started with."""

import tercet
from tercet.hosts.ultima.client import ANY, MAX_NAMES, check_room, number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.plan import GREATEST
from tercet.hosts.ultima.world import World

MAX_BAD_PLACES = 10_000
_WORD = 0xFFFF
_MAX_RADIUS = 255
_SWITCHES = {
    "moveThroughCorner": "whether a way may cut one blocked corner. At first 0",
    "moveBetweenTwoCorners": "whether a way may pass between two blocked corners. At first 0",
    "moveExitOnDisconnect": "whether a walk fails offline even if it needs no step. At first 1",
    "moveOpenDoor": "whether a walk opens doors, of which there are none here. At first 0",
}
_AMOUNTS = {
    "moveCheckStamina": "the least stamina for walking. At first 1, or 0 in `injection`",
    "moveThroughNPC": "whether a way may lead through creatures. At first 1000, and 0 forbids it",
    "moveTurnCost": "what a turn adds to a way, where a step is 10 and a diagonal 14. At first 0",
    "moveHeuristicMult": "the search's haste, at first 93. It changes nothing here",
}


def _declare(name: str, meaning: str) -> None:
    @command(name, f"Set or give {meaning}.")
    def option(world: World, value: Arg | None = None) -> int:
        options = world.walker.options
        if value is not None:
            given = int(flag(value)) if name in _SWITCHES else number(value, "value")
            options[name] = min(max(given, 0), GREATEST)
        return options[name]


for _name, _meaning in (_SWITCHES | _AMOUNTS).items():
    _declare(_name, _meaning)


@command("AlwaysRun")
def always_runs(world: World) -> int:
    """1 if every step is taken at a run, else 0."""
    return int(world.walker.always_runs)


@command("AlwaysRun")
def set_always_run(world: World, enabled: Arg) -> None:
    """Take every step at a run, or only those that ask for it."""
    world.walker.always_runs = flag(enabled)


@command("SetBadLocation")
def ban_place(world: World, x: Arg, y: Arg) -> None:
    """Keep walks to a place, and `GetPathArray`, off a tile. Single steps still go there."""
    places, place = world.walker.bad_places, (_within(x, "x", 0, _WORD), _within(y, "y", 0, _WORD))
    if place not in places:
        check_room(places, MAX_BAD_PLACES, f"{MAX_BAD_PLACES:,} bad locations")
    places.add(place)


@command("ClearBadLocationList")
def allow_places(world: World) -> None:
    """Forget every `SetBadLocation`."""
    world.walker.bad_places.clear()


@command("SetBadObject")
def ban_objects(world: World, obj_type: Arg, color: Arg, radius: Arg) -> None:
    """Keep walks off all tiles within `radius` of items of a type and a colour. -1 is any.

    It holds for the items on the ground within 24 tiles of where a walk starts.
    """
    type_, hue = _within(obj_type, "type", ANY, _WORD), _within(color, "colour", ANY, _WORD)
    tiles, radii = _within(radius, "radius", 0, _MAX_RADIUS), world.walker.bad_objects
    key = ANY if type_ == _WORD else type_, ANY if hue == _WORD else hue
    if key not in radii:
        check_room(radii, MAX_NAMES, f"{MAX_NAMES:,} bad objects")
    radii[key] = max(tiles, radii.get(key, 0))


@command("ClearBadObjectList")
def allow_objects(world: World) -> None:
    """Forget every `SetBadObject`."""
    world.walker.bad_objects.clear()


def _within(value: Arg, meaning: str, least: int, most: int) -> int:
    result = number(value, meaning)
    if not least <= result <= most:
        raise tercet.ScriptError(
            f"the {meaning} must be from {least} to {most}, but it is {result}"
        )
    return result
