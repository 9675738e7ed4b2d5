"""What the hosts that a command can attach have in common."""

from collections.abc import Callable
from typing import NamedTuple

from tercet.embed.engine import Engine
from tercet.embed.program import Program
from tercet.interop.api import Api


class WorldOptions(NamedTuple):
    """What `tercet run` is told about the offline Ultima world."""

    file: str | None
    trace: bool
    trace_file: str | None


def combine(host: Api, api: Api | None) -> Api:
    """Return all that either offers. Where both have a name or a class, `api` wins."""
    if api is None or not (api.functions or api.classes or api.variables):
        return host
    both = Api(incomplete=host.incomplete or api.incomplete)
    for each in (api, host):
        taken = {name.casefold() for name in (*both.functions, *both.variables)}
        for name, overloads in each.functions.items():
            for at, function in enumerate(overloads if name.casefold() not in taken else ()):
                repeatable, aliases = function in each.repeatable, each.aliases.get((name, at))
                both.function(function, name=name, repeatable=repeatable, aliases=aliases)
        for name, (annotation, default, doc) in each.variables.items():
            if name.casefold() not in taken:
                both.declare(name, annotation, default=default, doc=doc)
        for cls, exposure in each.classes.items():
            if cls not in both.classes:
                both.expose(cls, **exposure._asdict())
        for name, event in each.events.items():
            if name.casefold() not in taken:
                both.event(event)
        for cls, conversion in each.conversions.items():
            both.conversions.setdefault(cls, conversion)
    return both


class Stage:
    """How `tercet run` compiles and runs a script. This one attaches no host."""

    def __init__(self, engine: Engine, compile_file: Callable[[], Program]) -> None:
        self.engine = engine
        self.compile_file = compile_file
        self.at_end: Callable[[], object] = bool
        """Called when the run has ended, and before any script is closed."""

    def compile(self) -> Program:
        """A host is attached here, by replacing `engine.api`, if the script has need of it."""
        return self.compile_file()

    def run(
        self, program: Program, entry: str | None, frames: int | None, seconds: float | None
    ) -> None:
        self.engine.load(program).start_main(entry, echo=True)
        self.engine.run(frames=frames, seconds=seconds)
        self.at_end()
