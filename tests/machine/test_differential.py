"""Every way of running a program gives the same output, error, stack and count of steps."""

import random

import pytest

import tercet
from tercet.ir import ops
from tercet.passes import prepare
from tests.machine.differential import LANGUAGES, differences, generate, outcome


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_generated_program_runs_alike_in_every_way(language, seed):
    expected, different = differences(generate(language, seed), language, seed, compilations=8)
    assert expected[1] != "LoadError"
    assert different == {}


def test_generated_programs_reach_every_op_and_every_error_edge():
    found, handled = set(), set()
    engine = tercet.Engine()
    for language in LANGUAGES:
        for seed in range(100):
            module = engine.code_of(engine.compile(generate(language, seed), language)).module
            for function in map(prepare, module.functions):
                for block in function.blocks:
                    found.update(map(type, block.ops))
                    handled.update(map(type, block.ops if block.handler else ()))
    every = {
        cls
        for cls in vars(ops).values()
        if isinstance(cls, type) and issubclass(cls, ops.Op) and not cls.__subclasses__()
    }
    assert found == every - {ops.Keep}  # That is only in the code of a debugger.
    # Only scScript calls values, and it has no way to catch an error.
    assert handled >= {cls for cls in every if cls.can_fail} - {ops.CallValue}


def tangle(seed):
    """Return a program that jumps about at random, and the number that it must print."""
    chance = random.Random(seed)
    size = chance.randint(3, 40)
    jumps = [(chance.randint(2, 5), chance.randrange(size)) for _ in range(size)]
    lines = ["Sub Main()", "Var turn = 0, trail = 0"]
    for label, (divisor, target) in enumerate(jumps):
        lines += [f"at{label}:", "turn += 1", f"trail = (trail * 31 + {label}) Mod 100003"]
        lines += [
            f"If turn < 300 AndAlso trail Mod {divisor} = 0 Then",
            f"GoTo at{target}",
            "End If",
        ]
    label = turn = trail = 0
    while label < size:
        turn, trail = turn + 1, (trail * 31 + label) % 100003
        divisor, target = jumps[label]
        label = target if turn < 300 and trail % divisor == 0 else label + 1
    return "\n".join([*lines, "Return trail", "End Sub"]), trail


@pytest.mark.parametrize("seed", range(8))
def test_irreducible_jumps_go_where_they_should(seed):
    source, trail = tangle(seed)
    expected, different = differences(source, "uo", seed, compilations=4)
    assert expected[0] == f"{trail}\n"
    assert different == {}


def mutated(source, chance):
    pieces = source.replace("\n", " \n ").split(" ")
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(pieces)), chance.choice(pieces)
        noise = chr(chance.choice([0, 27, 34, 35, 39, 40, 91, 92, 123, 0x416, 0xD800, 0x1F600]))
        pieces[at] = chance.choice(["", other, pieces[at] * 2, pieces[at][1:], noise])
    return " ".join(pieces)


@pytest.mark.parametrize("language", [*LANGUAGES, "injection"])
def test_mutated_source_gives_a_load_error_or_runs(language):
    chance = random.Random(1)
    original = "uo" if language == "injection" else language
    # `outcome` raises whatever is not one of Tercet's own errors.
    endings = {
        outcome(mutated(generate(original, seed), chance), language)[1] for seed in range(200)
    }
    assert "LoadError" in endings
    assert endings <= {"LoadError", "ScriptError", "LimitError", "NoneType"}
