"""`tercet fmt`. `TERCET_EXHAUSTIVE=1` takes every case and more generated programs."""

import random
import re

import pytest

from tercet.ir.printer import print_module
from tercet.languages import language_named
from tercet.loading.compiling import choose_language, compile_source
from tercet.source.text import Source
from tercet.tools.check.fixing import edited
from tercet.tools.check.pieces import pieces
from tercet.tools.formatting import UnformattableError, format_edits
from tests.generators import aukimi, scscript, uo
from tests.harness import command, read_cases
from tests.tools.samples import EXAMPLES, EXHAUSTIVE, ROOT, plain


def formatted(text, language):
    source = Source("main", text)
    return edited(source.text, format_edits(source, language_named(language)))


def meaning(text, language):
    """The IR without its line numbers, which change as blank lines go, or else the errors."""
    setup = plain(language)
    done = compile_source(Source("main", text), setup.language, setup.host, lambda p: (p, ""))
    if done.failed:
        return [found.code for found in done.diagnostics]
    return re.sub(r" *; line \d+\n", "\n", print_module(done.module))


def comments(text, language):
    found = pieces(Source("", text), language_named(language))
    return " ".join(each.text for each in found if each.kind == "comment").split()


def untidy(text, language):
    """Change the blanks between the tokens of each line, and before its first."""
    chance, parts, position = random.Random(len(text)), [], 0
    for token in language_named(language).tokens(Source("", text)):
        gap = text[position : token.start]
        if token.value.strip() and not gap.rpartition("\n")[2].strip() and "*/" not in gap:
            gap = gap.rstrip(" \t") + chance.choice([" ", "\t", "   "])
        parts += [gap, token.value]
        position = token.end
    return "".join(parts)


def try_on(text, language):
    """Return whether it could be formatted."""
    try:
        once = formatted(text, language)
    except UnformattableError as refusal:
        assert "laid out" not in refusal.reason.message, text
        return False
    assert formatted(once, language) == once, text
    assert formatted(untidy(text, language), language) == once, text
    assert meaning(once, language) == meaning(text, language), text
    assert comments(once, language) == comments(text, language), text
    return True


def test_cases_and_examples():
    texts = [
        (text, path.parent.name)
        for path in sorted((ROOT / "tests/cases").rglob("*.cases"))
        for case in read_cases(path)
        for text in [case.files[case.main]]
    ]
    texts += [(each.read_text("utf-8"), choose_language(None, str(each)).name) for each in EXAMPLES]
    chosen = texts if EXHAUSTIVE else random.Random(1).sample(texts, 60)
    assert sum(try_on(*each) for each in chosen) > len(chosen) / 2


@pytest.mark.parametrize("generator", [aukimi, scscript, uo])
def test_generated_programs(generator):
    for seed in range(100 if EXHAUSTIVE else 1):
        assert try_on(generator.generate(seed), generator.__name__.rpartition(".")[2])


LAYOUTS = {
    "aukimi": """\
#!/usr/bin/env -S tercet run
#constant LOW -1 ' the least
#constant UP (2) ' a step
TYPE P
  x AS float, tags AS string[]
ENDTYPE

FUNCTION F(p REF AS P, OPTIONAL n = -1, rest...)
  SELECT n MOD 2
    ' Even.
    CASE 0, 1 TO 3
      IF NOT p.x THEN INC p.x, -n ELSE p.x = [1, 2][0] - 1
    ENDCASE
    CASE DEFAULT
      Console(Max(
        1,
        2
      ))
      ' Nothing more.
  ENDSELECT
ENDFUNCTION (n + 1) * 2
a = 1 : GOSUB greet
greet:
  Console("hi  there")
  RETURN
""",
    "uo": """\
' A class.
Class Bag
    Public Sub New(ByVal n As Integer)
    End Sub
    Public Property Size As Integer
        Get
            Return -1 # never more
        End Get
        Set(ByVal value As Integer)
        End Set
    End Property
End Class
Sub Main()
    For Var i = 1 To 3 Step -1
        Select Case i
            Case Is < 2, 4 To 5
                UO.Print(Left(text:="a", length:=i - 1));
            Case Else
                ' Nothing.
        End Select
    Next
    again:
    With UO
        .Print(Not (1 And 2))
    End With
End Sub
""",
    "injection": "Sub main()\n    Var step = 1\n    If step == 1 Then\n        step = -step\n"
    "    EndIf\nEndSub\n",
    "scscript": """\
Var D = {Size: 3, If: [1, -2]}, F = Function(X)() { Return X ? -X : - -1; };
Function G(A)(B) {
  For (;;) ++B;
  For (Var I = 0; I < 3; I++)
    If (!A)
      B--;
    Else
      B = A[0] /* why */ -
        D.If[1];
  Switch (A) {
    // One.
    Case -1:
      Break;
    Default: {
      Return;
    }
  }
  Do {
    G(Function()() {
      // Empty.
    })(B);
  } While (B);
}
""",
}


@pytest.mark.parametrize(("language", "text"), LAYOUTS.items(), ids=LAYOUTS)
def test_layout(language, text):
    flat = untidy(re.sub(r"(?m)^ +", "", text), language).replace("\n\n", "\n\n \n\n")
    assert formatted(flat.rstrip("\n"), language) == text


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("scscript", "If(1)\n{F();\n\n}\nElse\n{\n}", "If (1) {\n  F();\n} Else {\n}\n"),
        (
            "scscript",
            "If (1) // why\n{\n}\n/* a\n  b */ F();",
            "If (1) // why\n{\n}\n/* a\n  b */ F();\n",
        ),
        (
            "aukimi",
            "\n\nif p.end then x as Integer\nwhile 1\nwend",
            "IF p.end THEN x AS integer\nWHILE 1\nWEND\n",
        ),
        (
            "uo",
            "sub main()\nif 1then\nend   if\nend sub",
            "Sub main()\n    If 1 Then\n    End If\nEnd Sub\n",
        ),
        ("uo", " \n\n", ""),
    ],
)
def test_keywords_and_braces(language, text, wanted):
    assert formatted(text, language) == wanted


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "cp1251"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")]
)
def test_command_keeps_encoding_and_line_ends(tmp_path, mark, encoding):
    path = tmp_path / "a.auk"
    before = f"{mark}' Привет, мир! Это проверка \r\n\r\n\r\nif 1 \nx=1\r\nendif".encode(encoding)
    path.write_bytes(before)
    assert command("fmt", ".", "--check", folder=tmp_path)[:2] == (1, "a.auk\n")
    assert path.read_bytes() == before
    assert command("fmt", path).status == 0
    after = f"{mark}' Привет, мир! Это проверка\r\n\r\nIF 1\n  x = 1\r\nENDIF\r\n"
    assert path.read_bytes() == after.encode(encoding)
    assert command("fmt", path, "--check")[:2] == (0, "")


def test_what_cannot_be_parsed_is_left_alone(tmp_path):
    texts = {"a.scs": "F( 1", "b.sc": "sub a()\nx=(\nendsub", "c.auk": '#include "gone"\nNo( )'}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    done = command("fmt", ".", folder=tmp_path)
    assert (done.status, done.stdout, "a.scs:1:5" in done.stderr) == (3, "c.auk\n", True)
    texts["c.auk"] = '#include "gone"\nNo()\n'
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts
