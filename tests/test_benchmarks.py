"""The benchmarks' workloads compute in Tercet what they compute in plain Python."""

import pytest

from benchmarks import built_ins, largest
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
    "chunks": 572715,
    "collide": 31000432,
    "crafting": 268628,
    "dungeon": 354541,
    "events": 866683,
    "flood": 600975,
    "formulas": 44788,
    "journal": 351052,
    "ledger": 104633,
    "markup": 81281,
    "orders": 444776,
    "pipeline": 55664,
    "ranking": 158058,
    "report": 536171,
    "routes": 410940,
    "scheduler": 588200,
    "scores": 975098,
    "settings": 676701,
    "sparks": 803095,
    "spells": 590936,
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


@pytest.mark.parametrize("language", SOURCES)
def test_every_timed_call_of_a_built_in_runs(language):
    for _, program, statement in built_ins.pairs(language):
        assert built_ins.nanoseconds(language, program, 2) > 0
        assert built_ins.python_nanoseconds(statement, 2) > 0
    assert not {"Trim", "Len", "Split"} & {*built_ins.not_timed(language)}
