"""The Python back end: a function's IR as bytecode, built from `ast` nodes.

No text of a script becomes Python source or a Python name: variables and constants are numbered.
"""

from tercet.backends.python.function import compile_to_bytecode

__all__ = ["compile_to_bytecode"]
