"""The host that a command attaches to a script of each language, under any `--api`."""

import os
import re
from collections.abc import Callable
from functools import partial

from tercet.cli.stage import Stage, WorldOptions, combine
from tercet.embed.engine import Engine
from tercet.embed.program import Program
from tercet.errors import UsageError
from tercet.interop.api import Api

ULTIMA = ("uo", "injection")
_MAX_SKIMMED = 1 << 20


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


def rehearsal(engine: Engine, api: Api | None) -> Callable[[Program, str], None]:
    """Give an engine a game with no window, and return what runs a test of a program in it."""
    from tercet.hosts.game import Director, Game

    def warn(message: str) -> None:
        if callable(engine.output):
            engine.output(f"warning: {message}")

    game = Game(on_warning=warn)
    engine.api = combine(game.api, with_assertions(api))

    def play(program: Program, name: str) -> None:
        texts = [program.source.text, *(text for _, text in program.included.values())]
        words = set(re.findall(r"\w+", " ".join(texts).lower()))
        director = Director(game, engine)
        if any(each.lower() in words for each in game.api.functions):
            director.rehearse(program, name)
            return
        # With no game to play frame by frame, even a long wait passes at once.
        director.start(program)
        if director.main is not None and not director.failures:
            director.main.call(name)

    return play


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
