"""A sprite: where it is, how it looks, and the shape by which it touches others."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.hosts.game.contact import Shape
from tercet.hosts.game.geometry import Box, Disc, Point, turned
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.polygons import Polygon, hull
from tercet.hosts.game.values import WHITE, Area, Colour, finite

BLANK_SIDE = 10
OPAQUE, BLENDED, ADDED = range(3)
"""The modes of `SetSpriteTransparency`."""
WHOLE_TEXTURE = (0.0, 0.0, 1.0, 1.0)


@dataclass(slots=True, eq=False)
class Playback:
    """`first` and `last` count from 0, and `last` is the lesser if it runs backwards."""

    first: int
    last: int
    loop: bool
    progress: float = 0.0


class Outline(NamedTuple):
    """A box, a circle or a polygon. All is measured from the offset, in sprite's sides."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0
    circle: bool = False
    traced: bool = False
    """Whether it was asked to follow the image."""
    corners: tuple[Point, ...] = ()


@dataclass(slots=True, eq=False)
class Sprite:
    picture: Picture | None
    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0
    angle: float = 0.0
    size: tuple[float, float] = (-1.0, -1.0)
    """The last size set, before any scale. A negative side follows the picture."""
    scale: tuple[float, float] = (1.0, 1.0)
    colour: Colour = WHITE
    visible: bool = True
    depth: int = 10
    image: int = 0
    sheet: Picture | None = None
    """Its whole image, of which `picture` may be one frame."""
    frames: list[Picture] = field(default_factory=list)
    frame: int = 0
    speed: float = 10.0
    playback: Playback | None = None
    pivot: tuple[float, float] = (0.5, 0.5)
    """Its offset, in parts of its sides."""
    by_offset: bool = False
    """Whether it was last placed by its offset, which then stays when it is resized."""
    flip: tuple[bool, bool] = (False, False)
    fixed: bool = False
    active: bool = True
    group: int = 0
    categories: int = 1
    blend: int = BLENDED
    scissor: Area | None = None
    texture: Area = WHOLE_TEXTURE
    """The offset and the scale of its image within it."""
    outline: Outline | None = None
    next_corners: tuple[Point, ...] = ()
    """Those of a polygon that is being given point by point."""
    leaving: bool = False
    """Whether it is an entity that was deleted in this frame."""

    def offset(self) -> tuple[float, float]:
        return self.pivot[0] * self.width, self.pivot[1] * self.height

    def anchor(self) -> tuple[float, float]:
        """Return where its offset is in the world."""
        return self.x + self.pivot[0] * self.width, self.y + self.pivot[1] * self.height

    def anchor_at(self, x: float, y: float) -> None:
        across, down = self.offset()
        self.x, self.y = finite(x - across), finite(y - down)

    def outward(self, x: float, y: float) -> tuple[float, float]:
        """Return where a point is in the world that is measured from its offset."""
        (left, top), (x, y) = self.anchor(), turned(x, y, self.angle)
        return left + x, top + y

    def inward(self, x: float, y: float) -> tuple[float, float]:
        left, top = self.anchor()
        return turned(x - left, y - top, -self.angle)

    def box(self) -> Box:
        width, height = self.width, self.height
        if not self.angle or self.pivot == (0.5, 0.5):
            return Box(self.x, self.y, width, height, self.angle)
        x, y = self.outward((0.5 - self.pivot[0]) * width, (0.5 - self.pivot[1]) * height)
        return Box(x - width / 2, y - height / 2, width, height, self.angle)

    def shape(self) -> Shape:
        outline = self.outline
        if outline is None:
            return self.box()
        if outline.corners:
            corners = hull(
                self.outward(x * self.width, y * self.height) for x, y in outline.corners
            )
            return Polygon(corners) if len(corners) > 2 else Box(*self.anchor(), 0, 0)
        x, y = self.outward(outline.x * self.width, outline.y * self.height)
        width, height = outline.width * self.width, outline.height * self.height
        if outline.circle:
            return Disc(x, y, max(width, height) / 2)
        return Box(x - width / 2, y - height / 2, width, height, (self.angle + outline.angle) % 360)

    def mirror(self) -> tuple[bool, bool]:
        return self.flip[0] != (self.scale[0] < 0), self.flip[1] != (self.scale[1] < 0)

    def unscaled_size(self, stretch: float) -> tuple[float, float]:
        """`stretch` is the width of a unit of the screen over its height."""
        across, down = self.picture.size if self.picture else (BLANK_SIDE, BLANK_SIDE)
        width, height = self.size
        if width < 0:
            width = across if height < 0 else height * across / down / stretch
        return width, height if height >= 0 else width * down / across * stretch

    def fit(self, stretch: float, *, keep_offset: bool) -> None:
        (width, height), anchor = self.unscaled_size(stretch), self.anchor()
        self.width = finite(abs(width * self.scale[0]))
        self.height = finite(abs(height * self.scale[1]))
        if keep_offset:
            self.anchor_at(*anchor)

    def show_frame(self, frame: int) -> None:
        self.frame, self.picture = frame, self.frames[frame]
