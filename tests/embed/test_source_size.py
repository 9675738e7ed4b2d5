"""The limit on a program's size. `benchmarks.loading` measures what the largest ones cost."""

import pickle
from bisect import bisect_left

import pytest

import tercet
from benchmarks.costly_sources import SOURCES
from benchmarks.loading import long_script
from tercet.source.size import DEFAULT_LIMIT
from tests.embed.sketch import write
from tests.harness import command


def fits(text, lang, limit, **options):
    try:
        tercet.Engine(limits=tercet.Limits(source=limit), **options).compile(text, lang)
    except tercet.LoadError as error:
        return all(found.code != "source-too-long" for found in error.diagnostics)
    return True


def size_of(text, lang, **options):
    return bisect_left(range(1 << 17), True, 1, key=lambda n: fits(text, lang, n, **options))


def test_at_the_edge_and_one_past(lang):
    text = write("def F(n); var s = 0; while s < n; s = s + 2; end; return s; end", lang)
    size = size_of(text, lang)
    with tercet.Engine(limits=tercet.Limits(source=size)) as engine:
        script = engine.load(program := engine.compile(text, lang))
        script.reload(program)
        assert script.call("F", 5) == 6
    with pytest.raises(tercet.LoadError, match=rf"limit of {size - 1}.*Limits\(source=\)"):
        tercet.Engine(limits=tercet.Limits(source=size - 1)).compile(text, lang)
    assert fits(text, lang, None)


def test_ordinary_lines_leave_room_for_more_than_30_000(lang):
    assert size_of(long_script(lang, 150), lang) / 150 * 40_000 < DEFAULT_LIMIT


@pytest.mark.parametrize(
    ("lang", "name"), [(lang, name) for lang in SOURCES for name in SOURCES[lang]]
)
def test_each_kind_of_growth_counts(lang, name):
    assert not fits(SOURCES[lang][name](20_000), lang, 2000)


def test_a_tiny_source_that_expands_is_refused_before_it_does():
    doublings = "".join(f"#constant A{n} A{n - 1}:A{n - 1}\n" for n in range(1, 80))
    for depth in (19, 79):
        assert not fits(f"#constant A0 x=x+1\n{doublings}A{depth}\n", "aukimi", DEFAULT_LIMIT)


def test_includes_count_and_so_does_each_insertion(tmp_path):
    (tmp_path / "part.agc").write_text("x = 1\n" * 100)
    once, twice = (
        size_of('#insert "part.agc"\n' * times, "aukimi", files=tmp_path) for times in (1, 2)
    )
    assert 1000 < twice - once < once
    (tmp_path / "huge.agc").write_bytes(b" " * 1_000_000)
    with tercet.Engine(limits=tercet.Limits(source=2000), files=tmp_path) as engine:
        with pytest.raises(tercet.LoadError, match="limit"):
            engine.compile('#include "huge.agc"', "aukimi")
        with pytest.raises(tercet.LoadError, match="size limit"):
            engine.compile_file(tmp_path / "huge.agc")


def test_a_program_that_was_accepted_loads_anywhere():
    stored = pickle.dumps(tercet.Engine().compile("Function F()() Return 1;", "scscript"))
    with tercet.Engine(limits=tercet.Limits(source=1)) as engine:
        assert engine.load(pickle.loads(stored)).call("F") == 1


def test_the_command_allows_more(tmp_path):
    text = "Show.Line(1);" + " " * 8 * DEFAULT_LIMIT
    assert not fits(text, "scscript", DEFAULT_LIMIT)
    (tmp_path / "a.scs").write_text(text)
    assert command("run", "a.scs", folder=tmp_path) == (0, "1\n", "")
