"""Each limit at its edge and one past it. The languages' own hostile scripts are in their cases."""

import asyncio
import platform
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pytest

import tercet
from tercet.scheduler.greenlets import current_fiber
from tests.embed.sketch import Bench

ONE = "; def One(); return 1; end"
DOWN = "def Down(n); if n < 2; return 1; end; return Down(n - 1) + 1; end"


def spent(limit, script, *call):
    with pytest.raises(tercet.LimitError) as caught:
        script.call(*call)
    assert caught.value.limit == limit
    assert not script.running
    assert script.call("One") == 1
    return caught.value


def test_an_endless_loop_ends_a_blocking_call(both):
    both.api.function(lambda: None, name="Idle")
    both.limit(seconds=0.02)
    script = both.load("""
        def One(); return 1; end
        def Go(n, how)
          while n
            if how < 1; One(); end; if how > 1; Idle(); end
            if how > 2; Nap(how - 3); end; if how > 4; Tick(); end
          end
        end""")
    for how in range(6):
        with pytest.raises(tercet.LimitError) as caught:
            script.call("Go", 1, how)
        assert (caught.value.limit, script.running) == ("seconds", False)


def test_time_adds_up_over_steps_and_a_wait_renews_it(one):
    one.limit(seconds=0.2)

    @one.api.function
    def Work(seconds: float):
        # Stands for computing, without the test's taking that long.
        current_fiber().since -= seconds

    script = one.load("""
        def Waits(); loop; Work(0.1); Tick(); end; end
        def Naps(); loop; Work(0.1); Nap(0); end; end
        def Spins(); loop; Work(0.01); end; end""")
    waits = script.start("Waits")
    for _ in range(20):
        assert one.engine.step().failures == []
    waits.cancel()
    for name in ("Naps", "Spins"):
        task = script.start(name)
        for _ in range(1000):
            one.engine.step(0, budget_steps=600)
        assert task.error.limit == "seconds"


def test_run_ends_an_endless_frame_loop():
    with pytest.raises(tercet.LimitError):
        tercet.run("DO\nSync()\nLOOP", "aukimi", limits=tercet.Limits(seconds=0.05))


def test_run_ends_when_its_time_is_up_just_as_a_sleeper_wakes(one):
    one.limit(seconds=0.05)
    script = one.load("def Go(); loop; Nap(1); end; end")
    task = script.start("Go")
    one.engine.run(on_frame=lambda: time.sleep(0.06))
    assert task.error.limit == "seconds"


def test_a_long_wait_cannot_make_other_scripts_run_for_ever(one):
    one.limit(seconds=0.05)
    bystander = one.load("loop; Tick(); end")
    spent("seconds", one.load(f"def Go(); Nap(1000000000); end{ONE}"), "Go")
    assert bystander.running


def test_steps_at_the_edge_whatever_the_slice(lang, backend):
    def attempt(steps, slice_steps=None):
        bench = Bench(lang, backend)
        bench.limit(steps=steps)
        bench.options["slice_steps"] = slice_steps
        script = bench.load("def Go(); var n = 0; while n < 30; n = n + 1; print n; end; end")
        before, task = script.steps, script.start("Go")
        with bench.engine:
            bench.engine.step()
        return script.steps - before, str(task.error), bench.printed

    needed, error, _ = attempt(None)
    assert attempt(needed)[:2] == (needed, error)
    assert "limit of 1,000 steps" in attempt(1000)[1]
    assert attempt(1000) == attempt(1000, 1) == attempt(1000, 13)


def test_steps_one_past_the_edge(one):
    script = one.load("def Go(); var n = 0; while n < 30; n = n + 1; end; end")
    before = script.steps
    script.call("Go")
    needed = script.steps - before
    outcomes = []
    for steps in (needed, needed - 1):
        with tercet.Engine(one.api, limits=tercet.Limits(steps=steps)) as engine:
            task = engine.load(script.program).start("Go")
            engine.step()
            outcomes.append(type(task.error))
    assert outcomes == [type(None), tercet.LimitError]


def test_depth_at_the_edge_and_one_past(both):
    script = both.load(DOWN + ONE)
    if both.lang == "uo":
        assert script.call("Down", 32) == 32
        with pytest.raises(tercet.ScriptError, match="more than 32 deep"):
            script.call("Down", 33)
    else:
        assert script.call("Down", 10_000) == 10_000
        assert len(spent("depth", script, "Down", 10_001).frames) >= 10_000


def test_a_lower_depth_binds_before_that_of_the_language(each):
    each.limit(depth=5)
    script = each.load(DOWN + ONE)
    assert script.call("Down", 5) == 5
    spent("depth", script, "Down", 6)


@pytest.mark.parametrize("lang", ["aukimi", "scscript"])
def test_endless_recursion_through_the_host(both):
    @both.api.function
    def Back(action: Callable[[], None]):
        action()

    both.api.function(
        lambda: scripts[tercet.current_script() is scripts[0]].call("Ping"), name="Far"
    )
    program = both.compile(f"def Go(); Back(&Go); end; def Ping(); Far(); end{ONE}")
    scripts = [both.engine.load(program) for _ in range(2)]
    spent("depth", scripts[0], "Go")
    spent("depth", scripts[0], "Ping")


def deep_work(backend, depth=10_000):
    bench = Bench("scscript", backend)
    bench.limit(depth=depth, seconds=None)
    bench.api.function(lambda action: action(), name="Back")
    with bench.engine:
        script = bench.load(f"{DOWN}; def Go(); Back(Go); end{ONE}")
        spent("depth", script, "Go")
        spent("depth", script, "Down", depth + 1)
        return script.call("Down", depth)


def test_a_small_thread(backend):
    results = []
    before = threading.stack_size(512 * 1024)
    try:
        thread = threading.Thread(target=lambda: results.append(deep_work(backend)))
        thread.start()
    finally:
        threading.stack_size(before)
    thread.join()
    assert results == [10_000]


def test_a_host_900_frames_deep(backend):
    deep_work(backend, 50)  # Python cannot import much with so few frames left.
    results, limit = [], sys.getrecursionlimit()

    def descend(levels):
        return descend(levels - 1) if levels else deep_work(backend)

    thread = threading.Thread(target=lambda: results.append(descend(900)))
    thread.start()
    thread.join()
    assert (results, limit, sys.getrecursionlimit()) == ([10_000], 1000, 1000)


def test_tasks_at_the_edge_and_one_past(each):
    each.limit(tasks=3)
    script = each.load("def Idle(); Nap(1); end")
    tasks = [script.start("Idle") for _ in range(3)]
    assert not any(task.done for task in tasks)
    refused = script.start("Idle")
    assert refused.done and refused.error.limit == "tasks"
    tasks[0].cancel()
    assert not script.start("Idle").done
    assert [failure.error for failure in each.engine.step().failures] == [refused.error]


def test_a_script_at_its_task_limit_raises_into_no_game_loop(one):
    kept = []

    @one.api.function
    def Keep(function: Callable[[], None]) -> None:
        kept.append(function)

    one.limit(tasks=1)
    script = one.load("def OnTick(); Nap(9); end; Keep(OnTick)")
    tasks = [script.raise_event("OnTick"), script.raise_event("OnTick"), kept[0].start()]
    assert [task.error and task.error.limit for task in tasks] == [None, "tasks", "tasks"]
    for call in (kept[0].call_async(), script.call_async("OnTick")):
        with pytest.raises(tercet.LimitError):
            asyncio.run(call)
    assert len(one.engine.step().failures) == 2


@pytest.mark.parametrize(("spawns", "limit"), [(1, "steps"), (2, "tasks")])
def test_tasks_that_spawn_tasks_share_their_limits(backend, spawns, limit):
    text = "TASK Breed()\n" + "StartTask(Breed)\n" * spawns + "ENDTASK\nStartTask(Breed)"
    with tercet.Engine(backend=backend, limits=tercet.Limits(steps=300_000)) as engine:
        with pytest.raises(tercet.LimitError) as caught:
            engine.load(engine.compile(text, "aukimi"))
        assert (caught.value.limit, engine.running) == (limit, False)


def test_output_at_the_edge_and_one_past(one):
    one.limit(output=100)
    script = one.load(
        f"def Say(x); print x; Tick(); end; def Flood(); loop; print 1; end; end{ONE}"
    )
    script.call("Say", "x" * 99)
    spent("output", script, "Say", "x" * 100)
    spent("output", script, "Flood")


def test_memory_at_the_edge_and_one_past(each):
    each.limit(memory=1 << 20)
    script = each.load(f"def Hold(x); return 0; end{ONE}")
    assert script.call("Hold", "x" * ((1 << 20) - 32_000)) == 0
    spent("memory", script, "Hold", "x" * (1 << 20))


def test_doubling_is_stopped_and_garbage_is_not(both):
    both.limit(memory=1 << 20)
    script = both.load(f"""
        def Grow(); var s = "x"; loop; s = s + s; end; end
        def Churn(s); var n = 0; while n < 1000; var t = s + "y"; Nap(0); n = n + 1; end
        return n; end{ONE}""")
    spent("memory", script, "Grow")
    assert script.call("Churn", "x" * 110_000) == 1000


HOARDS = {
    "a local": "Var A = []; While (1) Arr.Push(A, [1, 2]);",
    "closures": "Var F; While (1) { Var G = F; F = Function()() { Return G; }; }",
    "cycles": "Var A = {}; While (1) { A = {Back: A}; A.Back.Next = A; }",
    "frames": "Var A = Arr.New(100, 0); Go(); Return A;",
    "the host": "While (1) { Var A = Arr.New(500, 0); Keep(Function()() { Return A; }); }",
    "host text": "Var A = []; While (1) Arr.Push(A, Fresh());",
}


@pytest.mark.parametrize("holder", HOARDS)
def test_memory_is_found_whatever_holds_it(sc, holder):
    kept, made = [], []
    sc.limit(memory=1 << 20)
    sc.api.function(lambda action: kept.append(action), name="Keep")

    @sc.api.function
    def Fresh() -> str:
        made.append(0)
        return f"{len(made):200}"

    text = f"Function Go()() {{ {HOARDS[holder]} }}"
    with pytest.raises(tercet.LimitError) as caught:
        sc.engine.load(sc.engine.compile(text, "scscript")).call("Go")
    assert caught.value.limit == "memory"
    assert len(made) * 200 < 2 << 20


def test_memory_held_by_waiting_tasks_adds_up(sc):
    sc.limit(memory=1 << 20)
    script = sc.load("def Hold(); var a = Arr.New(10000, 0); Nap(9); return a; end")
    tasks = [script.start("Hold") for _ in range(8)]
    sc.engine.step()
    assert [task.done for task in tasks[:3]] == [False] * 3
    assert tasks[-1].error.limit == "memory"


def test_many_small_calls_cannot_creep_past_the_limit(one):
    one.limit(memory=1 << 20)
    script = one.load("global all = []; def Add(); Arr.Push(all, Arr.New(200, 0)); end")
    with pytest.raises(tercet.LimitError):
        for _ in range(600):
            script.call("Add")


def test_a_script_that_keeps_more_than_the_limit_fails_each_later_call(sc):
    sc.limit(memory=1 << 20)
    text = """
        Var Kept = [];
        Function Fill()() While (1) Arr.Push(Kept, [1, 2]);
        Function Count()() Return Arr.Len(Kept);"""
    script = sc.engine.load(sc.engine.compile(text, "scscript"))
    for name in ("Fill", "Count", "Fill", "Count"):
        with pytest.raises(tercet.LimitError, match="memory"):
            script.call(name)


def test_the_walk_can_be_paused(one):
    one.limit(memory=1 << 20)
    script = one.load("def Go(); var a = []; loop; Arr.Push(a, [1, 2]); end; end")
    task = script.start("Go")
    while not task.done:
        one.engine.step(budget_ms=0.05)
    assert task.error.limit == "memory"


GROWTH = """
import resource, sys, tercet
engine = tercet.Engine(backend=sys.argv[1], limits=tercet.Limits(memory=24 << 20, seconds=60))
script = engine.load(engine.compile('''
    Function Floats(N)() { Var A = []; While (N--) Arr.Push(A, N * 0.5); }
    Function Lists(N)() { Var A = 0; While (N--) A = [A]; }
    Function Texts(N)() { Var D = {}; While (N--) D["k" + N] = N * 0.5; }
''', "scscript"))
for name in script.functions:
    script.call(name, 10)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for name in script.functions:
    try:
        script.call(name, -1)
    except tercet.LimitError as error:
        print(error.limit)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024 / 24)
"""


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="ru_maxrss is in KiB on Linux only")
def test_the_process_grows_by_at_most_three_times_the_limit(backend):
    done = subprocess.run(
        [sys.executable, "-c", GROWTH, backend], capture_output=True, text=True, check=True
    )
    *limits, growth = done.stdout.split()
    assert limits == ["memory"] * 3
    assert float(growth) <= 3


CYCLES = """
import resource, sys, tercet
engine = tercet.Engine(backend=sys.argv[1], limits=tercet.Limits(memory=24 << 20, seconds=60))
program = engine.compile('''
    Var Kept, Long = Str.Join(Arr.New(100000, "0123456789"), "");
    Function Knot(N)() { Var A = [0, Long + N]; A[0] = A; Return A; }
    Function Young(N)() { While (N--) Knot(N); }
    Function Old(N)() {
        Var Pool = [];
        While (Arr.Len(Pool) < 50 * N) Arr.Push(Pool, [0, 0]);
        While (N--) { Var A = Pool[N]; Pool[N] = 0; A[0] = A; A[1] = Long + N; }
    }
    Function Keep(N)() { Kept = Knot(N); While (N--) Arr.Push(Kept, Long + N); }
''', "scscript")
script = engine.load(program)
for name in ("Young", "Old", "Keep"):
    script.call(name, 1)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
script.call("Young", 300)
script.call("Old", 300)
for _ in range(20):
    with engine.load(program) as brief:
        brief.call("Keep", 15)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024 / 24)
"""


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="ru_maxrss is in KiB on Linux only")
def test_garbage_in_cycles_does_not_pile_up(backend):
    growth = subprocess.check_output([sys.executable, "-c", CYCLES, backend], text=True)
    assert float(growth) <= 3


PLAIN_GARBAGE = """
import gc, tercet
engine = tercet.Engine(backend="python", limits=tercet.Limits(memory=16 << 20, seconds=60))
script = engine.load(engine.compile('''
    Var Long = Str.Join(Arr.New(100000, "0123456789"), "");
    Function Churn(N)() { Var Text; While (N--) Text = Long + N; Return Text == ""; }
''', "scscript"))
script.call("Churn", 50)
before = gc.get_stats()[2]["collections"]
script.call("Churn", 500)
print(gc.get_stats()[2]["collections"] - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="The heap is measured through glibc")
def test_garbage_without_cycles_costs_the_host_no_collection():
    assert int(subprocess.check_output([sys.executable, "-c", PLAIN_GARBAGE])) == 0
