"""Runs a `uo` script for the host: each call is a run of its own, with fresh globals.

Each event is a run too, but those all have one set of globals, which `Script.globals` shows.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tercet.languages.contract import Driver, Handed, Invoker
from tercet.languages.uo.values.calls import invoke
from tercet.languages.uo.values.entering import (
    EntryPoint,
    afresh,
    conclude,
    enter,
    initialise,
    within,
)
from tercet.languages.uo.values.events import GAME_EVENTS, Event, Inbox
from tercet.languages.uo.values.marshal import printed
from tercet.languages.uo.values.program import Outline, Procedure, Shape, routine_of
from tercet.languages.uo.values.run import Run, ScriptState, fork, run_of
from tercet.runtime.code import Env, Routine
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.requests import Call, Continuation, Deferred, Outcome, Request, then
from tercet.runtime.task import Task
from tercet.runtime.values import MISSING, Cell
from tercet.source.diagnostics import nearest

_MAX_LISTED = 40


class Runner(Driver):
    __slots__ = ()

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        instance.state = ScriptState()

    @property
    def _state(self) -> ScriptState:
        state: ScriptState = self.instance.state
        return state

    @property
    def _program(self) -> Outline:
        program: Outline = self.instance.env.code.info
        return program

    def load(self, task: Task) -> None:
        """Loading runs nothing: the globals are initialised at the start of each run."""

    def main(self, task: Task, entry: str | None) -> Outcome:
        names = self.functions()
        if entry is None and not any(name.lower() == "main" for name in names):
            if not names:
                raise Fault("This script has no Sub to run", "Put its code in `Sub Main()`.")
            more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
            raise Fault(
                f"This script has no `Main`. It has {', '.join(names[:_MAX_LISTED])}{more}",
                f"Choose one, as in `--entry {names[0]}`.",
            )
        return Deferred(self.find(entry or "Main"), ())

    def result_line(self, task: Task, result: Any) -> str | None:
        return None if result is None else printed(task, result)

    def functions(self) -> list[str]:
        names = {each.name.lower(): each.name for each in self._program.procedures if each.public}
        return list(names.values())

    def find(self, name: str) -> Invoker:
        entries, folded = self.instance.env.code.entries, name.lower()
        if folded not in entries:
            entries[folded] = EntryPoint(self._overloads(name, folded)).start
        return entries[folded]

    def _overloads(self, name: str, folded: str) -> list[Procedure]:
        named = [each for each in self._program.procedures if each.name.lower() == folded]
        overloads = [each for each in named if each.public]
        if not overloads:
            if named:
                raise Fault(f"`{named[0].name}` is Private, so the host cannot start it")
            near = nearest(name, self.functions())
            hint = f"Did you mean `{near}`?" if near else ""
            raise Fault(f"The script has no Sub or Function named `{name}`", hint)
        return overloads

    def go_on(self, task: Task, run: Run, routines: Sequence[Routine]) -> Outcome:
        """Call `routines` in `run`, which has the script's own globals and outlasts them.

        Its timers, handlers and open files stay. Its Async tasks belong to `task`, and end here.
        """
        run.task, run.env, task.state = task, self.instance.env, run
        self._state.runs[run] = None
        self._state.at_prompt = True
        if run.schedule is not None:
            run.schedule.task, run.schedule.env = task, run.env
            run.schedule.arm()
        entry: Request = Deferred(initialise)
        for routine in routines:
            entry = then(entry, _call_next, routine)
        return Continuation(then(entry, conclude), (run,), cleanup=_end_entry)

    def wait(self, task: Task, seconds: float) -> Outcome:
        return run_of(task).wait(seconds)

    def nap(self, task: Task, seconds: float) -> Outcome:
        schedule = run_of(task).schedule
        return super().nap(task, seconds) if schedule is None else schedule.nap(task, seconds)

    def suspended(self, task: Task) -> list[Sequence[Any]]:
        schedule = task.state.schedule if type(task.state) is Run else None
        jobs = schedule.tasks.live if schedule is not None and schedule.tasks is not None else ()
        return [job.frames[::-1] for job in jobs if job.frames]

    def origin(self, task: Task) -> tuple[Cell | None, bool]:
        """A token for its run, so that one that has ended is not kept, and whether of an event."""
        run, shared = task.state, self._state.shared
        if type(run) is not Run:
            return None, False
        return run.token(), shared is not None and run.env.latest is shared.latest

    def callback(self, value: Any, origin: Any) -> Handed | None:
        """While the run that handed it over lasts, it shares that run's module fields and handlers.

        Afterwards each call is a run like that one: of an event, or with fresh globals.
        """
        if type(value) is not Procedure:
            return None
        token, of_event = origin

        def call(task: Task, args: Sequence[Any]) -> Outcome:
            home = token.value if token is not None else None
            if home is None:
                return self._handle(value, task, args) if of_event else afresh(task, value, args)
            env = home.env if home.schedule is None else home.schedule.interrupted()
            if task.state is home:
                routine = routine_of(env, value.key, value.name)
                return invoke(task, env, routine, Shape(len(args)), args)
            run = Run(task, fork(task, env), home.handlers)
            return within(run, then(None, enter, value, args, False))

        return Handed(call, value.key)

    def may_handle(self, name: str) -> bool:
        return _game_event(name) is not None or self.event(name, ()) is not None

    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        """Queue one of the game's events for each run that has subscribed. Others go to a Sub."""
        folded, event = name.lower(), _game_event(name)
        if event is None:
            named = [p for p in self._program.procedures if p.public and p.name.lower() == folded]
            handler = min(named, key=lambda p: abs(len(p.parameters) - len(args)), default=None)
            return None if handler is None else partial(self._handle, handler)
        if len(args) != len(event.parameters):
            names = ", ".join(parameter.name for parameter in event.parameters)
            raise Fault(f"`{event.name}` takes ({names}), but is given {len(args)} values")
        for run in self._state.runs:
            if run.schedule is not None and (inbox := run.schedule.find(Inbox)):
                inbox.post(event, args)
        return None

    def _handle(self, handler: Procedure, task: Task, args: Sequence[Any]) -> Outcome:
        if not any(parameter.rest for parameter in handler.parameters):
            args = args[: len(handler.parameters)]
        return then(Deferred(self._shared), _run_in, handler, args)

    def _shared(self, task: Task) -> Outcome:
        """Give the globals that events share, which the first to ask initialises."""
        state = self._state
        if state.at_prompt or state.shared is not None:
            return (state.shared or self.instance.env).latest
        env = Env(self.instance.env.code)
        return then(within(Run(task, env), Deferred(initialise)), _share, env)

    def variables(self) -> dict[str, str]:
        return {key: variable.name for key, variable in self._program.variables.items()}

    def read_variable(self, task: Task, key: str) -> Outcome:
        return then(Deferred(self._shared), _read, key)

    def write_variable(self, task: Task, key: str, value: Any) -> Outcome:
        name, convert, constant = self._program.variables[key]
        if constant:
            raise Fault(f"`{name}` is a constant, so it cannot be assigned to")
        if convert is not None:
            value = convert(task, value) if convert.takes_task else convert(value)
        return then(Deferred(self._shared), _write, key, value)

    def keeps_globals(self) -> bool:
        return bool(self._state.runs or self._state.shared)

    def reload(self, task: Task, old: Env) -> Outcome:
        """Lead the runs under way to the new code, once each has run its new declarations."""
        code = self.instance.env.code
        runs, shared = [*self._state.runs], self._state.shared
        if shared is not None:
            runs.append(Run(task, shared))
        successors = {run.env.latest: run.env.latest.carry_over(code) for run in runs}
        moves = [(run, successors[run.env.latest]) for run in runs]
        return self._declare_next(task, None, moves, 0)

    def _declare_next(
        self, task: Task, _: None, moves: list[tuple[Run, Env]], done: int
    ) -> Outcome:
        if done < len(moves):
            declaring = within(Run(task, moves[done][1]), Deferred(initialise))
            return then(declaring, self._declare_next, moves, done + 1)
        for run, successor in moves:
            run.handlers.clear()
            _retire(run.env, successor)
            tasks = run.schedule.tasks if run.schedule is not None else None
            for job in tasks.live if tasks else ():
                if job.env is not None:
                    _follow(task, job.env, successor)
        self._state.shared = self._state.shared and self._state.shared.latest
        return None


def _game_event(name: str) -> Event | None:
    return GAME_EVENTS.get(name.lower()) or GAME_EVENTS.get(f"uo.{name.lower()}")


def _share(task: Task, _: None, env: Env) -> Env:
    state: ScriptState = task.instance.state
    state.shared = state.shared or env
    return state.shared


def _run_in(task: Task, env: Env, handler: Procedure, args: Sequence[Any]) -> Outcome:
    return within(Run(task, env), then(None, enter, handler, args, False))


def _read(task: Task, env: Env, key: str) -> Any:
    value = env.cells[env.code.global_indexes[key]].value
    return None if value is MISSING else value


def _write(task: Task, env: Env, key: str, value: Any) -> None:
    env.cells[env.code.global_indexes[key]].value = value


def _call_next(task: Task, _: Any, routine: Routine) -> Call:
    return Call(run_of(task).env, routine)


def _end_entry(task: Task, run: Run) -> None:
    task.set_alarm(0, None)
    if run.schedule is not None and (tasks := run.schedule.tasks):
        tasks.close()


def _follow(task: Task, env: Env, leader: Env) -> None:
    """Move a task's globals to new code. Those that are new come from `leader`."""
    own = dict(zip(env.latest.code.globals, env.latest.cells, strict=True))
    fresh = zip(leader.code.globals, fork(task, leader).cells, strict=True)
    _retire(env, Env(leader.code, [own.get(key, cell) for key, cell in fresh]))


def _retire(env: Env, successor: Env) -> None:
    # The first leads straight to the newest, so that a long run keeps no version in between.
    if env.latest is not successor:
        env.latest.successor = successor
    env.successor = successor
