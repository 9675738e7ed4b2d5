"""Searching the journal. `|` parts the alternatives of a pattern, and times are those of `Now()`.
A search selects the line that it finds."""

import math
from collections.abc import Callable

import tercet
from tercet.hosts.ultima.client import ANY, check_room, number
from tercet.hosts.ultima.commands.actions import use_object, use_skill
from tercet.hosts.ultima.commands.journal_lines import DAY, FIRST_DAY
from tercet.hosts.ultima.commands.table import Arg, Words, command, flag
from tercet.hosts.ultima.journal import BEFORE, Line, alternatives, equals, matches
from tercet.hosts.ultima.plan import MAX_LINE, fold, numeral, signed, skill_stat
from tercet.hosts.ultima.world import World

MAX_IGNORED = 256
_DATES = 20_000, 100_000
"""A fraction between these is a date, and not a count of milliseconds."""


@command("InJournal")
def in_journal(world: World, pattern: str, max_lines_or_ignore_case: Arg | None = None) -> int:
    """Find the newest line that holds the text. Gives its index plus 1, or 0 if there is none.

    Letter case matters. A second argument is how many lines to look at, or -1 for all in any case.
    """
    return _limited(world, pattern, _searched(world), max_lines_or_ignore_case)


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
    timed = max(number(start_time, "time"), number(end_time, "time")) > 0
    lines = [
        line
        for line in (_between(world, start_time, end_time) if timed else _searched(world))
        if speaker in (ANY, signed(line.serial)) and hue in (ANY, 0xFFFF, line.hue)
    ]
    position = _search(world, pattern, lines, any_case=not flag(case_sensitive))
    if flag(newest_only):
        world.subs.own.selection.matches = min(position, 1)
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
    """Wait in the same way for a line from `System`, which writes all that no object does."""
    return _wait_long(world, start_time, str_, max_wait_time_ms, system=True)


@command("WaitingForJournalText")
def wait_for_text(
    world: World,
    start_time: Arg,
    max_delay: Arg,
    text: str,
    equals_: Arg = 0,
    ignore_case: Arg = 0,
    skill_name_or_object_id: str = "",
) -> None:
    """Use any skill or object that is given, and wait for a line. A limit of 0 looks just once.

    With `equals`, an alternative must be the whole line. `LineIndex` tells whether one came.
    """
    first, limit = number(start_time, "time"), number(max_delay, "time")
    whole, any_case = flag(equals_), flag(ignore_case)
    has_words = any(alternatives(text, old=False))
    _act(world, skill_name_or_object_id)
    first = first if first > 0 else BEFORE
    _wait(world, first, limit, text, lambda _: has_words, any_case=any_case, whole=whole)


@command("DeleteJournal")
def delete_journal(world: World, text: str | None = None) -> None:
    """Clear the journal, or only the lines that hold the text: in any case, but in `injection`."""
    if text is None:
        return clear_journal(world)
    found = matches(world.journal, alternatives(text, old=world.old), any_case=not world.old)
    gone = {line.identity for line, _ in found}
    return _delete(world, lambda line: line.identity in gone)


@command("ClearJournal")
def clear_journal(world: World) -> None:
    """Clear the journal."""
    _delete(world, lambda _: True)


@command("ClearSystemJournal")
def clear_system_lines(world: World) -> None:
    """Delete the lines from `System`."""
    _delete(world, _is_system)


@command("AddJournalIgnore")
def ignore_lines(world: World, str_: str) -> None:
    """Keep new lines out of the journal if they hold this text, in any case."""
    ignored, words = world.journal.ignored, str_.casefold()
    if 0 < len(str_) <= MAX_LINE and words not in ignored:
        check_room(ignored, MAX_IGNORED, f"{MAX_IGNORED} ignored texts")
        ignored.add(words)


@command("ClearJournalIgnore")
def ignore_no_lines(world: World) -> None:
    """Let every new line into the journal again."""
    world.journal.ignored.clear()


@command("LineCount")
def line_count(world: World) -> int:
    """How many lines the last search found."""
    return world.subs.own.selection.matches


def _is_system(line: Line) -> bool:
    return line.author.casefold() == "system"


def _act(world: World, action: str) -> None:
    """The world has no list of all skills, so a name that means no object is taken for one."""
    client = world.client
    is_object = numeral(action) is not None or fold(action) in (*client.names, *world.plan.kinds)
    if skill_stat(action) in world.player.stats or (action and not is_object):
        use_skill(world, action)
    elif client.serial(action):
        use_object(world, action)


def _delete(world: World, unwanted: Callable[[Line], bool]) -> None:
    world.journal.delete(unwanted)
    selection = world.subs.own.selection
    selection.select(None)
    selection.matches = 0


def _searched(world: World) -> list[Line]:
    return world.journal.searched(world.subs.own.selection.skipped)


def _start(world: World, time: Arg) -> int:
    """Only in Injection does the time 0 take in the lines that were there before."""
    first = number(time, "time")
    return first if first > 0 else BEFORE if world.old else 0


def _between(world: World, start: Arg, end: Arg) -> list[Line]:
    last = number(end, "time")
    first, last = sorted((_start(world, start), last if last > 0 else world.milliseconds))
    return [line for line in _searched(world) if first <= line.time <= last]


def _limited(world: World, pattern: str, lines: list[Line], limit: Arg | None) -> int:
    most = len(lines) if limit is None else number(limit, "limit")
    kept = lines if most == ANY else lines[: max(most, 0)]
    return _search(world, pattern, kept, any_case=most == ANY)


def _search(
    world: World, pattern: str, lines: list[Line], *, any_case: bool, whole: bool = False
) -> int:
    selection, wanted = world.subs.own.selection, alternatives(pattern, old=world.old and not whole)
    found = (equals if whole else matches)(lines, wanted, any_case=any_case)
    selection.matches = len(found)
    if not found:
        selection.select(None)
        return 0
    selection.select(*found[0])
    return world.journal.index_of(selection.line) + 1


def _wait_long(world: World, start: Words, pattern: str, limit: Arg, *, system: bool) -> int:
    if not isinstance(start, float):
        first: float = _start(world, start)
    elif _DATES[0] <= start <= _DATES[1]:
        first = round((start - FIRST_DAY) * DAY)
    else:
        first = start if start > 0 else _start(world, 0)
    most = number(limit, "time")
    counts = _is_system if system else lambda _: True
    return _wait(world, first, most if most > 0 else math.inf, pattern, counts, any_case=True)


def _wait(
    world: World,
    first: float,
    limit: float,
    pattern: str,
    counts: Callable[[Line], bool],
    *,
    any_case: bool,
    whole: bool = False,
) -> int:
    newest: Line | None = Line("")

    def arrived() -> int:
        nonlocal newest
        if newest is (newest := world.journal.at(0)):
            return 0
        lines = [line for line in _searched(world) if line.time >= first and counts(line)]
        return _search(world, pattern, lines, any_case=any_case, whole=whole)

    found = world.wait_for(arrived, limit)
    line = world.subs.own.selection.line
    # Or else the next wait, which starts from `Now()`, would find the same line.
    if found and line is not None and line.time == world.milliseconds:
        tercet.sleep(0.001)
    return found
