"""Runs as a host sees them: crossing, callbacks, game events, stopping and reloading."""

from collections.abc import Callable

import pytest

import tercet


class Host:
    def __init__(self, backend):
        self.lines, self.kept = [], []
        api = tercet.Api()

        @api.function
        def keep(handler: Callable[[int], int]) -> None:
            self.kept.append(handler)

        @api.function
        def apply(handler: Callable[[int], int], number: int) -> int:
            return handler(number)

        @api.function
        def dawdle(seconds: float) -> None:
            tercet.sleep(seconds)

        self.engine = tercet.Engine(
            api, backend=backend, output=self.lines.append, seed=3, clock="virtual"
        )

    def load(self, source):
        return self.engine.load(self.engine.compile(source, "uo"))

    def step(self, seconds):
        assert not self.engine.step(seconds).failures

    def heard(self):
        lines, self.lines[:] = self.lines[:], []
        return lines


@pytest.fixture
def host(backend):
    made = Host(backend)
    with made.engine:
        yield made


COUNTER = """
Module Tally
    Public Var total = 100
End Module
Function Bump(ByVal by)
    Tally.total += by
    Return Tally.total
End Function
Function Main()
    keep(AddressOf Bump)
    apply(AddressOf Bump, 1)
    Wait(1000)
    Return Tally.total
End Function
"""


def test_a_callback_shares_its_run_while_that_lasts_and_then_starts_afresh(host):
    script = host.load(COUNTER)
    task = script.start("Main")
    host.step(0)
    assert host.kept[0](10) == 111
    assert script.call("bump", 5) == 105
    host.step(1)
    assert task.result == 111
    assert [host.kept[0](10), host.kept[0](10)] == [110, 110]


def test_values_cross_as_plain_python_ones(host):
    script = host.load("""
Structure Spot
    X As Integer
    Label As String
End Structure
Function Seen(value)
    Return JsonKind(value) & " " & CStr(value)
End Function
Function Echo(value)
    Return value
End Function
Function Made()
    Made = JsonParse('{"flags": [true, null], "😀": 1}')
    Made[2.5] = New Spot()
End Function
""")
    assert script.call("Seen", [True, None, 1.5, ["a"]]) == "array 1|<unit>|1.5|a"
    assert script.call("Made") == {"flags": [True, None], "😀": 1, 2.5: {"X": 0, "Label": ""}}
    table = {"😀": ["a😀"], 7: None}
    assert script.call("Echo", table) == table
    assert script.call("Echo", -(2**31)) == -(2**31)
    for misfit in (2**31, {2**31: 1}, {float("nan"): 1}):
        with pytest.raises(tercet.ScriptError, match=r"does not fit|finite"):
            script.call("Echo", misfit)


def test_the_host_reaches_public_procedures_by_their_count_of_arguments(host):
    script = host.load("""
Function Pick(ParamArray rest())
    Return "rest"
End Function
Function Pick(one, two)
    Return "two"
End Function
Module Vault
    Private Sub Hidden()
    End Sub
    Function Open(code, Optional tries = 3)
        Return code + tries
    End Function
End Module
""")
    assert [script.call("Pick", *[0] * count) for count in (1, 2, 3)] == ["rest", "two", "rest"]
    assert script.call("vault.open", 4) == 7
    for name, words in [("Vault.Hidden", "Private"), ("Pik", "no Sub"), ("Vault.Open", "1 to 2")]:
        with pytest.raises(tercet.Error, match=words):
            script.call(name)


LISTENER = """
Sub Heard(ByVal text As String, ByVal serial As Integer, ByVal name As String, ByVal hue As Integer)
    If text = "bad" Then
        Throw "choked"
    End If
    UO.Print(text)
End Sub
Sub Main()
    AddHandler UO.JournalEntry, AddressOf Heard
    Do
        Try
            Wait(60000)
        Catch why
            UO.Print(why)
        End Try
    Loop
End Sub
"""


def journal(script, *lines):
    for line in lines:
        script.raise_event("UO.JournalEntry", str(line), 0, "", 0)


def test_game_events_come_sixteen_at_a_time_and_only_after_subscribing(host):
    script = host.load(LISTENER)
    journal(script, "too early")
    script.start("Main")
    host.step(0)
    journal(script, *range(20))
    host.step(0.001)
    assert host.heard() == [str(n) for n in range(16)]
    host.step(0.02)
    assert host.heard() == []
    host.step(0.005)
    assert host.heard() == ["16", "17", "18", "19"]


@pytest.mark.parametrize(
    ("lines", "words"), [(["bad", "lost"], "choked"), (range(257), "More than 256 messages")]
)
def test_an_error_or_an_overflow_ends_the_subscription(host, lines, words):
    script = host.load(LISTENER)
    script.start("Main")
    host.step(0)
    journal(script, *lines)
    host.step(1)
    journal(script, "later")
    host.step(1)
    [message] = host.heard()
    assert words in message


def test_a_game_event_with_the_wrong_count_is_refused(host):
    script = host.load(LISTENER)
    script.raise_event("UO.ManaChanged", 5)
    [failure] = host.engine.step(0).failures
    assert "current, previous" in str(failure.error)


SUBSCRIBER = """
Event Chime()
Sub Hear()
    UO.Print("heard")
End Sub
Sub Subscribe()
    AddHandler Chime, AddressOf Hear
End Sub
Sub Ring()
    RaiseEvent Chime()
End Sub
"""


def test_subscriptions_end_with_their_run(host):
    script = host.load(f"{SUBSCRIBER}\nSub Both()\nSubscribe()\nRing()\nEnd Sub")
    script.call("Subscribe")
    script.call("Ring")
    assert host.heard() == []
    for _ in range(3):
        script.call("Both")
    assert host.heard() == ["heard"] * 3


BUSY = """
Class Tool
    Public Uses As Integer
End Class
Module Shed
    Public Var pick = New Tool()
    {field}
End Module
Sub Report(ByVal who)
    Shed.pick.Uses += 1
    UO.Print(who & {text} & CStr(Shed.pick.Uses))
End Sub
Sub Tick()
    Report("timer")
End Sub
Async Function Errand() As Task
    Do
        Await Delay(100)
        Report("task")
    Loop
End Function
Sub Main()
    Var alarm = CreateTimer(100, AddressOf Tick)
    alarm.Start()
    Errand()
    Try
        Do
            dawdle(0.1)
            Report("main")
        Loop
    Finally
        UO.Print("finally")
    End Try
End Sub
"""


def test_a_reload_reaches_a_run_its_timers_and_its_tasks_and_a_stop_ends_them(host):
    script = host.load(BUSY.format(field="", text='" old "'))
    script.start("Main")
    host.step(0)
    host.step(0.1)
    assert host.heard() == ["timer old 1", "task old 2", "main old 3"]

    broken = BUSY.format(field="Public Var word = 1 Mod 0", text="Shed.word")
    with pytest.raises(tercet.ScriptError, match="zero"):
        script.reload(host.engine.compile(broken, "uo"))
    host.step(0.1)
    assert host.heard() == ["timer old 4", "task old 5", "main old 6"]

    edited = BUSY.format(field='Public Var word = " new "', text="Shed.word")
    script.reload(host.engine.compile(edited, "uo"))
    host.step(0.1)
    assert host.heard() == ["timer new 7", "task new 8", "main new 9"]

    script.stop()
    host.step(1)
    assert host.heard() == []
    assert not script.running


def test_time_spent_paused_counts_against_wait_until(host):
    script = host.load("""
Sub Main()
    Wait Until Now() > 500 Timeout 100
End Sub
""")
    script.start("Main")
    host.step(0)
    script.pause()
    host.step(1)
    script.resume()
    [failure] = host.engine.step(0).failures
    assert "timed out" in str(failure.error)


def test_rnd_follows_the_seed_and_goes_on_from_run_to_run(host):
    source = "Function Roll()\n    Return Rnd()\nEnd Function\n"
    one, other = host.load(source), host.load(source)
    rolls = [one.call("Roll") for _ in range(500)]
    assert rolls[0] == other.call("Roll")
    assert len(set(rolls)) == 500
    assert 0 <= min(rolls) < 0.02 < 0.98 < max(rolls) < 1
