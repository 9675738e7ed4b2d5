"""`tercet test`."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.harness import command

ROOT = Path(__file__).parents[2]
BASIC = """\
Sub TestGood()
AssertEqual(2, 1 + 1)
End Sub
Sub testBad()
AssertEqual(3, 1 + 1)
End Sub
Sub Helper()
Assert(0)
End Sub"""
SCRIPTS = {
    "a.bas": BASIC,
    "a.sc": BASIC,
    "a.auk": BASIC.replace("End Sub", "ENDFUNCTION").replace("Sub", "FUNCTION"),
    "a.scs": """\
Function TestGood()() {
AssertEqual(2, 1 + 1);
}
Var TestBad = Function()() {
AssertEqual(3, 1 + 1);
};
Function testHelper()() { Assert(0); }""",
}


@pytest.fixture
def run(tmp_path):
    def run(files, *args):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return command("test", "--backend", "python", *args or ".", folder=tmp_path)

    return run


def verdicts(done):
    return re.findall(r"^(ok|FAILED|ERROR) +(.*)", done.stdout, re.M)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_failure_shows_expected_actual_and_line(run, name, backend):
    done = run({name: SCRIPTS[name]}, name, "--backend", backend)
    assert (done.status, done.stderr) == (1, "")
    assert [(word, test.lower()) for word, test in verdicts(done)] == [
        ("ok", f"{name}: testgood"),
        ("FAILED", f"{name}: testbad"),
    ]
    assert f"{name}:5:1: error: The values differ\n  5 | AssertEqual(3, 1 + 1)" in done.stdout
    assert "  expected: 3\n  actual:   2\n" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("1 passed, 1 failed")


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_file_of_tests_can_be_filtered_checked_and_run(run, name, tmp_path):
    done = run({name: SCRIPTS[name]}, ".", "-k", "GOOD")
    assert (done.status, verdicts(done)) == (0, [("ok", f"{name}: TestGood")])
    assert command("check", name, folder=tmp_path).status == 0
    assert command("run", name, "--entry", "TestGood", folder=tmp_path).status == 0


def test_each_assertion_passes_and_fails(run):
    holding = """
        Assert(2); AssertTrue(-1); AssertFalse(0); AssertEqual([1, {A: 2}], [1.0, {A: 2}]);
        AssertNotEqual("1", 1); AssertNear(1, 1.25, 0.25); AssertContains("b", "abc");
        AssertContains([2], [1, [2]]); AssertContains("A", {A: 0});"""
    failing = {
        'Assert(0, "Why")': "error: Why",
        "AssertFalse(7)": "expected: false\n  actual:   true",
        'AssertEqual("1", 1)': 'expected: "1"\n  actual:   1',
        "AssertEqual({A: [1, 2]}, {A: [1, 5]})": 'at ["A"][1]: 5 instead of 2',
        f'AssertEqual("{"x" * 300}a", "{"x" * 300}b")': 'at character 301: "b" instead of "a"',
        f"AssertEqual([], [{'1,' * 499}1])": "1, 1, ... 500 in all]",
        "AssertNotEqual(1, 1)": "expected: anything but 1",
        "AssertNear(1, 1.5, 0.25)": "expected: 1, give or take 0.25\n  actual:   1.5",
        'AssertContains(1, "1")': "expected: something that holds 1",
        "AssertContains([], {A: 1})": 'actual:   {"A": 1}',
    }
    tests = [
        f"Function Test{n}()() {{ {call}; }}" for n, call in enumerate([holding[:-1], *failing])
    ]
    first, *reports = run({"a.scs": "\n".join(tests)}).stdout.split("FAILED")
    assert first == "ok     a.scs: Test0\n"
    for report, words in zip(reports, failing.values(), strict=True):
        assert words in report


def test_no_handler_hides_a_failure_and_output_is_shown_only_with_one(run):
    text = """
        Sub TestQuiet()
            UO.Print("unseen")
        End Sub
        Sub TestResumed()
            On Error Resume Next
            UO.Print("seen" & Chr(27))
            Assert(0)
        End Sub
        Sub Other()
            Throw "in another sub"
        End Sub
        Sub TestAlongside()
            UO.Exec("Other")
            Wait(10)
        End Sub"""
    done = run({"a.bas": text})
    assert [word for word, _ in verdicts(done)] == ["ok", "FAILED", "FAILED"]
    assert "It printed:\n    seen\\x1b\n" in done.stdout
    assert "error: in another sub" in done.stdout
    assert "unseen" not in done.stdout


def test_each_test_has_fresh_globals_clock_world_and_files(run, tmp_path):
    test = """
        Sub Test{}()
            M.count += 1
            AssertEqual(1, M.count)
            AssertEqual(0, Now())
            AssertEqual(100, UO.Life)
            AssertEqual(0, JsonLoad("n.json"))
            UO.World.Set("life", 1)
            JsonSave("n.json", 5)
            Wait(3600000)
        End Sub"""
    text = "Module M\nPublic Dim count = 0\nEnd Module" + test.format("A") + test.format("B")
    done = run({"a.bas": text, "n.json": "0"})
    assert (done.status, len(verdicts(done))) == (0, 2), done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.bas", "n.json"]


@pytest.mark.parametrize("body", ["", "Wait(10)", "UO.GetX()"])
def test_an_endless_test_fails_and_the_next_one_runs(run, body):
    text = f"Sub TestA()\nWhile 1\n{body}\nWend\nEnd Sub\nSub TestB()\nEnd Sub"
    done = run({"a.bas": text}, ".", "--timeout", 0.2)
    assert (done.status, [word for word, _ in verdicts(done)]) == (1, ["FAILED", "ok"])
    assert "time limit of 0.2 s" in done.stdout


def test_the_default_limits_are_on(run):
    done = run({"a.scs": 'Function TestA()() { Var S = "x"; While (1) S += S; }'})
    assert "memory limit of 128 MiB" in done.stdout


def test_the_world_is_the_scripts_own_or_its_folders_or_the_one_given(run):
    test = "sub TestName()\nAssertEqual('{}', UO.GetName())\nend sub".format
    world = 'character.name = "{}"'.format
    files = {"a.sc": test("A"), "a.toml": world("A"), "b.sc": test("W"), "world.toml": world("W")}
    done = run(files | {"sub/c.sc": test("Player")}, ".", "--trace")
    assert (done.status, len(verdicts(done))) == (0, 3)
    assert done.stderr.startswith('a.sc: TestName\n0:00:00.000  UO.GetName() = "A"  [a.sc:2]\n')
    assert run({}, "b.sc", "--world", "a.toml").status == 1
    done = run({"a.toml": "charcter = 1"})
    assert (done.status, [word for word, _ in verdicts(done)]) == (2, ["ERROR", "ok", "ok"])
    assert "a.toml: `charcter` is not a known key" in done.stdout


def test_a_folder_yields_only_each_files_own_tests_and_runs_no_other_script(run):
    files = {
        "lib.bas": "Module M\nSub TestInside()\nEnd Sub\nEnd Module",
        "main.bas": 'Include "lib.bas"\nSub TestMain()\nEnd Sub',
        "endless.scs": "// the latest\nWhile (1) {}",
        "fragment.scs": "Latest(",
        ".hidden/a.bas": BASIC,
    }
    done = run(files)
    assert done.status == 0
    assert verdicts(done) == [("ok", "lib.bas: M.TestInside"), ("ok", "main.bas: TestMain")]
    assert run({}, "fragment.scs").status == 3
    done = run({}, "endless.scs")
    assert (done.status, "There are no tests" in done.stderr) == (2, True)


def test_a_broken_file_is_reported_with_the_rest_in_junit_too(run, tmp_path):
    noisy = 'Sub TestNoisy()\nUO.Print("<&" & Chr(1))\nThrow Chr(2)\nEnd Sub'
    done = run({"a.bas": "Sub TestX(", "b.bas": BASIC, "c.bas": noisy}, ".", "--junit", "r.xml")
    assert done.status == 3
    assert "1 passed, 2 failed, 1 file could not be tested" in done.stdout
    root = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "2"]
    message = root.find(".//*[@name='testBad']/failure").get("message")
    assert message == "b.bas:5:1: The values differ: expected 3, actual 2"
    assert root.findtext(".//*[@name='TestNoisy']/system-out") == "<&\\x01"
    assert run({}, ".", "--junit", "b.bas").status == 2
    assert (tmp_path / "b.bas").read_text() == BASIC


def test_an_aukimi_task_may_wait_and_has_a_game(run):
    text = "TASK TestA()\nCreateSprite(1, 0)\nWait(60)\nAssert(GetSpriteExists(1))\nENDTASK"
    assert verdicts(run({"a.auk": text})) == [("ok", "a.auk: TestA")]


def test_the_examples_pass():
    done = command("test", "--backend", "python", "--timeout", 60, ROOT / "examples" / "ultima")
    assert (done.status, len(verdicts(done))) == (0, 12)


def test_the_docs_show_what_their_example_prints(run):
    page = (ROOT / "docs" / "testing.md").read_text(encoding="utf-8")
    script, shown = re.search(r"```scscript\n(.*?)```.*?```text\n(.*?) \(\d", page, re.S).groups()
    assert run({"shop.scs": script}).stdout.startswith(shown)
