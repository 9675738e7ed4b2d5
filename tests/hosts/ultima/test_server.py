"""The rules of a world file, the cursor, the clock and the game's events."""

import tercet
from tercet.hosts.ultima import Ultima

FORGE = """
[character]
skills = { Mining = 50 }
[creatures]
dog = { life = 10, max_life = 50, x = 1003 }
[items]
pick = { type = 1, amount = 2, stacks = false }
ore = { type = 2, amount = 0 }
tongs = { type = 3 }
anvil = { type = 4, in = "ground" }
blade = { type = 5, amount = 0, stacks = false }
"""


def test_an_answer_comes_after_so_long_and_in_steps(check):
    rules = """
        [[rules]]
        use = "pick"
        on = "tile"
        after = 1.5
        busy = "Wait."
        add = { ore = 3 }
        change = { stamina = -10, Mining = 0.1 }
        journal = ["Dug", "it"]
        then = [{ after = 2, remove = { pick = 1, ore = "all" }, set = { poisoned = true } }]
        """
    body = """
        UO.WaitTargetTile('1339', '1001', '1000', '0')
        UO.UseType(1)
        UO.AddObject('used', 'lastobject')
        wait(1549)
        ? UO.Count(2) => 0
        wait(1)
        ? UO.InJournal('Dug') & UO.Count(2) & UO.Stamina & UO.SkillVal('Mining') => 2 3 90 501
        UO.UseType(1)
        wait(500)
        ? UO.InJournal('Wait.') & UO.Targeting() => 1 0
        ? UO.Count(1) & UO.Count(2) & UO.GetQuantity('used') & UO.Poisoned() => 1 0 0 1
        """
    check(body, FORGE + rules)


def test_the_first_rule_that_fits_answers_and_a_vein_runs_out_and_renews(play):
    rules = """
        [[rules]]
        use = "pick"
        on = "tile"
        tiles = [[1001, 1000], [1002, 1000], [1009, 1000]]
        range = 2
        times = 2
        per_target = true
        renew = 10
        journal = "ore"
        [[rules]]
        use = ["tongs", "pick"]
        on = "any"
        journal = "none"
        """
    dig = "sub Dig(x)\nUO.WaitTargetTile(0, x, 1000, 0)\nUO.UseType(1)\nwait(1000)\nend sub"
    body = "\n".join(f"Dig({x})" for x in (1001, 1001, 1001, 1002, 1000, 1009))
    journal = play(f"{body}\nwait(4000)\nDig(1001)", FORGE + rules, subs=dig).journal
    assert journal == ["ore", "ore", "none", "ore", "none", "none", "ore"]


def test_the_cursor_takes_answers_from_before_and_after_it_comes_up(check):
    rules = """
        [[rules]]
        cast = "Heal"
        if = { mana = "< 40" }
        journal = "No mana"
        [[rules]]
        cast = "Heal"
        on = ["dog", "self"]
        who = "target"
        if = { dead = false }
        change = { life = 15 }
        then = { change = { mana = -20 } }
        [[rules]]
        skill = "Item ID"
        on = "any"
        """
    body = """
        UO.Cast('heal')
        wait(100)
        ? UO.Targeting() => 1
        UO.WaitTargetObject('dog', 'self')
        UO.Cast('Heal')
        wait(200)
        ? UO.Targeting() & UO.GetHP('dog') & UO.Mana & UO.GetName('lasttarget') => 0 25 60 Player
        UO.Cast('Heal', 'dog')
        wait(200)
        UO.WaitTargetLast()
        UO.Cast('Heal')
        wait(200)
        ? UO.GetHP('dog') & UO.Mana => 50 20
        UO.Cast('Heal')
        wait(200)
        ? UO.InJournal('No mana') & UO.Targeting() => 1 0
        UO.WaitTargetType(3)
        UO.UseSkill('ItemID')
        wait(100)
        ? UO.GetName('lasttarget') => tongs
        UO.WaitTargetGround(4)
        UO.UseSkill('ItemID')
        wait(100)
        ? UO.GetName('lasttarget') => anvil
        UO.WaitTargetSelf()
        UO.CancelTarget()
        UO.UseSkill('ItemID')
        wait(100)
        ? UO.Targeting() => 1
        UO.WaitTargetType(99)
        ? UO.Targeting() & UO.GetName('lasttarget') => 0 anvil
        """
    check(body, FORGE + rules)


def test_menus_gumps_speech_keys_buying_and_attacks(check):
    rules = """
        [[rules]]
        use = "tongs"
        menu = { prompt = "What to make?", choices = ["Armour", "Weapons"] }
        [[rules]]
        choose = "Weapons"
        menu = { prompt = "Which weapon?", choices = ["a long blade", "an axe"] }
        [[rules]]
        choose = "a long blade"
        has = { ore = 4 }
        remove = { ore = 4 }
        add = { blade = 1 }
        [[rules]]
        buy = "metal"
        add = { ore = 9 }
        [[rules]]
        say = ".status"
        gump = { text = ["Guild", 42] }
        [[rules]]
        press = 112
        set = { x = 5 }
        [[rules]]
        attack = "dog"
        who = "target"
        change = { life = -99 }
        """
    body = """
        UO.Buy('Metal', 'Smith')
        UO.WaitMenu('make', 'Weapons', 'weapon', 'blade')
        UO.UseType(3)
        wait(1000)
        ? UO.Count(5) & UO.Count(2) => 1 5
        UO.AutoMenu('make', 'Weapons')
        UO.AutoMenu('weapon', 'blade')
        UO.CancelMenu()
        UO.UseType(3)
        wait(1000)
        ? UO.Count(5) => 1
        UO.AutoMenu('make', 'Weapons')
        UO.AutoMenu('weapon', 'blade')
        wait(1000)
        UO.UseType(3)
        wait(1000)
        ? UO.Count(5) & UO.Count(2) => 2 1
        UO.ServerPrint('.status now')
        UO.Attack('dog')
        UO.Press(112)
        wait(50)
        ? UO.LastGump('text') & UO.LastGump('text', 1) & UO.LastGump('text', 2) => Guild 42
        ? UO.GetX() & UO.Dead('dog') => 5 1
        """
    check(body, FORGE + rules)


def test_the_dead_and_the_offline_cannot_act(play):
    rules = '[[rules]]\nskill = "any"\njournal = "done"'
    body = """
        UO.World.Set('life', 0)
        UO.World.Set('life', 50)
        UO.UseSkill('Hiding')
        UO.World.Set('dead', 0)
        UO.World.Set('online', 0)
        UO.UseSkill('Hiding')
        UO.World.Set('online', 1)
        UO.UseSkill('Hiding')
        wait(100)
        ? UO.Life
        """
    assert play(body, rules).journal == ["You are dead and cannot do that.", "done", "1"]


def test_chance_follows_the_seed_and_not_the_macros_own_random_numbers(play):
    rules = '[[rules]]\nevery = 1\nchance = 0.25\njournal = "hit"'
    hits = len(play("wait(400000)", rules, seed=3).journal)
    assert 70 < hits < 130
    assert len(play("UO.Random(9)\nwait(400000)", rules, seed=3).journal) == hits


HANDLERS = """
    Sub OnLine(ByVal text As String, ByVal serial As Integer, ByVal name As String, ByVal hue As Integer)
        UO.SetGlobal("log", UO.GetGlobal("log") & text & "/" & CStr(serial) & "/" & name & "/" & CStr(hue) & " ")
    End Sub
    Sub OnPoints(ByVal current As Integer, ByVal previous As Integer)
        Dim change = CStr(previous) & ">" & CStr(current)
        UO.SetGlobal("log", UO.GetGlobal("log") & change & "@" & CStr(UO.Timer()) & " ")
    End Sub
    Sub OnConnection(ByVal online As Boolean)
        UO.SetGlobal("log", UO.GetGlobal("log") & "online" & CStr(online))
    End Sub
    """  # noqa: E501


def test_the_five_game_events_arrive_in_the_middle_of_a_wait(play, backend):
    rules = """
        character = { name = "Ada", serial = 7 }
        [[rules]]
        at = 1
        change = { life = -5 }
        then = [
            { after = 1, change = { mana = -6, life = 0 } },
            { after = 2, set = { dex = 50 } },
            { after = 3, journal = "news" },
            { after = 4, set = { online = false } },
        ]
        """
    body = """
        ? "too early"
        AddHandler UO.JournalEntry, AddressOf OnLine
        AddHandler UO.HitPointsChanged, AddressOf OnPoints
        AddHandler UO.ManaChanged, AddressOf OnPoints
        AddHandler UO.StaminaChanged, AddressOf OnPoints
        AddHandler UO.ConnectionChanged, AddressOf OnConnection
        ? "local"
        UO.CharPrint(33, "hi")
        Wait(9000)
        ? UO.GetGlobal("log")
        """
    assert play(body, rules, "uo", HANDLERS, backend=backend).lines[-1] == (
        "local/0//0 hi/7/Ada/33 100>95@10 100>94@20 100>50@30 news/0//0 online0"
    )


def test_a_polling_loop_moves_the_clock_and_lets_other_subs_run(play, backend):
    rules = '[[rules]]\nat = 5\njournal = "go"'
    body = "UO.Exec('exec Other')\nrepeat\nuntil UO.InJournal('go')\n? UO.Timer()"
    other = "sub Other()\nwait(2000)\n? 'other'\nend sub"
    assert play(body, rules, subs=other, backend=backend).lines == ["other", "50"]


def test_a_macro_that_waits_pays_nothing_for_its_commands(play):
    body = "for i = 1 to 10\nfor j = 1 to 200\nUO.GetX()\nnext\nwait(10)\nnext\n? Now()"
    assert play(body).lines == ["100"]


def test_the_trace_is_timed_counts_repeats_and_holds_no_escape(play):
    body = """
        wait(3723004)
        for i = 1 to 3
            UO.Count(7, -1)
            wait(10)
        next
        UO.UseObject('backpack')
        UO.Say(Chr(27) + '[2J' + Chr(10))
        wait(50)
        """
    assert [line.partition("  [")[0] for line in play(body).trace] == [
        "1:02:03.004  UO.Count(7) = 0",
        "1:02:03.024    ... 2 more times",
        '1:02:03.034  UO.UseObject("backpack")',
        "1:02:03.034    no rule answers",
        '1:02:03.034  UO.Say("\\x1b[2J\\n")',
        "1:02:03.084    journal: Player: \\x1b[2J\\n",
    ]


def test_an_engine_that_has_entered_no_world_gets_the_default_one():
    text = "Sub Main()\nUO.BandageSelf()\nWait(6000)\nReturn UO.Count(0x0E21)\nEnd Sub"
    api = Ultima().api
    assert [tercet.run(text, "uo", api=api, clock="virtual") for _ in range(2)] == [99, 99]
