import io
import os
import select
import signal
import subprocess
import sys
import textwrap

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

import tercet
from tercet.languages import NAMES
from tercet.tools.repl.completion import Names
from tercet.tools.repl.session import Session
from tercet.tools.repl.terminal import typed_entries
from tests.generators import aukimi, scscript, uo
from tests.harness import command


@pytest.fixture
def talk(monkeypatch, tmp_path):
    """Type the lines, and check that each `=> text` among them is what comes out, in order."""

    def talk(language, transcript, *options, backend="python", errors=()):
        lines = textwrap.dedent(transcript).strip("\n").split("\n")
        typed = "".join(f"{line}\n" for line in lines if not line.startswith("=> "))
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        options = ["--virtual-time", "--backend", backend, *options]
        done = command("repl", language, *options, folder=tmp_path)
        wanted = [line[3:] for line in lines if line.startswith("=> ")]
        assert done.stdout.splitlines() == wanted, done.stderr
        told = [
            line for line in done.stderr.splitlines() if line[:1] != " " and "warning" not in line
        ]
        assert len(told) == len(errors), done.stderr
        for line, words in zip(told, errors, strict=True):
            assert words in line
        return done

    return talk


@pytest.mark.parametrize(("language", "backend"), [("uo", "native"), ("injection", "python")])
def test_uo_keeps_variables_and_replaces_procedures(talk, language, backend):
    transcript = """
        Function Loud()
          UO.Print("once")
          Return 5
        End Function
        Dim x = Loud()
        => once
        Function Twice()
          Return Loud() * 2 + x
        End Function
        Function Loud()
          Return 1
        End Function
        x += 1
        Twice()
        => 8
        x == 6
        => 1
    """
    talk(language, transcript, backend=backend)


def test_uo_declarations_keep_their_rules(talk):
    transcript = """
        Dim n As Integer = 1
        n = "4"
        n
        => 4
        Dim n As String = "new"
        n
        => "new"
        Const K = 3
        K = 4
        Enum Ore
          Iron = K
        End Enum
        Ore.Iron
        => 3
        For i = 1 To 3
          If i > 1 Then
            sum = last + i
          End If
          last = i
        Next
        sum
        => 5
        Sub Lose()
          sum = 0
        End Sub
        Lose()
        sum
        => 5
        Option Explicit
        fresh = 1
    """
    done = talk("uo", transcript, errors=["is a constant", "not declared"])
    assert done.status == 1
    assert done.stderr.count("lost-global-write") == 1
    assert done.stderr.count("is a constant") == 1


def test_uo_objects_callbacks_and_timers_outlast_their_entry(talk):
    transcript = """
        Module Count
          Public Dim ticks = 10
        End Module
        Sub Tick()
          Count.ticks += 1
        End Sub
        t = CreateTimer(100, AddressOf Tick)
        t.Start()
        Wait(250)
        Count.ticks
        => 12
        Sub Bump(ByRef n)
          n += 1
        End Sub
        f = AddressOf Bump
        d = Dictionary()
        d["k"] = 1
        f(d["k"])
        d
        => {k: 2}
        Class Pet
          Public Function Say()
            Return "old"
          End Function
        End Class
        p = New Pet()
        Class Pet
          Public Function Say()
            Return "new"
          End Function
        End Class
        p.Say()
        => "new"
        Async Function Later() As Task(Of Integer)
          Await Delay(50)
          UO.Print("woke")
          Return 1
        End Function
        If 1 Then
          job = Later()
          Wait(100)
        End If
        => woke
        job = Later()
        Wait(100)
    """
    talk("uo", transcript)


def test_the_world_hears_no_shown_value_and_its_subs_see_the_variables(talk):
    transcript = """
        Var word = "ore"
        word
        => "ore"
        UO.InJournal("ore")
        => 0
        Sub Tell()
          UO.Print(word)
        End Sub
        UO.Exec("exec Tell")
        Wait(100)
        => ore
        UO.InJournal("ore")
        => 1
    """
    talk("injection", transcript)


def test_aukimi_keeps_variables_and_replaces_functions_and_types(talk, backend):
    transcript = """
        FUNCTION Loud()
          Console("once")
        ENDFUNCTION 5
        x = Loud()
        => once
        FUNCTION Twice()
        ENDFUNCTION Loud() * 2 + x
        FUNCTION Loud(a = 1)
        ENDFUNCTION a
        Twice()
        => 7
        TYPE Pet
          age AS integer
        ENDTYPE
        p AS Pet : p.age = 3
        TYPE Pet
          name AS string
          age AS integer
        ENDTYPE
        p
        => {name: "", age: 3}
    """
    talk("aukimi", transcript, backend=backend)


def test_aukimi_declarations_keep_their_rules(talk):
    transcript = """
        n AS integer
        n = 2.7
        n
        => 2
        DIM a[1] AS integer
        a[1] = 7
        DIM a[2]
        a
        => [0, 7, 0]
        a AS string
        a
        => ""
        #constant K 4
        #constant L K + 1
        #constant K L
        #constant K 5
        (L = 6)
        => 1
        Abs(-1
          - 2)
        => 3
        GLOBAL frames
        FUNCTION update()
          INC frames
        ENDFUNCTION
        Sync() : Sync()
        frames
        => 2
        END
        Console("never")
    """
    talk("aukimi", transcript, errors=["expands to itself"])


def test_scscript_keeps_variables_and_closures(talk, backend):
    transcript = """
        Function Loud()() { Show.Line("once"); Return 5; }
        Var X = Loud()
        => once
        Function Twice()()
        {
          Return Loud() * 2 + X;
        }
        Function Loud(A)() { Return A + 1; }
        Var X = X + 1;
        Twice();
        => 8
        Function Quiet()() {}
        Quiet();
        Quiet()
        => 0
        If (X > 9) Show.Line("big");
        Else Show.Line("small");
        => small
        /* a
        comment */ Var Broken = 1 / 0;
        Broken
        => 0
    """
    talk("scscript", transcript, backend=backend, errors=["<entry 11>:2:25: error: Division"])


def test_an_included_file_is_read_again_only_when_asked(tmp_path):
    library, said = tmp_path / "lib.bas", []
    session = Session(tercet.Engine(files=tmp_path), "uo", said.append)
    for number, text in enumerate(['Include "lib.bas"', "F() + g", 'Include "lib.bas"', "F() + g"]):
        library.write_text(f"Dim g = {number}0\nFunction F()\nReturn {number}\nEnd Function")
        session.run(session.compile(text))
    assert said == ["0", "22"]


def test_a_huge_or_cyclic_value_is_cut_and_text_is_never_obeyed(monkeypatch):
    typed = 'Var A = [0]\nA[0] = A\nA\nArr.New(100000, 1)\n"\\x1b[2J"\n'
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    cyclic, huge, text = command("repl", "scscript").stdout.splitlines()
    assert cyclic == "[[[[[[[...]]]]]]]"
    assert huge.endswith("1, ... 99,800 more]")
    assert text == r'"\x1b[2J"'


def test_a_limit_or_an_open_block_is_an_error_like_any_other(talk):
    transcript = "n = 1\nDO : LOOP\nn\n=> 1\nIF n"
    done = talk("aukimi", transcript, "--timeout", "0.05", errors=["time limit", "requires ENDIF"])
    assert done.status == 4


@pytest.mark.parametrize("language", NAMES)
def test_a_program_cut_anywhere_is_unfinished_or_judged(language):
    generator = {"aukimi": aukimi, "scscript": scscript}.get(language, uo)
    text = generator.generate(2)
    session = Session(tercet.Engine(), language)
    verdicts = {session.is_finished(text[:end]) for end in range(0, len(text), len(text) // 40)}
    assert verdicts == {True, False}


@pytest.mark.parametrize("language", NAMES)
def test_an_entry_nested_too_deeply_is_refused(talk, language):
    talk(language, f"f({'(' * 999}1{')' * 999})\n1 + 1\n=> 2", errors=["too-deep"])


def test_the_language_must_be_named():
    done = command("repl")
    assert done.status == 2
    assert "tercet repl aukimi" in done.stderr


@pytest.mark.parametrize(
    ("language", "entry", "typed", "wanted"),
    [
        ("uo", "Module Bank\nPublic Dim gold\nEnd Module", "x = bank.", ["Bank.gold"]),
        ("uo", "names = List()", "names.Remove", ["names.Remove", "names.RemoveAt"]),
        ("aukimi", "FUNCTION whisk(whim)\nENDFUNCTION", "whi", ["WHILE", "whisk"]),
        ("aukimi", "x = 1", 'Console("whi', []),
        ("aukimi", "x = 1", "#con", ["#constant"]),
        ("scscript", "Var Mate", "mat", ["Mate", "Math"]),
        ("scscript", "Var X", "Math.sq", ["Math.Sqrt"]),
    ],
)
def test_completion(language, entry, typed, wanted):
    session = Session(tercet.Engine(), language)
    session.run(session.compile(entry))
    found = Names(session).get_completions(Document(typed), CompleteEvent())
    assert [each.text for each in found] == wanted


def test_keys_continue_a_block_drop_an_entry_and_recall_one(tmp_path):
    session = Session(tercet.Engine(), "aukimi")
    history = tmp_path / "new" / "history"

    def type_(keys):
        with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
            pipe.send_text(keys + "\x04")
            return list(typed_entries(session, str(history)))

    assert type_("IF 1\r\tx = 1\r\x7fENDIF\rdropped\x03") == ["IF 1\n    x = 1\nENDIF"]
    assert type_("DO\x1b\r") == ["DO"]
    assert "+ENDIF" in history.read_text()
    assert "dropped" not in history.read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_ctrl_c_stops_machine_code_and_a_wait_and_keeps_the_session(tmp_path):
    ours, theirs = os.openpty()
    child = subprocess.Popen(
        [sys.executable, "-m", "tercet", "repl", "aukimi", "--backend", "native"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "HOME": str(tmp_path), "TERM": "dumb"},
    )
    os.close(theirs)

    def until(words):
        seen = b""
        while words not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 1)

    try:
        for endless in (b"DO : LOOP", b"Sleep(1e9)"):
            until(b"aukimi>")
            os.write(ours, b"INC n : Console(1100 + 11) : " + endless + b"\r")
            until(b"1111")
            child.send_signal(signal.SIGINT)
            until(b"Stopped.")
        until(b"aukimi>")
        os.write(ours, b"n * 1111\r")
        until(b"2222")
        until(b"aukimi>")
        os.write(ours, b"END\r")
        assert child.wait(60) == 0
    finally:
        child.kill()
        child.wait()
        os.close(ours)


@pytest.mark.parametrize(
    ("language", "asked", "told"),
    [
        ("aukimi", "help", "help NAME"),
        ("aukimi", "HELP mid$", "Mid("),
        ("aukimi", "help sprite", "CreateSprite"),
        ("uo", "help UO.FindType", "Search for a type"),
        ("uo", "help List", "List.Add"),
        ("scscript", "help(Str.Len);", "Str.Len(s)"),
        ("scscript", "help Math", "Math.Sqrt"),
        ("scscript", "help Sqtr", "Did you mean `Sqrt`?"),
        ("scscript", "Var help = 41\nhelp + 1\nhelp", "42\n41\n"),
    ],
)
def test_help(monkeypatch, language, asked, told):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{asked}\n"))
    done = command("repl", language)
    assert (done.status, done.stderr) == (0, "")
    assert told in done.stdout
