"""A script that is saved and restored at any step does just what one that stays does."""

from pathlib import Path

import pytest

import tercet
from tests.harness import read_cases
from tests.saving.moving import LIMITS, TIERS, generated, real_program, stayed_and_moved

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("seed", range(60))
def test_a_generated_program(seed):
    stayed, moved = generated(seed, TIERS if seed % 4 == 0 else TIERS[:2])
    assert moved == stayed


@pytest.mark.parametrize(
    "path",
    sorted(each for each in ROOT.glob("tests/cases/*/*.cases") if each.stem != "limits"),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_cases_of_each_rule(path):
    for seed, case in enumerate(read_cases(path)):
        try:
            program = tercet.Engine().compile(
                case.files[case.main], name=case.main, modules=case.files
            )
        except tercet.LoadError:
            continue
        if case.status < 3 and not case.args:
            stayed, moved = stayed_and_moved(program, seed, 6, TIERS[:2], frames=10)
            assert moved == stayed, str(case)


@pytest.mark.parametrize("name", ["caravans.bas", "flood.auk", "battle.scs"])
def test_the_start_of_a_real_program(name):
    """`python -m tests.saving.moving` with no arguments runs all of them to their ends."""
    stayed, moved = real_program(ROOT / "benchmarks/programs" / name, LIMITS)
    assert moved == stayed
    assert stayed[2] > 300_000
