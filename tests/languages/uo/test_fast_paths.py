"""Every fast path gives the result, the error and the step count of its Python function."""

import pytest

from tercet.machine.executable import Executable
from tests import harness

NUMBERS = [
    *("0", "1", "-1", "2", "3", "-7", "65536", "2147483647", "-2147483648"),
    *("0.0", "-0.0", "0.5", "-0.5", "2.5", "0.49999999999999994", "2147483646.5", "-2147483647.5"),
    *("2147483648.0", "4503599627370497.0", "1 / 0", "-1 / 0", "0 / 0"),
]
TEXTS = ['""', '"a"', '"Ab c"', '"Ёж😀"', "Space(256)", "Space(257)", 'Space(300) & "a"']
OTHERS = ["nothing", "List()", "AddressOf Main"]
INDEXES = ["-1", "0", "1", "2", "4", "256", "257", "1.0", "2147483647"]

SOURCE = """
Structure Spot
    X As Integer
    Y As Double
End Structure
Class Node
    Public Flag As Boolean
    Public Name As String
    Public Rest As Node
End Class
Function Values(ParamArray all())
    Return all
End Function
Sub Probe(ByVal x, ByVal y, ByVal z)
    Var row = JsonParse("[1, 2]"), table = JsonParse('{{"a": 1}}'), made = New Node()
    Dim here As Spot, cells = Values(5, z, 7)
    On Error Resume Next
{lines}
    UO.Print("end")
End Sub
Sub Main()
    Const nothing = "nothing"
    For Each x In Values({first})
        For Each y In Values({second})
            For Each z In Values({third})
                Probe(Unwrapped(x), Unwrapped(y), Unwrapped(z))
            Next
        Next
    Next
End Sub
Function Unwrapped(ByVal value)
    If value <> "nothing" Then
        Return value
    End If
End Function
"""

PROBES = {
    "operators": (
        [f"x {symbol} y" for symbol in ["+", "-", "*", "/", "Mod", "=", "<>", "<", ">=", "And"]],
        [NUMBERS + TEXTS[1:6:2] + OTHERS] * 2,
    ),
    "numbers": (
        [
            *(f"{name}(x)" for name in ["CInt", "CDbl", "CBool", "Abs", "Sgn", "Int", "Fix"]),
            *(f"{name}(x)" for name in ["Round", "Sqr", "Exp", "Log", "Sin", "Tan", "Atn", "Chr"]),
            *("-x", "Not x", "Rnd()", "BasicMod(x, 7)", "Contains(x, 3)"),
        ],
        [NUMBERS + TEXTS[:2] + OTHERS],
    ),
    "text": (
        [
            *("Len(x)", "Asc(x)", "UCase(x)", "Left(x, y)", "Right(x, y)", "Mid(x, y)"),
            *("Mid(x, y, z)", 'InStr(x, "a")', 'InStr(y, x, "a")', 'InStr(y, x, "")'),
            *("StrComp(x, Space(z))", "x & Space(z)"),
        ],
        [TEXTS, INDEXES, ["0", "1", "256", "257"]],
    ),
    "elements": (
        [
            *("row[x]", "cells[x]", "table[x]", "table.Get(x, y)", "table.ContainsKey(x)"),
            *("! row[x] = y", "! cells[x] = y", "! table.Add(x, y)", "! table.Set(x, y)"),
            *("! row.Add(y)", "! row.RemoveAt(x)", "row.ToArray()", "table.Values()", "cells"),
        ],
        [INDEXES + TEXTS[:2] + TEXTS[4:6] + OTHERS, ["8", "nothing"], ["6", "nothing"]],
    ),
    "fields": (
        [
            *(f"! {place} = x" for place in ["here.X", "here.Y", "made.Flag", "made.Name"]),
            *("! made.Rest = x", "here.X", "here.Y", "made.Flag", "made.Name", "made.Rest"),
        ],
        [NUMBERS + TEXTS[:2] + OTHERS + ["New Node()", "New Spot()"]],
    ),
    "loops": (
        [
            *("! Var turns = 0", "! For Var at = x To y Step z", "at", "! turns += 1"),
            *("! If turns = 3 Then", "! Exit For", "! End If", "! Next"),
        ],
        [
            ["0", "0.5", "2147483646", "-2147483647", "0 / 0"],
            ["1", "-1", "2147483647", "-2147483648", "1 / 0", "-1 / 0"],
            ["1", "-1", "0.75", "0", "2147483647"],
        ],
    ),
}


def program(probes, pools):
    """A probe is an expression to print, or a statement after `!`."""
    lines = [probe[2:] if probe.startswith("! ") else f"UO.Print({probe})" for probe in probes]
    first, second, third = (", ".join(pool) for pool in [*pools, ["0"], ["0"]][:3])
    return SOURCE.format(lines="\n".join(lines), first=first, second=second, third=third)


@pytest.mark.parametrize("name", PROBES)
def test_fast_paths_agree_with_their_functions(name, backend, monkeypatch):
    source = program(*PROBES[name])
    fast = harness.run(source, "uo", backend)
    monkeypatch.setattr(Executable, "fast", False)
    slow = harness.run(source, "uo", "python")
    assert slow.error is None
    assert fast.output.splitlines() == slow.output.splitlines()
    assert fast.steps == slow.steps
