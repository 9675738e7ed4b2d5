"""Calls between machine code and Python, and the errors that come out of them."""

from tercet.backends.native import bridge, layout
from tercet.backends.native.abi import (
    ARGUMENT_BYTES,
    COMMON,
    ERROR_TAG,
    REFERENCE_TAG,
    RESULT,
    STACK_BYTES,
    Callee,
    Context,
    Flags,
)
from tercet.backends.native.emitter import Word
from tercet.backends.native.heap import COUNTED, Heap, integer
from tercet.backends.native.support.writer import Routines, counting, return_if
from tercet.runtime import kinds
from tercet.runtime.kinds import ANY
from tercet.runtime.legs import Leg
from tercet.runtime.task import Task

# Where a script's own arguments start in a call of an `Entry`.
_LEADING = 3


def write(routines: Routines) -> None:
    _write_meter(routines)
    _write_errors(routines)
    _write_apply(routines)
    _write_invoke(routines)
    _write_leave(routines)
    _write_enter(routines)


def _call_python(out: Heap, function: object, *args: Word) -> str:
    array = out.let(f"ptrtoint ptr {out.local(f'[{len(args)} x i64]')} to i64")
    for position, arg in enumerate(args):
        out.store(arg, array, position * layout.WORD, "")
    return out.c("PyObject_Vectorcall", out.keep(function), array, len(args), 0)


def _task_int(out: Heap, task: str, name: str) -> str:
    return out.int_value(out.slot(task, Task, name))


def _write_meter(routines: Routines) -> None:
    # Hand the fuel and the count of bytes to the task, where Python code expects them.
    with routines.define("settle", "%context", "%fuel") as out:
        task = out.load("%context", Context.TASK, "context")
        out.support("set_int", out.op("add", task, layout.slot_offset(Task, "fuel")), "%fuel")
        allocated = out.load("%context", Context.ALLOCATED, "context")
        with out.when(out.compare("ne", allocated, 0)):
            out.store(0, "%context", Context.ALLOCATED, "context")
            total = out.op("add", _task_int(out, task, "allocated"), allocated)
            out.support(
                "set_int", out.op("add", task, layout.slot_offset(Task, "allocated")), total
            )
        out.end("ret i64 0")

    # If memory runs out here the old number stays, which only the meter could notice.
    with routines.define("set_int", "%address", "%value") as out:
        failed = out.label()
        out.replace("%address", integer("%value"), failed, lambda: None)
        out.end("ret i64 0")
        out.place(failed)
        out.c("PyErr_Clear", gives="void")
        out.end("ret i64 0")


def _write_errors(routines: Routines) -> None:
    with routines.define("take_error") as out:
        parts = [out.local(first=0) for _ in range(3)]
        out.c("PyErr_Fetch", *(f"ptr {part}" for part in parts), gives="void")
        out.c("PyErr_NormalizeException", *(f"ptr {part}" for part in parts), gives="void")
        cls, error, traceback = map(out.get, parts)
        with out.when(out.compare("ne", traceback, 0)):
            out.c("PyException_SetTraceback", error, traceback, gives="i32")
            out.decref(traceback)
        out.decref(cls)
        out.end(f"ret i64 {error}")

    with routines.define("raise", "%error", gives="void") as out:
        cls = out.type_of("%error")
        out.incref(cls)
        out.incref("%error")
        traceback = out.c("PyException_GetTraceback", "%error")
        out.c("PyErr_Restore", cls, "%error", traceback, gives="void")

    with routines.define("blame", "%context", "%site", gives="void") as out:
        error = out.support("take_error")
        task = out.load("%context", Context.TASK, "context")
        located = _call_python(out, Task.locate, task, error, "%site")
        out.decref(error)
        with out.when(out.compare("ne", located, 0)):
            out.support("raise", located, gives="void")
            out.decref(located)

    with routines.define("catch", "%context", "%fuel", gives=RESULT) as out:
        error = out.support("take_error")
        task = out.load("%context", Context.TASK, "context")
        out.support("settle", "%context", "%fuel")
        fault = _call_python(out, Task.catch, task, error, id(None))
        out.decref(error)
        tag = out.select(out.equal(fault, 0), ERROR_TAG, REFERENCE_TAG)
        out.give(tag, fault, _task_int(out, task, "fuel"))


def _write_apply(routines: Routines) -> None:
    # Call the Python function that `callee` describes. `argv` has two spare words before it, and
    # is overwritten with the boxed arguments.
    with routines.define("apply", *COMMON, "%callee", "%argv", gives=RESULT) as out:
        failed, called = out.label(), out.label()
        function, site, count, kind, flags = (out.load("%callee", at, "fixed") for at in Callee)
        fuel, result, boxed = out.local(first="%fuel"), out.local(first=0), out.local(first=0)

        def flagged(flag: Flags) -> str:
            return out.compare("ne", out.op("and", flags, int(flag)), 0)

        with counting(out, 0, count) as position:
            offset = out.op("mul", position, ARGUMENT_BYTES)
            tag = out.load("%argv", offset, "")
            payload = out.load("%argv", out.op("add", offset, layout.WORD), "")
            argument = out.support("box", tag, payload)
            out.require(out.compare("ne", argument, 0), called)
            out.store(argument, "%argv", out.op("shl", position, 3), "")
            out.set(boxed, out.op("add", position, 1))
        task = out.load("%context", Context.TASK, "context")
        start = out.local(first="%argv")
        for flag, value in ((Flags.ENV, "%env"), (Flags.TASK, task)):
            with out.when(flagged(flag)):
                out.set(start, out.op("sub", out.get(start), layout.WORD))
                out.store(value, out.get(start), 0, "")
        with out.when(flagged(Flags.METERED)):
            out.store("%top", "%context", Context.TOP, "context")
            out.support("settle", "%context", "%fuel")
            out.support("set_int", out.op("add", task, layout.slot_offset(Task, "room")), "%room")
        total = out.op("add", count, out.op("lshr", out.op("sub", "%argv", out.get(start)), 3))
        out.set(result, out.c("PyObject_Vectorcall", function, out.get(start), total, 0))
        with out.when(flagged(Flags.METERED)):
            out.set(fuel, _task_int(out, task, "fuel"))
        out.place(called)
        with counting(out, 0, out.get(boxed)) as position:
            out.decref(out.load("%argv", out.op("shl", position, 3), ""))
        given = out.get(result)
        out.require(out.compare("ne", given, 0), failed)

        tag, payload, _ = out.parts(out.support("unbox", given, gives=RESULT))
        found = _kind_of(out, tag, payload)
        with out.when(out.equal(out.op("and", found, kind), 0), likely=False):
            _call_python(out, bridge.unexpected_result, function, given)
            out.decref(given)
            out.jump(failed)
        owned = out.both(
            out.equal(tag, REFERENCE_TAG), out.compare("ne", out.op("and", kind, COUNTED), 0)
        )
        with out.when(out.either(owned, flagged(Flags.BOXED))):
            out.give(REFERENCE_TAG, given, out.get(fuel))
        out.decref(given)
        out.give(tag, payload, out.get(fuel))

        out.place(failed)
        out.support("blame", "%context", site, gives="void")
        out.give(ERROR_TAG, 0, out.get(fuel))


def _kind_of(out: Heap, tag: str, payload: str) -> Word:
    value = out.unpacked(tag, payload, ANY)
    found: Word = kinds.OBJECT
    for bit in range(ANY.bit_length()):
        if 1 << bit != kinds.OBJECT:
            found = out.select(out.matches(value, 1 << bit), 1 << bit, found)
    return found


def _write_invoke(routines: Routines) -> None:
    # Call a routine through Python. `room` is the callee's, and `argv` has a spare argument and
    # two more words before it.
    with routines.define("call_out", *COMMON, "%routine", "%count", "%argv", gives=RESULT) as out:
        argv = out.op("sub", "%argv", ARGUMENT_BYTES)
        out.store(REFERENCE_TAG, argv, 0, "")
        out.store("%routine", argv, layout.WORD, "")
        callee = out.let(f"ptrtoint ptr {out.local(f'[{len(Callee)} x i64]')} to i64")
        flags = int(Flags.SCRIPT)
        count = out.op("add", "%count", 1)
        description: tuple[Word, ...] = (out.keep(bridge.call_routine), id(None), count, ANY, flags)
        for offset, part in zip(Callee, description, strict=True):
            out.store(part, callee, int(offset), "")
        room = out.op("add", "%room", 1)
        args = ("%context", "%env", "%fuel", room, "%top", callee, argv)
        result = out.support("apply", *args, gives=RESULT, cold=True)
        out.end(f"ret {RESULT} {result}")


def _write_leave(routines: Routines) -> None:
    # Pack the values in `argv`, and release the frame. Then call `finisher`, if there is one.
    names = ("%packer", "%argv", "%bytes", "%finisher")
    with routines.define("leave", *COMMON, *names, gives=RESULT) as out:
        packed = out.support("apply", *COMMON, "%packer", "%argv", gives=RESULT)
        out.support("release", "%context", "%top", "%bytes", gives="void")
        tag, handover, _ = out.parts(packed)
        with out.when(out.either(out.equal(tag, ERROR_TAG), out.equal("%finisher", 0))):
            out.end(f"ret {RESULT} {packed}")
        out.store(tag, "%argv", 0, "")
        out.store(handover, "%argv", layout.WORD, "")
        result = out.support("apply", *COMMON, "%finisher", "%argv", gives=RESULT)
        out.decref(handover)
        out.end(f"ret {RESULT} {result}")


def _write_enter(routines: Routines) -> None:
    # The body of every built-in function that Python calls: it unboxes `count` arguments into
    # `argv`, and calls `function`, which takes that array.
    with routines.define("enter", "%function", "%args", "%count", "%argv") as out:
        task, env, room = (out.load("%args", at * layout.WORD, "") for at in range(_LEADING))
        state = out.local(first=0)
        out.set(state, out.slot(out.slot(task, Task, "leg"), Leg, "native"))
        with out.when(out.equal(out.get(state), id(None)), likely=False):
            out.set(state, _call_python(out, bridge.attach, task))
            return_if(out, out.equal(out.get(state), 0), 0)
            out.decref(out.get(state))
            context = out.load(out.get(state), layout.BYTEARRAY_START, "")
            out.store(out.op("sub", "%argv", STACK_BYTES), context, Context.STACK_LIMIT, "context")
        context = out.load(out.get(state), layout.BYTEARRAY_START, "")
        out.store(task, context, Context.TASK, "context")
        top = out.load(context, Context.TOP, "context")
        with counting(out, 0, "%count") as position:
            offset = out.op("shl", out.op("add", position, _LEADING), 3)
            unboxed = out.support("unbox", out.load("%args", offset, ""), gives=RESULT)
            place = out.op("add", "%argv", out.op("mul", position, ARGUMENT_BYTES))
            for at, part in enumerate(out.parts(unboxed)[:2]):
                out.store(part, place, at * layout.WORD, "")
        args = (context, env, _task_int(out, task, "fuel"), out.int_value(room), top, "%argv")
        tag, payload, fuel = out.parts(out.call(out.pointer("%function"), *args, gives=RESULT))
        out.store(top, context, Context.TOP, "context")
        out.support("settle", context, fuel)
        return_if(out, out.equal(tag, ERROR_TAG), 0, likely=False)
        return_if(out, out.equal(tag, REFERENCE_TAG), payload)
        out.end(f"ret i64 {out.support('box', tag, payload)}")
