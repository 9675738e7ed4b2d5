"""The commands, a module for each group. Each takes the game first, which scripts do not give."""

import re
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import MethodType
from typing import Any, TypeVar

import tercet
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.state import STOP, WARN, GameState

F = TypeVar("F", bound=Callable[..., Any])

STEPS_PER_OBJECT = 10
"""What a command that goes through many objects pays for each, before it looks at any."""

_GROUPS = (
    "display", "images", "sprites", "animation", "texts", "drawing", "input", "sound", "files",
    "entities", "inert",
)  # fmt: skip
_SHORTENED = re.compile(r"^[GS]et(?=Sprite|Text)")
_declared: dict[str, list[tuple[str, Callable[..., Any]]]] = {}


def command(name: str) -> Callable[[F], F]:
    """Declare a command. Its docstring is for script authors."""

    def declare(function: F) -> F:
        _declared.setdefault(function.__module__, []).append((name, function))
        return function

    return declare


def offer(game: GameState, api: tercet.Api) -> None:
    for group in _GROUPS:
        for name, function in _declared[import_module(f"{__name__}.{group}").__name__]:
            bound = _bind(game, function)
            # `SpriteX(s)` is `GetSpriteX(s)`, and `SpriteX(s, x)` is `SetSpriteX(s, x)`.
            for spelling in dict.fromkeys((name, _SHORTENED.sub("", name))):
                api.function(bound, name=spelling)


def _bind(game: GameState, function: Callable[..., Any]) -> Callable[..., Any]:
    kind = function.__annotations__["return"]
    skipped = None if kind is None else kind()

    @wraps(MethodType(function, game))
    def run(*args: Any) -> Any:
        try:
            return function(game, *args)
        except SkippableError as error:
            if game.error_mode == STOP:
                raise
            if game.error_mode == WARN:
                game.warn(error.message)
            return skipped

    return run
