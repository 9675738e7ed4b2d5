"""What the front end tells tools: diagnostics, fixes, warnings and the index of symbols."""

import random
import re
from pathlib import Path

import pytest

from tercet.ir.verifier import verify_module
from tercet.languages.scscript import SCSCRIPT
from tercet.loading.compiling import compile_source
from tercet.runtime.host import Host
from tercet.source.text import Source
from tests.generators.scscript import generate

ROOT = Path(__file__).parents[3]
EXAMPLES = sorted((ROOT / "examples" / "scscript").glob("*.scs"))


def check(text):
    source = Source("main.scs", text)
    return compile_source(source, SCSCRIPT, Host({}, {}), None, symbols=True, reloading=True)


def codes(text):
    return [diagnostic.code for diagnostic in check(text).diagnostics]


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("Var A = 1\nA++;", "Var A = 1;\nA++;"),
        ("Function F(A) { Return A; }", "Function F(A)() { Return A; }"),
        ("Function F()() { return 1; }", "Function F()() { Return 1; }"),
        ("if (1) { Show.Line(); }", "If (1) { Show.Line(); }"),
        ("Var F; Function F()() {}", "Var F; F = Function()() {}"),
        ("Var Done = true;", "Var Done = True;"),
        ("Var S = 'ab';", 'Var S = "ab";'),
        (r'Var S = "a\d";', r'Var S = "a\\d";'),
        ("Var X = Function()() {}();", "Var X = (Function()() {})();"),
        ("Show.Line(Math.Sqr(4));", "Show.Line(Math.Sqrt(4));"),
        ("# A note, in words\nVar A;", "// A note, in words\nVar A;"),
    ],
)
def test_a_mistake_is_reported_once_and_its_fix_mends_it(faulty, mended):
    [diagnostic] = check(faulty).diagnostics
    span = diagnostic.fix.span
    assert faulty[: span.start] + diagnostic.fix.replacement + faulty[span.end :] == mended
    assert codes(mended) == []


def test_parsing_goes_on_after_each_mistake():
    source = """\
Var A = {K: 1 2, L: 3};
Function F(X)() {
  If (X >) { Show.Line(Gone); }
  Var B = [1, ;
  Return A + B;
}
For (Var I = 0; I < 3 I++) Show.Line(I);
Var Default = F(1);
}
"""
    found = [(d.span.line, d.code) for d in check(source).diagnostics]
    syntax = [(line, "syntax") for line in (1, 3, 4, 7, 8, 9)]
    assert sorted(found) == sorted([*syntax, (3, "unknown-name")])


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("Function Add(A)() Return Add; Var B; Add(1)(B);", "extra-argument"),
        ("Function One(A)(); One(1, 2);", "extra-argument"),
        ("Show.Line(Math.Max(1, 2, 3));", "extra-argument"),
        ("Function Job; { Function Job()(); }", "never-defined"),
        ("Var Get = Sys.GetArgs;", "indirect-getargs"),
        ("Math.Pi = 3;", "read-only"),
        ("Var D = {K: 1, K: 2};", "repeated-key"),
        ("Var A; If (A = 1) A++;", "assignment-as-test"),
    ],
)
def test_traps_are_warned_of(source, code):
    [diagnostic] = check(source).diagnostics
    assert (diagnostic.code, diagnostic.severity) == (code, "warning")


def test_arguments_that_may_be_meant_are_not_warned_of():
    source = """
        Function Any()() Sys.GetArgs();
        Function Holds(A, Null)(Null);
        Var Changes = Function()();
        Changes = Any;
        Any(1)(Null); Holds(1, 2)(Null); Changes(1);"""
    assert codes(source) == []


def test_the_index_holds_declarations_and_uses():
    source = """\
Function Scale;
// Multiplies
// in place.
Function Scale(By, Null, Least)(Value) { Var Old = Value; Value = Math.Max(Old * By, Least); }
Var Size; Scale(2)(Size);
"""
    index = check(source).symbols
    symbols = {symbol.name: symbol for symbol in index.symbols}
    scale = symbols["Scale"]
    assert (scale.kind, scale.exported, scale.doc) == ("function", True, "Multiplies in place.")
    assert scale.signature == "Scale(By, Null, Least)(Value)"
    assert [symbols[name].parent for name in ("By", "Old", "Size")] == [scale, scale, None]
    assert (symbols["Max"].span, symbols["Max"].parent) == (None, symbols["Math"])
    assert symbols["Old"].scope.text.startswith("Old = Value;")
    uses = " ".join(use.span.text + "=" * use.writes for use in index.references)
    assert uses == "Scale= Value Value= Math Max Old By Least Scale Size= Size"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_give_no_warning(path):
    assert codes(path.read_text(encoding="utf-8")) == []


def test_code_cut_off_at_any_token_still_declares_its_names():
    text = generate(3) + (ROOT / "examples" / "scscript" / "hello.scs").read_text(encoding="utf-8")
    for token in list(re.finditer(r"\w+|\S", text))[1::3]:
        done = check(text[: token.end()])
        verify_module(done.module)
        assert done.symbols.symbols[0].name == "GInt"


def test_mutated_programs_compile_or_are_refused():
    chance = random.Random(1)
    refused = 0
    for seed in range(150):
        tokens = re.findall(r"\w+|\s+|\S", generate(seed))
        for _ in range(3):
            at = chance.randrange(len(tokens))
            tokens[at : at + chance.randint(0, 3)] = chance.choices(tokens, k=chance.randint(0, 2))
        done = check("".join(tokens))
        refused += done.failed
        if done.module is not None:
            verify_module(done.module)
    assert refused > 100


def test_the_manual_lists_exactly_the_codes_in_use():
    sources = (ROOT / "src" / "tercet" / "languages" / "scscript").rglob("*.py")
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    used = set(re.findall(r'(?:\.error|\.warn|\.abandon|\.mistake)\(\s*"([a-z-]+)"', text))
    manual = (ROOT / "docs" / "scscript.md").read_text(encoding="utf-8")
    table = manual.partition("## Diagnostics")[2]
    assert set(re.findall(r"^\| `([a-z-]+)` \|", table, flags=re.M)) == used | {"too-deep"}
