"""Stops scripts at their statements and errors, and lets them go on.

Each statement begins with a trap (`passes/traps.py`). One that is armed makes a request, and a
stop is that request taking its time: the script's thread answers the editor from inside it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Protocol

from tercet.embed.engine import Engine
from tercet.embed.recording.recorder import Recorder
from tercet.embed.script import Script
from tercet.ir.statements import Statement
from tercet.machine.executable import Executable
from tercet.runtime.errors import Cancelled, Exit, Unwind
from tercet.runtime.requests import Deferred, Request
from tercet.runtime.values import MISSING
from tercet.scheduler.fiber import Fiber
from tercet.scheduler.greenlets import on_callers_stack
from tercet.source.text import Span
from tercet.tools.debug.breakpoints import Breakpoint, Breakpoints, statements_of
from tercet.tools.debug.evaluating import Evaluator
from tercet.tools.debug.frames import Scope
from tercet.tools.debug.protocol import Refusal
from tercet.tools.debug.stops import BACKWARD, Moment, Move, Stepping, Stop, calls_of
from tercet.tools.debug.travel import Travel

HISTORY_BYTES = 256 << 20
# Going back replays a chapter a few times, so none may be long.
_CHAPTER_SECONDS = 0.25
_TICK_SECONDS = 0.05


class Editor(Protocol):
    def has_requests(self) -> bool: ...

    def attend(self) -> None:
        """Answer those that have come while the script was running."""

    def stopped(self, stop: Stop) -> Move:
        """Answer requests, until one has the script go on."""

    def log(self, text: str, span: Span) -> None: ...

    def moved(self, breakpoints: list[Breakpoint]) -> None: ...


class Debugger:
    def __init__(self, editor: Editor, breakpoints: Breakpoints) -> None:
        self.editor = editor
        self.breakpoints = breakpoints
        self.evaluator = Evaluator()
        self.filters = {"uncaught"}
        self.enabled = True
        self.stepping: Stepping | None = None
        self.engine: Engine | None = None
        self.travel: Travel | None = None
        """It is there while a replay runs."""
        self._travels: dict[Script, Travel] = {}
        self._codes: list[Executable] = []
        self._last_error: Unwind | None = None

    def attach(self, engine: Engine, before_first: Callable[[], object]) -> None:
        """Debug all that `engine` is to load."""
        self.engine, waiting = engine, [before_first]

        def watch(script: Script) -> None:
            while waiting:
                waiting.pop()()
            Recorder(script, HISTORY_BYTES, _CHAPTER_SECONDS).watcher = self

        engine.debug(self.add_code)
        engine.on_load = watch
        if not engine.virtual:
            engine.call_later(_TICK_SECONDS, self._tick)

    # Traps

    def add_code(self, code: Executable) -> None:
        self._codes.append(code)
        self.editor.moved(self.place_breakpoints())

    def place_breakpoints(self) -> list[Breakpoint]:
        moved = self.breakpoints.place(self._codes)
        self.arm()
        return moved

    def arm(self) -> None:
        wanted = self.travel.wants if self.travel is not None else self.wants
        for code in self._codes:
            more = False
            for each in statements_of(code):
                if not (self.enabled and wanted(each)):
                    each.trap.value = None
                elif each.trap.value is None:
                    each.trap.value, more = Deferred(self._reached, each), True
            if more and code.native is not None:
                code.native.optimiser.withdraw()

    def wants(self, statement: Statement) -> bool:
        stepping = self.stepping is not None and statement not in self.stepping.passed
        return stepping or statement in self.breakpoints.at

    def pause(self, reason: str = "pause") -> None:
        self.stepping = Stepping("stepIn", None, reason)
        self.arm()

    # What scripts run into

    def poll(self, task: Fiber) -> Request | None:
        if self.travel is not None:
            self.travel.poll()
        return Deferred(lambda _: self.editor.attend()) if self.editor.has_requests() else None

    def _tick(self) -> None:
        """While every task waits, nothing else would hear the editor."""
        assert self.engine is not None
        self.engine.call_later(_TICK_SECONDS, self._tick)
        self.editor.attend()
        instances = [script._instance for script in self.engine.scripts]
        pausing = self.stepping is not None and self.stepping.reason == "pause"
        if pausing and instances and not any(each.ready for each in instances):
            self._halt(Stop("pause", instances[0]))

    def _reached(self, task: Fiber, statement: Statement) -> None:
        if not self.evaluator.busy and task.instance.tape is not None:
            visit = self.travel.reached if self.travel is not None else self._reached_live
            on_callers_stack(None, partial(visit, task, statement))

    def _reached_live(self, task: Fiber, statement: Statement) -> None:
        if stop := self.stop_for(task, statement):
            self._halt(stop)

    def stop_for(self, task: Fiber, statement: Statement) -> Stop | None:
        """Tell whether a task that is going forward stops at a statement."""
        point, stepping = self.breakpoints.at.get(statement), self.stepping
        if point is not None and self.holds(point, task) and point.count_hit():
            if not point.message:
                moment = Moment.of(task, statement)
                return Stop(
                    "breakpoint", task.instance, task, moment, statement, breakpoint=point.id
                )
            self.editor.log(self._filled(point.message, task), statement.span)
        if stepping is not None and stepping.ends_at(task, statement):
            return Stop(stepping.reason, task.instance, task, Moment.of(task, statement), statement)
        if point is None and not self.wants(statement) and self.travel is None:
            statement.trap.value = None
        return None

    def _scope(self, task: Fiber) -> Scope:
        return Scope(task.instance, task, next(iter(calls_of(task)), None))

    def holds(self, point: Breakpoint, task: Fiber) -> bool:
        """Test its condition. One that fails counts as true, so that the mistake is seen."""
        if not point.condition:
            return True
        scope = self._scope(task)
        try:
            value = self.evaluator.value(scope, point.condition)
        except Refusal as refusal:
            if point.found is not None:
                self.editor.log(f"The condition has failed: {refusal}", point.found.span)
            return True
        return value is not MISSING and bool(task.instance.language.members(scope.task, value))

    def _filled(self, message: str, task: Fiber) -> str:
        def shown(match: re.Match[str]) -> str:
            scope = self._scope(task)
            try:
                value = self.evaluator.value(scope, match[1])
                return task.instance.language.text(scope.task, value)
            except (Refusal, Unwind) as failure:
                return f"<{failure}>"

        return re.sub(r"\{([^{}]+)\}", shown, message)

    def thrown(self, task: Fiber, error: Unwind, caught: bool) -> None:
        visit = self.travel.thrown if self.travel is not None else self._thrown_live
        if not isinstance(error, Cancelled | Exit):
            on_callers_stack(None, partial(visit, task, error, caught))

    def _thrown_live(self, task: Fiber, error: Unwind, caught: bool) -> None:
        if stop := self.stop_for_error(task, error, caught):
            self._halt(stop)

    def stop_for_error(self, task: Fiber, error: Unwind, caught: bool) -> Stop | None:
        wanted = "all" in self.filters or ("uncaught" in self.filters and not caught)
        if not wanted or not self.enabled or error is self._last_error:
            return None
        moment = Moment.of(task, None)
        return Stop("exception", task.instance, task, moment, error=error, caught=caught)

    # Stopping

    def show(self, stop: Stop) -> Move:
        self.stepping, self._last_error = None, stop.error or self._last_error
        return self.editor.stopped(stop)

    def follow(self, stop: Stop, move: Move) -> None:
        """Get ready to go forward."""
        fiber = move.fiber or stop.fiber
        known = fiber is not None and fiber in getattr(fiber.instance.tape, "tracks", ())
        stepping = move.command != "continue"
        self.stepping = Stepping(move.command, fiber if known else None) if stepping else None
        self.arm()

    def _halt(self, stop: Stop) -> None:
        recorder, script = stop.instance.tape, stop.instance.script()
        assert isinstance(recorder, Recorder) and script is not None
        if recorder.lost:
            stop.moment = None
        with self._still(stop):
            move: Move | None = None
            while move is None:
                move = self.show(stop)
                if stop.changed and not recorder.lost:
                    self._begin_anew(recorder, stop)
                if move.command in BACKWARD:
                    recorder.flush()
                    move = self._travel_in(script, recorder).back_from(stop, move)
        self.follow(stop, move)

    def _begin_anew(self, recorder: Recorder, stop: Stop) -> None:
        """The log cannot tell what the user has done, so history goes on from a new save."""
        at_start = stop.moment is not None and stop.moment.chapter is not recorder.chapter
        if at_start:
            recorder.chapters.pop()
        else:
            recorder.chapter.end = stop.moment
        recorder.break_off()
        if stop.error is None:
            recorder.begin_chapter()
        stop.changed = False

    def _travel_in(self, script: Script, recorder: Recorder) -> Travel:
        if script not in self._travels:
            self._travels[script] = Travel.of_live(self, script, recorder)
        return self._travels[script]

    @contextmanager
    def _still(self, stop: Stop) -> Iterator[None]:
        scheduler, began = stop.instance.scheduler, perf_counter()
        excused = scheduler.excused
        with scheduler.clock.halted():
            yield
        scheduler.excused = excused + perf_counter() - began
