"""Folders. A listing joins what the game was shipped with, its `media` and its saves."""

import posixpath

import tercet
from tercet.hosts.game.commands import command, made
from tercet.hosts.game.ids import SkippableError
from tercet.hosts.game.media import granted
from tercet.hosts.game.state import GameState

_MAX_PATH_LENGTH = 1000


@command("SetCurrentDir")
@command("SetFolder")
def set_folder(game: GameState, folder: str) -> bool:
    """Have names start from another folder. "" and "/" are the top. Give 0 for one outside it."""
    path = posixpath.normpath(game.library.path(folder[:_MAX_PATH_LENGTH] or "/"))
    if path.split("/")[0] == ".." or len(path) >= _MAX_PATH_LENGTH:
        return False
    game.library.folder = "" if path == "." else path
    return True


@command("GetCurrentDir")
@command("GetFolder")
def folder(game: GameState) -> str:
    """Give that folder, with a "/" after it, or "" at the top."""
    return posixpath.join(game.library.folder, "")


@command("GetDocumentsPath")
@command("GetReadPath")
@command("GetWritePath")
def top(game: GameState) -> str:
    """Give "/", the script's name for its own folder. Where that is on the disk is not told."""
    return "/"


@command("MakeFolder")
def make(game: GameState, folder: str) -> bool:
    """Make a folder where save files go, and give 1."""
    destination, path = game.saves.destination(f"{folder}/file")
    destination.make_folder(posixpath.dirname(path))
    return True


@command("DeleteFolder")
@command("DeleteFile")
def delete(game: GameState, name: str) -> None:
    """Delete a file or an empty folder, if it exists where save files go."""
    if destination := granted():
        try:
            destination.remove(game.library.path(name))
        except tercet.ScriptError as error:
            raise SkippableError(error.message) from None


def _listing(noun: str, folders: bool) -> None:
    def names(game: GameState) -> list[str]:
        return game.library.names(game.library.folder, folders=folders)

    doc = (
        f'Give the first {noun.lower()} of the current folder by name, or "". Any `mode` lists all.'
    )

    @made(__name__, f"GetFirst{noun}", doc)
    def first(game: GameState, mode: int = 2) -> str:
        game.listings[folders] = iter(names(game))
        return following(game)

    @made(__name__, f"GetNext{noun}", 'Give the next, or "" after the last.')
    def following(game: GameState) -> str:
        return next(game.listings.get(folders, iter(())), "")

    @made(__name__, f"Get{noun}Count", "Give how many there are.")
    def count(game: GameState, mode: int = 2) -> int:
        return len(names(game))


_listing("File", False)
_listing("Folder", True)


@command("SimplifyPath")
def simplify(game: GameState, path: str) -> str:
    """Give a path with its `.` and `..` worked out."""
    path = path[:_MAX_PATH_LENGTH].replace("\\", "/")
    return path and posixpath.normpath(path).rstrip("/") + "/" * path.endswith("/")


@command("JoinPaths")
def join(game: GameState, path: str, other: str) -> str:
    """Give one path followed by another, simplified."""
    return simplify(game, posixpath.join(path, other))


@command("IsAbsolutePath")
def is_absolute(game: GameState, path: str) -> bool:
    """Give 1 if a path starts at a root or a drive."""
    path = path.removeprefix("raw:")
    return path.startswith(("/", "\\")) or path[1:2] == ":"
