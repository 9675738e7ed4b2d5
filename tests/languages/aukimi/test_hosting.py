"""aukimi inside a host: its names, values that cross, events, frames and reloading."""

import itertools
from collections.abc import Callable

import pytest

import tercet
from tercet.scheduler.instance import ScriptInstance


class Crate:
    def __init__(self):
        self.names = ["crate"]

    @property
    def name(self):
        return self.names[-1]

    @name.setter
    def name(self, name):
        self.names.append(name)

    def remove(self, count: int) -> int:
        return -count


def make_api(sprites):
    api = tercet.Api()

    @api.function(name="Game.Twice")
    def twice(step: Callable[[int], int], start: int) -> int:
        return step(step(start))

    @api.function(name="Len")
    def length(value: str) -> str:
        return "the host's"

    @api.function(name="Abs")
    def absolute(value: float) -> str:
        return "the host's"

    @api.function(name="GetSpriteX")
    def get_x(sprite: int) -> float:
        return sprites[sprite]

    @api.function(name="SetSpriteX")
    def set_x(sprite: int, x: float) -> None:
        sprites[sprite] = x

    @api.function(name="GetSpriteWidth")
    def get_width(sprite: int) -> float:
        return 10.0

    api.expose(Crate, write=["name"], call=["remove"])
    api.declare("Crate", Crate, default=None)
    return api


class World:
    def __init__(self, engine, lines, sprites):
        self.engine, self.lines, self.sprites = engine, lines, sprites

    def compile(self, source):
        return self.engine.compile(source, lang="aukimi")

    def load(self, source, **variables):
        return self.engine.load(self.compile(source), **variables)

    def frames(self, count):
        return [f.error for _ in range(count) for f in self.engine.step(1 / 60).failures]


@pytest.fixture
def world():
    lines, sprites = [], {}
    with tercet.Engine(make_api(sprites), output=lines.append, verify=True) as engine:
        yield World(engine, lines, sprites)


def test_a_name_is_the_scripts_then_the_hosts_then_a_command(world):
    script = world.load("""
        FUNCTION Abs(n)
        ENDFUNCTION "mine"
        FUNCTION Triple(n)
        ENDFUNCTION n * 3
        FUNCTION Run()
        ENDFUNCTION [Abs(1), LEN$("a"), Sign(-2), game.twice("triple", 2)]""")
    assert script.call("run") == ["mine", "the host's", -1, 18]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("Game.Twize(1, 2)", "Twice"),
        ("GetSpriteX()", "does not take 0"),
        ("crate = 1", "can only be read"),
        ("s AS Sprite\ns.width = 1", "can only be read"),
        ("s AS Sprite\ns.y = 1", "SetSpriteY"),
        ("s AS Sprite\nh = @s.x", "sprite's field"),
        ("DIM s[1] AS Sprite", "Only a variable"),
    ],
)
def test_mistakes_with_the_hosts_names_are_found_at_load(world, source, words):
    with pytest.raises(tercet.LoadError) as caught:
        world.compile(source)
    (found,) = caught.value.diagnostics
    assert words in found.message + (found.fix.message if found.fix else "")


def test_a_sprites_fields_call_the_host(world):
    world.load("ship AS Sprite = 3.5\nship.X = 5\nINC ship.x, ship.width\nConsole(ship)")
    assert (world.sprites, world.lines) == ({3: 15.0}, ["3"])


def test_a_host_object_answers_fields_and_methods(world):
    crate = Crate()
    source = """
        FUNCTION Drop(owner)
        ENDFUNCTION owner.remove(1)
        crate.Name = crate.name + "s"
        a = [7, 8]
        Drop(a)
        Console([Drop(crate), a])"""
    world.load(source, Crate=crate)
    assert (crate.names, world.lines) == (["crate", "crates"], ["[-1, [7]]"])


def test_values_cross_as_plain_python(world):
    script = world.load("""
        TYPE Dot
          X AS integer
          tags AS string[]
        ENDTYPE
        FUNCTION Echo(v)
        ENDFUNCTION v
        FUNCTION AsDot(d AS Dot)
        ENDFUNCTION d
        FUNCTION Chains()
          NewList l() : NewMap m()
          AddElement(l()) : m(1) = 0.5
        ENDFUNCTION Both(l, m)
        FUNCTION Both(all...)
        ENDFUNCTION all
        FUNCTION Bump(n REF AS integer, by = 1)
          INC n, by
        ENDFUNCTION n""")
    echoed = script.call("Echo", [True, None, 2.0, 2.5, "s", {"a": [1], 2: 3}])
    assert repr(echoed) == repr([True, None, 2, 2.5, "s", {"a": [1], "2": 3}])
    assert script.call("AsDot", {"x": 2.9, "tags": [1], "more": 0}) == {"X": 2, "tags": ["1"]}
    assert script.call("Chains") == [[0], {"1": 0.5}]
    assert (script.call("Bump", 1), script.call("Bump$", 1, 5)) == (2, 6)
    for unfit in (2**53 + 1, 10**400, {1: 1, "1": 2}):
        with pytest.raises(tercet.Error, match="The host gave"):
            script.call("Echo", unfit)
    with pytest.raises(tercet.Error, match="No BASIC overload of Echo accepts 0"):
        script.call("Echo")


@pytest.mark.parametrize(
    ("declared", "raised"),
    [
        ("onCollision", "onCollisionEnter"),
        ("ONCOLLISIONENTER", "onCollision"),
        ("onCollisionExit", "onCollisionExit"),
        ("onTrigger", "onTriggerEnter"),
        ("onTriggerExit", "onTriggerExit"),
        ("onAnimEvent", "onAnimationEvent"),
        ("onMessage", "onMessage"),
    ],
)
def test_the_host_raises_each_event_under_any_of_its_names(world, declared, raised):
    script = world.load(f"FUNCTION {declared}(other)\nConsole(other.NAME)\nENDFUNCTION")
    script.raise_event(raised, {"name": "wall"}, "more than it takes")
    script.raise_event(raised, Crate())
    script.raise_event("onStart")
    assert (world.frames(1), world.lines) == ([], ["wall", "crate"])


def test_the_host_starts_a_task_by_name(world):
    script = world.load('TASK Walk(n)\nSync()\nConsole("walked " + n)\nENDTASK')
    task = script.start("walk", 2)
    world.frames(3)
    assert (task.done, world.lines) == (True, ["walked 2"])


COUNTING = "GLOBAL n\nFUNCTION update()\nINC n\nENDFUNCTION\nFUNCTION Count()\nENDFUNCTION n"


@pytest.mark.parametrize(
    ("clock", "seconds", "calls"),
    [("real", [0.21], 5), ("real", [0.21] * 4 + [0.19], 12), ("virtual", [0.21], 12)],
)
def test_five_slow_updates_in_a_row_switch_it_off(monkeypatch, clock, seconds, calls):
    readings = (reading for taken in itertools.cycle(seconds) for reading in (0.0, taken))
    monkeypatch.setattr(ScriptInstance, "computing_seconds", lambda self, task: next(readings))
    with tercet.Engine(clock=clock) as engine:
        script = engine.load(engine.compile(COUNTING, lang="aukimi"))
        errors = [f.error for _ in range(12) for f in engine.step(1 / 60).failures]
        assert script.call("Count") == calls
        assert ["switched off" in str(error) for error in errors] == [True] * (calls == 5)
        script.reload(engine.compile(COUNTING, lang="aukimi"))
        engine.step(1 / 60)
        engine.step(1 / 60)
        assert script.call("Count") > calls


def test_a_reload_keeps_variables_and_runs_only_new_declarations(world):
    script = world.load('GLOBAL n = 5\nDIM a[1]\nConsole("top")\nFUNCTION start()\nENDFUNCTION')
    edited = """
        GLOBAL N = 0
        DIM a[9]
        GLOBAL fresh = n + 1
        plain = 2
        plain = 3
        Console("top again")
        FUNCTION update()
          Console([n, a, fresh, plain])
        ENDFUNCTION"""
    script.reload(world.compile(edited))
    assert (world.frames(1), world.lines) == ([], ["top", "[5, [0, 0], 6, 2]"])


def test_a_live_loop_calls_the_edited_function(world):
    source = "FUNCTION Say()\nConsole({})\nENDFUNCTION\nDO\nSay()\nSync()\nLOOP"
    script = world.load(source.format(1))
    script.reload(world.compile(source.format(2)))
    assert (world.frames(1), world.lines) == ([], ["1", "2"])


def test_records_follow_an_edit_of_their_type(world):
    source = """
        TYPE Dot : {} : ENDTYPE
        dots AS Dot[0] : NewMap named() AS Dot
        dots[0].x = 2.5 : named("k").x = 3.5 : loose = [dots[0]]
        FUNCTION All()
        ENDFUNCTION [dots, Str(named), named().x, loose]"""
    script = world.load(source.format("gone, x"))
    script.reload(world.compile(source.format("x AS integer, tag AS string")))
    dot = {"x": 2, "tag": ""}
    assert script.call("All") == [[dot], '{k: {x: 3, tag: ""}}', 3, [dot]]


def test_a_reload_that_would_lose_a_value_is_refused(world):
    source = "n AS {} = 1.5\nv {} = [1]\nFUNCTION Get()\nENDFUNCTION [n, v]"
    script = world.load(source.format("float", ""))
    with pytest.raises(tercet.Error, match="`v` cannot keep its value"):
        script.reload(world.compile(source.format("integer", "AS string")))
    assert script.call("Get") == [1.5, [1]]
