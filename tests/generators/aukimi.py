"""Small, well-formed aukimi programs that end, and print what they compute.

The language cannot catch an error, but the engine survives one in `update`. So the statements are
dealt out over the frames, and one that fails does not hide those that follow.
"""

import random

from tercet.languages.aukimi.library import COMMANDS

_NUMBERS = [
    "0", "1", "2", "3", "7", "-1", "-5", "0.5", "-2.5", "1.5", "255", "300", "65536", "0x7FFFFFFF",
    "$80000000", "4294967296", "9007199254740993", "1e21", "1e-7", "1e308", "(0 / 0)", "(1 / 0)",
    "(-1 / 0)", "(0 * -1)", "PI", "TRUE",
]  # fmt: skip
_SMALL = ["0", "1", "1", "2", "2", "3", "-1", "0.5"]
_STRINGS = ['""', '"a"', '"Ab,c"', '"12"', '" -3.5e1x"', '"é,Ж;;ß"', '" pad "', "Spaces(300)"]
_NUMERIC = ["integer", "float", "uint8", "int8", "uint16", "int16", "uint32", "int64"]
_ARITHMETIC = ["+", "-", "*", "/", "^", "DIV", "MOD", "&&", "||", "~~", "<<", ">>"]
_COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]
# They wait, need a task's name, or with large arguments would take long.
_BY_HAND = {"sync", "swap", "yieldtask", "sleep", "wait", "starttask", "spaces"}
_COMMANDS = [version for key in sorted(COMMANDS.keys() - _BY_HAND) for version in COMMANDS[key]]


def generate(seed: int) -> str:
    return _Generator(random.Random(seed)).program()


class _Generator:
    def __init__(self, rng):
        self.rng = rng
        self.pick = rng.choice
        self.numbers = ["n", "x", "r.k", "r.inner.v"]
        self.strings = ["s$", "r.tag"]
        self.callable = False
        self.counters = 0

    def chance(self, odds):
        return self.rng.random() < odds

    def program(self):
        pick = self.pick
        lines = [
            f"TYPE Inner : v{self.typed(_NUMERIC)} : ENDTYPE",
            f"TYPE Rec : k{self.typed(_NUMERIC)}, tag{self.typed(['string'])}, inner AS Inner"
            + pick(["", "", ", row AS integer[1]"])
            + " : ENDTYPE",
            f"GLOBAL n AS {pick(_NUMERIC)} = {pick(_NUMBERS)}, x = {pick(_NUMBERS)}, "
            f"s$ = {pick(_STRINGS)}, any, frame, r AS Rec, rs AS Rec[1], h AS HANDLE = @n",
            f"DIM a[3]{self.typed(_NUMERIC)} : DIM g[1, 2]{self.typed(_NUMERIC)}",
            f"NewList l(){self.typed([*_NUMERIC, 'string'])} : NewMap m(){self.typed(_NUMERIC)}",
            "AddElement(l())",
            *self.function(),
        ]
        self.callable = True
        if self.chance(0.15):
            lines += [
                "TASK Job(p)",
                f"  {pick(['Sync()', 'YieldTask()', 'Swap()', 'Sleep(40)', 'Wait(p)'])}",
                f"  {self.simple()}",
                "ENDTASK",
                f"StartTask(Job, {pick(_SMALL)})",
            ]
        steps = [self.statement() for _ in range(self.rng.randint(3, 4))]
        summary = "Console([n, x, s$, any, r, rs, a, g, Str(l), Str(m)])"
        if self.chance(0.25):
            return "\n".join([*lines, *steps, summary, ""])
        lines += ["FUNCTION update(dt)", "  INC frame", "  SELECT frame"]
        for frame, step in enumerate(steps, 1):
            lines.append(f"    CASE {frame}\n      {step}")
        lines += ["    CASE DEFAULT", f"      {summary} : END", "  ENDSELECT", "ENDFUNCTION", ""]
        return "\n".join(lines)

    def typed(self, types):
        return f" AS {self.pick(types)}" if self.chance(0.6) else ""

    def function(self):
        """`F(depth, place, record, array [, more…])`, which may call itself."""
        last = self.pick(["q = d * 2", "OPTIONAL q AS string", "q AS integer...", "PARAMARRAY q"])
        record = self.pick(["p", "p AS Rec", "p REF AS Rec"])
        array = self.pick(["b", "b AS float[]", "b REF AS integer[]"])
        outer = self.numbers
        self.numbers = [*outer, "c", "own", "p.k", "p.inner.v", "b[1]", "c", "own"]
        lines = [
            f"FUNCTION F(d, c REF AS {self.pick(_NUMERIC)}, {record}, {array}, {last})"
            + self.typed([*_NUMERIC, "string"]),
            f"  LOCAL own{self.typed(_NUMERIC)} = {self.number(1)}",
            f"  {self.statement()}",
            f"  IF d > 0 THEN Console(F(d - 1, {self.pick(self.numbers)}, p, b))",
        ]
        if self.chance(0.2):
            lines += ["  GOSUB show : GOTO done", "  show: Console(q) : RETURN", "  done:"]
        lines.append(f"ENDFUNCTION {self.number(1)}" if self.chance(0.9) else "ENDFUNCTION")
        self.numbers = outer
        return lines

    # Statements

    def statement(self):
        pick = self.pick
        self.counters += 1
        i = f"i{self.counters}"
        body = f"{self.simple()} : {self.simple()}"
        leave = f"IF {self.condition(1)} THEN {pick(['EXIT', 'CONTINUE'])}"
        step = pick(["1 TO 3", "2 TO 0 STEP -1", "0 TO 1 STEP 0.5", "0 TO 2 STEP Len(1)"])
        return pick(
            [
                body,
                body,
                f"IF {self.condition(2)} THEN {self.simple()} ELSE {self.simple()}",
                f"IF {self.condition(1)} : {body} : ELSEIF {self.value(1)} : Console(0) : ENDIF",
                f"FOR {i} = {step} : {leave} : Console(a[{i}]) : {body} : NEXT",
                f"WHILE {i} < 2 : INC {i} : {leave} : {body} : WEND",
                f"REPEAT : INC {i} : {body} : UNTIL {i} > 1",
                f"FOREACH {pick(['l', 'm'])}() : INC {i} : IF {i} > 3 THEN EXIT : {body} : NEXT",
                f"SELECT {self.number(1)} : CASE 0, 1 : {body} : CASE 2 TO 300 : Console(2) "
                ": ENDSELECT",
            ]
        )

    def simple(self):
        pick, small = self.pick, self.pick(_SMALL)
        text = pick([*self.strings, "any"])
        return pick(
            [
                lambda: f"Console({self.value(2)})",
                lambda: f"Console([{self.number(2)}, {self.string(2)}, {self.condition(1)}])",
                lambda: f"Console({self.command(1, _COMMANDS)})",
                lambda: f"Console({self.command(1, _COMMANDS)})",
                lambda: f"{self.place()} = {self.number(2)}",
                lambda: f"{self.place()} = {self.value(1)}",
                lambda: f"{pick(['INC', 'DEC'])} {self.place()}, {self.number(1)}",
                lambda: f"{text} = {text} + {self.value(0)}" + pick(["", ' + "."']),
                lambda: f"any = {self.value(1)}",
                lambda: f"h = @{self.place()}",
                lambda: f"SetRef(h, {self.number(1)})",
                lambda: pick(["rs[1] = r", "r = rs[0]", "rs.insert(r)", "r.inner = rs(1).inner"]),
                lambda: pick([f"a = [{self.number(1)}, 2]", "a = g[1]", f"g[0] = [{small}]"]),
                lambda: pick([f"a.length = {small} + 3", f"g[1].length = {small}", "UNDIM rs[]"]),
                lambda: f"{pick(['a', 'g[0]'])}.{self.method()}",
                lambda: f"rs.{pick(['sort()', 'reverse()', 'insertsorted(r)', 'remove()'])}",
                lambda: f"Console({self.call()})",
            ]
        )()

    def method(self):
        value, index = self.number(1), self.pick(_SMALL)
        return self.pick(
            [f"insert({value})", f"insert({value}, {index})", f"insertsorted({value})", "remove()",
             f"remove({index})", f"swap(0, {index})", "sort()", "reverse()"]
        )  # fmt: skip

    # Expressions

    def place(self):
        pick = self.pick
        parts = [f"a[{pick(_SMALL)}]", f"g[1, {pick(_SMALL)}]", "rs[1].k", "l()"]
        return pick([*self.numbers, *parts, f"m({pick([*_STRINGS, '1'])})"])

    def call(self):
        if not self.callable:
            return self.number(1)
        more = self.pick(["", "", f", {self.value(0)}"])
        array = self.pick(["a", "g[1]"])
        return f"F({self.rng.randint(0, 2)}, {self.place()}, r, {array}{more})"

    def value(self, depth):
        odd = ["any", "r", "a", "h", "[1, s$]", "GetRef(h)"]
        kinds = [self.number, self.number, self.string, self.string, lambda _: self.pick(odd)]
        return self.pick(kinds)(depth)

    def number(self, depth):
        pick = self.pick
        if self.chance(0.02):
            return self.value(0)
        if depth == 0:
            return pick([pick(_NUMBERS), pick(_SMALL), pick(self.numbers), self.place()])
        below = depth - 1
        return pick(
            [
                lambda: f"({self.number(below)} {pick(_ARITHMETIC)} {self.number(below)})",
                lambda: f"({self.number(below)} {pick(_ARITHMETIC)} {self.number(0)})",
                lambda: f"({pick('-!')}{self.number(below)})",
                lambda: f"({self.condition(below)})",
                lambda: pick(["a.length", f"a.find({self.number(0)})", "rs.indexOf(r)"]),
                lambda: self.command(below, self.giving("integer", "float")),
                lambda: self.number(0),
            ]
        )()

    def string(self, depth):
        if depth == 0 or self.chance(0.2):
            return self.pick([*_STRINGS, *self.strings])
        if self.chance(0.4):
            return f"({self.string(depth - 1)} + {self.value(depth - 1)})"
        return self.command(depth - 1, self.giving("string"))

    def condition(self, depth):
        if depth and self.chance(0.4):
            word = self.pick(["AND", "OR", "XOR", "AND NOT"])
            return f"({self.condition(depth - 1)} {word} {self.value(0)})"
        side = self.pick([self.number, self.number, self.string])
        return f"{side(0)} {self.pick(_COMPARISONS)} {side(0)}"

    def giving(self, *types):
        return [each for each in _COMMANDS if each.signature.endswith(types)]

    def command(self, depth, among):
        command = self.pick(among)
        count = self.rng.randint(command.required, len(command.parameters))
        args = [self.argument(parameter, depth) for parameter in command.parameters[:count]]
        return f"{command.name}({', '.join(args)})"

    def argument(self, parameter, depth):
        if parameter.type in ("list", "map"):
            return f"{parameter.type[0]}()"
        if parameter.type == "string":
            return self.string(depth)
        if parameter.type == "integer" and self.chance(0.7):
            return self.pick([*_SMALL, "16", "65"])
        if parameter.text == "handle":
            return "h"
        return self.number(depth) if parameter.type else self.value(depth)
