"""How much a game may ask of its host. Each figure is well above what a real game uses."""

import tercet

MAX_SPRITES = 20_000
MAX_TEXTS = 2_000
MAX_TEXT_LENGTH = 4_096
MAX_LETTERS = 100_000
MAX_FONTS = 100
MAX_WIDGETS = 200
MAX_TWEENS = 10_000
MAX_MEMBLOCKS = 5_000
MAX_IMAGES = 5_000
MAX_ANIMATION_FRAMES = 200_000
MAX_SOUNDS = 1_000
MAX_MARKS = 50_000
MAX_PRINTED_LINES = 200
MAX_WINDOW_SIDE = 4_096

MAX_MEDIA_FILE_BYTES = 32 << 20
MAX_MEDIA_BYTES = 256 << 20
"""All images, sounds, music, fonts and memblocks, at the size they take once they are decoded."""
MAX_IMAGE_SIDE = 8_192

MAX_OPEN_FILES = 32
MAX_SAVE_BYTES = 1 << 20
MAX_SAVED_FILES = 256

MAX_ENTITIES = 2_000
MAX_NAME_LENGTH = 100
MAX_SCRIPTS = 512
LEAST_SCRIPT_BYTES = 256 << 10
MAX_PROGRAMS = 64
MAX_OVERLAPS = 20_000
MAX_MESSAGES = 10_000
MAX_MESSAGE_BYTES = 16 << 20

MAX_PAINTED_PIXELS = 200_000_000
MAX_WARNINGS = 100
MAX_QUEUED_INPUTS = 1_000


def exceeded(most: int, what: str, hint: str = "") -> tercet.LimitError:
    error = tercet.LimitError(f"A game may have at most {most:,} {what}", hint)
    error.limit = "game"
    return error


class Allowance:
    """A quantity that many objects draw on, and give back when they go."""

    def __init__(self, most: int, what: str, hint: str = "") -> None:
        self.used = 0
        self._most = most
        self._what = what
        self._hint = hint

    def take(self, amount: int) -> None:
        if self.used + amount > self._most:
            raise exceeded(self._most, self._what, self._hint)
        self.used += amount

    def give_back(self, amount: int) -> None:
        self.used -= amount
