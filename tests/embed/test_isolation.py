"""What one script can leave to another, to its next run, or to its host."""

import os
import stat
import sys
from contextlib import nullcontext
from typing import Any

import pytest

import tercet
from tercet.loading import saving
from tercet.scheduler import pools
from tests.machine.processes import host

SAVER = """
Sub Save(name, text)
    Dim f = File(name)
    f.Create()
    f.WriteLn(text)
    f.Close()
End Sub
Sub Half(name, how)
    Dim f = File(name)
    f.Create()
    f.WriteLn(2)
    If how = "fail" Then
        Throw "no"
    End If
    If how = "wait" Then
        Wait(1000)
    End If
End Sub
Sub Guarded(name, how)
    Dim f = File(name)
    Using f
        f.Create()
        f.WriteLn(2)
        If how = "fail" Then
            Throw "no"
        End If
        If how = "wait" Then
            Wait(1000)
        End If
    End Using
End Sub
Function ReadBack(name)
    Dim f = File(name), g = File(name)
    f.Create()
    f.WriteLn(3)
    g.Open()
    Return g.ReadNumber()
End Function"""
LIBRARY = "Function Twice(n)\nReturn n * 2\nEnd Function\n"


def loaded(engine, text, lang="uo"):
    return engine.load(engine.compile(text, lang))


@pytest.mark.parametrize(
    "name",
    ["lib.bas", "LIB.BAS", "lib.bas. ", "new.inc", "link.txt", "a.auk/b", "os.py", "x.pth", "tool"],
)
def test_no_script_writes_what_could_be_included_or_run(tmp_path, name):
    (tmp_path / "lib.bas").write_text(LIBRARY)
    (tmp_path / "link.txt").symlink_to("lib.bas")
    (tmp_path / "tool").write_text("#!/bin/sh\n")
    (tmp_path / "tool").chmod(0o755)
    with tercet.Engine(files=tmp_path) as engine:
        with pytest.raises(tercet.ScriptError, match="Cannot write"):
            loaded(engine, SAVER).call("Save", name, "x")
        assert loaded(engine, 'Include "lib.bas"').call("Twice", 4) == 8
    assert sorted(os.listdir(tmp_path)) == ["lib.bas", "link.txt", "tool"]


def test_no_script_includes_what_could_have_been_written(tmp_path):
    (tmp_path / "lib.txt").write_text(LIBRARY)
    (tmp_path / "link.bas").symlink_to("lib.txt")
    for name in ("lib.txt", "link.bas"):
        with pytest.raises(tercet.LoadError, match=r"could have written it.*\.inc"):
            tercet.Engine(files=tmp_path).compile(f'Include "{name}"', "uo")
    with tercet.Engine(files=tercet.Folder(tmp_path, overlay=tmp_path / "data")) as engine:
        for name in ("lib.txt", "new.bas"):
            loaded(engine, SAVER).call("Save", name, "")
        assert loaded(engine, 'Include "lib.txt"').call("Twice", 4) == 8
        for name in ("new.bas", "data/new.bas"):
            with pytest.raises(tercet.LoadError):
                engine.compile(f'Include "{name}"', "uo")


@pytest.mark.parametrize("function", ["Half", "Guarded"])
@pytest.mark.parametrize(("how", "left"), [("end", "2\n"), ("fail", "1\n"), ("wait", "1\n")])
def test_an_unfinished_save_replaces_no_file_but_makes_a_new_one(tmp_path, function, how, left):
    (tmp_path / "old.txt").write_text("1\n")
    with tercet.Engine(files=tmp_path) as engine:
        for name in ("old.txt", "new.txt"):
            loaded(engine, SAVER).start(function, name, how)
        engine.step()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "old.txt": left,
        "new.txt": "2\n",
    }


def test_a_run_reads_what_it_is_writing(tmp_path):
    with tercet.Engine(files=tmp_path) as engine:
        assert loaded(engine, SAVER).call("ReadBack", "a.txt") == 3
    assert (tmp_path / "a.txt").read_text() == "3\n"


def test_a_full_disk_keeps_the_old_file(tmp_path):
    (tmp_path / "s.txt").write_text("1\n")
    program = f"""
        import resource, signal, tercet
        engine = tercet.Engine(files={str(tmp_path)!r}, backend="python")
        script = engine.load(engine.compile({SAVER!r}, "uo"))
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (101, resource.RLIM_INFINITY))
        try:
            script.call("Save", "s.txt", "x" * 200)
        except tercet.ScriptError as error:
            print(error.message)"""
    assert host(program) == (0, "Cannot write `s.txt`: File too large\n", "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1\n"]


def test_a_save_is_on_the_disk_before_it_takes_the_name_and_so_is_the_name(tmp_path, monkeypatch):
    done, replace = [], os.replace

    def fsync(descriptor):
        status = os.fstat(descriptor)
        done.append("folder" if stat.S_ISDIR(status.st_mode) else status.st_size)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(os, "replace", lambda *paths: done.append(replace(*paths)))
    tercet.Folder(tmp_path).write_bytes("new/a.txt", b"abc")
    assert done == ["folder", 3, None, "folder"]


@pytest.mark.parametrize("then", ["a save", "a grant"])
def test_the_draft_that_a_kill_leaves_is_removed_by(tmp_path, then):
    (tmp_path / "a.txt").write_text("old")
    folder = tercet.Folder(tmp_path)
    program = f"""
        import os, tercet
        os.fsync = lambda _: os.kill(os.getpid(), 9)
        tercet.Folder({str(tmp_path)!r}).write_bytes("a.txt", b"new")"""
    assert host(program)[0] == -9 and len(os.listdir(tmp_path)) == 2
    assert (tmp_path / "a.txt").read_text() == "old"
    folder.write_bytes("a.txt", b"") if then == "a save" else tercet.Folder(tmp_path)
    assert os.listdir(tmp_path) == ["a.txt"]


def test_a_draft_that_is_being_written_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: saving.remove_drafts(str(tmp_path)))
    saving.replace_file(str(tmp_path / "a.txt"), b"new")
    assert (tmp_path / "a.txt").read_text() == "new"


@pytest.mark.parametrize(
    "crossing",
    [
        "Return [S, [S, S, S, T]];",
        "Var D = {}; D[S] = [S, S, S, T]; Return D;",
        "Take([S, S, S, S, T]);",
        "Texts([S, S, S, S, T]);",
        "Many(S, S, S, S, T);",
        "Var F = Many; F(S, S, S, S, T);",
        "It.Many(S, S, S, S, T);",
    ],
)
def test_shared_text_counts_in_full_at_the_edge_and_one_past(crossing):
    class Thing:
        def Take(self, value: Any) -> None: ...
        def Texts(self, value: list[str]) -> None: ...
        def Many(self, *values: str) -> None: ...

    api, thing = tercet.Api(), Thing()
    for method in (thing.Take, thing.Texts, thing.Many):
        api.function(method)
    api.expose(Thing, call=["Many"])
    api.declare("It", Thing, default=thing)
    with tercet.Engine(api, limits=tercet.Limits(memory=1 << 20)) as engine:
        script = loaded(engine, f"Function Go(S, T)() {{ {crossing} }}", "scscript")
        script.call("Go", "x" * (1 << 18), "")
        with pytest.raises(tercet.LimitError, match="more text than"):
            script.call("Go", "x" * (1 << 18), "x")


def test_an_error_keeps_little_of_a_scripts_text():
    with pytest.raises(tercet.ScriptError) as caught:
        tercet.run('Sub Main()\nThrow "' + "x" * 100_000 + '"\nEnd Sub', "uo")
    assert len(caught.value.message) < 10_100


def test_by_default_output_holds_nothing_that_a_terminal_obeys(capsys):
    tercet.run(r'Show.Line("a\t" + Str.Chr(27) + "]0;é" + Str.Chr(155) + "\r");', "scscript")
    assert capsys.readouterr().out == "a\t\\x1b]0;é\\x9b\\x0d\n"


def test_an_unfinished_line_is_printed_for_its_script_and_raises_into_no_step():
    heard = []

    def output(line):
        heard.append((tercet.current_script().name, line))
        raise OSError

    with tercet.Engine(output=output) as engine:
        loaded(engine, 'Function F()() Show.Text("a");', "scscript").start("F")
        (failure,) = engine.step().failures
    assert heard == [("<script>", "a")] and isinstance(failure.error.__cause__, OSError)


@pytest.mark.parametrize(
    "hoard",
    [
        "Var A = Arr.New(20000, 1); While (Arr.Len(A)) Arr.Pop(A);",
        "Var A = Make(); A.note = Text + Count;",
        "Var A = Sys.Str(Arr.New(1000, Text));",
    ],
)
def test_memory_that_is_easy_to_overlook_counts(hoard):
    class Thing:
        note: str

    api, made = tercet.Api(), []
    api.expose(Thing, write=["note"])
    api.function(lambda: Thing(), name="Make")
    api.function(lambda: made.append(1), name="Note")
    text = f"""Var Text = "{"x" * 160_000}", Kept = [];
        For (Var Count = 0; Count < 500; Count++) {{ {hoard} Arr.Push(Kept, A); Note(); }}"""
    limits = tercet.Limits(memory=4 << 20)
    with pytest.raises(tercet.LimitError, match="memory"):
        tercet.run(text, "scscript", api=api, limits=limits, backend="native")
    assert len(made) < 75


@pytest.mark.parametrize("scripts", [1, 2])
def test_tasks_that_start_one_another_through_the_host_share_one_time_limit(scripts):
    api = tercet.Api()
    api.function(lambda to: engine.scripts[to].raise_event("Again") and None, name="Pass")
    with tercet.Engine(api, limits=tercet.Limits(seconds=0.05)) as engine:
        for number in range(scripts):
            text = f"Function Again()() Pass({(number + 1) % scripts});"
            loaded(engine, text, "scscript")
        engine.scripts[0].start("Again")
        assert engine.step().failures[0].error.limit == "seconds"


def test_files_that_are_never_closed_are_all_saved_and_few_wait_for_a_stop(tmp_path):
    text = """Sub Main()
        For i = 1 To 50
            Dim f = File(CStr(i Mod 40))
            f.Create()
            f.WriteLn(i)
        Next
        Wait(1)
        End Sub"""
    with tercet.Engine(files=tmp_path) as engine:
        loaded(engine, text).start("Main")
        engine.step()
        assert len(os.listdir(tmp_path)) >= 40 - 32
        engine.step()
    found = {path.name: int(path.read_text()) for path in tmp_path.iterdir()}
    assert found == {str(i % 40): i for i in range(1, 51)}


@pytest.mark.parametrize(("shared", "rates"), [(False, [1, 30, 30]), (True, [1, 1, 2])])
def test_a_script_sets_the_frame_rate_only_for_itself(shared, rates):
    with tercet.Engine() as engine:
        engine.frame_rate = 30
        if shared:
            engine.share_frame_rate()
        seen = []
        for text in ("SetSyncRate(1, 0)", "x = 1", "SetSyncRate(2, 0)"):
            engine.load(engine.compile(text, "aukimi"))
            seen.append(engine.frame_rate)
    assert seen == rates


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets the pools be read")
@pytest.mark.parametrize(("sizes", "stopped"), [(1, False), (30, True)])
def test_room_that_scattered_strings_pin_counts_as_memory(sizes, stopped, monkeypatch):
    monkeypatch.setattr(pools, "LEAST_ALLOWED", 24 << 20)
    source = """Function Scatter(Sizes)() {
        Var Kept = [];
        For (Var Round = 0; Round < 30; Round++) {
            Var All = [], Text = Str.Join(Arr.New(30 - Round % Sizes, ""), "sixteen letters ");
            For (Var I = 0; I < 22000; I++) Arr.Push(All, Str.Sub(Text + I, 32, 999));
            For (Var I = 0; I < 22000; I += 30) Arr.Push(Kept, All[I]);
        }
    }"""
    with tercet.Engine(limits=tercet.Limits(memory=32 << 20, seconds=None)) as engine:
        script = loaded(engine, source, "scscript")
        with pytest.raises(tercet.LimitError, match="memory") if stopped else nullcontext():
            script.call("Scatter", sizes)
