"""The host that a command attaches to a script of each language, under any `--api`."""

from collections.abc import Callable
from functools import partial

from tercet.embed.api import Api
from tercet.embed.engine import Engine
from tercet.embed.errors import UsageError
from tercet.embed.program import Program


def default_api(language: str, api: Api | None = None) -> Api | None:
    """Return `api` with the commands of the language's own host, which opens no window.

    Each call makes a fresh world, so a tool that only compiles should keep what it gets.
    """
    if language == "aukimi":
        from tercet.hosts.game import Game

        return combine(Game().api, api)
    return api


def combine(host: Api, api: Api | None) -> Api:
    """Return all that either offers. Where both have a name or a class, `api` wins."""
    if api is None or not (api.functions or api.classes or api.variables):
        return host
    both = Api()
    for each in (api, host):
        taken = {name.casefold() for name in (*both.functions, *both.variables)}
        for name, overloads in each.functions.items():
            for function in overloads if name.casefold() not in taken else ():
                both.function(function, name=name)
        for name, (annotation, default, doc) in each.variables.items():
            if name.casefold() not in taken:
                both.declare(name, annotation, default=default, doc=doc)
        for cls, (read, write, call) in each.classes.items():
            if cls not in both.classes:
                both.expose(cls, read=read, write=write, call=call)
    return both


class Stage:
    """How `tercet run` compiles and runs a script. This one attaches no host."""

    def __init__(self, engine: Engine, compile_file: Callable[[], Program]) -> None:
        self.engine = engine
        self.compile_file = compile_file

    def compile(self) -> Program:
        """A host is attached here, by replacing `engine.api`, if the script has need of it."""
        return self.compile_file()

    def run(
        self, program: Program, entry: str | None, frames: int | None, seconds: float | None
    ) -> None:
        self.engine.load(program).start_main(entry, echo=True)
        self.engine.run(frames=frames, seconds=seconds)


def stage_for(
    language: str,
    engine: Engine,
    compile_path: Callable[[str], Program],
    file: str,
    *,
    screenshot: str | None,
    watch: bool,
) -> Stage:
    if language == "aukimi":
        from tercet.cli.playing import GameStage

        return GameStage(engine, compile_path, file, screenshot=screenshot, watch=watch)
    if screenshot is not None or watch:
        raise UsageError(f"--screenshot and --watch are for games in aukimi, not for {language}")
    return Stage(engine, partial(compile_path, file))
