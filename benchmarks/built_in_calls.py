"""A call of each built-in and operator on small input, and the plain Python for the same job.

Each line is the script's expression, then `=>` and Python's. One that begins with `!` is a
statement, and `~` parts its lines. One that changes its data is paired with its undoing.
"""

from typing import NamedTuple


class Calls(NamedTuple):
    template: str
    """A function `Run(count, t, w, u, n, x)` that does `{body}` again and again."""
    lines: str


ARGUMENTS = {"t": " Iron ore, 12 ", "w": "ore", "u": "1234", "n": 5, "x": 0.625}
PYTHON_DATA = """
import bisect, json, random
from math import *
a = [3, 1, 4, 1, 5, 9, 2, 6]; l = a[:]; d = {"ore": 1, "log": 2, "gem": 3}; e = []; p = [*d]
"""

_COMMON = """
    n + x => n + x
    n - x => n - x
    n * x => n * x
    n / x => n / x
    -n => -n
    n < x => n < x
    t + w => t + w
    a[n] => a[n]
"""


def _maths(prefix: str, names: str) -> str:
    """Each name is that of a function of one float, and may be followed by `:` and Python's."""
    pairs = (name.partition(":") for name in names.split())
    return "".join(f"{prefix}{name}(x) => {ours or name.lower()}(x)\n" for name, _, ours in pairs)


UO = Calls(
    """Function Run(count, t, w, u, n, x)
    Var l = List(), d = Dictionary(), e = List(), r = 0
    For Var i = 0 To 7
        l.Add(Val(Mid("31415926", i, 1)))
    Next
    d.Add("ore", 1)
    d.Add("log", 2)
    d.Add("gem", 3)
    Var a = l.ToArray()
    For Var i = 1 To count
        {body}
    Next
    Return r
    End Function""",
    _COMMON
    + _maths("", "Abs Sin Cos Tan Atn:atan Sqr:sqrt Exp Log Int:floor Fix:int CInt:round")
    + """
    n Mod 3 => n % 3
    n = x => n == x
    Sgn(x) => (x > 0) - (x < 0)
    CBool(n) => n != 0
    CDbl(u) => float(u)
    CStr(n) => str(n)
    CStr(x) => str(x)
    Str(n) => str(n)
    Val(u) => int(u)
    IsNumeric(u) => u.isdigit()
    RGB(n, n, n) => n | n << 8 | n << 16
    BasicMod(n, 3) => n % 3
    BasicXor(n, 3) => bool(n) != bool(3)
    Hex(n) => f"{n:X}"
    Chr(n) => chr(n)
    Space(n) => " " * n
    String(n, "-") => "-" * n
    Len(t) => len(t)
    Asc(t) => ord(t[0])
    Left(t, n) => t[:n]
    Right(t, n) => t[-n:]
    Mid(t, n, 3) => t[n : n + 3]
    Trim(t) => t.strip()
    LTrim(t) => t.lstrip()
    RTrim(t) => t.rstrip()
    LCase(t) => t.lower()
    UCase(t) => t.upper()
    InStr(t, w) => t.find(w)
    InStrRev(t, w) => t.rfind(w)
    Replace(t, w, u) => t.replace(w, u)
    StrComp(t, w) => (t > w) - (t < w)
    GetWord(t, 1) => t.split()[1]
    GetWordCount(t) => len(t.split())
    GetArrayLength(a) => len(a)
    ArrayContains(a, n) => n in a
    Contains(t, w) => w in t
    Rnd() => random.random()
    List() => []
    List(a) => a[:]
    Dictionary() => {}
    Dictionary(d) => dict(d)
    l.Item(n) => l[n]
    l.Count() => len(l)
    l.IndexOf(n) => l.index(n)
    l.ToArray() => l[:]
    !l.Set(n, 9) => l[n] = 9
    !l.Add(7)~l.Remove(7) => l.append(7); l.remove(7)
    !l.Insert(2, 7)~l.RemoveAt(2) => l.insert(2, 7); del l[2]
    !e.Add(n)~e.Clear() => e.append(n); e.clear()
    d.Get(w, 0) => d.get(w, 0)
    d.ContainsKey(w) => w in d
    d.Keys() => list(d)
    d.Values() => list(d.values())
    !d.Set(u, n)~d.Remove(u) => d[u] = n; del d[u]
    !ReDim Preserve a[7] => a = a[:8]
    JsonStringify(d) => json.dumps(d)
    JsonParse(u) => json.loads(u)
    """,
)

AUKIMI = Calls(
    """FUNCTION Run(count, t, w, u, n, x)
    a AS float[]
    a = [3, 1, 4, 1, 5, 9, 2, 6]
    NewList l()
    NewList e()
    NewMap d()
    FOR i = 0 TO 7 : AddElement(l()) : l() = a[i] : NEXT
    d("ore") = 1 : d("log") = 2 : d("gem") = 3
    r = 0
    FOR i = 1 TO count
        {body}
    NEXT
    ENDFUNCTION 0""",
    _COMMON
    + _maths("", "Abs Sqrt Floor Ceil Round Trunc Log SinRad:sin CosRad:cos TanRad:tan")
    + _maths("", "Exp ASinRad:asin ACosRad:acos ATanRad:atan ASin ACos ATan")
    + """
    n MOD 3 => n % 3
    n = x => n == x
    t < w => t < w
    Sin(x) => sin(radians(x))
    Cos(x) => cos(radians(x))
    Min(n, x) => min(n, x)
    Max(n, x) => max(n, x)
    Pow(x, n) => x**n
    FMod(n, x) => fmod(n, x)
    ATan2Rad(x, n) => atan2(x, n)
    Sign(x) => (x > 0) - (x < 0)
    ATanFull(x, n) => degrees(atan2(x, -n)) % 360
    ATanFullRad(x, n) => atan2(x, -n) % tau
    Random(1, n) => random.randint(1, n)
    Random2(1, n) => random.randint(1, n)
    RandomSign(n) => random.choice((n, -n))
    Str(n) => str(n)
    Str(x) => str(x)
    Str(x, 2) => f"{x:.2f}"
    Val(u) => int(u)
    ValFloat(u) => float(u)
    Hex(n) => f"{n:X}"
    Bin(n) => f"{n:b}"
    Chr(n) => chr(n)
    Asc(t) => ord(t[0])
    Len(t) => len(t)
    Left(t, n) => t[:n]
    Right(t, n) => t[-n:]
    Mid(t, n, 3) => t[n : n + 3]
    Trim(t) => t.strip(" ")
    TrimString(t, " 2") => t.strip(" 2")
    Upper(t) => t.upper()
    Lower(t) => t.lower()
    Spaces(n) => " " * n
    StripString(t, ",") => t.replace(",", "")
    FindString(t, w) => t.lower().find(w.lower())
    FindStringReverse(t, w) => t.lower().rfind(w.lower())
    FindStringCount(t, w) => t.lower().count(w.lower())
    ReplaceString(t, w, u) => t.replace(w, u)
    CountStringTokens(t, " ") => len(t.split())
    GetStringToken(t, " ", 2) => t.split()[1]
    CountStringTokens2(t, ",") => len(t.split(","))
    GetStringToken2(t, ",", 2) => t.split(",")[1]
    a.length => len(a) - 1
    a.find(n) => a.index(n)
    !a.insert(n)~a.remove() => a.append(n); a.pop()
    !a.insert(n, 2)~a.remove(2) => a.insert(2, n); del a[2]
    !a.length = 9~a.length = 7 => a += [0, 0]; del a[8:]
    !a.swap(1, n) => a[1], a[n] = a[n], a[1]
    !a.reverse() => a.reverse()
    !a.sort() => a.sort()
    !a.insertSorted(n)~a.remove() => bisect.insort(a, n); a.pop()
    !r = a => r = a[:]
    !AddElement(l())~DeleteElement(l()) => l.append(0); l.pop()
    !InsertElement(l())~DeleteElement(l(), 1) => l.insert(2, 0); del l[2]
    !FirstElement(l())~NextElement(l())~PreviousElement(l()) => r = l[0]; r = l[1]; r = l[0]
    !SelectElement(l(), n) => r = l[n]
    !PushListPosition(l())~PopListPosition(l()) => e.append(n); e.pop()
    !AddElement(e())~ClearList(e()) => e.append(0); e.clear()
    ListSize(l()) => len(l)
    FindMapElement(d(), w) => w in d
    !AddMapElement(d(), u)~DeleteMapElement(d(), u) => d[u] = 0; del d[u]
    !d(u) = n~DeleteMapElement(d(), u) => d[u] = n; del d[u]
    !ResetList(l())~LastElement(l())~r = ListIndex(l()) => r = len(l) - 1
    !ResetMap(d())~NextMapElement(d())~r = MapKey(d()) => r = next(iter(d))
    !d(u) = n~ClearMap(d()) => d[u] = n; d.clear()
    !h = @r~SetRef(h, GetRef(h) + IsRef(h))~ReleaseRef(h) => h = [n]; h[0] += h is not None
    MapSize(d()) => len(d)
    """,
)

SCSCRIPT = Calls(
    """Function Run(count, t, w, u, n, x)() {{
    Var a = [3, 1, 4, 1, 5, 9, 2, 6], d = {{ore: 1, log: 2, gem: 3}}, p = Dict.Keys(d), r = 0;
    For (Var i = 0; i < count; i++) {{ {body}; }}
    Return 0; }}""",
    _COMMON
    + _maths("Math.", "Abs Sqrt Floor Ceil Round Sin Cos Tan Exp Log")
    + """
    n % 3 => n % 3
    n == x => n == x
    n << 2 => n << 2
    d[w] => d[w]
    t < w => t < w
    Math.Min(n, x) => min(n, x)
    Math.Max(n, x) => max(n, x)
    Math.Pow(x, n) => x**n
    Math.Atan2(x, n) => atan2(x, n)
    Math.Rand(n) => random.randrange(n)
    Str.Len(t) => len(t)
    Str.Sub(t, n, 3) => t[n : n + 3]
    Str.Find(t, w, 0) => t.find(w)
    Str.Upper(t) => t.upper()
    Str.Lower(t) => t.lower()
    Str.Trim(t) => t.strip()
    Str.Chr(n) => chr(n)
    Str.Split(t, ",") => t.split(",")
    Str.Join(p, ",") => ",".join(p)
    Str.Join(a, ",") => ",".join(map(str, a))
    Str.Replace(t, w, u) => t.replace(w, u)
    Sys.Type(n) => type(n).__name__
    Sys.Int(u) => int(u)
    Sys.Flt(u) => float(u)
    Sys.Str(n) => str(n)
    Sys.Str(x) => str(x)
    Arr.New(n, 0) => [0] * n
    Arr.Len(a) => len(a)
    Arr.Copy(a) => a[:]
    Arr.Find(a, n) => a.index(n)
    Arr.Sort(a) => a.sort()
    Arr.Sort(p) => p.sort()
    !Arr.Push(a, n); Arr.Pop(a) => a.append(n); a.pop()
    !Arr.Insert(a, 2, n); Arr.Remove(a, 2) => a.insert(2, n); del a[2]
    Dict.Len(d) => len(d)
    Dict.Has(d, w) => w in d
    Dict.Keys(d) => list(d)
    Dict.Copy(d) => dict(d)
    !d[u] = n; Dict.Remove(d, u) => d[u] = n; del d[u]
    """,
)

CALLS = {"uo": UO, "aukimi": AUKIMI, "scscript": SCSCRIPT}
