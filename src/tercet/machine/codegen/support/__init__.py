"""Routines that the handlers and optimised code share."""

from tercet.machine.codegen.support import calls, dicts, frames, objects, texts
from tercet.machine.codegen.support.writer import Routines


def write(routines: Routines) -> None:
    for subject in (objects, frames, calls, texts, dicts):
        subject.write(routines)
