"""The size of a program after expansion, which bounds the time and memory that it takes to load.

Each part is weighed by what it costs: the text, the tokens, and the code that they come to.
"""

from tercet.source.text import Span

CHARACTERS_PER_UNIT = 8
TOKEN = 2
OP = 2
PRIMITIVE = 2
"""More, for an op that has an inline cache."""
FAST_PATH = 12
"""For each that is made for this one program."""
BLOCK = 2
FUNCTION = 16
FILE = 1000

DEFAULT_LIMIT = 1_500_000
"""Some 50,000 ordinary lines."""
COMMAND_LIMIT = 10 * DEFAULT_LIMIT
"""For the command and the tools, which read their user's own files."""
NO_LIMIT = 1 << 50


class TooLargeError(Exception):
    def __init__(self, span: Span) -> None:
        self.span = span


class Size:
    """What one compilation may still add."""

    __slots__ = ("left", "limit", "met")

    def __init__(self, limit: int = NO_LIMIT) -> None:
        self.left = self.limit = limit
        self.met: set[object] = set()
        """The parts that count only once."""

    def add(self, units: int, span: Span) -> None:
        self.left -= units
        if self.left < 0:
            raise TooLargeError(span)
