"""The target cursor. No `WaitTarget` command waits. Each queues an answer for the next cursor, or
for one that is up. In `injection`, it first empties the queue."""

import tercet
from tercet.hosts.ultima.client import ANY, SERVERS, Target, TypedTile, number
from tercet.hosts.ultima.commands.filters import in_range, of_notoriety, tell_none_found
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.plan import PLACE, fold, numeral
from tercet.hosts.ultima.things import Thing, Tile
from tercet.hosts.ultima.world import World

_NO_TARGET = "No item found. Next target request will be canceled"
"""Injection's very words, which old macros look for in the journal."""


@command("WaitTargetObject")
def wait_target_object(world: World, id: Arg) -> None:
    """Queue an object."""
    world.client.aim(world.client.thing(id))


@command("WaitTargetObject")
def wait_target_objects(world: World, id1: Arg, id2: Arg) -> None:
    """Queue two objects, for the next two cursors."""
    world.client.aim(world.client.thing(id1), world.client.thing(id2))


@command("WaitTargetSelf")
def wait_target_self(world: World) -> None:
    """Queue the character."""
    world.client.aim(world.player)


@command("WaitTargetLast")
def wait_target_last(world: World) -> None:
    """Queue `lasttarget` or, in `injection`, the last object or tile that was targeted."""
    world.client.aim(world.client.last_target if world.old else world.client.thing("lasttarget"))


@command("WaitTargetType")
def wait_target_type(world: World, type: Arg, color: Arg = ANY) -> None:
    """Queue an item of a type from the backpack. With none, the next cursor is cancelled."""
    holder = world.player if world.old else world.things.backpack
    found = _first(world.client.matching(holder.carried(), type, color))
    if found is None and world.old:
        world.write(_NO_TARGET)
    elif found is None:
        tell_none_found(world)
    world.client.aim(found)


@command("WaitTargetGround")
def wait_target_ground(world: World, type: Arg, color: Arg = ANY) -> None:
    """Queue the nearest item of a type on the ground. In `injection`, it may be a creature."""
    found = _on_ground(world, type, color)
    if found is None and world.old:
        world.write(_NO_TARGET)
    world.client.aim(found)


@command("WaitTargetObjectType")
def wait_target_object_type(world: World, id: Arg, type: Arg, color: Arg = ANY) -> None:
    """Queue an object, and then what `WaitTargetGround` would or, in `injection`, a carried one."""
    client = world.client
    if not world.old:
        targets = client.thing(id), _on_ground(world, type, color)
        client.aim(*(targets if all(targets) else [None]))
    elif found := client.matching(world.player.carried(), type, color):
        client.aim(client.thing(id), found[0])
    else:
        tell_none_found(world)


@command("WaitTarget")
def wait_target(
    world: World,
    target: Arg,
    type: Arg = ANY,
    color: Arg = ANY,
    distance: Arg = ANY,
    notoriety: Arg = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
) -> None:
    """Queue an object or, for the target 0 or -1, the nearest that passes the filters.

    If none passes, it empties the queue.
    """
    if not is_open(target):
        wait_target_object(world, target)
        return
    near = in_range(world, "ground", distance, max_z, nearest)
    if found := world.client.matching(of_notoriety(world, near, notoriety), type, color):
        world.client.aim(found[0])
    else:
        cancel_wait_target(world)


@command("WaitTargetTile")
def wait_target_last_tile(world: World, selector: Arg) -> None:
    """With `lasttile`, queue the last tile that was targeted.

    In `uo`, targeting an object other than the character puts that tile off the map.
    """
    if fold(str(selector)) != "lasttile":
        raise tercet.ScriptError("it takes a tile with x, y and z, or `lasttile` alone")
    world.client.aim(world.client.last_tile)


@command("WaitTargetTile")
def wait_target_place(world: World, x: Arg, y: Arg, z: Arg) -> None:
    """Queue a tile. In `injection`, three arguments are the tile's type, x and y."""
    world.client.aim(_typed(x, y, z, 0) if world.old else tile_at(x, y, z))


@command("WaitTargetTile")
def wait_target_tile(world: World, type: Arg, x: Arg, y: Arg, z: Arg) -> None:
    """Queue a tile. The world has no map, so only `LastTile` heeds its type."""
    world.client.aim(_typed(type, x, y, z))


@command("WaitTargetXYZ")
def wait_target_xyz(world: World, x: Arg, y: Arg, z: Arg) -> None:
    """Queue a tile."""
    world.client.aim(tile_at(x, y, z))


@command("IsWaitTargetActive Waiting")
def is_queued(world: World) -> int:
    """1 while an answer is queued, else 0."""
    return int(bool(world.client.answers))


@command("CancelWaitTarget")
def cancel_wait_target(world: World) -> None:
    """Empty the queue."""
    world.client.answers.clear()


@command("CancelTarget")
def cancel_target(world: World) -> None:
    """Put away the cursor, and empty the queue."""
    world.client.cursor = None
    cancel_wait_target(world)


@command("Target")
def target(world: World, object: Arg | None = None) -> None:
    """Queue an object or, with none, do as `CancelTarget` does."""
    if object is None:
        cancel_target(world)
    else:
        wait_target_object(world, object)


@command("Target")
def target_by_key(world: World, target_key: Arg, target: Arg) -> None:
    """Answer the server's cursor with an object or `lasttile`, if `TargetID` is that key."""
    client = world.client
    aimed = client.last_tile if fold(str(target)) == "lasttile" else client.thing(target)
    _answer_now(world, aimed, number(target_key, "key"))


@command("Target")
def target_in_full(
    world: World, target_key: Arg, target: Arg, target_type: Arg, type: Arg, x: Arg, y: Arg, z: Arg
) -> None:
    """Do the same with the object if `targetType` is 0, and else with the tile."""
    is_tile = number(target_type, "type of target")
    aimed = _typed(type, x, y, z) if is_tile else world.client.thing(target)
    _answer_now(world, aimed, number(target_key, "key"))


@command("TargetID")
def target_id(world: World) -> int:
    """The number of the server's cursor that is up, or 0. Each cursor has a new one."""
    return world.client.cursor.id if world.client.cursor else 0


@command("Targeting TargetPresent")
def targeting(world: World) -> int:
    """1 while a cursor is up, else 0. In `injection`, the client's own cursor gives 2."""
    cursor = world.client.cursor
    return 0 if cursor is None else cursor.owner if world.old else 1


@command("WaitForTarget")
def wait_for_target(world: World, max_wait_time_ms: Arg) -> int:
    """Wait for a cursor. Gives 1, or 0 at the limit."""
    return world.wait_for(lambda: world.client.cursor, number(max_wait_time_ms, "time"))


@command("TargetToObject")
def target_object(world: World, obj_id: Arg) -> None:
    """Answer the server's cursor with an object, if it is up."""
    _answer_now(world, world.client.thing(obj_id))


@command("TargetToXYZ")
def target_place(world: World, x: Arg, y: Arg, z: Arg) -> None:
    """Answer the server's cursor with a tile, if it is up."""
    _answer_now(world, tile_at(x, y, z))


@command("TargetToTile")
def target_tile(world: World, tile: Arg, x: Arg, y: Arg, z: Arg) -> None:
    """Do as `TargetToXYZ` does, with a type for the tile."""
    _answer_now(world, _typed(tile, x, y, z))


@command("LastTargetX")
def last_target_x(world: World) -> int:
    """How far east the last target was when it was chosen."""
    return world.client.last_place.x


@command("LastTargetY")
def last_target_y(world: World) -> int:
    """How far south the last target was when it was chosen."""
    return world.client.last_place.y


@command("LastTile")
def last_tile(world: World, index: Arg | None = None) -> int | str:
    """Of the last target: 0 is its type, 1 x, 2 y and 3 z. With no index, all four as text.

    In `uo`, an object has the x and y 65535.
    """
    fields = world.client.tile_fields
    if index is None:
        return " ".join(map(str, fields))
    place = number(index, "index")
    if not 0 <= place < len(fields):
        raise tercet.ScriptError(f"the index must be from 0 to 3, but it is {place}")
    return fields[place]


def tile_at(x: Arg, y: Arg, z: Arg) -> Tile:
    tile = Tile(number(x, "x"), number(y, "y"), number(z, "z"))
    for (axis, (least, most)), value in zip(PLACE.items(), tile, strict=True):
        if not least <= value <= most:
            raise tercet.ScriptError(f"{axis} must be from {least} to {most}, but it is {value}")
    return tile


def is_open(target: Arg) -> bool:
    """Whether a target is left for the command's filters to find."""
    return numeral(str(target)) in (0, ANY)


def _typed(type: Arg, x: Arg, y: Arg, z: Arg) -> Tile:
    tile = TypedTile(*tile_at(x, y, z))
    tile.type = (numeral(str(type)) or 0) & 0xFFFF
    return tile


def _first(found: list[Thing]) -> Thing | None:
    return found[0] if found else None


def _on_ground(world: World, type: Arg, colour: Arg) -> Thing | None:
    near = [thing for thing in world.client.nearby() if world.old or not thing.kind.creature]
    return _first(world.client.matching(near, type, colour))


def _answer_now(world: World, target: Target | None, key: int | None = None) -> None:
    cursor = world.client.cursor
    if cursor is None or cursor.owner != SERVERS:
        world.note("no cursor of the server's is up")
    elif key not in (None, cursor.id):
        world.note(f"the cursor that is up has the key {cursor.id}")
    else:
        world.check_room()
        world.client.answer(target)
