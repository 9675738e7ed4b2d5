"""The journal, speech, gumps and subs, as `uo` macros get them."""

import pytest

import tercet

INN = """
journal = ["The fire is lit"]
character.skills = { Hiding = 50 }

[items]
ledger = { type = 1 }
bell = { type = 2 }
hiding = { type = 3 }

[[rules]]
use = "ledger"
gump = { id = 0x90000001, text = "Rooms", buttons = [5, 6], checks = 3, radios = 4, entries = 9 }

[[rules]]
use = "bell"
gump = { id = 20, serial = 0xA0000002, text = "Ring?", buttons = 7, noclose = 1 }

[[rules]]
reply = 5
checked = [3, 4]
entered = { 9 = "attic" }
journal = "Booked"

[[rules]]
reply = 7
journal = "Rung"

[[rules]]
skill = "Hiding"
journal = "You hide"
"""
OPEN = 'UO.UseObject("ledger")\nUO.UseObject("bell")\nWait(100)\n'


def sub(name, *lines):
    return "\n".join([f"Sub {name}()", *lines, "End Sub\n"])


def test_the_fields_of_a_line(check):
    body = """
        Wait(200)
        UO.UOSayColor("Ale", 33)
        UO.Click("bell")
        Wait(100)
        UO.ColorPrint("0x44", "tinted")
        ? UO.LastMessage() & UO.LineIndex() & UO.LineType() => tinted -1 0
        ? UO.JournalColor(1) & UO.GetJournalColor(99) & UO.JournalTimer(1) => 0x0044 0x0000 300
        ? UO.JournalTimer(99) & UO.JournalTimer(UO.HighJournal()) => -1 0
        UO.InJournal("Ale")
        ? UO.GetFoundedTextColor() & UO.GetFoundedTextTimer() & UO.LineType() => 0x0021 250 2
        ? UO.LineMsgType() & UO.GetFoundedTextSerial() = UO.GetSerial() => 0 1
        ? UO.InJournal("bell") > 0 & UO.LineMsgType() & UO.LineName() => 1 6 bell
        ? UO.InJournal("fire") & UO.LineMsgType() & UO.LineType() & UO.LineName() => 10 1 1 System
        """
    check(body, INN, "uo")


def test_messages(play):
    body = """
        UO.ClientPrintEx("bell", 5, 0, "a")
        UO.ClientPrintEx(0, 6, 0, "b")
        UO.ConsolePrint("c")
        UO.AddToSystemJournalEx("d", 255, -1, 10, "Mono")
        UO.SayU(text:="e")
        UO.UOSay(text:="f")
        Wait(100)
        """
    lines = play(body, INN, "uo").journal[1:]
    assert lines == ["bell: a", "b", "c", "d", "Player: e", "Player: f"]
    assert [line.hue for line in lines] == [5, 6, 0, 0, 0, 0]


def test_a_line_keeps_its_place_and_speaker_when_it_is_reworded(check):
    body = """
        UO.CharPrint(1, "old")
        UO.Journal(0)
        UO.SetJournalLine(0, "")
        ? UO.LineIndex() & UO.GetFoundedText() & UO.GetJournalSerial(0) = UO.GetSerial() => 0 old 1
        """
    check(body, INN, "uo")


@pytest.mark.parametrize(("lang", "timed"), [("uo", 0), ("injection", 1)])
def test_the_first_lines_are_older_than_the_run(check, lang, timed):
    body = f"""
        Var found = UO.InJournalBetweenTimes("fire", 0)
        Var untimed = UO.InJournal("fire", -1, -1, 0, 0)
        ? found & untimed & UO.WaitJournalLine(0, "fire", 1) => {timed} 1 {timed}
        UO.WaitingForJournalText(0, 0, "fire")
        ? UO.LineIndex() => 1
        """
    check(body, INN, lang)


def test_waiting_tries_a_skill_before_an_object_and_tells_which_whole_line_came(check):
    body = """
        UO.WaitingForJournalText(0, 900, "You|You hide", 1, 0, "Hiding")
        ? UO.GetFoundedTextID() & UO.GetFoundedText() => 1 You hide
        """
    check(body, INN, "uo")
    trace = check('UO.WaitingForJournalText(0, 0, "x", 0, 0, "lastobject")', INN, "uo").trace
    assert len(trace) == 1


def test_leaving_lines_out(play):
    body = """
        UO.CharPrint(1, "kept")
        UO.ClearSystemJournal()
        UO.AddJournalIgnore("RAIN")
        UO.AddJournalIgnore("")
        UO.AddToJournal("It rains")
        UO.AddToJournal("It snows")
        UO.ClearJournalIgnore()
        UO.AddToJournal("Rain again")
        """
    assert play(body, INN, "uo").journal == ["Player: kept", "It snows", "Rain again"]


@pytest.mark.parametrize(
    ("lang", "seen"), [("uo", "1 1 1 0x00000014"), ("injection", "0 0 2 0x90000001")]
)
def test_what_each_sub_has_to_itself(play, lang, seen):
    other = sub("Other", 'UO.InJournal("no")', 'UO.GListSet("k", 2)', "UO.SelectGump(0x90000001)")
    body = f"""{OPEN}
        UO.InJournal("fire")
        UO.GListSet("k", 1)
        UO.CallSub("Other")
        Wait(100)
        ? UO.LineIndex() + 1 & UO.LineCount() & UO.GListGet("k") & UO.LastGump("gumpid")
        """
    assert play(body, INN, lang, other).lines == [seen]


def test_a_handler_has_the_selection_of_the_sub_that_subscribed(check):
    heard = """
        Sub Heard(ByVal a As String, ByVal b As Integer, ByVal c As String, ByVal d As Integer)
        UO.SetGlobal("seen", UO.GetFoundedText())
        End Sub
        """
    body = """
        AddHandler UO.JournalEntry, AddressOf Heard
        UO.InJournal("fire")
        UO.CallSub("Other")
        Wait(100)
        ? UO.GetGlobal("seen") => The fire is lit
        """
    check(body, INN, "uo", heard + sub("Other", 'UO.AddToJournal("x")'))


def test_finding_a_gump(check):
    body = f"""{OPEN}
        ? UO.GumpExists(20) & UO.GumpExists(1) & UO.GumpExists(2) & UO.GumpExists(-1) => 1 1 0 0
        ? UO.GumpExists(0xA0000002, 20) & UO.GumpExists(0xA0000002, 0) => 1 0
        ? UO.GumpExists(0x90000001, -1) & UO.GetGump(99, "inclient") => 1 0
        ? UO.GetGump("text", 0) & UO.GetGump(0, "buttonlen") & UO.GetGump(-1, "injid") => Ring? 2 1
        ? UO.GetGump("0x90000001", "button", 1) & UO.GetGump("serial") => 6 0xA0000002
        UO.SelectGump(self)
        UO.SelectGump(99)
        ? UO.LastGump("injid") => 0
        UO.InfoGumps(20)
        ? UO.SendGumpSelect(7) & UO.GetGumpsCount() & UO.GetGumpID(0) = 0x90000001 => 1 1 1
        """
    trace = "\n".join(check(body, INN, "uo").trace)
    assert "gump 1: serial 0xA0000002, id 0x00000014" in trace


def test_reading_a_gump(check):
    body = f"""{OPEN}
        ? UO.NumGumpTextEntry(0, 9, "attic") => 1
        ? UO.NumGumpCheckBox(0, cbid:=3, value:="checked") => 1
        ? UO.GetGumpTextLines(0) & UO.GetGump(0, "textlen") => Rooms|attic 2
        UO.SetSilentMode(True)
        ? UO.GetGumpButtonsDescription(0) => Button ButtonID=5|Button ButtonID=6
        UO.SetSilentMode(False)
        ? UO.GetGumpFullLines(1) => Button ButtonID=7|Label text=Ring?
        ? GetArrayLength(UO.GetGumpFullLines(0)) & GetArrayLength(UO.GetGumpShortLines(0)) => 6 5
        UO.AddGumpIgnoreByID(20)
        UO.AddGumpIgnoreBySerial(self)
        ? GetArrayLength(UO.GetGumpInfo(0)) & GetArrayLength(UO.GetGumpInfo(1)) => 0 0
        UO.ClearGumpsIgnore()
        ? GetArrayLength(UO.GetGumpInfo(1)) => 5
        ? UO.IsGumpCanBeClosed(0) & UO.IsGumpCanBeClosed(1) & UO.IsGumpCanBeClosed(-1) => 1 0 0
        UO.CloseSimpleGump(1)
        UO.CloseSimpleGump(0)
        ? UO.GetGumpsCount() & UO.GetGumpID(0) => 1 20
        """
    notes = [line[15:] for line in check(body, INN, "uo").trace]
    assert notes.index("Button ButtonID=7") < notes.index("Button ButtonID=5")


def test_filling_in_a_gump_before_it_opens(check):
    body = f"""
        UO.WaitGumpCheck(3, 1, 4, True)
        UO.WaitGumpEntry(9, "cellar", 9, "attic")
        UO.WaitGump(5)
        {OPEN}
        ? UO.WaitJournalLine(0, "Booked", 900) => 1
        """
    check(body, INN, "uo")


@pytest.mark.parametrize(
    ("lang", "line", "pressed"),
    [
        ("uo", "", 1),
        ("uo", "UO.WaitGump(99)", 1),
        ("uo", 'UO.Terminate("ring")', 0),
        ("uo", 'UO.Terminate("elsewhere.bas::Ring")', 1),
        ("injection", 'UO.Terminate("ring")', 1),
    ],
)
def test_queued_buttons_belong_to_their_sub(check, lang, line, pressed):
    body = f"""
        {line}
        UO.CallSub("Ring")
        Wait(100)
        {line}
        {OPEN}
        ? UO.WaitJournalLine(0, "Rung", 900) => {pressed}
        """
    check(body, INN, lang, sub("Ring", "UO.WaitGump(7)"))


def test_the_running_subs(check):
    body = """
        UO.CallSub("idle")
        UO.CallSub(UO.GetScriptPath(0) + "::Idle")
        Wait(100)
        ? UO.SubExists("IDLE") & UO.SubExists("x") & UO.FunRunning("idle") => 1 0 1
        ? UO.GetScriptsList() & UO.GetScriptName(1) & UO.Targeting() => 0|1|2 Idle 1
        UO.SetScriptName(2, "second")
        UO.StopScript(1)
        UO.StopScript(-1)
        UO.Terminate("elsewhere.bas::Idle")
        ? UO.GetScriptName(1) & UO.GetScriptState(1) & UO.GetScriptState(2) => second 1 0
        UO.Terminate(UO.GetScriptPath(1) + "::Idle")
        ? UO.GetScriptsCount() & UO.FunRunning("Idle") & UO.Targeting() => 1 0 0
        UO.StopAllScripts()
        UO.Print("not reached")
        """
    check(body, INN, "uo", sub("Idle", 'UO.AddObject("pick")', "Wait(9000)"))


def test_the_list_of_values(check):
    body = """
        UO.GListSet("Ale", 1)
        UO.GListSet(2, "two")
        UO.GListSet("ALE", 1.5)
        ? UO.GListGet("ale") + 1 & UO.GListGet("no") & UO.GListSize() => 2.5 0 2
        ? UO.GListPosName(0) & UO.GListPosValue(1) & UO.GListPosValue(-1) => Ale two 0
        UO.GListClear()
        ? UO.GListSize() & Len(UO.GListPosName(0)) => 0 0
        """
    check(body, lang="uo")


def test_the_calendar_and_the_lag(check):
    body = """
        ? UO.CheckLag() & Now() & UO.CheckLag(100, 3) & Now() & UO.Date() => 1 500 0 800 101
        Wait(((24 + 13) * 3600 + 5 * 60 + 7) * 1000)
        ? UO.Date() & UO.Time() => 102 130507
        UO.World.Set("online", 0)
        ? UO.CheckLag(900) => 0
        """
    check(body, "lag = 0.5", "uo")


@pytest.mark.parametrize(
    ("statement", "most", "message"),
    [
        ("UO.GListSet(i, 1)", 1000, "1,000 values"),
        ("UO.AddJournalIgnore('#' + CStr(i))", 256, "256 ignored texts"),
        ("UO.AddGumpIgnoreByID(i)", 1000, "1,000 ignored gumps"),
        ("UO.GumpAutoCheckBox(i, 1)\nUO.GumpAutoCheckBox(i, 0)", 1024, "1,024 waiting values"),
        ("Dim outer[0]\nouter[0] = inner\ninner = outer\nUO.WaitGump(inner)", 32, "32 deep"),
    ],
)
def test_what_piles_up_is_bounded(play, statement, most, message):
    loop = f"Var inner = 1\nFor i = 1 To 9999\n{statement}\nUO.SetGlobal('n', i)\nNext"
    count, why = play(
        f"Try\n{loop}\nCatch why\n? UO.GetGlobal('n')\n? why\nEnd Try", lang="uo"
    ).lines
    assert int(count) == most
    assert message in why


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("UO.ClearJournal('x')", "takes 0 arguments"),
        (f"UO.WaitGump({'1, ' * 16}1)", "at most 16 arguments"),
        ("UO.SelectGump('nothing')", "must be a number"),
        ("UO.CallSub('Nobody')", "Nobody"),
    ],
)
def test_a_mistake_is_named(play, call, message):
    with pytest.raises(tercet.ScriptError, match=message):
        play(call, lang="uo")
