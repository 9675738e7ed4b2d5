"""The default clock, and waits that are too long. A slow machine only makes these waits longer."""

import asyncio
import math
import time

import pytest

import tercet
from tercet.runtime.instance import LONGEST_WAIT

MONTH = 30 * 86400


@pytest.fixture
def stepped(each):
    del each.options["clock"]
    each.api.function(lambda seconds: tercet.Wait(seconds=seconds), name="Rest")
    return each


def test_it_moves_by_steps_alone_while_nothing_waits_on_it(stepped):
    script = stepped.load("def Late(); Rest(1); print 1; end; def Quick(); return 2; end")
    script.start("Late")
    for _ in range(4):
        stepped.engine.step(0.25)
        time.sleep(0.002)
        script.call("Quick")
    assert (stepped.engine.clock, stepped.engine.now, stepped.printed) == ("stepped", 1, [])
    stepped.engine.step(0.25)
    assert stepped.printed == ["1"]


@pytest.mark.parametrize("how", ["call", "call_async", "run"])
@pytest.mark.parametrize("wait", ["Rest", "Nap"])
def test_it_follows_the_wall_while_the_host_waits_and_no_further(stepped, how, wait):
    other = stepped.load(f"def Late(); Rest({MONTH}); print 1; end")
    other.start("Late")
    script, began = stepped.load(f"def Short(); {wait}(0.03); end"), time.perf_counter()
    if how == "call":
        script.call("Short")
    elif how == "run":
        task = script.start("Short")
        while not task.done:
            stepped.engine.run(seconds=0.02)
    else:
        asyncio.run(script.call_async("Short"))
    now = stepped.engine.now
    assert 0.03 <= now <= time.perf_counter() - began
    time.sleep(0.002)
    assert (stepped.engine.now, stepped.printed) == (now, [])


def test_a_long_wait_does_not_pass_at_once_under_asyncio(stepped):
    script = stepped.load(f"def F(); print 1; Rest({MONTH}); print 2; end")
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(script.call_async("F"), 0.2))
    assert "2" not in stepped.printed and stepped.engine.now < 100


@pytest.mark.parametrize("wait", ["Rest", "Nap"])
def test_a_blocking_call_fails_at_once_if_a_wait_cannot_end_in_time(stepped, wait):
    stepped.limit(seconds=100)
    script = stepped.load(f"def F(); {wait}(101); print 1; end")
    with pytest.raises(tercet.LimitError, match=r"`start`.*`call_async`.*virtual") as caught:
        script.call("F")
    script.start("F")
    (failure,) = stepped.engine.run().failures
    assert caught.value.limit == failure.error.limit == "seconds"
    assert stepped.printed == [] and stepped.engine.now < 50


def test_short_waits_add_up_in_a_blocking_call(stepped):
    stepped.limit(seconds=0.1)
    for wait in ("Rest(0.01)", "Tick()"):
        with pytest.raises(tercet.LimitError):
            stepped.load(f"def F(); loop; {wait}; end; end").call("F")


def test_so_does_a_wait_for_a_coroutine(stepped):
    async def forever() -> None:
        await asyncio.Event().wait()

    stepped.api.function(forever, name="Forever")
    stepped.limit(seconds=0.05)
    with pytest.raises(tercet.LimitError):
        stepped.load("def F(); Forever(); end").call("F")
    task = stepped.engine.scripts[0].start("F")
    assert stepped.engine.run(frames=2).failures == [] and not task.done


def test_steps_and_asyncio_together_count_no_time_twice(stepped):
    script = stepped.load(f"def F(); Rest({MONTH}); end")

    async def main():
        waiting = asyncio.ensure_future(script.call_async("F"))
        await asyncio.sleep(0)
        for _ in range(3):
            await asyncio.sleep(0.02)
            stepped.engine.step(1000)
        waiting.cancel()
        return stepped.engine.now - (time.perf_counter() - began - 0.06)

    began = time.perf_counter()
    assert 2900 < asyncio.run(main()) <= 3000
    assert stepped.engine.frame >= 3


def test_a_uo_call_that_polls_for_a_timer_lets_time_pass():
    text = """Module M
        Public Dim rung = 0
        End Module
        Sub Ring()
        M.rung = 1
        End Sub
        Function Main()
        Dim clock = CreateTimer(20, AddressOf Ring)
        clock.Start()
        While M.rung = 0
        Wend
        Return Now()
        End Function"""
    began = time.perf_counter()
    with tercet.Engine() as engine:
        milliseconds = engine.load(engine.compile(text, "uo")).call("Main")
    assert 20 <= milliseconds <= (time.perf_counter() - began) * 1000


@pytest.mark.parametrize("wait", ["Rest", "Nap"])
def test_the_longest_wait_and_a_longer_one(each, wait):
    each.api.function(lambda seconds: tercet.Wait(seconds=seconds), name="Rest")
    script = each.load(f"def F(s); {wait}(s); end")
    script.call("F", LONGEST_WAIT)
    assert each.engine.now == LONGEST_WAIT
    for seconds in (math.nextafter(LONGEST_WAIT, math.inf), math.inf):
        with pytest.raises(tercet.ScriptError, match="at most"):
            script.call("F", seconds)


def test_the_longest_wait_of_each_language_and_a_longer_one():
    with tercet.Engine(clock="virtual") as engine:
        script = engine.load(engine.compile("Sub F(ms)\nWait(ms)\nEnd Sub", "uo"))
        script.call("F", 2.0**31 - 1)
        assert engine.now == (2**31 - 1) / 1000
        for longer in (2.0**31, "2147483648", math.inf):
            with pytest.raises(tercet.ScriptError, match="24 days"):
                script.call("F", longer)
        with pytest.raises(tercet.ScriptError, match="at most"):
            engine.load(engine.compile("Sleep(1e16)", "aukimi"))


@pytest.mark.parametrize("clock", ["stepped", "virtual", "real"])
@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("aukimi", "FUNCTION F()\nENDFUNCTION Random(1, 60000)"),
        ("uo", "Function F()\nReturn Rnd()\nEnd Function"),
        ("scscript", "Function F()() Return Math.Rand(60000);"),
    ],
)
def test_random_numbers_repeat_only_with_a_seed(lang, text, clock):
    def drawn(**options):
        return {tercet.run(text, lang, entry="F", clock=clock, **options) for _ in range(4)}

    assert len(drawn()) > 1 and len(drawn(seed=7)) == 1
