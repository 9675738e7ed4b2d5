"""The way in which EasyUO spells serials and types, which Injection reads too."""

import re

_ID = re.compile("[A-Z]{2,7}")


def decode(word: str) -> int | None:
    """Return the number that capitals spell: they are digits of base 26, the least one first."""
    if not _ID.fullmatch(word):
        return None
    value = sum((ord(letter) - ord("A")) * 26**place for place, letter in enumerate(word))
    return ((value - 7) ^ 0x45) & 0xFFFFFFFF
