"""Plays what the game's audio says is playing."""

import io
from collections.abc import Callable
from math import isinf
from weakref import WeakKeyDictionary

import pygame
from pygame import mixer

from tercet.hosts.game.audio import CHANNELS, Audio, Clip, Voice
from tercet.hosts.game.media import MIXER_RATE


class Speakers:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._sounds: WeakKeyDictionary[Clip, mixer.Sound] = WeakKeyDictionary()
        self._channels: dict[Voice, mixer.Channel] = {}
        self._music: Voice | None = None
        try:
            mixer.init(MIXER_RATE, allowedchanges=0)
            mixer.set_num_channels(CHANNELS)
        except pygame.error as error:
            warn(f"The game is silent, since no sound device can be opened: {error}")
        else:
            self._free = [mixer.Channel(number) for number in reversed(range(CHANNELS))]

    def play(self, audio: Audio, warn: Callable[[str], None]) -> None:
        if not mixer.get_init():
            return
        voices, heard = audio.voices.values(), audio.heard()
        for voice in [voice for voice in self._channels if voice not in voices]:
            channel = self._channels.pop(voice)
            self._free.insert(0, channel)
            # The mixer lags a little, so a sound that has run its time is left to end by itself.
            if not voice.over:
                channel.stop()
        for voice in voices:
            if voice not in self._channels:
                self._channels[voice] = self._free.pop()
                _start(self._sound, voice, warn)
            channel, balance = self._channels[voice], voice.balance
            channel.set_volume(volume := voice.volume * audio.sound_volume / 100**2)
            if balance:
                channel.set_volume(volume * min(1 - balance, 1), volume * min(1 + balance, 1))
        if heard is not self._music:
            self._music = heard
            mixer.music.stop()
            if heard is not None:
                _start(self._track, heard, warn)
        elif heard is not None and heard.clip.data is not None and not mixer.music.get_busy():
            del audio.music[heard.clip]
        if heard is not None:
            mixer.music.set_volume(heard.clip.volume * audio.music_volume / 100**2)

    def _sound(self, voice: Voice, file: io.BytesIO) -> None:
        if voice.clip not in self._sounds:
            self._sounds[voice.clip] = mixer.Sound(file)
        self._channels[voice].play(self._sounds[voice.clip], _repeats(voice))

    def _track(self, voice: Voice, file: io.BytesIO) -> None:
        mixer.music.load(file)
        mixer.music.play(_repeats(voice), start=voice.laps()[1])

    def close(self) -> None:
        self._sounds.clear()
        mixer.quit()


def _repeats(voice: Voice) -> int:
    return -1 if isinf(voice.times) else max(int(voice.times) - voice.laps()[0] - 1, 0)


def _start(
    start: Callable[[Voice, io.BytesIO], None], voice: Voice, warn: Callable[[str], None]
) -> None:
    try:
        if voice.clip.data is not None:
            start(voice, io.BytesIO(voice.clip.data))
    except pygame.error:
        voice.clip.data = None
        warn(f"`{voice.clip.name}` is damaged, or of a kind that cannot be played")
