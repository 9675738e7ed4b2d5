"""examples/workflows, as its user runs it."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

RUNNER = Path(__file__).parents[2] / "examples/workflows/runner.py"


def runner(folder, *args):
    done = subprocess.run(
        [sys.executable, RUNNER, *args], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows(folder, query):
    with closing(sqlite3.connect(folder / "workflows.db")) as db:
        return db.execute(query).fetchall()


def sent(folder):
    outbox = folder / "workflows.outbox"
    return outbox.read_text(encoding="utf-8").splitlines() if outbox.exists() else []


def test_a_workflow_outlives_its_runner(tmp_path):
    shown = runner(tmp_path)
    assert all(
        part in shown for part in ("manager has approved", "tip 3", '1 waits for ["finance"]')
    )
    runner(tmp_path, "signal", "1", "finance", "true")
    assert runner(tmp_path, "work") == "1: finance has approved\n1: paid\n"
    assert len(sent(tmp_path)) == 6


def test_a_kill_loses_no_step_and_repeats_at_most_one(tmp_path):
    script = tmp_path / "many.scs"
    script.write_text('Function Run(N)() While (N--) { Send("x", "" + N); Show.Line(N); }')
    runner(tmp_path, "start", script, "300")
    for least in (20, 80, 140):
        with subprocess.Popen(
            [sys.executable, RUNNER, "work"], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as process:
            while len(sent(tmp_path)) < least and process.poll() is None:
                time.sleep(0.001)
            process.kill()
    runner(tmp_path, "work")
    assert rows(tmp_path, "SELECT line FROM lines") == [(str(n),) for n in range(299, -1, -1)]
    assert [*dict.fromkeys(sent(tmp_path))] == [f"1.{n + 1} 'x: {299 - n}'" for n in range(300)]
    assert len(sent(tmp_path)) <= 303


def test_dasks_workers_pass_the_saves_to_each_other(tmp_path):
    assert '1 waits for ["finance"]' in runner(tmp_path, "--dask")
    lines = rows(tmp_path, "SELECT line, process FROM lines")
    assert len(lines) == 4
    assert len({process for _, process in lines}) == 2
    assert len(sent(tmp_path)) == 5
