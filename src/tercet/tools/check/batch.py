"""Checks many files. One that another includes is judged as a part of that program."""

import os
from collections.abc import Callable, Iterable

from tercet.errors import LoadError
from tercet.loading.compiling import read_source
from tercet.source.diagnostics import Diagnostic
from tercet.tools.check.confirming import confirmed_findings
from tercet.tools.check.files import included_paths, reader_beside
from tercet.tools.check.fixing import MAX_ROUNDS, UnfixableError, rewrite, safe_edits
from tercet.tools.check.program import Checked, Setup


class Batch:
    def __init__(self, setup_for: Callable[[str], Setup], encoding: str | None = None) -> None:
        self.fixed = 0
        self.refusals: dict[str, str] = {}
        """For each file that could not be read or fixed, a sentence that says why."""
        self._setup_for = setup_for
        self._encoding = encoding
        self._findings: dict[str, list[Diagnostic]] = {}
        self._includes: dict[str, set[str]] = {}

    def check(self, path: str) -> None:
        setup = self._setup_for(path)
        # Includes are found beside the file itself, and named from the name that it is given.
        name = os.path.realpath(path) if os.path.islink(path) else path
        self._findings[path], self._includes[path] = [], set()
        try:
            source = read_source(name, self._encoding)
        except LoadError as error:
            self._findings[path] = list(error.diagnostics)
        except OSError as error:
            self.refusals[path] = f"Cannot read `{path}`: {error.strerror}"
        else:
            program = Checked(source, setup, reader_beside(name, {}, self._encoding))
            self._findings[path] = confirmed_findings(program)
            self._includes[path] = included_paths(program)

    def programs(self) -> list[str]:
        """Return the files that are no part of another. Of a cycle, that is its first file."""
        roots: list[str] = []
        covered: set[str] = set()
        for path in sorted(self._includes, key=lambda path: -len(self._includes[path])):
            if os.path.realpath(path) not in covered:
                roots.append(path)
                covered |= self._includes[path]
        return sorted(roots, key={path: at for at, path in enumerate(self._includes)}.__getitem__)

    def fix(self) -> None:
        stale: set[str] = set()
        for path in self.programs():
            for _ in range(MAX_ROUNDS):
                files = {os.path.realpath(path), *self._includes[path]}
                if files & stale:
                    self.check(path)
                changed = self._fix(self._findings[path])
                stale |= changed
                if not changed:
                    break
        for path in self.programs():
            if {os.path.realpath(path), *self._includes[path]} & stale:
                self.check(path)

    def _fix(self, findings: Iterable[Diagnostic]) -> set[str]:
        changed = set()
        for source, edits in safe_edits(findings).items():
            try:
                rewrite(source, edits, self._encoding)
            except UnfixableError as error:
                self.refusals[source.name] = f"Cannot fix `{source.name}`: {error}"
            else:
                self.fixed += len(edits)
                changed.add(os.path.realpath(source.name))
        return changed

    def findings(self) -> list[Diagnostic]:
        """What two programs both say of a file that they share is said once."""
        every = (found for path in self.programs() for found in self._findings[path])
        return list({(f.span.source.name, f.span.start, f.code): f for f in every}.values())
