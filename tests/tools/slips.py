"""Makes one ordinary slip in a working program, and sees what the checker and `--fix` make of it.

`python -m tests.tools.slips COUNT PATH...` prints the counts, for so many slips in each file.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from tercet.tools.check.confirming import confirmed_findings
from tercet.tools.check.files import script_files
from tercet.tools.check.fixing import edited, safe_edits
from tercet.tools.check.pieces import pieces
from tests.tools.samples import check_example

HABITS = {
    "ENDIF": "END IF", "ENDFUNCTION": "END FUNCTION", "ENDWHILE": "END WHILE", "ELSEIF": "ELSE IF",
    "EXITFUNCTION": "EXIT FUNCTION", "ElseIf": "Else If", "Wend": "End While", "<>": "!=",
    "!=": "<>", "==": "=", "Function": "Sub", "Sub": "Function", ";": ",", ",": ";", "(": "[",
    "AND": "&&", "OR": "||", "&&": "and", "MOD": "%", "Mod": "%", ".": ",",
}  # fmt: skip


def slips(program, chance):
    """Yield the kind of each slip and the text with it, for ever."""
    text = program.source.text
    tokens = [p for p in pieces(program.source, program.setup.language) if p.kind != "comment"]
    last_in_line = [each for each in tokens if text[each.end : each.end + 1] in ("\n", "")]
    while True:
        kind = chance.choice(
            ["drop", "drop", "drop last", "double", "case", "swap", "habit", "call", "wrap", "line"]
        )
        token = chance.choice(last_in_line if kind == "drop last" else tokens)
        start, end, word = token.start, token.end, token.text
        at = chance.randrange(len(word))
        new = {
            "double": f"{word} {word}" if word[0].isalnum() else word * 2,
            "case": word.lower(),
            "swap": word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
            "habit": HABITS.get(word, word.removeprefix("UO.")),
            "call": "" if text.startswith("()", start) else word,
            "wrap": "\n" + " " * (token.column - 1) if token.kind == "operator" else word,
        }.get(kind, "")
        if kind == "call" and not new:
            end += 1
        if kind == "line":
            start, end = start - token.column + 1, text.find("\n", end) % (len(text) + 1)
            if len(text[start:end].split()) > 2 or token.kind == "name":
                continue
        if new != text[start:end]:
            yield kind, text[:start] + new + text[end:]


def fixed(path, text):
    """Return the text as `--fix` leaves it, and the errors that it had."""
    errors = None
    while True:
        program = check_example(path, text)
        findings = confirmed_findings(program)
        errors = [f for f in findings if f.severity == "error"] if errors is None else errors
        edits = safe_edits(findings).get(program.source)
        if not edits:
            return text, errors
        text = edited(text, edits)


def trial(path, count, seed=0):
    """Yield each slip's kind, its text, its errors and the outcome."""
    program = check_example(path)
    fold = program.setup.language.fold

    def words(text):
        return [fold(word) for word in re.findall(r"\w+|\S", text)]

    made = slips(program, random.Random(f"{path.name}{seed}"))
    for _, (kind, text) in zip(range(0 if program.failed else count), made, strict=False):
        after, errors = fixed(path, text)
        restored = words(after) == words(program.source.text)
        yield kind, text, errors, "left" if after == text else "restored" if restored else "harmed"


if __name__ == "__main__":
    counts = Counter()
    for name in script_files(sys.argv[2:]):
        for _, _, errors, outcome in trial(Path(name), int(sys.argv[1])):
            counts.update([outcome, f"{min(len(errors), 2)} errors"])
    print(dict(counts))
