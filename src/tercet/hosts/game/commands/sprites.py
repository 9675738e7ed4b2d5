"""Sprites."""

import tercet
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import colour, finite, part, within

MAX_DEPTH = 10_000


@command("CreateSprite")
def create(game: GameState, image: int) -> int:
    """Make a sprite at 0, 0, the size of its image, and give its id.

    With image 0 it is a white box of 10 by 10.
    """
    return game.scene.add_sprite(None, image)


@command("CreateSprite")
def create_as(game: GameState, id: int, image: int) -> None:
    """Make it with an id of your own."""
    game.scene.add_sprite(id, image)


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


@command("SetSpriteImage")
def set_image(game: GameState, sprite: int, image: int) -> None:
    """Show another image, or none with 0. The size stays, and any animation is dropped."""
    found = game.scene.sprites[sprite]
    found.picture, found.size = game.scene.picture(image), found.size or found.natural_size()
    game.scene.clear_animation(sprite)


@command("SetSpriteColor")
def set_colour(
    game: GameState, sprite: int, red: float, green: float, blue: float, alpha: float
) -> None:
    """Tint a sprite. Each part is from 0 to 255, and 255 leaves the image as it is."""
    game.scene.sprites[sprite].colour = colour(red, green, blue, alpha)


@command("SetSpriteColorAlpha")
def set_alpha(game: GameState, sprite: int, alpha: float) -> None:
    """Fade a sprite: 0 is clear and 255 is solid."""
    found = game.scene.sprites[sprite]
    found.colour = (*found.colour[:3], part(alpha))


@command("GetSpriteColorAlpha")
def alpha(game: GameState, sprite: int) -> int:
    """Give how solid a sprite is, from 0 to 255."""
    return game.scene.sprites[sprite].colour[3]


@command("SetSpriteVisible")
def set_visible(game: GameState, sprite: int, visible: bool) -> None:
    """Show a sprite with 1, or hide it with 0. A hidden sprite still overlaps others."""
    game.scene.sprites[sprite].visible = visible


@command("GetSpriteVisible")
def visible(game: GameState, sprite: int) -> bool:
    """Give 1 unless the sprite is hidden."""
    return game.scene.sprites[sprite].visible


@command("SetSpriteDepth")
def set_depth(game: GameState, sprite: int, depth: float) -> None:
    """Set how far back a sprite is, from 0 at the front to 10000. At first it is 10."""
    game.scene.sprites[sprite].depth = within(depth, 0, MAX_DEPTH)


# Placing


@command("SetSpritePosition")
def set_position(game: GameState, sprite: int, x: float, y: float) -> None:
    """Move a sprite's top left corner to `x`, `y`."""
    found = game.scene.sprites[sprite]
    found.x, found.y = finite(x), finite(y)


@command("SetSpriteX")
def set_x(game: GameState, sprite: int, x: float) -> None:
    """Move a sprite's left edge to `x`."""
    game.scene.sprites[sprite].x = finite(x)


@command("SetSpriteY")
def set_y(game: GameState, sprite: int, y: float) -> None:
    """Move a sprite's top edge to `y`, which grows downward."""
    game.scene.sprites[sprite].y = finite(y)


@command("GetSpriteX")
def x(game: GameState, sprite: int) -> float:
    """Give where a sprite's left edge is, before it is turned."""
    return game.scene.sprites[sprite].x


@command("GetSpriteY")
def y(game: GameState, sprite: int) -> float:
    """Give where a sprite's top edge is, before it is turned."""
    return game.scene.sprites[sprite].y


@command("SetSpriteSize")
def set_size(game: GameState, sprite: int, width: float, height: float) -> None:
    """Set a sprite's size, and undo any scale. A side of -1 keeps the image's proportions."""
    found, width, height = game.scene.sprites[sprite], finite(width), finite(height)
    across, down = found.natural_size()
    if width < 0 and height < 0:
        width, height = across, down
    elif width < 0:
        width = height * across / down
    elif height < 0:
        height = width * down / across
    found.size, found.scale = (width, height), (1.0, 1.0)
    found.fit()


@command("SetSpriteScale")
def set_scale(game: GameState, sprite: int, x: float, y: float) -> None:
    """Make a sprite so many times the size that was last set. Its top left corner stays."""
    found = game.scene.sprites[sprite]
    found.scale = max(finite(x), 0.0), max(finite(y), 0.0)
    found.fit()


@command("GetSpriteWidth")
def width(game: GameState, sprite: int) -> float:
    """Give a sprite's width, with its scale."""
    return game.scene.sprites[sprite].width


@command("GetSpriteHeight")
def height(game: GameState, sprite: int) -> float:
    """Give a sprite's height, with its scale."""
    return game.scene.sprites[sprite].height


@command("SetSpriteAngle")
def set_angle(game: GameState, sprite: int, degrees: float) -> None:
    """Turn a sprite clockwise about its centre."""
    # The first remainder of a tiny negative angle rounds to 360 itself.
    game.scene.sprites[sprite].angle = finite(degrees) % 360 % 360


@command("GetSpriteAngle")
def angle(game: GameState, sprite: int) -> float:
    """Give a sprite's angle, from 0 up to 360."""
    return game.scene.sprites[sprite].angle


# Overlap


@command("GetSpriteCollision")
def collision(game: GameState, sprite: int, other: int) -> bool:
    """Give 1 if the boxes of two sprites overlap, as they are turned. Touching is not enough."""
    sprites = game.scene.sprites
    return sprites[sprite].box().overlaps(sprites[other].box())


@command("GetSpriteHitTest")
def hit_test(game: GameState, sprite: int, x: float, y: float) -> bool:
    """Give 1 if the point is in the sprite's box."""
    return game.scene.sprites[sprite].box().holds(x, y)


@command("GetSpriteHit")
def hit(game: GameState, x: float, y: float) -> int:
    """Give the id of the front sprite at a point, hidden or not, or 0 if there is none."""
    tercet.charge(STEPS_PER_OBJECT * len(game.scene.sprites))
    front, depth = 0, MAX_DEPTH
    for number, sprite in game.scene.sprites.items():
        if sprite.depth <= depth and not sprite.leaving and sprite.box().holds(x, y):
            front, depth = number, sprite.depth
    return front
