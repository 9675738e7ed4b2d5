"""A host for CI to freeze with PyInstaller's defaults. It uses all that is imported by name."""

import tempfile
import warnings
from pathlib import Path

import tercet
from tercet.hosts.game import Game
from tercet.hosts.ultima import Ultima

warnings.simplefilter("error")
with tempfile.TemporaryDirectory() as folder:
    macro = """Include "Config.bas"
        Function Main()
            Return "Привет, мир: " & CStr(UO.Life)
        End Function"""
    Path(folder, "a.bas").write_bytes(macro.encode("cp1251"))
    with tercet.Engine(Ultima().api, files=folder, backend="python") as engine:
        script = engine.load(engine.compile_file(Path(folder, "a.bas")))
        assert script.call("Main") == "Привет, мир: 100"
assert tercet.Engine(Game().api).compile("CreateSprite(0)", "aukimi").language == "aukimi"
with tercet.Engine() as engine:
    text = "Function F(N)() { Var S = 0; While (N) S += Math.Abs(N--); Return S; }"
    script = engine.load(engine.compile(text, "scscript"))
    assert script.call("F", 10_000_000) == 50_000_005_000_000
    assert script.profile()[0].native
print("It runs, as machine code")
