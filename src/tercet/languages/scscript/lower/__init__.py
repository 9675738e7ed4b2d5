"""From the resolved tree to the IR.

`Variables`, `Expressions`, `Assignments`, `Calls` and `Statements` each add one subject to the one
before. The last writes a whole function.
"""

from tercet.languages.scscript.lower.statements import Entries, lower

__all__ = ["Entries", "lower"]
