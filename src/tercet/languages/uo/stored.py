"""What a uo script keeps in a save."""

from heapq import heapify
from itertools import islice
from operator import length_hint
from typing import Any

from tercet.languages.uo import driver
from tercet.languages.uo.library import files, timing
from tercet.languages.uo.values import entering, events, loops, objects, records, timers, waits
from tercet.languages.uo.values.events import Event, Inbox
from tercet.languages.uo.values.program import Parameter, Procedure
from tercet.languages.uo.values.resources import Resource
from tercet.languages.uo.values.run import Generator, Run, ScriptState
from tercet.languages.uo.values.schedule import Schedule
from tercet.languages.uo.values.tasks import ScriptTask, Tasks, Turn, complete
from tercet.languages.uo.values.timers import ScriptTimer, Timers
from tercet.runtime import stored
from tercet.runtime.code import Env
from tercet.runtime.stored import (
    ARGUMENTS,
    BYTES,
    COUNT,
    FLAG,
    INT,
    REAL,
    ROOM,
    TEXT,
    VALUE,
    Fields,
    Form,
    Headed,
    Reader,
    Step,
    Stored,
    Writer,
    checked,
    constant,
    ending,
    one_of,
    optional,
    ordered_set,
    ref,
    require,
    row,
    series,
    shared,
    table,
)
from tercet.runtime.task import Task
from tercet.runtime.values import Cell

_FIELD_BYTES = 512
_CLASS_BYTES = 4096
_ENV, _TASK, _RUN, _SCHEDULE = ref(Env), ref(Task), ref(Run), ref(Schedule)
_JOB, _TIMER, _EVENT, _PROCEDURE = ref(ScriptTask), ref(ScriptTimer), ref(Event), ref(Procedure)
_SERVICE, _TIMERS, _INBOX = ref(Timers, Inbox, Tasks), ref(Timers), ref(Inbox)
_STAMP = optional(ref(Cell))
_REGAINED = checked(INT, lambda frames: abs(frames) <= 10_000)
_PARAMETERS = series(row(TEXT, TEXT, FLAG, FLAG, FLAG, make=Parameter), tuple, _FIELD_BYTES)
_BASES = {"Structure": objects.Structure, "Class": objects.ClassInstance}


def _describe_procedure(it: Procedure) -> tuple[Any, ...]:
    return it.key, it.name, it.parameters, it.is_function, it.is_async, it.public


def _procedure(reader: Reader, head: tuple[Any, ...]) -> Any:
    key, name, parameters, is_function, is_async, public = head
    own = getattr(reader.instance.env.code.by_key.get(key), "info", None)
    if own is not None and _describe_procedure(own) == head:
        return own
    return Procedure(
        key, name, parameters, is_function=is_function, is_async=is_async, public=public
    )


def _event(reader: Reader, head: tuple[str, tuple[Parameter, ...], bool]) -> Event:
    name, parameters, from_game = head
    return events.GAME_EVENTS[name.lower()] if from_game else events.declared(name, parameters)


def _describe_class(cls: type[objects.Composite]) -> tuple[Any, ...]:
    return "Structure" if issubclass(cls, objects.Structure) else "Class", cls.type_name, cls.fields


def _class(reader: Reader, head: tuple[str, str, tuple[objects.Field, ...]]) -> type:
    reader.pay(_CLASS_BYTES)
    return records._interned(_BASES[head[0]], *head[1:])


class _Subscriptions(Form):
    """Its keys are numbers that mean nothing in another process."""

    _SPEC = table(_EVENT, series(_PROCEDURE))

    def write(self, writer: Writer, target: Any) -> None:
        found = {events.with_key(key): handlers for key, handlers in target.items()}
        found.pop(None, None)
        self._SPEC.write(writer, found)

    def fill(self, reader: Reader, target: Any) -> None:
        target.update((event.key, found) for event, found in self._SPEC.read(reader).items())


class _DictionaryWalks(Form):
    """Its iterators are stored as the count of what they have left."""

    def write(self, writer: Writer, target: Any) -> None:
        super().write(writer, target)
        writer.token(length_hint(target.keys))

    def fill(self, reader: Reader, target: Any) -> None:
        super().fill(reader, target)
        target.keys = COUNT.read(reader)


def _place_walk(reader: Reader, walk: Any) -> None:
    entries = walk.owner.table
    passed = max(len(entries) - walk.keys, 0)
    walk.keys, walk.values = iter(entries), iter(entries.values())
    for each in (walk.keys, walk.values):
        next(islice(each, passed, passed), None)


def _order_delays(reader: Reader, tasks: Tasks) -> None:
    tasks.ends = [*tasks.delays]
    heapify(tasks.ends)


def _place_turn(reader: Reader, turn: Turn) -> None:
    turn.job.base = turn


def _check_list(reader: Reader, items: objects.List) -> None:
    require(items.head <= len(items.items))


_CLASS = Headed(
    "class",
    type,
    row(
        one_of(*_BASES),
        TEXT,
        series(row(TEXT, TEXT, FLAG, FLAG, make=objects.Field), tuple, _FIELD_BYTES),
    ),
    _describe_class,
    _class,
    inner=True,
)
_SUBSCRIPTIONS = _Subscriptions("subscriptions", dict, inner=True)
_TIE = Form("tie", Cell, inner=True, value=optional(_RUN))
_FAILURE = row(TEXT, TEXT, stored.TRACE, constant(None))

# fmt: off
STORED = Stored(
    forms=[
        Form("List", objects.List, check=_check_list, items=stored.VALUES, head=COUNT,
             stamp=_STAMP),
        Form("Dictionary", objects.Dictionary, table=stored.TABLE, stamp=_STAMP),
        Form("Entry", objects.Entry, key=VALUE, value=VALUE),
        stored.named("boolean", objects.JsonBoolean, true=objects.JSON_TRUE,
                     false=objects.JSON_FALSE),
        stored.named("null", objects.JsonNull, json=objects.JSON_NULL, host=objects.HOST_NULL),
        Fields("record", objects.Composite, shared(_CLASS), type, lambda _, cls: cls()),
        Headed("procedure", Procedure, row(TEXT, TEXT, _PARAMETERS, FLAG, FLAG, FLAG),
               _describe_procedure, _procedure),
        Headed("event", Event, row(TEXT, _PARAMETERS, FLAG),
               lambda it: (it.name, it.parameters, it.from_game), _event, inner=True),
        Form("list walk", loops._ListWalk, owner=ref(objects.List), stamp=_STAMP),
        _DictionaryWalks("dictionary walk", loops._DictionaryWalk, check=_place_walk,
                         owner=ref(objects.Dictionary), stamp=_STAMP),
        Form("File", files.File, path=TEXT, mode=one_of("", "Open", "Create"), text=TEXT,
             position=COUNT, lines=BYTES, unsaved=FLAG),
        Form("MemoryStream", files.MemoryStream, data=optional(BYTES), position=COUNT),
        Form("timer", ScriptTimer, owner=optional(_TIMERS), interval=COUNT, handler=_PROCEDURE,
             repeating=FLAG, enabled=FLAG, deadline=REAL, starts=COUNT),
        Form("job", ScriptTask, check=ending("awaited", "earlier"), owner=ref(Tasks),
             status=one_of("pending", "done", "failed", "cancelled"), value=VALUE,
             failure=optional(_FAILURE), waiter=optional(_JOB), earlier=optional(_JOB),
             awaited=optional(_JOB), base=constant(None), frames=optional(stored.FRAMES),
             env=optional(_ENV), room=ROOM),
        Form("generator", Generator, state=INT),
        Form("state", ScriptState, inner=True, at_prompt=constant(False), runs=ordered_set(_RUN),
             shared=optional(_ENV), writers=series(ref(files.File), tuple),
             generator=optional(ref(Generator))),
        Form("run", Run, inner=True, task=_TASK, env=_ENV, handlers=shared(_SUBSCRIPTIONS),
             initialising=FLAG, raises=COUNT, looks=COUNT, schedule=optional(_SCHEDULE),
             resources=optional(ordered_set(ref(Resource))), tie=optional(shared(_TIE))),
        Form("schedule", Schedule, inner=True, task=_TASK, env=_ENV, current=optional(_JOB),
             tasks=optional(ref(Tasks)), services=series(_SERVICE), busy=series(_SERVICE),
             ahead=REAL),
        Form("timers", Timers, inner=True, schedule=_SCHEDULE, timers=ordered_set(_TIMER),
             soonest=optional(REAL)),
        Form("inbox", Inbox, inner=True, schedule=_SCHEDULE, next_pass=REAL,
             handlers=table(_EVENT, series(_PROCEDURE)), queues=table(_EVENT, series(ARGUMENTS))),
        Form("jobs", Tasks, inner=True, check=_order_delays, schedule=_SCHEDULE,
             live=ordered_set(_JOB), delays=table(INT, series(_JOB)), ready=series(_JOB),
             regained=_REGAINED),
        stored.driver(driver.Runner),
        _CLASS, _SUBSCRIPTIONS, _TIE,
    ],
    frames=[
        Form("turn", Turn, check=_place_turn, job=_JOB, first=constant(None), more=COUNT,
             outer=optional(_JOB), regained=_REGAINED, room=ROOM),
    ],
    steps=[
        Step("run", None, (_RUN, optional(_RUN)), cleanup=entering._end),
        Step("conclude", entering.conclude),
        Step("initialised", entering._initialised),
        Step("enter", entering.enter, (_PROCEDURE, ARGUMENTS, FLAG)),
        Step("handle", driver._run_in, (_PROCEDURE, ARGUMENTS)),
        Step("share", driver._share, (_ENV,)),
        Step("complete", complete),
        Step("Now", timing._whole_milliseconds),
        Step("Timer", timing._seconds),
        Step("Wait(0)", timing._wait_no_time),
        Step("time out", waits._time_out, (COUNT, REAL)),
        Step("checkpoint", Schedule._ring, (), _SCHEDULE),
        Step("serve", Schedule.serve, (), _SCHEDULE),
        Step("serve each", Schedule._serve_each, (series(_SERVICE), COUNT), _SCHEDULE),
        Step("served", None, (_SERVICE,), _SCHEDULE, cleanup=Schedule._served),
        Step("Wait", Schedule._wait_until, (REAL, FLAG), _SCHEDULE),
        Step("next event", Inbox._serve_next, (series(_EVENT),), _INBOX),
        Step("deliver", Inbox._deliver, (_EVENT, COUNT), _INBOX),
        Step("delivering", None, (_EVENT,), _INBOX, on_fault=Inbox._failed),
        Step("notify", events._notify, (_ENV, series(_PROCEDURE), ARGUMENTS)),
        Step("next timer", Timers._fire_next, (series(row(_TIMER, REAL)),), _TIMERS),
        Step("fired", Timers._fired, (_TIMER, COUNT), _TIMERS, on_fault=timers._failed),
        Step("firing", None, (), _TIMERS, cleanup=Timers._find_soonest),
    ],
    state=ref(ScriptState),
    task_state=optional(_RUN),
    origin=row(optional(shared(_TIE)), FLAG),
)
# fmt: on
