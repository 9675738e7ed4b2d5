"""Save files."""

import hashlib
import math
import struct

import tercet
from tercet.hosts.game.commands import command, folders, made
from tercet.hosts.game.state import GameState
from tercet.hosts.game.values import Whole, within

_MAX_FLOAT = 3.4028234e38


@command("GetFileExists")
def exists(game: GameState, file: str) -> bool:
    """Give 1 if there is a file of this name to read."""
    return game.saves.find(file) is not None


@command("OpenToRead")
def open_to_read(game: GameState, file: str) -> int:
    """Open a file that was saved, or that is beside the script or in `media`, and give its id."""
    return game.saves.open_to_read(None, file)


@command("OpenToRead")
def open_to_read_as(game: GameState, id: int, file: str) -> None:
    """Open it with an id of your own."""
    game.saves.open_to_read(id, file)


@command("OpenToWrite")
def open_to_write(game: GameState, file: str) -> int:
    """Begin a file in the script's folder, and give its id. `CloseFile` saves it."""
    return game.saves.open_to_write(None, file, append=False)


@command("OpenToWrite")
def open_to_write_either(game: GameState, file_or_id: str | int, append_or_file: str | int) -> int:
    """That is `(file, append)` or `(id, file)`."""
    match file_or_id, append_or_file:
        case str(file), int(append):
            return game.saves.open_to_write(None, file, bool(append))
        case int(number), str(file):
            return game.saves.open_to_write(number, file, append=False)
    hint = "Call it as `OpenToWrite(file, append)` or `OpenToWrite(id, file)`"
    raise tercet.ScriptError("`OpenToWrite` needs the name of a file, and one number", hint)


@command("OpenToWrite")
def open_to_write_as(game: GameState, id: int, file: str, append: bool) -> None:
    """Open it with an id of your own. With `append`, what it holds is kept."""
    game.saves.open_to_write(id, file, append)


@command("CloseFile")
def close(game: GameState, file: int) -> None:
    """Close a file. One that was being written now replaces the old one, whole."""
    game.saves.close(file)


def number_types(form: str) -> tuple[object, type[float]]:
    """Return how a number of a form of `struct`'s is annotated: as taken, and as given."""
    return (float, float) if form == "f" else (Whole, int)


def packed(form: str, value: float) -> bytes:
    """Give a number's bytes in a form of `struct`'s. An integer wraps, and a float may overflow."""
    if form == "f":
        return struct.pack("<f", value * math.inf if abs(value) > _MAX_FLOAT else value)
    size = struct.calcsize(form)
    return ((int(value) if math.isfinite(value) else 0) % (1 << 8 * size)).to_bytes(size, "little")


def _read(game: GameState, file: int, form: str) -> float:
    size = struct.calcsize(form)
    data = game.saves.files[file].read(size)
    return float(struct.unpack(f"<{form}", data)[0]) if len(data) == size else 0.0


def _numbers(name: str, form: str, what: str) -> None:
    taken, given = number_types(form)

    @made(__name__, f"Write{name}", f"Write {what}.", value=taken)
    def write(game: GameState, file: int, value: float) -> None:
        game.saves.files[file].write(packed(form, value))

    @made(
        __name__,
        f"Read{name}",
        f"Read what `Write{name}` wrote. Past the end it gives 0.",
        result=given,
    )
    def read(game: GameState, file: int) -> float:
        return given(_read(game, file, form))


_numbers("Byte", "B", "a byte, from 0 to 255")
_numbers("Integer", "i", "a 32-bit integer, as 4 bytes with the low one first")
_numbers("Float", "f", "a 32-bit float")


def _read_to(game: GameState, file: int, ending: bytes) -> str:
    found = game.saves.files[file]
    end = found.data.find(ending, found.position) + 1 or len(found.data)
    return found.read(end - found.position).removesuffix(ending).decode("utf-8-sig", "replace")


@command("WriteLine")
def write_line(game: GameState, file: int, text: str) -> None:
    """Write a line of text, as UTF-8."""
    game.saves.files[file].write(text.encode(errors="replace") + b"\n")


@command("ReadLine")
def read_line(game: GameState, file: int) -> str:
    """Read a line of UTF-8 text, without its ending. Past the end of the file it gives ""."""
    return _read_to(game, file, b"\n").rstrip("\r")


@command("WriteString")
def write_string(game: GameState, file: int, text: str) -> None:
    """Write text as UTF-8, with a 0 byte after it."""
    game.saves.files[file].write(text.encode(errors="replace") + b"\0")


@command("ReadString")
def read_string(game: GameState, file: int) -> str:
    """Read what `WriteString` wrote."""
    return _read_to(game, file, b"\0")


@command("WriteString2")
def write_counted(game: GameState, file: int, text: str) -> None:
    """Write text as UTF-8, after an integer that counts its bytes."""
    data = text.encode(errors="replace")
    game.saves.files[file].write(packed("i", len(data)) + data)


@command("ReadString2")
def read_counted(game: GameState, file: int) -> str:
    """Read what `WriteString2` wrote."""
    count = max(int(_read(game, file, "i")), 0)
    return game.saves.files[file].read(count).decode(errors="replace")


@command("FileIsOpen")
def is_open(game: GameState, file: int) -> bool:
    """Give 1 if a file is open with this id."""
    return file in game.saves.files


@command("SetFilePos")
def seek(game: GameState, file: int, position: Whole) -> None:
    """Go to so many bytes from the start of a file, or else to its end."""
    found = game.saves.files[file]
    found.position = within(position, 0, len(found.data))


@command("GetFilePos")
def tell(game: GameState, file: int) -> int:
    """Give how many bytes of a file come before what is next read or written."""
    return game.saves.files[file].position


@command("FileEOF")
def at_end(game: GameState, file: int) -> bool:
    """Give 1 when there is nothing more to read."""
    found = game.saves.files[file]
    return found.position >= len(found.data)


@command("GetFileSize")
def size(game: GameState, file: int) -> int:
    """Give the bytes in an open file."""
    return len(game.saves.files[file].data)


@command("SaveSharedVariable")
def save_variable(game: GameState, name: str, value: str) -> None:
    """Keep a string under a name, in a save file. No other game sees it."""
    file = open_to_write(game, _variable(name))
    write_string(game, file, value)
    close(game, file)


@command("LoadSharedVariable")
def load_variable(game: GameState, name: str, default: str) -> str:
    """Give the string that was kept under a name, or else `default`."""
    if not exists(game, _variable(name)):
        return default
    file = open_to_read(game, _variable(name))
    value = read_string(game, file)
    close(game, file)
    return value


@command("DeleteSharedVariable")
def delete_variable(game: GameState, name: str) -> None:
    """Forget the string that was kept under a name."""
    folders.delete(game, _variable(name))


def _variable(name: str) -> str:
    return f"/shared-{hashlib.sha1(name.encode(errors='replace')).hexdigest()}.dat"
