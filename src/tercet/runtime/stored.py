"""How a package says what of its state goes into a save. `docs/saving.md` describes the format.

A `Spec` is how one field is written and read, a `Form` is a class of objects that keep their
identity, and a `Step` is a continuation. Their names and the order of their fields are the stored
format: to change one, add another name and keep reading the old.

The bytes may have been altered, so reading checks all that later code relies on to end. A list or
dict of the engine's own is written in place, so that no script can come to hold it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from tercet.errors import Frame
from tercet.runtime.host import Host
from tercet.runtime.task import ELEMENT_BYTES, ENTRY_BYTES, OBJECT_BYTES
from tercet.runtime.values import MISSING
from tercet.source.text import Source, Span


class Writer(Protocol):
    instance: Any

    def token(self, scalar: float | str | bytes | None) -> None: ...

    def value(self, value: Any) -> None:
        """Write anything that a script can hold."""

    def values(self, values: Sequence[Any]) -> None:
        """Write a count, and so many values."""

    def node(self, target: Any, form: "Form | None" = None) -> None:
        """Write a reference, also to an object of the engine's own."""

    def frames(self, frames: Sequence[Any]) -> None: ...


class Reader(Protocol):
    instance: Any
    host: Host

    def token(self) -> Any: ...

    def count(self, price: int = ELEMENT_BYTES) -> int:
        """Read how many things follow, and pay `price` bytes for each."""

    def pay(self, size: int) -> None: ...

    def value(self, *, unset: bool = False) -> Any: ...

    def values(self) -> list[Any]: ...

    def table(self) -> dict[Any, Any]:
        """Read keys and then values, each as `values` does."""

    def node(self, form: "Form | None" = None) -> Any: ...

    def frames(self) -> list[Any]: ...

    def require_end(self, first: Any, slot: str) -> None:
        """Refuse unless following `slot` from `first` comes to an end."""


def require(condition: object) -> None:
    if not condition:
        raise ValueError("Tercet writes no such save")


class Spec(NamedTuple):
    write: Callable[[Writer, Any], None]
    read: Callable[[Reader], Any]


def checked(spec: Spec, test: Callable[[Any], object]) -> Spec:
    def read(reader: Reader) -> Any:
        require(test(value := spec.read(reader)))
        return value

    return Spec(spec.write, read)


def via(spec: Spec, saved: Callable[[Any], Any], restored: Callable[[Any], Any]) -> Spec:
    return Spec(lambda w, value: spec.write(w, saved(value)), lambda r: restored(spec.read(r)))


def constant(value: Any) -> Spec:
    """It is not stored, and comes back as `value`."""
    return Spec(lambda writer, _: None, lambda reader: value)


_TOKEN = Spec(lambda writer, value: writer.token(value), lambda reader: reader.token())
VALUE = Spec(lambda writer, value: writer.value(value), lambda reader: reader.value())
VALUES = Spec(lambda writer, values: writer.values(values), lambda reader: reader.values())
OR_UNSET = Spec(
    lambda writer, value: writer.token(b"") if value is MISSING else writer.value(value),
    lambda reader: reader.value(unset=True),
)
FRAMES = Spec(lambda writer, frames: writer.frames(frames), lambda reader: reader.frames())
FLAG = via(checked(_TOKEN, lambda value: type(value) is bool), bool, bool)
INT = checked(_TOKEN, lambda value: type(value) is int and value < 2**63)
COUNT = checked(_TOKEN, lambda value: type(value) is int and 0 <= value < 2**58)
REAL = via(checked(_TOKEN, lambda value: type(value) is float and value == value), float, float)
TEXT = checked(VALUE, lambda value: type(value) is str)
BYTES = via(checked(_TOKEN, lambda value: type(value) is bytes), bytes, bytearray)
ROOM = Spec(
    lambda writer, room: writer.token(writer.instance.room - room + 1),
    lambda reader: reader.instance.room - COUNT.read(reader) + 1,
)
"""How many more calls may nest. What is stored is the depth, since limits never are."""


def one_of(*choices: str) -> Spec:
    return via(TEXT, str, lambda text: choices[choices.index(text)])


def optional(spec: Spec) -> Spec:
    def write(writer: Writer, value: Any) -> None:
        writer.token(value is not None)
        if value is not None:
            spec.write(writer, value)

    return Spec(write, lambda reader: spec.read(reader) if FLAG.read(reader) else None)


def row(*specs: Spec, make: Callable[..., Any] = lambda *values: values) -> Spec:
    def write(writer: Writer, values: Sequence[Any]) -> None:
        for spec, value in zip(specs, values, strict=True):
            spec.write(writer, value)

    return Spec(write, lambda reader: make(*[spec.read(reader) for spec in specs]))


def series(
    spec: Spec, make: Callable[[Iterable[Any]], Any] = list, price: int = ELEMENT_BYTES
) -> Spec:
    def write(writer: Writer, values: Sequence[Any]) -> None:
        writer.token(len(values))
        for value in values:
            spec.write(writer, value)

    return Spec(write, lambda reader: make([spec.read(reader) for _ in range(reader.count(price))]))


def table(key: Spec, value: Spec) -> Spec:
    return via(series(row(key, value), price=ENTRY_BYTES), dict.items, dict)


def ordered_set(spec: Spec) -> Spec:
    return series(spec, dict.fromkeys, ENTRY_BYTES)


def ref(*classes: type) -> Spec:
    node = Spec(lambda writer, target: writer.node(target), lambda reader: reader.node())
    return checked(node, lambda target: isinstance(target, classes))


def shared(form: "Form") -> Spec:
    """A reference to an object whose class does not tell its form."""
    return Spec(lambda writer, target: writer.node(target, form), lambda reader: reader.node(form))


def write_table(writer: Writer, entries: dict[Any, Any]) -> None:
    writer.values([*entries])
    writer.values([*entries.values()])


TABLE = Spec(write_table, lambda reader: reader.table())
"""A dict of values, in place."""
ARGUMENTS = series(OR_UNSET, tuple)


class Form:
    """A class of objects. All are made from their heads first, and then filled, so cycles are safe.

    This one is made blank, and has a `Spec` for each slot. No script may hold one that is `inner`.
    `check` is called once all are filled.
    """

    has_head = False

    def __init__(
        self,
        name: str,
        cls: type,
        /,
        *,
        inner: bool = False,
        check: Callable[[Reader, Any], object] | None = None,
        **fields: Spec,
    ) -> None:
        self.name = name
        self.cls = cls
        self.inner = inner
        self.check = check
        self.fields = [*fields.items()]
        self.price = OBJECT_BYTES + 8 * len(fields)

    def head(self, writer: Writer, target: Any) -> None:
        """A head may refer to other objects, but only a few deep, and never in a circle."""

    def make(self, reader: Reader) -> Any:
        return self.cls.__new__(self.cls)  # type: ignore[call-overload]

    def write(self, writer: Writer, target: Any) -> None:
        for slot, spec in self.fields:
            spec.write(writer, getattr(target, slot))

    def fill(self, reader: Reader, target: Any) -> None:
        for slot, spec in self.fields:
            setattr(target, slot, spec.read(reader))


class Headed(Form):
    """Its objects are made, or found, from what `describe` says of them."""

    has_head = True

    def __init__(
        self,
        name: str,
        cls: type,
        spec: Spec,
        describe: Callable[[Any], Any],
        find: Callable[[Reader, Any], Any],
        /,
        **options: Any,
    ) -> None:
        super().__init__(name, cls, **options)
        self._spec, self._describe, self._find = spec, describe, find

    def head(self, writer: Writer, target: Any) -> None:
        self._spec.write(writer, self._describe(target))

    def make(self, reader: Reader) -> Any:
        return self._find(reader, self._spec.read(reader))


class Fields(Headed):
    """A `Record`, whose head tells its class."""

    def write(self, writer: Writer, target: Any) -> None:
        for slot in target.slots:
            OR_UNSET.write(writer, getattr(target, slot))

    def fill(self, reader: Reader, target: Any) -> None:
        reader.pay(ELEMENT_BYTES * len(target.slots))
        for slot in target.slots:
            setattr(target, slot, reader.value(unset=True))


def named(name: str, cls: type, **objects: Any) -> Form:
    """A class that has only these objects."""
    names = {id(target): key for key, target in objects.items()}
    return Headed(name, cls, TEXT, lambda target: names[id(target)], lambda _, key: objects[key])


def ending(*slots: str) -> Callable[[Reader, Any], None]:
    """Return the check that following each of `slots` comes to an end."""

    def check(reader: Reader, target: Any) -> None:
        for slot in slots:
            reader.require_end(target, slot)

    return check


Function = Callable[..., Any] | None


class Step(NamedTuple):
    """A `Continuation` by its functions or, if `first` is set, the `Deferred` that begins a task.

    Those that are methods belong to one `owner`. Its state may leave out the last of `state`.
    """

    name: str
    on_value: Function = None
    state: tuple[Spec, ...] = ()
    owner: Spec | None = None
    on_fault: Function = None
    cleanup: Function = None
    first: Function = None


class Stored(NamedTuple):
    """All that one language keeps."""

    forms: Sequence[Form]
    steps: Sequence[Step]
    state: Spec
    """Of `Instance.state`."""
    task_state: Spec = constant(None)
    origin: Spec = constant(None)
    """Of `Handed.origin`."""
    frames: Sequence[Form] = ()
    """The language's own entries of `Task.frames`. They are written in place."""


def driver(cls: type, **fields: Any) -> Form:
    def find(reader: Reader, _: None) -> Any:
        return reader.instance.driver

    return Headed("driver", cls, constant(None), id, find, inner=True, **fields)


def _frame(function: str, source: Source, start: int, end: int) -> Frame:
    require(start <= end <= len(source.text))
    return Frame(function, Span(source, start, end))


TRACE = series(
    via(
        row(TEXT, ref(Source), COUNT, COUNT, make=_frame),
        lambda frame: (frame.function, frame.span.source, frame.span.start, frame.span.end),
        lambda frame: frame,
    )
)
"""The frames of an error."""
