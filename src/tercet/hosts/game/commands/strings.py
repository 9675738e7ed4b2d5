"""More about strings."""

import base64
import hashlib
from urllib.parse import quote, unquote

import tercet
from tercet.hosts.game import limits
from tercet.hosts.game.commands import command, made
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.state import GameState


def _paid(text: str) -> str:
    if len(text) > limits.MAX_SAVE_BYTES:
        raise limits.exceeded(limits.MAX_SAVE_BYTES, "characters in a string for this command")
    tercet.charge(len(text))
    return text


def _bytes(text: str) -> bytes:
    return _paid(text).encode(errors="replace")


@command("CompareString")
def compare(
    game: GameState, text: str, other: str, ignore_case: bool = True, most: int = -1
) -> bool:
    """Give 1 if two strings are the same, in their first `most` characters if that is not -1."""
    text, other = (_paid(each if most < 0 else each[:most]) for each in (text, other))
    return text.lower() == other.lower() if ignore_case else text == other


@command("TruncateString")
def truncate(game: GameState, text: str, character: str) -> str:
    """Give a string up to the last place of a character, or all of it if there is none."""
    return _paid(text).rsplit(character[0], 1)[0] if character else text


@command("ByteLen")
def byte_length(game: GameState, text: str) -> int:
    """Give a string's length as UTF-8."""
    return len(_bytes(text))


@command("StringToBase64")
def to_base64(game: GameState, text: str) -> str:
    """Give a string's UTF-8 in Base64."""
    return base64.b64encode(_bytes(text)).decode()


@command("HexToBase64")
def hex_to_base64(game: GameState, digits: str) -> str:
    """Give in Base64 the bytes that pairs of hexadecimal digits stand for."""
    try:
        return base64.b64encode(bytes.fromhex(_paid(digits)[: len(digits) & ~1])).decode()
    except ValueError:
        raise SkippableError("`HexToBase64` takes only the digits 0 to 9 and A to F") from None


@command("HTTPEncode")
def encode(game: GameState, text: str) -> str:
    """Give a string with `%` escapes, as in an address."""
    return quote(_bytes(text), safe="")


@command("HTTPDecode")
def decode(game: GameState, text: str) -> str:
    """Undo `HTTPEncode`."""
    return unquote(_paid(text))


def _digest(name: str) -> None:
    @made(__name__, name, "Give this hash of a string's UTF-8, in hexadecimal.")
    def digest(game: GameState, text: str) -> str:
        return hashlib.new(name.lower(), _bytes(text)).hexdigest()


for _name in ("Sha1", "Sha256", "Sha512"):
    _digest(_name)
