"""Calls and turns in a row reuse one fiber or worker. Whatever one does, the next must be sound."""

import contextvars
import weakref

import pytest

import tercet
from tests.embed.sketch import write

SKETCH = """
    def Echo(x); return x; end
    def Waits(); Nap(1); return 2; end
    def Fails(); return Boom(); end
    def Down(n); if n < 2; return 1; end; return Down(n - 1) + 1; end
    def Stops(); Kick(); Echo(1); end
    def Reads(); return Setting(); end"""
setting = contextvars.ContextVar("setting")


def load(bench):
    bench.api.function(lambda: 1 / 0, name="Boom")
    bench.api.function(lambda: tercet.current_script().stop(), name="Kick")
    bench.api.function(lambda: setting.get(), name="Setting")
    return bench.load(SKETCH)


def test_each_kind_of_call_follows_each(both):
    script = load(both)
    depth = 30 if both.lang == "uo" else 3000
    for call, wanted in [
        (("Echo", "é"), "é"),
        (("Waits",), 2),
        (("Fails",), tercet.ScriptError),
        (("Down", depth), depth),
        (("Stops",), tercet.StoppedError),
        (("Echo", 10**30 + 1), tercet.ScriptError),
    ]:
        assert [script.call("Echo", n) for n in range(3)] == [0, 1, 2]
        if isinstance(wanted, type):
            with pytest.raises(wanted):
                script.call(*call)
        else:
            assert script.call(*call) == wanted
        assert not script.running
    assert both.engine.step().failures == []


def test_calls_count_the_same_steps_and_see_the_context_of_their_caller(each):
    script, counts = load(each), []
    for number in range(3):
        setting.set(number)
        before = script.steps
        assert script.call("Reads") == number
        counts.append(script.steps - before)
    assert counts[0] == counts[1] == counts[2] > 0


def test_scripts_of_different_languages_keep_their_own_depth(one):
    deep = load(one)
    shallow = one.engine.load(one.engine.compile(write(SKETCH, "uo"), "uo"))
    for _ in range(2):
        assert (deep.call("Down", 100), shallow.call("Down", 32)) == (100, 32)
    with pytest.raises(tercet.ScriptError):
        shallow.call("Down", 33)


def test_a_call_keeps_no_argument_alive(one):
    class Token:
        pass

    one.api.expose(Token)
    script, token = load(one), Token()
    assert script.call("Echo", token) is script.call("Echo", token) is token
    held = weakref.ref(token)
    del token
    script.close()
    assert held() is None


def test_a_task_that_a_call_leaves_behind_keeps_its_own_limit(one):
    one.limit(steps=50_000)
    one.api.function(lambda: tercet.current_script().start("Spin").done, name="Begin")
    script = one.load(
        "def Go(); Begin(); end; def Echo(x); return x; end; def Spin(); loop; end; end"
    )
    script.call("Go")
    failures = []
    for _ in range(100):
        assert script.call("Echo", 1) == 1
        failures += one.engine.step(budget_steps=1000).failures
    assert [failure.error.limit for failure in failures] == ["steps"]


def test_scripts_that_resume_in_a_row_keep_their_order_and_context_whatever_each_does(sc):
    seen = []
    sc.api.function(lambda: seen.append(setting.get()), name="Note")
    sc.api.function(lambda: tercet.Wait(frames=1, default=5), name="Rest")
    sc.api.function(lambda: 1 / 0, name="Boom")
    bodies = ["Rest()", "Tick()", "print Rest()", "Rest(); Note(); Boom()", "Rest()", "return 0"]
    for number, body in enumerate(bodies):
        setting.set(number)
        sc.load(f"def Live(); loop; Note(); {body}; end; end").start("Live")
    failures = [len(sc.engine.step().failures) for _ in range(3)]
    assert seen == [0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 0, 1, 2, 4]
    assert (failures, sc.printed) == ([0, 1, 0], ["5", "5"])
