"""Using things, skills, spells and menus. In `injection`, none of these gives a result."""

from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, check_room, number
from tercet.hosts.ultima.commands.finding import contents
from tercet.hosts.ultima.commands.objects import is_container
from tercet.hosts.ultima.commands.table import Arg, Words, command, flag, text
from tercet.hosts.ultima.commands.targeting import around, is_open
from tercet.hosts.ultima.plan import numeral
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

MAX_MENU_ANSWERS = 100
_BANDAGE = 0x0E21
_CORPSE = 0x2006
_TARGET_MILLISECONDS = 1000


@command("UseObject")
def use_object(world: World, id: Arg) -> None:
    """Double-click an object. The world's `use` rules answer. An item must be within 2 tiles."""
    if thing := world.client.thing(id):
        _use(world, thing)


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
    within = contents(world, place, distance, max_z, deep=True)
    within = [thing for thing in within if world.old or thing is not world.things.backpack]
    return _use_first(world, world.client.matching(within, type, color))


@command("UseFromGround")
def use_from_ground(world: World, type: Arg, color: Arg = ANY) -> int | None:
    """Double-click the nearest object of a type on the ground. Gives its serial, or 0."""
    return use_type(world, type, color, "ground")


@command("BandageSelf")
def bandage_self(world: World) -> None:
    """Use a carried bandage, of type 0x0E21, on the character."""
    bandages = world.client.matching(world.player.carried(), _BANDAGE, None)
    if bandages:
        world.client.prepare(world.player)
    _use_first(world, bandages)


@command("Click ClickOnObject")
def click(world: World, name: Arg) -> None:
    """Click an object once. Its name arrives in the journal after the world's `lag`."""
    thing = world.client.thing(name)
    if thing and world.server.hears("click"):
        if thing.kind.creature:
            world.client.names["laststatus"] = thing.serial
        amount = f"{thing.amount} " if thing.amount > 1 else ""
        world.server.say(amount + thing.kind.name, thing, spoken=False)


@command("Cast CastToObject")
def cast(
    world: World,
    spell_name: str,
    target: Arg | None = None,
    distance: Arg | None = None,
    notoriety: Arg = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
    wait: Arg = 0,
) -> int | None:
    """Cast a spell, after queuing any target. The world's `cast` rules answer. Gives 1 if sent.

    With a distance, the target 0 or -1 is the nearest creature that passes the filters. With
    `wait`, it gives 0 unless a cursor takes the target within a second.
    """
    return _perform(world, "cast", spell_name, target, distance, notoriety, max_z, wait)


@command("UseSkill")
def use_skill(
    world: World,
    skill_name: str,
    target: Arg | None = None,
    distance: Arg | None = None,
    notoriety: Arg = ANY,
    nearest: Arg = 1,
    max_z: Arg = ANY,
    wait_target: Arg = 0,
) -> int | None:
    """Use a skill, as `Cast` casts a spell. The world's `skill` rules answer."""
    return _perform(world, "skill", skill_name, target, distance, notoriety, max_z, wait_target)


@command("Attack")
def attack(world: World, id: Arg) -> None:
    """Attack a creature, and set `lastattack`. The world's `attack` rules answer."""
    thing = world.client.thing(id)
    if thing and world.server.hears("attack"):
        world.client.names |= {"lastattack": thing.serial, "laststatus": thing.serial}
        world.server.answer("attack", thing)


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
    graphic = numeral(type)
    keys = (key for key, kind in world.plan.kinds.items() if kind.type == graphic)
    if world.server.hears("buy"):
        world.server.answer("buy", type if world.old else next(keys, type))


@command("WaitMenu")
def wait_menu(world: World, prompt: str, choice: str, *more: Words) -> None:
    """Set answers to the next menus: pairs of some of a prompt and of a choice. It does not wait.

    Each is used once. In `injection` they are used in order, and replace those that are left.
    """
    if len(more) % 2:
        raise tercet.ScriptError("the last prompt has no choice")
    client, words = world.client, list(map(text, more))
    earlier = [] if world.old else client.menu_answers
    pairs = [*earlier, *zip([prompt, *words[::2]], [choice, *words[1::2]], strict=True)]
    check_room(pairs, MAX_MENU_ANSWERS + 1, f"{MAX_MENU_ANSWERS} answers to menus")
    world.check_room()
    client.menu_answers = pairs
    client.consider_menu()


@command("AutoMenu")
def auto_menu(world: World, prompt: str, choice: str) -> None:
    """Answer every menu whose prompt holds this text, until `CancelMenu`."""
    habits = world.client.menu_habits
    world.check_room()
    if prompt not in habits:
        check_room(habits, MAX_MENU_ANSWERS, f"{MAX_MENU_ANSWERS} standing answers to menus")
    habits[prompt] = choice
    world.client.consider_menu()


@command("CancelMenu CancelAllMenuHooks")
def cancel_menu(world: World) -> None:
    """Drop all the answers that `WaitMenu` and `AutoMenu` have set."""
    world.client.menu_answers.clear()
    world.client.menu_habits.clear()


@command("MenuPresent")
def menu_present(world: World) -> int:
    """1 while a menu is open, else 0."""
    return int(world.client.menu is not None)


@command("MenuHookPresent")
def menu_hook_present(world: World) -> int:
    """1 while an answer to a menu is set, else 0."""
    return int(bool(world.client.menu_answers or world.client.menu_habits))


def _use(world: World, thing: Thing) -> None:
    if not world.server.hears("use", None if thing.kind.creature else thing):
        return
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
        world.write("No item of that type was found.")
    return None if world.old else found[0].serial if found else 0


def _perform(
    world: World,
    verb: str,
    name: str,
    target: Arg | None,
    distance: Arg | None,
    notoriety: Arg,
    height: Arg,
    wait: Arg,
) -> int | None:
    client, aimed = world.client, None
    if target is not None and distance is not None and is_open(target):
        near = around(world, number(distance, "distance"), notoriety, height)
        if (aimed := next((thing for thing in near if thing.kind.creature), None)) is None:
            return None if world.old else 0
    elif target is not None:
        aimed = client.thing(target)
    if world.server.hears(verb):
        if target is not None:
            client.prepare(aimed)
        world.server.answer(verb, name)
    if flag(wait) and not world.wait_for(lambda: not client.answers, _TARGET_MILLISECONDS):
        client.answers.clear()
        return None if world.old else 0
    return None if world.old else world.player.stats["online"]
