"""The numbers by which scripts know their objects."""

from typing import TypeVar

import tercet
from tercet.hosts.game.limits import exceeded

T = TypeVar("T")

FIRST_PICKED = 100_001


class SkippableError(tercet.ScriptError):
    """A mistake that `SetErrorMode` can turn into the skipping of the command."""


class Table(dict[int, T]):
    """The objects of one kind, by id, in the order they were made."""

    def __init__(self, kind: str, most: int, remedy: str = "") -> None:
        self._kind = kind
        self._most = most
        self._remedy = remedy
        self._next = FIRST_PICKED
        self.takes_negative = self.takes_zero = False
        """Whether a script may choose such an id."""

    def __missing__(self, number: int) -> T:
        hint = "Use the id that it was made with, and not after it is deleted"
        raise SkippableError(f"There is no {self._kind} {number}", hint)

    def add(self, number: int | None, thing: T) -> int:
        number = self.vacancy(number)
        self[number] = thing
        return number

    def vacancy(self, number: int | None) -> int:
        """Return the id for a new object: the script's own, or else one never picked before."""
        if len(self) >= self._most:
            raise exceeded(
                self._most, self._kind + ("es" if self._kind.endswith("x") else "s"), self._remedy
            )
        if number is None:
            while self._next in self:
                self._next += 1
            self._next += 1
            return self._next - 1
        allowed = number > 0 or (self.takes_negative if number else self.takes_zero)
        if not (allowed and -(2**31) <= number < 2**31) or number in self:
            problem = "is already taken" if number in self else "is not from 1 to 2147483647"
            hint = "Leave the id out, and keep the one that the command gives"
            raise SkippableError(f"The id {number} for a new {self._kind} {problem}", hint)
        return number
