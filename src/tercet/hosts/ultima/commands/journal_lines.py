"""The lines of the journal. An index of 0 is the newest line. In `uo`, each running sub has its
own selected line."""

from tercet.hosts.ultima.client import number
from tercet.hosts.ultima.commands.table import Arg, command
from tercet.hosts.ultima.journal import Line
from tercet.hosts.ultima.plan import signed
from tercet.hosts.ultima.things import serial_text
from tercet.hosts.ultima.world import World

# A date counts days from the end of 1899. Every world starts on 1 January 2000, so runs repeat.
FIRST_DAY, DAY = 36526, 86_400_000
_NO_LINE = Line("")
_SPEECH, _SYSTEM, _OBJECT, _LABEL = 0, 1, 2, 6


@command("Journal GetJournal")
def read_line(world: World, index: Arg) -> str:
    """Select a line. Gives its text, or empty text. In `injection`, speech starts with a name."""
    world.subs.own.selection.select(_at(world, index))
    return selected_text(world)


@command("LastJournalMessage")
def read_last_line(world: World) -> str:
    """Select the newest line, and give its text."""
    return read_line(world, 0)


@command("LastMessage")
def last_text(world: World) -> str:
    """The text of the newest line, which it does not select."""
    return _text(world, _at(world, 0))


@command("JournalSerial GetJournalSerial")
def line_serial(world: World, index: Arg) -> str:
    """The serial of whoever spoke a line, as text."""
    return serial_text(_or_blank(_at(world, index)).serial)


@command("JournalColor GetJournalColor")
def line_colour(world: World, index: Arg) -> str:
    """The colour of a line, as text such as `0x0021`."""
    return _colour_text(_at(world, index))


@command("JournalTimer")
def line_time(world: World, index: Arg) -> int:
    """What `Now()` was when a line came, or -1 if there is no such line."""
    line = _at(world, index)
    return -1 if line is None else max(line.time, 0)


@command("SetJournalLine")
def set_line(world: World, index: Arg, text: str | None = None) -> None:
    """Replace the text of a line. With no text, have searches skip so many of the oldest lines."""
    position = number(index, "index")
    if text is None:
        world.subs.own.selection.skipped = max(position, 0)
    elif (line := world.journal.at(position)) is not None:
        world.journal[-1 - position] = line.reworded(text)


@command("HighJournal")
def high_journal(world: World) -> int:
    """The index of the oldest line, or -1 if there is none."""
    return len(world.journal) - 1


@command("LowJournal")
def low_journal(world: World) -> int:
    """The index of the newest line: 0, or -1 if there is none."""
    return min(high_journal(world), 0)


@command("GetFoundedText")
def selected_text(world: World) -> str:
    """The text of the selected line."""
    return _text(world, _selected(world))


@command("GetFoundedTextIndex LineIndex")
def selected_index(world: World) -> int:
    """The index of the selected line, or -1."""
    return world.journal.index_of(_selected(world))


@command("GetFoundedTextID FoundedParamId")
def selected_alternative(world: World) -> int:
    """Which alternative of the pattern was found, counting from 0."""
    return world.subs.own.selection.alternative


@command("LineName")
def selected_name(world: World) -> str:
    """The name of whoever spoke the selected line. In `uo` it is `System` if nobody did."""
    line = _selected(world)
    return "" if line is None else line.name if world.old else line.author


@command("LineID")
def selected_serial(world: World) -> int:
    """The serial of whoever spoke the selected line, as a number."""
    return signed(_or_blank(_selected(world)).serial)


@command("GetFoundedTextSerial")
def selected_serial_text(world: World) -> str:
    """That serial as text."""
    return serial_text(_or_blank(_selected(world)).serial)


@command("LineTextColor")
def selected_colour(world: World) -> int:
    """The colour of the selected line, as a number."""
    return _or_blank(_selected(world)).hue


@command("GetFoundedTextColor")
def selected_colour_text(world: World) -> str:
    """That colour as text."""
    return _colour_text(_selected(world))


@command("GetFoundedTextTimer")
def selected_time(world: World) -> int:
    """What `Now()` was when the selected line came, or 0."""
    return max(_or_blank(_selected(world)).time, 0)


@command("LineTime")
def selected_date(world: World) -> float:
    """When the selected line came, as a date in days, which `WaitJournalLine` can start from."""
    line = _selected(world)
    return 0.0 if line is None else FIRST_DAY + line.time / DAY


@command("LineType")
def selected_source(world: World) -> int:
    """2 if the selected line comes from an object, 1 if from `System`, and 0 if there is none."""
    line = _selected(world)
    return 0 if line is None else _OBJECT if line.serial else _SYSTEM


@command("LineMsgType")
def selected_sort(world: World) -> int:
    """1 if the selected line comes from `System`, 6 if it is the name after a click, else 0."""
    line = _selected(world)
    if line is None:
        return 0
    return _SYSTEM if not line.serial else _SPEECH if line.spoken else _LABEL


def _at(world: World, index: Arg) -> Line | None:
    return world.journal.at(number(index, "index"))


def _selected(world: World) -> Line | None:
    return world.subs.own.selection.line


def _or_blank(line: Line | None) -> Line:
    """A line with no text is false, so `or` would lose its speaker."""
    return _NO_LINE if line is None else line


def _text(world: World, line: Line | None) -> str:
    return "" if line is None else str(line) if world.old else line.words


def _colour_text(line: Line | None) -> str:
    return f"0x{_or_blank(line).hue:04X}"
