"""Saves and signals, as a host uses them."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import pytest

import tercet
from tests.harness import compile_the_engine


@dataclass
class Player:
    name: str
    bag: list[int]


def moved(bench, script, *args, **variables):
    """Return the script in a new engine, whose clock reads otherwise."""
    data = script.save()
    bench.close()
    bench.made = None
    bench.engine.step(1234.5)
    return bench.engine.restore(data, *args, **variables)


def with_approval(bench, seconds=100):
    @bench.api.function
    def Approval(ticket: str) -> tercet.Wait[bool]:
        return tercet.Wait(signal=ticket, seconds=seconds, default=False)

    script = bench.load('def Go(t); var ok = Approval(t); print "over"; return ok; end')
    for ticket in "aab":
        script.start("Go", ticket)
    bench.engine.step(0)
    return script


def test_a_signal_ends_its_waits_before_or_after_a_save(both):
    compile_the_engine(both.lang)
    script = with_approval(both)
    assert (script.signals, script.due, script.signal("b", True)) == (["a", "b"], 100, 1)
    script = moved(both, script)
    tasks = script.tasks
    with pytest.raises(tercet.UsageError, match="waits for true or false"):
        script.signal("a", "yes")
    assert [script.signal(name, True) for name in "aabc"] == [2, 0, 0, 0]
    both.engine.step(0)
    assert [task.result for task in tasks] == [True] * 3
    assert (script.tasks, script.due) == ([], None)


def test_a_wait_keeps_the_time_that_it_has_left(both):
    script = with_approval(both)
    both.engine.step(30)
    script = moved(both, moved(both, script), 60)
    assert script.due == pytest.approx(10)
    both.engine.step(9.9)
    assert both.printed == []
    script = moved(both, script, 1)
    assert script.signal("a", True) == 0
    first = script.tasks[0]
    both.engine.step(0)
    assert first.result is False


def test_a_wait_for_a_signal_alone_never_ends_by_itself(both):
    script = moved(both, with_approval(both, None), 1e9)
    both.engine.run()
    assert (script.due, both.printed, script.signal("b", False)) == (None, [], 1)
    both.engine.run()
    assert both.printed == ["over"]


def test_uo_serves_its_timers_while_it_waits_for_a_signal():
    api, lines = tercet.Api(), []
    api.function(lambda: tercet.Wait(signal="go"), name="Hold")
    text = """Sub Tick()\nUO.Print(Now())\nEnd Sub\nSub Main()
        Var t = CreateTimer(1000, AddressOf Tick)\nt.Start()\nUO.Print(Hold())\nEnd Sub"""
    with tercet.Engine(api, clock="virtual", output=lines.append) as engine:
        script = engine.load(engine.compile(text, "uo"))
        script.start_main()
        engine.run(seconds=1.5)
        twin = engine.restore(script.save())
        script.close()
        engine.run(seconds=1)
        twin.signal("go", "done")
        engine.run()
    assert lines == ["1000", "2000", "done"]


def test_a_save_disturbs_nothing_and_opens_in_another_process(each):
    script = each.load("def Go(); var n = 0; while n < 3000; n = n + 1; end; print n; end")
    script.start("Go")
    each.engine.step(0, budget_steps=500)
    data, steps = script.save(), script.steps
    code = "import sys, tercet; e = tercet.Engine(); e.restore(sys.stdin.buffer.read()); e.run()"
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, check=True)
    assert (script.steps, done.stdout.strip()) == (steps, b"3000")
    each.engine.run()
    assert each.printed == ["3000"]


def test_objects_go_by_their_keys_or_as_variables(sc):
    class Place: ...

    players = {("eu", 1): Player("Ada", [1])}
    sc.api.expose(
        Player, read=["name"], write=["bag"], save=lambda _: ("eu", 1), restore=players.__getitem__
    )
    sc.api.expose(Place)
    sc.api.declare("home", Place)
    script = sc.load(
        """global p; global bag; global at = home; global other
        def Keep(x); p = x; bag = x.bag; end; def Use(); Arr.Push(bag, 2); return [p, at]; end""",
        home=Place(),
    )
    script.call("Keep", players["eu", 1])
    players["eu", 1], home = Player("Ada", [1]), Place()
    script = moved(sc, script, home=home)
    assert script.call("Use") == [Player("Ada", [1, 2]), home]
    data = script.save()
    script.globals["other"] = Place()
    with pytest.raises(tercet.SaveError, match=r"holds a Place.*save= and a restore="):
        script.save()
    players.clear()
    with pytest.raises(tercet.SaveError, match="restore= of Player failed") as caught:
        sc.engine.restore(data, home=home)
    assert type(caught.value.__cause__) is KeyError


def test_a_host_finds_its_callbacks_again(both):
    kept = []

    @both.api.function
    def Listen(handler: Callable[[int], int]) -> None:
        kept.append(handler)

    script = both.load(
        "def A(x); return x * 2; end; def B(); end; def Go(); Listen(&B); Listen(&A); end"
    )
    script.call("Go")
    number = kept.pop().id
    kept.clear()
    script.call("Go")
    assert kept[1].id != number
    script = moved(both, moved(both, script))
    assert [*script.callbacks] == [each.id for each in kept]
    callback = script.callbacks[kept[1].id]
    assert callback(4) == 8
    with pytest.raises(tercet.ScriptError, match="whole number"):
        callback(0.25)
    callback.release()
    assert [*moved(both, script).callbacks] == [kept[0].id]


def test_a_queued_call_keeps_the_hosts_arguments(each):
    script = each.load("def Same(x); return x; end")
    script.start("Same", {"who": Player("Ada", [1]), "on": (date(2030, 1, 31), None)})
    (task,) = moved(each, script).tasks
    each.engine.run()
    assert task.result == {"who": {"name": "Ada", "bag": [1]}, "on": ["2030-01-31", None]}
    task.script.start("Same", 1j)
    with pytest.raises(tercet.SaveError, match="complex"):
        task.script.save()


def test_old_code_goes_on_after_a_reload_and_a_restored_script_reloads(both):
    text = "def Word(); return {0}; end; def Go(); loop; Rest(1); print Word() + {0}0; end; end"
    both.api.function(lambda s: tercet.Wait(seconds=s), name="Rest")
    script = both.load(text.format(1))
    script.start("Go")
    both.engine.step(0)
    script.reload(both.compile(text.format(2)))
    script = moved(both, script)
    both.engine.step(1)
    script.reload(both.compile(text.format(3)))
    both.engine.step(1)
    assert both.printed == ["12", "13"]


@pytest.mark.parametrize("repeatable", [False, True])
def test_an_async_call_is_made_again_only_if_it_is_repeatable(sc, repeatable):
    calls = []

    @sc.api.function(repeatable=repeatable)
    async def Pay(day: date, note: str | None = None) -> int:
        calls.append((day, note))
        await asyncio.sleep(3600 * (len(calls) == 1))
        return 7

    script = sc.load('def Go(); return Sys.Try(Pay, "2030-01-31"); end')
    script.start("Go")
    while not calls:
        sc.engine.step(0)
    (task,) = moved(sc, script).tasks
    sc.engine.run()
    assert calls == [(date(2030, 1, 31), None)] * (1 + repeatable)
    assert task.result["Value"] == 7 if repeatable else "had its effect" in task.result["Error"]


def test_an_open_host_frame_is_named(sc):
    @sc.api.function
    def Doze() -> None:
        tercet.sleep(1)

    sc.api.function(lambda: tercet.current_script().save(), name="SaveMe")
    script = sc.load('def Go(); Doze(); print "woke"; end; def Inside(); SaveMe(); end')
    with pytest.raises(tercet.ScriptError, match="middle of a host function"):
        script.call("Inside")
    script.start("Go")
    sc.engine.step(0)
    with pytest.raises(tercet.SaveError, match=r"`Doze`.*tercet\.Wait"):
        script.save()
    sc.engine.step(1)
    assert sc.printed == ["woke"]


def test_a_paused_library_call_is_first_run_to_its_end(sc):
    script = sc.load('def Go(t); return Arr.Len(Str.Split(t, ",")); end')
    script.start("Go", "a," * 300_000)
    while not (fiber := script.tasks[0]._fiber).hosts or fiber.steps < 50_000:
        sc.engine.step(0, budget_steps=1000)
    script.start("Go", "b")
    script.pause()
    data = script.save()
    assert (script.paused, fiber.hosts) == (True, ())
    assert sc.engine.restore(data).steps == script.steps > 75_000


def test_deep_shared_and_cyclic_data_survive(sc):
    script = sc.load("""
        global chain = []; global ring = [0]; global twice = [ring, ring]
        def Build(n); ring[0] = ring; while n--; chain = [chain]; end; end
        def Down(n); if n; return Down(n - 1) + 1; end; Task.Wait(1); return 0; end
        def Check(); var n = 0; var at = chain; while Arr.Len(at); at = at[0]; n++; end
        return [n, twice[0] == twice[1], ring[0] == twice[0]]; end""")
    script.call("Build", 100_000)
    script.start("Down", 9000)
    sc.engine.step(0)
    script = moved(sc, script)
    (task,) = script.tasks
    sc.engine.run()
    assert (task.result, script.call("Check")) == (9000, [100_000, 1, 1])


def test_limits_come_from_the_host_and_not_from_the_bytes(sc):
    script = sc.load("""
        global hoard = Arr.New(200000, 1)
        def Down(n); if n; return Down(n - 1); end; Task.Wait(1); return Down(50); end""")
    for _ in range(3):
        script.start("Down", 90)
    sc.engine.step(0)
    data = script.save()
    for limits, words in [
        ({"memory": 1 << 20}, "memory limit of 1 MiB"),
        ({"tasks": 2}, "2 tasks"),
    ]:
        with pytest.raises(tercet.SaveError, match=words):
            sc.engine.restore(data, 0, tercet.Limits(**limits))
    script.close()
    sc.engine.restore(data, 0, tercet.Limits(depth=120))
    assert [failure.error.limit for failure in sc.engine.step(1).failures] == ["depth"] * 3


def test_a_save_reaches_only_what_this_api_offers(one):
    data = with_approval(one).save()
    with pytest.raises(tercet.SaveError, match="`Approval` is not declared"):
        tercet.Engine().restore(data)
    with pytest.raises(tercet.SaveError, match="needs a later Tercet"):
        one.engine.restore(data[:11] + b"\x09" + data[12:])
    with pytest.raises(tercet.SaveError, match="not a save"):
        one.engine.restore(b"\x80\x04pickle")
