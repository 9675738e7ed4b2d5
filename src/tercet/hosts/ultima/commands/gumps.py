"""Gumps. These are the windows that a rule's `gump` opens, and its `reply` rules answer. An index
counts the open ones from 0."""

import re
from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, check_room, number
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.gumps import Control, Gump
from tercet.hosts.ultima.plan import fold, signed
from tercet.hosts.ultima.things import serial_text
from tercet.hosts.ultima.world import World

MAX_BUTTONS = 256
MAX_VALUES = 1024
_NUMBERS = ("buttonlen", "button", "textlen", "injid", "replyed", "inclient", "objectcount")


@command("IsGump")
def is_gump(world: World) -> int:
    """1 if a gump is open, else 0."""
    return int(bool(world.gumps.shown))


@command("GetGumpsCount GetGumpCount")
def gumps_count(world: World) -> int:
    """How many gumps are open."""
    return len(world.gumps.shown)


@command("GetGumpID")
def gump_id(world: World, gump_index: Arg) -> int:
    """The `id` of a gump, or 0."""
    gump = _at(world, gump_index)
    return gump.form.id if gump else 0


@command("GetGumpSerial")
def gump_serial(world: World, gump_index: Arg) -> int:
    """The `serial` of a gump, by default the character's, or 0."""
    gump = _at(world, gump_index)
    return gump.serial if gump else 0


@command("GetGumpTextLines")
def gump_texts(world: World, gump_index: Arg) -> list[str]:
    """The texts of a gump, as an array."""
    gump = _at(world, gump_index)
    return [text for text in gump.texts if text.strip()] if gump else []


@command("GetGumpInfo")
def gump_info(world: World, gump_index: Arg) -> list[Any]:
    """An array of a gump's serial, id, texts, buttons and controls, or an empty one.

    A control is described by its sort and its number, such as `Button ButtonID=7`.
    """
    gump = _at(world, gump_index)
    if gump is None:
        return []
    controls = _controls(gump)
    buttons = controls[: len(gump.form.buttons)]
    return [gump.serial, gump.form.id, gump_texts(world, gump_index), buttons, controls]


@command("SelectGump")
def select_gump(world: World, id: Arg) -> None:
    """Have `LastGump` and `SendGumpSelect` mean the gump with this id or serial, not the last."""
    wanted = _bits(id)
    found = (gump for gump in world.gumps.shown if wanted in (gump.form.id, gump.serial))
    world.gumps.selected = next(found, None)


@command("LastGump")
def last_gump(world: World, identifier: str, key: Arg | None = None) -> int | str:
    """A field of the last open gump; in `injection`, even of one that has closed.

    Numbers: `inclient`, `injid`, `replyed`, `buttonlen`, `textlen`, `objectcount`, and `button`
    at an index. Text: `serial`, `gumpid`, and `text`, `object` and `command` at an index. Any other
    field is as the world file has it. With no gump, each is 0 or empty text.
    """
    gumps, field = world.gumps, fold(identifier)
    gump = gumps.current() or (gumps.latest if world.old else None)
    missing = 0 if field in _NUMBERS and not (world.old and field == "button") else ""
    if gump is None:
        return missing
    form, controls, shown = gump.form, _controls(gump), gump in gumps.shown
    single: dict[str, int | str] = {
        "inclient": int(shown),
        "injid": gumps.shown.index(gump) if shown else 0,
        "replyed": int(not shown),
        "buttonlen": len(form.buttons),
        "textlen": len(gump.texts),
        "objectcount": len(controls),
        "serial": serial_text(gump.serial & 0xFFFFFFFF),
        "gumpid": serial_text(form.id & 0xFFFFFFFF),
    }
    if field in single and not (world.old and field in form.fields):
        return single[field]
    lists: dict[str, Any] = {
        "button": form.buttons,
        "object": [control.split()[0] for control in controls],
        "command": controls,
    }
    lists = {**lists, **form.fields} if world.old else {**form.fields, **lists}
    indexed = not world.old and field in ("button", "text", "object", "command")
    values, position = lists.get(field, ()), -indexed if key is None else number(key, "index")
    return values[position] if 0 <= position < len(values) else missing


@command("WaitGump")
def wait_gump(world: World, trigger_id: Any, *more: Any) -> None:
    """Queue buttons to press, each in the next gump that has it. It does not wait.

    An argument is a number, an array, or text such as `7|22|1`.
    """
    buttons: list[int] = []
    pending = [*reversed(more), trigger_id]
    limit = f"{MAX_BUTTONS} waiting buttons"
    while pending:
        tercet.charge(1)
        if isinstance(value := pending.pop(), list):
            pending += reversed(value)
            continue
        for part in re.split("[|,]", tercet.text_of(value)):
            check_room(buttons, MAX_BUTTONS - len(world.gumps.buttons), limit)
            buttons.append(_bits(part))
    if not buttons:
        raise tercet.ScriptError("it needs the number of a button")
    world.check_room()
    world.gumps.buttons += buttons
    world.gumps.use_answers()


@command("NumGumpButton")
def press_button(world: World, gump_index: Arg, value: Arg) -> int:
    """Press one of a gump's buttons, which closes it. Gives 0 if there is no such button."""
    gump = _at(world, gump_index)
    return _reply(world, gump if gump and _bits(value) in gump.form.buttons else None, value)


@command("SendGumpSelect")
def reply_to_last(world: World, trigger_id: Arg) -> int:
    """Reply to the last gump with any button's number. Gives 1, or 0 if there is no gump."""
    return _reply(world, world.gumps.current(), trigger_id)


@command("SendGumpSelect")
def reply_at(world: World, gump_index: Arg, trigger_id: Arg) -> int:
    """Reply to the gump at an index."""
    return _reply(world, _at(world, gump_index), trigger_id)


@command("SendGumpSelect")
def reply_to(world: World, serial: Arg, gump_id: Arg, trigger_id: Arg, timeout: Arg = 0) -> int:
    """Reply to the gump with a serial and an id, where 0 is any, waiting up to `timeout` for it."""

    def wanted() -> Gump | None:
        for gump in world.gumps.shown:
            if _bits(serial) in (0, ANY, gump.serial) and _bits(gump_id) in (0, ANY, gump.form.id):
                return gump
        return None

    world.wait_for(wanted, number(timeout, "timeout"))
    return _reply(world, wanted(), trigger_id)


@command("CloseSimpleGump")
def close_gump(world: World, gump_index: Arg) -> None:
    """Close a gump, and send no reply."""
    if gump := _at(world, gump_index):
        world.gumps.shown.remove(gump)


def _declare(name: str, control: Control, what: str) -> None:
    def read(value: str) -> str | bool:
        return value if control == "entries" else flag(value)

    @command(f"NumGump{name}", f"Set {what}, for the reply. Gives 0 if there is no such control.")
    def fill(world: World, gump_index: Arg, id: Arg, value: str) -> int:
        gump = _at(world, gump_index)
        return int(gump is not None and gump.fill(control, _bits(id), read(value)))

    @command(f"GumpAuto{name}", f"Set {what}, once, in the first gump that has it, now or later.")
    def fill_later(world: World, id: Arg, value: str) -> None:
        check_room(world.gumps.values, MAX_VALUES, f"{MAX_VALUES:,} waiting values")
        world.gumps.values[control, _bits(id)] = read(value)
        world.gumps.use_answers()


_declare("CheckBox", "checks", "a check box")
_declare("Radiobutton", "radios", "a radio button")
_declare("TextEntry", "entries", "a text entry")


def _bits(value: Arg) -> int:
    return signed(number(value, "id"))


def _at(world: World, index: Arg) -> Gump | None:
    return world.gumps.at(number(index, "index"))


def _reply(world: World, gump: Gump | None, button: Arg) -> int:
    if gump is not None:
        world.check_room()
        world.gumps.reply(gump, _bits(button))
    return int(gump is not None)


def _controls(gump: Gump) -> list[str]:
    form = gump.form
    return [
        *(f"Button ButtonID={each}" for each in form.buttons),
        *(f"Checkbox ID={each} checked={int(each in gump.checked)}" for each in form.checks),
        *(f"RadioButton ID={each} checked={int(each in gump.checked)}" for each in form.radios),
        *(f"TextEntry ID={each} text={text}" for each, text in gump.entered.items()),
        *(f"Label text={text}" for text in gump.texts),
    ]
