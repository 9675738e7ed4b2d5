"""`ByRef` costs nothing where it can do nothing, and no script can tell what was left out."""

import random

import pytest

from tercet.ir.printer import print_module
from tests.harness import run
from tests.languages.uo.test_checking import check

PRELUDE = """\
Structure Pair
    Public X As Object
    Public Y As Object
End Structure
Class Box
    Public Z As Object
End Class
Module Store
    Public Var field = 1, cells = List(), box = New Box()
End Module
Var loose = 2
Function Bump(n, m)
    n += 1
    Return m
End Function
Sub Touch(n)
    n = n
End Sub
"""
SHARED = ["loose", "Store.field", "Store.cells[0]", "Store.box.Z"]
OWN = ["a", "b", "own", "pair.X", "pair.Y"]


def program(seed, *, plain):
    """Make functions that pass every kind of place about.

    In the `plain` form the compiler can leave nothing out: each parameter may change, and a jump
    keeps it from knowing that any declaration has run.
    """
    chance = random.Random(seed)

    # With few places, arguments often meet.
    places = [chance.choice(SHARED), chance.choice(OWN)]

    def place():
        return chance.choice(places)

    def value(level, depth=2):
        if not level or not depth or chance.random() < 0.25:
            return place()
        one, other = value(level, depth - 1), value(level, depth - 1)
        callee = chance.choice([f"F{chance.randrange(level)}", "action", "Bump"])
        twice = place()
        meddling = f"{callee}({twice}, Bump({twice}, {other}))"
        return chance.choice([f"{callee}({one}, {other})", meddling, f"({one} + {other})"])

    def statement(level):
        line = chance.choice(
            [f"{place()} = {value(level)} + 1", f"{place()} += {value(level)}", "Throw 'x'"][
                : 3 if chance.random() < 0.3 else 2
            ]
        )
        guarded = f"Try\n{line}\nCatch\nEnd Try"
        return guarded if level == 3 or chance.random() < 0.3 else line

    text = PRELUDE
    show = "UO.Print(" + " & ' ' & ".join(f"CStr({each})" for each in SHARED + OWN) + ")"
    for level in range(4):
        modes = [chance.choice(["", "", "", "ByVal "]) for _ in range(2)]
        text += f"Function F{level}({modes[0]}a, {modes[1]}b)\n"
        if plain:
            text += "GoTo start\nstart:\nTouch(a)\nTouch(b)\n"
        text += "Dim own = 3, pair As Pair\npair.X = 4\npair.Y = 5\n"
        if level:
            text += f"Dim action = AddressOf F{chance.randrange(level)}\n"
        text += "".join(
            f"{statement(level)}\n" for _ in range(chance.randint(level // 2, level + 1))
        )
        text += f"{show}\nReturn a + 2 * b\nEnd Function\n"
    return text + "Sub Main()\nStore.cells.Add(6)\nStore.box.Z = 7\nReturn F3(8, 9)\nEnd Sub\n"


@pytest.mark.parametrize("seed", range(20))
def test_no_script_can_tell_that_a_copy_back_was_dropped(seed):
    tuned, plain = (run(program(seed, plain=each), "uo") for each in (False, True))
    assert tuned.error is None
    assert tuned.output == plain.output


def ir(text):
    return print_module(check(text).module)


def test_a_parameter_that_cannot_change_needs_no_cell_and_no_handler():
    text = ir(
        "Var base = 1\n"
        "Function Fib(n)\nIf n < 2 Then\nReturn Same(n, base)\nEnd If\n"
        "Return Fib(n - 1) + Fib(n - 2)\nEnd Function\n"
        "Function Same(n, m)\nReturn n\nEnd Function\n"
    )
    assert "call fib/1" in text
    assert "cell" not in text
    assert "on error" not in text


def test_recursion_passes_on_the_cell_that_it_was_given():
    text = ir("Function Fib(n As Integer)\nReturn Fib(n - 1) + Fib(n - 2)\nEnd Function\n")
    assert "cell.set" in text
    assert "cell.new" not in text
