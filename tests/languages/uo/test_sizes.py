"""Large programs run, and each limit on source holds at its edge and one past it."""

import pytest

import tercet
from tercet.source.limits import MAX_CHAIN, MAX_FILES, MAX_INCLUDE_DEPTH, MAX_NESTING
from tests.harness import BACKENDS, command, run
from tests.languages.uo.test_checking import check, main


def lines(template, count, first=0):
    return "".join(f"{template.format(k=k, j=k - 1)}\n" for k in range(first, first + count))


def printed(text, backend="python"):
    result = run(text, "uo", backend)
    assert result.error is None
    return result.output.strip()


def refusal(text, lang="uo"):
    error = run(text, lang).error
    assert isinstance(error, tercet.LoadError)
    return error.diagnostics[0].code


def size(text):
    return sum(len(b.ops) for function in check(text).module.functions for b in function.blocks)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_hundred_nested_loops(backend):
    heads = lines("For i{k} = 1 To 1 + ({k} Mod 25 = 0)\nDo", 50)
    tails = lines("Loop Until 1\nNext", 50)
    body = f"n = 0\n{heads}n += 1\n{tails}Return n"
    assert printed(main(body), backend) == "4"


@pytest.mark.parametrize(
    "body",
    [
        "Select Case n\n" + lines("Case {k}\nReturn {k} * 2", 5000) + "End Select",
        "If n < 0 Then\n" + lines("ElseIf n = {k} Then\nReturn {k} * 2", 5000) + "End If",
    ],
    ids=["Select", "ElseIf"],
)
def test_five_thousand_arms(body):
    text = f"Function Pick(n)\n{body}\nEnd Function\n" + main("Return Pick(0) + Pick(4999)")
    assert printed(text) == "9998"


@pytest.mark.parametrize(
    ("backend", "kind"), [("python", "class"), ("python", "callback"), ("native", "callback")]
)
def test_a_call_with_more_targets_than_are_tested_for(backend, kind):
    add = "Sub Raise{}(n)\nn += {{k}}\nEnd Sub"
    if kind == "class":
        declarations = lines(f"Class C{{k}}\n{add.format('')}\nEnd Class", 10)
        fill, call = "all.Add(New C{k}())", "one.Raise(cells[0])"
    else:
        declarations = lines(add.format("{k}"), 10)
        fill, call = "all.Add(AddressOf Raise{k})", "one(cells[0])"
    body = f"Dim cells[0], all = List()\ncells[0] = 0\n{lines(fill, 10)}"
    body += f"For Each one In all\n{call}\nNext\nReturn cells[0]"
    assert printed(declarations + main(body), backend) == "45"


@pytest.mark.parametrize(
    "make",
    [
        lambda n: main(lines("Try\nReturn {k}\nFinally", n) + lines("End Try", n)),
        lambda n: main(
            lines("Try\nIf a Then\nReturn\nEnd If", n) + lines("Finally\na = 1\nEnd Try", n)
        ),
        lambda n: main("On Error GoTo l0\n" + lines("l{k}:\nOn Error GoTo l{k}\nResume Next", n)),
        lambda n: lines("Sub F{k}(a)\nb = AddressOf F{k}\na(b)\na = 1\nEnd Sub", n),
        lambda n: (
            lines("Sub F{k}(a)\nb = AddressOf F{k}\nEnd Sub", 4)
            + main("f = 1\n" + "f(" * n + "f" + ")" * n)
        ),
        lambda n: main(lines("Dim a As C{k}\na = 1", n)) + lines("Class C{k}\nEnd Class", n),
    ],
    ids=["in Finally", "in Try", "On Error", "callbacks", "nested callbacks", "rebinding"],
)
def test_the_ir_grows_no_faster_than_the_source(make):
    assert size(make(80)) <= 2.2 * size(make(40))


NESTED = {
    "brackets": lambda n: main("Return " + "(" * n + "7" + ")" * n),
    "signs": lambda n: main("a = -7\nReturn " + "-" * n + "a"),
    "calls": lambda n: main("Return " + "Abs(" * n + "7" + ")" * n),
    "indexes": lambda n: main("Dim a[7]\na[7] = 7\nReturn " + "a[" * n + "7" + "]" * n),
    "If": lambda n: main("If 1 Then\n" * n + "Return 7\n" + "End If\n" * n),
    "Try": lambda n: main("Try\n" * n + "Return 7\n" + "Finally\nEnd Try\n" * n),
    "For": lambda n: main(lines("For i{k} = 1 To 1", n + 1) + "Return 7\n" + "Next\n" * (n + 1)),
}


@pytest.mark.parametrize("shape", NESTED)
def test_nesting(shape):
    # The procedure's own body is the first level.
    assert printed(NESTED[shape](MAX_NESTING - 1)) == "7"
    assert refusal(NESTED[shape](MAX_NESTING)) == "too-deep"
    assert refusal(NESTED[shape](10_000), "injection") == "too-deep"


@pytest.mark.parametrize(("operator", "result"), [("+", MAX_CHAIN + 1), ("And", 1), ("OrElse", 1)])
def test_operators_in_a_row(operator, result):
    def chain(links):
        return main("a = 1\na = a" + f" {operator} a" * links + "\nReturn a")

    assert printed(chain(MAX_CHAIN)) == str(result)
    assert refusal(chain(MAX_CHAIN + 1)) == refusal(chain(100_000)) == "too-long"


def test_long_chains_inside_one_another_are_refused():
    assert (
        refusal(main("Return " + "(" * 20 + "1" + ("+1" * MAX_CHAIN + ")") * 20))
        == "nested-too-deeply"
    )


def test_numbers_of_thousands_of_digits():
    assert printed(main(f"Return CStr({'0' * 5000}7) & CStr({'9' * 5000}.0)")) == "7Infinity"
    assert "32 bits" in str(run(main(f"Return {'9' * 5000}"), "uo").error)


def contained(n):
    inner = "Structure S0\na As Integer\nEnd Structure\n"
    return inner + lines("Structure S{k}\na As S{j}\nb As S{j}\nEnd Structure", n - 1, 1)


@pytest.mark.parametrize(
    ("make", "limit", "code"),
    [
        (lambda n: lines("Structure S{k}\na As Integer\nEnd Structure", n), 256, "too-many"),
        (lambda n: lines("Class C{k}\nEnd Class", n), 256, "too-many"),
        (lambda n: f"Structure S\n{lines('a{k} As Integer', n)}End Structure\n", 256, "too-many"),
        (lambda n: f"Class C\n{lines('Property P{k} As Integer', n)}End Class\n", 256, "too-many"),
        (lambda n: "Class C\n" + lines("Sub F{k}()\nEnd Sub", n) + "End Class\n", 256, "too-many"),
        (contained, 32, "bad-structure"),
        (lambda n: f"Sub F({', '.join(f'a{k}' for k in range(n))})\nEnd Sub\n", 256, "too-many"),
        (lambda n: f"Var {'a' * n}\n", 1024, "too-long"),
        (
            lambda n: "Sub F(a)\na" + ".a" * (n - 1) + " = 1\nEnd Sub\n" + contained(2),
            64,
            "too-long",
        ),
        (
            lambda n: (
                "Const c0 = 1\n"
                + lines("Const c{k} = c{j} * c{j}", n - 1, 1)
                + f"Enum E\nA = c{n - 1}\nEnd Enum\n"
            ),
            128,
            "bad-enum",
        ),
    ],
    ids=[
        "structures",
        "classes",
        "fields",
        "properties",
        "methods",
        "containment",
        "parameters",
        "name",
        "path",
        "constants",
    ],
)
def test_limits_on_declarations(make, limit, code):
    assert printed(make(limit) + main("Return 7")) == "7"
    assert refusal(make(limit + 1) + main("Return 7")) == code


@pytest.mark.parametrize(("shape", "limit"), [("deep", MAX_INCLUDE_DEPTH), ("wide", MAX_FILES - 1)])
def test_limits_on_included_files(tmp_path, shape, limit):
    def outcome(count):
        # Each file is named twice, so the text would double at each level if it were read twice.
        include = 'Include "{k}.bas"\nInclude "./{k}.bas"'
        for k in range(count):
            further = shape == "deep" and k < count - 1
            (tmp_path / f"{k}.bas").write_text(lines(include, further, k + 1) + f"Var a{k} = 7")
        top = lines(include, 1 if shape == "deep" else count)
        (tmp_path / "main.bas").write_text(top + main(f"Return a{count - 1}"))
        return command("run", "main.bas", folder=tmp_path)

    assert outcome(limit)[:2] == (0, "7\n")
    refused = outcome(limit + 1)
    assert refused.status == 3
    assert str(MAX_INCLUDE_DEPTH if shape == "deep" else MAX_FILES) in refused.stderr
