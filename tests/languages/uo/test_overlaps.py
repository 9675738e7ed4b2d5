"""Subs of openers and closers in any order, against an interpreter that goes line by line."""

from random import Random

import pytest

import tercet

SORTS = {"if": "endif", "while": "wend", "repeat": "until"}


def shuffled_lines(random):
    """Every opener comes before its closer, and a stray `else` makes sure that none nests."""
    lines = []
    for _ in range(random.randint(2, 5)):
        opener = random.choice(list(SORTS))
        start = random.randint(0, len(lines))
        lines.insert(random.randint(start, len(lines)), SORTS[opener])
        lines.insert(start, opener)
    return ["else", "endif", *lines]


def interpret(lines, most):
    def partner(at, step):
        depth = 0
        other = SORTS.get(lines[at]) or next(k for k, v in SORTS.items() if v == lines[at])
        for k in range(at, len(lines) if step > 0 else -1, step):
            depth += (lines[k] == lines[at]) - (lines[k] == other)
            if not depth:
                return k
        raise AssertionError(lines)

    trail, at = [], 1
    while at < len(lines) and len(trail) < most:
        word, true = lines[at], len(trail) % 3 != 0
        if word == "wend":
            at = partner(at, -1)
            continue
        if word in ("if", "while", "until") and not true:
            at = partner(at, -1 if word == "until" else 1)
        trail.append(str(at))
        at += 1
    return trail


@pytest.mark.parametrize("backend", ["python", "native"])
def test_blocks_in_any_order_run_line_by_line(backend):
    test = "n - 3 * Fix(n / 3)"
    spelt = {"if": f"if {test} then", "while": f"while {test}", "until": f"until {test}"}
    for seed in range(60):
        lines, printed = shuffled_lines(Random(seed)), []
        note = "if n == 40 then\nreturn\nendif\nn = n + 1\nuo.print('{}')\n"
        body = "".join(f"{spelt.get(w, w)}\n{note.format(at)}" for at, w in enumerate(lines))
        with tercet.Engine(backend=backend, output=printed.append) as engine:
            source = f"sub main()\nvar n = 0\n{body}end sub"
            engine.load(engine.compile(source, "injection")).call("main")
        assert printed == interpret(lines, 40), source
