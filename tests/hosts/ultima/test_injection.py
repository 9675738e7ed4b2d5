"""What old macros count on, and the commands that they brought into the manual."""

import pytest

import tercet

SHED = """
picks = ["crate", "nails"]
character = { z = 5 }
creatures.goat = { x = 1001 }

[items]
coins = { type = 0x0EED, amount = 40, serial = 0x40001234 }
moss = { type = 0x0F7B, amount = 7 }
nails = { type = 0x102E, amount = 9 }
crate = { type = 0x0E3C, x = 1001 }
apples = { type = 0x09D0, amount = 6, x = 999 }
bank = { type = 0x0E7C, layer = "Bank" }
hoard = { type = 0x0F7B, amount = 100, in = "bank" }

[[rules]]
cast = "any"
on = "goat"
journal = "Baa."

[[rules]]
sell = ["hardware", "nails"]
remove = { nails = "all" }
add = { coins = 2 }
"""


def test_the_counters_tell_what_is_carried_and_only_injection_has_them(check, play):
    check("? UO.BM & uo.bm() & UO.B => 7 7 0", SHED)
    with pytest.raises(tercet.ScriptError, match=r"UO\.BM"):
        play("? UO.BM()", SHED, "uo")


@pytest.mark.parametrize(
    ("call", "line"),
    [
        ("UseType(1)", "No item found."),
        ("UseFromGround(1)", "No item found."),
        ("WaitTargetObjectType('goat', 'apples')", "No item found."),
        ("WaitTargetGround(1)", "No item found. Next target request will be canceled"),
        ("BandageSelf()", "No bandages found."),
        ("Cast('Heal', 'last')", "No Last Target available"),
    ],
)
def test_the_journal_tells_what_is_missing_in_injections_words(play, call, line):
    assert play(f"UO.{call}\nWait(500)", SHED).journal == [line]


def test_the_target_last_and_a_second_target_that_is_carried(check):
    body = """
        UO.WaitTargetObjectType("goat", "nails")
        UO.Cast("Heal")
        Wait(200)
        ? UO.Waiting() => 1
        UO.DeleteJournal()
        UO.Cast("Cure", "last")
        Wait(200)
        ? UO.InJournal("Baa") & UO.CountGround("lasttarget") => 1 1
        """
    check(body, SHED)


def test_naming_the_last_target_and_speaking_from_the_console(play):
    body = """
        UO.AddObject("lasttarget", "goat")
        UO.Exec("msg come here goat; drag 1 2 3 4 5; waittargetlast; cast Heal")
        Wait(200)
        """
    assert play(body, SHED).journal == ["Player: come here goat", "Baa."]


def test_other_spellings_of_objects_and_types(check):
    body = """
        ? UO.Count("POF") & UO.GetQuantity("IMQRJMD") & UO.GetQuantity("~0x09D0") => 40 40 6
        ? UO.GetSerial("ENEMY") & UO.Exists("~0x0001") & UO.Exists("HMQRJMD") => 0x00000000 0 0
        """
    assert any("as an id of EasyUO is 0x40001235" in line for line in check(body, SHED).trace)
    check('? UO.Exists("IMQRJMD") & UO.Exists("~0x09D0") => 0 0', SHED, "uo")


def test_a_search_goes_on_after_a_word_that_it_cannot_read(check, play, capsys):
    body = """
        ? len(UO.FindType("pears")) & UO.FindCount() => 0 0
        ? UO.FindType("coins", "-1;", -1, "backpack") => 0x40001234
        """
    check(body, SHED)
    assert capsys.readouterr().err.splitlines() == [
        "warning: `pears` is no type, so it matches nothing",
        "warning: `-1;` is no colour, so any colour matches",
    ]
    with pytest.raises(tercet.ScriptError, match="neither a type"):
        play('UO.FindType("pears")', SHED, "uo")


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("UO.Drop(2, -1, 1, 0, 'nails')", "7 999 1001 5"),
        ("UO.Drop(2, 1001, 1000, 1)", "7 1001 1000 6"),
        ("UO.Exec('drop 3 0 2 0')", "6 1000 1002 5"),
        ("UO.Drop('4')", "5 1000 1000 5"),
        ("UO.DropHere()", "0 1000 1000 5"),
    ],
)
def test_dropping_counts_from_the_character_and_may_ask_for_the_item(check, call, result):
    body = f"""
        UO.WaitTargetObject("nails")
        {call}
        UO.FindType("nails", -1, "ground")
        ? UO.Count("nails") & UO.GetX(finditem) & UO.GetY(finditem) & UO.GetZ(finditem) => {result}
        """
    check(body, SHED)


def test_the_player_picks_the_receiving_container_and_what_goes_into_it(check):
    body = """
        UO.SetReceivingContainer()
        Wait(1100)
        UO.Grab(4)
        ? UO.Targeting() => 2
        Wait(1100)
        ? UO.Count("nails", -1, "crate") => 4
        UO.WaitTargetObject("backpack")
        UO.EmptyContainer(0)
        ? UO.Count("coins", -1, "crate") => 40
        """
    check(body, SHED)


@pytest.mark.parametrize(("lang", "goods"), [("injection", "'hardware'"), ("uo", "0x102E")])
def test_selling_and_settings(check, lang, goods):
    body = f"""
        UO.Sell({goods})
        UO.SetEasyUO("3", 12)
        UO.FontColor(0x21)
        UO.Say("done")
        Wait(100)
        ? UO.JournalColor(0) & UO.Gold & UO.Count("nails") => 0x0021 42 0
        ? UO.GetEasyUO(3) & len(UO.GetEasyUO(4)) => 12 0
        """
    check(body, SHED, lang)
