"""`--help`, and completion in a shell."""

import re
import shlex
import sys

import click
import pytest
from click.shell_completion import ShellComplete

from tercet import cli
from tests.harness import command


@pytest.mark.parametrize("name", ["", *cli.COMMANDS])
def test_help_has_examples_whose_commands_and_options_exist(name):
    done = command(*name.split(), "--help")
    examples = re.findall(r"^ +(?:.*\| )?tercet (\w.*?)(?:  .*)?$", done.stdout, re.M)
    assert examples
    for example in examples:
        first, *words = shlex.split(example.partition(" -- ")[0])
        found = cli.tercet.get_command(click.Context(cli.tercet), first)
        known = {option for parameter in found.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= {*known, "--help"}


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("re", ["replay", "repl"]),
        ("repl sc", ["scscript"]),
        ("run --lang au", ["aukimi"]),
        ("run --virt", ["--virtual-time"]),
        ("run m", ["main.auk", "mine.BAS", "mods/"]),
        ("run mo", ["<dir>"]),
        ("run mods/", ["mods/a.scs"]),
        ("run two", ["<file>"]),
        ("run --api untouched:api ma", ["main.auk"]),
    ],
)
def test_completion(typed, wanted, tmp_path, monkeypatch):
    (tmp_path / "mods").mkdir()
    for name in ("main.auk", "main.out", "mine.BAS", "mods/a.scs", "two words.sc", "untouched.py"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    *words, last = typed.split()
    items = ShellComplete(cli.tercet, {}, "tercet", "").get_completions(words, last)
    assert [item.value if item.type == "plain" else f"<{item.type}>" for item in items] == wanted
    assert "untouched" not in sys.modules
