"""The workloads of the suite.

Each has a folder with the same algorithm in one of Tercet's languages, in Lua, in JavaScript and
in Python. Every version defines `Run(size)`, which returns a checksum.
"""

from pathlib import Path
from typing import NamedTuple

SUFFIXES = {
    "uo": ".bas",
    "aukimi": ".auk",
    "scscript": ".scs",
    "lua": ".lua",
    "javascript": ".js",
    "python": ".py",
}


class Workload(NamedTuple):
    name: str
    language: str
    subject: str
    size: int
    """Takes Lua 5.4 about a third of a second."""
    tiny_size: int
    """For the tests."""

    def source(self, language: str) -> str:
        path = Path(__file__).parent / self.name / f"{self.name}{SUFFIXES[language]}"
        return path.read_text(encoding="utf-8")


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("calls", "uo", "calls", 2_200, 3),
        Workload("sieve", "uo", "a sieve", 200_000, 100),
        Workload("entities", "uo", "objects", 10_000, 40),
        Workload("scanning", "uo", "string scanning", 3_000, 2),
        Workload("paths", "uo", "path finding", 1_800, 8),
        Workload("mandelbrot", "aukimi", "float loops", 760, 12),
        Workload("nbody", "aukimi", "records", 150_000, 20),
        Workload("matrices", "aukimi", "matrices", 185, 6),
        Workload("building", "aukimi", "string building", 5_000, 3),
        Workload("words", "aukimi", "a map of strings", 2_000_000, 300),
        Workload("references", "scscript", "by-reference calls", 1_600_000, 100),
        Workload("sorting", "scscript", "sorting", 90_000, 50),
        Workload("trees", "scscript", "allocation", 1_400, 4),
        Workload("dictionaries", "scscript", "dictionaries", 7_000_000, 20_000),
        Workload("closures", "scscript", "closures", 250_000, 40),
    )
}
