"""scScript inside a host: its names, its objects, values that cross, and reloading."""

from collections.abc import Callable

import pytest

import tercet


class Player:
    def __init__(self):
        self.names = ["Ann"]
        self.hp = 5

    @property
    def name(self):
        return self.names[-1]

    @name.setter
    def name(self, name):
        self.names.append(name)

    def heal(self, amount: int) -> int:
        self.hp += amount
        return self.hp


def make_api():
    api = tercet.Api()

    @api.function(name="Game.World.Spawn")
    def spawn(kind: str, count: int = 1) -> list:
        return [kind] * count

    @api.function(name="Math.Clamp")
    def clamp(value: int, low: int, high: int) -> int:
        return min(max(value, low), high)

    @api.function(name="Twice")
    def twice(step: Callable[[int], int], start: int) -> int:
        return step(step(start))

    @api.function(name="Fail")
    def fail() -> None:
        raise KeyError("lost")

    api.expose(Player, write=["name"], read=["hp"], call=["heal"])
    api.declare("Me", Player, default=None)
    return api


@pytest.fixture
def engine(backend):
    with tercet.Engine(make_api(), backend=backend, verify=True) as engine:
        yield engine


def load(engine, source, player=None):
    return engine.load(engine.compile(source, lang="scscript"), Me=player or Player())


def test_host_functions_are_reached_by_dots_and_are_values(engine):
    source = """
        Function Run()() {
          Var World = Game.World, Clamp = Math.Clamp, M = Math;
          Return [Game.World.Spawn("a"), World.Spawn("b", 2), Clamp(9, 0, 3),
                  M.Clamp(M.Abs(-2), 0, 3), Twice(Function(N)(Out) Return N * 3 + Out;, 1),
                  Twice(Math.Abs, -4), Sys.Type(Twice)];
        }"""
    assert load(engine, source).call("Run") == [["a"], ["b", "b"], 3, 2, 9, 4, "Function"]


@pytest.mark.parametrize(
    ("source", "code", "advice"),
    [
        ('Game.World.Spwan("a");', "unknown-name", "Did you mean `Spawn`?"),
        ("Twise(1, 2);", "unknown-name", "Did you mean `Twice`?"),
        ("Math.Clamp(1);", "argument-count", "Math.Clamp("),
        ("Var X; Fail()(X);", "argument-count", "Fail("),
        ("Me = 0;", "read-only", "Var Me"),
    ],
)
def test_host_names_are_checked_at_load(source, code, advice):
    with tercet.Engine(make_api()) as engine, pytest.raises(tercet.LoadError) as refused:
        engine.compile(source, lang="scscript")
    [diagnostic] = refused.value.diagnostics
    assert diagnostic.code == code
    assert advice in diagnostic.fix.message


def test_a_host_function_called_through_a_value_is_checked_and_fails_alike(engine):
    script = load(engine, "Function Call(N)() [Fail, Math.Clamp][N]();")
    with pytest.raises(tercet.ScriptError) as failed:
        script.call("Call", 0)
    assert isinstance(failed.value.__cause__, KeyError)
    with pytest.raises(tercet.ScriptError, match="takes 3 arguments, not 0"):
        script.call("Call", 1)


def test_a_host_object_has_its_exposed_members_and_sees_one_write_for_an_append(engine):
    player = Player()
    source = """
        Function Run()() {
          Me.name += "!";
          Me.name = Me.name + Me.hp + "?";
          Return Me.heal(2) + Sys.Str(Me);
        }
        Function Own()() { Var D = {name: "d"}; D.name += "!"; Return D; }
        Function Take()(X);
        Function Lend()() Take()(Me.hp);
        Function Pry()() Return Me.names;"""
    script = load(engine, source, player)
    assert script.call("Run") == "7<Player>"
    assert player.names == ["Ann", "Ann!", "Ann!5?"]
    assert script.call("Own") == {"name": "d!"}
    with pytest.raises(tercet.ScriptError, match="cannot be an out argument"):
        script.call("Lend")
    with pytest.raises(tercet.ScriptError, match="names"):
        script.call("Pry")


def test_values_cross_as_plain_kinds(engine):
    source = """
        Function Same(V)() Return V;
        Function Bump()(A, B) { A++; B++; }
        Function Placed()() { Var Row = [1], Bag = {7: Row}; Bump()(Row[0], Bag.N); Return Bag; }"""
    script = load(engine, source)
    sent = [None, True, 2**63 - 1, 1.0, "é", {"k": (False,), -1: {}}]
    assert repr(script.call("Same", sent)) == repr([*sent[:-1], {"k": [False], -1: {}}])
    assert script.call("Same") == script.call("Bump", 1, 2) == 0
    assert script.call("Placed") == {7: [2], "N": 1}
    for unfit in (2**63, {1.5: 0}, {2**63: 0}):
        with pytest.raises(tercet.Error):
            script.call("Same", unfit)


def test_the_host_calls_whatever_function_a_global_holds_now(engine):
    source = """
        Var Count = 0, Step;
        Function OnTick(N)() Count += N;
        Step = Function()() { Step = Function()() Return Count; Return "first"; }"""
    script = load(engine, source)
    assert script.functions == ["Step", "OnTick"]
    script.raise_event("OnTick", 4)
    script.raise_event("Unheard")
    assert [script.call("Step"), script.call("Step")] == ["first", 4]
    with pytest.raises(tercet.Error, match="not a function"):
        script.call("Count")
    with pytest.raises(tercet.Error, match="no function `ontick`"):
        script.call("ontick")


def test_a_return_at_the_top_level_is_the_scripts_result():
    assert tercet.run("Return [6 * 7];", lang="scscript") == [42]
    assert tercet.run("Var X = 1;", lang="scscript") is None


def test_a_reload_rebinds_functions_and_runs_only_new_declarations(engine):
    first = """
        Var Count = 0, Late;
        Function Step()() Return ++Count;
        Var Kept = [Step];
        Late = Function()() Return "old";"""
    second = """
        Var Count = 100, Late;
        Function Step;
        Var Bonus = Count * 10;
        Var All = Function()() Return [Step(), Late(), Count];
        Function Step(Unused)() Return Count += Bonus;
        Var Kept = [];
        Count = -1;
        Late = Function()() Return "new" + Kept[0]();"""
    script = load(engine, first)
    assert script.call("Step") == 1
    script.reload(engine.compile(second, lang="scscript"))
    assert script.call("All") == [11, "new12", 12]
    with pytest.raises(tercet.ScriptError, match="Division by zero"):
        script.reload(engine.compile("Function Step()(); Var New = 1 / 0;", lang="scscript"))
    assert script.call("Step") == 22
