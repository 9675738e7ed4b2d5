"""Searching, targeting, using and moving, as the manual of `uo` has them."""

import pytest

import tercet
from tercet.hosts.ultima.magery import SPELLS

YARD = """
picks = ["crate"]

[creatures]
wolf = { type = 0xE1, x = 1005, notoriety = 3 }
mage = { type = 0x190, x = 1002, notoriety = 6 }
shade = { type = 0x1A, x = 1001, notoriety = 6, dead = true }
bat = { type = 0x27, z = 30, notoriety = 3 }

[items]
sack = { type = 0x0E76 }
coins = { type = 0x0EED, amount = 10 }
hoard = { type = 0x0EED, colour = 5, amount = 70, in = "sack" }
salve = { type = 0x0E21 }
crate = { type = 0x0E3C, x = 1001, serial = 0x40000500 }
ore = { type = 0x19B9, amount = 4, in = "crate" }
log = { type = 0x1BDD, in = "crate" }
safe = { type = 0x0E40, x = 1030 }
gem = { type = 0x0F26, in = "safe" }
far = { type = 0x0EED, amount = 2, x = 1009 }
near = { type = 0x0EED, amount = 3, x = 1002 }
staff = { name = "gnarled staff", type = 0x13F8, in = "mage", layer = "Lhand" }

[[rules]]
use = "salve"
on = "any"
journal = "Soothed."

[[rules]]
cast = ["Heal", "Recall", "Gate Travel"]
on = "any"

[[rules]]
cast = "5"
journal = "Five."

[[rules]]
skill = "Tinkering"
after = 1
menu = { prompt = "Make what?", choices = ["Tongs", "Key"] }
then = [{ after = 2, menu = { prompt = "Sure?", choices = ["Yes"] } }]
"""


@pytest.fixture
def yard(check):
    """`#(serial)` is that object's name."""
    return lambda body, lang="uo": check(body.replace("#(", "UO.GetName("), YARD, lang)


def test_searching_by_type(yard):
    yard("""
        ? #(UO.FindTypeEx(0x0EED, 5, "my", 0)) & UO.CountEx(0x0EED, -1, "my") => hoard 80
        UO.World.Remove("coins", 4)
        ? UO.FindQuantity() & UO.FindFullQuantity() & GetArrayLength(UO.GetFindedList(0)) => 6 80 2
        Dim types[2], none[0], places[2]
        types[0] = 0x0EED
        types[1] = "ore"
        places[0] = "crate"
        places[1] = -1
        places[2] = 0x40000500
        ? #(UO.FindTypesArrayEx(types, 0, places, 0)) & UO.FindFullQuantity() => ore 9
        ? #(UO.FindTypesArrayEx(types, none, none, 0)) & UO.FindCount() => coins 2
        ? #(UO.FindAtCoord(1001, 1000)) & UO.FindCount() => crate 2
        ? #(UO.FindAtCoord(1000, 1000)) & UO.FindCount() & UO.FindAtCoord(-1, 0) => Player 2 0
        ? #(UO.FindType(-1)) & #(UO.FindType(0x0EED, -1, "my", -1, -1, 1, 0)) => crate coins
        ? #(UO.FindType(0x0EED, -1, ground, -1, -1, 0, 0)) => far
        ? #(UO.FindType(-1, -1, "safe", 30, -1, 1, 0)) => gem
        ? Len(UO.FindType(-1, -1, "safe", -1, -1, 1, 0)) & GetArrayLength(UO.GetContent(1)) => 0 0
        """)


def test_listing_items(yard):
    yard("""
        UO.Ignore("near")
        UO.Ignore(7)
        UO.Ignore(0)
        serials = UO.GetIgnoreList()
        ? serials[0] & GetArrayLength(serials) => 7 2
        ? GetArrayLength(UO.GetWorldItems()) & GetArrayLength(UO.GetWorldItems(-1)) => 4 2
        UO.IgnoreReset()
        plain = UO.GetWorldItems(0x0EED)
        sorted = UO.GetWorldItems(0x0EED, 0, 9, 1, 1)
        ? #(plain[0]) & #(sorted[0]) => far near
        ? GetArrayLength(UO.GetWorldItems(-1, -1, 0, -1)) & UO.FindCount() => 3 0
        """)


def test_searching_for_creatures(yard, capsys):
    yard("""
        ? GetArrayLength(UO.GetMobiles()) => 3
        ? GetArrayLength(UO.GetMobiles(0, -1, "", 30, 0, 1)) => 2
        alive = UO.GetMobiles(9, "3|6", "0xE1|mage|shade", 0, 1, 0, 1)
        ? #(alive[0]) & #(alive[1]) => mage wolf
        ? GetArrayLength(UO.GetMobiles(9, "red")) & GetArrayLength(UO.GetMobiles(9, "red|3")) => 0 1
        ? #(UO.FindNotoriety(-1, 6)) & UO.FindCount() => mage 2
        ? #(UO.FindNotoriety(-1, 6, 9, 1)) => shade
        ? #(UO.FindByNotoriety(9, 5, 3)) & UO.FindByNotoriety(4, 3) => wolf 0
        ? #(UO.FindAnyType(9, 0xE1, 0x190)) & UO.FindAnyType(9, 0x0EED) => Player 0
        ? #(UO.FindMan(3, 9, 1, 30)) & #(UO.FindMan(1, 0, 1, 0, -1, -1, 1)) => bat Player
        UO.FindMan()
        ? #(finditem) & UO.WarTargetID() => shade 0
        ? #(UO.AttackNearest(6)) & #(UO.WarTargetID()) & UO.AttackNearest(2) => mage mage 0
        ? #(UO.AttackNearest(-1, 9, -1, 0, 0, -1, "axe|GNARLED")) => mage
        """)
    assert capsys.readouterr().err == "warning: `red` is no notoriety, so it matches nothing\n"


def test_names_and_lists(yard):
    played = yard("""
        UO.AddType("Cash", 0x0EED)
        UO.AddFindList("loot", "cash", 5)
        UO.AddFindList("LOOT", 0x1BDD)
        ? #(UO.FindList("loot", "my")) => hoard
        ? #(UO.FindList("loot", "crate")) & #(finditem) => log log
        UO.DeleteFindList("loot", "cash")
        ? Len(UO.FindList("loot", "my")) & Len(UO.FindList("other", "crate")) => 0 0
        UO.AddIgnoreList("junk", 0x1BDD)
        ? UO.Count(-1, -1, "crate") => 5
        UO.SelectIgnoreList("junk")
        ? UO.Count(-1, -1, "crate") & #(UO.FindList("loot", "crate", 1, -1, 1, 0, 1)) => 4 log
        UO.ClearIgnoreList()
        UO.ClearFindList("loot")
        ? UO.Count(-1, -1, "crate") & Len(UO.FindList("loot", "crate")) => 5 0
        UO.AddType("box")
        UO.AddObject("mine", "ore")
        UO.DeleteObject("Mine")
        ? UO.CountGround("box") & UO.Exists("mine") & UO.Exists("ore") => 1 0 1
        UO.DeleteObject("finditem")
        """)
    assert played.journal[-1] == 'No object has the name "finditem".'


def test_answering_a_cursor_by_its_key(yard):
    yard("""
        UO.Cast(4)
        ? UO.TargetID() & UO.WaitForTarget(99) & UO.TargetID() => 0 1 1
        UO.Target(2, "wolf")
        ? UO.Targeting() => 1
        UO.Target(1, 0, 1, 0x0CCA, 7, 8, -9)
        ? UO.Targeting() & UO.LastTile() & UO.LastTile(2) => 0 3274 7 8 -9 8
        UO.Recall()
        Wait(99)
        UO.Target(UO.TargetID(), "wolf")
        ? #(lasttarget) & UO.LastTile(1) & UO.LastTargetX() => wolf 65535 1005
        """)


@pytest.mark.parametrize(("lang", "last"), [("uo", "crate"), ("injection", "wolf")])
def test_queuing_by_type(yard, lang, last):
    body = f"""
        UO.Gate("crate")
        Wait(99)
        UO.WaitTargetGround(0xE1)
        UO.Cast("Heal")
        Wait(99)
        UO.WaitTargetType(0x1234)
        ? UO.InJournal("No item") & #(lasttarget) => 1 {last}
        """
    yard(body, lang)


def test_using_and_casting(yard):
    yard("""
        UO.UseItemOnMobile("salve", "crate")
        ? UO.Waiting() & UO.LastObject() => 0 0
        UO.UseItemOnMobile("salve", "mage")
        ? UO.WaitJournalLine(0, "Soothed", 500) & #(lasttarget) => 1 mage
        ? UO.Cast("Heal", 0, 9, "3|6", 0, 0, 1) & #(lasttarget) => 1 wolf
        ? UO.UseSkill("Anatomy", 0, 9, 2) => 0
        ? UO.CastToObject(5, self) & UO.WaitJournalLine(0, "Five", 500) => 1 1
        ? #(UO.UseFromGround(0x0EED)) & UO.FindCount() => near 2
        UO.UseWorldObject("crate")
        ? #(lastcontainer) => crate
        """)
    assert (len(SPELLS), SPELLS[31], SPELLS[51]) == (64, "Recall", "Gate Travel")


def test_asking_the_player(yard):
    yard("""
        UO.ClientRequestObjectTarget()
        ? UO.WaitForClientTargetResponse(500) & UO.Targeting() & UO.TargetID() => 0 1 0
        ? UO.WaitForClientTargetResponse(900) => 1
        ? UO.ClientTargetResponse() => 1073743104|3644|1001|1000|0
        UO.ClientRequestTileTarget()
        ? UO.ClientTargetResponsePresent() => 0
        UO.CancelTarget()
        ? UO.ClientTargetResponsePresent() & GetArrayLength(UO.ClientTargetResponse()) => 1 0
        """)


def test_the_catch_bag_and_the_settings_of_drops(yard):
    yard("""
        UO.UseObject("sack")
        UO.SetCatchBag()
        ? UO.Grab("log") & #(UO.GetParent("log")) => 1 sack
        UO.SetCatchBag("nothing")
        ? UO.Grab("log") & #(UO.GetParent("log")) & UO.MoveItem("log", 0, 1) => 1 backpack 0
        UO.SetCatchBag(self)
        ? UO.Grab("ore") & #(UO.GetParent("ore")) & UO.Drop("log", 0, 9, 9, 0) => 1 backpack 0
        UO.DropCheckCoord(False)
        UO.DropDelay(1)
        ? UO.Drop("log", 0, 9, 9, 0) & UO.DropDelay() & Now() => 1 50 50
        """)


def test_lifting_and_dropping(yard):
    yard("""
        ? UO.DropItem(backpack, -1, -1, 0) & UO.Drag("gem") & UO.Drag("mage") => 0 0 0
        ? UO.DragItem("ore", 3) & UO.Picking() & UO.Drag("log") & UO.MoveItem("log") => 1 1 0 0
        ? UO.DropItem(0, 9, 9, 0) & UO.DropItem("sack", -1, -1, 0) & UO.Picking() => 0 1 0
        ? UO.Count("ore", -1, "sack") & UO.Drag("log") => 3 1
        UO.World.Remove("log")
        ? UO.Picking() & UO.DropItem(0, 1000, 1000, 0) => 0 0
        """)


def test_moving_many(yard):
    yard("""
        ? UO.EmptyContainer(0, "safe") & UO.EmptyContainer(0, "crate", 0) => 0 0
        ? UO.EmptyContainer(0, "sack", "sack") & UO.EmptyContainer(0, 0x40009999) => 0 0
        ? UO.EmptyContainer(300) & Now() & UO.Count("ore") & UO.Count("log") => 1 1600 4 1
        ? UO.EmptyContainer(0, "crate") & UO.EmptyContainer(0) => 0 0
        ? UO.MoveItems(backpack, 0x0EED, -1, "crate", 0, 0, 0, 0) & UO.Count(0x0EED) => 1 70
        ? UO.MoveItems("crate", -1, 0, 0, 0, 0, 0, 0) & UO.GetDistance("coins") => 1 0
        ? UO.MoveItems("crate", -1, -1, backpack, 0, 0, 0, 0) => 0
        ? UO.EmptyContainer(0, "my", "sack") & #(UO.GetParent("salve")) => 0 sack
        """)


def test_menus(yard):
    yard("""
        UO.AutoMenu("Make", "Sword")
        ? UO.WaitingForMenu(500, 1, 0, "", "Tinkering") & UO.WaitingForMenu(900) => 0 1
        Wait(200)
        ? UO.GetMenuItems("Make") & GetArrayLength(UO.GetMenuItems("Sure")) => Tongs|Key 0
        ? UO.WaitingForMenu(0, 1, 0, "Make") & UO.WaitingForMenu(0, 2) => 0 0
        ? UO.WaitingForMenu(2000, 2) & UO.GetLastMenuItems() => 1 Yes
        ? UO.WaitingForMenu(0, 1, 1, "Sure?") & UO.MenuPresent() => 1 0
        ? UO.WaitingForMenu(1500, 1, 0, "", "Tinkering") => 1
        UO.CloseMenu()
        ? GetArrayLength(UO.GetLastMenuItems()) => 0
        """)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('UO.CountEx(1, 1, "crat")', 'the container "crat" means no object'),
        ('UO.EmptyContainer(0, "crat")', 'the container "crat" means no object'),
        ("UO.LastTile(4)", "from 0 to 3"),
        ("Dim a[0], b[0]\na[0] = b\nUO.GetMobiles(1, a)", "a number, text or an array of those"),
        (f'UO.GetMobiles(1, "{"1|" * 257}")', "at most 256 alternatives"),
        ("For i = 0 To 1000\nUO.AddType(i, 1)\nNext", "1,000 names of types"),
        ("For i = 0 To 100\nUO.AddFindList(i, 1)\nNext", "100 find lists"),
        ("For i = 0 To 1000\nUO.AddIgnoreList(1, i)\nNext", "1,000 entries on a list"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_arguments_and_bounds(play, body, message):
    with pytest.raises(tercet.ScriptError, match=message):
        play(body, YARD, "uo")
