import pytest

import tercet
from tercet.hosts.ultima import Ultima, parse_world

HOSTS = {"uo": Ultima(), "injection": Ultima(old=True)}


class Played:
    def __init__(self, body, world, lang, subs, seconds, **options):
        self.lines, self.trace = [], []
        ultima = HOSTS[lang]
        options = {"backend": "python", "clock": "virtual", **options}
        with tercet.Engine(ultima.api, output=self.lines.append, **options) as engine:
            self.world = ultima.enter(engine, parse_world(world), trace=self.trace.append)
            script = engine.load(engine.compile(f"Sub Main()\n{body}\nEnd Sub\n{subs}", lang))
            self.world.subs.adopt("Main", script.start_main())
            failures = engine.run(seconds=seconds).failures
            self.world.close()
        if failures:
            raise failures[0].error
        self.journal = list(self.world.journal)


@pytest.fixture
def play():
    """Run the body of a `Main` in a world. A line `? a & b` prints the values, with spaces."""

    def play(body, world="", lang="injection", subs="", seconds=None, **options):
        def printing(values):
            texts = ' + " " + '.join(f"CStr({value})" for value in values.split(" & "))
            return f"UO.Print({texts})"

        def spell(text):
            lines = (line.strip() for line in text.splitlines())
            return "\n".join(printing(s[1:]) if s.startswith("?") else s for s in lines)

        return Played(spell(body), world, lang, spell(subs), seconds, **options)

    return play


@pytest.fixture
def check(play):
    """Run a body in which each line `? expression => text` must print that text."""

    def check(body, *args, **options):
        lines = [line.split("=>") for line in body.splitlines()]
        played = play("\n".join(line[0] for line in lines), *args, **options)
        asked = [(line[0].strip(), line[1].strip()) for line in lines if len(line) > 1]
        assert [(q, got.strip()) for (q, _), got in zip(asked, played.lines, strict=True)] == asked
        return played

    return check
