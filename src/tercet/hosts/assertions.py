"""Assertions.

One that fails ends the test, and no error handler of the script's can catch it.
"""

from typing import Any, NoReturn

import tercet

_MAX_SHOWN = 200
_CONTEXT = 40


class Unmet(tercet.FatalError):
    """An assertion has failed. `details` holds labelled values, such as the expected one."""

    def __init__(self, message: str, details: dict[str, str]) -> None:
        self.title, self.details = message, details
        shown = ", ".join(f"{label} {value}" for label, value in details.items())
        super().__init__(f"{message}: {shown}")


def assertions() -> tercet.Api:
    """Return an `Api` that offers the assertions, which suit every language."""
    api = tercet.Api()
    api.function(assert_, name="Assert")
    api.function(assert_, name="AssertTrue")
    api.function(assert_false, name="AssertFalse")
    api.function(assert_equal, name="AssertEqual")
    api.function(assert_not_equal, name="AssertNotEqual")
    api.function(assert_near, name="AssertNear")
    api.function(assert_contains, name="AssertContains")
    return api


def assert_(condition: bool, message: str = "") -> None:
    """Fail the test unless the condition is true, which is any number but 0."""
    if not condition:
        _fail(message or "The condition is false", "true", "false")


def assert_false(condition: bool, message: str = "") -> None:
    """Fail the test unless the condition is false, which is 0."""
    if condition:
        _fail(message or "The condition is true", "false", "true")


def assert_equal(expected: Any, actual: Any, message: str = "") -> None:
    """Fail the test unless two values are equal.

    Lists, dictionaries and records are compared by what they hold. Text never equals a number.
    """
    if expected == actual:
        return
    place, inner, other = _difference(expected, actual)
    details = {"expected": _show(expected), "actual": _show(actual)}
    if place:
        details[f"at {place[:_MAX_SHOWN]}"] = f"{_show(other)} instead of {_show(inner)}"
    raise Unmet(message or "The values differ", details)


def assert_not_equal(unwanted: Any, actual: Any, message: str = "") -> None:
    """Fail the test if two values are equal."""
    if unwanted == actual:
        _fail(message or "The values are equal", f"anything but {_show(unwanted)}", _show(actual))


def assert_near(expected: float, actual: float, tolerance: float = 1e-9, message: str = "") -> None:
    """Fail the test unless two numbers differ by no more than the tolerance."""
    if not (expected == actual or abs(expected - actual) <= tolerance):
        wanted = f"{_show(expected)}, give or take {_show(tolerance)}"
        _fail(message or "The numbers are too far apart", wanted, _show(actual))


def assert_contains(part: Any, whole: Any, message: str = "") -> None:
    """Fail the test unless text holds this text, a list this element, or a dictionary this key."""
    if isinstance(whole, dict):
        found = part in list(whole)
    elif isinstance(whole, str):
        found = isinstance(part, str) and part in whole
    else:
        found = isinstance(whole, list) and part in whole
    if not found:
        _fail(message or "It is not there", f"something that holds {_show(part)}", _show(whole))


def _fail(message: str, expected: str, actual: str) -> NoReturn:
    raise Unmet(message, {"expected": expected, "actual": actual})


def _difference(expected: Any, actual: Any) -> tuple[str, Any, Any]:
    """Find where inside two unequal values they first differ, and what each has there."""
    place = ""
    while type(expected) is type(actual):
        keys: Any = ()
        if isinstance(expected, list):
            keys = range(min(len(expected), len(actual)))
        elif isinstance(expected, dict):
            keys = (key for key in expected if key in actual)
        elif isinstance(expected, str) and max(len(expected), len(actual)) > _MAX_SHOWN:
            at = _common_length(expected, actual)
            rest = slice(at, at + _CONTEXT)
            return f"{place} character {at + 1:,}".lstrip(), expected[rest], actual[rest]
        for key in keys:
            if expected[key] != actual[key]:
                place, expected, actual = f"{place}[{_show(key)}]", expected[key], actual[key]
                break
        else:
            break
    return place, expected, actual


def _common_length(one: str, other: str) -> int:
    """Halve the search, so that long text is compared in C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _show(value: Any, room: int = _MAX_SHOWN) -> str:
    if isinstance(value, str):
        return f'"{value}"' if len(value) <= room else f'"{value[: max(room, 0)]}..."'
    if isinstance(value, list | dict):
        parts: list[str] = []
        for member in value:
            if room <= 0:
                parts.append(f"... {len(value):,} in all")
                break
            part = _show(member, room - 2)
            if isinstance(value, dict):
                part += f": {_show(value[member], room - len(part))}"
            parts.append(part)
            room -= len(part) + 2
        return ("[{}]" if isinstance(value, list) else "{{{}}}").format(", ".join(parts))
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return "nothing" if value is None else "a function" if callable(value) else "an object"
