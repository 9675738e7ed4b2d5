"""For tests: changing the world from a script.

These are Tercet's own. No game has them.
"""

import tercet
from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import COMMANDS, Arg, command, full_name
from tercet.hosts.ultima.plan import GREATEST, MAX_STACK, STATS, fold, skill_stat
from tercet.hosts.ultima.tables import advice, clip
from tercet.hosts.ultima.world import World


@command("World.Set")
def set_stat(world: World, stat: str, value: Arg, creature: Arg | None = None) -> None:
    """Set a stat of the character or another creature, such as `life`, `poisoned` or `x`.

    A skill is set by its name, in tenths of a percent.
    """
    thing = world.client.thing(creature)
    if thing is None or not thing.kind.creature:
        raise tercet.ScriptError("only a creature has stats")
    key = fold(stat) if fold(stat) in STATS else skill_stat(stat)
    if key not in STATS and key not in thing.stats:
        raise tercet.ScriptError(f'there is no stat or skill "{clip(stat)}"', advice(stat, STATS))
    world.set_stat(thing, key, number(value, "value"))


@command("World.Add")
def add(world: World, name: str, amount: Arg = 1) -> None:
    """Make more of an item or a creature of the world file, where that file puts it."""
    world.server.add({_key(world, name): max(min(number(amount, "amount"), MAX_STACK), 0)})


@command("World.Remove")
def remove(world: World, name: str, amount: Arg | None = None) -> None:
    """Take away some of an item or a creature of the world file, by default all of it."""
    count = GREATEST if amount is None else max(number(amount, "amount"), 0)
    world.server.remove({_key(world, name): count})


@command("World.Journal")
def journal(world: World, text: str) -> None:
    """Write a line in the journal, as if the server had sent it."""
    world.write(text)


@command("World.Calls")
def calls(world: World, command: str) -> int:
    """How often scripts have called a command, such as `"Cast"`."""
    known = full_name(command.lower().removeprefix("uo."))
    if known is None:
        names = (each.name.removeprefix("UO.") for each in COMMANDS.values())
        raise tercet.FatalError(f'there is no command "{clip(command)}"', advice(command, names))
    return min(world.counts[known], GREATEST)


def _key(world: World, name: str) -> str:
    keys = [key for key in world.plan.kinds if key not in ("self", "backpack")]
    if fold(name) not in keys:
        message = f'the world file has no item or creature "{clip(name)}"'
        raise tercet.ScriptError(message, advice(name, keys) if keys else "")
    return fold(name)
