import contextlib
from typing import NamedTuple

import pytest

import tercet
from tercet.hosts.game import Director, Game
from tests.harness import command


class Session(NamedTuple):
    game: Game
    director: Director
    lines: list[str]
    warnings: list[str]

    def frames(self, count=1):
        """Play on, and return what was printed since the last time."""
        self.director.play(frames=count)
        lines, self.lines[:] = self.lines[:], []
        return lines


@pytest.fixture(autouse=True)
def no_devices(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


@pytest.fixture
def save(tmp_path):
    def save(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return save


@pytest.fixture
def start(tmp_path, save):
    """Start a game in an engine of its own. Any error fails the test."""

    def fail(failure):
        raise failure.error

    with contextlib.ExitStack() as stack:

        def start(text, files=None, outlet=None, clock="virtual", home=tmp_path):
            save(files or {})
            lines, warnings = [], []
            game = Game(home, warnings.append)
            options = {"files": tmp_path, "backend": "python", "clock": clock, "seed": 1}
            engine = tercet.Engine(game.api, output=lines.append, on_failure=fail, **options)
            director = Director(game, stack.enter_context(engine), outlet)
            if outlet is not None:
                stack.callback(outlet.close)
            director.start(
                engine.compile_file(home / text, includes=home)
                if text.endswith((".auk", ".agc"))
                else engine.compile(text, "aukimi")
            )
            return Session(game, director, lines, warnings)

        yield start


@pytest.fixture
def run(tmp_path, save):
    """Run a game through the command."""

    def run(text, *args, files=None, virtual=True):
        save({"main.auk": text, **(files or {})})
        options = ["--backend", "python", *["--virtual-time"] * virtual, *args]
        return command("run", "main.auk", *options, folder=tmp_path)

    return run
