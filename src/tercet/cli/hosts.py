"""The host that a command attaches to a script of each language, under any `--api`."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tercet.embed.api import Api
from tercet.embed.engine import Engine
from tercet.embed.errors import UsageError
from tercet.embed.program import Program

ULTIMA = ("uo", "injection")
_MAX_SKIMMED = 1 << 20


class WorldOptions(NamedTuple):
    """What `tercet run` is told about the offline Ultima world."""

    file: str | None
    trace: bool
    trace_file: str | None


def default_api(language: str, api: Api | None = None) -> Api:
    """Return `api` with the assertions and the language's own host, which opens no window.

    Each call makes a fresh world, so a tool that only compiles should keep what it gets.
    """
    api = with_assertions(api)
    if language == "aukimi":
        from tercet.hosts.game import Game

        return combine(Game().api, api)
    if language in ULTIMA:
        from tercet.cli.simulating import ultima_for

        return combine(ultima_for(language).api, api)
    return api


def with_assertions(api: Api | None) -> Api:
    from tercet.hosts.assertions import assertions

    return combine(assertions(), api)


def combine(host: Api, api: Api | None) -> Api:
    """Return all that either offers. Where both have a name or a class, `api` wins."""
    if api is None or not (api.functions or api.classes or api.variables):
        return host
    both = Api(incomplete=host.incomplete or api.incomplete)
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
    world: WorldOptions,
) -> Stage:
    if any(world) and language not in ULTIMA:
        raise UsageError(f"--world and --trace are for uo and injection, not for {language}")
    text = _skim(file)
    hidden = text is None or b"include" in text
    # A file may hold its own tests, and must load all the same.
    if text is None or hidden or b"assert" in text:
        engine.api = with_assertions(engine.api)
    if language == "aukimi":
        from tercet.cli.playing import GameStage

        return GameStage(engine, compile_path, file, screenshot=screenshot, watch=watch)
    if screenshot is not None or watch:
        raise UsageError(f"--screenshot and --watch are for games in aukimi, not for {language}")
    compile_file = partial(compile_path, file)
    if language in ULTIMA and (
        any(world) or hidden or re.search(rb"\buo\b(?!\.(?:print|wait)\b)", text or b"")
    ):
        from tercet.cli.simulating import UltimaStage

        return UltimaStage(engine, compile_file, language, world)
    return Stage(engine, compile_file)


def _skim(file: str) -> bytes | None:
    """Return a file's ASCII words in lower case, or `None` if it is long or can be read only once.

    They tell which hosts it cannot need. Declaring those would take much of a short script's run.
    """
    if not os.path.isfile(file) or os.path.getsize(file) > _MAX_SKIMMED:
        return None
    with open(file, "rb") as stream:
        return stream.read().replace(b"\0", b"").lower()
