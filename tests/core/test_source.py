"""Positions, diagnostics and the helpers that the parsers share."""

import sys

import pytest

from tercet.source.diagnostics import Abandoned, Report, nearest
from tercet.source.limits import MAX_CHAIN, MAX_ERRORS, MAX_NESTING
from tercet.source.parser import Parser
from tercet.source.recursion import TooDeepError, frames_left, recursive
from tercet.source.scanner import END, STRAY, Scanner
from tercet.source.text import Source, Span, printable

SCANNER = Scanner({"number": r"\d+", "+": r"\+", "*": r"\*", "(": r"\(", ")": r"\)"}, skip=" ")


class Calculator(Parser):
    def __init__(self, text):
        super().__init__(SCANNER.tokens(Source("sum", text)), Report())

    def expression(self):
        return self.binary({"+": 1, "*": 2}, self.operand, lambda op, a, b: f"({a}{op.value}{b})")

    def operand(self):
        if not self.accept("("):
            return self.expect("number").value
        inner = self.nested(self.expression)
        self.expect(")")
        return inner


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_positions_do_not_depend_on_line_ends_or_a_mark(line_end):
    source = Source("a", f"\ufeffone{line_end}дв😀 two")
    span = Span(source, source.text.index("two"), len(source.text))
    assert (repr(span), span.text, source.line(2)) == ("a:2:5", "two", "дв😀 two")


def test_the_scanner_names_what_fits_no_pattern():
    kinds = [token.kind for token in SCANNER.tokens(Source("a", " 1 ? + "))]
    assert kinds == ["number", STRAY, "+", END]


def test_operators_bind_by_power_and_group_to_the_left():
    assert Calculator("1+2*3*4+5").expression() == "((1+((2*3)*4))+5)"


@pytest.mark.parametrize(
    ("write", "limit"),
    [(lambda n: "(" * n + "1" + ")" * n, MAX_NESTING), (lambda n: "1" + "+1" * n, MAX_CHAIN)],
)
def test_a_limit_on_depth_holds_at_its_edge(write, limit):
    assert "1" in Calculator(write(limit)).expression()
    with pytest.raises(Abandoned):
        Calculator(write(limit + 1)).expression()


def test_deep_recursion_leaves_the_recursion_limit_alone():
    @recursive
    def down(levels):
        return sys.getrecursionlimit() if levels == 0 else down(levels - 1)

    assert down(5000) == sys.getrecursionlimit()
    with pytest.raises(TooDeepError):
        down(30_000)


def test_each_frame_leaves_one_fewer():
    assert (lambda: frames_left() + 1)() == frames_left()


def test_a_report_says_each_thing_once_and_gives_up_on_noise():
    report, source = Report(), Source("a", "\n" * MAX_ERRORS)
    for start in [*range(MAX_ERRORS - 1)] * 2:
        report.error("syntax", "No", Span(source, start, start))
    assert len(report.diagnostics) == MAX_ERRORS - 1
    with pytest.raises(Abandoned):
        report.error("other", "No", Span(source, 0, 0))


def test_a_hint_is_given_only_for_a_near_name():
    assert (nearest("consol", ["Console", "Len"]), nearest("zzz", ["Console"])) == ("Console", None)


def test_control_characters_are_spelt_out():
    assert printable("é\x1b[2J\u202e") == "é\\x1b[2J\\u202e"
