"""Routines that the handlers and optimised code share."""

from tercet.machine.codegen.support import calls, dicts, frames, lists, objects, scans, texts, trees
from tercet.machine.codegen.support.writer import Routines


def write(routines: Routines) -> None:
    for subject in (objects, lists, frames, calls, texts, dicts, scans, trees):
        subject.write(routines)
