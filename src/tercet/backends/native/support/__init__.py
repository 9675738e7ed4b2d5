"""Routines that all machine code shares. They are compiled once, and called by address."""

from collections.abc import Iterator

from tercet.backends.native.emitter import METADATA
from tercet.backends.native.support import calls, dicts, objects, slots, texts
from tercet.backends.native.support.writer import PREFIX, Routines


class Support(Routines):
    def write(self) -> Iterator[bool]:
        for subject in (objects, slots, calls, texts, dicts):
            subject.write(self)
            yield True

    def text(self) -> str:
        return "\n".join([*self.definitions, METADATA])

    def symbols(self) -> list[str]:
        return [PREFIX + name for name in self.names]
