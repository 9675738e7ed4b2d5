"""`async` host functions and `call_async`."""

import asyncio

import pytest

import tercet

ASK = "def Go(n); return Score(n) + 1; end; def Spin(); loop; end; end"


def offer_score(bench, gate=None):
    @bench.api.function
    async def Score(n: int) -> int:
        await (gate(n) if gate else asyncio.sleep(0))
        assert tercet.current_script().name == "mod"
        return 100 // n


def test_only_the_calling_task_waits(both):
    async def main():
        arrived = asyncio.Barrier(3)
        offer_score(both, lambda _: arrived.wait())
        script = both.load(ASK)
        calls = [script.call_async("Go", n) for n in (1, 2, 0)]
        return await asyncio.gather(*calls, return_exceptions=True)

    first, second, failure = asyncio.run(main())
    assert (first, second) == (101, 51)
    assert isinstance(failure.__cause__, ZeroDivisionError)
    assert both.engine.step().failures == []


def test_a_busy_script_does_not_starve_the_loop_and_is_cancelled_with_its_caller(both):
    offer_score(both)
    both.limit(seconds=None)
    script = both.load(ASK)

    async def main():
        spinning = asyncio.create_task(script.call_async("Spin"))
        for _ in range(10):
            await asyncio.sleep(0)
        assert script.steps > 0
        spinning.cancel()
        with pytest.raises(asyncio.CancelledError):
            await spinning

    asyncio.run(main())
    assert not script.running


def test_cancellation_goes_both_ways(sc):
    async def main():
        entered, waiting = asyncio.Event(), []

        async def gate(_):
            waiting.append(asyncio.current_task())
            entered.set()
            await asyncio.Future()

        offer_score(sc, gate)
        script = sc.load(ASK)
        for cancel in (script.stop, lambda: waiting[-1].cancel()):
            entered.clear()
            call = asyncio.create_task(script.call_async("Go", 1))
            await entered.wait()
            cancel()
            with pytest.raises(tercet.StoppedError):
                await call
            await asyncio.wait(waiting)
            assert waiting[-1].cancelled()

    asyncio.run(main())


@pytest.mark.parametrize("clock", ["virtual", "real"])
def test_an_awaited_call_waits_on_the_clock(one, clock):
    one.options["clock"] = clock
    script = one.load("def Go(); Nap(0.01); Tick(); return 3; end")
    assert asyncio.run(script.call_async("Go")) == 3
    assert asyncio.run(script.call_async("Go")) == 3
    assert one.engine.now >= 0.02


def test_awaiting_leaves_the_clock_to_a_host_that_steps(one):
    script = one.load("def Go(); Nap(1); return 3; end")

    async def main():
        one.engine.step(0)
        call = asyncio.create_task(script.call_async("Go"))
        for _ in range(5):
            await asyncio.sleep(0)
        assert (call.done(), one.engine.now) == (False, 0)
        one.engine.step(1)
        return await call

    assert asyncio.run(main()) == 3


def test_endless_waits_end_an_awaited_call(one):
    one.limit(seconds=0.02)
    script = one.load("def Go(); loop; Nap(1); end; end")
    with pytest.raises(tercet.LimitError):
        asyncio.run(script.call_async("Go"))


def test_a_host_with_no_event_loop_can_offer_async_functions(one):
    offer_score(one, lambda _: asyncio.sleep(0.001))
    script = one.load(ASK)
    assert script.call("Go", 4) == 26
    task = script.start("Go", 5)
    one.engine.run()
    assert task.result == 21
    task = script.start("Go", 10)
    while not task.done:
        one.engine.step()
    assert task.result == 11
    script.start("Go", 1)
    one.engine.step()


@pytest.mark.parametrize("turns", range(8))
def test_a_coroutine_wakes_its_script_in_whichever_turn_of_the_loop_it_ends(one, turns):
    async def gate(_):
        for _ in range(turns):
            await asyncio.sleep(0)

    offer_score(one, gate)
    task = one.load("def Go(); return Score(10) + Score(20) + Score(50); end").start("Go")
    for _ in range(40):
        one.engine.step()
    assert task.result == 17


def test_a_blocking_call_inside_the_loop_names_call_async(one):
    offer_score(one)
    script = one.load(ASK)

    async def main():
        with pytest.raises(tercet.UsageError, match="call_async"):
            script.call("Go", 1)
        return await script.call_async("Go", 1)

    assert asyncio.run(main()) == 101
