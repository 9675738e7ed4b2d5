"""Writes one small program in any of the languages, so that one test serves all three.

    global total = 0
    def Add(a, b)           also `if CONDITION`, `while CONDITION` and `loop`, each closed by `end`
      var sum = a + b
      print sum
      return sum
    end

Any other line is a call or an assignment. `&Add` is the function as a value.
"""

import re

import tercet

_FORMS = {
    "uo": {
        "global": "Dim {}",
        "var": "Dim {}",
        "print": "UO.Print(CStr({}))",
        "return": "Return {}",
        "def": ("Function {}", "End Function"),
        "if": ("If {} Then", "End If"),
        "while": ("While {}", "Wend"),
        "loop": ("While 1", "Wend"),
        "": "{}",
        "&": r"AddressOf \1",
    },
    "aukimi": {
        "global": "GLOBAL {}",
        "var": "LOCAL {}",
        "print": "Console({})",
        "return": "EXITFUNCTION {}",
        "def": ("FUNCTION {}", "ENDFUNCTION"),
        "if": ("IF {}", "ENDIF"),
        "while": ("WHILE {}", "ENDWHILE"),
        "loop": ("WHILE 1", "ENDWHILE"),
        "": "{}",
        "&": r'"\1"',
    },
    "scscript": {
        "global": "Var {};",
        "var": "Var {};",
        "print": "Show.Line({});",
        "return": "Return {};",
        "def": ("Function {}() {{", "}"),
        "if": ("If ({}) {{", "}"),
        "while": ("While ({}) {{", "}"),
        "loop": ("While (1) {{", "}"),
        "": "{};",
        "&": r"\1",
    },
}
LANGUAGES = list(_FORMS)


def write(sketch, lang):
    """Each line of the sketch, or each part between semicolons, becomes one line."""
    forms, lines, closers = _FORMS[lang], [], []
    for line in re.split(r"[\n;]", sketch.strip()):
        line = re.sub(r"&(\w+)", forms["&"], line.strip())
        word, _, rest = line.partition(" ")
        form = forms.get(word)
        if word == "end":
            lines.append(closers.pop())
        elif isinstance(form, tuple):
            lines.append(form[0].format(rest))
            closers.append(form[1])
        else:
            lines.append(form.format(rest) if form else forms[""].format(line))
    return "\n".join(lines) + "\n"


class Bench:
    """An Api to add to, and an engine made when the first script is."""

    def __init__(self, lang, backend):
        self.lang = lang
        self.api = tercet.Api()
        self.api.function(tercet.sleep, name="Nap")
        self.api.function(tercet.next_frame, name="Tick")
        self.printed = []
        self.options = {"backend": backend, "output": self.printed.append, "verify": True}
        self.options["clock"] = "virtual"
        self.made = None

    def limit(self, **limits):
        self.options["limits"] = tercet.Limits(**limits)

    @property
    def engine(self):
        self.made = self.made or tercet.Engine(self.api, **self.options)
        return self.made

    def compile(self, sketch):
        return self.engine.compile(write(sketch, self.lang), self.lang, "mod")

    def load(self, sketch, **variables):
        return self.engine.load(self.compile(sketch), **variables)

    def close(self):
        if self.made:
            self.made.close()
