"""Each example with a NAME.out beside it prints just that. NAME.args holds any further options."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tercet.languages import SUFFIXES
from tests.harness import command

FOLDER = Path(__file__).parents[1] / "examples"
OUTPUTS = sorted(FOLDER.rglob("*.out"))


@pytest.mark.parametrize("backend", ["python", "auto"])
@pytest.mark.parametrize("output", OUTPUTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_example_prints_what_is_beside_it(output, backend, tmp_path):
    (script,) = (path for path in map(output.with_suffix, SUFFIXES) if path.exists())
    options = output.with_suffix(".args")
    extra = shlex.split(options.read_text(encoding="utf-8")) if options.exists() else []
    # In a copy, so that it neither leaves files behind nor finds those of an earlier run.
    home = shutil.copytree(
        output.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*.data")
    )
    done = command("run", script.name, "--virtual-time", "--backend", backend, *extra, folder=home)
    assert done[:2] == (0, output.read_text(encoding="utf-8"))
    assert done.stderr.startswith("note: The run ended") if "--for" in extra else not done.stderr


def test_every_language_has_such_an_example():
    found = {name for end, name in SUFFIXES.items() for o in OUTPUTS if o.with_suffix(end).exists()}
    assert found == set(SUFFIXES.values())


@pytest.mark.parametrize("saved", [b"%s", b"\xef\xbb\xbf%s\r\n"])
def test_the_orders_tool_reads_standard_input_and_its_arguments(saved):
    tool = FOLDER / "scscript/orders/summary.scs"
    done = subprocess.run(
        [sys.executable, "-m", "tercet", "run", tool, "--", "--by", "k", "--json"],
        input=saved % '[{"k": "ö", "total": 2},\r\n{"k": false}, {"k": "ö", "total": 1}]'.encode(),
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == [
        {"key": "ö", "count": 2, "sum": 3},
        {"key": False, "count": 1, "sum": 0},
    ]
