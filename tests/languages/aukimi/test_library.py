"""Work that is done in parts, or on a fast path, must give what the plain way would."""

import random
import re

import pytest

import tercet
from tercet.library import sorting
from tercet.library import text as texts
from tercet.machine.executable import Executable
from tests.generators.aukimi import generate
from tests.harness import run


def reverse_search(text, part, last):
    return text.rfind(part, 0, last - 1 + len(part)) + 1 if last else 0


def tokens(text, separators):
    return [token for token in re.split(f"[{separators}]", text) if token]


ORACLES = {
    "FindString(t, p, 0, n)": lambda t, p, n: t.find(p, max(n - 1, 0)) + 1,
    "FindString(t, p, 1, n)": lambda t, p, n: t.lower().find(p.lower(), max(n - 1, 0)) + 1,
    "FindStringReverse(t, p, 0, n)": reverse_search,
    "FindStringReverse(t, p)": lambda t, p, n: t.lower().rfind(p.lower()) + 1,
    "FindStringCount(t, p, 0, n)": lambda t, p, n: t.count(p, max(n - 1, 0)),
    'ReplaceString(t, p, "<>", n - 1)': lambda t, p, n: t.replace(p, "<>", n - 1),
    "TrimString(t, p)": lambda t, p, n: t.strip(p),
    "StripString(t, p)": lambda t, p, n: re.sub(f"[{p}]", "", t),
    "Upper(t)": lambda t, p, n: t.upper(),
    "CountStringTokens(t, p)": lambda t, p, n: len(tokens(t, p)),
    "GetStringToken(t, p, n + 1)": lambda t, p, n: "".join(tokens(t, p)[n : n + 1]),
    "GetStringToken2(t, p, n + 1)": lambda t, p, n: "".join(t.split(p)[n : n + 1]),
}


@pytest.mark.parametrize("call", ORACLES)
def test_against_the_plain_way(call, monkeypatch):
    monkeypatch.setattr(texts, "CHUNK", 512)
    monkeypatch.setattr(texts, "_MAX_HEAD", 3)
    rng = random.Random(call)
    with tercet.Engine(backend="python") as engine:
        script = engine.load(engine.compile(f"FUNCTION F(t, p, n)\nENDFUNCTION {call}", "aukimi"))
        for _ in range(150):
            weights = rng.choice([(1, 1, 1, 1), (60, 1, 1, 1)])
            text = "".join(rng.choices("aAbé", weights, k=rng.choice([0, 1, 7, 300, 1500])))
            part = "".join(rng.choices("aAbé", k=rng.randint(1, 6)))
            number = rng.choice([0, 1, 2, rng.randrange(len(text) + 2)])
            assert script.call("F", text, part, number) == ORACLES[call](text, part, number)


def test_sorting_in_runs_is_stable(monkeypatch):
    monkeypatch.setattr(sorting, "_MAX_RUN", 4)
    source = """
        TYPE Row : rank : serial : ENDTYPE
        FUNCTION F(rows AS Row[])
          rows.sort()
        ENDFUNCTION rows"""
    rng = random.Random(1)
    with tercet.Engine(backend="python") as engine:
        script = engine.load(engine.compile(source, "aukimi"))
        for count in range(60):
            ranks = rng.choice([[1, 2, 3], range(50), "abc"])
            rows = [{"rank": rng.choice(ranks), "serial": serial} for serial in range(count)]
            assert script.call("F", rows) == sorted(rows, key=lambda row: row["rank"])


def test_nan_sorts_last():
    source = "a = [2, 0 / 0, 1 / 0, 1]\na.sort()\nConsole(a)"
    assert run(source, "aukimi").output == "[1, 2, Infinity, NaN]\n"


def test_fast_paths_give_the_results_and_steps_of_their_functions(monkeypatch, seeds=range(40)):
    quick = [run(generate(seed), "aukimi").summary for seed in seeds]
    monkeypatch.setattr(Executable, "fast", False)
    for seed, summary in zip(seeds, quick, strict=True):
        assert run(generate(seed), "aukimi").summary == summary, seed
