"""Saving a script, and restoring it. `docs/saving.md` describes the format.

`envelope` has the bytes and the tokens, `graph` the objects that refer to one another, and
`script` what a save holds. The rest say how the engine's own objects are stored, as each
language's `stored` module does for that.
"""
