"""What the commands that search share: where they look, and how they read their filters."""

import re

import tercet
from tercet.hosts.ultima.client import ANY, number
from tercet.hosts.ultima.commands.table import Arg, flag, text
from tercet.hosts.ultima.plan import MAX_TEXT, fold, numeral
from tercet.hosts.ultima.tables import clip, shown_name
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

MAX_ALTERNATIVES = 256
_NO_FILTER = ("any", "-1", "65535", "0xffff")
_SEPARATOR = re.compile("[|,;]")


# Places


def is_ground(world: World, container: Arg, *, or_one: bool = True) -> bool:
    """In `uo`, 0 is the ground too, and to most commands so is 1."""
    word = fold(str(container))
    bits = None if world.old else numeral(word)
    return word == "ground" or (bits is not None and bits & 0xFFFFFFFF in (0, int(or_one)))


def check_name(world: World, container: Arg) -> None:
    if not world.old and not world.client.serial(container):
        raise tercet.ScriptError(
            f'the container "{clip(str(container))}" means no object',
            "Name one with `UO.AddObject`, or add it to the world file",
        )


def contents(
    world: World,
    container: Arg,
    distance: Arg = ANY,
    height: Arg = ANY,
    *,
    deep: bool,
    nearest: bool = True,
) -> list[Thing]:
    on_ground = is_ground(world, container)
    tiles = number(distance, "distance") if on_ground or not world.old else ANY
    if on_ground:
        return world.client.nearby(tiles, number(height, "height"), nearest=nearest)
    holder = world.player if fold(str(container)) == "my" else world.client.thing(container)
    if holder is None or world.server.locks(holder):
        return []
    if 0 <= tiles < world.things.distance(holder):
        return []
    return holder.carried() if deep else list(holder.contents)


def in_range(
    world: World,
    container: Arg,
    distance: Arg,
    height: Arg,
    nearest: Arg,
    *,
    with_self: bool = False,
) -> list[Thing]:
    """Return what is on the ground, or right inside a container that is itself within range."""
    client, ordered = world.client, flag(nearest)
    near = client.nearby(
        number(distance, "distance"),
        number(height, "height"),
        nearest=ordered,
        with_self=with_self or not is_ground(world, container),
    )
    if is_ground(world, container):
        return near
    holder = client.thing("backpack" if fold(str(container)) == "my" else container)
    if holder is None or world.server.locks(holder) or [*holder.holders()][-1] not in near:
        return []
    inside = list(holder.contents)
    return sorted(inside, key=lambda thing: thing.serial) if ordered else inside


def creatures(
    world: World,
    distance: Arg,
    height: Arg,
    nearest: Arg,
    notoriety: object,
    body: object = ANY,
    colour: Arg = ANY,
    *,
    with_self: bool = False,
) -> list[Thing]:
    near = in_range(world, "ground", distance, height, nearest, with_self=with_self)
    found = world.client.matching([thing for thing in near if thing.kind.creature], ANY, colour)
    words = _mask(body, "type")
    types = {world.client.type(word) for word in words if _is_type(world, word)} if words else {ANY}
    found = [thing for thing in found if ANY in types or thing.kind.type in types]
    return of_notoriety(world, found, notoriety)


def tell_none_found(world: World) -> None:
    """Old macros look for Injection's very words in the journal."""
    world.write("No item found." if world.old else "No item of that type was found.")


def serial_of(found: list[Thing]) -> int:
    """Return the first one's serial, or 0."""
    return found[0].serial if found else 0


# Filters


def alternatives(value: object, meaning: str) -> list[str]:
    """Read one value, or an array of them. An element that was never set does not count."""
    given = value if isinstance(value, list | tuple) else [value]
    words = []
    for each in given:
        if each is None:
            continue
        if not isinstance(each, str | int | float):
            raise tercet.ScriptError(f"the {meaning} must be a number, text or an array of those")
        words.append(text(int(each) if isinstance(each, bool) else each))
        if len(words[-1]) > MAX_TEXT:
            raise tercet.ScriptError(f"text may have at most {MAX_TEXT:,} characters")
        _check_count(words)
    return words


def of_notoriety(world: World, things: list[Thing], notoriety: object) -> list[Thing]:
    """Items have none, so any filter leaves them out."""
    if not (words := _mask(notoriety, "notoriety")):
        return things
    wanted = {numeral(word) for word in words}
    if None in wanted:
        _warn(world, next(word for word in words if numeral(word) is None), "notoriety")
    return [thing for thing in things if thing.kind.creature and thing.stat("notoriety") in wanted]


def in_state(things: list[Thing], alive_only: Arg, visible_only: Arg) -> list[Thing]:
    alive, visible = flag(alive_only), flag(visible_only)
    return [
        thing
        for thing in things
        if not (alive and thing.stat("dead")) and not (visible and thing.stat("hidden"))
    ]


def name_parts(mask: str) -> list[str]:
    """Return the parts of which a name must hold one. With no filter, one that all names hold."""
    parts = [part for each in _SEPARATOR.split(mask.casefold()) if (part := each.strip())]
    _check_count(parts)
    return [""] if not parts or fold(mask) in _NO_FILTER else parts


def _mask(value: object, meaning: str) -> list[str]:
    """Read alternatives of which each may be text such as `3|6`. There are none for no filter."""
    words: list[str] = []
    for each in alternatives(value, meaning):
        words += filter(None, _SEPARATOR.split(fold(each)))
        _check_count(words)
    return [] if any(word in _NO_FILTER for word in words) else words


def _is_type(world: World, word: str) -> bool:
    known = numeral(word) is not None or word in world.client.types or word in world.plan.kinds
    if not known:
        _warn(world, word, "type")
    return known


def _warn(world: World, word: str, meaning: str) -> None:
    world.warn(f"`{shown_name(word)}` is no {meaning}, so it matches nothing")


def _check_count(words: list[str]) -> None:
    if len(words) > MAX_ALTERNATIVES:
        raise tercet.ScriptError(f"a filter may have at most {MAX_ALTERNATIVES} alternatives")
