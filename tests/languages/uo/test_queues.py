"""A List is a queue at both ends, and is otherwise the same for that."""

import random

import pytest

from tests.machine.test_library_paths import assert_alike, outcomes

QUEUE = """Function Run(count)
    Var queue = List(), total = 0
    For Var i = 1 To count
        {add}
    Next
    While queue.Count() > 0
        total += queue[0] Mod 2
        {remove}
    Wend
    Return total
End Function"""


@pytest.mark.parametrize(
    ("add", "remove"),
    [
        ("queue.Add(i)", "queue.RemoveAt(0)"),
        ("queue.Add(i)", "queue.Remove(queue[0])"),
        ("queue.Insert(0, i)", "queue.RemoveAt(0)"),
    ],
)
def test_draining_takes_steps_in_proportion(add, remove):
    source = QUEUE.format(add=add, remove=remove)
    (_, few, little), (_, many, much) = outcomes(source, "uo", [[2000], [20_000]], "auto")
    assert (few, many) == ("1000", "10000")
    assert much < 11 * little


EDITS = """Function Run(start, edits)
    Var items = List(start), seen = 0
    For Each edit In edits
        Var at = edit[1]
        Select Case edit[0]
            Case 0
                items.RemoveAt(at)
            Case 1
                items.Insert(at, edit[2])
            Case 2
                items[at] = items.Item(at) + items.IndexOf(items[at])
        End Select
    Next
    For Each item In items
        seen += item
    Next
    Dim found[2]
    found[0] = seen
    found[1] = items.Count()
    found[2] = items
    Return found
End Function"""


def test_edits_anywhere_come_out_as_in_a_python_list():
    dice, rows, expected = random.Random(1), [], []
    for kinds in ([0] * 8 + [1, 2], [0, 1, 2], [1]):
        items, edits = [*range(900)], []
        for value in range(1000):
            kind = dice.choice(kinds)
            at = dice.choice([0, 0, 0, 0, 1, 7, len(items) - 1, dice.randrange(len(items))])
            edits.append([kind, at, value])
            if kind == 0:
                del items[at]
            elif kind == 1:
                items.insert(at, value)
            else:
                items[at] += items.index(items[at])
        rows.append([[*range(900)], edits])
        expected.append(repr([sum(items), len(items), items]))
    assert [result for _, result, _ in outcomes(EDITS, "uo", rows, "python")] == expected
    assert_alike(EDITS, "uo", rows)
