"""Each way in which machine code reads or writes an object, at the edges of its layout."""

import gc

import pytest

import tercet
from tests.machine.differential import differences

PROGRAMS = {
    "ints of every length, stored over one another": """
        Var Edges = [0, 1, 5, 6, 256, 257, 1073741823, 1073741824, 1152921504606846975,
                     1152921504606846976, 9223372036854775807];
        Var Row = [0], Held = {N: 0}, Global;
        For (Var I = 0; I < 11; I++) For (Var Sign = 1; Sign > -2; Sign -= 2) {
            Row[0] = Edges[I] * Sign; Held.N = Row[0] - 1; Global = Held.N + 1;
            Show.Line(Row, Held, Global, " " + Global, Global == Edges[I], Global * 0.5);
        }""",
    "strings of every width": """
        Var Texts = ["", "a", "ab", "aé", "é", "aЖ", "Ж", "a😀", "😀", "ac"];
        For (Var I = 0; I < 10; I++) For (Var J = 0; J < 10; J++) {
            Var A = Texts[I], Grown = A + Texts[J];
            Grown += A;
            Show.Text(A == Texts[J], A < Texts[J], Grown, Str.Sub(Grown, 1, 1));
            If (Grown != "") Show.Text(Grown[0], Str.Chr(Grown[Str.Len(Grown) - 1]));
        }""",
    "dicts of every size of index, with holes and mixed keys": """
        Var Names = {}, Numbers = {}, Both = {}, Sum = 0;
        For (Var I = 0; I < 45000; I++) {
            Numbers[I * 1024 - 2048] = I;
            If (I < 400) { Names["k" + I] = I; Both[I % 2 ? I - 2 : "k" + I] = I; }
            If (I % 3 == 2 && I < 400) Dict.Remove(Names, "k" + (I - 1));
            If (I < 400 || I % 100 == 0) {
                Sum += Numbers[I / 2 * 1024 - 2048] + Dict.Has(Numbers, I) + Dict.Has(Numbers, "k");
                Sum += Dict.Has(Names, "k" + I / 2) + Dict.Has(Names, I);
                Sum += Dict.Has(Both, I / 2 - 2);
                Names.k0 += 1000;
                Both.k0 += 1;
            }
        }
        Show.Line(Sum, " ", Names.k0, " ", Both.k0);""",
    "lists that grow and shrink": """
        Var Stack = [];
        For (Var I = 0; I < 300; I++) {
            Arr.Push(Stack, I % 2 ? [I * 999] : I * 0.25);
            If (I % 3 == 2) Show.Text(Arr.Pop(Stack), Arr.Pop(Stack));
        }
        Show.Line(Stack);""",
}


@pytest.mark.parametrize("title", PROGRAMS)
def test_machine_code_agrees_with_python_on(title):
    limits = tercet.Limits(seconds=None)
    expected, different = differences(PROGRAMS[title], "scscript", 3, limits)
    assert expected[1] == "NoneType"
    assert different == {}


def test_cycles_that_machine_code_makes_are_collected():
    source = """Function Tie()() { For (Var I = 0; I < 2000; I++) {
        Var D = {Me: 0}, A = [0], F; F = Function()() Return F; D.Me = D; A[0] = A; } }"""
    with tercet.Engine(backend="native") as engine:
        script = engine.load(engine.compile(source, "scscript"))
        script.call("Tie")
        gc.collect()
        gc.disable()
        try:
            script.call("Tie")
            assert gc.collect() >= 3 * 2000
        finally:
            gc.enable()
