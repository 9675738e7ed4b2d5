"""Runs a `uo` script for the host: each call is a run of its own, with fresh globals."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from tercet.languages.contract import Driver, Invoker, PlainCall
from tercet.languages.uo.values.arguments import Mismatch, looseness, match
from tercet.languages.uo.values.calls import invoke
from tercet.languages.uo.values.events import GAME_EVENTS, Inbox
from tercet.languages.uo.values.marshal import printed
from tercet.languages.uo.values.program import GENERATOR, Outline, Procedure, Shape, routine_of
from tercet.languages.uo.values.run import Generator, Run, ScriptState, fork, run_of
from tercet.languages.uo.values.tasks import Tasks
from tercet.runtime.code import Env, Routine
from tercet.runtime.errors import Fault
from tercet.runtime.instance import Instance
from tercet.runtime.legs import current_task
from tercet.runtime.task import Task
from tercet.runtime.values import Cell
from tercet.source.diagnostics import nearest

_MAX_LISTED = 40


class Runner(Driver):
    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._state = instance.state = ScriptState()
        self._at_prompt = False

    @property
    def _program(self) -> Outline:
        program: Outline = self.instance.env.code.info
        return program

    def load(self, task: Task) -> None:
        """Loading runs nothing: the globals are initialised at the start of each run."""

    def main(self, task: Task, entry: str | None) -> Any:
        names = self.functions()
        if entry is None and not any(name.lower() == "main" for name in names):
            if not names:
                raise Fault("This script has no Sub to run", "Put its code in `Sub Main()`.")
            more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
            raise Fault(
                f"This script has no `Main`. It has {', '.join(names[:_MAX_LISTED])}{more}",
                f"Choose one, as in `--entry {names[0]}`.",
            )
        return self.find(entry or "Main")(task, ())

    def result_line(self, task: Task, result: Any) -> str | None:
        return None if result is None else printed(task, result)

    def functions(self) -> list[str]:
        names = {each.name.lower(): each.name for each in self._program.procedures if each.public}
        return list(names.values())

    def find(self, name: str) -> Invoker:
        folded = name.lower()
        named = [each for each in self._program.procedures if each.name.lower() == folded]
        overloads = [each for each in named if each.public]
        if not overloads:
            if named:
                raise Fault(f"`{named[0].name}` is Private, so the host cannot start it")
            near = nearest(name, self.functions())
            hint = f"Did you mean `{near}`?" if near else ""
            raise Fault(f"The script has no Sub or Function named `{name}`", hint)
        code = self.instance.env.code
        starters: dict[int, Callable[[Run, Sequence[Any]], Any]] = {}

        def start(task: Task, args: Sequence[Any]) -> Any:
            if self.instance.env.code is not code:
                return self.find(name)(task, args)
            starter = starters.get(len(args))
            if starter is None:
                shape = Shape(len(args))
                chosen = min(overloads, key=lambda each: _rank(each, shape))
                starter = starters[len(args)] = self._starter(code.by_key[chosen.key], shape)
            return self._within(Run(task, self._fresh_globals(task)), starter, args)

        return start

    def plain_call(self, name: str) -> PlainCall | None:
        env, program = self.instance.env, self._program
        procedure, *others = [p for p in program.procedures if p.name.lower() == name.lower()]
        routine = env.code.by_key[procedure.key]
        if others or env.cells or program.initialiser is not None or any(routine.places):
            return None
        plain = not procedure.is_async and not any(each.rest for each in procedure.parameters)
        return PlainCall(env, routine) if plain else None

    def _fresh_globals(self, task: Task) -> Env:
        """At a prompt no declaration may run again, so a run starts from the values there."""
        env = self.instance.env
        return fork(task, env) if self._at_prompt else Env(env.code)

    def _starter(self, routine: Routine, shape: Shape) -> Callable[[Run, Sequence[Any]], Any]:
        """Return what does a whole run of `routine`, with all that can be settled now settled."""
        procedure: Procedure = routine.info
        has_globals = bool(self.instance.env.cells) or self._program.initialiser is not None
        plain = (
            len(procedure.parameters) == shape.size
            and not procedure.is_async
            and not any(parameter.rest for parameter in procedure.parameters)
        )
        places = routine.places if any(routine.places) else None

        def begin(run: Run, args: Sequence[Any]) -> Any:
            if has_globals:
                self._initialise(run)
            if not plain or run.env.successor is not None:
                return _enter(run, (procedure, args))
            if places is not None:
                args = [Cell(arg) if at else arg for arg, at in zip(args, places, strict=True)]
            return run.task.call(run.env, routine, *args)

        return begin

    def _initialise(self, run: Run, _: object = None) -> None:
        env = run.env
        code = env.code
        run.task.allocate_elements(3 * len(env.cells))
        if GENERATOR in code.globals:
            if self._state.generator is None:
                seed = self.instance.seed
                self._state.generator = Generator.seeded(
                    int.from_bytes(os.urandom(8)) if seed is None else seed
                )
            env.cells[code.globals.index(GENERATOR)].value = self._state.generator
        if code.info.initialiser is not None:
            run.initialising = True
            # The initialiser is no frame of the script's.
            run.task.room += 1
            try:
                run.task.call(env, code.by_key[code.info.initialiser])
            finally:
                run.task.room -= 1
            run.initialising = False

    def _within(self, run: Run, body: Callable[[Run, Any], Any], argument: Any) -> Any:
        task = run.task
        outer, task.state = task.state, run
        runs = self._state.runs
        runs[run] = None
        if outer is not None:
            task.set_alarm(0, None)
        try:
            result = body(run, argument)
            if run.schedule is not None and (tasks := run.schedule.find(Tasks)):
                tasks.raise_unobserved()
            return result
        finally:
            del runs[run]
            run.close()
            task.state = outer
            if outer is not None and outer.schedule is not None:
                outer.schedule.arm()

    def go_on(self, task: Task, run: Run, routines: Sequence[Routine]) -> None:
        """Call `routines` in `run`, which has the script's own globals and outlasts them.

        Its timers, handlers and open files stay. Its Async tasks belong to `task`, and end here.
        """
        run.task, run.env, task.state = task, self.instance.env, run
        self._state.runs[run] = None
        self._at_prompt = True
        if run.schedule is not None:
            run.schedule.task, run.schedule.env = task, run.env
            run.schedule.arm()
        try:
            self._initialise(run)
            for routine in routines:
                task.call(run.env, routine)
            if run.schedule is not None and (tasks := run.schedule.find(Tasks)):
                tasks.raise_unobserved()
        finally:
            task.set_alarm(0, None)
            if run.schedule is not None and (tasks := run.schedule.find(Tasks)):
                tasks.close()

    def wait(self, task: Task, seconds: float) -> None:
        run_of(task).wait(seconds)

    def callback(self, value: Any) -> Invoker | None:
        """While the run that handed it over lasts, it shares that run's module fields.

        Afterwards each call is a run like any other.
        """
        if type(value) is not Procedure:
            return None
        giver = current_task()
        # Only a token is kept, so that a callback never keeps the memory of a run that has ended.
        token = giver.state.token() if giver is not None and type(giver.state) is Run else None

        def afresh(run: Run, args: Sequence[Any]) -> Any:
            self._initialise(run)
            return _enter(run, (value, args))

        def call(task: Task, args: Sequence[Any]) -> Any:
            origin = token.value if token is not None else None
            if origin is None:
                return self._within(Run(task, self._fresh_globals(task)), afresh, args)
            env = origin.env if origin.schedule is None else origin.schedule.interrupted()
            if task.state is origin:
                routine = routine_of(env, value.key, value.name)
                return invoke(task, env, routine, Shape(len(args)), args)
            return self._within(Run(task, fork(task, env)), _enter, (value, args))

        return call

    def event(self, name: str, args: Sequence[Any]) -> Invoker | None:
        """Queue one of the game's events for each run that has subscribed to it."""
        folded = name.lower()
        event = GAME_EVENTS.get(folded) or GAME_EVENTS.get(f"uo.{folded}")
        if event is None:
            return None
        if len(args) != len(event.parameters):
            names = ", ".join(parameter.name for parameter in event.parameters)
            raise Fault(f"`{event.name}` takes ({names}), but is given {len(args)} values")
        for run in self._state.runs:
            if run.schedule is not None and (inbox := run.schedule.find(Inbox)):
                inbox.post(event, args)
        return None

    def reload(self, task: Task, old: Env) -> None:
        """Lead the runs under way to the new code, once each has run its new declarations."""
        code = self.instance.env.code
        moves = []
        for run in list(self._state.runs):
            successor = run.env.latest.carry_over(code)
            self._within(Run(task, successor), self._initialise, None)
            moves.append((run, successor))
        for run, successor in moves:
            _retire(run.env, successor)
            tasks = run.schedule.find(Tasks) if run.schedule is not None else None
            for job in tasks.live if tasks else ():
                if job.env is not None:
                    _follow(task, job.env, successor)
        self._state.handlers.clear()


def _follow(task: Task, env: Env, leader: Env) -> None:
    """Move a task's globals to new code. Those that are new come from `leader`."""
    own = dict(zip(env.latest.code.globals, env.latest.cells, strict=True))
    fresh = zip(leader.code.globals, fork(task, leader).cells, strict=True)
    _retire(env, Env(leader.code, [own.get(key, cell) for key, cell in fresh]))


def _retire(env: Env, successor: Env) -> None:
    # The first leads straight to the newest, so that a long run keeps no version in between.
    env.latest.retire(successor)
    env.retire(successor)


def _rank(procedure: Procedure, shape: Shape) -> tuple[bool, int]:
    parameters = procedure.parameters
    return isinstance(match(parameters, shape), Mismatch), looseness(parameters, shape)


def _enter(run: Run, call: tuple[Procedure, Sequence[Any]]) -> Any:
    """Call the entry of a run. If it is Async, see it to its end."""
    procedure, args = call
    routine = routine_of(run.env, procedure.key, procedure.name)
    result = invoke(run.task, run.env, routine, Shape(len(args)), args)
    return result.owner.complete(result) if routine.info.is_async else result
