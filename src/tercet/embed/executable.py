"""A module made runnable: each function is compiled when it is first called."""

from collections import Counter
from functools import partial
from typing import Any

from tercet.backends.python import compile_to_bytecode
from tercet.ir.ops import Module
from tercet.passes import prepare
from tercet.passes.liveness import find_live
from tercet.runtime.code import Code, Entry, Env, Routine, Site
from tercet.runtime.task import Task
from tercet.source.recursion import with_frames
from tercet.source.text import Span


class Executable(Code):
    def __init__(
        self, module: Module, backend: str, *, verify: bool = False, fast: bool = True
    ) -> None:
        routines = [
            Routine(
                f.index,
                f.key,
                f.name,
                places=tuple(f.places),
                shape=f.shape,
                hidden=f.hidden,
                info=f.info,
            )
            for f in module.functions
        ]
        super().__init__(routines, module.globals, module.info)
        self.module = module
        self.backend = backend
        self._verify = verify
        self._fast = fast
        self._seconds: dict[Routine, float] = Counter()
        for routine in routines:
            routine.entry = partial(self._first_call, routine)
            self.entries.append(routine.entry)

    def sample(self, site: Site, seconds: float) -> Entry | None:
        self._seconds[site.routine] += seconds
        return None

    def profile(self) -> list[tuple[str, Span, float, bool]]:
        rows = [
            (routine.name, self.module.functions[routine.index].span, seconds, False)
            for routine, seconds in self._seconds.items()
        ]
        return sorted(rows, key=lambda row: -row[2])

    def _first_call(self, routine: Routine, task: Task, env: Env, room: int, *args: Any) -> Any:
        function = self.module.functions[routine.index]
        prepare(function, self.module if self._verify else None)
        entry = with_frames(
            compile_to_bytecode, function, find_live(function), self.routines, fast=self._fast
        )
        routine.entry = self.entries[routine.index] = entry
        task.room = room + 1
        return task.call(env, routine, *args)
