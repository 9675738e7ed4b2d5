"""Sound and music."""

from tercet.hosts.game.commands import command
from tercet.hosts.game.media import Cue
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import within


@command("LoadSound")
def load_sound(game: GameState, file: str) -> int:
    """Load a WAV file from beside the script or from its `media` folder, and give its id.

    A file that is missing gives a warning, and is silent.
    """
    number = game.audio.sounds.vacancy(None)
    load_sound_as(game, number, file)
    return number


@command("LoadSound")
def load_sound_as(game: GameState, id: int, file: str) -> None:
    """Load it with an id of your own."""
    game.audio.sounds.vacancy(id)
    game.audio.sounds[id] = game.library.sound(file)


@command("PlaySound")
def play_sound(game: GameState, sound: int, volume: float = 100, loop: bool = False) -> None:
    """Play a sound, over any others, at a volume from 0 to 100."""
    clip = game.audio.sounds[sound]
    if clip.data is not None:
        game.audio.cues.append(Cue(clip, within(volume, 0, 100) / 100, loop))


@command("StopSound")
def stop_sound(game: GameState, sound: int) -> None:
    """Stop a sound, however many times it is playing."""
    clip = game.audio.sounds[sound]
    if clip.data is not None:
        game.audio.cues.append(Cue(clip, None))


@command("LoadMusic")
@command("LoadMusicOGG")
def load_music(game: GameState, file: str) -> int:
    """Load music (Ogg, MP3, FLAC or WAV) as `LoadSound` does a sound, and give its id."""
    number = game.audio.tracks.vacancy(None)
    load_music_as(game, number, file)
    return number


@command("LoadMusic")
@command("LoadMusicOGG")
def load_music_as(game: GameState, id: int, file: str) -> None:
    """Load it with an id of your own."""
    game.audio.tracks.vacancy(id)
    game.audio.tracks[id] = game.library.music(file)


@command("PlayMusic")
@command("PlayMusicOGG")
def play_music(game: GameState, music: int, loop: bool = False) -> None:
    """Play music from its start, in place of any other."""
    clip = game.audio.tracks[music]
    game.audio.music = None if clip.data is None else Cue(clip, 1.0, loop)


@command("StopMusicOGG")
def stop_track(game: GameState, music: int) -> None:
    """Stop this music, if it is what is playing."""
    clip, playing = game.audio.tracks[music], game.audio.music
    if playing is not None and playing.clip is clip:
        stop_music(game)


@command("StopMusic")
def stop_music(game: GameState) -> None:
    """Stop whatever music is playing."""
    game.audio.music = None
