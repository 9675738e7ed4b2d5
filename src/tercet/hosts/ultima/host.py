"""Offers the commands to scripts, and leads each call to the world of its engine."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import tercet
from tercet.hosts.ultima.commands import COMMANDS
from tercet.hosts.ultima.commands.table import Command
from tercet.hosts.ultima.plan import MAX_LINE, MAX_TEXT, Plan
from tercet.hosts.ultima.reading import read_world
from tercet.hosts.ultima.world import DEFAULT_WORLD, World


class Ultima:
    """The `UO.` commands, as `api`, for one engine at a time.

    With `old`, they behave as in Injection wherever that differs from the modern engine.
    """

    def __init__(self, *, old: bool = False) -> None:
        self.old = old
        self.world: World | None = None
        self.api = tercet.Api(incomplete=True)
        for command in COMMANDS.values():
            self.api.function(self._offer(command), name=command.name)

    def enter(
        self,
        engine: tercet.Engine,
        plan: Plan | None = None,
        *,
        trace: Callable[[str], object] | None = None,
    ) -> World:
        """Start a fresh world on `engine`. `trace` takes each line of the trace.

        What the scripts loaded afterwards print goes into the journal too. An engine that has
        entered no world gets the default one at its first command.
        """
        if self.world is not None and self.world.engine is engine:
            raise tercet.UsageError("This engine has a world already. Make an engine for each")
        world = World(engine, plan or read_world(DEFAULT_WORLD), old=self.old, trace=trace)
        output = engine.output

        def print_line(line: str) -> None:
            assert callable(output)
            output(line)
            world.write(line)

        engine.output = print_line if callable(output) else _Tee(output, world)
        self.world = world
        return world

    def _offer(self, command: Command) -> Callable[..., Any]:
        name, function = command
        signature = inspect.signature(function)
        gives = signature.return_annotation is not None

        @wraps(function)
        def call(*args: Any) -> Any:
            world, engine = self.world, tercet.current_script().engine
            if world is None or world.engine is not engine:
                world = self.enter(engine)
            nap = world.admit(name)
            trace = world.trace
            try:
                for arg in args:
                    if type(arg) is str and len(arg) > MAX_TEXT:
                        raise tercet.ScriptError(f"text may have at most {MAX_TEXT:,} characters")
                if trace is not None and not gives:
                    trace.command(world.now, name, args)
                result = function(world, *args)
            except tercet.ScriptError as error:
                raise type(error)(f"`{name}` failed: {error.message}", error.hint) from None
            if trace is not None and gives:
                trace.command(world.now, name, args, result)
            return tercet.Wait(seconds=nap, default=result) if nap else result

        shown = signature.replace(parameters=list(signature.parameters.values())[1:])
        call.__signature__ = shown  # type: ignore[attr-defined]
        return call


class _Tee:
    def __init__(self, stream: Any, world: World) -> None:
        self._stream = stream
        self._world = world

    def write(self, text: str) -> None:
        self._stream.write(text)
        self._world.write(text[: MAX_LINE + 1].removesuffix("\n"))
