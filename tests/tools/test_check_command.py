"""`tercet check`: files and folders, its reports, and `--fix`."""

import json
import os

import pytest

from tercet.tools.check import fixing
from tests.harness import command

BROKEN = '// Привет, мир! Это проверка\nShow.Line("Добрый вечер")\nShow.Line(2)\n\nShow.Line(3);'
MENDED = BROKEN.replace('")\n', '");\n').replace("(2)", "(2);")


def test_folder_is_walked_and_status_tells_the_worst(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / ".hidden").mkdir()
    (tmp_path / ".hidden/bad.scs").write_text("(")
    (tmp_path / "notes.txt").write_text("(")
    (tmp_path / "good.AUK").write_text("Console(1)")
    assert command("check", ".", folder=tmp_path) == (0, "", "Checked 1 file: nothing to report.\n")
    (tmp_path / "sub/idle.scs").write_text("Var Idle;")
    done = command("check", ".", "sub", folder=tmp_path)
    assert done.status == 0
    assert done.stderr.count("sub/idle.scs:1:5: warning: The variable `Idle` is never used") == 1
    assert command("check", ".", "--strict", folder=tmp_path).status == 1
    (tmp_path / "sub/bad.scs").write_text("Show.Line(1)")
    done = command("check", ".", folder=tmp_path)
    assert done.status == 3
    assert done.stderr.endswith("Checked 3 files: 1 error, 1 warning. --fix would mend 1.\n")


def test_bad_usage(tmp_path):
    (tmp_path / "notes.txt").write_text("Console(1)")
    for args, words in [(["."], "no scripts"), (["notes.txt"], "--lang"), (["gone"], "not exist")]:
        done = command("check", *args, folder=tmp_path)
        assert (done.status, words in done.stderr) == (2, True)
    assert command("check", "notes.txt", "--lang", "aukimi", folder=tmp_path).status == 0


def test_json(tmp_path):
    (tmp_path / "a.scs").write_text('Show.Line("я😀")', encoding="utf-8")
    (tmp_path / "b.scs").write_bytes(b"\xff\xff")
    done = command("check", ".", "--format", "json", "--encoding", "utf-8", folder=tmp_path)
    first, second = json.loads(done.stdout)
    assert (done.status, second["code"]) == (3, "encoding")
    assert (first["file"], first["severity"], first["code"]) == (
        "a.scs",
        "error",
        "missing-semicolon",
    )
    place = {"file": "a.scs", "line": 1, "column": 16, "end_line": 1, "end_column": 16}
    assert first["fix"] == {
        "message": "Add `;`",
        "safe": True,
        "edit": place | {"replacement": ";"},
    }


def test_included_file_is_judged_and_fixed_once_as_a_part(tmp_path):
    (tmp_path / "a_part.auk").write_text("FUNCTION Part()\n Whole()\n EXIT FUNCTION\nENDFUNCTION")
    for name in ("one", "two"):
        text = '#include "a_part.auk"\nFUNCTION Whole()\nENDFUNCTION\nPart()'
        (tmp_path / f"{name}.auk").write_text(text)
    found = json.loads(command("check", ".", "--format", "json", folder=tmp_path).stdout)
    assert [(each["file"], each["code"]) for each in found] == [("a_part.auk", "split-keyword")]
    done = command("check", ".", "--fix", folder=tmp_path)
    assert done == (0, "", "Checked 3 files: nothing to report. Fixed 1.\n")
    assert "\n EXITFUNCTION\n" in (tmp_path / "a_part.auk").read_text()


@pytest.mark.parametrize("ends", [["\n"], ["\r\n"], ["\r"], ["\r\n", "\n"]])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1251"), *[("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be")]],
)
def test_fix_changes_no_other_byte(tmp_path, mark, encoding, ends):
    def saved(text):
        *lines, last = text.split("\n")
        ended = (line + ends[number % len(ends)] for number, line in enumerate(lines))
        return "".join([mark, *ended, last]).encode(encoding)

    path = tmp_path / "a.scs"
    path.write_bytes(saved(BROKEN))
    path.chmod(0o750)
    assert command("check", path, "--fix").status == 0
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(MENDED), 0o750)


def test_fix_keeps_a_link_and_leaves_guesses_alone(tmp_path):
    (tmp_path / "real.scs").write_text("Var Total = 1\nShow.Line(Totl);")
    (tmp_path / "link.scs").symlink_to("real.scs")
    assert command("check", "link.scs", "--fix", folder=tmp_path).status == 3
    assert (tmp_path / "link.scs").is_symlink()
    assert (tmp_path / "real.scs").read_text() == "Var Total = 1;\nShow.Line(Totl);"


def test_failed_fix_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.scs").write_text(BROKEN, encoding="utf-8")
    monkeypatch.setattr(os, "replace", full)
    done = command("check", "a.scs", "--fix", folder=tmp_path)
    assert (done.status, "Cannot fix `a.scs`: No space left" in done.stderr) == (3, True)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [BROKEN]


def test_file_that_changed_meanwhile_is_not_fixed(tmp_path):
    path = tmp_path / "a.scs"
    path.write_text("newer")
    with pytest.raises(fixing.UnfixableError, match="changed"):
        fixing.rewrite(fixing.Source(str(path), "older"), [fixing.Edit(0, 1, "")], None)
    assert path.read_text() == "newer"
