"""A script that is written one entry at a time, as at a prompt."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tercet.languages import language_named
from tercet.languages.prompting import Unfinished
from tercet.loading import compiling
from tercet.loading.folders import NoFolder
from tercet.runtime.code import Code, Env
from tercet.runtime.requests import Outcome, ignoring, then
from tercet.scheduler import calling
from tercet.scheduler.fiber import Fiber
from tercet.source.diagnostics import Diagnostic
from tercet.source.symbols import Symbol
from tercet.source.text import Source

if TYPE_CHECKING:
    from tercet.embed.engine import Engine


class Entry(NamedTuple):
    code: Code
    warnings: list[Diagnostic]
    """Those that no earlier entry gave."""
    symbols: list[Symbol]


class Session:
    """Its variables, functions and types last from entry to entry. It is for Tercet's own tools."""

    def __init__(self, engine: "Engine", lang: str, echo: Callable[[str], object] = print) -> None:
        """`echo` takes the text of each expression's value."""
        self.language = language_named(lang)
        self.script = engine.load(engine.compile("", lang, "<prompt>"))
        self.number = 1
        """That of the next entry."""
        self._engine = engine
        self._instance = self.script._instance
        self._host = engine.host(self.language)
        self._reader = compiling.folder_reader(engine.files or NoFolder())
        self._prompt = self.language.prompt()
        self._prompt.echo = echo
        self._warned: set[str] = set()
        self._symbols: dict[str, Symbol] = {}

    @property
    def ended(self) -> bool:
        """Whether the script has ended itself."""
        return self._instance.exited

    def symbols(self) -> Iterator[Symbol]:
        """Yield what the entries have declared, and then the host's names and the library's."""
        yield from self._symbols.values()
        yield from (function.symbol for function in self._host.functions.values())
        yield from self._host.variables.values()
        yield from self.language.library()

    def is_finished(self, text: str) -> bool:
        """Whether `text` is a whole entry, right or wrong, so that no further line is needed."""
        try:
            self._compile(text, final=False)
        except Unfinished:
            return False
        return True

    def compile(self, text: str) -> Entry:
        """Make the next entry of `text`, or raise `LoadError`, which leaves all as it was."""
        done = self._compile(text, final=True)
        self.number += 1
        errors = [found for found in done.diagnostics if found.severity == "error"]
        code = self._engine.executable(done._replace(diagnostics=errors))
        warnings = [found for found in done.diagnostics if str(found) not in self._warned]
        self._warned.update(map(str, warnings))
        assert done.symbols is not None
        return Entry(code, warnings, done.symbols.symbols)

    def run(self, entry: Entry) -> None:
        """Run the entry compiled last, or raise `RunError`. What it did before an error stays."""
        calling.complete(self._instance, self._run, entry)

    def _compile(self, text: str, *, final: bool) -> compiling.Compilation:
        self._prompt.final = final
        source = Source(f"<entry {self.number}>", text)
        return compiling.compile_source(
            source, self._prompt, self._host, self._reader, symbols=True
        )

    def _run(self, fiber: Fiber, entry: Entry) -> Outcome:
        instance = self._instance
        accept = partial(self._prompt.accept, instance.driver)
        return then(instance.replace_code(entry.code, accept), self._run_accepted, entry)

    def _run_accepted(self, fiber: Fiber, old: Env, entry: Entry) -> Outcome:
        instance = self._instance
        # Only another task can be in the middle of older code. Closures keep theirs.
        if len(instance.fibers) > 1:
            instance.succeed(old)
        for symbol in entry.symbols:
            span, parent = symbol.span, symbol.parent
            local = parent is not None and parent.kind in ("function", "method")
            if span and span.text and not local and symbol.kind not in ("parameter", "label"):
                owner = parent.name if parent else ""
                self._symbols[self.language.fold(f"{owner}.{symbol.name}")] = symbol
        return ignoring(self._prompt.run(fiber, instance.driver))
