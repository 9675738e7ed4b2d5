"""What `uo` macros get from the commands, as their manual has it."""

from pathlib import Path

import pytest

import tercet
from tercet.hosts.ultima import WorldError, parse_world
from tercet.hosts.ultima.commands import COMMANDS
from tercet.hosts.ultima.unsimulated import UNSIMULATED
from tests.harness import read_cases

TOWN = """
blocked = [[1002, 999], [1002, 1000], [1002, 1001]]

[creatures]
banker = { x = 1010 }
troll = { name = "a cave troll", type = 0x36, x = 1003, y = 1003, notoriety = 3 }
spy = { x = 1001, notoriety = 3, hidden = true }

[items]
bank = { type = 0x0E7C, layer = "Bank" }
savings = { type = 0x0EED, amount = 500, in = "bank" }
axe = { type = 0x0F43, layer = "TwoHanded" }
knife = { type = 0x0F51 }
book = { type = 0x22C5 }
lamp = { type = 0x0A22, x = 1001, z = 20 }

[[rules]]
use = "knife"
on = "any"
journal = "You cut."

[[rules]]
use = "book"
gump = { id = 0x87654321, text = "Where to?", buttons = [5], radios = [1, 2], entries = 9 }

[[rules]]
reply = 5
from = 0x87654321
checked = 2
entered = { 9 = "home" }
set = { x = 7 }

[[rules]]
reply = "any"
journal = "Nothing happens."
"""


@pytest.mark.parametrize("case", read_cases(Path(__file__).parent / "uo/commands.cases"), ids=str)
def test_a_case(case, tmp_path):
    case.check("python", tmp_path)


def test_each_form_has_the_manuals_names_and_takes_any_kind(check):
    body = """
        ? UO.FindType(type:=0x0F51, color:=-1, container:=my, distance:=-1, recursive:=1) <> "" => 1
        ? UO.GetDistance(x:=1003, y:=1000) & UO.GetDistance(self, 1000, 1004.9) => 3 4
        ? UO.Random(min:=4, max:=4) & UO.GetDistance("nobody") => 4 0
        UO.SetGlobal("char", 5, 6.0)
        ? UO.GetGlobal(1, "5") & Len(UO.GetGlobal(5)) => 6 0
        """
    check(body, TOWN, "uo")


def test_filters_of_a_search(check):
    body = """
        ? UO.GetName(UO.FindType(-1, -1, ground, 5, "6|3", 1)) => spy
        ? UO.GetName(UO.FindType(-1, -1, ground, 5, -1, 1, 9, 1, 0, 0, 0, 1, 1)) => a cave troll
        ? UO.GetName(UO.FindType(-1, -1, ground, 20, -1, 1, 9, 0, 0, 0, 0, 0, 0, "x|BAN")) => banker
        ? UO.CountGround(0x0A22) => 0
        UO.FindVertical(20)
        ? UO.GetName(UO.FindTypeEx(0x0A22, -1, 0xFFFFFFFF, 0)) => lamp
        ? Len(CStr(UO.GetFoundItems())) => 10
        """
    check(body, TOWN, "uo")


def test_targets_queue_up_and_the_clients_own_cursor_takes_none(check):
    body = """
        UO.WaitTargetObject("troll")
        UO.WaitTargetObject("spy")
        UO.AddObject("mine")
        UO.UseObject("knife")
        Wait(100)
        ? UO.GetName(UO.LastTarget()) & UO.IsWaitTargetActive() => a cave troll 1
        UO.CancelWaitTarget()
        UO.UseObject("knife")
        ? UO.WaitForTarget(0) & UO.WaitForTarget(900) => 0 1
        UO.TargetToObject("banker")
        ? UO.GetName(lasttarget) & UO.Targeting() => banker 0
        """
    check(body, TOWN, "uo")


def test_waiting_on_the_journal_finds_each_line_once(check):
    body = """
        UO.Say("Hail")
        ? UO.WaitJournalLine(Now(), "bye | HAIL", 900) => 1
        ? UO.LineName() & UO.GetFoundedText() => Player Hail
        ? UO.GetFoundedTextID() & UO.LineIndex() & UO.LineID() = UO.Self() => 1 2 1
        UO.DeleteJournal("1|Player Hail")
        ? UO.WaitJournalLine(Now(), "hail", 900) & Now() & UO.LineIndex() => 0 951 -1
        ? UO.InJournal("Hail", 1) & UO.InJournal("hail", UO.Self(), -1) & UO.Journal(1) => 0 2 Hail
        """
    check(body, TOWN, "uo")


def test_waiting_for_a_whole_line_and_from_a_date(check):
    body = """
        Wait(500)
        UO.WaitTargetObject("troll")
        UO.WaitingForJournalText(0, 900, "You|you CUT.", 1, 1, "knife")
        ? UO.GetFoundedText() & UO.LastTargetX() & Now() => You cut. 1003 601
        ? UO.WaitJournalLine(UO.LineTime(), "cut", 1) => 1
        ? UO.WaitJournalLine(UO.LineTime() + 0.000001, "cut", 1) => 0
        """
    check(body, TOWN, "uo")


def test_walking_goes_round_a_wall_and_takes_time(check):
    body = """
        ? UO.NewMoveXY(1004, 1000, True, 0, False) & UO.GetX() & Now() => 1 1004 2400
        ? UO.NewMoveXY(1002, 1000, True, 0, True) & UO.GetX() => 0 1004
        ? UO.NewMoveXY(1020, 1000, True, 0, True, "Onward") & UO.GetX() => 0 1006
        ? UO.NewMoveXY(1020, 1000, True, 0, True, "", 0, 3) & UO.GetX() => 0 1009
        ? UO.Step(0, 0) & UO.GetY() & UO.Step(0, 0) & UO.GetY() => 7 1000 7 999
        """
    check(body, TOWN, "uo", "Function Onward(x, y, z)\nReturn x < 1006\nEnd Function")


def test_equipment(check):
    body = """
        UO.SetArm("chop")
        ? UO.Equip(Lhand, "knife") & UO.Unequip(2) & UO.Equip(Hat, "axe") => 0 1 0
        ? UO.Equip(Lhand, "knife") & UO.GetLayer("knife") & UO.GetLayer("axe") => 1 Lhand Invalid
        UO.Arm("chop")
        ? UO.GetName(UO.ObjAtLayer(2)) & UO.GetParent("knife") = UO.Backpack() => axe 1
        """
    check(body, TOWN, "uo")


@pytest.mark.parametrize(
    ("lang", "arguments"),
    [("uo", "'knife', 1, 1001, 999, 0"), ("injection", "1, 1001, 999, 0, 'knife'")],
)
def test_dropping_on_a_tile(check, lang, arguments):
    check(f"UO.Drop({arguments})\n? UO.GetParent('knife') & UO.GetY('knife') => 0 999", TOWN, lang)


def test_a_rule_answers_what_was_filled_in(check):
    body = """
        UO.UseObject("book")
        ? UO.SendGumpSelect(0, 0x87654321, 5, 900) & UO.WaitJournalLine(0, "Nothing", 900) => 1 1
        UO.GumpAutoTextEntry(9, "home")
        UO.UseObject("book")
        Wait(100)
        ? UO.LastGump("gumpid") => 0x87654321
        ? UO.LastGump("button", 0) & UO.LastGump("text", 0) => 5 Where to?
        ? UO.NumGumpRadiobutton(0, 2, 1) => 1
        ? UO.NumGumpCheckBox(0, 2, 1) & UO.NumGumpButton(0, 6) => 0 0
        UO.WaitGump("5|5")
        Wait(100)
        ? UO.GetX() & UO.IsGump() => 7 0
        """
    check(body, TOWN, "uo")


@pytest.mark.parametrize(
    ("rule", "far"), [("", 500), ('[[rules]]\nsay = "bank"\nnear.banker = 9\nopen = "bank"', 0)]
)
def test_the_bank_opens_at_a_word_and_shuts_at_a_step(check, rule, far):
    body = f"""
        ? UO.Exists("savings") & UO.MoveItem("knife", 0, "bank", -1, -1, 0, 0, 1) => 0 0
        UO.Say("bank")
        Wait(100)
        ? UO.Count(0x0EED, -1, "bank") => {far}
        UO.Press(34)
        ? UO.Count(0x0EED, -1, "bank") => 0
        UO.Say("Bank, please")
        Wait(100)
        ? UO.Grab(20, "savings") & UO.Gold => 1 20
        """
    check(body, TOWN + rule, "uo")


def test_a_command_that_is_not_simulated_says_so_or_gives_the_worlds_answer(play):
    assert not COMMANDS.keys() & UNSIMULATED.keys()
    with pytest.raises(tercet.ScriptError, match="it is not simulated") as caught:
        play("UO.GetTooltip(1, 2, 3)", lang="uo")
    assert "under `[answers]`, write `GetTooltip = 1`" in caught.value.hint
    world = '[answers]\nGetPing = [1, "a"]\ngettooltip = { "0x10" = "rare", any = "plain" }'
    body = "? UO.GetPing & UO.GetTooltip(16) & UO.GetTooltip(self) & UO.World.Calls('GetPing')"
    assert play(body, world, "uo").lines == ["1|a rare plain 1"]
    assert play("? UO.GetTooltip(ObjID:=16)", world, "uo").lines == ["rare"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("answers.GetTooltp = 1", "Did you mean `GetTooltip`"),
        ("answers.GetPing = [{}]", "must be a number, text"),
        ("[[rules]]\nsay = 'x'\nchecked = 1", "needs `reply`"),
        ("[[rules]]\nsay = 'x'\nopen = 'backpack'", "must be the bank box"),
    ],
)
def test_a_mistake_in_the_world_file_is_named(text, message):
    with pytest.raises(WorldError, match=message):
        parse_world(text)


def test_a_form_that_the_world_lacks_fails_only_when_it_is_reached(play):
    body = "? 1\nTry\nUO.Say('a', 2, 3)\nCatch why\n? why\nEnd Try"
    assert play(body, lang="uo").lines == ["1", "`UO.Say` takes 1 argument, but is given 3"]


def test_an_unknown_setting_gets_one_warning(play, capsys):
    assert play("UO.Set('finddistanse', 1)\n" * 2 + "? UO.FindDistance", lang="uo").lines == ["18"]
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("`finddistanse`, so nothing changes. Did you mean `finddistance`?")


def test_asking_which_names_there_are(check):
    body = """
        ? UO.ApiNameExists(" uo.gettype ") => 1
        ? UO.ApiNameExists("GetType") & UO.ApiNameExists("UO.No") => 0 0
        ? UO.ApiSignatureExists("UO.Random", 2) & UO.ApiSignatureExists("UO.Random", 0) => 1 0
        ? UO.ApiParameterExists("backpack") => 1
        ? UO.ApiParameterExists("sack") & UO.ApiNameExists("If") => 0 0
        """
    check(body, lang="uo")


def test_a_parameter_has_each_name_that_the_manual_gives_it(check):
    body = """
        UO.Wait(WaitTimeMS:=5)
        ? UO.GetX(ObjID:="troll") & UO.GetX(id:="troll") & Now() => 1003 1003 5
        ? UO.MoveItem(container:="ground", item:="knife", amount:=0) & UO.GetParent("knife") => 1 0
        """
    check(body, TOWN, "uo")


def test_naming_an_object_waits_for_the_pick(check):
    body = """
        UO.AddObject("tool")
        ? UO.GetName("tool") & Now() >= 1000 => knife 1
        UO.AddObject("tool")
        ? UO.Exists("tool") => 0
        """
    check(body, 'picks = "knife"\n' + TOWN, "uo")


def test_a_delay_for_moves_is_a_setting(check):
    check("UO.Set('grabdelay', '0xFA')\nUO.DropHere('knife')\n? Now() => 250", TOWN, "uo")


@pytest.mark.parametrize(("lang", "values"), [("uo", "knife 1"), ("injection", "book 0")])
def test_whether_each_sub_has_its_own_search_results(check, lang, values):
    body = f"""
        UO.FindType("knife", -1, "backpack")
        UO.Exec("exec Other")
        Wait(10)
        ? UO.GetName("finditem") & UO.FindItem() == UO.Hex2Int(UO.GetSerial("knife")) => {values}
        """
    check(body, TOWN, lang, subs='Sub Other()\nUO.FindType("book", -1, "backpack")\nEnd Sub')


def test_terminating_a_sub_drops_only_its_own_targets(check):
    body = """
        UO.Exec("Other")
        Wait(10)
        UO.WaitTargetObject("troll")
        UO.Terminate("Other")
        UO.UseObject("knife")
        Wait(100)
        ? UO.GetName("lasttarget") & UO.Waiting() => a cave troll 0
        """
    check(body, TOWN, "uo", subs='Sub Other()\nUO.WaitTargetObject("book")\nWait(999)\nEnd Sub')
