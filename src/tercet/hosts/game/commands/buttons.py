"""Virtual buttons and joysticks. They are fixed to the screen, in front of all sprites."""

from tercet.hosts.game.commands import command, made
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import colour, finite, length, part, words
from tercet.hosts.game.widgets import Button, Stick

_buttons = Settings(__name__, "VirtualButton", "scene.widgets.buttons")
_sticks = Settings(__name__, "VirtualJoystick", "scene.widgets.sticks")


def _place(game: GameState, x: float, y: float, size: float) -> tuple[float, float, float, float]:
    game.scene.wants_window = True
    return finite(x), finite(y), length(size), length(size) * game.scene.screen.stretch


def _common(settings: Settings, noun: str, what: str) -> None:
    settings.existence(what)
    settings.setting(
        "Visible", "visible", bool, f"whether {what} is shown. A hidden one still works"
    )
    settings.setting("Active", "active", bool, f"whether {what} answers the pointer")

    @made(__name__, f"Set{noun}Position", f"Move the centre of {what}.")
    def move(game: GameState, id: int, x: float, y: float) -> None:
        found = settings.table(game)[id]
        found.x, found.y = finite(x), finite(y)

    @made(
        __name__,
        f"Set{noun}Size",
        f"Set the size of {what}. With no `height` its sides look equal.",
    )
    def resize(game: GameState, id: int, size: float, height: float = -1) -> None:
        found = settings.table(game)[id]
        found.width, square = _place(game, 0, 0, size)[2:]
        found.height = length(height) if height >= 0 else square


@command("AddVirtualButton")
def add_button(game: GameState, id: int, x: float, y: float, size: float) -> None:
    """Make a square button with its centre at `x`, `y`."""
    game.scene.widgets.buttons.add(
        id, Button(*_place(game, x, y, size), colour=(255, 255, 255, 200))
    )


@command("DeleteVirtualButton")
def delete_button(game: GameState, id: int) -> None:
    """Delete a button, if it exists."""
    game.scene.widgets.buttons.pop(id, None)


_common(_buttons, "VirtualButton", "a button")
_buttons.getter("State", "down", bool, "1 while a button is held")
_buttons.getter(
    "Pressed", lambda b: b.down > b.was_down, bool, "1 in the frame in which it went down"
)
_buttons.getter(
    "Released", lambda b: b.down < b.was_down, bool, "1 in the frame in which it came up"
)
_buttons.setting("Text", "label", words, "the words on a button")
_buttons.picture("ImageUp", "picture", "a button")
_buttons.picture("ImageDown", "second_picture", "a button while it is held")
_buttons.tint("Color", "colour", "a button's tint")
_buttons.set_part("Alpha", 3, "how solid a button is")
_buttons.get_part("Alpha", 3, "how solid a button is")


@command("AddVirtualJoystick")
def add_stick(game: GameState, id: int, x: float, y: float, size: float) -> None:
    """Make a joystick, which the pointer drags, with its centre at `x`, `y`."""
    game.scene.widgets.sticks.add(id, Stick(*_place(game, x, y, size), colour=(255, 255, 255, 80)))


@command("DeleteVirtualJoystick")
def delete_stick(game: GameState, id: int) -> None:
    """Delete a joystick, if it exists."""
    game.scene.widgets.sticks.pop(id, None)


def _axis(axis: int, name: str) -> None:
    @made(__name__, f"GetVirtualJoystick{name}", "Give a joystick's tilt, from -1 to 1.")
    def tilt(game: GameState, id: int) -> float:
        value = game.scene.widgets.sticks[id].tilt[axis]
        return value if abs(value) >= game.controls.dead_zone else 0.0


_axis(0, "X")
_axis(1, "Y")
_common(_sticks, "VirtualJoystick", "a joystick")
_sticks.picture("ImageOuter", "picture", "a joystick's base")
_sticks.picture("ImageInner", "second_picture", "a joystick's knob")


@command("SetVirtualJoystickAlpha")
def set_stick_alpha(game: GameState, id: int, base: float, knob: float) -> None:
    """Set how solid the two parts of a joystick are, from 0 to 255."""
    found = game.scene.widgets.sticks[id]
    found.colour, found.knob_alpha = colour(255, 255, 255, base), part(knob)
