"""Host functions, objects and variables, and the values that cross."""

import enum
import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import pytest

import tercet
from tests.embed.sketch import write
from tests.harness import compile_the_engine


class Player:
    hp: int
    secret = "key"

    def __init__(self, name="Ann"):
        self.name, self.hp, self.title = name, 10, "squire"

    def heal(self, amount: int = 1) -> int:
        self.hp += amount
        return self.hp

    def delete(self):
        raise AssertionError


class Admin(Player):
    pass


def expose_player(api):
    api.expose(Player, read=["name"], write=["hp", "title"], call=["heal"])
    api.declare("me", Player)


def test_run_is_one_line(capsys):
    assert tercet.run('Console("hi")', lang="aukimi") is None
    assert tercet.run("Function Main()\nReturn 6 * 7\nEnd Function", lang="uo") == 42
    assert tercet.run("Return [1, 2];", lang="scscript") == [1, 2]
    assert capsys.readouterr().out == "hi\n"
    with pytest.raises(tercet.ScriptError, match="boom"):
        tercet.run('Sys.Error("boom");', lang="scscript")


def test_annotations_and_defaults_are_enforced(both):
    calls = []

    @both.api.function
    def Spawn(kind: str, x: float, count: int = 3, loud: bool = False) -> int:
        calls.append((kind, x, count, loud))
        return count

    script = both.load("""
        def Go(k, x, n); Spawn(k, x); return Spawn(k, x, n, 1) + 1; end""")
    assert script.call("Go", "orc😀", 2, 7.0) == 8
    assert calls == [("orc😀", 2.0, 3, False), ("orc😀", 2.0, 7, True)]
    assert [type(value) for value in calls[1]] == [str, float, int, bool]
    for args, words in [
        ((5, 1, 1), "`kind` of `Spawn` must be text, but it is the number 5"),
        (("a", "b", 1), '`x` of `Spawn` must be a number, but it is the text "b"'),
        (("a", 1, 1.5), "`count` of `Spawn` must be a whole number"),
        (("a", 1, 1e30), "does not fit 64 bits"),
    ]:
        with pytest.raises(tercet.ScriptError, match=words):
            script.call("Go", *args)


def test_results_of_every_plain_type_cross(both):
    given = [0, -5, 2.5, "", "text", "é😀", "x" * 1000, True, False]
    for name, annotation in [("I", int), ("F", float), ("S", str), ("B", bool), ("A", Any)]:

        def pick(position: int):
            return given[position]

        pick.__annotations__["return"] = annotation
        both.api.function(pick, name=f"Pick{name}")
    script = both.load(
        "\n".join(f"def Get{name}(n); return Pick{name}(n); end" for name in "IFSBA")
    )
    assert [script.call("GetA", n) for n in range(len(given))] == given
    assert [script.call("GetI", n) for n in (0, 1, 7)] == [0, -5, 1]
    assert [script.call("GetF", n) for n in (1, 2)] == [-5, 2.5]
    assert [script.call("GetS", n) for n in (3, 4, 5, 6)] == given[3:7]
    assert [script.call("GetB", n) for n in (7, 8)] == [1, 0]
    with pytest.raises(tercet.ScriptError, match=r"`PickI` gave the number 2\.5, not a whole"):
        script.call("GetI", 2)


def test_an_integer_that_does_not_fit_is_refused(both):
    greatest = {"uo": 2**31 - 1, "aukimi": 2**53, "scscript": 2**63 - 1}[both.lang]
    box = [greatest]

    @both.api.function
    def Big() -> int:
        return box[0]

    script = both.load("def Echo(x); return x; end; def Get(); return Big(); end")
    assert script.call("Echo", greatest) == script.call("Get") == greatest
    for box[0] in (greatest + 1, -(2**64) - 1, 10**5000):
        with pytest.raises(tercet.ScriptError):
            script.call("Echo", box[0])
        with pytest.raises(tercet.ScriptError):
            script.call("Get")


def test_host_calls_are_checked_at_load(each):
    each.api.function(math.hypot, name="Distance")
    each.api.function(lambda a, b: a, name="Pair")
    with pytest.raises(tercet.LoadError) as caught:
        each.compile("def Go(); Distanse(1, 2); Pair(1); end")
    misspelt, miscounted = caught.value.diagnostics
    assert (misspelt.span.line, misspelt.fix.replacement) == (2, "Distance")
    assert miscounted.span.line == 3
    assert "mod:2:" in str(caught.value)


def test_host_names_follow_the_rule_of_the_language(each):
    each.api.function(lambda: 7, name="Game.Score")
    assert each.load("def Go(); return Game.Score(); end").call("Go") == 7
    shouted = "def Go(); return GAME.SCORE(); end"
    if each.lang == "scscript":
        with pytest.raises(tercet.LoadError):
            each.load(shouted)
    else:
        assert each.load(shouted).call("GO") == 7


def test_overloads_rest_parameters_and_unions(both):
    @both.api.function(name="Make")
    def make_any(image: str) -> str:
        return f"any {image}"

    @both.api.function(name="Make")
    def make(number: int, image: str, *tags: int | str) -> str:
        return f"{number} {image} {tags}"

    @both.api.function
    def Kinds(*values: float | int | str | None) -> str:
        return " ".join(type(value).__name__ for value in values)

    both.load("""
        def Go()
          print Make("a"); print Make(1, "b"); print Make(1, "c", 2, "d")
          print Kinds(1, 1.5, "x")
        end""").call("Go")
    assert both.printed == ["any a", "1 b ()", "1 c (2, 'd')", "int float str"]


def test_containers_cross_as_copies(each):
    kept = []

    @each.api.function
    def Keep(rows: list[list[int]], ages: dict[str, float]) -> list[list[int]]:
        kept.append((rows, ages))
        return rows

    script = each.load("def Go(a, b); return Keep(a, b); end; def Echo(x); return x; end")
    rows = [[1, 2], []]
    result = script.call("Go", rows, {"ann": 3})
    assert result == rows == kept[0][0]
    assert len({id(result[0]), id(rows[0]), id(kept[0][0][0])}) == 3
    assert kept[0][1] == {"ann": 3.0}
    assert script.call("Echo", (1, "a")) == [1, "a"]
    with pytest.raises(tercet.ScriptError, match='a list that holds the text "x"'):
        script.call("Go", [[1, "x"]], {})
    with pytest.raises(tercet.ScriptError, match="type complex, which scripts cannot use"):
        script.call("Echo", 1j)


def test_further_annotations(one):
    class Colour(enum.IntEnum):
        RED = 4

    @one.api.function
    def Move(to: "tuple[int, float]", how: Literal["walk", "run"], *, log=None) -> Any:
        return [to, how, Colour.RED]

    one.api.function(functools.partial(pow, 2), name="TwoTo")
    script = one.load("def Go(a, b); return Move(a, b); end; def P(); return TwoTo(5); end")
    assert script.call("Go", [1, 2], "run") == [[1, 2.0], "run", 4]
    assert script.call("P") == 32
    with pytest.raises(tercet.ScriptError, match='must be "walk" or "run"'):
        script.call("Go", [1, 2], "fly")
    with pytest.raises(tercet.ScriptError, match="but it is a list of 3"):
        script.call("Go", [1, 2, 3], "run")


def test_deep_or_cyclic_data_does_not_cross(one):
    compile_the_engine()
    script = one.load("""
        def Nest(n); var a = 0; while n > 0; a = [a]; n = n - 1; end; return a; end
        def Cycle(); var a = []; Arr.Push(a, a); return a; end
        def Shared(); var a = 0; var n = 0; while n < 90; a = [a, a]; n = n + 1; end; return a; end
        def Echo(x); return x; end""")
    deepest = script.call("Nest", 100)
    assert script.call("Echo", deepest) == deepest
    for call in [("Nest", 101), ("Nest", 200_000), ("Cycle",), ("Echo", [deepest])]:
        with pytest.raises(tercet.ScriptError, match="nested more than 100 deep"):
            script.call(*call)
    small = tercet.Engine(limits=tercet.Limits(memory=1 << 20))
    with small, pytest.raises(tercet.LimitError, match="memory"):
        small.load(script.program).call("Shared")


def test_only_what_was_exposed_can_be_reached(both):
    class Letter:
        secret = None

        def delete(self): ...

    expose_player(both.api)
    # With these names known, no language can refuse them at load.
    both.api.expose(Letter, read=["secret", "__class__"], call=["delete"])

    @both.api.function
    def Boss() -> Player:
        return boss

    @both.api.function
    def NameOf(player: Player) -> str:
        return player.name

    ann, boss = Player(), Admin("Bob")
    script = both.load(
        """
        def Go(); var p = me; p.hp = p.hp + 5; p.heal(); print p.heal(4); print NameOf(Boss()); end
        def Echo(p); return p; end
        def Secret(); var p = Boss(); return p.secret; end
        def Dunder(p); return p.__class__; end
        def Remove(p); p.delete(); end
        def Rename(p); p.name = "Eve"; end
        def SetHp(p, x); p.hp = x; end
        def SetTitle(p, x); p.title = x; end""",
        me=ann,
    )
    script.call("Go")
    assert (ann.hp, both.printed) == (20, ["20", "Bob"])
    assert script.call("Echo", boss) is boss
    for call, words in [
        (("Secret",), "no member `secret`"),
        (("Dunder", ann), "no member `__class__`"),
        (("Remove", ann), "no member `delete`"),
        (("Rename", ann), "read-only"),
        (("SetHp", ann, "full"), "must be a whole number"),
        (("SetTitle", ann, 3), "must be text"),
    ]:
        with pytest.raises(tercet.ScriptError, match=words):
            script.call(*call)
    assert vars(ann) == {"name": "Ann", "hp": 20, "title": "squire"}


def test_an_object_keeps_its_identity_and_is_let_go(one):
    alive = set()

    class Token:
        def __init__(self):
            alive.add(id(self))

        def __del__(self):
            alive.discard(id(self))

    first = Token()
    one.api.expose(Token)
    one.api.function(lambda: Token(), name="Fresh")
    one.api.function(lambda: first, name="First")
    script = one.load("""
        def Go(); var a = First(); var n = 0; while n < 1000; Fresh(); n = n + 1; end
        return a == First(); end""")
    assert script.call("Go") == 1
    assert len(alive) < 100


def test_a_host_exception_is_the_cause_and_its_text_stays_with_the_host(backend):
    api, printed = tercet.Api(), []

    @api.function
    def Query(plain: bool):
        raise tercet.ScriptError("No such item") if plain else KeyError("password")

    text = """
        Sub Caught(plain)
            Try
                Query(plain)
            Catch problem
                UO.Print(problem)
            End Try
        End Sub
        Sub Uncaught()
            Query(0)
        End Sub"""
    with tercet.Engine(api, output=printed.append, backend=backend) as engine:
        script = engine.load(engine.compile(text, "uo"))
        script.call("Caught", True)
        script.call("Caught", False)
        with pytest.raises(tercet.ScriptError, match="password") as caught:
            script.call("Uncaught")
    assert printed == ["No such item", "The host's `Query` failed with KeyError"]
    assert isinstance(caught.value.__cause__, KeyError)
    assert [(frame.function, frame.line) for frame in caught.value.frames] == [("Uncaught", 10)]


def test_the_text_of_a_host_exception_does_not_reach_a_second_script(one):
    one.api.function(lambda: {}["password"], name="Query")
    one.api.function(lambda: other.call("Go"), name="Ask")
    other = one.load("def Go(); Query(); end")
    with pytest.raises(tercet.ScriptError) as caught:
        one.load("Ask()")
    assert caught.value.message == "The host's `Query` failed with KeyError"
    assert "password" in str(caught.value.__cause__)


def test_a_callback_can_be_called_now_or_later(both):
    handlers = []

    @both.api.function
    def OnHit(handler: Callable[[int], int]) -> int:
        handlers.append(handler)
        return handler(1)

    script = both.load("""
        def Twice(n); if n > 50; return "many"; end; return n * 2; end
        def Go(); return OnHit(&Twice); end
        def Bad(); return OnHit(5); end""")
    assert script.call("Go") == 2
    (handler,) = handlers
    task = handler.start(4)
    both.engine.step()
    assert (handler(3), task.result, handler.script) == (6, 8, script)
    with pytest.raises(tercet.ScriptError, match="must be a whole number"):
        handler(99)
    with pytest.raises(tercet.ScriptError, match="must be a function"):
        script.call("Bad")
    script.close()
    with pytest.raises(tercet.UsageError, match="closed"):
        handler(1)


def test_a_host_function_may_catch_an_error_of_a_callback_but_not_a_limit(sc):
    sc.limit(steps=20_000)

    @sc.api.function
    def Attempt(action: Callable[[], None]) -> str:
        try:
            action()
        except Exception as error:
            return error.message

    sc.api.function(lambda action: action(), name="Pass")
    script = sc.load("""
        def Fail(); Sys.Error("no"); end
        def Spin(); loop; end; end
        def A(); return Attempt(Fail); end
        def B(); return Attempt(Spin); end
        def C(); Pass(Fail); end""")
    assert script.call("A") == "no"
    with pytest.raises(tercet.LimitError):
        script.call("B")
    with pytest.raises(tercet.ScriptError) as caught:
        script.call("C")
    assert [frame.function for frame in caught.value.frames] == ["Fail", "C"]


def test_a_host_function_knows_its_script(each):
    expose_player(each.api)
    each.api.function(lambda: tercet.current_script().variables["me"].name, name="Who")
    program = each.compile("def Go(); return Who(); end")
    scripts = [each.engine.load(program, me=Player(name)) for name in "AB"]
    assert [script.call("Go") for script in scripts] == ["A", "B"]
    with pytest.raises(tercet.UsageError):
        tercet.current_script()
    for variables, words in [
        ({}, "needs a value"),
        ({"me": 3}, "must be a value of type Player"),
        ({"me": Player(), "you": 1}, "`you` is not declared"),
    ]:
        with pytest.raises(tercet.UsageError, match=words):
            each.engine.load(program, **variables)


def test_mistakes_in_an_api_are_refused():
    api = tercet.Api()
    api.function(lambda a, b=1: 0, name="spawn")

    def takes_a_root(root: complex): ...

    for mistake, words in [
        (lambda: api.function(print, name="Spawn"), "differ only in case"),
        (lambda: api.declare("spawn"), "already taken"),
        (lambda: api.function(lambda a, b: 0, name="spawn"), "takes 2 arguments"),
        (lambda: api.function(lambda: 0), "name="),
        (lambda: api.function(lambda *, key: 0, name="f"), "keyword-only"),
        (lambda: api.expose(Player, read="name"), "a list of names"),
        (lambda: api.expose(Player, call=["fly"]), "no method `fly`"),
        (lambda: api.expose(Player, read=["hp", "HP"]), "differ only in case"),
        (lambda: tercet.Engine(limits=tercet.Limits(seconds=0)), "Limits.seconds"),
        (lambda: tercet.Engine(backend="fast"), "auto, python, native"),
        (lambda: tercet.run("", lang="lua"), "no language `lua`"),
    ]:
        with pytest.raises(tercet.UsageError, match=words):
            mistake()
    api.function(takes_a_root)
    with pytest.raises(tercet.UsageError, match=r"`takes_a_root` is annotated with .*complex"):
        tercet.run("", lang="scscript", api=api)


def test_an_unknown_function_is_an_error_with_a_hint(each):
    script = each.load("def Price(); return 1; end; def Cost(); return 2; end")
    assert script.functions == ["Price", "Cost"]
    with pytest.raises(tercet.ScriptError) as caught:
        script.call("Prise")
    assert "`Price`" in caught.value.hint


def test_output_comes_in_whole_lines_of_valid_text(one):
    script = one.load(r"""
        def Go(x); Show.Text("a"); Show.Text("b\nc\n\nd"); Show.Text(x); end""")
    script.call("Go", "\ud800")
    assert one.printed == ["ab", "c", "", "d\ufffd"]


def test_an_api_may_replace_the_print_of_uo():
    api, said = tercet.Api(), []
    api.function(said.append, name="UO.Print")
    tercet.run(write('def Main(); print "hi"; end', "uo"), "uo", api=api, output=pytest.fail)
    assert said == ["hi"]


def test_a_named_argument_may_use_an_alias():
    api = tercet.Api()
    api.function(lambda a, b=1: a - b, name="Less", aliases={"First": "a", "Second": "b"})
    with tercet.Engine(api) as engine:
        source = "Function Go()\nReturn Less(second:=2, FIRST:=9) * Less(a:=3)\nEnd Function"
        assert engine.load(engine.compile(source, "uo")).call("Go") == 14
        with pytest.raises(tercet.LoadError, match="is given `a` twice"):
            engine.compile("Sub Go()\nLess(1, first:=2)\nEnd Sub", "uo")
    for aliases, message in (({"x": "c"}, "no parameter `c`"), ({"B": "a"}, "already")):
        with pytest.raises(tercet.UsageError, match=message):
            api.function(lambda a, b: 0, name="Other", aliases=aliases)
