"""Finding script files, and reading a program's includes where newer text stands in for some."""

import os
from collections.abc import Iterable, Iterator, Mapping

from tercet.errors import UsageError
from tercet.languages import SUFFIXES
from tercet.loading.compiling import Reader, folder_reader
from tercet.loading.folders import Folder, NoFolder
from tercet.source.text import Source
from tercet.tools.check.program import Checked


def is_script(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in SUFFIXES and os.path.isfile(path)


def script_files(paths: Iterable[str]) -> list[str]:
    """Return each file, and each script under each folder, once. Hidden names are passed over."""
    found: dict[str, str] = {}
    for path in paths:
        for file in walk_scripts(path) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), os.path.normpath(file))
    return list(found.values())


def walk_scripts(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(is_script, paths)


def reader_beside(path: str, newer: Mapping[str, str], encoding: str | None = None) -> Reader:
    """Read includes as `tercet run` does, but take the text in `newer`, keyed by real path."""
    try:
        folder = Folder(os.path.dirname(os.path.realpath(path)), writable=False)
    except UsageError:
        return folder_reader(NoFolder())
    from_disk = folder_reader(folder, encoding)

    def read(wanted: str) -> tuple[str, str]:
        place = folder.locate(wanted)
        text = newer.get(os.path.realpath(os.path.join(folder.path, place)))
        return from_disk(place) if text is None else (place, text)

    return read


def included_paths(program: Checked) -> set[str]:
    """Return the real path of each file that the program has included."""
    home = os.path.dirname(os.path.realpath(program.source.name))
    places = (place for place, _ in program.compilation.included.values())
    paths = {os.path.realpath(os.path.join(home, place)) for place in places}
    return paths - {os.path.realpath(program.source.name)}


def path_of(source: Source) -> str | None:
    """Return the real path of `source`, unless it is one that comes with a language."""
    return None if source.name.startswith("<") else os.path.realpath(source.name)
