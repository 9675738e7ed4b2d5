import gc
import weakref

import pytest

import tercet


def test_a_live_frame_keeps_its_code_and_its_next_call_reaches_the_new(both):
    sketch = """
        def Say(); return "{0}"; end
        def Go(); loop; print "{0} " + Say(); Tick(); end; end"""
    script = both.load(sketch.format("a"))
    script.start("Go")
    for version in "bc":
        both.engine.step()
        script.reload(both.compile(sketch.format(version)))
    both.engine.step()
    assert both.printed == ["a a", "a b", "a c"]
    assert script.call("Say") == "c"


@pytest.mark.parametrize("lang", ["aukimi", "scscript"])
def test_globals_are_kept_and_only_new_declarations_run(both):
    script = both.load('global n = 1; print "top"; def Add(); n = n + 1; return n; end')
    assert script.call("Add") == 2
    edited = 'global n = 1; global by = 10; print "top"; def Add(); n = n + by; return n; end'
    script.reload(both.compile(edited))
    assert (script.call("Add"), both.printed) == (12, ["top"])


@pytest.mark.parametrize("lang", ["aukimi", "scscript"])
def test_a_failed_reload_changes_nothing(each):
    each.api.function(lambda: 1 / 0, name="Boom")
    script = each.load("global n = 1; def Get(); return n; end")
    program = script.program
    edited = "global n = 1; def Get(); n = 50; Boom(); return 99; end; global more = Get()"
    with pytest.raises(tercet.ScriptError):
        script.reload(each.compile(edited))
    assert (script.call("Get"), script.program) == (1, program)
    with pytest.raises(tercet.UsageError, match="cannot become"):
        script.reload(each.engine.compile("", "uo"))


def test_reloading_one_script_leaves_its_twin(each):
    program = each.compile("def Get(); return 1; end")
    first, second = each.engine.load(program), each.engine.load(program)
    first.pause()
    first.reload(each.compile("def Get(); return 2; end"))
    assert first.paused
    first.resume()
    assert (first.call("Get"), second.call("Get")) == (2, 1)


def test_an_old_frame_keeps_no_version_in_between(each):
    sketch = "def Get(); return {}; end; def Go(); loop; print Get(); Tick(); end; end"
    script = each.load(sketch.format(0))
    script.start("Go")
    codes = []
    for version in range(1, 8):
        each.engine.step()
        script.reload(each.compile(sketch.format(version)))
        codes.append(weakref.ref(each.engine.code_of(script.program, reloading=True)))
    gc.collect()
    assert each.printed == list("0123456")
    assert [code() for code in codes[:-2]] == [None] * 5
