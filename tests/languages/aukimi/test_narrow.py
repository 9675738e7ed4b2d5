"""AppGameKit's numbers come out alike from the primitives' functions and from their fast paths."""

import random
from unittest.mock import patch

import pytest

import tercet
from tercet.machine.executable import Executable
from tests.harness import AT_ONCE, BACKENDS

TEXT = """FUNCTION Mix(a#, b#, i, j)
  n = a#
  IF j THEN q = i / j
ENDFUNCTION [a#, a# + b#, a# - b#, a# * b#, a# / b#, a# ^ 2,
  n, i + j, i - j, i * j, q, i ^ 2, i + a#]
"""
EDGES = [
    0.0,
    -0.0,
    0.5,
    1.5,
    -2.5,
    1e-40,
    3e38,
    4e38,
    2.0**31,
    -(2.0**31),
    2.0**31 - 1,
    -1.0,
    4097.0,
]


def results(backend):
    dice = random.Random(1)
    # These lie halfway between two floats of 32 bits.
    ties = [(dice.getrandbits(24) | 1 << 23) + 0.5 for _ in range(12)]
    pool = [*EDGES, *ties, *(dice.uniform(-9, 9) ** 9 for _ in range(12))]
    with patch("tercet.embed.engine.Pace", lambda: AT_ONCE._replace(compilations=2)):
        engine = tercet.Engine(backend=backend)
    with engine:
        script = engine.load(engine.compile(TEXT, "aukimi", name="mix.agc"))
        return [repr(script.call("Mix", *dice.choices(pool, k=4))) for _ in range(400)]


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_tier_rounds_alike(backend):
    with patch.object(Executable, "fast", False):
        expected = results("python")
    assert results(backend) == expected
