"""Sound and music. Volumes are from 0 to 100. One track is heard at a time."""

from collections.abc import Callable
from math import inf
from typing import Any

from tercet.hosts.game.audio import Clip, Voice
from tercet.hosts.game.commands import command, creator, made
from tercet.hosts.game.commands.settings import Settings, reading
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, finite, length, percent, whole

_tracks = Settings(__name__, "Music", "audio.tracks")


def _times(loop: Whole) -> float:
    return inf if whole(loop) == 1 else max(whole(loop), 1)


@creator("LoadSoundOGG")
@creator("LoadSound")
def load_sound(game: GameState, id: int | None, file: str) -> int:
    """Load a WAV or Ogg Vorbis file from beside the script or from its `media` folder.

    A file that is missing gives a warning, and is silent.
    """
    return game.audio.sounds.add(game.audio.sounds.vacancy(id), game.library.sound(file))


@command("PlaySound")
def play_sound(
    game: GameState, sound: int, volume: Whole = 100, loop: Whole = 0, priority: float = 0
) -> int:
    """Play a sound over any others, and give the id of this instance of it.

    With `loop` 1 it plays for ever, and with more, so many times. The oldest of 32 makes way,
    whatever its `priority`.
    """
    return game.audio.play(Voice(game.audio.sounds[sound], _times(loop), percent(volume)))


@command("StopSound")
def stop_sound(game: GameState, sound: int) -> None:
    """Stop a sound, however many times it is playing."""
    audio, clip = game.audio, game.audio.sounds[sound]
    audio.voices = {key: voice for key, voice in audio.voices.items() if voice.clip is not clip}


@command("DeleteSound")
def delete_sound(game: GameState, sound: int) -> None:
    """Stop a sound and delete it, if it exists."""
    if sound in game.audio.sounds:
        stop_sound(game, sound)
        game.library.room.give_back(game.audio.sounds.pop(sound).weight)


Settings(__name__, "Sound", "audio.sounds").existence("a sound")


@command("GetSoundsPlaying")
@command("GetSoundInstances")
def count_playing(game: GameState, sound: int) -> int:
    """Give how many times a sound is playing."""
    clip = game.audio.sounds[sound]
    return sum(voice.clip is clip for voice in game.audio.voices.values())


def _instance(game: GameState, number: int) -> Voice:
    """One that has ended is no mistake."""
    return game.audio.voices.get(number) or Voice(Clip(""), 0, volume=0)


@command("StopSoundInstance")
def stop_instance(game: GameState, instance: int) -> None:
    """Stop one instance of a sound."""
    game.audio.voices.pop(instance, None)


@command("SetSoundInstanceVolume")
def set_instance_volume(game: GameState, instance: int, volume: Whole) -> None:
    """Set the volume of one instance."""
    _instance(game, instance).volume = percent(volume)


@command("SetSoundInstanceBalance")
def set_balance(game: GameState, instance: int, balance: float) -> None:
    """Move one instance from the left (-1) to the right (1)."""
    _instance(game, instance).balance = min(max(finite(balance), -1), 1)


def _instance_getter(
    name: str, read: Callable[[Voice], float], what: str, kind: type[float] = int
) -> None:
    @made(__name__, f"GetSoundInstance{name}", f"Give {what}, or 0 once it has ended.", result=kind)
    def give(game: GameState, instance: int) -> float:
        return kind(read(_instance(game, instance)))


_instance_getter("Playing", lambda voice: voice.times > 0, "1 for an instance")
_instance_getter("Volume", lambda voice: voice.volume, "an instance's volume")
_instance_getter("Balance", lambda voice: voice.balance, "an instance's balance", float)
_instance_getter("LoopCount", lambda voice: voice.laps()[0], "how often an instance has come round")


@command("SetSoundSystemVolume")
def set_sound_volume(game: GameState, volume: Whole) -> None:
    """Set the volume of all sounds."""
    game.audio.sound_volume = percent(volume)


@command("SetMusicSystemVolumeOGG")
@command("SetMusicSystemVolume")
def set_music_volume(game: GameState, volume: Whole) -> None:
    """Set the volume of all music."""
    game.audio.music_volume = percent(volume)


reading(__name__, "GetSoundSystemVolume", lambda g: g.audio.sound_volume, int, "Give that volume.")
reading(__name__, "GetMusicSystemVolume", lambda g: g.audio.music_volume, int, "Give that volume.")


# Music


@creator("LoadMusicOGG")
@creator("LoadMusic")
def load_music(game: GameState, id: int | None, file: str) -> int:
    """Load music (Ogg, MP3, FLAC or WAV) as `LoadSound` does a sound."""
    return game.audio.tracks.add(game.audio.tracks.vacancy(id), game.library.music(file))


@command("PlayMusicOGG")
def play_track(game: GameState, music: int, loop: Whole = 0) -> None:
    """Play a track from its start. Others go on unheard meanwhile. `loop` is as for a sound."""
    audio, clip = game.audio, game.audio.tracks[music]
    audio.music.pop(clip, None)
    audio.music[clip] = Voice(clip, _times(loop))


@command("PlayMusic")
def play_music(
    game: GameState, music: int = 0, loop: bool = False, first: int = 0, last: int = 0
) -> None:
    """Play a track, by default the first, in place of all others. It never goes on to `last`."""
    if first != last:
        game.warn("`PlayMusic` plays one track here, and does not go on to others")
    stop_music(game)
    play_track(game, music or next(iter(game.audio.tracks), 0), loop)


@command("StopMusicOGG")
def stop_track(game: GameState, music: int) -> None:
    """Stop a track."""
    game.audio.music.pop(game.audio.tracks[music], None)


@command("StopMusic")
def stop_music(game: GameState) -> None:
    """Stop whatever music is playing."""
    game.audio.music.clear()


@command("DeleteMusicOGG")
@command("DeleteMusic")
def delete_music(game: GameState, music: int) -> None:
    """Stop a track and delete it, if it exists."""
    if music in game.audio.tracks:
        stop_track(game, music)
        game.library.room.give_back(game.audio.tracks.pop(music).weight)


@command("GetMusicPlaying")
def playing(game: GameState) -> int:
    """Give the id of the track that is heard, or 0."""
    voice = game.audio.heard()
    return next((key for key, clip in game.audio.tracks.items() if voice and clip is voice.clip), 0)


def _voice(game: GameState, music: int | None) -> Voice:
    """Return a track's playing, or else the last that was started, or else one of nothing."""
    audio = game.audio
    last = next(reversed(audio.music.values()), None)
    return (last if music is None else audio.music.get(audio.tracks[music])) or Voice(Clip(""), 0)


def _on_track(name: str, act: Callable[[Voice], Any], kind: type | None, doc: str) -> None:
    @made(__name__, f"{name}OGG", doc, result=kind)
    def on_one(game: GameState, music: int) -> Any:
        return act(_voice(game, music))

    if name not in ("GetMusicPlaying", "GetMusicLoopCount"):

        @made(__name__, name, doc, result=kind)
        def on_last(game: GameState) -> Any:
            return act(_voice(game, None))


_on_track("PauseMusic", lambda voice: setattr(voice, "paused", True), None, "Pause music.")
_on_track("ResumeMusic", lambda voice: setattr(voice, "paused", False), None, "Let it go on.")
_on_track(
    "GetMusicPlaying", lambda voice: voice.times > 0, bool, "Give 1 until a track ends or stops."
)
_on_track("GetMusicPosition", lambda voice: voice.laps()[1], float, "Give its place in seconds.")
_on_track(
    "GetMusicLoopCount", lambda voice: voice.laps()[0], int, "Give how often it has come round."
)


@command("SeekMusicOGG")
def seek_track(game: GameState, music: int, seconds: float, relative: bool) -> None:
    """Go to a place in a track that is playing: from its start, or from where it is."""
    old = _voice(game, music)
    if old.times:
        place = length(seconds + old.laps()[1] * relative) + old.laps()[0] * old.clip.seconds
        game.audio.music[old.clip] = Voice(old.clip, old.times, elapsed=place, paused=old.paused)


@command("SeekMusic")
def seek(game: GameState, seconds: float, relative: bool) -> None:
    """Go to a place in the track that is heard."""
    if music := playing(game):
        seek_track(game, music, seconds, relative)


for _suffix in ("", "OGG"):
    _tracks.existence("a track", _suffix)
for _suffix in ("", "OGG"):
    _tracks.getter(
        f"Duration{_suffix}", "seconds", float, "a track's seconds, or 0 for MP3 and FLAC"
    )
for _name in ("FileVolume", "VolumeOGG"):
    _tracks.setting(_name, "volume", percent, "a track's volume")
