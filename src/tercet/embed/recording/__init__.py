"""Recording a script, and replaying it with no host. `docs/debugging.md` describes the format.

A history is a row of **chapters**. Each is a save, and a **log** of all that came from outside
since. `recorder` writes the log and `player` follows it. `entries`, `values` and `errands` say how
its parts are stored, and `files` how the whole is.
"""
