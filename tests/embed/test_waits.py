"""A host function makes its task wait by returning a `Wait`, and the task is then only data."""

import asyncio
import gc
from collections.abc import Callable

import greenlet
import pytest

import tercet
from tests.embed.sketch import write


def test_a_wait_for_seconds_gives_its_default(both):
    @both.api.function
    def Rest(seconds: float) -> tercet.Wait[int]:
        return tercet.Wait(seconds=seconds, default=5)

    task = both.load(
        "def Inner(); return Rest(2) + 1; end; def Go(); return Inner() * 2; end"
    ).start("Go")
    for seconds in (0, 1, 0.99):
        both.engine.step(seconds)
        assert not task.done
    both.engine.step(0.01)
    assert task.result == 12


def test_a_wait_for_frames(both):
    both.api.function(lambda: tercet.Wait(frames=3), name="Rest")
    task = both.load("def Go(); Rest(); return 7; end").start("Go")
    assert [both.engine.step(100) and task.done for _ in range(4)] == [False, False, False, True]


def test_a_function_may_wait_only_now_and_then_however_hot_it_is(both):
    @both.api.function
    def Fetch(n: int) -> int | tercet.Wait[int]:
        return tercet.Wait(seconds=1, default=n) if n % 10_000 == 9999 else n

    script = both.load("""
        def Go(); var n = 0; var sum = 0
        while n < 40000; sum = sum + Fetch(n); n = n + 1; end; return sum; end""")
    assert (script.call("Go"), both.engine.now) == (sum(range(40_000)), 4)


def test_methods_overloads_and_async_functions_can_return_one(each):
    class Door:
        def open(self) -> tercet.Wait[str]:
            return tercet.Wait(seconds=1, default="a")

    async def later() -> tercet.Wait[str]:
        await asyncio.sleep(0)
        return tercet.Wait(seconds=1, default="c")

    each.api.expose(Door, call=["open"])
    each.api.function(lambda: "", name="Either")
    each.api.function(lambda seconds: tercet.Wait(seconds=seconds, default="b"), name="Either")
    each.api.function(later, name="Later")
    script = each.load("def Go(door); return door.open() + Either(1) + Later(); end")
    assert (script.call("Go", Door()), each.engine.now) == ("abc", 3)


def test_a_callback_can_wait_under_its_host_function(both):
    both.api.function(lambda: tercet.Wait(frames=1), name="Rest")

    @both.api.function
    def Twice(function: Callable[[], int]) -> int:
        return function() + function()

    task = both.load(
        "def Inner(); Rest(); return 4; end; def Go(); return Twice(&Inner); end"
    ).start("Go")
    assert [both.engine.step() and task.done for _ in range(3)] == [False, False, True]
    assert task.result == 8


@pytest.mark.parametrize(
    "arguments",
    [{}, {"seconds": 1, "frames": 1}, {"frames": 0}, {"frames": 1.5}, {"seconds": float("nan")}],
)
def test_a_wait_that_makes_no_sense_is_refused(arguments):
    with pytest.raises(tercet.UsageError):
        tercet.Wait(**arguments)


def test_waiting_and_preempted_tasks_hold_no_greenlet(both):
    def greenlets():
        return sum(isinstance(each, greenlet.greenlet) for each in gc.get_objects())

    both.api.function(lambda: tercet.Wait(seconds=60), name="Rest")
    program = both.compile(
        "def Inner(); Rest(); end; def Go(); Inner(); end; def Spin(); loop; end; end"
    )
    before = greenlets()
    tasks = [both.engine.load(program).start(name) for name in ("Go", "Spin") * 100]
    both.engine.step(budget_steps=1_000_000)
    assert all(task.script.steps and not task.done for task in tasks)
    assert greenlets() <= before + 2


def test_engines_with_one_api_share_code_and_nothing_else(lang, backend):
    api = tercet.Api()
    api.function(lambda: 2, name="Two")
    engines = [tercet.Engine(api, backend=backend) for _ in range(2)]
    program = engines[0].compile(write("def Go(n); return n * Two(); end", lang), lang)
    assert [engine.load(program).call("Go", 4) for engine in engines] == [8, 8]
    assert engines[0].code_of(program) is engines[1].code_of(program)
    other = tercet.Api()
    other.function(lambda: 3, name="Two")
    assert tercet.Engine(other, backend=backend).load(program).call("Go", 4) == 12
