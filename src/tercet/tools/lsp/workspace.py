"""The open documents, and the programs that they are parts of."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from pygls import uris

from tercet.errors import LoadError
from tercet.languages import NAMES, SUFFIXES
from tercet.loading.compiling import folder_reader, read_source
from tercet.loading.folders import NoFolder
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source
from tercet.tools.check.files import included_paths, is_script, path_of, reader_beside, walk_scripts
from tercet.tools.check.fixing import line_end_of
from tercet.tools.check.program import Checked, Setup
from tercet.tools.check.recheck import Rechecker

# How many files are read in search of those that include a document.
_MAX_NEIGHBOURS = 500


class Document:
    def __init__(self, uri: str, language: str, text: str, version: int) -> None:
        path = uris.to_fs_path(uri)
        self.uri = uri
        self.language = language
        self.name = os.path.realpath(path) if path else f"<{uri}>"
        """Its real path, if it has one. Its `Source` has this name in every program."""
        self.set_text(text, version)

    def set_text(self, text: str, version: int) -> None:
        self.source = Source(self.name, text)
        self.version = version
        self.line_end = line_end_of(text)


class Workspace:
    def __init__(self, setup: Callable[[str], Setup], language: str | None = None) -> None:
        """`language` is for the documents of which neither the client nor the suffix tells."""
        self.folders: dict[str, str] = {}
        """The real path of each folder of the workspace, and the editor's path for it."""
        self.documents: dict[str, Document] = {}
        self._current: dict[str, Document] = {}
        """For each open file, the document whose text counts: it may be open under two names."""
        self._setup = setup
        self._language = language
        self._programs: dict[str, Checked] = {}
        self._recheckers: dict[str, Rechecker] = {}
        self._includers: dict[str, list[str]] = {}

    def open(self, uri: str, language_id: str, text: str, version: int) -> None:
        by_suffix = SUFFIXES.get(os.path.splitext(uri)[1].lower())
        language = language_id if language_id in NAMES else self._language or by_suffix
        if language is not None:
            document = self.documents[uri] = Document(uri, language, text, version)
            self._current[document.name] = document
            self.forget()

    def change(self, uri: str, text: str, version: int) -> None:
        document = self.documents.get(uri)
        if document is None:
            return
        document.set_text(text, version)
        self._current[document.name] = document
        self._changed(document.name)

    def turn_to(self, document: Document) -> Document:
        """Let this document's text count for its file, and return the one whose text did."""
        former = self._current.get(document.name, document)
        if former is not document and self.documents.get(document.uri) is document:
            self._current[document.name] = document
            self._changed(document.name)
            self._recheckers.pop(document.name, None)
        return former

    def _changed(self, name: str) -> None:
        self._programs = {
            root: program
            for root, program in self._programs.items()
            if root != name and name not in included_paths(program)
        }
        self._recheckers = {
            root: rechecker
            for root, rechecker in self._recheckers.items()
            if name not in included_paths(rechecker.base)
        }

    def close(self, uri: str) -> None:
        self.documents.pop(uri, None)
        still_open = {name: each for name, each in self._current.items() if each.uri != uri}
        self._current = {each.name: each for each in self.documents.values()} | still_open
        self.forget()

    def forget(self) -> None:
        """Take it that any file may have changed on the disk."""
        self._programs, self._recheckers, self._includers = {}, {}, {}

    def name_of(self, source: Source) -> str:
        return path_of(source) or source.name

    def uri_of(self, source: Source) -> str | None:
        name = self.name_of(source)
        return self.uri_for(name) if name in self._current or path_of(source) else None

    def uri_for(self, name: str) -> str | None:
        """Return the name that the editor knows a file by, which may go through a link."""
        if name in self._current:
            return self._current[name].uri
        for real, given in self.folders.items():
            if name.startswith(os.path.join(real, "")):
                name = os.path.join(given, os.path.relpath(name, real))
                break
        uri: str | None = uris.from_fs_path(name)
        return uri

    def add_folder(self, uri: str) -> None:
        if path := uris.to_fs_path(uri):
            self.folders[os.path.realpath(path)] = path

    def remove_folder(self, uri: str) -> None:
        self.folders.pop(os.path.realpath(uris.to_fs_path(uri) or uri), None)

    # Programs

    def programs(self, document: Document) -> list[Checked]:
        """Return each program that includes the document or, if none does, its own."""
        self.turn_to(document)
        found = [self._program(name, document.language) for name in self._includers_of(document)]
        programs = [each for each in found if each and document.name in included_paths(each)]
        inner = {path for program in programs for path in included_paths(program)}
        outermost = [program for program in programs if program.source.name not in inner]
        own = None if outermost else self._program(document.name, document.language)
        return [own] if own else outermost

    def everything(self) -> Iterator[Checked]:
        """Yield each open file, and each script of the workspace, as a program of its own."""
        languages = {name: each.language for name, each in self._current.items()}
        for folder in self.folders:
            with suppress(OSError):
                for path in islice(walk_scripts(folder), _MAX_NEIGHBOURS):
                    language = SUFFIXES[os.path.splitext(path)[1].lower()]
                    languages.setdefault(os.path.realpath(path), self._language or language)
        yield from filter(None, (self._program(*each) for each in languages.items()))

    def compile(self, source: Source, setup: Setup, newer: Mapping[str, str]) -> Checked:
        texts = {each.name: each.source.text for each in self._current.values()} | dict(newer)
        saved = path_of(source) is not None
        reader = reader_beside(source.name, texts) if saved else folder_reader(NoFolder())
        return Checked(source, setup, reader)

    def _program(self, name: str, language: str) -> Checked | None:
        if name not in self._programs and (source := self._source(name)):
            self._programs[name] = self.compile(source, self._setup(language), {})
        return self._programs.get(name)

    def _source(self, name: str) -> Source | None:
        if name in self._current:
            return self._current[name].source
        with suppress(OSError, LoadError):
            return read_source(name)
        return None

    def _includers_of(self, document: Document) -> list[str]:
        if document.name not in self._includers:
            self._includers[document.name] = [
                name
                for name in self._mentioning(document)
                if (program := self._program(name, document.language))
                and document.name in included_paths(program)
            ]
        return self._includers[document.name]

    def _mentioning(self, document: Document) -> list[str]:
        """Return the files whose text has the document's name, or the name of one that has."""
        names = dict.fromkeys(islice(self._neighbours(document), _MAX_NEIGHBOURS))
        names.pop(document.name, None)
        texts = {name: source.text.lower() for name in names if (source := self._source(name))}
        found = [document.name]
        for name in found:
            stem = os.path.splitext(os.path.basename(name))[0].lower()
            for other in [other for other, text in texts.items() if stem in text]:
                found.append(other)
                del texts[other]
        return found[1:]

    def _neighbours(self, document: Document) -> Iterator[str]:
        """A program includes only what is under its own folder, so look there and further up."""
        if path_of(document.source) is None:
            return
        yield from (e.name for e in self.documents.values() if e.language == document.language)
        suffix = SUFFIXES.get(os.path.splitext(document.name)[1].lower(), document.language)
        folder = os.path.dirname(document.name)
        while True:
            with suppress(OSError):
                for name in sorted(os.listdir(folder)):
                    path = os.path.join(folder, name)
                    if is_script(path) and SUFFIXES[os.path.splitext(name)[1].lower()] == suffix:
                        yield os.path.realpath(path)
            inside = any(folder.startswith(os.path.join(top, "")) for top in self.folders)
            if not inside or folder == os.path.dirname(folder):
                return
            folder = os.path.dirname(folder)

    # Findings

    def findings(self, document: Document, *, quick: bool = False) -> list[Diagnostic]:
        """Return all that is said of the document's programs, whichever file it is in."""
        self.turn_to(document)
        rechecker = self._recheckers.get(document.name)
        if quick and rechecker and document.name not in self._programs:
            findings = rechecker.findings(document.source)
            if findings is not None:
                return findings
        programs = self.programs(document)
        own = programs[0]
        # While a line is half typed, the last text without errors is the better one to start from.
        fresh = rechecker is None or rechecker.base is not own
        usable = rechecker is None or rechecker.base.failed or not own.failed
        if own.source is document.source and fresh and usable:
            self._recheckers[document.name] = Rechecker(own)
        return [found for program in programs for found in program.findings]
