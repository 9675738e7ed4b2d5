"""How a run begins and ends: its fresh globals, their initialiser, and its entry procedure."""

import os
from collections.abc import Sequence
from typing import Any

from tercet.languages.uo.values.arguments import Mismatch, looseness, match
from tercet.languages.uo.values.calls import invoke
from tercet.languages.uo.values.program import GENERATOR, Procedure, Shape, routine_of
from tercet.languages.uo.values.run import Generator, Run, fork, run_of
from tercet.languages.uo.values.tasks import Tasks, complete
from tercet.runtime.code import Env, Routine
from tercet.runtime.requests import Call, Continuation, Deferred, Outcome, Request, then
from tercet.runtime.task import Task
from tercet.runtime.values import Cell

_MAX_COUNTS = 64


class EntryPoint:
    """A name by which the host can start a run. All the scripts of one program share it."""

    def __init__(self, overloads: list[Procedure]) -> None:
        self._overloads = overloads
        self._chosen: dict[int, tuple[Procedure, bool]] = {}

    def start(self, task: Task, args: Sequence[Any]) -> Outcome:
        procedure, plain = self._chosen.get(len(args)) or self._choose(Shape(len(args)))
        return afresh(task, procedure, args, plain)

    def _choose(self, shape: Shape) -> tuple[Procedure, bool]:
        def rank(each: Procedure) -> tuple[bool, int]:
            unfit = isinstance(match(each.parameters, shape), Mismatch)
            return unfit, looseness(each.parameters, shape)

        procedure = min(self._overloads, key=rank)
        chosen = procedure, rank(procedure) == (False, 0) and not procedure.is_async
        return self._chosen.setdefault(shape.size, chosen) if shape.size < _MAX_COUNTS else chosen


def afresh(task: Task, procedure: Procedure, args: Sequence[Any], plain: bool = False) -> Outcome:
    """Do a whole run. It is `plain` if it is not Async, and has one value for each parameter."""
    instance = task.instance
    # At a prompt no declaration may run again, so a run starts from the values there.
    env = fork(task, instance.env) if instance.state.at_prompt else Env(instance.env.code)
    if plain and not env.cells and env.code.info.initialiser is None:
        return within(Run(task, env), _call_plainly(env, procedure, args))
    return within(Run(task, env), then(Deferred(initialise), enter, procedure, args, plain))


def within(run: Run, body: Request) -> Outcome:
    task = run.task
    outer, task.state = task.state, run
    task.instance.state.runs[run] = None
    if outer is not None:
        task.set_alarm(0, None)
    return Continuation(then(body, conclude), (run, outer), cleanup=_end)


def _end(task: Task, run: Run, outer: Run | None) -> None:
    task.instance.state.runs.pop(run, None)
    run.close()
    task.state = outer
    if outer is not None and outer.schedule is not None:
        outer.schedule.arm()


def conclude(task: Task, result: Any) -> Any:
    """Raise an error that no `Await` has seen, or else save the files that are still open."""
    schedule = task.state.schedule
    if schedule is not None and (tasks := schedule.find(Tasks)):
        tasks.raise_unobserved()
    for resource in [*(task.state.resources or ())]:
        resource.save(task)
    return result


def initialise(task: Task) -> Outcome:
    run, state, seed = run_of(task), task.instance.state, task.instance.seed
    env, code = run.env, run.env.code
    task.allocate_elements(3 * len(env.cells))
    if GENERATOR in code.global_indexes:
        if state.generator is None:
            state.generator = Generator.seeded(
                int.from_bytes(os.urandom(8)) if seed is None else seed
            )
        env.cells[code.global_indexes[GENERATOR]].value = state.generator
    if code.info.initialiser is None:
        return None
    run.initialising = True
    return then(Deferred(_call_unseen, env, code.by_key[code.info.initialiser]), _initialised)


def _call_unseen(task: Task, env: Env, routine: Routine) -> Call:
    """Call a function that does not count as a frame of the script's."""
    task.room += 1
    return Call(env, routine)


def _initialised(task: Task, _: None) -> None:
    run_of(task).initialising = False


def enter(task: Task, _: None, procedure: Procedure, args: Sequence[Any], plain: bool) -> Outcome:
    """Call the entry of a run. If it is Async, see it to its end."""
    env = run_of(task).env
    if plain and env.successor is None:
        return _call_plainly(env, procedure, args)
    routine = routine_of(env, procedure.key, procedure.name)
    outcome = invoke(task, env, routine, Shape(len(args)), args)
    return then(outcome, complete) if routine.info.is_async else outcome


def _call_plainly(env: Env, procedure: Procedure, args: Sequence[Any]) -> Call:
    routine = env.code.by_key[procedure.key]
    if True in routine.places:
        args = [Cell(arg) if at else arg for arg, at in zip(args, routine.places, strict=True)]
    return Call(env, routine, args)
