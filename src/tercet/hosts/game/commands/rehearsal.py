"""Playing a game from a test (ours). Input takes effect in the next frame."""

from collections.abc import Callable
from functools import partial

import tercet
from tercet.hosts.game import controls as keys
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command
from tercet.hosts.game.controls import Pad
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import finite, shown, within, words

_NAMED = {
    "left": keys.LEFT, "up": keys.UP, "right": keys.RIGHT, "down": keys.DOWN, "space": keys.SPACE,
    "enter": keys.ENTER, "escape": keys.ESCAPE, "backspace": keys.BACKSPACE, "tab": 9, "shift": 16,
    "ctrl": 17, "mouse left": keys.LEFT_BUTTON, "mouse right": keys.RIGHT_BUTTON,
    "mouse middle": keys.MIDDLE_BUTTON,
}  # fmt: skip
_MAX_PADS = 8
_MAX_AXES = 6


def _queue(game: GameState, action: Callable[[], None]) -> None:
    if len(game.queued_inputs) >= limits.MAX_QUEUED_INPUTS:
        raise limits.exceeded(limits.MAX_QUEUED_INPUTS, "inputs in one frame", "Call `RunFrames`")
    game.queued_inputs.append(action)


def _code(key: int | str) -> int:
    if isinstance(key, int):
        return within(key, keys.MIDDLE_BUTTON, (_MAX_PADS + 1) * keys.PAD_KEYS)
    if len(key) == 1 and key.isascii() and key.isalnum():
        return ord(key.upper())
    if key[:20].lower() not in _NAMED:
        hint = f"Give its code, a letter, a digit, or one of: {', '.join(_NAMED)}"
        raise tercet.ScriptError(f"There is no key `{shown(key)}`", hint)
    return _NAMED[key.lower()]


@command("RunFrames")
def run_frames(game: GameState, count: int = 1) -> tercet.Wait[None] | None:
    """Wait while the game plays so many frames. Unlike `Sync`, it may stand in any function."""
    return tercet.Wait(frames=count) if count > 0 else None


@command("PressKey")
def press(game: GameState, key: int | str) -> None:
    """Hold a key down: a code, a letter, a digit, or a name such as "space" or "mouse left".

    Button B of gamepad N is the key 1000 * N + B.
    """
    _queue(game, partial(game.controls.press, _code(key)))


@command("ReleaseKey")
def release(game: GameState, key: int | str) -> None:
    """Let a key up."""
    _queue(game, partial(game.controls.release, _code(key)))


@command("TapKey")
def tap(game: GameState, key: int | str) -> None:
    """Press a key for one frame."""
    press(game, key)
    release(game, key)


@command("MovePointer")
def move(game: GameState, x: float, y: float) -> None:
    """Put the pointer at a place on the screen."""
    _queue(game, partial(setattr, game.controls, "pointer", (finite(x), finite(y))))


@command("ClickPointer")
def click(game: GameState, x: float, y: float) -> None:
    """Move the pointer, and press its left button for one frame."""
    move(game, x, y)
    tap(game, keys.LEFT_BUTTON)


@command("TurnWheel")
def turn(game: GameState, notches: float) -> None:
    """Turn the mouse's wheel up."""
    _queue(game, partial(game.controls.scroll, finite(notches)))


@command("TypeText")
def type_text(game: GameState, text: str) -> None:
    """Type characters, for an edit box or `GetCharBuffer`. No key is pressed."""
    _queue(game, partial(game.controls.type, words(text)))


@command("TiltGamepad")
def tilt(game: GameState, pad: int, axis: int, value: float) -> None:
    """Plug a gamepad in if need be, and set an axis, from 0 for X, to a value from -1 to 1."""

    def act() -> None:
        found = game.controls.pads.setdefault(within(pad, 1, _MAX_PADS), Pad("Test"))
        found.axes[within(axis, 0, _MAX_AXES - 1)] = min(max(finite(value), -1.0), 1.0)

    _queue(game, act)
