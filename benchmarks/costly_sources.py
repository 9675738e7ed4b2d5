"""Sources that are written to cost as much as they can to load. Each takes a count of its parts."""

from collections.abc import Callable


def each(count: int, part: str, between: str = "\n") -> str:
    """Repeat `part`, with its number for each `@` and the next number for each `~`."""
    return between.join(part.replace("@", str(n)).replace("~", str(n + 1)) for n in range(count))


def _sub(body: str) -> str:
    return f"Sub Main()\n{body}\nEnd Sub"


def _root(count: int) -> int:
    return int(count**0.5) + 1


_SCSCRIPT: dict[str, Callable[[int], str]] = {
    "sums": lambda n: "Var x;" + "x=x+1;" * n,
    "sums in a loop": lambda n: "Var x;Do{" + "x=x+1;" * n + "}While(0);",
    "empty statements": lambda n: ";" * n,
    "blank lines": lambda n: "\n" * n,
    "wide text": lambda n: 'Var s="' + "\U0001f600" * n + '";',
    "escapes": lambda n: 'Var s="' + "\\n" * n + '";',
    "globals": lambda n: each(n, "Var v@;"),
    "locals": lambda n: "{" + each(n, "Var v@=1;") + "Do{" + each(n, "v@++;") + "}While(0);}",
    "branches": lambda n: "{Var x=Math.Rand(2);Do{" + "x&&x;" * n + "}While(0);}",
    "loops": lambda n: "{Var x;" + "While(x)x--;" * n + "}",
    "functions": lambda n: each(n, "Function f@()(){}f@();"),
    "chains": lambda n: "{Var x=1;Do{" + ("x" + "*x" * 1500 + ";") * (n // 1500) + "}While(0);}",
    "prefixes": lambda n: "{Var x=1;Do{" + ("~" * 200 + "x;") * (n // 200) + "}While(0);}",
    "dicts": lambda n: "Do{" + each(n, "[{k@:1,j@:2}];") + "}While(0);",
    "one array": lambda n: "Var a=[" + each(n, "@", ",") + "];",
    "cases": lambda n: "Switch(Math.Rand(2)){" + each(n, "Case @:") + "}",
    "captures": lambda n: (
        "{" + each(n, "Var v@;") + each(80, "Function f@()(){") + each(n, "v@;") + "}" * 81
    ),
    "closures of every size": lambda n: (
        "{"
        + each(_root(n), "Var v@;")
        + "".join(f"Function f{k}()(){{{each(k, 'v@;')}}}" for k in range(_root(n)))
        + "}"
    ),
    "arguments of every count": lambda n: (
        "Do{" + "".join(f"[{each(k % 250, '1', ',')}];" for k in range(n // 125)) + "}While(0);"
    ),
    "long misspelt names": lambda n: each(n, f"Var {'ab' * 28}@;") + each(200, f"{'ba' * 28}@;"),
    "counters": lambda n: "Var x,y;" + "x=x+y;" * n,
    "unknown names": lambda n: each(n, "Var name@;") + each(200, "nam@x;"),
}

_AUKIMI: dict[str, Callable[[int], str]] = {
    "sums": lambda n: "x=x+1:" * n,
    "sums in a loop": lambda n: "REPEAT\n" + "x=x+1:" * n + "\nUNTIL 1",
    "constants": lambda n: "#constant A x=x+1:x=x+1\n#constant B A:A:A:A\n" + "B\n" * (n // 8),
    "counters": lambda n: "x=x+y:" * n,
    "long misspelt names": lambda n: (
        each(n, f"FUNCTION {'ab' * 28}@()\nENDFUNCTION") + "\n" + each(n, f"{'ba' * 28}@()")
    ),
    "many constants": lambda n: each(n, "#constant A@ A~") + f"\n#constant A{n} 1\nx=A0",
    "blank lines": lambda n: "\n" * n,
    "comments": lambda n: "#constant A 1\n" + " " * n,
    "globals": lambda n: each(n, "GLOBAL v@"),
    "functions": lambda n: each(n, "FUNCTION f@()\nENDFUNCTION\nf@()"),
    "defaults": lambda n: (
        f"FUNCTION f({each(60, 'p@=1', ',')})\nENDFUNCTION\nREPEAT\n" + "f()\n" * n + "UNTIL 1"
    ),
    "overloads": lambda n: (
        "".join(f"FUNCTION f({each(k, 'p@', ',')})\nENDFUNCTION\n" for k in range(60)) + "f()\n" * n
    ),
    "types": lambda n: each(n, "TYPE t@\nf@\nENDTYPE\nv@ AS t@"),
    "fields": lambda n: (
        f"TYPE t\n{each(n, 'f@')}\nENDTYPE\nv AS t\nREPEAT\n{each(n, 'v.f@=v.f@')}\nUNTIL 1"
    ),
    "one field of many types": lambda n: (
        each(n, "TYPE t@\nf\nENDTYPE") + "\nFUNCTION g(v)\n" + "v.f=v.f\n" * n + "ENDFUNCTION"
    ),
    "nested types": lambda n: (
        each(n, "TYPE t@\na AS t~\nb AS t~\nENDTYPE")
        + f"\nTYPE t{n}\nx\nENDTYPE\nREPEAT\nIF Random(0,1)>2\nv AS t0\nw=v\nENDIF\nUNTIL 1"
    ),
    "subroutines": lambda n: each(n, "GOSUB s@") + "\nEND\n" + each(n, "s@:\nRETURN"),
    "loops": lambda n: "FOR i=1 TO 0:NEXT\n" * n,
    "cases": lambda n: "SELECT x\n" + each(n, "CASE @\nENDCASE") + "\nENDSELECT",
    "arrays": lambda n: each(n, "DIM a@[1,1]"),
}

_UO: dict[str, Callable[[int], str]] = {
    "sums": lambda n: _sub("Dim x=0\n" + "x+=1\n" * n),
    "sums in a loop": lambda n: _sub("Dim x=0\nDo\n" + "x+=1\n" * n + "Loop Until 1"),
    "resumed sums": lambda n: _sub("On Error Resume Next\nDim x=0\n" + "x=1\n" * n),
    "blank lines": lambda n: "\n" * n,
    "globals": lambda n: each(n, "Dim v@=1") + "\n" + _sub(""),
    "globals through calls": lambda n: (
        each(n, "Dim v@=1")
        + "\n"
        + each(n, "Sub f@()\nv@=2\nf~()\nEnd Sub")
        + f"\nSub f{n}()\n{each(n, 'UO.Print(v@)')}\nEnd Sub"
    ),
    "subs": lambda n: each(n, "Sub f@()\nEnd Sub") + "\n" + _sub(each(n, "f@()")),
    "defaults": lambda n: f"Sub f({each(60, 'Optional p@=1', ',')})\nEnd Sub\n" + _sub("f()\n" * n),
    "by reference": lambda n: "Sub f(a)\na=1\nEnd Sub\n" + _sub("Dim x[1]\n" + "f(x[0])\n" * n),
    "tries": lambda n: _sub("Try\nReturn\nCatch e\nFinally\nEnd Try\n" * n),
    "nested finally": lambda n: _sub(
        "Try\n" * 200 + each(n, "GoTo a@") + "\n" + "Finally\nEnd Try\n" * 200 + each(n, "a@:")
    ),
    "structures": lambda n: each(n, "Structure t@\nDim f As Integer\nEnd Structure"),
    "members of many classes": lambda n: (
        each(250, "Class t@\nPublic f As Integer\nPublic Sub m()\nEnd Sub\nEnd Class")
        + "\nSub g(v)\n"
        + "v.f=v.f\nv.m()\n" * n
        + "End Sub\n"
        + _sub("g(New t0())")
    ),
    "counters": lambda n: _sub("Dim x=0,y=0\n" + "x=x+y\n" * n),
    "long misspelt names": lambda n: _sub(
        each(n, f"Dim {'ab' * 28}@") + "\n" + each(n, f"x={'ba' * 28}@")
    ),
    "enums": lambda n: "Enum e\n" + each(n, "m@") + "\nEnd Enum",
    "modules": lambda n: each(n, "Module m@\nDim v\nEnd Module"),
    "loops": lambda n: _sub("For i=1 To 0\nNext\n" * n),
    "for each": lambda n: _sub("Dim a[0]\n" + "For Each i In a\nNext\n" * n),
    "unknown names": lambda n: each(n, "Sub name@()\nEnd Sub") + "\n" + _sub(each(n, "UO.Nam@x()")),
}

SOURCES = {"uo": _UO, "aukimi": _AUKIMI, "scscript": _SCSCRIPT}
