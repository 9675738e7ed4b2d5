"""What a host that simulates a world needs: timers, events in order, and errors that stick."""

import pytest

import tercet


def test_timers_fire_in_order_before_the_tasks_due_then_and_keep_no_run_going():
    log = []
    with tercet.Engine(output=log.append, backend="python", clock="virtual") as engine:
        for seconds in (9, 2, 0.5, 2):
            engine.call_later(seconds, lambda seconds=seconds: log.append((seconds, engine.now)))
        text = 'Sub Main()\nWait(2000)\nUO.Print("awake")\nEnd Sub'
        engine.load(engine.compile(text, "uo")).start("Main")
        engine.run()
        assert (log, engine.now) == ([(0.5, 0.5), (2, 2), (2, 2), "awake"], 2)
        engine.step(10)
        assert log[-1] == (9, 12)


def test_a_timer_that_sets_itself_again_at_once_does_not_hold_a_step():
    calls = []
    with tercet.Engine() as engine:

        def again():
            calls.append(engine.frame)
            engine.call_later(0, again)

        engine.call_later(0, again)
        engine.step()
        engine.step()
        assert calls == [1, 2]
        with pytest.raises(tercet.UsageError, match="from 0 to"):
            engine.call_later(float("nan"), again)


def test_an_event_from_the_scripts_own_host_function_is_posted_at_once_and_takes_no_task():
    api, lines = tercet.Api(), []

    @api.function
    def drain(mana: int) -> None:
        assert tercet.current_script().raise_event("UO.ManaChanged", mana, 0).done

    text = """
        Sub OnMana(ByVal current As Integer, ByVal previous As Integer)
            UO.Print(current)
        End Sub
        Sub Main()
            For i = 1 To 20
                drain(i)
            Next
            AddHandler UO.ManaChanged, AddressOf OnMana
            drain(99)
            Wait(100)
        End Sub"""
    tercet.run(text, "uo", api=api, output=lines.append, limits=tercet.Limits(tasks=5))
    assert lines == ["99"]


def test_no_handler_catches_a_fatal_error(backend):
    api, lines = tercet.Api(), []

    @api.function
    def cheat() -> None:
        raise tercet.FatalError("Cheating", "Play fair")

    text = 'Sub Main()\nTry\ncheat()\nCatch\nUO.Print("caught")\nEnd Try\nEnd Sub'
    with pytest.raises(tercet.FatalError) as caught:
        tercet.run(text, "uo", api=api, output=lines.append, backend=backend)
    error = caught.value
    assert (error.message, error.hint, error.frames[0].line) == ("Cheating", "Play fair", 3)
    assert lines == []


@pytest.mark.parametrize(
    ("incomplete", "kind"), [(False, tercet.LoadError), (True, tercet.ScriptError)]
)
def test_a_near_miss_loads_only_on_an_incomplete_host(incomplete, kind):
    api = tercet.Api(incomplete=incomplete)
    api.function(lambda: 1, name="UO.GetHP")
    with pytest.raises(kind, match=r"no command `UO\.GetMP`"):
        tercet.run("Sub Main()\nReturn UO.GetMP()\nEnd Sub", "uo", api=api)
