"""Fast paths read and write the host's objects just as the slow way does."""

import dataclasses
from unittest.mock import patch

import pytest

import tercet
from tercet.machine.executable import Executable
from tests.embed.sketch import Bench
from tests.harness import AT_ONCE, LOOP_ALONE

SKETCH = """
    def Read(p); var last = 0; var i = 0
      while i < 60; last = p.hp; i = i + 1; end; return last; end
    def Write(p, v); var i = 0
      while i < 60; p.hp = v; i = i + 1; end; return 0; end"""
VALUES = [0, -7, 300, 2**31, 2**53 + 1, 2**70, 2.5, 3.0, "", "ok", "é", "x" * 300, [1]]


@dataclasses.dataclass
class Plain:
    hp: object = 1


class Slotted(Plain):
    __slots__ = ("hp",)


class Computed(Plain):
    log = 0

    @property
    def hp(self):
        self.log += 1
        return self.held

    @hp.setter
    def hp(self, value):
        self.log += 1
        self.held = value


class Watched(Plain):
    log = 0

    def __setattr__(self, name, value):
        vars(self).update({name: value, "log": self.log + 1})


class Spied(Plain):
    log = 0

    def __getattribute__(self, name):
        if name == "hp":
            self.log += 1
        return super().__getattribute__(name)


def outcomes(lang, annotation, **options):
    bench = Bench(lang, "native")
    bench.options.update(options)
    bench.api.expose(Plain, write=["hp"])
    found = []

    def note(target, *call):
        before = script.steps
        try:
            result = script.call(call[0], target, *call[1:])
        except tercet.ScriptError as error:
            result = error.message
        found.append((repr(result), script.steps - before, getattr(target, "log", 0)))

    with patch.dict(Plain.__annotations__, clear=True, **annotation):
        script = bench.load(SKETCH)
    for cls in (Plain, Slotted, Computed, Watched, Spied):
        for value in VALUES if cls is Plain else (4, 2.5):
            note(cls(value), "Read")
            for present in (1, 1.5):
                note(target := cls(present), "Write", value)
                found.append(repr(target.hp))

    note(Slotted.__new__(Slotted), "Read")
    bench.close()
    return found


@pytest.mark.parametrize("annotation", [{}, {"hp": int}, {"hp": float}], ids=str)
def test_every_tier_gives_the_same_values_errors_steps_and_calls_of_the_host(lang, annotation):
    with patch.object(Executable, "fast", False):
        wanted = outcomes(lang, annotation, backend="python")
    assert outcomes(lang, annotation, pace=LOOP_ALONE) == wanted
    assert outcomes(lang, annotation, pace=AT_ONCE._replace(compilations=2)) == wanted
