"""A recording that has been opened to be replayed."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from tercet.embed.engine import Engine
from tercet.embed.recording.entries import Chapter
from tercet.embed.recording.files import MAGIC
from tercet.embed.recording.player import Player
from tercet.embed.recording.values import count
from tercet.embed.saving import envelope
from tercet.embed.saving.script import UNREADABLE
from tercet.errors import SaveError
from tercet.interop.outline import StandIn
from tercet.runtime.stored import require

_DAMAGED = "This recording is damaged or cut short"


class History:
    """The chapters of one script, and all else that replaying them needs."""

    def __init__(self, tokens: Iterator[Any], chapters: Iterable[Chapter] | None = None) -> None:
        """`tokens` are a preamble. Unless a debugger gives its own `chapters`, those follow."""
        token = tokens.__next__
        self.clock, self.depth, self.tasks = token(), count(token), count(token)
        require(self.clock in ("stepped", "virtual", "real") and self.depth and self.tasks)
        self.host = StandIn(token)
        self.with_traps = chapters is not None
        self.chapters = _chapters(tokens) if chapters is None else chapters

    @classmethod
    def from_bytes(cls, data: bytes) -> "History":
        if not data or not MAGIC.startswith(data[: len(MAGIC)]):
            raise SaveError("This is not a recording. Make one with `tercet run --record`")
        try:
            require(len(data) >= envelope.HEADER.size)
            _, version, checksum = envelope.HEADER.unpack_from(data)
            require(version and checksum == zlib.crc32(data[envelope.HEADER.size :]))
            if version > envelope.VERSION:
                raise SaveError(f"This recording is of format {version}: it needs a later Tercet")
            return cls(envelope.tokens_in(data, envelope.HEADER.size))
        except UNREADABLE as error:
            raise SaveError(_DAMAGED) from error

    def engine(self, **options: Any) -> Engine:
        """Make one to replay in. It has the recorded depth and tasks, as memory bounds both."""
        limits = options.pop("limits")
        limits = limits._replace(depth=self.depth, tasks=self.tasks)
        engine = Engine(self.host.api, limits=limits, clock="stepped", **options)
        clock = engine._scheduler.clock
        clock.real, clock.virtual = self.clock == "real", self.clock == "virtual"
        return engine

    def replay(self, engine: Engine) -> Iterator[bool]:
        """Play each chapter, and then yield whether some of the run is missing after it."""
        for chapter in self.chapters:
            player = Player(engine, self.host, chapter, self.with_traps)
            player.play()
            yield player.was_cut


def _chapters(tokens: Iterator[Any]) -> list[Chapter]:
    chapters = []
    for _ in range(count(tokens.__next__)):
        save, log = next(tokens), next(tokens)
        require(type(save) is bytes and type(log) is bytes)
        chapters.append(chapter := Chapter(save))
        chapter.parts.append(log)
    require(chapters)
    return chapters
