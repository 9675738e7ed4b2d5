"""Virtual buttons, virtual joysticks and edit boxes. Each is shown as sprites and texts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import hypot

from tercet.hosts.game import controls as keys
from tercet.hosts.game import limits
from tercet.hosts.game.controls import LEFT_BUTTON, Controls
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.ids import Table
from tercet.hosts.game.lettering import PROPORTIONAL, Font, Text
from tercet.hosts.game.pictures import Image, Picture
from tercet.hosts.game.screen import Screen
from tercet.hosts.game.sprite import Sprite
from tercet.hosts.game.values import WHITE, Colour

_BLACK = (0, 0, 0, 255)
_DISC_SIDE = 96


@cache
def _disc() -> Picture:
    offsets = [position - (_DISC_SIDE - 1) / 2 for position in range(_DISC_SIDE)]
    cover = (min(max(_DISC_SIDE / 2 - hypot(x, y), 0), 1) for y in offsets for x in offsets)
    pixels = b"".join(bytes((255, 255, 255, round(255 * each))) for each in cover)
    return Picture.of(Image(_DISC_SIDE, _DISC_SIDE, pixels, raw=True))


@dataclass(slots=True, eq=False)
class Widget:
    x: float
    y: float
    width: float
    height: float
    visible: bool = True
    active: bool = True
    colour: Colour = WHITE
    picture: Picture | None = None
    second_picture: Picture | None = None
    """That of a button while it is down, or of a joystick's knob."""

    def box(self) -> Box:
        return Box(self.x - self.width / 2, self.y - self.height / 2, self.width, self.height)


@dataclass(slots=True, eq=False)
class Button(Widget):
    label: str = ""
    down: bool = False
    was_down: bool = False

    def parts(self, stretch: float) -> Iterator[Sprite | Text]:
        picture = (self.down and self.second_picture) or self.picture
        shade = 1.0 if picture else 0.4 if self.down else 0.6
        red, green, blue = (round(part * shade) for part in self.colour[:3])
        tint = (red, green, blue, self.colour[3])
        yield Sprite(picture, *self.box(), colour=tint, depth=-1, fixed=True)
        label = Text(self.label, self.x, size=1, alignment=1, font=PROPORTIONAL, depth=-1)
        _, _, width, height, _ = label.box(stretch)
        if width:
            label.size = min(0.9 * self.width / width, 0.4 * self.height / height)
            label.y, label.fixed = self.y - label.size * height / 2, True
            label.colour = (255, 255, 255, self.colour[3])
            yield label


@dataclass(slots=True, eq=False)
class Stick(Widget):
    knob_alpha: int = 200
    tilt: tuple[float, float] = (0.0, 0.0)
    held: bool = False

    def parts(self, stretch: float) -> Iterator[Sprite | Text]:
        yield Sprite(self.picture or _disc(), *self.box(), colour=self.colour, depth=-1, fixed=True)
        x, y = self.x + self.tilt[0] * self.width / 4, self.y + self.tilt[1] * self.height / 4
        knob = Widget(x, y, self.width / 2, self.height / 2).box()
        tint = (255, 255, 255, self.knob_alpha)
        yield Sprite(self.second_picture or _disc(), *knob, colour=tint, depth=-1, fixed=True)


@dataclass(slots=True, eq=False)
class EditBox(Widget):
    string: str = ""
    cursor: int = 0
    size: float = 0.0
    """That of its text. With 0 it follows the box's height."""
    font: Font = PROPORTIONAL
    text_colour: Colour = _BLACK
    cursor_colour: Colour = _BLACK
    border_colour: Colour = (128, 128, 128, 255)
    border: float = 0.5
    depth: int = 9
    fixed: bool = False
    most: int = 0
    multiline: bool = False
    secret: bool = False
    changed: bool = False

    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)

    def edit(self, stroke: str | int) -> None:
        before, after = self.string[: self.cursor], self.string[self.cursor :]
        if isinstance(stroke, str):
            before += stroke[: max((self.most or limits.MAX_TEXT_LENGTH) - len(self.string), 0)]
        elif stroke == keys.BACKSPACE:
            before = before[:-1]
        elif stroke == keys.DELETE:
            after = after[1:]
        self.string, cursor = before + after, len(before)
        moves = {keys.LEFT: -1, keys.RIGHT: 1, keys.HOME: -cursor, keys.END: len(after)}
        move = 0 if isinstance(stroke, str) else moves.get(stroke, 0)
        self.cursor = min(max(cursor + move, 0), len(self.string))

    def parts(self, screen: Screen, focused: bool) -> Iterator[Sprite | Text]:
        x, y, width, height, _ = self.box()
        edge, stretch, depth, fixed = self.border, screen.stretch, self.depth, self.fixed
        frame = Box(x - edge / stretch, y - edge, width + 2 * edge / stretch, height + 2 * edge)
        yield Sprite(
            self.second_picture, *frame, colour=self.border_colour, depth=depth, fixed=fixed
        )
        yield Sprite(self.picture, *self.box(), colour=self.colour, depth=depth, fixed=fixed)
        string = "*" * len(self.string) if self.secret else self.string
        text = Text(string, x, y, self.size or height * 0.9, 0, self.text_colour, font=self.font)
        text.depth, text.fixed, text.scissor = depth, fixed, (x, y, x + width, y + height)
        text.max_width = width * self.multiline
        *_, last = replace(text, string=string[: self.cursor] + " ").glyphs(stretch)
        # What is being typed stays in sight.
        text.x -= max(last.box.x + last.box.width - width, 0)
        text.y -= max(last.box.y + last.box.height - height, 0)
        yield text
        if focused:
            bar = text.placed(last.box, stretch)._replace(width=text.size / 12 / stretch)
            yield Sprite(None, *bar, colour=self.cursor_colour, depth=depth, fixed=fixed)


class Widgets:
    def __init__(self) -> None:
        self.buttons = Table[Button]("virtual button", limits.MAX_WIDGETS)
        self.sticks = Table[Stick]("virtual joystick", limits.MAX_WIDGETS)
        self.boxes = Table[EditBox]("edit box", limits.MAX_WIDGETS)
        self.prompt = EditBox(0, 0, 0, 0, visible=False, depth=-2, fixed=True)
        """The box of `StartTextInput`."""
        self.completed = self.cancelled = False
        self.focus: EditBox | None = None

    def parts(self, screen: Screen) -> Iterator[Sprite | Text]:
        for box in (*self.boxes.values(), self.prompt):
            if box.visible:
                yield from box.parts(screen, box is self.focus)
        overlays: list[Button | Stick] = [*self.buttons.values(), *self.sticks.values()]
        for each in overlays:
            if each.visible:
                yield from each.parts(screen.stretch)

    def focus_on(self, box: EditBox | None) -> None:
        old, self.focus = self.focus, box
        if old is not None and old is not box:
            old.changed = True
            if old is self.prompt:
                old.visible, self.completed = False, True

    def respond(self, controls: Controls, screen: Screen) -> None:
        """Take in the input with which a frame begins."""
        down, pressed = controls.is_down(LEFT_BUTTON), LEFT_BUTTON in controls.pressed
        x, y = controls.pointer
        for button in self.buttons.values():
            over = button.active and button.box().holds(x, y)
            button.was_down, button.down = button.down, over and (pressed or (down and button.down))
        for stick in self.sticks.values():
            stick.held = stick.active and (
                stick.box().holds(x, y) if pressed else down and stick.held
            )
            stick.tilt = (0.0, 0.0)
            if stick.held and stick.width and stick.height:
                across, below = 2 * (x - stick.x) / stick.width, 2 * (y - stick.y) / stick.height
                reach = max(hypot(across, below), 1)
                stick.tilt = across / reach, below / reach
        for box in self.boxes.values():
            box.changed = False
        if pressed and self.focus is not self.prompt:
            world = screen.to_world(x, y)
            usable = (box for box in reversed(self.boxes.values()) if box.visible and box.active)
            hit = (box for box in usable if box.box().holds(*((x, y) if box.fixed else world)))
            self.focus_on(next(hit, None))
        for stroke in controls.strokes:
            if self.focus is not None:
                self._edit(self.focus, stroke)

    def _edit(self, box: EditBox, stroke: str | int) -> None:
        if stroke == keys.ENTER and box.multiline:
            box.edit("\n")
        elif stroke in (keys.ENTER, keys.ESCAPE):
            self.cancelled = stroke == keys.ESCAPE
            self.focus_on(None)
        else:
            box.edit(stroke)
