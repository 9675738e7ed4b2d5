"""Speech and messages."""

from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command, run_console
from tercet.hosts.ultima.world import World


@command("Say Msg ServerPrint UOSay")
def say(world: World, message: str) -> None:
    """Speak. The words come back in the journal, and the world's `say` rules hear them.

    Text that starts with `.` is a command for the server, and is not spoken aloud. Text that
    starts with `,` is a line for the client's console, such as `,exec Mine`.
    """
    if message.startswith(","):
        run_console(world, message[1:])
    elif world.server.hears("say"):
        if not message.startswith("."):
            world.server.say(message, world.player)
        world.server.answer("say", message)


@command("CharPrint")
def print_above_self(world: World, color: Arg, msg: str) -> None:
    """Show text above the character. It goes into the journal, and nobody else hears it."""
    print_above(world, "self", color, msg)


@command("CharPrint")
def print_above(world: World, id: Arg, color: Arg, msg: str) -> None:
    """Show text above an object."""
    hue = number(color, "colour") & 0xFFFF
    if thing := world.client.thing(id):
        world.write(msg, thing, hue=hue)


@command("AddToJournal AddToSystemJournal ClientPrint")
def add_to_journal(world: World, text: str) -> None:
    """Write a line in the journal."""
    world.write(text)


@command("TextOpen TextClear TextClose")
def text_window(world: World) -> None:
    """Open, clear or close the client's text window. Here it shows only in the trace."""


@command("TextPrint")
def text_print(world: World, text: str) -> None:
    """Add a line to the client's text window. Here it shows only in the trace."""
