"""A recording as a file: writing one, and replaying it."""

import os
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tercet.embed.recording.entries import Chapter
from tercet.embed.recording.recorder import Recorder
from tercet.embed.recording.values import count
from tercet.embed.saving import envelope
from tercet.embed.saving.script import UNREADABLE
from tercet.errors import SaveError, UsageError
from tercet.interop.outline import StandIn, outline
from tercet.loading.saving import replace_file
from tercet.runtime.stored import require

if TYPE_CHECKING:
    from tercet.embed.engine import Engine
    from tercet.embed.script import Script

MAGIC = b"TercetTape"
_DAMAGED = "This recording is damaged or cut short"
_LEAST_SIZE = 4096


class Recording:
    """What `Script.record` gives. Use it in a `with`, or `close` it."""

    def __init__(self, script: "Script", path: str, size: int) -> None:
        if type(size) is not int or size < _LEAST_SIZE:
            raise UsageError(f"`size` must be {_LEAST_SIZE} bytes or more, not {size!r}")
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or os.curdir):
            raise UsageError(f"Cannot record to `{path}`. Name a file in a folder that exists")
        self.script, self.path = script, os.path.abspath(path)
        self._recorder = Recorder(script, size)
        self._open = True

    def write(self, path: str | os.PathLike[str] | None = None) -> None:
        """Write what it holds so far, as after a failure, and go on recording."""
        recorder = self._recorder
        recorder.flush()
        chapters = [each for it in recorder.chapters for each in (it.save, b"".join(it.parts))]
        tokens = [*preamble(self.script), len(recorder.chapters), *chapters]
        replace_file(
            os.fspath(path or self.path), envelope.sealed([envelope.packed(tokens)], MAGIC)
        )

    def close(self) -> None:
        """Stop recording, and write the file."""
        if self._open:
            self.script._instance.scheduler.enter(self._recorder.detach)
            self._open = False
            self.write()

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def preamble(script: "Script") -> Iterator[Any]:
    instance, engine = script._instance, script.engine
    yield from (engine.clock, instance.room)
    yield from outline(engine.api, engine.binding(instance.language))


class History:
    """The chapters of one script, and all else that replaying them needs."""

    def __init__(self, tokens: Iterator[Any], chapters: Iterable[Chapter] | None = None) -> None:
        """`tokens` are a preamble. Unless a debugger gives its own `chapters`, those follow."""
        token = tokens.__next__
        self.clock, self.depth = token(), count(token)
        require(self.clock in ("stepped", "virtual", "real") and self.depth)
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

    def engine(self, **options: Any) -> "Engine":
        """Make one to replay in. Only the depth of its `limits` is the recording's, if lower."""
        from tercet.embed.engine import Engine

        limits = options.pop("limits")
        limits = limits._replace(depth=min(self.depth, limits.depth or self.depth))
        engine = Engine(self.host.api, limits=limits, clock="stepped", **options)
        clock = engine._scheduler.clock
        clock.real, clock.virtual = self.clock == "real", self.clock == "virtual"
        return engine

    def replay(self, engine: "Engine") -> Iterator[bool]:
        """Play each chapter, and then yield whether some of the run is missing after it."""
        from tercet.embed.recording.player import Player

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
