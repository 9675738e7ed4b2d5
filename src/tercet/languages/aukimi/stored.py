"""What an aukimi script keeps in a save."""

from typing import Any

from tercet.languages.aukimi.driver import AukimiDriver
from tercet.languages.aukimi.library import system
from tercet.languages.aukimi.values import places, types
from tercet.languages.aukimi.values.access import MAX_ELEMENTS
from tercet.languages.aukimi.values.objects import NOWHERE, Array, Chain, Handle, List, Map, Struct
from tercet.languages.aukimi.values.schemas import Description, schema_for
from tercet.languages.aukimi.values.types import ArrayType, ChainType, RecordType, Schema, Type
from tercet.runtime import stored
from tercet.runtime.code import Env
from tercet.runtime.stored import (
    ARGUMENTS,
    COUNT,
    FLAG,
    INT,
    REAL,
    TEXT,
    VALUE,
    VALUES,
    Fields,
    Form,
    Headed,
    Reader,
    Spec,
    Step,
    Stored,
    Writer,
    checked,
    optional,
    ref,
    require,
    row,
    series,
)
from tercet.runtime.task import Task, report_fault
from tercet.runtime.values import Cell

_CLASS_BYTES = 4096
_FIELD_BYTES = 512
_DIMENSIONS = checked(COUNT, lambda count: count <= 2000)
_PLAIN_TYPES = {
    each.name: each
    for each in (*types.BUILT_IN.values(), types.UNTYPED, types.UNTYPED_TEXT, types.SPRITE)
}
_TYPE, _TASK, _DRIVER = ref(Type), ref(Task), ref(AukimiDriver)


def _schema(reader: Reader, description: Description) -> Schema:
    for _, shape in description:
        require(len({name.lower() for name, *_ in shape}) == len(shape))
        for _, _, dimensions, sizes in shape:
            require(len(sizes) <= dimensions and max(sizes, default=0) <= MAX_ELEMENTS)
            reader.pay(dimensions * dimensions)
    return schema_for(description, lambda record, field: require(False))


def _describe_type(kind: Type) -> tuple[Any, ...]:
    noun, dimensions = "", 0
    if isinstance(kind, ChainType):
        noun, kind = kind.layout.noun, kind.element
    while isinstance(kind, ArrayType):
        dimensions, kind = dimensions + 1, kind.element
    return kind.schema if isinstance(kind, RecordType) else None, kind.name, dimensions, noun


def _type(reader: Reader, head: tuple[Schema | None, str, int, str]) -> Type:
    schema, name, dimensions, noun = head
    kind = _PLAIN_TYPES[name] if schema is None else schema.records[name.lower()]
    reader.pay(dimensions * dimensions)
    for _ in range(dimensions):
        kind = kind.array
    return kind if not noun else kind.list_of if noun == "list" else kind.map_of


class _Arrays(Form):
    def write(self, writer: Writer, target: Any) -> None:
        writer.node(target.element)
        writer.values(target)

    def fill(self, reader: Reader, target: Any) -> None:
        target.element = _TYPE.read(reader)
        target += reader.values()


class _Handles(Headed):
    """The one that leads nowhere is shared by all scripts, and so is never filled."""

    def write(self, writer: Writer, target: Any) -> None:
        if target is not NOWHERE:
            super().write(writer, target)

    def fill(self, reader: Reader, target: Any) -> None:
        if target is not NOWHERE:
            super().fill(reader, target)


def _check_chain(reader: Reader, chain: Chain) -> None:
    chain.initial, chain.prototype = chain.element.initial, chain.element.prototype
    unseen = {*range(1, len(chain.cells))}
    require(len(chain.cells) == len(chain.after) == len(chain.before))
    slot, order = 0, []
    while True:
        require(chain.before[chain.after[slot]] == slot)
        if not (slot := chain.after[slot]):
            break
        unseen.remove(slot)
        order.append(slot)
    slot = chain.free
    while slot:
        unseen.remove(slot)
        slot = chain.after[slot]
    require(not unseen and chain.size == len(order) and chain.at in (0, *order))
    if isinstance(chain, Map):
        chain.slots = {chain.keys[slot]: slot for slot in order}
        require(len(chain.slots) == chain.size)
    else:
        assert isinstance(chain, List)
        require(len(chain.saved) % 5 == 0 and -1 <= chain.position <= chain.size)
        require(all(-1 <= position < MAX_ELEMENTS for position in chain.saved[2::5]))


def _chain(name: str, cls: type[Chain], **more: Any) -> Form:
    return Form(
        name, cls, check=_check_chain, element=_TYPE, cells=series(ref(Cell)), after=series(COUNT),
        before=series(COUNT), at=COUNT, position=INT, size=COUNT, removed=COUNT, free=COUNT, **more,
    )  # fmt: skip


def _link(name: str, cls: type, key: Spec) -> Form:
    return Form(name, cls, check=_check_link, owner=VALUE, key=key)


def _check_link(reader: Reader, link: places.Link) -> None:
    reader.require_end(link, "owner")


_FIELD = row(TEXT, TEXT, _DIMENSIONS, series(COUNT, tuple))
_DESCRIPTION = series(row(TEXT, series(_FIELD, tuple, _FIELD_BYTES)), tuple, _CLASS_BYTES)
_FRAME_NUMBER = Spec(
    lambda writer, frame: writer.token(frame == writer.instance.clock.frame),
    lambda reader: reader.instance.clock.frame if FLAG.read(reader) else -1,
)

STORED = Stored(
    forms=[
        Headed("schema", Schema, _DESCRIPTION, lambda each: each.description, _schema, inner=True),
        Headed(
            "type",
            Type,
            row(optional(ref(Schema)), TEXT, _DIMENSIONS, stored.one_of("", "list", "map")),
            _describe_type,
            _type,
            inner=True,
        ),
        Fields("record", Struct, ref(RecordType), lambda it: it.type, lambda _, it: it.layout()),
        _Arrays("array", Array),
        _Handles(
            "handle",
            Handle,
            FLAG,
            lambda handle: handle is NOWHERE,
            lambda _, nowhere: NOWHERE if nowhere else Handle(None, None),
            place=VALUE,
            type=optional(_TYPE),
        ),
        _chain("linked list", List, saved=VALUES),
        _chain("map", Map, keys=series(TEXT)),
        _link("element", places.ElementLink, COUNT),
        _link("field", places.FieldLink, TEXT),
        _link("typed place", places.TypedLink, _TYPE),
        Form(
            "state",
            system.State,
            inner=True,
            timer=REAL,
            last_id=COUNT,
            tasks=stored.table(COUNT, _TASK),
        ),
        stored.driver(
            AukimiDriver,
            _started=FLAG,
            _frames=optional(_TASK),
            _slow_frames=COUNT,
            _owed=checked(REAL, lambda seconds: -1 <= seconds <= 1),
        ),
    ],
    steps=[
        Step("start", AukimiDriver._start, (FLAG,), _DRIVER),
        Step("started", AukimiDriver._let_frames_run, (), _DRIVER),
        Step("first frame", None, (_FRAME_NUMBER,), _DRIVER, first=AukimiDriver._first_frame),
        Step("frame", AukimiDriver._frame, (), _DRIVER),
        Step("fixed update", AukimiDriver._fixed_update, (), _DRIVER),
        Step("updated", AukimiDriver._judge_update, (REAL,), _DRIVER),
        Step("late update", AukimiDriver._late_update, (), _DRIVER),
        Step("next frame", AukimiDriver._next_frame, (), _DRIVER),
        Step("stage", None, (TEXT,), _DRIVER, first=AukimiDriver._on_frame),
        Step("report", on_fault=report_fault),
        Step("sleep", system._sleep_until, (REAL,)),
        Step("end of sleep", system._pass_frame, (REAL,)),
        Step("task", None, (COUNT, ref(Env), TEXT, ARGUMENTS), first=system._run_task),
        Step("end of task", None, (COUNT,), cleanup=system._forget_task),
    ],
    state=ref(system.State),
)
