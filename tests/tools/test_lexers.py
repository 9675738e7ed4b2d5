from pathlib import Path

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Error

from tercet.languages import NAMES, SUFFIXES, language_named
from tercet.tools.highlighting import classify

EXAMPLES = [p for p in (Path(__file__).parents[2] / "examples").rglob("*") if p.suffix in SUFFIXES]


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("uo", "dim s = Len('a') # c",
         "keyword name operator builtin punctuation string punctuation comment"),
        ("uo", "' c\nUO.Print(0xFF, .hp ?",
         "comment builtin punctuation number punctuation name error"),
        ("injection", 'x.1 = "two\nlines" ; c', "name operator string comment"),
        ("aukimi", "#constant end$ $FF rem c", "directive name number comment"),
        ("aukimi", "If Str$(1.5) /* open",
         "keyword builtin punctuation number punctuation comment"),
        ("scscript", "If if /* a\nb */ Math.Pi 'c'",
         "keyword name comment comment builtin punctuation name string"),
    ],
)  # fmt: skip
def test_classes(language, text, wanted):
    found = [class_ for _, _, class_ in classify(language_named(language), text)]
    assert [class_ for class_ in found if class_ != "space"] == wanted.split()


@pytest.mark.parametrize("language", NAMES)
def test_no_text_is_lost(language):
    text = "\ufeffa\r\n  // b \r\"c\x0c😀\n\n \t\n/* \u2028 \ud800 \x00 ' #"
    for end in range(len(text) + 1):
        tokens = list(get_lexer_by_name(language).get_tokens_unprocessed(text[:end]))
        assert "".join(value for _, _, value in tokens) == text[:end]


def test_the_examples_hold_no_error_token():
    for path in EXAMPLES:
        tokens = get_lexer_by_name(SUFFIXES[path.suffix]).get_tokens(path.read_bytes())
        assert [value for kind, value in tokens if kind is Error] == [], path


def test_a_suffix_finds_its_lexer_unless_another_language_had_it():
    assert get_lexer_for_filename("a.auk").name == "aukimi"
    assert get_lexer_for_filename("a.scs").name == "scscript"
    assert get_lexer_for_filename("a.bas").name != "uo"
