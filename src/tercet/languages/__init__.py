"""The front ends, each imported only when it is first asked for."""

from functools import cache
from importlib import import_module
from typing import cast

from tercet.languages.contract import Language

_HOMES = {
    "uo": ("uo", "UO"),
    "injection": ("uo", "INJECTION"),
    "aukimi": ("aukimi", "AUKIMI"),
    "scscript": ("scscript", "SCSCRIPT"),
}
NAMES = tuple(_HOMES)
SUFFIXES = {
    ".bas": "uo",
    ".sc": "injection",
    ".auk": "aukimi",
    ".agc": "aukimi",
    ".scs": "scscript",
}


@cache
def language_named(name: str) -> Language:
    package, attribute = _HOMES[name]
    return cast(Language, getattr(import_module(f"{__name__}.{package}"), attribute))
