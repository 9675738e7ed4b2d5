"""The benchmarks' workloads compute in Tercet what they compute in plain Python."""

import pytest

from benchmarks.engines import ENGINES
from benchmarks.workloads import WORKLOADS
from tests.harness import BACKENDS


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("workload", WORKLOADS.values(), ids=WORKLOADS)
def test_workload_agrees_with_python(workload, backend):
    ours, reference = (ENGINES[name](workload)() for name in (f"tercet-{backend}", "python"))
    assert ours(workload.tiny_size) == reference(workload.tiny_size)
