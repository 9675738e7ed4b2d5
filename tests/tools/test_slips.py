"""Ordinary slips: each is reported once, with the right advice, and `--fix` never does harm."""

from collections import Counter
from pathlib import Path

import pytest

import tercet
from tercet.cli.check import setups
from tercet.source.diagnostics import nearest
from tests.harness import SUFFIXES, command, run
from tests.tools.samples import EXAMPLES, EXHAUSTIVE, check
from tests.tools.slips import fixed, trial
from tests.tools.test_findings import expect


def after_fix(language, text):
    return fixed(Path(f"/nowhere/main{SUFFIXES[language]}"), text)[0]


def test_fix_restores_a_program_or_leaves_it():
    short = [each for each in EXAMPLES if EXHAUSTIVE or each.stat().st_size < 2000]
    slips = [slip for each in short for slip in trial(each, 300 if EXHAUSTIVE else 12)]
    assert [text for _, text, _, outcome in slips if outcome == "harmed"] == []
    assert Counter(outcome for *_, outcome in slips)["restored"] > 3


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        (
            "scscript",
            "for (var i = 0; i < 3; i++) if (true) break; else return;",
            "For (Var i = 0; i < 3; i++) If (True) Break; Else Return;",
        ),
        (
            "scscript",
            "Var do = {if: 1};\nif (do.if) do.if++;",
            "Var do = {if: 1};\nIf (do.if) do.if++;",
        ),
        ("scscript", "Var A = 1\nA = 2\nShow.Line(A)", "Var A = 1;\nA = 2;\nShow.Line(A);"),
        ("aukimi", "FUNCTION Beep()\nEND FUNCTION\nBeep", "FUNCTION Beep()\nENDFUNCTION\nBeep()"),
        (
            "uo",
            "Sub Main()\n If 1 != 2\n  Main\n End If\nEnd Sub",
            "Sub Main()\n If 1 <> 2 Then\n  Main()\n End If\nEnd Sub",
        ),
    ],
)
def test_the_only_reading_is_fixed(language, text, wanted):
    assert after_fix(language, text) == wanted


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("scscript", 'Var Text = "one "\n"two";'),
        ("scscript", "Function F()() {}\nVar A = F()\n  F();"),
        ("scscript", "Var A = 1, B = A\nA;"),
        ("scscript", "Var A = 1\nMath.Abs(A);"),
        ("scscript", "Var A = 1\nB = 2;"),
        ("scscript", "Show.Line(1));"),
        ("scscript", "Var A = 6 // 2;"),
        ("scscript", "Function Step(N) { N++; }\nVar A;\nStep()(A);"),
        ("aukimi", "count = 1\ncount"),
        ("aukimi", "FUNCTION Beep(n)\nENDFUNCTION\nBeep"),
        ("uo", "Sub Main()\n Dim n = 1\n n\nEnd Sub"),
        ("uo", "Sub Two()\n Two = 2\nEnd Function"),
        ("uo", "Sub Casts(n)\nEnd Sub\nSub Main()\n Cast(1)\nEnd Sub"),
        ("uo", "Sub Main()\n If 1\n  And 2 Then\n End If\nEnd Sub"),
    ],
)
def test_what_has_another_reading_is_left(language, text):
    assert check(text, language).failed
    assert after_fix(language, text) == text


_RECORD = "TYPE P\n x AS float\nENDTYPE\n"
_SUB = "Sub Main()\n{}\nEnd Sub"
# The language, the text with its one finding, and a part of the advice.
SLIPS = [
    ("aukimi", "TYPE P\n x AS float = 1  !field-default\nENDTYPE\nq AS P\nq.x = 2", "Remove"),
    ("aukimi", "IF 1\nELSE IF 2  !split-keyword\nELSE\nENDIF\nFUNCTION F()\nENDFUNCTION", "ELSEIF"),
    (
        "aukimi",
        "#constant X -1\nTYPE P\n x AS float  !constant-clash\nENDTYPE\nq AS P\nq.x = 2",
        "Rename",
    ),
    ("aukimi", "IF 1\n  IF 2  !unclosed\n    Console(1)\nENDIF", "ENDIF"),
    (
        "aukimi",
        "FUNCTION F()  !unclosed\nFUNCTION G()\nENDFUNCTION\nFUNCTION H()\nENDFUNCTION",
        "END",
    ),
    ("aukimi", "FUCNTION F(a)  !syntax\nENDFUNCTION a\nF(1)", "`FUNCTION`"),
    (
        "aukimi",
        "GLOBAL score\nFUNCTION F()\n scroe = scroe + 1  !misspelt-name\nENDFUNCTION score",
        "`score`",
    ),
    ("aukimi", "GLOBAL n#\nFUNCTION F()\n INC n  !misspelt-name\nENDFUNCTION n + n#", "`n#`"),
    ("aukimi", "lives = 3\nlievs = lievs - 1  !misspelt-name\nConsole(lievs + lives)", "`lives`"),
    ("aukimi", "FOR i = 1 TO 2\nENDFOR  !syntax", "`NEXT`"),
    ("aukimi", "FUNCTION main()\nDO  !no-sync\nLOOP\nENDFUNCTION", "top level"),
    ("aukimi", "FUNCTION F(x)\nENDFUNCTION x > 0 && x < 9  !bits-as-logic", "`AND`"),
    (
        "uo",
        _SUB.format(" Dim total\n Do\n  totl = totl + 1  !unused-name\n Loop Until total"),
        "`total`",
    ),
    ("scscript", "If (1) {\n} ElseIf (2) {  !syntax\n}", "`Else If`"),
    ("aukimi", "score = 1\nscroe = score + 1  !unused-name", "`score`"),
    ("aukimi", "x = 7\nIF x = 1 || x = 7 THEN END  !bits-as-logic", "`OR`"),
    ("aukimi", "x = 7\nWHILE x > 1 && x  !bits-as-logic\nENDWHILE", "`AND`"),
    ("aukimi", "x = 7\nIF !x THEN END  !bits-as-logic", "`NOT`"),
    ("aukimi", "x = 7\nIF 0 < x < 5 THEN END  !chained-comparison", "`AND`"),
    ("aukimi", "x = 7\nIF x = 1 OR 2 THEN END  !chained-comparison", "`x = 2`"),
    ("aukimi", "x = 7\nIF x THEN Console(1) : DEC x  !outside-if", "ENDIF"),
    (
        "aukimi",
        _RECORD + "FUNCTION F(s AS P)\n IF s.x > 9 THEN s.x = s.x - 1  !lost-write\nENDFUNCTION",
        "s REF AS P",
    ),
    (
        "aukimi",
        _RECORD + "FUNCTION F(a)\n s AS P = a[0]\n s.x = 1  !lost-write\nENDFUNCTION",
        "back",
    ),
    ("aukimi", "FUNCTION F(a AS float[])\n a.insert(1)  !lost-write\nENDFUNCTION", "REF"),
    ("aukimi", "FUNCTION Updte(dt)  !misspelt-name\nENDFUNCTION", "`update`"),
    ("aukimi", "FUNCTION update(dt, speed)  !lifecycle-parameter\nENDFUNCTION", "update(dt)"),
    ("aukimi", "DO  !no-sync\n Print(1)\nLOOP", "Sync()"),
    ("aukimi", "REPEAT  !no-sync\nUNTIL GetRawKeyPressed(27)\nSync()", "Sync()"),
    (
        "uo",
        "Class C\n Public n  !syntax\nEnd Class\n" + _SUB.format(" Dim c = New C()\n c.n = 1"),
        "As Object",
    ),
    ("uo", "Sbu Main()  !syntax\n  Dim n\n  n = 1\nEnd Sub", "`Sub`"),
    ("uo", _SUB.format("  Whle 1  !syntax\n    Wait(1)\n  Wend"), "`While`"),
    ("uo", _SUB.format(" If UO.FindType(1) Then  !text-as-condition\n End If"), '<> ""'),
    (
        "uo",
        _SUB.format(" Dim ore = UO.FindType(1)\n While Not ore  !text-as-condition\n Wend"),
        '<> ""',
    ),
    ("injection", _SUB.format(" If UO.FindType(1) <> 0 Then  !never-equal\n End If"), '""'),
    ("uo", _SUB.format(" Dim t = List()\n t.WriteLn(1)  !unknown-member"), "Add"),
    ("scscript", 'Var S = "a b";\nShow.Line(S[1] == " ");  !never-equal', "' '"),
    ("scscript", 'Function F(S)() Switch (S[Str.Len(S) - 1]) { Case "a": }  !never-equal', "'a'"),
    ("scscript", "Show.Line(Str.Sub(\"a\", 0, 1) == 'a');  !never-equal", '"a"'),
    ("scscript", "If (1); {  !no-effect\n}", "Remove"),
    ("scscript", "Var X;\nX == 3;  !no-effect", "`=`"),
    ("scscript", "If (1)\n  Show.Line(1);\n  Show.Line(2);  !misleading-indentation", "braces"),
    ("scscript", 'Function F(S)(P) P = S;\nVar P;\nF("a", P);  !extra-argument', 'F("a")(P)'),
    ("scscript", "Function F()()  !syntax\n  Var A;\n  Return A;\n}", "`{`"),
    ("scscript", "Vra A = 1;  !syntax\nShow.Line(A);", "`Var`"),
]


@pytest.mark.parametrize(("language", "text", "advice"), SLIPS)
def test_one_slip_gives_one_finding(language, text, advice):
    (found,) = expect(language, text)
    assert advice in found.fix.message


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("aukimi", "x = 7\nIF x && 4 = 0 OR (x = 1) || (x = 2) OR x && 2 > 0 THEN END"),
        ("aukimi", "IF 1\nELSE IF 2\nENDIF\nENDIF\nIF 1 : Console(1) : ENDIF : Console(2)"),
        ("aukimi", _RECORD + "FUNCTION F(s AS P, t)\n s.x = 1\n t.x = 1\nENDFUNCTION s"),
        (
            "aukimi",
            "FUNCTION F(n)\n WHILE n > 1\n  Console(1)\n  n = n / 2\n ENDWHILE\nENDFUNCTION",
        ),
        ("aukimi", _RECORD + "p AS P\nConsole(p.toJSON())"),
        ("aukimi", "DO\n INC n\n IF n > 9 THEN EXIT\nLOOP"),
        ("aukimi", "DO\n GOSUB show\nLOOP\nshow:\nSync()\nRETURN"),
        ("injection", _SUB.format(" If UO.FindType(1) Then\n End If")),
        ("uo", _SUB.format(" Dim t = List()\n t = Dictionary()\n t.Keys()")),
        (
            "uo",
            "Sub Renew(t)\n t = Dictionary()\nEnd Sub\n"
            + _SUB.format(" Dim t = List()\n Renew(t)\n t.Keys()"),
        ),
        ("scscript", 'Function F(A)() { While (A[0]++ < 3); Return A[0] == " " && F(A); }'),
    ],
)
def test_sound_code_gets_none(language, text):
    expect(language, text)


class Pet:
    name: str


class Hero:
    hp: int
    level: int
    pet: Pet

    def heal(self) -> "Hero": ...


class Mage(Hero):
    mana: int


api = tercet.Api()
api.expose(Pet, read=["name"])
api.expose(Hero, read=["hp", "level", "pet"], write=["hp"], call=["heal"])
api.expose(Mage, read=["mana"])
api.declare("hero", Hero)


@api.function
def Nearest() -> Hero: ...


@pytest.mark.parametrize(
    ("language", "frame", "line", "declare"),
    [("aukimi", "{}", "{}", ""), ("uo", _SUB, "{}", "Dim "), ("scscript", "{}", "{};", "Var ")],
)
def test_members_of_the_hosts_classes(language, frame, line, declare):
    lines = {
        f"{declare}foe = Nearest()": "",
        "hero.hp = hero.level + hero.mana": "",
        "hero.hp = hero.hpp": "unknown-member",
        "foe.hp = foe.hael": "unknown-member",
        "foe.hp = hero.pet.hp": "unknown-member",
        "foe.level = 2": "read-only",
        'hero.pet.name = "Rex"': "read-only",
    }
    text = "\n".join(line.format(code) + (name and f"  !{name}") for code, name in lines.items())
    assert "`hp`" in expect(language, frame.format(text), setups(api))[0].fix.message


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Clamp", None), ("y", None), ("Gain", None), ("mian", "main"), ("clear_mpa", "ClearMap")],
)
def test_did_you_mean_is_never_far_fetched(written, meant):
    assert nearest(written, ["ClearMap", "x", "main"]) == meant


@pytest.mark.parametrize(
    ("language", "text"), [("aukimi", "Console(1)"), ("scscript", "Show.Line(1);")]
)
def test_a_first_line_for_the_shell(language, text):
    assert run(f"#!/usr/bin/env -S tercet run\n{text}", language).output == "1\n"


def test_a_test_takes_and_names_the_world_of_what_it_includes(tmp_path):
    (tmp_path / "heal.bas").write_text("Sub Heal()\nEnd Sub")
    (tmp_path / "heal.toml").write_text("[character]\nmana = 7")
    (tmp_path / "world.toml").write_text("[character]\nmana = 8")
    (tmp_path / "tests.bas").write_text(
        'Include "heal.bas"\nSub TestMana()\n AssertEqual(7, UO.Mana())\nEnd Sub\n'
        'Sub TestSlip()\n On Error Resume Next\n UO.World.Calls("Csat")\nEnd Sub'
    )
    lines = command("test", "tests.bas", folder=tmp_path).stdout.split("\n")
    assert lines[0] == "world  tests.bas: heal.toml"
    assert lines[1:3] == ["ok     tests.bas: TestMana", "FAILED tests.bas: TestSlip"]
