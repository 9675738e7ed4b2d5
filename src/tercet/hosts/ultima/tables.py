"""Takes checked values out of TOML tables, so that each mistake names its key and its cause."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NoReturn

import tercet
from tercet.hosts.ultima.plan import MAX_TEXT

_MAX_SHOWN = 40
_MAX_LISTED = 24


class WorldError(tercet.UsageError):
    """A world file cannot be used."""


class Entry:
    """A value, and the path of keys that leads to it."""

    def __init__(self, file: str, path: str, value: Any) -> None:
        self.file = file
        self.path = path
        self.value = value

    def fail(self, cause: str) -> NoReturn:
        raise WorldError(f"{self.file}: `{self.path}` {cause}")

    def refuse(self, wanted: str) -> NoReturn:
        self.fail(f"must be {wanted}, but it is {_describe(self.value)}")

    # Tables and lists

    def table(self, keys: Collection[str] | None = None) -> "Entry":
        """Check that this is a table, with no key outside `keys`."""
        if not isinstance(self.value, dict):
            self.refuse("a table")
        for key in self.value:
            if keys is not None and key not in keys:
                self[key].fail(f"is not a known key. {advice(key, keys)}")
        return self

    def __contains__(self, key: str) -> bool:
        return key in self.value

    def __getitem__(self, key: str) -> "Entry":
        if key not in self.value:
            self.fail(f"needs the key `{key}`")
        return self.get(key, None)

    def get(self, key: str, default: Any) -> "Entry":
        path = f"{self.path}.{clip(key)}" if self.path else clip(key)
        return Entry(self.file, path, self.value.get(key, default))

    def pairs(self) -> Iterator[tuple[str, "Entry"]]:
        return ((key, self[key]) for key in self.table().value)

    def members(self) -> list["Entry"]:
        """Return the members of a list, counted from 1. A single value stands for a list of one."""
        if not isinstance(self.value, list):
            return [self]
        numbered = enumerate(self.value, 1)
        return [Entry(self.file, f"{self.path}[{number}]", value) for number, value in numbered]

    # Single values

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.refuse("text in quotes")
        if len(self.value) > MAX_TEXT:
            self.fail(f"is longer than {MAX_TEXT:,} characters")
        return self.value

    def shown(self) -> str:
        """Return text, or a whole number as text."""
        return str(self.whole(-(2**63), 2**63)) if type(self.value) is int else self.text()

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.refuse("true or false")
        return self.value

    def whole(self, least: int, most: int) -> int:
        if type(self.value) is not int or not least <= self.value <= most:
            self.refuse(f"a whole number from {least:,} to {most:,}")
        return self.value

    def number(self, least: float, most: float) -> float:
        if type(self.value) not in (int, float) or not least <= self.value <= most:
            self.refuse(f"a number from {least:,} to {most:,}")
        return float(self.value)


def advice(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = list(known)
    spellings = {name.casefold(): name for name in names}
    if near := get_close_matches(clip(word).casefold(), spellings, n=1, cutoff=0.7):
        return f"Did you mean `{spellings[near[0]]}`?"
    more = ", ..." if len(names) > _MAX_LISTED else ""
    return f"Choose from: {', '.join(map(clip, names[:_MAX_LISTED]))}{more}"


def shown_name(text: str) -> str:
    """Return a script's word in a form that is safe to write to a terminal."""
    return clip(text) if text.isprintable() else ascii(clip(text))


def clip(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."


def _describe(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f'the text "{clip(value)}"'
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return (
        "a list"
        if isinstance(value, list)
        else "a table"
        if isinstance(value, dict)
        else str(value)
    )
