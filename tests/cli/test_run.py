"""`tercet run` and `tercet ir`: options, messages and exit statuses."""

import io
import os
import signal
import subprocess
import sys

import pytest

from tercet.cli import rendering
from tercet.source.diagnostics import Diagnostic
from tercet.source.text import Source, Span
from tests.harness import command


@pytest.fixture
def run(tmp_path):
    def run(name, text, *args):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return command("run", *args, name, folder=tmp_path)

    return run


def start(tmp_path, text, *args, **options):
    (tmp_path / "main.scs").write_text(text, encoding="utf-8")
    return subprocess.Popen(
        [sys.executable, *args, "-m", "tercet", "run", "main.scs"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def test_a_load_error_shows_every_mistake_with_its_line_caret_and_fix(run):
    done = run("main.scs", 'Var Total = 1;\n\tShow.Line("日本", Totl);\nBreak;\n')
    assert (done.status, done.stdout) == (3, "")
    heading, line, caret, fix, second, *_ = done.stderr.splitlines()
    assert heading.startswith("main.scs:2:18: error: ")
    assert line == '  2 |     Show.Line("日本", Totl);'
    assert caret == "    |                       ^^^^"
    assert fix == "  fix: Did you mean `Total`?"
    assert second.startswith("main.scs:3:1: error: ")


def test_a_run_time_error_shows_the_stack_with_recursion_folded(run, backend):
    text = (
        'Function Down(N)() {\n If (N == 0) Sys.Error("bottom");\n Down(N - 1);\n}\n'
        'Show.Line("top");\nDown(500);'
    )
    done = run("main.scs", text, "--backend", backend)
    assert (done.status, done.stdout) == (1, "top\n")
    lines = done.stderr.splitlines()
    assert lines[0] == "main.scs:2:14: error: bottom"
    assert lines.pop().startswith("  where ")
    assert lines[-4:-1] == [
        "  in Down at main.scs:2:14",
        "  in Down at main.scs:3:2",
        "  ... that call 499 more times",
    ]
    assert lines[-1].endswith("at main.scs:6:1")


def test_a_stack_with_no_pattern_is_cut(run):
    text = "Function F(N)() {\nIf (Math.Rand(2)) F(N);\nElse F(N); }\nF(1);"
    done = run("main.scs", text, "--seed", 1)
    assert done.status == 4
    assert len(done.stderr.splitlines()) < 25
    assert "calls in all" in done.stderr


def test_the_text_of_a_script_is_shown_and_never_obeyed(run):
    padding = " " * 100_000
    text = rf'{padding}Sys.Error("\x1b[2J[red]\n" + Str.Join(Arr.New(9999, "x"), ""));{padding}'
    done = run("main.scs", f"/* \x9b */{text}", "--encoding", "utf-8")
    assert r"error: \x1b[2J[red]\nxxx" in done.stderr
    assert len(done.stderr) < 3000
    assert all(line.isprintable() for line in done.stderr.split("\n"))


def test_a_terminal_gets_colour_but_no_markup(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    span = Span(Source("a.scs", "[blink]:bell:\x1b[2J"), 0, 7)
    rendering.show_diagnostics([Diagnostic("code", "[/nothing]", span)])
    shown = sys.stderr.getvalue()
    assert "\x1b[1;31merror" in shown
    assert r"[blink]:bell:\x1b[2J" in shown


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("main.txt", [], "--lang"),
        ("main.scs", ["--encoding", "klingon"], "not the name of a text encoding"),
        ("main.scs", ["--encoding", "hex"], "not the name of a text encoding"),
        ("main.scs", ["--timeout", "nan"], "not a number of seconds"),
        ("main.scs", ["--api", "nothing"], "MODULE:NAME"),
        ("main.scs", ["--api", "os:path"], "not a tercet.Api"),
        ("main.scs", ["--api", "no_such_module:api"], "No module named"),
    ],
)
def test_bad_usage(run, name, args, words, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    done = run(name, ";", *args)
    assert done.status == 2
    assert words in done.stderr


def test_encodings(run):
    text = '\nShow.Line("Да");'
    assert run("main.txt", text.encode("cp866"), "--lang", "scscript", "--encoding", "cp866") == (
        0,
        "Да\n",
        "",
    )
    done = run("main.scs", text.encode("cp1251"), "--encoding", "utf-8")
    assert done.status == 3
    assert "main.scs:2:12: error: The byte 0xC4 is not valid in utf-8" in done.stderr
    done = run("main.scs", bytes(range(32)) * 9)
    assert done.status == 3
    assert "--encoding" in done.stderr
    assert run("main.scs", b"") == (0, "", "")


def test_entry_and_its_result(run):
    text = "Sub Main()\nEnd Sub\nFunction Other()\nReturn 7\nEnd Function"
    assert run("main.bas", text) == (0, "", "")
    assert run("main.bas", text, "--entry", "other") == (0, "7\n", "")
    done = run("main.bas", text, "--entry", "Othr")
    assert (done.status, "`Other`" in done.stderr) == (1, True)


def test_frames_and_for_end_a_run_normally(run):
    text = "n = 0\nDO\nConsole(n)\nINC n\nSync()\nLOOP"
    assert run("main.auk", text, "--frames", 2) == (0, "0\n1\n2\n", "")
    assert run("main.auk", text, "--frames", 0) == (0, "0\n", "")
    assert run("main.auk", text, "--virtual-time", "--for", 1).stdout.split()[-1] == "60"
    text = 'Sub Main()\nWhile 1\nUO.Print("x")\nWait(60000)\nWend\nEnd Sub'
    assert run("main.bas", text, "--virtual-time", "--for", 3599)[:2] == (0, "x\n" * 60)


def test_an_error_that_update_survives_is_shown_once(run):
    text = 'FUNCTION update(dt)\nConsole("frame")\nx = 1 DIV 0\nENDFUNCTION'
    done = run("main.auk", text, "--virtual-time", "--frames", 3)
    assert (done.status, done.stdout, done.stderr.count("error:")) == (1, "frame\n" * 3, 1)


def test_limits(run):
    assert run("main.scs", "While (1);", "--timeout", 0.02).status == 4
    done = run("main.scs", 'Var S = "x";\nWhile (1) S += S;', "--memory", 1)
    assert done.status == 4
    assert "main.scs:2:" in done.stderr
    assert "limit: The script needs more than its memory limit of 1 MiB" in done.stderr


def test_a_script_writes_beside_itself_unless_granted_a_folder(run, tmp_path):
    text = 'Sub Main()\nJsonSave("save.json", JsonLoad("save.json") + 1)\nEnd Sub'
    (tmp_path / "save.json").write_text("1")
    assert run("game.bas", text) == run("game.bas", text) == (0, "", "")
    assert int((tmp_path / "game.data" / "save.json").read_text()) == 3
    assert run("game.bas", text, "--files", ".").status == 0
    assert int((tmp_path / "save.json").read_text()) == 2


def test_api(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    host = "import tercet\napi = tercet.Api()\napi.function(lambda n: n * 2, name='Twice')"
    (tmp_path / "doubling_host.py").write_text(host)
    assert run("main.scs", "Show.Line(Twice(4));", "--api", "doubling_host:api") == (0, "8\n", "")


def test_profile(run):
    text = "Function Busy()() { For (Var I = 0; I < 50000; I++); }\nBusy();"
    done = run("main.scs", text, "--profile", "--backend", "python")
    assert done.stderr.splitlines()[1].split()[2:5] == ["Python", "loop", "Busy"]


@pytest.mark.parametrize("backend", ["python", "auto"])
def test_profile_names_the_line_and_the_built_in(run, backend):
    text = """Var Long = "ab"; While (Str.Len(Long) < 200000) Long += Long;
For (Var I = 0; I < 100; I++) {
    Var Changed = Str.Replace(Long, "a", "xy");
}"""
    shown = run("main.scs", text, "--profile", "--backend", backend).stderr
    lines, built_ins = (part.splitlines()[1] for part in shown.split("\n\n")[1:])
    assert lines.endswith('main.scs:3  Var Changed = Str.Replace(Long, "a", "xy");')
    assert built_ins.endswith("  Str.Replace")


def test_ir(tmp_path):
    (tmp_path / "main.scs").write_text('While (1) Show.Line("x");')
    done = command("ir", "main.scs", folder=tmp_path)
    assert (done.status, done.stdout[:9]) == (0, "function ")
    assert " charge " in done.stdout
    assert " charge " not in command("ir", "--raw", "main.scs", folder=tmp_path).stdout


def test_a_short_script_imports_nothing_heavy_and_any_output_is_written(tmp_path):
    env = {**os.environ, "PYTHONIOENCODING": "cp1251"}
    process = start(tmp_path, 'Show.Line("café crème");', "-X", "importtime", env=env)
    stdout, stderr = process.communicate()
    assert (process.returncode, stdout) == (0, "caf\\xe9 cr\\xe8me\n")
    imported = {line.rpartition("|")[2].strip() for line in stderr.splitlines()}
    assert "greenlet" in imported
    assert not imported & {"llvmlite", "rich", "asyncio", "tercet.interop.binding"}


def test_ctrl_c_stops_a_script_at_once(tmp_path):
    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start(tmp_path, 'Show.Line("go"); While (1);', preexec_fn=interruptible) as process:
        assert process.stdout.readline() == "go\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
        assert process.stderr.read().startswith("note: Interrupted\n")


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    with start(tmp_path, 'While (1) Show.Line("y");') as process:
        assert process.stdout.readline() == "y\n"
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (141, "")
