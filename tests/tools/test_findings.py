"""What the checker says. A line that ends in `!name` must get that finding, and no other any."""

import ast
import re

import pytest

import tercet
from tercet.cli.check import setups
from tercet.loading.compiling import choose_language
from tercet.tools.check.batch import Batch
from tests.tools.samples import EXAMPLES, ROOT, check, setups_for

api = tercet.Api()


@api.function
def Spawn(kind: str, x: float) -> int:
    return 1


def expect(language, text, setup=None):
    lines = [line.partition("  !") for line in text.split("\n")]
    program = check("\n".join(code for code, _, _ in lines), language, *[setup] * bool(setup))
    wanted = [(number, name) for number, (_, _, name) in enumerate(lines, 1) if name]
    assert [(found.span.line, found.code) for found in program.findings] == wanted
    return program.findings


TRAPS = {
    "a bare name in uo": ("uo", "Sub F()\nEnd Sub\nSub Main()\n F  !bare-name\nEnd Sub"),
    "a bare name in aukimi": ("aukimi", "FUNCTION F()\nENDFUNCTION\nF  !bare-name"),
    "EXIT FUNCTION": ("aukimi", "FUNCTION F()\n EXIT FUNCTION  !split-keyword\nENDFUNCTION\nF()"),
    "Sync beside a loop": (
        "aukimi",
        "FUNCTION F()\n Sync()  !wait-in-function\nENDFUNCTION\nDO\n F()\nLOOP",
    ),
    "Sync beside END": (
        "aukimi",
        "FUNCTION F()\n Sync()  !wait-in-function\nENDFUNCTION\nF()\nEND",
    ),
    "an empty argument in uo": (
        "uo",
        "Sub F(a, Optional b, Optional c)\nEnd Sub\n"
        "Sub Main()\n F(1, , 5)  !empty-argument\nEnd Sub",
    ),
    "an empty argument in aukimi": (
        "aukimi",
        "FUNCTION F(a, b = 1, c = 2)\nENDFUNCTION\nF(1, , 5)  !empty-argument",
    ),
    "a replaced main": ("aukimi", "FUNCTION main()  !main-replaced\nENDFUNCTION\nDO\nSync()\nLOOP"),
    "a sigil on REF": (
        "aukimi",
        'FUNCTION F(s$ REF AS string)  !home-differs\nENDFUNCTION\nt$ = ""\nF(t$)',
    ),
    "lateUpdate": ("aukimi", "FUNCTION lateUpdate(dt)  !home-differs\nENDFUNCTION"),
    "onDestroy": ("aukimi", "FUNCTION onDestroy()  !home-differs\nENDFUNCTION"),
    "OPTIONAL name$": ("aukimi", "FUNCTION F(OPTIONAL s$)  !optional-sigil\nENDFUNCTION s$\nF()"),
    "a write that stays local": (
        "aukimi",
        "n = 1\nFUNCTION F()\n n = 2  !local-copy\nENDFUNCTION\nF()\nConsole(n)",
    ),
    "a lost write": (
        "uo",
        "Var n = 1\nSub F()\n n = 2  !lost-global-write\nEnd Sub\n"
        "Sub Main()\n F()\n Return n\nEnd Sub",
    ),
    "Sync that does not wait": ("aukimi", "FUNCTION F()\n Sync()  !sync-no-wait\nENDFUNCTION\nF()"),
}


@pytest.mark.parametrize(("language", "text"), TRAPS.values(), ids=TRAPS)
def test_trap_is_reported(language, text):
    expect(language, text)


def test_uo():
    expect(
        "uo",
        """\
Const SPARE = 1  !unused-name
Sub Swap(a, b)
    Dim held = a
    a = b
    b = held
End Sub
Function Joined(text, more, ignored)
    text = text & "-"
    text &= more
    Return text
    UO.Print("late")  !unreachable-code
    UO.Print("later")
End Function
Function Guarded()
    Try
        Throw "trouble"
        UO.Print("late")  !unreachable-code
    Catch why
        Return 1
    Finally
        UO.Print("always")
    End Try
End Function
Sub Early()
    UO.Print(count)  !read-before-assignment
    count = 1
End Sub
Sub Main()
    Dim idle = 1  !unused-name
    Dim _quiet, left = 1, right = 2
    Swap(left, right)
    For Var i = 1 To 3
        If left > 1 Then
            UO.Print(seen)
        End If
        seen = 1
    Next
    If False Then
        UO.Print("switched off")
    End If
    Dim word = "a"
    Return word / 2  !wrong-operand
End Sub""",
    )


def test_aukimi():
    expect(
        "aukimi",
        """\
#constant SPARE 1  !unused-name
FUNCTION Idle(n)  !unused-name
ENDFUNCTION Idle(n - 1)
FUNCTION Bump(n REF AS float)
    INC n
ENDFUNCTION
FUNCTION Sum(list)
    Console(last)  !read-before-assignment
    last = 2
    count = count + 1
    FOR i = 1 TO 3
        total = total + count
    NEXT
    EXITFUNCTION total
    Console("late")  !unreachable-code
ENDFUNCTION 0
FUNCTION Half()
    word = "a"
ENDFUNCTION word / 2  !wrong-operand
seed AS float = 1
Bump(seed)
Console(Sum(0) + Half())
GOSUB greet
DO
    Sync()
LOOP
greet:
Console("hi")
RETURN""",
    )
    expect("aukimi", "Console(x)  !read-before-assignment\nx = 1")
    expect("aukimi", 'Console(1)\nEND\nConsole("late")  !unreachable-code')
    expect("aukimi", "FUNCTION TestIt()\nENDFUNCTION\nConsole(1)")
    expect("aukimi", "FUNCTION ForTheHost(n)\nENDFUNCTION Abs(n)")


def test_scscript():
    expect(
        "scscript",
        """\
Function Counter()() {
    Var Count = 0;
    Return Function()() { Return Count++; };
}
Function Step()(State) { State += 1; }
Function Pick(N)() {
    Var Idle = 1;  !unused-name
    Var Seed = 1;
    Step()(Seed);
    Switch (N) {
        Case 1:
            Return 1;
            Break;
        Default:
            Sys.Exit();
            Show.Line("late");  !unreachable-code
    }
}
Function Less()() {
    Return "a" - 1;  !wrong-operand
}""",
    )


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("uo", 'Sub Main()\n Spawn("a", 1)\n Spawn("a", "b")  !wrong-argument\nEnd Sub'),
        ("aukimi", 'Spawn("a", 1)\nSpawn("a", "b")  !wrong-argument'),
        ("scscript", 'Spawn("a", 1);\nSpawn("a", "b");  !wrong-argument'),
    ],
)
def test_host_argument_that_must_fail(language, text):
    (found,) = expect(language, text, setups(api))
    assert found.message == "Argument `x` of `Spawn` cannot be text"


def test_nothing_is_guessed_around_an_error():
    expect("scscript", "Var Kept = 1;\nShow.Line(1 + , Kept);  !syntax")


@pytest.mark.parametrize(("language", "mark"), [("aukimi", "'"), ("scscript", "//"), ("uo", "#")])
def test_comments_silence_warnings(language, mark):
    frame, line = {
        "aukimi": ("{}", "{} = {}"),
        "scscript": ("{}", "Var {} = {};"),
        "uo": ("Sub Main()\n{}\nEnd Sub", "Dim {} = {}"),
    }[language]
    lines = [
        line.format("a", 1) + f" {mark} tercet: ignore[wrong-operand, unused-name] on purpose",
        line.format("b", 1) + "  !unused-name",
        f"{mark} tercet: ignore",
        line.format("c", 1),
        line.format("d", 1) + f" {mark} tercet: ignore[other-name]  !unused-name",
        line.format("e", '"tercet: ignore"') + "  !unused-name",
    ]
    text = frame.format("\n".join(lines))
    expect(language, text)
    expect(language, f"{mark} tercet: ignore-file[unused-name]\n{re.sub('  !.*', '', text)}")


def test_an_error_cannot_be_silenced():
    expect("scscript", "Nope(); // tercet: ignore  !unknown-name")


def test_examples_give_no_finding():
    setup = {str(example): setups_for(example) for example in EXAMPLES}
    batch = Batch(lambda path: setup[path](choose_language(None, path).name))
    for path in setup:
        batch.check(path)
    assert len(EXAMPLES) > 10
    assert [str(found) for found in batch.findings()] == []


def test_every_code_is_documented():
    """A code is a literal that stands first in a call of something that reports."""
    reporting = re.compile(r"Diagnostic|.*(error|warn|abandon|doomed|unresolved|refuse|fault).*")
    missing, seen = set(), set()
    for path in (ROOT / "src/tercet").rglob("*.py"):
        parts = path.relative_to(ROOT / "src/tercet").parts
        pages = ["check", *([parts[1]] if parts[0] == "languages" and len(parts) > 2 else [])]
        rows = "".join((ROOT / f"docs/{page}.md").read_text("utf-8") for page in pages)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not isinstance(node, ast.Call) or len(node.args) < 2:
                continue
            name = ast.unparse(node.func).rpartition(".")[2]
            first = node.args[0]
            for each in [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]:
                code = each.value if isinstance(each, ast.Constant) else None
                if not isinstance(code, str) or not re.fullmatch(r"[a-z]+(-[a-z]+)*", code):
                    continue
                front_end = parts[0] == "languages" and path.name != "stored.py"
                if reporting.fullmatch(name) or ("-" in code and front_end):
                    seen.add(code)
                    if f"| `{code}` |" not in rows:
                        missing.add((code, path.name))
    assert {"syntax", "encoding", "lost-global-write", "unused-name"} <= seen
    assert missing == set()
