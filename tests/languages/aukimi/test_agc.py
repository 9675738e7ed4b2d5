"""The rules of `.agc` files, in every tier."""

from pathlib import Path

import pytest

from tests import test_cases
from tests.harness import read_cases

CASES = [c for path in sorted(Path(__file__).parent.glob("agk/*.cases")) for c in read_cases(path)]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_rule(case, tmp_path, tmp_path_factory, monkeypatch):
    test_cases.test_on_the_python_loop(case, tmp_path)
    test_cases.test_on_the_native_loop_and_then_optimised(case, tmp_path_factory, monkeypatch)
