"""What a task is in the middle of: stacks of a script's calls, and continuations."""

from collections.abc import Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any

from tercet.errors import SaveError
from tercet.machine.carrying import carried
from tercet.machine.places import Place, places_of
from tercet.machine.python.stack import PythonStack
from tercet.machine.stack import Activation, Stack
from tercet.runtime.code import Env
from tercet.runtime.requests import Continuation, Deferred
from tercet.runtime.stored import COUNT, OR_UNSET, ROOM, TEXT, Step, ref, require, table
from tercet.runtime.task import OBJECT_BYTES
from tercet.source.text import clip

if TYPE_CHECKING:
    from tercet.embed.saving.graph import GraphReader, GraphWriter

_CALLS = "calls"
_ENV = ref(Env)
_VARIABLES = table(TEXT, OR_UNSET)


def functions_of(step: Step) -> tuple[Any, ...]:
    return step.first, step.on_value, step.on_fault, step.cleanup


def write(writer: "GraphWriter", entries: Sequence[Any]) -> None:
    writer.token(len(entries))
    for entry in entries:
        if isinstance(entry, Stack):
            _write_calls(writer, entry)
        elif type(entry) is Continuation:
            _write_step(writer, (None, entry.on_value, entry.on_fault, entry.cleanup), entry.state)
            ROOM.write(writer, entry.room)
        elif type(entry) is Deferred:
            _write_step(writer, (entry.function, None, None, None), entry.args)
        else:
            (form,) = (each for each in writer.catalogue.frames.values() if each.cls is type(entry))
            writer.token(form.name)
            form.write(writer, entry)


def read(reader: "GraphReader") -> list[Any]:
    entries: list[Any] = []
    for _ in range(reader.count(2 * OBJECT_BYTES)):
        name = reader.token()
        if name == _CALLS:
            entries.append(_read_calls(reader))
        elif form := reader.catalogue.frames.get(name):
            entries.append(entry := form.make(reader))
            form.fill(reader, entry)
            reader.checks += [(form.check, entry)] if form.check else []
        else:
            entries.append(_read_step(reader, reader.catalogue.steps[name]))
    return entries


def _write_step(writer: "GraphWriter", functions: tuple[Any, ...], state: Sequence[Any]) -> None:
    plain = tuple(getattr(each, "__func__", each) for each in functions)
    if (step := writer.catalogue.by_functions.get(plain)) is None:
        raise SaveError("The script is being reloaded or closed. Save it when that has ended")
    writer.token(step.name)
    if step.owner is not None:
        step.owner.write(writer, next(f.__self__ for f in functions if type(f) is MethodType))
    writer.token(len(state))
    for spec, value in zip(step.state[: len(state)], state, strict=True):
        spec.write(writer, value)


def _read_step(reader: "GraphReader", step: Step) -> Any:
    owner = step.owner and step.owner.read(reader)
    first, *functions = (
        MethodType(each, owner) if each and "." in each.__qualname__ else each
        for each in functions_of(step)
    )
    require((count := COUNT.read(reader)) <= len(step.state))
    state = tuple([spec.read(reader) for spec in step.state[:count]])
    if first is not None:
        return Deferred(first, *state)
    continuation = Continuation(None, state, *functions)
    continuation.room = ROOM.read(reader)
    return continuation


def _write_calls(writer: "GraphWriter", stack: Stack) -> None:
    activations = stack.activations()
    env, room = stack.base()
    writer.token(_CALLS)
    writer.node(env)
    ROOM.write(writer, room)
    writer.token(len(activations))
    for body, index, slots in activations:
        place = places_of(body).at(index)
        TEXT.write(writer, body.routine.key)
        TEXT.write(writer, place.name)
        _VARIABLES.write(writer, {name: slots[slot] for name, (slot, _) in place.variables.items()})


def _read_calls(reader: "GraphReader") -> PythonStack:
    env, room = _ENV.read(reader), ROOM.read(reader)
    activations: list[Activation] = []
    place: Place | None = None
    for _ in range(reader.count()):
        require(place is None or place.is_call)
        key, name, values = TEXT.read(reader), TEXT.read(reader), _VARIABLES.read(reader)
        reader.check_time()
        try:
            index = env.code.by_key[key].index
            runnable = env.code.python_bodies[index] or env.code.python_body(None, index)
            if runnable.body.function.statements is not None and not reader.with_traps:
                name, values = carried(env.code, index, name, values)
            places = places_of(runnable.body)
            slots = places.slots_at(place := places.named(name), values)
        except LookupError:
            raise SaveError(
                f"The script was saved at `{clip(name, 80)}` in `{clip(key, 80)}`, and cannot go on"
                " from there. Restore it with the Api that it had"
            ) from None
        reader.pay(runnable.frame_bytes)
        filled = [*map(slots.get, range(runnable.body.size))]
        activations.append(Activation(runnable.body, place.instruction.index, filled))
    require(place)
    assert place is not None
    return PythonStack.rebuilt(env, room, activations, place.result)
