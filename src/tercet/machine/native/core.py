"""The handlers that every language needs: all but those of fast paths."""

from tercet.machine.codegen import layout
from tercet.machine.codegen.abi import (
    CALL,
    DECLINED,
    DONE,
    ERROR,
    MISS,
    OWNED,
    PAYLOAD,
    POLL,
    REFERENCE_TAG,
    RESULT,
    SLOT_BYTES,
    SPARE_ARGUMENTS,
    Callee,
    Linkage,
    StackField,
)
from tercet.machine.codegen.emitter import Word
from tercet.machine.codegen.heap import reference
from tercet.machine.codegen.support.calls import is_past
from tercet.machine.codegen.support.writer import Routines, counting
from tercet.machine.native.format import (
    CHARGE_BYTES,
    MAX_CALLEES,
    MAX_SLOW_ARGUMENTS,
    SPECIALISED_COUNTS,
    WORD,
    Calling,
    Closing,
    RecordField,
    Slow,
)
from tercet.machine.native.writer import HandlerModule, HandlerWriter, place_of
from tercet.runtime.code import Env, Routine
from tercet.runtime.kinds import ANY, STR, TRUE, UNSET
from tercet.runtime.task import ELEMENT_BYTES, OBJECT_BYTES, RETURNS_PER_LOOK
from tercet.runtime.values import Cell, Closure

SPECIALISED_KINDS = (TRUE, STR, UNSET)
"""Branches on these have handlers of their own."""


def write(handlers: HandlerModule, routines: Routines) -> None:
    _write_moves(handlers)
    _write_variables(handlers)
    _write_control(handlers)
    _write_slow(handlers, routines)
    _write_closure(handlers)
    for count in (*SPECIALISED_COUNTS, None):
        _write_calls(handlers, count)
    _write_returns(handlers)


def _write_moves(handlers: HandlerModule) -> None:
    for key in ("move", "copy"):
        with handlers.define(key) as out:
            place, target = place_of(out, out.word(1)), out.word(2)
            tag, payload = out.load(place, 0, "slot"), out.load(place, PAYLOAD, "slot")
            if key == "move":
                out.store(0, place, 0, "slot")
            else:
                with out.when(out.has_tag(tag, OWNED)):
                    out.incref(payload)
            out.fill("%fp", target, tag, payload)
            out.go(out.after(3 * WORD))

    with handlers.define("drop") as out:
        out.release("%fp", out.word(1))
        out.go(out.after(2 * WORD))

    with handlers.define("append") as out:
        tail = out.word(2)
        place = place_of(out, out.op("and", tail, -2))
        text = out.op("add", "%fp", out.word(1))
        grown = out.support("append_text", "%stack", text, out.load(place, PAYLOAD, "slot"))
        with out.when(out.equal(grown, 0), likely=False):
            out.stop(ERROR)
        with out.when(out.has_tag(tail, 1)):
            out.release(place, 0)
        out.go(out.after(3 * WORD))


def _give_borrowed(out: HandlerWriter, address: Word, end: Word, then: Word | None = None) -> None:
    """Store an object of the heap to the target, empty the operand `then`, and go on."""
    value = out.unboxed(reference(address, ANY))
    is_reference = out.is_reference(value)
    with out.when(is_reference):
        out.incref(address)
    if then is not None:
        with out.when(out.has_tag(then, 1)):
            out.release("%fp", out.op("and", then, -2))
    tag = out.select(is_reference, REFERENCE_TAG | OWNED, value.tag)
    out.note_tag(tag, end)
    out.fill("%fp", out.word(-1, end), tag, out.payload(value))
    out.go(end)


def _write_variables(handlers: HandlerModule) -> None:
    def cell() -> str:
        return out.load(out.load("%stack", StackField.GLOBALS, "stack"), out.word(1), "")

    with handlers.define("global") as out:
        _give_borrowed(out, out.slot(cell(), Cell, "value"), out.after(4 * WORD))

    with handlers.define("cell") as out:
        _give_borrowed(out, cell(), out.after(4 * WORD))

    with handlers.define("captured") as out:
        operand = out.word(2)
        closure = out.load(out.op("add", "%fp", out.op("and", operand, -2)), PAYLOAD, "slot")
        _give_borrowed(out, out.load(closure, out.word(1), ""), out.after(5 * WORD), operand)

    with handlers.define("store") as out:
        failed, operand = out.label(), out.word(2)
        place = place_of(out, out.op("and", operand, -2))
        held = out.op("add", cell(), layout.slot_offset(Cell, "value"))
        out.replace(held, out.value_at(place), failed, lambda: None)
        with out.when(out.has_tag(operand, 1)):
            out.release(place, 0)
        out.go(out.after(3 * WORD))
        out.place(failed)
        out.stop(ERROR)


def _write_control(handlers: HandlerModule) -> None:
    for kind in (*SPECIALISED_KINDS, None):
        with handlers.define(f"branch {kind or ''}".rstrip()) as out:
            value, otherwise = out.value_at(place_of(out, out.word(1))), out.label()
            if kind is None:
                found = out.op("and", out.kind_of(value), out.word(2))
                out.require(out.compare("ne", found, 0), otherwise, None)
            else:
                out.expect(value, kind, otherwise, None)
            out.go(out.word(3))
            out.place(otherwise)
            out.go(out.word(4))

    with handlers.define("jump") as out:
        out.go(out.word(1))

    with handlers.define_cold("@spent") as out:
        out.fuel = out.support("refuel", "%stack", "%fuel")
        with out.when(out.compare("slt", out.fuel, 0)):
            out.stop(POLL)
        out.go(out.after(CHARGE_BYTES))

    with handlers.define("loop") as out:
        charge = out.word(1)
        _charge(out, out.word(2), charge)

    with handlers.define("charge") as out:
        _charge(out, out.word(1), "%pc")

    with handlers.define("stop") as out:
        out.stop(MISS)

    # The return address of a stack's outermost frame, and of one that optimised code has called.
    with handlers.define("finish") as out:
        out.stop(DONE)


def _charge(out: HandlerWriter, steps: Word, charge: Word) -> None:
    out.fuel = out.op("sub", "%fuel", steps)
    with out.when(out.compare("slt", out.fuel, 0), likely=False):
        out.tail("@spent", charge)
    out.go(out.op("add", charge, CHARGE_BYTES))


def _end_of(out: HandlerWriter, count: Word) -> str:
    return out.after(out.op("mul", out.op("add", count, 4), WORD))


def _operand(out: HandlerWriter, position: Word) -> str:
    return out.load(out.after(2 * WORD), out.op("mul", position, WORD), "code")


def _write_slow(handlers: HandlerModule, routines: Routines) -> None:
    # A handler cannot jump to the next while it has an array on the C stack.
    names = ("%pc", "%fp", "%stack", "%fuel", "%room", "%callee")
    with routines.define("call_with_operands", *names, gives=RESULT) as body:
        words = SPARE_ARGUMENTS + 2 * MAX_SLOW_ARGUMENTS
        array = body.let(f"ptrtoint ptr {body.local(f'[{words} x i64]')} to i64")
        argv = body.op("add", array, SPARE_ARGUMENTS * WORD)
        with counting(body, 0, body.load("%callee", Callee.COUNT, "")) as position:
            offset = body.op("mul", body.op("add", position, 2), WORD)
            operand = body.op("and", body.load("%pc", offset, "code"), -2)
            place = place_of(body, operand)
            value = (body.load(place, at, "slot") for at in (0, PAYLOAD))
            body.fill(argv, body.op("mul", position, SLOT_BYTES), *value)
        result = body.support("call", "%stack", "%fuel", "%room", "%callee", argv, gives=RESULT)
        body.end(f"ret {RESULT} {result}")

    with handlers.define("slow") as out:
        record = out.word(1)
        with out.when(out.equal(out.increase(-1, record, Slow.COUNTDOWN, "code"), 0), likely=False):
            out.stop(MISS, out.home())
        callee, home = out.op("add", record, Slow.CALLEE), out.home()
        # The function may run this instruction again, and have it rewritten.
        count, consumed = (
            out.load(callee, Callee.COUNT, ""),
            out.load(record, RecordField.CONSUMED, ""),
        )
        fuel = out.op("sub", "%fuel", out.load(record, RecordField.STEPS, "code"))
        args = ("%pc", "%fp", "%stack", fuel, "%room", callee)
        attributes = "noinline nounwind"
        given = out.call(
            "@tercet.support.call_with_operands", *args, gives=RESULT, attributes=attributes
        )
        tag, payload, out.fuel = out.parts(given)
        with out.when(out.equal(tag, 0), likely=False):
            out.stop(out.load("%stack", StackField.STATUS, "stack"), home)
        with (
            counting(out, 0, count) as position,
            out.when(out.has_tag(out.op("lshr", consumed, position), 1)),
        ):
            out.release("%fp", out.op("and", _operand(out, position), -2))
        _deliver(out, tag, payload, _end_of(out, count), "%fp", "%room")


def _deliver(
    out: HandlerWriter, tag: Word, payload: Word, end: Word, frame: Word, room: Word
) -> None:
    """Store the result of the instruction that ends at `end`, or drop it, and go on there."""
    target = out.word(-1, end)
    out.note_tag(tag, end)
    with out.when(out.has_tag(target, 1)):
        with out.when(out.has_tag(tag, OWNED)):
            out.decref(payload)
        out.go(end, frame, room)
    out.fill(frame, target, tag, payload)
    out.go(end, frame, room)


def _write_closure(handlers: HandlerModule) -> None:
    with handlers.define("closure") as out:
        record, failed = out.word(1), out.label()
        count, cls, routine = (
            out.load(record, at, "code") for at in (Closing.COUNT, Closing.CLASS, Closing.ROUTINE)
        )
        closure = out.support("new", cls)
        out.require(out.compare("ne", closure, 0), failed)
        size = out.op("mul", out.op("add", count, 2), ELEMENT_BYTES)
        out.allocated(out.op("add", size, OBJECT_BYTES))
        for name, value in (
            ("env", out.load("%stack", StackField.ENV, "stack")),
            ("routine", routine),
        ):
            out.incref(value)
            out.store(value, closure, layout.slot_offset(Closure, name), "reference")
        with counting(out, 0, count) as position:
            operand = _operand(out, position)
            place = place_of(out, out.op("and", operand, -2))
            at = out.op("add", out.op("mul", position, WORD), Closing.OFFSETS)
            boxed = out.box(out.value_at(place), failed)
            out.store(boxed, closure, out.load(record, at, "code"), "reference")
            with out.when(out.has_tag(operand, 1)):
                out.release(place, 0)
        end = _end_of(out, count)
        out.fill("%fp", out.word(-1, end), REFERENCE_TAG | OWNED, closure)
        out.go(end)
        out.place(failed)
        out.stop(ERROR)


def _write_calls(handlers: HandlerModule, count: int | None) -> None:
    suffix = "" if count is None else f" {count}"
    with handlers.define(f"call{suffix}") as out:
        record, refused = out.word(1), out.label()
        env = out.load("%stack", StackField.ENV, "stack")
        successor = out.load(env, layout.slot_offset(Env, "successor"), "reference")
        out.require(out.equal(successor, out.keep(None)), refused)
        _enter(out, record, out.load(record, Calling.LINKAGE, "code"), count, refused)
    if count == 0:
        return
    with handlers.define(f"call value{suffix}") as out:
        record, refused, missed = out.word(1), out.label(), out.label()
        callee = out.value_at(place_of(out, out.op("and", out.word(2), -2)))
        out.require(out.is_reference(callee), missed)
        base = out.load(out.type_of(callee.word), layout.TYPE_BASE, "fixed")
        out.require(out.equal(base, out.keep(Closure)), missed)
        routine, linkage = out.slot(callee.word, Closure, "routine"), out.local()
        out.set(linkage, out.load(record, Calling.LINKAGE, "code"))
        env = out.slot(callee.word, Closure, "env")
        same_env = out.equal(env, out.load("%stack", StackField.ENV, "stack"))
        with out.when(out.compare("ne", routine, out.load(record, Calling.ROUTINE, "code"))):
            found = out.load(out.slot(routine, Routine, "linkage"), layout.BYTEARRAY_START, "")
            shapes = out.load(found, Linkage.SHAPE, "code"), out.load(record, Calling.SHAPE, "code")
            out.require(out.equal(*shapes), missed)
            out.require(same_env, refused)
            _note_callee(out, record, routine, found)
            out.set(linkage, found)
        out.require(same_env, refused)
        _enter(out, record, out.get(linkage), count, refused)
        out.place(missed)
        out.tail("@miss")


def _note_callee(out: HandlerWriter, record: str, routine: str, linkage: str) -> None:
    done = out.label()
    with out.when(out.equal(out.load(record, Calling.ROUTINE, "code"), 0), likely=False):
        out.store(routine, record, Calling.ROUTINE, "code")
        out.store(linkage, record, Calling.LINKAGE, "code")
        out.jump(done)
    others = out.op("add", record, Calling.OTHERS)
    with counting(out, others, out.op("add", others, (MAX_CALLEES - 1) * WORD), WORD) as place:
        known = out.load(place, 0, "code")
        with out.when(out.either(out.equal(known, routine), out.equal(known, 0))):
            out.store(routine, place, 0, "code")
            out.jump(done)
    out.store(1, others, (MAX_CALLEES - 1) * WORD, "code")
    out.place(done)


def _enter(out: HandlerWriter, record: str, linkage: str, count: int | None, refused: str) -> None:
    slots = out.op("add", "%fp", SLOT_BYTES)
    frame = out.op("add", slots, out.load(linkage, Linkage.FRAME_BYTES, "code"))
    out.require(out.compare("ule", frame, out.load("%stack", StackField.END, "stack")), refused)
    out.require(out.compare("sgt", "%room", 0), refused)
    if count is None:
        with counting(out, 0, out.load(record, Calling.COUNT, "code")) as position:
            out.pass_on(_operand(out, position), slots, out.op("mul", position, SLOT_BYTES))
    for at in range(count or 0):
        out.pass_on(out.word(2 + at), slots, at * SLOT_BYTES)
    out.fill(frame, 0, 0, out.load(record, Calling.RESUME, "code"))
    out.increase(1, linkage, Linkage.CALLS, "code")
    out.go(out.load(linkage, Linkage.ENTRY, "code"), frame, out.op("sub", "%room", 1))
    out.place(refused)
    out.stop(CALL, out.home())


def _return(out: HandlerWriter, tag: Word, payload: Word, frame_bytes: Word) -> None:
    caller = out.op("sub", out.op("sub", "%fp", frame_bytes), SLOT_BYTES)
    _deliver(out, tag, payload, out.load("%fp", PAYLOAD, "slot"), caller, out.op("add", "%room", 1))


def _write_returns(handlers: HandlerModule) -> None:
    for key in ("return", "sweep"):
        with handlers.define(key) as out:
            with (
                out.when(out.negate(out.has_tag("%room", RETURNS_PER_LOOK - 1)), likely=False),
                out.when(is_past(out, 0.0), likely=False),
            ):
                out.stop(MISS)
            place, size = place_of(out, out.word(1)), out.word(2)
            tag, payload = out.load(place, 0, "slot"), out.load(place, PAYLOAD, "slot")
            with out.when(out.has_tag(tag, OWNED)):
                out.store(0, place, 0, "slot")
            if key == "sweep":
                out.support("release", out.op("sub", "%fp", size), "%fp", gives="void")
            _return(out, tag, payload, size)

    # In place of a charge. Its record holds the optimised code, and the size of the frame.
    with handlers.define("optimised") as out:
        record, declined = out.word(2), out.label()
        outer = out.load("%stack", StackField.LIMIT, "stack")
        end = out.load("%stack", StackField.END, "stack")
        window = out.op("add", "%fp", out.load("%stack", StackField.WINDOW, "stack"))
        nearer = out.select(out.compare("ult", window, end), window, end)
        limit = out.select(out.equal(outer, 0), nearer, outer)
        out.require(out.compare("ule", "%fp", limit), declined)
        out.store(limit, "%stack", StackField.LIMIT, "stack")
        function = out.load(record, 0, "code", "ptr")
        given = out.call(function, "%stack", "%fuel", "%room", "%fp", gives=RESULT)
        tag, payload, out.fuel = out.parts(given)
        out.store(outer, "%stack", StackField.LIMIT, "stack")
        out.require(out.compare("ne", tag, DECLINED), declined)
        with out.when(out.equal(tag, 0), likely=False):
            out.store(out.fuel, "%stack", StackField.FUEL, "stack")
            out.end(f"ret i64 {out.load('%stack', StackField.STATUS, 'stack')}")
        owned = out.select(out.has_tag(tag, REFERENCE_TAG), REFERENCE_TAG | OWNED, tag)
        _return(out, owned, payload, out.load(record, WORD, "code"))
        out.place(declined)
        _charge(out, out.word(1), "%pc")
