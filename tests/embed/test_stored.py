"""What an earlier release stored still opens."""

import pickle
from pathlib import Path

import tercet


def test_programs_pickled_in_format_1_run(backend):
    """One for each language. The aukimi one includes a file, which is in the pickle alone."""
    programs = pickle.loads((Path(__file__).parent / "stored/programs-1.pickle").read_bytes())
    with tercet.Engine(backend=backend) as engine:
        assert [engine.load(program).call("Price", 20) for program in programs] == [41] * 3


def test_an_agc_program_of_format_1_keeps_aukimis_rules():
    """It keeps text in a name with no `$`, and its included file halves an odd number."""
    program = pickle.loads((Path(__file__).parent / "stored/agc-1.pickle").read_bytes())
    with tercet.Engine() as engine:
        assert engine.load(program).call("Price", 20) == 41
        fresh = engine.compile("FUNCTION Half(n)\nENDFUNCTION n / 2", "aukimi", name="a.agc")
        assert engine.load(pickle.loads(pickle.dumps(fresh))).call("Half", 7) == 3
