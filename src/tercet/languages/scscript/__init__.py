"""scScript: a C-like language of closures, with an in list and an out list to every function."""

from tercet.languages.scscript.language import ScScript
from tercet.runtime.primitive import stand_for_numbers

stand_for_numbers(__name__, {True: 1, False: 0, None: 0})
SCSCRIPT = ScScript()
