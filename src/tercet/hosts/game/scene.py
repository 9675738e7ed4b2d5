"""What there is to see. It is plain data, which needs no display and no pygame."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from tercet.hosts.game import limits
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.ids import Table
from tercet.hosts.game.lettering import MONOSPACED, Font, Text
from tercet.hosts.game.pictures import Image, Picture
from tercet.hosts.game.screen import Screen
from tercet.hosts.game.sprite import Playback, Sprite
from tercet.hosts.game.values import Colour
from tercet.hosts.game.widgets import Widgets


class Line(NamedTuple):
    x: float
    y: float
    x2: float
    y2: float
    start: Colour
    end: Colour


class Panel(NamedTuple):
    box: Box
    corners: tuple[Colour, ...]
    """Top left, top right, bottom left, bottom right."""


class Ellipse(NamedTuple):
    x: float
    y: float
    across: float
    down: float
    top: Colour
    bottom: Colour
    filled: bool


Mark: TypeAlias = Sprite | Text | Line | Panel | Ellipse


@dataclass(slots=True, eq=False)
class Sketch:
    """What is drawn for one frame only."""

    marks: list[Mark] = field(default_factory=list)
    weight: int = 0
    """How many shapes it counts as."""
    rendered: int = 0
    """How many of the marks came before the last `Render`."""
    printed: list[str] = field(default_factory=list)
    line_open: bool = False
    """Whether the next `Print` goes on in the last line."""


@dataclass(slots=True, eq=False)
class Offscreen:
    """An image that is drawn to in place of the screen."""

    image: Image
    sketch: Sketch = field(default_factory=Sketch)
    """What is yet to be painted on it."""
    screen: Screen | None = None
    """The screen as it was when that sketch was begun."""


class Scene:
    def __init__(self) -> None:
        self.wants_window = False
        self.screen = Screen()
        self.background: Colour = (0, 0, 0, 255)
        self.images = Table[Picture]("image", limits.MAX_IMAGES, "Load each image once")
        self.new_image = Image(0, 0, None)
        """Has the filters and the wrapping that images start with."""
        self.sprites = Table[Sprite](
            "sprite", limits.MAX_SPRITES, "Call `DeleteSprite` when one is done with"
        )
        self.texts = Table[Text](
            "text", limits.MAX_TEXTS, "Make a text once, and change it with `SetTextString`"
        )
        self.fonts = Table[Font]("font", limits.MAX_FONTS, "Load each font once")
        self.image_fonts: WeakValueDictionary[Picture, Font] = WeakValueDictionary()
        self.built_in_font = MONOSPACED
        self.chosen_font: Font | None = None
        self.pen = Text("", size=0, fixed=True)
        """The style of `Print`. With size 0, its size follows the screen's."""
        self.widgets = Widgets()
        self.animation_frames = limits.Allowance(limits.MAX_ANIMATION_FRAMES, "frames of animation")
        self.letters = limits.Allowance(limits.MAX_LETTERS, "characters with a style of their own")
        self.playing: dict[int, Playback] = {}
        self.draft = Sketch()
        """What the scripts are drawing in this frame."""
        self.sketch = Sketch()
        """What is on show."""
        self.offscreen: Offscreen | None = None

    def seen_on(self, screen: Screen, size: tuple[int, int], with_things: bool) -> "Scene":
        """Return it as it is painted on an image of this size, with or without what it holds."""
        seen = copy(self)
        seen.screen = replace(screen, aspect=-1.0, actual_size=size, scissor=None)
        if not with_things:
            empty = Scene()
            seen.sprites, seen.texts, seen.widgets = empty.sprites, empty.texts, empty.widgets
        return seen

    def picture(self, image: int) -> Picture | None:
        return self.images[image] if image else None

    def font(self, number: int) -> Font:
        return self.fonts[number] if number else self.chosen_font or self.built_in_font

    def add_sprite(self, number: int | None, image: int) -> int:
        picture = self.picture(image)
        sprite = Sprite(picture, image=image, sheet=picture)
        self.fit(sprite)
        self.wants_window = True
        return self.sprites.add(number, sprite)

    def fit(self, sprite: Sprite) -> None:
        sprite.fit(self.screen.stretch, keep_offset=sprite.by_offset)

    def remove_sprite(self, number: int) -> None:
        if number in self.sprites:
            self.clear_animation(number)
            del self.sprites[number]

    def clear_animation(self, number: int) -> None:
        sprite = self.sprites[number]
        self.animation_frames.give_back(len(sprite.frames))
        self.playing.pop(number, None)
        sprite.frames, sprite.frame, sprite.playback = [], 0, None

    def animate(self, seconds: float) -> list[tuple[int, str]]:
        """Move each animation on. Return the sprites that came to an end, and what they did."""
        events = []
        for number, playback in list(self.playing.items()):
            sprite, first, last = self.sprites[number], playback.first, playback.last
            if not sprite.active:
                continue
            count = abs(last - first) + 1
            # Six frames of 1/60 s must make one of 1/10 s, however the sum rounds.
            playback.progress += seconds * sprite.speed + 1e-9
            if playback.progress >= count and playback.loop:
                playback.progress %= count
                events.append((number, "looped"))
            elif playback.progress >= count:
                del self.playing[number]
                sprite.playback = None
                events.append((number, "finished"))
            done = min(int(playback.progress), count - 1)
            sprite.show_frame(first + done if first <= last else first - done)
        return events
