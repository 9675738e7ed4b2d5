"""Alters saves token by token, mends their checksums, and runs what is accepted.

For a long run: `python -m tests.saving.altering FIRST COUNT`.
"""

import faulthandler
import random
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import tercet
from tercet.embed.saving import envelope
from tests.saving import world
from tests.saving.moving import TIERS

LIMITS = tercet.Limits(seconds=1, memory=4 << 20, steps=100_000, tasks=20, output=100_000)
ODD = [None, True, False, 0, 1, -1, 2, 255, 2**31, 2**57, 2**63 - 1, -(2**63), 2**64 - 1, b""]
ODD += [0.0, -1.0, 1e300, float("inf"), float("nan"), "", "secret", "\ud800", "é" * 50]


@cache
def corpus():
    paths = sorted(Path(__file__).with_name("corpus").glob("*.save"))
    return [[*envelope.opened(path.read_bytes())] for path in paths]


def altered(seed):
    dice = random.Random(seed)
    tokens = [*dice.choice(corpus())]
    references = [at for at, token in enumerate(tokens) if type(token) is bytes]
    for _ in range(dice.choice((1, 1, 1, 2, 3))):
        at = dice.choice(references) if dice.random() < 0.5 else dice.randrange(5, len(tokens))
        alike = [each for each in tokens if type(each) is type(tokens[at])]
        tokens[at] = dice.choice(alike if dice.random() < 0.7 else ODD)
    return envelope.sealed([envelope.packed(tokens)])


def outcome(seed):
    tier = TIERS[2 if seed % 20 == 0 else seed % 2]
    try:
        output, errors = world.play_out(altered(seed), tier, LIMITS, frames=30)
    except tercet.Error as error:
        return type(error).__name__
    assert "swordfish" not in output + "".join(errors)
    return "failed" if errors else "ran"


def main(first, how_many):
    counts = Counter()
    faulthandler.enable()
    for seed in range(first, first + how_many):
        faulthandler.dump_traceback_later(40, exit=True)
        try:
            counts[outcome(seed)] += 1
        except Exception as error:
            print(f"seed {seed}: {error!r}", flush=True)
            counts["escaped"] += 1
    print(dict(counts))
    return counts["escaped"] > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
