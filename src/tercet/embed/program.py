"""A compiled program, as the host holds it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tercet.runtime.host import FileRefused
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source

_FORMAT = 2


class Origin(NamedTuple):
    """A program as plain text."""

    language: str
    name: str
    text: str
    place: str | None
    included: tuple[tuple[str, tuple[str, str]], ...]


class Program:
    """The checked text of a script and of all that it includes. It holds no state.

    Its code is kept with each `Api` that it is loaded for, so it can go anywhere, and pickles.
    """

    def __init__(
        self,
        source: Source,
        language: str,
        place: str | None,
        included: Mapping[str, tuple[str, str]],
        warnings: Sequence[Diagnostic] = (),
    ) -> None:
        self.source = source
        self.language = language
        self.place = place
        self.included = included
        self.warnings = list(warnings)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def origin(self) -> Origin:
        return Origin(
            self.language, self.name, self.source.text, self.place, (*self.included.items(),)
        )

    def read_included(self, path: str) -> tuple[str, str]:
        """Answer as the files did when the program was compiled."""
        if path not in self.included:
            raise FileRefused(f"There is no file `{path}`", missing=True)
        return self.included[path]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "format": _FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("format", 1)
        vars(self).update(state)
        if version == 1 and self.language == "aukimi":
            self.source = Source(_as_aukimi(self.name), self.source.text)
            self.place = self.place and _as_aukimi(self.place)
            self.included = {k: (_as_aukimi(at), text) for k, (at, text) in self.included.items()}

    def __repr__(self) -> str:
        return f"<Program {self.name!r} in {self.language}>"


def _as_aukimi(name: str) -> str:
    """In format 1 an `.agc` file has aukimi's rules, which it keeps under another name."""
    return name + ".auk" * name.lower().endswith(".agc")
