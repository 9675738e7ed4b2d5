"""Large programs run, and source past a limit is refused."""

import pytest

import tercet
from tercet.source import limits
from tests.harness import command, run


def refusal(source):
    error = run(source, "aukimi").error
    assert isinstance(error, tercet.LoadError)
    return [diagnostic.code for diagnostic in error.diagnostics]


def printed(source, backend="python"):
    result = run(source, "aukimi", backend, limits=tercet.Limits(seconds=None))
    assert result.error is None
    return result.output.strip()


def test_a_hundred_nested_loops(backend):
    heads = "".join(f"FOR i{n} = 1 TO {2 if n % 25 == 0 else 1}\n" for n in range(100))
    source = f"FUNCTION F()\n{heads}INC count\n{'NEXT : ' * 100}\nENDFUNCTION count\nConsole(F())"
    assert printed(source, backend) == "16"


def test_a_select_of_five_thousand_arms(backend):
    arms = "".join(f"CASE {n} : EXITFUNCTION {2 * n}\n" for n in range(5000))
    source = f"FUNCTION F(n)\nSELECT n\n{arms}ENDSELECT\nENDFUNCTION\nConsole([F(4999), F(-1)])"
    assert printed(source, backend) == "[9998, undefined]"


def test_a_long_chain_of_elseif():
    arms = "".join(f"ELSEIF n = {n} : Console({n})\n" for n in range(2000))
    assert printed(f"n = 1999\nIF 0\n{arms}ENDIF") == "1999"


def test_recursion_five_thousand_deep(backend):
    source = """
        FUNCTION Down(n, total REF AS integer)
          INC total
          IF n > 1 THEN Down(n - 1, total)
        ENDFUNCTION
        Down(5000, total)
        Console(total)"""
    assert printed(source, backend) == "5000"


def test_types_that_hold_one_another_two_thousand_deep():
    types = "".join(f"TYPE T{n} : inner AS T{n + 1} : ENDTYPE\n" for n in range(2000))
    source = f"{types}TYPE T2000 : ENDTYPE\nv AS T0\nw = v\nConsole(Len(Str(w)))"
    assert printed(source) == str(2000 * len("{inner: }") + 2)


def test_types_that_double_at_each_level_meet_the_memory_limit():
    types = "".join(f"TYPE T{n} : a AS T{n + 1}, b AS T{n + 1} : ENDTYPE\n" for n in range(100))
    error = run(f"{types}TYPE T100 : ENDTYPE\nv AS T0", "aukimi").error
    assert isinstance(error, tercet.LimitError)
    assert error.limit == "memory"


NESTINGS = {
    "parentheses": lambda n: f"x = {'(' * n}1{')' * n}",
    "literals": lambda n: f"x = {'[' * n}1{']' * n}",
    "calls": lambda n: f"x = {'Abs(' * n}1{')' * n}",
    "negations": lambda n: f"x = {'-' * n}1",
    "nots": lambda n: f"x = {'NOT ' * n}1",
    "blocks": lambda n: "IF 1\n" * n + "ENDIF\n" * n,
    "one-line ifs": lambda n: "IF 1 THEN " * n + "x = 1",
}


@pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)
def test_nesting_at_its_limit_and_past_it(nest):
    assert printed(nest(limits.MAX_NESTING) + "\nConsole(1)") == "1"
    assert refusal(nest(limits.MAX_NESTING + 1)) == ["too-deep"]
    assert refusal(nest(100_000)) == ["too-deep"]


CHAINS = {
    "sums": lambda n: "x = 1" + " + y" * n,
    "conditions": lambda n: "x = 1" + " AND y" * n,
    "fields": lambda n: "IF 0 THEN x = @y" + ".f" * n,
    "indexes": lambda n: "IF 0 THEN x = y" + "[0]" * n,
}


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_a_chain_at_its_limit_and_past_it(chain):
    assert printed(chain(limits.MAX_CHAIN) + "\nConsole(1)") == "1"
    assert refusal(chain(limits.MAX_CHAIN + 1)) == ["too-long"]
    assert refusal(chain(100_000)) == ["too-long"]


@pytest.mark.parametrize("seed", ["1 :", ""])
def test_constants_that_double_are_refused(seed):
    doubling = "".join(f"#constant C{n + 1} C{n} C{n}\n" for n in range(200))
    assert refusal(f"#constant C0 {seed}\n{doubling}C200") == ["source-too-long"]


def test_a_long_line_of_constants_expands():
    aliases = "".join(f"#constant C{n} C{n + 1}\n" for n in range(5000))
    assert printed(f"{aliases}#constant C5000 7\nConsole(C0)") == "7"


def run_files(folder, main, others):
    for name, text in {"main.auk": main, **others}.items():
        (folder / name).write_text(text)
    return command("run", "main.auk", folder=folder)


def test_inserts_that_double_are_refused(tmp_path):
    files = {f"{n}.agc": f'#insert "{n + 1}.agc"\n' * 2 for n in range(30)}
    done = run_files(tmp_path, '#insert "0.agc"', {**files, "30.agc": ""})
    assert done.status == 3
    assert "over its size limit" in done.stderr


@pytest.mark.parametrize("directive", ["#insert", "#include"])
@pytest.mark.parametrize(("extra", "status"), [(0, 0), (1, 3)])
def test_files_named_at_the_depth_limit_and_past_it(tmp_path, directive, extra, status):
    depth = limits.MAX_INCLUDE_DEPTH + extra
    files = {f"{n}.agc": f'{directive} "{n + 1}.agc"' for n in range(1, depth)}
    done = run_files(tmp_path, f'{directive} "1.agc"', {**files, f"{depth}.agc": "Console(1)"})
    assert (done.status, done.stdout) == (status, "" if status else "1\n")


@pytest.mark.parametrize(("extra", "status"), [(0, 0), (1, 3)])
def test_the_number_of_files_at_its_limit_and_past_it(tmp_path, extra, status):
    files = {f"{n}.agc": "" for n in range(limits.MAX_FILES - 1 + extra)}
    main = "".join(f'#include "{name}"\n' for name in files)
    assert run_files(tmp_path, main, files).status == status
