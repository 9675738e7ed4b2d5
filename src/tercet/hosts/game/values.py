"""Whatever a script passes, made into something that the scene can hold."""

from typing import Annotated, TypeAlias

import tercet
from tercet.hosts.game import limits

Colour: TypeAlias = tuple[int, int, int, int]
Area: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Whole: TypeAlias = Annotated[float, "whole"]
"""A parameter that takes any number. An AppGameKit program's is rounded, and another's is cut."""

MAX_DEPTH = 10_000
WHITE: Colour = (255, 255, 255, 255)
FAR = 1e9


def finite(number: float) -> float:
    """Keep a number where sums and products of it cannot overflow. NaN becomes 0."""
    if -FAR <= number <= FAR:
        return number
    return FAR if number > 0 else -FAR if number < 0 else 0.0


def within(number: float, least: int, most: int) -> int:
    if least <= number <= most:
        return int(number)
    return min(max(int(finite(number)), least), most)


def whole(number: float) -> int:
    return int(finite(number))


def length(number: float) -> float:
    return max(finite(number), 0.0)


def angle(degrees: float) -> float:
    # The first remainder of a tiny negative angle rounds to 360 itself.
    return finite(degrees) % 360 % 360


def depth(number: float) -> int:
    return within(number, 0, MAX_DEPTH)


def percent(number: float) -> int:
    return within(number, 0, 100)


def area(x: float, y: float, x2: float, y2: float) -> Area:
    x, x2 = sorted((finite(x), finite(x2)))
    y, y2 = sorted((finite(y), finite(y2)))
    return x, y, x2, y2


def words(value: str | float) -> str:
    string = value if isinstance(value, str) else tercet.text_of(value)
    if len(string) > limits.MAX_TEXT_LENGTH:
        raise limits.exceeded(limits.MAX_TEXT_LENGTH, "characters in a text")
    return string


def part(number: float) -> int:
    return within(number, 0, 255)


def colour(red: float, green: float, blue: float, alpha: float = 255) -> Colour:
    return part(red), part(green), part(blue), part(alpha)


def unpack(packed: int) -> Colour:
    return packed & 255, packed >> 8 & 255, packed >> 16 & 255, packed >> 24 & 255


def shown(text: str, most: int = 100) -> str:
    """Make a script's text fit for a message or a title bar."""
    visible = "".join(each if each.isprintable() else "?" for each in text[:most])
    return visible + "..." * (len(text) > most)
