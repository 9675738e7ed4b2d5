"""Steps, waits, control, and threads."""

import gc
import pickle
import threading
import weakref
from collections.abc import Callable

import pytest

import tercet
from tests import harness
from tests.embed.sketch import Bench, write

SPIN = "def Spin(); loop; end; end; def One(); return 1; end"


def test_a_task_waits_at_any_depth(both):
    @both.api.function
    def Through(action: Callable[[int], int], n: int) -> int:
        return action(n) + 100

    script = both.load("""
        def Down(n); if n < 1; Nap(1); return 0; end; return Through(&Down, n - 1) + 1; end""")
    task = script.start("Down", 5)
    for _ in range(60):
        both.engine.step(1 / 60)
    assert not task.done
    with pytest.raises(tercet.UsageError, match="not ended"):
        _ = task.result
    both.engine.step(1 / 60)
    assert (task.done, task.result, script.running) == (True, 505, False)


def test_a_blocking_call_jumps_over_waits_on_a_virtual_clock(each):
    script = each.load("def Go(); var n = 0; while n < 60; Nap(60); n = n + 1; end; return n; end")
    assert script.call("Go") == 60
    assert (each.engine.now, each.engine.frame) == (3600, 216_000)


def test_a_real_clock_really_waits(one):
    one.options["clock"] = "real"
    script = one.load("def Go(); Nap(0.02); Tick(); end")
    began = one.engine.now
    script.call("Go")
    assert one.engine.now - began >= 0.02
    script.start("Go")
    one.engine.run()
    assert not script.running


def test_run_is_bounded_by_frames_or_seconds(one):
    one.load("var n = 0; loop; print n; n = n + 1; Tick(); end")
    assert one.printed == ["0"]
    frames = []
    one.engine.run(frames=3, on_frame=lambda: frames.append(one.engine.frame))
    assert (one.printed, frames) == (["0", "1", "2", "3"], [0, 1, 2, 3])
    one.engine.frame_rate = 10
    one.engine.run(seconds=0.95)
    assert (len(one.printed), one.engine.now) == (13, 1)


def test_busy_scripts_share_a_step_fairly(both):
    program = both.compile(SPIN)
    scripts = [both.engine.load(program) for _ in range(10)]
    for script in scripts:
        script.start("Spin")
    for _ in range(5):
        report = both.engine.step(budget_steps=4000)
        assert report.busy
        assert 4000 <= report.steps < 4100
    counts = [script.steps for script in scripts]
    assert min(counts) > 0.75 * max(counts)
    assert both.engine.step(budget_ms=1).busy
    assert scripts[0].call("One") == 1


def test_preemption_never_switches_within_a_script(sc):
    script = sc.load("""
        def Long(); var n = 0; while n < 500; n = n + 1; end; print "long"; end
        def Short(); print "short"; end""")
    script.start("Long")
    script.start("Short")
    steps = 1
    while sc.engine.step(budget_steps=200).busy:
        steps += 1
    assert steps > 3
    assert sc.printed == ["long", "short"]


def test_a_budget_of_steps_repeats_exactly(lang):
    def trace(backend, slice_steps):
        bench = Bench(lang, backend)
        bench.options["slice_steps"] = slice_steps
        program = bench.compile("""
            def Go(id); var n = 0
              loop; var k = 0; while k < 40 * id; k = k + 1; end; print id; n = n + 1
                if n > 3; Nap(0.02); n = 0; end
              end
            end""")
        for number in (1, 2, 3):
            bench.engine.load(program).start("Go", number)
        for _ in range(12):
            bench.printed.append(bench.engine.step(budget_steps=1500).steps)
        bench.close()
        return bench.printed

    expected = trace("python", None)
    assert {"1", "2", "3"} <= set(expected)
    assert trace("python", 1) == trace("python", 37) == trace("native", None) == expected


def test_a_failure_is_data_and_spares_the_other_scripts(each):
    each.api.function(lambda: 1 / 0, name="Boom")
    program = each.compile("def Bad(); Tick(); Boom(); end; def Good(); Tick(); return 5; end")
    bad, good = each.engine.load(program), each.engine.load(program)
    tasks = bad.start("Bad"), good.start("Good")
    assert each.engine.step().failures == []
    ((script, error, survived),) = each.engine.step().failures
    assert (script, error, survived) == (bad, tasks[0].error, False)
    assert (error.frames[0].file, error.frames[0].line, tasks[1].result) == ("mod", 3, 5)
    with pytest.raises(tercet.ScriptError):
        _ = tasks[0].result
    assert each.engine.step().failures == []


def test_pause_resume_cancel_and_stop(both):
    script = both.load("def Count(name); loop; print name; Tick(); end; end")
    first, second = script.start("Count", "a"), script.start("Count", "b")
    both.engine.step()
    script.pause()
    both.engine.step()
    with pytest.raises(tercet.UsageError, match="paused"):
        script.call("Count", "c")
    script.resume()
    both.engine.step()
    first.cancel()
    both.engine.step()
    script.stop()
    assert both.engine.step().failures == []
    assert both.printed == ["a", "b", "a", "b", "b"]
    with pytest.raises(tercet.StoppedError):
        _ = second.result
    assert not both.engine.running


@pytest.mark.parametrize("action", ["stop", "close"])
def test_a_host_function_can_end_its_own_script(sc, action):
    finished = []

    @sc.api.function
    def Kick():
        getattr(tercet.current_script(), action)()
        finished.append(True)

    script = sc.load('def Go(); Kick(); print "after"; end; def Idle(); Nap(9); end')
    tasks = script.start("Idle"), script.start("Go")
    sc.engine.step()
    assert (finished, sc.printed, script.running) == ([True], [], False)
    assert all(isinstance(task.error, tercet.StoppedError) for task in tasks)


def test_one_script_calls_another_through_the_host(sc):
    sc.api.function(lambda name: other.call(name), name="Ask")
    other = sc.load("""
        def Slow(); Nap(1); return 7; end
        def Long(); var n = 0; while n < 2000; n = n + 1; end; return n; end
        def Again(); return Ask("Again2"); end
        def Again2(); return 1; end""")
    script = sc.load("def Go(name); return Ask(name); end")
    assert script.call("Go", "Again") == 1
    for name, result in [("Slow", 7), ("Long", 2000)]:
        task, steps = script.start("Go", name), 0
        while not task.done:
            assert sc.engine.step(0.25, budget_steps=1000).steps < 1700
            steps += 1
        assert (task.result, steps > 3) == (result, True)
    script.start("Go", "Slow")
    sc.engine.step()
    script.stop()
    assert not other.running


def test_an_event_runs_at_once_and_a_long_one_goes_on_later(one):
    script = one.load("def onHit(n); print n; end; def onSpin(); loop; end; end")
    assert script.raise_event("onHit", 3).done
    assert script.raise_event("onNothing").done
    assert one.printed == ["3"]
    spinning = script.raise_event("onSpin")
    queued = script.raise_event("onHit", 4)
    assert one.engine.step(budget_steps=100).busy
    assert (spinning.done, queued.done) == (False, False)
    spinning.cancel()
    one.engine.step()
    assert one.printed == ["3", "4"]


def test_lifecycle_functions_run_by_frame_and_on_close(backend):
    printed = []
    text = """
        FUNCTION update(dt)
            Console(dt)
        ENDFUNCTION
        FUNCTION onMessage(name, value, sender)
            Console(name)
        ENDFUNCTION
        FUNCTION onDestroy()
            Console("bye")
        ENDFUNCTION"""
    with tercet.Engine(output=printed.append, backend=backend) as engine:
        script = engine.load(engine.compile(text, "aukimi"))
        engine.step(0.5)
        script.raise_event("onMessage", "reset", 0, None)
        engine.step(0.25)
    assert printed == ["0.5", "reset", "0.25", "bye"]
    assert script.closed
    with pytest.raises(tercet.UsageError, match="closed"):
        engine.step()


def test_a_host_function_cannot_step_its_own_engine(one):
    one.api.function(lambda: one.engine.step(), name="Step")
    with pytest.raises(tercet.ScriptError, match="cannot call `step`"):
        one.load("Step()")
    assert one.engine.scripts == []


def test_ctrl_c_passes_through_and_leaves_the_engine_usable(sc):
    @sc.api.function
    def Interrupt():
        raise KeyboardInterrupt

    script = sc.load(f"def Go(); Nap(1); Interrupt(); end; {SPIN}")
    with pytest.raises(KeyboardInterrupt):
        script.call("Go")
    assert (script.running, script.call("One")) == (False, 1)


def on_thread(function):
    outcome = []

    def run():
        try:
            outcome.append(function())
        except tercet.Error as error:
            outcome.append(error)

    thread = threading.Thread(target=run)
    thread.start()
    return lambda: (thread.join(), outcome[0])[1]


def test_an_idle_engine_passes_between_threads(both):
    both.api.function(lambda: tercet.Wait(frames=1), name="Rest")
    script = both.load("def Go(); Rest(); Rest(); return 5; end; def One(); return 1; end")
    task = script.start("Go")
    for _ in range(3):
        assert on_thread(lambda: script.call("One"))() == 1
        on_thread(both.engine.step)()
    assert task.result == 5


def test_an_engine_that_is_running_refuses_another_thread(one):
    told = []

    @one.api.function
    def Meanwhile():
        for misuse in (lambda: script.call("One"), script.close, one.engine.step):
            told.append(on_thread(misuse)())

    script = one.load("def Go(); Meanwhile(); return 2; end; def One(); return 1; end")
    assert script.call("Go") == 2
    assert [isinstance(error, tercet.UsageError) for error in told] == [True] * 3


def test_a_host_function_that_waits_in_its_body_keeps_the_engine_on_its_thread(one):
    task = one.load("def Go(); Nap(1); return 2; end").start("Go")
    one.engine.step(0)
    assert "host function waiting" in str(on_thread(one.engine.step)())
    one.engine.step(1)
    assert task.result == 2
    assert on_thread(one.engine.step)().failures == []


def test_a_thread_that_ends_takes_along_only_the_host_functions_that_wait_on_it(both):
    script = both.load("def Go(); Nap(1); return 2; end; def One(); return 1; end")
    task = script.start("Go")
    on_thread(both.engine.step)()
    assert script.call("One") == 1
    assert isinstance(task.error, tercet.StoppedError)


@pytest.mark.parametrize("body", ["loop; end", "Nap(1000)"])
def test_another_thread_can_stop_a_script(both, body):
    both.limit(seconds=None)
    both.options["clock"] = "real"
    both.api.function(lambda: threading.Timer(0.005, script.stop).start(), name="Started")
    script = both.load(f"def Go(); Started(); {body}; end; def One(); return 1; end")
    with pytest.raises(tercet.StoppedError):
        script.call("Go")
    assert script.call("One") == 1


def test_two_engines_run_in_two_threads(lang, backend):
    both_running = threading.Barrier(2, timeout=30)

    def work(count):
        bench = Bench(lang, backend)
        bench.api.function(lambda: both_running.wait(), name="Meet")
        script = bench.load("""
            def Sum(n); Meet(); var s = 0; while n > 0; s = s + n; n = n - 1; end
            Nap(1); Meet(); return s; end""")
        with bench.engine:
            return script.call("Sum", count)

    results = on_thread(lambda: work(30_000)), on_thread(lambda: work(40_000))
    assert [result() for result in results] == [450_015_000, 800_020_000]


def test_programs_and_errors_pickle(each):
    each.api.function(lambda: 1 / 0, name="Boom")
    program = pickle.loads(pickle.dumps(each.compile("def Go(); Boom(); end; " + SPIN)))
    with tercet.Engine(each.api) as engine:
        script = engine.load(program)
        assert script.call("One") == 1
        with pytest.raises(tercet.ScriptError) as failed:
            script.call("Go")
    with pytest.raises(tercet.LoadError) as refused:
        tercet.Engine().load(program)
    for error in (failed.value, refused.value):
        twin = pickle.loads(pickle.dumps(error))
        assert (type(twin), str(twin)) == (type(error), str(error))


def test_a_dropped_engine_lets_go_of_its_waiting_tasks(lang, backend):
    class Token:
        pass

    api, token = tercet.Api(), Token()
    api.expose(Token)
    api.function(tercet.sleep, name="Nap")
    engine = tercet.Engine(api, backend=backend)
    text = write("def Hold(x); Nap(5); return x; end", lang)
    engine.load(engine.compile(text, lang)).start("Hold", token)
    engine.step()
    held = weakref.ref(token)
    del token, engine
    gc.collect()
    gc.collect()
    assert held() is None


def test_the_harness_counts_steps_alike_at_any_slice_size(lang):
    text = write("def Main(); var n = 0; while n < 50; n = n + 1; print n; end; end", lang)
    results = [harness.run(text, lang, entry="Main", slice_steps=size) for size in (None, 1, 7)]
    assert results[0].steps > 50
    assert results[0].summary == results[1].summary == results[2].summary
