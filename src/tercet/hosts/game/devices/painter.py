"""Turns a scene into pixels, in software, so that the same scene always gives the same ones."""

import io
from collections.abc import Callable, Hashable
from math import ceil, floor

import pygame
from pygame import Rect, Surface

from tercet.hosts.game.devices import shapes
from tercet.hosts.game.devices.surfaces import Glyphs, Images, Store, swatch
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.limits import MAX_PAINTED_PIXELS
from tercet.hosts.game.scene import Ellipse, Line, Panel, Picture, Scene, Sprite, Stamp, Text
from tercet.hosts.game.values import WHITE, Colour

# Work is counted in pixels copied. These are the prices of a call, and of a pixel made anew.
_CALL_PIXELS = 1000
_MAKING_COST = 6
_PRINTED_LINES_ON_SCREEN = 24
# How far a piece of an oversized sprite may hang over the edge before it is squeezed.
_OVERHANG = 256


class _TooMuchError(Exception):
    pass


def viewport(resolution: tuple[int, int], size: tuple[int, int]) -> Rect:
    """Return the largest place in a window that has the proportions of the scene."""
    scale = min(size[0] / resolution[0], size[1] / resolution[1])
    width, height = (max(round(side * scale), 1) for side in resolution)
    return Rect((size[0] - width) // 2, (size[1] - height) // 2, width, height)


def as_png(scene: Scene, warn: Callable[[str], None]) -> bytes:
    surface, file = Surface(scene.window_size(), 0, 32), io.BytesIO()
    Painter().paint(scene, surface, warn)
    pygame.image.save(surface, file, "png")
    return file.getvalue()


class Painter:
    def __init__(self) -> None:
        self._images = Images()
        self._glyphs = Glyphs()
        self._store = Store()
        self._canvas: Surface
        self._warn: Callable[[str], None]
        self._scale = 1.0
        self._work = 0

    def paint(self, scene: Scene, target: Surface, warn: Callable[[str], None]) -> None:
        place = viewport(scene.resolution, target.size)
        if place.size != target.size:
            target.fill((0, 0, 0))
        self._canvas, self._warn, self._work = target.subsurface(place), warn, 0
        self._scale = min(target.width / scene.resolution[0], target.height / scene.resolution[1])
        self._images.prune()
        self._canvas.fill(scene.background)
        try:
            self._paint_all(scene)
        except _TooMuchError:
            warn("There is too much to draw in one frame, so some of it is left out")

    def _paint_all(self, scene: Scene) -> None:
        marks = scene.sketch.marks
        for mark in marks:
            if isinstance(mark, Stamp):
                self._picture(*mark)
        things: list[Sprite | Text] = [
            *(each for each in scene.sprites.values() if each.visible and not each.leaving),
            *(each for each in scene.texts.values() if each.visible),
        ]
        for thing in sorted(things, key=lambda thing: -thing.depth):
            if isinstance(thing, Sprite):
                self._picture(thing.picture, thing.box(), thing.colour)
            else:
                self._text(thing)
        for mark in marks:
            if not isinstance(mark, Stamp):
                self._shape(mark)
        size = scene.resolution[1] / _PRINTED_LINES_ON_SCREEN
        self._text(Text("\n".join(scene.sketch.printed), size=size))

    def _spend(self, pixels: int) -> None:
        self._work += _CALL_PIXELS + pixels
        if self._work > MAX_PAINTED_PIXELS:
            raise _TooMuchError

    def _scaled(self, box: Box) -> Box:
        scale = self._scale
        return Box(box.x * scale, box.y * scale, box.width * scale, box.height * scale, box.angle)

    def _shape(self, mark: Line | Panel | Ellipse) -> None:
        canvas, scale = self._canvas, self._scale
        if isinstance(mark, Panel):
            box, corners = self._scaled(mark.box), mark.corners
            if len(set(corners)) == 1:
                self._plain(box, corners[0])
            else:
                self._place(corners, swatch(*corners), box, WHITE, smooth=True)
            return
        a, b, c, d = (number * scale for number in mark[:4])
        if isinstance(mark, Line):
            pieces = shapes.draw_line(canvas, Line(a, b, c, d, mark.start, mark.end))
            length = min(abs(c - a) + abs(d - b), canvas.width + canvas.height)
        else:
            pieces = shapes.draw_ellipse(canvas, Ellipse(a, b, c, d, *mark[4:]))
            length = pieces * min(2 * c, canvas.width)
        self._spend(pieces * 2 * _CALL_PIXELS + int(length) * _MAKING_COST)

    def _text(self, text: Text) -> None:
        canvas, scale = self._canvas, self._scale
        height, advance = text.size * scale, text.size * scale / 2
        if height < 1 or not text.colour[3]:
            return
        for row, line in enumerate(text.lines()):
            self._spend(0)
            left = text.left_of(len(line) * text.size / 2) * scale
            top = text.y * scale + row * height
            if not -height < top < canvas.height:
                continue
            first = max(floor(-left / advance), 0)
            for column in range(first, min(ceil((canvas.width - left) / advance), len(line))):
                if not line[column].isspace():
                    self._spend(4 * _CALL_PIXELS)
                    box = Box(left + column * advance, top, advance, height)
                    glyph = self._glyphs.pixels(line[column])
                    self._place(line[column], glyph, box, text.colour, smooth=True)

    def _picture(self, picture: Picture | None, box: Box, tint: Colour) -> None:
        box = self._scaled(box)
        if picture is None:
            self._plain(box, tint)
        elif isinstance(colour := picture.image.content, tuple):
            red, green, blue, alpha = (a * b // 255 for a, b in zip(colour, tint, strict=True))
            self._plain(box, (red, green, blue, alpha))
        else:
            pixels = self._images.pixels(picture.image, self._warn).subsurface(picture[1:])
            # Whole multiples keep the hard edges of pixel art.
            smooth = bool(round(box.width) % picture.width or round(box.height) % picture.height)
            self._place(picture, pixels, box, tint, smooth=smooth)

    def _plain(self, box: Box, colour: Colour) -> None:
        if box.angle:
            self._place(colour, swatch(colour), box, WHITE, smooth=False)
            return
        canvas = self._canvas
        left, top = max(round(box.x), 0), max(round(box.y), 0)
        width = min(round(box.x + box.width), canvas.width) - left
        height = min(round(box.y + box.height), canvas.height) - top
        if width <= 0 or height <= 0 or not colour[3]:
            return
        if colour[3] == 255:
            self._spend(width * height)
            canvas.fill(colour, (left, top, width, height))
        else:
            self._place(colour, swatch(colour), Box(left, top, width, height), WHITE, smooth=False)

    def _place(self, name: Hashable, pixels: Surface, box: Box, tint: Colour, smooth: bool) -> None:
        """Draw `pixels`, which `name` stands for, over a box that is measured in pixels."""
        canvas = self._canvas
        left, top, right, bottom = box.bounds()
        seen = right > 0 and bottom > 0 and left < canvas.width and top < canvas.height
        if not seen or not tint[3] or box.width <= 0 or box.height <= 0:
            return
        part = pixels.get_rect()
        if max(box.width, box.height) > max(canvas.size) + _OVERHANG:
            part, box = _visible_part(pixels.size, box, canvas.size)
        if box.angle:
            size = round(box.width), round(box.height)
        else:
            # Edges are rounded rather than sizes, so that tiles leave no gaps.
            size = round(box.x + box.width) - round(box.x), round(box.y + box.height) - round(box.y)
        if min(size) <= 0 or not part:
            return
        angle = round(box.angle, 1)
        key = (name, tuple(part), size, angle, tint)
        surface = self._store.get(key)
        if surface is None:
            made = sum(size) ** 2 // 2 if angle else size[0] * size[1]
            self._spend(_MAKING_COST * (made + part.width * part.height * smooth))
            resize = pygame.transform.smoothscale if smooth else pygame.transform.scale
            surface = resize(pixels.subsurface(part), size)
            if tint != WHITE:
                surface.fill(tint, None, pygame.BLEND_RGBA_MULT)
            if angle:
                surface = pygame.transform.rotate(surface, -angle)
            self._store.keep(key, surface)
        self._spend(surface.width * surface.height)
        x, y = box.centre()
        corner = (x - surface.width / 2, y - surface.height / 2) if angle else box[:2]
        canvas.blit(surface, (round(corner[0]), round(corner[1])))


def _visible_part(pixels: tuple[int, int], box: Box, canvas: tuple[int, int]) -> tuple[Rect, Box]:
    """Cut an oversized sprite down to what can be seen: give those pixels, and their own box."""
    corners = [box.inward(x, y) for x in (0, canvas[0]) for y in (0, canvas[1])]
    cuts, ends = [], []
    for axis, side in enumerate((box.width, box.height)):
        low, high = min(c[axis] for c in corners), max(c[axis] for c in corners)
        step = side / pixels[axis]
        first = floor(min(max(low / step, 0), pixels[axis]))
        last = ceil(min(max(high / step, 0), pixels[axis]))
        cuts.append((first, last - first))
        ends.append((max(first * step, low - _OVERHANG), min(last * step, high + _OVERHANG)))
    (left, right), (top, bottom) = ends
    x, y = box.outward((left + right) / 2, (top + bottom) / 2)
    width, height = right - left, bottom - top
    part = Rect(cuts[0][0], cuts[1][0], cuts[0][1], cuts[1][1])
    return part, Box(x - width / 2, y - height / 2, width, height, box.angle)
