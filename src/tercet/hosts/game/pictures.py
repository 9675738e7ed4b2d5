"""Pixels, and the parts of them that scripts know as images."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tercet.hosts.game.geometry import Point
from tercet.hosts.game.values import Colour

STAND_IN_SIDE = 64


@dataclass(slots=True, eq=False)
class Image:
    width: int
    height: int
    content: bytes | Colour | None
    """A file that is decoded when it is first drawn, one colour, or nothing for a stand-in."""
    name: str = ""
    weight: int = 0
    raw: bool = False
    """Whether `content` is RGBA pixels rather than a file."""
    path: str = ""
    """Where its file is on the disk."""
    atlas: str = ""
    """The script's name for the file that lists its parts."""
    users: int = 0
    """How many ids stand for it, or for a part of it."""
    version: int = 0
    """Counts the changes to its pixels."""
    clear_colour: Colour | None = None
    smooth_shrunk: bool = True
    smooth_grown: bool = True
    wrap_u: bool = False
    wrap_v: bool = False
    silhouettes: dict[tuple[int, ...], list[Point]] = field(default_factory=dict)
    """The corners that were found around parts of it, by version and place."""


class Picture(NamedTuple):
    """A part of an image, in pixels. A script sees it as `across` and `down` times that size."""

    image: Image
    x: int
    y: int
    width: int
    height: int
    across: float = 1.0
    down: float = 1.0

    @classmethod
    def of(cls, image: Image) -> "Picture":
        return cls(image, 0, 0, image.width, image.height)

    @property
    def size(self) -> tuple[int, int]:
        return max(round(self.width * self.across), 1), max(round(self.height * self.down), 1)

    def resized(self, width: int, height: int) -> "Picture":
        return self._replace(across=width / self.width, down=height / self.height)

    def cut(self, x: int, y: int, width: int, height: int) -> "Picture":
        """Return a part, as the script measures it. One that sticks out is pushed inside."""
        if self.image.content is None:
            # A stand-in is not the size of the missing sheet, and the game must go on without it.
            return self.resized(width, height)
        wide = min(max(round(width / self.across), 1), self.width)
        high = min(max(round(height / self.down), 1), self.height)
        left = self.x + min(round(x / self.across), self.width - wide)
        top = self.y + min(round(y / self.down), self.height - high)
        return Picture(self.image, left, top, wide, high).resized(width, height)
