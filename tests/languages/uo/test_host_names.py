"""How the host's functions, variables and objects are found from either dialect."""

import pytest

import tercet
from tests.harness import BACKENDS, run
from tests.languages.uo.test_checking import main


class Player:
    def __init__(self):
        self.hp = 40

    def heal(self, points: int) -> int:
        self.hp += points
        return self.hp


@pytest.fixture
def api():
    api = tercet.Api()

    @api.function(name="UO.Life")
    def life(who: str = "self") -> int:
        return 75 if who == "self" else 0

    @api.function(name="UO.FindType")
    def find_type(kind: int, color: int = -1, container: str = "ground") -> str:
        return f"{kind} {color} {container}"

    @api.function
    def total(*amounts: float) -> float:
        return sum(amounts)

    @api.function
    def log(text: str) -> str:
        return f"logged {text}"

    api.expose(Player, read=["hp"], call=["heal"])
    api.declare("hero", Player)
    return api


def outcome(api, text, lang="uo", backend="python"):
    return run(text, lang, backend, api=api, variables={"hero": Player()})


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("lang", ["uo", "injection"])
def test_commands_are_called_bare_by_name_and_under_with(api, lang, backend):
    body = """
        UO.Print(uo.life + UO.Life("other"))
        UO.Print(UO.FindType(3, container:=backpack))
        With UO
            .Print(.Life + Total(1, 2, 3))
        End With
        Spoil(hero.hp)
        Return Log("a") & CStr(hero.heal(2))"""
    result = outcome(api, main(body) + "Sub Spoil(n)\nn = 0\nEnd Sub\n", lang, backend)
    assert (result.output, result.error) == ("75\n3 -1 backpack\n81\nlogged a42\n", None)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("UO.FindTpye(1)", "UO.FindType"),
        ("FindType(1)", "needs `UO.`"),
        ("Totl(1)", "total"),
        ("UO.FindType()", "1 to 3 arguments"),
        ("a = UO.FindType", "needs arguments"),
    ],
)
def test_a_slip_stops_the_load_of_uo_and_fails_injection_when_reached(api, line, words):
    text = main(f"UO.Print(1)\n{line}")
    [diagnostic] = outcome(api, text).error.diagnostics
    assert words in f"{diagnostic.message} {diagnostic.fix.message}"
    old = outcome(api, text, "injection")
    assert (old.output, type(old.error)) == ("1\n", tercet.ScriptError)


@pytest.mark.parametrize("command", ["UO.FindTypeEx(1)", "UO.BindType(1)", "a = UO.Lift"])
def test_another_command_loads_and_fails_by_name(api, command):
    result = outcome(api, main(f"UO.Print(1)\n{command}"))
    assert result.output == "1\n"
    assert command.removeprefix("a = ").removesuffix("(1)") in str(result.error)


@pytest.mark.parametrize("line", ["hero = 1", "UO.Life = 1"])
def test_the_hosts_names_cannot_be_assigned_to(api, line):
    assert outcome(api, main(line)).error.diagnostics[0].code == "bad-target"


def test_the_scripts_own_names_hide_the_hosts(api):
    text = "Function Total(a)\nReturn 'own'\nEnd Function\n"
    assert (
        outcome(api, text + main("Dim hero = 1\nhero = 2\nReturn Total(1) & CStr(hero)")).output
        == "own2\n"
    )


def test_declare_binds_to_the_hosts_function_and_converts(api):
    text = (
        'Declare Ansi Function Sum Lib "any.dll" Alias "Total" '
        "(ByVal a As Integer, ByVal b As Double) As Integer\n"
        'Declare Sub Total Lib "any.dll" ()\n'
    )
    result = outcome(api, text + main("UO.Print(CStr(Total()))\nReturn Sum(b:='2.75', a:=1.9)"))
    assert result.output == "<unit>\n3\n"


def test_at_most_256_declare_statements(api):
    def declared(count):
        lines = (f'Declare Sub F{k} Lib "a.dll" Alias "total" ()\n' for k in range(count))
        return outcome(api, "".join(lines) + main("F0()")).error

    assert declared(256) is None
    assert declared(257).diagnostics[0].code == "too-many"
