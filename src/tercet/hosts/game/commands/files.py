"""Save files."""

import math

import tercet
from tercet.hosts.game.commands import command
from tercet.hosts.game.state import GameState

_INTEGER_BYTES = 4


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


@command("WriteInteger")
def write_integer(game: GameState, file: int, value: float) -> None:
    """Write a 32-bit integer, as 4 bytes with the low one first."""
    whole = int(value) if math.isfinite(value) else 0
    game.saves.files[file].write((whole % 2**32).to_bytes(_INTEGER_BYTES, "little"))


@command("ReadInteger")
def read_integer(game: GameState, file: int) -> int:
    """Read what `WriteInteger` wrote. Past the end of the file it gives 0."""
    data = game.saves.files[file].read(_INTEGER_BYTES)
    return int.from_bytes(data, "little", signed=True) if len(data) == _INTEGER_BYTES else 0


@command("WriteLine")
def write_line(game: GameState, file: int, text: str) -> None:
    """Write a line of text, as UTF-8."""
    game.saves.files[file].write(text.encode(errors="replace") + b"\n")


@command("ReadLine")
def read_line(game: GameState, file: int) -> str:
    """Read a line of UTF-8 text, without its ending. Past the end of the file it gives ""."""
    found = game.saves.files[file]
    end = found.data.find(b"\n", found.position) + 1 or len(found.data)
    return found.read(end - found.position).decode("utf-8-sig", "replace").rstrip("\r\n")


@command("FileEOF")
def at_end(game: GameState, file: int) -> bool:
    """Give 1 when there is nothing more to read."""
    found = game.saves.files[file]
    return found.position >= len(found.data)


@command("GetFileSize")
def size(game: GameState, file: int) -> int:
    """Give the bytes in an open file."""
    return len(game.saves.files[file].data)


@command("GetWritePath")
def write_path(game: GameState) -> str:
    """Give "/", the script's name for its own folder. Where that is on the disk is not told."""
    return "/"
