"""Runs a user's text as if it stood in a stopped call, in a task and under limits of its own.

It is compiled as an entry at a prompt, to which the call's locals are globals.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from tercet.embed.recording.entries import TapedFolder
from tercet.errors import LoadError, RunError
from tercet.ir.ops import Function, Module
from tercet.languages.contract import Context
from tercet.languages.prompting import Prompt
from tercet.loading import compiling
from tercet.machine.executable import Executable
from tercet.runtime.code import Env
from tercet.runtime.kinds import NONE
from tercet.runtime.primitive import Primitive
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell
from tercet.scheduler import calling
from tercet.scheduler.fiber import DONE, UNBOUNDED
from tercet.scheduler.instance import ScriptInstance
from tercet.source.text import Source
from tercet.tools.debug.frames import Holder, Scope
from tercet.tools.debug.protocol import Refusal

SECONDS = 1.0
_MAX_TEXT = 100_000
_MAX_KEPT = 200


class _Seed:
    """Has a prompt look into a program, in the place of compiling that."""

    def __init__(self, prompt: Prompt, function: Function, names: list[str]) -> None:
        self.scanner = prompt.scanner
        self._look = partial(prompt.look_into, function=function, names=names)

    def compile(self, context: Context) -> Module:
        self._look(context)
        return Module()


class Evaluator:
    def __init__(self) -> None:
        self.busy = False
        self._shown: Any = MISSING
        self._entries: WeakKeyDictionary[Executable, dict[Any, Any]] = WeakKeyDictionary()

        def show(task: Task, value: Any) -> None:
            self._shown = value

        self._show = Primitive("debug.show", show, returns=NONE, temporary=True)

    def value(self, scope: Scope, expression: str) -> Any:
        """Give the value of an expression, in which `=` is no assignment."""
        return self.run(scope, f"({expression})")

    def run(self, scope: Scope, text: str) -> Any:
        """Run statements, and return the value of the last expression among them, or `MISSING`."""
        holders = scope.globals() | scope.captures | scope.locals
        prompt, code = self._compiled(scope, [*holders], text)
        cells, watched = [], list[tuple[Holder, Cell, Any]]()
        folded = {name.lower(): holder for name, holder in holders.items()}
        for key in code.globals:
            holder, index = holders.get(key) or folded.get(key), scope.code.global_indexes.get(key)
            if holder is None:
                cells.append(Cell(MISSING) if index is None else scope.env.cells[index])
            elif type(holder.held) is Cell:
                cells.append(holder.held)
            else:
                cells.append(cell := Cell(scope.value(holder)))
                watched.append((holder, cell, cell.value))
        env = Env(code, cells)
        env.successor, self._shown = scope.env, MISSING
        try:
            self._perform(scope.instance, prompt, env)
        finally:
            for holder, cell, was in watched:
                if cell.value is not was:
                    scope.assign(holder, cell.value)
        return self._shown

    def _compiled(self, scope: Scope, names: list[str], text: str) -> tuple[Prompt, Executable]:
        if len(text) > _MAX_TEXT:
            raise Refusal(f"An expression may have at most {_MAX_TEXT:,} characters")
        entries, key = self._entries.setdefault(scope.code, {}), (scope.function, *names, text)
        if key not in entries:
            if len(entries) > _MAX_KEPT:
                entries.clear()
            entries[key] = self._compile(scope, names, text)
        found: tuple[Prompt, Executable] = entries[key]
        return found

    def _compile(self, scope: Scope, names: list[str], text: str) -> tuple[Prompt, Executable]:
        language, script, origin = (
            scope.instance.language,
            scope.instance.script(),
            scope.code.origin,
        )
        assert script is not None
        engine, prompt = script.engine, language.prompt()
        program = engine.program_from(origin, None, reloading=scope.code.reloading)
        prompt.final, prompt.show = True, self._show
        compile_ = partial(
            compiling.compile_source, host=engine.host(language), reader=program.read_included
        )
        seed: Any = _Seed(prompt, scope.function, names)
        compile_(program.source, seed, place=program.place)
        done = compile_(Source("<console>", text), prompt, symbols=True)
        try:
            return prompt, engine.executable(done)
        except LoadError as error:
            first = next(each for each in error.diagnostics if each.severity == "error")
            raise Refusal(_worded(first.message, first.fix.message if first.fix else "")) from None

    def _perform(self, instance: ScriptInstance, prompt: Prompt, env: Env) -> None:
        replaying = instance.tape is not None and instance.tape.replaying
        scheduler = instance.scheduler
        with self._set_apart(instance):
            fiber = calling.new_fiber(instance, prompt.evaluate, (env,))
            fiber.budget.claimed = True
            scheduler.turn(fiber)
            if fiber.status != DONE:
                scheduler.cancel(fiber)
                raise Refusal("That would wait, and the clock stands still at a stop")
        error: RunError | None = fiber.error
        if error is not None and replaying and error.__cause__ is not None:
            raise Refusal("That needs the host, which is not there in a replay")
        if error is not None:
            raise Refusal(_worded(error.message, error.hint))

    @contextmanager
    def _set_apart(self, instance: ScriptInstance) -> Iterator[None]:
        """Keep what runs out of the script's history, its limits and its count of steps."""
        names = ("files", "steps", "seconds", "max_seconds", "max_tasks", "paused")
        tape, usual = instance.tape, {name: getattr(instance, name) for name in names}
        self.busy, instance.tape, instance.paused = True, None, False
        instance.max_seconds, instance.max_tasks = SECONDS, min(instance.max_tasks + 1, UNBOUNDED)
        if isinstance(instance.files, TapedFolder):
            instance.files = instance.files.folder
        try:
            yield
        finally:
            self.busy = False
            instance.marshaller.use_tape(tape)
            for name, value in usual.items():
                setattr(instance, name, value)


def _worded(message: str, hint: str) -> str:
    return f"{message}. {hint}" if hint else message
