"""What is particular to machine code: that it is used, and that it leaves the process sound."""

import gc
import sys
from array import array
from contextlib import suppress
from unittest.mock import patch

import pytest

import tercet
from tercet.machine import llvm
from tercet.machine.codegen import layout
from tercet.machine.python.stack import PythonStack
from tercet.runtime.values import MISSING
from tercet.scheduler import cycles
from tests.harness import AT_ONCE, LOOP_ALONE, compile_the_engine, run
from tests.machine.differential import LANGUAGES, LIMITS, generate

RECURSIONS = {
    "uo": "Function F(n)\nIf n < 2 Then\nReturn n\nEnd If\nReturn F(n - 1) + F(n - 2)\n"
    "End Function\nSub Main()\nReturn F(10) + F(1.5)\nEnd Sub",
    "aukimi": "FUNCTION F(n)\nIF n < 2 THEN EXITFUNCTION n\nENDFUNCTION F(n - 1) + F(n - 2)\n"
    "Console(F(10) + F(1.5))",
    "scscript": "Function F(N)() Return N < 2 ? N : F(N - 1) + F(N - 2);\n"
    "Var Table = [F]; Show.Line(Table[0](10) + Table[0](1.5));",
}


def test_this_python_has_the_layout_that_machine_code_assumes():
    assert layout.obstacle() is None


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_native_back_end_never_uses_the_python_loop(language):
    with patch.object(PythonStack, "run", side_effect=AssertionError("the Python loop")):
        assert run(RECURSIONS[language], language, "native").output == "56.5\n"
        for seed in range(5):
            assert run(generate(language, seed), language, "native", frames=2).steps > 0


def test_no_text_of_a_script_reaches_llvm():
    source = """Function Telltale(Giveaway)() Return {Secret: "hidden" + Giveaway};
        For (Var I = 0; I < 9; I++) Telltale(I);"""
    assert run("1;", "scscript", "native").error is None
    with patch.object(llvm, "compile_object", wraps=llvm.compile_object) as spy:
        assert run(source, "scscript", "native", slice_steps=1, pace=AT_ONCE).error is None
    texts = "".join(call.args[0] for call in spy.call_args_list).lower()
    assert "define" in texts
    assert not [word for word in ("telltale", "giveaway", "secret", "hidden") if word in texts]


# Each makes, shares, overwrites and drops references in every way that machine code can.
CHURN = """
Var Kept = [0, 0.5, "a"], Table = {Name: "n", Count: 1000}, Text = "";
Function Bump(By)(Place) { Place += By; Return [Place, "b" + By]; }
Function Counter(Start)() { Var N = Start; Return Function()() { N += 1; Return {At: N}; }; }
Function Work(Rounds, Ending)() {
    Var Next = Counter(5000), Local = "x", Row = [];
    For (Var I = 0; I < Rounds; I++) {
        Kept[I % 3] = I % 2 ? I * 1000.5 : Bump(I)(Table.Count);
        Table["k" + I % 4] = Next();
        Local += Str.Sub(Table.Name + I, 0, 2);
        Arr.Push(Row, Kept[0]);
        If (I % 5 == 4) Table.Name = Sys.Type(Arr.Pop(Row));
    }
    If (Ending == 1) Return Row[Local];
    While (Ending == 2) Pause(Row);
    Return Arr.Len(Row);
}
"""


def watched_counts(code):
    """Return what must not drift: the objects in being, and the counts of shared ones."""
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    shared = [None, True, False, MISSING, 0, 1, ""]
    shared += [each for done in code.native.optimiser.compiled for each in done.unit.kept]
    counts = array("q", map(sys.getrefcount, shared))
    return sys.getallocatedblocks(), counts


def assert_level(code, work):
    cycles._read_gauges()  # Its first use imports modules, and any `close` may bring that on.
    for _ in range(20):
        work()
    # A leak shows in both rounds. What other threads do meanwhile seldom does.
    drifts, rounds = [], 100
    for _ in range(2):
        blocks, counts = watched_counts(code)
        for _ in range(rounds):
            work()
        later_blocks, later_counts = watched_counts(code)
        changes = (abs(new - old) for old, new in zip(counts, later_counts, strict=False))
        drifts.append(max(later_blocks - blocks, *changes))
    assert min(drifts) < rounds // 2


TIERS = {
    "native loop": {"pace": LOOP_ALONE},
    "optimised": {"pace": AT_ONCE._replace(compilations=6), "slice_steps": 40},
}


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("ending", ["returns", "fails", "is cancelled"])
def test_reference_counts_are_level_after_a_run_that(ending, tier):
    compile_the_engine()
    api = tercet.Api()

    @api.function(name="Pause")
    def pause(row: list) -> None:
        tercet.sleep(1)

    with tercet.Engine(api, backend="native", **TIERS[tier]) as engine:
        program = engine.compile(CHURN, "scscript")
        script = engine.load(program)

        def work():
            task = script.start("Work", 30, ["returns", "fails", "is cancelled"].index(ending))
            engine.step(0)
            task.cancel()
            assert (task.error is None) == (ending == "returns")

        assert_level(engine.code_of(program), work)


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("language", LANGUAGES)
def test_reference_counts_are_level_after_a_generated_program(language, seed, tier):
    compile_the_engine(language)
    with tercet.Engine(
        backend="native", output=len, limits=LIMITS, clock="virtual", **TIERS[tier]
    ) as engine:
        program = engine.compile(generate(language, seed), language)

        def work():
            with suppress(tercet.RunError):
                script = engine.load(program)
                script.start_main()
                engine.run(frames=2)
                script.close()

        assert_level(engine.code_of(program), work)


def test_a_fault_in_optimising_leaves_the_script_on_the_native_loop():
    assert run("1;", "scscript", "native").error is None
    with (
        patch.object(llvm, "compile_object", side_effect=RuntimeError("no such instruction")),
        pytest.warns(UserWarning, match="native loop alone: no such instruction"),
        tercet.Engine(backend="native", pace=AT_ONCE._replace(waits=False)) as engine,
    ):
        text = "Function Count(N)() { Var I = 0; While (I < N) I++; Return I; }"
        program = engine.compile(text, "scscript")
        script, code = engine.load(program), engine.code_of(program)
        while code.native.optimiser._able:
            assert script.call("Count", 100_000) == 100_000
