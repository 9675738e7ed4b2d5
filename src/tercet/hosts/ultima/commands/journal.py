"""The journal. `|` parts the alternatives of a pattern. An index of 0 is the newest line, and
times are those of `Now()`. A search, or reading a line, selects that line."""

import math
from collections.abc import Callable

import tercet
from tercet.hosts.ultima.client import ANY, number
from tercet.hosts.ultima.commands.actions import use_object, use_skill
from tercet.hosts.ultima.commands.table import Arg, Words, command, flag
from tercet.hosts.ultima.journal import Line, alternatives, matches
from tercet.hosts.ultima.plan import signed
from tercet.hosts.ultima.things import serial_text
from tercet.hosts.ultima.world import World

_NO_LINE = Line("")
# A date counts days from the end of 1899. Every world starts on 1 January 2000, so runs repeat.
_FIRST_DAY, _DATES, _DAY = 36526, (20_000, 100_000), 86_400_000


@command("InJournal")
def in_journal(world: World, pattern: str, max_lines_or_ignore_case: Arg | None = None) -> int:
    """Find the newest line that holds the text. Gives its index plus 1, or 0 if there is none.

    Letter case matters. A second argument is how many lines to look at, or -1 for all in any case.
    """
    return _limited(world, pattern, world.journal.searched(), max_lines_or_ignore_case)


@command("InJournal")
def in_journal_from(
    world: World,
    pattern: str,
    serial: Arg,
    color: Arg,
    start_time: Arg = 0,
    end_time: Arg = 0,
    newest_only: Arg = 0,
    case_sensitive: Arg = 0,
) -> int:
    """With three or more arguments it filters by speaker and colour, where -1 is any, and time."""
    speaker, hue = signed(number(serial, "serial")), number(color, "colour")
    lines = [
        line
        for line in _between(world, start_time, end_time)
        if speaker in (ANY, line.serial) and hue in (ANY, 0xFFFF, line.hue)
    ]
    position = _search(world, pattern, lines, any_case=not flag(case_sensitive))
    if flag(newest_only):
        world.journal.matches = min(position, 1)
    return position


@command("InJournalBetweenTimes")
def in_journal_between(
    world: World, pattern: str, start_time: Arg, end_time: Arg = 0, limit: Arg | None = None
) -> int:
    """Search as `InJournal` does, from one time up to another, by default now."""
    return _limited(world, pattern, _between(world, start_time, end_time), limit)


@command("WaitJournalLine")
def wait_for_line(world: World, start_time: Words, str_: str, max_wait_time_ms: Arg) -> int:
    """Wait for a line, in any case, from a time on. Gives 1, or 0 at the limit. 0 is no limit."""
    return _wait_long(world, start_time, str_, max_wait_time_ms, system=False)


@command("WaitJournalLineSystem")
def wait_for_system_line(world: World, start_time: Words, str_: str, max_wait_time_ms: Arg) -> int:
    """Wait in the same way for a line that comes from no object."""
    return _wait_long(world, start_time, str_, max_wait_time_ms, system=True)


@command("WaitingForJournalText")
def wait_for_text(
    world: World,
    start_time: Arg,
    max_delay: Arg,
    text: str,
    equals: Arg = 0,
    ignore_case: Arg = 0,
    skill_name_or_object_id: str = "",
) -> None:
    """Use any skill or object that is given, and wait for a line. A limit of 0 looks just once.

    With `equals`, an alternative must be the whole line. `LineIndex` tells whether one came.
    """
    action, whole, any_case = skill_name_or_object_id, flag(equals), flag(ignore_case)
    if world.client.serial(action):
        use_object(world, action)
    elif action not in ("", "0"):
        use_skill(world, action)
    change = str.casefold if any_case else str
    wanted = [change(each) for each in alternatives(text, old=False) if each]

    def counts(line: Line) -> bool:
        return change(line.words) in wanted if whole else bool(wanted)

    first, limit = number(start_time, "time"), number(max_delay, "time")
    _wait(world, first, limit, text, counts, any_case=any_case)


@command("DeleteJournal ClearJournal")
def delete_journal(world: World, text: str | None = None) -> None:
    """Clear the journal, or only the lines that hold the text: in any case, but in `injection`."""
    journal, kept = world.journal, []
    if text is not None:
        found = matches(journal, alternatives(text, old=world.old), any_case=not world.old)
        gone = {id(line) for line, _ in found}
        kept = [line for line in journal if id(line) not in gone]
    journal.clear()
    journal.extend(kept)
    journal.select(None)
    journal.matches = 0


@command("Journal GetJournal")
def read_line(world: World, index: Arg) -> str:
    """The text of a line, or empty text. In `injection`, speech starts with the speaker's name."""
    world.journal.select(world.journal.at(number(index, "index")))
    return selected_text(world)


@command("LastJournalMessage")
def last_line(world: World) -> str:
    """The text of the newest line."""
    return read_line(world, 0)


@command("JournalSerial")
def line_serial(world: World, index: Arg) -> str:
    """The serial of whoever spoke a line, as text."""
    return serial_text((world.journal.at(number(index, "index")) or _NO_LINE).serial)


@command("SetJournalLine")
def set_line(world: World, index: Arg, text: str | None = None) -> None:
    """Replace the text of a line. With no text, have searches skip so many of the oldest lines."""
    journal, position = world.journal, number(index, "index")
    if text is None:
        journal.skipped = max(position, 0)
    elif (line := journal.at(position)) is not None:
        journal[-1 - position] = Line(text, line.name, line.serial, line.hue, line.time)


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
    line = _selected(world)
    return str(line) if world.old else line.words


@command("GetFoundedTextIndex LineIndex")
def selected_index(world: World) -> int:
    """The index of the selected line, or -1."""
    return world.journal.selected_index()


@command("GetFoundedTextID FoundedParamId")
def selected_alternative(world: World) -> int:
    """Which alternative of the pattern was found, counting from 0."""
    return world.journal.alternative


@command("LineName")
def selected_name(world: World) -> str:
    """The name of whoever spoke the selected line."""
    return _selected(world).name


@command("LineID")
def selected_serial(world: World) -> int:
    """The serial of whoever spoke the selected line, as a number."""
    return _selected(world).serial


@command("LineTextColor")
def selected_colour(world: World) -> int:
    """The colour of the selected line."""
    return _selected(world).hue


@command("LineTime")
def selected_date(world: World) -> float:
    """When the selected line came, as a date in days, which `WaitJournalLine` can start from."""
    line = world.journal.selected
    return 0.0 if line is None else _FIRST_DAY + line.time / _DAY


@command("LineCount")
def line_count(world: World) -> int:
    """How many lines the last search found."""
    return world.journal.matches


def _selected(world: World) -> Line:
    return _NO_LINE if world.journal.selected is None else world.journal.selected


def _between(world: World, start: Arg, end: Arg) -> list[Line]:
    first, last = max(number(start, "time"), 0), number(end, "time")
    first, last = sorted((first, last if last > 0 else world.milliseconds))
    return [line for line in world.journal.searched() if first <= line.time <= last]


def _limited(world: World, pattern: str, lines: list[Line], limit: Arg | None) -> int:
    most = len(lines) if limit is None else number(limit, "limit")
    kept = lines if most == ANY else lines[: max(most, 0)]
    return _search(world, pattern, kept, any_case=most == ANY)


def _search(world: World, pattern: str, lines: list[Line], *, any_case: bool) -> int:
    journal = world.journal
    found = matches(lines, alternatives(pattern, old=world.old), any_case=any_case)
    journal.matches = len(found)
    if not found:
        journal.select(None)
        return 0
    journal.select(*found[0])
    return journal.selected_index() + 1


def _wait_long(world: World, start: Words, pattern: str, limit: Arg, *, system: bool) -> int:
    dated = isinstance(start, float) and _DATES[0] <= start <= _DATES[1]
    first = round((float(start) - _FIRST_DAY) * _DAY) if dated else start
    most = number(limit, "time")
    return _wait(
        world,
        number(first, "time") if isinstance(first, str) else first,
        most if most > 0 else math.inf,
        pattern,
        lambda line: not (system and line.serial),
        any_case=True,
    )


def _wait(
    world: World,
    first: float,
    limit: float,
    pattern: str,
    counts: Callable[[Line], bool],
    *,
    any_case: bool,
) -> int:
    journal = world.journal
    newest: Line | None = _NO_LINE

    def arrived() -> int:
        nonlocal newest
        if newest is (newest := journal.at(0)):
            return 0
        lines = [line for line in journal.searched() if line.time >= first and counts(line)]
        return _search(world, pattern, lines, any_case=any_case)

    found = world.wait_for(arrived, limit)
    # Or else the next wait, which starts from `Now()`, would find the same line.
    if found and _selected(world).time == world.milliseconds:
        tercet.sleep(0.001)
    return found
