"""The native back end: a function's IR as machine code, on Python's own heap.

Only `compiler` imports llvmlite, and only on its own thread. No text of a script becomes LLVM text:
strings and names reach machine code as the addresses of objects.
"""
