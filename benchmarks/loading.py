"""Checks that costs grow no faster than the job: loading long scripts, and appending to strings."""

import argparse
import math
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Literal

import tercet
from benchmarks.measure import (
    BenchmarkError,
    Target,
    best_of,
    in_fresh_process,
    milliseconds,
    print_machine,
    print_table,
    print_targets,
    progress,
    timed,
)

_LINES, _MORE_LINES = 10_000, 100_000
_APPENDS, _MORE_APPENDS = 100_000, 1_000_000
# Ten times the appends take 10 times as long if each costs the same, and 100 if each copies.
_LINEAR_AT_MOST = 20
_RUNS = 3

# A long script is one of these over and over, with a new number for each `@`. The versions have
# the same statements, in about as many lines.
_PASSAGES = {
    "uo": """\
' Prices the goods of shop @.
Function Price@(count, rate)
    Var total = 0
    For Var i = 1 To count
        If i Mod 3 = 0 And rate > @ Then
            total += i * rate - 1.5
        ElseIf i > 40 Then
            total -= Abs(rate - i) / 2
        Else
            total = total + @
        End If
    Next
    Return total
End Function

Function Label@(name, stock)
    Var text = "shop @: " + UCase(name)
    Var left = GetArrayLength(stock) - 1
    While left >= 0
        stock[left] = Price@(left, stock[left] + 2)
        left -= 1
    Wend
    Select Case Len(text)
        Case 1, 2
            text += " (short)"
        Case Else
            text = text + CStr(stock[0])
    End Select
    Return text
End Function
""",
    "aukimi": """\
' Prices the goods of shop @.
FUNCTION Price@(count, rate)
  total = 0
  FOR i = 1 TO count
    IF i MOD 3 = 0 AND rate > @
      INC total, i * rate - 1.5
    ELSEIF i > 40
      DEC total, Abs(rate - i) / 2
    ELSE
      total = total + @
    ENDIF
  NEXT i
ENDFUNCTION total

FUNCTION Label@(name$, stock)
  text$ = "shop @: " + Upper(name$)
  remaining = stock.length
  WHILE remaining >= 0
    stock[remaining] = Price@(remaining, stock[remaining] + 2)
    DEC remaining
  ENDWHILE
  SELECT Len(text$)
    CASE 1, 2
      text$ = text$ + " (short)"
    CASE DEFAULT
      text$ = text$ + Str(stock[0])
  ENDSELECT
ENDFUNCTION text$
""",
    "scscript": """\
// Prices the goods of shop @.
Function Price@(Count, Rate)() {
    Var Total = 0;
    For (Var I = 1; I <= Count; I++) {
        If (I % 3 == 0 && Rate > @)
            Total += I * Rate - 1.5;
        Else If (I > 40)
            Total -= Math.Abs(Rate - I) / 2;
        Else
            Total = Total + @;
    }
    Return Total;
}

Function Label@(Name, Stock)() {
    Var Text = "shop @: " + Str.Upper(Name);
    Var Left = Arr.Len(Stock) - 1;
    While (Left >= 0) {
        Stock[Left] = Price@(Left, Stock[Left] + 2);
        Left--;
    }
    Switch (Str.Len(Text)) {
        Case 1: Case 2:
            Text += " (short)"; Break;
        Default:
            Text = Text + Sys.Str(Stock[0]);
    }
    Return Text;
}
""",
    "python": """\
# Prices the goods of shop @.
def price@(count, rate):
    total = 0
    for i in range(1, count + 1):
        if i % 3 == 0 and rate > @:
            total += i * rate - 1.5
        elif i > 40:
            total -= abs(rate - i) / 2
        else:
            total = total + @

    return total


def label@(name, stock):
    text = "shop @: " + name.upper()
    left = len(stock) - 1
    while left >= 0:
        stock[left] = price@(left, stock[left] + 2)
        left -= 1

    match len(text):
        case 1 | 2:
            text += " (short)"
        case _:
            text = text + str(stock[0])

    return text

""",
}

_APPENDING = {
    "uo": """
Var whole = ""

Class Page
    Public text As String
End Class

Function InLocal(count)
    Var text = ""
    For Var i = 1 To count
        text = text + "ab"
    Next
    Return Len(text)
End Function

Function InGlobal(count)
    whole = ""
    For Var i = 1 To count
        whole = whole + "ab"
    Next
    Return Len(whole)
End Function

Function InField(count)
    Var sheet = New Page()
    For Var i = 1 To count
        sheet.text = sheet.text + "ab"
    Next
    Return Len(sheet.text)
End Function
""",
    "aukimi": """
GLOBAL whole$ = ""

TYPE Page
  text AS string
ENDTYPE

FUNCTION InLocal(count)
  text$ = ""
  FOR i = 1 TO count
    text$ = text$ + "ab"
  NEXT i
ENDFUNCTION Len(text$)

FUNCTION InGlobal(count)
  whole$ = ""
  FOR i = 1 TO count
    whole$ = whole$ + "ab"
  NEXT i
ENDFUNCTION Len(whole$)

FUNCTION InField(count)
  sheet AS Page
  FOR i = 1 TO count
    sheet.text = sheet.text + "ab"
  NEXT i
ENDFUNCTION Len(sheet.text)
""",
    "scscript": """
Var Whole = "";

Function InLocal(Count)() {
    Var Text = "";
    For (Var I = 0; I < Count; I++) Text = Text + "ab";
    Return Str.Len(Text);
}

Function InGlobal(Count)() {
    Whole = "";
    For (Var I = 0; I < Count; I++) Whole = Whole + "ab";
    Return Str.Len(Whole);
}

Function InField(Count)() {
    Var Sheet = {Text: ""};
    For (Var I = 0; I < Count; I++) Sheet.Text = Sheet.Text + "ab";
    Return Str.Len(Sheet.Text);
}
""",
}


def long_script(language: str, lines: int) -> str:
    passage = _PASSAGES[language]
    count = round(lines / passage.count("\n"))
    return "".join(passage.replace("@", str(number)) for number in range(count))


def _loader(language: str, lines: int) -> Callable[[], object]:
    """Return a function that loads a script of about `lines` lines, with imports already done."""
    passage = _PASSAGES[language]

    def load(text: str) -> object:
        if language == "python":
            return compile(text, "<script>", "exec")
        # Tracing the memory slows a long script's top level past the default time limit.
        engine = tercet.Engine(limits=tercet.Limits(seconds=None, source=None))
        return engine.load(engine.compile(text, language))

    load(passage.replace("@", "0"))
    text = long_script(language, lines)
    return lambda: load(text)


def time_loading(language: str, lines: int) -> float:
    return timed(_loader(language, lines)).seconds


def peak_of_loading(language: str, lines: int) -> int:
    load = _loader(language, lines)
    tracemalloc.start()
    load()
    return tracemalloc.get_traced_memory()[1]


def time_appending(language: str, backend: Literal["python", "native"], place: str) -> list[float]:
    with tercet.Engine(backend=backend) as engine:
        script = engine.load(engine.compile(_APPENDING[language], language))

        def seconds_for(count: int) -> float:
            timing = best_of(_RUNS, lambda: script.call(f"In{place.capitalize()}", count))
            if timing.result != 2 * count:
                raise BenchmarkError(f"{count} appends made {timing.result} characters")
            return timing.seconds

        fewer = seconds_for(_APPENDS)
        try:
            return [fewer, seconds_for(_MORE_APPENDS)]
        except tercet.LimitError:
            # Appends that copy the string do not end within the time limit.
            return [fewer, math.inf]


def _loading(languages: list[str], runs: int) -> Iterator[Target]:
    def seconds_for(language: str, lines: int) -> float:
        return float(min(in_fresh_process(time_loading, language, lines) for _ in range(runs)))

    cpython = seconds_for("python", _LINES)
    rows = [["CPython's `compile`", milliseconds(cpython), "", "", ""]]
    sizes = _LINES, _MORE_LINES
    for language in languages:
        progress(f"loading {language}...")
        times = [seconds_for(language, lines) for lines in sizes]
        peaks = [in_fresh_process(peak_of_loading, language, lines) for lines in sizes]
        rows.append([language, *map(milliseconds, times), *(f"{n / 2**20:.1f}" for n in peaks)])
        yield Target(f"{_LINES:,} lines of {language} against `compile`", times[0] / cpython, 40)
        growth = f"{_MORE_LINES:,} lines of {language} against {_LINES:,}"
        yield Target(f"{growth}, in time", times[1] / times[0], 12)
        yield Target(f"{growth}, in memory", peaks[1] / peaks[0], 12)
    header = ["Language", *(f"{n:,} lines, {unit}" for unit in ("ms", "MiB") for n in sizes)]
    print_table("Compiling and loading: time, and the peak of Python's heap", header, rows)


def _appending(languages: list[str]) -> Iterator[Target]:
    rows = []
    for language in languages:
        progress(f"appending in {language}...")
        ratios = []
        for backend in ("python", "native"):
            for place in ("local", "global", "field"):
                times = in_fresh_process(time_appending, language, backend, place)
                ratios.append(times[1] / times[0])
                cells = *map(milliseconds, times), f"{ratios[-1]:.1f}"
                rows.append((language, backend, place, *cells))
        measure = f"{_MORE_APPENDS:,} appends in {language} against {_APPENDS:,}, at worst"
        yield Target(measure, max(ratios), _LINEAR_AT_MOST)
    header = ("Language", "Back end", "Place", f"{_APPENDS:,}", f"{_MORE_APPENDS:,}", "Ratio")
    print_table("Appends to one string, in milliseconds", header, rows, labels=3)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.loading", description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=_APPENDING, default=list(_APPENDING))
    parser.add_argument("--only", choices=("loading", "appending"))
    parser.add_argument("--runs", type=int, default=_RUNS, help="take the best of so many loads")
    options = parser.parse_args()
    print_machine()
    targets: list[Target] = []
    if options.only != "appending":
        targets += _loading(options.languages, options.runs)
    if options.only != "loading":
        targets += _appending(options.languages)
    print_targets(targets)


if __name__ == "__main__":
    main()
