"""The offline Ultima world under the commands: `--world`, and where its trace goes."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from tercet.cli.stage import Stage, WorldOptions, combine
from tercet.embed.engine import Engine
from tercet.embed.program import Program
from tercet.errors import UsageError
from tercet.hosts.ultima import Ultima, read_world


def ultima_for(language: str) -> Ultima:
    return Ultima(old=language == "injection")


def trace_to_stderr(line: str) -> None:
    # A trace that nobody reads any more is no fault of the script's.
    with suppress(OSError):
        sys.stderr.write(f"{line}\n")


class UltimaStage(Stage):
    def __init__(
        self,
        engine: Engine,
        compile_file: Callable[[], Program],
        language: str,
        options: WorldOptions,
    ) -> None:
        super().__init__(engine, compile_file)
        self._options = options
        self._plan = None if options.file is None else read_world(options.file)
        self._ultima = ultima_for(language)
        engine.api = combine(self._ultima.api, engine.api)
        if options.trace or options.trace_file:
            engine.track_calls()

    def run(
        self, program: Program, entry: str | None, frames: int | None, seconds: float | None
    ) -> None:
        file, trace, trace_file = self._options
        terminal = nullcontext(trace_to_stderr if trace else None)
        with terminal if trace_file is None else _file(trace_file, program.name, file) as write:
            world = self._ultima.enter(self.engine, self._plan, trace=write)
            try:
                main = self.engine.load(program).start_main(entry, echo=True)
                world.subs.adopt(entry or "Main", main)
                self.engine.run(frames=frames, seconds=seconds)
            finally:
                world.close()
        self.at_end()


@contextmanager
def _file(path: str, *inputs: str | None) -> Iterator[Callable[[str], None]]:
    """A failure to write is told at the end, since the script could catch one in its own call."""
    failures: list[OSError] = []

    def write(line: str) -> None:
        try:
            file.write(f"{line}\n")
        except OSError as error:
            failures[:] = [error]

    if os.path.exists(path) and any(each and os.path.samefile(path, each) for each in inputs):
        raise UsageError(f"The trace would overwrite `{path}`. Give it a file of its own")
    try:
        # By the line, because Ctrl-C ends the process where it stands.
        with open(path, "w", buffering=1, encoding="utf-8") as file:
            yield write
    except OSError as error:
        failures.append(error)
    if failures:
        raise UsageError(f"Cannot write the trace to `{path}`: {failures[0].strerror}")
