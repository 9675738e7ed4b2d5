"""What is told with no debugger."""

import signal
import subprocess
import sys
from functools import partial

import pytest

import tercet
from tercet.hosts.ultima.trace import Trace
from tests.harness import AT_ONCE, command

FAILING = {
    "scscript": """Function Share(Items, Count)() { Var Sum = Items[0];
            Return Sum / Count + Items[1]; }
        Function Run(Name)() { For (Var N = 900; ; N--) Share([6, 1, Run], N); Return Name; }""",
    "uo": """Function Share(Items, Count)
          Var Sum = Items[0]
          Return Sum Mod Count + Items[1]
        End Function
        Sub Run(Name)
          Dim a[1]
          a[0] = 6
          a[1] = 1
          For N = 900 To 0 Step -1
            Share(a, N)
          Next
        End Sub""",
}


@pytest.mark.parametrize("pace", [None, AT_ONCE])
@pytest.mark.parametrize("language", FAILING)
def test_an_errors_frames_have_their_locals(language, backend, pace):
    with tercet.Engine(backend=backend, pace=pace, slice_steps=50) as engine:
        script = engine.load(engine.compile(FAILING[language], language))
        with pytest.raises(tercet.ScriptError) as caught:
            script.call("Run", "x")
    inner, outer = caught.value.frames
    assert (inner.locals["Sum"], inner.locals["Count"], outer.locals["N"]) == (6, 0, 0)
    assert inner.locals["Items"][:2] == [6, 1]


def test_locals_are_cut_short_and_the_command_shows_them(tmp_path):
    text = 'Function F(A, S)() { A[0] = A; Return S / A; } F(Arr.New(100000, 1), "\\x1b[2J");'
    with pytest.raises(tercet.ScriptError) as caught:
        tercet.run(text, "scscript")
    assert len(repr(caught.value.frames[0].locals)) < 1000
    (tmp_path / "a.scs").write_text(text)
    told = command("run", "a.scs", folder=tmp_path).stderr
    assert "  where A = [[[[[..., 1, 1," in told and "\x1b" not in told


TASKS = """Function Nap()() Task.Wait(1000);
Task.Start(Nap); Task.Start(Nap); Task.Wait(0.01); Show.Line("on");
While (1) %s;"""


@pytest.mark.parametrize(
    ("body", "options"), [("Task.Wait(1)", ["--for", 5]), ("", ["--timeout", 0.1])]
)
def test_a_run_that_is_cut_short_says_where_each_task_stood(tmp_path, body, options):
    (tmp_path / "a.scs").write_text(TASKS % body)
    told = command("run", "a.scs", "--virtual-time", *options, folder=tmp_path).stderr
    assert "2 tasks stood in Nap at a.scs:1" in told and "<top level> at a.scs:3" in told


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signal")
@pytest.mark.parametrize("body", ["Task.Wait(1)", ""])
def test_so_does_ctrl_c_and_the_recording_is_written(tmp_path, body):
    (tmp_path / "a.scs").write_text(TASKS % body)
    words = [sys.executable, "-m", "tercet", "run", "a.scs", "--record", "tape"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell has what it starts in the background ignore the signal.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=interruptible, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        told = process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert "2 tasks stood in Nap at a.scs:1" in told and "a task stood in <top level>" in told
    assert command("replay", "tape", folder=tmp_path).status == 0


@pytest.mark.parametrize(
    "words",
    [
        ["examples/ultima/mining.sc", "--world", "examples/ultima/mining.toml", "--for", 60],
        ["examples/ultima/healing.bas", "--world", "examples/ultima/healing.toml", "--for", 60],
        ["examples/games/bricks.auk", "--virtual-time", "--frames", 60],
        ["tests/debugging/planted/stock.auk"],
    ],
)
def test_the_command_replays_what_it_has_recorded(words, tmp_path, pytestconfig):
    first = command("run", *words, "--record", tmp_path / "tape", folder=pytestconfig.rootpath)
    again = command("replay", "tape", folder=tmp_path)
    assert (again.status, again.stdout) == (first.status, first.stdout)
    assert again.stderr == ("" if "--for" in words else first.stderr)


def test_a_trace_has_lines_and_folds_a_stuck_loop(tmp_path):
    text = """Sub Main()
      While True
        UO.Say("dig")
        For i = 1 To 5
          UO.InJournal("ore")
        Next
        Wait(100)
      Wend
    End Sub"""
    (tmp_path / "a.bas").write_text(text)
    done = command("run", "a.bas", "--virtual-time", "--for", 200, "--trace", folder=tmp_path)
    assert 'UO.Say("dig")  [a.bas:3]' in done.stderr and "lines 1," in done.stderr
    assert done.stderr.count("\n") < 20


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("aaab", "a|2 more times|b"), ("ababac", "a|b|those 2 lines once more|a|c"), ("aba", "a|b|a")],
)
def test_folding_loses_no_line(lines, expected):
    written = []
    trace = Trace(written.append)
    for line in lines:
        trace.note(0, line)
    trace.flush()
    assert "|".join(each[11:].strip(" .") for each in written) == expected
