"""The engine's own compiled functions do what their bytecode does."""

import gc
import sys
import types
from array import array
from itertools import pairwise

import pytest

from tercet.languages import NAMES
from tercet.machine import compiler
from tercet.machine.aot import building, installing
from tercet.machine.aot.types import UnsupportedError
from tercet.runtime.compiled import MARKED
from tests.harness import compile_the_engine
from tests.machine import aot_samples
from tests.machine.aot_samples import Box, Crate


def install(functions):
    loop, job = compile_the_engine().loop, compiler.Job(building.build(functions))
    job.wait()
    if job.failure:
        raise job.failure
    installing.install(job.result, loop.addresses, loop.slots)


@pytest.fixture(scope="module", autouse=True)
def samples():
    install([each for each in MARKED if each.__module__ == aot_samples.__name__])


def bytecode(function):
    return types.FunctionType(function.__code__, function.__globals__, None, function.__defaults__)


def outcome(function, args):
    try:
        return repr(function(*args))
    except Exception as error:
        return type(error)


def fail(error):
    def action():
        raise error()

    return action


def drop(box):
    box.held = None


CALLS = {
    "numbers": lambda: [(a, b) for a in (0, -9, 300, 1 << 31, 1 << 59) for b in (2.5, -0.0, 3.5)],
    "logic": lambda: [(a, b) for a in (0, "a", None, [], 1.5) for b in (0, "a", None, True)],
    "containers": lambda: [("x", None), (7, "stop"), (None, 1 << 70), ([], 1)],
    "element": lambda: [([1, 2], at) for at in (0, -1, 2, -3, "x", 1 << 80)] + [((1, 2), 1)],
    "methods": lambda: [(Box(1, "h"), Crate(2)), (Crate(1), Box(2)), (Box(1), None), (None, 1)],
    "spread": lambda: [(max, 1), (max, *range(20)), (len, 1, 2), ()],
    "handling": lambda: [([], int), ([], fail(KeyError)), ([], fail(OSError))],
    "freeing": lambda: [(Box(1, ["only here"]), drop)],
}


@pytest.mark.parametrize("name", CALLS)
def test_results_errors_and_effects_are_those_of_the_bytecode(name):
    function = getattr(aot_samples, name)
    for ours, theirs in zip(CALLS[name](), CALLS[name](), strict=True):
        assert outcome(function, ours) == outcome(bytecode(function), theirs), ours
        assert [a for a in ours if type(a) is list] == [a for a in theirs if type(a) is list]


def test_they_run_no_bytecode():
    entered = []
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code.co_name))
    try:
        aot_samples.numbers(*(1, 2.0))
        Box(1, weight=2.0)
    finally:
        sys.setprofile(None)
    assert not {"numbers", "grow", "__init__"} & {*entered}


def test_nothing_leaks_whether_they_return_or_raise():
    def run_all():
        for name, calls in CALLS.items():
            for args in calls():
                outcome(getattr(aot_samples, name), args)
        gc.collect()
        return sys.getallocatedblocks()

    # A leak shows in every round, which the filling of Python's own caches does not.
    counts = array("q", (run_all() for _ in range(8)))
    assert min(after - before for before, after in pairwise(counts)) <= 0


def test_a_slot_that_is_empty_or_of_another_type_raises():
    box = Box(1)
    assert outcome(aot_samples.unset, (box,)) is TypeError
    box.late = "text"
    assert outcome(aot_samples.unset, (box,)) is TypeError


def comprehension(items):
    return [item for item in items if item]


def test_what_it_cannot_compile_fails_the_build():
    with pytest.raises(UnsupportedError, match="for item in items"):
        install([comprehension])


@pytest.mark.parametrize("language", NAMES)
def test_all_that_is_marked_compiles(language):
    assert compile_the_engine(language).engine.patience > 1000
