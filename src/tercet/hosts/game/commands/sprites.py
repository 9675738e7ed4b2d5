"""Sprites."""

from dataclasses import replace

import tercet
from tercet.hosts.game import values
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command, creator, images, made, outlines
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.sprite import ADDED, OPAQUE, WHOLE_TEXTURE, Sprite
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import finite, within

_LEAST_UV_SCALE = 1e-3

_sprites = Settings(__name__, "Sprite", "scene.sprites")


@creator("CreateSprite")
def create(game: GameState, id: int | None, image: int | str) -> int:
    """Make a sprite at 0, 0, the size of its image. With image 0 it is a white box of 10 by 10.

    The name of a file is loaded first.
    """
    number = game.scene.sprites.vacancy(id)
    return game.scene.add_sprite(
        number, images.load(game, image) if isinstance(image, str) else image
    )


@creator("LoadSprite")
def load(game: GameState, id: int | None, file: str) -> int:
    """Load an image, and make a sprite of it."""
    return create(game, id, file)


@creator("CreateDummySprite")
def create_dummy(game: GameState, id: int | None) -> int:
    """Make a sprite that is hidden, for its shape alone."""
    number = create(game, id, 0)
    game.scene.sprites[number].visible = False
    return number


@creator("CloneSprite")
def clone(game: GameState, id: int | None, sprite: int) -> int:
    """Make a sprite that is like another in every way."""
    scene = game.scene
    number, found = scene.sprites.vacancy(id), scene.sprites[sprite]
    tercet.charge(len(found.frames))
    scene.animation_frames.take(len(found.frames))
    twin = replace(found, frames=found.frames[:], leaving=False)
    twin.playback = found.playback and replace(found.playback)
    if twin.playback and sprite in scene.playing:
        scene.playing[number] = twin.playback
    return scene.sprites.add(number, twin)


@command("DeleteSprite")
def delete(game: GameState, sprite: int) -> None:
    """Delete a sprite or an entity, if it exists. An entity's id works until the frame ends."""
    game.cast.delete_sprite(sprite)


@command("DeleteAllSprites")
def delete_all(game: GameState) -> None:
    """Delete every sprite and every entity."""
    tercet.charge(STEPS_PER_OBJECT * len(game.scene.sprites))
    for sprite in list(game.scene.sprites):
        game.cast.delete_sprite(sprite)


@command("GetSpriteExists")
def exists(game: GameState, sprite: int) -> bool:
    """Give 1 if the sprite has been made and not deleted."""
    found = game.scene.sprites.get(sprite)
    return found is not None and not found.leaving


@command("GetManagedSpriteCount")
def count(game: GameState) -> int:
    """Give how many sprites there are."""
    return len(game.scene.sprites)


# Looks


@command("SetSpriteImage")
def set_image(game: GameState, sprite: int, image: int, reshape: bool = False) -> None:
    """Show another image, or none with 0. The size stays, and any animation is dropped.

    With `reshape`, a shape that followed the old image follows the new one.
    """
    found, picture = game.scene.sprites[sprite], game.scene.picture(image)
    found.size = found.unscaled_size(game.scene.screen.stretch)
    found.picture, found.sheet, found.image = picture, picture, image
    game.scene.clear_animation(sprite)
    if reshape:
        outlines.retrace(game, sprite)


def _blend(mode: float) -> int:
    return within(mode, OPAQUE, ADDED)


_sprites.getter("ImageID", "image", int, "the id of the image that a sprite was last given")
_sprites.colour("Color", "colour", "a sprite's tint. White leaves the image as it is")
_sprites.colour_parts("a sprite's tint")
_sprites.setting(
    "Visible", "visible", bool, "whether a sprite is shown. A hidden one still overlaps"
)
_sprites.setting("Active", "active", bool, "whether a sprite's animation goes on")
_sprites.setting(
    "Depth", "depth", values.depth, "how far back a sprite is, from 0 to 10000; at first 10"
)
_sprites.setting(
    "Transparency",
    "blend",
    _blend,
    "how a sprite is drawn: 0 solid, 1 with its alpha, 2 added as light",
)
_sprites.fixing("a sprite")
_sprites.scissor("a sprite")


@command("SetSpriteFlip")
def set_flip(game: GameState, sprite: int, horizontal: bool, vertical: bool) -> None:
    """Mirror a sprite about its offset, or with 0 show it as it was."""
    found = game.scene.sprites[sprite]
    anchor, (x, y), outline = found.anchor(), found.pivot, found.outline
    across, down = horizontal != found.flip[0], vertical != found.flip[1]
    found.flip, found.pivot = (horizontal, vertical), (1 - x if across else x, 1 - y if down else y)
    if found.pivot != (x, y):
        found.anchor_at(*anchor)
    if outline is not None:
        found.outline = outline._replace(
            x=-outline.x if across else outline.x,
            y=-outline.y if down else outline.y,
            angle=-outline.angle if across != down else outline.angle,
            corners=tuple((-a if across else a, -b if down else b) for a, b in outline.corners),
        )


_sprites.getter("FlippedH", lambda found: found.flip[0], bool, "1 if a sprite is flipped that way")
_sprites.getter("FlippedV", lambda found: found.flip[1], bool, "1 if a sprite is flipped that way")


@command("SetSpriteUVOffset")
def set_uv_offset(game: GameState, sprite: int, u: float, v: float) -> None:
    """Slide the image left and up within its sprite, by these parts of its sides."""
    found = game.scene.sprites[sprite]
    found.texture = (finite(u), finite(v), *found.texture[2:])


@command("SetSpriteUVScale")
def set_uv_scale(game: GameState, sprite: int, u: float, v: float) -> None:
    """Scale the image within its sprite: at 0.5 it fits twice."""
    found = game.scene.sprites[sprite]
    u, v = (max(abs(finite(each)), _LEAST_UV_SCALE) for each in (u, v))
    found.texture = (*found.texture[:2], u, v)


@command("ResetSpriteUV")
def reset_uv(game: GameState, sprite: int) -> None:
    """Undo `SetSpriteUVOffset` and `SetSpriteUVScale`."""
    game.scene.sprites[sprite].texture = WHOLE_TEXTURE


# Placing


@command("SetSpritePosition")
def set_position(game: GameState, sprite: int, x: float, y: float) -> None:
    """Move a sprite's top left corner to `x`, `y`."""
    found = game.scene.sprites[sprite]
    found.x, found.y, found.by_offset = finite(x), finite(y), False


@command("SetSpriteX")
def set_x(game: GameState, sprite: int, x: float) -> None:
    """Move a sprite's left edge to `x`."""
    found = game.scene.sprites[sprite]
    found.x, found.by_offset = finite(x), False


@command("SetSpriteY")
def set_y(game: GameState, sprite: int, y: float) -> None:
    """Move a sprite's top edge to `y`, which grows downward."""
    found = game.scene.sprites[sprite]
    found.y, found.by_offset = finite(y), False


@command("GetSpriteX")
def x(game: GameState, sprite: int) -> float:
    """Give where a sprite's left edge is, before it is turned."""
    return game.scene.sprites[sprite].x


@command("GetSpriteY")
def y(game: GameState, sprite: int) -> float:
    """Give where a sprite's top edge is, before it is turned."""
    return game.scene.sprites[sprite].y


@command("SetSpriteOffset")
def set_offset(game: GameState, sprite: int, x: float, y: float) -> None:
    """Set the point that a sprite turns about, from its top left. At first it is the centre."""
    found = game.scene.sprites[sprite]
    anchor = found.anchor()
    found.pivot = finite(x / (found.width or 1)), finite(y / (found.height or 1))
    if found.by_offset:
        found.anchor_at(*anchor)


@command("SetSpritePositionByOffset")
def set_anchor(game: GameState, sprite: int, x: float, y: float) -> None:
    """Move a sprite's offset to `x`, `y`. It then stays there when the sprite's size is set."""
    found = game.scene.sprites[sprite]
    found.anchor_at(finite(x), finite(y))
    found.by_offset = True


@command("SetSpriteSize")
def set_size(game: GameState, sprite: int, width: float, height: float) -> None:
    """Set a sprite's size, and undo any scale. A side of -1 keeps the image's proportions."""
    found = game.scene.sprites[sprite]
    found.size, found.scale = (finite(width), finite(height)), (1.0, 1.0)
    game.scene.fit(found)


@command("SetSpriteScale")
def set_scale(game: GameState, sprite: int, x: float, y: float) -> None:
    """Make a sprite so many times the size that was last set. Its top left corner stays.

    A negative scale mirrors its image (ours).
    """
    found = game.scene.sprites[sprite]
    found.scale, found.by_offset = (finite(x), finite(y)), False
    game.scene.fit(found)


@command("SetSpriteScaleByOffset")
def set_scale_by_offset(game: GameState, sprite: int, x: float, y: float) -> None:
    """Scale a sprite so that its offset stays."""
    found = game.scene.sprites[sprite]
    found.scale = finite(x), finite(y)
    found.fit(game.scene.screen.stretch, keep_offset=True)


_sprites.getter("Width", "width", float, "a sprite's size, with its scale")
_sprites.getter("Height", "height", float, "a sprite's size, with its scale")
_sprites.angle("how far a sprite is turned about its offset")


def _pixel_size(sprite: Sprite, axis: int) -> float:
    return (sprite.width, sprite.height)[axis] / sprite.picture.size[axis] if sprite.picture else 0


def _axis(axis: int, name: str) -> None:
    _sprites.getter(
        f"{name}ByOffset", lambda s: s.anchor()[axis], float, "where a sprite's offset is"
    )
    _sprites.getter(f"Offset{name}", lambda s: s.offset()[axis], float, "a sprite's offset")
    _sprites.getter(f"Scale{name}", lambda s: s.scale[axis], float, "a sprite's scale")
    _sprites.getter(f"UVOffset{'UV'[axis]}", lambda s: s.texture[axis], float, "its image's offset")
    _sprites.getter(
        f"UVScale{'UV'[axis]}", lambda s: s.texture[axis + 2], float, "its image's scale"
    )

    @made(__name__, f"GetWorld{name}FromSprite", "Give where a point is, from a sprite's offset.")
    def outward(game: GameState, sprite: int, x: float, y: float) -> float:
        return game.scene.sprites[sprite].outward(x, y)[axis]

    @made(__name__, f"GetSprite{name}FromWorld", "Give a point as seen from a sprite's offset.")
    def inward(game: GameState, sprite: int, x: float, y: float) -> float:
        return game.scene.sprites[sprite].inward(x, y)[axis]

    @made(
        __name__, f"GetSprite{name}FromPixel", "Give how far into a sprite a pixel of its image is."
    )
    def from_pixel(game: GameState, sprite: int, pixel: float) -> float:
        return pixel * _pixel_size(game.scene.sprites[sprite], axis)

    @made(__name__, f"GetSpritePixelFrom{name}", "Give the pixel that is so far into a sprite.")
    def to_pixel(game: GameState, sprite: int, distance: float) -> int:
        size = _pixel_size(game.scene.sprites[sprite], axis)
        return round(finite(distance / size)) if size else 0


_axis(0, "X")
_axis(1, "Y")
