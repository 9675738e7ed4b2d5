"""Scripts go on in whatever tier the process can have, and leave the process sound."""

import os
import sys

import pytest

from tests.machine.processes import SUMS, host

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
NO_MORE_MAPPINGS = """
    import os, resource
    size = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (size + (40 << 20), -1))"""
OBSTACLES = {
    "LLVM cannot start": "import sys; sys.modules['llvmlite'] = None",
    "thread cannot start": """
        import _thread
        def refuse(*_): raise RuntimeError("can't start new thread")
        _thread.start_new_thread = refuse""",
    "needs CPython 9": """
        from tercet.machine.codegen import layout
        layout.obstacle = lambda: "machine code needs CPython 9" """,
}


def test_a_short_script_does_not_load_llvm():
    asked = "import sys; print('llvmlite' in sys.modules)"
    assert host(SUMS, "sums(count=10)", asked) == (0, "False\n", "")


@pytest.mark.parametrize("backend", ["auto", "native"])
@pytest.mark.parametrize("reason", OBSTACLES)
def test_without_the_native_loop_the_python_loop_runs_and_says_why(reason, backend):
    status, output, errors = host(SUMS, OBSTACLES[reason], f"print(tiers(sums({backend!r})))")
    assert (status, output) == (0, "{'Python loop'}\n")
    assert "Tercet runs on its slower Python loop" in errors
    assert reason in errors


@linux
def test_with_no_memory_to_map_from_the_start():
    status, output, errors = host(SUMS, NO_MORE_MAPPINGS, "print(tiers(sums()))")
    assert (status, output) == (0, "{'Python loop'}\n"), errors


@linux
@pytest.mark.parametrize("obstacle", [NO_MORE_MAPPINGS, OBSTACLES["thread cannot start"]])
def test_without_the_optimiser_the_native_loop_runs(obstacle):
    until_given_up = """
        script = sums("native", 10)
        while script._instance.env.code.native.optimiser._able:
            assert script.call("Sum", 100_000) == 5000050000
        print(tiers(script))"""
    status, output, errors = host(SUMS, "sums('native', 10)", obstacle, until_given_up)
    assert (status, output) == (0, "{'native loop'}\n"), errors
    assert "Tercet runs on its slower native loop alone" in errors


def test_an_engine_can_be_closed_at_exit():
    program = """
        import atexit, tercet
        engine = tercet.Engine(backend="native")
        atexit.register(engine.close)
        text = 'FUNCTION onDestroy()\\nConsole("saved")\\nENDFUNCTION'
        engine.load(engine.compile(text, "aukimi"))"""
    assert host(program) == (0, "saved\n", "")


UNTIL_COMPILING = """
    from tercet.machine import compiler
    script = sums("native", 10)
    while not compiler._worker.jobs:
        script.call("Sum", 20_000)"""


def test_exiting_during_a_compile_does_not_crash():
    assert host(SUMS, UNTIL_COMPILING, "print('bye')") == (0, "bye\n", "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_during_a_compile_leaves_both_processes_working():
    forking = """
        import os
        child = os.fork()
        while "optimised" not in tiers(script):
            assert script.call("Sum", 100_000) == 5000050000
        assert tercet.run("Function Main()\\nReturn 2\\nEnd Function", "uo", backend="native") == 2
        if child:
            print(os.waitpid(child, 0)[1])"""
    assert host(SUMS, UNTIL_COMPILING, forking) == (0, "0\n", "")


def test_under_gevent_calls_overlap_and_hot_code_is_optimised(tmp_path):
    serving = """
        import gevent, time
        api, order = tercet.Api(), []

        @api.function
        def Fetch(n: int) -> int:
            order.append("in")
            time.sleep(0.05)
            order.append("out")
            return n

        api.function(lambda: tercet.Wait(seconds=0.01), name="Rest")
        api.function(lambda: tercet.sleep(0.01), name="Nap")
        shared = tercet.Engine(api, clock="real")
        text = "Function F(N)() { Var A = Fetch(N); Rest(); Nap(); Return A * 2; }"
        program = shared.compile(text, "scscript")
        for engine_of in (lambda: tercet.Engine(api, clock="real"), lambda: shared):
            jobs = [gevent.spawn(engine_of().load(program).call, "F", n) for n in range(5)]
            assert [job.get() for job in jobs] == [0, 2, 4, 6, 8]
        assert order[:2] == ["in", "in"]

        script = gevent.spawn(sums).get()
        while "optimised" not in tiers(script):
            assert script.call("Sum", 100_000) == 5000050000"""
    patching = "from gevent import monkey; monkey.patch_all()"
    assert host(patching, SUMS, serving, folder=tmp_path) == (0, "", "")
