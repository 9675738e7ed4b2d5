"""Small, well-formed scScript programs that end, and print what they compute.

Each variable keeps to one sort, so most operations succeed. scScript cannot catch an error, so a
wrong operand is chosen only rarely.
"""

import random
import re

# A template's `<sort>` is an expression of that sort, and `<@sort>` a place that holds one.
LITERALS = {
    "int": [
        "0", "1", "2", "3", "7", "-1", "-5", "63", "255", "'a'", "0x7FFFFFFF", "True", "Null",
        "1073741824", "9007199254740993", "9223372036854775807", "(-9223372036854775807 - 1)",
    ],
    "flt": [
        "0.0", "-0.0", "0.5", "-2.5", "1.0", "3.", ".1", "1e-5", "1e16", "1e308", "5e-324",
        "9007199254740992.0", "(1 / 0.0)", "(0.0 / 0)", "Math.Pi",
    ],
    "str": ['""', '"a"', '"b,c,,d"', '" Ab "', '"12.5e1x"', '"-7"', '"é😀ß"', '"a\\n"', "“q”"],
    "row": ["[1, 2, 3]", "[9, -1, 9, 0]"],
    "bag": ['({N: 1, S: "s", 7: 2})', '({S: "", 7: 0, N: -4, "x y": 0.5})'],
}  # fmt: skip
TEMPLATES = {
    "int": [
        "(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> / (<int> | 1))",
        "(<int> % (<int> | 1))", "(<int> / 3)", "(<int> % 10)", "(<int> & <int>)",
        "(<int> | <int>)", "(<int> ^ <int>)", "(<int> << (<int> & 63))", "(<int> >> (<int> & 63))",
        "(- <int>)", "(~<int>)", "(+ <int>)", "<@int>++", "--<@int>", "(<@int> = <int>)",
        "(<@int> *= <int>)", "<test>", "(<test> ? <int> : <int>)", "<row>[<small>]", "<bag>.N",
        "<bag>[7]", '<bag>["N"]', '(<str> + "xyz")[<small>]', "Str.Len(<str>)", "Arr.Len(<row>)",
        "Str.Find(<str>, <str>, <int>)", "Arr.Find(<row>, <any>)", "Dict.Len(<bag>)",
        "Dict.Has(<bag>, <key>)", "Math.Abs(<int>)", "Math.Min(<int>, <int>)",
        "Math.Max(<int>, <int>)", "Math.Rand(Math.Max(<int>, 1))", "Sys.Int(<small> * 1.7)",
        "Sys.Int(Str.Sub(<str>, 0, 9))", "Sys.Int(<int>)", "[Math.Abs][0](<int>, 1)",
        "(Function(X)() Return X + <int>;)(<int>)",
    ],
    "flt": [
        "(<flt> + <num>)", "(<num> - <flt>)", "(<num> * <flt>)", "(<flt> / <num>)",
        "(<int> / <flt>)", "(<flt> % <num>)", "(<int> % <flt>)", "(- <flt>)", "<@flt>--",
        "(<@flt> /= <num>)", "Sys.Flt(<num>)", "Sys.Flt(<str>)", "Math.Abs(<flt>)",
        "Math.Pow(<num>, <num>)", "Math.Atan2(<num>, <num>)", "Math.Max(<flt>, <flt>)",
        *(f"Math.{name}(<num>)" for name in ("Floor", "Ceil", "Round", "Sqrt", "Exp", "Log")),
        *(f"Math.{name}(<num>)" for name in ("Sin", "Cos", "Tan")),
    ],
    "num": ["<int>", "<flt>", "Math.Min(<num>, <num>)", "Math.Max(<num>, <num>)"],
    "str": [
        "(<str> + <any>)", "(<num> + <str>)", '("k" + <int>)', "Sys.Str(<any>)", "Sys.Type(<any>)",
        "Str.Sub(<str>, <int>, <int>)", "Str.Sub(<str>, <small>, <small>)", "Str.Upper(<str>)",
        "Str.Lower(<str>)", "Str.Trim(<str>)", "Str.Chr(<int> & 1023 | 32)", "<bag>.S",
        "Str.Join(<row>, <str>)", 'Str.Join(Str.Split(<str>, ","), "|")',
        'Str.Replace(<str>, "a", <str>)',
    ],
    "row": ["[<int>, <int>, <int>]", "Arr.New(3 + <small>, <int>)", "Arr.Copy(<row>)"],
    "bag": ["({N: <int>, S: <short>, 7: <int>})", "Dict.Copy(<bag>)"],
    "test": [
        *(f"(<num> {sign} <num>)" for sign in ("<", "<=", ">", ">=", "==", "!=")),
        "(<str> < <str>)", "(<str> >= <str>)", "(<str> == <str>)", "(<any> == <any>)",
        "(<any> && <any>)", "(<any> || <test>)", "(!<any>)",
    ],
    "small": ["0", "1", "2", "(<int> & 1)"],
    "short": ["Str.Sub(<str>, 0, 6)"],
    "key": ['("k" + <small>)', "<small>"],
    "any": [
        "<int>", "<int>", "<flt>", "<str>", "<row>", "<bag>", "Dict.Keys(<bag>)", "Show.Line",
        "(<test> ? <num> : <str>)",
    ],
}  # fmt: skip
STATEMENTS = [
    "Show.Line(<any>, \" \", <any>);", "Show.Line(<int>, \" \", <flt>);", "Show.Text(<str>);",
    "<@int> = <int>;", "<@int> += <int>;", "<@int> ^= <int>;", "<@int> %= 7;", "<@int>++;",
    "<@flt> += <num>;", "<@flt> = <flt>;", "<@str> += <short>;", "<@str> += <num>;",
    "<@str> = <short>;", "GStr = GStr + <num> + <short>;", "GInt = GInt + <int> + <int>;",
    "GBag.S = GBag.S + <short>;", "<@any> = <any>;", "<@any> = <num>;", "<@row> = <row>;",
    "<@bag> = <bag>;", "<row>[<small> + 3] = <int>;", "<bag>[<key>] = <num>;",
    "<bag>.New = <short>;", "Dict.Remove(<bag>, <key>);", "Arr.Sort(<row>);",
    "Arr.Push(<row>, <int>);", "Arr.Push(GRow, <int>); Show.Line(Arr.Pop(GRow));",
    "Arr.Insert(GRow, <small>, <int>); Show.Line(Arr.Remove(GRow, <small>));",
    "Math.Seed(<int>);", "Swap()(<@int>, <@int>);", "Swap()(<@str>, <@str>);",
    "Swap()(<bag>.Made, <bag>[<key>]);", "Swap()(<row>[4], <@int>);",
]  # fmt: skip
ENDINGS = [
    "Sys.Error(<any>);", "Sys.Exit();", "Return <any>;", "Show.Line(<row>[<int>]);",
    "Show.Line(<bag>[<any>]);", "Show.Line((<any>).Missing);", "Show.Line(<int> / <small>);",
    "Show.Line(<int> << <int>);", "Show.Line(Sys.Int(<flt>));", "[<any>][0](1);",
    "Show.Line(<any> < <any>);", "Show.Line(<any> + <any>);", "Math.Pi = 3;",
]  # fmt: skip
GLOBALS = {"GInt": "int", "GFlt": "flt", "GStr": "str", "GRow": "row", "GBag": "bag", "GAny": "any"}
MEMBERS = {"int": ["<row>[<small>]", "<bag>.N", "<bag>[7]"], "str": ["<bag>.S"]}
WRONG_OPERAND = 0.003


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = dict(GLOBALS)
        self.counters = []
        self.functions = []
        self.names = 0

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def fill(self, template, depth=2):
        def part(match):
            return (self.place if match[1] else self.expression)(match[2], depth)

        return re.sub(r"<(@?)([a-z]+)>", part, template)

    def named(self, sort):
        return [name for name, held in self.variables.items() if held == sort]

    def place(self, sort, depth):
        if sort in MEMBERS and self.random.random() < 0.4:
            return self.fill(self.random.choice(MEMBERS[sort]), 0)
        return self.random.choice(self.named(sort))

    def expression(self, sort, depth):
        choose, chance = self.random.choice, self.random.random()
        if chance < WRONG_OPERAND:
            return f"({self.expression('any', 0)})"
        names = self.named(sort) + self.counters * (sort == "int")
        if names and chance < (0.3 if depth > 0 else 0.9 if sort in ("row", "bag") else 0.6):
            return choose(names)
        if depth <= 0 and sort in LITERALS:
            return choose(LITERALS[sort])
        if depth <= 0 and sort in ("num", "any"):
            return self.expression(choose(["int", "flt"] + ["str", "row"] * (sort == "any")), 0)
        return self.fill(choose(TEMPLATES[sort]), depth - 1)

    def call(self):
        """Call an earlier function, by some route, with too few, enough or too many arguments."""
        name, ins, outs = self.random.choice(self.functions)
        callee = self.random.choice([name, name, name, f"[{name}][0]", f"({{F: {name}}}).F"])
        ins = [f"<{sort}>" for sort in ins] + ["<any>"]
        outs = [self.random.choice(["<@int>", "<@int>", "Null"]) for _ in range(outs + 1)]
        # A parameter that gets no argument is Int 0, so only numbers are left out.
        ins = ins[: len(ins) - self.random.choice([0, 1, 1, 1, 2 if "<str>" not in ins else 1])]
        outs = outs[: len(outs) - self.random.choice([0, 1, 1, 1, 2])]
        return self.fill(f"Show.Line({callee}({', '.join(ins)})({', '.join(outs)}));", 1)

    def simple(self):
        if self.functions and self.random.random() < 0.25:
            return self.call()
        return self.fill(self.random.choice(STATEMENTS), self.random.choice([1, 1, 2]))

    def declaration(self):
        sort = self.random.choice(list(GLOBALS.values()))
        name, value = self.name("V"), self.expression(sort, 1)
        self.variables[name] = sort
        return f"Var {name} = {value};"

    def loop(self):
        counter, bound = self.name("I"), self.random.randint(1, 4)
        self.counters.append(counter)
        leave = self.random.choice(["Break", "Continue"])
        body = f"{self.simple()} If ({self.expression('test', 1)}) {leave}; {self.simple()}"
        self.counters.pop()
        return self.random.choice(
            [
                f"For (Var {counter} = 0; {counter} < {bound}; {counter}++) {{ {body} }}",
                f"{{ Var {counter} = {bound}; While ({counter}--) {{ {body} }} }}",
                f"{{ Var {counter}; Do {{ {body} }} While (++{counter} < {bound}); }}",
            ]
        )

    def switch(self):
        pool = self.random.choice([["0", "1", "2", "-1", "7"], ["0", "1", '"a"', '""', "0.5"]])
        labels = [f"Case {label}:" for label in self.random.sample(pool, 2)] + ["Default:"]
        self.random.shuffle(labels)
        arms = [
            f"{label} Show.Text({position});{self.random.choice(['', ' Break;'])}"
            for position, label in enumerate(labels)
        ]
        subject = self.fill(self.random.choice(["<small>", "<any>", "<str>"]), 1)
        return f"Switch ({subject}) {{ {' '.join(arms)} }}"

    def closure(self):
        name = self.name("C")
        if self.random.random() < 0.3:
            body = self.fill(f"Return N > 0 ? {name}(N - 1) + <int> : <int>;", 1)
            return f"Function {name}(N)() {body} Show.Line({name}(3));"
        body = f"{self.simple()} Return {self.fill('<@int>++', 0)};"
        return f"Var {name} = Function()() {{ {body} }} Show.Line({name}(), {name}());"

    def branch(self):
        first, second = self.expression("test", 2), self.expression("any", 1)
        return f"If ({first}) {{ {self.simple()} }} Else If ({second}) {{ {self.simple()} }}"

    def statements(self, count):
        makers = [self.simple, self.declaration, self.loop, self.switch, self.closure, self.branch]
        return [make() for make in self.random.choices(makers, [9, 3, 2, 1, 1, 2], k=count)]

    def function(self):
        name, outer = self.name("F"), dict(self.variables)
        ins = self.random.choices(["int", "num", "str"], k=self.random.randint(0, 2))
        outs = self.random.randint(0, 2)
        in_names = [self.name("A") for _ in ins]
        out_names = [self.name("O") for _ in range(outs)]
        self.variables |= dict(zip(in_names, ins, strict=True)) | dict.fromkeys(out_names, "int")
        body = self.statements(self.random.randint(3, 5))
        if self.random.random() < 0.3:
            body.append("Var In, N, Out; Sys.GetArgs()(In, N, Out); Out[0] = N; Show.Line(In);")
        shown = ", ".join(name for name in self.variables if name not in outer)
        body.append(self.fill(f"Return [<any>, {shown}];", 1))
        self.variables = outer
        self.functions.append((name, ins, outs))
        head = f"Function {name}({', '.join(in_names)})({', '.join(out_names)}) {{"
        return [head, *(f"  {line}" for line in body), "}"]

    def lines(self):
        choose = self.random.choice
        values = [f"{n} = {choose(LITERALS.get(sort, ['0']))}" for n, sort in GLOBALS.items()]
        yield f"Var {', '.join(values)};"
        yield "Function Swap()(A, B) { Var Kept = A; A = B; B = Kept; }"
        for _ in range(self.random.randint(1, 2)):
            yield from self.function()
            yield self.call()
        yield from self.statements(self.random.randint(3, 5))
        yield "Show.Globs();"
        if self.random.random() < 0.3:
            yield self.fill(choose(ENDINGS), 1)


def generate(seed: int) -> str:
    return "\n".join(Program(seed).lines()) + "\n"
