"""Speech and messages."""

from functools import partial

from tercet.hosts.ultima.client import colour_of, number
from tercet.hosts.ultima.commands.table import Arg, command, run_console
from tercet.hosts.ultima.plan import MAX_LINE
from tercet.hosts.ultima.world import World


@command("Say Msg ServerPrint")
def say(world: World, message: str) -> None:
    """Speak. The words come back in the journal, and the world's `say` rules hear them.

    Text that starts with `.` is a command for the server, and is not spoken aloud. Text that
    starts with `,` is a line for the client's console, such as `,exec Mine`.
    """
    say_in_colour(world, message, world.client.speech_hue)


@command("UOSay SayU")
def say_text(world: World, text: str) -> None:
    """Speak, as `Say` does."""
    say(world, text)


@command("UOSayColor")
def say_in_colour(world: World, text: str, color: Arg) -> None:
    """Speak in a colour."""
    hue = _hue(color)
    if text.startswith(","):
        run_console(world, text[1:])
    elif world.server.hears("say"):
        if not text.startswith("."):
            echo = partial(world.write, text[:MAX_LINE], world.player, hue=hue)
            world.later(world.plan.lag, echo)
        world.server.answer("say", text)


@command("FontColor")
def font_colour(world: World, color: Arg) -> None:
    """Choose the colour in which `Say` speaks. 0 and -1 are the usual one."""
    world.client.speech_hue = max(colour_of(color), 0) & 0xFFFF


@command("CharPrint")
def print_above_self(world: World, color: Arg, msg: str) -> None:
    """Show text above the character. It goes into the journal, and nobody else hears it."""
    print_above(world, "self", color, msg)


@command("CharPrint")
def print_above(world: World, id: Arg, color: Arg, msg: str) -> None:
    """Show text above an object."""
    hue = _hue(color)
    if thing := world.client.thing(id):
        world.write(msg, thing, hue=hue)


@command("ClientPrintEx")
def print_from(world: World, sender_id: Arg, color: Arg, font: Arg, text: str) -> None:
    """Show text above an object or, if there is none, as from `System`. The font is not kept."""
    world.write(text, world.client.thing(sender_id), hue=_hue(color))


@command("AddToJournal AddToSystemJournal ClientPrint")
def add_to_journal(world: World, text: str) -> None:
    """Write a line in the journal."""
    world.write(text)


@command("ConsolePrint")
def print_message(world: World, msg: str) -> None:
    """Write a line in the journal, as `AddToJournal` does."""
    world.write(msg)


@command("ColorPrint")
def print_in_colour(world: World, color: Arg, msg: str) -> None:
    """Write a line in the journal, in a colour."""
    world.write(msg, hue=_hue(color))


@command("AddToSystemJournalEx")
def add_styled(
    world: World, text: str, text_color: Arg, bg_color: Arg, font_size: Arg, font_name: str
) -> None:
    """Write a line in the journal. Its look is not kept."""
    world.write(text)


@command("TextOpen TextClear TextClose")
def text_window(world: World) -> None:
    """Open, clear or close the client's text window. Here it shows only in the trace."""


@command("TextPrint")
def text_print(world: World, text: str) -> None:
    """Add a line to the client's text window. Here it shows only in the trace."""


def _hue(color: Arg) -> int:
    return number(color, "colour") & 0xFFFF
