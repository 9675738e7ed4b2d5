"""How the host's objects, callbacks and unfinished calls are stored."""

from collections.abc import Mapping, Sequence, Set
from itertools import count
from operator import index
from typing import TYPE_CHECKING, Any

from tercet.errors import SaveError
from tercet.interop.callbacks import Lent
from tercet.interop.copies import Copies, Copy
from tercet.interop.marshal import MAX_DEPTH, describe
from tercet.interop.shapes import NOTHING, FunctionShape, Shape, options_of
from tercet.interop.signatures import Signature, after_recorded_wait
from tercet.interop.waits import Wait
from tercet.runtime import stored
from tercet.runtime.errors import Fault
from tercet.runtime.host import HostObject
from tercet.runtime.requests import Continuation, Outcome
from tercet.runtime.stored import COUNT, TEXT, VALUE, Form, Headed, Spec, Step, ref, require, row
from tercet.runtime.task import OBJECT_BYTES
from tercet.runtime.values import MISSING
from tercet.scheduler.fiber import Fiber
from tercet.source.text import clip

if TYPE_CHECKING:
    from tercet.embed.saving.graph import GraphReader, GraphWriter

_MAX_KEY_PARTS = 16
_numbers = count(1)
SIGNATURE = ref(Signature)


def simplified(writer: "GraphWriter", value: Any) -> Any:
    """Give what stands for a value that the host has passed to a task that has yet to begin."""
    marshaller = writer.instance.marshaller
    for _ in range(MAX_DEPTH):
        if (exposed := marshaller.exposure_of(type(value))) is not None:
            return marshaller.wrap(value, exposed)
        if (simplify := marshaller.api.types.simplifier(type(value))) is None:
            break
        value = simplify(value)
    if value is None or type(value) is bool:
        return value
    if isinstance(value, list | tuple | Set):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    whole = hasattr(type(value), "__index__") and not hasattr(type(value), "__len__")
    if whole and -(2**63) <= (number := int(index(value))) < 2**63:
        return number
    raise SaveError(
        f"A task has been given {describe(value)}, which cannot be saved."
        " Step the engine first, or let its class cross with Api.expose or Api.convert"
    )


def number_of(wrapper: HostObject) -> int:
    """Return what recordings know one of the host's objects by."""
    wrapper.number = wrapper.number or next(_numbers)
    return wrapper.number


class _Objects(Form):
    """By its key or, if its class has none, as the value of a declared variable."""

    has_head = True

    def head(self, writer: Any, target: Any) -> None:
        exposed, script = target.exposed, writer.instance.script()
        TEXT.write(writer, exposed.name)
        if writer.recorded:
            writer.token(-1)
            writer.token(number_of(target))
            return
        if exposed.save is None:
            name = next((n for n, it in script.variables.items() if it is target.target), None)
            if name is None:
                raise SaveError(
                    f"The script holds a {exposed.name}, which cannot be saved."
                    f" Give `api.expose({exposed.name}, ...)` a save= and a restore="
                )
            writer.token(None)
            TEXT.write(writer, name)
            return
        try:
            key = exposed.save(target.target)
        except Exception as error:
            raise SaveError(f"The save= of {exposed.name} failed: {error!r}") from error
        parts = key if type(key) is tuple else (key,)
        if len(parts) > _MAX_KEY_PARTS or not all(map(_is_key, parts)):
            raise SaveError(
                f"The save= of {exposed.name} gave {describe(key)}."
                " Have it give text, bytes, a whole number of 64 bits, or a short tuple of those"
            )
        writer.token(len(parts) if type(key) is tuple else -1)
        for part in parts:
            writer.token(part)

    def make(self, reader: Any) -> Any:
        marshaller, name, size = reader.instance.marshaller, TEXT.read(reader), reader.token()
        classes = {cls: it for cls, it in marshaller.classes.items() if it.name == name}
        if size is None:
            target = reader.variables.get(name := TEXT.read(reader))
            if (exposed := marshaller.exposure_of(type(target))) not in classes.values():
                raise SaveError(f"The script holds `{clip(name, 80)}`. Pass one like the last")
            return marshaller.wrap(target, exposed)
        require(size <= _MAX_KEY_PARTS)
        parts = [reader.token() for _ in range(1 if size < 0 else size)]
        require(all(map(_is_key, parts)))
        key = parts[0] if size < 0 else tuple(parts)
        cls, exposed = next((each for each in classes.items() if each[1].restore), (None, None))
        if cls is None or exposed is None:
            raise SaveError(f"The script holds a {clip(name, 80)}. Expose that with a restore=")
        try:
            target = exposed.restore(key)
        except Exception as error:
            raise SaveError(f"The restore= of {name} failed for {clip(repr(key), 80)}") from error
        if not isinstance(target, cls):
            raise SaveError(f"The restore= of {name} gave {describe(target)}")
        return marshaller.wrap(target, marshaller.exposure_of(type(target)))


def _is_key(part: Any) -> bool:
    return type(part) in (str, bytes) or (type(part) is int and -(2**63) <= part < 2**63)


def _callback_results(signatures: Mapping[str, Signature]) -> dict[str, Shape]:
    return {
        f"{key} {parameter.name}": shape.result
        for key, signature in signatures.items()
        for parameter in signature.parameters
        for shape in options_of(parameter.shape)
        if isinstance(shape, FunctionShape)
    }


class _Callbacks(Form):
    """What its result must fit is stored as a parameter that asks for the same."""

    has_head = True

    def head(self, writer: Any, target: Any) -> None:
        if not target.belongs_to(writer.instance):
            raise SaveError(
                "A task has been given another script's callback. Step the engine first"
            )
        results = _callback_results(writer.binding.signatures if writer.binding else {})
        writer.token(target.id)
        writer.value(target.value)
        writer.catalogue.stored.origin.write(writer, target.origin)
        writer.value(next((name for name, it in results.items() if it is target.result), None))

    def make(self, reader: Any) -> Any:
        number, value = COUNT.read(reader), reader.value()
        origin = reader.catalogue.stored.origin.read(reader)
        results = _callback_results(reader.binding.signatures if reader.binding else {})
        reader.pay(8 * OBJECT_BYTES)
        return reader.instance.marshaller.relend(number, value, origin, results.get(reader.value()))


def _signature(reader: Any, key: str) -> Signature:
    found: Signature | None = reader.binding and reader.binding.signatures.get(key)
    if found is None:
        raise SaveError(f"The script waits in `{clip(key, 80)}`, which this Api does not offer")
    return found


# A call of an async function becomes one of these three.


def _returned(task: Fiber, _: None, signature: Signature, value: Any) -> Any:
    return signature.given(task, value)


def _repeat(task: Fiber, _: None, signature: Signature, args: Sequence[Any]) -> Outcome:
    if signature.repeatable is None:
        _interrupted(task, None, signature)
    given = [
        each if each is MISSING else task.instance.marshaller.give(task, each) for each in args
    ]
    assert signature.repeatable is not None
    return signature.call(task, signature.repeatable, given)


def _interrupted(task: Fiber, _: None, signature: Signature) -> None:
    raise Fault(
        f"The script was saved in a call of `{signature.name}`, which may have had its effect",
        "Catch this, and ask the host. A function that is `repeatable` is called again instead",
    )


def in_place_of_call(after: Continuation, future: Any, recorded: bool) -> Continuation:
    """Return what to store for a wait on `future`, given the continuation that takes its result."""
    signature, args = after.state
    stand_in = Continuation(None, (signature,), _interrupted)
    if recorded:
        stand_in.on_value = after_recorded_wait
    elif future.done() and not future.cancelled() and future.exception() is None:
        value = future.result()
        waits = isinstance(value, Wait) or hasattr(type(value), "__await__")
        if not waits and (signature.result is NOTHING or signature.result.holds(value)):
            kept = None if signature.result is NOTHING else value
            stand_in = Continuation(None, (signature, kept), _returned)
    if stand_in.on_value is _interrupted and args is not None:
        defaults = [each.default for each in signature.parameters] + [MISSING] * len(args)
        given = [MISSING if it is usual else it for it, usual in zip(args, defaults, strict=False)]
        stand_in = Continuation(None, (signature, given), _repeat)
    stand_in.room = after.room
    return stand_in


def _write_copies(writer: Any, copies: Copies | None) -> None:
    needed = [each for each in copies or () if each.is_held() or each.may_have_changed()]
    _COPIES.write(writer, [(*each.land.args, each.value, each.snapshots()) for each in needed])


def restored_copies(reader: "GraphReader", rows: list[Any]) -> Copies | None:
    copies = Copies()
    for owner, attribute, value, snapshots in rows:
        storage = reader.instance.language.storage
        require(attribute in owner.exposed.labels and snapshots[0][0] is value)
        require(all(type(storage(each)) is type(was) for each, was in snapshots))
        copies.keep(copy := Copy(value, storage, owner.exposed.lander(owner, attribute), snapshots))
        reader.pay(8 * copy.weight)
    return copies or None


_COPIES = stored.series(
    row(ref(HostObject), TEXT, VALUE, stored.series(row(VALUE, ref(list, dict))))
)
COPIES = Spec(_write_copies, _COPIES.read)
"""The script's copies of the host's containers, to which it may yet write."""

FORMS = [
    _Objects("object", HostObject),
    _Callbacks("callback", Lent),
    Headed("function", Signature, TEXT, lambda each: each.key, _signature, inner=True),
]
STEPS = [
    Step("returned", _returned, (SIGNATURE, VALUE)),
    Step("repeat", _repeat, (SIGNATURE, stored.ARGUMENTS)),
    Step("recorded wait", after_recorded_wait, (SIGNATURE,)),
    Step("interrupted", _interrupted, (SIGNATURE,)),
]
