"""The library's fast paths give the results, errors and steps of its functions, at every edge."""

import random
from unittest.mock import patch

import pytest

import tercet
from tercet.machine.executable import Executable
from tests.harness import AT_ONCE, LOOP_ALONE

# The letter of a parameter says what it is given.
POOLS = {
    "t": [
        "", " ", "a", "a,b,,c", ",a, B ,", "  two  Words\t", "\x1c x\x00y \x7f", "é, ü", "a😀,b",
        "aaa", "12", "-7", "-0", "007", "1.5", "-0.25", "1.", ".5", "999999999", "4294967296", "-",
        "1e3", "12x", "ab," * 85, "ab " * 85 + "c", "ab " * 85 + "cd", "x" * 256 + ",y" * 9,
        "x" * 257 + "a",
    ],
    "s": ["", ",", " ", "a", "A", "aa", ", ", "b,", "é", "\x00", "ab," * 11, "@`[{"],
    "n": [-2, -1, 0, 1, 2, 3, 10, 85, 255, 256, 257, 300],
    "f": [0.0, -0.004, 2.5, -1234.5678, 1e29, 1e31, 1e-4, 9e-5, 1e15 + 0.5, 7.0, 1 / 3, -0.0],
    "v": [0, 3, 255, 2.5, "", "b", "z", True, False, None],
    "l": [
        [], [3], [1, 2, 3, 3], [3.0, 2.5], ["a", "b", ""], [1, "b", 3], [[3], 3], [*range(256)],
        [*range(257)], ["b"] * 86, ["ab"] * 86, ["b" * 256, 2.5], ["b" * 257, 2.5],
        [True, 1, None, 0, False], [2, True, 0],
    ],
    "d": [
        {}, {"b": 1}, {"a": [1], "b": "x", "": 2.5}, {f"k{n}": n for n in range(257)},
        {"a": None, "b": True},
    ],
    "k": [True, False, None, 0, 1, 2.5, "b"],
}  # fmt: skip
POOLS["r"] = POOLS["s"]
POOLS["m"] = POOLS["n"]
POOLS["j"] = POOLS["k"]
POOLS["g"] = POOLS["f"]

# After a `;` comes what to give back, once the rest has been done.
CALLS = {
    "uo": """Trim(t)|LTrim(t)|RTrim(t)|UCase(t)|Left(t, n)|Right(t, n)|Mid(t, n)|Mid(t, n, m)
        |InStr(t, s)|InStr(n, t, s)|InStrRev(t, s)|Replace(t, s, r)|GetWord(t, n)|GetWord(t, n, s)
        |GetWordCount(t)|GetWordCount(t, s)|Space(n)|String(n, s)|Hex(n)|Asc(t, n)|Val(t)|CDbl(t)
        |CInt(t)|IsNumeric(t)|RGB(n, m, 1)|Contains(t, s)|Contains(l, v)|ArrayContains(l, v)
        |x = List(l);x.IndexOf(v)|x = List(l);x.Contains(v)|x = List(l)~x.Remove(v);x.ToArray()
        |x = List(l)~x.RemoveAt(n);x|x = List(l)~x.Insert(n, v);x|x = List(l)~x.Clear();x
        |CStr(f)|BasicXor(n, m)|List(l)|Dictionary(d)|ReDim Preserve l[n];GetArrayLength(l)
        |k + j|k * j|k = j|k < j|k & j|Not k|k And j|-k|Abs(k)|CStr(k)|CInt(k)|Left(t, k)
        |x = 0~If k Then~x = j~End If;x|d.Keys()|d.Values()|d.Remove(v);d|Dim x[n];GetArrayLength(x)
        |x = l~ReDim Preserve x[n]~ReDim Preserve x[m];CStr(x) + CStr(l)""",
    "aukimi": """Trim(t)|TrimString(t, s)|Lower(t)|Left(t, n)|Right(t, n)|Mid(t, n, m)|Spaces(n)
        |FindString(t, s, 0, n)|FindString(t, s, 1, n)|ReplaceString(t, s, r, n)|Val(t)|ValFloat(t)
        |CountStringTokens(t, s)|GetStringToken(t, s, n)|CountStringTokens2(t, s)|Str(f, n)|Hex(n)
        |GetStringToken2(t, s, n)|Bin(n)|l.find(v)|l.remove(n);l|l.insert(v, n);l|l.length = n;l
        |Str(f)|StripString(t, s)|FindStringReverse(t, s, n, m)|FindStringCount(t, s, n, m)|t + f
        |l.sort();l|l.reverse();l|x = l~x.insert(1);[x, l]|n + t|Random2(n, m)
        |x = [l, [l, v]]~y = x~y[1][0].insert(n);[x, y]|l.insertSorted(v);l
        |k + j|k * j|k = j|k < j|NOT k|k AND j|-k|Abs(k)|Str(k)|Left(t, k)|IsNull(k)|IsBool(k)
        |Bool(k)|x = 0~IF k THEN x = j;x|ATanFull(f, g)|ATanFullRad(f, g)""",
    "scscript": """Str.Trim(t)|Str.Upper(t)|Str.Find(t, s, n)|Str.Split(t, s)|Str.Join(l, s)
        |Str.Replace(t, s, r)|Sys.Int(t)|Sys.Flt(t)|Arr.New(n, v)|Arr.Find(l, v)|Arr.Copy(l)
        |Arr.Sort(l);l|Sys.Str(f)|t + f|n + t|Arr.Insert(l, n, v);l|Dict.Keys(d)|Dict.Copy(d)
        |Str.Sub(t, n, m)|Dict.Remove(d, s);d|Dict.Values(d)|Dict.Get(d, s, v)|Sys.IsNull(k)
        |Sys.IsBool(k)|Sys.Bool(k)|k + j|k * j|k == j|k < j|!k|k && j|-k|k ? j : 7|Sys.Str(k)
        |Math.Abs(k)|Str.Sub(t, k, j)|l[k]""",
}
FUNCTIONS = {
    "uo": "Function Run({names})\n{before}\nReturn {result}\nEnd Function",
    "aukimi": "FUNCTION Run({names})\n{before}\nENDFUNCTION {result}",
    "scscript": "Function Run({names})() {{ {before}; Return {result}; }}",
}


def outcomes(source, language, rows, backend, pace=None):
    found = []
    with tercet.Engine(backend=backend, pace=pace, seed=1) as engine:
        script = engine.load(engine.compile(source, language))
        for row in rows:
            before = engine.steps
            try:
                result = repr(script.call("Run", *row))
            except tercet.ScriptError as error:
                result = error.message
            found.append((row, result, engine.steps - before))
    return found


def assert_alike(source, language, rows, *, varies=True):
    with patch.object(Executable, "fast", False):
        expected = outcomes(source, language, rows, "python")
    assert (len({result for _, result, _ in expected}) > 1) == varies
    assert outcomes(source, language, rows, "python") == expected
    assert outcomes(source, language, rows, "native", LOOP_ALONE) == expected
    assert outcomes(source, language, rows, "native", AT_ONCE._replace(compilations=3)) == expected


@pytest.mark.parametrize(
    ("language", "call"),
    [(name, call.strip()) for name, calls in CALLS.items() for call in calls.split("|")],
)
def test_a_call_comes_out_alike_in_every_tier(language, call):
    before, _, result = call.rpartition(";")
    words = "".join(character if character.isalnum() else " " for character in call).split()
    names = [name for name in POOLS if name in words]
    before = before.replace("~", "\n").replace("x = List", "Var x = List")
    source = FUNCTIONS[language].format(names=", ".join(names), before=before, result=result)
    dice = random.Random(call)
    rows = [[dice.choice(POOLS[name]) for name in names] for _ in range(70 * len(names))]
    assert_alike(source, language, rows, varies="Clear" not in call)


LOOPS = {
    "uo": """Function Run(t, s)
        Var n = 0, i = 0
        While i < GetWordCount(t, s)
            n += Len(GetWord(t, i, s))
            i += 1
        Wend
        Return n + Len(GetWord(t, 0, s))
        End Function""",
    "aukimi": """FUNCTION Run(t, s)
        n = 0
        FOR i = 1 TO CountStringTokens(t, s) : INC n, Len(GetStringToken(t, s, i)) : NEXT
        ENDFUNCTION n + Len(GetStringToken2(t, s, 1))""",
}


@pytest.mark.parametrize("separator", [" ", ",", ", "])
@pytest.mark.parametrize("language", LOOPS)
def test_a_loop_over_the_words_of_a_long_text_takes_steps_in_proportion(language, separator):
    rows = [[separator.join(["word"] * count), separator] for count in (200, 2000)]
    (_, few, little), (_, many, much) = outcomes(LOOPS[language], language, rows, "auto")
    assert (float(few), float(many)) == (804, 8004)
    assert much < 11 * little


def chain_program(seed):
    """Return a function that adds to, moves in and deletes from a list and a map at random."""
    dice = random.Random(seed)
    kind, field = dice.choice([("", ""), (" AS string", ""), (" AS Bag", ".items[1]")])
    moves = [
        f"AddElement(items()) : items(){field} = turn",
        "IF ListIndex(items()) >= 0 THEN DeleteElement(items(), turn MOD 2)",
        f"InsertElement(items()) : items(){field} = -turn",
        "AddMapElement(table(), Str(turn MOD 11))",
        "PreviousElement(items())",
        "NextElement(items())",
        "SelectElement(items(), turn * 7 MOD 12 - 1)",
        "ResetList(items())",
        "PushListPosition(items()) : FirstElement(items()) : PopListPosition(items())",
        "PushListPosition(items()) : AddElement(items()) : PopListPosition(items())",
        f"table(Str(turn MOD 7)){field} = turn",
        f"table(Str(turn MOD 5)){field} = turn",
        "DeleteMapElement(table(), Str(turn MOD 3))",
        "IF turn MOD 13 = 0 THEN ClearMap(table())",
        "IF turn MOD 17 = 0 THEN ClearList(items())",
    ]
    return f"""TYPE Bag
        items AS integer[2]
        ENDTYPE
        NewList items(){kind}
        NewMap table(){kind}
        FUNCTION Run(turn)
        {chr(10).join(dice.choices(moves, k=20))}
        ENDFUNCTION Str(items) + Str(table) + Str(ListIndex(items())) + NextMapElement(table())"""


@pytest.mark.parametrize("seed", range(12))
def test_lists_and_maps_come_out_alike_in_every_tier(seed):
    assert_alike(chain_program(seed), "aukimi", [[turn] for turn in range(60)])


@pytest.mark.parametrize("clear", ["ClearList(items())", "ClearMap(table())"])
def test_clearing_ends_the_handles_to_the_elements(clear):
    source = f"""FUNCTION Run(count)
        NewList items()
        NewMap table()
        FOR i = 0 TO count : AddElement(items()) : table(Str(i)) = i : NEXT
        first = @items() : second = @table("0")
        {clear}
        ENDFUNCTION [IsRef(first) + IsRef(second), ListSize(items()) + MapSize(table())]"""
    rows = [[0], [3], [254], [255], [256]]
    assert_alike(source, "aukimi", rows)
    assert outcomes(source, "aukimi", [[3]], "native")[0][1] == "[1, 4]"


@pytest.mark.parametrize("first", ["key AS integer", "key AS string", "key"])
@pytest.mark.parametrize("call", ["all.sort()", "all.insertSorted(one)", "one.n = all.find(v)"])
def test_records_are_ordered_and_found_alike_in_every_tier(first, call):
    source = f"""TYPE Item
        {first}
        n AS integer
        ENDTYPE
        FUNCTION Run(l, v)
        all AS Item[] : one AS Item
        FOR i = 0 TO l.length : one.key = l[l.length - i] : one.n = i : all.insert(one) : NEXT
        one.key = v
        {call}
        ENDFUNCTION [all, one]"""
    assert_alike(source, "aukimi", [[items, v] for items in POOLS["l"] for v in (3, "b")])
