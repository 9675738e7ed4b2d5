"""What a script can have the machine itself use: LLVM, memory for code, and the C stack."""

import pytest

import tercet
from tercet.machine import compiler, llvm
from tercet.machine.optimiser import unit
from tests.harness import AT_ONCE, LOOP_ALONE
from tests.machine.processes import SUMS, host

HOT = "Function Sum(N)() { Var S = 0; While (N) S += N--; Return S; }"


def given_to_llvm(monkeypatch, text, *args):
    """Return the lines of each unit for a function `F` that has run through once."""
    sizes, compile_object = [], llvm.compile_object

    def note(text, *, portable):
        sizes.extend([] if portable else [text.count("\n")])
        return compile_object(text, portable=portable)

    monkeypatch.setattr(llvm, "compile_object", note)
    with tercet.Engine(backend="native", pace=LOOP_ALONE) as engine:
        script = engine.load(engine.compile(text, "scscript"))
        expected = script.call("F", *args)
        script._instance.machine.pace = AT_ONCE._replace(compilations=1)
        assert [script.call("F", *args) for _ in range(5)] == [expected] * 5
    return sizes


@pytest.mark.parametrize(("live", "ops", "compiled"), [(5, 10, 1), (180, 10, 0), (5, 600, 0)])
def test_llvm_is_given_only_so_much(monkeypatch, live, ops, compiled):
    names = [f"V{n}" for n in range(live)]
    text = f"""Var G = 1, H; Function F(A)() {{ Var {", ".join(f"{v} = A[0]" for v in names)};
        For (Var I = 0; I < 3000; I++) {{ {"G = G * 1;" * ops} }}
        {"".join(f"H = {name};" for name in names)} }}"""
    sizes = given_to_llvm(monkeypatch, text, ["x"])
    assert len(sizes) == compiled and all(size < unit._MAX_COST for size in sizes)


def test_closing_an_engine_frees_the_machine_code_of_its_programs():
    def heated(engine, program):
        script = engine.load(program)
        assert script.call("Sum", 300_000) == 45_000_150_000
        return script

    def held():
        compiler._worker._join()
        compiler.close_retired()
        return {id(resource) for resource in compiler._worker.resources.values()}

    first, second = (tercet.Engine(backend="native", pace=AT_ONCE) for _ in range(2))
    own, shared, before = first.compile(HOT, "scscript"), first.compile(HOT, "scscript"), held()
    other = heated(second, shared)
    in_use = held() - before
    scripts = [heated(first, own)]
    made = held() - before - in_use
    scripts.append(first.load(shared))
    first.close()
    assert made and not made & held() and in_use <= held()
    assert other.call("Sum", 300_000) == 45_000_150_000
    assert {row.tier for row in heated(second, own).profile()} == {"optimised"}
    second.close()


def test_a_host_function_may_close_the_engine_under_optimised_code():
    api = tercet.Api()
    api.function(lambda now: engine.close() if now else None, name="Close")
    engine = tercet.Engine(api, backend="native", pace=AT_ONCE)
    text = "For (Var I = 0; ; I++) Close(I == 100000);"
    with pytest.raises(tercet.StoppedError):
        engine.load(engine.compile(text, "scscript"))


@pytest.mark.parametrize("backend", ["python", "native"])
def test_deep_data_is_freed_on_a_small_stack(backend):
    program = f"""
        import gc, threading, tercet
        TEXT = '''Var Kept;
        Function Nest(Keep)() {{
            Var A = 0, B = 0, C = 0;
            For (Var I = 0; I < 30000; I++) {{ A = {{k: A}}; B = [B]; C = [{{k: C}}]; }}
            If (Keep) {{ Kept = [A, B, C]; Arr.Push(Kept, Kept); }}
        }}'''

        def use():
            with tercet.Engine(backend="{backend}") as engine:
                script = engine.load(engine.compile(TEXT, "scscript"))
                for keep in (0, 1):
                    script.call("Nest", keep)

        gc.disable()
        threading.stack_size(512 << 10)
        for work in (use, gc.collect):
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
        print("freed")"""
    assert host(program) == (0, "freed\n", "")


def test_without_llvmlite_scripts_run_on_the_python_loop():
    status, output, errors = host(
        'import sys; sys.modules["llvmlite"] = None', SUMS, "print(tiers(sums()))"
    )
    assert (status, output) == (0, "{'Python loop'}\n") and "slower Python loop" in errors
