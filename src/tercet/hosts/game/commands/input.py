"""Keys and the pointer."""

from collections.abc import Callable
from functools import partial
from math import atan2, degrees, hypot

from tercet.hosts.game import controls as keys
from tercet.hosts.game.commands import command
from tercet.hosts.game.commands.settings import reading
from tercet.hosts.game.controls import DOWN, LEFT, RIGHT, UP, Controls
from tercet.hosts.game.state import GameState

EDGES: dict[str, tuple[Callable[[Controls, int], bool], str]] = {
    "State": (Controls.is_down, "while {} is down"),
    "Pressed": (
        lambda controls, key: key in controls.pressed,
        "in the frame in which {} went down",
    ),
    "Released": (
        lambda controls, key: key in controls.released,
        "in the frame in which {} came up",
    ),
}
_BUTTONS = {
    "Pointer": ("left", keys.LEFT_BUTTON),
    "RawMouseLeft": ("left", keys.LEFT_BUTTON),
    "RawMouseRight": ("right", keys.RIGHT_BUTTON),
    "RawMouseMiddle": ("middle", keys.MIDDLE_BUTTON),
}


def controls_of(game: GameState) -> Controls:
    # Input comes only through a window, so a script that waits for a key must have one.
    game.scene.wants_window = True
    return game.controls


def _reading(name: str, read: Callable[[Controls], object], kind: type, doc: str) -> None:
    reading(__name__, name, lambda game: read(controls_of(game)), kind, doc)


@command("GetRawKeyState")
def key_state(game: GameState, key: int) -> bool:
    """Give 1 while a key is down.

    Enter is 13, Escape 27 and Space 32. Left, up, right and down are 37 to 40. Digits count from
    48, letters from 65, and F1 is 112. A key with no Latin letter counts by its place.
    """
    return controls_of(game).is_down(key)


@command("GetRawKeyPressed")
def key_pressed(game: GameState, key: int) -> bool:
    """Give 1 in the frame in which a key went down. The codes are those of `GetRawKeyState`."""
    return key in controls_of(game).pressed


@command("GetRawKeyReleased")
def key_released(game: GameState, key: int) -> bool:
    """Give 1 in the frame in which a key came up. The codes are those of `GetRawKeyState`."""
    return key in controls_of(game).released


_reading(
    "GetRawLastKey", lambda controls: controls.last_key, int, "Give the key last pressed, or 0."
)


@command("GetDirectionX")
def direction_x(game: GameState) -> float:
    """Give -1 while the left arrow is down, 1 for the right arrow, and 0 for both or neither."""
    return key_state(game, RIGHT) - key_state(game, LEFT)


@command("GetDirectionY")
def direction_y(game: GameState) -> float:
    """Give -1 while the up arrow is down, 1 for the down arrow, and 0 for both or neither."""
    return key_state(game, DOWN) - key_state(game, UP)


@command("GetDirectionAngle")
def direction_angle(game: GameState) -> float:
    """Give where the arrows point, in degrees clockwise from up."""
    return degrees(atan2(direction_x(game), -direction_y(game))) % 360


@command("GetDirectionSpeed")
def direction_speed(game: GameState) -> float:
    """Give the length of the arrows' direction."""
    return hypot(direction_x(game), direction_y(game))


def _button(edge: str, key: int, controls: Controls) -> bool:
    return EDGES[edge][0](controls, key)


for _name in ("Pointer", "RawMouse"):
    _doc = "Give where the pointer is on the screen."
    _reading(f"Get{_name}X", lambda controls: controls.pointer[0], float, _doc)
    _reading(f"Get{_name}Y", lambda controls: controls.pointer[1], float, _doc)
for _edge, (_, _when) in EDGES.items():
    for _name, (_which, _key) in _BUTTONS.items():
        _doc = f"Give 1 {_when.format(f'the {_which} button')}."
        _reading(f"Get{_name}{_edge}", partial(_button, _edge, _key), bool, _doc)
_reading("GetRawMouseWheel", lambda c: c.wheel, float, "Give the wheel's notches up, in all.")
_reading("GetRawMouseWheelDelta", lambda c: c.wheel_change, float, "Give those of this frame.")


@command("SetRawMouseVisible")
def show_pointer(game: GameState, visible: bool) -> None:
    """Hide the pointer with 0 while it is over the window, or show it with 1."""
    game.scene.screen.pointer_visible = visible


for _name in ("Keyboard", "Mouse"):
    reading(__name__, f"Get{_name}Exists", lambda _: True, bool, "Give 1: a window has both.")
for _name in ("MultiTouch", "Accelerometer", "GyroSensor", "Camera", "GPSSensor"):
    reading(__name__, f"Get{_name}Exists", lambda _: False, bool, "Give 0: a window has none.")
