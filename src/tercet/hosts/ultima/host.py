"""Offers the commands to scripts, and leads each call to the world of its engine."""

import inspect
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

import tercet
from tercet.hosts.ultima.aliases import aliases_for
from tercet.hosts.ultima.commands import COMMANDS
from tercet.hosts.ultima.commands.table import OLD_COMMANDS, Arg, Words, answer_for, refuse, text
from tercet.hosts.ultima.plan import MAX_LINE, MAX_TEXT, Plan
from tercet.hosts.ultima.reading import read_world
from tercet.hosts.ultima.unsimulated import UNSIMULATED
from tercet.hosts.ultima.world import DEFAULT_WORLD, World


class Ultima:
    """The `UO.` commands, as `api`, for one engine at a time.

    With `old`, they behave as in Injection wherever that differs from the modern engine.
    """

    def __init__(self, *, old: bool = False) -> None:
        self.old = old
        self.world: World | None = None
        self.api = tercet.Api(incomplete=True)
        for command in (*COMMANDS.values(), *(OLD_COMMANDS.values() if old else ())):
            for form in command.forms:
                aliases = aliases_for(command.name, _fitted(form)[0].parameters)
                self.api.function(
                    self._offer(command.name, form), name=command.name, aliases=aliases
                )
        for short in UNSIMULATED.values():
            self.api.function(self._offer(f"UO.{short}", refuse), name=f"UO.{short}")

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
        if trace is not None:
            engine.track_calls()
        world = World(engine, plan or read_world(DEFAULT_WORLD), old=self.old, trace=trace)
        output = engine.output

        def print_line(line: str) -> None:
            assert callable(output)
            output(line)
            world.write(line)

        engine.output = print_line if callable(output) else _Tee(output, world)
        self.world = world
        return world

    def _offer(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        shown, conversions = _fitted(function)
        perform = partial(refuse, name=name) if function is refuse else function
        gives = shown.return_annotation is not None

        @wraps(function)
        def call(*given: Any) -> Any:
            world, engine = self.world, tercet.current_script().engine
            if world is None or world.engine is not engine:
                world = self.enter(engine)
            nap = world.admit(name)
            trace = world.trace
            frame = None if trace is None else tercet.current_frame()
            args = list(given)
            try:
                for position, arg in enumerate(given):
                    if type(arg) is str:
                        if len(arg) > MAX_TEXT:
                            raise tercet.ScriptError(
                                f"text may have at most {MAX_TEXT:,} characters"
                            )
                    elif arg is not None and (convert := conversions.get(position)):
                        args[position] = convert(arg)
                if trace is not None and not gives:
                    trace.command(world.now, frame, name, _written(given, shown))
                answer = answer_for(world, name, given) if world.plan.answers else None
                result = perform(world, *args) if answer is None else answer
            except tercet.ScriptError as error:
                raise type(error)(f"`{name}` failed: {error.message}", error.hint) from None
            if trace is not None and gives:
                trace.command(world.now, frame, name, _written(given, shown), result)
            return tercet.Wait(seconds=nap, default=result) if nap else result

        call.__signature__ = shown  # type: ignore[attr-defined]
        return call


@cache
def _fitted(
    function: Callable[..., Any],
) -> tuple[inspect.Signature, dict[int, Callable[[Any], Arg]]]:
    """Return a command's signature for scripts, and what to do to a number at each position.

    As in the game, a number will do for text, and a fraction for a whole number.
    """
    signature = inspect.signature(function)
    parameters, conversions = [], {}
    taken = [each for each in signature.parameters.values() if each.kind != each.KEYWORD_ONLY]
    for position, parameter in enumerate(taken[1:]):
        kind = parameter.annotation
        if kind in _CONVERSIONS and parameter.kind is not parameter.VAR_POSITIONAL:
            conversions[position] = _CONVERSIONS[kind]
            kind = Words if parameter.default is not None else Words | None
        first, *rest = parameter.name.split("_")
        name = first + "".join(map(str.capitalize, rest))
        parameters.append(parameter.replace(name=name, annotation=kind))
    return signature.replace(parameters=parameters), conversions


def _written(given: tuple[Any, ...], signature: inspect.Signature) -> tuple[Any, ...]:
    """Leave out the last arguments where they have their defaults."""
    defaults = [each.default for each in signature.parameters.values()]
    while 0 < len(given) <= len(defaults) and given[-1] == defaults[len(given) - 1]:
        given = given[:-1]
    return given


def _whole(value: float) -> int:
    if not -(2**32) < value < 2**32:
        raise tercet.ScriptError(f"{value} does not fit an Integer")
    return int(value)


_CONVERSIONS: dict[object, Callable[[Any], Arg]] = {
    Arg: _whole, Arg | None: _whole, str: text, str | None: text,
}  # fmt: skip


class _Tee:
    def __init__(self, stream: Any, world: World) -> None:
        self._stream = stream
        self._world = world

    def write(self, text: str) -> None:
        self._stream.write(text)
        self._world.write(text[: MAX_LINE + 1].removesuffix("\n"))
