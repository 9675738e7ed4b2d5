"""Ops that turn slow, and whose time is whose. These count ops, so a slow machine passes too."""

import gc
import sys
import threading
import time
from itertools import pairwise

import pytest

import tercet
from tercet.scheduler import cycles, stalls
from tests.harness import AT_ONCE, LOOP_ALONE

TIERS = {
    "Python loop": {"backend": "python"},
    "native loop": {"backend": "native", "pace": LOOP_ALONE},
    "optimised": {"backend": "native", "pace": AT_ONCE._replace(compilations=6)},
}
SHAPES = {
    "a loop": "For (Var I = 0; ; I++) @(I > 3000);",
    "a straight row": "@(1);" * 50,
    "returns": "Function Down(N)() { If (N) Down(N - 1); @(1); } Down(50);",
}


@pytest.fixture(params=TIERS)
def tier(request):
    return TIERS[request.param]


def loaded(engine, text, lang="scscript", **variables):
    return engine.load(engine.compile(text, lang), **variables)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("call", ["Query", "It.Query", "Alias"])
def test_a_host_function_that_turns_slow_overruns_a_step_once(tier, shape, call):
    slow = []

    class Thing:
        def Query(self, miss: int) -> None:
            if miss:
                slow.append(time.sleep(0.01))

    api = tercet.Api()
    api.expose(Thing, call=["Query"])
    api.declare("It", Thing)
    api.function(Thing().Query)
    text = f"Var Alias = Query; Function Go()() {{ {SHAPES[shape].replace('@', call)} }}"
    with tercet.Engine(api, **tier) as engine:
        loaded(engine, text, It=Thing()).start("Go")
        while len(slow) < 4:
            before = len(slow)
            assert engine.step(budget_ms=2).failures == []
            assert len(slow) - before <= 1


def test_so_does_one_that_fails_and_is_caught(tier):
    slow, api = [], tercet.Api()

    @api.function
    def Query() -> None:
        slow.append(time.sleep(0.01))
        raise OSError

    with tercet.Engine(api, **tier) as engine:
        text = "Sub Go()\nOn Error Resume Next\n" + "Query()\n" * 20 + "End Sub"
        loaded(engine, text, "uo").start("Go")
        while not slow:
            engine.step(budget_ms=2)
    assert len(slow) == 1


def test_keys_that_collide_hold_a_step_for_few_lookups(tier):
    """The keys fill one run of CPython's probe sequence, and the missing one starts early in it."""
    mask, order, key = (1 << 18) - 1, {}, 0
    for position in range(150_000):
        order[key], key = position, (5 * key + 1) & mask

    def probes(key):
        slot = key & mask
        while key and slot in order:
            key >>= 5
            slot = (5 * slot + key + 1) & mask
        return len(order) - order.get(slot, len(order))

    text = f"""Var D = {{}}, Slow = 0;
        Function Fill()() {{
            For (Var I = 0, K = 0; I < {len(order)}; I++) {{ D[K] = 0; K = (5 * K + 1) & {mask}; }}
        }}
        Function Go(Key)() {{
            For (Var I = 0; ; I++) Slow += !Dict.Has(D, (I > 50000) * Key);
        }}
        Function Add(Key)() D[Key] = 0;
        Function Count()() Return Slow;"""
    with tercet.Engine(**tier) as engine:
        script = loaded(engine, text)
        script.call("Fill")
        script.start("Go", worst := max(range(mask + 1, mask + 3000), key=probes))
        while not script.call("Count"):
            engine.step(budget_ms=1)
        assert script.call("Count") < 60
        # Growing or copying the dictionary would repeat such searches all at once.
        with pytest.raises(tercet.LimitError, match="collide"):
            script.call("Add", worst)


def test_returning_from_deep_calls_keeps_to_the_memory_limit(tier):
    lines = "Arr.Push(Kept, Part + Part);" * 100
    text = f"""Var Kept = [], Part = "{"é€" * 60}", Done = 0;
        Function Down(N)() {{ If (N) Down(N - 1); {lines} Done++; }}"""
    with tercet.Engine(limits=tercet.Limits(memory=4 << 20), **tier) as engine:
        script = loaded(engine, text)
        with pytest.raises(tercet.LimitError, match="memory"):
            script.call("Down", 9000)
        assert script._instance.env.cells[-2].value < 1000


@pytest.mark.parametrize("calls_the_host", [False, True])
def test_other_threads_do_not_spend_a_scripts_time(calls_the_host):
    if calls_the_host and sys.platform != "linux":
        pytest.skip("Only Linux tells a wait for the GIL from one of the host's own")
    api, done = tercet.Api(), []
    api.function(lambda: 1, name="One")
    work = "One()" if calls_the_host else "I % 7"
    text = f"Function F()() {{ Var T; For (Var I = 0; I < 20000; I++) T += {work}; }}"
    with tercet.Engine(api, backend="python") as engine:
        script = loaded(engine, text)
        began = time.thread_time()
        script.call("F")
        alone = time.thread_time() - began

    def spin():
        while not done:
            pass

    limits = tercet.Limits(seconds=5 * alone)
    threads = [threading.Thread(target=spin) for _ in range(12)]
    with tercet.Engine(api, limits=limits, backend="python") as engine:
        script = loaded(engine, text)
        try:
            for thread in threads:
                thread.start()
            assert script.call("F") == 0
        finally:
            done.append(True)
            for thread in threads:
                thread.join()


@pytest.mark.parametrize("seconds", [0.0002, 0.02])
def test_a_host_function_that_blocks_spends_it(tier, seconds):
    api, calls = tercet.Api(), []
    api.function(lambda: calls.append(time.sleep(seconds)), name="Block")
    with (
        tercet.Engine(api, limits=tercet.Limits(seconds=0.1), **tier) as engine,
        pytest.raises(tercet.LimitError),
    ):
        loaded(engine, "While (1) Block();")
    assert len(calls) * seconds <= 0.2


@pytest.mark.parametrize(
    ("used", "others", "sleeps", "crossed", "excused"),
    [
        (0.005, 0.0, 3, False, 0.095),  # Whatever held it up, the host did not block.
        (0.005, 0.0, 0, True, 0.095),  # Another process had the processor.
        (0.005, 0.095, 19, True, 0.095),  # Other threads had the GIL.
        (0.005, 0.0, 1, True, 0.0),  # The host slept.
        (0.005, 0.095, 1, True, 0.00625),  # The host slept while other threads ran.
        (0.0, 0.1, 20, True, 0.095),  # The host let go of the GIL, and waited to have it back.
    ],
)
def test_what_a_stall_is_put_down_to(monkeypatch, used, others, sleeps, crossed, excused):
    readings = iter([(1.0, 2.0, 10), (1.0 + used, 2.0 + used + others, 10 + sleeps)])
    monkeypatch.setattr(stalls, "_clocks", lambda: next(readings))
    watch = stalls.Stalls()
    watch.read(7.0, crossed=False)
    assert watch.read(7.1, crossed=crossed) == pytest.approx(excused, abs=1e-9)


def test_a_coarse_clock_of_the_processor_excuses_no_computing(monkeypatch):
    readings = iter([(n // 16 * 0.016,) * 2 + (None,) for n in range(1601)])
    monkeypatch.setattr(stalls, "_clocks", lambda: next(readings))
    watch = stalls.Stalls()
    assert sum(watch.read(n / 1000, crossed=False) for n in range(1601)) < 0.02


def test_collections_that_a_script_forces_are_paced(monkeypatch):
    now, whole = [0.0], []

    def collect(generation=2):
        if generation == 2:
            whole.append(now[0])
            now[0] += 1.0

    monkeypatch.setattr(cycles, "perf_counter", lambda: now[0])
    monkeypatch.setattr(cycles, "_rests_until", 0.0)
    monkeypatch.setattr(cycles, "_read_gauges", lambda: None)
    monkeypatch.setattr(gc, "collect", collect)
    with tercet.Engine(limits=tercet.Limits(memory=4 << 20, seconds=None)) as engine:
        loaded(engine, "Function F()() While (1) Arr.New(50000, 0);").start("F")
        while len(whole) < 4:
            engine.step(budget_ms=1)
            now[0] += 0.125
        assert all(later - earlier >= 5 for earlier, later in pairwise(whole))


def test_the_collector_waits_longer_only_while_a_long_call_lasts(one):
    one.api.function(lambda: gc.get_threshold()[0], name="Pace")
    usual = gc.get_threshold()
    script = one.load(f"def Go(); while Pace() == {usual[0]}; end; return Pace(); end")
    assert script.call("Go") > usual[0]
    assert gc.get_threshold() == usual
