"""Drawing into an image."""

import tercet
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command, creator, images
from tercet.hosts.game.pictures import Picture
from tercet.hosts.game.scene import Offscreen, Sketch
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole

_STEPS_PER_THING = 100 * STEPS_PER_OBJECT


@creator("CreateRenderImage")
def create(
    game: GameState, id: int | None, width: Whole, height: Whole, format: int, mipmaps: bool
) -> int:
    """Make a clear image of so many pixels. `format` and `mipmaps` have no effect."""
    number, size = game.scene.images.vacancy(id), (images.side(width), images.side(height))
    tercet.charge(size[0] * size[1] >> 2)
    game.library.room.take(weight := 8 * size[0] * size[1])
    game.library.room.give_back(weight)
    return images.add_pixels(game, number, size, bytes(weight // 2))


@command("SetRenderToImage")
def draw_to_image(game: GameState, image: int, depth_image: int) -> None:
    """Have `Render`, `ClearScreen` and the `Draw` commands paint an image, which the screen fills.

    `depth_image` has no effect. `Sync` and `Print` still go to the screen.
    """
    draw_to_screen(game)
    picture = game.scene.images[image]
    if picture.image.users > 1 or picture.size != (picture.image.width, picture.image.height):
        picture = _parted(game, image)
    game.scene.offscreen = Offscreen(picture.image)


def _parted(game: GameState, image: int) -> Picture:
    """Give an id its own pixels, where it shares them with a copy or an atlas."""
    scene, shared = game.scene, game.scene.images[image]
    images.pay_for_pixels(game, shared, "`SetRenderToImage`")
    tercet.charge(STEPS_PER_OBJECT * len(scene.sprites))
    from tercet.hosts.game.devices import surfaces

    pixels = surfaces.rgba(surfaces.pixels_of(shared, game.warn))
    images.delete(game, image)
    own = scene.images[images.add_pixels(game, image, shared.size, pixels)]
    for sprite in scene.sprites.values():
        if sprite.image == image and not sprite.frames:
            sprite.picture = sprite.sheet = own
    return own


@command("SetRenderToScreen")
def draw_to_screen(game: GameState) -> None:
    """Undo `SetRenderToImage`. The image now holds all that was drawn."""
    if game.scene.offscreen is not None and game.scene.offscreen.sketch.marks:
        paint(game, game.scene.offscreen)
    game.scene.offscreen = None


def paint(
    game: GameState, target: Offscreen, *, whole_scene: bool = False, clear: bool = False
) -> None:
    """Put into the image the shapes that wait for it, and perhaps every sprite and text."""
    scene, image = game.scene, target.image
    sketch, target.sketch = target.sketch, Sketch()
    if not image.users:
        return
    images.pay_for_pixels(game, Picture.of(image), "`SetRenderToImage`")
    things = len(scene.sprites) + len(scene.texts) if whole_scene else 0
    tercet.charge(_STEPS_PER_THING * (sketch.weight + things))
    from tercet.hosts.game.devices import painter, surfaces

    if clear:
        surface = painter.cleared(scene, (image.width, image.height))
    else:
        surface = surfaces.pixels_of(Picture.of(image), game.warn).copy()
        screen = target.screen if target.screen and not whole_scene else scene.screen
        painter.paint_over(
            scene.seen_on(screen, surface.size, whole_scene), surface, sketch, game.warn
        )
    images.replace_pixels(game, image, surfaces.rgba(surface))
