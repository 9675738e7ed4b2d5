"""`tercet run` for a script that may be a game: the window, `--screenshot` and `--watch`."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import sleep
from typing import TYPE_CHECKING

import click

from tercet.cli import options
from tercet.cli.stage import Stage, combine
from tercet.embed.engine import Engine
from tercet.embed.program import Program
from tercet.errors import LoadError, RunError, UsageError
from tercet.loading.saving import replace_file
from tercet.source.text import clip, printable

if TYPE_CHECKING:
    from tercet.cli.watching import Watcher
    from tercet.hosts.game import Director, Game, Outlet

_MAX_NOTICE = 300


class GameStage(Stage):
    def __init__(
        self,
        engine: Engine,
        compile_path: Callable[[str], Program],
        file: str,
        *,
        screenshot: str | None,
        watch: bool,
    ) -> None:
        super().__init__(engine, partial(compile_path, file))
        self._compile_path = compile_path
        self._frozen = False
        self._file = file
        self._home = os.path.dirname(os.path.realpath(file))
        self._screenshot = screenshot
        self._watch = watch
        self._frame_rate = engine.frame_rate
        self._own_api = engine.api
        self._game: Game | None = None

    def compile(self) -> Program:
        if self._screenshot is not None:
            from tercet.hosts.game.extra import require_pygame

            require_pygame("A screenshot")
            if not os.path.isdir(os.path.dirname(self._screenshot) or os.curdir):
                raise UsageError(f"The folder of `{self._screenshot}` does not exist")
        elif not self._watch:
            # Declaring the commands would take much of a short script's run.
            try:
                return self.compile_file()
            except LoadError:
                pass
        self._new_game()
        return self.compile_file()

    def run(
        self, program: Program, entry: str | None, frames: int | None, seconds: float | None
    ) -> None:
        if self._game is None:
            super().run(program, entry, frames, seconds)
            return
        from tercet.hosts.game import Outlet
        from tercet.hosts.game.extra import require_pygame

        outlet = None if self.engine.virtual else Outlet()
        if outlet is not None and self._file.lower().endswith(".agc"):
            # Such games often time their frames by `Timer`, which would count this slow import.
            with suppress(UsageError):
                require_pygame("A window")
        try:
            if self._watch:
                self._play_watched(program, entry, frames, seconds, outlet)
            else:
                director = self._director(outlet)
                with options.loading(self._file):
                    self._start(director, program, entry)
                    director.play(frames=frames, seconds=seconds)
                self._finish(director)
        finally:
            if outlet is not None:
                outlet.close()

    def _new_game(self) -> None:
        from tercet.hosts.game import Game

        self._game = Game(self._home, partial(_say, "warning"))
        self.engine.api = combine(self._game.api, self._own_api)

    def _director(self, outlet: "Outlet | None") -> "Director":
        from tercet.hosts.game import Director

        assert self._game is not None
        return Director(self._game, self.engine, outlet, self._compile)

    def _start(self, director: "Director", program: Program, entry: str | None) -> None:
        director.start(program, entry)
        if director.outlet is None or director.failures:
            return
        if director.over and director.game.scene.wants_window:
            advice = "`DO : Sync() : LOOP` keeps it open, and `Console` writes to the terminal"
            _say("note", f"The program ended at once, and so its window closes. {advice}")
        elif not director.over and not self._frozen:
            # The collector's going through every module would later cost a frame.
            gc.freeze()
            self._frozen = True

    def _compile(self, path: str) -> Program:
        program = self._compile_path(self._as_named(path))
        if program.warnings:
            from tercet.cli.rendering import show_diagnostics

            show_diagnostics(program.warnings)
        return program

    def _as_named(self, path: str) -> str:
        """Spell a path in the script's folder as the user spelt the script's own."""
        inside = os.path.join(self._home, "")
        if path == self._file or not path.startswith(inside) or os.path.islink(self._file):
            return path
        return os.path.join(os.path.dirname(self._file), path.removeprefix(inside))

    def _finish(self, director: "Director") -> None:
        if not director.over:
            self.at_end()
        if self._screenshot is not None:
            from tercet.hosts.game import screenshot

            try:
                replace_file(self._screenshot, screenshot(director.game))
            except OSError as error:
                raise UsageError(f"Cannot write `{self._screenshot}`: {error.strerror}") from None
        director.finish()

    # Watching

    def _play_watched(
        self,
        program: Program,
        entry: str | None,
        frames: int | None,
        seconds: float | None,
        outlet: "Outlet | None",
    ) -> None:
        from tercet.cli.watching import Watcher

        watcher = Watcher(self._home)
        # A run with an end of its own must reach it, and one with no window has nothing to hold.
        patient = outlet is not None and frames is None and seconds is None
        while True:
            director = self._director(outlet)
            self._notify(director, "")
            restart = False
            try:
                watcher.changed({self._file: program})
                self._start(director, program, entry)
                poll = partial(self._poll, watcher, director)
                director.play(frames=frames, seconds=seconds, on_frame=poll)
            except _RestartError:
                restart = True
            except (LoadError, RunError) as error:
                if not patient:
                    with options.loading(self._file):
                        raise
                self._show(director, error)
            else:
                if not (patient and director.failures):
                    self._finish(director)
                    return
                self._notify(director, self._summary(director.failures[0].error))
            mended = self._await_mending(watcher, director, program, at_once=restart)
            if mended is None:
                return
            program = mended

    def _poll(self, watcher: "Watcher", director: "Director") -> None:
        assert director.main is not None
        if director.outlet is not None and director.outlet.take_restart():
            raise _RestartError
        if director.last_survived is not None:
            self._notify(director, self._summary(director.last_survived.error))
            director.last_survived = None
        for path in watcher.changed({**director.programs, self._file: director.main.program}):
            try:
                program = self._compile(path)
                ignored = self._reload(director, path, program)
            except (LoadError, RunError, OSError) as error:
                self._show(director, error)
                _say("note", f"The game goes on without this edit of `{self._as_named(path)}`")
            else:
                self._reloaded(director, program.name, ignored)
        images = {each.image for each in director.game.scene.images.values() if each.image.path}
        for path in watcher.changed_files(image.path for image in images):
            problems = {director.game.library.reload(each) for each in images if each.path == path}
            self._reloaded(director, self._as_named(path), sorted(problems - {""}))

    def _reload(self, director: "Director", path: str, program: Program) -> list[str]:
        """Reload a file's scripts. Return a sentence for each edit that had no effect."""
        scripts = director.replace(path, program)
        return list(
            dict.fromkeys(line for each in scripts for line in each.reload(program).ignored)
        )

    def _reloaded(self, director: "Director", name: str, ignored: list[str]) -> None:
        _say("note", f"Reloaded `{name}`")
        for line in ignored:
            _say("note", f"This needs a restart (F5): {line}")
        self._notify(director, "\n".join(ignored))

    def _await_mending(
        self, watcher: "Watcher", director: "Director", program: Program, *, at_once: bool
    ) -> Program | None:
        """Return the program to start afresh, or `None` if the window is closed first."""
        from tercet.cli.watching import POLL_SECONDS

        outlet, game = director.outlet, director.game
        assert outlet is not None
        programs = {**director.programs, self._file: getattr(director.main, "program", program)}
        for script in self.engine.scripts:
            script.close()
        game.audio.voices.clear()
        game.audio.music.clear()
        self._new_game()
        self.engine.frame_rate = self._frame_rate
        if not at_once:
            _say("note", "The game has stopped, and starts again at F5 or when a script is saved")
        while not outlet.closed:
            if at_once or outlet.take_restart() or watcher.changed(programs):
                at_once = False
                try:
                    return self._compile(self._file)
                except (LoadError, OSError) as error:
                    self._show(director, error)
            game.controls.end_frame()
            outlet.present(game)
            sleep(POLL_SECONDS)
            outlet.listen(game)
        return None

    def _notify(self, director: "Director", words: str) -> None:
        """Show words in the window, or with "" take them away."""
        if director.outlet is not None:
            lines = [printable(clip(line, _MAX_NOTICE)) for line in words.splitlines()[:6]]
            director.outlet.notice = "\n".join([*lines, "F5 starts again"]) if lines else ""

    def _summary(self, error: LoadError | RunError) -> str:
        if isinstance(error, RunError):
            headings = [next(error.lines(self._file))]
        else:
            errors = (each for each in error.diagnostics if each.severity == "error")
            headings = [next(each.lines()) for each in errors]
        return "\n".join("".join(text for text, _ in line) for line in headings)

    def _show(self, director: "Director", error: LoadError | RunError | OSError) -> None:
        from tercet.cli.rendering import show_diagnostics, show_error

        if isinstance(error, OSError):
            words = f"Cannot read `{error.filename}`: {error.strerror}"
            _say("error", words)
        else:
            words = self._summary(error)
            if isinstance(error, LoadError):
                show_diagnostics(error.diagnostics)
            else:
                show_error(error, self._file)
        self._notify(director, words)


class _RestartError(Exception):
    """The player has asked to start again."""


def _say(title: str, message: str) -> None:
    click.echo(f"{title}: {printable(message)}", err=True)
