"""What a host with many users asks of each one's script: events, globals, limits and modules."""

import asyncio
import functools
import pickle
import traceback
from collections.abc import Callable

import pytest

import tercet
from tests.embed.sketch import write

COUNTER = "global total = 0; def OnHit(d); total = total + d * {}; print total; end"


def declare_hit(bench):
    @bench.api.event
    def OnHit(damage: int) -> None: ...


def test_events_share_the_globals_which_the_host_can_read_and_write(both):
    declare_hit(both)
    script = both.load(COUNTER.format(1))
    script.raise_event("OnHit", 3)
    script.raise_event("OnHit", 4)
    assert dict(script.globals) == {"total": 7}
    script.globals["total"] += 10
    assert script.reload(both.compile(COUNTER.format(2))) == (["OnHit"], [], [])
    script.raise_event("OnHit", 1)
    assert both.printed == ["3", "7", "19"]
    with pytest.raises(KeyError):
        script.globals["other"] = 1


def test_an_event_is_checked_on_both_sides(each):
    declare_hit(each)
    with pytest.raises(tercet.LoadError, match="needs 2 values, but its event comes with 1"):
        each.compile("def OnHit(a, b); print a + b; end")
    (slip,) = each.compile("def OnHti(a); print a; end").warnings
    assert slip.code == "misspelt-event"
    script = each.load("def OnHit(); print 1; end")
    for wrong in [(), ("x",), (1, 2)]:
        with pytest.raises(tercet.UsageError, match="OnHit"):
            script.raise_event("OnHit", *wrong)
    script.raise_event("OnHit", 1)
    assert each.printed == ["1"]


def test_callbacks_of_one_function_are_equal_and_follow_a_reload(both):
    handlers = []

    @both.api.function
    def Listen(handler: Callable[[], int]) -> None:
        handlers.append(handler)

    text = "def A(); return {}; end; def B(); end; def Go(); Listen(&A); Listen(&B); end"
    script, other = both.load(text.format(1)), both.load(text.format(1))
    for each in (script, script, other):
        each.call("Go")
    assert len({*handlers}) == 4
    script.reload(both.compile(text.format(2)))
    script.call("Go")
    assert len({*handlers}) == 4
    assert (handlers[0](), handlers[4]()) == (2, 1)


def test_a_reload_tells_which_edits_did_not_take_effect(each):
    text = (
        "global speed = {0}; {1}def Patrol(); loop; Nap({0}); end; end; def Same(); return 1; end"
    )
    script = each.load(text.format(1, ""))
    script.start("Patrol")
    each.engine.step(0)
    changes = script.reload(each.compile(text.format(2, "global fresh = 1; def Added(); end; ")))
    assert (changes.updated, sorted(changes.added)) == (["Patrol"], ["Added", "fresh"])
    running, kept = changes.ignored
    assert "`Patrol` is running" in running
    assert kept.startswith("mod:1: ")
    assert "speed = 2" in kept


def test_limits_and_usage_belong_to_a_script(both):
    both.api.function(lambda: 1, name="Ask")
    program = both.compile("""
        global score = 4
        def Spin(); loop; end; end
        def Pester(n); while n > 0; Ask(); n = n - 1; end; end""")
    tight = both.engine.load(program, tercet.Limits(seconds=0.05, host_calls=100))
    free = both.engine.load(program)
    tight.call("Pester", 100)
    free.call("Pester", 5000)
    for call, limit in [(("Pester", 101), "host_calls"), (("Spin",), "seconds")]:
        with pytest.raises(tercet.LimitError) as caught:
            tight.call(*call)
        assert caught.value.limit == limit
    assert (tight.usage.host_calls, free.usage.host_calls) == (200, 5000)
    assert tight.usage.seconds >= 0.05
    assert tight.usage.steps + free.usage.steps == both.engine.steps
    assert tight.globals["score"] == 4


def test_the_host_can_free_what_has_filled_a_script(sc):
    sc.limit(memory=1 << 20)
    script = sc.load("global hoard = []; def Fill(); loop; Arr.Push(hoard, [1]); end; end")
    with pytest.raises(tercet.LimitError):
        script.call("Fill")
    assert script.usage.memory > 1 << 20
    assert script.globals["hoard"][0] == [1]
    script.globals["hoard"] = []
    assert script.usage.memory < 1 << 14


def test_a_library_is_shared_with_no_folder(both):
    first, call = {
        "uo": ('Include "lib"', "Twice"),
        "aukimi": ('#include "lib"', "Twice"),
        "scscript": ('Var L = Sys.Import("lib");', "L.Twice"),
    }[both.lang]
    text = first + "\n" + write(f"def Go(n); return {call}(n); end", both.lang)
    modules = {"lib": write("def Twice(n); return n * 2; end", both.lang)}
    program = both.engine.compile(text, both.lang, modules=modules)
    assert both.engine.load(pickle.loads(pickle.dumps(program))).call("Go", 4) == 8
    assert tercet.check(text, both.lang, modules=modules) == []
    assert tercet.check(text, both.lang)[0].severity == "error"


def test_diagnostics_and_errors_render_with_their_lines(each):
    (found,) = tercet.check(write("def Go(); Naps(1); end", each.lang), each.lang, api=each.api)
    assert all(part in found.render() for part in ("<script>:2:1", "2 | Naps(1)", "^^^^", "Nap"))
    each.api.function(lambda: 1 / 0, name="Fail")
    script = each.load("def Inner(); Fail(); end; def Outer(); Inner(); end")
    with pytest.raises(tercet.ScriptError) as caught:
        script.call("Outer")
    assert "2 | Fail()" in caught.value.render()
    assert "in Outer at mod:5" in "".join(traceback.format_exception(caught.value))


def test_a_coroutine_behind_a_decorator_is_awaited(both):
    async def Twofold(n: int) -> int:
        await asyncio.sleep(0)
        return n * 2

    both.api.function(functools.wraps(Twofold)(lambda *args: Twofold(*args)))
    script = both.load("def Go(); return Twofold(4); end")
    assert asyncio.run(script.call_async("Go")) == script.call("Go") == 8


@pytest.mark.parametrize("fails", [False, True])
def test_a_call_waits_for_a_top_level_that_awaits(sc, fails):
    @sc.api.function
    async def Fetch() -> float:
        await asyncio.sleep(0.001)
        return 5 / (not fails)

    async def main():
        script = sc.load("global rate = Fetch() + Fetch(); def Go(); return rate; end")
        return await asyncio.gather(script.call_async("Go"), return_exceptions=True)

    (result,) = asyncio.run(main())
    assert "top level has failed" in str(result) if fails else result == 10


def test_serve_runs_started_tasks_until_it_is_cancelled(both):
    both.options["clock"] = "stepped"

    async def main():
        heard = asyncio.Queue()
        both.api.function(lambda n: heard.put_nowait(n), name="Tell")
        script = both.load("def Go(n); Nap(0.002); Tell(n); end")
        serving = asyncio.create_task(both.engine.serve())
        for n in (1, 2):
            await asyncio.sleep(0.005)
            script.start("Go", n)
            assert await asyncio.wait_for(heard.get(), 20) == n
        serving.cancel()
        await asyncio.wait([serving])
        script.start("Go", 3)
        await asyncio.sleep(0.02)
        assert heard.empty()

    asyncio.run(main())


def test_uo_events_share_module_fields_but_calls_begin_afresh():
    text = """Module Tally
        Public Dim hits = 0
        End Module
        Sub Add()
        Tally.hits += 1
        End Sub
        Function OnHit()
        Add()
        Return Tally.hits
        End Function"""
    with tercet.Engine() as engine:
        script = engine.load(engine.compile(text, "uo"))
        script.raise_event("OnHit")
        script.raise_event("onhit")
        assert (script.call("OnHit"), script.globals["Tally.hits"]) == (1, 2)


def test_events_that_a_busy_script_ignores_take_none_of_its_tasks(each):
    each.limit(tasks=5)
    script = each.load("def Go(); end")
    script.pause()
    assert all(script.raise_event("OnHit", 1).done for _ in range(10))
    assert each.engine.step(0).failures == []
