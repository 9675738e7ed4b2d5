"""What a language gives a prompt, where a program is written and run one entry at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import Any

from tercet.ir.ops import Function, Module
from tercet.languages.contract import Context, Driver, Language
from tercet.runtime.code import Env
from tercet.runtime.kinds import NONE
from tercet.runtime.primitive import AnyPrimitive, Primitive
from tercet.runtime.requests import Outcome
from tercet.runtime.task import Task
from tercet.source.parser import Parser
from tercet.source.scanner import Token
from tercet.source.text import printable

# A value is shown for a person to read. The language's own printing gives all of it.
_MAX_MEMBERS = 200
_MAX_DEPTH = 6
_MAX_CHARACTERS = 2000


class Unfinished(Exception):
    """The entry stops in the middle of something that a further line could finish."""


class Prompt(ABC):
    """Remembers what the entries so far have declared.

    Each entry becomes a module of its own, with the declarations of the earlier ones but none of
    their statements. It takes over their globals as an edited program does.
    """

    def __init__(self, language: Language) -> None:
        self.scanner = language.scanner
        self.final = False
        """Whether no further line can come, so that what is left open is a mistake."""
        self.echo: Callable[[str], object] = print
        """Takes each value that is shown. It is kept out of the output, which a host may hear."""

        def show(task: Task, value: Any) -> None:
            if value is not None:
                self.echo(Picture(task, language).of(value, 0))

        self.show: AnyPrimitive = Primitive("prompt.show", show, returns=NONE, temporary=True)

    def ask_for_more(self) -> None:
        if not self.final:
            raise Unfinished

    @abstractmethod
    def compile(self, context: Context) -> Module:
        """Do as `Language.compile` does for one entry, or raise `Unfinished`. Remember nothing.

        The context always has `symbols`.
        """

    @abstractmethod
    def accept(self, driver: Driver, task: Task, old: Env) -> Outcome:
        """Remember the entry compiled last, and fit the script to its globals, which follow `old`.

        If this raises, the engine puts `old` and the values of its globals back.
        """

    @abstractmethod
    def run(self, task: Task, driver: Driver) -> Outcome:
        """Run the entry that was accepted. What it has done stays, however it ends."""

    @abstractmethod
    def look_into(self, context: Context, function: Function, names: Sequence[str]) -> None:
        """Take it that the program in `context` has been entered, and is stopped in `function`.

        Each of `names`, which is a local there, becomes a global of the entries.
        """

    @abstractmethod
    def evaluate(self, task: Task, env: Env) -> Outcome:
        """Run an entry on `env`, which shares the stopped program's cells and leads to its code."""


def ahead(parser: Parser) -> Iterator[Token]:
    """Yield the parser's tokens from here on, for a trial that leaves it where it is."""
    yield parser.token
    yield from map(parser.peek, count(1))


class Picture:
    """The start of a value of any size or shape, with text in quotes."""

    def __init__(self, task: Task, language: Language) -> None:
        self._task = task
        self._language = language
        self._left = _MAX_MEMBERS

    def of(self, value: Any, depth: int) -> str:
        if type(value) is str:
            text = self._language.text(self._task, value[:_MAX_CHARACTERS])
            return f'"{printable(text)}"' + "..." * (len(value) > _MAX_CHARACTERS)
        plain = self._language.to_host(self._task, value)
        if isinstance(plain, list):
            return f"[{self._members((('', item) for item in plain), len(plain), depth)}]"
        if isinstance(plain, dict):
            entries = ((f"{_key(key)}: ", item) for key, item in plain.items())
            return f"{{{self._members(entries, len(plain), depth)}}}"
        return printable(self._language.text(self._task, value))

    def _members(self, members: Iterator[tuple[str, Any]], size: int, depth: int) -> str:
        parts = []
        for label, member in list(islice(members, self._left if depth < _MAX_DEPTH else 0)):
            if not self._left:
                break
            self._left -= 1
            parts.append(label + self.of(member, depth + 1))
        if len(parts) < size:
            parts.append(f"... {size - len(parts):,} more" if parts else "...")
        return ", ".join(parts)


def _key(key: object) -> str:
    text = printable(str(key)[:_MAX_CHARACTERS])
    return f'"{text}"' if isinstance(key, str) and not key.isidentifier() else text
