"""What a save holds, in order."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from msgpack import UnpackException

from tercet.embed.program import Origin, Program
from tercet.embed.saving import envelope, hosts, tasks, values
from tercet.embed.saving.graph import Catalogue, GraphReader, GraphWriter
from tercet.errors import RunError, SaveError
from tercet.interop.callbacks import Lent
from tercet.languages.contract import Driver, Language
from tercet.runtime import stored
from tercet.runtime.code import Env
from tercet.runtime.stored import COUNT, FLAG, INT, REAL, TEXT, optional, ref, require, row, series
from tercet.scheduler import calling
from tercet.scheduler.clock import to_ticks
from tercet.scheduler.fiber import DONE, PREEMPTED, READY, Fiber
from tercet.scheduler.instance import ScriptInstance
from tercet.scheduler.limits import Limits
from tercet.source.collector import collector_paused

if TYPE_CHECKING:
    from tercet.embed.engine import Engine
    from tercet.embed.script import Script

PROGRAM = row(values.origin_spec(values.RAW_TEXT), FLAG)
_RATE = optional(stored.checked(REAL, lambda rate: 1 <= rate <= 1000))
_SEED = optional(stored.via(INT, lambda seed: (seed + 2**63) % 2**64 - 2**63, int))
_FIELDS = {
    "env": ref(Env),
    "driver": ref(Driver),
    "started": REAL,
    "steps": COUNT,
    "host_calls": COUNT,
    "seconds": tasks.SECONDS,
    "exited": FLAG,
    "asked_rate": _RATE,
    "cursors": values.CURSORS,
}
_VARIABLES = stored.table(TEXT, stored.VALUE)
_TASKS, _CALLBACKS, _LOADING = series(tasks.TASK), series(ref(Lent)), optional(tasks.TASK)
# What reading raises where tokens are not as they were written.
UNREADABLE = (
    UnpackException, ValueError, TypeError, LookupError, AttributeError, StopIteration,
    ArithmeticError,
)  # fmt: skip


@cache
def _catalogue(language: Language) -> Catalogue:
    forms = [*values.FORMS, *hosts.FORMS, *tasks.FORMS]
    return Catalogue(language.stored(), forms, [*hosts.STEPS, *tasks.STEPS])


def _texts(origin: Origin) -> list[str]:
    return [origin.text, *(text for _, (_, text) in origin.included)]


class _Preamble:
    def __init__(self) -> None:
        self.tokens: list[Any] = []
        self.token = self.tokens.append


def save(script: "Script") -> bytes:
    tasks.settle(script._instance)
    return snapshot(script, recorded=False)


def snapshot(script: "Script", *, recorded: bool) -> bytes:
    """Save a script whose tasks are all at rest.

    If it is `recorded`, the host's objects go by number, and its variables are kept.
    """
    instance = script._instance
    if instance.closed:
        raise SaveError("The script is closed. Save it before you close it")
    code: Any = instance.env.code
    preamble: Any = _Preamble()
    PROGRAM.write(preamble, (code.origin, code.reloading))
    binding, catalogue = script.engine.binding(instance.language), _catalogue(instance.language)
    writer = GraphWriter(instance, binding, catalogue, _texts(code.origin), hosts.simplified)
    writer.recorded = recorded
    with collector_paused():
        # First, as it goes by counts of references.
        hosts.COPIES.write(writer, None if recorded else instance.copies)
        for slot, spec in _FIELDS.items():
            spec.write(writer, getattr(instance, slot))
        catalogue.stored.state.write(writer, instance.state)
        _SEED.write(writer, instance.seed)
        tasks.TIME.write(writer, instance.scheduler.clock.ticks() + instance.shift)
        TEXT.write(writer, instance.output.unfinished)
        writer.token(instance.marshaller.lent_count)
        _CALLBACKS.write(writer, instance.marshaller.callbacks())
        _LOADING.write(writer, script._loading)
        _TASKS.write(writer, _next_to_run(instance, script._loading))
        if recorded:
            _VARIABLES.write(writer, dict(instance.variables))
        writer.token(len(instance.fibers))
        for fiber in instance.fibers:
            tasks.write(writer, fiber)
        return envelope.sealed([envelope.packed(preamble.tokens), *writer.finish()])


def _next_to_run(instance: ScriptInstance, loading: Fiber | None) -> list[Fiber]:
    ready = [each for each in instance.ready if each.status in (READY, PREEMPTED)]
    bridge = instance.scheduler.bridge
    if loading is not None and bridge is not None and loading in bridge.awaiting:
        # It must be awaiting again by the time that a call looks whether to wait for it.
        ready.insert(int(bool(ready) and ready[0].status == PREEMPTED), loading)
    return ready


def restore(
    engine: "Engine",
    data: bytes,
    elapsed: float,
    limits: Limits,
    new_script: Callable[[Program, Any], "Script"],
    recorded: bool = False,
    with_traps: bool = False,
) -> "Script":
    """`new_script` makes one that has not run, of a program and its code.

    The rest tell whether the save is one of a recording's, and was of code `with_traps`.
    """
    script = None
    try:
        reader = GraphReader(engine, data, limits.memory)
        reader.recorded, reader.with_traps = recorded, with_traps
        origin, reloading = PROGRAM.read(reader)
        script = new_script(*values.code_for(reader, origin, reloading, limits.source))
        with collector_paused():
            _read(reader, script, _texts(origin), to_ticks(elapsed))
    except BaseException as error:
        if script is not None:
            engine.forget(script._instance)
        if isinstance(error, UNREADABLE):
            raise SaveError(envelope.DAMAGED) from error
        raise
    return script


def _read(reader: GraphReader, script: "Script", texts: list[str], past: int) -> None:
    instance = reader.instance = script._instance
    reader.binding = script.engine.binding(instance.language)
    reader.host = script.engine.host(instance.language)
    reader.catalogue = _catalogue(instance.language)
    reader.variables.update(script.variables)
    _give_variables(instance, reader.variables)
    code = instance.env.code
    reader.make_nodes(texts)
    copies = hosts.COPIES.read(reader)
    fields = {slot: spec.read(reader) for slot, spec in _FIELDS.items()}
    state, seed = reader.catalogue.stored.state.read(reader), _SEED.read(reader)
    now, unfinished, lent = tasks.TIME.read(reader), TEXT.read(reader), COUNT.read(reader)
    _CALLBACKS.read(reader)
    loading, ready = _LOADING.read(reader), _TASKS.read(reader)
    if reader.recorded:
        instance.variables = _VARIABLES.read(reader)
    if (count := reader.count()) > instance.max_tasks:
        raise SaveError(
            f"The saved script has more than its limit of {instance.max_tasks:,} tasks."
            " Restore it with larger `Limits`"
        )
    waiting = [tasks.read(reader) for _ in range(count)]
    reader.fill_nodes()
    env = fields["env"]
    require(env.code is code and env.successor is None)
    instance.copies = hosts.restored_copies(reader, copies)

    for slot, value in fields.items():
        setattr(instance, slot, value)
    instance.state, instance.output.unfinished = state, unfinished
    instance.seed = instance.seed if seed is None else seed
    instance.shift = now + past - instance.scheduler.clock.ticks()
    instance.retired = [it for it in reader.nodes if type(it) is Env and it.successor is env]
    instance.marshaller.lent_count = lent
    instance.charged += reader.paid
    if instance.asked_rate is not None:
        instance.ask_frame_rate(instance.asked_rate)
    tasks.enqueue(instance, waiting, ready, past)
    ended_well = loading is None or (loading.status == DONE and loading.error is None)
    script._loading = None if ended_well else loading


def _give_variables(instance: ScriptInstance, variables: dict[str, Any]) -> None:
    def give(fiber: Fiber) -> None:
        instance.variables = {n: instance.marshaller.give(fiber, it) for n, it in variables.items()}

    try:
        if variables:
            calling.complete(instance, give)
    except RunError as error:
        raise SaveError(f"The variables cannot be given to the script: {error}") from error
