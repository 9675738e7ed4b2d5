"""What `tercet run` leaves behind when a run is cut short: where it stood, and its recording."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from tercet.embed.engine import Engine
from tercet.embed.script import Script
from tercet.errors import Frame, UsageError
from tercet.scheduler.fiber import Fiber

if TYPE_CHECKING:
    from tercet.embed.recording.files import Recording

# A task that is blocked, as on its input, does not hear that it is to stop.
_PATIENCE_SECONDS = 0.3


class Ending:
    def __init__(self, engine: Engine, file: str, record: str | None) -> None:
        self._engine, self._record = engine, record
        self._recording: Recording | None = None
        if record is not None:
            if engine.on_load is not None:
                raise UsageError("A run cannot be recorded to a file while it is debugged")
            if os.path.exists(record) and os.path.samefile(record, file):
                raise UsageError(f"The recording would overwrite `{record}`. Give it its own file")
            engine.on_load = self._begin_recording

    def _begin_recording(self, script: Script) -> None:
        assert self._record is not None
        self._recording, self._engine.on_load = script.record(self._record), None

    @contextmanager
    def watching(self, *, own_process: bool) -> Iterator[None]:
        heeds = own_process and signal.getsignal(signal.SIGINT) is signal.SIG_DFL
        if heeds:
            signal.signal(signal.SIGINT, self._interrupted)
        try:
            yield
        finally:
            if heeds:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            try:
                if self._recording is not None:
                    self._recording.close()
            except OSError as error:
                raise UsageError(f"Cannot write `{self._record}`: {error.strerror}") from None

    def _fibers(self) -> list[Fiber]:
        return [fiber for script in self._engine.scripts for fiber in [*script._instance.fibers]]

    def show_tasks(self, heading: str, *known: Frame) -> None:
        from tercet.cli.rendering import show_tasks
        from tercet.scheduler.inspection import where_tasks_stand

        resting = (fiber for fiber in self._fibers() if not fiber.active)
        show_tasks(heading, [*known, *(it for each in resting for it in where_tasks_stand(each))])

    def _interrupted(self, *_: object) -> None:
        """Only unwinding tells where a task is that is running."""
        import threading

        signal.signal(signal.SIGINT, signal.SIG_DFL)
        running = next((fiber for fiber in reversed(self._fibers()) if fiber.active), None)
        if running is None:
            self._die(None)
            return
        running.cancelled = True
        running.limit_fuel(-1)
        running.watchers += (lambda: self._die(running),)
        timer = threading.Timer(_PATIENCE_SECONDS, self._die, [None])
        timer.daemon = True
        timer.start()

    def _die(self, stopped: Fiber | None) -> None:
        try:
            frames = stopped.error.frames if stopped is not None and stopped.error else []
            self.show_tasks("Interrupted", *frames[:1])
            if self._recording is not None:
                self._recording.write()
        finally:
            with suppress(OSError, RuntimeError):
                sys.stderr.flush()
            signal.raise_signal(signal.SIGINT)
