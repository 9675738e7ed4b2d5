"""Keys and the pointer."""

from tercet.hosts.game.commands import command
from tercet.hosts.game.controls import DOWN, LEFT, LEFT_BUTTON, RIGHT, RIGHT_BUTTON, UP, Controls
from tercet.hosts.game.state import GameState


@command("GetRawKeyState")
def key_state(game: GameState, key: int) -> bool:
    """Give 1 while a key is down.

    Enter is 13, Escape 27 and Space 32. Left, up, right and down are 37 to 40. Digits count from
    48, and letters from 65.
    """
    return _controls(game).is_down(key)


@command("GetRawKeyPressed")
def key_pressed(game: GameState, key: int) -> bool:
    """Give 1 in the frame in which a key went down. The codes are those of `GetRawKeyState`."""
    return key in _controls(game).pressed


@command("GetRawKeyReleased")
def key_released(game: GameState, key: int) -> bool:
    """Give 1 in the frame in which a key came up. The codes are those of `GetRawKeyState`."""
    return key in _controls(game).released


@command("GetDirectionX")
def direction_x(game: GameState) -> int:
    """Give -1 while the left arrow is down, 1 for the right arrow, and 0 for both or neither."""
    return key_state(game, RIGHT) - key_state(game, LEFT)


@command("GetDirectionY")
def direction_y(game: GameState) -> int:
    """Give -1 while the up arrow is down, 1 for the down arrow, and 0 for both or neither."""
    return key_state(game, DOWN) - key_state(game, UP)


@command("GetPointerX")
def pointer_x(game: GameState) -> float:
    """Give how far across the screen the pointer is."""
    return _controls(game).pointer[0]


@command("GetPointerY")
def pointer_y(game: GameState) -> float:
    """Give how far down the screen the pointer is."""
    return _controls(game).pointer[1]


@command("GetRawMouseLeftState")
@command("GetPointerState")
def pointer_state(game: GameState) -> bool:
    """Give 1 while the left button is down."""
    return key_state(game, LEFT_BUTTON)


@command("GetPointerPressed")
def pointer_pressed(game: GameState) -> bool:
    """Give 1 in the frame in which the left button went down."""
    return key_pressed(game, LEFT_BUTTON)


@command("GetPointerReleased")
def pointer_released(game: GameState) -> bool:
    """Give 1 in the frame in which the left button came up."""
    return key_released(game, LEFT_BUTTON)


@command("GetRawMouseRightState")
def right_button_state(game: GameState) -> bool:
    """Give 1 while the right button is down."""
    return key_state(game, RIGHT_BUTTON)


def _controls(game: GameState) -> Controls:
    # Input comes only through a window, so a script that waits for a key must have one.
    game.scene.wants_window = True
    return game.controls
