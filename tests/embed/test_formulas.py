"""A function that only does sums is called without a task, and nobody can tell but by the time."""

from unittest.mock import patch

import pytest

import tercet
from tercet.embed import porter

PRICES = {
    "uo": "Function Price(n, d)\nReturn n * 3 + d - 3\nEnd Function",
    "aukimi": "FUNCTION Price(n, d)\nENDFUNCTION n * 3 + 12 MOD d",
    "scscript": "Function Price(N, D)() Return N * 3 + 12 % D;",
}


def told(script, call):
    before = script.steps
    try:
        result = repr(call())
    except tercet.RunError as error:
        result = str(error), [(frame.function, frame.line) for frame in error.frames]
    return result, script.steps - before


@pytest.mark.parametrize("language", PRICES)
def test_a_formula_gives_what_a_task_would(language):
    with tercet.Engine() as engine:
        script = engine.load(engine.compile(PRICES[language], language))

        def as_a_task(args):
            task = script.start("Price", *args)
            engine.step(0)
            return task.result

        for args in [
            (2, 5),
            (2.5, 7),
            (2**30, 5),
            (1, 0),
            (2**70, 1),
            ("a", 1),
            (True, 5),
            (1,),
        ] * 3:
            called = told(script, lambda args=args: script.call("Price", *args))
            assert called == told(script, lambda args=args: as_a_task(args))

        with patch.object(porter, "_Awaited", wraps=porter._Awaited) as tasks:
            assert [script.call("Price", n, 5) for n in range(200)] == [*range(2, 602, 3)]
        assert tasks.call_count < 20


def test_a_formula_follows_its_variable_and_a_reload():
    source = "Function F(N)() Return N * {}; Function Swap()() F = Function(N)() Return -N;"
    with tercet.Engine() as engine:
        script = engine.load(engine.compile(source.format(2), "scscript"))
        assert [script.call("F", 4) for _ in range(3)] == [8] * 3
        script.call("Swap")
        assert [script.call("F", 4) for _ in range(3)] == [-4] * 3
        script.reload(engine.compile(source.format(3), "scscript"))
        assert [script.call("F", 4) for _ in range(3)] == [12] * 3
