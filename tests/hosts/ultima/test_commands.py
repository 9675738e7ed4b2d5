"""The `UO.` commands, against the model."""

import inspect
import random

import pytest

import tercet
from tercet.hosts.ultima import Ultima
from tercet.hosts.ultima.commands import COMMANDS

CAMP = """
picks = ["chest", "orc"]
blocked = [[102, 198]]
globals = { Mode = 3 }

[character]
name = "Ada"
serial = 0x77
x = 100
y = 200
z = 5
str = 90
int = 60
dex = 30
life = 45
weight = 10
skills = { "Arms Lore" = 65.5 }

[creatures]
orc = { type = 0x11, x = 104, y = 197, life = 20, max_life = 70, notoriety = 6, poisoned = true }

[items]
garlic = { type = 0x0F84, amount = 30, in = "pouch", weight = 0.1 }
pouch = { type = 0x0E79 }
ingots = { type = 0x1BF2, amount = 20, serial = 0x40000AAA }
copper = { type = 0x1BF2, colour = 0x96D, amount = 5 }
spilt = { type = 0x1BF2, amount = 7, x = 101 }
distant = { type = 0x1BF2, amount = 100, x = 110 }
chest = { type = 0x0E40, in = "ground" }
corpse = { type = 0x2006, in = "ground" }
sword = { type = 0x0F5E, layer = "rhand", weight = 6 }
horse = { type = 0x3E9F, layer = "Mount", serial = 0x40000BBB }
bank = { type = 0x0E7C, layer = "Bank" }
savings = { type = 0x1BF2, amount = 900, in = "bank" }
"""

TABLE = """
Msg Say ServerPrint CharPrint TextOpen TextPrint Info InJournal DeleteJournal SetGlobal GetGlobal
AddObject Set Mana Life Stamina Weight Str Int Dex Dead Poisoned GetHP GetMaxHP GetName WarMode
SkillVal ObjAtLayer GetNotoriety FindType FindCount Count CountGround GetSerial GetGraphic GetColor
GetQuantity Ignore IgnoreReset UseObject UseType UseFromGround Click UseSkill Cast BandageSelf
Attack WaitMenu AutoMenu CancelMenu LastGump Buy WaitTargetObject WaitTargetSelf WaitTargetLast
WaitTargetType WaitTargetGround WaitTargetTile Targeting MoveItem Grab GetX GetY GetZ GetDistance
Press LClick Timer Random Exec
"""


def test_the_commonest_commands_are_there_and_each_is_documented():
    functions = Ultima().api.functions
    assert {f"UO.{name}" for name in TABLE.split()} <= functions.keys()
    assert [name for name, forms in functions.items() if not all(f.__doc__ for f in forms)] == []


@pytest.mark.parametrize("lang", ["uo", "injection"])
def test_the_state_of_creatures(check, lang):
    body = """
        ? UO.Life & UO.Mana & UO.Stamina => 45 60 30
        ? UO.Str & UO.Int & UO.Dex => 90 60 30
        ? UO.Weight => 45
        ? UO.GetHP() & UO.GetMaxHP() => 45 90
        ? UO.GetHP("orc") & UO.GetMaxHP("orc") => 20 70
        ? UO.Dead() & UO.Poisoned() & UO.Poisoned("orc") & UO.GetNotoriety("orc") => 0 0 1 6
        ? UO.GetName() & UO.GetName("ORC") => Ada orc
        ? UO.SkillVal("armslore") & UO.SkillVal("Arms Lore", 1) => 655 655
        ? UO.SkillVal("Magery") => 0
        ? UO.WarMode() => 0
        UO.WarMode(1)
        ? UO.WarMode() & UO.IsWarMode(self) => 1 1
        ? UO.MaxWeight & UO.MaxMana & UO.Hidden & UO.Alive & UO.Connected => 355 60 0 1 1
        ? UO.GetSkillValue("arms_lore") & UO.FireResist & UO.Gold => 65.5 0 0
        ? UO.GetX() & UO.GetY("orc") & UO.GetZ(self) => 100 197 5
        ? UO.GetDistance("orc") & UO.GetDistance("garlic") => 4 0
        ? UO.GetSerial() & UO.GetSerial("nobody") => 0x00000077 0x00000000
        ? UO.GetGraphic(UO.ObjAtLayer("Rhand")) & UO.ObjAtLayer("Hat") => 0x0F5E 0
        ? UO.GetColor("copper") & UO.GetQuantity("copper") => 0x096D 5
        """
    check(body, CAMP, lang)


def test_searching(check):
    body = """
        ? UO.FindType('0x1BF2', '-1', 'backpack') & UO.FindCount() => 0x40000AAA 2
        ? UO.FindCount(1) & UO.GetSerial('finditem') => 25 0x40000AAA
        UO.Ignore('finditem')
        ? UO.GetName(UO.FindType(7154, -1, 'my')) => copper
        UO.IgnoreReset()
        ? UO.Count(0x1BF2) & UO.Count(0x1BF2, '0x096D') & UO.Count('garlic') => 25 5 30
        ? UO.Count(-1, -1, 'pouch') & UO.Count(0x1BF2, 0, 'bank') => 30 0
        ? UO.GetName(UO.FindType(0x1BF2, -1, 'ground')) & UO.FindCount() => spilt 2
        ? UO.GetName(UO.FindType(0x1BF2, -1, 'ground', 9)) & UO.FindCount() => spilt 1
        ? UO.CountGround(0x1BF2) => 107
        UO.Set('finddistance', '2')
        ? UO.CountGround(0x1BF2) => 7
        ? UO.FindType(0x9999) & UO.FindCount() & UO.GetQuantity('finditem') => 0 0
        """
    check(body, CAMP)


@pytest.mark.parametrize(
    ("lang", "wanted"),
    [
        ("injection", ["ingots", "ingots", "<unit>", "N/A"]),
        ("uo", ["spilt", "garlic", "1", ""]),
    ],
)
def test_where_the_engines_differ(play, lang, wanted):
    body = """
        ? UO.GetName(UO.FindType(0x1BF2))
        UO.Count(0x0F84)
        ? UO.GetName(finditem)
        ? UO.MoveItem("spilt")
        ? UO.GetGlobal("unset")
        """
    assert play(body, CAMP, lang).lines == wanted


@pytest.mark.parametrize(
    ("call", "old", "modern"),
    [
        ('UO.ObjAtLayer("Horse")', "0x40000BBB", 'no layer "Horse"'),
        ('UO.MoveItem("ingots", 0, "chets")', "<unit>", 'the container "chets" means no object'),
        ("UO.Random(-1)", "0", "must not be negative"),
    ],
)
def test_what_only_the_old_engine_takes(play, call, old, modern):
    assert play(f"? {call}", CAMP).lines == [old]
    with pytest.raises(tercet.ScriptError, match=modern):
        play(f"? {call}", CAMP, "uo")


def test_moving_splits_joins_and_refuses(check):
    body = """
        ? UO.MoveItem("ingots", 8, "chest") & UO.GetQuantity(0x40000AAA) => 1 8
        ? UO.Count(0x1BF2, 0) & UO.Count(0x1BF2, 0, "chest") => 12 8
        ? UO.MoveItem(UO.FindType(0x1BF2, 0, backpack), "all", "chest") => 1
        ? UO.GetQuantity(finditem) & UO.GetQuantity(0x40000AAA) => 0 20
        ? UO.MoveItem("ingots", 1, "chest", 30, 40, 0) & UO.GetX(0x40000AAA) => 1 30
        ? UO.Count(0x1BF2, 0, "chest") & UO.FindCount() => 20 2
        ? UO.MoveItem("pouch", 0, ground, 101, 202, 0) & UO.GetDistance("garlic") => 1 2
        ? UO.MoveItem("distant") & UO.MoveItem("sword", 0, ground, 200, 200, 0) => 1 0
        ? UO.MoveItem(backpack, 0, "chest", -1, -1, 0, 0, True) => 0
        ? UO.MoveItem("pouch", 0, "garlic", waitConfirmation:=True, timeout:=0) => 0
        ? UO.MoveItem("sword") & UO.ObjAtLayer("Rhand") => 1 0
        UO.SetReceivingContainer("chest")
        UO.Grab(2, "spilt")
        ? UO.Count(0x1BF2, 0, "chest") => 22
        Wait(50)
        """
    journal = check(body, CAMP, "uo").journal
    assert journal[-4:] == 2 * ["That is too far away."] + 2 * ["You cannot move that there."]


def test_the_journal(check):
    body = """
        UO.Say('one')
        UO.Msg('.secret')
        UO.Click('backpack')
        ? UO.InJournal('one|backpack') => 0
        wait(50)
        UO.CharPrint('orc', '0x21', 'grr')
        ? UO.InJournal('Ada: one') & UO.InJournal('ONE|secret') & UO.InJournal('one|pack') => 3 0 2
        UO.DeleteJournal('pack|3 0 2')
        ? UO.InJournal('pack') & UO.InJournal('orc: grr') => 0 1
        ? UO.InJournal('0 1') => 1
        UO.DeleteJournal()
        ? UO.InJournal('grr') => 0
        """
    check(body, CAMP)


def test_names_aliases_and_the_players_picks(check):
    body = """
        UO.AddObject('Loot')
        ? UO.Targeting() => 2
        while UO.Targeting()
            wait(100)
        wend
        ? UO.GetName('loot') & UO.GetName('lasttarget') & UO.Timer() => chest chest 10
        UO.Info()
        wait(1000)
        ? UO.InJournal('orc (0x00001001): type 0x0011') => 1
        UO.AddObject('loot')
        wait(1000)
        ? UO.Targeting() & UO.GetName('loot') => 0 chest
        UO.AddObject('mine', '1073744554')
        UO.UseObject('pouch')
        UO.UseFromGround(0x2006)
        UO.Attack('orc')
        ? UO.GetName('mine') & UO.GetName('lastcontainer') => ingots pouch
        ? UO.GetName('lastcorpse') & UO.GetName('lastobject') => corpse corpse
        ? UO.GetName('lastattack') & UO.GetName('laststatus') => orc orc
        UO.SetGlobal('Count', 2.0)
        ? UO.GetGlobal('Count') & UO.GetGlobal('Mode') => 2 3
        """
    check(body, CAMP)


def test_walking(check):
    body = """
        UO.Press(39, 5)
        ? UO.GetX() & UO.GetY() => 101 199
        UO.Press(35)
        UO.Press('36', 3)
        UO.LClick(1, 2)
        ? UO.GetX() & UO.GetY() => 98 200
        """
    check(body, CAMP)


COUNTER = """
    sub Tick()
      while 1
        UO.SetGlobal('n', val(UO.GetGlobal('n')) + 1)
        wait(100)
      wend
    end sub
    sub Quit()
      UO.Exec('terminate quit')
      UO.SetGlobal('n', 'not reached')
    end sub
    """


def test_subs_run_side_by_side_until_they_are_terminated(check):
    body = """
        UO.SetGlobal('n', 0)
        UO.Exec("exec tick; addobject 'my bag' pouch;warmode 1")
        wait(250)
        UO.Say(',terminate Tick;exec Quit')
        wait(1000)
        ? UO.GetGlobal('n') & UO.GetName('my bag') & UO.WarMode() => 3 pouch 1
        UO.Exec('exec Tick;terminate all')
        UO.Print('not reached')
        """
    check(body, CAMP, subs=COUNTER)


def test_random_numbers_are_in_range_and_follow_the_seed(play):
    body = "for i = 1 to 40\n? UO.Random(3)\nnext\n? UO.Random(0)"
    first, again, other = (play(body, seed=seed).lines for seed in (1, 1, 2))
    assert first == again != other
    assert (set(first), first[-1]) == ({"0", "1", "2"}, "0")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("UO.Count('garlick')", '`UO.Count` failed: "garlick" is neither a type nor a name'),
        ("UO.Count(1, 'red')", 'the colour must be a number, but it is "red"'),
        ("UO.WaitTargetTile(1)", "it takes a tile with x, y and z"),
        ("UO.WaitTargetTile(1, 70000, 0, 0)", "x must be from 0 to 65535"),
        ("UO.WaitMenu('a', 'b', 'c')", "the last prompt has no choice"),
        ("UO.Exec('Main')", "the console has no command `Main`"),
        ("UO.Exec('useskill')", "`useskill` does not take 0 arguments"),
        ("UO.Exec('exec Nothing')", "no Sub or Function named `Nothing`"),
        ("UO.World.Set('lfie', 1)", 'no stat or skill "lfie"'),
        ("UO.World.Add('self')", 'no item or creature "self"'),
        ("UO.World.Calls('Fly')", 'no command "Fly"'),
    ],
)
def test_a_bad_argument_names_the_command_and_the_cause(play, call, message):
    with pytest.raises(tercet.ScriptError, match=message) as caught:
        play(call, CAMP)
    assert caught.value.frames[0].line == 2


@pytest.mark.parametrize("lang", ["uo", "injection"])
@pytest.mark.parametrize("name", ["UO.PathFind", "UO.GetMP"])
def test_any_other_command_loads_and_fails_by_name_when_it_is_reached(play, lang, name):
    assert play(f"If 0 Then\n{name}(1)\nEnd If\n? 1", lang=lang).lines == ["1"]
    with pytest.raises(tercet.ScriptError, match=f"no command `{name}`"):
        play(f"{name}(1)", lang=lang)


@pytest.mark.parametrize("lang", ["uo", "injection"])
def test_no_arguments_make_a_command_fail_inside_the_host(play, lang):
    rng = random.Random(lang)
    words = "self backpack ground my all chest pouch ingots garlic orc finditem life lasttarget"
    values = [f'"{word}"' for word in (*words.split(), "", "0x1BF2", "9" * 19, "9" * 30, "-5", ",")]
    values += ["0", "1", "-1", "34", "100", "200", "2147483647", "-2147483647", "2.5"]
    lines = []
    names = {form: each.name for each in COMMANDS.values() for form in each.forms}
    for function, name in names.items():
        parameters = list(inspect.signature(function).parameters.values())[1:]
        least = sum(p.default is p.empty and p.kind != p.VAR_POSITIONAL for p in parameters)
        # These may rightly end the run, or wait for ever.
        risky = name.startswith(
            ("UO.Terminate", "UO.WaitJournal", "UO.WaitFor", "UO.WaitingFor", "UO.SendGump")
        )
        risky |= name in ("UO.World.Calls", "UO.StopScript")
        for _ in range(3 if parameters and not risky else 0):
            args = ", ".join(rng.choices(values, k=rng.randint(least, len(parameters))))
            lines.append(f"Try\n{name}({args})\nCatch why\n? why\nEnd Try\nWait(20)")
    rng.shuffle(lines)
    complaints = play("\n".join(lines), CAMP, lang).lines
    assert 0 < len(complaints) < len(lines)
    assert [line for line in complaints if line.startswith("The host")] == []
