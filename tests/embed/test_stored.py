"""What an earlier release stored still opens."""

import pickle
from pathlib import Path

import tercet


def test_programs_pickled_in_format_1_run(backend):
    """One for each language. The aukimi one includes a file, which is in the pickle alone."""
    programs = pickle.loads((Path(__file__).parent / "stored/programs-1.pickle").read_bytes())
    with tercet.Engine(backend=backend) as engine:
        assert [engine.load(program).call("Price", 20) for program in programs] == [41] * 3
