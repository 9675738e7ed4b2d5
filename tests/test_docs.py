"""The docs tell the truth: examples print what they say, links lead somewhere, lists are current.

An example is a fenced block tagged `python` or with a language's name, followed directly by one
tagged `output`. A block tagged `repl` is a session at the prompt.
"""

import io
import re
import runpy
from pathlib import Path

import pytest

from tercet.languages import NAMES
from tests.harness import SUFFIXES, command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BODY = r"((?:(?!```).*\n)*)```"


def blocks(pattern):
    return [
        pytest.param(*match.groups(), id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for page in PAGES
        for text in [page.read_text(encoding="utf-8")]
        for match in re.finditer(pattern, text, re.M)
    ]


def prose(page):
    return re.sub(rf"^```.*\n{_BODY}", "", page.read_text(encoding="utf-8"), flags=re.M)


@pytest.mark.parametrize(
    ("language", "code", "output"),
    blocks(rf"^```({'|'.join(NAMES)})\n{_BODY}\n+```output\n{_BODY}"),
)
def test_a_script_prints_what_the_page_says(language, code, output, tmp_path):
    name = f"main{SUFFIXES[language]}"
    (tmp_path / name).write_text(code, encoding="utf-8")
    options = ["--virtual-time", "--backend", "python", "--timeout", "30"]
    done = command("run", name, *options, folder=tmp_path)
    assert (done.status, done.stdout.rstrip("\n")) == (0, output.rstrip("\n")), done.stderr


@pytest.mark.parametrize(("code", "output"), blocks(rf"^```python\n{_BODY}\n+```output\n{_BODY}"))
def test_a_host_prints_what_the_page_says(code, output, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out == output


@pytest.mark.parametrize("transcript", blocks(rf"^```repl\n{_BODY}"))
def test_the_prompt_answers_as_the_page_says(transcript, monkeypatch):
    language = transcript.partition(">")[0]
    typed = re.compile(rf"^(?:{language}>| *\.\.\.) ?(.*\n)", re.M)
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(typed.findall(transcript))))
    done = command("repl", language, "--virtual-time", "--backend", "python")
    assert done == (0, typed.sub("", transcript), "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_relative_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s:]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    folder = ROOT / "docs" / "library"
    committed = {page.name: page.read_text(encoding="utf-8") for page in folder.glob("*.md")}
    made = runpy.run_path(str(folder / "generate.py"))["pages"]()
    assert committed == made, "run `python docs/library/generate.py`"
