"""Calls from machine code to Python, and to the native loop."""

import os
import sys

from tercet.machine.codegen import layout, linking
from tercet.machine.codegen.abi import (
    ERROR,
    EXIT,
    LENIENT_FUNCTION,
    OWNED,
    PAYLOAD,
    REFERENCE_TAG,
    REQUEST,
    RESULT,
    SLOT_BYTES,
    Callee,
    Flags,
    StackField,
)
from tercet.machine.codegen.emitter import real_constant
from tercet.machine.codegen.heap import COUNTED, Heap, integer
from tercet.machine.codegen.support.writer import Routines, counting, return_if
from tercet.runtime.kinds import ANY
from tercet.runtime.requests import Request
from tercet.runtime.task import GRACE_SECONDS, Task, call_watched
from tercet.runtime.values import Cell

LOOP_CONVENTION = "preserve_nonecc"
"""Handlers keep their arguments in registers that C functions preserve, and save none."""
# Reading the clock takes as long as a hundred optimised steps. So many of the slowest take 10 ms.
_STEPS_PER_LOOK = 8000


def write(routines: Routines) -> None:
    _write_meter(routines)
    _write_call(routines)
    _write_sampler(routines)

    # Run the native loop from `pc` until a handler returns, and give the status.
    with routines.define("interpret", "%pc", "%fp", "%stack", "%fuel", "%room") as out:
        handler = out.load("%pc", 0, "", "ptr")
        args = "i64 %pc, i64 %fp, i64 %stack, i64 %fuel, i64 %room"
        out.end(f"ret i64 {out.let(f'call {LOOP_CONVENTION} i64 {handler}({args})')}")


def _write_sampler(routines: Routines) -> None:
    # Without the GIL, note what a cell holds until `%room` is used up. Give the count.
    with routines.define("sample", "%cell", "%samples", "%room", "%microseconds") as out:
        taken, again = out.local(first=0), out.label()
        out.place(again)
        count = out.get(taken)
        return_if(out, out.compare("sge", count, out.load("%room", 0, "")), count)
        pause = out.op("udiv", "%microseconds", 1000) if os.name == "nt" else "%microseconds"
        narrow = out.let(f"trunc i64 {pause} to i32")
        out.c("_sleep" if os.name == "nt" else "usleep", f"i32 {narrow}", gives="void")
        out.store(out.slot("%cell", Cell, "value", ""), "%samples", out.op("shl", count, 3), "")
        out.set(taken, out.op("add", count, 1))
        out.jump(again)


def task_int(out: Heap, task: str, name: str) -> str:
    return out.int_value(out.slot(task, Task, name))


def _set_task_int(out: Heap, task: str, name: str, value: str) -> None:
    out.support("set_int", out.op("add", task, layout.slot_offset(Task, name)), value, gives="void")


def is_past(out: Heap, early: float) -> str:
    """Read the clock, and test whether fewer than `early` seconds are left before the deadline."""
    task = out.load("%stack", StackField.TASK, "stack")
    deadline = out.float_value(out.slot(task, Task, "deadline"))
    nanoseconds = out.let(f"sitofp i64 {out.support('now')} to double")
    now = out.let(f"fdiv double {nanoseconds}, {real_constant(1e9)}")
    return out.let(
        f"fcmp ogt double {out.let(f'fadd double {now}, {real_constant(early)}')}, {deadline}"
    )


def _write_meter(routines: Routines) -> None:
    # Give what `time.perf_counter_ns` would.
    with routines.define("now") as out:
        if sys.version_info >= (3, 13):
            now = out.local()
            out.c("PyTime_PerfCounterRaw", f"ptr {now}", gives="i32")
            out.end(f"ret i64 {out.get(now)}")
        else:
            out.end(f"ret i64 {out.c('_PyTime_GetPerfCounter')}")

    # Give more fuel in place of some that is spent, or else the same.
    with routines.define("refuel", "%stack", "%fuel") as out:
        task = out.load("%stack", StackField.TASK, "stack")
        steps = out.op("sub", task_int(out, task, "granted"), "%fuel")
        left = out.op("sub", task_int(out, task, "ceiling"), steps)
        return_if(out, out.compare("slt", left, 0), "%fuel")
        return_if(out, is_past(out, GRACE_SECONDS), "%fuel")
        fuel = out.select(out.compare("slt", left, _STEPS_PER_LOOK), left, _STEPS_PER_LOOK)
        _set_task_int(out, task, "granted", out.op("add", steps, fuel))
        out.end(f"ret i64 {fuel}")

    # Hand the fuel, the room and the count of bytes to the task, where Python code expects them.
    with routines.define("settle", "%stack", "%fuel", "%room", gives="void") as out:
        task = out.load("%stack", StackField.TASK, "stack")
        _set_task_int(out, task, "fuel", "%fuel")
        _set_task_int(out, task, "room", "%room")
        allocated = out.load("%stack", StackField.ALLOCATED, "stack")
        with out.when(out.compare("ne", allocated, 0)):
            out.store(0, "%stack", StackField.ALLOCATED, "stack")
            total = out.op("add", task_int(out, task, "allocated"), allocated)
            _set_task_int(out, task, "allocated", total)

    # If memory runs out here the old number stays, which only the meter could notice.
    with routines.define("set_int", "%address", "%value", gives="void") as out:
        failed = out.label()
        out.replace("%address", integer("%value"), failed, lambda: None)
        out.end("ret void")
        out.place(failed)
        out.c("PyErr_Clear", gives="void")


def _write_call(routines: Routines) -> None:
    # Call the Python function that `callee` describes. `argv` holds borrowed values, has spare
    # words before it, and is overwritten. A result that can die is a new reference.
    with routines.define(
        "call", "%stack", "%fuel", "%room", "%callee", "%argv", gives=RESULT
    ) as out:
        failed, called, stopped = out.label(), out.label(), out.label()
        function, count, kind, flags = (out.load("%callee", at, "") for at in Callee)
        fuel, result, boxed = out.local(first="%fuel"), out.local(first=0), out.local(first=0)
        chosen = out.local()
        out.set(chosen, function)

        def flagged(flag: Flags) -> str:
            return out.has_tag(flags, int(flag))

        with out.when(flagged(Flags.POLL)):
            more = out.support("refuel", "%stack", "%fuel")
            with out.when(out.compare("sge", more, 0)):
                out.give(REFERENCE_TAG, out.keep(None), more)
        with counting(out, 0, count) as position:
            value = out.op("add", "%argv", out.op("mul", position, SLOT_BYTES))
            argument = out.support("box", out.load(value, 0, ""), out.load(value, PAYLOAD, ""))
            out.require(out.compare("ne", argument, 0), called)
            out.store(argument, "%argv", out.op("shl", position, 3), "")
            out.set(boxed, out.op("add", position, 1))
            unusual = out.either(out.has_type(argument, bool), out.equal(argument, out.keep(None)))
            with out.when(out.both(unusual, flagged(Flags.LENIENT)), likely=False):
                out.set(chosen, out.load("%callee", LENIENT_FUNCTION, ""))
        task, env = (out.load("%stack", at, "stack") for at in (StackField.TASK, StackField.ENV))
        start = out.local(first="%argv")
        for flag, leading in ((Flags.ENV, env), (Flags.TASK, task)):
            with out.when(flagged(flag)):
                out.set(start, out.op("sub", out.get(start), layout.WORD))
                out.store(leading, out.get(start), 0, "")
        with out.when(flagged(Flags.METERED)):
            out.support("settle", "%stack", "%fuel", "%room", gives="void")
        with out.when(flagged(Flags.FOREIGN)):
            crossed = out.op("add", task, layout.slot_offset(Task, "crossed"))
            with out.when(out.compare("ne", out.load(crossed, 0, "reference"), out.keep(True))):
                out.replace(crossed, out.constant(True), failed, lambda: None)
            made = out.op("add", task_int(out, task, "host_calls"), 1)
            _set_task_int(out, task, "host_calls", made)
            with out.when(out.compare("sgt", made, task_int(out, task, "call_mark")), likely=False):
                # The host's function takes neither the globals nor the task, so there is room.
                for leading in (function, task):
                    out.set(start, out.op("sub", out.get(start), layout.WORD))
                    out.store(leading, out.get(start), 0, "")
                out.set(chosen, out.keep(call_watched))
        total = out.op("add", count, out.op("lshr", out.op("sub", "%argv", out.get(start)), 3))
        out.set(result, out.c("PyObject_Vectorcall", out.get(chosen), out.get(start), total, 0))
        with out.when(flagged(Flags.METERED)):
            out.set(fuel, task_int(out, task, "fuel"))
        out.place(called)
        with counting(out, 0, out.get(boxed)) as position:
            out.decref(out.load("%argv", out.op("shl", position, 3), ""))
        given = out.get(result)
        out.require(out.compare("ne", given, 0), failed)

        request = out.both(flagged(Flags.TASK), _is_request(out, given))
        out.require(out.negate(request), stopped)
        with out.when(flagged(Flags.WATCHED)):
            out.require(out.negate(is_past(out, 0.0)), stopped)
        tag, payload, _ = out.parts(out.support("unbox", given, gives=RESULT))
        found = out.kind_of(out.unpacked(tag, payload, ANY))
        with out.when(out.equal(out.op("and", found, kind), 0), likely=False):
            culprits = out.let(f"ptrtoint ptr {out.local('[2 x i64]')} to i64")
            out.store(function, culprits, 0, "")
            out.store(given, culprits, layout.WORD, "")
            out.c("PyObject_Vectorcall", out.keep(linking.unexpected_result), culprits, 2, 0)
            out.decref(given)
            out.jump(failed)
        owned = out.both(out.has_tag(tag, REFERENCE_TAG), out.has_tag(kind, COUNTED))
        with out.when(out.either(owned, flagged(Flags.BOXED))):
            out.give(REFERENCE_TAG | OWNED, given, out.get(fuel))
        out.decref(given)
        out.give(tag, payload, out.get(fuel))

        out.place(stopped)
        out.fill(out.load("%stack", StackField.BASE, "stack"), 0, REFERENCE_TAG | OWNED, given)
        out.store(REQUEST, "%stack", StackField.STATUS, "stack")
        out.give(EXIT, 0, out.get(fuel))

        out.place(failed)
        out.store(ERROR, "%stack", StackField.STATUS, "stack")
        out.give(EXIT, 0, out.get(fuel))


def _is_request(out: Heap, address: str) -> str:
    cls, request = out.type_of(address), out.keep(Request)
    base = out.load(cls, layout.TYPE_BASE, "fixed")
    return out.either(out.equal(cls, request), out.equal(base, request))
