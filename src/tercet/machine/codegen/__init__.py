"""Writes LLVM text. The native loop and the optimiser share all of this."""
