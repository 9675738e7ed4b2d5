"""The window, and how the world's units and the screen's come to its pixels."""

from dataclasses import dataclass

from tercet.hosts.game import limits
from tercet.hosts.game.values import Area, Colour

_LEAST_WINDOW_SIDE = 640
_USUAL_WINDOW = 1024, 768
WHOLE_WINDOW = (0.0, 0.0, 0.0, 0.0)


@dataclass(slots=True, eq=False)
class Screen:
    title: str = "Tercet"
    resolution: tuple[int, int] = (100, 100)
    aspect: float = 0.0
    """Its width over its height. With 0 its units are square, and below 0 it fills the window."""
    chosen_size: tuple[int, int] | None = None
    actual_size: tuple[int, int] | None = None
    """That of an open window, which the player may have changed."""
    desktop: tuple[int, int] = (1920, 1080)
    fullscreen: bool = False
    resizable: bool = True
    pointer_visible: bool = True
    scissor: Area | None = None
    border: Colour = (0, 0, 0, 255)
    view_x: float = 0.0
    view_y: float = 0.0
    zoom: float = 1.0
    zoom_on_centre: bool = False

    def window_size(self) -> tuple[int, int]:
        """Return the size that was set, or else a comfortable one of the screen's proportions."""
        if self.chosen_size is not None:
            return self.chosen_size
        if self.aspect < 0:
            return _USUAL_WINDOW
        width, height = self.resolution[1] * self.display_aspect(), self.resolution[1]
        longest = max(width, height)
        scale = min(max(_LEAST_WINDOW_SIDE // round(longest), 1), limits.MAX_WINDOW_SIDE / longest)
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def device_size(self) -> tuple[int, int]:
        return self.actual_size or self.window_size()

    def display_aspect(self) -> float:
        width, height = self.device_size() if self.aspect < 0 else self.resolution
        return self.aspect if self.aspect > 0 else width / height

    @property
    def stretch(self) -> float:
        """The width of a unit over its height."""
        width, height = self.resolution
        return self.display_aspect() * height / width if self.aspect else 1.0

    def viewport(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """Return the largest place in a window that has the screen's proportions."""
        aspect = size[0] / size[1] if self.aspect < 0 else self.display_aspect()
        width = max(min(size[0], round(size[1] * aspect)), 1)
        height = max(min(size[1], round(size[0] / aspect)), 1)
        return (size[0] - width) // 2, (size[1] - height) // 2, width, height

    def from_pixels(self, x: float, y: float) -> tuple[float, float]:
        left, top, width, height = self.viewport(self.device_size())
        return (x - left) * self.resolution[0] / width, (y - top) * self.resolution[1] / height

    def bounds(self) -> Area:
        """Return the window's edges in the screen's units, borders and all."""
        return (*self.from_pixels(0, 0), *self.from_pixels(*self.device_size()))

    def _focus(self) -> tuple[float, float]:
        width, height = self.resolution
        return (width / 2, height / 2) if self.zoom_on_centre else (0.0, 0.0)

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        (left, top), zoom = self._focus(), self.zoom
        return (x - self.view_x - left) * zoom + left, (y - self.view_y - top) * zoom + top

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        (left, top), zoom = self._focus(), self.zoom
        return (x - left) / zoom + left + self.view_x, (y - top) / zoom + top + self.view_y
