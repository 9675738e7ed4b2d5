"""Using things, skills, spells and menus."""

import tercet
from tercet.hosts.ultima.client import check_room, number
from tercet.hosts.ultima.commands.table import Arg, Words, command
from tercet.hosts.ultima.plan import fold
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

MAX_MENU_ANSWERS = 100
_BANDAGE = 0x0E21
_CORPSE = 0x2006


@command("UseObject")
def use_object(world: World, object: Arg) -> None:
    """Double-click an object. The world's `use` rules answer. An item must be within 2 tiles."""
    if thing := world.client.thing(object):
        _use(world, thing)


@command("UseType")
def use_type(world: World, type: Arg, colour: Arg | None = None) -> None:
    """Double-click a carried item of a type."""
    _use_first(world, world.client.matching(world.player.carried(), type, colour))


@command("UseFromGround")
def use_from_ground(world: World, type: Arg, colour: Arg | None = None) -> None:
    """Double-click the nearest object of a type on the ground."""
    _use_first(world, world.client.matching(world.client.nearby(), type, colour))


@command("BandageSelf")
def bandage_self(world: World) -> None:
    """Use a carried bandage, of type 0x0E21, on the character."""
    bandages = world.client.matching(world.player.carried(), _BANDAGE, None)
    if bandages:
        world.client.prepare(world.player)
    _use_first(world, bandages)


@command("Click")
def click(world: World, object: Arg) -> None:
    """Click an object once. Its name arrives in the journal after the world's `lag`."""
    thing = world.client.thing(object)
    if thing and world.server.hears("click"):
        if thing.kind.creature:
            world.client.names["laststatus"] = thing.serial
        amount = f"{thing.amount} " if thing.amount > 1 else ""
        world.server.say(amount + thing.kind.name, thing, spoken=False)


@command("UseSkill")
def use_skill(world: World, skill: str, target: Arg | None = None) -> None:
    """Use a skill by name, on a target if one is given. The world's `skill` rules answer."""
    _perform(world, "skill", skill, target)


@command("Cast")
def cast(world: World, spell: str, target: Arg | None = None) -> None:
    """Cast a spell by name, on a target if one is given. The world's `cast` rules answer."""
    _perform(world, "cast", spell, target)


@command("Attack")
def attack(world: World, object: Arg) -> None:
    """Attack a creature, and set `lastattack`. The world's `attack` rules answer."""
    thing = world.client.thing(object)
    if thing and world.server.hears("attack"):
        world.client.names |= {"lastattack": thing.serial, "laststatus": thing.serial}
        world.server.answer("attack", thing)


@command("Buy")
def buy(world: World, list: str, vendor: Words | None = None) -> None:
    """Buy what a saved list names. The world's `buy` rules answer, whatever the vendor."""
    _perform(world, "buy", list, None)


@command("WaitMenu")
def wait_menu(world: World, prompt: str, choice: str, *more: str) -> None:
    """Set the answers to the next menus, in order: pairs of some of a prompt and of a choice.

    It does not wait. Each pair is used once, and a later call replaces those that are left.
    """
    if len(more) % 2:
        raise tercet.ScriptError("the last prompt has no choice")
    check_room(more, 2 * MAX_MENU_ANSWERS, f"{MAX_MENU_ANSWERS} answers to menus")
    world.check_room()
    world.client.menu_answers = [(prompt, choice), *zip(more[::2], more[1::2], strict=True)]
    world.client.consider_menu()


@command("AutoMenu")
def auto_menu(world: World, prompt: str, choice: str) -> None:
    """Answer every menu whose prompt holds this text, until `CancelMenu`."""
    habits = world.client.menu_habits
    world.check_room()
    if prompt not in habits:
        check_room(habits, MAX_MENU_ANSWERS, f"{MAX_MENU_ANSWERS} standing answers to menus")
    habits[prompt] = choice
    world.client.consider_menu()


@command("CancelMenu")
def cancel_menu(world: World) -> None:
    """Drop all the answers that `WaitMenu` and `AutoMenu` have set."""
    world.client.menu_answers.clear()
    world.client.menu_habits.clear()


@command("LastGump")
def last_gump(world: World, field: str, index: Arg | None = None) -> str:
    """A field of the last `gump` that a rule opened, or empty text. A list counts from 0."""
    values = world.client.gump.get(fold(field), ())
    position = number(index or 0, "index")
    return values[position] if 0 <= position < len(values) else ""


def _use(world: World, thing: Thing) -> None:
    if not world.server.hears("use", None if thing.kind.creature else thing):
        return
    names = world.client.names
    names["lastobject"] = thing.serial
    if thing.kind.type == _CORPSE:
        names["lastcorpse"] = thing.serial
    if not thing.kind.creature and (thing.kind.key in world.containers or thing.contents):
        names["lastcontainer"] = thing.serial
    world.server.answer("use", thing)


def _use_first(world: World, found: list[Thing]) -> None:
    if found:
        _use(world, found[0])
    else:
        world.write("No item of that type was found.")


def _perform(world: World, verb: str, name: str, target: Arg | None) -> None:
    if world.server.hears(verb):
        if target is not None:
            world.client.prepare(world.client.thing(target))
        world.server.answer(verb, name)
