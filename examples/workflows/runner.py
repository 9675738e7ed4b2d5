"""Runs workflows that wait for days, and keeps them in SQLite between their steps.

    python dev.py python examples/workflows/runner.py            a demonstration
    python dev.py python examples/workflows/runner.py --dask     the same, on a local cluster
    ... runner.py start scripts/expense.scs '{"who": "Ada", "amount": 900}'
    ... runner.py signal 1 manager true
    ... runner.py work

A step's save, the lines that it printed and the signals that it used are committed together, so a
kill loses no finished step. But a step that was under way is done again, and so THE MESSAGES OF
THAT ONE STEP MAY BE SENT TWICE. Both have the same step name, by which a receiver can drop one.
Run one `work` at a time on a database.
"""

import argparse
import json
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import steps

import tercet

SCRIPTS = Path(__file__).with_name("scripts")
TABLES = """
    CREATE TABLE IF NOT EXISTS workflows (
        id INTEGER PRIMARY KEY, save BLOB, saved_at REAL, wake_at REAL,
        awaited TEXT DEFAULT '[]', steps INTEGER DEFAULT 0, failed INTEGER DEFAULT 0);
    CREATE TABLE IF NOT EXISTS signals (
        workflow INTEGER, name TEXT, value INTEGER, sent_at REAL, PRIMARY KEY (workflow, name));
    CREATE TABLE IF NOT EXISTS lines (workflow INTEGER, process INTEGER, line TEXT);
"""
DUE = """
    SELECT id, save, saved_at, awaited, steps FROM workflows WHERE save IS NOT NULL AND (
        wake_at <= ? OR EXISTS (SELECT 1 FROM signals, json_each(awaited) AS it
                                WHERE workflow = workflows.id AND name = it.value))
"""
Submit = Callable[..., Callable[[], steps.Outcome]]
"""Takes a workflow's id and the arguments of `steps.advance`, and gives a way to its outcome."""


def start(db: sqlite3.Connection, path: Path, given: Any) -> int | None:
    save, now = steps.begin(path, given), time.time()
    with db:
        insert = "INSERT INTO workflows (save, saved_at, wake_at) VALUES (?, ?, ?)"
        return db.execute(insert, (save, now, now)).lastrowid


def signal(db: sqlite3.Connection, workflow: int | None, name: str, value: bool) -> None:
    """It is kept until the workflow waits for it."""
    with db:
        row = workflow, name, value, time.time()
        db.execute("INSERT OR REPLACE INTO signals VALUES (?, ?, ?, ?)", row)


def work(db: sqlite3.Connection, submit: Submit, outbox: str, patience: float) -> None:
    """Take steps until none is due within `patience` seconds."""
    while True:
        begun = [begin_step(db, submit, outbox, *row) for row in db.execute(DUE, (time.time(),))]
        for workflow, now, used, outcome in begun:
            commit(db, workflow, now, used, outcome())
        (soonest,) = db.execute("SELECT min(wake_at) FROM workflows").fetchone()
        if not begun:
            if soonest is None or soonest - time.time() > patience:
                return
            time.sleep(min(max(soonest - time.time(), 0), 0.2))


def begin_step(db: sqlite3.Connection, submit: Submit, outbox: str, *row: Any) -> tuple[Any, ...]:
    workflow, save, saved_at, awaited, count = row
    sent = db.execute("SELECT name, value, sent_at FROM signals WHERE workflow = ?", (workflow,))
    first = sorted((at, name, value) for name, value, at in sent if name in json.loads(awaited))[:1]
    # A signal counts from when it was sent, though no runner was there to take it.
    now = max(first[0][0] if first else time.time(), saved_at)
    signals = {name: bool(value) for _, name, value in first}
    last, name = steps.Outcome(save, None, [], []), f"{workflow}.{count + 1}"
    return workflow, now, signals, submit(workflow, last, now - saved_at, signals, name, outbox)


def commit(
    db: sqlite3.Connection, workflow: int, now: float, used: dict[str, bool], done: steps.Outcome
) -> None:
    wake_at = None if done.due is None else now + done.due
    with db:
        db.execute(
            "UPDATE workflows SET save = ?, saved_at = ?, wake_at = ?, awaited = ?, failed = ?,"
            " steps = steps + 1 WHERE id = ?",
            (done.save, now, wake_at, json.dumps(done.signals), done.failed, workflow),
        )
        for name in used:
            db.execute("DELETE FROM signals WHERE workflow = ? AND name = ?", (workflow, name))
        for line in done.lines:
            db.execute("INSERT INTO lines VALUES (?, ?, ?)", (workflow, done.process, line))
    for line in "\n".join(done.lines).splitlines():
        print(f"{workflow}: {line if line.isprintable() else repr(line)}")


@contextmanager
def in_this_process() -> Iterator[Submit]:
    yield lambda workflow, *args: lambda: steps.advance(*args)


@contextmanager
def on_dask(address: str | None) -> Iterator[Submit]:
    """Each step goes to the next worker, which fetches the save from the one before.

    A step is tied to its worker, so Dask never does it again elsewhere. If one is lost, restart.
    """
    from distributed import Client

    local = {} if address else {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(address, **local) as client:
        client.upload_file(steps.__file__)
        names, held = sorted(client.nthreads()), {}

        def submit(workflow: int, last: steps.Outcome, *args: Any) -> Callable[[], steps.Outcome]:
            earlier, workers = held.get(workflow) or (last, cycle(names))
            future = client.submit(
                steps.advance, earlier, *args, workers=[next(workers)], pure=False
            )
            held[workflow] = future, workers

            def outcome() -> steps.Outcome:
                done: steps.Outcome = future.result()
                if done.save is None:
                    del held[workflow]
                return done

            return outcome

        yield submit


def main() -> None:
    parser = argparse.ArgumentParser(description="A runner of workflows.")
    parser.add_argument("--db", type=Path, default=Path("workflows.db"))
    parser.add_argument("--dask", action="store_true", help="run the steps on Dask's workers")
    parser.add_argument("--scheduler", help="the address of a Dask cluster that is not local")
    commands = parser.add_subparsers(dest="command")
    starting, signalling = commands.add_parser("start"), commands.add_parser("signal")
    starting.add_argument("script", type=Path)
    starting.add_argument("given", type=json.loads, help="what its `Run` gets, as JSON")
    signalling.add_argument("workflow", type=int)
    signalling.add_argument("name")
    signalling.add_argument("value", choices=["true", "false"])
    commands.add_parser("work").add_argument(
        "--patience", type=float, default=2, help="end when nothing is due for so many seconds"
    )
    options = parser.parse_args()
    with closing(sqlite3.connect(options.db)) as db:
        db.executescript(TABLES)
        if options.command == "start":
            print(start(db, options.script, options.given))
        elif options.command == "signal":
            signal(db, options.workflow, options.name, options.value == "true")
        else:
            if options.command is None:
                claim = start(db, SCRIPTS / "expense.scs", {"who": "Ada", "amount": 900})
                start(db, SCRIPTS / "welcome.bas", "Bo")
                signal(db, claim, "manager", True)
            outbox = str(options.db.resolve().with_suffix(".outbox"))
            with on_dask(options.scheduler) if options.dask else in_this_process() as submit:
                work(db, submit, outbox, getattr(options, "patience", 2))
            waiting = "SELECT id, awaited, length(save) FROM workflows WHERE save IS NOT NULL"
            for workflow, awaited, size in db.execute(waiting):
                print(f"{workflow} waits for {awaited}, in a save of {size:,} bytes")


if __name__ == "__main__":
    try:
        main()
    except tercet.Error as error:
        sys.exit(error.render())
