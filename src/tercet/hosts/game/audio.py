"""What there is to hear. It keeps its own time, so that a game runs alike with no speakers."""

from dataclasses import dataclass

from tercet.hosts.game import limits
from tercet.hosts.game.ids import Table

CHANNELS = 32


@dataclass(eq=False)
class Clip:
    name: str
    data: bytes | None = None
    """`None` if it is silent."""
    seconds: float = 0.0
    """Its length, or 0 if only playing it can tell."""
    weight: int = 0
    volume: int = 100


@dataclass(slots=True, eq=False)
class Voice:
    """One playing of a clip."""

    clip: Clip
    times: float
    """How often it plays in all, which may be for ever."""
    volume: int = 100
    balance: float = 0.0
    elapsed: float = 0.0
    paused: bool = False

    @property
    def over(self) -> bool:
        return bool(self.clip.seconds) and self.elapsed >= self.clip.seconds * self.times

    def laps(self) -> tuple[int, float]:
        """Return how often it has come round, and how many seconds it is into the clip."""
        laps, position = divmod(self.elapsed, self.clip.seconds or float("inf"))
        return int(laps), position


class Audio:
    """Speakers, if there are any, follow this."""

    def __init__(self) -> None:
        self.sounds = Table[Clip]("sound", limits.MAX_SOUNDS, "Load each sound once")
        self.tracks = Table[Clip]("music track", limits.MAX_SOUNDS, "Load each track once")
        self.voices: dict[int, Voice] = {}
        self.music: dict[Clip, Voice] = {}
        """The tracks that are playing or paused. The last of them that is not paused is heard."""
        self.sound_volume = self.music_volume = 100
        self.now = 0.0
        self._last_voice = 0

    def play(self, voice: Voice) -> int:
        """Start a sound. With no room, it replaces the oldest of those that repeat least."""
        self._last_voice += 1
        if voice.clip.data is not None:
            if len(self.voices) == CHANNELS:
                del self.voices[min(self.voices, key=lambda each: self.voices[each].times)]
            self.voices[self._last_voice] = voice
        return self._last_voice

    def heard(self) -> Voice | None:
        playing = (each for each in reversed(self.music.values()) if not each.paused)
        return max(playing, key=lambda each: each.clip.data is not None, default=None)

    def advance_to(self, now: float) -> None:
        seconds, self.now = max(now - self.now, 0), now
        if self.voices or self.music:
            for voice in (*self.voices.values(), *self.music.values()):
                voice.elapsed += 0 if voice.paused else seconds
            self.voices = {key: voice for key, voice in self.voices.items() if not voice.over}
            self.music = {key: voice for key, voice in self.music.items() if not voice.over}
