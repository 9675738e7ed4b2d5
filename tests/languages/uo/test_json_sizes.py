"""Short and long JSON take different ways, to the same results and errors."""

import re

import pytest

from tests.machine.test_library_paths import outcomes

SOURCE = """Function Run(text, indented)
    Return JsonStringify(JsonParse(text), indented)
End Function"""


@pytest.mark.parametrize(
    "text",
    [
        '{"a":[1,-0,2.5,3.0,-0.0,1e-7,1e15,4294967296],"b":{},"c":[true,false,null]}',
        "[1,2.5,3.0,4294967296,[]]",
        '["plain"]',
        '{"a+b":"<é\\n\\u007f\\ud83d\\ude00"}',
        '["\\ud83d"]',
        '{"a":1,"a":2}',
        "9007199254740992",
        "9" * 400,
        "[NaN]",
        "[" * 64 + "]" * 64,
        "[" * 65 + "]" * 65,
    ],
)
def test_the_length_of_the_text_and_the_indenting_change_nothing_else(text):
    rows = [[text, 0], [text + " " * 700, 0], [text, 1]]
    short, long, indented = (result for _, result, _ in outcomes(SOURCE, "uo", rows, "python"))
    assert short == long
    assert re.sub(r" |\\n", "", indented) == re.sub(r" |\\n", "", short)
