"""A script's frames are data: they take no stack of the host's, and count as its memory."""

import threading
import tracemalloc

import pytest

import tercet
from tests.harness import AT_ONCE, LOOP_ALONE

TIERS = {
    "Python loop": {"backend": "python"},
    "native loop": {"backend": "native", "pace": LOOP_ALONE},
    "optimised": {
        "backend": "native",
        "pace": AT_ONCE._replace(compilations=6),
        "slice_steps": 200,
    },
}
every_tier = pytest.mark.parametrize("options", TIERS.values(), ids=TIERS)


def loaded(engine, text, lang="scscript"):
    return engine.load(engine.compile(text, lang))


@every_tier
def test_sixteen_scripts_call_each_other_from_deep_down_on_a_small_thread(options):
    api, scripts, results = tercet.Api(), [], []
    api.function(lambda depth, hops: scripts[hops].call("Dive", depth, depth, hops), name="Next")
    text = """Function Dive(Left, Depth, Hops)() {
        If (Left) Return Dive(Left - 1, Depth, Hops) + 1;
        Return Hops ? Next(Depth, Hops - 1) : 0; }"""

    def main():
        with tercet.Engine(api, **options) as engine:
            program = engine.compile(text, "scscript")
            scripts.extend(engine.load(program) for _ in range(16))
            results.extend(scripts[15].call("Dive", n, n, 15) for n in (30, 30, 300, 9000))

    usual = threading.stack_size(512 << 10)
    try:
        thread = threading.Thread(target=main)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert results == [480, 480, 4800, 144_000]


@every_tier
@pytest.mark.parametrize("width", [150, 1999])
def test_wide_frames_count_as_memory(options, width):
    arguments = ", ".join(f"N + {number}" for number in range(width))
    text = f"""Function Sink()() Return 0;
        Function Dive(N)() Return N ? Sink({arguments}, Dive(N - 1)) : 0;"""
    with tercet.Engine(limits=tercet.Limits(memory=4 << 20), **options) as engine:
        script = loaded(engine, text)
        for _ in range(3):
            script.call("Dive", 20)
        tracemalloc.start()
        try:
            with pytest.raises(tercet.LimitError, match="memory"):
                script.call("Dive", 9900)
            assert tracemalloc.get_traced_memory()[1] < 3 * (4 << 20)
        finally:
            tracemalloc.stop()


def test_a_long_plain_script_takes_little_memory_to_load(backend):
    with tercet.Engine(backend=backend) as engine:
        assert loaded(engine, "Function F()() Return 1;").call("F") == 1
        program = engine.compile(
            "Var A = 0;" + "A += 1;" * 2000 + "Function Get()() Return A;", "scscript"
        )
        tracemalloc.start()
        try:
            assert engine.load(program).call("Get") == 2000
            assert tracemalloc.get_traced_memory()[1] < 2000 * 15_000
        finally:
            tracemalloc.stop()


def test_a_select_of_a_thousand_cases_ends_well_within_the_default_limits():
    arms = "".join(f"CASE {n}\nsum = sum + {n}\n" for n in range(1000))
    loop = f"FOR i = 0 TO 49999\nSELECT i MOD 1000\n{arms}ENDSELECT\nNEXT"
    text = f"FUNCTION F()\n{loop}\nENDFUNCTION sum"
    with tercet.Engine() as engine:
        assert loaded(engine, text, "aukimi").call("F") == 50 * sum(range(1000))


def test_an_endless_script_does_not_end_a_call_that_waits_beside_it(backend):
    with tercet.Engine(
        limits=tercet.Limits(seconds=0.2), backend=backend, clock="virtual"
    ) as engine:
        endless = loaded(engine, "Sub Main()\nDo\nLoop\nEnd Sub", "uo").start("Main")
        assert loaded(engine, "Function F()\nWait(10)\nReturn 1\nEnd Function", "uo").call("F") == 1
        assert endless.error.limit == "seconds"
