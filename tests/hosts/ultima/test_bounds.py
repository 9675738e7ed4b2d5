"""No script can make the world grow without end. Each bound is tried at its edge and past it."""

import pytest

import tercet
from tercet.hosts.ultima import client, plan, subs, world

IDLE = "sub Idle()\nwait(1000)\nend sub"
SLOW = '[[rules]]\nskill = "any"\nafter = 3600'


@pytest.mark.parametrize(
    ("statement", "most", "message"),
    [
        ("UO.SetGlobal(str(i), 1)", client.MAX_NAMES, "1,000 globals"),
        ("UO.AddObject('n' + str(i), 'self')", client.MAX_NAMES, "1,000 names"),
        ("UO.AutoMenu(str(i), 'x')", 100, "100 standing answers"),
        ("UO.WaitGump(i)", 256, "256 waiting buttons"),
        ("UO.GumpAutoCheckBox(i, 1)", 1024, "1,024 waiting values"),
        ("UO.SetArm(i)", client.MAX_NAMES, "1,000 sets"),
        ("UO.Exec('exec Idle')", subs.MAX_SUBS - 1, "64 running subs"),
        ("UO.UseSkill('x')", world.MAX_PENDING, "10,000 answers"),
    ],
)
def test_what_a_script_piles_up_is_bounded(play, statement, most, message):
    body = f"try\nfor i = 1 to 99999\n{statement}\nnext\ncatch why\n? i\n? why\nend try"
    count, why = play(body, SLOW, subs=IDLE).lines
    assert int(count) == most + 1
    assert message in why


@pytest.mark.parametrize(
    ("call", "most", "message"),
    [
        ("UO.Say(text)", plan.MAX_TEXT, "at most 4,096 characters"),
        ("UO.InJournal(Replace(text, 'x', 'x|'))", 64, "at most 64 alternatives"),
        ("UO.Press(1, Len(text))", 100, "at most 100 times"),
    ],
)
def test_what_one_command_takes_is_bounded(play, call, most, message):
    play(f"text = '{'x' * most}'\n{call}")
    with pytest.raises(tercet.ScriptError, match=message):
        play(f"text = '{'x' * (most + 1)}'\n{call}")


def test_the_journal_keeps_the_start_of_its_newest_lines(play):
    played = play(f"for i = 1 to 1500\n? str(i) + '{'x' * 300}'\nnext")
    assert (len(played.lines), len(played.lines[0])) == (1500, 301)
    assert (len(played.journal), played.journal[0]) == (1000, "501" + "x" * 253)


def test_a_full_world_makes_no_more_objects(check):
    items = "[items]\ngold = { type = 1, amount = 9 }\nrock = { type = 2 }"
    body = """
        UO.World.Add("rock", 60000)
        ? UO.Count(2) => 9997
        ? UO.MoveItem("gold", 1, ground) & UO.CountGround(1) => 1 0
        ? UO.MoveItem("gold", 9, ground) & UO.CountGround(1) => 1 9
        """
    check(body, items, "uo")


def test_subs_that_start_one_another_for_ever_end_with_the_time(play):
    played = play("UO.Exec('exec Main')", seconds=1)
    assert played.world.now == 1


def test_containers_may_be_nested_thousands_deep(check):
    bags = "".join(f'b{n} = {{ type = 1, in = "b{n + 1}" }}\n' for n in range(2000))
    body = "? UO.Count(1) => 2001\nUO.World.Remove('b2000')\n? UO.Count(1) => 0"
    check(body, f"[items]\n{bags}b2000 = {{ type = 1 }}")


def test_a_search_of_many_containers_pays_for_each(play):
    rocks = "items.rock = { type = 1, amount = 2000, stacks = false, x = 1001 }"
    body = "Dim a[200]\nFor i = 0 To 200\na[i] = 'ground' + Space(i)\nNext\n"
    limits = tercet.Limits(steps=1_000_000)
    with pytest.raises(tercet.LimitError):
        play(body + "UO.FindTypesArrayEx(-1, -1, a, 0)", rocks, "uo", limits=limits)
