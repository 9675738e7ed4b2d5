"""The native loop is built once for each machine. A bad cache costs time, and nothing else."""

import os
import shutil
import sys

import pytest

from tercet.machine import cache
from tercet.machine.cache import Part
from tests.machine.processes import SUMS, host

PARTS = [Part(["add", "sub"], ["tercet.c.free"], b"\x00\n\xff"), Part([], [], b"second")]
BUILT = "import sys; print('tercet.machine.native.building' in sys.modules)"
WARM = "from tercet.cli import main; import sys; sys.argv[1:] = ['warm']; main()"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs owners and modes")


@pytest.fixture
def path(tmp_path):
    path = str(tmp_path / "kept" / "core-1.handlers")
    assert cache.can_store(path)
    assert cache.store(path, PARTS)
    assert cache.read(path) == PARTS
    return path


def test_any_damage_is_noticed(path):
    with open(path, "rb") as file:
        whole = file.read()
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole)))
    for damaged in (*flipped, b"", whole[:-1], whole + b"x"):
        with open(path, "wb") as file:
            file.write(damaged)
        assert cache.read(path) is None


def test_a_file_under_the_name_of_another_is_ignored(path):
    assert cache.read(shutil.copy(path, path.replace("core-1", "core-2"))) is None


@posix
@pytest.mark.parametrize("mode", [0o020, 0o002])
@pytest.mark.parametrize("which", [str, os.path.dirname])
def test_what_others_may_write_is_ignored(path, which, mode):
    os.chmod(which(path), os.stat(which(path)).st_mode | mode)
    assert cache.read(path) is None
    assert cache.can_store(path) == (which is str)


@posix
def test_what_another_user_owns_is_ignored(path, monkeypatch):
    if os.geteuid() == 0:
        os.chown(path, 4321, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: 4321)
    assert cache.read(path) is None


def test_only_long_unused_files_are_cleared_away(path):
    old, recent, foreign = (
        path.replace("1.handlers", end) for end in ("2.handlers", "3.handlers", "4")
    )
    for other in (old, recent, foreign):
        shutil.copy(path, other)
    for other in (old, foreign):
        os.utime(other, (0, 0))
    cache.store(path, PARTS)
    assert [*map(os.path.exists, (old, recent, foreign))] == [False, True, True]


def test_warm_fills_the_cache_and_a_damaged_one_is_built_again(tmp_path):
    assert host(WARM, folder=tmp_path) == (0, f"The native loop is ready in {tmp_path}\n", "")
    names = {file.name.rpartition("-")[0] for file in tmp_path.iterdir()}
    languages = {name + part for name in ("aukimi", "scscript", "uo") for part in ("", "-engine")}
    assert names == {"core", "engine", *languages}
    assert host(SUMS, "sums('native')", BUILT, folder=tmp_path) == (0, "False\n", "")
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:1000])
    assert host(SUMS, "sums('native')", BUILT, folder=tmp_path) == (0, "True\n", "")
    assert host(SUMS, "sums('native')", BUILT, folder=tmp_path) == (0, "False\n", "")


def test_with_nowhere_to_store_it_scripts_run_natively_and_warm_says_why(tmp_path):
    (tmp_path / "file").touch()
    folder = tmp_path / "file" / "below"
    found = "print('Python loop' in tiers(sums('native')))"
    assert host(SUMS, found, folder=folder) == (0, "False\n", "")
    status, _, errors = host(WARM, folder=folder)
    assert (status, cache.VARIABLE in errors, "Traceback" in errors) == (1, True, False)


def test_neither_a_step_nor_a_short_call_waits_for_a_build_but_exit_does(tmp_path):
    stepping = """
        import tercet
        from tercet.machine import compiler
        compiler.Job.wait = None
        engine = tercet.Engine(limits=tercet.Limits(seconds=None))
        engine.load(engine.compile("Function Spin()() While (1);", "scscript")).start("Spin")
        while not any(job.outlasts_exit for job in list(compiler._worker.jobs)):
            assert not engine.step(budget_ms=2).failures
        assert engine.load(engine.compile("Function F()() Return 1;", "scscript")).call("F") == 1"""
    assert host(stepping, folder=tmp_path) == (0, "", "")
    assert len(list(tmp_path.iterdir())) == 2
