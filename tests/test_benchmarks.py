"""The benchmarks' workloads compute in Tercet what they compute in plain Python."""

import pytest

from benchmarks import largest
from benchmarks.costly_sources import SOURCES
from benchmarks.engines import ENGINES
from benchmarks.tiers import PROGRAMS, prepare
from benchmarks.workloads import WORKLOADS
from tests.harness import BACKENDS


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("workload", WORKLOADS.values(), ids=WORKLOADS)
def test_workload_agrees_with_python(workload, backend):
    ours, reference = (ENGINES[name](workload)() for name in (f"tercet-{backend}", "python"))
    assert ours(workload.tiny_size) == reference(workload.tiny_size)


# What their Lua twins give.
CHECKSUMS = {
    "battle": 454587,
    "behaviour": 375367,
    "caravans": 7052,
    "collide": 31000432,
    "crafting": 268628,
    "dungeon": 354541,
    "events": 866683,
    "formulas": 44788,
    "orders": 444776,
    "ranking": 158058,
    "scheduler": 588200,
    "template": 38504,
}


@pytest.mark.parametrize("way", ["loop", "warm"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_an_ordinary_program_gives_its_checksum(name, way):
    assert prepare(name, way)() == CHECKSUMS[name]


@pytest.mark.parametrize("language", SOURCES)
def test_a_costly_source_is_told_from_one_that_is_too_large(language):
    assert largest.load(language, "globals", 10)[2]
    assert not largest.load(language, "globals", 400_000)[2]
