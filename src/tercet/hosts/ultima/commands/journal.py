"""Speech and the journal."""

import tercet
from tercet.hosts.ultima.client import CLIENTS, Target, number
from tercet.hosts.ultima.commands.table import Arg, Words, command, run_console
from tercet.hosts.ultima.things import Thing
from tercet.hosts.ultima.world import World

MAX_ALTERNATIVES = 64


@command("Say")
@command("Msg")
@command("ServerPrint")
def say(world: World, text: Words) -> None:
    """Speak. The words come back in the journal, and the world's `say` rules hear them.

    Text that starts with `.` is a command for the server, and is not spoken aloud. Text that
    starts with `,` is a line for the client's console, such as `,exec Mine`.
    """
    text = str(text)
    if text.startswith(","):
        run_console(world, text[1:])
    elif world.server.hears("say"):
        if not text.startswith("."):
            world.server.say(text, world.player)
        world.server.answer("say", text)


@command("CharPrint")
def char_print(world: World, first: Arg, second: Words, third: Words | None = None) -> None:
    """Show text above the character, as `(colour, text)`, or an object: `(object, colour, text)`.

    It goes into the journal, and nobody else hears it.
    """
    speaker, colour, text = (None, first, second) if third is None else (first, second, third)
    hue = number(str(colour), "colour") & 0xFFFF
    if thing := world.client.thing(speaker):
        world.write(str(text), thing, hue=hue)


@command("TextOpen")
def text_open(world: World) -> None:
    """Open the client's text window. Here it shows only in the trace."""


@command("TextPrint")
def text_print(world: World, text: Words) -> None:
    """Add a line to the client's text window. Here it shows only in the trace."""


@command("Info")
def info(world: World) -> None:
    """Let the player pick an object, the next of the world's `picks`, and describe it.

    The description goes into the journal.
    """

    def describe(target: Target) -> None:
        look = ""
        if isinstance(target, Thing):
            kind = target.kind
            look = f": type 0x{kind.type:04X}, colour 0x{kind.colour:04X}, amount {target.amount}"
        world.write(f"{target}{look}")

    world.check_room()
    world.client.raise_cursor(CLIENTS, describe)


@command("InJournal")
def in_journal(world: World, text: Words) -> int:
    """Find the newest line that holds the text, in the same letter case. `|` parts alternatives.

    Gives its position, where 1 is the latest line, or 0 if there is none.
    """
    alternatives = _alternatives(text)
    for position, line in enumerate(reversed(world.journal), 1):
        for words in alternatives:
            if words in line:
                return position
    return 0


@command("DeleteJournal")
def delete_journal(world: World, text: Words | None = None) -> None:
    """Clear the journal, or only the lines that hold the text. `|` parts alternatives."""
    kept = []
    if text is not None:
        alternatives = _alternatives(text)
        kept = [line for line in world.journal if not any(each in line for each in alternatives)]
    world.journal.clear()
    world.journal.extend(kept)


def _alternatives(text: Words) -> list[str]:
    alternatives = [words for words in str(text).split("|") if words]
    if len(alternatives) > MAX_ALTERNATIVES:
        raise tercet.ScriptError(f"a search may have at most {MAX_ALTERNATIVES} alternatives")
    return alternatives
