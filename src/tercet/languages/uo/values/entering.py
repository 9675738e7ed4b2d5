"""How a run begins and ends: its fresh globals, their initialiser, and its entry procedure."""

import os
from collections.abc import Sequence
from typing import Any

from tercet.languages.uo.values.arguments import Mismatch, looseness, match
from tercet.languages.uo.values.calls import invoke
from tercet.languages.uo.values.program import GENERATOR, Procedure, Shape, routine_of
from tercet.languages.uo.values.run import Generator, Run, ScriptState, fork, run_of
from tercet.languages.uo.values.tasks import complete
from tercet.runtime.code import Env, Routine
from tercet.runtime.compiled import compiled
from tercet.runtime.requests import Call, Continuation, Deferred, Outcome, Request, then
from tercet.runtime.task import Task
from tercet.runtime.values import Cell

_MAX_COUNTS = 64


class EntryPoint:
    """A name by which the host can start a run. All the scripts of one program share it."""

    __slots__ = ("_chosen", "_overloads")

    def __init__(self, overloads: list[Procedure]) -> None:
        self._overloads = overloads
        self._chosen: dict[int, tuple[Procedure, bool]] = {}

    @compiled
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


@compiled
def afresh(task: Task, procedure: Procedure, args: Sequence[Any], plain: bool = False) -> Outcome:
    """Do a whole run. It is `plain` if it is not Async, and has one value for each parameter."""
    instance = task.instance
    # At a prompt no declaration may run again, so a run starts from the values there.
    env = fork(task, instance.env) if instance.state.at_prompt else Env(instance.env.code)
    if plain and not env.cells and env.code.info.initialiser is None:
        return within(Run(task, env), _call_plainly(env, procedure, args))
    return within(Run(task, env), then(Deferred(initialise), enter, procedure, args, plain))


@compiled
def within(run: Run, body: Request) -> Outcome:
    task = run.task
    state: ScriptState = task.instance.state
    outer, task.state = task.state, run
    state.runs[run] = None
    if outer is not None:
        task.set_alarm(0, None)
    return Continuation(then(body, conclude), (run, outer), None, None, _end)


@compiled
def _end(task: Task, run: Run, outer: Run | None) -> None:
    state: ScriptState = task.instance.state
    state.runs.pop(run, None)
    run.close()
    task.state = outer
    if outer is not None and outer.schedule is not None:
        outer.schedule.arm()


@compiled
def conclude(task: Task, result: Any) -> Any:
    """Raise an error that no `Await` has seen, or else save the files that are still open."""
    run: Run = task.state
    if run.schedule is not None and run.schedule.tasks is not None:
        run.schedule.tasks.raise_unobserved()
    if run.resources:
        for resource in [*run.resources]:
            resource.save(task)
    return result


@compiled
def initialise(task: Task) -> Outcome:
    run, state = run_of(task), task.instance.state
    env, code = run.env, run.env.code
    task.allocate_elements(3 * len(env.cells))
    if GENERATOR in code.global_indexes:
        state.generator = state.generator or _new_generator(task)
        env.cells[code.global_indexes[GENERATOR]].value = state.generator
    if code.info.initialiser is None:
        return None
    run.initialising = True
    return then(Deferred(_call_unseen, env, code.by_key[code.info.initialiser]), _initialised)


def _new_generator(task: Task) -> Generator:
    if (seed := task.instance.seed) is None:
        seed = int.from_bytes(task.instance.read(os.urandom, 8))
    return Generator.seeded(seed)


@compiled
def _call_unseen(task: Task, env: Env, routine: Routine) -> Call:
    """Call a function that does not count as a frame of the script's."""
    task.room += 1
    return Call(env, routine)


@compiled
def _initialised(task: Task, _: None) -> None:
    run_of(task).initialising = False


@compiled
def enter(task: Task, _: None, procedure: Procedure, args: Sequence[Any], plain: bool) -> Outcome:
    """Call the entry of a run. If it is Async, see it to its end."""
    env = run_of(task).env
    if plain and env.successor is None:
        return _call_plainly(env, procedure, args)
    routine = routine_of(env, procedure.key, procedure.name)
    outcome = invoke(task, env, routine, Shape(len(args)), args)
    return then(outcome, complete) if routine.info.is_async else outcome


@compiled
def _call_plainly(env: Env, procedure: Procedure, args: Sequence[Any]) -> Call:
    routine: Routine = env.code.by_key[procedure.key]
    if not routine.takes_places:
        return Call(env, routine, args)
    given, at = [*args], 0
    while at < len(given):
        if routine.places[at]:
            given[at] = Cell(given[at])
        at += 1
    return Call(env, routine, given)
