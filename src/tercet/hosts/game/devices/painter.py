"""Turns a scene into pixels, in software, so that the same scene always gives the same ones."""

import io
from collections.abc import Callable, Hashable
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tercet.hosts.game.devices import shapes
from tercet.hosts.game.devices.surfaces import Glyphs, Images, Store, clear_surface, swatch, tiled
from tercet.hosts.game.geometry import Box
from tercet.hosts.game.lettering import Text
from tercet.hosts.game.limits import MAX_PAINTED_PIXELS
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.scene import Ellipse, Line, Panel, Scene, Sketch
from tercet.hosts.game.screen import WHOLE_WINDOW
from tercet.hosts.game.sprite import ADDED, BLENDED, OPAQUE, WHOLE_TEXTURE, Sprite
from tercet.hosts.game.values import WHITE, Area, Colour

# Work is counted in pixels copied. These are the prices of a call, and of a pixel made anew.
_CALL_PIXELS = 1000
_MAKING_COST = 6
_PRINTED_LINES_ON_SCREEN = 24
# How far a piece of an oversized sprite may hang over the edge before it is squeezed.
_OVERHANG = 256


class _TooMuchError(Exception):
    pass


class _Look(NamedTuple):
    tint: Colour = WHITE
    mirror: tuple[bool, bool] = (False, False)
    blend: int = BLENDED
    texture: Area = WHOLE_TEXTURE


def as_png(scene: Scene, warn: Callable[[str], None]) -> bytes:
    surface = Surface(scene.screen.window_size(), 0, 32)
    Painter().paint(scene, surface, warn)
    return png_of(surface)


def png_of(surface: Surface) -> bytes:
    file = io.BytesIO()
    pygame.image.save(surface, file, "png")
    return file.getvalue()


def capture(scene: Scene, area: Area, warn: Callable[[str], None]) -> Surface:
    """Return a part of the screen as it is now. Where nothing covers a black one, it is clear."""
    surface, painter = clear_surface(*scene.screen.device_size()), Painter()
    painter.paint(scene, surface, warn, scene.draft if scene.draft.marks else scene.sketch)
    part = painter.rect(area, fixed=True).move(painter.corner).clip(surface.get_rect())
    return surface.subsurface(part) if part else clear_surface(1, 1)


def cleared(scene: Scene, size: tuple[int, int]) -> Surface:
    surface = clear_surface(*size)
    surface.fill(_backdrop(scene))
    return surface


def paint_over(scene: Scene, surface: Surface, sketch: Sketch, warn: Callable[[str], None]) -> None:
    Painter().paint(scene, surface, warn, sketch, clear=False)


def _backdrop(scene: Scene) -> Colour:
    return scene.background if any(scene.background[:3]) else (0, 0, 0, 0)


class Painter:
    def __init__(self) -> None:
        self._images = Images()
        self._glyphs = Glyphs()
        self._store = Store()
        self._canvas: Surface
        self._scene: Scene
        self._warn: Callable[[str], None]
        self.corner = (0, 0)
        """Where the canvas is on the target."""
        self._mappings: dict[bool, Area] = {}
        """For the screen and for the world: where its origin is, and the pixels in its units."""
        self._work = 0

    def paint(
        self,
        scene: Scene,
        target: Surface,
        warn: Callable[[str], None],
        sketch: Sketch | None = None,
        *,
        clear: bool = True,
    ) -> None:
        screen = scene.screen
        view = Rect(screen.viewport(target.size))
        place = target.get_rect() if screen.scissor else view
        self._canvas, self.corner = target.subsurface(place), place.topleft
        self._scene, self._warn, self._work = scene, warn, 0
        left, top = view.x - place.x, view.y - place.y
        across, down = view.width / screen.resolution[0], view.height / screen.resolution[1]
        (x, y), zoom = screen.to_screen(0, 0), screen.zoom
        self._mappings = {
            True: (left, top, across, down),
            False: (left + x * across, top + y * down, across * zoom, down * zoom),
        }
        if screen.scissor and screen.scissor != WHOLE_WINDOW:
            self._canvas.set_clip(self.rect(screen.scissor, fixed=True))
        if self._canvas.get_clip().size != target.size:
            target.fill(screen.border)
        self._images.prune()
        if clear:
            self._canvas.fill(_backdrop(scene))
        try:
            self._paint_all(scene, sketch or scene.sketch)
        except _TooMuchError:
            warn("There is too much to draw in one frame, so some of it is left out")

    def _paint_all(self, scene: Scene, sketch: Sketch) -> None:
        for mark in sketch.marks:
            if isinstance(mark, Sprite | Text):
                self._thing(mark)
        things: list[Sprite | Text] = [
            *(each for each in scene.sprites.values() if each.visible and not each.leaving),
            *(each for each in scene.texts.values() if each.visible),
        ]
        for part in scene.widgets.parts(scene.screen):
            self._spend(_CALL_PIXELS * len(part.string) if isinstance(part, Text) else 0)
            things.append(part)
        for thing in sorted(things, key=lambda thing: -thing.depth):
            self._thing(thing)
        for mark in sketch.marks:
            if not isinstance(mark, Sprite | Text):
                self._shape(mark)
        size = scene.pen.size or scene.screen.resolution[1] / _PRINTED_LINES_ON_SCREEN
        self._text(replace(scene.pen, string="\n".join(sketch.printed), size=size))

    def _spend(self, pixels: int) -> None:
        self._work += _CALL_PIXELS + pixels
        if self._work > MAX_PAINTED_PIXELS:
            raise _TooMuchError

    def _scaled(self, box: Box, fixed: bool) -> Box:
        left, top, across, down = self._mappings[fixed]
        x, y, width, height, angle = box
        return Box(left + x * across, top + y * down, width * across, height * down, angle)

    def rect(self, area: Area, *, fixed: bool) -> Rect:
        """Return the pixels of the canvas that an area covers."""
        x, y, x2, y2 = area
        edges = self._scaled(Box(x, y, x2 - x, y2 - y), fixed).bounds()
        sides = self._canvas.size * 2
        x, y, x2, y2 = (round(min(max(e, 0), side)) for e, side in zip(edges, sides, strict=True))
        return Rect(x, y, x2 - x, y2 - y)

    def _thing(self, thing: Sprite | Text) -> None:
        if thing.scissor:
            whole = self._canvas.get_clip()
            self._canvas.set_clip(whole.clip(self.rect(thing.scissor, fixed=thing.fixed)))
        if isinstance(thing, Text):
            self._text(thing)
        elif self._seen(box := self._scaled(thing.box(), thing.fixed)):
            look = _Look(thing.colour, thing.mirror(), thing.blend, thing.texture)
            self._picture(thing.picture, box, look)
        if thing.scissor:
            self._canvas.set_clip(whole)

    def _seen(self, box: Box) -> bool:
        left, top, right, bottom = box.bounds()
        return right > 0 and bottom > 0 and left < self._canvas.width and top < self._canvas.height

    def _shape(self, mark: Line | Panel | Ellipse) -> None:
        canvas = self._canvas
        if isinstance(mark, Panel):
            box, corners = self._scaled(mark.box, True), mark.corners
            if len(set(corners)) == 1:
                self._plain(box, corners[0])
            elif self._seen(box):
                self._place(corners, swatch(*corners), box, _Look(), smooth=True)
            return
        left, top, across, down = self._mappings[True]
        a, b, c, d = left + mark.x * across, top + mark.y * down, mark[2] * across, mark[3] * down
        if isinstance(mark, Line):
            c, d = left + c, top + d
            pieces = shapes.draw_line(canvas, Line(a, b, c, d, mark.start, mark.end))
            length = min(abs(c - a) + abs(d - b), canvas.width + canvas.height)
        else:
            pieces = shapes.draw_ellipse(canvas, Ellipse(a, b, c, d, *mark[4:]))
            length = pieces * min(2 * c, canvas.width)
        self._spend(pieces * 2 * _CALL_PIXELS + int(length) * _MAKING_COST)

    def _text(self, text: Text) -> None:
        font, stretch = text.font, self._scene.screen.stretch
        _, origin, _, down = self._mappings[text.fixed]
        if text.size * down < 1 or not (text.colour[3] or text.letters):
            return
        # Most of a long list is above or below the screen, and need not be laid out.
        top, pitch = origin + text.y * down, (text.size + text.line_spacing) * down
        if not (text.angle or text.letters) and text.line_spacing >= 0:
            lines = text.string.split("\n")
            if top >= self._canvas.height or (not text.max_width and top + len(lines) * pitch < 0):
                return
            most = ceil((self._canvas.height - top) / pitch)
            text = replace(text, string="\n".join(lines[:most])) if most < len(lines) else text
        self._spend(_CALL_PIXELS * len(text.string))
        for position, character, place in text.glyphs(stretch):
            if character.isspace():
                continue
            box = self._scaled(text.placed(place, stretch), text.fixed)
            if not self._seen(box):
                continue
            self._spend(3 * _CALL_PIXELS)
            own = text.letters.get(position)
            look = _Look((own and own.colour) or text.colour)
            if font.glyphs is None:
                name = (font, character, text.bold)
                self._place(name, self._glyphs.pixels(*name, self._spend), box, look, smooth=True)
            elif character in font.glyphs:
                self._picture(font.glyphs[character], box, look)

    def _picture(self, picture: Picture | None, box: Box, look: _Look) -> None:
        colour = picture.image.content if picture else WHITE
        if isinstance(colour, tuple):
            red, green, blue, alpha = (a * b // 255 for a, b in zip(colour, look.tint, strict=True))
            self._plain(box, (red, green, blue, alpha), look.blend)
            return
        assert picture is not None
        image = picture.image
        pixels = self._images.pixels(image, self._warn, self._spend).subsurface(picture[1:5])
        name: Hashable = (picture, image.version)
        if look.texture != WHOLE_TEXTURE:
            name = (name, look.texture, image.wrap_u, image.wrap_v)
            whole = self._store.get(name)
            if whole is None:
                whole = tiled(pixels, look.texture, (image.wrap_u, image.wrap_v), self._spend)
            pixels = self._store.keep(name, whole)
        # Whole multiples keep the hard edges of pixel art.
        uneven = bool(round(box.width) % pixels.width or round(box.height) % pixels.height)
        smooth = image.smooth_shrunk if box.width < pixels.width else image.smooth_grown
        self._place(name, pixels, box, look, smooth=smooth and uneven)

    def _plain(self, box: Box, colour: Colour, blend: int = BLENDED) -> None:
        if box.angle:
            self._place(colour, swatch(colour), box, _Look(blend=blend), smooth=False)
            return
        canvas = self._canvas
        left, top = max(round(box.x), 0), max(round(box.y), 0)
        width = min(round(box.x + box.width), canvas.width) - left
        height = min(round(box.y + box.height), canvas.height) - top
        if width <= 0 or height <= 0 or not (colour[3] or blend == OPAQUE):
            return
        if colour[3] == 255 and blend != ADDED:
            self._spend(width * height)
            canvas.fill(colour, (left, top, width, height))
        else:
            box = Box(left, top, width, height)
            self._place(colour, swatch(colour), box, _Look(blend=blend), smooth=False)

    def _place(self, name: Hashable, pixels: Surface, box: Box, look: _Look, smooth: bool) -> None:
        """Draw `pixels`, which `name` stands for, over a box that is measured in pixels."""
        canvas, (tint, mirror, blend, _) = self._canvas, look
        if not (tint[3] or blend == OPAQUE) or box.width <= 0 or box.height <= 0:
            return
        part = pixels.get_rect()
        if max(box.width, box.height) > max(canvas.size) + _OVERHANG:
            part, box = _visible_part(pixels.size, box, canvas.size)
            part.x = pixels.width - part.right if mirror[0] else part.x
            part.y = pixels.height - part.bottom if mirror[1] else part.y
        if box.angle:
            size = round(box.width), round(box.height)
        else:
            # Edges are rounded rather than sizes, so that tiles leave no gaps.
            size = round(box.x + box.width) - round(box.x), round(box.y + box.height) - round(box.y)
        if min(size) <= 0 or not part:
            return
        angle = round(box.angle, 1)
        key = (name, tuple(part), size, angle, look, smooth)
        surface = self._store.get(key)
        if surface is None:
            made = sum(size) ** 2 // 2 if angle else size[0] * size[1]
            self._spend(_MAKING_COST * (made + part.width * part.height * smooth))
            resize = pygame.transform.smoothscale if smooth else pygame.transform.scale
            surface = _styled(resize(pixels.subsurface(part), size), look, angle)
            self._store.keep(key, surface)
        self._spend(surface.width * surface.height)
        x, y = box.centre()
        corner = (x - surface.width / 2, y - surface.height / 2) if angle else box[:2]
        flags = pygame.BLEND_RGB_ADD if blend == ADDED else 0
        canvas.blit(surface, (round(corner[0]), round(corner[1])), None, flags)


def _styled(surface: Surface, look: _Look, angle: float) -> Surface:
    if look.tint != WHITE:
        surface.fill(look.tint, None, pygame.BLEND_RGBA_MULT)
    if look.blend == OPAQUE:
        surface.fill((0, 0, 0, 255), None, pygame.BLEND_RGBA_MAX)
    if any(look.mirror):
        surface = pygame.transform.flip(surface, *look.mirror)
    if angle:
        surface = pygame.transform.rotate(surface, -angle)
    return surface.premul_alpha() if look.blend == ADDED else surface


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
