"""Facts of objects, the character's state, equipment and walking."""

import pytest

import tercet
from tercet.hosts.ultima import WorldError, parse_world
from tercet.hosts.ultima.commands import routes

FIELD = """
blocked = [[1002, 999], [1002, 1000], [1002, 1001], [999, 1000], [1000, 1001]]

[character]
name = "Ada"
title = "the Smith"
sex = 1
race = 2
armor = 30
fire_resist = -5
skills = { Mining = 60.5, Sailing = 10 }
skill_caps = { Mining = 120 }

[creatures]
orc = { title = "the Foul", x = 1003, y = 997, str = 70, life = 20, yellow_bar = true, sex = 3 }

[items]
sword = { type = 0x0F61, layer = "Rhand" }
hat = { type = 0x1718, layer = "Hat" }
ring = { type = 0x108A, layer = "Ring" }
beads = { type = 0x108B, layer = "Neck" }
studs = { type = 0x1087, layer = "Ear" }
ingot = { type = 0x1BF2, weight = 91 }
anvil = { type = 0x0FAF, weight = 91, x = 1000, y = 996 }
crate = { type = 0x0E3C, weight = 90, x = 990, colour = 7 }
"""


def test_facts_of_objects(check):
    body = """
        ? UO.IsNpc() & UO.IsNpc("orc") & UO.IsNpc("hat") & UO.IsNpc(5) => 1 1 0 0
        ? UO.IsMovable("anvil") & UO.IsMovable("crate") & UO.IsMovable("ingot") => 0 1 1
        ? UO.IsMovable("orc") & UO.IsObjectExists(objId:="orc") & UO.Name => 0 1 Ada
        ? UO.CharTitle & UO.GetTitle("orc") & Len(UO.GetAltName("hat")) => the Smith the Foul 0
        ? UO.Dist(xfrom:=1, yfrom:=1, xto:=3, yto:=9) & UO.CalcDir(5, 5, 5, 5) => 8 100
        ? UO.CalcDir(5, 5, 5, 0) & UO.CalcDir(5, 5, 99, 6) & UO.CalcDir(5, 5, 4, 4) => 0 3 7
        ? UO.GetMobile("orc") & UO.GetMobile(9) => 4098|orc|1003|997|0|20|70|1|0 9||0|0|0|0|0|0|0
        UO.Info("orc")
        UO.Info("hat")
        """
    *_, orc, hat = check(body, FIELD, "uo").journal
    assert "x 1003, y 997, z 0, life 20/70, mana 100/100" in orc
    assert hat.endswith("in 0x00001001, layer Hat")


@pytest.mark.parametrize(
    ("lang", "values"), [("uo", "3 0 1 30 30"), ("injection", "1 70 0 0 0")], ids=str
)
def test_stats_that_the_dialects_tell_differently(check, lang, values):
    asked = "UO.Sex & UO.GetStr('orc') & UO.Alive('hat') & UO.PhysicalResist & UO.GetResist(0)"
    check(f"? {asked} => {values}", FIELD, lang)


def test_stats(check):
    body = """
        ? UO.IsFemale("orc") & UO.GetStr(objId:=self) & UO.GetDead(value:="orc") => 1 100 0
        ? UO.IsYellowHits("orc") & UO.GetYellowBar(self) & UO.GetLocked(self) => 1 0 0
        ? UO.GetResist(" FIRE ") & UO.GetResist(1.9) & UO.GetResist("armor") => -5 -5 30
        ? UO.GetResist("1") & UO.GetResist(5) => 0 0
        UO.World.Set("physical_resist", 8)
        UO.SetWarMode(value:=1)
        ? UO.Armor & UO.ResistPhysical & UO.WarMode & UO.IsWarMode(self) => 30 8 1 1
        """
    check(body, FIELD, "uo")


def test_skills(check):
    body = """
        ? UO.GetSkillValue(45) & UO.SkillVal("45") & UO.GetSkillValue(58) = 0 => 60.5 605 1
        ? UO.GetSkillCap(45) = 120 & UO.GetSkillCap(0) = 100 & UO.GetSkillCap("x") = 0 => 1 1 1
        UO.SetSkillLockState(2, 2)
        UO.SkillLockState("Sailing", 1)
        UO.SkillLockState("Sailing", 3)
        UO.SkillLockState("Flying", 1)
        ? UO.GetSkillLockState("Animal_Lore") & UO.GetSkillLockState("sailing") => 2 1
        ? UO.GetSkillLockState(57) & UO.GetSkillLockState("Flying") => 0 -1
        """
    check(body, FIELD, "uo")


def test_a_status_comes_after_the_lag_and_keeps_its_place(check):
    body = """
        UO.RequestStats("orc")
        ? UO.LastStatus() & UO.LastStatusX() => 0 0
        Wait(100)
        UO.World.Set("x", 7, "orc")
        UO.UpdateObject("hat")
        Wait(100)
        ? UO.GetName(laststatus) & UO.LastStatusX() & UO.LastStatusY() => orc 1003 997
        ? UO.InJournal("hat") > 0 => 1
        UO.UpdateObject(self)
        Wait(100)
        ? UO.LastStatusX() => 1000
        """
    check(body, FIELD, "uo")


def test_sets_of_equipment(check):
    body = """
        ? UO.EquipDressSet() & GetArrayLength(UO.GetEquipment(self)) => 0 6
        UO.SetDress()
        UO.SetDress("party")
        UO.SetArm("war")
        ? UO.Undress() & GetArrayLength(UO.GetEquipment(self)) => 1 1
        UO.UnsetArm("war")
        UO.Arm("war")
        UO.Dress("party")
        ? UO.GetLayer("sword") & UO.GetLayer("hat") => Invalid Hat
        UO.RemoveHat()
        UO.RemoveRing()
        UO.RemoveEarrings()
        UO.RemoveNeckless()
        UO.UnsetDress("party")
        UO.Dress("party")
        ? GetArrayLength(UO.GetEquipment(self)) & GetArrayLength(UO.GetEquipment(0)) => 1 0
        ? UO.EquipDressSet() & GetArrayLength(UO.GetEquipment(self)) => 1 6
        UO.Disarm()
        UO.World.Set("online", 0)
        ? UO.Disarm() => 0
        """
    check(body, FIELD, "uo")
    check("? UO.Undress() & UO.GetLayer('sword') => 1 Rhand", FIELD)


def test_arrays_of_equipment(check):
    body = """
        Dim both[2]
        both[0] = "hat"
        both[1] = UO.ObjAtLayer(1)
        ? UO.UnequipItems(both) & UO.GetLayer("hat") & UO.ObjAtLayer(1) => 1 Invalid 0
        ? UO.EquipItems(both) & UO.GetLayer("hat") & UO.GetLayer("sword") => 1 Hat Rhand
        ? UO.EquipItems("ingot") & UO.UnequipItems(5) & UO.UnequipItems(backpack) => 0 1 0
        """
    check(body, FIELD, "uo")


def test_a_way_is_listed_and_not_walked(check):
    body = """
        ? UO.GetPathArray(1000, 998, True, 0) => 1000|1000|0|1000|999|0|1000|998|0
        ? GetArrayLength(UO.GetPathArray(990, 989, True, 0)) => 12
        ? GetArrayLength(UO.GetPathArray(990, 989, False, 0)) => 22
        ? GetArrayLength(UO.GetPathArray(1002, 1000, True, 0)) => 0
        ? UO.GetPathArray(1002, 1000, True, 2) & UO.GetY() => 1000|1000|0 1000
        ? UO.IsWorldCellPassable(1000, 1000, 4, 1001, 999, 0, 0) => 1|4
        ? UO.IsWorldCellPassable(1000, 1000, 4, 1001, 999, 0, 1) => 0|4
        ? UO.IsWorldCellPassable(1000, 1000, 0, 1000, 998, 0, 0) => 0|0
        ? UO.IsWorldCellPassable(1000, 1000, 0, 999, 1000, 0, 0) => 0|0
        """
    check(body, FIELD, "uo")


@pytest.mark.parametrize(
    ("setting", "goal", "before", "after"),
    [
        ("UO.moveThroughCorner(5)", "999, 999", 2, 1),
        ("UO.moveBetweenTwoCorners(1)", "999, 1001", 6, 1),
        ("UO.SetBadLocation(1000, 998)", "1000, 997", 3, 4),
        ("UO.SetBadObject(0x0FAF, 0xFFFF, 1)", "1000, 994", 6, 9),
        ("UO.SetBadObject(-1, 7, 1)", "1000, 994", 6, 6),
    ],
)
def test_what_changes_a_way(check, setting, goal, before, after):
    steps = f"GetArrayLength(UO.GetPathArray({goal}, True, 0)) - 1"
    body = f"""
        ? {steps} => {before}
        {setting}
        ? {steps} => {after}
        UO.ClearBadLocationList()
        UO.ClearBadObjectList()
        ? {steps} => {before if "Bad" in setting else after}
        """
    check(body, FIELD, "uo")


def test_options_of_a_walk(check):
    body = """
        ? UO.moveThroughNPC() & UO.moveThroughNPC(-4) & UO.moveOpenDoor(9) => 1000 0 1
        ? UO.MoveXY(1003, 997, 1, 0, 1) & UO.MoveXYZ(1003, 997, 0, 0, 0, 1, 0, 0, False) => 0 1
        ? UO.GetRun() & UO.MoveXYZ(1003, 990, 9, 0, 8, 0) & UO.GetY() => 1 0 997
        ? UO.MoveXYZ(1003, 990, 9, 0, 9, 0, 0, 2) & UO.GetY() & UO.IsRunning(self) => 0 995 0
        UO.AlwaysRun(True)
        start = Now()
        ? UO.MoveXY(1003, 990, 1, 0, 0) & UO.AlwaysRun & Now() - start => 1 1 1000
        UO.moveCheckStamina(101)
        ? UO.MoveXY(1003, 990, 1, 0, 0) & UO.Step(0, 0) & UO.StepQ(0, 0) => 0 0 -1
        """
    check(body, FIELD, "uo")


@pytest.mark.parametrize(("cost", "first"), [(0, "1001 999"), (5, "1000 999")])
def test_a_cost_of_turning_keeps_the_way_that_is_faced(check, cost, first):
    body = f"UO.moveTurnCost({cost})\nUO.NewMoveXY(1003, 990, 1, 0, 0, 0, 0, 1)"
    check(f"{body}\n? UO.X & UO.Y => {first}", lang="uo")


@pytest.mark.parametrize(
    ("lang", "when", "end"),
    [("uo", "at", "1 1005"), ("uo", "every", "0 990"), ("injection", "at", "0 990")],
)
def test_a_walk_finds_a_new_way_when_the_character_is_moved(check, lang, when, end):
    world = f"[[rules]]\n{when} = 1.01\nset.x = 990"
    check(f"? UO.MoveXY(1005, 1000, 1, 0, 0) & UO.X => {end}", world, lang)


def test_queued_steps(check):
    body = """
        ? UO.StepQ(4, 0) & UO.StepQ(4, 0) & UO.StepQ(0, 0) & UO.StepQ(0, 0) => 256 -2 256 0
        ? UO.StepQ(0, 0) & UO.StepQ(6, 0) & UO.StepQ(6, 0) & UO.StepQ(6, 0) => 1 256 2 3
        ? UO.StepQ(6, 0) & UO.Move() & UO.X & UO.Y & UO.Dir => -1 1 1000 1000 0
        ? UO.PredictedX & UO.PredictedY & UO.PredictedZ & UO.PredictedDirection => 998 998 0 6
        ? UO.StepQ(6, 0, 900, 1, 1) & UO.Y => 7 999
        ? UO.Step(6, 0) & UO.X & UO.Y & UO.Moving => 7 996 998 0
        ? UO.StepQ(6, 0, 10, 1, 1) & UO.StepQ(6, 0) => 4 6
        UO.World.Set("paralyzed", 1)
        Wait(500)
        ? UO.PredictedX & UO.IsMoving => 996 0
        """
    check(body, FIELD, "uo")


def test_pushing_straight_at_a_place(check):
    body = """
        UO.PMove(1001, 998)
        ? UO.X & UO.Y & Now() => 1001 998 800
        UO.CancelMove()
        UO.PMove(1001, 1000, 20)
        ? UO.Y & Now() >= 30800 & UO.InJournal("did not get to 1001, 1000") => 998 1 1
        UO.MoveOn()
        UO.PMove(1001, 1000)
        UO.PMove(1004, 1000)
        ? UO.X & UO.Y => 1001 1000
        """
    check(body, FIELD, "uo")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("UO.Life(self)", "takes 0 arguments"),
        ("UO.NewMoveXY(1, 1, 1, 0, 0, 5)", "must be the name of a Sub"),
        ("UO.SetBadLocation(-1, 0)", "from 0 to 65535"),
        ("UO.SetBadObject(1, 1, 256)", "from 0 to 255"),
        ("For i = 0 To 3\nUO.SetBadLocation(i, 0)\nNext", "only 3 bad locations"),
        ("For i = 0 To 1000\nUO.SetBadObject(i, 0, 0)\nNext", "only 1,000 bad objects"),
        ("Dim a[100]\nUO.EquipItems(a)", "at most 100 items"),
        ("Dim a[0]\nDim b[0]\na[0] = b\nUO.UnequipItems(a)", "only serials and names"),
    ],
)
def test_a_mistake_is_named(play, monkeypatch, body, message):
    monkeypatch.setattr(routes, "MAX_BAD_PLACES", 3)
    with pytest.raises(tercet.ScriptError, match=message):
        play(body, lang="uo")


def test_world_files(check):
    check("? UO.IsNpc(5) & UO.IsNpc(6) => 7 0", "answers.IsNpc = { 5 = 7 }", "uo")
    with pytest.raises(WorldError, match="Did you mean `Mining`"):
        parse_world("[character]\nskills.Mining = 1\nskill_caps.Minng = 120")
