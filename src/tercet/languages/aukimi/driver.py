"""Runs a script: its top level, its frames, and the calls that the host makes."""

import os
from collections.abc import Sequence
from typing import Any

from tercet.languages.aukimi.library.system import State, step_seconds
from tercet.languages.aukimi.outline import LIFECYCLE, NEW_DECLARATIONS, TOP_LEVEL, Callee, Outline
from tercet.languages.aukimi.reloading import convert_globals
from tercet.languages.aukimi.syntax.lexer import callee_key
from tercet.languages.aukimi.values.storing import default, fit
from tercet.languages.contract import Driver, Handed, Invoker
from tercet.runtime.code import Code, Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.requests import Call, Continuation, Outcome, begin_call, then
from tercet.runtime.task import Task, report_fault
from tercet.runtime.values import MISSING, Cell
from tercet.source.diagnostics import nearest

SLOW_SECONDS = 0.2
SLOW_FRAMES = 5
FIXED_STEP = 1 / 60
# The most time that `fixedUpdate` makes up for in one frame.
_MAX_OWED_SECONDS = 1.0


class AukimiDriver(Driver):
    __slots__ = ("_frames", "_owed", "_slow_frames", "_started")

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._started = False
        self._frames: Task | None = None
        self._slow_frames = 0
        self._owed = 0.0

    @property
    def _outline(self) -> Outline:
        outline: Outline = self.instance.env.code.info
        return outline

    @compiled
    def _lifecycle(self) -> dict[str, Callee]:
        outline: Outline = self.instance.env.code.info
        return outline.lifecycle

    def load(self, task: Task) -> Outcome:
        instance, env = self.instance, self.instance.env
        instance.state = State(instance.now())
        env.cells[0].value = _first_seed(instance)
        # Tasks take their turns in the order they were started, and `update` must come first.
        self._begin_frames(task)
        return then(Call(env, env.code.by_key[TOP_LEVEL]), self._start, self._outline.owns_loop)

    def _start(self, task: Task, _: None, owns_loop: bool) -> Outcome:
        instance, lifecycle = self.instance, self._outline.lifecycle
        if owns_loop:
            while instance.state.tasks:
                instance.cancel(instance.state.tasks.popitem()[1])
            return None
        callee = lifecycle.get("main") or lifecycle.get("start")
        return then(callee and _notify(instance.env, callee, ()), self._let_frames_run)

    def _let_frames_run(self, task: Task, _: Any) -> None:
        self._started = True

    # Frames. Each method is one stage of a frame, and asks for the next.

    def _begin_frames(self, task: Task) -> None:
        instance, outline = self.instance, self._outline
        wanted = any(role in outline.lifecycle for role in ("update", "fixedUpdate", "lateUpdate"))
        idle = self._frames is None or not instance.running(self._frames)
        if wanted and not outline.owns_loop and idle:
            self._frames = instance.spawn(task, self._first_frame, instance.frames().frame)

    def _first_frame(self, task: Task, begun_in: int) -> Outcome:
        return (
            self._next_frame(task)
            if self.instance.frames().frame == begun_in
            else self._frame(task)
        )

    @compiled
    def _next_frame(self, task: Task, _: Any = None) -> Outcome:
        return then(self.instance.next_frame(task), self._frame)

    @compiled
    def _frame(self, task: Task, _: None = None) -> Outcome:
        if not self._started:
            return self._next_frame(task)
        if "fixedUpdate" in self._lifecycle():
            self._owed = min(self._owed + step_seconds(self.instance.frames()), _MAX_OWED_SECONDS)
            return self._fixed_update(task)
        if self._updates() or self.instance.state.tasks:
            return self._update(task)
        self._frames = None
        return None

    @compiled
    def _fixed_update(self, task: Task, _: Any = None) -> Outcome:
        # Rounding to the nearest step gives one to each frame whose length only jitters about it.
        if self._owed < FIXED_STEP / 2:
            return self._update(task)
        self._owed -= FIXED_STEP
        return then(self._on_frame(task, "fixedUpdate"), self._fixed_update)

    @compiled
    def _updates(self) -> bool:
        return "update" in self._lifecycle() and self._slow_frames < SLOW_FRAMES

    @compiled
    def _update(self, task: Task, _: Any = None) -> Outcome:
        if not self._updates():
            return self._late_update(task)
        if not self.instance.clock.real:
            return then(self._on_frame(task, "update"), self._late_update)
        began = self._computing_seconds(task)
        return then(self._on_frame(task, "update"), self._judge_update, began)

    @compiled
    def _computing_seconds(self, task: Task) -> float:
        return self.instance.read(self.instance.computing_seconds, task)

    def _judge_update(self, task: Task, _: Any, began: float) -> Outcome:
        slow = self._computing_seconds(task) - began > SLOW_SECONDS
        self._slow_frames = self._slow_frames + 1 if slow else 0
        if self._slow_frames == SLOW_FRAMES:
            message = (
                f"`update` is switched off: it took more than {SLOW_SECONDS * 1000:g} ms "
                f"for {SLOW_FRAMES} frames in a row"
            )
            hint = "Spread the work over several frames, with a TASK"
            self.instance.report(task, Fault(message, hint))
        return self._late_update(task)

    @compiled
    def _late_update(self, task: Task, _: Any = None) -> Outcome:
        if "lateUpdate" in self._lifecycle():
            if not self.instance.state.tasks:
                return then(self._on_frame(task, "lateUpdate"), self._next_frame)
            self.instance.spawn(task, self._on_frame, "lateUpdate")
        return self._next_frame(task)

    @compiled
    def _on_frame(self, task: Task, role: str) -> Outcome:
        instance, callee = self.instance, self._lifecycle().get(role)
        if callee is None:
            return None
        seconds = FIXED_STEP if role == "fixedUpdate" else step_seconds(instance.frames())
        call = _notify(instance.env, callee, (seconds,))
        return Continuation(call, (), None, report_fault)

    # The host's calls

    def functions(self) -> list[str]:
        return [versions[0].name for versions in self._outline.functions.values()]

    def _key(self, name: str) -> str:
        return callee_key(name.lower(), self._outline.functions)

    def find(self, name: str) -> Invoker:
        versions = self._outline.functions.get(self._key(name))
        if versions is None:
            match = nearest(name, self.functions())
            hint = f"Did you mean `{match}`?" if match else ""
            raise Fault(f"The script has no function `{name[:80]}`", hint)
        return _Overloads(versions, self.instance.env.code).call

    def callback(self, value: Any, origin: Any) -> Handed | None:
        if type(value) is not str or self._key(value) not in self._outline.functions:
            return None
        # The host may keep it, so it looks the name up anew after each reload.
        return Handed(lambda task, args: self.find(value)(task, args), self._key(value))

    def may_handle(self, name: str) -> bool:
        return self.event(name, ()) is not None

    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        key, env, outline = self._key(name), self.instance.env, self._outline
        if key in LIFECYCLE:
            callee = outline.lifecycle.get(LIFECYCLE[key])
        else:
            versions = outline.functions.get(key, [])
            fitting = [version for version in versions if version.accepts(len(args))]
            callee = next(iter(fitting + versions), None)
        if callee is None:
            return None
        return lambda task, given: _notify(env, callee, given)

    def variables(self) -> dict[str, str]:
        return {key: key for key in self._outline.variables}

    def read_variable(self, task: Task, key: str) -> Outcome:
        value = super().read_variable(task, key)
        return default(task, self._outline.variables[key]) if value is MISSING else value

    def write_variable(self, task: Task, key: str, value: Any) -> Outcome:
        return super().write_variable(task, key, fit(task, value, self._outline.variables[key]))

    def closing(self) -> Invoker | None:
        return self.event("onDestroy", ())

    def reload(self, task: Task, old: Env) -> Outcome:
        env = self.instance.env
        convert_globals(task, env, old.code.info)
        existing = frozenset(old.code.info.variables)
        return then(Call(env, env.code.by_key[NEW_DECLARATIONS], (existing,)), self._reloaded)

    def _reloaded(self, task: Task, _: None) -> None:
        self._slow_frames = 0
        if self._started:
            self._begin_frames(task)


class _Overloads:
    """The versions of one function, between which the count of arguments chooses."""

    __slots__ = ("plain", "versions")

    def __init__(self, versions: list[Callee], code: Code) -> None:
        self.versions = versions
        self.plain: dict[int, Routine] = {}
        """Those that take so many arguments just as they are."""
        for callee in versions:
            count = len(callee.by_reference)
            as_given = not callee.variadic and True not in callee.by_reference
            if as_given and callee is self._choose(count):
                self.plain[count] = code.by_key[callee.key]

    def _choose(self, count: int) -> Callee:
        for callee in self.versions:
            if callee.accepts(count):
                return callee
        raise Fault(f"No BASIC overload of {self.versions[0].name} accepts {count} argument(s)")

    @compiled
    def call(self, task: Task, args: Sequence[Any]) -> Outcome:
        routine = self.plain.get(len(args))
        if routine is None:
            return _call(task.instance.env, self._choose(len(args)), args)
        return begin_call(task, task.instance.env, routine, args)


def _first_seed(instance: Instance) -> int:
    if instance.seed is not None:
        return instance.seed & 0xFFFFFFFF
    return int.from_bytes(instance.read(os.urandom, 4))


@compiled
def _call(env: Env, callee: Callee, args: Sequence[Any]) -> Call:
    passing = callee.by_reference
    if len(args) != len(passing) or callee.variadic or True in passing:
        args = _fitted(args, callee)
    return Call(env, env.code.by_key[callee.key], args)


def _fitted(args: Sequence[Any], callee: Callee) -> list[Any]:
    passing = callee.by_reference
    given = [*args[: len(passing)], *[MISSING] * (len(passing) - len(args))]
    fixed = [Cell(arg) if place else arg for arg, place in zip(given, passing, strict=True)]
    return [*fixed, list(args[len(passing) :])] if callee.variadic else fixed


@compiled
def _notify(env: Env, callee: Callee, args: Sequence[Any]) -> Call:
    """Call a function that may declare fewer parameters than the engine passes, or more."""
    return _call(env, callee, args if len(args) >= callee.required else _padded(args, callee))


def _padded(args: Sequence[Any], callee: Callee) -> list[Any]:
    return [*args, *[None] * (callee.required - len(args))]
