"""The target cursor."""

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import PLACE, fold
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World


@command("WaitTargetObject")
def wait_target_object(world: World, object: Arg, second: Arg | None = None) -> None:
    """Set the answer to the next cursor, or to the next two.

    No `WaitTarget` command waits. Each replaces the answers that are left from the one before,
    and answers a cursor that is up already.
    """
    objects = (object,) if second is None else (object, second)
    world.client.aim(*map(world.client.thing, objects))


@command("WaitTargetSelf")
def wait_target_self(world: World) -> None:
    """Answer the next cursor with the character."""
    world.client.aim(world.player)


@command("WaitTargetLast")
def wait_target_last(world: World) -> None:
    """Answer the next cursor with the last object or tile that was targeted."""
    world.client.aim(world.client.last_target)


@command("WaitTargetType")
def wait_target_type(world: World, type: Arg, colour: Arg | None = None) -> None:
    """Answer the next cursor with a carried item of a type."""
    _aim_at_first(world, world.client.matching(world.player.carried(), type, colour))


@command("WaitTargetGround")
def wait_target_ground(world: World, type: Arg, colour: Arg | None = None) -> None:
    """Answer the next cursor with the nearest object of a type on the ground."""
    _aim_at_first(world, world.client.matching(world.client.nearby(), type, colour))


@command("WaitTargetTile")
def wait_target_tile(
    world: World, tile: Arg, x: Arg | None = None, y: Arg | None = None, z: Arg | None = None
) -> None:
    """Answer the next cursor with the ground at x, y, z, or with `lasttile`.

    The world has no map, so the number of the tile makes no difference.
    """
    if x is not None and y is not None:
        world.client.aim(tile_at(x, y, z))
    elif x is None and fold(str(tile)) == "lasttile":
        world.client.aim(world.client.last_tile)
    else:
        raise tercet.ScriptError("it takes a tile with x, y and z, or `lasttile` alone")


@command("Targeting")
def targeting(world: World) -> int:
    """0 with no cursor up, 1 with the server's, and 2 with the client's own."""
    return world.client.cursor.owner if world.client.cursor else 0


@command("CancelTarget")
def cancel_target(world: World) -> None:
    """Put away the cursor, and drop the answers that were set for the next ones."""
    world.client.cursor = None
    world.client.answers.clear()


def tile_at(x: Arg, y: Arg, z: Arg | None) -> Tile:
    tile = Tile(number(x, "x"), number(y, "y"), number(z or 0, "z"))
    for (axis, (least, most)), value in zip(PLACE.items(), tile, strict=True):
        if not least <= value <= most:
            raise tercet.ScriptError(f"{axis} must be from {least} to {most}, but it is {value}")
    return tile


def _aim_at_first(world: World, found: list[Thing]) -> None:
    world.client.aim(found[0] if found else None)
