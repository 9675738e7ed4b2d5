"""What the front end tells tools: diagnostics, fixes, warnings and the index of symbols."""

import random
import re
from pathlib import Path

import pytest

from tercet.ir.verifier import verify_module
from tercet.languages import language_named
from tercet.loading.compiling import compile_source
from tercet.runtime.host import FileRefused, Host
from tercet.source.text import Source
from tests.harness import read_cases

ROOT = Path(__file__).parents[3]
TOKEN = re.compile(r"\w+|\n|\S")


def no_files(path):
    raise FileRefused(f"There is no file `{path}`", missing=True)


def check(text, lang="uo", *, symbols=True):
    source = Source("main", text)
    host = Host({}, {})
    done = compile_source(source, language_named(lang), host, no_files, symbols=symbols)
    if not done.failed:
        verify_module(done.module)
    return done


def codes(text, lang="uo", **options):
    return [diagnostic.code for diagnostic in check(text, lang, **options).diagnostics]


def main(body):
    return f"Sub Main()\n{body}\nEnd Sub\n"


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("If 1 != 2 Then\nEnd If", "If 1 <> 2 Then\nEnd If"),
        ("If 1\nEnd If", "If 1 Then\nEnd If"),
        ("If 0 Then\nElse If 1 Then\nEnd If", "If 0 Then\nElseIf 1 Then\nEnd If"),
        ("While 0\nEnd While", "While 0\nWend"),
        ("While 0\nExit Do\nWend", "While 0\nExit While\nWend"),
        ("Select 1\nEnd Select", "Select Case 1\nEnd Select"),
        ("Dim a = .5", "Dim a = 0.5"),
        ("Dim a = 1 ' a note", "Dim a = 1 # a note"),
        ("Dim a = 1 // a note", "Dim a = 1 # a note"),
        ("Dim a = New List()", "Dim a = List()"),
        ("Dim a As List", "Dim a As Object"),
        ("Dim a As Integr", "Dim a As Integer"),
        ("Var a[1]", "Dim a[1]"),
        ("Dim a[1][1]\na[0,0] = 1", "Dim a[1][1]\na[0][0] = 1"),
        ("Dim a\na == 1", "Dim a\na = 1"),
        ("Main", "Main()"),
        ("Return Main", "Return Main()"),
        ("Mian()", "Main()"),
        ('Print("a")', 'UO.Print("a")'),
        ('UO.Pirnt("a")', 'UO.Print("a")'),
        ("Dim total\nReturn totl", "Dim total\nReturn total"),
        ("For i = 1 To 2\nNext j", "For i = 1 To 2\nNext i"),
        ("again:\nGoTo agian", "again:\nGoTo again"),
        ("Exit Function", "Exit Sub"),
    ],
)
def test_a_mistake_is_reported_once_and_its_fix_mends_it(faulty, mended):
    text = main(faulty)
    [diagnostic] = check(text).diagnostics
    span = diagnostic.fix.span
    assert text[: span.start] + diagnostic.fix.replacement + text[span.end :] == main(mended)
    assert codes(main(mended)) == []


RECORD = "Structure S\n{}\nEnd Structure\n"
CLASS = "Class C\n{}\nEnd Class\n"
ASYNC = "Async Function F({}) As Task\n{}\nEnd Function\n"
DECLARE = 'Declare {} Lib "a.dll" {}\n'
REFUSED = {
    "syntax": [main("Return +1"), main("a = 1 : b = 2"), "Sub F() As Integer\nEnd Sub\n"],
    "unclosed-string": [main('Return "a')],
    "unclosed-block": [main("If 1 Then"), main("For i = 1 To 2"), "Sub F()\n", "Module M\n"],
    "stray-closer": [main("Wend"), main("Next"), main("End"), "End Sub\n"],
    "misplaced-branch": [main("If 1 Then\nElse\nElse\nEnd If"), main("Try\nCatch\nCatch\nEnd Try")],
    "misplaced-statement": [main("Exit Select"), main("Throw"), main("Exit Property")],
    "misplaced-option": ["Option Explicit\nOption Explicit\n"],
    "misplaced-private": ["Private Var a\n"],
    "bare-name": [main("Wait")],
    "bad-target": [main("Main() = 1"), main("True = 1")],
    "bad-name": ["Module UO\nEnd Module\n", "Sub a.b()\nEnd Sub\n", "Enum Long\nA\nEnd Enum\n"],
    "bad-type": [CLASS.format("a As Furlong"), main("Dim t As Task"), main("a = New Nobody()")],
    "bad-loop": [main("Do While 1\nLoop Until 1")],
    "bad-jump": [main("GoTo a\nUsing 1\na:\nEnd Using")],
    "bad-parameter": ["Sub F(ParamArray a(), b)\nEnd Sub\n"],
    "bad-argument-name": [main("Len(size:=1)"), main("Mid(start:=1, 2)")],
    "bad-callback": ["Sub F()\nEnd Sub\nSub F(a)\nEnd Sub\nVar f = AddressOf F\n"],
    "bad-module": ["Module A\nModule B\nEnd Module\nEnd Module\n"],
    "bad-include": ['Include ""\n', main('Include "a"'), 'Include "absent.bas"\n'],
    "include-cycle": ['Include "main"\n'],
    "bad-enum": [
        "Enum E\nEnd Enum\n",
        "Enum E As Long\nA\nEnd Enum\n",
        "Enum E\nA = 1 Mod 0\nEnd Enum\n",
        "Var a = 1\nEnum E\nB = a\nEnd Enum\n",
        "Const a = a\nEnum E\nB = a\nEnd Enum\n",
        "Const a As Double = 1\nEnum E\nB = a\nEnd Enum\n",
        "Enum E\nB = a\nEnd Enum\nConst a = 1\n",
    ],
    "bad-structure": [RECORD.format("a As S"), RECORD.format("a As C") + CLASS.format("")],
    "bad-member": [
        RECORD.format("Private a As Integer"),
        RECORD.format("a As Integer\nSub F()\nEnd Sub"),
        CLASS.format("a As Integer = 1"),
        CLASS.format("WriteOnly Property P As Integer"),
        CLASS.format("Private Sub New()\nEnd Sub"),
    ],
    "bad-async": [
        "Async Sub F()\nEnd Sub\n",
        ASYNC.format("a", ""),
        ASYNC.format("", "Dim a = Await F(), b"),
        ASYNC.format("ByVal a", "a[0] = Await a"),
        ASYNC.format("ByVal a", "a.b = Await a"),
        ASYNC.format("ByVal a", "a += Await a"),
        main("Await Delay(1)"),
    ],
    "bad-event": [
        "Event E(Optional a)\n",
        "Event E(a)\n" + main("RaiseEvent E(a:=1)"),
        "Event E(a)\n" + main("AddHandler E, AddressOf Main"),
        main("RaiseEvent UO.ConnectionChanged(1)"),
    ],
    "bad-declare": [
        DECLARE.format("Function F", "() As String"),
        DECLARE.format("Sub F", 'Alias "#1" ()'),
    ],
    "duplicate-name": [
        "Sub F(a, A)\nEnd Sub\n",
        "Event Main()\n" + main(""),
        "Var e\nEnum E\nA\nEnd Enum\n",
        "Enum E\nA\na\nEnd Enum\n",
        CLASS.format("a As Integer\nSub A()\nEnd Sub"),
        CLASS.format("Sub F()\nDim me\nEnd Sub"),
    ],
    "private-member": ["Module M\nPrivate Enum E\nA\nEnd Enum\nEnd Module\nVar a As M.E\n"],
    "unknown-name": [
        main("Nobody.Greet()"),
        main("Dead()"),
        "Module M\nEnd Module\n" + main("Return M.absent"),
    ],
    "unknown-label": [main("GoTo a")],
    "undeclared-variable": ["Option Explicit\n" + main("a = 1\nReturn a")],
    "argument-count": [main("Len()"), RECORD.format("a As Integer") + main("a = New S(1)")],
    "empty-argument": [main("Mid(1, , 2)")],
    "array-initializer": [main("ReDim a[1] = 2")],
}
WARNED = {
    "text-as-condition": 'Sub Main()\n If Trim("") Then\n End If\nEnd Sub',
    "never-equal": 'Sub Main()\n If Trim("0") = 0 Then\n End If\nEnd Sub',
    "lost-global-write": "Var a\nSub F()\na = 1\nEnd Sub\n" + main("F()\na = 2"),
    "constant-assigned": main("Const a = 1\na = 2"),
    "hidden-procedure": "Function Abs(n)\nEnd Function\n",
    "unknown-command": main("UO.Fly()"),
    "undeclared-variable": main("Return absent"),
    "bad-type": main("Dim a As Furlong"),
    "bad-declare": DECLARE.format("Sub F", "()"),
    "bad-number": main("Return 2147483648"),
}


@pytest.mark.parametrize(("code", "text"), [(c, t) for c, each in REFUSED.items() for t in each])
def test_each_load_error_is_reported_once(code, text):
    assert [(d.code, d.severity) for d in check(text, symbols=False).diagnostics] == [
        (code, "error")
    ]


@pytest.mark.parametrize(("code", "text"), WARNED.items())
def test_a_trap_loads_and_only_a_tool_is_warned(code, text):
    assert [(d.code, d.severity) for d in check(text).diagnostics] == [(code, "warning")]
    assert codes(text, symbols=False) == []


def test_the_manual_lists_every_code():
    listed = set(
        re.findall(r"^\| `([a-z][a-z-]+)` \|", (ROOT / "docs" / "uo.md").read_text(), re.M)
    )
    assert listed == {*REFUSED, *WARNED, "too-deep", "too-long", "too-many", "overlapping-blocks"}


def test_mistakes_on_several_lines_are_all_reported():
    text = main("Dim a = \nIf a > Then\nb = (1\nEnd If\nAbsent(a)") + "Sub F(\nEnd Sub\n"
    assert [d.span.line for d in check(text).diagnostics] == [2, 3, 4, 6, 8]


def test_a_faulty_sub_of_the_old_dialect_is_one_warning():
    done = check(
        "sub a()\nloop\nloop\ngoto b\nend sub\nsub c()\nend sub", "injection", symbols=False
    )
    assert [(d.severity, d.span.line) for d in done.diagnostics] == [("warning", 2)]
    assert "`a` will fail" in done.diagnostics[0].message


INDEXED = """\
Module Farm
    Enum Beast
        Goat
    End Enum
    Public Var herd As Beast
    # Counts the herd.
    # Twice.
    Function Tally(ByVal extra)
        Tally = herd + extra
    End Function
End Module
Class Pen
    Public Size As Integer
    Sub Grow()
        Size += Me.Size
    End Sub
End Class
Sub Main()
    Dim sty As Pen = New Pen()
    sty.Grow()
    For Var i = 1 To Farm.Tally(extra:=sty.Size)
        Farm.herd = Farm.Beast.Goat + Len(i)
    Next i
    With Farm
        .herd = 1
    End With
    GoTo done
done:
End Sub
"""


def test_every_name_is_indexed_under_its_declaration():
    index = check(INDEXED).symbols
    uses = {symbol.name: [] for symbol in index.symbols}
    for span, symbol, writes in index.references:
        assert span.text == symbol.name
        uses[symbol.name].append(-span.line if writes else span.line)
    assert {name: sorted(lines) for name, lines in uses.items()} == {
        "Farm": [21, 22, 22, 24], "Beast": [5, 22], "Goat": [22], "herd": [-25, -22, 9],
        "Tally": [-9, 21], "extra": [9, 21], "Pen": [19, 19], "Size": [-15, 15, 21],
        "Grow": [20], "Main": [], "sty": [20, 21], "i": [22, 23], "Len": [22], "done": [27],
    }  # fmt: skip
    named = {symbol.name: symbol for symbol in index.symbols}
    assert named["Tally"].doc == "Counts the herd.\nTwice."
    assert named["Tally"].signature == "Function Tally(ByVal extra)"
    assert (named["sty"].type, named["sty"].parent) == (named["Pen"], named["Main"])


@pytest.mark.parametrize("lang", ["uo", "injection"])
def test_text_cut_off_at_any_token_is_still_indexed(lang):
    for token in TOKEN.finditer(INDEXED):
        names = {symbol.name for symbol in check(INDEXED[: token.end()], lang).symbols.symbols}
        assert ("sty" in names) == ("Dim sty" in INDEXED[: token.end()])


def mutations(lang, seed, count):
    """Yield programs of the cases with a few tokens or lines dropped, moved or exchanged."""
    texts = [
        case.files[case.main]
        for path in sorted((ROOT / "tests" / "cases").glob("*/*.cases"))
        if path.parent.name in ("uo", lang)
        for case in read_cases(path)
    ]
    chance = random.Random(seed)
    for _ in range(count):
        pattern = chance.choice([r"[\w.]+ *|[\s\S]", r".*\n"])
        parts, spare = (re.findall(pattern, chance.choice(texts)) for _ in range(2))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(parts) + 1)
            inserted = chance.choice([[], [chance.choice(spare)], [chance.choice(parts or spare)]])
            parts[at : at + chance.randint(0, 1)] = inserted
        yield "".join(parts)


@pytest.mark.parametrize("lang", ["uo", "injection"])
def test_mutated_source_gives_diagnostics_or_valid_ir(lang):
    outcomes = {check(text, lang).failed for text in mutations(lang, 1, 700)}
    assert outcomes == {True, False}
