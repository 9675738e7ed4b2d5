"""A recording as the host holds it, and its file."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tercet.embed.recording.recorder import Recorder
from tercet.embed.saving import envelope
from tercet.errors import UsageError
from tercet.interop.outline import outline
from tercet.loading.saving import replace_file

if TYPE_CHECKING:
    from tercet.embed.script import Script

MAGIC = b"TercetTape"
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
    yield from (engine.clock, *(min(each, 2**40) for each in (instance.room, instance.max_tasks)))
    yield from outline(engine.api, engine.binding(instance.language))
