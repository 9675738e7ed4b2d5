"""Gumps. These are the windows that a rule's `gump` opens. An index counts the open ones from 0.
A selector is an id or a serial, or else an index; -1 is the selected gump, or else the last."""

from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, MAX_NAMES, check_room, number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.gumps import Gump
from tercet.hosts.ultima.plan import fold, numeral, signed
from tercet.hosts.ultima.things import serial_text
from tercet.hosts.ultima.world import World

_NUMBERS = ("buttonlen", "button", "textlen", "injid", "replyed", "inclient", "objectcount")
_STEPS_PER_CONTROL = 10


@command("IsGump")
def is_gump(world: World) -> int:
    """1 if a gump is open, else 0."""
    return int(bool(world.gumps.shown))


@command("GetGumpsCount GetGumpCount")
def gumps_count(world: World) -> int:
    """How many gumps are open."""
    return len(world.gumps.shown)


@command("GumpExists")
def gump_exists(world: World, id: Arg) -> int:
    """1 if an open gump has this id, serial or index, else 0."""
    return int(bool(world.gumps.known_as(bits(id)) or world.gumps.at(bits(id))))


@command("GumpExists")
def pair_exists(world: World, first_id: Arg, second_id: Arg) -> int:
    """1 if an open gump has just this serial and this id. An id of -1 counts as left out."""
    serial, id = bits(first_id), bits(second_id)
    if id == ANY:
        return gump_exists(world, serial)
    return int(any((gump.serial, gump.form.id) == (serial, id) for gump in world.gumps.shown))


@command("GetGumpID")
def gump_id(world: World, gump_index: Arg) -> int:
    """The `id` of a gump, or 0."""
    gump = gump_at(world, gump_index)
    return gump.form.id if gump else 0


@command("GetGumpSerial")
def gump_serial(world: World, gump_index: Arg) -> int:
    """The `serial` of a gump, by default the character's, or 0."""
    gump = gump_at(world, gump_index)
    return gump.serial if gump else 0


@command("IsGumpCanBeClosed")
def is_closable(world: World, gump_index: Arg) -> int:
    """1 if there is a gump at an index, unless it has `noclose = 1`."""
    gump = gump_at(world, gump_index)
    return int(gump is not None and gump.closable)


@command("GetGumpTextLines")
def gump_texts(world: World, gump_index: Arg) -> list[str]:
    """The texts of a gump that are not blank, as an array. In `uo`, what was entered follows."""
    gump = gump_at(world, gump_index)
    return [text for text in _texts(world, gump) if text.strip()] if gump else []


@command("GetGumpFullLines")
def all_controls(world: World, gump_index: Arg) -> list[str]:
    """An array that describes each control by its sort and number, as in `Button ButtonID=7`."""
    gump = gump_at(world, gump_index)
    return _shown(world, _controls(gump) if gump else [])


@command("GetGumpShortLines")
def main_controls(world: World, gump_index: Arg) -> list[str]:
    """The same for the buttons, the radio buttons, and the controls that have text."""
    gump = gump_at(world, gump_index)
    return _shown(world, [line for line in (_controls(gump) if gump else []) if _matters(line)])


@command("GetGumpButtonsDescription")
def buttons(world: World, gump_index: Arg) -> list[str]:
    """The same for the buttons alone."""
    gump = gump_at(world, gump_index)
    return _shown(world, _controls(gump)[: len(gump.form.buttons)] if gump else [])


@command("SetSilentMode")
def set_silent(world: World, value: Arg) -> None:
    """With 1, keep those three from also showing their lines, which here they do in the trace."""
    world.subs.own.silent = flag(value)


@command("GetGumpInfo")
def gump_info(world: World, gump_index: Arg) -> list[Any]:
    """An array of a gump's serial, id, texts, buttons and controls, or an empty one."""
    gump, ignored = gump_at(world, gump_index), world.subs.own.ignored_gumps
    if gump is None or ignored & {("id", gump.form.id), ("serial", gump.serial)}:
        return []
    controls = _controls(gump)
    buttons = controls[: len(gump.form.buttons)]
    return [gump.serial, gump.form.id, gump_texts(world, gump_index), buttons, controls]


@command("AddGumpIgnoreByID")
def ignore_id(world: World, id: Arg) -> None:
    """Hide the gumps with this id from this sub's `GetGumpInfo`, and from no other command."""
    _ignore(world, "id", id)


@command("AddGumpIgnoreBySerial")
def ignore_serial(world: World, serial: Arg) -> None:
    """The same by serial."""
    _ignore(world, "serial", serial)


@command("ClearGumpsIgnore")
def ignore_none(world: World) -> None:
    """Let `GetGumpInfo` read every gump again."""
    world.subs.own.ignored_gumps.clear()


@command("SelectGump")
def select_gump(world: World, id: Arg) -> None:
    """Have `LastGump` and `SendGumpSelect` mean the gump with this id or serial, not the last.

    In `uo` this holds only for the sub that asks, and with no such gump nothing changes.
    """
    gump = world.gumps.known_as(_number_or_object(world, id))
    if gump is None:
        world.note("there is no such gump")
    if gump or world.old:
        world.subs.own.gump = gump


@command("InfoGump")
def inspect_gump(world: World, gump: Arg = ANY) -> None:
    """Select a gump by a selector, and describe it in the trace."""
    if found := _chosen(world, gump):
        world.subs.own.gump = found
        _show(world, [_heading(world, found), *_controls(found)])
    else:
        world.note("there is no such gump")


@command("InfoGumps")
def inspect_gumps(world: World, gump: Arg | None = None) -> None:
    """List the open gumps in the trace. With a selector, do as `InfoGump` does."""
    if gump is not None:
        inspect_gump(world, gump)
    else:
        _show(world, [_heading(world, each) for each in world.gumps.shown] or ["no gump is open"])


@command("LastGump")
def last_gump(world: World, identifier: str, key: Arg | None = None) -> int | str:
    """A field of the selected or last open gump; in `injection`, even of one that has closed.

    Numbers: `inclient`, `injid`, `replyed`, `buttonlen`, `textlen`, `objectcount`, and `button`
    at an index. Text: `serial`, `gumpid`, and `text`, `object` and `command` at an index. Any other
    field is as the world file has it. With no gump, each is 0 or empty text.
    """
    gump = world.gumps.current() or (world.gumps.latest if world.old else None)
    return _field(world, gump, identifier, key)


@command("GetGump")
def get_gump(world: World, identifier: str, key: str | None = None) -> int | str:
    """As `LastGump`. If the first of two arguments is a number, they are a selector and a field."""
    if key is not None and numeral(identifier) is not None:
        return _field(world, _chosen(world, identifier), key, None)
    return last_gump(world, identifier, key)


@command("GetGump")
def get_chosen(world: World, gump_id: Arg, identifier: str, key: Arg) -> int | str:
    """A field, at an index, of the gump that a selector means."""
    return _field(world, _chosen(world, gump_id), identifier, key)


def bits(value: Arg) -> int:
    return signed(number(value, "id"))


def gump_at(world: World, index: Arg) -> Gump | None:
    return world.gumps.at(number(index, "index"))


def _number_or_object(world: World, value: Arg) -> int:
    serial = world.client.serial(value)
    return signed(serial) if serial or fold(str(value)) in world.client.names else bits(value)


def _chosen(world: World, selector: Arg) -> Gump | None:
    gumps, wanted = world.gumps, bits(selector)
    return gumps.current() if wanted == ANY else gumps.known_as(wanted) or gumps.at(wanted)


def _ignore(world: World, field: str, value: Arg) -> None:
    ignored, entry = world.subs.own.ignored_gumps, (field, _number_or_object(world, value))
    if entry not in ignored:
        check_room(ignored, MAX_NAMES, f"{MAX_NAMES:,} ignored gumps")
        ignored.add(entry)


def _field(world: World, gump: Gump | None, identifier: str, key: Arg | None) -> int | str:
    field = fold(identifier)
    missing = 0 if field in _NUMBERS and not (world.old and field == "button") else ""
    if gump is None:
        return missing
    form, controls, texts = gump.form, _controls(gump), _texts(world, gump)
    shown = gump in world.gumps.shown
    single: dict[str, int | str] = {
        "inclient": int(shown),
        "injid": world.gumps.shown.index(gump) if shown else 0,
        "replyed": int(not shown),
        "buttonlen": len(form.buttons),
        "textlen": len(texts),
        "objectcount": len(controls),
        "serial": _hex(gump.serial),
        "gumpid": _hex(form.id),
    }
    if field in single and not (world.old and field in form.fields):
        return single[field]
    lists: dict[str, Any] = {
        "button": form.buttons,
        "text": texts,
        "object": [control.partition(" ")[0] for control in controls],
        "command": controls,
    }
    indexed = not world.old and field in lists
    lists = {**lists, **form.fields} if world.old else {**form.fields, **lists}
    values, position = lists.get(field, ()), -indexed if key is None else number(key, "index")
    return values[position] if 0 <= position < len(values) else missing


def _hex(number: int) -> str:
    return serial_text(number & 0xFFFFFFFF)


def _texts(world: World, gump: Gump) -> list[str]:
    return [*gump.texts, *(text for text in gump.entered.values() if text and not world.old)]


def _controls(gump: Gump) -> list[str]:
    form = gump.form
    controls = [
        *(f"Button ButtonID={each}" for each in form.buttons),
        *(f"Checkbox ID={each} checked={int(each in gump.checked)}" for each in form.checks),
        *(f"RadioButton ID={each} checked={int(each in gump.checked)}" for each in form.radios),
        *(f"TextEntry ID={each} text={text}" for each, text in gump.entered.items()),
        *(f"Label text={text}" for text in gump.texts),
    ]
    tercet.charge(_STEPS_PER_CONTROL * len(controls))
    return controls


def _matters(control: str) -> bool:
    has_text = bool(control.partition(" text=")[2].strip())
    return has_text or control.startswith(("Button", "RadioButton"))


def _heading(world: World, gump: Gump) -> str:
    index = world.gumps.shown.index(gump)
    return f"gump {index}: serial {_hex(gump.serial)}, id {_hex(gump.form.id)}"


def _show(world: World, lines: list[str]) -> None:
    for line in lines:
        world.note(line)


def _shown(world: World, lines: list[str]) -> list[str]:
    if not world.subs.own.silent:
        _show(world, lines)
    return lines
