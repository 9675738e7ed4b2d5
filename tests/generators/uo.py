"""Small, well-formed `uo` programs that end, and that over many seeds use the whole language.

`a` and `b` hold numbers, `s` text and `v` anything. Text is cut short whenever it is stored, and
loops have counters of their own, so no program grows or runs for long.
"""

import random

from tercet.languages.uo.library import BUILTINS, METHODS

INTEGERS = ["0", "1", "2", "3", "7", "-1", "-5", "255", "65536", "2147483647", "-2147483648"]
INTEGERS += ["0x80000001", "46341", "True"]
DECIMALS = ["0.5", "-0.0", "2.5", "-1.5", "3.0", "0.1", "2147483647.5", "9007199254740993.0"]
DECIMALS += ["(1 / 0)", "(0 / 0)", "0.00001"]
TEXTS = ['""', '"a"', '"ore log"', '"12"', '" -3.5e1 "', '"0x1F"', '"Ёж"', '"a😀"', "'a,b,,a'"]
TEXTS += ["Space(300)"]
JSON = ["'[1, 2.5, \"x\", null]'", "'{\"a\": [true]}'", "'[1,'"]
TYPES = ["Integer", "Double", "String", "Boolean", "Variant"]
RELATIONS = ["=", "<>", "<", "<=", ">", ">=", "=="]
# A huge argument would make these reach a limit, where the back ends may differ.
SMALL_PARAMETERS = {"count", "ms", "milliseconds"}
MAKERS = {
    "List": "JsonParse('[3, \"a\", 2.5]')",
    "Dictionary": 'JsonParse(\'{"a": 1, "12": 2}\')',
    "ScriptTimer": "CreateTimer(3, AddressOf Tick)",
    "ScriptTask": "Delay(2)",
    "File": 'File("a.txt")',
    "MemoryStream": "MemoryStream()",
    "JsonBoolean": "JsonBoolean(a)",
}


def generate(seed: int) -> str:
    return _Writer(seed).program()


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.top = {}
        self.names = 0
        self.loops = []
        self.numbers = ["a", "b"]

    def chance(self, odds):
        return self.random.random() < odds

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def declare(self, name, *lines):
        self.top.setdefault(name, lines)

    def program(self):
        body = [
            f"Var a{self.typed('Integer', 'Double')} = {self.literal()}, b = {self.literal()}",
            f"Var s = {self.pick(TEXTS)}, v{self.pick(['', ' = 4', ' = List()'])}",
        ]
        if self.chance(0.6):
            body.append("On Error Resume Next")
        themes = [self.arrays, self.collection, self.methods, self.structure, self.instance]
        themes += [self.calls, self.callback, self.event, self.timer, self.task, self.scopes]
        for _ in range(2):
            body += self.statement(2)
        body += self.pick(themes)()
        body += [self.show(self.library()), self.show("a", "b", "s", "v")]
        lines = [line for lines in self.top.values() for line in lines]
        return "\n".join([*lines, "Sub Main()", *indented(body), "End Sub", ""])

    def typed(self, *types):
        return f" As {self.pick(types or TYPES)}" if self.chance(0.4) else ""

    def show(self, *values):
        return "UO.Print(" + ' & " " & '.join(f"CStr({value})" for value in values) + ")"

    # Expressions

    def literal(self):
        return self.pick(INTEGERS if self.chance(0.65) else DECIMALS)

    def small(self):
        return self.pick(["0", "1", "1", "2", "2", "-1", "3", "1.0", "(a Mod 3)"])

    def number(self, depth=2):
        if depth == 0 or self.chance(0.25):
            return self.pick(self.numbers) if self.chance(0.6) else self.literal()
        left = self.number(depth - 1)
        right = self.anything() if self.chance(0.06) else self.number(depth - 1)
        return self.pick(
            [
                *(f"({left} {symbol} {right})" for symbol in ("+", "+", "-", "*", "/", "Mod", "&")),
                f"(-{self.pick(self.numbers)})",
                f"({self.condition(depth - 1)})",
                f"{self.pick(['Abs', 'Int', 'Fix', 'CInt', 'Round', 'Sqr', 'Sgn'])}({right})",
                f"Len({self.text(depth - 1)})",
            ]
        )

    def text(self, depth=2):
        if depth == 0 or self.chance(0.4):
            return "s" if self.chance(0.5) else self.pick(TEXTS)
        inner = self.text(depth - 1)
        return self.pick(
            [
                f"({inner} & {self.text(depth - 1)})",
                f"CStr({self.number(depth - 1)})",
                f"Mid({inner}, {self.small()}, {self.small()})",
            ]
        )

    def anything(self):
        return self.pick(["v", "v", self.text(0), self.number(0), self.number(0)])

    def condition(self, depth=1):
        if depth > 0 and self.chance(0.4):
            word = self.pick(["And", "Or", "Xor", "AndAlso", "OrElse", "&&", "||"])
            return f"({self.condition(depth - 1)}) {word} ({self.condition(depth - 1)})"
        return self.pick(
            [
                f"{self.number(depth)} {self.pick(RELATIONS)} {self.number(0)}",
                f"Not {self.number(0)} {self.pick(RELATIONS)} {self.number(0)}",
                f"{self.anything()} {self.pick(['=', '<>'])} {self.anything()}",
                self.anything(),
            ]
        )

    def argument(self, builtin, spelt):
        name, _, declared = spelt.partition(" As ")
        if name == "handler":
            return self.handler()
        if name in SMALL_PARAMETERS:
            return self.pick(["0", "1", "4", "-1", "2.5", "300"])
        if builtin.name == "JsonParse":
            return self.pick(JSON)
        if self.chance(0.15):
            return self.anything()
        if declared == "Integer" or name in ("index", "repeating", "digits"):
            return self.small()
        if declared == "String":
            return self.text(1)
        return self.pick([self.number(1), self.number(0), self.text(0), "v"])

    def call_of(self, builtin):
        form = self.pick(builtin.forms)
        args = [self.argument(builtin, each.text) for each in form.parameters]
        if self.chance(0.1):
            args = [f"[{p.name}]:={arg}" for p, arg in zip(form.parameters, args, strict=True)]
            self.random.shuffle(args)
        return f"{builtin.name}({', '.join(args)})"

    def library(self):
        return self.call_of(self.pick(list(BUILTINS.values())))

    def handler(self):
        self.declare("Tick", "Sub Tick()", "    UO.Print(Now())", "End Sub")
        return "AddressOf Tick"

    # Statements

    def simple(self):
        kinds = [
            lambda: f"{self.pick('ab')} = {self.number()}",
            lambda: f"{self.pick('ab')} {self.pick('+-*/')}= {self.number(1)}",
            lambda: f"s = Left({self.text()}, 280)",
            lambda: f"s &= {self.pick(TEXTS)}",
            lambda: f"v = {self.anything()}",
            lambda: self.show(self.number()),
            lambda: self.show(self.library()),
            lambda: self.show(self.library(), self.library()),
        ]
        return self.pick(kinds)()

    def block(self, depth):
        return indented(self.statement(depth - 1))

    def statement(self, depth):
        if depth == 0 or self.chance(0.4):
            if self.loops and self.chance(0.25):
                loop = self.pick(self.loops)
                leave = self.pick([f"Exit {loop}", f"Continue {loop}", "Break"])
                return [f"If {self.condition(0)} Then", f"    {leave}", "End If"]
            return [self.simple()]
        kinds = [self.branch, self.select, self.counted, self.repeated, self.attempt, self.jump]
        return self.pick(kinds)(depth)

    def branch(self, depth):
        lines = [f"If {self.condition()} Then", *self.block(depth)]
        if self.chance(0.6):
            lines += [self.pick(["Else", f"ElseIf {self.condition(0)} Then"]), *self.block(1)]
        return [*lines, "End If"]

    def select(self, depth):
        tests = [self.anything(), f"Is {self.pick(RELATIONS[:6])} b", f"-1 To {self.literal()}"]
        return [
            f"Select Case {self.pick([self.number(1), self.anything()])}",
            f"Case {', '.join(self.random.sample(tests, 2))}",
            *self.block(depth),
            "Case Else",
            *self.block(1),
            "End Select",
        ]

    def inside(self, loop, depth):
        self.loops.append(loop)
        lines = self.block(depth)
        self.loops.pop()
        return lines

    def counted(self, depth):
        counter = self.fresh("i")
        ranges = ["1 To 3", "2 To 0 Step -1", "0 To 1 Step 0.5", "2147483646 To 2147483647"]
        ranges += [
            "1 To 2.5",
            "3 To 1",
            "0 To 2 Step (a Mod 2)",
            "-2147483647 To -3000000000.0 Step -1",
        ]
        self.numbers.append(counter)
        body = self.inside("For", depth)
        self.numbers.pop()
        return [f"For Var {counter} = {self.pick(ranges)}", *body, "Next"]

    def repeated(self, depth):
        n = self.fresh("n")
        loop, head, foot = self.pick(
            [
                ("While", f"While {n} < 3", "Wend"),
                ("Do", f"Do Until {n} = 2", "Loop"),
                ("Do", "Do", f"Loop While {n} < 2"),
                ("Do", "Repeat", f"Until {n} >= 3"),
            ]
        )
        return [f"Var {n} = 0", head, f"    {n} += 1", *self.inside(loop, depth), foot]

    def attempt(self, depth):
        lines = ["Try", *self.block(depth)]
        if self.chance(0.4):
            lines.append(f"    Throw {self.pick([self.text(1), 'v'])}")
        catching = self.chance(0.8)
        if catching:
            lines += ["Catch why", "    UO.Print(why)", *["    Throw"] * self.chance(0.15)]
        if not catching or self.chance(0.3):
            lines += ["Finally", *self.block(1)]
        return [*lines, "End Try"]

    def jump(self, depth):
        label = self.fresh("Past")
        if depth == 2 and self.chance(0.4):
            return [
                f"On Error GoTo Mend{label}",
                self.simple(),
                f"GoTo {label}",
                f"Mend{label}:",
                "Resume Next",
                f"{label}:",
                "On Error GoTo 0",
            ]
        skip = [f"If {self.condition(0)} Then", f"    GoTo {label}", "End If"]
        return [*skip, self.simple(), f"{label}:"]

    # Themes: each program has one.

    def arrays(self):
        return [
            f"Dim row[{self.small()}], grid(1, 2)",
            f"grid[1][{self.small()}] = {self.anything()}",
            f"ReDim {self.pick(['', 'Preserve '])}grid[{self.small()}][1]",
            "For Var at = 0 To GetArrayLength(row) - 1",
            f"    row[at] = {self.number(1)}",
            "Next",
            f"row[{self.small()}] {self.pick('+*')}= b",
            f"For Each x{self.typed()} In row",
            "    " + self.show("x", "grid", "ArrayContains(row, b)"),
            "Next",
        ]

    def collection(self):
        kind = self.pick(["List", "Dictionary"])
        methods = list(METHODS[kind].values())
        key = self.small() if kind == "List" else self.pick(['"a"', "s", "b", "1"])
        seen = ["x"] if kind == "List" else ["x.Key()", "x.Value()"]
        return [
            f"Var box = {MAKERS[kind]}",
            f"box[{key}] = {self.anything()}",
            *(self.show(f"box.{self.call_of(self.pick(methods))}") for _ in range(3)),
            "For Each x In box",
            "    " + self.show(*seen, f"box[{key}]"),
            *[f"    box.{self.call_of(self.pick(methods))}"] * self.chance(0.3),
            "Next",
            self.show(f"JsonStringify({kind}(box), {self.small()})"),
        ]

    def methods(self):
        kind = self.pick(list(MAKERS))
        if kind == "ScriptTimer":
            self.handler()
        methods = list(METHODS[kind].values())
        block = self.pick(["With", "Using"] if kind != "List" else ["With"])
        receiver = "" if block == "With" else "held"
        return [
            f"Var held = {MAKERS[kind]}",
            f"{block} held",
            *(f"    {self.show(f'{receiver}.{self.call_of(self.pick(methods))}')}" for _ in "ab"),
            f"End {block}",
            self.show(f"held.{self.call_of(self.pick(methods))}"),
        ]

    def structure(self):
        self.declare("Spot", "Structure Spot", f"    X As {self.pick(TYPES)}", "End Structure")
        fields = ["    At As Spot", f"    Tag As {self.pick(TYPES)}"]
        self.declare("Mark", "Structure Mark", *fields, "End Structure")
        return [
            "Dim one As Mark, other = New Mark()",
            f"one.At.X = {self.anything()}",
            self.pick(["other = one", "other.At = one.At", "other.Tag = one.At", "one.At = v"]),
            f"other.At.X += {self.anything()}",
            self.show("one.At.X", "other.At.X", "other.Tag", "one = other"),
        ]

    def instance(self):
        kind = self.pick(TYPES)
        self.declare(
            "Node",
            "Class Node",
            f"    {self.pick(['Public', 'Public', 'Private'])} Load As {kind}",
            "    Public Rest As Node",
            *self.pick(
                [
                    [
                        "    Function Bump(by)",
                        "        Load += by",
                        "        by = Me.Load",
                        "    End Function",
                    ],
                    ["    Sub New(Optional ByVal n = 2)", "        Load = n", "    End Sub"],
                    [
                        f"    ReadOnly Property Twice As {kind}",
                        "        Get",
                        "            Return Load + Load",
                        "        End Get",
                        "    End Property",
                    ],
                ]
            ),
            "End Class",
        )
        members = " ".join(self.top["Node"])
        use = "head.Bump(b)" if "Bump" in members else "head.Twice" if "Twice" in members else "0"
        return [
            "Var head = New Node()",
            f"head.Rest = {self.pick(['head', 'New Node()', 'v'])}",
            f"head.Rest.Load {self.pick(['=', '+='])} {self.anything()}",
            self.show(use, "head.Load", "head = head.Rest"),
        ]

    def worker(self):
        mode = self.pick(["", "ByRef ", "ByVal "])
        extra = self.pick(["Optional b = a + 1", "ByVal b", f"Optional b{self.typed()} = 2"])
        recursion = ["If Work < 3 Then", "    Work = Work(a, b) + 1", "End If"]
        body = ['Var s = "w", v', self.simple(), f"Work = {self.number(1)}"]
        body += self.pick([recursion, ["Return b"], ["Exit Function"], ['Throw "out"'], []])
        head = f"Function Work({mode}a{self.typed('Integer', 'Double')}, {extra})"
        self.declare(
            "Work", head + self.typed("Integer", "Double"), *indented(body), "End Function"
        )
        return self.pick(["a, b", "b, b", "b:=a, a:=b", "pair[0], (b)", f"{self.number(1)}, a"])

    def calls(self):
        if self.chance(0.2):
            self.declare("All", "Function All(ParamArray xs())", "    Return xs", "End Function")
            return [self.show("All()", f"All(a, {self.anything()})", "All(All(s, b))")]
        args = self.worker()
        return ["Dim pair[1]", "pair[0] = a", self.show(f"Work({args})"), self.show("pair")]

    def callback(self):
        args = self.worker()
        return [
            "Dim pair[1], action = AddressOf Work",
            "pair[0] = a",
            self.show(f"action{self.pick(['', '.Invoke'])}({self.pick([args, args, 'a'])})"),
        ]

    def event(self):
        mode = self.pick(["ByRef", "ByVal"])
        self.declare("Chime", f"Event Chime({mode} n)")
        last = self.pick(
            ["UO.Print(n)", "RaiseEvent Chime(n)", "RemoveHandler Chime, AddressOf Hear"]
        )
        self.declare("Hear", f"Sub Hear({mode} n)", "    n += 1", f"    {last}", "End Sub")
        subscribe = ["AddHandler Chime, AddressOf Hear"] * self.pick([1, 2])
        return [*subscribe, f"RaiseEvent Chime({self.pick(['a', 'b', 'v'])})"]

    def pause(self):
        return self.pick(
            [
                ["Wait(7)"],
                [f"Wait Until Now() > {self.pick('29')} Timeout 5"],
                ["For Var spin = 1 To 20000", "    a = spin Mod 7", "Next"],
            ]
        )

    def timer(self):
        made = f"CreateTimer({self.pick('123')}, {self.handler()}, {self.pick('011')})"
        return [f"Var alarm = {made}", "alarm.Start()", *self.pause()]

    def task(self):
        body = ['Var b = 1, s = "t", v', f"Await Delay({self.pick('013')})", self.simple()]
        body.append(f"Return {self.number(1)}")
        head = f"Async Function Errand(ByVal a) As Task(Of {self.pick(TYPES)})"
        self.declare("Errand", head, *indented(body), "End Function")
        return ["Var job = Errand(b)", *self.pause(), self.show("job.IsFaulted()", "job.Result()")]

    def scopes(self):
        self.declare("Tone", "Enum Tone", "    Low = -2", "    High", "End Enum")
        self.declare(
            "g", f"{self.pick(['Var', 'Var', 'Const'])} g{self.typed()} = {self.literal()}"
        )
        self.declare(
            "Store",
            "Module Store",
            f"    Public Var kept{self.typed()} = Tone.High",
            "    Sub Put(ByVal n)",
            "        kept += n",
            "        g = kept",
            "    End Sub",
            "End Module",
        )
        return [f"Call Store.Put {self.pick('abv')}", self.show("g", "Store.kept")]


def indented(lines):
    return [f"    {line}" for line in lines]
