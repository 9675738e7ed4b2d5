"""Globals, names, settings and time. The calendar starts at midnight on 1 January 2000."""

from datetime import date, timedelta

import tercet
from tercet.hosts.ultima.client import CLIENTS, MAX_NAMES, Target, check_room, number
from tercet.hosts.ultima.commands.finding import find_distance
from tercet.hosts.ultima.commands.moving import set_receiving
from tercet.hosts.ultima.commands.picking import wait_for_pick
from tercet.hosts.ultima.commands.table import Arg, Words, command
from tercet.hosts.ultima.plan import GREATEST, fold, numeral, signed
from tercet.hosts.ultima.tables import advice, shown_name
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

_SETTINGS = ("finddistance", "grabdelay", "equipfordress")
_OLD_SETTINGS = (*_SETTINGS, "lasttarget", "receivingcontainer", "quiet", "injectecho")
_FIRST_DAY = date(2000, 1, 1)
_DAY, _CENTURY = 86_400, 36_525
"""In seconds, and in days."""
_PING_MILLISECONDS = 10_000
_MAX_PINGS = 100


@command("SetGlobal")
def set_global(world: World, name: str, value: str) -> None:
    """Keep a value, as text, under a name that all subs share. In `injection`, its case matters."""
    values, key = world.client.globals, world.client.global_key(name)
    if key not in values:
        check_room(values, MAX_NAMES, f"{MAX_NAMES:,} globals")
    values[key] = value


@command("SetGlobal")
def set_regional(world: World, global_region: Arg, var_name: str, var_value: str) -> None:
    """The region `char`, or 1, has names of its own. Any other is the shared one."""
    set_global(world, _regional(global_region, var_name), var_value)


@command("GetGlobal")
def get_global(world: World, name: str) -> str:
    """The text that `SetGlobal` kept. If there is none: empty text, or `N/A` in `injection`."""
    return world.client.globals.get(world.client.global_key(name), "N/A" if world.old else "")


@command("GetGlobal")
def get_regional(world: World, global_region: Arg, var_name: str) -> str:
    """The text that `SetGlobal` kept in a region."""
    return get_global(world, _regional(global_region, var_name))


@command("SetEasyUO")
def set_shared(world: World, number: Arg, value: str) -> None:
    """Keep a value, as text, in a numbered variable of EasyUO. It counts as a global."""
    set_global(world, _shared(number), value)


@command("GetEasyUO")
def get_shared(world: World, number: Arg) -> str:
    """The text that `SetEasyUO` kept, or empty text."""
    return world.client.globals.get(_shared(number), "")


@command("GListSet")
def set_pair(world: World, name_value: str, value: Words) -> None:
    """Keep a number or text in a list, under a name in any case. In `uo`, each sub has its own."""
    pairs, key = world.subs.own.pairs, name_value.casefold()
    if key not in pairs:
        check_room(range(world.subs.count_pairs()), MAX_NAMES, f"{MAX_NAMES:,} values in lists")
    pairs[key] = pairs[key][0] if key in pairs else name_value, value


@command("GListGet")
def get_pair(world: World, name_value: str) -> Words:
    """The value that `GListSet` kept, or 0."""
    return world.subs.own.pairs.get(name_value.casefold(), ("", 0))[1]


@command("GListPosName")
def name_at(world: World, index: Arg) -> str:
    """The name at a place in that list, counting from 0, or empty text."""
    return _pair_at(world, index)[0]


@command("GListPosValue")
def value_at(world: World, index: Arg) -> Words:
    """The value at a place in that list, or 0."""
    return _pair_at(world, index)[1]


@command("GListSize")
def count_pairs(world: World) -> int:
    """How many values that list has."""
    return len(world.subs.own.pairs)


@command("GListClear")
def clear_pairs(world: World) -> None:
    """Empty that list."""
    world.subs.own.pairs.clear()


@command("AddObject")
def add_object(world: World, name: str, object_raw_id: Arg | None = None) -> None:
    """Give an object a name, by which every command knows it.

    With the name alone it raises a cursor. A second later the player picks the next of the world's
    `picks`, or cancels. `uo` waits for that, and forgets the name if nothing is picked.
    """
    client = world.client

    def bind(target: Target) -> None:
        if isinstance(target, Thing):
            client.name(name, target.serial)

    if object_raw_id is not None:
        client.name(name, client.serial(object_raw_id))
        if world.old and fold(name) == "lasttarget":
            client.last_target = client.thing(name)
    elif world.old:
        world.check_room()
        client.name(name, client.serial(name))
        client.raise_cursor(CLIENTS, bind)
    elif picked := wait_for_pick(world):
        bind(picked)
    else:
        client.forget(name)


@command("Set")
def set_option(world: World, name: str, value: Arg) -> None:
    """Set `finddistance`; in `uo` `grabdelay`; in `injection` `lasttarget` or `receivingcontainer`.

    `grabdelay` is what `DropDelay` gives. `equipfordress`, and in `injection` `grabdelay`, `quiet`
    and `injectecho`, change nothing here. Any other setting gets a warning.
    """
    client, key, known = world.client, fold(name), _OLD_SETTINGS if world.old else _SETTINGS
    if key not in known:
        shown = shown_name(name)
        world.warn(f"`UO.Set` has no setting `{shown}`, so nothing changes. {advice(name, known)}")
    elif key == "finddistance":
        find_distance(world, numeral(str(value)) or 0)
    elif key == "grabdelay" and not world.old:
        client.drop_delay = min(max(numeral(str(value)) or 0, 0), GREATEST)
    elif key == "lasttarget":
        client.last_target = client.thing(value)
        client.names["lasttarget"] = client.serial(value)
    elif key == "receivingcontainer":
        set_receiving(world, value)


@command("Timer")
def timer(world: World) -> int:
    """The tenths of a second since the world started."""
    return min(int(round(world.now * 10, 6)), GREATEST)


@command("Time")
def time_of_day(world: World) -> int:
    """The time of day as one number: 90507 at 9:05:07."""
    minutes, second = divmod(_seconds(world) % _DAY, 60)
    return minutes // 60 * 10_000 + minutes % 60 * 100 + second


@command("Date")
def today(world: World) -> int:
    """The year of the century, the month and the day as one number: 101 on 1 January 2000."""
    day = _FIRST_DAY + timedelta(_seconds(world) // _DAY % _CENTURY)
    return day.year % 100 * 10_000 + day.month * 100 + day.day


@command("CheckLag")
def check_lag(world: World, timeout_ms: Arg = _PING_MILLISECONDS) -> int:
    """Wait for the server's echo, which takes the world's `lag`. Gives 0 if late or offline."""
    limit, lag = max(number(timeout_ms, "timeout"), 0) / 1000, world.plan.lag
    if not world.player.stats["online"]:
        return 0
    tercet.sleep(min(limit, lag))
    return int(lag <= limit and bool(world.player.stats["online"]))


@command("CheckLag")
def check_lag_again(world: World, timeout: Arg, retries: Arg) -> int:
    """Try up to so many times: at least once, and at most 100 times."""
    tries = min(max(number(retries, "count of tries"), 1), _MAX_PINGS)
    return int(any(check_lag(world, timeout) for _ in range(tries)))


@command("Random")
def random(world: World, max_: Arg) -> int:
    """A whole number from 0 to one less than `max`. Runs repeat, unless `--seed` differs."""
    count = number(max_, "maximum")
    if count < 0 and not world.old:
        raise tercet.ScriptError(f"the maximum must not be negative, but it is {count}")
    return world.random.randrange(max(min(count, GREATEST), 1))


@command("Random")
def random_between(world: World, min_: Arg, max_: Arg) -> int:
    """A whole number from `min` to `max`, both included."""
    least, most = signed(number(min_, "minimum")), signed(number(max_, "maximum"))
    if least > most:
        raise tercet.ScriptError(f"the minimum, {least}, is above the maximum, {most}")
    return world.random.randint(least, most)


def _regional(region: Arg, name: str) -> str:
    return f"char\0{name}" if fold(str(region)) in ("1", "char") else name


def _shared(index: Arg) -> str:
    return f"easyuo\0{number(index, 'index')}"


def _pair_at(world: World, index: Arg) -> tuple[str, Words]:
    pairs, position = list(world.subs.own.pairs.values()), number(index, "index")
    return pairs[position] if 0 <= position < len(pairs) else ("", 0)


def _seconds(world: World) -> int:
    return int(round(world.now, 6))
