"""Times whole processes: `tercet run` against Lua 5.4, and its start-up against Python's."""

import argparse
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Template

from benchmarks.measure import (
    BenchmarkError,
    Target,
    Timing,
    best_of,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
    progress,
    run_process,
)
from benchmarks.workloads import SUFFIXES

_TERCET = Path(sysconfig.get_path("scripts"), "tercet")
_LUA = "import sys, lupa.lua54; lupa.lua54.LuaRuntime().execute(open(sys.argv[1]).read())"
_TRIAL_REPEATS = 5
_START_UP_RUNS = 15

_FIB = {
    "lua": """
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local total = 0
for _ = 1, $repeats do total = (total + fib(30)) % 1000003 end
print(total)
""",
    "uo": """
Function Fib(n)
    If n < 2 Then
        Return n
    End If
    Return Fib(n - 1) + Fib(n - 2)
End Function

Sub Main()
    Var total = 0
    For Var pass = 1 To $repeats
        total = (total + Fib(30)) Mod 1000003
    Next
    UO.Print(CStr(total))
End Sub
""",
    "aukimi": """
FUNCTION Fib(n)
  IF n < 2 THEN EXITFUNCTION n
ENDFUNCTION Fib(n - 1) + Fib(n - 2)

total = 0
FOR pass = 1 TO $repeats
  total = (total + Fib(30)) MOD 1000003
NEXT pass
Console(total)
""",
    "scscript": """
Function Fib(N)() {
    If (N < 2) Return N;
    Return Fib(N - 1) + Fib(N - 2);
}

Var Total = 0;
For (Var Pass = 0; Pass < $repeats; Pass++) Total = (Total + Fib(30)) % 1000003;
Show.Line(Total);
""",
}

_MANDELBROT = {
    "lua": """
local function mandelbrot(size)
  local turns = 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      local cx, cy = 3.0 * column / size - 2, 3.0 * row / size - 1.5
      local x, y, n = 0.0, 0.0, 0
      while n < 100 and x * x + y * y <= 4 do
        x, y = x * x - y * y + cx, 2 * x * y + cy
        n = n + 1
      end
      turns = turns + n
    end
  end
  return turns
end

local total = 0
for _ = 1, $repeats do total = (total + mandelbrot(300)) % 1000003 end
print(total)
""",
    "uo": """
Function Mandelbrot(size)
    Var turns = 0
    For Var row = 0 To size - 1
        For Var column = 0 To size - 1
            Var cx = 3.0 * column / size - 2, cy = 3.0 * row / size - 1.5
            Var x = 0.0, y = 0.0, n = 0
            While n < 100 And x * x + y * y <= 4
                Var nextX = x * x - y * y + cx
                y = 2 * x * y + cy
                x = nextX
                n += 1
            Wend
            turns += n
        Next
    Next
    Return turns
End Function

Sub Main()
    Var total = 0
    For Var pass = 1 To $repeats
        total = (total + Mandelbrot(300)) Mod 1000003
    Next
    UO.Print(CStr(total))
End Sub
""",
    "aukimi": """
FUNCTION Mandelbrot(size)
  turns = 0
  FOR row = 0 TO size - 1
    FOR column = 0 TO size - 1
      cx = 3.0 * column / size - 2 : cy = 3.0 * row / size - 1.5
      x = 0 : y = 0 : n = 0
      WHILE n < 100 AND x * x + y * y <= 4
        nextX = x * x - y * y + cx
        y = 2 * x * y + cy
        x = nextX
        INC n
      ENDWHILE
      turns = turns + n
    NEXT column
  NEXT row
ENDFUNCTION turns

total = 0
FOR pass = 1 TO $repeats
  total = (total + Mandelbrot(300)) MOD 1000003
NEXT pass
Console(total)
""",
    "scscript": """
Function Mandelbrot(Size)() {
    Var Turns = 0;
    For (Var Row = 0; Row < Size; Row++) {
        For (Var Column = 0; Column < Size; Column++) {
            Var Cx = 3.0 * Column / Size - 2, Cy = 3.0 * Row / Size - 1.5;
            Var X = 0.0, Y = 0.0, N = 0;
            While (N < 100 && X * X + Y * Y <= 4) {
                Var NextX = X * X - Y * Y + Cx;
                Y = 2 * X * Y + Cy;
                X = NextX;
                N++;
            }
            Turns += N;
        }
    }
    Return Turns;
}

Var Total = 0;
For (Var Pass = 0; Pass < $repeats; Pass++) Total = (Total + Mandelbrot(300)) % 1000003;
Show.Line(Total);
""",
}

_PROGRAMS = {"fib(30)": _FIB, "Mandelbrot": _MANDELBROT}

# uo has no statements outside a procedure, so its shortest script has three lines.
_ONE_LINERS = {
    "uo": 'Sub Main()\n    UO.Print("hello")\nEnd Sub\n',
    "aukimi": 'Console("hello")\n',
    "scscript": 'Show.Line("hello");\n',
}


def _save(folder: Path, language: str, text: str) -> Path:
    path = folder / f"main{SUFFIXES[language]}"
    path.write_text(text, encoding="utf-8")
    return path


def _time_process(runs: int, *command: object) -> Timing:
    return best_of(runs, lambda: run_process(*command).stdout)


def _time_program(folder: Path, name: str, language: str, repeats: int, runs: int) -> Timing:
    path = _save(folder, language, Template(_PROGRAMS[name][language]).substitute(repeats=repeats))
    if language == "lua":
        return _time_process(runs, sys.executable, "-c", _LUA, path)
    return _time_process(runs, _TERCET, "run", path)


def _against_lua(
    folder: Path, languages: list[str], lua_seconds: float, runs: int
) -> Iterator[Target]:
    rows = []
    for name in _PROGRAMS:
        progress(f"{name}...")
        idle, trial = (_time_program(folder, name, "lua", n, 2) for n in (0, _TRIAL_REPEATS))
        repeats = max(1, round(lua_seconds * _TRIAL_REPEATS / (trial.seconds - idle.seconds)))
        lua = _time_program(folder, name, "lua", repeats, runs)
        for language in languages:
            ours = _time_program(folder, name, language, repeats, runs)
            if ours.result != lua.result:
                raise BenchmarkError(f"{name} in {language}: {ours.result!r}, not {lua.result!r}")
            ratio = ours.seconds / lua.seconds
            times = milliseconds(ours.seconds), milliseconds(lua.seconds)
            rows.append((name, language, str(repeats), *times, f"{ratio:.2f}"))
            yield Target(f"{name} in {language} against Lua 5.4", ratio, 0.5)
    header = ("Program", "Language", "Repeats", "`tercet run`", "Lua 5.4", "Ratio")
    print_table("Whole processes, in milliseconds", header, rows, labels=2)


def _start_up(folder: Path, languages: list[str]) -> Iterator[Target]:
    progress("start-up...")
    bare = _time_process(_START_UP_RUNS, sys.executable, "-c", "pass")
    rows = []
    for language in languages:
        command = _TERCET, "run", _save(folder, language, _ONE_LINERS[language])
        ours = _time_process(_START_UP_RUNS, *command)
        if ours.result != "hello\n":
            raise BenchmarkError(f"The one-line script in {language} printed {ours.result!r}")
        imports = run_process(sys.executable, "-X", "importtime", *command).stderr.split()
        if "llvmlite" in imports:
            raise BenchmarkError(f"The one-line script in {language} imported llvmlite")
        ratio = ours.seconds / bare.seconds
        times = milliseconds(ours.seconds), milliseconds(bare.seconds)
        rows.append((language, *times, f"{ratio:.1f}"))
        yield Target(f"One line of {language} against `python -c pass`", ratio, 11)
    header = ("Language", "`tercet run`", "`python -c pass`", "Ratio")
    print_table("A one-line script, which does not import llvmlite, in milliseconds", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.spine", description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=_ONE_LINERS, default=list(_ONE_LINERS))
    parser.add_argument("--seconds", type=float, default=3, help="how long Lua runs (default 3)")
    parser.add_argument("--runs", type=int, default=3, help="take the best of so many (default 3)")
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        targets = [
            *_against_lua(folder, options.languages, options.seconds, options.runs),
            *_start_up(folder, options.languages),
        ]
    print_targets(targets)


if __name__ == "__main__":
    main()
