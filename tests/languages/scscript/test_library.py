"""The library functions that work in batches agree with Python's own, across the batches' edges."""

import random

import pytest

import tercet
from tercet.languages.scscript import SCSCRIPT
from tercet.languages.scscript.library import arrays, strings
from tercet.library import sorting
from tercet.library import text as texts

SOURCE = """
Var Split = Str.Split, Replace = Str.Replace, Find = Str.Find, Join = Str.Join;
Var Trim = Str.Trim, Upper = Str.Upper, Position = Arr.Find;
Function Sorted(A)() { Arr.Sort(A); Return A; }
"""


@pytest.fixture
def script(monkeypatch):
    for module, constant in [(texts, "CHUNK"), (texts, "SMALL"), (sorting, "_MAX_RUN")]:
        monkeypatch.setattr(module, constant, 5)
    for module, constant in [(strings, "_BATCH"), (arrays, "_BATCH")]:
        monkeypatch.setattr(module, constant, 5)
    with tercet.Engine(backend="python") as engine:
        yield engine.load(engine.compile(SOURCE, lang="scscript"))


def test_strs(script):
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices("aaab é", k=chance.choice([0, 3, 20, 300, 700])))
        part = "".join(chance.choices("aab", k=chance.randint(1, 7)))
        start = chance.randint(0, len(text) + 1)
        assert script.call("Split", text, part) == text.split(part)
        assert script.call("Join", text.split(part), part) == text
        assert script.call("Replace", text, part, "<>") == text.replace(part, "<>")
        assert script.call("Find", text, part, start) == text.find(part, start)
        assert script.call("Upper", text) == text.upper()
        assert script.call("Trim", " " * start + text + "\t" * len(part)) == text.strip()


def test_sorting_is_stable_and_finding_finds_the_first(script):
    chance = random.Random(2)
    for _ in range(200):
        count = chance.choice([2, 6, 17, 40, 300])
        numbers = [chance.choice([int, float])(chance.randint(0, 9)) for _ in range(count)]
        assert repr(script.call("Sorted", numbers)) == repr(sorted(numbers))
        words = ["x" * chance.choice([0, 1, 200]) + str(number) for number in numbers]
        assert script.call("Sorted", words) == sorted(words)
        assert script.call("Position", [*numbers, "end"], "end") == count


def test_sorting_with_nan_loses_nothing(script):
    numbers = [*range(30), *[float("nan")] * 10]
    random.Random(3).shuffle(numbers)
    assert sorted(map(repr, script.call("Sorted", numbers))) == sorted(map(repr, numbers))


def test_every_name_of_the_library_is_described():
    symbols = {symbol.signature: symbol for symbol in SCSCRIPT.library()}
    assert all(symbol.doc for symbol in symbols.values())
    sub = symbols["Str.Sub(s, from, count)"]
    assert (sub.name, sub.parent.name, sub.parameters) == ("Sub", "Str", ("s", "from", "count"))
    assert symbols["Math.Pi"].kind == "constant"


@pytest.mark.parametrize("call", ["Str.Upper(S)", "Str.Trim(S)", 'Str.Split(S, "ΐ")'])
def test_small_results_of_wide_text_are_charged_at_their_size(call, backend):
    source = f"""
        Var S = " " + Str.Join(Arr.New(120, "ΐ😀"), ""), Kept = [];
        Function Fill()() While (True) {{ Arr.Push(Kept, {call}); Show.Line(); }}"""
    limit, lines = 2 << 20, []
    limits = tercet.Limits(memory=limit, seconds=None)
    with tercet.Engine(backend=backend, limits=limits, output=lines.append) as engine:
        script = engine.load(engine.compile(source, lang="scscript"))
        with pytest.raises(tercet.LimitError, match="memory"):
            script.call("Fill")
    # Each result takes 1,000 bytes or more.
    assert 0 < len(lines) * 1000 < 1.5 * limit
