"""Plays what the scripts have cued."""

import io
from collections.abc import Callable
from weakref import WeakKeyDictionary

import pygame

from tercet.hosts.game.media import CHANNELS, MIXER_RATE, Audio, Clip, Cue


class Speakers:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._sounds: WeakKeyDictionary[Clip, pygame.mixer.Sound] = WeakKeyDictionary()
        self._music: Cue | None = None
        try:
            pygame.mixer.init(MIXER_RATE, allowedchanges=0)
            pygame.mixer.set_num_channels(CHANNELS)
        except pygame.error as error:
            warn(f"The game is silent, since no sound device can be opened: {error}")

    def play(self, audio: Audio, warn: Callable[[str], None]) -> None:
        cues = [(self._sound, cue) for cue in audio.cues]
        audio.cues.clear()
        if not pygame.mixer.get_init():
            return
        if audio.music is not self._music:
            self._music = audio.music
            pygame.mixer.music.stop()
            cues += [(self._track, audio.music)] if audio.music else []
        for start, cue in cues:
            try:
                if cue.clip.data is not None:
                    start(cue, io.BytesIO(cue.clip.data))
            except pygame.error:
                cue.clip.data = None
                warn(f"`{cue.clip.name}` is damaged, or of a kind that cannot be played")

    def _sound(self, cue: Cue, file: io.BytesIO) -> None:
        if cue.clip not in self._sounds:
            self._sounds[cue.clip] = pygame.mixer.Sound(file)
        sound = self._sounds[cue.clip]
        if cue.volume is None:
            sound.stop()
        elif channel := sound.play(-1 if cue.loop else 0):
            channel.set_volume(cue.volume)

    def _track(self, cue: Cue, file: io.BytesIO) -> None:
        pygame.mixer.music.load(file)
        pygame.mixer.music.play(-1 if cue.loop else 0)

    def close(self) -> None:
        self._sounds.clear()
        pygame.mixer.quit()
