"""Animation."""

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import STEPS_PER_OBJECT, command
from tercet.hosts.game.commands.settings import Settings
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.sprite import Playback
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, finite, whole, within


@command("AddSpriteAnimationFrame")
def add_frame(game: GameState, sprite: int, image: int) -> None:
    """Add an image to the end of a sprite's frames. The first one added is shown at once."""
    found, picture = game.scene.sprites[sprite], game.scene.images[image]
    game.scene.animation_frames.take(1)
    found.frames.append(picture)
    if len(found.frames) == 1:
        found.show_frame(0)
        game.scene.fit(found)


@command("SetSpriteAnimation")
def cut_frames(game: GameState, sprite: int, width: Whole, height: Whole, count: Whole) -> None:
    """Cut a sprite's image into `count` frames of this size in pixels, row by row.

    In an `.agc` program a count of 0 drops its frames, and if the image holds too few, it gets
    those before the error is raised.
    """
    count = whole(count)
    tercet.charge(STEPS_PER_OBJECT * min(count, limits.MAX_ANIMATION_FRAMES))
    found = game.scene.sprites[sprite]
    width, height = whole(width), whole(height)
    if game.appgamekit and (found.sheet is None or not count):
        game.scene.clear_animation(sprite)
        return
    if found.sheet is None or min(width, height, count) < 1:
        raise SkippableError(
            f"Sprite {sprite} cannot be cut into {count} frames of {width} by {height}",
            "Give it an image first, and make each number 1 or more",
        )
    sheet, (across, down) = found.sheet, found.sheet.size
    columns, rows = across // width, down // height
    if count > columns * rows and sheet.image.content is not None:
        if game.appgamekit:
            cut_frames(game, sprite, width, height, columns * rows)
        raise SkippableError(
            f"An image of {across} by {down} holds {columns * rows} frames"
            f" of {width} by {height}, not {count}"
        )
    game.scene.clear_animation(sprite)
    game.scene.animation_frames.take(count)
    corners = (divmod(frame, columns or 1) for frame in range(count))
    found.frames = [sheet.cut(x * width, y * height, width, height) for y, x in corners]
    found.show_frame(0)
    game.scene.fit(found)


@command("ClearSpriteAnimationFrames")
def clear(game: GameState, sprite: int) -> None:
    """Drop a sprite's frames. It goes on showing the one that it shows."""
    game.scene.clear_animation(sprite)


@command("PlaySprite")
def play(
    game: GameState,
    sprite: int,
    fps: float = 10,
    loop: bool = True,
    first: Whole = -1,
    last: Whole = -1,
) -> None:
    """Play a sprite's frames from `first` to `last`, which count from 1; by default, all.

    On reaching the end it raises `onAnimationEvent(event$, sprite)`, with "looped" or "finished".
    """
    found = game.scene.sprites[sprite]
    count = len(found.frames)
    if not count:
        game.warn("`PlaySprite` does nothing for a sprite that has no frames")
        return
    first, last = within(first, 1, count), within(last, 1, count) if last >= 1 else count
    set_speed(game, sprite, fps)
    game.scene.playing[sprite] = found.playback = Playback(first - 1, last - 1, loop)
    found.show_frame(first - 1)


@command("StopSprite")
def stop(game: GameState, sprite: int) -> None:
    """Stop a sprite's animation at the frame that it shows."""
    if playing(game, sprite):
        del game.scene.playing[sprite]


@command("ResumeSprite")
def resume(game: GameState, sprite: int) -> None:
    """Let an animation that was stopped go on."""
    if playback := game.scene.sprites[sprite].playback:
        game.scene.playing[sprite] = playback


@command("SetSpriteSpeed")
def set_speed(game: GameState, sprite: int, fps: float) -> None:
    """Set the frames a second of a sprite's animation."""
    game.scene.sprites[sprite].speed = max(finite(fps), 0.0)


@command("SetSpriteFrame")
def set_frame(game: GameState, sprite: int, frame: Whole) -> None:
    """Stop a sprite's animation, and show this frame. Frames count from 1.

    In an `.agc` program a side that was never set follows the frame's size.
    """
    found = game.scene.sprites[sprite]
    if not found.frames:
        hint = "Give it some with `AddSpriteAnimationFrame` or `SetSpriteAnimation`"
        raise SkippableError(f"Sprite {sprite} has no frames", hint)
    stop(game, sprite)
    found.show_frame(within(frame, 1, len(found.frames)) - 1)
    if game.appgamekit:
        game.scene.fit(found)


@command("GetSpriteCurrentFrame")
def current_frame(game: GameState, sprite: int) -> int:
    """Give the frame that a sprite shows, counting from 1."""
    return game.scene.sprites[sprite].frame + 1


@command("GetSpritePlaying")
def playing(game: GameState, sprite: int) -> bool:
    """Give 1 while a sprite's animation is playing."""
    return bool(game.scene.sprites[sprite].frames) and sprite in game.scene.playing


_sprites = Settings(__name__, "Sprite", "scene.sprites")
_sprites.getter(
    "FrameCount", lambda sprite: len(sprite.frames), int, "how many frames a sprite has"
)
_sprites.getter("Speed", "speed", float, "the frames a second of a sprite's animation")
