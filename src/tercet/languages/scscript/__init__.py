"""scScript: a C-like language of closures, with an in list and an out list to every function."""

from tercet.languages.scscript.language import ScScript

SCSCRIPT = ScScript()
