"""Large programs run, and each limit on source holds at its edge."""

import pytest

import tercet
from tercet.source.limits import MAX_CHAIN, MAX_NESTING
from tests.harness import run


def output(source, backend="python"):
    result = run(source, "scscript", backend)
    assert result.error is None
    return result.output


def refusal(source):
    error = run(source, "scscript").error
    assert isinstance(error, tercet.LoadError)
    return [diagnostic.code for diagnostic in error.diagnostics]


def test_a_hundred_nested_loops(backend):
    heads = "".join(
        f"For (Var I{n} = 0; I{n} < {1 + (n % 40 == 0)}; I{n}++) {{" for n in range(100)
    )
    assert output(f"Var N; {heads} N++; {'}' * 100} Show.Line(N);", backend) == "8\n"


@pytest.mark.parametrize("label", ["{}", '"k{}"'])
def test_a_switch_of_five_thousand_arms(label, backend):
    arms = "".join(f"Case {label.format(3 * n)}: Return {n};\n" for n in range(5000))
    calls = ", ".join(f"Pick({label.format(n)})" for n in (0, 7500, 14997, 14998))
    source = f"Function Pick(X)() {{ Switch (X) {{ {arms} Default: Return -1; }} }}"
    assert output(f"{source} Show.Line([{calls}]);", backend) == "[0, 2500, 4999, -1]\n"


def test_a_chain_of_else_if_is_not_nesting():
    arms = " Else ".join(f"If (X == {n}) Show.Line({n});" for n in range(2000))
    assert output(f"Var X = 1999; {arms}") == "1999\n"


@pytest.mark.parametrize("call", ["Down(N - 1)", "Down(N - 1, 0)(Null)"])
def test_recursion_five_thousand_deep(call, backend):
    source = f"Function Down(N)() Return N ? {call} + 1 : 0; Show.Line(Down(5000));"
    assert output(source, backend) == "5000\n"


def test_a_literal_of_twenty_thousand_elements():
    source = f"Var A = {list(range(20_000))}; Show.Line(Arr.Len(A), A[19999]);"
    assert output(source) == "2000019999\n"


def test_a_name_longer_than_fast_paths_take_is_still_a_key(backend):
    name = "K" * 300
    source = f'Var D = {{{name}: "a"}}; D.{name} += "b"; Show.Line(D.{name}, D["{name}"]);'
    assert output(source, backend) == "abab\n"


NESTINGS = {
    "parentheses": lambda n: f"X = {'(' * (n - 1)}1{')' * (n - 1)};",
    "arrays": lambda n: f"X = {'[' * (n - 1)}1{']' * (n - 1)};",
    "dicts": lambda n: f"X = {'{K: ' * (n - 1)}1{'}' * (n - 1)};",
    "calls": lambda n: f"{'Math.Abs(' * n}1{')' * n};",
    "prefixes": lambda n: f"{'!' * n}X;",
    "assignments": lambda n: f"{'X = ' * n}1;",
    "choices": lambda n: f"{'X ? 0 : ' * n}1;",
    "blocks": lambda n: f"{'{' * n}X;{'}' * n}",
    "ifs": lambda n: f"{'If (!X) ' * n}X++;",
    "switches": lambda n: f"{'Switch (X) { Case 0: ' * n}X++;{'}' * n}",
    "functions": lambda n: f"{'Function F()() {' * n}X++;{'} F();' * n}",
    "literals": lambda n: f"{'Function()() ' * n}X++;",
}
CHAINS = {
    "sums": lambda n: f"X = X{' + X' * n};",
    "conditions": lambda n: f"If (!X{' && !X' * n}) X++;",
    "members": lambda n: f"X = {{}}; X.K = X; X{'.K' * n};",
    "calls": lambda n: f"X = Function()() Return X; X{'()()' * n};",
    "arguments": lambda n: f"Math.Abs({', '.join(['1'] * n)});",
}


@pytest.mark.parametrize("form", NESTINGS)
def test_nesting_stops_at_its_limit(form):
    nest = NESTINGS[form]
    assert output(f"Var X; {nest(MAX_NESTING)} Show.Text(1);") == "1"
    assert refusal(f"Var X; {nest(MAX_NESTING + 1)}") == ["too-deep"]
    assert refusal(f"Var X; {nest(10_000)}") == ["too-deep"]


@pytest.mark.parametrize("form", CHAINS)
def test_a_chain_stops_at_its_limit(form):
    chain = CHAINS[form]
    assert output(f"Var X; {chain(MAX_CHAIN)} Show.Text(1);") == "1"
    assert refusal(f"Var X; {chain(MAX_CHAIN + 1)}") == ["too-long"]


def test_an_expression_of_a_hundred_thousand_terms_is_refused():
    assert refusal(f"Var X; {CHAINS['sums'](100_000)}") == ["too-long"]


def test_a_literal_of_five_thousand_digits_is_refused():
    assert refusal(f"Var X = {'9' * 5000};") == ["bad-number"]


def names(stem, count):
    return ", ".join(f"{stem}{n}" for n in range(count))


# Each makes a function whose count of variables is `n`.
COUNTS = {
    "parameters": lambda n: f"Function F({names('A', 200)})({names('B', n - 200)});",
    "blocks": lambda n: f"Function F()() {{ {'{ Var A; }' * n} }}",
    "inner functions": lambda n: f"Function F()() {{ Var {names('A', n - 1)}; Function G()(); }}",
    "placeholders": lambda n: f"Function F({'Null, ' * (n - 3)}A, Null)(Void, B, Void, Null);",
    "captures, each once, and no globals": lambda n: (
        f"Var Global; Function Outer({names('A', 100)})() Function F()() {{"
        f" Var {names('B', n - 100)}; Return [Global, F, {names('A', 99)}, A0]; }}"
    ),
    "captures that are only passed on": lambda n: (
        f"Function Outer(A)() Function F()() {{ Var {names('B', n - 1)};"
        " Return Function()() Return A; }"
    ),
}


@pytest.mark.parametrize("form", COUNTS)
def test_a_function_has_at_most_247_variables(form):
    assert output(COUNTS[form](247)) == ""
    assert refusal(COUNTS[form](248)) == ["too-many-locals"]


def test_the_top_level_may_have_any_number():
    assert output(f"Var {names('G', 300)}; {{ Var {names('L', 300)}; Show.Text(L299); }}") == "0"


@pytest.mark.parametrize("place", ["Local", "Global", "Out", "Shared", "Bag.Text", "Row[Zero]"])
def test_appending_takes_steps_in_proportion(place):
    def steps(count):
        source = f"""
            Var Global = "", Bag = {{Text: ""}}, Row = [""], Zero;
            Function Build()(Out) {{
              Var Local = "", Shared = "";
              Function Peek()() Return Shared;
              Out = "";
              For (Var I = 0; I < {count}; I++) {{
                {place} += "ab";
                {place} = {place} + Zero + ",";
              }}
              Return Str.Len({place});
            }}
            Show.Text(Build());"""
        result = run(source, "scscript")
        assert result.output == str(4 * count)
        return result.steps

    assert steps(4000) < 4.1 * steps(1000)
