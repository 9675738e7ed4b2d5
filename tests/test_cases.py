"""Every case in tests/cases, through the command, on both back ends."""

from pathlib import Path

import pytest

from tests.harness import read_cases

FILES = sorted(Path(__file__).parent.glob("cases/*/*.cases"))


@pytest.mark.parametrize("case", [case for path in FILES for case in read_cases(path)], ids=str)
def test_case(case, backend, tmp_path):
    case.check(backend, tmp_path)
