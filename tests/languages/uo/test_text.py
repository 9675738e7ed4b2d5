"""The text functions work in pieces. Each must agree with Python wherever the pieces are cut."""

import random
import re

import pytest

import tercet
from tercet.library.text import CHUNK

SOURCE = """
Function Searched(text, search, start)
    Dim results[3]
    results[0] = InStr(start, text, search)
    results[1] = InStrRev(text, search)
    results[2] = Replace(text, search, "<>")
    results[3] = StrComp(text, Left(text, start) & search)
    Return results
End Function
Function Words(text, delimiter, index)
    Dim results[2]
    results[0] = GetWordCount(text, delimiter)
    results[1] = GetWord(text, index, delimiter)
    results[2] = Trim(text)
    Return results
End Function
Function Recased(text)
    Return CStr(Len(text)) & UCase(text)
End Function
"""
SIZES = [0, 1, 255, 256, 257, 1281, 4096, 4097, CHUNK - 1, CHUNK, CHUNK + 5, 3 * CHUNK]


@pytest.fixture(scope="module")
def script():
    with tercet.Engine(backend="python") as engine:
        yield engine.load(engine.compile(SOURCE, "uo"))


@pytest.mark.parametrize("size", SIZES)
def test_searches_agree_with_python(script, size):
    rng = random.Random(size)
    for odds in (1, 50, size + 1):
        text = "".join(rng.choices("ab", [odds, 1], k=size))
        for length in (1, 2, 7, 300):
            at = rng.choice([rng.randrange(size + 1), max(min(size, CHUNK) - length // 2, 0)])
            search = text[at : at + length] or "b"
            start = rng.randrange(1, size + 2)
            other = text[:start] + search
            assert script.call("Searched", text, search, start) == [
                text.find(search, start - 1) + 1,
                text.rfind(search) + 1,
                text.replace(search, "<>"),
                (text > other) - (text < other),
            ]


@pytest.mark.parametrize("size", SIZES[:-1])
def test_words_agree_with_python(script, size):
    rng = random.Random(size)
    for weights in ([5, 1, 1], [5000, 1, 1], [1, 5000, 1]):
        text = "".join(rng.choices("a \t", weights, k=size))
        for delimiter in ("", "a ", "\t"):
            words = list(filter(None, re.split(delimiter or r"\s", text)))
            index = rng.randrange(len(words) + 1)
            wanted = [len(words), [*words, ""][index], text.strip()]
            assert script.call("Words", text, delimiter, index) == wanted


@pytest.mark.parametrize("lead", range(CHUNK - 3, CHUNK + 1))
def test_a_surrogate_pair_survives_the_edge_of_a_piece(script, lead):
    text = "я" * lead + "\U00010437" * 3
    assert script.call("Recased", text) == f"{lead + 6}{text.upper()}"
