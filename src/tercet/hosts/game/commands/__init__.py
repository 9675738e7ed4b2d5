"""The commands, a module for each group. Each takes the game first, which scripts do not give."""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from math import isfinite
from typing import Any, TypeVar

import tercet
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.state import STOP, WARN, GameState
from tercet.hosts.game.values import Whole

F = TypeVar("F", bound=Callable[..., Any])

STEPS_PER_OBJECT = 10
"""What a command that goes through many objects pays for each, before it looks at any."""

_GROUPS = (
    "display", "view", "images", "sprites", "overlaps", "outlines", "animation", "texts", "fonts",
    "drawing", "targets", "tweens", "input", "gamepads", "buttons", "typing_in", "sound", "files",
    "folders", "memblocks", "dates", "strings", "entities", "rehearsal", "inert", "absent",
)  # fmt: skip
_SHORTENED = re.compile(r"^[GS]et(?=Sprite|Text)")
_declared: dict[str, list[tuple[str, Callable[..., Any]]]] = {}
_Shown = tuple[inspect.Signature, frozenset[int]]
"""The signature that scripts see, and the positions in it that are `Whole`."""
_shown: dict[object, _Shown] = {}


def command(name: str) -> Callable[[F], F]:
    """Declare a command. Its docstring is for script authors."""

    def declare(function: F) -> F:
        _declared.setdefault(function.__module__, []).append((name, function))
        return function

    return declare


def made(module: str, name: str, doc: str, **annotations: Any) -> Callable[[F], F]:
    """Declare one of many commands that are made alike. `result` annotates what it gives."""

    def declare(function: F) -> F:
        function.__module__, function.__doc__ = module, doc
        for key, annotation in annotations.items():
            function.__annotations__["return" if key == "result" else key] = annotation
        return command(name)(function)

    return declare


def creator(name: str) -> Callable[[F], F]:
    """Declare a command that makes an object: once giving a new id, and once taking `id` first."""

    def declare(function: F) -> F:
        game, number, *rest = inspect.signature(function).parameters.values()

        def picked(game: GameState, *args: Any) -> int:
            result: int = function(game, None, *args)
            return result

        def chosen(*args: Any) -> None:
            function(*args)

        own = [game, number.replace(annotation=int), *rest]
        picked.__dict__["__signature__"] = inspect.Signature([game, *rest], return_annotation=int)
        chosen.__dict__["__signature__"] = inspect.Signature(own, return_annotation=None)
        made(function.__module__, name, function.__doc__ or "")(picked)
        made(function.__module__, name, function.__doc__ or "")(chosen)
        return function

    return declare


def offer(game: GameState, api: tercet.Api) -> None:
    for group in _GROUPS:
        for name, function in _declared[import_module(f"{__name__}.{group}").__name__]:
            bound = _bind(game, function)
            # `SpriteX(s)` is `GetSpriteX(s)`, and `SpriteX(s, x)` is `SetSpriteX(s, x)`.
            short = name if group in ("inert", "absent") else _SHORTENED.sub("", name)
            for spelling in dict.fromkeys((name, short)):
                api.function(bound, name=spelling)


def _for_scripts(function: Callable[..., Any]) -> _Shown:
    """Commands that are made alike are looked at once, since there are over a thousand."""
    own = function.__dict__.get("__signature__")
    key = function.__code__, id(own), function.__defaults__, *function.__annotations__.items()
    if key not in _shown:
        _shown[key] = _without_game(inspect.signature(function))
    return _shown[key]


def _without_game(signature: inspect.Signature) -> _Shown:
    _, *parameters = signature.parameters.values()
    wholes = frozenset(at for at, each in enumerate(parameters) if each.annotation is Whole)
    for at in wholes:
        parameters[at] = parameters[at].replace(annotation=float)
    return signature.replace(parameters=parameters), wholes


def _rounded(number: float) -> float:
    return float(round(number)) if isfinite(number) else 0.0


def _bind(game: GameState, function: Callable[..., Any]) -> Callable[..., Any]:
    signature, wholes = _for_scripts(function)

    def run(*args: Any) -> Any:
        if wholes and game.appgamekit:
            args = tuple(_rounded(arg) if at in wholes else arg for at, arg in enumerate(args))
        try:
            return function(game, *args)
        except SkippableError as error:
            if game.error_mode == STOP:
                raise
            game.last_error, game.error_occurred = error.message, True
            if game.error_mode == WARN:
                game.warn(error.message)
            kind = signature.return_annotation
            return kind and kind()

    run.__module__, run.__doc__ = function.__module__, function.__doc__
    run.__dict__["__signature__"] = signature
    return run
