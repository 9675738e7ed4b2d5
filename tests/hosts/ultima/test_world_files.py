"""Reading world files, and `--world` and `--trace` on the command line."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tercet
from tercet.hosts.ultima import Ultima, WorldError, parse_world, read_world
from tests.harness import command

ROOT = Path(__file__).parents[3]
RULE = "[items]\nore = { type = 1 }\n[[rules]]\nat = 1\n[[rules]]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lag = ", "This is not valid TOML."),
        ("lag = " + "9" * 5000, "too many digits"),
        ("lag = " + "[" * 5000, "nested too deeply"),
        ("lag = 0x" + "F" * 5000, "but it is a huge number"),
        ("lag = nan", "`lag` must be a number from 0.001 to 3,600, but it is nan"),
        ("[charactr]", "`charactr` is not a known key. Did you mean `character`?"),
        ("character = 3", "`character` must be a table, but it is 3"),
        ("character.life = true", "`character.life` must be a whole number from 0 to"),
        ("character.life = 120", "`character.life` is above its maximum, 100. Set `str`"),
        ("character.dead = 1", "`character.dead` must be true or false, but it is 1"),
        ("items.ore.amount = 1", "`items.ore` needs the key `type`"),
        ("items.ore.type = '0x19'", "`items.ore.type` must be a whole number from 0 to 65,535"),
        ("items.self.type = 1", "`items.self` has a name that is taken"),
        ("items.12.type = 1", "`items.12` needs a name that starts with a letter"),
        ("items.a = { type = 1, in = 'bakpack' }", '`items.a.in` names "bakpack", which is not'),
        ("items.a = { type = 1, in = 'a' }", "`items.a.in` puts a container inside itself"),
        ("items.a = { type = 1, layer = 'hand' }", "not a layer. Did you mean `Rhand`?"),
        ("items.a = { type = 1, amount = 9999, stacks = false }", "past 10,000 objects"),
        ("character.serial = 5\ncreatures.a.serial = 5", "already the serial of `character`"),
        ("blocked = [1, 2]", "`blocked[1]` must be a pair"),
        ("rules = [" + "{ at = 1 }," * 1001 + "]", "`rules` has more than 1,000 rules"),
        (RULE + "after = 1", "`rules[2]` needs a key that sets it off"),
        (RULE + "use = 'ore'\nevery = 1", "`rules[2]` has both `use` and `every`"),
        (RULE + "use = 'or'", '`rules[2].use` names "or", which is not an item or a creature'),
        (RULE + "every = 0", "`rules[2].every` must be a number from 0.01"),
        (RULE + "at = 1\non = 'ore'", "`rules[2].on` needs an action"),
        (RULE + "at = 1\nrenew = 1", "`rules[2].renew` needs `times`"),
        (RULE + "at = 1\nwho = 'target'", "`rules[2].who` is the target, but the rule has none"),
        (RULE + "at = 1\nadd.ore = 0", "`rules[2].add.ore` must be a whole number from 1"),
        (RULE + "at = 1\nremove.backpack = 1", "`rules[2].remove.backpack` is always there"),
        (RULE + "at = 1\nif.life = 'low'", "`rules[2].if.life` must be a number, or a comparison"),
        (RULE + "at = 1\nchange.dead = 1", "`rules[2].change.dead` is true or false"),
        (RULE + "at = 1\nthen = [{ set.lfe = 1 }]", "`rules[2].then[1].set.lfe` is neither a stat"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(text, message):
    with pytest.raises(WorldError, match=f"^w.toml: .*{re.escape(message)}"):
        parse_world(text, "w.toml")


def test_a_file_may_have_a_mark_and_crlf_but_no_other_encoding(tmp_path):
    path, text = tmp_path / "w.toml", '[character]\r\nname = "Ёж"'
    path.write_bytes(text.encode("utf-8-sig"))
    assert read_world(path).kinds["self"].name == "Ёж"
    for data, message in ((text.encode("cp1251"), "UTF-8"), (b"#" * (1 << 20) + b"\n", "at most")):
        path.write_bytes(data)
        with pytest.raises(WorldError, match=message):
            read_world(path)


def test_a_mutated_world_either_runs_or_is_refused():
    rng, ultima, outcomes = random.Random(1), Ultima(), set()
    texts = [path.read_text() for path in sorted((ROOT / "examples/ultima").glob("*.toml"))]
    values = ["0", "-1", "1.5", "true", '"self"', '"any"', "[]", "{}", "[[]]", "inf", "07:00:00"]
    for _ in range(200):
        text = rng.choice(texts)
        place = rng.choice(list(re.finditer(r'(?<== )(?:"[^"]*"|[-\w.]+|\{[^{}]*\})', text)))
        try:
            plan = parse_world(text[: place.start()] + rng.choice(values) + text[place.end() :])
        except WorldError:
            outcomes.add("refused")
            continue
        with tercet.Engine() as engine:
            ultima.enter(engine, plan)
            for _ in range(30):
                engine.step(1)
        outcomes.add("ran")
    assert outcomes == {"ran", "refused"}


def test_the_world_files_in_the_docs_can_be_read():
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/ultima.md").read_text(), re.S)
    assert [parse_world(block).rules for block in blocks]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "w.toml").write_text('[[rules]]\nevery = 60\njournal = "tick"')
    (tmp_path / "m.sc").write_text(
        "sub main()\nwhile 1\nif UO.InJournal('tick') then\nUO.Print(UO.Timer())\n"
        "UO.DeleteJournal()\nendif\nwait(30000)\nwend\nend sub"
    )
    return lambda *args: command("run", *args, "--backend", "python", folder=tmp_path)


def test_a_world_runs_on_the_virtual_clock_and_reaching_the_time_is_a_normal_end(run, tmp_path):
    given = ("m.sc", "--world", "w.toml", "--for", 130)
    assert run(*given)[:2] == (0, "600\n1200\n")
    traced = run(*given, "--trace")
    assert traced[:2] == (0, "600\n1200\n")
    assert "0:01:00.000    journal: tick\n" in traced.stderr
    assert run(*given, "--trace-file", "t.log")[:2] == (0, "600\n1200\n")
    assert (tmp_path / "t.log").read_text() == traced.stderr.partition("note: ")[0]


def test_bad_usage_is_told_and_loses_nothing(run, tmp_path):
    (tmp_path / "bad.toml").write_text('"\\u001b[2J" = 1')
    (tmp_path / "x.scs").write_text("")
    for args, message in (
        (("m.sc", "--world", "bad.toml"), "bad.toml: `\\x1b[2J` is not a known key"),
        (("m.sc", "--world", "w.toml", "--trace-file", "w.toml"), "would overwrite `w.toml`"),
        (("m.sc", "--trace-file", "m.sc"), "would overwrite `m.sc`"),
        (("m.sc", "--trace-file", "no/t.log"), "Cannot write the trace to `no/t.log`"),
        (("x.scs", "--world", "w.toml"), "not for scscript"),
    ):
        done = run(*args, "--for", 0)
        assert (done.status, message in done.stderr) == (2, True), done.stderr
    assert (tmp_path / "m.sc").read_text().startswith("sub main")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Sub Main()\nReturn uo.life\nEnd Sub", "utf-16"),
        ("Sub Main()\nWith UO\nReturn .Life\nEnd With\nEnd Sub", "utf-8"),
        ('Include "lib.bas"\nSub Main()\nReturn Health()\nEnd Sub', "utf-8"),
    ],
)
def test_a_script_that_names_a_command_anywhere_gets_the_default_world(
    run, tmp_path, text, encoding
):
    (tmp_path / "lib.bas").write_text("Function Health()\nReturn UO.Life\nEnd Function")
    (tmp_path / "m.bas").write_text(text, encoding=encoding)
    assert run("m.bas") == (0, "100\n", "")


def test_a_script_that_only_prints_imports_no_host(tmp_path):
    (tmp_path / "m.bas").write_text("Sub Main()\nUO.Print(1)\nUO.Wait(1)\nEnd Sub")
    words = [sys.executable, "-v", "-m", "tercet", "run", "m.bas"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "1\n"
    assert "tercet.cli.hosts" in done.stderr
    assert "tercet.hosts" not in done.stderr
