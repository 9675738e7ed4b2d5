"""What the front end tells tools: diagnostics, fixes, warnings and the index of symbols."""

import random
import re
from pathlib import Path

import pytest

from tercet.ir.verifier import verify_module
from tercet.languages.aukimi import AUKIMI
from tercet.loading.compiling import compile_source
from tercet.runtime.host import Host
from tercet.source.text import Source
from tests.generators.aukimi import generate
from tests.harness import run

ROOT = Path(__file__).parents[3]
EXAMPLES = sorted((ROOT / "examples" / "aukimi").glob("*.auk"))
PIECE = re.compile(r'"[^"\n]*"|\w+|\S|\n')


def check(text, name="main.auk"):
    source = Source(name, text)
    done = compile_source(source, AUKIMI, Host({}, {}), None, symbols=True, reloading=True)
    if not done.failed:
        verify_module(done.module)
    return done


def codes(text):
    return [diagnostic.code for diagnostic in check(text).diagnostics]


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("FUNCTION F()\nEND FUNCTION", "FUNCTION F()\nENDFUNCTION"),
        ("FUNCTION F()\nEXIT FUNCTION 1\nENDFUNCTION", "FUNCTION F()\nEXITFUNCTION 1\nENDFUNCTION"),
        ("WHILE 0\nEnd While", "WHILE 0\nENDWHILE"),
        ("Sync", "Sync()"),
        ("x = 1 != 2", "x = 1 <> 2"),
        ("x = 1 == 2", "x = 1 = 2"),
        ("x = 5 % 2", "x = 5 MOD 2"),
        ("x = (1\ny = 2", "x = (1)\ny = 2"),
        ("FOR i = 1 TO 2\nNEXT j", "FOR i = 1 TO 2\nNEXT i"),
        ("x AS intger", "x AS integer"),
        ("Consol(1)", "Console(1)"),
        ("done:\nGOTO dnoe", "done:\nGOTO done"),
        ("FUNCTION F(OPTIONAL a$)\nENDFUNCTION", 'FUNCTION F(OPTIONAL a$ = "")\nENDFUNCTION'),
        ("score = 1\nConsole(scroe)", "score = 1\nConsole(score)"),
    ],
)
def test_a_mistake_is_reported_once_and_its_fix_mends_it(faulty, mended):
    (diagnostic,) = check(faulty).diagnostics
    span = diagnostic.fix.span
    assert faulty[: span.start] + diagnostic.fix.replacement + faulty[span.end :] == mended
    assert codes(mended) == []


def test_parsing_goes_on_after_each_mistake():
    source = """
        FUNCTION F(a b)
          IF a +
            x = )
          ENDIF
          FOR i = 1
          NEXT
        ENDFUNCTION
        TYPE T
          step AS integer
          kept
        ENDTYPE
        v AS T
        Console(F(1, 2, 3) + v.kept + Missing())"""
    assert [found.span.line for found in check(source).diagnostics] == [2, 3, 4, 6, 10, 14]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("FUNCTION F(text$ REF AS string)\nENDFUNCTION", "home-differs"),
        ("FUNCTION lateUpdate()\nENDFUNCTION", "home-differs"),
        ("FUNCTION onDestroy()\nENDFUNCTION", "home-differs"),
        ("FUNCTION F(OPTIONAL name$)\nENDFUNCTION", "optional-sigil"),
        ("n = 1\nFUNCTION F()\nn = 2\nENDFUNCTION", "local-copy"),
        ("FUNCTION F()\nSync()\nENDFUNCTION", "sync-no-wait"),
        ("FUNCTION start()\nENDFUNCTION\nSync()", "never-called"),
    ],
)
def test_a_trap_is_a_warning_and_only_for_tools(source, code):
    assert [(found.code, found.severity) for found in check(source).diagnostics] == [
        (code, "warning")
    ]
    plain = compile_source(Source("main.auk", source), AUKIMI, Host({}, {}), None)
    assert plain.diagnostics == []


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("Console(n)", ["This reads the function's own `n`"]),
        ("n = n + 1 : Console(n)", ["This assigns the function's own `n`"]),
        ("n = 2", ["This assigns the function's own `n`"]),
        ("n = 2 : Console(n)", []),
        ("seen AS integer[] : WHILE seen.length < 3 : seen.insert(1) : ENDWHILE", []),
    ],
)
def test_an_agc_function_is_warned_only_where_it_seems_to_mean_an_outer_value(body, said):
    found = check(f"n = 1 : F()\nFUNCTION F()\n{body}\nENDFUNCTION", "main.agc").diagnostics
    assert [each.message.partition(",")[0] for each in found] == said


def test_the_index_holds_every_place_where_a_name_stands():
    source = """
        #constant SIZE 2
        TYPE Dot : speed : ENDTYPE
        GLOBAL dots AS Dot[SIZE]
        FUNCTION Hasten(which, OPTIONAL extra AS Dot) AS Dot
          LOCAL total AS integer = 1
          FOR pass = 0 TO SIZE
            dots[which].speed = dots[which].speed + total + extra.speed
          NEXT pass
          FOR pass = 0 TO LAST : INC total : NEXT
          #constant LAST dots.length
          GOTO finish
          finish:
        ENDFUNCTION
        Console(Hasten(0))"""
    index = check(source).symbols
    assert {symbol.name: symbol.kind for symbol in index.symbols} == {
        "SIZE": "constant", "LAST": "constant",
        "Dot": "type", "speed": "field", "dots": "variable",
        "Hasten": "function", "which": "parameter", "extra": "parameter", "total": "variable",
        "pass": "variable", "finish": "label",
    }  # fmt: skip
    for symbol in index.symbols:
        spans = [symbol.span, *(r.span for r in index.references if r.symbol is symbol)]
        wanted = [match.start() for match in re.finditer(rf"\b{symbol.name}\b", source)]
        assert sorted({span.start for span in spans}) == wanted
    assert any(r.symbol.name == "Console" and r.symbol.doc for r in index.references)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_gives_no_warning(path):
    assert codes(path.read_text()) == []


def test_unfinished_and_damaged_source_gives_only_diagnostics():
    rng = random.Random(1)
    failures = 0
    for seed in range(12):
        pieces = PIECE.findall(generate(seed))
        for _ in range(12):
            damaged = pieces[: rng.randrange(len(pieces) * 2) + 1]
            for _ in range(rng.randrange(3)):
                damaged[rng.randrange(len(damaged))] = rng.choice([*pieces, ""])
            done = check(re.sub(r" (?=[$=>&|~<.])", "", " ".join(damaged)))
            failures += done.failed
    assert failures > 100


def test_marks_and_line_ends_change_nothing():
    source = "#constant A 1\nlabel:\nIF A\n\tConsole(A) ' note\nENDIF"
    assert run("\ufeff" + source.replace("\n", "\r\n"), "aukimi").output == "1\n"


def test_every_built_in_is_described():
    for symbol in AUKIMI.library():
        assert symbol.name in symbol.signature
        assert symbol.doc.endswith(".")


def test_the_docs_list_every_diagnostic_code():
    sources = (ROOT / "src" / "tercet" / "languages" / "aukimi").rglob("*.py")
    pattern = r'(?:error|warn|abandon|mistake|_refuse)\(\s*(?:node, )?"([a-z-]+)"'
    used = {code for path in sources for code in re.findall(pattern, path.read_text())}
    listed = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs" / "aukimi.md").read_text(), re.M)
    assert used - set(listed) == set()
