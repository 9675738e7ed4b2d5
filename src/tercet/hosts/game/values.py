"""Whatever a script passes, made into something that the scene can hold."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int, int]

WHITE: Colour = (255, 255, 255, 255)
FAR = 1e9


def finite(number: float) -> float:
    """Keep a number where sums and products of it cannot overflow. NaN becomes 0."""
    if -FAR <= number <= FAR:
        return number
    return FAR if number > 0 else -FAR if number < 0 else 0.0


def within(number: float, least: int, most: int) -> int:
    return min(max(int(finite(number)), least), most)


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
