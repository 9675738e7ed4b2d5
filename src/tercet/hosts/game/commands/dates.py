"""The date. On a virtual clock every run starts at noon on 1 January 2025, in UTC."""

import calendar
import time

import tercet
from tercet.hosts.game.commands import command, made
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import whole, within

_VIRTUAL_START = 1_735_732_800
_LATEST = 2**34


@command("GetUnixTime")
def unix_time(game: GameState) -> int:
    """Give the seconds since 1970 began."""
    engine = tercet.current_script().engine
    return min(int(_VIRTUAL_START + engine.now if engine.virtual else time.time()), _LATEST)


def _today(game: GameState) -> time.struct_time:
    virtual = tercet.current_script().engine.virtual
    return (time.gmtime if virtual else time.localtime)(unix_time(game))


@command("GetCurrentDate")
def date(game: GameState) -> str:
    """Give the local date, as "2025-01-31"."""
    return time.strftime("%Y-%m-%d", _today(game))


@command("GetCurrentTime")
def clock(game: GameState) -> str:
    """Give the local time, as "23:59:00"."""
    return time.strftime("%H:%M:%S", _today(game))


@command("GetDayOfWeek")
def weekday(game: GameState) -> int:
    """Give the day, from 0 for Sunday to 6."""
    return (_today(game).tm_wday + 1) % 7


@command("GetLeapYear")
def is_leap(game: GameState, year: int) -> bool:
    """Give 1 for a leap year."""
    return calendar.isleap(year)


@command("GetUnixFromDate")
def from_date(
    game: GameState, year: int, month: int, day: int, hours: int, minutes: int, seconds: int
) -> int:
    """Give the seconds from 1970 to a time in UTC."""
    rest = map(whole, (day, hours, minutes, seconds))
    return calendar.timegm((within(year, 1, 9999), within(month, 1, 12), *rest))


def _part(position: int, name: str) -> None:
    @made(__name__, f"Get{name}FromUnix", "Give a part of such a time, in UTC.")
    def give(game: GameState, seconds: int) -> int:
        return int(time.gmtime(min(max(seconds, 0), _LATEST))[position])


for _each in enumerate(("Year", "Month", "Days", "Hours", "Minutes", "Seconds")):
    _part(*_each)


@command("GetRunTime")
def run_time(game: GameState) -> float:
    """Give the seconds since the game started, whatever `ResetTimer` has done."""
    return tercet.current_script().engine.now
