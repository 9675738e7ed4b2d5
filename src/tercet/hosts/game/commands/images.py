"""Images."""

from tercet.hosts.game.commands import command
from tercet.hosts.game.scene import Image
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import colour


@command("LoadImage")
def load(game: GameState, file: str) -> int:
    """Load a PNG, JPEG or BMP from beside the script or from its `media` folder, and give its id.

    A file that is missing gives a warning, and a stand-in of 64 by 64.
    """
    number = game.scene.images.vacancy(None)
    load_as(game, number, file)
    return number


@command("LoadImage")
def load_as(game: GameState, id: int, file: str) -> None:
    """Load it with an id of your own."""
    game.scene.images.vacancy(id)
    game.scene.images[id] = game.library.image(file)


@command("CreateImageColor")
def create(game: GameState, red: float, green: float, blue: float, alpha: float) -> int:
    """Make an image of one pixel, and give its id."""
    number = game.scene.images.vacancy(None)
    create_as(game, number, red, green, blue, alpha)
    return number


@command("CreateImageColor")
def create_as(
    game: GameState, id: int, red: float, green: float, blue: float, alpha: float
) -> None:
    """Make it with an id of your own."""
    images = game.scene.images
    images[images.vacancy(id)] = Image(1, 1, colour(red, green, blue, alpha))


@command("GetImageWidth")
def width(game: GameState, image: int) -> int:
    """Give an image's width in pixels."""
    return game.scene.images[image].width


@command("GetImageHeight")
def height(game: GameState, image: int) -> int:
    """Give an image's height in pixels."""
    return game.scene.images[image].height


@command("DeleteImage")
def delete(game: GameState, image: int) -> None:
    """Delete an image, if it exists. Sprites that show it become plain boxes."""
    if image in game.scene.images:
        game.library.release(game.scene.images.pop(image))


@command("DeleteAllImages")
def delete_all(game: GameState) -> None:
    """Delete every image. Sprites that show one become plain boxes."""
    for image in list(game.scene.images):
        delete(game, image)
