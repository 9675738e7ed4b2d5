"""The default back end moves hot code up the tiers, and stays right when a guess is wrong."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tercet
from benchmarks.engines import ENGINES
from benchmarks.workloads import WORKLOADS
from tercet.machine.native.encoding import NativeBody
from tests.harness import AT_ONCE
from tests.machine.differential import outcome

ENDLESS = {
    "uo": "Sub Spin()\nVar n = 0\nDo\nn = (n + 7) Mod 100\nLoop\nEnd Sub",
    "aukimi": "FUNCTION Spin()\nn = 0\nWHILE 1\nn = (n + 7) MOD 100\nENDWHILE\nENDFUNCTION",
    "scscript": "Function Spin()() { Var N = 0; While (1) N = (N + 7) % 100; }",
}


def is_optimised(script):
    return any(row.tier == "optimised" for row in script.profile())


@pytest.mark.parametrize("language", ENDLESS)
def test_a_loop_in_an_entry_that_is_called_once_moves_over_by_itself(language):
    with tercet.Engine(limits=tercet.Limits(seconds=120)) as engine:
        script = engine.load(engine.compile(ENDLESS[language], language))
        task = script.start("Spin")
        while not task.done and not is_optimised(script):
            engine.step(0, budget_ms=5)
        assert not task.done


def test_only_a_short_first_call_stays_on_the_python_loop():
    source = "Function Count(N)() { Var T = 0; While (N--) T++; Return T; }"
    tercet.run(source, "scscript", backend="native")  # The handlers are loaded from now on.
    with tercet.Engine() as engine:
        for counts, moves in (([3], False), ([3, 3], True), ([5000], True)):
            program = engine.compile(source, "scscript")
            script = engine.load(program)
            assert [script.call("Count", count) for count in counts] == counts
            assert (engine.code_of(program).native is not None) == moves


SURPRISES = {
    "an int becomes a float and then text": """
        Var Items = [1, 2, 3, 4, 5, 6, 2.5, 7, "x", 8], Sum = 0;
        Function Total()() { Var S = 0; For (Var I = 0; I < 10; I++) S += Items[I]; Return S; }
        For (Var K = 0; K < 6; K++) Show.Line(Total());""",
    "a branch that was never taken": """
        Var Log = [];
        For (Var I = 0; I < 90; I++) If (I % 40 == 39) Arr.Push(Log, {At: I});
        Show.Line(Log);""",
    "a variable comes to hold another function": """
        Var F = Function(X)() Return X + 1;
        Var Total = 0;
        For (Var I = 0; I < 60; I++) {
            If (I == 20) F = Function(X)() Return X * 0.5;
            If (I == 30) F = Function(X, Y)() Return X - Y;
            If (I == 40) F = Math.Abs;
            If (I == 50) F = 3;
            Total += F(I);
            If (I % 10 == 9) Show.Line(Total);
        }""",
    "dicts with their keys in other places": """
        Var All = [{A: 1, B: 2}, {A: 3, B: 4}, {B: 5, A: 6}, {7: 0, A: 8, B: 9}, {B: 1}], Sum = 0;
        For (Var I = 0; I < 50; I++) {
            Var D = All[I / 10];
            D.B += 300;
            Sum += D.A + D.B;
            Show.Text(Sum, " ");
        }""",
    "a number that two places share is not overwritten in both": """
        Var A = [1000.5, 70000], B = [0, 0], Old;
        For (Var I = 0; I < 20; I++) {
            B = Arr.Copy(A);
            Old = A[0];
            A[0] += 1;
            A[1] += 1;
        }
        Show.Line(A, B, Old);""",
    "a surprise at the bottom of deep recursion": """
        Function Down(N, Last)() { If (N == 0) Return Last; Return Down(N - 1, Last) + 1; }
        For (Var I = 0; I < 9; I++) Down(5, 1);
        Show.Line(Down(9000, 0.5), Str.Len(Down(300, "")));
        Down(20000, 1);""",
}


@pytest.mark.parametrize("slice_steps", [1, 40])
@pytest.mark.parametrize("title", SURPRISES)
def test_a_wrong_guess_changes_nothing(title, slice_steps):
    expected = outcome(SURPRISES[title], "scscript")
    assert expected[0]
    assert outcome(SURPRISES[title], "scscript", "native", slice_steps, pace=AT_ONCE) == expected


def test_a_frame_in_machine_code_calls_the_new_code_after_a_reload():
    source = "FUNCTION Price()\nENDFUNCTION {}\nDO\nConsole(Price() + 1)\nSync()\nLOOP"
    lines = []
    with tercet.Engine(output=lines.append, slice_steps=1, pace=AT_ONCE) as engine:
        script = engine.load(engine.compile(source.format(1), "aukimi"))
        engine.run(frames=20)
        assert is_optimised(script)
        script.reload(engine.compile(source.format('"x"'), "aukimi"))
        engine.run(frames=20)
    assert lines == ["2"] * 21 + ["x1"] * 20


@pytest.mark.parametrize("step", ["learn", "write_page"])
def test_another_thread_may_be_first_to_mend_where_the_loop_has_stopped(step, monkeypatch):
    real = getattr(NativeBody, step)
    monkeypatch.setattr(NativeBody, step, lambda *args: [real(*args), real(*args)][1])
    source = "Function One()\nReturn 1\nEnd Function\nFunction Sum()\nVar t = One(), u\n"
    source += "u = t\nt = u + 1\n" * 700 + "Return t\nEnd Function"
    with tercet.Engine(backend="native") as engine:
        assert engine.load(engine.compile(source, "uo")).call("Sum") == 701


@pytest.mark.parametrize("name", ["calls", "nbody", "closures"])
def test_threads_share_code_while_it_moves_up_the_tiers(name):
    workload = WORKLOADS[name]
    expected = ENGINES["python"](workload)()(workload.tiny_size)
    program = tercet.Engine().compile(workload.source(workload.language), workload.language)

    def work(_):
        pace = AT_ONCE._replace(waits=False, hot_seconds=0.0002)
        with tercet.Engine(backend="native", slice_steps=50, pace=pace) as engine:
            return {engine.load(program).call("Run", workload.tiny_size) for _ in range(40)}

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert [*pool.map(work, range(4))] == [{expected}] * 4
    finally:
        sys.setswitchinterval(usual)
