"""Runs a host in a process of its own, for whatever happens once in a process."""

import os
import subprocess
import sys
import textwrap

from tercet.machine import cache

SUMS = """
import tercet

def sums(backend="auto", count=300_000):
    engine = tercet.Engine(backend=backend, limits=tercet.Limits(seconds=None))
    text = "Function Sum(N)() { Var S = 0; While (N) S += N--; Return S; }"
    script = engine.load(engine.compile(text, "scscript"))
    assert script.call("Sum", count) == count * (count + 1) // 2
    return script

def tiers(script):
    return {row.tier for row in script.profile()}
"""


def host(*parts, folder=None):
    """Return the status, the output and the errors of the program made of `parts`."""
    program = "\n".join(map(textwrap.dedent, parts))
    env = os.environ | ({} if folder is None else {cache.VARIABLE: str(folder)})
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, capture_output=True, text=True, timeout=150, env=env)
    return done.returncode, done.stdout, done.stderr
