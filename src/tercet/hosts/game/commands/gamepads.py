"""Gamepads. They count from 1 in the order they were plugged in, and so do their buttons."""

from functools import partial

from tercet.hosts.game.commands import command, made
from tercet.hosts.game.commands.input import EDGES, controls_of
from tercet.hosts.game.commands.settings import reading
from tercet.hosts.game.controls import PAD_KEYS, SPACE
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import length

_AXIS_KEYS = ("AD", "WS")
_BUTTON_KEYS = {1: SPACE, 2: ord("E"), 3: ord("R"), 4: ord("Q"), 5: 17}


@command("GetRawJoystickConnected")
@command("GetRawJoystickExists")
def exists(game: GameState, pad: int) -> bool:
    """Give 1 while this gamepad is plugged in."""
    return pad in controls_of(game).pads


@command("GetJoystickExists")
def any_exists(game: GameState) -> bool:
    """Give 1 while any gamepad is plugged in."""
    return bool(controls_of(game).pads)


@command("CompleteRawJoystickDetection")
def detect(game: GameState) -> None:
    """Open the window, through which gamepads are found. They are known after the next frame."""
    controls_of(game)


@command("GetRawJoystickName")
def name(game: GameState, pad: int) -> str:
    """Give a gamepad's name, or "" if there is none."""
    return game.controls.pads[pad].name if exists(game, pad) else ""


def _tilt(game: GameState, pad: int, axis: int) -> float:
    tilt = game.controls.pads[pad].axes.get(axis, 0.0) if exists(game, pad) else 0.0
    return tilt if abs(tilt) >= game.controls.dead_zone else 0.0


def _axis(axis: int, name: str) -> None:
    @made(__name__, f"GetRawJoystick{name}", "Give an axis of a gamepad, from -1 to 1.")
    def tilt(game: GameState, pad: int) -> float:
        return _tilt(game, pad, axis)


for _each in enumerate(("X", "Y", "Z", "RX", "RY", "RZ")):
    _axis(*_each)


@command("GetRawJoystickPOV")
def hat(game: GameState, pad: int, pov: int) -> int:
    """Give where the first hat (0) points, in hundredths of a degree clockwise from up, or -1."""
    return game.controls.pads[pad].hat if exists(game, pad) and not pov else -1


@command("SetVirtualJoystickDeadZone")
@command("SetJoystickDeadZone")
@command("SetRawJoystickDeadZone")
def set_dead_zone(game: GameState, least: float) -> None:
    """Have all joysticks give 0 for a tilt below this. At first it is 0.15."""
    game.controls.dead_zone = length(least)


def _any_tilt(axis: int, game: GameState) -> float:
    less, more = (game.controls.is_down(ord(key)) for key in _AXIS_KEYS[axis])
    return _tilt(game, 1, axis) or float(more - less)


for _number, _name in enumerate("XY"):
    _doc = "Give the first gamepad's stick, or else the keys W, A, S and D as one."
    reading(__name__, f"GetJoystick{_name}", partial(_any_tilt, _number), float, _doc)


def _buttons(edge: str) -> None:
    test, when = EDGES[edge]

    @made(
        __name__, f"GetRawJoystickButton{edge}", f"Give 1 {when.format('a button of a gamepad')}."
    )
    def raw(game: GameState, pad: int, button: int) -> bool:
        return (
            0 < button < PAD_KEYS and pad > 0 and test(controls_of(game), pad * PAD_KEYS + button)
        )

    doc = "The same for the first gamepad, with Space, E, R, Q and Ctrl as buttons 1 to 5 too."

    @made(__name__, f"GetButton{edge}", doc)
    def either(game: GameState, button: int) -> bool:
        return raw(game, 1, button) or test(controls_of(game), _BUTTON_KEYS.get(button, 0))


for _name in EDGES:
    _buttons(_name)
