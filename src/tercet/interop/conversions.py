"""How the standard library's values cross, unless the host says otherwise with `Api.convert`."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

# Writing out a Decimal such as 1e999999999 would take the host minutes.
_MAX_EXPONENT = 1000


class Conversion(NamedTuple):
    to_script: Callable[[Any], Any]
    from_script: Callable[[Any], Any]
    wanted: str = ""
    """What a script must give, in words."""


def _decimal(value: str | float) -> Decimal:
    if type(value) not in (str, int, float):
        raise TypeError
    number = Decimal(str(value))
    if not number.is_finite() or abs(number.adjusted()) > _MAX_EXPONENT:
        raise ValueError
    return number


def _bytes(value: list[int]) -> bytes:
    if type(value) is not list:
        raise TypeError
    return bytes(value)


STANDARD: dict[type, Conversion] = {
    datetime: Conversion(datetime.isoformat, datetime.fromisoformat, "a time in ISO 8601 text"),
    date: Conversion(date.isoformat, date.fromisoformat, 'a date such as "2030-01-31"'),
    time: Conversion(time.isoformat, time.fromisoformat, 'a time of day such as "18:30"'),
    timedelta: Conversion(timedelta.total_seconds, lambda s: timedelta(seconds=s), "seconds"),
    Decimal: Conversion(str, _decimal, "a decimal number, or its text"),
    UUID: Conversion(str, UUID, "the text of a UUID"),
    bytes: Conversion(list, _bytes, "a list of numbers from 0 to 255"),
}
