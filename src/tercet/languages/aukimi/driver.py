"""Runs a script: its top level, its frames, and the calls that the host makes."""

from collections.abc import Sequence
from typing import Any

from tercet.languages.aukimi.library.system import State
from tercet.languages.aukimi.outline import LIFECYCLE, NEW_DECLARATIONS, TOP_LEVEL, Callee, Outline
from tercet.languages.aukimi.reloading import convert_globals
from tercet.languages.aukimi.syntax.lexer import function_key
from tercet.languages.contract import Driver, Invoker, PlainCall
from tercet.runtime.code import Env
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell
from tercet.source.diagnostics import nearest

SLOW_SECONDS = 0.2
SLOW_FRAMES = 5


class AukimiDriver(Driver):
    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._started = False
        self._frames: Task | None = None
        self._slow_frames = 0

    @property
    def _outline(self) -> Outline:
        outline: Outline = self.instance.env.code.info
        return outline

    def load(self, task: Task) -> None:
        instance, env = self.instance, self.instance.env
        instance.state = state = State(instance.clock.now())
        env.cells[0].value = _first_seed(instance)
        # Tasks take their turns in the order they were started, and `update` must come first.
        self._begin_frames()
        owns_loop = self._outline.owns_loop
        task.call(env, env.code.by_key[TOP_LEVEL])
        if owns_loop:
            while state.tasks:
                instance.cancel(state.tasks.popitem()[1])
        elif callee := self._outline.lifecycle.get("main") or self._outline.lifecycle.get("start"):
            _notify(task, instance.env, callee, ())
        self._started = not owns_loop

    # Frames

    def _begin_frames(self) -> None:
        instance, outline = self.instance, self._outline
        wanted = any(role in outline.lifecycle for role in ("update", "fixedUpdate", "lateUpdate"))
        idle = self._frames is None or not instance.running(self._frames)
        if wanted and not outline.owns_loop and idle:
            frame = instance.clock.frame
            self._frames = instance.spawn(lambda task: self._run_frames(task, frame))

    def _run_frames(self, task: Task, first: int) -> None:
        instance = self.instance
        if instance.clock.frame == first:
            instance.next_frame(task)
        while not self._started:
            instance.next_frame(task)
        while self._updates() or "fixedUpdate" in self._outline.lifecycle or instance.state.tasks:
            self._on_frame(task, "fixedUpdate")
            if self._updates():
                self._update(task)
            if "lateUpdate" in self._outline.lifecycle:
                if instance.state.tasks:
                    instance.spawn(lambda late: self._on_frame(late, "lateUpdate"))
                else:
                    self._on_frame(task, "lateUpdate")
            instance.next_frame(task)
        self._frames = None

    def _updates(self) -> bool:
        return "update" in self._outline.lifecycle and self._slow_frames < SLOW_FRAMES

    def _update(self, task: Task) -> None:
        instance = self.instance
        if instance.clock.virtual:
            self._on_frame(task, "update")
            return
        began = instance.computing_seconds(task)
        self._on_frame(task, "update")
        slow = instance.computing_seconds(task) - began > SLOW_SECONDS
        self._slow_frames = self._slow_frames + 1 if slow else 0
        if self._slow_frames == SLOW_FRAMES:
            message = (
                f"`update` is switched off: it took more than {SLOW_SECONDS * 1000:g} ms "
                f"for {SLOW_FRAMES} frames in a row"
            )
            instance.report(Fault(message, "Spread the work over several frames, with a TASK"))

    def _on_frame(self, task: Task, role: str) -> None:
        instance = self.instance
        if callee := self._outline.lifecycle.get(role):
            try:
                _notify(task, instance.env, callee, (instance.clock.frame_seconds,))
            except Fault as fault:
                instance.report(fault)

    # The host's calls

    def functions(self) -> list[str]:
        return [versions[0].name for versions in self._outline.functions.values()]

    def find(self, name: str) -> Invoker:
        env = self.instance.env
        versions = self._outline.functions.get(function_key(name))
        if versions is None:
            match = nearest(name, self.functions())
            hint = f"Did you mean `{match}`?" if match else ""
            raise Fault(f"The script has no function `{name[:80]}`", hint)

        def invoke(task: Task, args: Sequence[Any]) -> Any:
            for callee in versions:
                if callee.accepts(len(args)):
                    return _call(task, env, callee, args)
            raise Fault(f"No BASIC overload of {versions[0].name} accepts {len(args)} argument(s)")

        return invoke

    def plain_call(self, name: str) -> PlainCall | None:
        callee, *others = self._outline.functions[function_key(name)]
        if others or callee.variadic or any(callee.by_reference):
            return None
        env = self.instance.env
        return PlainCall(env, env.code.by_key[callee.key])

    def callback(self, value: Any) -> Invoker | None:
        if type(value) is not str or function_key(value) not in self._outline.functions:
            return None
        # The host may keep it, so it looks the name up anew after each reload.
        return lambda task, args: self.find(value)(task, args)

    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        key, env, outline = function_key(name), self.instance.env, self._outline
        if key in LIFECYCLE:
            callee = outline.lifecycle.get(LIFECYCLE[key])
        else:
            versions = outline.functions.get(key, [])
            fitting = [version for version in versions if version.accepts(len(args))]
            callee = next(iter(fitting + versions), None)
        if callee is None:
            return None
        return lambda task, given: _notify(task, env, callee, given)

    def closing(self) -> Invoker | None:
        return self.event("onDestroy", ())

    def reload(self, task: Task, old: Env) -> None:
        env = self.instance.env
        convert_globals(task, env, old.code.info)
        task.call(env, env.code.by_key[NEW_DECLARATIONS], frozenset(old.code.info.variables))
        self._slow_frames = 0
        if self._started:
            self._begin_frames()


def _first_seed(instance: Instance) -> int:
    if instance.seed is not None:
        return instance.seed & 0xFFFFFFFF
    if instance.clock.virtual:
        return 1
    from os import urandom

    return int.from_bytes(urandom(4))


def _call(task: Task, env: Env, callee: Callee, args: Sequence[Any]) -> Any:
    passing = callee.by_reference
    if len(args) != len(passing) or callee.variadic or True in passing:
        given = [*args[: len(passing)], *[MISSING] * (len(passing) - len(args))]
        fixed = [Cell(arg) if place else arg for arg, place in zip(given, passing, strict=True)]
        args = [*fixed, list(args[len(passing) :])] if callee.variadic else fixed
    return task.call(env, env.code.by_key[callee.key], *args)


def _notify(task: Task, env: Env, callee: Callee, args: Sequence[Any]) -> Any:
    """Call a function that may declare fewer parameters than the engine passes, or more."""
    return _call(task, env, callee, [*args, *[None] * (callee.required - len(args))])
