"""What there is to see. It is plain data, which needs no display and no pygame."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tercet.hosts.game import limits
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.ids import Table
from tercet.hosts.game.values import WHITE, Colour, finite

BLANK_SIDE = 10
STAND_IN_SIDE = 64
_LEAST_WINDOW_SIDE = 640


@dataclass(slots=True, eq=False)
class Image:
    width: int
    height: int
    content: bytes | Colour | None
    """A file that is decoded when it is first drawn, one colour, or nothing for a stand-in."""
    name: str = ""
    weight: int = 0


class Picture(NamedTuple):
    """A part of an image, in pixels."""

    image: Image
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, image: Image) -> "Picture":
        return cls(image, 0, 0, image.width, image.height)


@dataclass(slots=True, eq=False)
class Playback:
    """`first` and `last` count from 0, and `last` is the lesser if it runs backwards."""

    first: int
    last: int
    loop: bool
    progress: float = 0.0


@dataclass(slots=True, eq=False)
class Sprite:
    picture: Picture | None
    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0
    angle: float = 0.0
    size: tuple[float, float] | None = None
    """The last size set, before any scale. Until there is one, it is that of the picture."""
    scale: tuple[float, float] = (1.0, 1.0)
    colour: Colour = WHITE
    visible: bool = True
    depth: int = 10
    frames: list[Picture] = field(default_factory=list)
    frame: int = 0
    speed: float = 10.0
    leaving: bool = False
    """Whether it is an entity that was deleted in this frame."""

    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height, self.angle)

    def natural_size(self) -> tuple[float, float]:
        picture = self.picture
        return (picture.width, picture.height) if picture else (BLANK_SIDE, BLANK_SIDE)

    def fit(self) -> None:
        width, height = self.size or self.natural_size()
        self.width, self.height = finite(width * self.scale[0]), finite(height * self.scale[1])

    def show_frame(self, frame: int) -> None:
        self.frame, self.picture = frame, self.frames[frame]


@dataclass(slots=True, eq=False)
class Text:
    string: str
    x: float = 0.0
    y: float = 0.0
    size: float = 4.0
    alignment: int = 0
    colour: Colour = WHITE
    visible: bool = True
    depth: int = 9

    def lines(self) -> list[str]:
        return self.string.split("\n") if self.string else []

    def left_of(self, width: float) -> float:
        return self.x - width * self.alignment / 2

    def box(self) -> Box:
        lines = self.lines()
        width = max(map(len, lines), default=0) * self.size / 2
        return Box(self.left_of(width), self.y, width, len(lines) * self.size)


class Stamp(NamedTuple):
    picture: Picture | None
    box: Box
    colour: Colour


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


Mark: TypeAlias = Stamp | Line | Panel | Ellipse


@dataclass(slots=True, eq=False)
class Sketch:
    """What is drawn for one frame only."""

    marks: list[Mark] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)


class Scene:
    def __init__(self) -> None:
        self.wants_window = False
        self.title = "Tercet"
        self.resolution = (100, 100)
        self.chosen_window: tuple[int, int] | None = None
        self.fullscreen = False
        self.background: Colour = (0, 0, 0, 255)
        self.images = Table[Image]("image", limits.MAX_IMAGES, "Load each image once")
        self.sprites = Table[Sprite](
            "sprite", limits.MAX_SPRITES, "Call `DeleteSprite` when one is done with"
        )
        self.texts = Table[Text](
            "text", limits.MAX_TEXTS, "Make a text once, and change it with `SetTextString`"
        )
        self.animation_frames = limits.Allowance(limits.MAX_ANIMATION_FRAMES, "frames of animation")
        self.playing: dict[int, Playback] = {}
        self.draft = Sketch()
        """What the scripts are drawing in this frame."""
        self.sketch = Sketch()
        """What is on show."""

    def window_size(self) -> tuple[int, int]:
        """Return the size that was set, or else a comfortable multiple of the resolution."""
        if self.chosen_window is not None:
            return self.chosen_window
        longest = max(self.resolution)
        scale = min(max(_LEAST_WINDOW_SIDE // longest, 1), limits.MAX_WINDOW_SIDE / longest)
        width, height = (max(round(side * scale), 1) for side in self.resolution)
        return width, height

    def picture(self, image: int) -> Picture | None:
        return Picture.of(self.images[image]) if image else None

    def add_sprite(self, number: int | None, image: int) -> int:
        sprite = Sprite(self.picture(image))
        sprite.fit()
        number = self.sprites.vacancy(number)
        self.sprites[number] = sprite
        self.wants_window = True
        return number

    def remove_sprite(self, number: int) -> None:
        if number in self.sprites:
            self.clear_animation(number)
            del self.sprites[number]

    def clear_animation(self, number: int) -> None:
        sprite = self.sprites[number]
        self.animation_frames.give_back(len(sprite.frames))
        self.playing.pop(number, None)
        sprite.frames, sprite.frame = [], 0

    def animate(self, seconds: float) -> list[tuple[int, str]]:
        """Move each animation on. Return the sprites that came to an end, and what they did."""
        events = []
        for number, playback in list(self.playing.items()):
            sprite, first, last = self.sprites[number], playback.first, playback.last
            count = abs(last - first) + 1
            # Six frames of 1/60 s must make one of 1/10 s, however the sum rounds.
            playback.progress += seconds * sprite.speed + 1e-9
            if playback.progress >= count and playback.loop:
                playback.progress %= count
                events.append((number, "looped"))
            elif playback.progress >= count:
                del self.playing[number]
                events.append((number, "finished"))
            done = min(int(playback.progress), count - 1)
            sprite.show_frame(first + done if first <= last else first - done)
        return events
