"""Runs one loaded script: its top level once, and then its global functions for the host."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from tercet.languages.contract import Driver, Handed, Invoker
from tercet.languages.scscript.lower import Entries
from tercet.languages.scscript.values.calls import MANY, SHAPES_PER_IN, call
from tercet.languages.scscript.values.objects import RANDOM_GLOBAL, describe, is_function, wrap
from tercet.runtime.code import Env
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.requests import Call, Outcome, begin_call, then
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell, Closure
from tercet.source.diagnostics import nearest


class ScriptDriver(Driver):
    __slots__ = ()

    def load(self, task: Task) -> Outcome:
        instance = self.instance
        env = instance.env
        seed = instance.seed
        if seed is None:
            seed = int.from_bytes(instance.read(os.urandom, 8))
        env.cells[RANDOM_GLOBAL].value = wrap(seed)
        instance.state = Cell(None)
        entries: Entries = env.code.info
        return then(Call(env, env.code.routines[entries.top_level]), _keep_result)

    def main(self, task: Task, entry: str | None) -> Outcome:
        return self.instance.state.value if entry is None else super().main(task, entry)

    def _global(self, name: str) -> Cell | None:
        env = self.instance.env
        index = env.code.global_indexes.get(name)
        return None if index is None else env.cells[index]

    def functions(self) -> list[str]:
        env = self.instance.env
        named = zip(env.code.globals, env.cells, strict=True)
        return [name for name, cell in named if is_function(cell.value) and name.isidentifier()]

    def find(self, name: str) -> Invoker:
        code = self.instance.env.code
        if name not in code.global_indexes:
            match = nearest(name, self.functions())
            hint = f"Did you mean `{match}`?" if match else ""
            raise Fault(f"The script has no function `{name}`", hint)
        found = _GlobalFunction(name, code.global_indexes[name])
        found.check(self.instance.env.cells[found.index].value)
        return found.call

    def callback(self, value: Any, origin: Any) -> Handed | None:
        if isinstance(value, Closure) and value.routine.info.holder is not None:
            return Handed(partial(_call_newest, value), value.routine.key)
        return Handed(partial(_call, value), value) if is_function(value) else None

    def variables(self) -> dict[str, str]:
        env = self.instance.env
        held = zip(env.code.globals, (cell.value for cell in env.cells), strict=True)
        return {
            n: n for n, v in held if n.isidentifier() and v is not MISSING and not is_function(v)
        }

    def may_handle(self, name: str) -> bool:
        return self._global(name) is not None

    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        cell = self._global(name)
        return partial(_call, cell.value) if cell and is_function(cell.value) else None

    def reload(self, task: Task, old: Env) -> Outcome:
        env = self.instance.env
        entries: Entries = env.code.info
        assert entries.reload is not None
        return Call(env, env.code.routines[entries.reload])


class _GlobalFunction:
    """Whatever function a global holds when it is called."""

    __slots__ = ("index", "name")

    def __init__(self, name: str, index: int) -> None:
        self.name = name
        self.index = index

    def check(self, value: Any) -> None:
        if value is MISSING:
            raise Fault(f"The script has not reached the declaration of `{self.name}`")
        if not is_function(value):
            raise Fault(f"`{self.name}` is not a function, but {describe(value)}")

    @compiled
    def call(self, task: Task, args: Sequence[Any]) -> Outcome:
        env = task.instance.env
        cell: Cell = env.cells[self.index]
        if isinstance(cell.value, Closure):
            callee: Closure = cell.value
            if callee.routine.shape == len(args) * SHAPES_PER_IN and len(args) < MANY:
                return begin_call(task, callee.env, callee.routine, (callee, *args))
        self.check(cell.value)
        return call(task, env, cell.value, args)


def _call(function: Any, task: Task, args: Sequence[Any]) -> Outcome:
    return call(task, task.instance.env, function, args)


def _call_newest(function: Closure, task: Task, args: Sequence[Any]) -> Outcome:
    """Call a top-level function as the last reload has left it. It has captured nothing."""
    env = task.instance.env
    if env is not function.env and (routine := env.code.by_key.get(function.routine.key)):
        function = type(function)()
        function.env, function.routine = env, routine
    return call(task, env, function, args)


def _keep_result(task: Task, result: Any) -> None:
    task.instance.state.value = result
