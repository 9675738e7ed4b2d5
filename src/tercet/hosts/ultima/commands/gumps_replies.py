"""Replying to gumps. The world's `reply` rules answer. In `uo`, the answers that a sub has queued
outlive it, unless it is terminated."""

import re
from typing import Any

import tercet
from tercet.hosts.ultima.client import ANY, check_room, number
from tercet.hosts.ultima.commands.gumps import bits, gump_at
from tercet.hosts.ultima.commands.table import Arg, command, flag
from tercet.hosts.ultima.gumps import Control, Gump
from tercet.hosts.ultima.plan import fold
from tercet.hosts.ultima.world import World

MAX_BUTTONS = 256
MAX_VALUES = 1024
_MAX_ARGUMENTS = 16
_MAX_DEPTH = 32


@command("WaitGump")
def wait_gump(world: World, trigger_id: Any, *more: Any) -> None:
    """Queue buttons to press in turn, each in the next gump that has it. It does not wait.

    Each of up to 16 arguments is a number, an array, or text such as `7|22|1`.
    """
    if len(more) >= _MAX_ARGUMENTS and not world.old:
        raise tercet.ScriptError(f"it takes at most {_MAX_ARGUMENTS} arguments", "Pass an array")
    buttons: list[int] = []
    pending = [(each, 0) for each in (*reversed(more), trigger_id)]
    limit = f"{MAX_BUTTONS} waiting buttons"
    while pending:
        tercet.charge(1)
        value, depth = pending.pop()
        if depth > _MAX_DEPTH and not world.old:
            raise tercet.ScriptError(f"arrays may be nested at most {_MAX_DEPTH} deep")
        if isinstance(value, list):
            pending += ((each, depth + 1) for each in reversed(value))
            continue
        for part in re.split("[|,]", tercet.text_of(value), maxsplit=MAX_BUTTONS):
            check_room(buttons, MAX_BUTTONS - len(world.gumps.buttons), limit)
            buttons.append(bits(part))
    if not buttons:
        raise tercet.ScriptError("it needs the number of a button")
    world.check_room()
    world.gumps.buttons += ((world.subs.own, button) for button in buttons)
    world.gumps.use_answers()


@command("NumGumpButton")
def press_button(world: World, gump_index: Arg, value: Arg) -> int:
    """Press one of a gump's buttons, which closes it. Gives 0 if there is no such button."""
    gump, button = gump_at(world, gump_index), bits(value)
    return _reply(world, gump if gump and button in gump.form.buttons else None, button)


@command("SendGumpSelect")
def reply_to_last(world: World, trigger_id: Arg) -> int:
    """Reply to the selected or last gump with any button's number. Gives 0 if there is no gump."""
    return _reply(world, world.gumps.current(), trigger_id)


@command("SendGumpSelect")
def reply_at(world: World, gump_index: Arg, trigger_id: Arg) -> int:
    """Reply to the gump at an index."""
    return _reply(world, gump_at(world, gump_index), trigger_id)


@command("SendGumpSelect")
def reply_to(world: World, serial: Arg, gump_id: Arg, trigger_id: Arg, timeout: Arg = 0) -> int:
    """Reply to the gump with a serial and an id, where 0 is any, waiting up to `timeout` for it."""
    owner, id = bits(serial), bits(gump_id)

    def wanted() -> Gump | None:
        for gump in world.gumps.shown:
            if owner in (0, ANY, gump.serial) and id in (0, ANY, gump.form.id):
                return gump
        return None

    world.wait_for(wanted, number(timeout, "timeout"))
    return _reply(world, wanted(), trigger_id)


@command("CloseSimpleGump")
def close_gump(world: World, gump_index: Arg) -> None:
    """Close a gump, and send no reply. One that has `noclose = 1` stays open."""
    gump = gump_at(world, gump_index)
    if gump and gump.closable:
        world.gumps.shown.remove(gump)


@command("NumGumpCheckBox")
def set_check(world: World, gump_index: Arg, cb_id: Arg, value: str) -> int:
    """Set a check box, for the reply. Gives 0 if there is no such control."""
    return _fill(world, gump_index, "checks", cb_id, value)


@command("NumGumpRadiobutton")
def set_radio(world: World, gump_index: Arg, radiobutton_id: Arg, value: str) -> int:
    """The same for a radio button."""
    return _fill(world, gump_index, "radios", radiobutton_id, value)


@command("NumGumpTextEntry")
def set_entry(world: World, gump_index: Arg, text_entry_id: Arg, value: str) -> int:
    """The same for a text entry."""
    return _fill(world, gump_index, "entries", text_entry_id, value)


@command("GumpAutoCheckBox")
def queue_check(world: World, check_box_id: Arg, value: str) -> None:
    """Set a check box, once, in the first gump that has it, now or later."""
    _queue(world, "checks", (check_box_id, value))


@command("GumpAutoRadiobutton")
def queue_radio(world: World, radiobutton_id: Arg, value: str) -> None:
    """The same for a radio button."""
    _queue(world, "radios", (radiobutton_id, value))


@command("GumpAutoTextEntry")
def queue_entry(world: World, text_entry_id: Arg, value: str) -> None:
    """The same for a text entry."""
    _queue(world, "entries", (text_entry_id, value))


@command("WaitGumpCheck")
def queue_switch(world: World, index: Arg, state: str) -> None:
    """The same for a check box or a radio button. `index` is the control's number."""
    _queue(world, "switches", (index, state))


@command("WaitGumpCheck")
def queue_two_switches(world: World, index: Arg, state: str, index2: Arg, state2: str) -> None:
    """Set two."""
    _queue(world, "switches", (index, state), (index2, state2))


@command("WaitGumpCheck")
def queue_three_switches(
    world: World, index: Arg, state: str, index2: Arg, state2: str, index3: Arg, state3: str
) -> None:
    """Set three."""
    _queue(world, "switches", (index, state), (index2, state2), (index3, state3))


@command("WaitGumpEntry")
def queue_text(world: World, index: Arg, text: str) -> None:
    """As `GumpAutoTextEntry`. `index` is the entry's number."""
    _queue(world, "entries", (index, text))


@command("WaitGumpEntry")
def queue_two_texts(world: World, index: Arg, text: str, index2: Arg, text2: str) -> None:
    """Fill in two."""
    _queue(world, "entries", (index, text), (index2, text2))


@command("WaitGumpEntry")
def queue_three_texts(
    world: World, index: Arg, text: str, index2: Arg, text2: str, index3: Arg, text3: str
) -> None:
    """Fill in three."""
    _queue(world, "entries", (index, text), (index2, text2), (index3, text3))


def _value(control: Control, value: str) -> str | bool:
    return value if control == "entries" else fold(value) == "checked" or flag(value)


def _fill(world: World, index: Arg, control: Control, id: Arg, value: str) -> int:
    gump = gump_at(world, index)
    return int(gump is not None and gump.fill(control, bits(id), _value(control, value)))


def _queue(world: World, control: Control, *pairs: tuple[Arg, str]) -> None:
    gumps = world.gumps
    for id, value in [(bits(id), _value(control, value)) for id, value in pairs]:
        key = world.subs.own, control, id
        if key not in gumps.values:
            check_room(gumps.values, MAX_VALUES, f"{MAX_VALUES:,} waiting values")
        gumps.values[key] = value
    gumps.use_answers()


def _reply(world: World, gump: Gump | None, button: Arg) -> int:
    if gump is not None:
        world.check_room()
        world.gumps.reply(gump, bits(button))
    return int(gump is not None)
