"""The keys, the pointer and the gamepads, as the host last found them."""

from dataclasses import dataclass, field

from tercet.hosts.game import limits

LEFT_BUTTON, RIGHT_BUTTON, MIDDLE_BUTTON = -1, -2, -3
BACKSPACE, ENTER, ESCAPE, SPACE, DELETE = 8, 13, 27, 32, 46
END, HOME, LEFT, UP, RIGHT, DOWN = range(35, 41)
PAD_KEYS = 1000
"""The buttons of gamepad N count as keys from this times N."""


@dataclass(slots=True, eq=False)
class Pad:
    name: str
    axes: dict[int, float] = field(default_factory=dict)
    hat: int = -1
    """Hundredths of a degree clockwise from up, or -1 at rest."""


class Controls:
    """A window fills this in, and so may a test. Buttons count as keys with negative codes."""

    def __init__(self) -> None:
        self.held: set[int] = set()
        self.pressed: set[int] = set()
        self.released: set[int] = set()
        self.last_key = 0
        self.pointer = (0.0, 0.0)
        self.wheel = self.wheel_change = 0.0
        self.typed = ""
        """The characters that the script has yet to take."""
        self.last_character = 0
        self.strokes: list[str | int] = []
        """This frame's characters and keys, in order and with repeats, for editing text."""
        self.pads: dict[int, Pad] = {}
        self.dead_zone = 0.15

    def press(self, key: int) -> None:
        if 0 < key < PAD_KEYS:
            self.last_key = key
            self.strokes.append(key)
        if key not in self.held:
            self.held.add(key)
            self.pressed.add(key)

    def release(self, key: int) -> None:
        if key in self.held:
            self.held.remove(key)
            self.released.add(key)

    def type(self, text: str) -> None:
        if text:
            self.typed = (self.typed + text)[-limits.MAX_TEXT_LENGTH :]
            self.last_character = ord(text[-1])
            self.strokes.append(text)

    def scroll(self, notches: float) -> None:
        self.wheel += notches
        self.wheel_change += notches

    def is_down(self, key: int) -> bool:
        """A tap that began and ended between two frames counts for one."""
        return key in self.held or key in self.pressed

    def end_frame(self) -> None:
        self.pressed.clear()
        self.released.clear()
        self.strokes.clear()
        self.wheel_change = 0.0
