"""Using things, skills and spells. In `injection`, those that use or cast give no result."""

from typing import Any

from tercet.hosts.ultima.client import ANY, Target
from tercet.hosts.ultima.commands.filters import contents, creatures, serial_of, tell_none_found
from tercet.hosts.ultima.commands.objects import is_container
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.commands.targeting import is_open
from tercet.hosts.ultima.magery import SPELLS
from tercet.hosts.ultima.plan import fold, numeral, signed
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

_BANDAGE = 0x0E21
_CORPSE = 0x2006
_TARGET_MILLISECONDS = 1000


@command("UseObject")
def use_object(world: World, id: Arg) -> None:
    """Double-click an object. The world's `use` rules answer. An item must be within 2 tiles."""
    if thing := world.client.thing(id):
        _use(world, thing)


@command("UseWorldObject UserObject")
def use_world_object(world: World, serial_or_name: Arg) -> None:
    """Do as `UseObject` does."""
    use_object(world, serial_or_name)


@command("UseItemOnMobile")
def use_on_creature(world: World, item_serial: Arg, target_serial: Arg) -> None:
    """Double-click an item, after queuing a creature for its cursor. Both must be there."""
    item, target = world.client.thing(item_serial), world.client.thing(target_serial)
    if item and target and target.kind.creature:
        _use(world, item, target)


@command("OpenContainer")
def open_container(world: World, id: Arg, timeout: Arg | None = None) -> None:
    """Double-click a container. What it holds is known at once, so there is no wait."""
    use_object(world, id)


@command("UseType")
def use_type(
    world: World,
    type: Arg,
    color: Arg = ANY,
    container: Arg = "my",
    distance: Arg = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
) -> int | None:
    """Double-click an item of a type, by default a carried one. Gives its serial, or 0."""
    place = "my" if numeral(str(container)) == ANY else container
    within = contents(world, place, distance, max_z, deep=True, nearest=flag(nearest))
    within = [thing for thing in within if world.old or thing is not world.things.backpack]
    return _use_first(world, world.client.matching(within, type, color))


@command("UseFromGround")
def use_from_ground(world: World, type: Arg, color: Arg = ANY) -> int | None:
    """Double-click the nearest object of a type on the ground. Gives its serial, or 0.

    In `uo` it also keeps the results, as `FindType` does.
    """
    found = world.client.matching(world.client.nearby(), type, color)
    if not world.old:
        world.client.keep(found)
    return _use_first(world, found)


@command("BandageSelf")
def bandage_self(world: World) -> None:
    """Use a carried bandage, of type 0x0E21, on the character."""
    bandages = world.client.matching(world.player.carried(), _BANDAGE, None)
    if bandages:
        world.client.prepare(world.player)
    elif world.old:
        world.write("No bandages found.")
        return
    _use_first(world, bandages)


@command("Click")
def click(world: World, name: Arg) -> None:
    """Click an object once. Its name arrives in the journal after the world's `lag`."""
    thing = world.client.thing(name)
    if thing and world.server.hears("click"):
        if thing.kind.creature:
            world.take_status(thing)
        amount = f"{thing.amount} " if thing.amount > 1 else ""
        world.server.say(amount + thing.kind.name, thing, spoken=False)


@command("ClickOnObject")
def click_object(world: World, obj_id: Arg) -> None:
    """Do as `Click` does."""
    click(world, obj_id)


@command("Cast")
def cast(world: World, spell_name: str, target: Arg | None = None) -> int | None:
    """Cast a spell, after queuing any target. The world's `cast` rules answer. Gives 1 if sent.

    In `uo`, 1 to 64 are the spells of Magery, in the order of the spellbook. In `injection`, the
    target `last` is the last one.
    """
    return _perform(world, "cast", _spell(world, spell_name), target)


@command("Cast")
def cast_filtered(
    world: World,
    spell: str,
    target: Arg,
    distance: Arg,
    notoriety: Any = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
    wait: Arg = 0,
) -> int | None:
    """With a distance, the target 0 or -1 is the nearest creature that passes the filters.

    With `wait`, it gives 0 unless a cursor takes the target within a second.
    """
    aimed = _aimed(world, target, distance, notoriety, nearest, max_z)
    if aimed is None:
        return None if world.old else 0
    return _perform(world, "cast", _spell(world, spell), aimed, wait=flag(wait))


@command("CastToObject")
def cast_at(world: World, spell_name: str, obj_id: Arg) -> int | None:
    """Do as `Cast` does with a target."""
    return cast(world, spell_name, obj_id)


@command("Recall")
def recall(world: World, target: Arg | None = None) -> None:
    """Cast `Recall`, after queuing any target, such as a rune."""
    cast(world, "Recall", target)


@command("Gate")
def gate(world: World, target: Arg | None = None) -> None:
    """Cast `Gate Travel`, after queuing any target."""
    cast(world, "Gate Travel", target)


@command("UseSkill")
def use_skill(world: World, skill_name: str, target: Arg | None = None) -> int | None:
    """Use a skill, as `Cast` casts a spell. The world's `skill` rules answer."""
    return _perform(world, "skill", skill_name, target)


@command("UseSkill")
def use_skill_filtered(
    world: World,
    skill: str,
    target: Arg,
    distance: Arg,
    notoriety: Any = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
    wait_target: Arg = 0,
) -> int | None:
    """With a distance, it finds its target and waits as `Cast` does."""
    aimed = _aimed(world, target, distance, notoriety, nearest, max_z)
    if aimed is None:
        return None if world.old else 0
    return _perform(world, "skill", skill, aimed, wait=flag(wait_target))


@command("Attack")
def attack(world: World, id: Arg) -> None:
    """Attack a creature, and set `lastattack`. The world's `attack` rules answer."""
    thing = world.client.thing(id)
    if thing and world.server.hears("attack"):
        world.client.names["lastattack"] = thing.serial
        world.take_status(thing)
        world.server.answer("attack", thing)


@command("WarTargetID")
def war_target(world: World) -> int:
    """The serial of `lastattack`, as a number, or 0."""
    return signed(world.client.names["lastattack"])


@command("Buy")
def buy(
    world: World,
    type: str,
    color: Any = None,
    quantity: Arg | None = None,
    max_price: Arg | None = None,
    name: str | None = None,
) -> None:
    """Buy a type or, in `injection`, a saved list. The world's `buy` rules say what comes of it.

    A rule names the list, or an item of that type. There are no prices, so it ignores the rest.
    """
    _trade(world, "buy", type)


@command("Sell")
def sell(world: World, type: str, color: Any = None, quantity: Arg | None = None) -> None:
    """Sell, as `Buy` buys. The world's `sell` rules say what comes of it."""
    _trade(world, "sell", type)


def _trade(world: World, verb: str, type: str) -> None:
    graphic = world.client.types.get(fold(type), numeral(type))
    keys = (key for key, kind in world.plan.kinds.items() if kind.type == graphic)
    if world.server.hears(verb):
        world.server.answer(verb, type if world.old else next(keys, type))


def _use(world: World, thing: Thing, target: Thing | None = None) -> None:
    if not world.server.hears("use", None if thing.kind.creature else thing):
        return
    if target is not None:
        world.client.prepare(target)
    names = world.client.names
    names["lastobject"] = thing.serial
    if thing.kind.type == _CORPSE:
        names["lastcorpse"] = thing.serial
    if is_container(world, thing.serial):
        names["lastcontainer"] = thing.serial
    world.server.answer("use", thing)


def _use_first(world: World, found: list[Thing]) -> int | None:
    if found:
        _use(world, found[0])
    else:
        tell_none_found(world)
    return None if world.old else serial_of(found)


def _spell(world: World, name: str) -> str:
    index = numeral(name)
    if world.old or index is None or not 1 <= index <= len(SPELLS):
        return name
    # A world file may know a spell by its number.
    named = any(rule.verb == "cast" and name in rule.subjects for rule in world.plan.rules)
    return name if named else SPELLS[index - 1]


def _aimed(
    world: World, target: Arg, distance: Arg, notoriety: object, nearest: Arg, height: Arg
) -> Arg | None:
    if not is_open(target):
        return target
    return serial_of(creatures(world, distance, height, nearest, notoriety)) or None


def _perform(
    world: World, verb: str, name: str, target: Arg | None, *, wait: bool = False
) -> int | None:
    client = world.client
    aimed: Target | None
    if world.old and fold(str(target)) == "last" and not client.serial("last"):
        if (aimed := client.last_target) is None:
            world.write("No Last Target available")
            return None
    else:
        aimed = None if target is None else client.thing(target)
    if world.server.hears(verb):
        if target is not None:
            client.prepare(aimed)
        world.server.answer(verb, name)
    if wait and not world.wait_for(lambda: not client.answers, _TARGET_MILLISECONDS):
        client.answers.clear()
        return None if world.old else 0
    return None if world.old else world.player.stats["online"]
